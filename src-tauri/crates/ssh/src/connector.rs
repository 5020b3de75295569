//! The way in: hands out sessions from a pool of connections, and takes the user's answers.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use futures::FutureExt;
use futures::future::BoxFuture;
use slipway_model::{Error, ErrorCode, HostKey, Question, Result, Secret, SshSettings};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::Instant;

use crate::answers::Answers;
use crate::connection::Connection;
use crate::dial::{DEADLINE, dial};
use crate::identities::Identities;
use crate::opaque::Opaque;
use crate::pool::{Pool, Pooled};
use crate::root::Machine;
use crate::route::{self, Hop};
use crate::{Environment, Keychain, Session, Terminal, TerminalRequest, Tunnel, keys, lock};

/// sshd's MaxStartups begins to drop connections at ten that have not logged in, and others may be dialling too.
const HANDSHAKES_AT_ONCE: usize = 6;

#[derive(Clone)]
pub struct Connector {
    context: Opaque<Context>,
    machines: Opaque<Pool<(String, SshSettings), Machine>>,
    jumps: Opaque<Pool<Hop, Connection>>,
}

/// What every dial draws on.
pub(crate) struct Context {
    pub keychain: Arc<dyn Keychain>,
    pub environment: Environment,
    pub answers: Answers,
    pub accept_new_host_keys: AtomicBool,
    handshakes: Mutex<HashMap<(String, u16), Arc<Semaphore>>>,
}

impl Context {
    pub async fn handshake_turn(&self, hop: &Hop) -> Result<OwnedSemaphorePermit> {
        let new = || Arc::new(Semaphore::new(HANDSHAKES_AT_ONCE));
        let turns = lock(&self.handshakes).entry((hop.host_name.clone(), hop.port)).or_insert_with(new).clone();
        turns.acquire_owned().await.map_err(Error::internal)
    }

    /// Never replaces a pin: another key may have been pinned since this one was shown.
    pub fn pin(&self, key: &HostKey) -> Result<()> {
        let pinned = self.keychain.pinned(&key.host)?;
        match pinned.first() {
            None => self.keychain.pin(key),
            Some(_) if pinned.iter().any(|pin| pin.key == key.key) => Ok(()),
            Some(pin) => {
                let cause = format!("The host key {} is not {}, which is pinned.", key.fingerprint, pin.fingerprint);
                let host = shlex::try_quote(&key.host).unwrap_or_default();
                let remedy = format!("If the machine was reinstalled, run `slipway host-key forget {host}`.");
                Err(Error::new(ErrorCode::HostKeyChanged, cause).about(&key.host).remedy(remedy))
            }
        }
    }
}

impl Connector {
    pub fn new(keychain: Arc<dyn Keychain>, environment: Environment) -> Self {
        let (answers, handshakes) = Default::default();
        let context = Context { keychain, environment, answers, accept_new_host_keys: false.into(), handshakes };
        Self::with_empty_pool(Opaque::new(context))
    }

    fn with_empty_pool(context: Opaque<Context>) -> Self {
        Self { context, machines: Opaque::new(Pool::default()), jumps: Opaque::new(Pool::default()) }
    }

    /// From now on, pins unknown host keys without asking. Changed ones are still refused.
    pub fn accept_new_host_keys(&self) {
        self.context.accept_new_host_keys.store(true, Ordering::Relaxed);
    }

    /// Pins a host key, or keeps a password or an opened key in memory. A wrong passphrase fails here.
    pub async fn answer(&self, question: &Question, secret: Option<Secret>) -> Result<()> {
        match (question, secret) {
            (Question::HostKey(key), _) => self.context.pin(key),
            (Question::Vault { .. } | Question::BackupPassphrase { .. } | Question::PluginPath { .. }, _) => {
                Err(Error::internal("That passphrase is not an answer for SSH."))
            }
            (_, None) => Err(Error::bad_input("No answer was given.").asking(question.clone())),
            (Question::Passphrase { path }, Some(passphrase)) => {
                let path = self.context.environment.expand(path);
                let file = path.clone();
                let opening = tokio::task::spawn_blocking(move || keys::decode_file(&file, Some(&passphrase)));
                let key = opening.boxed().await.map_err(Error::internal)?.map_err(|error| match error.code {
                    ErrorCode::Unauthorised => error.asking(question.clone()),
                    _ => error,
                })?;
                self.context.answers.keep_key(path, key);
                Ok(())
            }
            (Question::Password { .. } | Question::SudoPassword { .. }, Some(password)) => {
                self.context.answers.keep_password(question, password);
                Ok(())
            }
        }
    }

    /// Returns once it has logged in and knows how to become root, so every question comes from here.
    /// There is one connection for each machine and each jump host, and a dead one is dialled again.
    pub async fn session(&self, address: &str, settings: &SshSettings) -> Result<Session> {
        let machine = self.machine(address, settings).await?;
        Ok(Session { connector: self.clone(), settings: settings.clone(), machine })
    }

    /// Logs in afresh and becomes root, neither using nor entering the pool.
    pub async fn test(&self, address: &str, settings: &SshSettings) -> Result<()> {
        Self::with_empty_pool(self.context.clone()).machine(address, settings).await.map(drop)
    }

    /// It needs no sudo. It has a connection of its own, because output that waits holds up all else on a connection.
    pub async fn terminal(&self, address: &str, settings: &SshSettings, request: TerminalRequest) -> Result<Terminal> {
        let hop = route::resolve(address, settings, &self.context.environment)?;
        Terminal::open(Self::with_empty_pool(self.context.clone()).connect(hop).await?, request).boxed().await
    }

    /// Empties the pool. Sessions that are in use keep their connections.
    pub fn drop_connections(&self) {
        self.machines.clear();
        self.jumps.clear();
    }

    /// Listens on `127.0.0.1:local_port` (0 for any), and carries each connection to the machine's own `remote_port`.
    pub async fn tunnel(
        &self,
        address: &str,
        settings: &SshSettings,
        local_port: u16,
        remote_port: u16,
    ) -> Result<Tunnel> {
        Tunnel::open(self.session(address, settings).await?, local_port, remote_port, None).await
    }

    pub(crate) fn machine(&self, address: &str, settings: &SshSettings) -> BoxFuture<'static, Result<Opaque<Machine>>> {
        let key = (address.to_owned(), settings.clone());
        let (this, (address, settings)) = (self.clone(), key.clone());
        let dialling = async move {
            let connection = this.connect(route::resolve(&address, &settings, &this.context.environment)?).await?;
            Machine::prepare(connection, settings.sudo_credential.as_deref(), &this.context).await
        };
        self.machines.get(key, dialling).map(|made| made.map(Opaque::from)).boxed()
    }

    fn connect(&self, hop: Hop) -> BoxFuture<'static, Result<Connection>> {
        let this = self.clone();
        async move {
            let mut may_redial = true;
            loop {
                // Before the clock starts, since the keyring may be waiting for the user.
                let identities = Identities::gather(&hop, &this.context).await?;
                let started = Instant::now();
                let jump = match hop.via.as_deref() {
                    Some(via) => Some(this.jumps.get(via.clone(), this.connect(via.clone())).await?),
                    None => None,
                };
                let patience = DEADLINE.saturating_sub(started.elapsed());
                match dial(&hop, identities, jump.clone(), &this.context, patience).await {
                    // A pooled jump host that has rebooted is noticed only when it is used.
                    Err(_) if may_redial && jump.is_some_and(|jump| !jump.is_usable()) => may_redial = false,
                    outcome => return outcome,
                }
            }
        }
        .boxed()
    }
}
