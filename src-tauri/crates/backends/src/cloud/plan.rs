//! An operation on clouds runs in stages, because the kubeadm backend plans by looking at machines.
//!
//! A stage either makes what is missing, or brings the cluster into line and deletes the machines that have left. Its
//! last step plans the next. The first plan foretells the later stages, and none may remove what it did not name.

use std::{collections::HashSet, sync::Arc, time::Duration};

use futures::{FutureExt, future::BoxFuture};
use slipway_engine::{Step, StepContext};
use slipway_model::*;

use super::{
    books::Server,
    boot, controller,
    estate::{Berth, Estate, Rotation},
    foretelling::{foretell, preview},
    hosts, price, remarks,
    roster::Fate,
    spanning, steps,
};
use crate::{
    Context, Lease, Planned, addons, choice,
    graph::{Graph, when},
    kubeadm::{self, layout::Member},
};

/// What later stages may do.
#[derive(Clone)]
struct Mandate {
    record: ClusterRecord,
    batch: Option<u16>,
    /// The machines and sites that were to lose something.
    losing: Arc<std::sync::OnceLock<HashSet<String>>>,
}

pub async fn plan(context: &Context, record: ClusterRecord) -> Result<Planned> {
    plan_with(context, record, Rotation::default()).await
}

pub(super) async fn plan_with(context: &Context, record: ClusterRecord, rotation: Rotation) -> Result<Planned> {
    let context = &Context { passphrases: context.passphrases.copy().into(), ..context.clone() };
    let mandate = Mandate { record: record.clone(), batch: rotation.batch, losing: Arc::default() };
    let estate = Estate::observe(context, &record, &rotation).await?;
    spanning::check(&record.profile, &estate.network)?;
    let has_balancer = estate.yards.iter().find(|yard| yard.place.site.balancer).map(|yard| yard.place.key());
    let (planned, estimate, namesakes) = tokio::join!(
        stage(context, &estate, &mandate, true),
        price::of(context, &record.profile, has_balancer),
        remarks::namesakes(&estate)
    );
    let mut planned = planned?;
    foretell(&mut planned.plan, &estate);
    let removals = planned.plan.changes.iter().filter(|change| change.action == Action::Remove);
    mandate.losing.get_or_init(|| removals.map(|change| change.subject.clone()).collect());
    if record.resolved.is_null() {
        planned.plan.choices.retain(|choice| choice.topic != "Pod network");
        planned.plan.choices.push(choice("Pod network", spanning::words(&record.profile, &estate.network)));
    }
    planned.plan.choices.extend(remarks::choices(&estate));
    let has_own_hosts = record.profile.hosts().next().is_some() || !hosts::own_members(context, &record)?.is_empty();
    planned.plan.warnings.extend(remarks::warnings(&record.profile, &estate, has_own_hosts));
    planned.plan.warnings.extend(namesakes);
    for yard in &estate.abandoned {
        planned.plan.left.extend(yard.strays().map(|found| yard.leftover(found)).collect::<Result<Vec<_>>>()?);
    }
    planned.plan.estimate = Some(estimate).filter(|estimate| !estimate.items.is_empty());
    Ok(planned)
}

async fn stage(context: &Context, estate: &Estate, mandate: &Mandate, is_first: bool) -> Result<Planned> {
    let is_needed = |berth: &&Berth| berth.state.stopped && berth.fate != Fate::Leaves;
    Error::all(estate.berths.iter().filter(is_needed).map(|berth| {
        let (cluster, role) = (&mandate.record.profile.name, berth.state.role);
        let remedy = match role != Role::Worker && mandate.record.profile.count(role) == 1 {
            true => "Start it. If it is beyond repair, delete it at the provider, apply, and restore a backup.".into(),
            false => format!("Start it, or replace it: `slipway rotate {cluster} --only {}`.", berth.name()),
        };
        Error::new(ErrorCode::Unreachable, "It is switched off.").about(berth.name()).remedy(remedy)
    }))?;
    let mut graph = Graph::default();
    add_making(&mut graph, context, estate, &mandate.record);
    let mut planned = match graph.steps.is_empty() {
        true => building(context, estate, mandate).await?,
        false => making(context, estate, mandate, graph, is_first).await?,
    };
    planned.record.profile = mandate.record.profile.clone();
    planned.resources.clone_from(&estate.news);
    Ok(planned)
}

