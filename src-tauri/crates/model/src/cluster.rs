//! Clusters: what is recorded about them, and what their API says now.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{BackendKind, Error, Millis, Operation, Overview, Profile, Resources, Role};

#[derive(Clone, Debug, PartialEq)]
pub struct ClusterRecord {
    /// Marks everything that Slipway makes for this cluster.
    pub id: String,
    /// The profile that was last approved. Its name is the cluster's.
    pub profile: Profile,
    /// The release that the profile resolved to.
    pub kubernetes: Option<String>,
    /// Whatever else the backend resolved once and must not choose again. It holds no secret.
    pub resolved: serde_json::Value,
    pub created_at: Millis,
}

/// A line of the ledger: something outside this computer, written down before it is made.
#[derive(Clone, Debug, PartialEq)]
pub struct Resource {
    pub kind: String,
    /// Unique among the cluster's resources of this kind.
    pub name: String,
    /// What the backend needs to find it again. It holds no secret.
    pub detail: serde_json::Value,
}

/// Where the cluster's latest operation left it. Live health is in [`ClusterStatus`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum ClusterState {
    Creating,
    Updating,
    Deleting,
    Ready,
    Failed,
    Cancelled,
    Interrupted,
    Paused,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Cluster {
    pub id: String,
    pub name: String,
    pub state: ClusterState,
    pub backend: BackendKind,
    /// The name of the cluster that runs or manages this one.
    pub host: Option<String>,
    pub kubernetes: Option<String>,
    pub machines: u32,
    pub created_at: Millis,
    /// When the first of its certificates expires, as they were last seen.
    pub expires_at: Option<Millis>,
    /// The latest one, leaving out backups, drains and repairs that have ended.
    pub operation: Option<Operation>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ClusterStatus {
    #[serde(flatten)]
    pub cluster: Cluster,
    #[serde(flatten)]
    pub live: NodeMap,
    #[serde(flatten)]
    pub overview: Overview,
}

/// The nodes as last seen.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct NodeMap {
    pub health: Health,
    /// The health in one sentence.
    pub summary: String,
    pub nodes: Vec<Node>,
    /// When the API last answered. With a `problem`, the nodes are as old as this.
    pub seen_at: Option<Millis>,
    /// Why the API cannot be read now.
    pub problem: Option<Error>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Health {
    Healthy,
    Degraded,
    Unreachable,
    Unauthorised,
    /// There is no API to ask yet.
    Absent,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Node {
    pub name: String,
    pub ready: bool,
    pub status: NodeStatus,
    pub cordoned: bool,
    pub role: Role,
    pub pool: Option<String>,
    pub zone: Option<String>,
    pub address: Option<String>,
    pub pod_range: Option<String>,
    pub version: String,
    pub os: String,
    pub architecture: String,
    pub kernel: String,
    pub runtime: String,
    /// Capacity, not use.
    pub cores: u32,
    pub memory_bytes: u64,
    pub max_pods: u32,
    /// What pods may have of that.
    pub allocatable: Resources,
    pub conditions: Vec<NodeCondition>,
    pub labels: BTreeMap<String, String>,
    pub taints: Vec<String>,
    pub created_at: Option<Millis>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum NodeStatus {
    Ready,
    /// Ready, but short of memory, disk or process ids, or with a fault of its network, kernel or file system.
    Pressure,
    NotReady,
    /// Its kubelet has stopped reporting.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct NodeCondition {
    pub kind: String,
    pub status: String,
    pub healthy: bool,
    pub reason: Option<String>,
    pub message: Option<String>,
    pub since: Option<Millis>,
}

/// How `kubectl` on this computer gets to a cluster.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Access {
    pub server: String,
    /// The name of the cluster, user and context in the kubeconfig.
    pub context: String,
    /// The server is a local port, which works only while Slipway holds the tunnel.
    pub through_tunnel: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct MergedKubeconfig {
    #[serde(flatten)]
    pub access: Access,
    pub path: String,
    /// A copy of the file as it was, if there was one.
    pub backup: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SavedProfile {
    pub profile: Profile,
    /// As the user wrote it, comments included.
    pub text: String,
    pub updated_at: Millis,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct CommandOutput {
    pub status: u32,
    pub stdout: String,
    pub stderr: String,
}
