//! Floating IPs, and the external network that they come from.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::json;
use slipway_model::{Error, Result};

use super::{
    client::Client,
    kinds::{BALANCER_ADDRESS, ROUTER, cluster_in, mark},
    network::{Item, Place, routed_by},
    settings::{Floating, Settings},
};
use crate::{Found, Kind, Order, Site};

const PATH: &str = "floatingips";

#[derive(Deserialize)]
struct Address {
    id: String,
    description: Option<String>,
    floating_ip_address: String,
    port_id: Option<String>,
}

impl Address {
    fn found(&self, kind: Kind, name: &str, cluster: &str) -> Found {
        Found { public: Some(self.floating_ip_address.clone()), ..Found::new(kind, &self.id, name, cluster) }
    }

    /// It has no name, so its description holds the mark, the kind and the name.
    fn marked(&self, kind: Kind) -> Option<Found> {
        match self.description.as_deref()?.split(' ').collect::<Vec<_>>()[..] {
            [mark, id, name] if id == kind.id => Some(self.found(kind, name, cluster_in(mark)?)),
            _ => None,
        }
    }

    /// One that has left its balancer was kept on purpose, and may serve another cluster by now.
    fn of_service(&self, cluster: &str, service_ports: &[String]) -> Option<Found> {
        let rest = self.description.as_deref()?.strip_prefix("Floating IP for Kubernetes external service ")?;
        let service = rest.strip_suffix(cluster)?.strip_suffix(" from cluster ")?;
        let found = Found { by_cluster: true, ..self.found(BALANCER_ADDRESS, service, cluster) };
        service_ports.contains(self.port_id.as_ref()?).then_some(found)
    }
}

/// `service_ports` are those of the balancers that the cluster's controller made.
pub async fn list(
    neutron: &Client<'_>,
    kind: Kind,
    cluster: Option<&str>,
    service_ports: &[String],
) -> Result<Vec<Found>> {
    let found = |address: &Address| address.marked(kind).or_else(|| address.of_service(cluster?, service_ports));
    Ok(neutron.own(PATH, &[]).await?.iter().filter_map(found).collect())
}

pub async fn create(neutron: &Client<'_>, settings: &Settings, order: &Order<'_>, port: &str) -> Result<Found> {
    let Order { site, part, .. } = order;
    let item = json!({
        "description": format!("{} {} {}", mark(&site.cluster_id), part.kind.id, part.name),
        "floating_network_id": network_behind_router(neutron, settings, site, order.made).await?,
        "port_id": port,
    });
    let made: Address = neutron.create(&format!("make a floating IP for {}", part.name), PATH, item).await?;
    Ok(made.found(part.kind, &part.name, &site.cluster_id))
}

pub async fn attach(neutron: &Client<'_>, address: &Found, port: &str) -> Result<()> {
    if neutron.show::<Address>(PATH, &address.id).await?.port_id.as_deref() != Some(port) {
        let doing = format!("attach the floating IP of {}", address.name);
        neutron.put(&doing, PATH, &[&address.id], json!({"floatingip": {"port_id": port}})).await?;
    }
    Ok(())
}

pub async fn remove(neutron: &Client<'_>, address: &Found) -> Result<()> {
    neutron.delete(PATH, &address.id, &[]).await
}

/// A floating IP works only if it is from the network that the subnet's router leads to.
pub async fn network_behind_router(
    neutron: &Client<'_>,
    settings: &Settings,
    site: &Site,
    made: &BTreeMap<String, Found>,
) -> Result<String> {
    let subnet = Place::of(site, made)?.subnet;
    let routers: Vec<Item> = match made.get(ROUTER.id) {
        Some(own) => vec![neutron.show("routers", &own.id).await?],
        None => neutron.own("routers", &[]).await?,
    };
    for router in routers {
        if let Some(gateway) = router.external_gateway_info
            && (site.existing.is_none() || routed_by(neutron, &router.id).await?.iter().any(|id| id == subnet))
        {
            return Ok(gateway.network_id);
        }
    }
    // A shared network's router is another project's, and cannot be seen.
    external_network(neutron, settings).await
}

/// The project's router that leads out of the subnet, and the external network that it leads to.
pub async fn router_of(neutron: &Client<'_>, subnet: &str) -> Result<Option<(String, String)>> {
    for router in neutron.own::<Item>("routers", &[]).await? {
        if let Some(gateway) = router.external_gateway_info
            && routed_by(neutron, &router.id).await?.iter().any(|id| id == subnet)
        {
            return Ok(Some((router.id, gateway.network_id)));
        }
    }
    Ok(None)
}

pub async fn external_network(neutron: &Client<'_>, settings: &Settings) -> Result<String> {
    external_network_among(neutron, &settings.floating, "the account's `floating_network`").await
}

/// `setting` is where the user can name one.
pub async fn external_network_among(neutron: &Client<'_>, floating: &Floating, setting: &str) -> Result<String> {
    #[derive(Deserialize)]
    struct Network {
        id: String,
        name: String,
        is_default: Option<bool>,
    }
    let all: Vec<Network> = neutron.list("networks", &[("router:external", "true")]).await?;
    let fits = |network: &&Network| match floating {
        Floating::Named(wanted) => network.id == *wanted || network.name == *wanted,
        _ => all.len() == 1 || network.is_default == Some(true),
    };
    if let [only] = all.iter().filter(fits).collect::<Vec<_>>()[..] {
        return Ok(only.id.clone());
    }
    let names: Vec<_> = all.iter().map(|network| format!("{} ({})", network.name, network.id)).collect();
    let choose = format!("Set {setting} to one of {}.", names.join(", "));
    Err(match floating {
        _ if all.is_empty() => Error::bad_input("The region has no external network for floating IPs.")
            .remedy("Set the account's `floating_network` to `none`, and use a network that this computer can reach."),
        Floating::Named(wanted) => {
            Error::bad_input(format!("`{wanted}` does not name exactly one external network.")).remedy(choose)
        }
        _ => Error::bad_input("The region has several external networks, and none is the default.").remedy(choose),
    })
}
