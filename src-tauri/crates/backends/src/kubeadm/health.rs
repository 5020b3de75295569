//! Whether a cluster is fit to have its next nodes drained.

use std::{
    collections::HashSet,
    sync::Mutex,
    time::{Duration, Instant},
};

use slipway_engine::StepContext;
use slipway_model::{Error, Result};

use super::{etcd::Etcd, membership::until, site::Site};

/// A new kubelet may restart the control plane's pods some seconds after it has reported Ready.
const STEADY_FOR: Duration = Duration::from_secs(10);

/// `spared` are the machines that come next: an interrupted upgrade may have left them down.
pub async fn await_health(site: Site, step: StepContext, spared: Vec<usize>, steady: bool) -> Result<()> {
    let last_trouble = Mutex::new(Instant::now());
    until(&step, || async {
        let trouble = trouble(&site, &spared).await;
        let mut last_trouble = last_trouble.lock().map_err(Error::internal)?;
        if trouble != Ok(None) {
            *last_trouble = Instant::now();
        }
        let unsteady =
            (steady && last_trouble.elapsed() < STEADY_FOR).then(|| "the cluster to stay healthy".to_owned());
        Ok(trouble?.or(unsteady).map_or(Ok(()), Err))
    })
    .await?;
    if site.layout().etcd.is_external() {
        until(&step, || unhealthy_member(&site, &spared)).await?;
    }
    await_leaders(&site, &step).await
}

/// A controller manager is Ready long before it leads, and until then Services keep sending to evicted pods.
pub async fn await_leaders(site: &Site, step: &StepContext) -> Result<()> {
    let before = until(step, || async { site.api().await?.leaders_last_seen().await.map(Ok) }).await?;
    until(step, || async {
        let leading =
            site.api().await?.leaders_last_seen().await?.iter().zip(&before).all(|(now, before)| now > before);
        Ok(leading.then_some(()).ok_or("the controller manager and the scheduler to have leaders".into()))
    })
    .await
}

/// A stacked one shows as its pod.
async fn unhealthy_member(site: &Site, spared: &[usize]) -> Result<Result<(), String>> {
    let layout = site.layout();
    let needed = layout
        .machines
        .iter()
        .enumerate()
        .filter(|(index, machine)| layout.is_in_etcd(machine) && !spared.contains(index));
    let needed: Vec<_> = needed.map(|(_, machine)| &machine.member).collect();
    let Some(first) = needed.first() else { return Ok(Ok(())) };
    let etcd = Etcd::look(site.context(), first).await?;
    let down = needed.iter().find(|member| !etcd.is_healthy_at(member.ip()));
    Ok(down.map_or(Ok(()), |member| Err(format!("the etcd member {} to be healthy", member.node))))
}

async fn trouble(site: &Site, spared: &[usize]) -> Result<Option<String>> {
    let api = site.api().await?;
    let nodes = api.nodes().await?;
    let ready: HashSet<_> = nodes.iter().filter(|live| live.node.ready).map(|live| &live.node.name).collect();
    for (index, machine) in site.layout().nodes().iter().enumerate() {
        let name = &machine.member.node;
        if !machine.facts.is_member() || spared.contains(&index) {
            continue;
        }
        if !ready.contains(name) {
            return Ok(Some(format!("the node {name} to be Ready")));
        }
        if machine.member.is_control_plane()
            && let Some(why) = api.why_no_control_plane(name, !site.layout().etcd.is_external()).await?
        {
            return Ok(Some(why));
        }
    }
    // The rollout cannot end while a node is down.
    if ready.len() == nodes.len() && !api.kube_proxy_is_rolled_out().await? {
        return Ok(Some("kube-proxy to be up to date on every node".into()));
    }
    Ok(api.why_no_dns().await?.map(|why| format!("CoreDNS ({why})")))
}
