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
/// Its input ends when Slipway does. It then interrupts the program `$1`, and gives that a minute.
#[cfg(unix)]
const GUARD: &str = r#"read -r _
kill -s INT "$1" || exit
left=60
while kill -s 0 "$1"; do
    [ $((left -= 1)) -ge 0 ] || { kill -s KILL -- "-$1"; exit; }
    sleep 1
done"#;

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
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(!cfg!(unix)).spawn()?;
        let guard = match guard(&child) {
            Ok(guard) => guard,
            Err(error) => return child.kill().await.and(Err(error)),
        };
        let (sender, mut lines) = mpsc::channel(LINES_HELD);
        let ended = self.0.spawn(async move {
            let status = watch(child, sender).await;
            if let Some(mut guard) = guard {
                let _ = guard.kill().await;
            }
            status
        });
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

/// Stops the program in good order if Slipway crashes. It holds the program's pipes open, as its own output: Terraform
/// would die of its next line, with its state unsaved and locked.
#[cfg(unix)]
fn guard(child: &Child) -> io::Result<Option<Child>> {
    use std::os::fd::AsFd;

    let (Some(id), Some(stdout), Some(stderr)) = (child.id(), &child.stdout, &child.stderr) else { return Ok(None) };
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", GUARD, "guard"]).arg(id.to_string()).process_group(0).stdin(Stdio::piped());
    shell.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    shell.stdout(stdout.as_fd().try_clone_to_owned()?).stderr(stderr.as_fd().try_clone_to_owned()?);
    shell.spawn().map(Some)
}

#[cfg(not(unix))]
fn guard(_: &Child) -> io::Result<Option<Child>> {
    Ok(None)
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
