//! Runs one command on a channel, and separates its output from whatever the login shell and sudo print first.
//!
//! The command announces itself with a random mark on both streams. Nothing marks the end, since scripts exit as they
//! please; every command line starts with `exec`, so no login shell remains to print after it.

use std::io::Read;

use russh::{ChannelMsg, Sig};
use slipway_model::{Error, ErrorCode, Result, Secret};
use tokio::sync::Notify;

use crate::connection::{CommandChannel, Connection};

/// More than this on stdout is an error, since data cut short would be misread.
pub const STDOUT_LIMIT: usize = 16 << 20;
/// [`Output::stderr`] keeps this much of the end. It is also the longest line that is logged whole.
pub const STDERR_LIMIT: usize = 64 << 10;
const PIECE: u64 = 256 << 10;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Output {
    /// 128 plus the signal's number, if one ended the script.
    pub status: u32,
    pub stdout: String,
    pub stderr: String,
}

/// A random word that is safe in any shell. The marks made from it appear in no command line, which a shell may echo.
pub struct Tag(pub String);

impl Tag {
    pub fn new() -> Self {
        Self(format!("slipway{:016x}", rand::random::<u64>()))
    }

    /// sudo's prompt. sudo prints `%%` as `%`.
    pub fn prompt(&self) -> String {
        format!("{}-%%-", self.0)
    }

    fn shown_prompt(&self) -> String {
        format!("{}-%-", self.0)
    }
}

pub struct Command<'a> {
    pub tag: &'a Tag,
    /// Must print `TAG-begin` on a line of stdout and of stderr before anything else.
    pub line: String,
    /// Sent first. The input then waits for the mark, so that sudo never reads it as a second try.
    pub password: Option<&'a Secret>,
    pub input: Secret,
}

pub enum Outcome {
    Ran(Output),
    /// sudo asked again.
    WrongPassword,
    /// With the end of what was printed instead, on one line.
    NeverBegan(String),
}

/// What `source` holds follows the command's input, as fast as the machine takes it.
pub async fn exec(
    connection: &Connection,
    mut channel: CommandChannel,
    command: Command<'_>,
    mut source: Option<&mut (dyn Read + Send)>,
    log: &(dyn Fn(&str) + Send + Sync),
) -> Result<Outcome> {
    let (hop, writer, begun) = (&connection.hop, channel.writer.clone(), Notify::new());
    let writing = async {
        writer.exec(true, command.line.as_bytes()).await?;
        if let Some(password) = command.password {
            writer.data_bytes(format!("{}\n", password.expose())).await?;
            begun.notified().await;
        }
        writer.data(command.input.expose().as_bytes()).await?;
        while let Some(piece) = source.as_mut().and_then(next_piece) {
            match piece {
                Ok(piece) => writer.data_bytes(piece).await?,
                Err(error) => return Ok::<_, russh::Error>(Some(error)),
            }
        }
        writer.eof().await.map(|()| None)
    };
    let reading = async {
        let (mut stdout, mut stderr) = (Stream::new(command.tag), Stream::new(command.tag));
        let (mut lines, mut status) = (Lines::default(), None);
        while let Some(message) = channel.reader.wait().await {
            match message {
                ChannelMsg::Data { data } => {
                    stdout.push(&data);
                    if stdout.begun {
                        begun.notify_one();
                    }
                    if stdout.bytes.len() > STDOUT_LIMIT {
                        let cause = format!("A command printed more than {} MiB.", STDOUT_LIMIT >> 20);
                        return Err(hop.error(ErrorCode::Command, cause).remedy("Ask it for less."));
                    }
                }
                ChannelMsg::ExtendedData { data, .. } => {
                    lines.push(stderr.push(&data), log);
                    stderr.keep_last(STDERR_LIMIT);
                    if !stderr.begun && stderr.text().matches(&command.tag.shown_prompt()).count() > 1 {
                        return Ok(Outcome::WrongPassword);
                    }
                }
                ChannelMsg::ExitStatus { exit_status } => status = Some(exit_status),
                ChannelMsg::ExitSignal { signal_name, .. } => status = Some(signal_status(&signal_name)),
                ChannelMsg::Failure => return Ok(Outcome::NeverBegan("sshd refused the command".to_owned())),
                ChannelMsg::Close => break,
                _ => {}
            }
        }
        lines.finish(log);
        let Some(status) = status else {
            connection.retire();
            return Err(hop.lost());
        };
        if !stdout.begun {
            let printed = format!("{}\n{}", stdout.text(), stderr.text()).replace(&command.tag.shown_prompt(), "");
            return Ok(Outcome::NeverBegan(last_lines(&printed)));
        }
        Ok(Outcome::Ran(Output { status, stdout: stdout.text(), stderr: stderr.text() }))
    };
    // A failed write means that the channel has closed, and reading finds out why.
    tokio::pin!(reading);
    tokio::select! {
        outcome = &mut reading => outcome,
        written = writing => match written {
            Ok(Some(error)) => Err(unreadable(error)),
            _ => reading.await,
        },
    }
}

