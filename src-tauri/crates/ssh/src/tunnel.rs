//! A port on this computer's loopback that leads to a port on a machine's.

use std::net::Ipv4Addr;
use std::time::Duration;

use slipway_model::{Error, ErrorCode, Result};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio_util::task::AbortOnDropHandle;

use crate::Session;
use crate::connection::forwarding_forbidden;

/// Dropping it closes the port and every connection through it.
#[derive(Debug)]
pub struct Tunnel {
    port: u16,
    _serving: AbortOnDropHandle<()>,
}

impl Tunnel {
    pub(crate) async fn open(session: Session, local_port: u16, remote_port: u16) -> Result<Self> {
        if !session.can_forward(remote_port).await? {
            return Err(forwarding_forbidden(&session.machine.connection.hop));
        }
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, local_port)).await.map_err(|error| {
            Error::new(ErrorCode::Conflict, format!("The tunnel cannot listen on this port: {error}."))
                .about(format!("127.0.0.1:{local_port}"))
                .remedy("Stop the program that holds it, which may be another tunnel.")
        })?;
        let port = listener.local_addr().map_err(Error::internal)?.port();
        Ok(Self { port, _serving: AbortOnDropHandle::new(tokio::spawn(serve(listener, session, remote_port))) })
    }

    pub fn port(&self) -> u16 {
        self.port
    }
}

async fn serve(listener: TcpListener, session: Session, remote_port: u16) {
    let mut carriers = JoinSet::new();
    loop {
        match listener.accept().await {
            Ok((local, _)) => {
                let session = session.clone();
                carriers.spawn(async move {
                    if let Err(error) = carry(local, &session, remote_port).await {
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

async fn carry(mut local: TcpStream, session: &Session, port: u16) -> Result<(), Box<dyn std::error::Error>> {
    local.set_nodelay(true)?;
    let mut remote = session.forward(port).await?.map_err(russh::Error::ChannelOpenFailure)?;
    tokio::io::copy_bidirectional(&mut local, &mut remote).await?;
    Ok(())
}
