//! What to open in a machine's own firewall. It is never switched off.

use ipnet::IpNet;
use slipway_model::Action;

use super::{
    etcd::{CLIENT_PORT, PEER_PORT},
    facts::{Facts, Firewall},
    layout::{API_PORT, KUBELET_PORT, Layout, Member, VXLAN_PORT},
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
    let mut ports = vec![(KUBELET_PORT, "tcp"), (VXLAN_PORT, "udp")];
    let mut clients: &[IpNet] = &[];
    if member.is_control_plane() {
        ports.insert(0, (API_PORT, "tcp"));
        clients = &layout.api_clients;
    }

    let mut rules = String::new();
    for range in layout.node_ranges.iter().copied().chain(leaving.iter().map(|peer| peer.ip().into())) {
        rules.extend(ports.iter().map(|(port, protocol)| format!("{range},{port},{protocol} ")));
    }
    let peers = layout.control_planes().map(|peer| &peer.member).chain(leaving);
    let peers = peers.filter(|peer| member.is_control_plane() && peer.is_control_plane() && *peer != member);
    let mut etcd_peers: Vec<_> = peers.map(Member::ip).collect();
    etcd_peers.sort();
    rules.extend(etcd_peers.iter().map(|peer| format!("{peer}/32,{CLIENT_PORT},tcp {peer}/32,{PEER_PORT},tcp ")));
    rules.extend(clients.iter().map(|range| format!("{range},{API_PORT},tcp ")));

    let ports: Vec<_> = ports.iter().map(|(port, protocol)| format!("{port}/{protocol}")).collect();
    let mut effects = vec![format!("{name}: admit this cluster's pods ({})", layout.ranges.pods)];
    effects.push(format!("{name}: open {} to the cluster's nodes", ports.join(", ")));
    if !etcd_peers.is_empty() {
        effects.push(format!("{name}: open {CLIENT_PORT}/tcp, {PEER_PORT}/tcp to the other control planes"));
    }
    effects.extend(clients.iter().map(|range| format!("{name}: open {API_PORT}/tcp to {range}")));
    if facts.mark("firewall").is_some() {
        effects.push(format!("{name}: withdraw any other rule that Slipway added"));
    }
    let script = script.set("FIREWALL", name).set("PODS", layout.ranges.pods).set("RULES", rules);
    stage(script, effects.into_iter().map(|summary| (Action::Change, summary)).collect())
}