fn unreadable(error: std::io::Error) -> Error {
    Error::new(ErrorCode::Storage, format!("The file can no longer be read: {error}."))
        .remedy("Put a sound copy in its place, and resume.")
}

fn next_piece(from: &mut impl Read) -> Option<std::io::Result<Vec<u8>>> {
    let mut piece = Vec::new();
    match from.take(PIECE).read_to_end(&mut piece) {
        Ok(0) => None,
        read => Some(read.map(|_| piece)),
    }
}

pub fn last_lines(text: &str) -> String {
    let lines: Vec<_> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    lines[lines.len().saturating_sub(3)..].join(" ").chars().filter(|c| !c.is_control()).take(500).collect()
}

pub fn signal_status(signal: &Sig) -> u32 {
    128 + match signal {
        Sig::HUP => 1,
        Sig::INT => 2,
        Sig::QUIT => 3,
        Sig::ABRT => 6,
        Sig::KILL => 9,
        Sig::SEGV => 11,
        Sig::PIPE => 13,
        Sig::TERM => 15,
        _ => 127,
    }
}

/// Holds the noise until the mark arrives, and the command's own bytes from then on.
struct Stream {
    mark: String,
    begun: bool,
    bytes: Vec<u8>,
}

impl Stream {
    fn new(tag: &Tag) -> Self {
        Self { mark: format!("{}-begin\n", tag.0), begun: false, bytes: Vec::new() }
    }

    /// Returns the part of `data` that is the command's own.
    fn push(&mut self, data: &[u8]) -> &[u8] {
        let known = self.bytes.len();
        self.bytes.extend_from_slice(data);
        if self.begun {
            return &self.bytes[known..];
        }
        let Some(at) = self.bytes.windows(self.mark.len()).position(|window| window == self.mark.as_bytes()) else {
            self.keep_last(STDERR_LIMIT);
            return &[];
        };
        self.begun = true;
        self.bytes.drain(..at + self.mark.len());
        &self.bytes
    }

    fn keep_last(&mut self, limit: usize) {
        self.bytes.drain(..self.bytes.len().saturating_sub(limit));
    }

    fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes).into_owned()
    }
}

/// Joins packets into lines for the log.
#[derive(Default)]
struct Lines(Vec<u8>);

impl Lines {
    fn push(&mut self, data: &[u8], log: &dyn Fn(&str)) {
        for piece in data.split_inclusive(|byte| *byte == b'\n') {
            self.0.extend(piece.iter().take(STDERR_LIMIT - self.0.len()));
            if piece.ends_with(b"\n") {
                self.finish(log);
            }
        }
    }

    fn finish(&mut self, log: &dyn Fn(&str)) {
        if !self.0.is_empty() {
            log(String::from_utf8_lossy(&self.0).trim_end_matches(['\r', '\n']));
            self.0.clear();
        }
    }
}
