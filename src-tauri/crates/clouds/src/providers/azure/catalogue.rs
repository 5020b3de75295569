//! Regions, and a region's sizes and networks.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::Value;
use slipway_model::{Architecture, Balancing, Catalogue, CloudNetwork, Error, Region, Result, Size, Subnet};

use super::{
    arm::{Arm, NETWORK, SUBSCRIPTIONS, quoted, with},
    images,
    resource::{Resource, zone_name},
};

const SKUS: &str = "2021-07-01";
/// Azure keeps subnets of these names for its own services.
const RESERVED_SUBNETS: [&str; 5] = [
    "GatewaySubnet",
    "AzureBastionSubnet",
    "AzureFirewallSubnet",
    "AzureFirewallManagementSubnet",
    "RouteServerSubnet",
];

pub async fn regions(arm: &Arm) -> Result<Vec<Region>> {
    let all: Vec<Value> = arm.list("list regions", arm.in_subscription(&["locations"], SUBSCRIPTIONS).await?).await?;
    // The others are geographies, such as "europe".
    let physical = all.iter().filter(|each| each["metadata"]["regionType"] == "Physical");
    let region =
        |each: &Value| Some(Region { id: each["name"].as_str()?.into(), title: each["displayName"].as_str()?.into() });
    let mut regions: Vec<_> = physical.filter_map(region).collect();
    regions.sort_by(|one, other| one.id.cmp(&other.id));
    Ok(regions)
}

pub async fn catalogue(arm: &Arm, region: &str) -> Result<Catalogue> {
    // Azure takes "West Europe" too, but answers with the short name, and so does its price list.
    if region.is_empty() || !region.chars().all(|letter| letter.is_ascii_lowercase() || letter.is_ascii_digit()) {
        return Err(Error::bad_input(format!("`{region}` is not the name of an Azure region."))
            .remedy("Write it in lower case and without spaces, such as westeurope."));
    }
    let (mut sizes, images, networks) =
        tokio::try_join!(sizes(arm, region), images::current(arm, region), networks(arm, region))?;
    let zones: BTreeSet<_> = sizes.iter().flat_map(|size| size.zones.clone()).collect();
    // Where there are zones, every machine is put in one.
    sizes.retain(|size| zones.is_empty() || !size.zones.is_empty());
    let zones = zones.into_iter().collect();
    Ok(Catalogue { zones, sizes, images, networks, taken: Vec::new(), balancing: Balancing::Filtered })
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Sku {
    resource_type: String,
    name: String,
    location_info: Vec<Places>,
    capabilities: Option<Vec<Capability>>,
    restrictions: Option<Vec<Restriction>>,
}

#[derive(Default, Deserialize)]
struct Places {
    location: Option<String>,
    zones: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct Capability {
    name: String,
    value: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Restriction {
    r#type: String,
    #[serde(default)]
    restriction_info: Places,
}

async fn sizes(arm: &Arm, region: &str) -> Result<Vec<Size>> {
    let url = arm.in_subscription(&["providers", "Microsoft.Compute", "skus"], SKUS).await?;
    let skus: Vec<Sku> =
        arm.list("list sizes", with(url, "$filter", &format!("location eq {}", quoted(region)))).await?;
    let mut sizes: Vec<_> = skus.iter().filter_map(|sku| sku.size(region)).collect();
    sizes.sort_by_cached_key(|size| (size.cores, size.memory_bytes, size.id.clone()));
    Ok(sizes)
}

impl Sku {
    fn capability(&self, name: &str) -> Option<&str> {
        self.capabilities.iter().flatten().find(|each| each.name == name).map(|each| &*each.value)
    }

    fn size(&self, region: &str) -> Option<Size> {
        let is_here = |places: &&Places| places.location.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(region));
        let here = self.location_info.iter().find(is_here)?;
        let restrictions = self.restrictions.as_deref().unwrap_or_default();
        // The images are of the second generation, and not built for confidential machines.
        let boots = self.capability("HyperVGenerations")?.contains("V2")
            && self.capability("ConfidentialComputingType").is_none_or(|kind| kind == "SGX");
        if self.resource_type != "virtualMachines" || !boots || restrictions.iter().any(|it| it.r#type == "Location") {
            return None;
        }
        let barred: Vec<_> = restrictions.iter().flat_map(|it| it.restriction_info.zones.iter().flatten()).collect();
        let zones: BTreeSet<_> = here.zones.iter().flatten().filter(|zone| !barred.contains(zone)).collect();
        Some(Size {
            id: self.name.clone(),
            reference: None,
            cores: self.capability("vCPUsAvailable").or(self.capability("vCPUs"))?.parse().ok()?,
            memory_bytes: (self.capability("MemoryGB")?.parse::<f64>().ok()? * f64::from(1 << 30)) as u64,
            architecture: architecture(self.capability("CpuArchitectureType")),
            disk_gib: None,
            zones: zones.into_iter().map(|number| zone_name(region, number)).collect(),
        })
    }
}

pub fn architecture(name: Option<&str>) -> Architecture {
    if name.is_some_and(|name| name.eq_ignore_ascii_case("Arm64")) { Architecture::Arm64 } else { Architecture::Amd64 }
}

/// Not other clusters' own, which go when those do.
async fn networks(arm: &Arm, region: &str) -> Result<Vec<CloudNetwork>> {
    let url = arm.in_subscription(&["providers", "Microsoft.Network", "virtualNetworks"], NETWORK).await?;
    let all: Vec<Resource> = arm.list("list virtual networks", url).await?;
    let network = |network: Resource| CloudNetwork {
        subnets: network.properties["subnets"].as_array().into_iter().flatten().filter_map(subnet).collect(),
        id: network.id,
        name: network.name,
    };
    Ok(all.into_iter().filter(|each| each.is_in(region) && each.mark().is_none()).map(network).collect())
}

fn subnet(subnet: &Value) -> Option<Subnet> {
    let (name, properties) = (subnet["name"].as_str()?, &subnet["properties"]);
    let is_delegated = properties["delegations"].as_array().is_some_and(|services| !services.is_empty());
    if is_delegated || RESERVED_SUBNETS.iter().any(|reserved| reserved.eq_ignore_ascii_case(name)) {
        return None;
    }
    let prefixes = properties["addressPrefixes"].as_array().into_iter().flatten();
    let range = prefixes.chain([&properties["addressPrefix"]]).find_map(|prefix| prefix.as_str()?.parse().ok())?;
    Some(Subnet { id: subnet["id"].as_str()?.into(), name: name.into(), zone: None, range })
}
