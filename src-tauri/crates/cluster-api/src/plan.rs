//! Holds the rendered objects against the management cluster's, and puts the steps in order.

use std::{sync::Arc, time::Duration};

use serde_json::{Value, json};
use slipway_backends::{
    Backend, Context, Lease, Planned, addons, choice,
    graph::{Graph, when},
    today,
};
use slipway_clouds::openstack::server_groups;
use slipway_engine::StepContext;
use slipway_model::*;

use crate::{
    ClusterApi, Design, access,
    choose::{Chosen, choose},
    compare::differs,
    kinds::{CLUSTER, OPENSTACK_CLUSTER, is_leaving},
    live::{Live, with_reason},
    management::Management,
    pools::PoolPlan,
    providers, release, render, upkeep,
    work::{Work, credentials, redact_credentials, step_with},
};

/// What a rotation adds to an apply. Whole pools need nothing here: they have new templates.
#[derive(Default)]
pub struct Rotation {
    /// The names of Machines to delete, so that their pools make others.
    pub machines: Vec<String>,
    pub batch: Option<u16>,
}

pub async fn plan(context: &Context, mut record: ClusterRecord, rotation: Rotation) -> Result<Planned> {
    let kind = if record.resolved.is_null() { OperationKind::Create } else { OperationKind::Update };
    let management = Management::connect(context, &record).await?;
    let Chosen { design, place, account, project, mut warnings } = choose(context, &record, &management).await?;
    (record.kubernetes, record.resolved) = (Some(design.kubernetes.to_string()), json!(design.resolved));
    let live = management.live().await?;
    check(context, &record, &design, &live)?;
    let work = Arc::new(Work { context: context.clone(), record: record.clone(), design, management, project });
    let design = &work.design;
    let door = access::observe(&work, &account, &mut warnings).await?;

    let mut graph = Graph::default();
    let installed = providers::add_steps(context, &mut graph, &work.management, &record.profile).await?;
    let groups = server_groups::list(&work.project, &design.site).await?;
    let grouped = upkeep::add_server_group(&mut graph, &work, &account, &groups);
    let applied = add_cluster(&mut graph, &work, &account, &live, installed).await?;
    let network = add_network(&mut graph, &work, &live, &applied);

    let mut pools = Vec::new();
    for pool in &design.profile.pools {
        pools.push(PoolPlan::observe(&work, &live, pool, &rotation).await?);
    }
    pools.sort_by_key(|plan| plan.objects.pool.role != Role::ControlPlane);
    let (control, workers) = pools.split_first().ok_or_else(|| Error::internal("The profile has no pool."))?;
    let mut ready = Vec::new();
    let control_applied = control.add_apply(&mut graph, &work, vec![applied.clone(), grouped]);
    let usable = door.add_access(&mut graph, &work, vec![network, control_applied.clone()]);
    // New nodes wait for the cloud controller. But it must not be newer than the API, nor must the workers.
    let is_upgrade =
        live.machines().iter().any(|each| each.is_control_plane() && each.version() < Some(design.kubernetes));
    let served = if is_upgrade { usable.clone() } else { door.add_controller(&mut graph, &work, vec![usable.clone()]) };
    ready.push(control.add_waits(&mut graph, &work, control_applied, &served));
    let before_workers = if is_upgrade { door.add_controller(&mut graph, &work, ready.clone()) } else { applied };
    for pool in workers {
        let applied = pool.add_apply(&mut graph, &work, vec![before_workers.clone()]);
        ready.push(pool.add_waits(&mut graph, &work, applied, &served));
    }
    let templates: Vec<_> = pools.iter().map(|pool| pool.objects.template_name.as_str()).collect();
    let removed = upkeep::add_removals(&mut graph, &work, &live, &templates, &groups, ready).await?;
    upkeep::add_autoscaler(&mut graph, &work, vec![removed.clone(), usable.clone()]).await?;
    let has_changed = pools.iter().any(PoolPlan::changes_machines);
    door.add_dns(&mut graph, &work, has_changed, vec![removed, usable]).await;

    let mut planned = Planned::new(record, kind, graph);
    warnings.extend(design.kubernetes.end_of_life_warning(today()));
    (planned.plan.warnings, planned.plan.choices) = (warnings, choices(&work));
    planned.plan.estimate = Some(ClusterApi.estimate(context, &design.profile).await?);
    planned.resources.push(place.resource());
    planned.lease = Some(Lease::observe(context, &work.record, door.api.clone(), 0).await?);
    let mut planned = addons::extend(context, planned).await?;
    let warning = metrics_warning(&planned);
    planned.plan.warnings.extend(warning);
    Ok(planned)
}

fn check(context: &Context, record: &ClusterRecord, design: &Design, live: &Live) -> Result<()> {
    let conflict = |cause: &str, remedy: &str| {
        Err(Error::new(ErrorCode::Conflict, cause).about(&record.profile.name).remedy(remedy))
    };
    match live.get(CLUSTER, design.name()) {
        // Applying would build an empty cluster, beside the machines of the old one.
        None if access::recorded_server(context, &record.id)?.is_some() => {
            conflict("The management cluster no longer has it.", "Restore its objects there, or delete it here too.")
        }
        Some(cluster) if is_leaving(cluster) => {
            conflict("The management cluster is deleting it.", "Delete it here too.")
        }
        _ => {
            live.check_not_paused(design.name())?;
            let joined = live.machines().into_iter().filter(|machine| machine.node().is_some());
            let running: Vec<_> = joined.filter_map(|machine| machine.version()).collect();
            release::check_upgrade(&running, design.kubernetes)
        }
    }
}

