//! The steps in the tenant itself. Its DNS is an ordinary Deployment, so an apply that ends has proved the syncer.

use std::{sync::Arc, time::Duration};

use slipway_backends::graph::{Graph, when};
use slipway_cluster::{Api, ObjectName, rollout::Hindrance};
use slipway_engine::StepContext;
use slipway_model::{Action, ErrorCode, Result};
use slipway_syncer::names::NAMESPACE;
use tokio::sync::Mutex;

use crate::{
    access,
    host::{differs, is_ready},
    render,
    work::{Work, passing, until},
};

/// `api` is `None` unless the tenant answers. `is_settled`: no component is to be started or restarted.
pub async fn add_steps(graph: &mut Graph, work: &Arc<Work>, api: Option<&Api>, is_settled: bool) -> Result<()> {
    let (mut is_outdated, mut has_nodes, mut has_dns) = (api.is_none(), false, false);
    if let Some(api) = api {
        for object in render::system(&work.design) {
            let live = api.object(&ObjectName::of(&object, "")).await?;
            // A webhook of the tenant's may refuse it, and must not be able to stop a renewal or an upgrade.
            is_outdated = is_outdated || differs(api, &object, live.as_ref()).await.unwrap_or(true);
        }
        has_nodes = is_settled && why_no_nodes(api).await?.is_none();
        has_dns = has_nodes && !is_outdated && why_no_dns(work, api).await?.is_none();
    }
    let effects = when(api.is_none() || !is_settled, Action::Wait, "Wait until this computer reaches the API");
    work.add(graph, work.step("access", "Reach the API", await_api), &["etcd", "apiserver"], effects);

    let action = if api.is_some() { Action::Change } else { Action::Add };
    let effects = when(is_outdated, action, "Apply the cluster's DNS, and the rights of shared kubeconfigs");
    work.add(graph, work.step("system", "Apply cluster DNS", apply_system), &["access"], effects);

    let step = work.step("ready", "Wait for the nodes", |work, step| await_synced(work, Awaited::Nodes, step));
    let effects = when(!has_nodes, Action::Wait, "Wait until the host's nodes appear in the cluster");
    work.add(graph, step, &["access", "syncer"], effects);

    let step = work.step("dns", "Wait for cluster DNS", |work, step| await_synced(work, Awaited::Dns, step));
    let effects = when(!has_dns, Action::Wait, "Wait until cluster DNS is available");
    work.add(graph, step.expect(Duration::from_secs(10)), &["system", "ready", "controller-manager"], effects);
    Ok(())
}

async fn await_api(work: Arc<Work>, step: StepContext) -> Result<()> {
    until(&step, || async {
        let api = access::connect(&work.context, &work.record).await.map_err(|error| {
            // A new server makes `kube-system` just after it has become ready.
            if error.code == ErrorCode::Api { error.transient() } else { error }
        })?;
        step.log(&format!("The API answers at {}.", api.server()));
        Ok(None)
    })
    .await
}

async fn apply_system(work: Arc<Work>, step: StepContext) -> Result<()> {
    let api = access::connect(&work.context, &work.record).await?;
    for object in render::system(&work.design) {
        api.put_object(&object, "").await?;
        step.log(&format!("Applied the {}.", ObjectName::of(&object, "")));
    }
    Ok(())
}

#[derive(Clone, Copy)]
enum Awaited {
    Nodes,
    Dns,
}

/// Where the host has no syncer, the app runs one beside the operation.
async fn await_synced(work: Arc<Work>, awaited: Awaited, step: StepContext) -> Result<()> {
    let api = Mutex::new(access::connect(&work.context, &work.record).await?);
    until(&step, || async {
        let mut api = api.lock().await;
        if api.is_lost() {
            *api = access::connect(&work.context, &work.record).await?;
        }
        match awaited {
            Awaited::Nodes => why_no_nodes(&api).await,
            Awaited::Dns => why_no_dns(&work, &api).await,
        }
    })
    .await
}

async fn why_no_nodes(api: &Api) -> Result<Option<Hindrance>> {
    let has_one = api.nodes().await?.iter().any(|live| live.node.ready);
    Ok((!has_one).then(|| passing("the syncer to report a node that is Ready")))
}

async fn why_no_dns(work: &Work, api: &Api) -> Result<Option<Hindrance>> {
    let deployment = ObjectName::new("apps/v1", "Deployment", "kube-system", "coredns");
    if let Some(hindrance) = api.hindrance(&deployment, None).await? {
        return Ok(Some(hindrance));
    }
    // After a pause, the tenant still says what was true before it.
    let copies = work.host.pods(work.design.pods(), &format!("k8s-app=kube-dns,{NAMESPACE}=kube-system")).await?;
    if !copies.iter().any(is_ready) {
        return Ok(Some(passing("cluster DNS to run in the host")));
    }
    Ok(api.why_no_dns().await?.map(|why| passing(format!("cluster DNS ({why})"))))
}
