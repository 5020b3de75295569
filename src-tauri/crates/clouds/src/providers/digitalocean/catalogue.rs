//! Regions, sizes, images and prices.

use serde::{Deserialize, de::IgnoredAny};
use slipway_model::{
    Architecture, Catalogue, Error, HOURS_A_MONTH, IMAGE_FAMILIES, Image, Prices, Region, Result, Size,
};

use super::{
    api::Team,
    parts::VPC,
    vpc::{RESERVED, Vpc},
};
use crate::{Class, Kind};

const REGION: Kind = Kind { id: "region", noun: "region", class: Class::Free };
const SIZE: Kind = Kind { id: "size", noun: "size", class: Class::Free };
const IMAGE: Kind = Kind { id: "image", noun: "image", class: Class::Free };

#[derive(Deserialize)]
struct Place {
    slug: String,
    name: String,
    available: bool,
}

#[derive(Deserialize)]
struct Plan {
    slug: String,
    vcpus: u32,
    /// In MiB.
    memory: u64,
    disk: u32,
    price_hourly: Option<f64>,
    price_monthly: Option<f64>,
    regions: Option<Vec<String>>,
    available: bool,
    gpu_info: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Disk {
    id: u64,
    slug: Option<String>,
    name: String,
    #[serde(default)]
    distribution: String,
    status: Option<String>,
    #[serde(default)]
    regions: Vec<String>,
    #[serde(default)]
    created_at: String,
}

pub async fn regions(team: &Team) -> Result<Vec<Region>> {
    let open = team.all::<Place>(REGION, &[]).await?.into_iter().filter(|place| place.available);
    Ok(open.map(|place| Region { id: place.slug, title: place.name }).collect())
}

pub async fn of_region(team: &Team, region: &str) -> Result<Catalogue> {
    let (regions, plans, disks, vpcs) = futures::try_join!(
        regions(team),
        plans(team, region),
        team.all::<Disk>(IMAGE, &[("type", "distribution")]),
        team.all::<Vpc>(VPC, &[]),
    )?;
    let open: Vec<_> = regions.iter().map(|each| &*each.id).collect();
    if !open.contains(&region) {
        return Err(Error::bad_input(format!("DigitalOcean has no open region named `{region}`."))
            .remedy(format!("Use one of {}.", open.join(", "))));
    }
    let newest = |family| {
        let fitting = disks.iter().filter(|disk| disk.family() == Some(family) && disk.is_usable_in(region));
        fitting.max_by_key(|disk| &disk.created_at)
    };
    let (here, elsewhere): (Vec<_>, Vec<_>) = vpcs.iter().partition(|vpc| vpc.region == region);
    Ok(Catalogue {
        sizes: plans.iter().map(Plan::size).collect(),
        images: IMAGE_FAMILIES.into_iter().filter_map(newest).map(Disk::image).collect(),
        networks: here.into_iter().map(Vpc::network).collect(),
        taken: elsewhere.into_iter().map(|vpc| vpc.ip_range).chain(RESERVED).collect(),
        ..Catalogue::default()
    })
}

/// By its id, or by the slug of a public one.
pub async fn image(team: &Team, region: &str, id: &str) -> Result<Image> {
    let disk: Disk = team.one(IMAGE, id).await?;
    if !disk.is_usable_in(region) {
        return Err(Error::bad_input(format!("The image `{id}` is not available in {region}."))
            .remedy("Add it to that region in DigitalOcean's control panel, or choose another."));
    }
    Ok(disk.image())
}

/// No API tells what a balancer costs.
pub async fn prices(team: &Team, region: &str) -> Result<Prices> {
    Ok(Prices {
        currency: Some("USD".into()),
        sizes: plans(team, region)
            .await?
            .iter()
            .filter_map(|plan| Some((plan.slug.clone(), plan.monthly()?)))
            .collect(),
        disk_gib: Some(0.0),
        address: Some(0.0),
        balancer: None,
    })
}

/// Without those that have a GPU: such Droplets are missing from the usual list, and so from the proof of deletion.
async fn plans(team: &Team, region: &str) -> Result<Vec<Plan>> {
    let mut plans: Vec<Plan> = team.all(SIZE, &[]).await?;
    plans
        .retain(|plan| plan.available && plan.gpu_info.is_none() && plan.regions.iter().flatten().any(|r| r == region));
    Ok(plans)
}

impl Plan {
    fn size(&self) -> Size {
        let (id, memory_bytes) = (self.slug.clone(), self.memory.saturating_mul(1 << 20));
        Size { id, cores: self.vcpus, memory_bytes, disk_gib: Some(self.disk), ..Size::default() }
    }

    /// Hours are billed up to the monthly price.
    fn monthly(&self) -> Option<f64> {
        Some((self.price_hourly? * HOURS_A_MONTH).min(self.price_monthly?))
    }
}

impl Disk {
    /// `ubuntu-24.04` has the slug `ubuntu-24-04-x64`.
    fn family(&self) -> Option<&'static str> {
        let name = self.slug.as_ref()?.strip_suffix("-x64")?.replace("rockylinux", "rocky");
        IMAGE_FAMILIES.into_iter().find(|family| family.replace('.', "-") == name)
    }

    fn is_usable_in(&self, region: &str) -> bool {
        self.status.as_ref().is_none_or(|status| status == "available") && self.regions.iter().any(|own| own == region)
    }

    fn image(&self) -> Image {
        Image {
            id: self.id.to_string(),
            family: self.family().map(Into::into),
            title: format!("{} {}", self.distribution, self.name).trim().into(),
            architecture: Architecture::Amd64,
        }
    }
}
