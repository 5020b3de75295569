//! `credential_process`: a program of the user's that prints keys. What it prints never reaches an error.

use std::{process::Stdio, time::Duration};

use jiff::Timestamp;
use serde::Deserialize;
use slipway_model::{Error, ErrorCode, Result, Secret};
use tokio::{io::AsyncReadExt, process::Command, time::timeout};

use super::{Keys, keys, time_until};
use crate::MAX_FILE_BYTES;

/// Long enough to answer a password manager's dialog.
const DEADLINE: Duration = Duration::from_secs(120);

pub struct Process {
    program: String,
    arguments: Vec<String>,
    deadline: Duration,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Printed {
    version: u32,
    access_key_id: String,
    secret_access_key: Secret,
    session_token: Option<Secret>,
    expiration: Option<String>,
}

impl Process {
    /// No shell is involved, as none is in AWS's own tools.
    pub fn new(command: &str) -> Result<Self> {
        let command = if cfg!(windows) { command.replace('\\', r"\\") } else { command.into() };
        let mut words = shlex::split(&command).unwrap_or_default().into_iter();
        let program = words.next().ok_or_else(|| {
            Error::bad_input("It is no command.").about("credential_process").remedy("Look for an unclosed quote.")
        })?;
        Ok(Self { program, arguments: words.collect(), deadline: DEADLINE })
    }

    pub async fn run(&self) -> Result<(Keys, Duration)> {
        let output = timeout(self.deadline, self.output())
            .await
            .map_err(|_| self.failed(&format!("has not ended after {} seconds", self.deadline.as_secs())))??;
        let printed = serde_json::from_slice(&output).ok().filter(|printed: &Printed| printed.version == 1);
        let printed = printed.ok_or_else(|| self.failed("did not print keys as JSON of version 1"))?;
        let expiry = printed.expiration.filter(|text| !text.is_empty()).map(|text| text.parse::<Timestamp>());
        let expiry = expiry.transpose().map_err(|_| self.failed("printed an `Expiration` that is no time"))?;
        let life = expiry.map_or(Duration::MAX, time_until);
        if life.is_zero() {
            return Err(self.failed("printed keys that have expired"));
        }
        let token = printed.session_token.as_ref().map(Secret::expose).filter(|token| !token.is_empty());
        Ok((keys(&printed.access_key_id, printed.secret_access_key.expose(), token), life))
    }

    async fn output(&self) -> Result<Vec<u8>> {
        let broken = |error: std::io::Error| self.failed(&format!("could not be run: {error}"));
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
        let (mut child, mut output) = (command.kill_on_drop(true).spawn().map_err(broken)?, Vec::new());
        if let Some(stdout) = child.stdout.take() {
            stdout.take(MAX_FILE_BYTES).read_to_end(&mut output).await.map_err(broken)?;
        }
        let status = child.wait().await.map_err(broken)?;
        if status.success() { Ok(output) } else { Err(self.failed(&format!("failed ({status})"))) }
    }

    fn failed(&self, how: &str) -> Error {
        Error::new(ErrorCode::Unauthorised, format!("`{}`, which should print the AWS keys, {how}.", self.program))
            .remedy("Run the profile's `credential_process` in a terminal, to see what it needs.")
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_program_that_hangs_is_given_up_on() {
        let process = Process { deadline: Duration::from_millis(50), ..Process::new("sleep 30").unwrap() };
        assert!(process.run().await.unwrap_err().cause.contains("has not ended"));
    }
}
