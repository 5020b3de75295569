//! Rotating machines, and recording what others have changed.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use slipway_backends::{Context, Planned, cloud::SingleSite, no_api_yet, refresh};
use slipway_model::*;

use crate::{
    Resolved,
    design::is_autoscaled,
    live::Live,
    management::Management,
    plan::{self, Rotation},
    render::{MAX_SIZE, MIN_SIZE},
};

/// What the journal keeps of a rotation. The record has the pools' new counters from its approval on.
#[derive(Default, Serialize, Deserialize)]
struct Progress {
    machines: Vec<String>,
}

fn stem(context: &Context, record: &ClusterRecord) -> Result<String> {
    Ok(SingleSite::recorded(context, record)?.ok_or_else(|| no_api_yet(record))?.place.site.stem)
}

pub async fn rotate(
    context: &Context,
    mut record: ClusterRecord,
    only: &[String],
    batch: Option<u16>,
    progress: Value,
) -> Result<Planned> {
    let progress = match serde_json::from_value::<Option<Progress>>(progress).map_err(Error::internal)? {
        Some(progress) => progress,
        None => {
            let live = Management::connect(context, &record).await?.live().await?;
            let (pools, machines) = select(&record.profile, &stem(context, &record)?, &live, only)?;
            let mut resolved = Resolved::of(&record)?.unwrap_or_default();
            for pool in pools {
                *resolved.rotations.entry(pool).or_default() += 1;
            }
            record.resolved = json!(resolved);
            Progress { machines }
        }
    };
    let mut planned = plan::plan(context, record, Rotation { machines: progress.machines.clone(), batch }).await?;
    (planned.plan.kind, planned.progress) = (OperationKind::Rotate, json!(progress));
    Ok(planned)
}

/// The pools that get new templates, and the Machines that are deleted.
fn select(profile: &Profile, stem: &str, live: &Live, only: &[String]) -> Result<(Vec<String>, Vec<String>)> {
    let (mut pools, mut machines, mut known) = (Vec::new(), Vec::new(), Vec::new());
    let is_named = |name: &str| only.iter().any(|word| word.eq_ignore_ascii_case(name));
    for pool in &profile.pools {
        let all = live.machines_of(stem, pool);
        known.extend(all.iter().flat_map(|machine| machine.node().into_iter().chain([machine.name()])));
        known.push(pool.name.as_str());
        let named: Vec<_> =
            all.iter().filter(|each| is_named(each.name()) || each.node().is_some_and(is_named)).collect();
        let members = all.iter().filter(|machine| machine.node().is_some()).count();
        // etcd would not outlive its only member, so that one's successor must come first.
        let is_last = pool.role == Role::ControlPlane && members == 1 && named.iter().any(|each| each.node().is_some());
        if only.is_empty() || is_named(&pool.name) || is_last {
            pools.push(pool.name.clone());
            continue;
        }
        let ready = all.iter().filter(|machine| machine.is_ready()).count();
        if pool.role == Role::ControlPlane && named.iter().any(|each| each.node().is_some()) && 2 * ready <= members {
            let cause = format!("Only {ready} of {members} control planes are Ready, so etcd could not let one go.");
            return Err(Error::new(ErrorCode::Preflight, cause)
                .about(&pool.name)
                .remedy("Bring a majority back first."));
        }
        machines.extend(named.iter().map(|machine| machine.name().to_owned()));
    }
    Error::all(only.iter().filter(|word| !known.iter().any(|name| name.eq_ignore_ascii_case(word))).map(|word| {
        Error::bad_input("No node, machine or pool has this name.").about(word).remedy("`slipway nodes` lists them.")
    }))?;
    Ok((pools, machines))
}

pub async fn refresh(context: &Context, recorded: ClusterRecord) -> Result<Planned> {
    let (stem, live) = (stem(context, &recorded)?, Management::connect(context, &recorded).await?.live().await?);
    let mut found = recorded.clone();
    let control = found.profile.pools.iter().find(|pool| pool.role == Role::ControlPlane);
    let version = control.and_then(|pool| live.group(&stem, pool)?["spec"]["version"].as_str()).ok_or_else(|| {
        let error = Error::new(ErrorCode::NotFound, "The management cluster has no control plane for it.");
        error.about(&recorded.profile.name).remedy("Let its creation finish, or delete it.")
    })?;
    let version = Version::try_from(version.to_owned())?;
    let request: Option<VersionRequest> = found.profile.kubernetes.as_deref().map(str::parse).transpose()?;
    if request.is_some_and(|request| !request.allows(version)) {
        found.profile.kubernetes = Some(version.to_string());
    }
    found.kubernetes = Some(version.to_string());
    found.profile.pools.retain_mut(|pool| live.group(&stem, pool).map(|group| record_numbers(pool, group)).is_some());
    refresh::plan(context, recorded, found)
}

/// The `count` of an autoscaled pool is only where it starts, so that stays if it can.
fn record_numbers(pool: &mut Pool, group: &Value) {
    let limit = |key: &str| group["metadata"]["annotations"][key].as_str()?.parse::<u32>().ok();
    match limit(MIN_SIZE).zip(limit(MAX_SIZE)).filter(|(fewest, most)| fewest < most) {
        Some((fewest, most)) if pool.limits() == (fewest..=most) => {}
        Some((fewest, most)) => {
            (pool.min, pool.max) = (Some(fewest), Some(most));
            pool.count = pool.count.map(|count| count.clamp(fewest, most));
        }
        None => {
            let replicas = group["spec"]["replicas"].as_u64().map(|replicas| replicas as u32);
            if is_autoscaled(pool) || replicas != pool.count {
                (pool.count, pool.min, pool.max) = (replicas, None, None);
            }
        }
    }
}
