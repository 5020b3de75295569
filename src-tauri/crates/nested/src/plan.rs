//! Holds a design against what the host has, and puts the steps in order.
//!
//! Creating, changing, upgrading, renewing and waking are all this one plan.

use std::sync::Arc;

use futures::future::try_join_all;
use serde_json::{Value, json};
use slipway_backends::{
    Context, Planned, addons,
    graph::{Effects, Graph, when},
};
use slipway_cluster::ObjectName;
use slipway_engine::StepContext;
use slipway_model::{profile::TenantAccess, *};

use crate::{
    access::{self, Front},
    certificates::{self, Due},
    choose::choose,
    delete,
    design::{API_SERVICE, Component, Design},
    host::{Host, namespace},
    images, inside, remarks, render,
    rollout::{self, Standing},
    secrets::AUTHORITIES,
    work::Work,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Apply,
    Renew,
    Wake,
}

pub async fn plan(context: &Context, mut record: ClusterRecord, purpose: Purpose) -> Result<Planned> {
    let kind = match purpose {
        Purpose::Apply if record.resolved.is_null() => OperationKind::Create,
        Purpose::Apply => OperationKind::Update,
        Purpose::Renew => OperationKind::Renew,
        Purpose::Wake => OperationKind::Wake,
    };
    let host = Host::connect(context, &record).await?;
    let (design, image) = choose(context, &host, &record, purpose).await?;
    (record.kubernetes, record.resolved) = (Some(design.resolved.kubernetes.to_string()), json!(design.resolved));
    let work = Arc::new(Work { context: context.clone(), record: record.clone(), design, host });
    let design = &work.design;

    let mut graph = Graph::default();
    let front = add_ground(&mut graph, &work).await?;
    let due = add_certificates(&mut graph, &work, &front, purpose).await?;
    images::add_load(&mut graph, &work, image).await?;
    let etcd = rollout::add(&mut graph, &work, Component::Etcd, &due, &["certificates"]).await?;
    // With none to keep serving, the two start side by side.
    let before_api = if etcd == Standing::Stopped { "certificates" } else { "etcd" };
    let servers = rollout::add(&mut graph, &work, Component::ApiServer, &due, &[before_api]).await?;
    // Nothing may be newer than the API servers, and the controller manager gives up on an API that is not there yet.
    let manager = rollout::add(&mut graph, &work, Component::ControllerManager, &due, &["etcd", "apiserver"]).await?;
    let syncer = match design.syncs_in_host() {
        true => rollout::add(&mut graph, &work, Component::Syncer, &due, &["image", "etcd", "apiserver"]).await?,
        false => rollout::add_syncers_removal(&mut graph, &work).await?,
    };
    if purpose == Purpose::Apply {
        images::add_tidying(&mut graph, &work)?;
    }

    // Whatever keeps it from answering, the steps may be what mends that.
    let api = match servers {
        Standing::Stopped => None,
        _ => access::connect(context, &record).await.ok(),
    };
    let is_settled = [etcd, servers, manager, syncer].iter().all(|standing| *standing == Standing::Settled);
    inside::add_steps(&mut graph, &work, api.as_ref(), is_settled).await?;

    let mut planned = Planned::new(record, kind, graph);
    (planned.plan.choices, planned.plan.warnings) = (remarks::choices(&work), remarks::warnings(&work, kind, &due)?);
    planned.resources = delete::ledger_lines(design);
    // No Lease is taken: it would be in the tenant, whose administrators could hold it against the owner.
    if purpose != Purpose::Renew {
        let mut graph = Graph::continuing(&mut planned);
        let warnings = addons::add_steps(context, &mut graph, &work.record, api.as_ref()).await?;
        planned.plan.warnings.extend(warnings);
        (planned.steps, planned.plan.changes) = (graph.steps, graph.changes);
    }
    Ok(planned)
}

fn limit_range(design: &Design) -> ObjectName {
    ObjectName::new("v1", "LimitRange", design.pods(), render::LIMITS)
}

