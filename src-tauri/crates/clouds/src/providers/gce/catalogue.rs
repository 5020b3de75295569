//! Regions, zones, machine types, images and the user's networks.

use std::collections::BTreeMap;

use futures::{future::try_join_all, try_join};
use ipnet::Ipv4Net;
use serde::{Deserialize, de::IgnoredAny};
use slipway_model::{Architecture, Balancing, Catalogue, CloudNetwork, Error, Image, Region, Result, Size, Subnet};

use super::{
    client::{Project, last},
    instance::series,
    marks::{check_region, cluster_in_description, is_name},
};
use crate::http::{below, gone_is_none};

/// Slipway's family, the project that publishes it, and Google's families for x86 and Arm.
const FAMILIES: [(&str, &str, [&str; 2]); 5] = [
    ("ubuntu-24.04", "ubuntu-os-cloud", ["ubuntu-2404-lts-amd64", "ubuntu-2404-lts-arm64"]),
    ("debian-12", "debian-cloud", ["debian-12", "debian-12-arm64"]),
    ("debian-13", "debian-cloud", ["debian-13", "debian-13-arm64"]),
    ("ubuntu-22.04", "ubuntu-os-cloud", ["ubuntu-2204-lts", "ubuntu-2204-lts-arm64"]),
    ("rocky-9", "rocky-linux-cloud", ["rocky-linux-9", "rocky-linux-9-arm64"]),
];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Place {
    name: String,
    status: String,
    zones: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct MachineType {
    pub name: String,
    pub guest_cpus: u32,
    pub memory_mb: u32,
    pub is_shared_cpu: bool,
    pub bundled_local_ssds: Option<IgnoredAny>,
    accelerators: Vec<IgnoredAny>,
    architecture: String,
    deprecated: Deprecation,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Deprecation {
    state: String,
}

#[derive(Deserialize)]
struct Picture {
    name: String,
    #[serde(default)]
    architecture: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Subnetwork {
    name: String,
    description: String,
    network: String,
    purpose: String,
    ip_cidr_range: String,
}

fn architecture(is_arm: bool) -> Architecture {
    if is_arm { Architecture::Arm64 } else { Architecture::Amd64 }
}

impl Project {
    pub async fn open_regions(&self) -> Result<Vec<Region>> {
        let listed: Vec<Place> = self.all("list regions", self.url("regions"), None).await?;
        let open = listed.into_iter().filter(|region| region.status != "DOWN");
        Ok(open.map(|region| Region { title: region.name.clone(), id: region.name }).collect())
    }

    pub async fn zones_of(&self, region: &str) -> Result<Vec<String>> {
        check_region(region)?;
        let mut known = self.zones.lock().await;
        if let Some(zones) = known.get(region) {
            return Ok(zones.clone());
        }
        let place: Place = self.api.get("read the region", self.url(&format!("regions/{region}"))).await?;
        let mut zones: Vec<String> = place.zones.iter().map(|link| last(link).into()).collect();
        // AI zones, such as us-central1-ai1a, are listed with the others but have no quota for ordinary machines.
        zones.retain(|zone| !zone.contains("-ai"));
        zones.sort();
        known.insert(region.into(), zones.clone());
        Ok(zones)
    }

    /// Each with the zones that have it. Those with GPUs and bare metal need settings that Slipway does not make.
    pub async fn machine_types(&self, region: &str) -> Result<Vec<(MachineType, Vec<String>)>> {
        let zones = self.zones_of(region).await?;
        let list = |zone| self.all("list machine types", self.url(&format!("zones/{zone}/machineTypes")), None);
        let lists: Vec<Vec<MachineType>> = try_join_all(zones.iter().map(list)).await?;
        let is_offered = |each: &MachineType| {
            matches!(&*each.deprecated.state, "" | "ACTIVE")
                && each.accelerators.is_empty()
                && !each.name.ends_with("-metal")
        };
        let mut by_name = BTreeMap::new();
        for (zone, list) in zones.iter().zip(lists) {
            for each in list.into_iter().filter(is_offered) {
                by_name.entry(each.name.clone()).or_insert((each, Vec::new())).1.push(zone.clone());
            }
        }
        Ok(by_name.into_values().collect())
    }

    pub async fn offer(&self, region: &str) -> Result<Catalogue> {
        let zones = self.zones_of(region).await?;
        let subnets = self.all("list subnets", self.url(&format!("regions/{region}/subnetworks")), None);
        let (types, images, subnets) = try_join!(self.machine_types(region), self.current_images(), subnets)?;
        let size = |(each, zones): (MachineType, _)| Size {
            cores: each.guest_cpus,
            memory_bytes: u64::from(each.memory_mb) << 20,
            // The oldest Arm series does not always say so.
            architecture: architecture(each.architecture == "ARM64" || series(&each.name) == "t2a"),
            id: each.name,
            zones,
            ..Size::default()
        };
        let (networks, taken) = networks(subnets, region);
        let sizes = types.into_iter().map(size).collect();
        Ok(Catalogue { zones, sizes, images, networks, taken, balancing: Balancing::Filtered })
    }

    async fn current_images(&self) -> Result<Vec<Image>> {
        let mut asked = Vec::new();
        for (family, project, names) in FAMILIES {
            asked.extend(names.map(|name| async move {
                let image = gone_is_none(self.image_in(project, &["family", name]).await);
                image.map(|image| image.map(|image| Image { family: Some(family.into()), ..image }))
            }));
        }
        Ok(try_join_all(asked).await?.into_iter().flatten().collect())
    }

    /// A name or `family/NAME` in this project, or a path or link to either in any.
    pub async fn named_image(&self, id: &str) -> Result<Image> {
        let words: Vec<_> = id.trim().split('/').collect();
        let start = words.iter().position(|word| *word == "projects").unwrap_or(0);
        let (project, rest) = match &words[start..] {
            ["projects", project, "global", "images", rest @ ..] => (*project, rest),
            ["global", "images", rest @ ..] | rest => (&*self.id, rest),
        };
        match rest {
            [name] | ["family", name] if is_name(name) => self.image_in(project, rest).await,
            _ => Err(Error::bad_input("It is not the name of an image.")
                .about(id)
                .remedy("Write the name of one in this project, or projects/PROJECT/global/images/NAME.")),
        }
    }

    async fn image_in(&self, project: &str, path: &[&str]) -> Result<Image> {
        let url = below(&self.compute, ["projects", project, "global", "images"].iter().chain(path).copied());
        let image: Picture = self.api.get("look up an image", url).await?;
        Ok(Image {
            id: format!("projects/{project}/global/images/{}", image.name),
            family: None,
            architecture: architecture(image.architecture == "ARM64"),
            title: image.name,
        })
    }
}

/// The user's networks, and the ranges of other clusters' networks, which go when those clusters do.
fn networks(subnets: Vec<Subnetwork>, region: &str) -> (Vec<CloudNetwork>, Vec<Ipv4Net>) {
    let (mut by_network, mut taken) = (BTreeMap::<String, Vec<Subnet>>::new(), Vec::new());
    for subnet in subnets {
        let Ok(range) = subnet.ip_cidr_range.parse() else { continue };
        let takes_machines = matches!(&*subnet.purpose, "" | "PRIVATE" | "PRIVATE_RFC_1918");
        if takes_machines && cluster_in_description(&subnet.description, region).is_none() {
            let offered = Subnet { id: subnet.name.clone(), name: subnet.name, zone: None, range };
            by_network.entry(last(&subnet.network).into()).or_default().push(offered);
        } else {
            taken.push(range);
        }
    }
    let network = |(name, subnets): (String, _)| CloudNetwork { id: name.clone(), name, subnets };
    (by_network.into_iter().map(network).collect(), taken)
}
