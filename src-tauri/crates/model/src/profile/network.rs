//! A cluster's address ranges and pod network, and the names of its API.

use std::{collections::BTreeSet, fmt};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields, expecting = "network settings, such as `pods: 10.244.0.0/16`")]
#[ts(optional_fields)]
pub struct Network {
    /// Omitted: whatever works for these machines; the plan says which.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plugin: Option<NetworkPlugin>,
    /// Omitted: 10.244.0.0/16. Each node gets a /24 of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pods: Option<String>,
    /// Omitted: 10.96.0.0/12.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub services: Option<String>,
    /// The cluster's DNS domain. Omitted: cluster.local.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub domain: Option<String>,
    /// Ranges that may reach the API through a firewall that Slipway opens, and on a cloud SSH too. Omitted: this computer's address.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allow: Option<Vec<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "kebab-case")]
pub enum NetworkPlugin {
    /// A bridge on each node and a route to each other node's pods: direct where that works, else over VXLAN.
    Routed,
    Flannel,
    Calico,
    /// Flannel's network with Calico's policies.
    Canal,
    /// A WireGuard mesh, for a cluster that spans clouds.
    Kilo,
    Cilium,
    /// Discontinued, and refused.
    Weave,
}

impl fmt::Display for NetworkPlugin {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(out)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields, expecting = "API settings, such as `address: k8s.example.com`")]
#[ts(optional_fields)]
pub struct ApiSettings {
    /// Your balancer or DNS name in front of the control planes' port 6443, as `host` or `host:port`. Kubeconfigs name it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub address: Option<String>,
    /// More names and IP addresses for the API servers' certificates.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub names: Option<Vec<String>>,
}

impl ApiSettings {
    /// The host and, if one is given, the port. `None` without an address, or with a port that is no number.
    pub fn host_and_port(&self) -> Option<(String, Option<u16>)> {
        let address = self.address.as_deref()?.trim().to_lowercase();
        let address = address.trim_start_matches("https://").trim_end_matches('/');
        let bare = |host: &str| host.trim_matches(['[', ']']).to_owned();
        match address.rsplit_once(':').filter(|(host, _)| !host.contains(':') || host.ends_with(']')) {
            Some((host, port)) => Some((bare(host), Some(port.parse().ok().filter(|port| *port > 0)?))),
            None => Some((bare(address), None)),
        }
    }

    /// All that the certificates must hold for these settings.
    pub fn certificate_names(&self) -> BTreeSet<String> {
        let names = self.names.iter().flatten().map(|name| name.trim().to_lowercase());
        names.chain(self.host_and_port().map(|(host, _)| host)).collect()
    }
}
