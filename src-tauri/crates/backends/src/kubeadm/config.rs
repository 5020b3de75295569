//! The configuration files of kubeadm and HAProxy.

use serde_json::{Value, json};
use slipway_cluster::labels;
use slipway_model::{Error, Result, Secret};

use super::{
    facts::Facts,
    layout::{API_PORT, Layout, Member, endpoint},
};

const KUBEADM_API: &str = "kubeadm.k8s.io/v1beta4";
/// Where `scripts/join.sh` puts [`discovery`].
const DISCOVERY_FILE: &str = "/run/slipway/cluster.yaml";

pub fn init(layout: &Layout) -> Result<String> {
    let member = &layout.control_plane().member;
    let mut registration = registration(layout, member);
    if layout.workers().is_empty() {
        registration["taints"] = json!([]);
    }
    let mut names = vec!["127.0.0.1".to_owned(), "localhost".to_owned(), member.external.clone()];
    names.dedup();
    documents(&[
        json!({
            "apiVersion": KUBEADM_API,
            "kind": "InitConfiguration",
            // kubeadm always makes a token. Each join gets its own, so this one is dead on arrival.
            "bootstrapTokens": [{"ttl": "1s"}],
            "localAPIEndpoint": {"advertiseAddress": member.ip(), "bindPort": API_PORT},
            "nodeRegistration": registration,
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

pub fn join(layout: &Layout, member: &Member, token: &Secret) -> Result<String> {
    documents(&[json!({
        "apiVersion": KUBEADM_API,
        "kind": "JoinConfiguration",
        "discovery": {"file": {"kubeConfigPath": DISCOVERY_FILE}, "tlsBootstrapToken": token.expose()},
        "nodeRegistration": registration(layout, member),
        "patches": {"directory": "/etc/slipway/patches"},
        "timeouts": {"discovery": "1m", "tlsBootstrap": "2m"},
    })])
}

/// The kubelets' shared configuration names the control plane's resolver file, which another system may not have.
pub fn kubelet_patch(facts: &Facts) -> String {
    let file =
        if facts.is_active("systemd-resolved") { "/run/systemd/resolve/resolv.conf" } else { "/etc/resolv.conf" };
    json!({"resolvConf": file}).to_string()
}

/// The cluster's authority arrives over SSH, so a join need not wait for its token to sign `cluster-info`.
pub fn discovery(authority: &str) -> Result<String> {
    let cluster = json!({"server": format!("https://{}", endpoint()), "certificate-authority-data": authority});
    documents(&[json!({"apiVersion": "v1", "kind": "Config", "clusters": [{"name": "", "cluster": cluster}]})])
}

fn registration(layout: &Layout, member: &Member) -> Value {
    json!({
        "name": member.node,
        "criSocket": "unix:///run/containerd/containerd.sock",
        "kubeletExtraArgs": [
            {"name": "node-ip", "value": member.ip()},
            {"name": "node-labels", "value": format!("{}={}", labels::CLUSTER_ID, layout.id)},
        ],
    })
}

fn documents(documents: &[Value]) -> Result<String> {
    let yaml = |document| serde_saphyr::to_string(document).map_err(Error::internal);
    Ok(documents.iter().map(yaml).collect::<Result<Vec<_>>>()?.join("---\n"))
}

pub fn haproxy(layout: &Layout) -> String {
    let control_planes =
        layout.machines.iter().map(|machine| &machine.member).filter(|member| member.is_control_plane());
    let servers: String =
        control_planes.map(|member| format!("    server {} {}:{API_PORT}\n", member.node, member.ip())).collect();
    include_str!("files/haproxy.cfg").replace("@ENDPOINT@", &endpoint()).replace("@SERVERS@", &servers)
}
