//! Brings one StatefulSet of the control plane to its design. It goes by the live set alone, so a retry does the rest.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use serde_json::Value;
use slipway_backends::graph::{Graph, when};
use slipway_cluster::rollout::{Hindrance, shortfall};
use slipway_engine::StepContext;
use slipway_model::{Action, Result};

use crate::{
    certificates::{Due, secret_of},
    design::Component,
    host::{is_ready, items, name_of},
    quorum::{self, Quorum},
    release, render, secrets,
    work::{USUAL_WAIT, Work, passing, until},
};

/// How a component was found.
#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    /// It is yet to be made, or paused.
    Stopped,
    Changing,
    Settled,
}

async fn wanted(work: &Work, component: Component) -> Result<Value> {
    let stamp = secrets::stamp(secret_of(work, component.name()).await?.as_ref())?;
    Ok(render::stateful_set(&work.design, component, &stamp))
}

pub async fn add(
    graph: &mut Graph,
    work: &Arc<Work>,
    component: Component,
    due: &Due,
    after: &[&str],
) -> Result<Standing> {
    let (design, words) = (&work.design, component.words());
    let (standing, effects) = match work.host.own(&design.set(component)).await? {
        None => {
            let copies = if design.replicas(component) > 1 { ", with three replicas" } else { "" };
            (Standing::Stopped, when(true, Action::Add, format!("Run {words} in {}{copies}", work.host.name())))
        }
        Some(live) => {
            let (is_paused, release) = (live["spec"]["replicas"] == 0, design.resolved.kubernetes);
            let mut effects = when(is_paused, Action::Change, format!("Wake {words}"));
            if let Some(former) = release::of_pod(&live["spec"]["template"]).filter(|former| *former != release) {
                effects.push((Action::Change, format!("Take {words} from {former} to {release}")));
            } else if !is_paused {
                if due.components.contains(&component) {
                    effects.push((Action::Change, format!("Restart {words} with its new certificates and settings")));
                } else if work.host.is_outdated(&wanted(work, component).await?).await? {
                    effects.push((Action::Change, format!("Restart {words} with its new template")));
                } else if shortfall("StatefulSet", &live, None).is_some() {
                    effects.push((Action::Wait, format!("Wait until {words} is ready, and restart what has failed")));
                }
            }
            let running = if effects.is_empty() { Standing::Settled } else { Standing::Changing };
            (if is_paused { Standing::Stopped } else { running }, effects)
        }
    };
    let step = work.step(component.name(), &format!("Run {words}"), move |work, step| roll(work, component, step));
    work.add(graph, step.expect(Duration::from_secs(10)), after, effects);
    Ok(standing)
}

/// For a syncer that runs in the app.
pub async fn add_syncers_removal(graph: &mut Graph, work: &Arc<Work>) -> Result<Standing> {
    let name = Component::Syncer.name();
    let is_there =
        work.host.own(&work.design.set(Component::Syncer)).await?.is_some() || secret_of(work, name).await?.is_some();
    let step = work.step(name, "Stop the host's syncer", move |work, step| async move {
        work.host.delete(&work.design.set(Component::Syncer), &step).await?;
        work.await_no_pods(work.design.root(), &Component::Syncer.selector(), &[], &step).await?;
        work.host.delete(&work.design.in_root("Secret", name), &step).await
    });
    work.add(graph, step, &["namespaces"], when(is_there, Action::Change, "Stop the syncer that runs in the host"));
    Ok(if is_there { Standing::Changing } else { Standing::Settled })
}

async fn roll(work: Arc<Work>, component: Component, step: StepContext) -> Result<()> {
    work.host.apply(&wanted(&work, component).await?, &step).await?;
    if component == Component::ApiServer {
        // It stops every 20 s while etcd is away, which says nothing about it.
        let began = Instant::now();
        until(&step, || hindrance(&work, Component::Etcd, began, &step)).await?;
    }
    end_back_off(&work, component, &step).await?;
    let began = Instant::now();
    until(&step, || hindrance(&work, component, began, &step)).await
}

/// What a pod lacked may be there now, and its kubelet would wait up to five minutes to try again.
async fn end_back_off(work: &Work, component: Component, step: &StepContext) -> Result<()> {
    for pod in work.host.pods(work.design.root(), &component.selector()).await? {
        let is_held_back = items(&pod["status"]["containerStatuses"]).any(|container| {
            let reason = container["state"]["waiting"]["reason"].as_str();
            container["state"]["terminated"].is_object() || reason.is_some_and(|reason| reason.ends_with("BackOff"))
        });
        if is_held_back && !is_ready(&pod) {
            work.host.delete(&work.design.in_root("Pod", name_of(&pod)), step).await?;
        }
    }
    Ok(())
}

async fn hindrance(work: &Work, component: Component, began: Instant, step: &StepContext) -> Result<Option<Hindrance>> {
    let (api, name) = (work.host.api().await?, work.design.set(component));
    let Some(set) = api.object(&name).await?.filter(|set| set["spec"]["replicas"] != 0) else {
        return Ok(Some(passing(format!("{} to be started", component.words()))));
    };
    let Some(why) = shortfall("StatefulSet", &set, None) else { return Ok(None) };
    if set["status"]["updatedReplicas"].as_i64().unwrap_or(0) < set["status"]["replicas"].as_i64().unwrap_or(0) {
        api.unblock_stateful_set(&name).await?;
    }
    // The pods' own words take several requests, and a usual start needs none.
    if began.elapsed() < USUAL_WAIT {
        return Ok(Some(passing(format!("{} ({why})", component.words()))));
    }
    match quorum::go_on(work, component, &set, began.elapsed(), step).await? {
        Quorum::Reached => Ok(None),
        Quorum::Restarting => Ok(Some(passing(format!("the two replicas of {} that are left", component.words())))),
        Quorum::NotEnough => api.hindrance(&name, None).await,
    }
}