fn add_making(graph: &mut Graph, context: &Context, estate: &Estate, record: &ClusterRecord) {
    let (name, owned, id) = (&record.profile.name, context.clone(), record.id.clone());
    let step = Step::new(name, "ssh-key", "Make the cluster's SSH key", move |_| {
        let (context, id) = (owned.clone(), id.clone());
        async move { boot::make_key(&context, &id).await }
    });
    let (key, is_new) = (
        step.key().to_owned(),
        estate.yards.iter().chain(&estate.abandoned).all(|yard| yard.ledger.lines().is_empty()),
    );
    let needed = is_new && !estate.yards.is_empty();
    graph.add(
        name,
        step,
        [],
        when(needed, Action::Add, "Make an SSH key for this cluster alone, and keep it sealed on this computer"),
    );
    // Those that never came to anything may hold the quota that their successors need.
    let unused =
        estate.with_fate(Fate::Leaves).filter(|berth| !berth.state.claimed && !berth.server.machine.is_control_plane());
    let mut after: Vec<_> =
        unused.map(|berth| steps::add_termination(graph, &berth.yard, &berth.server, Vec::new())).collect();
    after.push(key);
    for yard in &estate.yards {
        let after = steps::add_site(graph, yard, after.clone());
        for berth in estate.berths.iter().filter(|berth| Arc::ptr_eq(&berth.yard, yard) && berth.is_unfinished()) {
            steps::add_machine(graph, berth, after.clone());
        }
    }
}

async fn making(
    context: &Context,
    estate: &Estate,
    mandate: &Mandate,
    mut graph: Graph,
    is_first: bool,
) -> Result<Planned> {
    let mut record = mandate.record.clone();
    let exists = context.saved_identity(&record.id).await?.is_some();
    if record.resolved.is_null() {
        let request = record.profile.kubernetes.as_deref().map(str::parse).transpose()?;
        // Before any machine is paid for.
        let supply = crate::kubeadm::supply::Supply::of(context, &record.profile).await?;
        let version = match hosts::approved_release(&record) {
            Some(approved) => approved,
            None => supply.release(context, request).await?,
        };
        record.kubernetes = Some(version.to_string());
    }
    let made = graph.keys().into_iter().filter(|key| !key.ends_with("/boot")).collect();
    steps::add_aims(&mut graph, estate, made);
    add_sequel(&mut graph, context, Mandate { record: record.clone(), ..mandate.clone() });
    let mut planned = Planned::new(record, if exists { OperationKind::Update } else { OperationKind::Create }, graph);
    if is_first {
        preview(context, estate, &mut planned, exists).await?;
    }
    Ok(planned)
}

