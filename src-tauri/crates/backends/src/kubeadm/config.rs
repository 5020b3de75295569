//! The configuration files of kubeadm and HAProxy.

use serde_json::{Value, json};
use slipway_cluster::labels;
use slipway_model::{Error, Result, Secret, profile::Taint};

use super::layout::{API_PORT, Layout, Machine, endpoint};

const KUBEADM_API: &str = "kubeadm.k8s.io/v1beta4";
/// Where `scripts/join.sh` puts [`discovery`].
const DISCOVERY_FILE: &str = "/run/slipway/cluster.yaml";
const PATCHES: &str = "/etc/slipway/patches";

pub fn init(layout: &Layout) -> Result<String> {
    let member = &layout.lead().member;
    let mut names = vec!["127.0.0.1", "localhost"];
    names.extend(layout.control_planes().map(|machine| &*machine.member.external));
    names.dedup();
    documents(&[
        json!({
            "apiVersion": KUBEADM_API,
            "kind": "InitConfiguration",
            // kubeadm always makes a token. Each join gets its own, so this one is dead on arrival.
            "bootstrapTokens": [{"ttl": "1s"}],
            "localAPIEndpoint": {"advertiseAddress": member.ip(), "bindPort": API_PORT},
            "nodeRegistration": registration(layout, layout.lead()),
            "patches": {"directory": PATCHES},
        }),
        json!({
            "apiVersion": KUBEADM_API,
            "kind": "ClusterConfiguration",
            "clusterName": layout.name,
            "kubernetesVersion": layout.version_tag(),
            "controlPlaneEndpoint": endpoint(),
            "apiServer": {"certSANs": names},
            "networking": {
                "podSubnet": layout.ranges.pods,
                "serviceSubnet": layout.ranges.services,
                "dnsDomain": layout.ranges.domain,
            },
        }),
        json!({
            "apiVersion": "kubelet.config.k8s.io/v1beta1",
            "kind": "KubeletConfiguration",
            "cgroupDriver": "systemd",
            "serverTLSBootstrap": true,
            // Swap that something turns back on must not keep the node down. Pods still get none of it.
            "failSwapOn": false,
        }),
    ])
}

pub fn join(layout: &Layout, machine: &Machine, token: &Secret) -> Result<String> {
    let mut config = json!({
        "apiVersion": KUBEADM_API,
        "kind": "JoinConfiguration",
        "discovery": {"file": {"kubeConfigPath": DISCOVERY_FILE}, "tlsBootstrapToken": token.expose()},
        "nodeRegistration": registration(layout, machine),
        "patches": {"directory": PATCHES},
        "timeouts": {"discovery": "1m", "tlsBootstrap": "2m"},
    });
    if machine.member.is_control_plane() {
        config["controlPlane"] =
            json!({"localAPIEndpoint": {"advertiseAddress": machine.member.ip(), "bindPort": API_PORT}});
    }
    documents(&[config])
}

/// The kubelets' shared configuration names the control plane's resolver file, which another system may not have.
pub fn kubelet_patch(Machine { facts, max_pods, .. }: &Machine) -> String {
    let file =
        if facts.is_active("systemd-resolved") { "/run/systemd/resolve/resolv.conf" } else { "/etc/resolv.conf" };
    let mut patch = json!({"resolvConf": file});
    if let Some(most) = max_pods {
        patch["maxPods"] = json!(most);
    }
    patch.to_string()
}

/// The cluster's authority arrives over SSH, so a join need not wait for its token to sign `cluster-info`.
pub fn discovery(authority: &str) -> Result<String> {
    let cluster = json!({"server": format!("https://{}", endpoint()), "certificate-authority-data": authority});
    documents(&[json!({"apiVersion": "v1", "kind": "Config", "clusters": [{"name": "", "cluster": cluster}]})])
}

fn registration(layout: &Layout, machine: &Machine) -> Value {
    let member = &machine.member;
    let mut registration = json!({
        "name": member.node,
        "criSocket": "unix:///run/containerd/containerd.sock",
        "kubeletExtraArgs": [
            {"name": "node-ip", "value": member.ip()},
            {"name": "node-labels", "value": format!("{}={}", labels::CLUSTER_ID, layout.id)},
        ],
    });
    // From its first moment, so that no pod lands there that should not. With no list, kubeadm taints a control plane.
    if !member.is_control_plane() || !layout.has_workers() {
        let taint = |taint: &Taint| json!({"key": taint.key, "value": taint.value, "effect": taint.effect});
        registration["taints"] = machine.taints.iter().map(taint).collect();
    }
    registration
}

fn documents(documents: &[Value]) -> Result<String> {
    let yaml = |document| serde_saphyr::to_string(document).map_err(Error::internal);
    Ok(documents.iter().map(yaml).collect::<Result<Vec<_>>>()?.join("---\n"))
}

pub fn haproxy(layout: &Layout) -> String {
    let mut members: Vec<_> = layout.control_planes().map(|machine| &machine.member).collect();
    members.sort_by_key(|member| member.ip());
    let servers: String =
        members.iter().map(|member| format!("    server {} {}:{API_PORT}\n", member.node, member.ip())).collect();
    // Watches on a control plane that lost power would hang for most of a minute. With only one, there is nowhere to go.
    let when_down = if members.len() > 1 { " on-marked-down shutdown-sessions" } else { "" };
    let template = include_str!("files/haproxy.cfg");
    template.replace("@ENDPOINT@", &endpoint()).replace("@WHEN_DOWN@", when_down).replace("@SERVERS@", &servers)
}
