//! What to open in a machine's own firewall. It is never switched off.

use ipnet::{IpNet, Ipv4Net};
use slipway_model::{Action, NetworkPlugin, Role};

use super::{
    etcd::{CLIENT_PORT, PEER_PORT},
    facts::{Facts, Firewall},
    layout::{API_PORT, KUBELET_PORT, Layout, Member},
    script::Script,
    stages::Stage,
};

/// Admits the layout's machines and those that are `leaving`. No effects on a machine that has no active firewall.
pub fn stage(layout: &Layout, member: &Member, facts: &Facts, leaving: &[Member]) -> Stage {
    let stage = |script, effects| Stage::new("firewall", "Set the firewall", 3, script, effects);
    let script = Script::new(include_str!("scripts/firewall.sh"));
    let name = match facts.firewall() {
        Some(Firewall::Firewalld) => "firewalld",
        Some(Firewall::Ufw) => "ufw",
        None => return stage(script, Vec::new()),
    };
    let mut ports = Vec::new();
    if member.is_node() {
        ports.push((KUBELET_PORT, "tcp"));
        ports.extend(layout.network.ports.iter().map(|(port, protocol)| (*port, protocol.as_str())));
    }
    let mut clients: &[IpNet] = &[];
    if member.is_control_plane() {
        ports.insert(0, (API_PORT, "tcp"));
        clients = &layout.api_clients;
    }

    let mut rules = String::new();
    let leaving_nodes = leaving.iter().filter(|peer| peer.is_node()).map(|peer| peer.ip().into());
    for range in layout.node_ranges.iter().copied().chain(leaving_nodes).chain(public_ranges(layout, leaving)) {
        rules.extend(ports.iter().map(|(port, protocol)| format!("{range},{port},{protocol} ")));
    }
    let peers = layout.machines.iter().map(|peer| &peer.member).chain(leaving);
    let peers = peers.filter(|peer| layout.runs_etcd(member) && peer.role != Role::Worker && *peer != member);
    let mut etcd_peers: Vec<_> = peers.map(Member::ip).collect();
    etcd_peers.sort();
    rules.extend(etcd_peers.iter().map(|peer| format!("{peer}/32,{CLIENT_PORT},tcp {peer}/32,{PEER_PORT},tcp ")));
    rules.extend(clients.iter().map(|range| format!("{range},{API_PORT},tcp ")));

    let ports: Vec<_> = ports.iter().map(|(port, protocol)| format!("{port}/{protocol}")).collect();
    let (mut effects, mut pods) = (Vec::new(), String::new());
    if member.is_node() {
        pods = layout.ranges.pods.to_string();
        effects.push(format!("{name}: admit this cluster's pods ({pods})"));
        effects.push(format!("{name}: open {} to the cluster's nodes", ports.join(", ")));
    }
    if !etcd_peers.is_empty() {
        effects.push(format!(
            "{name}: open {CLIENT_PORT}/tcp, {PEER_PORT}/tcp to the control planes and etcd's other members"
        ));
    }
    effects.extend(clients.iter().map(|range| format!("{name}: open {API_PORT}/tcp to {range}")));
    if facts.mark("firewall").is_some() {
        effects.push(format!("{name}: withdraw any other rule that Slipway added"));
    }
    let script = script.set("FIREWALL", name).set("PODS", pods).set("RULES", rules);
    stage(script, effects.into_iter().map(|summary| (Action::Change, summary)).collect())
}

/// Kilo's nodes may come from these too.
fn public_ranges(layout: &Layout, leaving: &[Member]) -> Vec<Ipv4Net> {
    let nodes = layout.machines.iter().map(|machine| &machine.member).chain(leaving);
    let meshed = nodes.filter(|member| member.is_node() && layout.network.plugin == NetworkPlugin::Kilo);
    let addresses = meshed.filter_map(|member| member.public().filter(|public| *public != member.ip()));
    Ipv4Net::aggregate(&addresses.map(Into::into).collect())
}
