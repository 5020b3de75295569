//! A logged-in connection, and the channels that share it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use russh::client::Msg;
use russh::{ChannelOpenFailure, ChannelReadHalf, ChannelStream, ChannelWriteHalf};
use slipway_model::{Error, ErrorCode, HostKey, Result, Secret};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::dial::Handle;
use crate::pool::Pooled;
use crate::route::Hop;

/// sshd's MaxSessions is 10 by default. It does not count forwarded connections, so neither does this.
const COMMANDS_AT_ONCE: usize = 8;
/// sshd frees a command's place a moment after its channel closes.
const FREEING_PAUSE: Duration = Duration::from_millis(40);
const FREEING_TRIES: usize = 5;

pub struct Connection {
    handle: Handle,
    pub hop: Hop,
    pub host_key: HostKey,
    pub login_password: Option<Secret>,
    /// Kept open for as long as this connection runs through it.
    jump: Option<Arc<Connection>>,
    places: Arc<Semaphore>,
    width: AtomicUsize,
    retired: AtomicBool,
}

pub enum Refusal {
    Lost,
    Open(ChannelOpenFailure),
}

impl Pooled for Connection {
    fn is_usable(&self) -> bool {
        let jump_is_usable = self.jump.as_ref().is_none_or(|jump| jump.is_usable());
        jump_is_usable && !self.handle.is_closed() && !self.retired.load(Ordering::Relaxed)
    }
}

impl Connection {
    pub fn new(
        handle: Handle,
        hop: Hop,
        host_key: HostKey,
        login_password: Option<Secret>,
        jump: Option<Arc<Self>>,
    ) -> Self {
        let (places, width) = (Arc::new(Semaphore::new(COMMANDS_AT_ONCE)), AtomicUsize::new(COMMANDS_AT_ONCE));
        Self { handle, hop, host_key, login_password, jump, places, width, retired: AtomicBool::new(false) }
    }

    /// Waits for a free place. After a failure the connection is no longer usable.
    pub async fn open_command(self: &Arc<Self>) -> Result<CommandChannel> {
        let mut tries = 0;
        while tries < FREEING_TRIES {
            let place = self.places.clone().acquire_owned().await.map_err(Error::internal)?;
            // In a task of its own, so that a channel is closed even if the caller has gone by the time it opens.
            let connection = self.clone();
            let opening = tokio::spawn(async move {
                match connection.handle.channel_open_session().await.map(russh::Channel::split) {
                    Ok((reader, writer)) => Ok(CommandChannel { reader, writer: Arc::new(writer), place: Some(place) }),
                    Err(error) => Err((connection.refusal(error), place)),
                }
            });
            match opening.await.map_err(Error::internal)? {
                Ok(channel) => return Ok(channel),
                Err((Refusal::Lost, _)) => return Err(self.hop.lost()),
                Err((Refusal::Open(_), place)) if self.narrow() => place.forget(),
                Err((Refusal::Open(_), _place)) => {
                    tries += 1;
                    tokio::time::sleep(FREEING_PAUSE).await;
                }
            }
        }
        // Abandoned commands keep their places until they end; a new connection has them all.
        self.retire();
        let error = self.hop.unreachable("The machine's sshd refuses to start a command.");
        Err(error.remedy("Check MaxSessions in its sshd_config."))
    }

    /// Connects from the far end to `host`.
    pub async fn forward(&self, host: &str, port: u16) -> Result<ChannelStream<Msg>, Refusal> {
        let channel = self.handle.channel_open_direct_tcpip(host, port.into(), "127.0.0.1", 0).await;
        channel.map(russh::Channel::into_stream).map_err(|error| self.refusal(error))
    }

    pub fn retire(&self) {
        self.retired.store(true, Ordering::Relaxed);
    }

    /// Hardened machines lower MaxSessions, and a refusal is the only way to learn of it.
    fn narrow(&self) -> bool {
        self.width.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |width| (width > 1).then(|| width - 1)).is_ok()
    }

    fn refusal(&self, error: russh::Error) -> Refusal {
        if let russh::Error::ChannelOpenFailure(reason) = error {
            return Refusal::Open(reason);
        }
        self.retire();
        Refusal::Lost
    }
}

/// Closes when dropped, which russh's own channel does not.
pub struct CommandChannel {
    pub reader: ChannelReadHalf,
    pub writer: Arc<ChannelWriteHalf<Msg>>,
    place: Option<OwnedSemaphorePermit>,
}

impl Drop for CommandChannel {
    fn drop(&mut self) {
        let (writer, place) = (self.writer.clone(), self.place.take());
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            runtime.spawn(async move {
                // It fails only if the connection has gone, and the channel with it.
                let _ = writer.close().await;
                drop(place);
            });
        }
    }
}

pub fn forwarding_forbidden(hop: &Hop) -> Error {
    hop.error(ErrorCode::Preflight, format!("The {}'s sshd does not forward connections.", hop.noun())).remedy(
        "Set `AllowTcpForwarding yes` and `DisableForwarding no` in its sshd_config, and check PermitOpen there and \
         the key's options in authorized_keys.",
    )
}
