//! A profile says what a cluster should be. Doc comments here become the JSON Schema's descriptions.

mod ack;
mod addon;
mod backends;
mod care;
mod host;
mod nested;
mod outline;
mod parse;
mod sources;
mod taint;
mod validate;
mod validate_ack;
mod validate_addons;
mod validate_backend;
mod validate_cloud;
mod validate_cluster_api;
mod validate_control;
mod validate_eks;
mod validate_kops;
mod validate_nested;
mod validate_sources;

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    ops::RangeInclusive,
};

pub use ack::AckSettings;
pub use addon::{Addon, AddonEntry};
pub use backends::{
    AccessEntry, AccessPolicy, ClusterApiSettings, EksSettings, KopsSettings, PoolFile, ServerGroupPolicy,
    TerraformProgram,
};
pub use care::{Backups, Drain, Upgrade};
pub use host::{Host, Made};
pub use nested::{Allowance, NestedSettings, SyncerPlace, Template, Templates, TenantAccess, TenantQuota};
pub use parse::MAX_PROFILE_BYTES;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use sources::{Proxy, Sources};
pub use taint::Taint;
use ts_rs::TS;
pub use validate::{MAX_MACHINES, is_address, is_domain, is_label_value, is_name, is_node_name, overlap};
pub use validate_cloud::{DEFAULT_DISK_GIB, LONGEST_CLOUD_POOL_NAME};

pub const DEFAULT_PODS: &str = "10.244.0.0/16";
pub const DEFAULT_SERVICES: &str = "10.96.0.0/12";
pub const DEFAULT_DOMAIN: &str = "cluster.local";

/// What a cluster should be.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields, expecting = "a profile, with keys such as `name` and `pools`")]
#[ts(optional_fields)]
pub struct Profile {
    /// Lower-case letters, digits and hyphens.
    pub name: String,
    /// Omitted: kubeadm.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub backend: Option<BackendKind>,
    /// 1.34.3, or 1.34 for its newest patch. Omitted: the stable release at creation.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("type" = ["string", "number", "null"]))]
    pub kubernetes: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub network: Option<Network>,
    /// Fixed at creation. Omitted: external if a pool has `role: etcd`, else stacked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub etcd: Option<EtcdMode>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub api: Option<ApiSettings>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cloud: Option<CloudSettings>,
    /// How to log in to your own machines. A pool or a host may override it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ssh: Option<SshSettings>,
    #[serde(default)]
    pub pools: Vec<Pool>,
    /// More of the distribution's packages for every machine, such as the NFS client.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub packages: Option<Vec<String>>,
    /// Where the machines get their programs, packages and images. Omitted: straight from the internet.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sources: Option<Sources>,
    /// How a node that leaves, or is upgraded, is emptied.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drain: Option<Drain>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub upgrade: Option<Upgrade>,
    /// Omitted: no scheduled backups.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub backups: Option<Backups>,
    /// Those that they need come with them. One that Slipway installed is removed once it is no longer listed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub addons: Option<Vec<AddonEntry>>,
    /// Folders of your own add-ons, beside Slipway's catalogue. A relative path starts at the profile's folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub catalogues: Option<Vec<String>>,
    /// The cluster that runs this one: a nested cluster's host, or for `backend: cluster-api` the management cluster.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub eks: Option<EksSettings>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kops: Option<KopsSettings>,
    #[serde(rename = "clusterApi", skip_serializing_if = "Option::is_none")]
    #[ts(rename = "clusterApi")]
    pub cluster_api: Option<ClusterApiSettings>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nested: Option<NestedSettings>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ack: Option<AckSettings>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "kebab-case")]
pub enum BackendKind {
    #[default]
    Kubeadm,
    Eks,
    Kops,
    ClusterApi,
    Nested,
    Ack,
    /// Known only through a kubeconfig, which `slipway import` read.
    Imported,
}

