//! Takes machines that the profile no longer lists out of the cluster.

use std::time::Duration;

use slipway_engine::{Step, StepContext};
use slipway_model::*;
use tokio::time::Instant;

use super::{
    delete,
    etcd::Etcd,
    facts::Facts,
    layout::{Layout, Member},
    observe::{concurrently, look},
    preflight::finding,
    settled::Settled,
    site::Site,
    situation::Live,
};
use crate::{
    Context,
    graph::{Graph, when},
};

const EVICT_AGAIN_AFTER: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Found {
    /// It answers, and carries the cluster's mark.
    Ours,
    /// It was reinstalled, or another machine has its address.
    Strange,
    /// The profile lists the same machine under another address.
    Staying,
    Unreachable,
}

#[derive(Clone)]
pub struct Departure {
    pub member: Member,
    pub found: Found,
    pub facts: Facts,
    /// It has a Node, which no machine that stays has taken over.
    pub has_node: bool,
    /// That Node is Ready, so its pods can be moved; or it is a healthy member of an etcd pool.
    pub working: bool,
    /// No machine that stays has taken over its address, by which etcd knows a member.
    pub has_address: bool,
}

impl Departure {
    /// A lost machine leaves before new ones join, and a working one after.
    pub fn is_lost(&self) -> bool {
        self.found != Found::Ours || !self.working
    }
}

/// Only a machine that does not answer at all counts as lost: one that refuses a login may be in good health.
pub async fn observe(
    context: &Context,
    layout: &Layout,
    dropped: Vec<Member>,
    live: Option<&Live>,
) -> Result<Vec<Departure>> {
    let looks = concurrently(dropped.iter().map(|member| look(context, &member.address, &member.ssh)).collect()).await;
    let staying = || layout.machines.iter().filter(|machine| machine.facts.cluster() == Some(&layout.id));
    let (mut departures, mut problems) = (Vec::new(), Vec::new());
    for (member, look) in dropped.into_iter().zip(looks) {
        let members = || staying().filter(|machine| machine.has_joined()).map(|machine| &machine.member);
        let node = live
            .and_then(|live| live.nodes.get(&member.node))
            .filter(|_| members().all(|other| other.node != member.node));
        let has_address = members().all(|other| other.ip() != member.ip());
        let votes = || live.and_then(|live| live.etcd.as_ref()).is_some_and(|etcd| etcd.is_healthy_at(member.ip()));
        let working = if member.is_node() { node.is_some_and(|live| live.node.ready) } else { has_address && votes() };
        let (found, facts) = match look {
            Ok((_, facts)) if facts.cluster() != Some(&layout.id) => (Found::Strange, facts),
            Ok((_, facts)) if staying().any(|machine| machine.facts.mark("claim") == facts.mark("claim")) => {
                (Found::Staying, facts)
            }
            Ok((_, facts))
                if facts.incarnation().is_some()
                    && Settled::on(&facts).is_some_and(|own| own.resolved.generation > layout.resolved.generation) =>
            {
                let cause = "It holds the restored cluster, and the profile's machines only what was there before.";
                problems.push(finding(
                    &member.address,
                    cause,
                    "Keep it in the profile until the others have rejoined.",
                ));
                continue;
            }
            Ok((_, facts)) => (Found::Ours, facts),
            Err(error) if error.code == ErrorCode::Unreachable || (!working && error.question.is_none()) => {
                (Found::Unreachable, Facts::default())
            }
            Err(error) => {
                problems.push(error);
                continue;
            }
        };
        departures.push(Departure { member, found, facts, has_node: node.is_some(), working, has_address });
    }
    Error::all(problems).map(|()| departures)
}

/// With its line for the plan.
pub fn drain_step(site: &Site, member: &Member, kind: &str) -> (Step, String) {
    let (drain, name) = (&site.layout().drain, &member.node);
    let summary = match drain.force {
        Some(true) => format!("Cordon {name} and delete its pods, ignoring disruption budgets"),
        _ => format!("Cordon {name} and evict its pods, within their disruption budgets"),
    };
    let (owner, node) = (site.clone(), name.clone());
    let step =
        site.step_about(member, kind, "Drain the node", 10, empty).deadline(drain.timeout() + Duration::from_secs(60));
    let step = step.on_stop(move || {
        let (site, node) = (owner.clone(), node.clone());
        async move {
            if let Err(error) = async { site.api().await?.lift_own_cordon(&node).await }.await {
                tracing::warn!(%error, "could not uncordon a node whose drain was stopped");
            }
        }
    });
    (step, summary)
}

