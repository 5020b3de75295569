//! What a cloud offers, and at what price.

use std::collections::BTreeMap;

use ipnet::Ipv4Net;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The systems that Slipway installs on, best first. A pool's `image` may name one, for its current image.
pub const IMAGE_FAMILIES: [&str; 5] = ["ubuntu-24.04", "debian-12", "debian-13", "ubuntu-22.04", "rocky-9"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Region {
    pub id: String,
    pub title: String,
}

/// One region's offer to one account.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Catalogue {
    /// Empty where a region is not divided.
    pub zones: Vec<String>,
    pub sizes: Vec<Size>,
    /// The newest of each family, for each architecture. Images of no family may follow.
    pub images: Vec<Image>,
    pub networks: Vec<CloudNetwork>,
    /// Ranges that a new network must keep clear of, besides those of `networks`.
    #[ts(as = "Vec<String>")]
    pub taken: Vec<Ipv4Net>,
    pub balancing: Balancing,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Architecture {
    #[default]
    Amd64,
    Arm64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Size {
    /// As a profile names it.
    pub id: String,
    /// What the provider's API calls it, where that differs.
    pub reference: Option<String>,
    pub cores: u32,
    pub memory_bytes: u64,
    pub architecture: Architecture,
    /// The disk that comes with it. Without one, a pool's `disk` decides.
    pub disk_gib: Option<u32>,
    /// Where it is sold. Empty: in all.
    pub zones: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Image {
    /// Names these bytes for good, unlike a family.
    pub id: String,
    /// One of [`IMAGE_FAMILIES`]; none for the user's own.
    pub family: Option<String>,
    pub title: String,
    pub architecture: Architecture,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct CloudNetwork {
    pub id: String,
    pub name: String,
    /// Those in this region that machines can be put in. A network that is not divided is its own subnet.
    pub subnets: Vec<Subnet>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Subnet {
    pub id: String,
    pub name: String,
    /// None if it spans the region.
    pub zone: Option<String>,
    #[ts(as = "String")]
    pub range: Ipv4Net,
}

/// How a balancer in front of the API is kept to the allowed ranges.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Balancing {
    /// By the cloud.
    #[default]
    Filtered,
    /// The balancer admits everyone and names the client, and each control plane's HAProxy decides.
    ProxyProtocol,
    Unavailable {
        why: String,
    },
}

/// For a month of 730 hours, before tax. What is absent is unknown, and 0 is free or part of a size's price.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Prices {
    /// As in ISO 4217.
    pub currency: Option<String>,
    pub sizes: BTreeMap<String, f64>,
    pub disk_gib: Option<f64>,
    /// A machine's public IPv4 address.
    pub address: Option<f64>,
    /// With its addresses, and without traffic.
    pub balancer: Option<f64>,
}

pub const HOURS_A_MONTH: f64 = 730.0;

/// What a profile's cloud resources cost in a month.
#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
pub struct Estimate {
    pub items: Vec<PricedItem>,
    /// Of the items whose price is known, by currency.
    pub totals: BTreeMap<String, f64>,
    /// Why some prices are unknown.
    pub notes: Vec<String>,
}

impl Estimate {
    pub fn add(&mut self, item: PricedItem) {
        if let Some((monthly, currency)) = item.monthly.zip(item.currency.clone()) {
            let total = self.totals.entry(currency).or_default();
            *total = ((*total + monthly) * 100.0).round() / 100.0;
        }
        self.items.push(item);
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct PricedItem {
    /// A pool's name, or a region's.
    pub subject: String,
    pub what: String,
    pub count: u32,
    /// For all `count` of them. None: unknown.
    pub monthly: Option<f64>,
    pub currency: Option<String>,
}

/// Something in an account that carries a cluster's mark.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct MarkedResource {
    pub cluster_id: String,
    pub region: String,
    /// Its kind, in the provider's word.
    pub noun: String,
    pub id: String,
    pub name: String,
    pub costs_money: bool,
}
