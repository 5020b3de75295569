//! The configuration files of kubeadm and HAProxy.

use std::net::Ipv4Addr;

use serde_json::{Value, json};
use slipway_cluster::labels;
use slipway_model::{Error, Result, Secret};

use super::{
    etcd::CLIENT_PORT,
    layout::{API_PORT, ETCD_PROXY_PORT, Layout, Machine, Member, endpoint},
};

const KUBEADM_API: &str = "kubeadm.k8s.io/v1beta4";
/// Where `scripts/join.sh` puts [`discovery`].
const DISCOVERY_FILE: &str = "/run/slipway/cluster.yaml";
const PATCHES: &str = "/etc/slipway/patches";

/// The keys of an external etcd and its clients. `scripts/etcd.sh` knows the folder too.
pub const EXTERNAL_PKI: &str = "/etc/slipway/pki";

fn init_configuration(layout: &Layout, machine: &Machine) -> Value {
    json!({
        "apiVersion": KUBEADM_API,
        "kind": "InitConfiguration",
        // kubeadm always makes a token. Each join gets its own, so this one is dead on arrival.
        "bootstrapTokens": [{"ttl": "1s"}],
        "localAPIEndpoint": {"advertiseAddress": machine.member.ip(), "bindPort": API_PORT},
        "nodeRegistration": registration(layout, machine),
        "patches": {"directory": PATCHES},
    })
}

fn cluster_configuration(layout: &Layout) -> Value {
    json!({
        "apiVersion": KUBEADM_API,
        "kind": "ClusterConfiguration",
        "clusterName": layout.name,
        "kubernetesVersion": layout.version_tag(),
        "controlPlaneEndpoint": endpoint(),
        "apiServer": {"certSANs": layout.certificate_names()},
        "networking": {
            "podSubnet": layout.ranges.pods,
            "serviceSubnet": layout.ranges.services,
            "dnsDomain": layout.ranges.domain,
        },
    })
}

/// For kubeadm to make or renew one machine's certificates in `folder`.
pub fn certificates(layout: &Layout, machine: &Machine, folder: &str) -> Result<String> {
    let mut cluster = cluster_configuration(layout);
    cluster["certificatesDir"] = folder.into();
    documents(&[init_configuration(layout, machine), cluster])
}

pub fn init(layout: &Layout) -> Result<String> {
    let mut cluster = cluster_configuration(layout);
    // The scheduler's rates. At its own 20 a second, making its controllers' accounts holds all of them up for 5 s.
    cluster["controllerManager"] = json!({"extraArgs": [
        {"name": "kube-api-qps", "value": "50"},
        {"name": "kube-api-burst", "value": "100"},
    ]});
    if layout.etcd.is_external() {
        cluster["etcd"] = json!({"external": {
            "endpoints": [format!("https://127.0.0.1:{ETCD_PROXY_PORT}")],
            "caFile": format!("{EXTERNAL_PKI}/etcd/ca.crt"),
            "certFile": format!("{EXTERNAL_PKI}/apiserver-etcd-client.crt"),
            "keyFile": format!("{EXTERNAL_PKI}/apiserver-etcd-client.key"),
        }});
    }
    documents(&[
        init_configuration(layout, layout.lead()),
        cluster,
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
    let arguments = [
        ("node-ip", Some(member.ip().to_string())),
        ("node-labels", Some(format!("{}={}", labels::CLUSTER_ID, layout.id))),
        ("provider-id", machine.made.as_ref().and_then(|made| made.provider_id.clone())),
        ("cloud-provider", layout.has_cloud_controller.then(|| "external".into())),
    ];
    let arguments = arguments.into_iter().filter_map(|(name, value)| Some(json!({"name": name, "value": value?})));
    let mut registration = json!({
        "name": member.node,
        "criSocket": "unix:///run/containerd/containerd.sock",
        "kubeletExtraArgs": arguments.collect::<Vec<_>>(),
    });
    // From its first moment, so that no pod lands there that should not. With no list, kubeadm taints a control plane.
    if !member.is_control_plane() || !layout.has_workers() {
        registration["taints"] = json!(machine.taints);
    }
    registration
}

fn documents(documents: &[Value]) -> Result<String> {
    let yaml = |document| serde_saphyr::to_string(document).map_err(Error::internal);
    Ok(documents.iter().map(yaml).collect::<Result<Vec<_>>>()?.join("---\n"))
}

pub fn haproxy(layout: &Layout, member: &Member) -> String {
    // Watches on a control plane that lost power would hang for most of a minute. With only one, there is nowhere to go.
    let when_down = if layout.control_planes().count() > 1 { " on-marked-down shutdown-sessions" } else { "" };
    let mut text = include_str!("files/haproxy.cfg")
        .replace("@ENDPOINT@", &endpoint())
        .replace("@WHEN_DOWN@", when_down)
        .replace("@SERVERS@", &servers(layout.control_planes(), API_PORT, |to| layout.network.address(member, to)));
    if layout.etcd.is_external() && member.is_control_plane() {
        text += &include_str!("files/haproxy-etcd.cfg")
            .replace("@ENDPOINT@", &format!("127.0.0.1:{ETCD_PROXY_PORT}"))
            .replace("@SERVERS@", &servers(layout.etcd_hosts(), CLIENT_PORT, Member::ip));
    }
    let made =
        layout.control_planes().find(|machine| machine.member == *member).and_then(|machine| machine.made.as_ref());
    if let Some(made) = made.filter(|made| !made.proxied_from.is_empty()) {
        let list = |ranges: Vec<String>| ranges.join(" ");
        text += &include_str!("files/haproxy-balancer.cfg")
            .replace("@ENDPOINT@", &format!("{}:{}", member.ip(), slipway_clouds::PROXIED_API_PORT))
            .replace("@BALANCERS@", &list(made.proxied_from.iter().map(ToString::to_string).collect()))
            .replace("@CLIENTS@", &list(layout.api_clients.iter().map(ToString::to_string).collect()));
    }
    text
}

fn servers<'a>(
    machines: impl Iterator<Item = &'a Machine>,
    port: u16,
    address: impl Fn(&Member) -> Ipv4Addr,
) -> String {
    let mut members: Vec<_> = machines.map(|machine| &machine.member).collect();
    members.sort_by_key(|member| member.ip());
    members.iter().map(|member| format!("    server {} {}:{port}\n", member.node, address(member))).collect()
}
