//! The StatefulSets of etcd, the API server, the controller manager and the syncer.

use serde_json::{Value, json};
use slipway_addons::{Lists, merge};
use slipway_cluster::labels::CLUSTER_ID;
use slipway_syncer::{FOLDER, KUBELET_PORT};

use super::{
    ground::claim,
    in_root, labels_of,
    pod::{Program, as_root, liveness, may_bind, probe, readiness},
};
use crate::{
    design::{API_PORT, COMPONENT, Component, Design},
    placing::HOSTNAME,
    release::RELEASE,
};

/// As kubeadm 1.34 has it.
const ETCD_IMAGE: &str = "registry.k8s.io/etcd:3.6.5-0";
/// An annotation of a pod: the digest of its Secret.
const STAMP: &str = "slipway.dev/secret";
const ETCD_HEALTH_PORT: u16 = 2381;
const MANAGER_PORT: u16 = 10257;
/// The host does these, and the syncer brings back what comes of it.
const CONTROLLERS: &str = "*,-node-lifecycle-controller,-node-ipam-controller,-ttl-controller,\
    -persistentvolume-binder-controller,-persistentvolume-attach-detach-controller,\
    -persistentvolume-expander-controller";

/// What a component has of its own: its program, and what is laid over its container and its pod.
type Parts = (Program, Value, Value);

pub fn stateful_set(design: &Design, component: Component, stamp: &str) -> Value {
    let (program, own_container, own_pod) = match component {
        Component::Etcd => etcd(design),
        Component::ApiServer => api_server(design),
        Component::ControllerManager => controller_manager(design),
        Component::Syncer => syncer(design),
    };
    let mut container = json!({"volumeMounts": [{"name": "secret", "mountPath": FOLDER, "readOnly": true}]});
    merge(&mut container, &own_container, Lists::MergeByName);
    let mut pod = json!({
        "metadata": {"labels": {COMPONENT: component.name(), CLUSTER_ID: design.id}, "annotations": {STAMP: stamp}},
        "spec": {
            "terminationGracePeriodSeconds": 15,
            "volumes": [{"name": "secret", "secret": {"secretName": component.name()}}],
        },
    });
    let selector = json!({"matchLabels": labels_of(component)});
    if design.replicas(component) > 1 {
        let apart = json!({"weight": 100, "podAffinityTerm": {"labelSelector": selector, "topologyKey": HOSTNAME}});
        pod["spec"]["affinity"] =
            json!({"podAntiAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": [apart]}});
    }
    merge(&mut pod, &own_pod, Lists::Replace);
    let mut spec = json!({
        "replicas": design.replicas(component),
        "serviceName": component.name(),
        // No member of etcd is ready before a second has started.
        "podManagementPolicy": "Parallel",
        "selector": selector,
        "template": program.template(design, container, pod),
    });
    if component == Component::Etcd {
        let metadata = json!({"name": "data", "labels": {CLUSTER_ID: design.id}});
        spec["volumeClaimTemplates"] = json!([{"metadata": metadata, "spec": claim(design)}]);
    }
    let mut set = in_root(design, "apps/v1", "StatefulSet", component.name(), json!({"spec": spec}));
    set["metadata"]["labels"][COMPONENT] = component.name().into();
    set
}

fn file(name: &str) -> String {
    format!("{FOLDER}/{name}")
}

fn requests(cpu: &str, memory: &str) -> Value {
    json!({"requests": {"cpu": cpu, "memory": memory}})
}

fn with_release(design: &Design) -> Value {
    json!({"metadata": {"annotations": {RELEASE: design.resolved.kubernetes}}})
}

/// Only flags that 3.5 and 3.6 share, so that a template may name either.
fn etcd(design: &Design) -> Parts {
    let own = format!("$(POD_NAME).etcd.{}.svc", design.root());
    let peers = design.etcd_peers().into_iter().enumerate();
    let members: Vec<_> = peers.map(|(index, peer)| format!("etcd-{index}=https://{peer}:2380")).collect();
    let flags = vec![
        ("name", "$(POD_NAME)".to_owned()),
        // Below the volume's top, which may have a lost+found and a mode that etcd objects to.
        ("data-dir", "/var/lib/etcd/data".into()),
        ("listen-client-urls", "https://0.0.0.0:2379".into()),
        ("listen-peer-urls", "https://0.0.0.0:2380".into()),
        ("listen-metrics-urls", format!("http://0.0.0.0:{ETCD_HEALTH_PORT}")),
        ("advertise-client-urls", format!("https://{own}:2379")),
        ("initial-advertise-peer-urls", format!("https://{own}:2380")),
        ("initial-cluster", members.join(",")),
        ("initial-cluster-token", design.id.clone()),
        ("snapshot-count", "10000".into()),
        ("client-cert-auth", "true".into()),
        ("trusted-ca-file", file("etcd-ca.crt")),
        ("cert-file", file("server.crt")),
        ("key-file", file("server.key")),
        ("peer-client-cert-auth", "true".into()),
        ("peer-trusted-ca-file", file("etcd-ca.crt")),
        ("peer-cert-file", file("server.crt")),
        ("peer-key-file", file("server.key")),
        ("peer-client-cert-file", file("peer.crt")),
        ("peer-client-key-file", file("peer.key")),
    ];
    let image = ETCD_IMAGE.into();
    let program = Program { key: "etcd", container: "etcd", image, command: &["etcd"], arguments: Vec::new(), flags };
    let container = json!({
        "env": [{"name": "POD_NAME", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}],
        "volumeMounts": [{"name": "data", "mountPath": "/var/lib/etcd"}],
        "resources": requests("20m", "64Mi"),
        "readinessProbe": readiness(probe("HTTP", ETCD_HEALTH_PORT, "/readyz")),
        "livenessProbe": liveness(probe("HTTP", ETCD_HEALTH_PORT, "/livez")),
    });
    (program, container, json!({"spec": {"securityContext": as_root()}}))
}

