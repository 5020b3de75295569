//! What a region offers, and what the account may do there.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use slipway_model::{
    AccountCheck, Architecture, Balancing, Catalogue, CloudNetwork, Error, ErrorCode, Owner, Result, Size, Subnet,
};

use super::{
    balancer,
    client::{Client, Project, field},
    floating::external_network,
    images,
    keystone::Service,
    kinds::{NETWORK, SERVER, cluster_in},
    network::Item,
    settings::Floating,
};
use crate::Cloud;

pub async fn catalogue(project: &Project, region: &str) -> Result<Catalogue> {
    let nova = project.client(Service::Nova, region).await?;
    let neutron = project.client(Service::Neutron, region).await?;
    let glance = project.client(Service::Glance, region).await?;
    let (zones, mut sizes, images, (networks, taken), provider) = futures::try_join!(
        zones(&nova),
        sizes(&nova),
        images::current(&glance),
        networks(&neutron, project.settings().floating == Floating::None),
        balancer::provider(project, region),
    )?;
    if project.offered(Service::Cinder, region).await?.is_none() {
        sizes.retain(|size| size.disk_gib.is_some());
    }
    let balancing = provider.map_or_else(|why| Balancing::Unavailable { why: why.into() }, |_| Balancing::Filtered);
    Ok(Catalogue { zones, sizes, images, networks, taken, balancing })
}

/// A cloud's only zone is not named: Nova would pin servers to it, and its operator could not rename it.
async fn zones(nova: &Client<'_>) -> Result<Vec<String>> {
    let all: Vec<Value> = field(&nova.get("list zones", "os-availability-zone", &[]).await?, "availabilityZoneInfo")?;
    let available = all.iter().filter(|zone| all.len() > 1 && zone["zoneState"]["available"] == true);
    let mut zones: Vec<String> = available.filter_map(|zone| zone["zoneName"].as_str()).map(Into::into).collect();
    zones.sort();
    Ok(zones)
}

async fn sizes(nova: &Client<'_>) -> Result<Vec<Size>> {
    #[derive(Deserialize)]
    struct Flavour {
        id: String,
        name: String,
        vcpus: u32,
        ram: u64,
        disk: u32,
        #[serde(rename = "OS-FLV-DISABLED:disabled", default)]
        disabled: bool,
        #[serde(default)]
        extra_specs: BTreeMap<String, String>,
    }
    let asks_for_arm = |(key, value): (&String, &String)| {
        let spec = format!("{key}={value}").to_lowercase();
        value != "forbidden" && (spec.contains("aarch64") || spec.contains("arm64"))
    };
    let size = |flavour: Flavour| Size {
        architecture: if flavour.extra_specs.iter().any(asks_for_arm) {
            Architecture::Arm64
        } else {
            Architecture::Amd64
        },
        id: flavour.name,
        reference: Some(flavour.id),
        cores: flavour.vcpus,
        memory_bytes: flavour.ram.saturating_mul(1 << 20),
        disk_gib: Some(flavour.disk).filter(|gib| *gib > 0),
        zones: Vec::new(),
    };
    let flavours = nova.list::<Flavour>("flavors/detail", &[]).await?;
    let mut sizes: Vec<_> = flavours.into_iter().filter(|flavour| !flavour.disabled).map(size).collect();
    sizes.sort_by_key(|size| (size.cores, size.memory_bytes, size.disk_gib));
    Ok(sizes)
}

/// Those that machines can join, and the ranges of the others. An external one is joined only by fixed address.
async fn networks(neutron: &Client<'_>, by_fixed_address: bool) -> Result<(Vec<CloudNetwork>, Vec<ipnet::Ipv4Net>)> {
    #[derive(Deserialize)]
    struct Network {
        #[serde(flatten)]
        item: Item,
        #[serde(rename = "router:external", default)]
        external: bool,
    }
    #[derive(Deserialize)]
    struct Range {
        id: String,
        name: Option<String>,
        network_id: String,
        cidr: ipnet::Ipv4Net,
    }
    let (own, shared, ranges) = futures::try_join!(
        neutron.own::<Network>("networks", &[]),
        neutron.list::<Network>("networks", &[("shared", "true")]),
        neutron.list::<Range>("subnets", &[("ip_version", "4")]),
    )?;
    let by_id: BTreeMap<_, _> = own.iter().chain(&shared).map(|network| (&network.item.id, network)).collect();
    let subnet = |range: &Range| Subnet {
        id: range.id.clone(),
        name: range.name.clone().unwrap_or_default(),
        zone: None,
        range: range.cidr,
    };
    let usable = |network: &Network| {
        let Item { id, name, description, .. } = &network.item;
        let subnets: Vec<_> = ranges.iter().filter(|range| range.network_id == *id).map(subnet).collect();
        // Another cluster's network goes when that cluster does.
        let is_lasting = description.as_deref().and_then(cluster_in).is_none();
        let fits = is_lasting && !subnets.is_empty() && (by_fixed_address || !network.external);
        fits.then(|| CloudNetwork { id: id.clone(), name: name.clone().unwrap_or_default(), subnets })
    };
    let networks: Vec<_> = by_id.values().copied().filter_map(usable).collect();
    let others = ranges.iter().filter(|range| networks.iter().all(|network| network.id != range.network_id));
    let taken = others.filter(|range| by_id.contains_key(&range.network_id)).map(|range| range.cidr).collect();
    Ok((networks, taken))
}

pub async fn check(project: &Project) -> Result<AccountCheck> {
    let (session, settings) = (project.keystone().session().await?, project.settings());
    let (grant, host) = (&session.grant, settings.auth_url.host_str().unwrap_or_default());
    let title = format!("{} in the project {} at {host}", grant.user.name, grant.project.name);
    let regions = project.keystone().regions().await?;
    let region = settings.region.as_ref().or(regions.first()).map_or("default", String::as_str);

    let floating = async {
        if settings.floating != Floating::None {
            external_network(&project.client(Service::Neutron, region).await?, settings).await?;
        }
        Ok(())
    };
    let tried = futures::join!(
        async { project.list(region, SERVER, None).await.map(drop) },
        async { sizes(&project.client(Service::Nova, region).await?).await.map(drop) },
        async { project.list(region, NETWORK, None).await.map(drop) },
        floating,
        async { images::current(&project.client(Service::Glance, region).await?).await.map(drop) },
    );
    let mut missing: Vec<Error> = <[_; 5]>::from(tried).into_iter().filter_map(Result::err).collect();
    missing.dedup();
    if let Some(error) =
        missing.iter().find(|error| matches!(error.code, ErrorCode::Unauthorised | ErrorCode::Unreachable))
    {
        return Err(error.clone());
    }
    if grant.roles.iter().all(|role| role.name.eq_ignore_ascii_case("reader")) {
        let error = Error::new(ErrorCode::Forbidden, "The credentials have no role that may make anything.");
        missing.push(error.remedy("Give them the `member` role in the project."));
    }
    let untried = ["Making servers, networks, routers and floating IPs", "Making volumes and load balancers", "Quotas"];
    let owner = Owner { id: Some(grant.project.id.clone()), title };
    Ok(AccountCheck { owner, missing, untried: untried.map(Into::into).into() })
}
