//! What Slipway applies in the tenant itself: its DNS, and the rights of those who are given a kubeconfig.

use serde_json::{Value, json};
use slipway_syncer::dns_address;

use super::{
    RBAC, account, binding, object,
    pod::{Program, liveness, may_bind, probe, readiness},
};
use crate::design::Design;

/// The group in a shared kubeconfig. Unlike `system:masters`, it has only what a binding gives it.
pub const ADMINISTRATORS: &str = "slipway:administrators";
/// As kubeadm 1.34 has it.
const IMAGE: &str = "registry.k8s.io/coredns/coredns:v1.12.1";
const SYSTEM: &str = "kube-system";
const DNS_ROLE: &str = "system:coredns";

/// The Deployment comes last, after all that its pod needs.
pub fn system(design: &Design) -> Vec<Value> {
    let group = json!({"apiGroup": "rbac.authorization.k8s.io", "kind": "Group", "name": ADMINISTRATORS});
    let (administrators, reader) =
        (binding("ClusterRole", "cluster-admin", group), binding("ClusterRole", DNS_ROLE, account(SYSTEM, "coredns")));
    let rules = json!([
        {"apiGroups": [""], "resources": ["endpoints", "services", "pods", "namespaces"], "verbs": ["list", "watch"]},
        {"apiGroups": ["discovery.k8s.io"], "resources": ["endpointslices"], "verbs": ["list", "watch"]},
    ]);
    let port = |name: &str, protocol: &str| json!({"name": name, "protocol": protocol, "port": 53});
    let service = json!({
        "clusterIP": dns_address(design.resolved.services),
        "selector": labels(),
        "ports": [port("dns", "UDP"), port("dns-tcp", "TCP")],
    });
    vec![
        object(design, RBAC, "ClusterRoleBinding", "", ADMINISTRATORS, administrators),
        object(design, RBAC, "ClusterRole", "", DNS_ROLE, json!({"rules": rules})),
        object(design, RBAC, "ClusterRoleBinding", "", DNS_ROLE, reader),
        object(design, "v1", "ServiceAccount", SYSTEM, "coredns", json!({})),
        object(design, "v1", "ConfigMap", SYSTEM, "coredns", json!({"data": {"Corefile": corefile(design)}})),
        object(design, "v1", "Service", SYSTEM, "kube-dns", json!({"spec": service})),
        object(design, "apps/v1", "Deployment", SYSTEM, "coredns", json!({"spec": deployment(design)})),
    ]
}

fn labels() -> Value {
    json!({"k8s-app": "kube-dns"})
}

/// The cluster's own names last five seconds, and so does the answer that one does not exist.
fn corefile(design: &Design) -> String {
    let names = format!("    kubernetes {} in-addr.arpa ip6.arpa {{", design.resolved.domain);
    let lines = [
        ".:53 {",
        "    errors",
        "    health",
        "    ready",
        names.as_str(),
        "        pods insecure",
        "        fallthrough in-addr.arpa ip6.arpa",
        "        ttl 5",
        "    }",
        "    forward . /etc/resolv.conf",
        "    cache 30",
        "    loop",
        "    reload",
        "    loadbalance",
        "}\n",
    ];
    lines.join("\n")
}

fn deployment(design: &Design) -> Value {
    let program = Program {
        key: "dns",
        container: "coredns",
        image: IMAGE.into(),
        command: &[],
        arguments: vec!["-conf".into(), "/etc/coredns/Corefile".into()],
        flags: Vec::new(),
    };
    let container = json!({
        "securityContext": may_bind(),
        "volumeMounts": [{"name": "config", "mountPath": "/etc/coredns", "readOnly": true}],
        "resources": {"requests": {"cpu": "10m", "memory": "32Mi"}, "limits": {"memory": "170Mi"}},
        "readinessProbe": readiness(probe("HTTP", 8181, "/ready")),
        "livenessProbe": liveness(probe("HTTP", 8080, "/health")),
    });
    let pod = json!({
        "metadata": {"labels": labels()},
        "spec": {
            "serviceAccountName": "coredns",
            "automountServiceAccountToken": true,
            // The node's resolver. The host's cluster DNS would tell the tenant the names of the host's Services.
            "dnsPolicy": "Default",
            "securityContext": {"sysctls": [{"name": "net.ipv4.ip_unprivileged_port_start", "value": "53"}]},
            "volumes": [{"name": "config", "configMap": {"name": "coredns"}}],
        },
    });
    json!({
        "selector": {"matchLabels": labels()},
        // A tenant whose quota is used up has no room for a second pod.
        "strategy": {"type": "RollingUpdate", "rollingUpdate": {"maxUnavailable": 1}},
        "template": program.template(design, container, pod),
    })
}