fn api_server(design: &Design) -> Parts {
    let flags = vec![
        ("secure-port", API_PORT.to_string()),
        ("advertise-address", design.api_address().to_string()),
        ("service-cluster-ip-range", design.resolved.services.to_string()),
        // The syncer keeps the endpoints of `kubernetes`, and the nodes' taints.
        ("endpoint-reconciler-type", "none".into()),
        ("disable-admission-plugins", "TaintNodesByCondition".into()),
        ("admission-control-config-file", file("admission.json")),
        // Pod Security decides that, here and in the host.
        ("allow-privileged", "true".into()),
        ("authorization-mode", "RBAC".into()),
        // It would otherwise wait a minute for its watches to end.
        ("shutdown-send-retry-after", "true".into()),
        ("client-ca-file", file("ca.crt")),
        ("tls-cert-file", file("server.crt")),
        ("tls-private-key-file", file("server.key")),
        ("etcd-servers", format!("https://{}:2379", design.etcd_address())),
        ("etcd-cafile", file("etcd-ca.crt")),
        ("etcd-certfile", file("etcd.crt")),
        ("etcd-keyfile", file("etcd.key")),
        // Every node has the syncer's name there, so no request goes to a real kubelet.
        ("kubelet-preferred-address-types", "InternalDNS".into()),
        ("kubelet-certificate-authority", file("ca.crt")),
        ("kubelet-client-certificate", file("kubelet.crt")),
        ("kubelet-client-key", file("kubelet.key")),
        ("service-account-issuer", format!("https://kubernetes.default.svc.{}", design.resolved.domain)),
        ("service-account-key-file", file("sa.pub")),
        ("service-account-signing-key-file", file("sa.key")),
        ("proxy-client-cert-file", file("proxy.crt")),
        ("proxy-client-key-file", file("proxy.key")),
        ("requestheader-client-ca-file", file("front-proxy-ca.crt")),
        ("requestheader-allowed-names", "front-proxy-client".into()),
        ("requestheader-username-headers", "X-Remote-User".into()),
        ("requestheader-group-headers", "X-Remote-Group".into()),
        ("requestheader-extra-headers-prefix", "X-Remote-Extra-".into()),
    ];
    let program = Program {
        key: "apiServer",
        container: Component::ApiServer.name(),
        image: "registry.k8s.io/kube-apiserver:{version}".into(),
        command: &["kube-apiserver"],
        arguments: Vec::new(),
        flags,
    };
    let container = json!({
        "securityContext": may_bind(),
        "resources": requests("50m", "256Mi"),
        "readinessProbe": readiness(probe("HTTPS", API_PORT, "/readyz")),
        "livenessProbe": liveness(probe("HTTPS", API_PORT, "/livez?exclude=etcd")),
    });
    (program, container, with_release(design))
}

fn controller_manager(design: &Design) -> Parts {
    let flags = vec![
        ("kubeconfig", file("kubeconfig")),
        ("authentication-kubeconfig", file("kubeconfig")),
        ("authorization-kubeconfig", file("kubeconfig")),
        ("client-ca-file", file("ca.crt")),
        ("requestheader-client-ca-file", file("front-proxy-ca.crt")),
        ("root-ca-file", file("ca.crt")),
        ("cluster-signing-cert-file", file("ca.crt")),
        ("cluster-signing-key-file", file("ca.key")),
        ("service-account-private-key-file", file("sa.key")),
        ("use-service-account-credentials", "true".into()),
        ("controllers", CONTROLLERS.into()),
        // A single one would wait out its own lease after each restart.
        ("leader-elect", (design.resolved.fixed.replicas > 1).to_string()),
    ];
    let program = Program {
        key: "controllerManager",
        container: Component::ControllerManager.name(),
        image: "registry.k8s.io/kube-controller-manager:{version}".into(),
        command: &["kube-controller-manager"],
        arguments: Vec::new(),
        flags,
    };
    let container = json!({
        "resources": requests("20m", "64Mi"),
        "readinessProbe": readiness(probe("HTTPS", MANAGER_PORT, "/healthz")),
        "livenessProbe": liveness(probe("HTTPS", MANAGER_PORT, "/healthz")),
    });
    (program, container, with_release(design))
}

fn syncer(design: &Design) -> Parts {
    let loaded = design.resolved.loaded.as_ref();
    let program = Program {
        key: "syncer",
        container: Component::Syncer.name(),
        // Where none is loaded, the template has one.
        image: loaded.map(|loaded| loaded.reference.clone()).unwrap_or_default(),
        command: &[],
        arguments: ["sync", "--config", FOLDER].map(String::from).into(),
        flags: Vec::new(),
    };
    let mut container = json!({
        "resources": requests("10m", "32Mi"),
        "readinessProbe": readiness(json!({"tcpSocket": {"port": KUBELET_PORT}})),
    });
    let mut pod = json!({"spec": {"serviceAccountName": "syncer", "automountServiceAccountToken": true}});
    if let Some(loaded) = loaded {
        // A field's selector takes one value, so each node is a term.
        let on = |node: &String| json!({"matchFields": [{"key": "metadata.name", "operator": "In", "values": [node]}]});
        let terms = json!({"nodeSelectorTerms": loaded.nodes.iter().map(on).collect::<Vec<_>>()});
        pod["spec"]["affinity"] = json!({"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": terms}});
        container["imagePullPolicy"] = "Never".into();
    }
    (program, container, pod)
}
