//! A site's vNet. It cannot be made without a subnet and subnets take no mark, so they count as parts of it.

use ipnet::Ipv4Net;
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};
use slipway_model::{CloudNetwork, Error, ErrorCode, Result, Subnet};

use super::{
    api::{Server, or_empty},
    connection::Connection,
    parts::{self, NETWORK},
};
use crate::{
    Found, Order, Part, Site, State,
    http::{gone_is_none, poll},
};

pub const PART: &str = "network";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Network {
    id: String,
    description: String,
    connection_name: String,
    cidr_block: String,
    status: String,
    #[serde(deserialize_with = "or_empty")]
    subnet_info_list: Vec<SubnetRecord>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SubnetRecord {
    id: String,
    zone: String,
    #[serde(rename = "ipv4_CIDR")]
    range: String,
}

pub fn part(site: &Site) -> Part {
    Part::new(NETWORK, PART, parts::name(site, PART), format!("a vNet for {}, with a subnet in each zone", site.range))
        .set_to(site.zones.join(","))
}

/// The ids of a machine's vNet and subnet.
pub fn place(order: &Order<'_>, zone: Option<&str>) -> Result<(String, String)> {
    let site = order.site;
    let subnet = match (&site.existing, zone) {
        (Some(_), _) => site.existing_subnet(zone).map(|subnet| subnet.id.clone()),
        (None, Some(zone)) => site.zones.iter().position(|each| each == zone).map(|index| subnet_name(site, index)),
        (None, None) => Some(subnet_name(site, 0)),
    };
    let nowhere = || Error::bad_input(format!("The network has no subnet in {}.", zone.unwrap_or(&site.region)));
    Ok((id(order)?, subnet.ok_or_else(|| nowhere().remedy("Choose another zone or network."))?))
}

pub fn id(order: &Order<'_>) -> Result<String> {
    match &order.site.existing {
        Some(network) => Ok(network.id.clone()),
        None => Ok(order.needs(PART)?.id.clone()),
    }
}

fn subnet_name(site: &Site, index: usize) -> String {
    site.name(&format!("subnet-{}", index + 1))
}

/// The /20 with this index, in this zone.
fn subnet(site: &Site, index: usize, zone: &str) -> Result<Value> {
    let range = site.range.subnets(20).ok().and_then(|mut ranges| ranges.nth(index));
    let range = range.ok_or_else(|| Error::internal("The network has no room for another zone."))?;
    Ok(json!({"name": subnet_name(site, index), "ipv4_CIDR": range, "zone": zone}))
}

impl Server {
    /// The user's networks, and the ranges of all.
    pub async fn networks(&self, connection: &Connection) -> Result<(Vec<CloudNetwork>, Vec<Ipv4Net>)> {
        let region = &connection.config_name;
        let mut all: Vec<Network> = self.records(NETWORK.id, "list vNets", ("connectionName", region)).await?;
        all.retain(|network| network.connection_name.eq_ignore_ascii_case(region));
        let taken = all.iter().filter_map(|network| network.cidr_block.parse().ok()).collect();
        all.retain(|network| parts::cluster_in(&network.description).is_none());
        all.retain(|network| !["Creating", "Deleting", "Failed"].contains(&&*network.status));

        let is_divided = !connection.zones().is_empty();
        let subnet = |subnet: SubnetRecord| {
            let zone = Some(subnet.zone).filter(|zone| is_divided && !zone.is_empty());
            Some(Subnet { name: subnet.id.clone(), id: subnet.id, zone, range: subnet.range.parse().ok()? })
        };
        let networks = all.into_iter().map(|network| CloudNetwork {
            name: network.id.clone(),
            id: network.id,
            subnets: network.subnet_info_list.into_iter().filter_map(subnet).collect(),
        });
        Ok((networks.collect(), taken))
    }

    pub async fn create_network(&self, order: &Order<'_>) -> Result<Found> {
        let (site, connection) = (order.site, self.connection(&order.site.region).await?);
        let zones = if site.zones.is_empty() { vec![connection.home_zone().to_owned()] } else { site.zones.clone() };
        let subnets = zones.iter().enumerate().map(|(index, zone)| subnet(site, index, zone));
        let body = json!({"cidrBlock": site.range, "subnetInfoList": subnets.collect::<Result<Vec<_>>>()?});
        self.create_resource(order, body).await.map_err(|error| match error.code {
            // The server takes the first word of the connection's name, which is then the holder's, for the cloud.
            ErrorCode::NotFound if !connection.is_default_holders() => error.remedy(
                "CB-Tumblebug 0.13.0 makes such a vNet only for its default credential holder. Use an existing one.",
            ),
            _ => error,
        })
    }

    /// Adds the subnets of zones that came later.
    pub async fn complete_network(&self, order: &Order<'_>, found: Found) -> Result<Found> {
        let site = order.site;
        poll(&format!("the vNet {} and its subnets", found.name), order.progress, || async {
            let url = self.own(&["resources", NETWORK.id, &found.id], &[]);
            let network: Option<Network> = gone_is_none(self.get("read the vNet", url).await)?;
            let network = network.ok_or_else(|| parts::vanished(NETWORK, &found.name))?;
            if network.status == "Creating" {
                return Ok(None);
            }
            for (index, zone) in site.zones.iter().enumerate() {
                if network.subnet_info_list.iter().any(|subnet| subnet.id == subnet_name(site, index)) {
                    continue;
                }
                let (url, body) =
                    (self.own(&["resources", NETWORK.id, &found.id, "subnet"], &[]), subnet(site, index, zone)?);
                match self.work(&format!("make a subnet in {zone}"), Method::POST, url, Some(&body)).await {
                    Err(error) if error.code == ErrorCode::Conflict => {
                        // A subnet that an earlier attempt is still making has a record, but is not in the vNet's.
                        let url =
                            self.own(&["resources", NETWORK.id, &found.id, "subnet", &subnet_name(site, index)], &[]);
                        let record = gone_is_none(self.get::<SubnetRecord>("read the subnet", url).await)?;
                        return record.map(|_| None).ok_or(error);
                    }
                    made => made?,
                };
            }
            Ok(Some(()))
        })
        .await?;
        Ok(Found { state: State::Ready, ..found })
    }
}
