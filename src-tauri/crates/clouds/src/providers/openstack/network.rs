//! Networks, subnets, routers and ports.

use std::collections::BTreeMap;

use ipnet::Ipv4Net;
use serde::Deserialize;
use serde_json::{Value, json};
use slipway_model::{Error, Result};

use super::{
    client::Client,
    floating::external_network,
    kinds::{CONTROL_PLANES, NETWORK, NODES, PORT, ROUTER, SUBNET, cluster_in, mark},
    settings::{Floating, Settings},
};
use crate::{Found, Kind, Order, Site, http::gone_is_none};

/// Any of Neutron's resources, as far as Slipway reads it.
#[derive(Deserialize)]
pub struct Item {
    pub id: String,
    pub name: Option<String>,
    pub description: Option<String>,
    #[serde(default)]
    pub fixed_ips: Vec<FixedIp>,
    pub external_gateway_info: Option<Gateway>,
}

#[derive(Deserialize)]
pub struct FixedIp {
    pub subnet_id: String,
}

#[derive(Deserialize)]
pub struct Gateway {
    pub network_id: String,
}

impl Item {
    pub fn marked(self, kind: Kind) -> Option<Found> {
        let cluster = cluster_in(self.description.as_deref()?)?;
        Some(Found::new(kind, &self.id, self.name.unwrap_or_default(), cluster))
    }
}

/// The subnet that a site's machines and balancer are in, whatever their zone.
pub struct Place<'a> {
    pub network: &'a str,
    pub subnet: &'a str,
}

impl<'a> Place<'a> {
    pub fn of(site: &'a Site, made: &'a BTreeMap<String, Found>) -> Result<Self> {
        let own = |kind: Kind| made.get(kind.id).map(|found| &*found.id);
        let ids = match &site.existing {
            Some(network) => site.existing_subnet(None).map(|subnet| (&*network.id, &*subnet.id)),
            None => own(NETWORK).zip(own(SUBNET)),
        };
        let (network, subnet) = ids.ok_or_else(|| Error::internal("The site has no subnet yet."))?;
        Ok(Self { network, subnet })
    }
}

pub fn subnet_range(site: &Site) -> Ipv4Net {
    site.existing_subnet(None).map_or(site.range, |subnet| subnet.range)
}

pub fn collection(kind: Kind) -> String {
    format!("{}s", kind.id)
}

pub async fn list(neutron: &Client<'_>, kind: Kind, cluster: Option<&str>) -> Result<Vec<Found>> {
    let mark = cluster.map(mark);
    let filter = mark.as_deref().map(|mark| ("description", mark));
    let items = neutron.own::<Item>(&collection(kind), filter.as_slice()).await?;
    Ok(items.into_iter().filter_map(|item| item.marked(kind)).collect())
}

/// Security groups too.
pub async fn create(neutron: &Client<'_>, settings: &Settings, order: &Order<'_>) -> Result<Found> {
    let Order { site, part, .. } = order;
    let mut item = match part.kind {
        NETWORK if settings.floating == Floating::None => {
            return Err(Error::bad_input("The account uses no floating IPs, so a new network could not be reached.")
                .remedy("Choose an existing network that this computer can reach."));
        }
        SUBNET => {
            let (network, dns) = (&order.needs(NETWORK.id)?.id, &settings.dns_servers);
            json!({"network_id": network, "ip_version": 4, "cidr": site.range, "dns_nameservers": dns})
        }
        ROUTER => json!({"external_gateway_info": {"network_id": external_network(neutron, settings).await?}}),
        PORT => port(order)?,
        _ => json!({}),
    };
    item["name"] = part.name.clone().into();
    item["description"] = mark(&site.cluster_id).into();
    let doing = format!("make the {} {}", part.kind.noun, part.name);
    let made: Item = neutron.create(&doing, &collection(part.kind), item).await?;
    made.marked(part.kind).ok_or_else(|| Error::internal("Neutron did not keep the description, which is the mark."))
}

fn port(order: &Order<'_>) -> Result<Value> {
    let Place { network, subnet } = Place::of(order.site, order.made)?;
    let mut groups = vec![&order.needs(NODES)?.id];
    if order.machine()?.is_control_plane() {
        groups.push(&order.needs(CONTROL_PLANES)?.id);
    }
    Ok(json!({"network_id": network, "fixed_ips": [{"subnet_id": subnet}], "security_groups": groups}))
}

/// The subnets that a router has a port in.
pub async fn routed_by(neutron: &Client<'_>, router: &str) -> Result<Vec<String>> {
    let ports = neutron.list::<Item>("ports", &[("device_id", router)]).await?;
    Ok(ports.into_iter().flat_map(|port| port.fixed_ips).map(|fixed| fixed.subnet_id).collect())
}

pub async fn attach_router(neutron: &Client<'_>, order: &Order<'_>, router: &Found) -> Result<()> {
    let subnet = &order.needs(SUBNET.id)?.id;
    if !routed_by(neutron, &router.id).await?.contains(subnet) {
        let (doing, action) = (format!("attach the router {}", router.name), [&router.id, "add_router_interface"]);
        neutron.put(&doing, "routers", &action, json!({"subnet_id": subnet})).await?;
    }
    Ok(())
}

/// Only from the cluster's own subnet. One that the user attached keeps the router in use.
pub async fn detach_router(neutron: &Client<'_>, router: &Found) -> Result<()> {
    let (doing, action) = (format!("detach the router {}", router.name), [&router.id, "remove_router_interface"]);
    for subnet in list(neutron, SUBNET, Some(&router.cluster)).await? {
        if subnet.cluster == router.cluster {
            gone_is_none(neutron.put(&doing, "routers", &action, json!({"subnet_id": subnet.id})).await)?;
        }
    }
    Ok(())
}
