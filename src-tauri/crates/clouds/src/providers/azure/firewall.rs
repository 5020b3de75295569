//! The rules of a site's two network security groups, which sit on its machines' interfaces.

use std::collections::BTreeSet;

use ipnet::{IpNet, Ipv4Net};
use reqwest::Method;
use serde_json::{Value, json};
use slipway_model::Result;

use super::{
    arm::{Arm, NETWORK},
    parts::{self, CONTROL_FIREWALL},
    resource::Resource,
};
use crate::{API_PORT, Order, SSH_PORT, http::Repeat};

/// Priorities stay below 500, since the controller takes the rules from there on for its own.
pub fn rules(order: &Order<'_>) -> Result<Vec<Value>> {
    let members = json!([{"id": order.needs(parts::MEMBERS.id)?.id}]);
    let rule = |name: &str, priority: u16, access: &str, port: Option<u16>, (source_key, source): (&str, Value)| {
        json!({"name": name, "properties": {
            "priority": priority,
            "direction": "Inbound",
            "access": access,
            "protocol": if port.is_some() { "Tcp" } else { "*" },
            source_key: source,
            "sourcePortRange": "*",
            "destinationApplicationSecurityGroups": members,
            "destinationPortRange": port.map_or("*".into(), |port| port.to_string()),
        }})
    };
    // The machines have no IPv6 address.
    let allow = outermost(order.site.allow.iter().filter_map(|range| match range {
        IpNet::V4(range) => Some(*range),
        IpNet::V6(_) => None,
    }));
    let peers = outermost(order.site.peers.iter().copied());
    let ranges = |ranges: &[Ipv4Net]| ("sourceAddressPrefixes", json!(ranges));
    let service_tag = |tag: &str| ("sourceAddressPrefix", json!(tag));

    let rules = [
        (!allow.is_empty()).then(|| rule("ssh", 100, "Allow", Some(SSH_PORT), ranges(&allow))),
        (!allow.is_empty() && order.part.key == CONTROL_FIREWALL)
            .then(|| rule("api", 110, "Allow", Some(API_PORT), ranges(&allow))),
        Some(rule("machines", 200, "Allow", None, ("sourceApplicationSecurityGroups", members.clone()))),
        (!peers.is_empty()).then(|| rule("peers", 210, "Allow", None, ranges(&peers))),
        // The probes' address counts as part of the virtual network.
        Some(rule("probes", 300, "Allow", None, service_tag("AzureLoadBalancer"))),
        // Azure's own AllowVnetInBound would admit the whole network, with all that is peered with it.
        Some(rule("neighbours", 400, "Deny", None, service_tag("VirtualNetwork"))),
    ];
    Ok(rules.into_iter().flatten().collect())
}

/// Azure refuses a rule whose ranges overlap.
fn outermost(ranges: impl Iterator<Item = Ipv4Net>) -> Vec<Ipv4Net> {
    let all: BTreeSet<_> = ranges.map(|range| range.trunc()).collect();
    all.iter().copied().filter(|range| !all.iter().any(|other| other != range && other.contains(range))).collect()
}

/// Makes the rules the order's, and keeps those that the controller wrote for Services.
pub async fn enforce(arm: &Arm, order: &Order<'_>, now: &Resource) -> Result<()> {
    let present = now.properties["securityRules"].as_array().into_iter().flatten();
    let is_for_a_service = |rule: &&Value| rule["name"].as_str().is_some_and(|name| name.starts_with("k8s-azure-lb"));
    let (for_services, own): (Vec<_>, Vec<_>) = present.partition(is_for_a_service);
    let mut wanted = rules(order)?;
    let is_there = |rule: &Value| own.iter().any(|there| essence(there) == essence(rule));
    if own.len() == wanted.len() && wanted.iter().all(is_there) && now.provisioning() == "Succeeded" {
        return Ok(());
    }
    wanted.extend(for_services.into_iter().map(writable));
    let body = json!({"location": now.location, "tags": now.tags, "properties": {"securityRules": wanted}});
    let mut request = arm.request(Method::PUT, &now.id, NETWORK).json(&body);
    if let Some(etag) = &now.etag {
        request = request.header("if-match", etag);
    }
    arm.change(&format!("change the rules of {}", now.name), request, Repeat::Never, order.progress).await
}

/// Without what Azure adds to a rule.
fn writable(rule: &Value) -> Value {
    let mut properties = rule["properties"].as_object().cloned().unwrap_or_default();
    properties.retain(|key, value| key != "provisioningState" && value.as_array().is_none_or(|list| !list.is_empty()));
    json!({"name": rule["name"], "properties": properties})
}

fn essence(rule: &Value) -> Option<Value> {
    serde_json::from_str(&writable(rule).to_string().to_lowercase()).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlapping_ranges_are_dropped_and_none_is_widened() {
        let ranges = ["10.0.0.7/32", "10.0.0.9/24", "10.0.1.0/24", "10.0.1.0/24"].map(|text| text.parse().unwrap());
        assert_eq!(json!(outermost(ranges.into_iter())), json!(["10.0.0.0/24", "10.0.1.0/24"]));
    }
}
