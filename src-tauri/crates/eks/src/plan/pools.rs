//! Each pool's node group: making, scaling and upgrading it, and retiring the groups that it replaces.

use std::{sync::Arc, time::Duration};

use serde_json::{Value, json};
use slipway_backends::{
    cloud::books::line_resource,
    graph::{Effects, Graph, when},
};
use slipway_clouds::{Line, State};
use slipway_engine::StepContext;
use slipway_model::*;

use super::{Situation, nodes};
use crate::{
    api::{Target, live},
    delete,
    group::{Group, pool_of},
    parts::node_group,
    survey::{Job, pool_lane},
};

const MINUTE: Duration = Duration::from_secs(60);
/// EKS gives each node's pods a quarter of an hour to leave, and then starts a machine.
const UPGRADE_EACH: Duration = Duration::from_secs(25 * 60);

pub(super) fn wanted(now: &Situation) -> Result<Vec<Group>> {
    let (record, mut groups) = (&now.job.record, Vec::new());
    for pool in &record.profile.pools {
        let choice = now.resolved.pools.get(&pool.name).ok_or_else(|| Error::internal("A pool has no zones."))?;
        let generation = now.resolved.generations.get(&pool.name).copied().unwrap_or(0);
        let group = Group::of(&record.profile, &record.id, pool, choice, generation)?;
        groups.push(match autoscaled_size(now, &group).filter(|_| pool.limits().start() < pool.limits().end()) {
            Some(size) => group.scaled_to(size),
            None => group,
        });
    }
    Ok(groups)
}

/// The size of the pool's group, or of the one that it replaces, while `count` is as it was last applied.
fn autoscaled_size(now: &Situation, group: &Group) -> Option<u32> {
    let name = group.name();
    let of_pool = now.seen.groups.iter().filter(|live| now.job.owns(live) && pool_of(&live.name) == group.pool);
    let applied = of_pool.filter_map(|live| Some((live, now.job.applied(&live.name)?)));
    let (live, applied) = applied.min_by_key(|(live, _)| live.name != name)?;
    (applied.count == group.count).then_some(live.scaling_config.desired_size)
}

fn lasting<'a>(now: &'a Situation, name: &str) -> Option<&'a live::Group> {
    now.seen.group(name).filter(|live| now.job.owns(live) && live.standing.lasts())
}

/// The group's line, once the group is as wanted.
fn line_with(job: &Job, group: &Group) -> Option<Line> {
    let line = job.yard.ledger.line("", &node_group::key(&group.name()))?;
    Some(Line { settings: Some(json!(group).to_string()), ..line })
}

/// Lines for the groups that need no step to be as wanted, as after a refresh. Their `count` now counts as applied.
pub(super) fn reached_otherwise(now: &Situation, groups: &[Group]) -> Vec<Resource> {
    let is_reached = |group: &&Group| {
        let name = group.name();
        now.job.applied(&name).is_some() && lasting(now, &name).is_some_and(|live| group.update_of(live).is_none())
    };
    let lines = groups.iter().filter(is_reached).filter_map(|group| line_with(&now.job, group));
    lines.map(|line| line_resource(&now.job.yard.place.key(), &line)).collect()
}

/// Returns the steps after which every pool has its nodes.
pub(super) async fn add_steps(
    graph: &mut Graph,
    now: &Situation,
    groups: &[Group],
    after: Vec<String>,
) -> Result<Vec<String>> {
    let nodes = match &now.api {
        Some(api) => api.nodes().await?,
        None => Vec::new(),
    };
    let mut keys = Vec::new();
    for group in groups {
        let (lane, name, steps_before) = (pool_lane(&group.pool), group.name(), graph.steps.len());
        let changed = add_changes(graph, now, group, after.clone())?;
        let is_short = nodes::shortfall(&nodes, &name, group.scaling.desired_size).is_some();
        let effects = when(is_short || graph.steps.len() > steps_before, Action::Wait, "Its nodes are Ready");
        let step = now
            .job
            .step(&lane, "ready", "Wait until Ready", move |job, step| nodes::await_ready(job, name.clone(), step));
        keys.push(step.key().to_owned());
        graph.add(&lane, step.expect(MINUTE / 2).deadline(20 * MINUTE), [changed], effects);
    }
    Ok(keys)
}

/// Returns the last one's key.
fn add_changes(graph: &mut Graph, now: &Situation, group: &Group, after: Vec<String>) -> Result<String> {
    let (job, lane, name, minor) = (&now.job, pool_lane(&group.pool), group.name(), now.resolved.minor);
    let live = lasting(now, &name);

    let own = group.clone();
    let step = job.step(&lane, "eks-group", "Make the node group", move |job, step| make(job, own.clone(), step));
    let made = step.key().to_owned();
    graph.add(&lane, step.expect(3 * MINUTE), after, making(now, group));

    let own = group.clone();
    let step =
        job.step(&lane, "eks-configure", "Update the node group", move |job, step| configure(job, own.clone(), step));
    let configured = step.key().to_owned();
    graph.add(&lane, step.expect(MINUTE), [made], live.map(|live| changing(group, live)).unwrap_or_default());

    let running = live.map(|live| live::minor(&live.version)).transpose()?.unwrap_or(minor);
    let summary = format!("Upgrade from 1.{running} to 1.{minor}: EKS replaces the nodes, {} at a time", group.batch);
    let step = job.step(&lane, "eks-upgrade-group", "Upgrade the nodes", move |job, step| {
        upgrade(job, name.clone(), minor, step)
    });
    let (upgraded, rounds) = (step.key().to_owned(), group.scaling.desired_size.div_ceil(group.batch.into()));
    let step = step.expect(5 * MINUTE * rounds.max(1)).deadline(UPGRADE_EACH * (rounds + 2)).limit("eks-upgrade", 1);
    graph.add(&lane, step, [configured], when(running < minor, Action::Change, summary));
    Ok(upgraded)
}

