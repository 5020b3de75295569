//! Firewalls. They follow tags, filter the VPC too, and let nothing out that they have no rule for.

use std::collections::BTreeMap;

use ipnet::IpNet;
use reqwest::Method;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, json};
use slipway_model::{Error, ErrorCode, Result};

use super::{
    api::{NAME, Team},
    marks,
    parts::{API_FIREWALL, BALANCER, FIREWALL},
};
use crate::{
    API_PORT, Found, Progress, SSH_PORT, Site,
    http::{gone_is_none, poll},
};

const PROTOCOLS: [&str; 3] = ["tcp", "udp", "icmp"];
/// Answers say "0" for this, but requests with that are refused.
const ALL_PORTS: &str = "1-65535";
/// What a Service's balancer dials: node ports, and kube-proxy's health.
const SERVICE_PORTS: [(&str, &str); 3] = [("tcp", "30000-32767"), ("udp", "30000-32767"), ("tcp", "10256")];

#[derive(Deserialize)]
struct Firewall {
    status: String,
}

pub fn request(site: &Site, key: &str, name: &str, balancer: Option<&str>) -> Value {
    let rule = |protocol: &str, ports: &str, from: Value| rule_with("sources", protocol, ports, from);
    let own = marks::site_tag(&site.cluster_id, &site.region);
    // The tag keeps a rule from having no source.
    let own_and = |ranges: Vec<IpNet>| json!({"tags": [own], "addresses": ranges});
    let mut allowed = own_and(site.allow.iter().map(IpNet::trunc).collect());
    if key == API_FIREWALL {
        allowed["load_balancer_uids"] = json!(balancer.as_slice());
        let inbound = [rule("tcp", &API_PORT.to_string(), allowed)];
        return json!({"name": name, "tags": [marks::control_plane_tag(site)], "inbound_rules": inbound});
    }
    let cluster = own_and(site.peers.iter().map(|peer| IpNet::V4(peer.trunc())).collect());
    let mut inbound = vec![rule("tcp", &SSH_PORT.to_string(), allowed)];
    inbound.extend(PROTOCOLS.map(|protocol| rule(protocol, ALL_PORTS, cluster.clone())));
    if site.controller {
        // Those balancers are not known yet, and dial from within the VPC.
        let vpc = site.existing_subnet(None).map_or(site.range, |subnet| subnet.range);
        inbound.extend(SERVICE_PORTS.map(|(protocol, ports)| rule(protocol, ports, json!({"addresses": [vpc]}))));
    }
    let anywhere = json!({"addresses": ["0.0.0.0/0", "::/0"]});
    let outbound = PROTOCOLS.map(|protocol| rule_with("destinations", protocol, ALL_PORTS, anywhere.clone()));
    json!({"name": name, "tags": [own], "inbound_rules": inbound, "outbound_rules": outbound})
}

/// The API reference requires ports for ICMP too, but DigitalOcean's own clients send none.
fn rule_with(side: &str, protocol: &str, ports: &str, ends: Value) -> Value {
    let mut rule = json!({"protocol": protocol});
    rule[side] = ends;
    if protocol != "icmp" {
        rule["ports"] = json!(ports);
    }
    rule
}

pub async fn set_rules(
    team: &Team,
    site: &Site,
    key: &str,
    firewall: &Found,
    made: &BTreeMap<String, Found>,
    progress: Progress<'_>,
) -> Result<()> {
    // A rule for a balancer that someone has deleted would be refused.
    let balancer = match made.get(BALANCER.id).filter(|_| site.balancer && key == API_FIREWALL) {
        Some(Found { id, .. }) => gone_is_none(team.one::<IgnoredAny>(BALANCER, id).await)?.map(|_| &**id),
        None => None,
    };
    let Found { id, name, .. } = firewall;
    let (doing, body) = (format!("set the rules of {name}"), request(site, key, name, balancer));
    team.change(&doing, Method::PUT, team.url_of(FIREWALL, &[id]), &body).await?;
    poll(&format!("the rules of {name} to reach its Droplets"), progress, || async move {
        match &*team.one::<Firewall>(FIREWALL, id).await?.status {
            "succeeded" => Ok(Some(())),
            "failed" => Err(Error::new(ErrorCode::Cloud, format!("{NAME} failed to apply the rules of {name}."))
                .remedy("Resume to try again.")),
            _ => Ok(None),
        }
    })
    .await
}
