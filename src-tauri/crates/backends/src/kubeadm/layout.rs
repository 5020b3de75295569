//! The cluster with nothing left open: its release, ranges and members.

use std::{collections::BTreeMap, net::Ipv4Addr};

use ipnet::{IpNet, Ipv4Net};
use serde::{Deserialize, Serialize};
use slipway_cluster::labels;
use slipway_model::{profile::*, *};

use super::facts::Facts;
use crate::Context;

pub const API_PORT: u16 = 6443;
pub const KUBELET_PORT: u16 = 10250;
pub const PROXY_PORT: u16 = 7445;
pub const VXLAN_PORT: u16 = 4789;
/// Tags the routes that Slipway's unit made, so that it removes no others.
pub const ROUTE_PROTOCOL: u8 = 83;
const MACHINE: &str = "machine";

/// What certificates, kubeconfigs and kube-proxy call the API. Each node's own HAProxy serves it.
pub fn endpoint() -> String {
    format!("127.0.0.1:{PROXY_PORT}")
}

/// Chosen once, and kept in the cluster's record.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Resolved {
    pub kubernetes: Version,
    /// The releases at which upgrades over several minors stop on their way.
    pub stops: Vec<Version>,
    pub containerd: String,
    pub runc: String,
    pub cni_plugins: String,
    /// SHA-256 by download URL, from the makers' checksum files.
    pub checksums: BTreeMap<String, String>,
    /// This computer as the control plane saw it, for when the profile has no `network.allow`.
    pub this_computer: Option<IpNet>,
    pub tunnel_port: u16,
}

impl Resolved {
    pub fn of(record: &ClusterRecord) -> Result<Option<Self>> {
        serde_json::from_value(record.resolved.clone()).map_err(Error::internal)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Ranges {
    pub pods: Ipv4Net,
    pub services: Ipv4Net,
    pub domain: String,
}

impl Ranges {
    /// For a profile that has been validated.
    pub fn of(profile: &Profile) -> Result<Self> {
        let network = profile.network.clone().unwrap_or_default();
        Ok(Self {
            pods: network.pods.as_deref().unwrap_or(DEFAULT_PODS).parse().map_err(Error::internal)?,
            services: network.services.as_deref().unwrap_or(DEFAULT_SERVICES).parse().map_err(Error::internal)?,
            domain: network.domain.unwrap_or_else(|| DEFAULT_DOMAIN.into()),
        })
    }
}

/// A machine as the ledger holds it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Member {
    /// As the profile has it.
    pub address: String,
    pub ssh: SshSettings,
    pub role: Role,
    pub node: String,
    /// Its address for cluster traffic, with the length of its subnet.
    pub internal: Ipv4Net,
    /// The name or address under which this computer may reach it without SSH.
    pub external: String,
}

impl Member {
    pub fn ip(&self) -> Ipv4Addr {
        self.internal.addr()
    }

    pub fn is_control_plane(&self) -> bool {
        self.role == Role::ControlPlane
    }

    /// A Node of this member's name may only be this machine's own, from an earlier join.
    pub fn check_name_against(&self, node: &Node, cluster_id: &str) -> Result<()> {
        let ours = node.labels.get(labels::CLUSTER_ID).is_some_and(|id| id == cluster_id);
        if ours && node.address.as_ref().is_none_or(|address| *address == self.ip().to_string()) {
            return Ok(());
        }
        let cause = format!("The cluster already has another node named {}.", self.node);
        Err(Error::new(ErrorCode::Conflict, cause).about(&self.address).remedy("Give this machine another `name`."))
    }

    /// The ledger's machines. Those still in the profile have its SSH settings, which may be newer.
    pub fn recorded(context: &Context, record: &ClusterRecord) -> Result<Vec<Self>> {
        let profile = &record.profile;
        let mut settings: BTreeMap<_, _> =
            profile.hosts().map(|(pool, host)| (host.address.clone(), profile.ssh_for(pool, host))).collect();
        let machines = context.store.resources(&record.id)?.into_iter().filter(|resource| resource.kind == MACHINE);
        machines
            .map(|resource| {
                let member: Self = serde_json::from_value(resource.detail).map_err(Error::internal)?;
                Ok(Self { ssh: settings.remove(&member.address).unwrap_or(member.ssh), ..member })
            })
            .collect()
    }