async fn building(context: &Context, estate: &Estate, mandate: &Mandate) -> Result<Planned> {
    let mut planned = kubeadm::plan(context, hosts::expanded(&mandate.record, estate)?).await?;
    let names: HashSet<_> = estate.berths.iter().map(Berth::name).collect();
    planned.plan.left.retain(|left| !names.contains(&*left.subject));
    let mut graph = Graph::continuing(&mut planned);
    let built = graph.keys();
    controller::add_step(&mut graph, estate, &planned.record)?;
    let api = planned.lease.as_ref().and_then(Lease::api);
    // In the expanded profile, the cloud's machines look like the user's own.
    let as_written = ClusterRecord { profile: mandate.record.profile.clone(), ..planned.record.clone() };
    planned.plan.warnings.extend(addons::add_steps(context, &mut graph, &as_written, api.as_ref()).await?);
    let mut done = vec![add_joined(&mut graph, context, estate, &planned.record, built)];
    // Clients are turned away from a control plane as it begins to leave.
    done.extend(steps::add_aims(&mut graph, estate, Vec::new()));
    let gone: Vec<_> = estate
        .with_fate(Fate::Leaves)
        .map(|berth| steps::add_termination(&mut graph, &berth.yard, &berth.server, done.clone()))
        .collect();
    done.extend(gone);
    if estate.with_fate(Fate::LeavesLater).next().is_some() {
        add_sequel(&mut graph, context, mandate.clone());
    } else {
        for yard in &estate.yards {
            steps::add_removals(&mut graph, yard, steps::needless(yard, false), done.clone())?;
        }
        estate.abandoned.iter().try_for_each(|yard| steps::add_abandonment(&mut graph, yard, done.clone()))?;
        let is_leaving =
            |member: &Member| mandate.record.profile.hosts().all(|(_, host)| host.address != member.address);
        let peers_leave = (estate.network.over_internet && estate.with_fate(Fate::Leaves).next().is_some())
            || !estate.abandoned.is_empty()
            || hosts::own_members(context, &mandate.record)?.iter().any(is_leaving);
        // The firewalls close behind them.
        if peers_leave && !estate.yards.is_empty() {
            add_sequel(&mut graph, context, mandate.clone());
        }
    }
    (planned.steps, planned.plan.changes) = (graph.steps, graph.changes);
    Ok(planned)
}

/// Returns its key.
fn add_joined(
    graph: &mut Graph,
    context: &Context,
    estate: &Estate,
    record: &ClusterRecord,
    after: Vec<String>,
) -> String {
    let new = estate.berths.iter().filter(|berth| berth.fate != Fate::Leaves && !berth.server.joined);
    let servers: Vec<_> = new.map(|berth| Server { joined: true, ..berth.server.clone() }.resource()).collect();
    let needed = !servers.is_empty() || estate.with_fate(Fate::Leaves).next().is_some();
    let (store, id, lane) = (context.store.clone(), record.id.clone(), &record.profile.name);
    let step = Step::new(lane, "cloud-joined", "Record the nodes", move |_| {
        std::future::ready(store.record_resources(&id, &servers))
    });
    graph.add(lane, step, after, when(needed, Action::Wait, "Record which machines are in the cluster"));
    Step::key_of(lane, "cloud-joined")
}

fn add_sequel(graph: &mut Graph, context: &Context, mandate: Mandate) {
    let (context, lane, after) = (context.clone(), mandate.record.profile.name.clone(), graph.keys());
    let step =
        Step::new(&lane, "plan", "Look at the machines", move |step| go_on(context.clone(), mandate.clone(), step));
    let summary = "Look at the machines, and plan the steps that follow";
    graph.add(&lane, step.expect(Duration::from_secs(3)), after, when(true, Action::Wait, summary));
}

/// Boxed, because a stage holds the step that plans the next.
fn go_on(context: Context, mut mandate: Mandate, step: StepContext) -> BoxFuture<'static, Result<()>> {
    async move {
        let record = context.store.cluster(&mandate.record.profile.name)?;
        mandate.record = record.ok_or_else(|| Error::internal("The cluster's record is gone."))?;
        let estate =
            Estate::observe(&context, &mandate.record, &Rotation { retiring: Vec::new(), batch: mandate.batch })
                .await?;
        let planned = stage(&context, &estate, &mandate, false).await?;
        let is_approved = |change: &Change| mandate.losing.get().is_some_and(|losing| losing.contains(&change.subject));
        if let Some(change) =
            planned.plan.changes.iter().find(|change| change.action == Action::Remove && !is_approved(change))
        {
            let cause = format!("Going on would need a removal that was not approved: {}.", change.summary);
            return Err(Error::new(ErrorCode::PlanChanged, cause)
                .about(&change.subject)
                .remedy("Apply the profile again, and review the plan."));
        }
        planned.plan.warnings.iter().for_each(|warning| step.log(&format!("Warning: {warning}")));
        planned.plan.changes.iter().for_each(|change| step.log(&format!("{}: {}", change.subject, change.summary)));
        context.store.save_cluster(&planned.record)?;
        context.store.record_resources(&planned.record.id, &planned.resources)?;
        step.continue_with(planned.steps);
        Ok(())
    }
    .boxed()
}
