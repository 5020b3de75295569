//! What keeps a tenant to itself in the host: Pod Security, a quota and network policies.

use serde_json::{Value, json};
use slipway_model::profile::Allowance;
use slipway_syncer::KUBELET_PORT;

use super::{labels_of, object};
use crate::design::{API_PORT, Component, Design};

pub const ENFORCE: &str = "pod-security.kubernetes.io/enforce";
/// The name of the ResourceQuota and of the LimitRange.
pub const LIMITS: &str = "tenant";
const DEFAULT_PODS: u32 = 200;
/// Clouds serve a node's credentials there.
const LINK_LOCAL: &str = "169.254.0.0/16";

pub fn level(design: &Design) -> &'static str {
    if design.settings.allows(Allowance::Privileged) { "privileged" } else { "baseline" }
}

/// For the tenant's API server. It only refuses early what the host would refuse, whatever the tenant's labels say.
pub fn admission(design: &Design) -> Value {
    let configuration = json!({
        "apiVersion": "pod-security.admission.config.k8s.io/v1",
        "kind": "PodSecurityConfiguration",
        "defaults": {"enforce": level(design), "warn": level(design)},
    });
    json!({
        "apiVersion": "apiserver.config.k8s.io/v1",
        "kind": "AdmissionConfiguration",
        "plugins": [{"name": "PodSecurity", "configuration": configuration}],
    })
}

/// A quota on limits refuses every container that has none, unless a LimitRange gives it one.
pub fn has_limits(design: &Design) -> bool {
    design.settings.quota.as_ref().is_some_and(|quota| quota.cores.is_some() || quota.memory.is_some())
}

/// A balancer takes node ports too.
fn is_exposed(design: &Design) -> bool {
    design.settings.allows(Allowance::NodePorts) || design.settings.allows(Allowance::LoadBalancers)
}

pub fn quota(design: &Design) -> Vec<Value> {
    let quota = design.settings.quota.clone().unwrap_or_default();
    let mut hard = json!({"pods": quota.pods.unwrap_or(DEFAULT_PODS).to_string()});
    let mut defaults = json!({"type": "Container"});
    let capped = [
        ("cpu", quota.cores.map(|cores| cores.to_string()), "10m", "250m"),
        ("memory", quota.memory.map(|memory| format!("{memory}Gi")), "32Mi", "256Mi"),
    ];
    for (resource, most, request, limit) in capped {
        let Some(most) = most else { continue };
        hard[format!("limits.{resource}")] = most.into();
        defaults["defaultRequest"][resource] = request.into();
        defaults["default"][resource] = limit.into();
    }
    if let Some(storage) = quota.storage {
        hard["requests.storage"] = format!("{storage}Gi").into();
    }
    if !is_exposed(design) {
        hard["services.nodeports"] = "0".into();
    }
    if !design.settings.allows(Allowance::LoadBalancers) {
        hard["services.loadbalancers"] = "0".into();
    }
    let named = |kind: &str, spec: Value| object(design, "v1", kind, design.pods(), LIMITS, json!({"spec": spec}));
    let mut objects = vec![named("ResourceQuota", json!({"hard": hard}))];
    if has_limits(design) {
        objects.push(named("LimitRange", json!({"limits": [defaults]})));
    }
    objects
}

pub fn policies(design: &Design) -> Vec<Value> {
    let of = |component: Component| json!({"podSelector": {"matchLabels": labels_of(component)}});
    let within = |namespace: &str| json!({"matchLabels": {"kubernetes.io/metadata.name": namespace}});
    let tcp = |port: u16| json!([{"protocol": "TCP", "port": port}]);
    let dns = json!([{"protocol": "UDP", "port": 53}, {"protocol": "TCP", "port": 53}]);
    let mut inside: Vec<String> = design.resolved.host_pods.iter().map(ToString::to_string).collect();
    inside.push(LINK_LOCAL.into());
    let outside = json!({"ipBlock": {"cidr": "0.0.0.0/0", "except": inside}});
    let own_pods = json!({"namespaceSelector": within(design.pods())});
    let mut api_servers = of(Component::ApiServer);
    api_servers["namespaceSelector"] = within(design.root());

    let mut callers = vec![own_pods.clone(), api_servers.clone()];
    if is_exposed(design) {
        // On an overlay, what comes through another node's port has that node's address in the pods' range.
        callers.push(json!({"ipBlock": {"cidr": "0.0.0.0/0"}}));
    }
    let tenant = json!({
        "podSelector": {},
        "policyTypes": ["Ingress", "Egress"],
        "ingress": [{"from": callers}],
        "egress": [
            {"to": [own_pods, outside]},
            {"to": [api_servers], "ports": tcp(API_PORT)},
            // Some clouds' nodes have their resolver there, and the tenant's DNS asks the node's.
            {"to": [{"ipBlock": {"cidr": LINK_LOCAL}}], "ports": dns},
        ],
    });
    let in_root = |component: Component, direction: &str, rules: Value| {
        let mut spec = of(component);
        spec["policyTypes"] = json!([direction]);
        spec[direction.to_lowercase()] = rules;
        policy(design, design.root(), component.name(), spec)
    };
    let to_etcd = json!([
        {"from": [of(Component::Etcd)], "ports": tcp(2380)},
        {"from": [of(Component::ApiServer)], "ports": tcp(2379)},
    ]);
    let to_syncer = json!([{"from": [of(Component::ApiServer)], "ports": tcp(KUBELET_PORT)}]);
    // The tenant's webhooks decide whom its API server calls.
    let from_api = json!([{"to": [of(Component::Etcd), of(Component::Syncer), own_pods, outside]}, {"ports": dns}]);
    vec![
        policy(design, design.pods(), "tenant", tenant),
        in_root(Component::Etcd, "Ingress", to_etcd),
        in_root(Component::Syncer, "Ingress", to_syncer),
        in_root(Component::ApiServer, "Egress", from_api),
    ]
}

fn policy(design: &Design, namespace: &str, name: &str, spec: Value) -> Value {
    object(design, "networking.k8s.io/v1", "NetworkPolicy", namespace, name, json!({"spec": spec}))
}