pub fn etcd_step(site: &Site, member: &Member) -> (Step, &'static str) {
    let step =
        site.step_about(member, "etcd", "Remove the etcd member", 2, async |site: Site, member: Member, step| {
            Etcd::remove(site.context(), site.layout().etcd_guide(&member), member.ip(), &step).await
        });
    (step, "Remove its member from etcd")
}

pub fn reset_step(site: &Site, member: &Member) -> (Step, &'static str) {
    let step = site.step_about(member, "reset", "Reset the machine", 5, async |site: Site, member: Member, step| {
        delete::reset(site.context(), &site.layout().id, &member, &step).await
    });
    let holds_data = site.layout().runs_etcd(member);
    (step, if holds_data { "Reset the machine: its copy of etcd's data is lost" } else { delete::NODE_RESET })
}

/// Adds one machine's steps, which begin after `after`. Returns the key of the last.
pub fn add_steps(
    graph: &mut Graph,
    site: &Site,
    departure: &Departure,
    live: Option<&Live>,
    after: Vec<String>,
) -> String {
    let member = &departure.member;
    let (lane, name) = (&*member.address, &member.node);
    let key = |kind| Step::key_of(lane, kind);
    let has_node = departure.has_node;

    let (step, summary) = drain_step(site, member, "drain");
    graph.add(lane, step, after, when(member.is_node() && !departure.is_lost(), Action::Remove, summary));

    let voting =
        live.and_then(|live| live.etcd.as_ref()).is_some_and(|etcd| departure.has_address && etcd.has(member.ip()));
    let (step, summary) = etcd_step(site, member);
    graph.add(lane, step, [key("drain")], when(voting, Action::Remove, summary));

    let (step, summary) = reset_step(site, member);
    graph.add(lane, step, [key("etcd")], when(departure.found == Found::Ours, Action::Remove, summary));

    let without_drain = if departure.is_lost() { " and its pods, without a drain" } else { "" };
    let why = match departure.found {
        Found::Ours => "Drop the machine from the record",
        Found::Staying => "Drop this former address from the record",
        Found::Strange => delete::NOT_OURS,
        Found::Unreachable => delete::UNREACHABLE,
    };
    let effects = [
        when(has_node, Action::Remove, format!("Delete the Node {name}{without_drain}")),
        when(true, Action::Remove, why),
    ];
    let step =
        site.step_about(member, "leave", "Leave the cluster", 1, move |site: Site, member: Member, _| async move {
            if has_node {
                site.api().await?.remove_node_and_its_pods(&member.node).await?;
            }
            member.strike_off(site.context(), &site.layout().id)
        });
    graph.add(lane, step, [key("reset")], effects.concat());
    key("leave")
}

async fn empty(site: Site, member: Member, step: StepContext) -> Result<()> {
    let (api, drain) = (site.api().await?, &site.layout().drain);
    let deadline = Instant::now() + drain.timeout();
    api.cordon(&member.node).await?;
    loop {
        let staying = api.evict_pods(&member.node, drain.force == Some(true)).await?.join(", ");
        if staying.is_empty() {
            return Ok(());
        }
        if Instant::now() > deadline {
            api.lift_own_cordon(&member.node).await?;
            let seconds = drain.timeout().as_secs();
            let cause = format!("After {seconds} s these pods had not left: {staying}. The node was left in service.");
            let remedy =
                "Make room for them elsewhere or relax their budget, and resume; or apply with `drain: {force: true}`.";
            return Err(Error::new(ErrorCode::Timeout, cause).remedy(remedy));
        }
        step.waiting_for(&staying);
        tokio::time::sleep(EVICT_AGAIN_AFTER).await;
    }
}
