//! What the host needs before a tenant's first pod: namespaces, Services, volumes and the syncer's rights.

use serde_json::{Value, json};
use slipway_model::profile::TenantAccess;
use slipway_syncer::{KUBELET_PORT, cluster_rules, namespace_rules};

use super::{
    RBAC, account, binding, in_root,
    isolation::{self, ENFORCE},
    labels_of, object,
};
use crate::{
    design::{API_PORT, API_SERVICE, Component, Design, FOLDERS, Storage},
    placing::HOSTNAME,
    range::CLAIMED,
};

/// Each with what the plan says of it. They follow the namespaces and [`api_service`], in any order.
pub fn ground(design: &Design) -> Vec<(&'static str, Vec<Value>)> {
    vec![
        ("the Services of etcd and the syncer", services(design)),
        ("etcd's volumes", volumes(design)),
        ("the syncer's rights", rights(design)),
        ("the quota", isolation::quota(design)),
        ("the network policies", isolation::policies(design)),
    ]
}

fn namespace(design: &Design, name: &str, level: &str) -> Value {
    let mut namespace = object(design, "v1", "Namespace", "", name, json!({}));
    namespace["metadata"]["labels"][ENFORCE] = level.into();
    namespace
}

pub fn root_namespace(design: &Design) -> Value {
    let mut root = namespace(design, design.root(), "baseline");
    root["metadata"]["annotations"] = json!({CLAIMED: design.resolved.services});
    root
}

pub fn pods_namespace(design: &Design) -> Value {
    namespace(design, design.pods(), isolation::level(design))
}

fn service(design: &Design, name: &str, component: Component, mut spec: Value) -> Value {
    spec["selector"] = labels_of(component);
    in_root(design, "v1", "Service", name, json!({"spec": spec}))
}

fn port(name: &str, port: u16, target: u16) -> Value {
    json!({"name": name, "protocol": "TCP", "port": port, "targetPort": target})
}

/// It has the address of the tenant's `kubernetes` Service, so that pods find their own API there.
pub fn api_service(design: &Design) -> Value {
    let kind = match design.resolved.tenancy.access {
        TenantAccess::NodePort => "NodePort",
        TenantAccess::LoadBalancer => "LoadBalancer",
        TenantAccess::PortForward => "ClusterIP",
    };
    let spec = json!({"type": kind, "clusterIP": design.api_address(), "ports": [port("https", 443, API_PORT)]});
    service(design, API_SERVICE, Component::ApiServer, spec)
}

fn services(design: &Design) -> Vec<Value> {
    // Their names resolve from the start, so that no miss is cached.
    let headless = |component: Component, port: Value| {
        let spec = json!({"clusterIP": "None", "publishNotReadyAddresses": true, "ports": [port]});
        service(design, component.name(), component, spec)
    };
    let for_clients = json!({
        "clusterIP": design.etcd_address(),
        "publishNotReadyAddresses": design.resolved.fixed.replicas == 1,
        "ports": [port("client", 2379, 2379)],
    });
    vec![
        headless(Component::Etcd, port("peer", 2380, 2380)),
        headless(Component::Syncer, port("kubelet", KUBELET_PORT, KUBELET_PORT)),
        service(design, "etcd-client", Component::Etcd, for_clients),
    ]
}

/// The `spec` of a member's claim.
pub fn claim(design: &Design) -> Value {
    let class = match &design.resolved.fixed.storage {
        Storage::Class(class) => class.as_str(),
        Storage::Folders(_) => "",
    };
    json!({"accessModes": ["ReadWriteOnce"], "storageClassName": class, "resources": {"requests": size(design)}})
}

fn size(design: &Design) -> Value {
    json!({"storage": format!("{}Gi", design.resolved.fixed.disk)})
}

pub fn volume_name(design: &Design, member: usize) -> String {
    format!("{}-etcd-{member}", design.root())
}

/// Each volume and its claim name each other, so no other claim can take it. They are bound before the pod is made.
fn volumes(design: &Design) -> Vec<Value> {
    let Storage::Folders(folders) = &design.resolved.fixed.storage else { return Vec::new() };
    let mut objects = Vec::new();
    for (member, folder) in folders.iter().enumerate() {
        let (name, claim_name) = (volume_name(design, member), format!("data-etcd-{member}"));
        let on_node = json!({"key": HOSTNAME, "operator": "In", "values": [folder.hostname]});
        let volume = json!({
            "accessModes": ["ReadWriteOnce"],
            "capacity": size(design),
            "persistentVolumeReclaimPolicy": "Retain",
            "claimRef": {"namespace": design.root(), "name": claim_name},
            "hostPath": {"path": format!("{FOLDERS}/{}/etcd-{member}", design.id), "type": "DirectoryOrCreate"},
            "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [on_node]}]}},
        });
        let mut claim = claim(design);
        claim["volumeName"] = name.as_str().into();
        objects.push(object(design, "v1", "PersistentVolume", "", &name, json!({"spec": volume})));
        objects.push(in_root(design, "v1", "PersistentVolumeClaim", &claim_name, json!({"spec": claim})));
    }
    objects
}

fn rights(design: &Design) -> Vec<Value> {
    let (root, pods, syncer) = (design.root(), design.pods(), account(design.root(), "syncer"));
    vec![
        in_root(design, "v1", "ServiceAccount", "syncer", json!({})),
        object(design, RBAC, "Role", pods, "syncer", json!({"rules": namespace_rules()})),
        object(design, RBAC, "RoleBinding", pods, "syncer", binding("Role", "syncer", syncer.clone())),
        object(design, RBAC, "ClusterRole", "", root, json!({"rules": cluster_rules()})),
        object(design, RBAC, "ClusterRoleBinding", "", root, binding("ClusterRole", root, syncer)),
    ]
}
