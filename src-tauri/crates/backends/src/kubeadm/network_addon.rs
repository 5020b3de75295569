//! A node's share of a pod network that is an add-on. The add-on's own pods do the rest.

use std::collections::BTreeMap;

use ipnet::Ipv4Net;
use serde_json::json;
use slipway_cluster::LiveNode;
use slipway_engine::StepContext;
use slipway_model::{Action, Error, NetworkPlugin, Result};

use super::{
    facts::Firewall,
    layout::{Layout, Machine, Member},
    membership::registered,
    script::Script,
    site::Site,
    stages::Stage,
};
use crate::graph::{Effects, when};

const FLANNEL_BRIDGE: &str = "cni0";

/// What a network's pods leave on a node, for the reset to remove. Devices and state may be shell patterns.
#[derive(Default)]
struct Traces {
    devices: &'static str,
    /// A regular expression for its lines in `iptables-save`.
    rules: &'static str,
    /// One that was there before is put back.
    files: &'static str,
    state: &'static str,
}

fn traces(plugin: NetworkPlugin) -> Traces {
    const CALICO_STATE: &str = "/run/calico /var/lib/calico /var/log/calico /var/lib/cni/*/k8s-pod-network*";
    match plugin {
        NetworkPlugin::Flannel => Traces {
            devices: "cni0 flannel.1",
            rules: "FLANNEL-",
            files: "/etc/cni/net.d/10-flannel.conflist /opt/cni/bin/flannel",
            state: "/run/flannel /var/lib/cni/flannel /var/lib/cni/*/cbr0*",
        },
        NetworkPlugin::Calico => Traces {
            devices: "vxlan.calico cali???????????",
            rules: r"\bcali[-:]",
            files: "/etc/cni/net.d/10-calico.conflist /etc/cni/net.d/calico-kubeconfig \
                    /opt/cni/bin/calico /opt/cni/bin/calico-ipam /opt/cni/bin/flannel",
            state: CALICO_STATE,
        },
        NetworkPlugin::Canal => Traces {
            devices: "flannel.1 cali???????????",
            rules: r"\bcali[-:]|FLANNEL-",
            files: "/etc/cni/net.d/10-canal.conflist /etc/cni/net.d/calico-kubeconfig \
                    /opt/cni/bin/calico /opt/cni/bin/calico-ipam /opt/cni/bin/flannel",
            state: CALICO_STATE,
        },
        NetworkPlugin::Kilo => Traces {
            devices: "kilo0 kube-bridge",
            rules: "KILO-|Kilo: ",
            files: "/etc/cni/net.d/10-kilo.conflist",
            state: "/var/lib/kilo /var/lib/cni/*/kilo*",
        },
        NetworkPlugin::Cilium => Traces {
            devices: "cilium_host cilium_net cilium_vxlan lxc_health",
            rules: "CILIUM_",
            files: "/etc/cni/net.d/05-cilium.conflist /opt/cni/bin/cilium-cni /etc/sysctl.d/99-zzz-override_cilium.conf",
            state: "/run/cilium /sys/fs/bpf/cilium /sys/fs/bpf/tc/globals/cilium_* /var/lib/cni/results/cilium-*",
        },
        NetworkPlugin::Routed | NetworkPlugin::Weave => Traces::default(),
    }
}

