//! Scales a tenant to zero. Its data, its Services and their addresses stay; waking is the ordinary plan.

use std::sync::Arc;

use serde_json::json;
use slipway_backends::{
    Context, Planned,
    graph::{Graph, when},
};
use slipway_cluster::ObjectName;
use slipway_engine::StepContext;
use slipway_model::*;
use slipway_syncer::names::TENANT;

use crate::{
    design::{Component, Design},
    work::Work,
};

pub fn is_paused(context: &Context, record: &ClusterRecord) -> Result<bool> {
    let latest = context.store.latest_operation(&record.id)?;
    Ok(latest.is_some_and(|last| last.kind == OperationKind::Pause && last.state == OperationState::Succeeded))
}

pub fn refuse_if_paused(context: &Context, record: &ClusterRecord) -> Result<()> {
    if !is_paused(context, record)? {
        return Ok(());
    }
    let name = &record.profile.name;
    Err(Error::new(ErrorCode::NotFound, PAUSED).about(name).remedy(format!("Wake it with `slipway wake {name}`.")))
}

fn copies(design: &Design) -> String {
    format!("{TENANT}={}", design.id)
}

pub async fn plan(context: &Context, record: ClusterRecord) -> Result<Planned> {
    let (work, mut graph) = (Work::open(context, &record).await?, Graph::default());
    let design = &work.design;
    // An operation has to end for the cluster to count as paused, even if all was stopped by hand.
    let mut is_needed = !is_paused(context, &record)?;
    is_needed |= !work.host.pods(design.root(), &work.host.mark()).await?.is_empty();
    is_needed |= !work.host.pods(design.pods(), &copies(design)).await?.is_empty();

    let stopping = |component: Component| {
        let title = format!("Stop {}", component.words());
        let step = work.step(component.name(), &title, move |work, step| stop(work, component, step));
        (step, when(is_needed && design.components().contains(&component), Action::Change, title))
    };
    // The API goes before the pods, so that a syncer on some computer cannot make them again.
    let order: [(Component, &[&str]); 4] = [
        (Component::Syncer, &[]),
        (Component::ControllerManager, &[]),
        (Component::ApiServer, &["syncer", "controller-manager"]),
        (Component::Etcd, &["apiserver"]),
    ];
    for (component, after) in order {
        let (step, effects) = stopping(component);
        work.add(&mut graph, step, after, effects);
    }
    let summary = "Stop the cluster's pods. What they keep outside their claims is lost";
    let step = work.step("pods", "Stop the pods", stop_pods);
    work.add(&mut graph, step, &["apiserver"], when(is_needed, Action::Change, summary));
    Ok(Planned::new(record, OperationKind::Pause, graph))
}

async fn stop(work: Arc<Work>, component: Component, step: StepContext) -> Result<()> {
    let set = work.design.set(component);
    if work.host.own(&set).await?.is_some() {
        work.host.api().await?.amend_object(&set, &json!({"spec": {"replicas": 0}})).await?;
    }
    work.await_no_pods(work.design.root(), &component.selector(), &[], &step).await
}

async fn stop_pods(work: Arc<Work>, step: StepContext) -> Result<()> {
    let (namespace, copies) = (work.design.pods(), copies(&work.design));
    work.host.api().await?.delete_objects(&ObjectName::new("v1", "Pod", namespace, ""), &copies).await?;
    work.await_no_pods(namespace, &copies, &[], &step).await
}
