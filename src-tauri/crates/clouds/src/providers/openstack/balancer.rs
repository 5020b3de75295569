//! Octavia's balancer in front of the API. One call makes it with its listener, pool and health monitor.

use std::{
    collections::{BTreeMap, BTreeSet},
    net::Ipv4Addr,
};

use serde::Deserialize;
use serde_json::json;
use slipway_model::{Error, ErrorCode, Result};

use super::{
    client::{Client, Project, field},
    keystone::Service,
    kinds::{BALANCER, SERVER, cluster_in, mark},
    network::Place,
};
use crate::{
    API_PORT, Found, Order, Progress, Site, State,
    http::{gone_is_none, poll},
};

const PATH: &str = "lbaas/loadbalancers";
const LISTENERS: &str = "lbaas/listeners";
/// The names of the one provider that is known to obey `allowed_cidrs`. OVN's does not.
const AMPHORA: [&str; 3] = ["amphora", "amphorav2", "octavia"];
const ALLOWED_CIDRS_SINCE: &str = "v2.12";
/// Octavia's 50 seconds would cut quiet watches and shells.
const IDLE_MILLIS: u32 = 3_600_000;
const VIP_PORT: &str = "vip-port";
const VIP: &str = "vip";

#[derive(Deserialize)]
struct Balancer {
    id: String,
    name: Option<String>,
    description: Option<String>,
    provisioning_status: String,
    vip_port_id: Option<String>,
    vip_address: Option<String>,
    listeners: Vec<Reference>,
    pools: Vec<Reference>,
}

#[derive(Deserialize)]
struct Reference {
    id: String,
}

#[derive(Deserialize)]
struct Listener {
    admin_state_up: bool,
    allowed_cidrs: Option<BTreeSet<String>>,
}

impl Balancer {
    fn found(&self, cluster: &str) -> Found {
        let state = match &*self.provisioning_status {
            "ACTIVE" => State::Ready,
            "ERROR" => State::Failed,
            "PENDING_DELETE" | "DELETED" => State::Leaving,
            _ => State::Pending,
        };
        let more = [(VIP_PORT, &self.vip_port_id), (VIP, &self.vip_address)];
        let more = more.into_iter().filter_map(|(key, value)| Some((key.into(), value.clone()?))).collect();
        Found { state, more, ..Found::new(BALANCER, &self.id, self.name.clone().unwrap_or_default(), cluster) }
    }

    fn marked(&self, cluster: Option<&str>) -> Option<Found> {
        let own = self.description.as_deref().and_then(cluster_in).map(|cluster| self.found(cluster));
        own.or_else(|| {
            self.name.as_deref()?.strip_prefix("kube_service_")?.strip_prefix(cluster?)?.strip_prefix('_')?;
            Some(Found { by_cluster: true, ..self.found(cluster?) })
        })
    }

    fn first<'a>(&self, what: &str, parts: &'a [Reference]) -> Result<&'a str> {
        parts.first().map(|part| &*part.id).ok_or_else(|| {
            Error::new(ErrorCode::Cloud, format!("The load balancer {} has lost its {what}.", self.id))
                .remedy("Delete the balancer in OpenStack, and apply again.")
        })
    }
}

pub fn vip_port(balancer: &Found) -> Result<&str> {
    balancer.more.get(VIP_PORT).map(String::as_str).ok_or_else(|| Error::internal("The balancer has no port yet."))
}

pub fn vip(balancer: &Found) -> Option<String> {
    balancer.more.get(VIP).cloned()
}

/// The provider to ask for, or why the region has no balancer that Slipway can use.
pub async fn provider(project: &Project, region: &str) -> Result<Result<String, &'static str>> {
    #[derive(Deserialize)]
    struct Provider {
        name: String,
    }
    let Some(octavia) = project.offered(Service::Octavia, region).await? else {
        return Ok(Err("The region has no Octavia."));
    };
    let offered: Vec<Provider> = match octavia.get("list balancer providers", "lbaas/providers", &[]).await {
        Err(error) if error.code == ErrorCode::Forbidden => return Ok(Err("The user may not use Octavia.")),
        Err(error) if error.code == ErrorCode::NotFound => Vec::new(),
        reply => field(&reply?, "providers")?,
    };
    // Proxies often hide this document. An Octavia that is too old refuses the key anyway.
    let versions = octavia.versions().await.and_then(|reply| field::<Vec<Reference>>(&reply, "versions"));
    if versions.is_ok_and(|versions| versions.iter().all(|version| version.id != ALLOWED_CIDRS_SINCE)) {
        return Ok(Err("The region's Octavia is older than Train, and cannot limit who connects."));
    }
    let amphora = AMPHORA.into_iter().find(|name| offered.iter().any(|provider| provider.name == *name));
    Ok(amphora.map(Into::into).ok_or("The region's Octavia has no amphora provider, which can limit who connects."))
}

/// With those that the cluster's controller made for Services.
pub async fn list(octavia: &Client<'_>, cluster: Option<&str>) -> Result<Vec<Found>> {
    let all = octavia.own::<Balancer>(PATH, &[]).await?;
    Ok(all
        .iter()
        .filter(|each| each.provisioning_status != "DELETED")
        .filter_map(|each| each.marked(cluster))
        .collect())
}

