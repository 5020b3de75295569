//! The real `slipway`, in folders of its own and with no terminal. It dials nothing but loopback.

mod accounts;
mod credentials;
mod editors;
#[cfg(target_os = "linux")]
mod limits;
mod operations;
mod profiles;
mod usage;

use std::{
    fs,
    net::TcpListener,
    path::PathBuf,
    process::{Command, Stdio},
};

use serde_json::Value;
use tempfile::TempDir;

const PASSPHRASE: &str = "correct horse battery";

struct Site {
    folder: TempDir,
    /// Stands in for the internet, which no test may cause a request for.
    proxy: TcpListener,
}

struct Ran {
    stdout: String,
    stderr: String,
}

impl Site {
    fn new() -> Self {
        let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
        proxy.set_nonblocking(true).unwrap();
        Self { folder: tempfile::tempdir().unwrap(), proxy }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write(&self, name: &str, content: &str) {
        fs::write(self.path(name), content).unwrap();
    }

    /// `line` is split at its blanks.
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_slipway"));
        command.args(line.split_whitespace()).current_dir(self.folder.path()).stdin(Stdio::null()).env_clear();
        command
            .env("HOME", self.folder.path())
            .env("SLIPWAY_HOME", self.path("data"))
            .env("SLIPWAY_PASSPHRASE", PASSPHRASE);
        // Without these, the user's own agent and keyring could still be found at their usual places.
        command.env("SSH_AUTH_SOCK", self.path("no-agent"));
        command.env("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}", self.path("no-bus").display()));
        command.env("HTTPS_PROXY", format!("http://{}", self.proxy.local_addr().unwrap()));
        command
    }

    #[track_caller]
    fn run(&self, line: &str, status: i32) -> Ran {
        let ran = run(&mut self.command(line), status);
        assert!(self.proxy.accept().is_err(), "`{line}` reached for the internet");
        ran
    }

    #[track_caller]
    fn json(&self, line: &str, status: i32) -> Value {
        serde_json::from_str(&self.run(&format!("--json {line}"), status).stdout).unwrap()
    }
}

#[track_caller]
fn run(command: &mut Command, status: i32) -> Ran {
    let ended = command.output().unwrap();
    let [stdout, stderr] = [ended.stdout, ended.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(ended.status.code(), Some(status), "{:?}\n{stdout}{stderr}", command.get_args());
    Ran { stdout, stderr }
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}

/// Its machines are loopback addresses on a port that nothing listens on, and its release needs no look-up.
fn profile(name: &str) -> String {
    format!(
        "# Kept as written.
name: {name}
kubernetes: 1.34.3
ssh: {{user: ops, port: 1}}
pools:
  - {{name: control, role: control-plane, hosts: [127.0.0.1]}}
  - {{name: workers, role: worker, hosts: [127.0.0.2]}}
"
    )
}
