//! All that the syncer may do in the host.

use serde_json::{Value, json};

/// The `rules` of its Role in the namespace of the copies.
pub fn namespace_rules() -> Value {
    let keep = ["get", "list", "watch", "create", "update", "delete"];
    json!([
        rule("", &["pods", "configmaps", "secrets", "services", "persistentvolumeclaims"], &keep),
        rule("discovery.k8s.io", &["endpointslices"], &keep),
        rule("", &["pods/ephemeralcontainers", "pods/resize"], &["update"]),
        rule("", &["pods/log"], &["get"]),
        rule("", &["pods/exec", "pods/attach", "pods/portforward"], &["get", "create"]),
        rule("", &["events"], &["list", "watch"]),
    ])
}

/// The `rules` of its ClusterRole, which only reads.
pub fn cluster_rules() -> Value {
    json!([
        rule("", &["nodes"], &["get", "list", "watch"]),
        rule("storage.k8s.io", &["storageclasses"], &["get", "list", "watch"])
    ])
}

fn rule(group: &str, resources: &[&str], verbs: &[&str]) -> Value {
    json!({"apiGroups": [group], "resources": resources, "verbs": verbs})
}
