//! The cluster with nothing left open: its release, ranges and members.

use std::collections::{BTreeMap, BTreeSet};

use ipnet::{IpNet, Ipv4Net};
use serde::{Deserialize, Serialize};
use slipway_cluster::KubeletNames;
use slipway_model::{profile::*, *};

pub use super::machine::{Machine, Member};
use super::{network::PodNetwork, restore::Restoring, supply::Supply};
use crate::backup_file;

pub const API_PORT: u16 = 6443;
pub const KUBELET_PORT: u16 = 10250;
pub const PROXY_PORT: u16 = 7445;
/// Where a control plane's HAProxy serves an external etcd.
pub const ETCD_PROXY_PORT: u16 = 7446;
pub const VXLAN_PORT: u16 = 4789;
/// Tags the routes that Slipway's unit made, so that it removes no others.
pub const ROUTE_PROTOCOL: u8 = 83;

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
    /// How many restores the cluster has had. A machine that missed one holds data that must not come back.
    pub generation: u32,
    /// The release of an external etcd.
    pub etcd: Option<String>,
    /// What scheduled backups are encrypted with.
    pub backup_key: Option<backup_file::Key>,
    /// Left out if it is routed, so that the marks on machines from before there were others stay true.
    #[serde(default = "routed", skip_serializing_if = "is_routed")]
    pub network: NetworkPlugin,
}

fn routed() -> NetworkPlugin {
    NetworkPlugin::Routed
}

fn is_routed(plugin: &NetworkPlugin) -> bool {
    *plugin == NetworkPlugin::Routed
}

