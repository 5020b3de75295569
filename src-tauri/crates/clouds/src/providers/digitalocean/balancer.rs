//! The balancer in front of the API, which has a firewall of its own, and those of Services.

use std::collections::{BTreeMap, BTreeSet};

use ipnet::IpNet;
use reqwest::Method;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use slipway_model::{Error, ErrorCode, Result};

use super::{
    api::{NAME, Slug, Team, number},
    droplet, firewall, marks,
    parts::{API_FIREWALL, BALANCER, DROPLET},
    vpc,
};
use crate::{
    API_PORT, Found, Order, Progress, Site, State,
    http::{forbidden_is_empty, poll},
};

#[derive(Deserialize)]
struct Balancer {
    id: String,
    name: String,
    status: String,
    ip: Option<String>,
    /// A global one has none.
    region: Option<Slug>,
    project_id: Option<String>,
    size_unit: Option<u32>,
    droplet_ids: Option<BTreeSet<u64>>,
    firewall: Option<Filter>,
    tags: Option<Vec<String>>,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Filter {
    #[serde(default, deserialize_with = "or_none")]
    allow: BTreeSet<String>,
    #[serde(default, deserialize_with = "or_none")]
    deny: BTreeSet<String>,
}

pub async fn marked(team: &Team, region: &str, cluster: Option<&str>) -> Result<Vec<Found>> {
    let mut here: Vec<Balancer> = forbidden_is_empty(team.all(BALANCER, &[]).await)?;
    here.retain(|balancer| balancer.region.as_ref().is_some_and(|own| own.slug == region));
    let droplets = if here.iter().any(Balancer::has_service_name) {
        droplet::marked(team, region, cluster).await?
    } else {
        vec![]
    };
    let found = |balancer: &Balancer| match marks::cluster_of(&balancer.name, region) {
        Some(cluster) => Some(balancer.found(cluster)),
        None => Some(Found { by_cluster: true, ..balancer.found(balancer.serves(region, &droplets)?) }),
    };
    Ok(here.iter().filter_map(found).collect())
}

pub async fn create(team: &Team, order: &Order<'_>) -> Result<Found> {
    Ok(team.make::<Balancer>(BALANCER, &request(order, &order.part.name)?).await?.found(&order.site.cluster_id))
}

pub async fn complete(team: &Team, order: &Order<'_>, found: Found) -> Result<Found> {
    let mut balancer = active(team, &found, order.progress).await?;
    if balancer.firewall.take().unwrap_or_default() != filter(order.site) {
        // What is left out of an update is reset.
        let mut body = request(order, &balancer.name)?;
        body["droplet_ids"] = json!(balancer.droplet_ids.unwrap_or_default());
        body["size_unit"] = json!(balancer.size_unit.unwrap_or(1).max(1));
        if let Some(project) = balancer.project_id.filter(|id| !id.is_empty()) {
            body["project_id"] = json!(project);
        }
        let doing = format!("set the rules of {}", found.name);
        team.change(&doing, Method::PUT, team.url_of(BALANCER, &[&found.id]), &body).await?;
        balancer = active(team, &found, order.progress).await?;
    }
    Ok(balancer.found(&found.cluster))
}

pub async fn aim(
    team: &Team,
    site: &Site,
    made: &BTreeMap<String, Found>,
    machines: &[BTreeMap<String, Found>],
    progress: Progress<'_>,
) -> Result<()> {
    let (balancer, api_firewall) = made
        .get(BALANCER.id)
        .zip(made.get(API_FIREWALL))
        .ok_or_else(|| Error::internal("There is no balancer yet."))?;
    // The firewall was made before the balancer had an id.
    firewall::set_rules(team, site, API_FIREWALL, api_firewall, made, progress).await?;
    let present = active(team, balancer, progress).await?.droplet_ids.unwrap_or_default();
    let droplets = machines.iter().filter_map(|parts| parts.get(DROPLET.id));
    let wanted = droplets.map(|droplet| number(&droplet.id)).collect::<Result<BTreeSet<_>>>()?;
    let doing = format!("change the Droplets of {}", balancer.name);
    for (method, ids) in [(Method::POST, &wanted - &present), (Method::DELETE, &present - &wanted)] {
        if !ids.is_empty() {
            let url = team.url_of(BALANCER, &[&balancer.id, "droplets"]);
            team.change(&doing, method, url, &json!({"droplet_ids": ids})).await?;
            active(team, balancer, progress).await?;
        }
    }
    Ok(())
}

fn request(order: &Order<'_>, name: &str) -> Result<Value> {
    Ok(json!({
        "name": name,
        "region": order.site.region,
        "vpc_uuid": vpc::id(order.site, order.made)?,
        // It dials from within the VPC. The other regional type passes clients through to the public interface.
        "type": "REGIONAL",
        "size_unit": 1,
        "droplet_ids": [],
        "forwarding_rules": [
            {"entry_protocol": "tcp", "entry_port": API_PORT, "target_protocol": "tcp", "target_port": API_PORT},
        ],
        "health_check": {
            "protocol": "tcp",
            "port": API_PORT,
            "check_interval_seconds": 5,
            "response_timeout_seconds": 3,
            "unhealthy_threshold": 2,
            "healthy_threshold": 2,
        },
        "firewall": filter(order.site),
    }))
}

/// The balancer has no IPv6 address. With nothing to allow, it would admit everyone.
fn filter(site: &Site) -> Filter {
    let ranges = site.allow.iter().filter(|range| matches!(range, IpNet::V4(_)));
    let allow: BTreeSet<_> = ranges.map(|range| format!("cidr:{}", range.trunc())).collect();
    Filter { deny: allow.is_empty().then(|| "cidr:0.0.0.0/0".into()).into_iter().collect(), allow }
}

async fn active(team: &Team, found: &Found, progress: Progress<'_>) -> Result<Balancer> {
    poll(&format!("{} to be active", found.name), progress, || async move {
        let balancer: Balancer = team.one(BALANCER, &found.id).await?;
        match balancer.found(&found.cluster) {
            Found { state: State::Ready, public: Some(_), .. } => Ok(Some(balancer)),
            _ if balancer.status == "errored" => {
                Err(Error::new(ErrorCode::Cloud, format!("{NAME} says that {} has failed.", found.name))
                    .remedy("Resume. One that never had an address is made again."))
            }
            _ => Ok(None),
        }
    })
    .await
}

impl Balancer {
    fn found(&self, cluster: &str) -> Found {
        let public = self.ip.clone().filter(|ip| !ip.is_empty());
        let state = match &*self.status {
            "active" => State::Ready,
            // Kubeconfigs and certificates hold the address of one that has had it.
            "errored" if public.is_none() => State::Failed,
            _ => State::Pending,
        };
        Found { state, public, ..Found::new(BALANCER, &self.id, &self.name, cluster) }
    }

    /// Kubernetes makes it of an "a" and the Service's id.
    fn has_service_name(&self) -> bool {
        self.name.len() == 32 && self.name.starts_with('a') && self.name.bytes().all(|byte| byte.is_ascii_hexdigit())
    }

    /// The cluster whose controller made it. DigitalOcean's client reads `tags`, but its API reference does not promise
    /// them, so a Service's name and Droplets of one cluster alone count too.
    fn serves<'a>(&'a self, region: &str, droplets: &'a [Found]) -> Option<&'a str> {
        self.tags.iter().flatten().find_map(|tag| marks::cluster_behind(tag, region)).or_else(|| {
            let cluster_of = |id: &u64| droplets.iter().find(|each| each.id == id.to_string()).map(|it| &*it.cluster);
            let mut clusters = self.droplet_ids.iter().flatten().map(cluster_of);
            let first = clusters.next()??;
            (self.has_service_name() && clusters.all(|other| other == Some(first))).then_some(first)
        })
    }
}

fn or_none<'de, D: serde::Deserializer<'de>>(rules: D) -> Result<BTreeSet<String>, D::Error> {
    Option::deserialize(rules).map(Option::unwrap_or_default)
}
