//! `shell`: joins this terminal, or these pipes, to a machine.

use std::{
    convert::Infallible,
    env,
    io::{self, IsTerminal, Read, Write},
    process::ExitCode,
    time::Duration,
};

use crossterm::terminal;
use slipway_model::{CommandOutput, Error, ErrorCode, Result, TerminalSize};
use slipway_ssh::{Keyboard, Printed, Terminal};
use tokio::sync::mpsc;

use crate::{
    commands::{Cli, access::terminated},
    progress::waiting,
};

const MOST_JSON_BYTES: usize = 16 << 20;
/// Asking for the size works on every system, where a signal would not.
const RESIZE_POLL: Duration = Duration::from_millis(200);
/// As a shell reports a program whose reader has gone.
const BROKEN_PIPE: u32 = 141;

/// Gives the terminal back as it was, however the shell ends.
struct RawMode;

impl RawMode {
    fn enter() -> Result<Self> {
        terminal::enable_raw_mode().map(|()| Self).map_err(Error::internal)
    }
}

impl Drop for RawMode {
    fn drop(&mut self) {
        let _ = terminal::disable_raw_mode();
    }
}

impl Cli {
    /// Exits as the shell or the command did.
    pub async fn shell(&self, name: &str, node: &str, command: &[String]) -> Result<ExitCode> {
        if self.output.json && command.is_empty() {
            return Err(Error::bad_input("A shell has no JSON.").remedy("Give a command after `--`."));
        }
        let is_interactive = !self.output.json && io::stdin().is_terminal() && io::stdout().is_terminal();
        let screen = is_interactive.then(|| (env::var("TERM").unwrap_or_else(|_| "xterm".into()), size()));
        let open = async || waiting("Logging in", self.app.terminal(name, node, command, screen.clone())).await;
        let mut terminal = self.asker.call(open).await?;
        let keyboard = terminal.keyboard();
        let _raw = is_interactive.then(RawMode::enter).transpose()?;
        let printing = async {
            if !self.output.json {
                return relay(&mut terminal).await;
            }
            let collected = collect(&mut terminal).await?;
            self.output.result(&collected, String::new).map(|_| collected.status)
        };
        let status = tokio::select! {
            status = printing => status?,
            never = send_input(&keyboard) => match never {},
            never = follow_size(&keyboard), if is_interactive => match never {},
            // Dying of the signal would leave the terminal raw.
            () = terminated(), if is_interactive => 143,
        };
        Ok(ExitCode::from(u8::try_from(status).unwrap_or(u8::MAX)))
    }
}

fn size() -> TerminalSize {
    let (columns, rows) = terminal::size().ok().filter(|(columns, _)| *columns > 0).unwrap_or((80, 24));
    TerminalSize { columns, rows }
}

async fn relay(terminal: &mut Terminal) -> Result<u32> {
    let write = |to: &mut dyn Write, bytes: &[u8]| to.write_all(bytes).and_then(|()| to.flush());
    loop {
        let written = match terminal.read().await? {
            Printed::Stdout(bytes) => write(&mut io::stdout(), &bytes),
            Printed::Stderr(bytes) => write(&mut io::stderr(), &bytes),
            Printed::Exit(status) => return Ok(status),
        };
        match written {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => return Ok(BROKEN_PIPE),
            Err(error) => {
                return Err(Error::new(ErrorCode::Storage, format!("The output could not be written: {error}.")));
            }
            Ok(()) => {}
        }
    }
}

async fn collect(terminal: &mut Terminal) -> Result<CommandOutput> {
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    while stdout.len() + stderr.len() <= MOST_JSON_BYTES {
        match terminal.read().await? {
            Printed::Stdout(bytes) => stdout.extend(bytes),
            Printed::Stderr(bytes) => stderr.extend(bytes),
            Printed::Exit(status) => {
                let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
                return Ok(CommandOutput { status, stdout, stderr });
            }
        }
    }
    let cause = format!("The command printed more than {} MiB.", MOST_JSON_BYTES >> 20);
    Err(Error::new(ErrorCode::Command, cause).remedy("Leave out --json."))
}

async fn send_input(keyboard: &Keyboard) -> Infallible {
    let (sender, mut typed) = mpsc::channel(4);
    // A read of standard input cannot be cancelled, so it has a thread that nobody waits for.
    std::thread::spawn(move || {
        let mut buffer = [0; 32 << 10];
        while let Ok(length @ 1..) = io::stdin().read(&mut buffer)
            && sender.blocking_send(buffer[..length].to_vec()).is_ok()
        {}
    });
    while let Some(bytes) = typed.recv().await {
        keyboard.send(bytes).await;
    }
    keyboard.end().await;
    std::future::pending().await
}

async fn follow_size(keyboard: &Keyboard) -> Infallible {
    let mut told = None;
    loop {
        let size = size();
        if told.replace(size) != Some(size) {
            keyboard.resize(size).await;
        }
        tokio::time::sleep(RESIZE_POLL).await;
    }
}
