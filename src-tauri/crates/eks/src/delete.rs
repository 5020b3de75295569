//! Deletes in the order that AWS needs: Services' balancers, node groups, the cluster, its roles, the network.

use std::{sync::Arc, time::Duration};

use slipway_backends::{
    Context, Lease, Planned,
    cloud::{self, SingleSite},
    deletion::{conclude, offer_to_skip},
    graph::{Graph, when},
    kubeadm::wind_down,
};
use slipway_model::*;

use crate::{
    api::Client,
    group::pool_of,
    parts::node_group,
    survey::{Job, Seen, pool_lane},
};

pub async fn plan(context: &Context, record: ClusterRecord, deletion: Deletion) -> Result<Planned> {
    let (name, mut graph, mut left, mut api) = (record.profile.name.clone(), Graph::default(), Vec::new(), None);
    match observe(context, &record).await {
        Ok(None) => {}
        Ok(Some((job, seen))) => {
            ensure_no_foreign_groups(&job, &seen)?;
            // With the nodes gone, no pod or driver is left to give anything back.
            if seen.groups.iter().any(|group| group.standing.lasts()) {
                api = job.connect().await.ok();
            }
            if let Some(api) = api.clone() {
                left = wind_down::add_steps(&mut graph, &name, api, deletion).await;
            }
            add_removals(&mut graph, &mut left, &job, deletion)?;
        }
        Err(error) if error.question.is_some() => return Err(error),
        Err(_) if deletion.skip_unreachable => left = cloud::recorded_parts(context, &record)?,
        Err(error) => return Err(offer_to_skip(error)),
    }
    let lease = Lease::observe(context, &record, api, 0).await?;
    Ok(conclude(context, record, graph, "Remove the cluster's record from this computer", left, lease))
}

/// `None` if nothing was ever asked of AWS.
async fn observe(context: &Context, record: &ClusterRecord) -> Result<Option<(Arc<Job>, Seen)>> {
    let Some(site) = SingleSite::recorded(context, record)? else { return Ok(None) };
    let client = Client::of(context, &site.account, &site.place.site.region).await?;
    let seen = Seen::read(&client, &site).await?;
    Ok(Some((Job::new(context, client, record.clone(), site).await?, seen)))
}

/// Otherwise the deletion would stop at the cluster, with its workloads and its own nodes already gone.
fn ensure_no_foreign_groups(job: &Job, seen: &Seen) -> Result<()> {
    Error::all(seen.groups.iter().filter(|group| !job.owns(group)).map(|group| {
        Error::new(ErrorCode::Conflict, "Slipway did not make this node group, and EKS keeps a cluster that has one.")
            .about(&group.name)
            .remedy("Delete it first, with the tool that made it.")
    }))
}

fn add_removals(graph: &mut Graph, left: &mut Vec<Leftover>, job: &Arc<Job>, deletion: Deletion) -> Result<()> {
    let wound_down = graph.keys();
    for group in job.recorded_groups() {
        add_group_removal(graph, job, &group, wound_down.clone());
    }
    let mut lines = cloud::needless(&job.yard, true);
    lines.retain(|line| node_group::name_in(&line.key).is_none());
    let after = graph.keys();
    cloud::add_site_deletion(graph, left, &job.yard, lines, after, deletion)
}

/// Returns its key.
pub fn add_group_removal(graph: &mut Graph, job: &Arc<Job>, group: &str, after: Vec<String>) -> String {
    let (lane, name) = (pool_lane(pool_of(group)), group.to_owned());
    let kind = format!("cloud-remove-{}", node_group::key(group));
    let step = job.step(&lane, &kind, "Delete the node group", move |job, step| {
        let lines = job.lines_of(&name);
        async move { job.yard.undo(lines, &step).await }
    });
    let key = step.key().to_owned();
    let summary = format!("Delete the node group {group}, with its machines, their disks and its launch template");
    graph.add(&lane, step.expect(Duration::from_secs(4 * 60)), after, when(true, Action::Remove, summary));
    key
}
