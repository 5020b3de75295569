//! Making the cluster, letting the allowed ranges in, reaching its API, and upgrading it.

use std::{sync::Arc, time::Duration};

use serde_json::json;
use slipway_backends::graph::{Graph, when};
use slipway_clouds::{Part, Site};
use slipway_engine::StepContext;
use slipway_model::{profile::DEFAULT_SERVICES, *};

use super::Situation;
use crate::{
    api::{Pause, Target, live},
    parts::control_plane::{Beginning, allowed, endpoints, part},
    survey::Job,
};

const MINUTE: Duration = Duration::from_secs(60);

/// Returns what the cluster's contents wait for.
pub(super) fn add_steps(graph: &mut Graph, now: &Situation, after: Vec<String>) -> Result<Vec<String>> {
    let (job, cluster, minor) = (&now.job, now.seen.cluster.as_ref(), now.resolved.minor);
    let lane = job.lane();

    let beginning = Beginning { minor, services: services(now)?, zones: now.resolved.zones.clone() };
    let wanted = part(job.site(), &beginning);
    let effects = match cluster {
        None => when(true, Action::Add, format!("Make {}", wanted.summary)),
        Some(cluster) => {
            when(!job.had_cluster() || cluster.standing.is_busy(), Action::Wait, "EKS finishes its work on the cluster")
        }
    };
    let step =
        job.step(lane, "eks-cluster", "Make the control plane", move |job, step| make(job, wanted.clone(), step));
    let made = step.key().to_owned();
    graph.add(lane, step.expect(10 * MINUTE), after, effects);

    let ranges: Vec<_> = allowed(job.site()).into_iter().collect();
    let is_shut = cluster.is_some_and(|cluster| !admits(cluster, job.site()));
    let step = job.step(lane, "eks-ranges", "Set who may reach the API", admit);
    let admitted = step.key().to_owned();
    let summary = format!("Open the API to {} only", ranges.join(", "));
    graph.add(lane, step.expect(3 * MINUTE), [made], when(is_shut, Action::Change, summary));

    let step = job.step(lane, "access", "Connect to the API", gain_access).deadline(10 * MINUTE);
    let reached = step.key().to_owned();
    graph.add(lane, step, [admitted], when(now.api.is_none(), Action::Wait, "The API takes Slipway's token"));

    let running = cluster.map(|cluster| live::minor(&cluster.version)).transpose()?.unwrap_or(minor);
    if running < minor {
        ensure_groups_caught_up(now, running)?;
    }
    let step = job.step(lane, "eks-upgrade", "Upgrade the control plane", move |job, step| upgrade(job, minor, step));
    let upgraded = step.key().to_owned();
    let summary = format!("Upgrade the control plane from 1.{running} to 1.{minor}");
    graph.add(lane, step.expect(10 * MINUTE), [reached], when(running < minor, Action::Change, summary));
    Ok(vec![upgraded])
}

fn services(now: &Situation) -> Result<String> {
    let given = now.job.record.profile.network.as_ref().and_then(|network| network.services.as_deref());
    let wanted = given.unwrap_or(DEFAULT_SERVICES);
    match now.seen.cluster.as_ref().and_then(|cluster| cluster.kubernetes_network_config.service_ipv4_cidr.as_deref()) {
        Some(fixed) if fixed != wanted => {
            Err(Error::new(ErrorCode::Unsupported, "The service range is fixed when a cluster is created.")
                .about("network.services")
                .remedy(format!("Keep it as {fixed}.")))
        }
        _ => Ok(wanted.into()),
    }
}

/// EKS would refuse the upgrade.
fn ensure_groups_caught_up(now: &Situation, running: u32) -> Result<()> {
    let version = format!("1.{running}");
    Error::all(now.seen.groups.iter().filter(|group| group.version != version).map(|group| {
        let remedy = match now.job.owns(group) {
            true => format!("Apply the profile with {version} first."),
            false => "Upgrade it with the tool that made it.".into(),
        };
        let cause = format!("The node group runs {}, behind the control plane's {version}.", group.version);
        Error::new(ErrorCode::Conflict, cause).about(&group.name).remedy(remedy)
    }))
}

fn admits(cluster: &live::Cluster, site: &Site) -> bool {
    let network = &cluster.resources_vpc_config;
    network.endpoint_public_access && network.public_access_cidrs == allowed(site)
}

async fn make(job: Arc<Job>, part: Part, step: StepContext) -> Result<()> {
    let found = job.yard.works(&|what| step.waiting_for(what)).ensure(&part, None, "").await?;
    step.log(&format!("The EKS cluster is {}.", found.id));
    Ok(())
}

async fn admit(job: Arc<Job>, step: StepContext) -> Result<()> {
    let site = job.site();
    let wanted = |cluster: live::Cluster| -> Result<Option<serde_json::Value>> {
        Ok((!admits(&cluster, site)).then(|| json!({"resourcesVpcConfig": endpoints(site)})))
    };
    job.client.change(Target::Cluster(job.name()), "update-config", &|what| step.waiting_for(what), wanted).await
}

async fn upgrade(job: Arc<Job>, minor: u32, step: StepContext) -> Result<()> {
    let wanted = |cluster: live::Cluster| -> Result<Option<serde_json::Value>> {
        Ok((live::minor(&cluster.version)? < minor).then(|| json!({"version": format!("1.{minor}")})))
    };
    job.client.change(Target::Cluster(job.name()), "updates", &|what| step.waiting_for(what), wanted).await
}

/// A new endpoint's name takes a while to resolve. A refused token is not waited out, beyond the usual attempts.
async fn gain_access(job: Arc<Job>, step: StepContext) -> Result<()> {
    let cluster =
        job.client.settled::<live::Cluster>(Target::Cluster(job.name()), &|what| step.waiting_for(what)).await?;
    let missing = || Error::new(ErrorCode::Cloud, "EKS names no endpoint for the cluster.").transient();
    job.endpoint(&cluster).ok_or_else(missing)?.save(&job.yard.context, &job.record.id)?;
    let mut pause = Pause::default();
    loop {
        match job.connect().await {
            Ok(_) => return Ok(()),
            Err(error) if error.code == ErrorCode::Unreachable => {
                step.waiting_for(&format!("the API, which admits only `network.allow`. {}", error.cause));
            }
            Err(error) if error.code == ErrorCode::Unauthorised => return Err(error.transient()),
            Err(error) => return Err(error),
        }
        pause.wait().await;
    }
}
