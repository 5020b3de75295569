//! The steps from what ACK has to what the profile says. Creating, adopting and upgrading are all this plan.

use std::sync::Arc;

use serde_json::json;
use slipway_backends::{
    Context, Lease, Planned, addons,
    graph::{Graph, when},
    no_api_yet,
};
use slipway_model::*;

use crate::{
    access, delete,
    job::{Job, MINUTE, Sighting},
    ledger::Line,
    making::{self, Order},
    network,
    releases::{self, upstream},
    remarks,
    survey::Start,
};

pub async fn apply(context: &Context, record: ClusterRecord) -> Result<Planned> {
    let mut job = Job::new(context, record).await?;
    let (start, line) = (Start::find(&job).await?, job.line()?);
    let (order, upgrade) = choose(&mut job, &start).await?;
    let (job, mut graph) = (Arc::new(job), Graph::default());
    let mut warnings = remarks::warnings(&job, &start);

    if matches!(start, Start::Create { has_wreck: true, .. }) {
        warnings.extend(delete::add_clearing(&mut graph, &job).await?);
    }
    add_cluster(&mut graph, &job, &start, order.clone());

    let is_settled =
        matches!(&start, Start::Keep(own) if own.is_running()) && line.server.is_some() && line.task.is_none();
    let step = job.step("ready", "Wait for the cluster", making::await_running).deadline(60 * MINUTE);
    let effects = when(!is_settled, Action::Wait, "ACK finishes its work on the cluster");
    job.append(&mut graph, step.expect(5 * MINUTE), effects);

    let (api, effects) = access::observe(&job, start.cluster(), &mut warnings).await?;
    job.append(&mut graph, job.step("access", "Fetch the kubeconfig", access::fetch), effects);

    if let Some((cluster, version)) = start.cluster().zip(upgrade.clone()) {
        let effects = when(true, Action::Change, format!("Upgrade the cluster from {} to {version}", cluster.version));
        let step = job
            .step("ack-upgrade", "Upgrade the cluster", move |job, step| making::upgrade(job, version.clone(), step));
        job.append(&mut graph, step.deadline(60 * MINUTE).expect(10 * MINUTE), effects);
    }

    let lacks_dns = match &api {
        Some(api) if upgrade.is_none() => access::why_no_dns(&job, api).await != Ok(None),
        _ => true,
    };
    let step = job.step("dns", "Wait for cluster DNS", access::await_dns);
    job.append(&mut graph, step, when(lacks_dns, Action::Wait, "Wait until cluster DNS is available"));

    let lease = Lease::observe(context, &job.record, api, 0).await?;
    warnings.extend(lease.conflict());
    let mut planned = Planned::new(job.record.clone(), kind(&start, &line), graph);
    planned.plan.choices = order.as_ref().map(remarks::choices).unwrap_or_default();
    (planned.plan.warnings, planned.plan.estimate) = (warnings, Some(remarks::estimate(&job.record.profile)));
    if let (Start::Keep(own), None) = (&start, &line.id) {
        planned.resources.push(Line { id: Some(own.id.clone()), ..line.clone() }.resource());
    }
    addons::extend(context, Planned { lease: Some(lease), ..planned }).await
}

/// Returns the order for a new cluster, or the release to upgrade to, and puts what it chose into the record.
async fn choose(job: &mut Job, start: &Start) -> Result<(Option<Order>, Option<String>)> {
    let (order, upgrade, version, services) = match start {
        Start::Create { others, .. } => {
            let (place, services) = network::choose(job, others).await?;
            let version = releases::for_new(job).await?;
            (Some(Order { version: version.clone(), place, services }), None, version, Some(services.to_string()))
        }
        Start::Adopt(cluster) | Start::Keep(cluster) => {
            network::ensure_as_asked(job, cluster)?;
            let upgrade = releases::upgrade_of(job, cluster).await?;
            let version = upgrade.clone().unwrap_or_else(|| cluster.version.clone());
            (None, upgrade, version, cluster.services.clone())
        }
    };
    job.record.kubernetes = Some(upstream(&version)?.to_string());
    job.record.resolved = json!({"services": services});
    Ok((order, upgrade))
}

fn add_cluster(graph: &mut Graph, job: &Arc<Job>, start: &Start, order: Option<Order>) {
    if let Some(order) = order {
        let step =
            job.step("ack-cluster", "Make the cluster", move |job, step| making::create(job, order.clone(), step));
        job.append(graph, step, when(true, Action::Add, format!("Make an ACK Serverless cluster in {}", job.region)));
    }
    if let Start::Adopt(cluster) = start {
        let (id, mark) = (cluster.id.clone(), cluster.mark.clone());
        let summary = format!("Tag the ACK cluster {} ({id}) as this one, so that a deletion deletes it", cluster.name);
        let step = job.step("ack-adopt", "Adopt the cluster", move |job, step| {
            making::adopt(job, id.clone(), mark.clone(), step)
        });
        job.append(graph, step, when(true, Action::Change, summary));
    }
}

fn kind(start: &Start, line: &Line) -> OperationKind {
    match start {
        Start::Keep(_) if line.server.is_some() => OperationKind::Update,
        Start::Keep(_) if line.is_adopted => OperationKind::Adopt,
        Start::Adopt(_) => OperationKind::Adopt,
        Start::Keep(_) | Start::Create { .. } => OperationKind::Create,
    }
}

/// Reads the release, the vSwitches and whether the API has a public address, back into the profile.
pub async fn refresh(context: &Context, recorded: ClusterRecord) -> Result<Planned> {
    let job = Job::new(context, recorded.clone()).await?;
    let cluster = match job.look().await? {
        Sighting::Own(cluster) => cluster,
        Sighting::Unmarked(cluster) => return Err(job.unmarked(&cluster)),
        Sighting::Nothing => return Err(no_api_yet(&recorded)),
        Sighting::Gone => return Err(job.lost()),
    };
    let (running, mut live) = (upstream(&cluster.version)?, recorded.clone());
    live.kubernetes = Some(running.to_string());
    if let Some(asked) = releases::asked(&recorded)?.filter(|asked| !asked.allows(running)) {
        let written = if asked.patch.is_some() { running.to_string() } else { format!("1.{}", running.minor) };
        live.profile.kubernetes = (running.minor >= OLDEST_MINOR).then_some(written);
    }
    if let Some(settings) = &mut live.profile.ack {
        if let Some(is_private) = cluster.is_private().filter(|is_private| *is_private != job.is_private()) {
            settings.private_endpoint = Some(is_private);
        }
        if let Some(listed) = settings.vswitches.as_mut().filter(|_| !cluster.vswitches.is_empty())
            && (listed.len() != cluster.vswitches.len() || listed.iter().any(|id| !cluster.vswitches.contains(id)))
        {
            listed.clone_from(&cluster.vswitches);
        }
    }
    slipway_backends::refresh::plan(context, recorded, live)
}