fn making(now: &Situation, group: &Group) -> Effects {
    let name = group.name();
    if let Some(live) = lasting(now, &name) {
        let is_unfinished = live.standing.is_busy() || now.job.applied(&name).is_none();
        return when(is_unfinished, Action::Wait, format!("EKS finishes its work on the node group {name}"));
    }
    let has_failed = now.seen.group(&name).is_some_and(|live| live.standing.state() == State::Failed);
    let (shape, count) = (&group.shape, group.scaling.desired_size);
    let summary = format!(
        "Make the node group {name}{}: {count} × {}{} in {}, with disks of {} GiB",
        if has_failed { " anew, in place of the one that failed" } else { "" },
        shape.sizes.join(" or "),
        if shape.spot { " (spot)" } else { "" },
        shape.zones.join(", "),
        shape.disk_gib,
    );
    when(true, Action::Add, summary)
}

fn changing(group: &Group, live: &live::Group) -> Effects {
    let (update, old, new) = (group.update_of(live).unwrap_or_default(), live.scaling_config, group.scaling);
    let scale = format!("Scale from {} to {} nodes", old.desired_size, new.desired_size);
    let shrink = format!("{scale}. EKS chooses those that go, whatever their pods' disruption budgets say");
    let limits = format!("Keep the group between {} and {} nodes", new.min_size, new.max_size);
    let has_own_limits = new.min_size != new.desired_size || new.max_size != new.desired_size.max(1);
    let has_new_limits = (old.min_size, old.max_size) != (new.min_size, new.max_size);
    let sets = |field: &str, what: &str| when(update.get(field).is_some(), Action::Change, format!("Set {what}"));
    [
        when(new.desired_size > old.desired_size, Action::Add, scale),
        when(new.desired_size < old.desired_size, Action::Remove, shrink),
        when(has_new_limits && (has_own_limits || new.desired_size == old.desired_size), Action::Change, limits),
        sets("labels", "the nodes' labels to the profile's"),
        sets("taints", "the nodes' taints to the profile's"),
        sets("updateConfig", &format!("the number of nodes to upgrade at once to {}", group.batch)),
    ]
    .concat()
}

/// Those of pools that are gone, and those that have been replaced. Returns the last steps' keys.
pub(super) fn add_retirements(
    graph: &mut Graph,
    now: &Situation,
    groups: &[Group],
    after: Vec<String>,
    batch: Option<u16>,
) -> Vec<String> {
    let (job, profile, mut keys) = (&now.job, &now.job.record.profile, Vec::new());
    let batch = batch.or(profile.upgrade.as_ref().and_then(|upgrade| upgrade.batch)).unwrap_or(1).max(1);
    let drain = profile.drain.clone().unwrap_or_default();
    for name in job.recorded_groups().into_iter().filter(|name| groups.iter().all(|group| group.name() != *name)) {
        let (lane, own) = (pool_lane(pool_of(&name)), name.clone());
        let live = now.seen.group(&name).filter(|live| job.owns(live) && live.standing.state() != State::Leaving);
        let step = job.step(&lane, &format!("drain-{name}"), "Drain the old nodes", move |job, step| {
            nodes::drain(job, own.clone(), batch, step)
        });
        let most = live.map_or(0, |live| live.scaling_config.max_size);
        let step = step.expect(MINUTE).deadline(drain.timeout() * most + 10 * MINUTE).limit("eks-drain", 1);
        let how = if drain.force == Some(true) { "ignoring" } else { "within" };
        let summary = format!("Drain the nodes of {name}, {how} disruption budgets; emptyDir data is lost");
        let drained = step.key().to_owned();
        graph.add(&lane, step, after.clone(), when(live.is_some(), Action::Remove, summary));
        keys.push(delete::add_group_removal(graph, job, &name, vec![drained]));
    }
    keys
}

async fn make(job: Arc<Job>, group: Group, step: StepContext) -> Result<()> {
    for mut part in node_group::parts(job.site(), &group) {
        // Only `configure` changes a group that is there, so until then the ledger keeps what was applied before.
        let line = job.yard.ledger.line("", &part.key).filter(|line| job.yard.seen(line).is_some());
        if let Some(line) = line.filter(|line| !job.yard.is_gone(line)) {
            part.settings = line.settings.unwrap_or(part.settings);
        }
        let found = job.yard.works(&|what| step.waiting_for(what)).ensure(&part, None, "").await?;
        step.log(&format!("The {} is {}.", part.kind.noun, found.id));
    }
    Ok(())
}

async fn configure(job: Arc<Job>, group: Group, step: StepContext) -> Result<()> {
    let name = group.name();
    let wanted = |live: live::Group| -> Result<Option<Value>> { Ok(group.update_of(&live)) };
    job.client
        .change(Target::Group(job.name(), &name), "update-config", &|what| step.waiting_for(what), wanted)
        .await?;
    line_with(&job, &group).map_or(Ok(()), |line| job.yard.ledger.write(&line))
}

async fn upgrade(job: Arc<Job>, name: String, minor: u32, step: StepContext) -> Result<()> {
    let force = job.record.profile.drain.as_ref().is_some_and(|drain| drain.force == Some(true));
    let wanted = |group: live::Group| -> Result<Option<Value>> {
        Ok((live::minor(&group.version)? < minor).then(|| json!({"version": format!("1.{minor}"), "force": force})))
    };
    job.client.change(Target::Group(job.name(), &name), "update-version", &|what| step.waiting_for(what), wanted).await
}
