//! Nodes: reading them, labelling them, and summing up their health.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1 as core;
use kube::{
    ResourceExt,
    api::{DeleteParams, ListParams, Patch, PatchParams},
};
use serde_json::{Value, json};
use slipway_model::{profile::Taint, *};

use crate::{Api, labels};

/// A node as a backend needs it: what users see, and Slipway's own annotations.
#[derive(Clone, Debug, PartialEq)]
pub struct LiveNode {
    pub node: Node,
    pub segment: Option<String>,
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

    /// The same for taints. The list is replaced whole, so the patch holds only for the Node as it was read.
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

fn view(object: core::Node) -> Node {
    let labels = object.metadata.labels.unwrap_or_default();
    let (spec, status) = (object.spec.unwrap_or_default(), object.status.unwrap_or_default());
    let system = status.node_info.unwrap_or_default();
    let capacity = |name| status.capacity.as_ref().and_then(|all| quantity(&all.get(name)?.0)).unwrap_or(0);
    let conditions: Vec<_> = status.conditions.unwrap_or_default().into_iter().map(condition).collect();
    let readiness = conditions.iter().find(|condition| condition.kind == "Ready").map(|ready| &*ready.status);
    let pressed = conditions.iter().any(|condition| !condition.healthy && condition.kind.ends_with("Pressure"));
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
        pool: labels.get(labels::POOL).cloned(),
        zone: labels.get(labels::ZONE).cloned(),
        address: internal.map(|address| address.address),
        pod_range: spec.pod_cidr,
        version: system.kubelet_version.trim_start_matches('v').into(),
        os: system.os_image,
        architecture: system.architecture,
        kernel: system.kernel_version,
        runtime: system.container_runtime_version,
        cores: capacity("cpu") as u32,
        memory_bytes: capacity("memory"),
        max_pods: capacity("pods") as u32,
        conditions,
        labels,
        taints: spec.taints.into_iter().flatten().map(taint).collect(),
        created_at: object.metadata.creation_timestamp.map(|time| time.0.as_millisecond()),
    }
}

fn condition(condition: core::NodeCondition) -> NodeCondition {
    NodeCondition {
        healthy: condition.status == if condition.type_ == "Ready" { "True" } else { "False" },
        kind: condition.type_,
        status: condition.status,
        reason: condition.reason,
        message: condition.message,
        since: condition.last_transition_time.map(|time| time.0.as_millisecond()),
    }
}

fn taint(taint: core::Taint) -> String {
    Taint { key: taint.key, value: taint.value.unwrap_or_default(), effect: taint.effect }.to_string()
}

/// The whole-number forms in which a kubelet reports capacity.
fn quantity(text: &str) -> Option<u64> {
    let (digits, unit) = text.split_at(text.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(text.len()));
    let power = |units: [&str; 5]| units.iter().position(|known| *known == unit).map(|index| index as u32);
    let binary = power(["", "Ki", "Mi", "Gi", "Ti"]).map(|power| 1024u64.pow(power));
    let scale = binary.or(power(["", "k", "M", "G", "T"]).map(|power| 1000u64.pow(power)))?;
    digits.parse::<u64>().ok()?.checked_mul(scale)
}

impl Api {
    pub async fn nodes(&self) -> Result<Vec<LiveNode>> {
        let list = self.request(self.all::<core::Node>().list(&ListParams::default())).await?;
        Ok(list.items.into_iter().map(Into::into).collect())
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

/// The nodes as they are at `now`, control planes first.
pub fn node_map(mut nodes: Vec<Node>, now: Millis) -> NodeMap {
    nodes.sort_by(|a, b| (a.role == Role::Worker, &a.name).cmp(&(b.role == Role::Worker, &b.name)));
    let unwell: Vec<&Node> = nodes.iter().filter(|node| node.status != NodeStatus::Ready).collect();
    let summary = match (&unwell[..], nodes.len()) {
        (_, 0) => "The cluster has no nodes.".into(),
        ([], 1) => "The node is Ready.".into(),
        ([], count) => format!("All {count} nodes are Ready."),
        ([node], _) if node.status == NodeStatus::Pressure => format!("{} is short of resources.", node.name),
        ([node], _) if node.status == NodeStatus::Unknown => format!("{} has stopped reporting.", node.name),
        ([node], _) => format!("{} is not Ready.", node.name),
        (unwell, count) => format!("{} of {count} nodes need attention.", unwell.len()),
    };
    let health = if unwell.is_empty() && !nodes.is_empty() { Health::Healthy } else { Health::Degraded };
    NodeMap { health, summary, nodes, seen_at: Some(now), problem: None }
}

/// What to show when the API cannot be read: the problem, over the nodes as they were last seen.
pub fn stale_node_map(last: Option<NodeMap>, problem: Error) -> NodeMap {
    let (health, summary) = match problem.code {
        ErrorCode::NotFound => (Health::Absent, "The cluster has no API yet."),
        ErrorCode::SecretsUnavailable => (Health::Unauthorised, "Slipway cannot read its credential for this cluster."),
        ErrorCode::Unauthorised | ErrorCode::NeedsAnswer | ErrorCode::HostKeyChanged => {
            (Health::Unauthorised, "Slipway cannot sign in to this cluster.")
        }
        _ => (Health::Unreachable, "The cluster cannot be reached."),
    };
    let (nodes, seen_at) = last.map(|last| (last.nodes, last.seen_at)).unwrap_or_default();
    NodeMap { health, summary: summary.into(), nodes, seen_at, problem: Some(problem) }
}
