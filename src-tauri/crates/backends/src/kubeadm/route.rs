//! The stretches of one machine's way into the cluster, from which plans are put together.
//!
//! Each takes the machine as it will be by then, which after a reset is not how its site found it.

use slipway_cluster::LiveNode;
use slipway_engine::Step;
use slipway_model::{Action, Error, ErrorCode, Result, Role};

use super::{
    departure::{self, Departure},
    firewall,
    layout::{Layout, Machine},
    membership, network_addon, renew, restore,
    routed::{self, Path},
    schedule,
    script::Script,
    site::Site,
    situation::Live,
    stages,
};
use crate::graph::{Effects, Graph, when};

/// More at once, and joins time out on a small control plane.
const JOINS_AT_ONCE: usize = 15;

pub struct Route<'a> {
    pub graph: Graph,
    pub sites: &'a [Site],
    pub live: Option<&'a Live>,
    credential_is_new: bool,
    /// The rest of the cluster is in service, so that no machine's step waits for another's.
    pub amid_working_nodes: bool,
    /// What must be done before any machine is taken out of its cluster.
    pub may_destroy: Vec<String>,
    /// The latest step that changes etcd's members, or joins a control plane.
    pub etcd_changed: Vec<String>,
    /// What must be done before any machine joins: the lost are gone, whose names it may take, and the rest upgraded.
    pub made_room: Vec<String>,
    /// The steps after which the cluster is in service.
    pub finished: Vec<String>,
}

impl<'a> Route<'a> {
    pub fn new(sites: &'a [Site], live: Option<&'a Live>, credential_is_new: bool) -> Self {
        let [may_destroy, etcd_changed, made_room, finished] = Default::default();
        let graph = Graph::default();
        Self {
            graph,
            sites,
            live,
            credential_is_new,
            amid_working_nodes: false,
            may_destroy,
            etcd_changed,
            made_room,
            finished,
        }
    }

