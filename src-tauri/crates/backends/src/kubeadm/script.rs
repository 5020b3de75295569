//! A bash script for a machine: the prelude, its inputs as quoted variables, and a fixed body.

use std::{collections::BTreeMap, fmt::Display, io::Read};

use aws_lc_rs::digest::{SHA256, digest};
use slipway_engine::StepContext;
use slipway_model::{Error, ErrorCode, Result};
use slipway_ssh::{Output, Session};

use super::{layout::Member, supply::Needs};
use crate::Context;

const PRELUDE: &str = include_str!("scripts/prelude.sh");
/// `EX_TEMPFAIL`: the script asks for another attempt.
const TRY_AGAIN: u32 = 75;

#[derive(Clone)]
pub struct Script {
    body: String,
    variables: BTreeMap<&'static str, String>,
    needs: Needs,
}

impl Script {
    pub fn new(body: impl Into<String>) -> Self {
        Self { body: body.into(), variables: BTreeMap::new(), needs: Needs::Nothing }
    }

    /// With the functions that scripts around kubeadm share.
    pub fn for_node(body: impl Into<String>) -> Self {
        Self::new(body).before(include_str!("scripts/node.sh"))
    }

    pub fn set(mut self, name: &'static str, value: impl Display) -> Self {
        self.variables.insert(name, value.to_string());
        self
    }

    pub fn variables(&self) -> &BTreeMap<&'static str, String> {
        &self.variables
    }

    /// It is no part of the digest.
    pub fn needing(self, needs: Needs) -> Self {
        Self { needs, ..self }
    }

    pub fn needs(&self) -> &Needs {
        &self.needs
    }

    /// Another script with the same inputs.
    pub fn with_body(&self, body: &str) -> Self {
        Self { variables: self.variables.clone(), ..Self::new(body) }
    }

    pub fn before(mut self, line: &str) -> Self {
        self.body = format!("{line}\n{}", self.body);
        self
    }

    pub fn then(mut self, line: &str) -> Self {
        self.body = format!("{}\n{line}", self.body);
        self
    }

    /// Differs whenever the script would leave a machine in another state.
    pub fn digest(&self) -> String {
        let inputs = serde_json::json!([self.variables, self.body]).to_string();
        hex::encode(&digest(&SHA256, inputs.as_bytes()).as_ref()[..16])
    }

    pub fn text(&self) -> Result<String> {
        let mut text = PRELUDE.to_owned();
        for (name, value) in &self.variables {
            text += &format!("{name}={}\n", shlex::try_quote(value).map_err(Error::internal)?);
        }
        Ok(text + &self.body)
    }

    pub async fn run_on(&self, context: &Context, member: &Member, step: Option<&StepContext>) -> Result<String> {
        self.run(&context.ssh.session(&member.address, &member.ssh).await?, &member.address, step).await
    }

    /// Returns what the script printed on stdout. Its stderr goes to the step's log.
    pub async fn run(&self, session: &Session, address: &str, step: Option<&StepContext>) -> Result<String> {
        let output = session.run(&self.text()?, &|line| step.iter().for_each(|step| step.log(line))).await?;
        answer(output, address)
    }

    /// With `input` as its standard input.
    pub async fn feed(&self, context: &Context, member: &Member, input: &mut (dyn Read + Send)) -> Result<String> {
        let session = context.ssh.session(&member.address, &member.ssh).await?;
        answer(session.run_with_input(&self.text()?, input, &|_| {}).await?, &member.address)
    }
}

fn answer(output: Output, address: &str) -> Result<String> {
    if output.status == 0 { Ok(output.stdout) } else { Err(failure(&output).about(address)) }
}

/// In the words of the script's own `fail` if it called that, else in those of the program that stopped it.
fn failure(output: &Output) -> Error {
    // The script would blame the registry or the repository that it was reading from.
    // A lack of inotify watches has the same words.
    let is_full = |line: &&str| line.to_lowercase().contains("no space left on device") && !line.contains("inotify");
    if let Some(line) = output.stderr.lines().rfind(is_full) {
        return Error::new(ErrorCode::Command, format!("The machine's disk is full: {}", line.trim()))
            .remedy("Free some space there, and resume.");
    }
    let declared = output.stdout.lines().find_map(|line| line.strip_prefix("problem\t")?.split_once('\t'));
    let error = match declared {
        Some((cause, remedy)) => Error::new(ErrorCode::Command, cause.trim()).remedy(remedy),
        None => {
            let said = || output.stderr.lines().map(str::trim).filter(|line| !line.is_empty());
            let checks: Vec<_> = said().filter(|line| line.starts_with("[ERROR ")).collect();
            // Programs complain as "name: what"; a job that ran beside the failed one may have had the last word.
            let complains = |line: &&str| {
                let name = line.split_once(": ").map_or(" ", |(name, _)| name);
                !name.contains(' ') && !name.starts_with(char::is_uppercase)
            };
            let last = said().rfind(|line| line.starts_with("error")).or(said().rfind(complains));
            let last = last.or(said().next_back()).unwrap_or("no message");
            let why = if checks.is_empty() { last.to_owned() } else { checks.join(" ") };
            Error::new(ErrorCode::Command, format!("A command ended with status {}: {why}", output.status))
                .remedy("The step's log has its output. Mend the cause, and resume.")
        }
    };
    if output.status == TRY_AGAIN { error.transient() } else { error }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cause(stdout: &str, stderr: &str) -> String {
        failure(&Output { status: 1, stdout: stdout.into(), stderr: stderr.into() }).cause
    }

    #[test]
    fn the_cause_is_the_complaint_and_not_the_last_line() {
        assert!(cause("", "mkdir: Not a directory\nVerified runc: sha256 ab\n").ends_with(": mkdir: Not a directory"));
        assert!(
            cause("", "\t[ERROR Port-1]: a\n\t[ERROR Mem]: b\nerror: preflight").ends_with("Port-1]: a [ERROR Mem]: b")
        );
        assert_eq!(cause("problem\tNo room.\tFree some.\n", "curl: (23)"), "No room.");
        assert!(cause("problem\tNo pull.\tLook.\n", "write: no space left on device").contains("disk is full"));
        assert_eq!(cause("problem\tNo start.\tLook.\n", "inotify_add_watch: no space left on device"), "No start.");
    }
}
