//! What kubeadm is told on a pool's machines.

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use slipway_cluster::labels;
use slipway_model::{Pool, Role, profile::Taint};

use crate::Design;

/// Keeps pods off a node until Cilium runs there, which then lifts it.
pub const CILIUM_TAINT: &str = "node.cilium.io/agent-not-ready";

/// A kubelet may not give itself these, and Cluster API copies them from the Machine to its node.
pub fn is_set_through_machine(label: &str) -> bool {
    let domain = label.split_once('/').map_or("", |(domain, _)| domain);
    domain == "node-role.kubernetes.io" || domain.ends_with("node-restriction.kubernetes.io")
}

pub fn node_labels(design: &Design, pool: &Pool) -> BTreeMap<String, String> {
    let mut all = pool.labels.clone().unwrap_or_default();
    let own = [(labels::CLUSTER_ID, design.id()), (labels::POOL, pool.name.as_str()), (labels::PROVIDER, "openstack")];
    all.extend(own.map(|(key, value)| (key.to_owned(), value.to_owned())));
    if pool.role == Role::Worker {
        all.entry(labels::WORKER.to_owned()).or_default();
    }
    all
}

pub fn taints(pool: &Pool) -> Vec<Taint> {
    pool.taints.iter().flatten().filter_map(|text| text.parse().ok()).collect()
}

/// The `kubeadmConfigSpec` of the control planes, or a KubeadmConfigTemplate's `spec`.
pub fn config(design: &Design, pool: &Pool) -> Value {
    let registration = json!({"nodeRegistration": registration(design, pool)});
    let mut config = json!({"files": files(pool), "joinConfiguration": registration});
    if pool.role == Role::ControlPlane {
        let names = design.profile.api.as_ref().map(|api| api.certificate_names());
        config["initConfiguration"] = registration;
        config["clusterConfiguration"] = json!({
            "apiServer": {"certSANs": names},
            "controllerManager": {"extraArgs": [argument("cloud-provider", "external")]},
        });
    }
    config
}

fn argument(name: &str, value: &str) -> Value {
    json!({"name": name, "value": value})
}

/// cloud-init fills in what is between braces.
fn registration(design: &Design, pool: &Pool) -> Value {
    let own = node_labels(design, pool).into_iter().filter(|(key, _)| !is_set_through_machine(key));
    let own: Vec<_> = own.map(|(key, value)| format!("{key}={value}")).collect();
    let mut arguments = vec![
        argument("cloud-provider", "external"),
        argument("provider-id", "openstack:///'{{ instance_id }}'"),
        argument("node-labels", &own.join(",")),
    ];
    arguments.extend(pool.max_pods.map(|most| argument("max-pods", &most.to_string())));

    let mut all = taints(pool);
    // A list takes the place of kubeadm's own taint.
    let of_role = (pool.role == Role::ControlPlane).then_some((labels::CONTROL_PLANE, ""));
    for (key, value) in of_role.into_iter().chain([(CILIUM_TAINT, "true")]) {
        if all.iter().all(|taint| taint.key != key) {
            all.push(Taint { key: key.into(), value: value.into(), effect: "NoSchedule".into() });
        }
    }
    let written = all.iter().map(|Taint { key, value, effect }| {
        json!({"key": key, "value": Some(value).filter(|value| !value.is_empty()), "effect": effect})
    });
    json!({"name": "{{ local_hostname }}", "kubeletExtraArgs": arguments, "taints": written.collect::<Vec<_>>()})
}

/// In base64, or cloud-init would read their text as a template.
fn files(pool: &Pool) -> Vec<Value> {
    let files = pool.files.iter().flatten().map(|file| {
        let content = Some(BASE64_STANDARD.encode(&file.content)).filter(|content| !content.is_empty());
        json!({
            "path": file.path,
            "owner": "root:root",
            "permissions": file.permissions.as_deref().unwrap_or("0644"),
            "encoding": content.as_ref().map(|_| "base64"),
            "content": content,
        })
    });
    files.collect()
}
