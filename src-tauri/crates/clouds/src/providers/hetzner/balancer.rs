//! The balancer in front of the API. It cannot filter, so it names each client to the control planes, which do.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use slipway_model::{Error, ErrorCode, Result};

use super::{
    api::{Project, number},
    catalogue::balancer_type,
    listing::Resource,
    parts::{BALANCER, SERVER, settle},
};
use crate::{API_PORT, Found, Order, PROXIED_API_PORT, Progress, Site, http::poll};

pub async fn request(project: &Project, site: &Site) -> Result<Value> {
    let smallest = balancer_type(project, &site.region).await?.ok_or_else(|| {
        Error::new(ErrorCode::Unsupported, format!("Hetzner sells no load balancer in {}.", site.region))
            .remedy("Choose another region.")
    })?;
    Ok(json!({
        "load_balancer_type": smallest.name,
        "location": site.region,
        "services": [{
            "protocol": "tcp",
            "listen_port": API_PORT,
            "destination_port": PROXIED_API_PORT,
            "proxyprotocol": true,
            "health_check": {"protocol": "tcp", "port": PROXIED_API_PORT, "interval": 5, "timeout": 3, "retries": 2},
        }],
    }))
}

pub async fn complete(project: &Project, order: &Order<'_>, found: Found) -> Result<Found> {
    let found = &found;
    settle(project, order, found).await?;
    poll(&format!("the address of {}", found.name), order.progress, || async move {
        let now = project.one::<Resource>(BALANCER, &found.id).await?.found(BALANCER, &found.cluster);
        Ok(now.public.is_some().then_some(now))
    })
    .await
}

pub async fn aim(
    project: &Project,
    made: &BTreeMap<String, Found>,
    machines: &[BTreeMap<String, Found>],
    progress: Progress<'_>,
) -> Result<()> {
    let Found { id, name, .. } = made.get(BALANCER.id).ok_or_else(|| Error::internal("There is no balancer yet."))?;
    let doing = format!("change the targets of {name}");
    project.wait(&doing, project.running(BALANCER, id).await?, progress).await?;
    let targets = project.one::<Resource>(BALANCER, id).await?.targets;
    let present: BTreeSet<u64> = targets.iter().filter_map(|target| Some(target.server.as_ref()?.id)).collect();
    let servers = machines.iter().filter_map(|parts| parts.get(SERVER.id));
    let wanted = servers.map(|server| number(&server.id)).collect::<Result<BTreeSet<_>>>()?;
    for server in wanted.difference(&present) {
        let target = json!({"type": "server", "server": {"id": server}, "use_private_ip": true});
        project.act(&doing, (BALANCER, id, "add_target"), Some(target), progress).await?;
    }
    for server in present.difference(&wanted) {
        let target = json!({"type": "server", "server": {"id": server}});
        project.act(&doing, (BALANCER, id, "remove_target"), Some(target), progress).await?;
    }
    Ok(())
}