impl fmt::Display for BackendKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(out)
    }
}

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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "kebab-case")]
pub enum EtcdMode {
    /// A pod on each control plane, which kubeadm manages.
    #[default]
    Stacked,
    /// A service of its own: on the machines of pools with `role: etcd`, or without those on the control planes.
    External,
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

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields, expecting = "cloud settings, such as `controller: true`")]
#[ts(optional_fields)]
pub struct CloudSettings {
    /// Run the cloud's own controller, which gives Services their balancers. Fixed at creation. Omitted: false.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub controller: Option<bool>,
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

/// What is omitted comes from `~/.ssh/config`, the agent and the default key files, as with `ssh`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields, rename_all = "camelCase", expecting = "SSH settings, such as `user: ops`")]
#[ts(optional_fields)]
pub struct SshSettings {
    /// root, or a user who may run sudo.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user: Option<String>,
    /// The path of a private key file. A relative path starts at the profile's folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// The name of a key or password saved in Slipway, instead of `key`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub credential: Option<String>,
    /// The name of a password saved in Slipway, for sudo.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sudo_credential: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub port: Option<u16>,
    /// Jump hosts as in ProxyJump: `[user@]host[:port]`, joined by commas; or `none`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub jump: Option<String>,
    /// The address to dial for a cloud machine, whose host key is pinned under its name. No profile may set it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    #[ts(skip)]
    pub dial: Option<String>,
}

impl SshSettings {
    /// These settings, with `base` filling the gaps. `key` and `credential` are one choice, so they go together.
    pub fn over(&self, base: &Self) -> Self {
        let login = if self.key.is_some() || self.credential.is_some() { self } else { base };
        Self {
            user: self.user.as_ref().or(base.user.as_ref()).cloned(),
            key: login.key.clone(),
            credential: login.credential.clone(),
            sudo_credential: self.sudo_credential.as_ref().or(base.sudo_credential.as_ref()).cloned(),
            port: self.port.or(base.port),
            jump: self.jump.as_ref().or(base.jump.as_ref()).cloned(),
            dial: self.dial.clone(),
        }
    }

    /// The names of the saved credentials that these settings use.
    pub fn credentials_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.credential.iter_mut().chain(&mut self.sudo_credential)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    ControlPlane,
    #[default]
    Worker,
    /// A member of an external etcd, and no node.
    Etcd,
}

/// Machines that share a role and settings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields, rename_all = "camelCase", expecting = "a pool, with `name`, `role` and `hosts`")]
#[ts(optional_fields)]
pub struct Pool {
    pub name: String,
    pub role: Role,
    #[serde(default)]
    pub hosts: Vec<Host>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ssh: Option<SshSettings>,
    /// Labels for each of the pool's nodes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub labels: Option<BTreeMap<String, String>>,
    /// Taints for each of the pool's nodes, such as `gpu=yes:NoSchedule`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub taints: Option<Vec<String>>,
    /// The most pods on each of the pool's nodes, from 10 to 250. Omitted: 110.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_pods: Option<u16>,
    /// Becomes the label topology.kubernetes.io/region. On a cloud, it is where the machines are made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub region: Option<String>,
    /// Becomes the label topology.kubernetes.io/zone. Omitted on a cloud: the machines are spread over zones.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub zone: Option<String>,
    /// The cloud account in which Slipway makes the pool's machines, instead of `hosts`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub account: Option<String>,
    /// The provider's name for a machine's size. A change replaces the machines, one at a time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<String>,
    /// How many machines the cloud pool has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<u32>,
    /// A family, such as debian-12, or an image's id. Omitted: the newest Ubuntu 24.04 at creation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<String>,
    /// GiB of each machine's disk, unless its size comes with one. Omitted: 50.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub disk: Option<u32>,
    /// The id or name of a network that you have in the region. Omitted: Slipway makes one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub network: Option<String>,
    /// The ids or names of the subnets to use in `network`. Omitted: the first in each zone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subnets: Option<Vec<String>>,
    /// The fewest machines that an autoscaler may leave. Omitted: `count`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min: Option<u32>,
    /// The most machines that an autoscaler may ask for. Omitted: `count`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max: Option<u32>,
    /// Use spare capacity, which is cheaper and can be taken back. Omitted: false.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spot: Option<bool>,
    /// Sizes that may stand in for `size` when the cloud has none of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other_sizes: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub files: Option<Vec<PoolFile>>,
}

impl Pool {
    /// How many machines it may have.
    pub fn limits(&self) -> RangeInclusive<u32> {
        let count = self.count.unwrap_or(0);
        self.min.unwrap_or(count)..=self.max.unwrap_or(count)
    }