    pub fn layout(&self) -> &'a Layout {
        self.sites[0].layout()
    }

    pub fn add(&mut self, site: &Site, step: Step, after: impl IntoIterator<Item = String>, effects: Effects) {
        self.graph.add(&site.member().address, step, after, effects);
    }

    fn elsewhere(&self, keys: impl IntoIterator<Item = String>) -> Vec<String> {
        keys.into_iter().filter(|_| !self.amid_working_nodes).collect()
    }

    /// After these, the API can be used.
    fn access(&self) -> Vec<String> {
        self.elsewhere([Step::key_of(&self.layout().name, "revive")])
    }

    pub(super) fn firewalls(&self, of: impl Fn(&Site) -> bool) -> Vec<String> {
        self.elsewhere(self.sites.iter().filter(|site| of(site)).map(|site| site.key("firewall")))
    }

    pub(super) fn founds_cluster(&self, site: &Site) -> bool {
        site.index == 0 && !site.machine().facts.is_member()
    }

    /// Returns what the machine's other steps wait for.
    pub fn unjoin(&mut self, site: &Site) -> Vec<String> {
        let Some(unjoin) = &site.machine().unjoin else { return Vec::new() };
        let script = Script::for_node(include_str!("scripts/unjoin.sh"))
            .set("NODE", unjoin.node)
            .set("ETCD", unjoin.external_etcd)
            .set("MARKS", unjoin.marks.join(" "))
            .set("RESTORING", self.layout().restore_attempt());
        let step = site.plain_step("unjoin", "Take out of service", 6, script);
        self.add(site, step, self.may_destroy.clone(), when(true, Action::Remove, &unjoin.summary));
        self.made_room.push(site.key("unjoin"));
        vec![site.key("unjoin")]
    }

    pub fn prepare(&mut self, site: &Site, machine: &Machine, after: Vec<String>) -> Result<()> {
        let (Machine { member, facts, recorded, .. }, lead) = (machine, &self.sites[0]);
        // All else waits for the first control plane, so it has the line to itself at first.
        let gives_way = site.index != 0 && member.is_node() && self.founds_cluster(lead);
        for stage in stages::preparation(site.layout(), machine)? {
            let (mut step, mut effects) = (site.stage_step(&stage), stage.still_to_do(facts));
            if stage.kind == "claim" && effects.is_empty() {
                step = site.wait_step(stage.kind, "Update the record", 1, async |site: Site, _| site.record());
                effects =
                    when(recorded.as_ref() != Some(member), Action::Change, "Update Slipway's record of the machine");
            }
            let mut waits: Vec<_> = stage.after.iter().map(|kind| site.key(kind)).chain(after.clone()).collect();
            if gives_way && stages::HEAVY.contains(&stage.kind) {
                waits.extend(["runtime", "kubernetes"].map(|kind| lead.key(kind)));
            }
            self.add(site, step, waits, effects);
        }
        Ok(())
    }

    pub fn make_room(&mut self, departures: &[Departure]) {
        let (lead, layout) = (&self.sites[0], self.layout());
        for departure in departures.iter().filter(|departure| departure.is_lost()) {
            let voter = departure.member.role != Role::Worker;
            let after = self.etcd_changed.iter().filter(|_| voter).chain(&self.may_destroy).cloned().collect();
            let left = departure::add_steps(&mut self.graph, lead, departure, self.live, after);
            if voter {
                self.etcd_changed = vec![left.clone()];
            }
            self.made_room.push(left);
        }
        for Departure { member, facts, .. } in departures.iter().filter(|departure| !departure.is_lost()) {
            let stage = firewall::stage(layout, member, facts, &layout.leaving);
            let step = lead.stage_step_about(member, stage.kind, &stage);
            self.made_room.push(step.key().into());
            self.graph.add(&member.address, step, [], stage.still_to_do(facts));
        }
        let Some(etcd) = self.live.and_then(|live| live.etcd.as_ref()) else { return };
        for site in self.sites.iter().filter(|site| !layout.is_in_etcd(site.machine()) && etcd.has(site.member().ip()))
        {
            let step = site.wait_step("etcd", "Remove the former etcd member", 2, membership::clear_etcd_member);
            let effects = when(true, Action::Remove, "Remove the etcd member that this address had before");
            let after = std::mem::replace(&mut self.etcd_changed, vec![site.key("etcd")]);
            self.add(site, step, after.into_iter().chain([site.key("claim")]), effects);
        }
    }

    pub fn enter(&mut self, site: &Site, machine: &Machine) {
        let (layout, Machine { member, facts, .. }) = (self.layout(), machine);
        let (name, new) = (&member.node, !facts.is_member());
        let mut after: Vec<_> = stages::LAST.iter().map(|kind| site.key(kind)).collect();
        if new {
            after.extend(self.made_room.clone());
            after.extend(self.firewalls(|other| other.member().is_control_plane() || layout.runs_etcd(other.member())));
        }
        if new && member.is_control_plane() {
            after.extend(layout.etcd.is_external().then(|| site.key("etcd-keys")));
            after.extend(self.etcd_changed.clone());
        }
        let (step, summary) = if self.founds_cluster(site) {
            let step = site.script_step("init", "Start the control plane", 20, membership::init);
            let restored = if layout.restoring.is_some() { ", on the backup's data and keys" } else { "" };
            (step, format!("Start the control plane as node {name}{restored} (kubeadm init)"))
        } else if member.is_control_plane() {
            let also = if layout.etcd.is_external() { "" } else { " and a member of etcd" };
            let step = site.script_step("join", "Join the control plane", 30, membership::join);
            (step, format!("Join as node {name}, a control plane{also} (kubeadm join)"))
        } else {
            let step = site.script_step("join", "Join the cluster", 5, membership::join).limit("join", JOINS_AT_ONCE);
            (step, format!("Join as node {name} (kubeadm join)"))
        };
        let entered = step.key().to_owned();
        if new && member.is_control_plane() {
            self.etcd_changed = vec![entered.clone()];
        }
        if site.index != 0 && (new || layout.restoring.is_some()) {
            after.extend(self.access());
        }
        self.add(site, step, after, when(new, Action::Add, summary));

        let step = site.script_step("kubelet", "Restart the kubelet", 2, membership::restart_kubelet);
        let summary = match layout.restoring {
            Some(_) => "Restart the kubelet, which then runs the pods that the backup has for it",
            None => "Restart the kubelet, which has stopped or lost its Node",
        };
        self.add(site, step, [entered], when(self.has_lapsed(machine), Action::Change, summary));
    }

    /// Follows the lead's [`Self::enter`].
    pub fn gain_access(&mut self, api_is_down: bool) {
        let (lead, layout) = (&self.sites[0], self.layout());
        let step = match api_is_down {
            false => lead.cluster_step("access", "Connect to the API", 1, membership::gain_access),
            true => lead.cluster_step("access", "Keep the credential", 1, async |site: Site, step| {
                membership::save_credential(&site, &step).await?;
                let remedy =
                    "If its certificates have expired, renew them; if etcd has lost its majority, restore a backup.";
                Err(Error::new(ErrorCode::Unreachable, "The cluster is adopted, but its API does not answer.")
                    .remedy(remedy))
            }),
        };
        let to_grant = !api_is_down && self.live.is_none_or(|live| !live.nodes_read_nodes);
        let summary = match to_grant {
            true => "Keep the administrator's credential sealed on this computer, and let nodes list Nodes",
            false => "Keep the administrator's credential sealed on this computer",
        };
        let (access, needed) = (step.key().to_owned(), to_grant || self.credential_is_new);
        self.graph.add(&layout.name, step, [lead.key("kubelet")], when(needed, Action::Add, summary));

        let step = lead.cluster_step("revive", "Bring the Nodes up to date", 2, restore::revive);
        let summary = "Delete the backup's Nodes that are no longer there, and replace CoreDNS's and kube-proxy's pods";
        self.graph.add(&layout.name, step, [access], when(layout.restoring.is_some(), Action::Change, summary));
    }

    fn has_lapsed(&self, Machine { member, facts, .. }: &Machine) -> bool {
        let lost_its_node = self.live.is_some_and(|live| !live.nodes.contains_key(&member.node));
        facts.is_member() && (!facts.is_active("kubelet") || lost_its_node || self.layout().restoring.is_some())
    }

    fn route_pods(&mut self, site: &Site, machine: &Machine, node: Option<&LiveNode>, path: Path, joined: Vec<String>) {
        let stage = routed::stage(self.layout(), machine);
        let tested = node.is_some_and(|node| node.segment.is_some());
        let effects = if tested { stage.still_to_do(&machine.facts) } else { stage.effects.clone() };
        let anchor = if let Path::Tested { anchor } = path { anchor } else { 0 };
        let peers =
            [0, anchor].into_iter().filter(|peer| *peer != site.index).map(|peer| self.sites[peer].key("network"));
        let after = [joined, self.elsewhere(peers)].concat();
        let step =
            site.script_step(stage.kind, stage.title, 2, move |site, step| routed::connect(site, step, path.clone()));
        self.add(site, step, after, effects);
    }

    /// Returns the steps that end it. `path` counts only for the routed network.
    pub fn put_in_service(&mut self, site: &Site, machine: &Machine, path: Path) -> Vec<String> {
        let (layout, Machine { member, facts, labels, taints, .. }) = (self.layout(), machine);
        let node = self.live.and_then(|live| live.nodes.get(&member.node)).filter(|_| facts.is_member());
        let joined = [vec![site.key("kubelet")], self.access()].concat();

        if layout.network.is_routed() {
            self.route_pods(site, machine, node, path, joined.clone());
        } else {
            let step = site.script_step("network", "Connect the pod network", 1, network_addon::connect);
            self.add(site, step, joined.clone(), network_addon::effects(layout, machine, node));
        }

        let asking = self.live.is_some_and(|live| live.awaiting_certificate.contains(&member.node));
        let needed = !facts.is("serving") || !facts.is_member() || asking;
        let step = site.wait_step("certificate", "Sign the kubelet's certificate", 2, membership::certify);
        let summary = "Have the cluster's CA sign the kubelet's serving certificate";
        self.add(site, step, joined.clone(), when(needed, Action::Add, summary));

        let renamed =
            member.is_control_plane() && facts.is_member() && facts.mark("names").unwrap_or("") != layout.names_mark();
        let step =
            site.script_step("names", "Reissue the API's certificate", 5, renew::rename_api_server).limit("names", 1);
        let summary = match layout.names_mark().replace(',', ", ") {
            names if names.is_empty() => "Reissue the API server's certificate without its extra names".into(),
            names => format!("Reissue the API server's certificate for {names}"),
        };
        self.add(site, step, [joined.clone(), self.made_room.clone()].concat(), when(renamed, Action::Change, summary));

        let relabel = node.is_none_or(|node| node.label_patch(labels).is_some());
        let retaint = node.map_or(!taints.is_empty(), |node| node.taint_patch(taints).is_some());
        let rebalance = layout
            .balances_over(member)
            .filter(|wanted| node.map_or(*wanted, |node| node.balancing_patch(*wanted).is_some()));
        let uncordon = !site.is_upgrading() && node.is_some_and(|node| node.cordoned_by_slipway);
        let effects = [
            when(relabel, Action::Change, "Label the node with its cluster and its pool's labels"),
            when(retaint, Action::Change, "Set the node's taints to its pool's"),
            when(
                rebalance == Some(true),
                Action::Change,
                "Let Services' balancers use the node, as there is no worker",
            ),
            when(rebalance == Some(false), Action::Change, "Keep Services' balancers to the workers"),
            when(uncordon, Action::Change, "Uncordon the node, whose drain was interrupted"),
        ];
        self.add(site, site.wait_step("labels", "Label the node", 1, membership::label), joined, effects.concat());

        let step = site.wait_step("ready", "Wait until Ready", 5, membership::await_ready);
        let needed = self.has_lapsed(machine) || !node.is_some_and(|node| node.node.ready);
        self.add(site, step, [site.key("network")], when(needed, Action::Wait, "Wait until the node is Ready"));
        ["certificate", "names", "labels", "ready"].map(|kind| site.key(kind)).into()
    }

    pub fn schedule_backups(&mut self, site: &Site, machine: &Machine, after: Vec<String>) -> Result<()> {
        let (step, effects) = schedule::step(site, machine)?;
        self.add(site, step, after.into_iter().chain(["packages", "record"].map(|kind| site.key(kind))), effects);
        Ok(())
    }
}
