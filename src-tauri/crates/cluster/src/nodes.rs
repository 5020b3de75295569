//! Nodes: reading and labelling them.

use std::collections::BTreeMap;

use k8s_openapi::{api::core::v1 as core, apimachinery::pkg::api::resource::Quantity};
use kube::{
    ResourceExt,
    api::{DeleteParams, ListParams, Patch, PatchParams},
};
use serde_json::{Value, json};
use slipway_model::{profile::Taint, *};

use crate::{Api, labels, quantity};

/// A node as a backend needs it: what users see, and Slipway's own annotations.
#[derive(Clone, Debug, PartialEq)]
pub struct LiveNode {
    pub node: Node,
    pub segment: Option<String>,
    pub annotations: BTreeMap<String, String>,
    pub cordoned_by_slipway: bool,
    owned_labels: Vec<String>,
    owned_taints: Vec<Taint>,
    taints: Vec<core::Taint>,
    resource_version: Option<String>,
}

impl LiveNode {
    /// The merge patch that leaves the node with exactly `wanted` from Slipway; `None` if it has that already.
    pub fn label_patch(&self, wanted: &BTreeMap<String, String>) -> Option<Value> {
        let dropped = self.owned_labels.iter().filter(|key| !wanted.contains_key(*key)).map(|key| (key, None));
        let differing = wanted.iter().filter(|(key, value)| self.node.labels.get(*key) != Some(value));
        let changes: BTreeMap<_, _> = dropped.chain(differing.map(|(key, value)| (key, Some(value)))).collect();
        let owned = wanted.keys().cloned().collect::<Vec<_>>().join(",");
        (!changes.is_empty())
            .then(|| json!({"metadata": {"labels": changes, "annotations": {labels::OWNED_LABELS: owned}}}))
    }

    /// The merge patch that lets Services' balancers use the node, or keeps them off; `None` if that is so already.
    pub fn balancing_patch(&self, is_balanced: bool) -> Option<Value> {
        (self.node.labels.contains_key(labels::NOT_BALANCED) == is_balanced)
            .then(|| json!({"metadata": {"labels": {labels::NOT_BALANCED: (!is_balanced).then_some("")}}}))
    }

    /// As [`Self::label_patch`], for taints. The list is replaced whole, so it holds only for the Node as it was read.
    pub fn taint_patch(&self, wanted: &[Taint]) -> Option<Value> {
        let written: Vec<_> = wanted.iter().map(Taint::to_string).collect();
        if self.owned_taints == wanted && written.iter().all(|taint| self.node.taints.contains(taint)) {
            return None;
        }
        let ours = |found: &core::Taint| {
            self.owned_taints.iter().chain(wanted).any(|taint| taint.key == found.key && taint.effect == found.effect)
        };
        let kept = self.taints.iter().filter(|found| !ours(found)).map(|found| json!(found));
        let added = wanted.iter().map(|taint| json!(taint));
        let annotations = json!({labels::OWNED_TAINTS: written.join(",")});
        Some(json!({
            "metadata": {"resourceVersion": self.resource_version, "annotations": annotations},
            "spec": {"taints": kept.chain(added).collect::<Vec<_>>()},
        }))
    }

    /// Why it is not Ready, in the kubelet's words.
    pub fn why_not_ready(&self) -> &str {
        let ready = self.node.conditions.iter().find(|condition| condition.kind == "Ready");
        ready.and_then(|condition| condition.message.as_deref()).unwrap_or("the kubelet has not reported yet")
    }
}

impl From<core::Node> for LiveNode {
    fn from(object: core::Node) -> Self {
        let annotation = |key| object.annotations().get(key).cloned();
        let owned_labels = annotation(labels::OWNED_LABELS).unwrap_or_default();
        Self {
            segment: annotation(labels::SEGMENT),
            annotations: object.annotations().clone(),
            owned_labels: owned_labels.split_terminator(',').map(Into::into).collect(),
            cordoned_by_slipway: annotation(labels::CORDONED).is_some(),
            owned_taints: annotation(labels::OWNED_TAINTS)
                .unwrap_or_default()
                .split(',')
                .flat_map(str::parse)
                .collect(),
            taints: object.spec.as_ref().and_then(|spec| spec.taints.clone()).unwrap_or_default(),
            resource_version: object.resource_version(),
            node: view(object),
        }
    }
}

