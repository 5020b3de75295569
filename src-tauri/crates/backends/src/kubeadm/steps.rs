//! The graph that takes the machines from how they were found to the layout.

use slipway_engine::Step;
use slipway_model::{Action, Result};

use super::{
    layout::{Layout, Machine},
    membership,
    plan::Live,
    pod_network,
    site::Site,
    stages,
};
use crate::{
    Context,
    graph::{Graph, when},
};

/// More at once, and joins time out on a small control plane.
const JOINS_AT_ONCE: usize = 10;

pub fn converge(graph: &mut Graph, context: &Context, layout: Layout, live: Option<Live>) -> Result<()> {
    let live = live.as_ref();
    let sites = Site::all(context, layout, live.map(|live| live.api.clone()));
    let layout = sites[0].layout();
    let (first, cluster) = (&sites[0], &*layout.name);
    let access = Step::key_of(cluster, "access");
    let anchors = pod_network::anchors(layout, live);

    // An anchor's network comes before that of the nodes that test their path against it.
    let mut order: Vec<_> = sites.iter().zip(anchors).collect();
    order.sort_by_key(|(site, anchor)| (site.index != 0, *anchor != site.index));
    for (site, anchor) in order {
        let (lane, Machine { member, facts, labels, recorded }) = (&*site.member().address, site.machine());
        let node = live.and_then(|live| live.nodes.get(&member.node)).filter(|_| facts.is_member());

        let mut prepared = Vec::new();
        for stage in stages::preparation(layout, site.machine())? {
            prepared.push(site.key(stage.kind));
            let mut effects = stage.still_to_do(facts);
            if stage.kind == "claim" && effects.is_empty() {
                effects =
                    when(recorded.as_ref() != Some(member), Action::Change, "Update Slipway's record of the machine");
            }
            graph.add(lane, site.stage_step(&stage), stage.after.iter().map(|kind| site.key(kind)), effects);
        }

        let (name, new) = (&member.node, !facts.is_member());
        let enter = if member.is_control_plane() {
            let step = site.script_step("init", "Start the control plane", 20, membership::init);
            graph.add(
                lane,
                step,
                prepared,
                when(new, Action::Add, format!("Start the control plane as node {name} (kubeadm init)")),
            );
            site.key("init")
        } else {
            let step = site.script_step("join", "Join the cluster", 5, membership::join).limit("join", JOINS_AT_ONCE);
            prepared.extend([access.clone(), first.key("firewall")]);
            graph.add(lane, step, prepared, when(new, Action::Add, format!("Join as node {name} (kubeadm join)")));
            site.key("join")
        };
        let lapsed = !new && (!facts.is_active("kubelet") || (live.is_some() && node.is_none()));
        let step = site.script_step("kubelet", "Restart the kubelet", 2, membership::restart_kubelet);
        graph.add(
            lane,
            step,
            [enter],
            when(lapsed, Action::Change, "Restart the kubelet, which has stopped or lost its Node"),
        );

        if member.is_control_plane() {
            let step = site.cluster_step("access", "Connect to the API", 1, membership::gain_access);
            let needed = live.is_none_or(|live| !live.nodes_read_nodes);
            let summary = "Keep the administrator's credential sealed on this computer, and let nodes list Nodes";
            graph.add(cluster, step, [site.key("kubelet")], when(needed, Action::Add, summary));
        }
        let joined = [site.key("kubelet"), access.clone()];

        let stage = pod_network::stage(layout, site.machine());
        let effects = if node.is_some_and(|node| node.segment.is_some()) {
            stage.still_to_do(facts)
        } else {
            stage.effects.clone()
        };
        let step =
            site.script_step(stage.kind, stage.title, 2, move |site, step| pod_network::connect(site, step, anchor));
        let peers = [0, anchor].into_iter().filter(|peer| *peer != site.index).map(|peer| sites[peer].key("network"));
        graph.add(lane, step, joined.iter().cloned().chain(peers), effects);

        let needed = !facts.is("serving") || new || live.is_some_and(|live| live.awaiting_certificate.contains(name));
        let step = site.wait_step("certificate", "Sign the kubelet's certificate", 2, membership::certify);
        graph.add(
            lane,
            step,
            joined.clone(),
            when(needed, Action::Add, "Have the cluster's CA sign the kubelet's serving certificate"),
        );

        let needed = node.is_none_or(|node| node.label_patch(labels).is_some());
        let step = site.wait_step("labels", "Label the node", 1, membership::label);
        graph.add(
            lane,
            step,
            joined,
            when(needed, Action::Change, "Label the node with its cluster and its pool's labels"),
        );

        let step = site.wait_step("ready", "Wait until Ready", 5, membership::await_ready);
        let needed = lapsed || !node.is_some_and(|node| node.node.ready);
        graph.add(lane, step, [site.key("network")], when(needed, Action::Wait, "Wait until the node is Ready"));
    }

    let step = first.cluster_step("dns", "Wait for cluster DNS", 10, membership::await_dns);
    let needed = !live.is_some_and(|live| live.has_dns);
    graph.add(cluster, step, [first.key("network")], when(needed, Action::Wait, "Wait until cluster DNS is available"));
    graph.show_last(cluster);
    Ok(())
}