/// No summary names the cluster's id: an approval must hold for the next plan, in which a new cluster has another.
async fn add_ground(graph: &mut Graph, work: &Arc<Work>) -> Result<Front> {
    let (design, host) = (&work.design, &work.host);
    let service = host.own(&design.in_root("Service", API_SERVICE)).await?;
    let is_exposed_anew = host.is_outdated(&render::api_service(design)).await?;
    let exposure = match design.resolved.tenancy.access {
        TenantAccess::NodePort => "Serve the API on a node port",
        TenantAccess::LoadBalancer => "Serve the API through a balancer of the host's, which may cost money",
        TenantAccess::PortForward => "Serve the API inside the host only, to be reached by a port-forward",
    };
    let is_new = host.own(&namespace(design.root())).await?.is_none();
    let mut effects: Effects = Vec::new();
    if is_new {
        let summary = format!("Make two namespaces in {}, with Pod Security, a quota and policies", host.name());
        effects.extend([(Action::Add, summary), (Action::Add, exposure.into())]);
    } else {
        let mut groups = render::ground(design);
        let namespaces = vec![render::root_namespace(design), render::pods_namespace(design)];
        groups.insert(0, ("the namespaces and their Pod Security", namespaces));
        for (words, objects) in &groups {
            let looks: Vec<_> = objects.iter().map(|object| host.is_outdated(object)).collect();
            effects.extend(when(try_join_all(looks).await?.contains(&true), Action::Change, format!("Apply {words}")));
        }
        let is_spare = !render::has_limits(design) && host.own(&limit_range(design)).await?.is_some();
        effects.extend(when(is_spare, Action::Change, "Stop giving containers default limits"));
        effects.extend(when(is_exposed_anew, Action::Change, exposure));
    }
    work.add(graph, work.step("namespaces", "Prepare the host", apply_ground), &[], effects);

    let front = Front::of(design, service.as_ref());
    let is_known = !is_exposed_anew
        && !front.awaits_balancer
        && access::recorded_servers(&work.context, &design.id)? == front.servers();
    let step = work.step("address", "Learn the API's address", access::record_servers);
    work.add(graph, step, &["namespaces"], when(!is_known, Action::Wait, "Learn the API's address"));
    Ok(front)
}

async fn apply_ground(work: Arc<Work>, step: StepContext) -> Result<()> {
    let (design, host) = (&work.design, &work.host);
    // The Service is early, since it fails if another tenant has taken the range, and all can still be chosen again.
    for object in [render::root_namespace(design), render::api_service(design), render::pods_namespace(design)] {
        host.apply(&object, &step).await?;
    }
    let groups = render::ground(design);
    let applying: Vec<_> = groups.iter().map(|(_, objects)| apply_in_order(host, objects, &step)).collect();
    try_join_all(applying).await?;
    if !render::has_limits(design) {
        host.delete(&limit_range(design), &step).await?;
    }
    Ok(())
}

async fn apply_in_order(host: &Host, objects: &[Value], step: &StepContext) -> Result<()> {
    for object in objects {
        host.apply(object, step).await?;
    }
    Ok(())
}

async fn add_certificates(graph: &mut Graph, work: &Arc<Work>, front: &Front, purpose: Purpose) -> Result<Due> {
    let due = certificates::due(work, front, purpose == Purpose::Renew).await?;
    let days = work.design.certificate_days();
    let effects = if certificates::secret_of(work, AUTHORITIES).await?.is_none() {
        let summary = format!("Make three authorities, a service-account key, and certificates for {days} days");
        when(true, Action::Add, summary)
    } else {
        let mut holders: Vec<_> = due.components.iter().map(|component| component.words()).collect();
        holders.extend(due.identity.then_some("this computer"));
        let summary = format!("Issue certificates for {days} days to {}", holders.join(", "));
        when(!holders.is_empty(), Action::Change, summary)
    };
    let planned = due.clone();
    let issue = move |work, step| certificates::issue(work, planned.clone(), step);
    work.add(graph, work.step("certificates", "Issue certificates", issue), &["address"], effects);
    Ok(due)
}
