//! The way from this computer to a tenant's API: directly where that works, else through the host's API.

use std::{sync::Arc, time::Duration};

use futures::future::{BoxFuture, select_ok};
use serde_json::{Value, json};
use slipway_backends::Context;
use slipway_cluster::{Api, Identity};
use slipway_engine::StepContext;
use slipway_model::{profile::TenantAccess, *};
use slipway_ssh::Tunnel;
use tokio::time::sleep;

use crate::{
    design::{API_PORT, API_SERVICE, Design},
    forward,
    host::items,
    pause::{is_paused, refuse_if_paused},
    work::{Work, passing, until},
};

/// The kind of the ledger's line that has the API's direct addresses.
const SERVERS: &str = "nested-servers";
/// Each way is tried this long after the one before, so that the same one is chosen while it works.
const STAGGER: Duration = Duration::from_millis(500);

/// Where the host serves the API, as its Service says.
pub struct Front {
    pub hosts: Vec<String>,
    port: Option<u64>,
    pub awaits_balancer: bool,
}

impl Front {
    pub fn of(design: &Design, service: Option<&Value>) -> Self {
        let (service, access) = (service.unwrap_or(&Value::Null), design.resolved.tenancy.access);
        let (hosts, port) = match access {
            TenantAccess::PortForward => (Vec::new(), None),
            TenantAccess::NodePort => {
                (design.resolved.entrances.clone(), service["spec"]["ports"][0]["nodePort"].as_u64())
            }
            TenantAccess::LoadBalancer => {
                let listed = items(&service["status"]["loadBalancer"]["ingress"]);
                let hosts = listed.filter_map(|each| each["hostname"].as_str().or(each["ip"].as_str()));
                (hosts.map(str::to_owned).collect(), Some(443))
            }
        };
        Self { awaits_balancer: access == TenantAccess::LoadBalancer && hosts.is_empty(), hosts, port }
    }

    pub fn servers(&self) -> Vec<String> {
        self.hosts.iter().filter_map(|host| Some(server_url(host, self.port?))).collect()
    }
}

fn local_url(port: u16) -> String {
    server_url("127.0.0.1", port.into())
}

pub fn recorded_servers(context: &Context, cluster_id: &str) -> Result<Vec<String>> {
    let line = context.store.resource(cluster_id, SERVERS, "")?;
    Ok(line.and_then(|line| serde_json::from_value(line.detail).ok()).unwrap_or_default())
}

pub async fn record_servers(work: Arc<Work>, step: StepContext) -> Result<()> {
    let name = work.design.in_root("Service", API_SERVICE);
    until(&step, || async {
        let front = Front::of(&work.design, work.host.own(&name).await?.as_ref());
        if front.awaits_balancer {
            return Ok(Some(passing("the host to give the API a balancer, which takes a controller for those")));
        }
        let line = Resource { kind: SERVERS.into(), name: String::new(), detail: json!(front.servers()) };
        work.context.store.record_resource(&work.design.id, &line)?;
        Ok(None)
    })
    .await
}

/// Never by the user's own front, which may lead anywhere.
pub async fn connect(context: &Context, record: &ClusterRecord) -> Result<Api> {
    refuse_if_paused(context, record)?;
    let identity = &context.identity(record).await?;
    let servers = recorded_servers(context, &record.id)?;
    let mut ways: Vec<BoxFuture<'_, Result<Api>>> = Vec::new();
    let mut delay = Duration::ZERO;
    for server in &servers {
        ways.push(Box::pin(async move {
            sleep(delay).await;
            Api::connect(server, identity, None).await
        }));
        delay += STAGGER;
    }
    ways.push(Box::pin(async move {
        sleep(delay).await;
        through_host(context, record, identity).await
    }));
    let (api, _) = select_ok(ways).await?;
    Ok(api)
}

async fn through_host(context: &Context, record: &ClusterRecord, identity: &Identity) -> Result<Api> {
    let tunnel = forward::open(context, record, 0).await?;
    let server = local_url(tunnel.port());
    Api::connect(&server, identity, Some(Arc::new(tunnel))).await
}

/// The ways that need no Slipway, the user's own front first.
fn direct_ways(context: &Context, design: &Design) -> Result<Vec<String>> {
    let own = design.api.host_and_port().map(|(host, port)| server_url(&host, port.unwrap_or(API_PORT).into()));
    Ok(own.into_iter().chain(recorded_servers(context, &design.id)?).collect())
}

async fn first_answering(servers: &[String], identity: &Identity) -> Option<String> {
    for server in servers {
        if Api::connect(server, identity, None).await.is_ok() {
            return Some(server.clone());
        }
    }
    None
}

fn direct(design: &Design, server: String) -> Access {
    Access { server, context: design.name.clone(), through_tunnel: false }
}

fn tunnelled(design: &Design) -> Access {
    Access { server: local_url(design.resolved.tunnel_port), context: design.name.clone(), through_tunnel: true }
}

pub async fn for_kubeconfig(context: &Context, record: &ClusterRecord) -> Result<Access> {
    let (design, identity) = (Design::recorded(record)?, context.identity(record).await?);
    let servers = direct_ways(context, &design)?;
    let Some(first) = servers.first().cloned() else { return Ok(tunnelled(&design)) };
    if !is_paused(context, record)? {
        if let Some(server) = first_answering(&servers, &identity).await {
            return Ok(direct(&design, server));
        }
        if through_host(context, record, &identity).await.is_ok() {
            return Ok(tunnelled(&design));
        }
    }
    // The cluster is down, so the profile has to tell.
    Ok(direct(&design, first))
}

/// For someone else's computer, which may reach what this one does not.
pub async fn for_others(context: &Context, record: &ClusterRecord) -> Result<Access> {
    let (design, identity) = (Design::recorded(record)?, context.identity(record).await?);
    let servers = direct_ways(context, &design)?;
    let answering = match design.api.address {
        Some(_) => None,
        None => first_answering(&servers, &identity).await,
    };
    let server = answering.or(servers.first().cloned()).ok_or_else(|| {
        Error::new(ErrorCode::Unsupported, "Its API is reached by a port-forward, which takes access to the host.")
            .about(&design.name)
            .remedy("Set `nested.access` to node-port or load-balancer, or give `api.address`, and apply the profile.")
    })?;
    Ok(direct(&design, server))
}

pub async fn tunnel(context: &Context, record: &ClusterRecord) -> Result<(Access, Tunnel)> {
    refuse_if_paused(context, record)?;
    let design = Design::recorded(record)?;
    Ok((tunnelled(&design), forward::open(context, record, design.resolved.tunnel_port).await?))
}