pub(crate) fn view(object: core::Node) -> Node {
    let labels = object.metadata.labels.unwrap_or_default();
    let (spec, status) = (object.spec.unwrap_or_default(), object.status.unwrap_or_default());
    let system = status.node_info.unwrap_or_default();
    let capacity = resources(status.capacity.as_ref());
    let conditions: Vec<_> = status.conditions.unwrap_or_default().into_iter().map(condition).collect();
    let readiness = conditions.iter().find(|condition| condition.kind == "Ready").map(|ready| &*ready.status);
    let pressed = fault(&conditions).is_some();
    let internal = status.addresses.into_iter().flatten().find(|address| address.type_ == "InternalIP");
    Node {
        name: object.metadata.name.unwrap_or_default(),
        ready: readiness == Some("True"),
        status: match readiness {
            Some("True") if pressed => NodeStatus::Pressure,
            Some("True") => NodeStatus::Ready,
            Some("False") => NodeStatus::NotReady,
            _ => NodeStatus::Unknown,
        },
        cordoned: spec.unschedulable.unwrap_or(false),
        role: if labels.contains_key(labels::CONTROL_PLANE) { Role::ControlPlane } else { Role::Worker },
        pool: labels::POOLS.iter().find_map(|key| labels.get(*key)).cloned(),
        zone: labels.get(labels::ZONE).cloned(),
        address: internal.map(|address| address.address),
        pod_range: spec.pod_cidr,
        version: system.kubelet_version.trim_start_matches('v').into(),
        os: system.os_image,
        architecture: system.architecture,
        kernel: system.kernel_version,
        runtime: system.container_runtime_version,
        cores: capacity.cpu_millis.div_ceil(1000).try_into().unwrap_or(u32::MAX),
        memory_bytes: capacity.memory_bytes,
        max_pods: capacity.pods,
        allocatable: resources(status.allocatable.as_ref()),
        conditions,
        labels,
        taints: spec.taints.into_iter().flatten().map(taint).collect(),
        created_at: object.metadata.creation_timestamp.map(|time| time.0.as_millisecond()),
    }
}

fn resources(all: Option<&BTreeMap<String, Quantity>>) -> Resources {
    let text = |name| all.and_then(|all| all.get(name)).map_or("", |quantity| &quantity.0);
    Resources {
        cpu_millis: quantity::millis(text("cpu")),
        memory_bytes: quantity::whole(text("memory")),
        pods: quantity::whole(text("pods")).try_into().unwrap_or(u32::MAX),
    }
}

fn condition(condition: core::NodeCondition) -> NodeCondition {
    NodeCondition {
        healthy: condition.status == if is_good_when_true(&condition.type_) { "True" } else { "False" },
        kind: condition.type_,
        status: condition.status,
        reason: condition.reason,
        message: condition.message,
        since: condition.last_transition_time.map(|time| time.0.as_millisecond()),
    }
}

/// What makes a node unwell though it is Ready. The last two are node-problem-detector's.
const FAULTS: [(&str, &str); 6] = [
    ("MemoryPressure", "Short of memory"),
    ("DiskPressure", "Short of disk"),
    ("PIDPressure", "Short of process ids"),
    ("NetworkUnavailable", "No pod network"),
    ("KernelDeadlock", "Kernel deadlock"),
    ("ReadonlyFilesystem", "Read-only file system"),
];

/// With a few words for it.
pub(crate) fn fault(conditions: &[NodeCondition]) -> Option<(&NodeCondition, &'static str)> {
    let holds = |kind| conditions.iter().find(|condition| condition.kind == kind && condition.status == "True");
    let an_add_ons = |condition: &&NodeCondition| condition.kind.ends_with("Pressure") && condition.status == "True";
    let known = FAULTS.into_iter().find_map(|(kind, words)| Some((holds(kind)?, words)));
    known.or_else(|| Some((conditions.iter().find(an_add_ons)?, "Short of resources")))
}

/// Most conditions name a fault. Those that distributions and node agents add for good states end alike.
fn is_good_when_true(kind: &str) -> bool {
    (kind.ends_with("Ready") && !kind.ends_with("NotReady")) || kind.ends_with("Healthy") || kind == "EtcdIsVoter"
}

fn taint(taint: core::Taint) -> String {
    Taint { key: taint.key, value: taint.value.unwrap_or_default(), effect: taint.effect }.to_string()
}

impl Api {
    pub async fn nodes(&self) -> Result<Vec<LiveNode>> {
        let list = self.request(self.all::<core::Node>().list(&ListParams::default())).await?;
        Ok(list.items.into_iter().map(Into::into).collect())
    }

    /// In the order given. One that the cluster does not have is an error.
    pub async fn named_nodes(&self, names: impl IntoIterator<Item = &String>) -> Result<Vec<Node>> {
        let all: BTreeMap<_, _> =
            self.selected_nodes(None).await?.into_iter().map(|node| (node.name.clone(), node)).collect();
        let names: Vec<_> = names.into_iter().collect();
        Error::all(names.iter().filter(|name| !all.contains_key(**name)).map(|name| no_such_node(name)))?;
        Ok(names.into_iter().map(|name| all[name].clone()).collect())
    }

    pub async fn node(&self, name: &str) -> Result<Option<LiveNode>> {
        Ok(self.request(self.all::<core::Node>().get_opt(name)).await?.map(Into::into))
    }

    /// A node that is not there counts as deleted.
    pub async fn delete_node(&self, name: &str) -> Result<()> {
        let named = ListParams::default().fields(&format!("metadata.name={name}"));
        self.request(self.all::<core::Node>().delete_collection(&DeleteParams::default(), &named)).await.map(drop)
    }

    pub async fn patch_node(&self, name: &str, patch: Value) -> Result<()> {
        self.request(self.all::<core::Node>().patch(name, &PatchParams::default(), &Patch::Merge(patch)))
            .await
            .map(drop)
    }
}

pub(crate) fn no_such_node(name: &str) -> Error {
    Error::new(ErrorCode::NotFound, "The cluster has no node of this name.")
        .about(name)
        .remedy("`slipway nodes` lists them.")
}