    /// The preferred one first.
    pub fn all_sizes(&self) -> impl Iterator<Item = &String> {
        self.size.iter().chain(self.other_sizes.iter().flatten())
    }

    pub fn is_on_cloud(&self) -> bool {
        self.account.is_some()
    }

    pub fn machines(&self) -> usize {
        if self.is_on_cloud() { self.count.unwrap_or(0) as usize } else { self.hosts.len() }
    }
}

impl Profile {
    pub fn backend(&self) -> BackendKind {
        self.backend.unwrap_or_default()
    }

    /// The account's name and the region of the first cloud pool, which for most backends are those of all.
    pub fn site(&self) -> Option<(&str, &str)> {
        let without_pools = self.ack.as_ref().map(|ack| (ack.account.as_str(), ack.region.as_str()));
        self.pools.iter().find_map(|pool| pool.account.as_deref().zip(pool.region.as_deref())).or(without_pools)
    }

    pub fn names_account(&self, name: &str) -> bool {
        self.pools.iter().any(|pool| pool.account.as_deref() == Some(name))
            || self.site().is_some_and(|(account, _)| account == name)
    }

    /// Every host with its pool, in the profile's order.
    pub fn hosts(&self) -> impl Iterator<Item = (&Pool, &Host)> {
        self.pools.iter().flat_map(|pool| pool.hosts.iter().map(move |host| (pool, host)))
    }

    pub fn count(&self, role: Role) -> usize {
        self.pools.iter().filter(|pool| pool.role == role).map(Pool::machines).sum()
    }

    pub fn machines(&self) -> usize {
        self.pools.iter().map(Pool::machines).sum()
    }

    pub fn has_cloud_controller(&self) -> bool {
        self.cloud.as_ref().is_some_and(|cloud| cloud.controller == Some(true))
    }

    /// A host's own settings over its pool's, over the profile's.
    pub fn ssh_for(&self, pool: &Pool, host: &Host) -> SshSettings {
        [&self.ssh, &pool.ssh, &host.ssh]
            .into_iter()
            .skip(if host.made.is_some() { 2 } else { 0 })
            .flatten()
            .fold(SshSettings::default(), |base, settings| settings.over(&base))
    }

    /// Every `ssh` block, at whichever level it stands.
    pub fn ssh_blocks_mut(&mut self) -> impl Iterator<Item = &mut SshSettings> {
        ssh_blocks(&mut self.ssh, &mut self.pools)
    }

    /// The names of the saved credentials that it uses, but for those of add-ons.
    pub fn credentials_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let proxy = self.sources.as_mut().and_then(|sources| sources.proxy.as_mut()?.credential.as_mut());
        ssh_blocks(&mut self.ssh, &mut self.pools).flat_map(SshSettings::credentials_mut).chain(proxy)
    }

    /// The path of the one that it installs from.
    pub fn bundle(&self) -> Option<&str> {
        self.sources.as_ref()?.bundle.as_deref()
    }

    pub fn addons(&self) -> Vec<Addon> {
        self.addons.iter().flatten().map(AddonEntry::addon).collect()
    }

    /// Every path on this computer that it names.
    pub fn paths_mut(&mut self) -> Vec<&mut String> {
        let details = self.addons.iter_mut().flatten().filter_map(|entry| match entry {
            AddonEntry::Details(addon) => addon.path_mut(),
            AddonEntry::Name(_) => None,
        });
        let keys = ssh_blocks(&mut self.ssh, &mut self.pools).filter_map(|ssh| ssh.key.as_mut());
        let sources = self.sources.iter_mut().flat_map(Sources::paths_mut);
        details.chain(self.catalogues.iter_mut().flatten()).chain(keys).chain(sources).collect()
    }

    pub fn json_schema() -> serde_json::Value {
        schemars::schema_for!(Profile).to_value()
    }
}

fn ssh_blocks<'a>(
    top: &'a mut Option<SshSettings>,
    pools: &'a mut [Pool],
) -> impl Iterator<Item = &'a mut SshSettings> {
    let below = pools
        .iter_mut()
        .flat_map(|pool| pool.ssh.iter_mut().chain(pool.hosts.iter_mut().filter_map(|host| host.ssh.as_mut())));
    top.iter_mut().chain(below)
}
