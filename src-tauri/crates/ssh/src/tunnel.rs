//! A port on this computer's loopback that leads to a port on a machine's.

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use russh::{ChannelStream, client::Msg};
use slipway_model::{Error, ErrorCode, Result};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Mutex;
use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

use crate::Session;
use crate::connection::forwarding_forbidden;

const PATIENCE: Duration = Duration::from_secs(3);

/// Finds a machine that serves the port now.
pub type Reroute = Box<dyn Fn() -> BoxFuture<'static, Result<Session>> + Send + Sync>;

/// Dropping it closes the port and every connection through it.
#[derive(Debug)]
pub struct Tunnel {
    port: u16,
    _serving: AbortOnDropHandle<()>,
}

impl Tunnel {
    pub async fn open(session: Session, local_port: u16, remote_port: u16, reroute: Option<Reroute>) -> Result<Self> {
        if !session.can_forward(remote_port).await? {
            return Err(forwarding_forbidden(&session.machine.connection.hop));
        }
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, local_port)).await.map_err(|error| {
            Error::new(ErrorCode::Conflict, format!("The tunnel cannot listen on this port: {error}."))
                .about(format!("127.0.0.1:{local_port}"))
                .remedy("Stop the program that holds it, which may be another tunnel.")
        })?;
        let port = listener.local_addr().map_err(Error::internal)?.port();
        let exit = Arc::new(Exit { session: Mutex::new(session), reroute, port: remote_port });
        Ok(Self { port, _serving: AbortOnDropHandle::new(tokio::spawn(serve(listener, exit))) })
    }

    /// For a local port that `serving` leads somewhere by other means than SSH.
    pub fn served_by(port: u16, serving: impl Future<Output = ()> + Send + 'static) -> Self {
        Self { port, _serving: AbortOnDropHandle::new(tokio::spawn(serving)) }
    }

    pub fn port(&self) -> u16 {
        self.port
    }
}

/// The machine in use, and how to find another once it fails.
struct Exit {
    session: Mutex<Session>,
    reroute: Option<Reroute>,
    port: u16,
}

impl Exit {
    async fn open(&self) -> Result<ChannelStream<Msg>> {
        let forward = async |session: &Session| {
            session
                .forward(self.port)
                .await?
                .map_err(|refusal| Error::new(ErrorCode::Unreachable, format!("{refusal:?}")))
        };
        let session = self.session.lock().await.clone();
        let Some(reroute) = &self.reroute else { return forward(&session).await };
        // A machine that lost its power says nothing, and its connection takes much longer than this to be given up.
        if let Ok(Ok(stream)) = timeout(PATIENCE, forward(&session)).await {
            return Ok(stream);
        }
        let session = reroute().await?;
        *self.session.lock().await = session.clone();
        forward(&session).await
    }
}

async fn serve(listener: TcpListener, exit: Arc<Exit>) {
    let mut carriers = JoinSet::new();
    loop {
        match listener.accept().await {
            Ok((local, _)) => {
                let exit = exit.clone();
                carriers.spawn(async move {
                    if let Err(error) = carry(local, &exit).await {
                        tracing::debug!(%error, "a tunnelled connection ended");
                    }
                });
            }
            // Out of file descriptors, most likely, which passes.
            Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
        }
        while carriers.try_join_next().is_some() {}
    }
}

async fn carry(mut local: TcpStream, exit: &Exit) -> Result<(), Box<dyn std::error::Error>> {
    local.set_nodelay(true)?;
    let mut remote = exit.open().await?;
    tokio::io::copy_bidirectional(&mut local, &mut remote).await?;
    Ok(())
}