/// No effects with the routed network.
pub fn stage(layout: &Layout, Machine { facts, .. }: &Machine) -> Result<Stage> {
    let (network, Traces { devices, rules, files, state }) = (&layout.network, traces(layout.network.plugin));
    let stage = |script, effects| Stage::new("pod-network", "Prepare for the pod network", 1, script, effects);
    if network.is_routed() {
        return Ok(stage(Script::new(""), Vec::new()));
    }
    let leave = Script::new(include_str!("scripts/network_leave.sh"))
        .set("DEVICES", devices)
        .set("RULES", rules)
        .set("DATA", state)
        .set("PODS", layout.ranges.pods);
    // Kilo sends a node's own traffic to pods from the node's address, which firewalld would not forward.
    let trusts_mesh = network.plugin == NetworkPlugin::Kilo && facts.firewall() == Some(Firewall::Firewalld);
    let script = Script::new(include_str!("scripts/network_addon.sh"))
        .set("MODULES", network.modules.join(" "))
        .set("DEVICES", devices)
        .set("FILES", files)
        .set("TRUSTED", if trusts_mesh { "kilo0" } else { "" })
        .set("LEAVE", leave.text()?);
    let (plugin, modules) = (network.plugin, network.modules.join(", "));
    let effects = [
        when(!modules.is_empty(), Action::Change, format!("Load {modules} for {plugin}, now and at every boot")),
        when(true, Action::Add, format!("Note {plugin}'s devices and files, so that a reset removes them")),
        when(facts.is_active("NetworkManager"), Action::Change, format!("NetworkManager: leave {plugin}'s alone too")),
        when(trusts_mesh, Action::Change, "firewalld: admit all that comes through the mesh (kilo0)"),
    ];
    Ok(stage(script, effects.concat()))
}

/// Kilo learns from these that each node is a place of its own, and where the others find it.
pub fn annotations(layout: &Layout, member: &Member) -> BTreeMap<&'static str, String> {
    let network = &layout.network;
    if network.plugin != NetworkPlugin::Kilo {
        return BTreeMap::new();
    }
    let address = member.public().filter(|_| network.over_internet).unwrap_or(member.ip());
    let mut all = BTreeMap::from([
        ("kilo.squat.ai/location", member.node.clone()),
        ("kilo.squat.ai/persistent-keepalive", "25".into()),
    ]);
    all.extend(network.tunnel_port().map(|port| ("kilo.squat.ai/force-endpoint", format!("{address}:{port}"))));
    all
}

/// What [`connect`] has to do. `node` is `None` if the machine's Node is to be made anew, or restored.
pub fn effects(layout: &Layout, Machine { member, facts, .. }: &Machine, node: Option<&LiveNode>) -> Effects {
    let is_there = |(key, value): (&&str, &String)| node.is_some_and(|node| node.annotations.get(*key) == Some(value));
    let annotated = annotations(layout, member).iter().all(is_there);
    let range = node.and_then(|node| pod_range(node).ok());
    let has_stale_bridge =
        facts.interfaces().iter().any(|each| each.name == FLANNEL_BRIDGE && Some(each.address.trunc()) != range);
    let may_move =
        layout.network.plugin == NetworkPlugin::Flannel && (has_stale_bridge || (node.is_none() && facts.is_member()));
    [
        when(!annotated, Action::Change, "Annotate the node with its place and its endpoint in Kilo's mesh"),
        when(may_move, Action::Change, "Move Flannel and its pods to the node's pod range, if that is now another"),
    ]
    .concat()
}

pub async fn connect(site: Site, step: StepContext) -> Result<()> {
    let (layout, member) = (site.layout(), site.member());
    let node = registered(&site, &member.node, &step).await?;
    let annotations = annotations(layout, member);
    if !annotations.is_empty() {
        site.api().await?.patch_node(&member.node, json!({"metadata": {"annotations": annotations}})).await?;
    }
    if layout.network.plugin == NetworkPlugin::Flannel {
        let range = pod_range(&node)?;
        let gateway = format!("{}/{}", range.hosts().next().unwrap_or(range.addr()), range.prefix_len());
        let script = Script::new(include_str!("scripts/network_bridge.sh"));
        site.run("network", script.set("BRIDGE", FLANNEL_BRIDGE).set("GATEWAY", gateway), &step).await?;
    }
    Ok(())
}

fn pod_range(live: &LiveNode) -> Result<Ipv4Net> {
    live.node.pod_range.as_deref().unwrap_or_default().parse().map_err(Error::internal)
}
