//! The stretches of a [`Route`] that concern etcd alone.

use slipway_engine::Step;
use slipway_model::Action;

use super::{etcd_service, health, layout::Machine, membership, route::Route, script::Script, site::Site};
use crate::graph::when;

impl Route<'_> {
    /// Makes a member of an external etcd, or gives a control plane its keys to one.
    pub fn enter_external_etcd(&mut self, site: &Site, machine: &Machine) {
        let (layout, Machine { member, facts, .. }) = (self.layout(), machine);
        let (is_host, founder) = (layout.runs_etcd(member), layout.etcd_founder());
        if !layout.etcd.is_external() || !(is_host || member.is_control_plane()) {
            return;
        }
        let joining = is_host && !facts.is_etcd_member();
        let mut after = vec![site.key("kubernetes"), site.key("packages")];
        let other_founder = founder.filter(|founder| founder.member != *member);
        after.extend(other_founder.map(|founder| Step::key_of(&founder.member.address, "etcd-keys")));
        let step = site.script_step("etcd-keys", "Make etcd's certificates", 3, etcd_service::make_keys);
        let needed = joining || (!is_host && !facts.is_member());
        self.add(site, step, after, when(needed, Action::Add, "Make its certificates for etcd"));
        if !is_host {
            return;
        }

        let mut after = ["etcd-keys", "etcd-programs", "firewall", "record"].map(|kind| site.key(kind)).to_vec();
        if joining {
            after.extend(
                self.firewalls(|other| layout.runs_etcd(other.member())).into_iter().chain(self.made_room.clone()),
            );
            after.extend(std::mem::replace(&mut self.etcd_changed, vec![site.key("etcd-join")]));
            let summary =
                if founder.is_some() && other_founder.is_none() { "Start etcd's first member" } else { "Join etcd" };
            let step = site.script_step("etcd-join", summary, 6, etcd_service::join);
            self.add(site, step, after, when(true, Action::Add, format!("{summary}, as the service slipway-etcd")));
        } else {
            let step = site.plain_step("etcd-join", "Start etcd", 2, Script::new("start_unit slipway-etcd"));
            let effects =
                when(!facts.is_active("slipway-etcd"), Action::Change, "Start slipway-etcd, which has stopped");
            self.add(site, step, after, effects);
        }
    }

    /// It restarts a member, so it waits until there are others. Returns the steps, if there are any.
    pub fn guard_etcd(&mut self, after: &[String]) -> Vec<String> {
        let (layout, mut guarded) = (self.layout(), Vec::new());
        for site in self.sites.iter().filter(|_| !layout.etcd.is_external() && layout.control_planes().count() > 1) {
            let facts = &site.machine().facts;
            if self.founds_cluster(site) || (facts.is_member() && facts.is("etcd-unguarded") && !site.is_upgrading()) {
                let step = site.script_step("etcd-guard", "Guard etcd's first member", 15, async |site: Site, step| {
                    site.run("etcd-guard", Script::for_node(include_str!("scripts/etcd_guard.sh")), &step).await?;
                    health::await_leaders(&site, &step).await?;
                    membership::await_ready(site.clone(), step.clone()).await?;
                    membership::await_dns(site, step).await
                });
                let summary = "Restart its control plane, so that its etcd can never found another cluster should it lose its data";
                self.add(site, step, [after, &guarded].concat(), when(true, Action::Change, summary));
                guarded = vec![site.key("etcd-guard")];
            }
        }
        guarded
    }
}
