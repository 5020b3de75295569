//! A site's network: a new VPC with one subnet for all zones, or the user's.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use slipway_model::{Error, Result};

use super::{
    client::Project,
    kinds::{NETWORK, SUBNET},
    marks::global_name,
};
use crate::{Found, Order, Part, Site};

/// As on other clouds, with which a cluster may be mixed. Google's default is 1460.
const MTU: u32 = 1500;

pub fn parts(site: &Site) -> Vec<Part> {
    if site.existing.is_some() {
        return Vec::new();
    }
    vec![
        Part::new(NETWORK, "network", global_name(site, "network"), "a VPC network"),
        Part::new(SUBNET, "subnet", site.name("subnet"), format!("a subnet for {}", site.range)),
    ]
}

pub fn network_body() -> Value {
    json!({"autoCreateSubnetworks": false, "mtu": MTU, "routingConfig": {"routingMode": "REGIONAL"}})
}

/// The names of the network and of the subnet that a site's machines are in.
pub fn names<'a>(site: &'a Site, made: &'a BTreeMap<String, Found>) -> Result<(&'a str, &'a str)> {
    let Some(network) = &site.existing else {
        let both = made.get("network").zip(made.get("subnet"));
        let both = both.ok_or_else(|| Error::internal("The network has not been made yet."));
        return both.map(|(network, subnet)| (&*network.name, &*subnet.name));
    };
    let subnet = site.existing_subnet(None).ok_or_else(|| {
        Error::bad_input(format!("The network has no subnet in {}.", site.region))
            .about(&network.name)
            .remedy("Add one, or let Slipway make a network.")
    })?;
    Ok((&network.id, &subnet.id))
}

impl Project {
    pub fn subnet_body(&self, order: &Order<'_>) -> Result<Value> {
        Ok(json!({"network": self.link(&order.needs("network")?.id), "ipCidrRange": order.site.range}))
    }

    /// Links to the network and the subnet.
    pub fn home(&self, order: &Order<'_>) -> Result<(String, String)> {
        let (network, subnet) = names(order.site, order.made)?;
        let subnet = format!("regions/{}/subnetworks/{subnet}", order.site.region);
        Ok((self.link(&format!("global/networks/{network}")), self.link(&subnet)))
    }
}
