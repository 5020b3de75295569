//! Rebuilds machines in place, a few at a time: each is drained, reset, and joined again.
//!
//! The journal keeps which incarnation of each was to go, so a machine with another has been done.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use slipway_cluster::labels;
use slipway_model::*;

use super::{
    departure,
    etcd::Reshuffle,
    health,
    layout::Machine,
    plan::last_checks,
    preflight::finding,
    reach,
    route::Route,
    routed::Path,
    site::Site,
    situation::{self, Situation},
};
use crate::{Context, Planned, choice, graph::when};

/// By address.
type Progress = BTreeMap<String, Before>;

#[derive(Clone, Serialize, Deserialize)]
struct Before {
    incarnation: Option<String>,
    segment: Option<String>,
}

pub async fn plan(
    context: &Context,
    record: ClusterRecord,
    only: &[String],
    batch: Option<u16>,
    progress: serde_json::Value,
) -> Result<Planned> {
    if batch == Some(0) {
        return Err(Error::bad_input("A batch has at least one worker.").about("batch").remedy("Use 1 or more."));
    }
    let mut situation = situation::observe(context, record).await?;
    let progress = match serde_json::from_value(progress).map_err(Error::internal)? {
        Some(progress) => progress,
        None => choose(&mut situation, only)?,
    };
    let order = order(&situation, &progress)?;
    let to_rebuild =
        order.iter().map(|index| &situation.layout.machines[*index]).filter(|machine| machine.has_joined());
    let (checked, cut_off) = tokio::join!(
        last_checks(context, &situation.layout),
        reach::downloads(context, &situation.layout, to_rebuild.collect())
    );
    situation.findings.problems.extend(cut_off.problems);
    let mut choices = situation.settle(context, checked).await?;
    let batch = batch.map_or(situation.layout.upgrade_batch, usize::from);
    choices.push(choice("Batches", format!("control planes and etcd one at a time, workers {batch} at a time")));
    let planned = situation
        .into_plan(context, OperationKind::Rotate, choices, |route, _| add_steps(route, &progress, order, batch));
    Ok(Planned { progress: serde_json::to_value(&progress).map_err(Error::internal)?, ..planned.await? })
}

fn choose(Situation { layout, live, findings, .. }: &mut Situation, only: &[String]) -> Result<Progress> {
    let answers_to = |Machine { member, labels, .. }: &Machine, word: &String| {
        [Some(&member.node), Some(&member.address), labels.get(labels::POOL)]
            .into_iter()
            .flatten()
            .any(|name| name.eq_ignore_ascii_case(word))
    };
    if let Some(word) = only.iter().find(|word| !layout.machines.iter().any(|machine| answers_to(machine, word))) {
        let cause = format!("The cluster has no node, address or pool named `{word}`.");
        return Err(
            Error::new(ErrorCode::NotFound, cause).remedy(format!("`slipway status {}` shows them.", layout.name))
        );
    }
    let (mut progress, mut irreplaceable) = (Progress::new(), Vec::new());
    for machine in
        layout.machines.iter().filter(|machine| only.is_empty() || only.iter().any(|word| answers_to(machine, word)))
    {
        let member = &machine.member;
        if member.role != Role::Worker
            && layout.machines.iter().filter(|other| other.member.role == member.role).count() == 1
        {
            let what = if member.is_control_plane() { "control plane" } else { "member of etcd" };
            let cause = format!("It is the only {what}, so it is not rebuilt: the cluster would end with it.");
            irreplaceable.push(finding(&member.address, cause, "Add two more to the profile first."));
            continue;
        }
        let segment = live.as_ref().and_then(|live| live.nodes.get(&member.node)?.segment.clone());
        progress.insert(
            member.address.clone(),
            Before { incarnation: machine.facts.incarnation().map(Into::into), segment },
        );
    }
    if progress.is_empty() {
        Error::all(irreplaceable.clone())?;
    }
    findings.warnings.extend(irreplaceable);
    Ok(progress)
}

fn is_rebuilt(machine: &Machine, before: &Before) -> bool {
    machine.has_joined() && machine.facts.incarnation() != before.incarnation.as_deref()
}

/// The machines still to rebuild: any that is out of service already, then those of the control plane, then workers.
fn order(Situation { layout, live, departures, findings, .. }: &Situation, progress: &Progress) -> Result<Vec<usize>> {
    let refuse = |cause: &str, remedy: &str| Err(finding(&layout.name, cause, remedy));
    let Some((live, etcd)) = live.as_ref().and_then(|live| Some((live, live.etcd.as_ref()?))) else {
        let why = findings.warnings.iter().rfind(|warning| warning.transient).map_or("", |warning| &warning.cause);
        return refuse(
            format!("Nodes cannot be rebuilt while the API or etcd does not answer. {why}").trim(),
            "Mend that first. Nothing was changed.",
        );
    };
    let is_pending = |machine: &Machine| {
        (machine.unjoin.is_some() || !machine.has_joined()) && !progress.contains_key(&machine.member.address)
    };
    if !departures.is_empty() || !layout.hops.is_empty() || layout.machines.iter().any(is_pending) {
        return refuse("The cluster is not yet as its profile says.", "Apply the profile, or resume that, first.");
    }
    let to_do = |index: &usize| {
        let machine = &layout.machines[*index];
        progress.get(&machine.member.address).is_some_and(|before| !is_rebuilt(machine, before))
    };
    let mut order: Vec<_> = (0..layout.machines.len()).filter(to_do).collect();
    order.sort_by_key(|index| {
        let machine @ Machine { member, .. } = &layout.machines[*index];
        let ready = !member.is_node() || live.nodes.get(&member.node).is_some_and(|live| live.node.ready);
        let voting = !layout.runs_etcd(member) || etcd.is_healthy_at(member.ip());
        (machine.has_joined() && machine.unjoin.is_none(), ready && voting, member.role == Role::Worker)
    });
    if let Some(first) =
        order.iter().map(|index| &layout.machines[*index].member).find(|member| layout.runs_etcd(member))
    {
        etcd.check(&Reshuffle { first_out: vec![first.ip()], joining: 1, last_out: Vec::new() })?;
    }
    Ok(order)
}

