//! Nodes and etcd members that another Slipway added, and that neither this ledger nor this profile has.

use std::{collections::HashSet, net::Ipv4Addr};

use slipway_cluster::labels;
use slipway_model::{Role, SshSettings};

use super::{
    departure::{Departure, Found},
    layout::{Layout, Member},
    preflight::{Findings, finding},
    situation::Live,
};

/// Those that are down leave, without contact, as dead machines do. Those at work are never removed on the word of a
/// profile that may just be old; they stop the plan if it would cut them off.
pub fn find(layout: &Layout, dropped: &[Member], live: &Live, findings: &mut Findings) -> Vec<Departure> {
    let mut names: HashSet<_> = dropped.iter().map(|member| &member.node).collect();
    names.extend(layout.nodes().iter().filter(|machine| machine.has_joined()).map(|machine| &machine.member.node));
    let places: HashSet<_> =
        layout.machines.iter().map(|machine| (&machine.member.node, machine.member.ip())).collect();
    let mut strangers: Vec<(&str, Ipv4Addr, Role, bool)> = Vec::new();
    for node in live
        .nodes
        .values()
        .map(|live| &live.node)
        .filter(|node| node.labels.get(labels::CLUSTER_ID) == Some(&layout.id))
    {
        let Some(ip) = node.address.as_ref().and_then(|address| address.parse().ok()) else { continue };
        if !names.contains(&node.name) && !places.contains(&(&node.name, ip)) {
            strangers.push((&node.name, ip, node.role, node.ready));
        }
    }
    let listed = layout.machines.iter().map(|machine| &machine.member).chain(dropped).map(Member::ip);
    let listed: HashSet<_> = listed.chain(strangers.iter().map(|stranger| stranger.1)).collect();
    for peer in live.etcd.iter().flat_map(|etcd| &etcd.members) {
        let ip = peer.host().parse().ok().filter(|ip| !listed.contains(ip));
        strangers.extend(ip.map(|ip| (&*peer.name, ip, Role::Etcd, peer.healthy)));
    }
    strangers.sort_by_key(|stranger| stranger.1);

    let would_cut_off =
        !layout.hops.is_empty() || layout.machines.iter().any(|machine| machine.facts.firewall().is_some());
    let mut departures = Vec::new();
    for (name, ip, role, working) in strangers {
        let address = format!("{name} ({ip})");
        if working {
            let cause =
                "It is at work in the cluster, but this profile does not list it: another operator may have added it.";
            let remedy = "Add it to the profile and apply; it can then be removed like any other.";
            let list =
                if role != Role::Worker || would_cut_off { &mut findings.problems } else { &mut findings.warnings };
            list.push(finding(&address, cause, remedy));
            continue;
        }
        let has_address = !layout.machines.iter().any(|machine| machine.has_joined() && machine.member.ip() == ip);
        let member = Member {
            address,
            ssh: SshSettings::default(),
            role,
            node: name.into(),
            internal: ip.into(),
            external: ip.to_string(),
        };
        let has_node = member.is_node();
        departures.push(Departure {
            member,
            found: Found::Unreachable,
            facts: Default::default(),
            has_node,
            working,
            has_address,
        });
    }
    departures
}