/// Returns the step's key.
async fn add_cluster(
    graph: &mut Graph,
    work: &Arc<Work>,
    account: &Account,
    live: &Live,
    after: Vec<String>,
) -> Result<String> {
    let (design, management, host) = (&work.design, &work.management, work.management.name());
    let (secret, network) = (credentials(&work.project, &design.site), render::openstack_cluster(design));
    let (cluster, admitted) = (render::cluster(design), design.admitted().join(", "));
    let mut effects = Vec::new();
    if live.get(CLUSTER, design.name()).is_none() {
        let own = design.site.existing.is_none().then(|| format!("a network for {}, a router, ", design.site.range));
        let summaries = [
            format!("Put the cluster's objects and the credentials of {} into a namespace of {host}", account.name),
            format!("Make {}security groups and a balancer that admits {admitted}", own.unwrap_or_default()),
        ];
        effects.extend(summaries.map(|summary| (Action::Add, summary)));
    } else {
        let summary = format!("Give {host} the current credentials of {}", account.name);
        effects.extend(when(management.is_outdated(&secret).await?, Action::Change, summary));
        let found = live.get(OPENSTACK_CLUSTER, design.name());
        if differs(&network, found) || differs(&cluster, live.get(CLUSTER, design.name())) {
            // Its webhooks say now what they would refuse.
            management.api().await?.try_object(&network, "").await?;
            let ranges = |object: &Value| object["spec"]["apiServerLoadBalancer"]["allowedCIDRs"].clone();
            let summary = match found.map(ranges) == Some(ranges(&network)) {
                true => "Bring the network's settings in line".to_owned(),
                false => format!("Admit {admitted} to the API"),
            };
            effects.push((Action::Change, summary));
        }
    }
    let shared = (work.clone(), vec![render::namespace(design), secret, network, cluster]);
    let step = step_with(&shared, work.lane(), "cluster", "Apply the cluster", |(work, objects), step| async move {
        redact_credentials(&work.project, &work.design.site, &step);
        work.management.apply(&objects, &step).await?;
        check_admitted(&work).await
    });
    let key = step.key().to_owned();
    graph.add(work.lane(), step, after, effects);
    Ok(key)
}

/// The server merges this list with what others have added, so applying cannot take theirs away.
async fn check_admitted(work: &Work) -> Result<()> {
    let (live, wanted) = (work.management.live().await?, work.design.admitted());
    let found = live.get(OPENSTACK_CLUSTER, work.design.name()).unwrap_or(&Value::Null);
    let ranges = found["spec"]["apiServerLoadBalancer"]["allowedCIDRs"].as_array().into_iter().flatten();
    let others = ranges.filter_map(Value::as_str).filter(|range| wanted.iter().all(|each| each.as_str() != *range));
    Error::all(others.map(|range| {
        Error::new(ErrorCode::Conflict, format!("Someone else has admitted {range} to the API."))
            .about("network.allow")
            .remedy("List it, or take it out of the OpenStackCluster's `allowedCIDRs` in the management cluster.")
    }))
}

fn add_network(graph: &mut Graph, work: &Arc<Work>, live: &Live, applied: &str) -> String {
    let step = step_with(work, work.lane(), "network", "Wait for the network and the balancer", await_network);
    let (key, is_made) = (step.key().to_owned(), live.has_reached(work.design.name(), "infrastructureProvisioned"));
    let step = step.deadline(Duration::from_secs(30 * 60)).expect(Duration::from_secs(150));
    let effects = when(!is_made, Action::Wait, "Wait for the network and the balancer");
    graph.add(work.lane(), step, [applied.to_owned()], effects);
    key
}

async fn await_network(work: Arc<Work>, step: StepContext) -> Result<()> {
    let name = work.design.name();
    let hindrance = |live: &Live| -> Result<Option<String>> {
        if live.has_reached(name, "infrastructureProvisioned") {
            return Ok(None);
        }
        if let Some(message) =
            live.get(OPENSTACK_CLUSTER, name).and_then(|own| own["status"]["failureMessage"].as_str())
        {
            return Err(Error::new(ErrorCode::Cloud, format!("The OpenStack provider has given up: {message}"))
                .remedy("Delete the cluster, mend the cause, and create it again."));
        }
        let cluster = live.get(CLUSTER, name).unwrap_or(&Value::Null);
        Ok(Some(with_reason("the OpenStack provider", cluster, "InfrastructureReady")))
    };
    work.management.until(&step, hindrance).await
}

fn choices(work: &Work) -> Vec<Choice> {
    let design = &work.design;
    let network = match design.site.existing_subnet(None) {
        Some(subnet) => format!("your subnet {} ({})", subnet.name, subnet.range),
        None => format!("a new one, {}", design.site.range),
    };
    let mut all = vec![
        choice("Kubernetes", design.kubernetes.to_string()),
        choice("Management cluster", work.management.name()),
        choice("Network", network),
        choice("Pod network", "cilium"),
        choice("Allowed to the API", design.admitted().join(", ")),
    ];
    all.extend(design.choices.iter().map(|(pool, chosen)| choice(&format!("Image of {pool}"), &chosen.image.title)));
    all
}

/// Nothing here approves kubelets' serving certificates, so each signs its own.
fn metrics_warning(planned: &Planned) -> Option<Error> {
    let is_installed = planned.plan.changes.iter().any(|change| change.step == "add-on metrics-server/addon");
    let listed = planned.record.profile.addons().into_iter().find(|addon| addon.name == "metrics-server");
    let option = listed.and_then(|addon| addon.options?.remove("insecureKubelets"));
    (is_installed && option != Some(Value::Bool(true))).then(|| {
        Error::new(ErrorCode::Preflight, "This cluster's kubelets sign their own certificates, which it will refuse.")
            .about("metrics-server")
            .remedy("List the add-on with the option `insecureKubelets: true`.")
    })
}
