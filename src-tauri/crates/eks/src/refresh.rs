//! Reads a cluster's release, allowed ranges and groups back into its profile.

use slipway_backends::{Context, Planned, cloud::SingleSite, no_api_yet, refresh};
use slipway_model::*;

use crate::{
    api::Client,
    choose::Resolved,
    group::{Group, refreshed},
    parts::control_plane::allowed,
    survey::{Job, Seen},
};

pub async fn plan(context: &Context, recorded: ClusterRecord) -> Result<Planned> {
    let site = SingleSite::recorded(context, &recorded)?.ok_or_else(|| no_api_yet(&recorded))?;
    let client = Client::of(context, &site.account, &site.place.site.region).await?;
    let seen = Seen::read(&client, &site).await?;
    let job = Job::new(context, client, recorded.clone(), site).await?;
    seen.ensure_not_lost(&job)?;
    let cluster = seen.cluster.as_ref().ok_or_else(|| no_api_yet(&recorded))?;

    let mut live = recorded.clone();
    if live.kubernetes.as_ref() != Some(&cluster.version) {
        live.kubernetes = Some(cluster.version.clone());
        live.profile.kubernetes = live.profile.kubernetes.take().map(|_| cluster.version.clone());
    }
    let ranges = &cluster.resources_vpc_config.public_access_cidrs;
    if !ranges.is_empty() && *ranges != allowed(job.site()) {
        live.profile.network.get_or_insert_default().allow = Some(ranges.iter().cloned().collect());
    }
    live.profile.pools = pools(&job, &seen)?;
    if live.profile.machines() == 0 {
        return Err(Error::new(ErrorCode::Conflict, "No pool has a node left, and a profile needs one.")
            .about(job.lane())
            .remedy("Apply the profile to bring the nodes back, or delete the cluster."));
    }
    let mut planned = refresh::plan(context, recorded, live)?;
    planned.plan.warnings.extend(seen.groups.iter().filter(|group| !job.owns(group)).map(|group| {
        Error::new(ErrorCode::Preflight, "Slipway did not make this node group, so it does not become a pool.")
            .about(&group.name)
    }));
    Ok(planned)
}

/// A pool whose group is yet to be made stays as it is.
fn pools(job: &Job, seen: &Seen) -> Result<Vec<Pool>> {
    let (record, resolved, mut pools) = (&job.record, Resolved::of(&job.record)?, Vec::new());
    for pool in &record.profile.pools {
        let choice = resolved.pools.get(&pool.name).ok_or_else(|| Error::internal("A pool has no zones."))?;
        let generation = resolved.generations.get(&pool.name).copied().unwrap_or(0);
        let name = Group::of(&record.profile, &record.id, pool, choice, generation)?.name();
        match seen.group(&name).filter(|live| job.owns(live) && live.standing.lasts()) {
            Some(live) => pools.push(refreshed(pool, live)),
            None if job.applied(&name).is_none() => pools.push(pool.clone()),
            None => {}
        }
    }
    Ok(pools)
}
