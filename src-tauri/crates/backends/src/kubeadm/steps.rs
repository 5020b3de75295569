//! The graph that takes the machines from how they were found to the layout.
//!
//! Lost machines leave first, then the nodes are upgraded, then new ones join, and only then do working ones leave.
//! etcd's members change one at a time throughout.

use slipway_engine::Step;
use slipway_model::{Action, Result};

use super::{
    departure::{self, Departure},
    firewall,
    layout::{Layout, Machine},
    membership,
    plan::Live,
    pod_network,
    site::Site,
    stages, upgrade,
};
use crate::{
    Context,
    graph::{Graph, when},
};

/// More at once, and joins time out on a small control plane.
const JOINS_AT_ONCE: usize = 10;

pub fn converge(context: &Context, layout: Layout, live: Option<Live>, departures: &[Departure]) -> Result<Graph> {
    let live = live.as_ref();
    let sites = Site::all(context, layout, live.map(|live| live.api.clone()));
    let (lead, layout) = (&sites[0], sites[0].layout());
    let mut route =
        Route { graph: Graph::default(), sites: &sites, live, etcd_changed: Vec::new(), made_room: Vec::new() };

    for site in &sites {
        route.prepare(site)?;
    }
    route.make_room(departures);
    if !layout.hops.is_empty() {
        let members = sites.iter().filter(|site| site.machine().facts.is_member());
        let mut after: Vec<_> = members.flat_map(|site| stages::LAST.map(|kind| site.key(kind))).collect();
        after.extend(route.made_room.iter().chain(&route.etcd_changed).cloned());
        route.made_room = upgrade::add_steps(&mut route.graph, &sites, after);
    }
    for site in &sites {
        route.enter(site);
    }
    // An anchor's network comes before that of the nodes that test their path against it.
    let mut order: Vec<_> = sites.iter().zip(pod_network::anchors(layout, live)).collect();
    order.sort_by_key(|(site, anchor)| (site.index != 0, *anchor != site.index));
    for (site, anchor) in order {
        route.put_in_service(site, anchor);
    }

    let mut graph = route.graph;
    let mut settled = vec![lead.key("network")];
    settled.extend(route.made_room);
    let mut working = departures.iter().filter(|departure| !departure.is_lost()).peekable();
    if working.peek().is_some() {
        settled.extend(sites.iter().flat_map(|site| ["ready", "proxy", "labels"].map(|kind| site.key(kind))));
    }
    for departure in working {
        settled = vec![departure::add_steps(&mut graph, lead, departure, live, settled)];
    }
    // Firewalls went on admitting those machines until now.
    for site in sites.iter().filter(|_| !layout.leaving.is_empty()) {
        let stage = firewall::stage(layout, site.member(), &site.machine().facts, &[]);
        let effects =
            when(!stage.effects.is_empty(), Action::Change, "Withdraw the firewall's rules for the nodes that left");
        graph.add(
            &site.member().address,
            site.stage_step_about(site.member(), "withdraw", &stage),
            settled.clone(),
            effects,
        );
    }
    let step = lead.cluster_step("dns", "Wait for cluster DNS", 10, membership::await_dns);
    let needed = !departures.is_empty() || !layout.hops.is_empty() || !live.is_some_and(|live| live.has_dns);
    graph.add(&layout.name, step, settled, when(needed, Action::Wait, "Wait until cluster DNS is available"));
    graph.show_last(&layout.name);
    Ok(graph)
}

struct Route<'a> {
    graph: Graph,
    sites: &'a [Site],
    live: Option<&'a Live>,
    /// The latest step that changes etcd's members.
    etcd_changed: Vec<String>,
    /// What must be done before any machine joins: the lost are gone, whose names it may take, and the rest upgraded.
    made_room: Vec<String>,
}

