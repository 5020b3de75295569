//! Deletes the cluster where its id and its tag agree, and confirms that it and what ACK made for it are gone.

use std::sync::Arc;

use slipway_backends::{
    Context, Lease, Planned,
    deletion::{conclude, offer_to_skip},
    graph::{Graph, when},
    kubeadm::wind_down,
};
use slipway_clouds::alibaba::{Cluster, noun_of};
use slipway_cluster::Api;
use slipway_engine::StepContext;
use slipway_model::*;

use crate::{
    job::{Job, MINUTE, Pause, Sighting},
    ledger::{Companion, Line, OpenTask},
};

const REMOVE: &str = "ack-remove";
const BY_HAND: &str = "Remove what is in the way in Alibaba's console, and then resume.";

pub async fn plan(context: &Context, record: ClusterRecord, deletion: Deletion) -> Result<Planned> {
    let (name, mut graph, mut left, mut api) = (record.profile.name.clone(), Graph::default(), Vec::new(), None);
    let mut warnings = Vec::new();
    // Without a line, nothing was ever asked of ACK, or it refused.
    if let Some(line) = Line::read(context, &record.id)? {
        match observe(context, &record).await {
            Ok((_, Sighting::Unmarked(cluster), _)) => {
                let what =
                    format!("The ACK cluster {} in {}, which lacks this cluster's tag.", cluster.name, line.region);
                left.push(Leftover { subject: cluster.id, what });
            }
            Ok((job, sighting, companions)) => {
                if let Sighting::Own(cluster) = &sighting {
                    ensure_unprotected(cluster)?;
                    if !cluster.is_spoilt() {
                        api = context.connect(&record).await.ok();
                    }
                }
                if let Some(api) = api.clone() {
                    left = wind_down::add_steps(&mut graph, &name, api, deletion).await;
                }
                // One that never gave a kubeconfig has had no claims.
                if let Sighting::Own(cluster) = &sighting
                    && (line.server.is_some() || line.is_adopted)
                    && !lists_volumes(api.as_ref()).await
                {
                    warnings.push(unlisted_volumes(cluster, deletion)?);
                    let what = format!("Any disks of its volume claims in {}, which may cost money.", line.region);
                    left.push(Leftover { subject: name.clone(), what });
                }
                // What has outlived the cluster is left too, if the user has said so.
                let gives_up = deletion.skip_unreachable && matches!(sighting, Sighting::Gone);
                let staying = companions.iter().filter(|each| gives_up || !each.goes);
                left.extend(staying.map(|each| each.leftover(&line.region)));
                add_removal(&mut graph, &job, &sighting, &companions);
                let step = job.step("ack-prove", "Check that nothing is left", prove);
                let summary = "Check that the cluster, and what was to go with it, is gone";
                job.append(&mut graph, step, when(!gives_up, Action::Wait, summary));
            }
            Err(error) if error.question.is_some() => return Err(error),
            Err(_) if deletion.skip_unreachable => left = line.leftovers(),
            Err(error) => return Err(offer_to_skip(error)),
        }
    }
    let lease = Lease::observe(context, &record, api, 0).await?;
    let mut planned = conclude(context, record, graph, "Remove the cluster's record from this computer", left, lease);
    warnings.append(&mut planned.plan.warnings);
    planned.plan.warnings = warnings;
    Ok(planned)
}

/// Whether `plan` leaves the cluster, since ACK cannot be reached, though its deletion is among the `approved`.
pub fn abandons_cluster(context: &Context, cluster_id: &str, approved: &[Change], plan: &Plan) -> Result<bool> {
    if !approved.iter().any(|change| change.step.rsplit('/').next() == Some(REMOVE)) {
        return Ok(false);
    }
    let left = Line::read(context, cluster_id)?.map(|line| line.leftovers()).unwrap_or_default();
    Ok(left.first().is_some_and(|cluster| plan.left.contains(cluster)))
}

async fn lists_volumes(api: Option<&Api>) -> bool {
    match api {
        Some(api) => api.volumes().await.is_ok(),
        None => false,
    }
}

/// The warning, or a refusal if they were to be deleted. Once ACK is deleting the cluster, its API will not be back.
fn unlisted_volumes(cluster: &Cluster, deletion: Deletion) -> Result<Error> {
    let cause = "The cluster's API does not answer, so its volumes can be neither listed nor deleted.";
    let error = Error::new(ErrorCode::Unreachable, cause).about(&cluster.id);
    if deletion.delete_volumes && !deletion.skip_unreachable && !cluster.state.starts_with("delet") {
        return Err(error.remedy("Try again once it answers. To leave the volumes, pass --skip-unreachable."));
    }
    Ok(error.remedy("Look for its disks, and its Services' balancers, in Alibaba's console."))
}

/// For a creation that failed, before the next. Returns a warning for each thing that ACK keeps of it.
pub async fn add_clearing(graph: &mut Graph, job: &Arc<Job>) -> Result<Vec<Error>> {
    let (sighting, companions) = remains(job).await?;
    let step = job.step("ack-clear", "Delete the failed cluster", clear).deadline(60 * MINUTE).expect(3 * MINUTE);
    let effects = match &sighting {
        Sighting::Own(cluster) => {
            when(true, Action::Remove, format!("Delete the ACK cluster {}, which never ran", cluster.id))
        }
        _ => when(true, Action::Wait, "Check that nothing is left of the earlier attempt"),
    };
    job.append(graph, step, effects);
    let warning = |each: &Companion| {
        Error::new(ErrorCode::Preflight, format!("ACK keeps the {} of the earlier attempt.", each.noun()))
            .about(&each.id)
            .remedy("Remove it in Alibaba's console.")
    };
    Ok(companions.iter().filter(|each| !each.goes).map(warning).collect())
}

