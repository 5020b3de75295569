//! Runs a long program, passes on what it prints, and lets it tidy up when its step is stopped.

use std::{io, process::Stdio, time::Duration};

use tokio::{
    io::{AsyncBufReadExt, AsyncRead, BufReader},
    process::{Child, Command},
    sync::mpsc,
    time::timeout,
};
use tokio_util::task::TaskTracker;

/// Below the ten seconds for which the engine waits for a step to tidy up.
const GRACE: Duration = Duration::from_secs(8);
const LINES_HELD: usize = 256;

pub enum Printed {
    Output(String),
    Diagnostic(String),
}

/// One for each step, whose `on_stop` awaits [`Supervisor::stopped`].
#[derive(Clone, Default)]
pub struct Supervisor(TaskTracker);

impl Supervisor {
    /// Returns the exit status. Dropping the future interrupts the program, and kills it if it does not end in time.
    pub async fn run(&self, mut command: Command, mut each_line: impl FnMut(Printed) + Send) -> io::Result<u32> {
        // Out of the terminal's reach: Terraform takes a second interrupt as an order to drop its state.
        #[cfg(unix)]
        command.process_group(0);
        let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true).spawn()?;
        let (sender, mut lines) = mpsc::channel(LINES_HELD);
        let ended = self.0.spawn(watch(child, sender));
        while let Some(line) = lines.recv().await {
            each_line(line);
        }
        ended.await.map_err(io::Error::other)?
    }

    /// Returns once no program is left running.
    pub async fn stopped(&self) {
        self.0.close();
        self.0.wait().await;
    }
}

async fn watch(mut child: Child, lines: mpsc::Sender<Printed>) -> io::Result<u32> {
    let (id, stdout, stderr) = (child.id(), child.stdout.take(), child.stderr.take());
    let (output, diagnostics) =
        (pass_on(stdout, &lines, Printed::Output), pass_on(stderr, &lines, Printed::Diagnostic));
    let mut ended = std::pin::pin!(async { tokio::join!(child.wait(), output, diagnostics).0 });
    tokio::select! {
        status = &mut ended => return Ok(status?.code().map_or(1, |code| code as u32)),
        () = lines.closed() => {}
    }
    if let Some(id) = id.filter(|_| cfg!(unix)) {
        signal(format!("kill -s INT {id}")).await;
        if timeout(GRACE, ended).await.is_err() {
            signal(format!("kill -s KILL -- -{id}")).await;
        }
    }
    Err(io::ErrorKind::Interrupted.into())
}

/// Reads to the end even if nobody listens, since a program dies of a closed pipe.
async fn pass_on(stream: Option<impl AsyncRead + Unpin>, lines: &mpsc::Sender<Printed>, kind: fn(String) -> Printed) {
    let Some(stream) = stream else { return };
    let mut segments = BufReader::new(stream).split(b'\n');
    while let Ok(Some(bytes)) = segments.next_segment().await {
        let line = String::from_utf8_lossy(&bytes).trim_end_matches('\r').to_owned();
        let _ = lines.send(kind(line)).await;
    }
}

async fn signal(line: String) {
    let _ = Command::new("/bin/sh").arg("-c").arg(line).stderr(Stdio::null()).status().await;
}
