//! The objects of a design, as JSON. Nothing here does I/O.

mod control_plane;
mod ground;
mod isolation;
mod pod;
mod system;

pub use control_plane::stateful_set;
pub use ground::{api_service, ground, pods_namespace, root_namespace, volume_name};
pub use isolation::{ENFORCE, LIMITS, admission, has_limits};
pub use pod::{CLEANER, cleaner};
use serde_json::{Value, json};
use slipway_cluster::labels::CLUSTER_ID;
pub use system::{ADMINISTRATORS, system};

use crate::design::{COMPONENT, Component, Design};

pub const RBAC: &str = "rbac.authorization.k8s.io/v1";

/// With the tenant's mark. `namespace` is empty for a kind that has none.
fn object(design: &Design, api_version: &str, kind: &str, namespace: &str, name: &str, mut body: Value) -> Value {
    body["apiVersion"] = api_version.into();
    body["kind"] = kind.into();
    body["metadata"] = json!({"name": name, "labels": {CLUSTER_ID: design.id}});
    if !namespace.is_empty() {
        body["metadata"]["namespace"] = namespace.into();
    }
    body
}

pub fn in_root(design: &Design, api_version: &str, kind: &str, name: &str, body: Value) -> Value {
    object(design, api_version, kind, design.root(), name, body)
}

fn labels_of(component: Component) -> Value {
    json!({COMPONENT: component.name()})
}

/// The body of a RoleBinding or a ClusterRoleBinding.
fn binding(kind: &str, role: &str, subject: Value) -> Value {
    json!({"roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": kind, "name": role}, "subjects": [subject]})
}

fn account(namespace: &str, name: &str) -> Value {
    json!({"kind": "ServiceAccount", "namespace": namespace, "name": name})
}
