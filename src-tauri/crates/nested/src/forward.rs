//! A port on this computer's loopback that leads to a tenant's API server, through the host's API.

use std::{net::Ipv4Addr, sync::Arc, time::Duration};

use k8s_openapi::api::core::v1::Pod;
use slipway_backends::Context;
use slipway_model::{ClusterRecord, Error, ErrorCode, Result, deepest_cause};
use slipway_ssh::Tunnel;
use tokio::{
    net::{TcpListener, TcpStream},
    task::JoinSet,
};

use crate::{
    design::{API_PORT, Component},
    host::{is_ready, name_of},
    work::Work,
};

/// Port 0 stands for any that is free.
pub async fn open(context: &Context, record: &ClusterRecord, port: u16) -> Result<Tunnel> {
    let work = Work::open(context, record).await?;
    // A caller would otherwise learn only that its connection was closed.
    serving_pod(&work).await?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(|error| {
        Error::new(ErrorCode::Conflict, format!("The tunnel cannot listen on this port: {error}."))
            .about(format!("127.0.0.1:{port}"))
            .remedy("Stop the program that holds it, which may be another tunnel.")
    })?;
    let port = listener.local_addr().map_err(Error::internal)?.port();
    Ok(Tunnel::served_by(port, serve(listener, work)))
}

async fn serving_pod(work: &Work) -> Result<String> {
    let pods = work.host.pods(work.design.root(), &Component::ApiServer.selector()).await?;
    pods.iter().find(|pod| is_ready(pod)).map(|pod| name_of(pod).to_owned()).ok_or_else(|| {
        Error::new(ErrorCode::Unreachable, format!("None of its API servers is ready in {}.", work.host.name()))
            .about(&work.design.name)
            .remedy("Apply its profile, which tells what they lack.")
            .transient()
    })
}

async fn serve(listener: TcpListener, work: Arc<Work>) {
    let mut carriers = JoinSet::new();
    loop {
        match listener.accept().await {
            Ok((local, _)) => {
                let work = work.clone();
                carriers.spawn(async move {
                    if let Err(error) = carry(local, &work).await {
                        tracing::debug!(%error, "a forwarded connection ended");
                    }
                });
            }
            // Out of file descriptors, most likely, which passes.
            Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
        }
        while carriers.try_join_next().is_some() {}
    }
}

/// The pod is chosen for each connection, so the port outlives a restart of the API servers.
async fn carry(mut local: TcpStream, work: &Work) -> Result<()> {
    let pod = serving_pod(work).await?;
    // It holds the route to the host open.
    let api = work.host.api().await?;
    let pods = kube::Api::<Pod>::namespaced(api.client(), work.design.root());
    let mut forwarder = pods.portforward(&pod, &[API_PORT]).await.map_err(|error| broken(&error))?;
    let mut remote = forwarder.take_stream(API_PORT).ok_or_else(|| Error::internal("The port was not forwarded."))?;
    local.set_nodelay(true).map_err(|error| broken(&error))?;
    let carried = tokio::io::copy_bidirectional(&mut local, &mut remote).await;
    forwarder.abort();
    carried.map(drop).map_err(|error| broken(&error))
}

fn broken(error: &dyn std::error::Error) -> Error {
    Error::new(ErrorCode::Unreachable, deepest_cause(error))
}
