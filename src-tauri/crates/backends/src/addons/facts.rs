//! What add-ons may know of their cluster.

use std::collections::BTreeSet;

use slipway_addons::{CloudFacts, ClusterFacts, Facts};
use slipway_cluster::Api;
use slipway_model::{
    profile::{DEFAULT_DOMAIN, DEFAULT_PODS, DEFAULT_SERVICES},
    *,
};

use crate::Context;

const OWN_MACHINES: &str = "own";

/// Only an imported cluster has to be asked for its release.
pub async fn observed(context: &Context, record: &ClusterRecord, api: Option<&Api>) -> Result<Facts> {
    let asked = match api.filter(|_| record.kubernetes.is_none()) {
        Some(api) => Some(api.kubernetes_version().await?),
        None => None,
    };
    of(context, record, asked.or(record.kubernetes.clone()).as_deref())
}

/// Without a `release`, the newest that Slipway knows of stands in.
pub fn of(context: &Context, record: &ClusterRecord, release: Option<&str>) -> Result<Facts> {
    let profile = &record.profile;
    let release: Option<VersionRequest> = release.map(str::parse).transpose()?;
    let minor = release.map_or(NEWEST_MINOR, |release| release.minor);
    let network = profile.network.clone().unwrap_or_default();
    let backend = profile.backend().info();
    let cluster = ClusterFacts {
        name: profile.name.clone(),
        id: record.id.clone(),
        backend: profile.backend(),
        kubernetes: Version { minor, patch: release.and_then(|release| release.patch).unwrap_or(0) }.to_string(),
        minor,
        pods: backend.takes("network.pods").then(|| network.pods.unwrap_or(DEFAULT_PODS.into())),
        services: backend.takes("network.services").then(|| network.services.unwrap_or(DEFAULT_SERVICES.into())),
        domain: network.domain.unwrap_or(DEFAULT_DOMAIN.into()),
        network: None,
        nodes: profile.machines() - profile.count(Role::Etcd),
        control_planes: profile.count(Role::ControlPlane),
        has_default_class: false,
    };
    let (mut providers, mut regions) = (BTreeSet::new(), BTreeSet::new());
    for pool in profile.pools.iter().filter(|pool| pool.machines() > 0) {
        let account = pool.account.as_deref().map(|name| context.account(name)).transpose()?;
        providers.insert(account.map_or(OWN_MACHINES.into(), |account| account.provider));
        regions.insert(pool.region.clone());
    }
    let provider = providers.first().filter(|provider| providers.len() == 1 && *provider != OWN_MACHINES).cloned();
    let region = regions.first().filter(|_| provider.is_some() && regions.len() == 1).cloned().flatten();
    let controller = profile.has_cloud_controller();
    let cloud = CloudFacts { providers: providers.into_iter().collect(), provider, region, controller };
    let mut facts = Facts { cluster, cloud };
    context.backend(backend.kind)?.complete_facts(record, &mut facts);
    Ok(facts)
}
