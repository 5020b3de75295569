//! A tenant with nothing left open.

use std::net::Ipv4Addr;

use ipnet::Ipv4Net;
use serde::{Deserialize, Serialize};
use slipway_backends::no_api_yet;
use slipway_cluster::ObjectName;
use slipway_model::{
    ClusterRecord, Error, Result, Tenancy, Version,
    profile::{ApiSettings, NestedSettings, SyncerPlace, Template},
};
use slipway_syncer::Settings;

/// A label of the control plane's sets and pods, with [`Component::name`].
pub const COMPONENT: &str = "slipway.dev/component";
/// The host's Service in front of the API servers.
pub const API_SERVICE: &str = "api";
pub const API_PORT: u16 = 6443;
/// On a node. Below it, each tenant has a folder named after its id. A machine's reset erases `/var/lib/slipway`.
pub const FOLDERS: &str = "/var/lib/slipway-tenants";
const DEFAULT_CERTIFICATE_DAYS: u16 = 365;

/// Kept in the cluster's record.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Resolved {
    pub tenancy: Tenancy,
    /// Of the host's `kube-system`, which tells it from another cluster of the same name.
    pub host_uid: String,
    pub kubernetes: Version,
    pub fixed: Fixed,
    pub services: Ipv4Net,
    pub domain: String,
    /// The nodes' addresses at which a node port is used. The API's certificate holds them.
    pub entrances: Vec<String>,
    /// Where the host's pods have their addresses, as far as that is known.
    pub host_pods: Vec<Ipv4Net>,
    pub loaded: Option<Loaded>,
    pub tunnel_port: u16,
}

/// What etcd is made with, and keeps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fixed {
    pub replicas: u8,
    /// GiB.
    pub disk: u32,
    pub storage: Storage,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Storage {
    Class(String),
    /// One for each member of etcd.
    Folders(Vec<Folder>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Folder {
    pub node: String,
    /// The node's `kubernetes.io/hostname`, by which a volume is tied to it.
    pub hostname: String,
}

/// The syncer's image, where Slipway puts it on the nodes itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Loaded {
    pub reference: String,
    pub nodes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Component {
    Etcd,
    ApiServer,
    ControllerManager,
    Syncer,
}

impl Component {
    pub const ALL: [Self; 4] = [Self::Etcd, Self::ApiServer, Self::ControllerManager, Self::Syncer];

    /// Of its StatefulSet, its container, its Secret and its step.
    pub fn name(self) -> &'static str {
        match self {
            Self::Etcd => "etcd",
            Self::ApiServer => "apiserver",
            Self::ControllerManager => "controller-manager",
            Self::Syncer => "syncer",
        }
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::Etcd => "etcd",
            Self::ApiServer => "the API server",
            Self::ControllerManager => "the controller manager",
            Self::Syncer => "the syncer",
        }
    }

    pub fn selector(self) -> String {
        format!("{COMPONENT}={}", self.name())
    }
}

#[derive(Clone, Debug)]
pub struct Design {
    pub id: String,
    pub name: String,
    pub settings: NestedSettings,
    pub api: ApiSettings,
    pub resolved: Resolved,
}

impl Resolved {
    pub fn of(record: &ClusterRecord) -> Result<Option<Self>> {
        serde_json::from_value(record.resolved.clone()).map_err(Error::internal)
    }
}

impl Storage {
    /// The nodes that have a folder, each once.
    pub fn nodes(&self) -> Vec<String> {
        let Self::Folders(folders) = self else { return Vec::new() };
        let mut nodes: Vec<_> = folders.iter().map(|folder| folder.node.clone()).collect();
        nodes.sort();
        nodes.dedup();
        nodes
    }
}

impl Design {
    pub fn new(record: &ClusterRecord, resolved: Resolved) -> Self {
        let profile = &record.profile;
        let (settings, api) = (profile.nested.clone().unwrap_or_default(), profile.api.clone().unwrap_or_default());
        Self { id: record.id.clone(), name: profile.name.clone(), settings, api, resolved }
    }

    pub fn recorded(record: &ClusterRecord) -> Result<Self> {
        Ok(Self::new(record, Resolved::of(record)?.ok_or_else(|| no_api_yet(record))?))
    }

    /// The namespace of the control plane.
    pub fn root(&self) -> &str {
        &self.resolved.tenancy.root_namespace
    }

    /// The namespace of the copies.
    pub fn pods(&self) -> &str {
        &self.resolved.tenancy.pods_namespace
    }

    pub fn in_root(&self, kind: &str, name: &str) -> ObjectName {
        ObjectName::new("v1", kind, self.root(), name)
    }

    pub fn set(&self, component: Component) -> ObjectName {
        ObjectName::new("apps/v1", "StatefulSet", self.root(), component.name())
    }

    pub fn syncs_in_host(&self) -> bool {
        self.resolved.tenancy.syncer == SyncerPlace::Host
    }

    /// Those that run in the host.
    pub fn components(&self) -> Vec<Component> {
        Component::ALL.into_iter().filter(|each| *each != Component::Syncer || self.syncs_in_host()).collect()
    }

    pub fn replicas(&self, component: Component) -> u8 {
        if component == Component::Syncer { 1 } else { self.resolved.fixed.replicas }
    }

    pub fn certificate_days(&self) -> u16 {
        self.settings.certificate_days.unwrap_or(DEFAULT_CERTIFICATE_DAYS)
    }

    /// `key` is the one under `nested.templates`.
    pub fn template(&self, key: &str) -> Template {
        let mut given = self.settings.templates.iter().flat_map(|templates| templates.given());
        given.find(|(known, _)| *known == key).map(|(_, template)| template.clone()).unwrap_or_default()
    }

    pub fn version_tag(&self) -> String {
        format!("v{}", self.resolved.kubernetes)
    }

    pub fn api_address(&self) -> Ipv4Addr {
        slipway_syncer::api_address(self.resolved.services)
    }

    /// Of the Service for etcd's clients. By a name, an API server that asked too early would wait out a cached miss.
    pub fn etcd_address(&self) -> Ipv4Addr {
        Ipv4Addr::from_bits(self.api_address().to_bits() + 1)
    }

    /// The names of etcd's members among themselves.
    pub fn etcd_peers(&self) -> Vec<String> {
        (0..self.resolved.fixed.replicas).map(|index| format!("etcd-{index}.etcd.{}.svc", self.root())).collect()
    }

    pub fn kubelet_host(&self) -> String {
        format!("syncer.{}.svc", self.root())
    }

    pub fn syncer_settings(&self) -> Settings {
        Settings {
            cluster_id: self.id.clone(),
            namespace: self.pods().to_owned(),
            services: self.resolved.services,
            domain: self.resolved.domain.clone(),
            kubernetes: self.version_tag(),
            kubelet_host: self.syncs_in_host().then(|| self.kubelet_host()),
            allow: self.settings.allow.clone().unwrap_or_default(),
            annotations: self.settings.annotations.clone().unwrap_or_default(),
        }
    }
}

pub fn root_namespace(record: &ClusterRecord) -> String {
    let name: String = record.profile.name.chars().take(40).collect();
    let mark: String = record.id.chars().filter(char::is_ascii_hexdigit).take(6).collect();
    format!("slipway-{}-{mark}", name.trim_end_matches('-'))
}

/// Spreads tenants over the choices. By name, since a new cluster has another id in each plan until one is approved.
pub fn seed(name: &str) -> usize {
    name.bytes().fold(0u32, |sum, byte| sum.wrapping_mul(31).wrapping_add(byte.into())) as usize
}