impl Route<'_> {
    fn add(
        &mut self,
        site: &Site,
        step: Step,
        after: impl IntoIterator<Item = String>,
        effects: crate::graph::Effects,
    ) {
        self.graph.add(&site.member().address, step, after, effects);
    }

    fn access(&self) -> String {
        Step::key_of(&self.sites[0].layout().name, "access")
    }

    fn prepare(&mut self, site: &Site) -> Result<()> {
        let Machine { member, facts, recorded, .. } = site.machine();
        for stage in stages::preparation(site.layout(), site.machine())? {
            let (mut step, mut effects) = (site.stage_step(&stage), stage.still_to_do(facts));
            if stage.kind == "claim" && effects.is_empty() {
                step = site.wait_step(stage.kind, "Update the record", 1, async |site: Site, _| site.record());
                effects =
                    when(recorded.as_ref() != Some(member), Action::Change, "Update Slipway's record of the machine");
            }
            self.add(site, step, stage.after.iter().map(|kind| site.key(kind)), effects);
        }
        Ok(())
    }

    fn make_room(&mut self, departures: &[Departure]) {
        for departure in departures.iter().filter(|departure| departure.is_lost()) {
            let voter = departure.member.is_control_plane();
            let after = if voter { self.etcd_changed.clone() } else { Vec::new() };
            let left = departure::add_steps(&mut self.graph, &self.sites[0], departure, self.live, after);
            if voter {
                self.etcd_changed = vec![left.clone()];
            }
            self.made_room.push(left);
        }
        for Departure { member, facts, .. } in departures.iter().filter(|departure| !departure.is_lost()) {
            let (lead, layout) = (&self.sites[0], self.sites[0].layout());
            let stage = firewall::stage(layout, member, facts, &layout.leaving);
            let step = lead.stage_step_about(member, stage.kind, &stage);
            self.made_room.push(step.key().into());
            self.graph.add(&member.address, step, [], stage.still_to_do(facts));
        }
        let Some(etcd) = self.live.and_then(|live| live.etcd.as_ref()) else { return };
        for site in self.sites.iter().filter(|site| !site.machine().facts.is_member() && etcd.has(site.member().ip())) {
            let step = site.wait_step("etcd", "Remove the former etcd member", 2, membership::clear_etcd_member);
            let effects = when(true, Action::Remove, "Remove the etcd member that this address had before");
            let after = std::mem::replace(&mut self.etcd_changed, vec![site.key("etcd")]);
            self.add(site, step, after.into_iter().chain([site.key("claim")]), effects);
        }
    }

    fn enter(&mut self, site: &Site) {
        let Machine { member, facts, .. } = site.machine();
        let (name, new) = (&member.node, !facts.is_member());
        let mut after: Vec<_> = stages::LAST.iter().map(|kind| site.key(kind)).collect();
        let (step, summary) = if site.index == 0 {
            let step = site.script_step("init", "Start the control plane", 20, membership::init);
            (step, format!("Start the control plane as node {name} (kubeadm init)"))
        } else {
            let control_planes = self.sites.iter().take_while(|other| other.member().is_control_plane());
            after.extend(control_planes.map(|other| other.key("firewall")));
            after.extend(self.made_room.iter().cloned().chain([self.access()]).filter(|_| new));
            if member.is_control_plane() && new {
                after.extend(std::mem::replace(&mut self.etcd_changed, vec![site.key("join")]));
                let step = site.script_step("join", "Join the control plane", 30, membership::join);
                (step, format!("Join as node {name}, a control plane and a member of etcd (kubeadm join)"))
            } else {
                let step =
                    site.script_step("join", "Join the cluster", 5, membership::join).limit("join", JOINS_AT_ONCE);
                (step, format!("Join as node {name} (kubeadm join)"))
            }
        };
        let entered = step.key().to_owned();
        self.add(site, step, after, when(new, Action::Add, summary));

        let step = site.script_step("kubelet", "Restart the kubelet", 2, membership::restart_kubelet);
        let summary = "Restart the kubelet, which has stopped or lost its Node";
        self.add(site, step, [entered], when(self.has_lapsed(site), Action::Change, summary));

        if site.index == 0 {
            let step = site.cluster_step("access", "Connect to the API", 1, membership::gain_access);
            let needed = self.live.is_none_or(|live| !live.nodes_read_nodes);
            let summary = "Keep the administrator's credential sealed on this computer, and let nodes list Nodes";
            self.graph.add(&site.layout().name, step, [site.key("kubelet")], when(needed, Action::Add, summary));
        }
    }

    fn has_lapsed(&self, site: &Site) -> bool {
        let Machine { member, facts, .. } = site.machine();
        facts.is_member()
            && (!facts.is_active("kubelet") || self.live.is_some_and(|live| !live.nodes.contains_key(&member.node)))
    }

    fn put_in_service(&mut self, site: &Site, anchor: usize) {
        let Machine { member, facts, labels, taints, .. } = site.machine();
        let node = self.live.and_then(|live| live.nodes.get(&member.node)).filter(|_| facts.is_member());
        let joined = [site.key("kubelet"), self.access()];

        let stage = pod_network::stage(site.layout(), site.machine());
        let tested = node.is_some_and(|node| node.segment.is_some());
        let effects = if tested { stage.still_to_do(facts) } else { stage.effects.clone() };
        let step =
            site.script_step(stage.kind, stage.title, 2, move |site, step| pod_network::connect(site, step, anchor));
        let peers =
            [0, anchor].into_iter().filter(|peer| *peer != site.index).map(|peer| self.sites[peer].key("network"));
        let after: Vec<_> = joined.iter().cloned().chain(peers).collect();
        self.add(site, step, after, effects);

        let asking = self.live.is_some_and(|live| live.awaiting_certificate.contains(&member.node));
        let needed = !facts.is("serving") || !facts.is_member() || asking;
        let step = site.wait_step("certificate", "Sign the kubelet's certificate", 2, membership::certify);
        let summary = "Have the cluster's CA sign the kubelet's serving certificate";
        self.add(site, step, joined.clone(), when(needed, Action::Add, summary));

        let retaint = node.map_or(!taints.is_empty(), |node| node.taint_patch(taints).is_some());
        let effects = [
            when(
                node.is_none_or(|node| node.label_patch(labels).is_some()),
                Action::Change,
                "Label the node with its cluster and its pool's labels",
            ),
            when(retaint, Action::Change, "Set the node's taints to its pool's"),
            when(
                !site.is_upgrading() && node.is_some_and(|node| node.cordoned_by_slipway),
                Action::Change,
                "Uncordon the node, whose drain was interrupted",
            ),
        ];
        self.add(site, site.wait_step("labels", "Label the node", 1, membership::label), joined, effects.concat());

        let step = site.wait_step("ready", "Wait until Ready", 5, membership::await_ready);
        let needed = self.has_lapsed(site) || !node.is_some_and(|node| node.node.ready);
        self.add(site, step, [site.key("network")], when(needed, Action::Wait, "Wait until the node is Ready"));
    }
}