fn add_steps(route: &mut Route, progress: &Progress, order: Vec<usize>, batch: usize) -> Result<()> {
    route.amid_working_nodes = true;
    let sites = route.sites;
    let path = |site: &Site| {
        Path::Known(progress[&site.member().address].segment.clone().unwrap_or(labels::NO_SEGMENT.into()))
    };
    // One may have joined just before the last attempt stopped.
    let mut after = Vec::new();
    for site in sites
        .iter()
        .filter(|site| progress.get(&site.member().address).is_some_and(|before| is_rebuilt(site.machine(), before)))
    {
        after.extend(bring_in(route, site, site.machine(), path(site), Vec::new())?);
    }

    let are_workers = |a: &usize, b: &usize| [a, b].iter().all(|index| sites[**index].member().role == Role::Worker);
    let batches: Vec<_> = order.chunk_by(are_workers).flat_map(|run| run.chunks(batch)).collect();
    let is_down = |index: &usize| {
        route.live.and_then(|live| live.nodes.get(&sites[*index].member().node)).is_none_or(|live| !live.node.ready)
    };
    let down: Vec<_> = order.iter().copied().filter(is_down).collect();
    for (turn, batch) in batches.iter().enumerate() {
        let still_down = batches[turn..].concat().into_iter().filter(|index| down.contains(index));
        let spared = still_down.chain(batch.iter().copied()).collect();
        // Waiting for the cluster's health would keep out a machine that it needs for that.
        let is_in_service = |index: &usize| {
            let machine = sites[*index].machine();
            machine.has_joined() && machine.unjoin.is_none() && !(down.contains(index) && machine.member.is_node())
        };
        if batch.iter().all(is_in_service) {
            after = check_health(route, turn, spared, after);
        }
        let mut ends = Vec::new();
        for site in batch.iter().map(|index| &sites[*index]) {
            let gone = take_out(route, site, !down.contains(&site.index), after.clone());
            let fresh = Machine { facts: site.machine().facts.after_reset(), ..site.machine().clone() };
            ends.extend(bring_in(route, site, &fresh, path(site), vec![gone])?);
        }
        after = ends;
    }
    if !batches.is_empty() {
        check_health(route, batches.len(), Vec::new(), after);
    }
    Ok(())
}

fn check_health(route: &mut Route, turn: usize, spared: Vec<usize>, after: Vec<String>) -> Vec<String> {
    let step =
        route.sites[0].cluster_step(&format!("health-{turn}"), "Check the cluster's health", 3, move |site, step| {
            health::await_health(site, step, spared.clone(), false)
        });
    let key = step.key().to_owned();
    route.graph.add(&route.layout().name, step, after, when(true, Action::Wait, "Check the cluster's health"));
    vec![key]
}

/// Returns the last step.
fn take_out(route: &mut Route, site: &Site, is_ready: bool, after: Vec<String>) -> String {
    let member = site.member();
    let (step, summary) = departure::drain_step(site, member, "drain");
    route.add(site, step, after, when(is_ready && site.machine().facts.is_member(), Action::Change, summary));
    let (step, summary) = departure::etcd_step(site, member);
    route.add(site, step, [site.key("drain")], when(route.layout().runs_etcd(member), Action::Remove, summary));
    let (step, summary) = departure::reset_step(site, member);
    route.add(site, step, [site.key("etcd")], when(true, Action::Remove, summary));
    let step = site.wait_step("leave", "Delete the Node", 1, async |site: Site, _| {
        site.api().await?.remove_node_and_its_pods(&site.member().node).await
    });
    let summary = format!("Delete the Node {}, with any labels and taints that its pool does not give", member.node);
    route.add(site, step, [site.key("reset")], when(member.is_node(), Action::Remove, summary));
    site.key("leave")
}

/// Returns the steps that end it.
fn bring_in(route: &mut Route, site: &Site, machine: &Machine, path: Path, after: Vec<String>) -> Result<Vec<String>> {
    route.prepare(site, machine, after)?;
    route.enter_external_etcd(site, machine);
    if !machine.member.is_node() {
        return Ok(vec![site.key("etcd-join")]);
    }
    route.enter(site, machine);
    let mut ends = route.put_in_service(site, machine, path);
    if machine.member.is_control_plane() {
        route.schedule_backups(site, machine, ends.clone())?;
        ends.push(site.key("backups"));
    }
    Ok(ends)
}
