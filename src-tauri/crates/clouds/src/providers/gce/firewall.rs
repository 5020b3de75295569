//! Firewall rules. They belong to the network, and pick a site's machines by tag.

use ipnet::IpNet;
use reqwest::Method;
use serde_json::{Value, json};
use slipway_model::{Error, Result};

use super::{
    client::Project,
    kinds::FIREWALL,
    marks::{control_plane_tag, global_name, node_tag},
    resources::signed,
};
use crate::{API_PORT, Found, Order, Part, SSH_PORT, Site};

/// Where Google's probes for an external passthrough balancer come from.
const PROBES: [&str; 3] = ["35.191.0.0/16", "209.85.152.0/22", "209.85.204.0/22"];
/// The lowest number wins.
const FIRST: u16 = 100;
const BEFORE_THE_USERS: u16 = FIRST + 1;
/// The controller opens Services' ports at 1000.
const AFTER_THE_CONTROLLERS: u16 = 1001;
const ETCD_AND_KUBELET: [&str; 2] = ["2379-2380", "10250"];
/// All that decides what a rule lets in.
const DECISIVE: [&str; 11] = [
    "allowed",
    "denied",
    "destinationRanges",
    "direction",
    "disabled",
    "priority",
    "sourceRanges",
    "sourceServiceAccounts",
    "sourceTags",
    "targetServiceAccounts",
    "targetTags",
];

struct Rule {
    key: &'static str,
    purpose: &'static str,
    body: Value,
}

fn rules(site: &Site) -> Vec<Rule> {
    let (nodes, control_planes) = (node_tag(site), control_plane_tag(site));
    let tcp = |ports: Vec<String>| json!([{"IPProtocol": "tcp", "ports": ports}]);
    let (ssh, api, everything) = (SSH_PORT.to_string(), API_PORT.to_string(), json!([{"IPProtocol": "all"}]));
    let admit = |key, purpose, target: &str, port: &str, from: Value| {
        let allowed = tcp(vec![port.into()]);
        let body = json!({"priority": FIRST, "targetTags": [target], "allowed": allowed, "sourceRanges": from});
        Rule { key, purpose, body }
    };
    let deny = |key, purpose, priority: u16, denied: &Value| {
        let body =
            json!({"priority": priority, "targetTags": [nodes], "denied": denied, "sourceRanges": ["0.0.0.0/0"]});
        Rule { key, purpose, body }
    };

    let mut own = json!({"priority": FIRST, "targetTags": [nodes], "allowed": everything, "sourceTags": [nodes]});
    if !site.peers.is_empty() {
        own["sourceRanges"] = site.peers.iter().map(|peer| peer.trunc().to_string()).collect();
    }
    let mut rules = vec![Rule { key: "nodes", purpose: "for all traffic between the cluster's machines", body: own }];

    // Machines have no IPv6 address. A rule with no source would admit everyone, so then there is none.
    let allow: Vec<_> = site.allow.iter().filter(|range| matches!(range, IpNet::V4(_))).map(IpNet::trunc).collect();
    if !allow.is_empty() {
        rules.push(admit("ssh", "for SSH from the allowed ranges", &nodes, &ssh, json!(allow)));
        rules.push(admit("api", "for the API from the allowed ranges", &control_planes, &api, json!(allow)));
    }
    if site.balancer {
        rules.push(admit("probes", "for the balancer's health checks", &control_planes, &api, json!(PROBES)));
    }

    // The user's rules may cover every machine in the network: the default network's open SSH to the world.
    if site.existing.is_some() {
        let priority = if site.controller { AFTER_THE_CONTROLLERS } else { BEFORE_THE_USERS };
        rules.push(deny("closed", "that keeps all else from the cluster's machines", priority, &everything));
        if site.controller {
            let ports = tcp([ssh, api].into_iter().chain(ETCD_AND_KUBELET.map(String::from)).collect());
            rules.push(deny("guard", "that keeps all others from the cluster's own ports", BEFORE_THE_USERS, &ports));
        }
    }
    rules
}

pub fn parts(site: &Site) -> Vec<Part> {
    let part = |Rule { key, purpose, body }| {
        Part::new(FIREWALL, format!("firewall-{key}"), global_name(site, key), format!("a firewall rule {purpose}"))
            .set_to(format!("priority={} from={}", body["priority"], body["sourceRanges"]))
    };
    rules(site).into_iter().map(part).collect()
}

impl Project {
    pub fn firewall_body(&self, order: &Order<'_>) -> Result<Value> {
        let rule = rules(order.site).into_iter().find(|rule| order.part.key == format!("firewall-{}", rule.key));
        let mut body = rule.ok_or_else(|| Error::internal("The site has no such firewall rule."))?.body;
        body["network"] = self.home(order)?.0.into();
        body["direction"] = "INGRESS".into();
        body["disabled"] = false.into();
        Ok(body)
    }

    pub async fn correct_firewall(&self, order: &Order<'_>, found: &Found, now: &Value) -> Result<()> {
        let wanted = signed(order, self.firewall_body(order)?);
        if DECISIVE.iter().all(|key| wanted[key] == now[key]) {
            return Ok(());
        }
        let doing = format!("change the firewall rule {}", found.name);
        self.change(&doing, Method::PUT, &found.id, Some(&wanted), order.progress).await
    }
}
