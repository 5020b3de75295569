//! The graph that takes the machines from how they were found to the layout.
//!
//! Lost machines leave first, then the nodes are upgraded, then new ones join, and only then do working ones leave.
//! etcd's members change one at a time throughout.

use slipway_model::{Action, Result};

use super::{
    departure::{self, Departure},
    firewall, membership,
    route::Route,
    routed::{self, Path},
    stages, upgrade,
};
use crate::graph::when;

/// With `api_is_down`, the operation ends as soon as it has the credential.
pub fn converge(route: &mut Route, departures: &[Departure], api_is_down: bool) -> Result<()> {
    let (sites, layout, live) = (route.sites, route.layout(), route.live);
    let (lead, nodes) = (&sites[0], &sites[..layout.nodes().len()]);
    for site in sites {
        let unjoined = route.unjoin(site);
        route.prepare(site, site.machine(), unjoined)?;
    }
    route.make_room(departures);
    // The first member's keys come first, as the others' are made with its CA.
    let (hosts, clients): (Vec<_>, Vec<_>) = sites.iter().partition(|site| layout.runs_etcd(site.member()));
    for site in hosts.into_iter().chain(clients) {
        route.enter_external_etcd(site, site.machine());
    }
    if !layout.hops.is_empty() {
        let members = sites.iter().filter(|site| site.machine().facts.is_member());
        let mut after: Vec<_> = members.flat_map(|site| stages::LAST.map(|kind| site.key(kind))).collect();
        after.extend(route.made_room.iter().chain(&route.etcd_changed).cloned());
        route.made_room = upgrade::add_steps(&mut route.graph, sites, after);
    }
    route.enter(lead, lead.machine());
    route.gain_access(api_is_down);
    for site in &nodes[1..] {
        route.enter(site, site.machine());
    }
    // An anchor's network comes before that of the nodes that test their path against it.
    let mut order: Vec<_> = nodes.iter().zip(routed::anchors(layout, live)).collect();
    order.sort_by_key(|(site, anchor)| (site.index != 0, *anchor != site.index));
    let mut in_service = [&route.made_room[..], &route.etcd_changed].concat();
    for (site, anchor) in order {
        in_service.extend(route.put_in_service(site, site.machine(), Path::Tested { anchor }));
    }

    let guarded = route.guard_etcd(&in_service);
    let mut settled = [&[lead.key("network")], &route.made_room[..], &guarded].concat();
    let mut working = departures.iter().filter(|departure| !departure.is_lost()).peekable();
    // A node that joins again has lost its pods, which may have been CoreDNS's.
    let rejoining = layout.nodes().iter().any(|machine| {
        !machine.facts.is_member() && live.is_some_and(|live| live.nodes.contains_key(&machine.member.node))
    });
    if rejoining || working.peek().is_some() {
        settled.extend(in_service.iter().cloned().chain(nodes.iter().map(|site| site.key("proxy"))));
    }
    for departure in working {
        settled = vec![departure::add_steps(&mut route.graph, lead, departure, live, settled)];
    }
    // Firewalls went on admitting those machines until now.
    for site in sites.iter().filter(|_| !layout.leaving.is_empty()) {
        let stage = firewall::stage(layout, site.member(), &site.machine().facts, &[]);
        let effects =
            when(!stage.effects.is_empty(), Action::Change, "Withdraw the firewall's rules for the nodes that left");
        route.add(site, site.stage_step_about(site.member(), "withdraw", &stage), settled.clone(), effects);
    }
    let step = lead.cluster_step("dns", "Wait for cluster DNS", 10, membership::await_dns);
    let needed =
        rejoining || !departures.is_empty() || !layout.hops.is_empty() || !live.is_some_and(|live| live.has_dns);
    in_service.extend(guarded.into_iter().chain([step.key().into()]));
    route.graph.add(&layout.name, step, settled, when(needed, Action::Wait, "Wait until cluster DNS is available"));
    for site in &nodes[..layout.control_planes().count()] {
        route.schedule_backups(site, site.machine(), in_service.clone())?;
    }
    route.finished = in_service;
    Ok(())
}