impl Resolved {
    pub fn of(record: &ClusterRecord) -> Result<Option<Self>> {
        serde_json::from_value(record.resolved.clone()).map_err(Error::internal)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum EtcdPlace {
    Stacked,
    ControlPlanes,
    Pool,
}

impl EtcdPlace {
    pub fn of(profile: &Profile) -> Self {
        match profile.etcd.unwrap_or_default() {
            _ if profile.count(Role::Etcd) > 0 => Self::Pool,
            EtcdMode::External => Self::ControlPlanes,
            EtcdMode::Stacked => Self::Stacked,
        }
    }

    pub fn is_external(self) -> bool {
        self != Self::Stacked
    }

    /// Of the machines that run it.
    pub fn role(self) -> Role {
        if self == Self::Pool { Role::Etcd } else { Role::ControlPlane }
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::Stacked => "stacked, as a pod on each control plane",
            Self::ControlPlanes => "external, as a service on each control plane",
            Self::Pool => "external, on a pool of its own",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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

pub struct Layout {
    pub id: String,
    pub name: String,
    pub resolved: Resolved,
    pub ranges: Ranges,
    pub network: PodNetwork,
    /// Who may reach the API through a firewall, besides the nodes.
    pub api_clients: Vec<IpNet>,
    /// The nodes' addresses and no others, in as few ranges as they make.
    pub node_ranges: Vec<Ipv4Net>,
    pub etcd: EtcdPlace,
    pub api: ApiSettings,
    pub has_cloud_controller: bool,
    pub backups: Option<Backups>,
    pub restoring: Option<Restoring>,
    pub packages: Vec<String>,
    /// Read only for work that installs something, so that a renewal needs no bundle.
    pub supply: Supply,
    pub drain: Drain,
    pub upgrade_batch: usize,
    /// The releases that the nodes have still to be upgraded to, in order.
    pub hops: Vec<Version>,
    /// Nodes that are still at work, and leave at the operation's end.
    pub leaving: Vec<Member>,
    /// The lead is first, then the other control planes, the workers, and an etcd pool.
    pub machines: Vec<Machine>,
}

impl Layout {
    pub fn new(
        record: &ClusterRecord,
        resolved: Resolved,
        network: PodNetwork,
        machines: Vec<Machine>,
    ) -> Result<Self> {
        let profile = &record.profile;
        let api_clients = match profile.network.as_ref().and_then(|network| network.allow.as_ref()) {
            Some(ranges) => ranges.iter().map(|range| range.parse().map_err(Error::internal)).collect::<Result<_>>()?,
            None => resolved.this_computer.into_iter().collect(),
        };
        let nodes = machines.iter().filter(|machine| machine.member.is_node());
        let mut layout = Self {
            etcd: EtcdPlace::of(profile),
            api: profile.api.clone().unwrap_or_default(),
            has_cloud_controller: profile.has_cloud_controller(),
            backups: profile.backups.clone(),
            restoring: None,
            id: record.id.clone(),
            name: profile.name.clone(),
            ranges: Ranges::of(profile)?,
            packages: profile.packages.clone().unwrap_or_default(),
            upgrade_batch: profile.upgrade.as_ref().and_then(|upgrade| upgrade.batch).unwrap_or(1).into(),
            supply: Supply::default(),
            hops: Vec::new(),
            leaving: Vec::new(),
            drain: profile.drain.clone().unwrap_or_default(),
            resolved,
            network,
            api_clients,
            node_ranges: Ipv4Net::aggregate(&nodes.map(|machine| machine.member.ip().into()).collect()),
            machines,
        };
        layout.sort();
        Ok(layout)
    }

    pub fn sort(&mut self) {
        self.machines.sort_by_key(|Machine { member, facts, .. }| match member.role {
            Role::ControlPlane => (0, !facts.is_member(), facts.mark("begun").is_none()),
            Role::Worker => (1, false, false),
            Role::Etcd => (2, !facts.is_etcd_member(), false),
        });
    }

    /// The control plane that founds the cluster or, once it exists, any that is in it. It is special in nothing else.
    pub fn lead(&self) -> &Machine {
        &self.machines[0]
    }

    pub fn control_planes(&self) -> impl Iterator<Item = &Machine> {
        self.machines.iter().take_while(|machine| machine.member.is_control_plane())
    }

    pub fn nodes(&self) -> &[Machine] {
        &self.machines[..self.machines.partition_point(|machine| machine.member.is_node())]
    }

    /// kubeadm or etcd has run on some machine, which fixes much.
    pub fn has_begun(&self) -> bool {
        self.machines.iter().any(|machine| machine.facts.mark("begun").is_some() || machine.facts.is_etcd_member())
    }

    pub fn has_workers(&self) -> bool {
        self.control_planes().count() < self.nodes().len()
    }

    /// Whether Services' balancers should use a control plane. `None` for any other node, or with no cloud controller.
    pub fn balances_over(&self, member: &Member) -> Option<bool> {
        (self.has_cloud_controller && member.is_control_plane()).then(|| !self.has_workers())
    }

    /// The nodes but the lead.
    pub fn others(&self) -> &[Machine] {
        &self.nodes()[1..]
    }

    /// A control plane that works while `member` is away.
    pub fn control_plane_besides(&self, member: &Member) -> &Member {
        &self.control_planes().find(|machine| machine.member != *member).unwrap_or(self.lead()).member
    }

    pub fn runs_etcd(&self, member: &Member) -> bool {
        member.role == self.etcd.role()
    }

    pub fn etcd_hosts(&self) -> impl Iterator<Item = &Machine> {
        self.machines.iter().filter(|machine| self.runs_etcd(&machine.member))
    }

    pub fn is_in_etcd(&self, Machine { member, facts, .. }: &Machine) -> bool {
        self.runs_etcd(member) && if self.etcd.is_external() { facts.is_etcd_member() } else { facts.is_member() }
    }

    /// The machine that is to be etcd's first member, unless it has one.
    pub fn etcd_founder(&self) -> Option<&Machine> {
        self.etcd_hosts().next().filter(|_| !self.etcd_hosts().any(|machine| self.is_in_etcd(machine)))
    }

    /// The member of etcd to go through about `member`.
    pub fn etcd_guide(&self, member: &Member) -> &Member {
        let others = self.etcd_hosts().filter(|machine| machine.member != *member);
        &others.min_by_key(|machine| !self.is_in_etcd(machine)).unwrap_or(self.lead()).member
    }

    /// What every API server's certificate holds, besides the names that kubeadm adds.
    pub fn certificate_names(&self) -> BTreeSet<String> {
        let own = self.control_planes().map(|machine| &*machine.member.external).chain(["127.0.0.1", "localhost"]);
        own.map(Into::into).chain(self.api.certificate_names()).collect()
    }

    /// A cloud's controller gives a node its public address too, and the names that the cloud derives.
    pub fn kubelet_names(&self, member: &Member) -> KubeletNames {
        let public = member.ssh.dial.as_ref().filter(|_| self.has_cloud_controller).and_then(|text| text.parse().ok());
        KubeletNames { node: member.node.clone(), address: member.ip(), public }
    }

    /// The user's share of those, as a control plane's mark has them.
    pub fn names_mark(&self) -> String {
        Vec::from_iter(self.api.certificate_names()).join(",")
    }

    /// Empty unless a backup is being restored.
    pub fn restore_attempt(&self) -> &str {
        self.restoring.as_ref().map_or("", |restoring| &restoring.attempt)
    }

    /// As kubeadm and the downloads write it.
    pub fn version_tag(&self) -> String {
        format!("v{}", self.resolved.kubernetes)
    }
}