    pub fn record(&self, context: &Context, cluster_id: &str) -> Result<()> {
        let detail = serde_json::to_value(self).map_err(Error::internal)?;
        context
            .store
            .record_resource(cluster_id, &Resource { kind: MACHINE.into(), name: self.address.clone(), detail })
    }

    pub fn strike_off(&self, context: &Context, cluster_id: &str) -> Result<()> {
        context.store.remove_resource(cluster_id, MACHINE, &self.address)
    }
}

/// A member, as the profile wants it and as it was found.
#[derive(Clone, Debug)]
pub struct Machine {
    pub member: Member,
    pub labels: BTreeMap<String, String>,
    pub taints: Vec<Taint>,
    pub max_pods: Option<u16>,
    pub facts: Facts,
    /// Its line in the ledger, which may be under an address that it no longer has.
    pub recorded: Option<Member>,
}

pub fn node_labels(record: &ClusterRecord, pool: &Pool) -> BTreeMap<String, String> {
    let ours = [
        (labels::CLUSTER_ID, Some(record.id.clone())),
        (labels::CLUSTER_NAME, Some(record.profile.name.clone())),
        (labels::POOL, Some(pool.name.clone())),
        (labels::REGION, pool.region.clone()),
        (labels::ZONE, pool.zone.clone()),
        (labels::WORKER, (pool.role == Role::Worker).then(String::new)),
    ];
    let mut all = pool.labels.clone().unwrap_or_default();
    all.extend(ours.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))));
    all
}

pub struct Layout {
    pub id: String,
    pub name: String,
    pub resolved: Resolved,
    pub ranges: Ranges,
    /// Who may reach the API through a firewall, besides the nodes.
    pub api_clients: Vec<IpNet>,
    /// The nodes' addresses and no others, in as few ranges as they make.
    pub node_ranges: Vec<Ipv4Net>,
    pub packages: Vec<String>,
    pub drain: Drain,
    pub upgrade_batch: usize,
    /// The releases that the nodes have still to be upgraded to, in order.
    pub hops: Vec<Version>,
    /// Nodes that are still at work, and leave at the operation's end.
    pub leaving: Vec<Member>,
    /// The lead is first, then the other control planes.
    pub machines: Vec<Machine>,
}

impl Layout {
    pub fn new(record: &ClusterRecord, resolved: Resolved, mut machines: Vec<Machine>) -> Result<Self> {
        let profile = &record.profile;
        machines.sort_by_key(|Machine { member, facts, .. }| match member.role {
            Role::ControlPlane => (0, !facts.is_member(), facts.mark("begun").is_none()),
            Role::Worker => (1, false, false),
        });
        let api_clients = match profile.network.as_ref().and_then(|network| network.allow.as_ref()) {
            Some(ranges) => ranges.iter().map(|range| range.parse().map_err(Error::internal)).collect::<Result<_>>()?,
            None => resolved.this_computer.into_iter().collect(),
        };
        Ok(Self {
            id: record.id.clone(),
            name: profile.name.clone(),
            ranges: Ranges::of(profile)?,
            packages: profile.packages.clone().unwrap_or_default(),
            upgrade_batch: profile.upgrade.as_ref().and_then(|upgrade| upgrade.batch).unwrap_or(1).into(),
            hops: Vec::new(),
            leaving: Vec::new(),
            drain: profile.drain.clone().unwrap_or_default(),
            resolved,
            api_clients,
            node_ranges: Ipv4Net::aggregate(&machines.iter().map(|machine| machine.member.ip().into()).collect()),
            machines,
        })
    }

    /// The control plane that founds the cluster or, once it exists, any that is in it. It is special in nothing else.
    pub fn lead(&self) -> &Machine {
        &self.machines[0]
    }

    pub fn control_planes(&self) -> impl Iterator<Item = &Machine> {
        self.machines.iter().take_while(|machine| machine.member.is_control_plane())
    }

    pub fn has_workers(&self) -> bool {
        self.control_planes().count() < self.machines.len()
    }

    pub fn others(&self) -> &[Machine] {
        &self.machines[1..]
    }

    /// As kubeadm and the downloads write it.
    pub fn version_tag(&self) -> String {
        format!("v{}", self.resolved.kubernetes)
    }
}
