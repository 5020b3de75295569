//! The Cluster Autoscaler, beside the cluster's objects. So the cluster itself holds no key to its management cluster.

use serde_json::{Value, json};

use super::{bootstrap::CILIUM_TAINT, object};
use crate::{
    Design,
    kinds::{CLUSTER, Kind, MACHINE_TEMPLATE},
};

const NAME: &str = "cluster-autoscaler";
const IMAGE: &str = "registry.k8s.io/autoscaling/cluster-autoscaler";
/// It simulates the scheduler, so its minor must be the cluster's. A later one gets the last.
const RELEASES: [(u32, &str); 4] = [(33, "v1.33.6"), (34, "v1.34.5"), (35, "v1.35.2"), (36, "v1.36.1")];
const RBAC: &str = "rbac.authorization.k8s.io/v1";
const ROLE: Kind = Kind::new(RBAC, "Role");

/// The Deployment comes last.
pub fn autoscaler(design: &Design) -> Vec<Value> {
    let (read, write) = (["get", "list", "watch"], ["get", "list", "watch", "update", "patch"]);
    let scaled = ["machinedeployments", "machinedeployments/scale", "machinesets", "machinesets/scale", "machines"];
    let rules = json!([
        {"apiGroups": [CLUSTER.group()], "resources": scaled, "verbs": write},
        {"apiGroups": [CLUSTER.group()], "resources": ["machinepools"], "verbs": read},
        {"apiGroups": [MACHINE_TEMPLATE.group()], "resources": ["openstackmachinetemplates"], "verbs": read},
    ]);
    let binding = json!({
        "roleRef": ROLE.reference(NAME),
        "subjects": [{"kind": "ServiceAccount", "name": NAME, "namespace": design.namespace()}],
    });
    let selected = json!({"app.kubernetes.io/name": NAME});
    let spec = json!({
        "replicas": 1,
        "selector": {"matchLabels": selected},
        "template": {"metadata": {"labels": selected}, "spec": pod(design)},
    });
    vec![
        object(design, Kind::new("v1", "ServiceAccount"), NAME, json!({})),
        object(design, ROLE, NAME, json!({"rules": rules})),
        object(design, Kind::new(RBAC, "RoleBinding"), NAME, binding),
        object(design, Kind::new("apps/v1", "Deployment"), NAME, json!({"spec": spec})),
    ]
}

fn pod(design: &Design) -> Value {
    let (_, release) = RELEASES.iter().rfind(|(minor, _)| *minor <= design.kubernetes.minor).unwrap_or(&RELEASES[0]);
    let discovery = format!("clusterapi:namespace={},clusterName={}", design.namespace(), design.name());
    json!({
        "serviceAccountName": NAME,
        "securityContext": {"runAsNonRoot": true, "runAsUser": 65532, "seccompProfile": {"type": "RuntimeDefault"}},
        "volumes": [{"name": "kubeconfig", "secret": {"secretName": design.kubeconfig_secret()}}],
        "containers": [{
            "name": NAME,
            "image": format!("{IMAGE}:{release}"),
            "command": [
                "/cluster-autoscaler",
                "--cloud-provider=clusterapi",
                "--kubeconfig=/etc/workload/value",
                "--clusterapi-cloud-config-authoritative",
                format!("--node-group-auto-discovery={discovery}"),
                format!("--startup-taint={CILIUM_TAINT}"),
                "--expander=least-waste",
            ],
            "volumeMounts": [{"name": "kubeconfig", "mountPath": "/etc/workload", "readOnly": true}],
            // It reads the kubeconfig only at its start, and Cluster API renews that.
            "livenessProbe": {"httpGet": {"path": "/health-check", "port": 8085}},
            "resources": {"requests": {"cpu": "100m", "memory": "300Mi"}},
            "securityContext": {"allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}},
        }],
    })
}
