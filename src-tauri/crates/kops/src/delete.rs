//! Takes a cluster down: its workloads' balancers, what Terraform made, what else has its tag, its state, and the VPC.

use slipway_backends::{
    Context, Lease, Planned,
    cloud::{SingleSite, add_site_deletion, needless, recorded_parts},
    deletion::{forget_step, offer_to_skip},
    graph::when,
    kubeadm::wind_down,
};
use slipway_clouds::aws::{
    api::Query,
    ec2::marks::{controller_key, tag},
};
use slipway_cluster::Api;
use slipway_model::*;

use crate::{
    access, choose,
    job::{Job, Runner},
    kops::Kops,
    layout::Resolved,
    plan::Chain,
    steps::{MINUTE, TERRAFORM_DEADLINE, terminate_detached},
    terraform::Terraform,
};

/// The claims' disks that go, and whether the user asked for that.
type Sweeping = (Vec<String>, bool);

/// The EBS driver puts it on what it makes.
const CLAIMED: &str = "CSIVolumeName";

pub async fn plan(context: &Context, record: ClusterRecord, deletion: Deletion) -> Result<Planned> {
    let has_site = SingleSite::recorded(context, &record)?.is_some();
    let cleared = if has_site { clear_site(context, &record, deletion).await } else { Ok(Teardown::default()) };
    let Teardown { mut chain, left, api, warnings } = match cleared {
        Ok(teardown) => teardown,
        Err(error) if !matches!(error.code, ErrorCode::Unreachable | ErrorCode::Unauthorised) => return Err(error),
        Err(_) if deletion.skip_unreachable => Teardown { left: leftovers(context, &record)?, ..Teardown::default() },
        Err(error) => return Err(offer_to_skip(error)),
    };
    let (name, step) = (&record.profile.name, forget_step(context, &record, "forget"));
    chain.then(name, step, when(true, Action::Remove, "Drop the cluster's record and credential from this computer"));
    let lease = Lease::observe(context, &record, api, 0).await?;
    let mut planned = Planned::new(record, OperationKind::Delete, chain.graph);
    (planned.plan.left, planned.plan.warnings) = (left, warnings.into_iter().chain(lease.conflict()).collect());
    planned.lease = Some(lease);
    Ok(planned)
}

#[derive(Default)]
struct Teardown {
    chain: Chain,
    left: Vec<Leftover>,
    api: Option<Api>,
    warnings: Vec<Error>,
}

async fn clear_site(context: &Context, record: &ClusterRecord, deletion: Deletion) -> Result<Teardown> {
    let (job, site) = Job::recorded(context, record).await?;
    let (yard, name) = (choose::observe(&job, site).await?, job.name());
    let is_registered = job.store().registered(&record.id).await?.is_some();
    job.store().ensure_unlocked(name).await?;
    let mut teardown = Teardown::default();
    let retained = wind_down(&mut teardown, &job, deletion).await?;
    let Teardown { chain, left, .. } = &mut teardown;

    let (going, staying): (Vec<_>, Vec<_>) = claimed_volumes(&job).await?.into_iter().partition(|id| {
        is_registered && deletion.delete_volumes && retained.iter().all(|volume| volume.subject != *id)
    });
    let sweeping = (going.clone(), deletion.delete_volumes);

    if job.store().has_state().await? {
        let runner = job.runner();
        let changes = Terraform::bare(&runner).await?.preview().await?;
        let approved: Vec<_> = changes.iter().map(|change| change.address.clone()).collect();
        let step = job.step(name, "destroy", "Destroy what Terraform made", (approved, sweeping.clone()), destroy);
        let summary = format!("Destroy the machines, etcd's data and all else in {}'s state", job.terraform_title());
        let effects = when(!changes.is_empty(), Action::Remove, summary);
        chain.then(name, step.deadline(TERRAFORM_DEADLINE).expect(5 * MINUTE), effects);
        chain.itemise(&changes);
    }

    *left = retained.into_iter().filter(|volume| !staying.contains(&volume.subject)).collect();
    let what = format!("The disk of a volume claim in {}. It still costs money.", yard.lane);
    left.extend(staying.iter().map(|id| Leftover { subject: id.clone(), what: what.clone() }));
    let mut effects = when(is_registered, Action::Remove, "Have kOps delete what else carries the cluster's tag");
    effects.extend(going.iter().map(|id| (Action::Remove, format!("Delete the volume {id}, with its data"))));
    let step = job.step(name, "sweep", "Delete what else is the cluster's", sweeping, sweep);
    chain.then(name, step.deadline(30 * MINUTE).expect(MINUTE), effects);

    let step = job.step(name, "state", "Delete the state", (), delete_state);
    let summary = format!("Delete the cluster's state, keys and backups from {}", job.resolved.store.url());
    chain.then(name, step, when(!job.resolved.store.is_own, Action::Remove, summary));

    add_site_deletion(&mut chain.graph, left, &yard, needless(&yard, true), chain.last.clone(), deletion)?;
    chain.last = chain.graph.keys();
    Ok(teardown)
}

