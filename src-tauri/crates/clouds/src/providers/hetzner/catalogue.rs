//! Locations, server types, images, networks and prices.

use std::collections::BTreeMap;

use ipnet::Ipv4Net;
use serde::{Deserialize, de::IgnoredAny};
use slipway_model::{
    Architecture, Balancing, Catalogue, CloudNetwork, Error, ErrorCode, HOURS_A_MONTH, IMAGE_FAMILIES, Image, Prices,
    Region, Result, Size, Subnet,
};

use super::{
    api::{Project, field},
    parts::NETWORK,
};
use crate::{Class, Kind, http::below};

const LOCATION: Kind = Kind { id: "location", noun: "location", class: Class::Free };
const SERVER_TYPE: Kind = Kind { id: "server_type", noun: "server type", class: Class::Free };
const BALANCER_TYPE: Kind = Kind { id: "load_balancer_type", noun: "load balancer type", class: Class::Free };
const IMAGE: Kind = Kind { id: "image", noun: "image", class: Class::Free };

#[derive(Deserialize)]
pub struct Location {
    name: String,
    city: String,
    country: String,
    pub network_zone: String,
}

#[derive(Deserialize)]
struct ServerType {
    name: String,
    cores: u32,
    memory: f64,
    disk: f64,
    architecture: String,
    locations: Vec<Offer>,
}

#[derive(Deserialize)]
struct Offer {
    name: String,
    deprecation: Option<Deprecation>,
}

#[derive(Deserialize)]
struct Deprecation {
    unavailable_after: String,
}

#[derive(Deserialize)]
struct Disk {
    id: u64,
    name: Option<String>,
    description: String,
    architecture: String,
    created: String,
}

#[derive(Deserialize)]
struct Network {
    id: u64,
    name: String,
    subnets: Vec<Division>,
}

#[derive(Deserialize)]
struct Division {
    r#type: String,
    network_zone: String,
    ip_range: Option<Ipv4Net>,
}

#[derive(Deserialize)]
struct Pricing {
    currency: String,
    server_types: Vec<Priced>,
    primary_ips: Vec<Priced>,
}

