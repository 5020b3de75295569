//! What a site consists of, and the call that makes each part.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use slipway_model::{Error, ErrorCode, Result};

use super::{
    api::{Project, actions_in, field, number},
    balancer, catalogue, firewall,
    listing::{REGION_LABEL, Resource},
    server,
};
use crate::{Class, Found, Kind, MARK, Order, Part, Site};

pub const KEY: Kind = Kind { id: "ssh_key", noun: "SSH key", class: Class::Free };
pub const NETWORK: Kind = Kind { id: "network", noun: "network", class: Class::Free };
pub const PLACEMENT: Kind = Kind { id: "placement_group", noun: "placement group", class: Class::Free };
pub const FIREWALL: Kind = Kind { id: "firewall", noun: "firewall", class: Class::Free };
pub const VOLUME: Kind = Kind { id: "volume", noun: "volume", class: Class::Disk };
pub const SERVER: Kind = Kind { id: "server", noun: "server", class: Class::Machine };
pub const BALANCER: Kind = Kind { id: "load_balancer", noun: "load balancer", class: Class::Balancer };
pub const KINDS: &[Kind] = &[KEY, NETWORK, PLACEMENT, FIREWALL, VOLUME, SERVER, BALANCER];

/// The key of the control planes' firewall. Each other part has its kind's id for a key.
pub const API_FIREWALL: &str = "api-firewall";
/// In [`Found::more`]. A server that could not be made vanishes, and only these say why.
const ACTIONS: &str = "actions";

pub fn of_site(site: &Site) -> Vec<Part> {
    // Names are unique in a project, where a cluster may have several sites.
    let name = |suffix: &str| site.name(&format!("{}-{suffix}", site.region));
    let part = |kind: Kind, suffix, summary: &str| Part::new(kind, kind.id, name(suffix), summary);
    let api_firewall = Part::new(FIREWALL, API_FIREWALL, name("api"), "a firewall for the API");
    let parts = [
        Some(part(KEY, "key", "an SSH key")),
        site.existing.is_none().then(|| part(NETWORK, "network", &format!("a network for {}", site.range))),
        Some(part(PLACEMENT, "control-planes", "a placement group that keeps control planes on separate hosts")),
        Some(part(FIREWALL, "machines", "a firewall for all servers").set_to(site.admitted())),
        Some(api_firewall.set_to(site.admitted())),
        site.balancer.then(|| part(BALANCER, "api", "a load balancer for the API")),
    ];
    parts.into_iter().flatten().collect()
}

pub async fn create(project: &Project, order: &Order<'_>) -> Result<Found> {
    let site = order.site;
    let body = match order.part.kind {
        KEY => match post(project, order, json!({"public_key": order.public_key})).await {
            Err(error) if error.code == ErrorCode::Conflict => json!({"public_key": order.unheld_key()?}),
            other => return other,
        },
        NETWORK => {
            let zone = catalogue::location(project, &site.region).await?.network_zone;
            let range = site.range.subnets(20).ok().and_then(|mut ranges| ranges.next()).unwrap_or(site.range);
            json!({"ip_range": site.range, "subnets": [{"type": "cloud", "network_zone": zone, "ip_range": range}]})
        }
        PLACEMENT => json!({"type": "spread"}),
        FIREWALL => json!({"rules": firewall::rules(order)}),
        SERVER => server::request(order)?,
        BALANCER => balancer::request(project, site).await?,
        kind => return Err(Error::internal(format!("Slipway makes no {}.", kind.noun))),
    };
    post(project, order, body).await
}

async fn post(project: &Project, order: &Order<'_>, mut body: Value) -> Result<Found> {
    let (Part { kind, name, .. }, site) = (order.part, order.site);
    body["name"] = json!(name);
    body["labels"] = json!({MARK: site.cluster_id, REGION_LABEL: site.region});
    let answer = project.post(&format!("make the {} {name}", kind.noun), project.url(*kind, &[]), &body).await?;
    let mut found = field::<Resource>(&answer, kind.id)?.found(*kind, &site.cluster_id);
    let actions: Vec<_> = actions_in(&answer).iter().map(u64::to_string).collect();
    found.more.extend((!actions.is_empty()).then(|| (ACTIONS.into(), actions.join(" "))));
    Ok(found)
}

/// Waits until a server or a balancer is made and in the site's network.
pub async fn settle(project: &Project, order: &Order<'_>, found: &Found) -> Result<Resource> {
    let (kind, progress) = (order.part.kind, order.progress);
    let actions = match found.more.get(ACTIONS) {
        Some(ids) => ids.split(' ').map(number).collect::<Result<_>>()?,
        None => project.running(kind, &found.id).await?,
    };
    project.wait(&format!("make the {} {}", kind.noun, found.name), actions, progress).await?;
    let (resource, network) = (project.one::<Resource>(kind, &found.id).await?, network_id(order.site, order.made)?);
    if resource.address_in(network).is_some() {
        return Ok(resource);
    }
    let mut body = json!({"network": network});
    if let Some(subnet) = order.site.existing_subnet(None) {
        body["ip_range"] = json!(subnet.range);
    }
    let doing = format!("attach {} to the network", found.name);
    project.act(&doing, (kind, &found.id, "attach_to_network"), Some(body), progress).await?;
    project.one(kind, &found.id).await
}

pub fn network_id(site: &Site, made: &BTreeMap<String, Found>) -> Result<u64> {
    let id = site.existing.as_ref().map(|network| &network.id).or(made.get(NETWORK.id).map(|network| &network.id));
    number(id.ok_or_else(|| Error::internal("The network has not been made yet."))?)
}