/// Returns the volumes that the cluster knows to stay.
async fn wind_down(teardown: &mut Teardown, job: &Job, deletion: Deletion) -> Result<Vec<Leftover>> {
    if !job.context.has_api(&job.record.id).await? {
        return Ok(Vec::new());
    }
    let api = match access::connect(&job.context, &job.record).await? {
        Ok(api) => api,
        Err(error) => {
            teardown.warnings.push(error.remedy("Its Services' balancers are found by their tag instead."));
            return Ok(Vec::new());
        }
    };
    let retained = wind_down::add_steps(&mut teardown.chain.graph, job.name(), api.clone(), deletion).await;
    (teardown.chain.last, teardown.api) = (teardown.chain.graph.keys(), Some(api));
    Ok(retained)
}

async fn claimed_volumes(job: &Job) -> Result<Vec<String>> {
    let query = Query::ec2("DescribeVolumes").filter(&format!("tag:{}", controller_key(&job.resolved.name)), ["owned"]);
    let listed = job.ec2.at(&job.region).list("list volumes", query.set("MaxResults", 500), "volumeSet").await?;
    let claimed = listed.iter().filter(|volume| tag(volume, CLAIMED).is_some());
    claimed.map(|volume| volume.need("volumeId").map(str::to_owned)).collect()
}

/// What the state lacks, such as a scaling group that a killed Terraform made, may hold on to what it has. Then the
/// sweep cannot wait for its turn.
async fn destroy(runner: Runner, (approved, sweeping): (Vec<String>, Sweeping)) -> Result<()> {
    let (job, terraform) = (&runner.job, Terraform::bare(&runner).await?);
    terminate_detached(&runner, None).await?;
    let Err(error) = terraform.apply(&[], &approved).await else { return Ok(()) };
    if error.code != ErrorCode::Command || job.store().registered(&job.record.id).await?.is_none() {
        return Err(error);
    }
    runner.log(&format!("{} kOps now deletes what carries the cluster's tag.", error.cause));
    if let Err(swept) = sweep(runner.clone(), sweeping).await {
        return Err(Error { cause: format!("{} {}", error.cause, swept.cause), transient: false, ..swept });
    }
    terraform.apply(&[], &approved).await
}

/// Finds what a killed Terraform made and never recorded. kOps deletes all that it finds or nothing, so it is let loose
/// only if no volume claim's disk is to stay.
async fn sweep(runner: Runner, (going, deletes_volumes): Sweeping) -> Result<()> {
    let job = &runner.job;
    if job.store().registered(&job.record.id).await?.is_none() {
        return Ok(());
    }
    for id in claimed_volumes(job).await? {
        if going.contains(&id) {
            let query = Query::ec2("DeleteVolume").set("VolumeId", &id);
            let deleted = job.ec2.at(&job.region).delete("delete the volume", query).await;
            // It is attached until its machine has shut down.
            deleted.map_err(|error| if error.code == ErrorCode::Conflict { error.transient() } else { error })?;
        }
    }
    let (kops, mut staying) = (Kops::new(&runner)?, claimed_volumes(job).await?);
    staying.retain(|id| !going.contains(id));
    let mut strays = kops.tagged_resources().await?;
    strays.retain(|each| !staying.contains(&each.id) && !going.contains(&each.id));
    if strays.is_empty() || staying.is_empty() {
        return kops.delete_cluster(!strays.is_empty()).await;
    }
    let listed: Vec<_> = strays.iter().map(|each| format!("the {} {}", each.kind, each.id)).collect();
    let cause = format!(
        "These still carry the cluster's tag: {}. kOps would delete the volumes that are to stay along with them.",
        listed.join(", ")
    );
    let otherwise = if deletes_volumes { "" } else { " Or delete again with --delete-volumes." };
    // Machines take a moment to leave the listings.
    Err(Error::new(ErrorCode::Conflict, cause).remedy(format!("Remove them, and resume.{otherwise}")).transient())
}

/// For a bucket of the user's. kOps has deleted its own files, unless it never got as far as registering them.
async fn delete_state(runner: Runner, (): ()) -> Result<()> {
    let (resolved, store) = (&runner.job.resolved, runner.job.store());
    if store.bucket.location().await?.is_none() {
        return Ok(());
    }
    let mut keys = store.bucket.keys(&resolved.prefix()).await?;
    keys.extend(store.has_state().await?.then(|| resolved.state_key()));
    store.bucket.delete(&keys).await
}

/// From the ledger alone.
pub fn leftovers(context: &Context, record: &ClusterRecord) -> Result<Vec<Leftover>> {
    let Some((site, resolved)) = SingleSite::recorded(context, record)?.zip(Resolved::of(record)?) else {
        return Ok(Vec::new());
    };
    let (region, store, key) = (&site.place.site.region, &resolved.store, resolved.state_key());
    let what = format!(
        "The kOps cluster in {region}, whose machines, volumes and balancer cost money. Its state store is {}, and \
         Terraform's state is s3://{}/{key}.",
        store.url(),
        store.bucket
    );
    let parts = recorded_parts(context, record)?;
    Ok(std::iter::once(Leftover { subject: resolved.name.clone(), what }).chain(parts).collect())
}