#[derive(Deserialize)]
pub struct Priced {
    #[serde(alias = "type")]
    pub name: String,
    prices: Vec<Price>,
    deprecation: Option<IgnoredAny>,
    deprecated: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Price {
    location: String,
    price_hourly: Amount,
    price_monthly: Amount,
}

#[derive(Deserialize)]
struct Amount {
    net: String,
}

pub async fn regions(project: &Project) -> Result<Vec<Region>> {
    let region = |each: Location| Region { title: format!("{}, {}", each.city, each.country), id: each.name };
    Ok(project.all(LOCATION, &[]).await?.into_iter().map(region).collect())
}

pub async fn location(project: &Project, region: &str) -> Result<Location> {
    let all: Vec<Location> = project.all(LOCATION, &[]).await?;
    let known = all.iter().map(|each| &*each.name).collect::<Vec<_>>().join(", ");
    all.into_iter().find(|each| each.name == region).ok_or_else(|| {
        Error::bad_input(format!("Hetzner has no location named `{region}`.")).remedy(format!("Use one of {known}."))
    })
}

pub async fn of_region(project: &Project, region: &str) -> Result<Catalogue> {
    let (location, types, disks, networks) = futures::try_join!(
        location(project, region),
        project.all::<ServerType>(SERVER_TYPE, &[]),
        project.all::<Disk>(IMAGE, &[("type", "system"), ("status", "available")]),
        project.all::<Network>(NETWORK, &[]),
    )?;
    let newest = |family: &str, wanted| {
        let fitting = disks.iter().filter(|disk| disk.name.as_deref() == Some(family));
        fitting.filter(|disk| architecture(&disk.architecture) == wanted).max_by_key(|disk| &disk.created)
    };
    let both = |family| [Architecture::Amd64, Architecture::Arm64].map(|wanted| newest(family, wanted));
    Ok(Catalogue {
        sizes: types.iter().filter(|each| each.is_sold_in(region)).map(ServerType::size).collect(),
        images: IMAGE_FAMILIES.into_iter().flat_map(both).flatten().map(Disk::image).collect(),
        networks: networks.into_iter().filter_map(|network| network.within(&location.network_zone)).collect(),
        balancing: Balancing::ProxyProtocol,
        ..Catalogue::default()
    })
}

/// By its id, or by its name, which only Hetzner's own images have.
pub async fn image(project: &Project, id: &str) -> Result<Image> {
    if id.parse::<u64>().is_ok() {
        return Ok(project.one::<Disk>(IMAGE, id).await?.image());
    }
    let named: Vec<Disk> = project.all(IMAGE, &[("name", id)]).await?;
    let images = named.iter().filter(|disk| disk.name.as_deref() == Some(id)).map(Disk::image);
    images.min_by_key(|image| image.architecture).ok_or_else(|| {
        Error::new(ErrorCode::NotFound, format!("Hetzner has no image named `{id}`."))
            .remedy("Give a snapshot by its id.")
    })
}

pub async fn prices(project: &Project, region: &str) -> Result<Prices> {
    let list = project.api.get("read its prices", below(&project.api.dialect.base, ["pricing"]));
    let (answer, balancer) = futures::try_join!(list, balancer_type(project, region))?;
    let pricing: Pricing = field(&answer, "pricing")?;
    let sizes = pricing.server_types.iter().filter_map(|each| Some((each.name.clone(), each.monthly(region)?)));
    Ok(Prices {
        sizes: sizes.collect::<BTreeMap<_, _>>(),
        disk_gib: Some(0.0),
        address: pricing.primary_ips.iter().find(|each| each.name == "ipv4").and_then(|each| each.monthly(region)),
        balancer: balancer.and_then(|each| each.monthly(region)),
        currency: Some(pricing.currency),
    })
}

/// The cheapest that has a future.
pub async fn balancer_type(project: &Project, region: &str) -> Result<Option<Priced>> {
    let types: Vec<Priced> = project.all(BALANCER_TYPE, &[]).await?;
    let current = types.into_iter().filter(|each| each.deprecation.is_none() && each.deprecated.is_none());
    let priced = current.filter_map(|each| Some((each.monthly(region)?, each)));
    Ok(priced.min_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, cheapest)| cheapest))
}

impl Priced {
    /// Hours are billed up to the monthly price.
    fn monthly(&self, region: &str) -> Option<f64> {
        let price = self.prices.iter().find(|price| price.location == region)?;
        let [hourly, most] = [&price.price_hourly, &price.price_monthly].map(|amount| amount.net.parse::<f64>().ok());
        Some((hourly? * HOURS_A_MONTH).min(most?))
    }
}

impl ServerType {
    fn is_sold_in(&self, region: &str) -> bool {
        let is_past = |end: &Deprecation| end.unavailable_after.parse().is_ok_and(|at| jiff::Timestamp::now() > at);
        self.locations.iter().any(|offer| offer.name == region && !offer.deprecation.as_ref().is_some_and(is_past))
    }

    fn size(&self) -> Size {
        Size {
            id: self.name.clone(),
            cores: self.cores,
            memory_bytes: (self.memory * f64::from(1 << 30)) as u64,
            architecture: architecture(&self.architecture),
            disk_gib: Some(self.disk as u32),
            ..Size::default()
        }
    }
}

impl Disk {
    fn image(&self) -> Image {
        Image {
            id: self.id.to_string(),
            family: self.name.clone().filter(|name| IMAGE_FAMILIES.contains(&&**name)),
            title: self.description.clone(),
            architecture: architecture(&self.architecture),
        }
    }
}

impl Network {
    /// A subnet has no id or name but its range.
    fn within(self, zone: &str) -> Option<CloudNetwork> {
        let usable = self.subnets.iter().filter(|each| each.network_zone == zone && each.r#type != "vswitch");
        let subnet = |range: Ipv4Net| Subnet { id: range.to_string(), name: range.to_string(), zone: None, range };
        let subnets: Vec<_> = usable.filter_map(|each| each.ip_range).map(subnet).collect();
        (!subnets.is_empty()).then(|| CloudNetwork { id: self.id.to_string(), name: self.name, subnets })
    }
}

fn architecture(name: &str) -> Architecture {
    if name == "arm" { Architecture::Arm64 } else { Architecture::Amd64 }
}
