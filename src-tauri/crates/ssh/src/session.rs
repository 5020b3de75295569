//! A caller's hold on one machine. It outlives its connection: what has not yet started moves to a new one.

use std::fmt;
use std::io::Read;

use futures::FutureExt;
use russh::client::Msg;
use russh::{ChannelOpenFailure, ChannelStream};
use slipway_model::{HostKey, Result, SshSettings};

use crate::connection::Refusal;
use crate::opaque::Opaque;
use crate::pool::Pooled;
use crate::root::Machine;
use crate::{Connector, Endpoints, Output};

#[derive(Clone)]
pub struct Session {
    pub(crate) connector: Connector,
    pub(crate) settings: SshSettings,
    pub(crate) machine: Opaque<Machine>,
}

impl Session {
    pub fn host_key(&self) -> &HostKey {
        &self.machine.connection.host_key
    }

    /// After `~/.ssh/config`'s HostName.
    pub fn host_name(&self) -> &str {
        &self.machine.connection.hop.host_name
    }

    pub fn is_jumped(&self) -> bool {
        self.machine.connection.hop.via.is_some()
    }

    pub fn endpoints(&self) -> Option<Endpoints> {
        self.machine.endpoints
    }

    /// Runs a bash script as root in `/`, with `LC_ALL=C`, umask 022, a fixed `PATH` and no input.
    ///
    /// The script may hold secrets: it travels on stdin, and does not run at all if it is cut short. Lines of stderr go
    /// to `log` as they come; stdout is data and is never logged. A status other than zero is not an error.
    /// Dropping the future closes the channel, but does not kill the script.
    pub async fn run(&self, script: &str, log: &(dyn Fn(&str) + Send + Sync)) -> Result<Output> {
        self.execute(script, None, log).boxed().await
    }

    /// As [`Self::run`], with the bytes of `input` as the script's standard input. sudo has its password before any is sent.
    ///
    /// If `input` fails or the connection breaks, the script sees an early end, and the caller gets an error.
    pub async fn run_with_input(
        &self,
        script: &str,
        input: &mut (dyn Read + Send),
        log: &(dyn Fn(&str) + Send + Sync),
    ) -> Result<Output> {
        self.execute(script, Some(input), log).boxed().await
    }

    async fn execute(
        &self,
        script: &str,
        source: Option<&mut (dyn Read + Send)>,
        log: &(dyn Fn(&str) + Send + Sync),
    ) -> Result<Output> {
        let mut machine = self.current().await?;
        // A peer that has rebooted is noticed only now. Nothing has run yet, so a second try is safe.
        let channel = match machine.connection.open_command().await {
            Ok(channel) => channel,
            Err(_) => {
                machine = self.current().await?;
                machine.connection.open_command().await?
            }
        };
        machine.run(channel, script, source, log).await
    }

    /// Whether sshd permits connections to a port of the machine's loopback, whether or not anything listens there.
    pub async fn can_forward(&self, port: u16) -> Result<bool> {
        Ok(!matches!(self.forward(port).boxed().await?, Err(ChannelOpenFailure::AdministrativelyProhibited)))
    }

    pub(crate) async fn forward(&self, port: u16) -> Result<Result<ChannelStream<Msg>, ChannelOpenFailure>> {
        for _ in 0..2 {
            match self.current().await?.connection.forward("127.0.0.1", port).await {
                Ok(stream) => return Ok(Ok(stream)),
                Err(Refusal::Open(reason)) => return Ok(Err(reason)),
                Err(Refusal::Lost) => {}
            }
        }
        Err(self.machine.connection.hop.lost())
    }

    async fn current(&self) -> Result<Opaque<Machine>> {
        if self.machine.is_usable() {
            return Ok(self.machine.clone());
        }
        self.connector.machine(&self.machine.connection.hop.label, &self.settings).await
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Session").field(&self.machine.connection.hop.label).finish()
    }
}
