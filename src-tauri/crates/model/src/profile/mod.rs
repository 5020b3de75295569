//! A profile says what a cluster should be. Doc comments here become the JSON Schema's descriptions.

mod ack;
mod addon;
mod backends;
mod care;
mod host;
mod nested;
mod network;
mod outline;
mod parse;
mod pool;
mod sources;
mod ssh;
mod syntax;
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
mod validate_network;
mod validate_pools;
mod validate_sources;

use std::fmt;

pub use ack::AckSettings;
pub use addon::{Addon, AddonEntry};
pub use backends::{
    AccessEntry, AccessPolicy, ClusterApiSettings, EksSettings, KopsSettings, PoolFile, ServerGroupPolicy,
    TerraformProgram,
};
pub use care::{Backups, Drain, Upgrade};
pub use host::{Host, Made};
pub use nested::{Allowance, NestedSettings, SyncerPlace, Template, Templates, TenantAccess, TenantQuota};
pub use network::{ApiSettings, Network, NetworkPlugin};
pub use parse::MAX_PROFILE_BYTES;
pub use pool::{Pool, Role};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use sources::{Proxy, Sources};
pub use ssh::SshSettings;
pub use syntax::{is_address, is_domain, is_label_value, is_name, is_node_name, overlap};
pub use taint::Taint;
use ts_rs::TS;
pub use validate::MAX_MACHINES;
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
#[serde(deny_unknown_fields, expecting = "cloud settings, such as `controller: true`")]
#[ts(optional_fields)]
pub struct CloudSettings {
    /// Run the cloud's own controller, which gives Services their balancers. Fixed at creation. Omitted: false.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub controller: Option<bool>,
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
