//! A cluster at a glance: how many nodes are well, what they can hold, and where it is reached.

use std::ops::{AddAssign, SubAssign};

use serde::Serialize;
use ts_rs::TS;

use crate::{Error, Health, Millis};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Resources {
    pub cpu_millis: u64,
    pub memory_bytes: u64,
    pub pods: u32,
}

// The figures come from a cluster, so the arithmetic must hold for any of them.
impl AddAssign for Resources {
    fn add_assign(&mut self, other: Self) {
        self.cpu_millis = self.cpu_millis.saturating_add(other.cpu_millis);
        self.memory_bytes = self.memory_bytes.saturating_add(other.memory_bytes);
        self.pods = self.pods.saturating_add(other.pods);
    }
}

impl SubAssign for Resources {
    fn sub_assign(&mut self, other: Self) {
        self.cpu_millis = self.cpu_millis.saturating_sub(other.cpu_millis);
        self.memory_bytes = self.memory_bytes.saturating_sub(other.memory_bytes);
        self.pods = self.pods.saturating_sub(other.pods);
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, TS)]
pub struct Totals {
    pub nodes: u32,
    pub allocatable: Resources,
    /// By pods that have not ended. Null until the pods are read, or if they may not be.
    pub requested: Option<Resources>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, TS)]
pub struct Capacity {
    #[serde(flatten)]
    pub all: Totals,
    /// Without nodes that are cordoned, or tainted `NoSchedule` or `PreferNoSchedule`.
    pub schedulable: Totals,
}

/// A Service of the type LoadBalancer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Endpoint {
    pub namespace: String,
    pub service: String,
    /// Its balancer's host name or address. Null while it has none.
    pub address: Option<String>,
    /// Such as `443/TCP`.
    pub ports: Vec<String>,
    /// Its name ends with `internal`.
    pub internal: bool,
}

/// The four statuses add up to `total`. A cordoned node has one of them too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct NodeCounts {
    pub total: u32,
    pub ready: u32,
    pub pressure: u32,
    pub not_ready: u32,
    pub unknown: u32,
    pub cordoned: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct NodeGroup {
    pub name: String,
    pub nodes: u32,
    pub ready: u32,
}

/// It is empty for a cluster that has not been read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    /// The API's URL. Through SSH, that is a local port.
    pub server: Option<String>,
    /// The release that the API server runs now.
    pub server_version: Option<String>,
    pub counts: NodeCounts,
    /// By name, without nodes that are in no pool.
    pub pools: Vec<NodeGroup>,
    /// The kubelets' releases.
    pub versions: Vec<NodeGroup>,
    pub capacity: Option<Capacity>,
    /// Null until Services are read, or if they may not be.
    pub endpoints: Option<Vec<Endpoint>>,
    /// What is missing from the picture, and why. Each one's subject is `nodes`, `pods`, `services` or `usage`.
    pub limits: Vec<Error>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum UsageSource {
    MetricsApi,
    /// Each kubelet's summary, a few nodes at a time.
    Kubelets,
}

/// What the nodes that have a recent measurement use, and what those same nodes have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct FleetUsage {
    pub source: UsageSource,
    pub nodes: u32,
    pub cpu_millis: u64,
    pub memory_bytes: u64,
    pub allocatable: Resources,
}

/// A cluster as it is being watched. There is none until its first answer or failure.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Pulse {
    /// The cluster's.
    pub id: String,
    pub name: String,
    pub health: Health,
    /// It has no API because it was paused.
    pub paused: bool,
    /// The health in one sentence.
    pub summary: String,
    /// Why the API cannot be read now.
    pub problem: Option<Error>,
    /// With a `problem`: when the API last answered, which is how old all else is.
    pub seen_at: Option<Millis>,
    #[serde(flatten)]
    pub overview: Overview,
    pub usage: Option<FleetUsage>,
}

/// Changes of health that have lasted, put together for one notification. It holds nothing that could be markup.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Alert {
    pub at: Millis,
    pub clusters: Vec<String>,
    /// Something has become worse.
    pub worse: bool,
    pub title: String,
    pub body: String,
}
