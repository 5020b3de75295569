//! Scales a tenant to zero. Its data, its Services and their addresses stay; waking is the ordinary plan.

use std::sync::Arc;

use serde_json::{Value, json};
use slipway_backends::{
    Context, Planned,
    graph::{Graph, when},
};
use slipway_cluster::ObjectName;
use slipway_engine::StepContext;
use slipway_model::*;
use slipway_syncer::names::TENANT;

use crate::{
    design::Component,
    host::{is_leaving, name_of},
    work::{Work, passing, until},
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

/// A finished one uses nothing, and has the pod's logs and an outcome that the tenant may not have heard yet.
async fn unfinished_copies(work: &Work) -> Result<Vec<Value>> {
    let mut copies = work.host.pods(work.design.pods(), &format!("{TENANT}={}", work.design.id)).await?;
    copies.retain(|pod| is_leaving(pod) || !matches!(pod["status"]["phase"].as_str(), Some("Succeeded" | "Failed")));
    Ok(copies)
}

pub async fn plan(context: &Context, record: ClusterRecord) -> Result<Planned> {
    let (work, mut graph) = (Work::open(context, &record).await?, Graph::default());
    let design = &work.design;
    // An operation has to end for the cluster to count as paused, even if all was stopped by hand.
    let mut is_needed = !is_paused(context, &record)?;
    is_needed |= !work.host.pods(design.root(), &work.host.mark()).await?.is_empty();
    is_needed |= !unfinished_copies(&work).await?.is_empty();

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
    until(&step, || async {
        let (api, pods) = (work.host.api().await?, unfinished_copies(&work).await?);
        for pod in &pods {
            if !is_leaving(pod) {
                api.delete_object(&ObjectName::new("v1", "Pod", work.design.pods(), name_of(pod))).await?;
            }
        }
        Ok(pods.first().map(|pod| passing(format!("the pod {} to stop", name_of(pod)))))
    })
    .await
}