pub async fn create(project: &Project, order: &Order<'_>) -> Result<Found> {
    let Order { site, part, .. } = order;
    let provider = provider(project, &site.region).await?.map_err(|why| Error::new(ErrorCode::Unsupported, why))?;
    let name = &part.name;
    let item = json!({
        "name": name,
        "description": mark(&site.cluster_id),
        "provider": provider,
        "vip_subnet_id": Place::of(site, order.made)?.subnet,
        "listeners": [{
            "name": name,
            "protocol": "TCP",
            "protocol_port": API_PORT,
            // Off until `complete` sets the ranges, which some releases refuse in this call (Octavia's bug 2057751).
            "admin_state_up": false,
            "timeout_client_data": IDLE_MILLIS,
            "timeout_member_data": IDLE_MILLIS,
            "default_pool": {
                "name": name,
                "protocol": "TCP",
                "lb_algorithm": "ROUND_ROBIN",
                "healthmonitor": {"type": "TCP", "delay": 5, "timeout": 3, "max_retries": 2, "max_retries_down": 2},
            },
        }],
    });
    let octavia = project.client(Service::Octavia, &site.region).await?;
    let made: Balancer = octavia.create(&format!("make the load balancer {name}"), PATH, item).await?;
    Ok(made.found(&site.cluster_id))
}

/// Octavia refuses IPv6 ranges for an IPv4 address, and with no ranges admits everyone, so the listener is then off.
fn allowed(site: &Site) -> BTreeSet<String> {
    site.allow.iter().filter(|range| range.addr().is_ipv4()).map(|range| range.trunc().to_string()).collect()
}

pub async fn complete(octavia: &Client<'_>, order: &Order<'_>, found: &Found) -> Result<Found> {
    let balancer = active(octavia, found, order.progress).await?;
    let (id, allowed) = (balancer.first("listener", &balancer.listeners)?, allowed(order.site));
    let (listener, is_open): (Listener, _) = (octavia.show(LISTENERS, id).await?, !allowed.is_empty());
    if listener.admin_state_up != is_open || listener.allowed_cidrs.unwrap_or_default() != allowed {
        let body = json!({"listener": {"admin_state_up": is_open, "allowed_cidrs": allowed}});
        octavia.put(&format!("limit who may reach {}", found.name), LISTENERS, &[id], body).await?;
        active(octavia, found, order.progress).await?;
    }
    Ok(balancer.found(&found.cluster))
}

pub async fn aim(
    octavia: &Client<'_>,
    found: &Found,
    subnet: &str,
    machines: &[BTreeMap<String, Found>],
    progress: Progress<'_>,
) -> Result<()> {
    #[derive(Deserialize)]
    struct Member {
        address: String,
    }
    let address = |parts: &BTreeMap<String, Found>| parts.get(SERVER.id)?.private.as_ref().map(Ipv4Addr::to_string);
    let wanted: Option<BTreeSet<_>> = machines.iter().map(address).collect();
    let wanted = wanted.ok_or_else(|| Error::internal("A control plane has no address yet."))?;
    let balancer = active(octavia, found, progress).await?;
    let members = [balancer.first("pool", &balancer.pools)?, "members"];
    let standing: Vec<Member> = field(&octavia.get("list members", "lbaas/pools", &members).await?, "members")?;
    if standing.into_iter().map(|member| member.address).collect::<BTreeSet<_>>() != wanted {
        let member = |address| json!({"address": address, "protocol_port": API_PORT, "subnet_id": subnet});
        let body = json!({"members": wanted.iter().map(member).collect::<Vec<_>>()});
        octavia.put(&format!("set the members of {}", found.name), "lbaas/pools", &members, body).await?;
        active(octavia, found, progress).await?;
    }
    Ok(())
}

async fn active(octavia: &Client<'_>, found: &Found, progress: Progress<'_>) -> Result<Balancer> {
    let balancer = at_rest(octavia, found, progress).await?.filter(|it| it.provisioning_status == "ACTIVE");
    balancer.ok_or_else(|| failed("set up", found, "Resume, which makes it again."))
}

pub async fn remove(octavia: &Client<'_>, found: &Found, progress: Progress<'_>) -> Result<()> {
    if at_rest(octavia, found, progress).await?.is_some() {
        octavia.delete(PATH, &found.id, &[("cascade", "true")]).await?;
        if at_rest(octavia, found, progress).await?.is_some() {
            return Err(failed("delete", found, "Try again."));
        }
    }
    Ok(())
}

/// A balancer takes no change while another is pending. `None` once it is gone.
async fn at_rest(octavia: &Client<'_>, found: &Found, progress: Progress<'_>) -> Result<Option<Balancer>> {
    poll(&format!("Octavia to finish with the load balancer {}", found.name), progress, || async {
        let balancer = gone_is_none(octavia.show::<Balancer>(PATH, &found.id).await)?;
        let balancer = balancer.filter(|it| it.provisioning_status != "DELETED");
        Ok(Some(balancer).filter(|it| it.as_ref().is_none_or(|it| !it.provisioning_status.starts_with("PENDING"))))
    })
    .await
}

fn failed(doing: &str, found: &Found, remedy: &str) -> Error {
    Error::new(ErrorCode::Cloud, format!("Octavia could not {doing} the load balancer {}.", found.name))
        .remedy(format!("{remedy} Only the cloud's operator can see why."))
}
