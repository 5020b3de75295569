//! A shell or a command as the login user, with or without a pseudo-terminal.

use std::sync::Arc;

use russh::client::Msg;
use russh::{ChannelMsg, ChannelWriteHalf};
use slipway_model::{ErrorCode, Result, TerminalSize};

use crate::connection::{CommandChannel, Connection};
use crate::dial::DEADLINE;
use crate::exec::signal_status;
use crate::opaque::Opaque;

#[derive(Clone, Debug, Default)]
pub struct TerminalRequest {
    /// For the login shell to read. Without one, that shell is interactive.
    pub command: Option<String>,
    /// The value of `TERM`, and the size. Without them the streams are pipes.
    pub screen: Option<(String, TerminalSize)>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Printed {
    Stdout(Vec<u8>),
    Stderr(Vec<u8>),
    /// The last of all. It is 128 plus the signal's number, if one ended the shell.
    Exit(u32),
}

/// Dropping it hangs up. While it is not read, the machine's output waits.
pub struct Terminal {
    channel: CommandChannel,
    connection: Arc<Connection>,
    status: Option<u32>,
}

/// What is sent after the terminal has ended is dropped, and [`Terminal::read`] tells why it ended.
#[derive(Clone)]
pub struct Keyboard(Opaque<ChannelWriteHalf<Msg>>);

impl Terminal {
    pub(crate) async fn open(connection: Connection, request: TerminalRequest) -> Result<Self> {
        let connection = Arc::new(connection);
        let opening = async {
            let channel = connection.open_command().await?;
            let (writer, lost) = (channel.writer.clone(), |_| connection.hop.lost());
            let mut terminal = Self { channel, connection: connection.clone(), status: None };
            if let Some((term, TerminalSize { columns, rows })) = request.screen {
                writer.request_pty(true, &term, columns.into(), rows.into(), 0, 0, &[]).await.map_err(lost)?;
                terminal.granted().await?;
            }
            match request.command {
                Some(command) => writer.exec(true, command).await.map_err(lost)?,
                None => writer.request_shell(true).await.map_err(lost)?,
            }
            terminal.granted().await.map(|()| terminal)
        };
        tokio::time::timeout(DEADLINE, opening).await.unwrap_or_else(|_| Err(connection.hop.lost()))
    }

    pub fn keyboard(&self) -> Keyboard {
        Keyboard(self.channel.writer.clone().into())
    }

    /// Safe to cancel.
    pub async fn read(&mut self) -> Result<Printed> {
        loop {
            match self.channel.reader.wait().await {
                Some(ChannelMsg::Data { data }) => return Ok(Printed::Stdout(data.to_vec())),
                Some(ChannelMsg::ExtendedData { data, .. }) => return Ok(Printed::Stderr(data.to_vec())),
                Some(ChannelMsg::ExitStatus { exit_status }) => self.status = Some(exit_status),
                Some(ChannelMsg::ExitSignal { signal_name, .. }) => self.status = Some(signal_status(&signal_name)),
                Some(ChannelMsg::Close) | None => {
                    return self.status.map(Printed::Exit).ok_or_else(|| self.connection.hop.lost());
                }
                Some(_) => {}
            }
        }
    }

    async fn granted(&mut self) -> Result<()> {
        let hop = &self.connection.hop;
        loop {
            match self.channel.reader.wait().await {
                Some(ChannelMsg::Success) => return Ok(()),
                Some(ChannelMsg::Failure) => {
                    return Err(hop
                        .error(ErrorCode::Forbidden, "The machine's sshd refuses to open a terminal.")
                        .remedy("Check PermitTTY in its sshd_config, and the key's options in authorized_keys."));
                }
                Some(ChannelMsg::Close) | None => return Err(hop.lost()),
                Some(_) => {}
            }
        }
    }
}

impl Keyboard {
    /// Waits while the machine is not reading.
    pub async fn send(&self, bytes: Vec<u8>) {
        let _ = self.0.data_bytes(bytes).await;
    }

    pub async fn resize(&self, TerminalSize { columns, rows }: TerminalSize) {
        let _ = self.0.window_change(columns.into(), rows.into(), 0, 0).await;
    }

    pub async fn end(&self) {
        let _ = self.0.eof().await;
    }
}