async fn observe(context: &Context, record: &ClusterRecord) -> Result<(Arc<Job>, Sighting, Vec<Companion>)> {
    let job = Job::new(context, record.clone()).await?;
    let (sighting, companions) = remains(&job).await?;
    Ok((Arc::new(job), sighting, companions))
}

async fn remains(job: &Job) -> Result<(Sighting, Vec<Companion>)> {
    let sighting = job.look().await?;
    let companions = match &sighting {
        Sighting::Own(cluster) => job.companions(cluster).await?,
        Sighting::Unmarked(_) => Vec::new(),
        Sighting::Nothing | Sighting::Gone => {
            job.context.confirm_owner(&job.account).await?;
            surviving(job).await?
        }
    };
    Ok((sighting, companions))
}

/// Of the ledger's. ACK is taken at its word for the kinds that cannot be looked up.
async fn surviving(job: &Job) -> Result<Vec<Companion>> {
    let mut surviving = Vec::new();
    for each in job.line()?.companions {
        if job.client.exists(&job.region, &each.id).await?.unwrap_or(!each.goes) {
            surviving.push(each);
        }
    }
    Ok(surviving)
}

/// Otherwise the deletion would stop at the cluster, with its workloads already gone.
fn ensure_unprotected(cluster: &Cluster) -> Result<()> {
    if !cluster.is_protected {
        return Ok(());
    }
    Err(Error::new(ErrorCode::Conflict, "The cluster is protected against deletion.")
        .about(&cluster.id)
        .remedy("Turn its deletion protection off in ACK's console."))
}

fn add_removal(graph: &mut Graph, job: &Arc<Job>, sighting: &Sighting, companions: &[Companion]) {
    let mut effects = match sighting {
        Sighting::Own(cluster) => when(
            true,
            Action::Remove,
            format!("Delete the ACK cluster {} ({}), with its pods", cluster.name, cluster.id),
        ),
        Sighting::Nothing => when(true, Action::Remove, "Delete the ACK cluster, if an unanswered request made one"),
        Sighting::Gone | Sighting::Unmarked(_) => return,
    };
    let going = companions.iter().filter(|each| each.goes);
    effects.extend(
        going.map(|each| (Action::Remove, format!("Delete the {} {}, which ACK made for it", each.noun(), each.id))),
    );
    let step = job.step(REMOVE, "Delete the cluster", remove);
    job.append(graph, step.deadline(60 * MINUTE).expect(3 * MINUTE), effects);
}

async fn remove(job: Arc<Job>, step: StepContext) -> Result<()> {
    let (mut pause, mut has_asked) = (Pause::default(), false);
    loop {
        // Only the deletion's own task matters: a failed creation or upgrade is no reason to stop.
        let task_runs = has_asked && job.task_runs().await?;
        let cluster = match job.look_patiently(&step).await? {
            Sighting::Nothing | Sighting::Gone => return Ok(()),
            // ACK may drop the tags of a cluster that it is deleting.
            Sighting::Unmarked(cluster) if !has_asked && cluster.state != "deleting" => {
                return Err(job.unmarked(&cluster));
            }
            Sighting::Own(cluster) | Sighting::Unmarked(cluster) => cluster,
        };
        if has_asked && !task_runs && cluster.state == "delete_failed" {
            let error = Error::new(ErrorCode::Cloud, "ACK failed to delete the cluster.");
            return Err(error.about(&cluster.id).remedy(BY_HAND));
        }
        if !has_asked && !cluster.is_busy() && job.owns(&cluster) {
            job.note(&cluster).await?;
            if cluster.state != "deleting" {
                let task = job.client.delete_cluster(&job.region, &cluster.id).await?;
                job.amend(|line| line.task = OpenTask::of(task, "delete the cluster"))?;
            }
            has_asked = true;
        }
        step.waiting_for(&format!("ACK to delete the cluster, which is `{}`", cluster.state));
        pause.wait().await;
    }
}

/// Listings lag behind, so what is still there is a transient failure.
async fn prove(job: Arc<Job>, step: StepContext) -> Result<()> {
    let mut remaining: Vec<_> = surviving(&job)
        .await?
        .iter()
        .filter(|each| each.goes)
        .map(|each| format!("the {} {}", each.noun(), each.id))
        .collect();
    if let Sighting::Own(cluster) = job.look().await? {
        remaining.push(format!("the cluster {}", cluster.id));
    }
    if !remaining.is_empty() {
        let cause = format!("ACK has not deleted {}, which may cost money.", remaining.join(", "));
        let remedy = "Remove them in Alibaba's console and resume. To leave them, delete with --skip-unreachable.";
        return Err(Error::new(ErrorCode::Conflict, cause).remedy(remedy).transient());
    }
    for each in job.line()?.companions.iter().filter(|each| each.goes && noun_of(&each.id).is_some()) {
        step.log(&format!("The {} {} is gone.", each.noun(), each.id));
    }
    Ok(())
}

async fn clear(job: Arc<Job>, step: StepContext) -> Result<()> {
    remove(job.clone(), step.clone()).await?;
    prove(job.clone(), step).await?;
    // The old token would only bring back the old answer.
    Line::strike(&job.context, &job.record.id)
}
