//! Renders a layout as kOps's Cluster and InstanceGroups, and tells how the registered ones differ.

use serde_json::{Value, json};
use slipway_clouds::MARK;
use slipway_cluster::labels;
use slipway_model::{
    NetworkPlugin,
    profile::{DEFAULT_DISK_GIB, Taint},
};

use crate::layout::{Group, Layout};

const API_VERSION: &str = "kops.k8s.io/v1alpha2";
pub const GROUP_LABEL: &str = "kops.k8s.io/instancegroup";
/// The clusters, each with its request of processor time. Every control plane has a volume for each.
pub const ETCD: [(&str, &str); 2] = [("main", "200m"), ("events", "100m")];
/// Those that Slipway leaves out, or empties, when the profile no longer has them.
const WHOLE_KEYS: [&str; 6] =
    ["nodeLabels", "taints", "kubelet", "additionalSans", "clusterAutoscaler", "externalPolicies"];

/// `store` is where the cluster's machines read their configuration and keys.
pub fn cluster(layout: &Layout, store: &str) -> Value {
    let (resolved, network) = (&layout.resolved, &layout.resolved.pod_network);
    let seats = resolved.control_planes.iter().enumerate();
    let members: Vec<_> = seats
        .map(|(index, seat)| {
            json!({"name": format!("m{}", index + 1), "instanceGroup": seat.group, "encryptedVolume": true})
        })
        .collect();
    let etcd = ETCD
        .map(|(name, cpu)| json!({"name": name, "cpuRequest": cpu, "memoryRequest": "100Mi", "etcdMembers": members}));
    let subnets = layout.subnets.iter().map(|subnet| {
        without_gaps(
            json!({"name": subnet.zone, "zone": subnet.zone, "type": "Public", "cidr": subnet.range, "id": subnet.id}),
        )
    });
    let mut spec = json!({
        "api": {"loadBalancer": {"class": "Network", "type": "Public"}},
        "additionalSans": layout.certificate_names,
        "authorization": {"rbac": {}},
        "channel": "stable",
        "cloudLabels": {MARK: layout.cluster_id},
        "cloudProvider": "aws",
        "clusterDNSDomain": network.domain,
        "configBase": format!("{store}/{}", resolved.name),
        "etcdClusters": etcd,
        "iam": {"allowContainerRegistry": true, "legacy": false},
        "kubelet": {"anonymousAuth": false},
        "kubernetesApiAccess": layout.allow,
        "kubernetesVersion": layout.kubernetes.to_string(),
        "networkID": layout.vpc,
        "networkCIDR": resolved.ranges.first(),
        "additionalNetworkCIDRs": resolved.ranges.get(1..),
        "nonMasqueradeCIDR": network.pods,
        "podCIDR": network.pods,
        "serviceClusterIPRange": network.services,
        "sshKeyName": "",
        "subnets": subnets.collect::<Vec<_>>(),
        "topology": {"dns": {"type": "None"}},
    });
    if network.plugin == NetworkPlugin::Cilium {
        spec["networking"] = json!({"cilium": {"enableNodePort": true}});
        spec["kubeProxy"] = json!({"enabled": false});
    } else {
        spec["networking"] = json!({"calico": {}});
    }
    if !layout.node_policies.is_empty() {
        spec["externalPolicies"] = json!({"node": layout.node_policies});
    }
    if layout.groups.iter().any(Group::is_elastic) {
        spec["clusterAutoscaler"] = json!({"enabled": true});
    }
    let metadata = json!({"name": resolved.name});
    json!({"apiVersion": API_VERSION, "kind": "Cluster", "metadata": metadata, "spec": without_gaps(spec)})
}

pub fn instance_group(layout: &Layout, group: &Group) -> Value {
    let (pool, limits, mut node_labels) = (&group.pool, group.pool.limits(), group.labels());
    node_labels.extend([(GROUP_LABEL.to_owned(), group.name.clone()), (labels::POOL.to_owned(), pool.name.clone())]);
    let taints = pool.taints.iter().flatten().filter_map(|taint| taint.parse::<Taint>().ok());
    let mut spec = json!({
        "role": if group.is_control_plane() { "Master" } else { "Node" },
        "machineType": pool.size,
        "image": group.image,
        "minSize": limits.start(),
        "maxSize": limits.end(),
        "subnets": group.zones,
        "rootVolumeSize": pool.disk.unwrap_or(DEFAULT_DISK_GIB),
        "rootVolumeEncryption": true,
        "instanceMetadata": {"httpTokens": "required"},
        "nodeLabels": node_labels,
        "taints": taints.map(|taint| taint.to_string()).collect::<Vec<_>>(),
        "kubelet": pool.max_pods.map(|most| json!({"maxPods": most})),
    });
    if !group.is_control_plane() {
        spec["autoscale"] = group.is_elastic().into();
        spec["rollingUpdate"] = json!({"maxSurge": layout.batch});
    }
    let metadata = json!({"name": group.name, "labels": {"kops.k8s.io/cluster": layout.resolved.name}});
    json!({"apiVersion": API_VERSION, "kind": "InstanceGroup", "metadata": metadata, "spec": without_gaps(spec)})
}

/// The cluster comes first, since kOps takes no group without it.
pub fn objects(layout: &Layout, store: &str) -> Vec<Value> {
    let groups = layout.groups.iter().map(|group| instance_group(layout, group));
    std::iter::once(cluster(layout, store)).chain(groups).collect()
}

/// Each completes "Set …". What kOps has filled in by itself is no difference.
pub fn differences(wanted: &Value, registered: &Value) -> Vec<String> {
    let (wanted, registered) = (&wanted["spec"], &registered["spec"]);
    let given = wanted.as_object().into_iter().flat_map(|spec| spec.keys()).map(String::as_str);
    let mut keys: Vec<&str> = given.chain(WHOLE_KEYS).collect();
    keys.sort_unstable();
    keys.dedup();
    keys.retain(|key| match WHOLE_KEYS.contains(key) {
        true => wanted[*key] != registered[*key],
        false => !is_within(&wanted[*key], &registered[*key]),
    });
    let describe = |key: &str| match (&wanted[key], &registered[key]) {
        // Their ids are not known before they are made, and a plan's words must not change.
        _ if key == "subnets" || key == "networkID" => format!("{key} anew"),
        (new, Value::Null) => format!("{key} to {}", shown(new)),
        (new, old) => format!("{key} from {} to {}", shown(old), shown(new)),
    };
    keys.into_iter().map(describe).collect()
}

fn shown(value: &Value) -> String {
    match value {
        Value::Null => "nothing".into(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

fn is_within(wanted: &Value, found: &Value) -> bool {
    match (wanted, found) {
        (Value::Object(wanted), Value::Object(_)) => wanted.iter().all(|(key, value)| is_within(value, &found[key])),
        (Value::Array(wanted), Value::Array(found)) => {
            wanted.len() == found.len() && wanted.iter().zip(found).all(|(wanted, found)| is_within(wanted, found))
        }
        // Go leaves out what is false or empty.
        (Value::Bool(false), Value::Null) => true,
        (Value::String(text), Value::Null) => text.is_empty(),
        _ => wanted == found,
    }
}

fn without_gaps(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null() && value.as_array().is_none_or(|list| !list.is_empty()));
    }
    object
}
