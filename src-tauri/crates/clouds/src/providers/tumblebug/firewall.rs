//! A security group for each role. Each is whole by itself, since on Azure a machine gets only its first.
//!
//! Rules are IPv4 ranges with a protocol. `ALL` is never sent: on NCP, CB-Spider opens it to everyone whatever the
//! range. Outbound rules are left as CB-Spider makes them, open.

use std::{collections::BTreeSet, net::Ipv4Addr, time::Duration};

use ipnet::{IpNet, Ipv4Net};
use reqwest::Method;
use serde::{Deserialize, Serialize};
use serde_json::json;
use slipway_model::Result;

use super::{
    api::{Server, or_empty},
    connection::Connection,
    network,
    parts::{self, FIREWALL},
};
use crate::{API_PORT, Found, Order, Part, SSH_PORT, Site};

pub const CONTROL_PLANES: &str = "control-planes";
pub const WORKERS: &str = "workers";
const EVERY_PORT: &str = "1-65535";
/// NCP refuses a change while it is still applying the one before.
const NCP_PAUSE: Duration = Duration::from_secs(5);

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Rule {
    direction: String,
    protocol: String,
    #[serde(rename(serialize = "Ports", deserialize = "Port"))]
    ports: String,
    #[serde(rename = "CIDR")]
    range: String,
}

impl Rule {
    fn inbound(protocol: &str, ports: impl ToString, range: Ipv4Net) -> Self {
        let (ports, range) = (ports.to_string(), range.trunc().to_string());
        Self { direction: "inbound".into(), protocol: protocol.into(), ports, range }
    }

    /// Clouds give a rule back in their own spelling.
    fn as_sent(&self) -> Option<Self> {
        let range = self.range.parse().or_else(|_| self.range.parse::<Ipv4Addr>().map(Ipv4Net::from)).ok()?;
        let protocol = self.protocol.to_uppercase();
        let ports = match &*self.ports {
            _ if protocol == "ICMP" => "",
            "" | "0-65535" => EVERY_PORT,
            ports => ports,
        };
        Some(Self::inbound(&protocol, ports, range))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Group {
    #[serde(deserialize_with = "or_empty")]
    firewall_rules: Vec<Rule>,
    connection_config: Connection,
}

pub fn parts(site: &Site) -> [Part; 2] {
    [(CONTROL_PLANES, "control planes"), (WORKERS, "workers")].map(|(key, whom)| {
        let own: Vec<_> = own_ranges(site).iter().map(Ipv4Net::to_string).collect();
        Part::new(FIREWALL, key, parts::name(site, key), format!("a security group for {whom}")).set_to(format!(
            "{} own={}",
            site.admitted(),
            own.join(",")
        ))
    })
}

/// A rule cannot name a group, so the site's machines are known by their subnets.
fn own_ranges(site: &Site) -> Vec<Ipv4Net> {
    if site.existing.is_none() {
        return vec![site.range];
    }
    let zones = site.zones.iter().map(|zone| Some(&**zone)).chain(site.zones.is_empty().then_some(None));
    zones.filter_map(|zone| Some(site.existing_subnet(zone)?.range)).collect()
}

fn wanted(Order { site, part, .. }: &Order<'_>) -> BTreeSet<Rule> {
    let ports: &[u16] = if part.key == CONTROL_PLANES { &[SSH_PORT, API_PORT] } else { &[SSH_PORT] };
    let allowed = site.allow.iter().filter_map(|range| if let IpNet::V4(range) = range { Some(*range) } else { None });
    let from_outside = allowed.flat_map(|range| ports.iter().map(move |port| Rule::inbound("TCP", port, range)));
    let everything = |range| {
        [("TCP", EVERY_PORT), ("UDP", EVERY_PORT), ("ICMP", "")].map(|(name, ports)| Rule::inbound(name, ports, range))
    };
    from_outside.chain(own_ranges(site).into_iter().chain(site.peers.clone()).flat_map(everything)).collect()
}

impl Server {
    pub async fn create_firewall(&self, order: &Order<'_>) -> Result<Found> {
        self.create_resource(order, json!({"vNetId": network::id(order)?, "firewallRules": wanted(order)})).await
    }

    /// Rule by rule: the server's own PUT confuses rules that differ only in range, and drops the outbound ones.
    pub async fn complete_firewall(&self, order: &Order<'_>, found: Found) -> Result<Found> {
        let url = self.own(&["resources", FIREWALL.id, &found.id], &[]);
        let Group { mut firewall_rules, connection_config } = self.get("read the security group", url).await?;
        firewall_rules.retain(|rule| rule.direction.eq_ignore_ascii_case("inbound"));
        let (wanted, there) = (wanted(order), firewall_rules.iter().filter_map(Rule::as_sent).collect());
        let is_stale = |rule: &&Rule| rule.as_sent().is_none_or(|rule| !wanted.contains(&rule));
        // New rules first, so that nobody who stays admitted is shut out in between.
        let added = wanted.difference(&there).map(|rule| (Method::POST, rule));
        let changes: Vec<_> =
            added.chain(firewall_rules.iter().filter(is_stale).map(|rule| (Method::DELETE, rule))).collect();

        let doing = format!("change the rules of {}", found.name);
        for (method, rule) in changes {
            let url = self.own(&["resources", FIREWALL.id, &found.id, "rules"], &[]);
            self.work(&doing, method, url, Some(&json!({"firewallRules": [rule]}))).await?;
            if connection_config.is_of("ncp") {
                (order.progress)(&format!("NCP to apply a rule of {}", found.name));
                tokio::time::sleep(NCP_PAUSE).await;
            }
        }
        Ok(found)
    }
}
