//! What goes through the cluster's API: waiting for a group's nodes and for DNS, and emptying a group.

use std::{sync::Arc, time::Duration};

use futures::future::try_join_all;
use slipway_backends::graph::{Graph, when};
use slipway_cluster::{Api, LiveNode};
use slipway_engine::StepContext;
use slipway_model::{profile::Drain, *};
use tokio::time::Instant;

use super::Situation;
use crate::{
    api::{Pause, Target, live},
    survey::Job,
};

const GROUP_LABEL: &str = "eks.amazonaws.com/nodegroup";

fn of_group<'a>(nodes: &'a [LiveNode], group: &str) -> Vec<&'a LiveNode> {
    nodes.iter().filter(|each| each.node.labels.get(GROUP_LABEL).is_some_and(|label| label == group)).collect()
}

/// What the group still waits for, to have `wanted` nodes that take pods.
pub(super) fn shortfall(nodes: &[LiveNode], group: &str, wanted: u32) -> Option<String> {
    let nodes = of_group(nodes, group);
    let ready = nodes.iter().filter(|each| each.node.ready && !each.cordoned_by_slipway).count();
    let sick = nodes.iter().find(|each| !each.node.ready);
    let why = sick.map(|sick| format!(". {}: {}", sick.node.name, sick.why_not_ready())).unwrap_or_default();
    (ready < wanted as usize).then(|| format!("{wanted} Ready nodes in {group}, which has {ready}{why}"))
}

pub(super) async fn await_ready(job: Arc<Job>, group: String, step: StepContext) -> Result<()> {
    let (api, mut pause) = (job.connect().await?, Pause::default());
    loop {
        let target = Target::Group(job.name(), &group);
        let live = job.client.settled::<live::Group>(target, &|what| step.waiting_for(what)).await?;
        let nodes = api.nodes().await?;
        // The profile may have come back to a group that was being drained.
        for each in of_group(&nodes, &group) {
            if each.cordoned_by_slipway {
                api.lift_own_cordon(&each.node.name).await?;
            }
        }
        match shortfall(&nodes, &group, live.scaling_config.desired_size) {
            None => return Ok(()),
            Some(what) if live.standing.status == "DEGRADED" => {
                step.waiting_for(&format!("{what}. {}", live.standing.issues()));
            }
            Some(what) => step.waiting_for(&what),
        }
        pause.wait().await;
    }
}

/// EKS would drain a group that is deleted too, but gives up on a pod after minutes and then ends it regardless.
pub(super) async fn drain(job: Arc<Job>, group: String, batch: u16, step: StepContext) -> Result<()> {
    let (api, how) = (job.connect().await?, job.record.profile.drain.clone().unwrap_or_default());
    let nodes = api.nodes().await?;
    let names: Vec<String> = of_group(&nodes, &group).into_iter().map(|each| each.node.name.clone()).collect();
    // All are cordoned first, so that no pod moves twice.
    for name in &names {
        api.cordon(name).await?;
    }
    for some in names.chunks(batch.into()) {
        let drains: Vec<_> = some.iter().map(|name| empty(&api, name, &how, &step)).collect();
        try_join_all(drains).await?;
    }
    Ok(())
}

async fn empty(api: &Api, node: &str, how: &Drain, step: &StepContext) -> Result<()> {
    let (deadline, mut pause) = (Instant::now() + how.timeout(), Pause::default());
    loop {
        let staying = api.evict_pods(node, how.force == Some(true)).await?;
        if staying.is_empty() || api.is_left_in_silence(node).await? {
            step.log(&format!("{node} is drained."));
            return Ok(());
        }
        if Instant::now() > deadline {
            return Err(Error::new(ErrorCode::Timeout, format!("These pods have not left: {}.", staying.join(", ")))
                .about(node)
                .remedy("Move them and resume, or raise `drain.timeout` or set `drain.force` and apply."));
        }
        step.waiting_for(&format!("these pods to leave {node}: {}", staying.join(", ")));
        pause.wait().await;
    }
}

pub(super) async fn add_dns(graph: &mut Graph, now: &Situation, after: Vec<String>) -> Result<()> {
    let is_needed = match &now.api {
        Some(api) => !graph.steps.is_empty() || api.why_no_dns().await?.is_some(),
        None => true,
    };
    let step = now.job.step(now.job.lane(), "dns", "Wait for cluster DNS", await_dns);
    let step = step.expect(Duration::from_secs(10)).deadline(Duration::from_secs(10 * 60));
    graph.add(now.job.lane(), step, after, when(is_needed, Action::Wait, "Cluster DNS is available"));
    Ok(())
}

async fn await_dns(job: Arc<Job>, step: StepContext) -> Result<()> {
    let (api, mut pause) = (job.connect().await?, Pause::default());
    while let Some(why) = api.why_no_dns().await? {
        step.waiting_for(&format!("cluster DNS: {why}"));
        pause.wait().await;
    }
    Ok(())
}
