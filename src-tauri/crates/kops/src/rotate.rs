//! Replaces machines that are not outdated. Their nodes are marked as kOps marks them, so resuming finds the rest.

use serde_json::{Value, json};
use slipway_backends::{Context, Lease, Planned, choice, graph::when, refusal};
use slipway_cluster::LiveNode;
use slipway_model::*;

use crate::{
    choose,
    job::{Job, Runner},
    kops::Kops,
    layout::{Resolved, lane},
    plan::Chain,
    steps::{self, group_of},
};

const NEEDS_UPDATE: &str = "kops.k8s.io/needs-update";

#[derive(Clone)]
struct Rotation {
    group: String,
    nodes: Vec<String>,
    /// For this rotation alone. kOps takes it only from the instance group.
    batch: Option<u16>,
}

/// `progress` lists the nodes that the first attempt set out to replace. Each is named after its instance.
pub async fn plan(
    context: &Context,
    record: ClusterRecord,
    only: &[String],
    batch: Option<u16>,
    progress: Value,
) -> Result<Planned> {
    if batch == Some(0) {
        return Err(Error::bad_input("A batch cannot be empty.").remedy("Use 1 or more."));
    }
    let (job, _) = Job::recorded(context, &record).await?;
    let api = context.connect(&record).await?;
    let nodes = api.nodes().await?;
    let groups = chosen_groups(&record, &job.resolved, &nodes, only)?;
    let began_with = serde_json::from_value::<Vec<String>>(progress).ok();
    let (mut chain, mut all) = (Chain::default(), Vec::new());
    for (group, role) in groups {
        let own = nodes.iter().filter(|live| group_of(live) == Some(group.as_str())).map(|live| live.node.name.clone());
        let own: Vec<_> = own.filter(|name| began_with.as_ref().is_none_or(|first| first.contains(name))).collect();
        all.extend(own.iter().cloned());
        let effects = when(
            !own.is_empty(),
            Action::Remove,
            format!("Drain and replace {}; their local data is lost", own.join(", ")),
        );
        let machines = own.len() as u32;
        let rotation = Rotation { group: group.clone(), nodes: own, batch: batch.filter(|_| role == Role::Worker) };
        chain.then(&lane(&group), steps::roll_step(&job, &group, machines, rotation, rotate), effects);
    }
    let (step, effects) = steps::validation(&job);
    chain.then(job.name(), step, effects);
    let at_once = batch.unwrap_or(choose::batch(&record.profile));
    let lease = Lease::observe(context, &record, Some(api), 0).await?;
    let mut planned = Planned::new(record, OperationKind::Rotate, chain.graph);
    planned.plan.choices.push(choice("Workers at a time", at_once.to_string()));
    (planned.progress, planned.lease) = (json!(began_with.unwrap_or(all)), Some(lease));
    Ok(planned)
}

/// The control planes first.
fn chosen_groups(
    record: &ClusterRecord,
    resolved: &Resolved,
    nodes: &[LiveNode],
    only: &[String],
) -> Result<Vec<(String, Role)>> {
    let pools = &record.profile.pools;
    if let Some(name) = only.iter().find(|name| pools.iter().all(|pool| pool.name != **name)) {
        if nodes.iter().any(|live| live.node.name == *name || live.node.address.as_ref() == Some(name)) {
            return Err(refusal(record, Ability::ReplaceNode));
        }
        let known: Vec<_> = pools.iter().map(|pool| pool.name.as_str()).collect();
        let remedy = format!("Its pools are {}.", known.join(", "));
        return Err(Error::bad_input(format!("The cluster has no pool `{name}`.")).remedy(remedy));
    }
    let is_chosen = |pool: &String| only.is_empty() || only.contains(pool);
    let seats = resolved.control_planes.iter().filter(|seat| is_chosen(&seat.pool));
    let workers = pools.iter().filter(|pool| pool.role == Role::Worker && is_chosen(&pool.name));
    let seats = seats.map(|seat| (seat.group.clone(), Role::ControlPlane));
    Ok(seats.chain(workers.map(|pool| (pool.name.clone(), Role::Worker))).collect())
}

async fn rotate(runner: Runner, Rotation { group, nodes, batch }: Rotation) -> Result<()> {
    let (job, kops) = (&runner.job, Kops::new(&runner)?);
    let api = job.context.connect(&job.record).await?;
    for node in steps::nodes_of(&api, &group).await? {
        if nodes.contains(&node) {
            api.patch_node(&node, json!({"metadata": {"annotations": {NEEDS_UPDATE: ""}}})).await?;
        }
    }
    let Some(batch) = batch else { return kops.roll(&group, true).await };
    set_batch(&kops, job, &group, batch).await?;
    let rolled = kops.roll(&group, true).await;
    rolled.and(set_batch(&kops, job, &group, choose::batch(&job.record.profile)).await)
}

async fn set_batch(kops: &Kops<'_>, job: &Job, group: &str, batch: u16) -> Result<()> {
    let registered = job.store().registered(&job.record.id).await?;
    let found = registered.and_then(|mut registered| registered.groups.remove(group));
    let Some(mut object) = found.filter(|object| object["spec"].is_object()) else {
        return Err(Error::new(ErrorCode::NotFound, "The state store has no such instance group.")
            .about(group)
            .remedy("Apply the cluster's profile, or refresh it."));
    };
    object["spec"]["rollingUpdate"] = json!({"maxSurge": batch});
    kops.replace(&[object]).await
}
