//! Security groups: one for every machine, and one more for control planes.

use std::collections::BTreeSet;

use ipnet::IpNet;
use serde::{Deserialize, Serialize};
use serde_json::json;
use slipway_model::Result;

use super::{
    client::Client,
    kinds::{GROUP, NODES},
    network::{Item, subnet_range},
};
use crate::{API_PORT, Found, Order, SSH_PORT};

const RULES: &str = "security-group-rules";

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Rule {
    direction: String,
    ethertype: String,
    protocol: Option<String>,
    port_range_min: Option<u16>,
    port_range_max: Option<u16>,
    remote_ip_prefix: Option<String>,
    remote_group_id: Option<String>,
    /// Only read: a Neutron without address groups refuses the key.
    #[serde(skip_serializing)]
    remote_address_group_id: Option<String>,
    security_group_id: String,
}

#[derive(Deserialize)]
struct Standing {
    id: String,
    #[serde(flatten)]
    rule: Rule,
}

/// With those that the cluster's controller made for Services.
pub async fn list(neutron: &Client<'_>, cluster: Option<&str>) -> Result<Vec<Found>> {
    let of_service = |group: &Item| {
        let (name, rest) = (group.name.as_deref()?, group.description.as_deref()?.strip_suffix(cluster?)?);
        let is_controllers = name.starts_with("lb-sg-") && rest.ends_with(" Service LoadBalancer in cluster ");
        is_controllers.then_some(Found { by_cluster: true, ..Found::new(GROUP, &group.id, name, cluster?) })
    };
    let without_rules = ["id", "name", "description"].map(|field| ("fields", field));
    let groups = neutron.own::<Item>("security-groups", &without_rules).await?;
    Ok(groups.into_iter().filter_map(|group| of_service(&group).or_else(|| group.marked(GROUP))).collect())
}

/// Old rules go first, so that a quota cannot keep a range admitted.
pub async fn set_rules(neutron: &Client<'_>, order: &Order<'_>, group: &Found) -> Result<()> {
    let mut missing = wanted(order, &group.id);
    for standing in neutron.list::<Standing>(RULES, &[("security_group_id", &group.id)]).await? {
        if standing.rule.security_group_id == group.id && !missing.remove(&standing.rule) {
            neutron.delete(RULES, &standing.id, &[]).await?;
        }
    }
    if !missing.is_empty() {
        let doing = format!("add rules to {}", group.name);
        neutron.post(&doing, RULES, &[], json!({"security_group_rules": missing})).await?;
    }
    Ok(())
}

fn wanted(order: &Order<'_>, group: &str) -> BTreeSet<Rule> {
    let site = order.site;
    let rule = |direction: &str, ethertype: &str| Rule {
        direction: direction.into(),
        ethertype: ethertype.into(),
        security_group_id: group.into(),
        ..Rule::default()
    };
    let from = |range: IpNet, port: Option<u16>| Rule {
        protocol: port.map(|_| "tcp".into()),
        port_range_min: port,
        port_range_max: port,
        remote_ip_prefix: Some(range.trunc().to_string()),
        ..rule("ingress", if range.addr().is_ipv4() { "IPv4" } else { "IPv6" })
    };
    let mut rules = BTreeSet::from([rule("egress", "IPv4"), rule("egress", "IPv6")]);
    if order.part.key == NODES {
        rules.insert(Rule { remote_group_id: Some(group.into()), ..rule("ingress", "IPv4") });
        rules.extend(site.allow.iter().map(|range| from(*range, Some(SSH_PORT))));
        rules.extend(site.peers.iter().map(|range| from((*range).into(), None)));
    } else {
        // Amphorae dial from addresses of their own in the subnet, which change when one is replaced.
        let amphorae = site.balancer.then(|| subnet_range(site).into());
        rules.extend(site.allow.iter().copied().chain(amphorae).map(|range| from(range, Some(API_PORT))));
    }
    rules
}
