//! Which pod network a cluster has, and what that asks of its machines.
//!
//! `routed` is Slipway's own. Every other is the add-on of its name, for which `network_addon` prepares the nodes.

use std::{collections::HashSet, net::Ipv4Addr};

use slipway_addons::Catalogue;
use slipway_model::{ClusterRecord, NetworkPlugin, Pool, Profile, Result};

use super::layout::{Member, Resolved, VXLAN_PORT};

/// The recorded one. Until there is one: the profile's, or the automatic choice.
pub fn pod_network(record: &ClusterRecord) -> NetworkPlugin {
    let automatic = if count_sites(&record.profile.pools) > 1 { NetworkPlugin::Kilo } else { NetworkPlugin::Routed };
    let recorded = Resolved::of(record).ok().flatten().map(|resolved| resolved.network);
    recorded.or(named_in(&record.profile)).unwrap_or(automatic)
}

pub fn named_in(profile: &Profile) -> Option<NetworkPlugin> {
    profile.network.as_ref()?.plugin
}

/// A site is an account's region, or all of the user's own hosts.
pub fn count_sites<'a>(pools: impl IntoIterator<Item = &'a Pool>) -> usize {
    let used = pools.into_iter().filter(|pool| pool.is_on_cloud() || !pool.hosts.is_empty());
    used.map(|pool| pool.account.as_ref().map(|account| (account, &pool.region))).collect::<HashSet<_>>().len()
}

/// Whether machines in other networks can be expected to reach it.
pub fn is_public(address: &Ipv4Addr) -> bool {
    let is_carriers = matches!(address.octets(), [100, 64..=127, ..]);
    !(address.is_private() || address.is_loopback() || address.is_link_local() || is_carriers)
}

#[derive(Clone, Debug, PartialEq)]
pub struct PodNetwork {
    pub plugin: NetworkPlugin,
    /// Between nodes, each with `tcp` or `udp`.
    pub ports: Vec<(u16, String)>,
    pub modules: Vec<String>,
    /// Nodes find each other, and the API, at their public addresses.
    pub over_internet: bool,
}

impl PodNetwork {
    pub fn routed() -> Self {
        let ports = vec![(VXLAN_PORT, "udp".into())];
        Self { plugin: NetworkPlugin::Routed, ports, modules: Vec::new(), over_internet: false }
    }

    /// The profile outranks the record here, since it may change until kubeadm has run. After that, `Settled` refuses it.
    pub fn wanted(record: &ClusterRecord) -> Result<Self> {
        let profile = &record.profile;
        let plugin = named_in(profile).unwrap_or_else(|| pod_network(record));
        if plugin == NetworkPlugin::Routed {
            return Ok(Self::routed());
        }
        let catalogue = Catalogue::of(profile)?;
        let needs = &catalogue.get(&plugin.to_string()).map_err(|error| error.about("network.plugin"))?.nodes;
        let is_on_cloud =
            profile.pools.iter().any(Pool::is_on_cloud) || profile.hosts().any(|(_, host)| host.made.is_some());
        Ok(Self {
            plugin,
            ports: needs.ports.iter().map(|port| (port.port, port.protocol.clone())).collect(),
            modules: needs.modules.clone(),
            // Even in one site, so that a second can follow. With a cloud's controller, none can.
            over_internet: plugin == NetworkPlugin::Kilo && is_on_cloud && !profile.has_cloud_controller(),
        })
    }

    pub fn is_routed(&self) -> bool {
        self.plugin == NetworkPlugin::Routed
    }

    /// The UDP port that carries pods' traffic.
    pub fn tunnel_port(&self) -> Option<u16> {
        self.ports.iter().find(|(_, protocol)| protocol == "udp").map(|(port, _)| *port)
    }

    /// Where one node reaches another without the pod network.
    pub fn address(&self, from: &Member, to: &Member) -> Ipv4Addr {
        let goes_outside = self.over_internet && from != to && from.public().is_some();
        to.public().filter(|_| goes_outside).unwrap_or(to.ip())
    }

    /// For the plan.
    pub fn words(&self) -> String {
        let ports: Vec<_> = self.ports.iter().map(|(port, protocol)| format!("{port}/{protocol}")).collect();
        let between = if self.over_internet { "the nodes' public addresses" } else { "the nodes" };
        match self.plugin {
            NetworkPlugin::Routed => {
                "routed: direct within a subnet where a test packet gets through, over VXLAN elsewhere".into()
            }
            plugin if ports.is_empty() => plugin.to_string(),
            plugin => format!("{plugin}, on {} between {between}", ports.join(" and ")),
        }
    }
}
