//! Finds and runs the user's programs. An app that was started from a menu lacks the PATH of their shell.

use std::{
    env,
    ffi::OsString,
    io,
    path::{Path, PathBuf},
    process::Stdio,
    time::Duration,
};

use slipway_model::CommandOutput;
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader},
    process::{Child, Command},
    sync::OnceCell,
    time::timeout,
};

const SHELL_DEADLINE: Duration = Duration::from_secs(3);
const MAX_OUTPUT_BYTES: u64 = 16 << 20;
const MARK: &str = "slipway-path-follows";
/// Where installers put programs, for when the shell does not say. Relative ones are in the home folder.
const USUAL_FOLDERS: [&str; 11] = [
    ".local/bin",
    "bin",
    ".krew/bin",
    "go/bin",
    "google-cloud-sdk/bin",
    ".asdf/shims",
    ".local/share/mise/shims",
    "/usr/local/bin",
    "/opt/homebrew/bin",
    "/home/linuxbrew/.linuxbrew/bin",
    "/snap/bin",
];

#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    file: PathBuf,
    /// The PATH on which it finds the programs that it runs in turn.
    search: OsString,
}

/// `name` is a bare name or a full path.
pub async fn find_program(name: &str, home: Option<&Path>) -> Option<Program> {
    let own = env::var_os("PATH").unwrap_or_default();
    let find = |folders: Vec<PathBuf>| {
        // It is given credentials, so a program that merely lies in the current folder does not count.
        let search = env::join_paths(folders.into_iter().filter(|folder| folder.is_absolute())).ok()?;
        Some(Program { file: which::which_in(name, Some(&search), "/").ok()?, search })
    };
    if has_terminal()
        && let Some(program) = find(env::split_paths(&own).collect())
    {
        return Some(program);
    }
    static LOGIN_PATH: OnceCell<OsString> = OnceCell::const_new();
    let login = LOGIN_PATH.get_or_init(login_path).await;
    let usual = USUAL_FOLDERS.iter().map(|folder| home.unwrap_or(Path::new("")).join(folder));
    find(env::split_paths(&own).chain(env::split_paths(login)).chain(usual).collect())
}

impl Program {
    pub fn command(&self) -> Command {
        let mut command = detached(&self.file);
        command.env("PATH", &self.search);
        command
    }

    pub async fn run(command: Command, deadline: Duration) -> io::Result<CommandOutput> {
        Self::run_with(command, "", deadline).await
    }

    pub async fn run_with(mut command: Command, input: &str, deadline: Duration) -> io::Result<CommandOutput> {
        if !input.is_empty() {
            command.stdin(Stdio::piped());
        }
        let mut running = Running(command.stderr(Stdio::piped()).spawn()?);
        let stdin = running.0.stdin.take();
        let fed = async {
            // A program that stops reading says why itself.
            if let Some(mut stdin) = stdin {
                let _ = stdin.write_all(input.as_bytes()).await;
            }
            Ok(())
        };
        let (stdout, stderr) = (read_all(running.0.stdout.take()), read_all(running.0.stderr.take()));
        let ended = timeout(deadline, async {
            let (stdout, stderr, ()) = tokio::try_join!(stdout, stderr, fed)?;
            let status = running.0.wait().await?.code().map_or(1, |code| code as u32);
            Ok(CommandOutput { status, stdout, stderr })
        });
        ended.await.map_err(|_| io::Error::other(format!("it was stopped after {} s", deadline.as_secs())))?
    }
}

async fn read_all(stream: Option<impl AsyncRead + Unpin>) -> io::Result<String> {
    let mut bytes = Vec::new();
    if let Some(stream) = stream
        && stream.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes).await? as u64 == MAX_OUTPUT_BYTES
    {
        return Err(io::Error::other(format!("it printed more than {} MiB", MAX_OUTPUT_BYTES >> 20)));
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn has_terminal() -> bool {
    cfg!(unix) && std::fs::File::open("/dev/tty").is_ok()
}

fn detached(file: &Path) -> Command {
    let mut command = Command::new(file);
    command.env_remove("SLIPWAY_PASSPHRASE").stdin(Stdio::null()).stdout(Stdio::piped()).kill_on_drop(true);
    // At a terminal it stays in Slipway's group, where Ctrl-C reaches it and it may prompt.
    #[cfg(unix)]
    if !has_terminal() {
        command.process_group(0);
    }
    // CREATE_NO_WINDOW
    #[cfg(windows)]
    command.creation_flags(0x0800_0000);
    command
}

/// If it is dropped before its end, what it has started goes with it.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(group) = self.0.id().filter(|_| cfg!(unix) && !has_terminal()) {
            let mut kill = std::process::Command::new("/bin/sh");
            let _ = kill.args(["-c", &format!("kill -s KILL -- -{group}")]).stderr(Stdio::null()).status();
        }
    }
}

/// Many set PATH only for interactive shells, and some of those start tmux and never come back. So both kinds are asked.
async fn login_path() -> OsString {
    let Some(shell) = env::var_os("SHELL").filter(|_| cfg!(unix)).map(PathBuf::from) else { return OsString::new() };
    // An interactive shell would take the terminal over, and one has set this process's PATH already.
    let interactive = async { if has_terminal() { None } else { ask_shell(&shell, &["-l", "-i", "-c"]).await } };
    let (interactive, plain) = tokio::join!(interactive, ask_shell(&shell, &["-l", "-c"]));
    interactive.or(plain).unwrap_or_default().into()
}

async fn ask_shell(shell: &Path, flags: &[&str]) -> Option<String> {
    let mut command = detached(shell);
    command.args(flags).arg(format!("echo; echo {MARK}; printenv PATH")).env("TERM", "dumb").stderr(Stdio::null());
    let mut running = Running(command.spawn().ok()?);
    let mut lines = BufReader::new(running.0.stdout.take()?.take(MAX_OUTPUT_BYTES)).split(b'\n');
    let answer = async {
        while !lines.next_segment().await.ok()??.ends_with(MARK.as_bytes()) {}
        let path = String::from_utf8(lines.next_segment().await.ok()??).ok();
        // An agent that the profile has started is the user's, and stays if the shell ends by itself.
        let _ = timeout(SHELL_DEADLINE / 10, running.0.wait()).await;
        path
    };
    timeout(SHELL_DEADLINE, answer).await.ok()?
}
