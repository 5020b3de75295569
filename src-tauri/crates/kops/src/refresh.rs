//! Reads the release and the instance groups back into the profile, after kOps or an autoscaler has changed them.

use std::collections::BTreeMap;

use serde_json::Value;
use slipway_backends::{Context, Planned, no_api_yet};
use slipway_cluster::labels;
use slipway_model::{
    profile::{DEFAULT_DISK_GIB, Taint},
    *,
};

use crate::{job::Job, scaling, spec::GROUP_LABEL};

pub(crate) async fn plan(context: &Context, record: ClusterRecord) -> Result<Planned> {
    let (job, site) = Job::recorded(context, &record).await?;
    let registered = job.store().registered(&record.id).await?.ok_or_else(|| no_api_yet(&record))?;
    let desired = scaling::desired(&job).await?;
    let (mut live, release) = (record.clone(), registered.kubernetes()?);
    live.kubernetes = Some(release.to_string());
    if let Some(asked) = &mut live.profile.kubernetes
        && !asked.parse::<VersionRequest>()?.allows(release)
    {
        *asked = release.to_string();
    }

    let read = |pool: &Pool, group: &Value| {
        let image = site.place.pools.get(&pool.name).map(|choice| choice.image.id.as_str());
        pool_as_registered(pool, group, image, desired.get(&format!("{}.{}", pool.name, job.resolved.name)).copied())
    };
    live.profile.pools.clear();
    for pool in &record.profile.pools {
        let seat = job.resolved.control_planes.iter().find(|seat| seat.pool == pool.name);
        match registered.groups.get(seat.map_or(&pool.name, |seat| &seat.group)) {
            Some(group) => live.profile.pools.push(read(pool, group)),
            None if pool.role == Role::ControlPlane => live.profile.pools.push(pool.clone()),
            None => {}
        }
    }
    for (name, group) in registered.groups.iter().filter(|(_, group)| group["spec"]["role"] == "Node") {
        if let Some(first) = record.profile.pools.first()
            && record.profile.pools.iter().all(|pool| pool.name != *name)
        {
            let Pool { account, region, network, subnets, .. } = first.clone();
            let zone = match group["spec"]["subnets"].as_array().map(Vec::as_slice) {
                Some([only]) => only.as_str().map(str::to_owned),
                _ => None,
            };
            let pool = Pool { name: name.clone(), account, region, zone, network, subnets, ..Pool::default() };
            live.profile.pools.push(read(&pool, group));
        }
    }
    slipway_backends::refresh::plan(context, record, live)
}

/// What means the same stays as the user wrote it. `image` is the one that the pool had resolved to.
pub fn pool_as_registered(pool: &Pool, group: &Value, image: Option<&str>, desired: Option<u32>) -> Pool {
    let (spec, mut live) = (&group["spec"], pool.clone());
    let number = |value: &Value| value.as_u64().and_then(|number| u32::try_from(number).ok());
    if let Some(size) = spec["machineType"].as_str() {
        live.size = Some(size.into());
    }
    let image = pool.image.as_deref().filter(|given| given.starts_with("ami-")).or(image);
    // kOps also takes an owner and a name, for which a profile has no words.
    if let Some(found) = spec["image"].as_str().filter(|found| found.starts_with("ami-") && Some(*found) != image) {
        live.image = Some(found.into());
    }
    if let Some(disk) = number(&spec["rootVolumeSize"]).filter(|disk| *disk != pool.disk.unwrap_or(DEFAULT_DISK_GIB)) {
        live.disk = Some(disk);
    }
    live.max_pods = number(&spec["kubelet"]["maxPods"]).and_then(|most| u16::try_from(most).ok());

    let mut found: BTreeMap<String, String> = serde_json::from_value(spec["nodeLabels"].clone()).unwrap_or_default();
    found.retain(|key, _| key != GROUP_LABEL && key != labels::POOL);
    if found != pool.labels.clone().unwrap_or_default() {
        live.labels = Some(found).filter(|found| !found.is_empty());
    }
    let found: Vec<String> = serde_json::from_value(spec["taints"].clone()).unwrap_or_default();
    let parsed = |taints: &[String]| taints.iter().map(|taint| taint.parse::<Taint>().ok()).collect::<Vec<_>>();
    if parsed(&found) != parsed(pool.taints.as_deref().unwrap_or_default()) {
        live.taints = Some(found).filter(|found| !found.is_empty());
    }

    if let Some((least, most)) = number(&spec["minSize"]).zip(number(&spec["maxSize"]))
        && pool.role == Role::Worker
    {
        let count = desired.or(pool.count).unwrap_or(least).min(most).max(least);
        live.count = Some(count);
        live.min = (least != count || pool.min.is_some()).then_some(least);
        live.max = (most != count || pool.max.is_some()).then_some(most);
    }
    live
}
