//! Firewalls. They filter only the public interface, so a site's own servers and its balancer need no rule.

use std::collections::BTreeSet;

use ipnet::IpNet;
use serde::{Deserialize, Serialize};
use serde_json::json;
use slipway_model::Result;

use super::{
    api::Project,
    parts::{API_FIREWALL, FIREWALL},
};
use crate::{API_PORT, Found, Order, SSH_PORT};

const RANGES_A_RULE: usize = 100;
const ALL_PORTS: &str = "1-65535";

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Rule {
    direction: String,
    protocol: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    port: Option<String>,
    source_ips: BTreeSet<String>,
}

#[derive(Deserialize)]
struct Firewall {
    rules: Vec<Rule>,
}

/// With no rule for the way out, all may leave.
pub fn rules(order: &Order<'_>) -> Vec<Rule> {
    let site = order.site;
    if order.part.key == API_FIREWALL {
        return admitting("tcp", Some(&API_PORT.to_string()), &site.allow);
    }
    let peers: Vec<_> = site.peers.iter().copied().map(IpNet::V4).collect();
    let everything = [("tcp", Some(ALL_PORTS)), ("udp", Some(ALL_PORTS)), ("icmp", None), ("esp", None), ("gre", None)];
    let mut rules = admitting("tcp", Some(&SSH_PORT.to_string()), &site.allow);
    rules.extend(everything.into_iter().flat_map(|(protocol, port)| admitting(protocol, port, &peers)));
    rules
}

fn admitting(protocol: &str, port: Option<&str>, ranges: &[IpNet]) -> Vec<Rule> {
    let rule = |ranges: &[IpNet]| Rule {
        direction: "in".into(),
        protocol: protocol.into(),
        port: port.map(Into::into),
        source_ips: ranges.iter().map(|range| range.trunc().to_string()).collect(),
    };
    ranges.chunks(RANGES_A_RULE).map(rule).collect()
}

pub async fn complete(project: &Project, order: &Order<'_>, found: Found) -> Result<Found> {
    let (doing, wanted) = (format!("set the rules of {}", found.name), rules(order));
    if project.one::<Firewall>(FIREWALL, &found.id).await?.rules == wanted {
        // An earlier attempt's rules may still be on their way to the servers.
        project.wait(&doing, project.running(FIREWALL, &found.id).await?, order.progress).await?;
    } else {
        project.act(&doing, (FIREWALL, &found.id, "set_rules"), Some(json!({"rules": wanted})), order.progress).await?;
    }
    Ok(found)
}
