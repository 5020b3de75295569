//! The one error type. It crosses every boundary whole: the journal, `--json` and the window.

use std::{fmt, io};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Question;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum ErrorCode {
    /// A profile, file, name or flag is wrong.
    BadInput,
    NotFound,
    /// The name is taken, or the thing is still in use.
    Conflict,
    /// The profile is valid, but this release cannot do it.
    Unsupported,
    /// Someone has to answer [`Error::question`] or approve a plan first.
    NeedsAnswer,
    /// What would be done is no longer what was approved.
    PlanChanged,
    /// Another operation holds the cluster's lock.
    Busy,
    Unreachable,
    Unauthorised,
    /// The cluster or the cloud knows the user, who lacks a right.
    Forbidden,
    /// A cloud account may not have more of something.
    Quota,
    /// A cloud has no such machine to spare.
    Capacity,
    /// A cloud refused a request for another reason, or failed.
    Cloud,
    HostKeyChanged,
    /// A machine is not fit to be a node.
    Preflight,
    Download,
    /// A program failed on a machine.
    Command,
    /// The cluster's API refused a request, or could not serve it yet.
    Api,
    Timeout,
    Cancelled,
    /// There is no keyring, it is locked, or the vault is closed.
    SecretsUnavailable,
    /// A newer release wrote the data folder.
    NewerData,
    Storage,
    Internal,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "Problem")]
pub struct Error {
    pub code: ErrorCode,
    /// The machine, resource or line at fault.
    pub subject: Option<String>,
    pub cause: String,
    pub remedy: Option<String>,
    /// Trying again unchanged may work. Only these are retried.
    pub transient: bool,
    /// Answer this, then make the same call again.
    pub question: Option<Box<Question>>,
    /// The separate problems that this error sums up. They have none of their own.
    pub problems: Vec<Error>,
}

impl Error {
    pub fn new(code: ErrorCode, cause: impl Into<String>) -> Self {
        let cause = cause.into();
        Self { code, subject: None, cause, remedy: None, transient: false, question: None, problems: Vec::new() }
    }

    pub fn bad_input(cause: impl Into<String>) -> Self {
        Self::new(ErrorCode::BadInput, cause)
    }

    /// For `map_err`: a failure that only a fault in Slipway explains.
    pub fn internal(cause: impl fmt::Display) -> Self {
        Self::new(ErrorCode::Internal, cause.to_string())
    }

    pub fn about(mut self, subject: impl fmt::Display) -> Self {
        self.subject = Some(subject.to_string());
        self
    }

    pub fn remedy(mut self, remedy: impl Into<String>) -> Self {
        self.remedy = Some(remedy.into());
        self
    }

    pub fn transient(mut self) -> Self {
        self.transient = true;
        self
    }

    pub fn asking(mut self, question: Question) -> Self {
        self.question = Some(Box::new(question));
        self
    }

    /// Reports every problem together: `Ok` for none, the problem itself for one.
    pub fn all(problems: impl IntoIterator<Item = Error>) -> Result<()> {
        let mut flat: Vec<Error> = Vec::new();
        for problem in problems.into_iter().flat_map(Error::into_parts) {
            // Machines behind one jump host all fail with that host's error.
            if flat.last() != Some(&problem) {
                flat.push(problem);
            }
        }
        if flat.len() <= 1 {
            return flat.pop().map_or(Ok(()), Err);
        }
        let summary = Error::new(flat[0].code, format!("{} problems were found.", flat.len()));
        Err(Error { transient: flat.iter().all(|problem| problem.transient), problems: flat, ..summary })
    }

    /// The separate problems, or this error alone.
    pub fn parts(&self) -> &[Error] {
        if self.problems.is_empty() { std::slice::from_ref(self) } else { &self.problems }
    }

    pub fn into_parts(self) -> Vec<Error> {
        if self.problems.is_empty() { vec![self] } else { self.problems }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(subject) = &self.subject {
            write!(out, "{subject}: ")?;
        }
        out.write_str(&self.cause)?;
        if let Some(remedy) = &self.remedy {
            write!(out, " {remedy}")?;
        }
        self.problems.iter().try_for_each(|problem| write!(out, "\n{problem}"))
    }
}

impl std::error::Error for Error {}

/// What a library's error comes down to, which says more than its outer layers.
pub fn deepest_cause(error: &dyn std::error::Error) -> String {
    let deepest = std::iter::successors(error.source(), |&cause| cause.source()).last();
    // The TLS library's own words for this refer its programmers to its manual.
    if deepest.and_then(|cause| cause.downcast_ref()).map(io::Error::kind) == Some(io::ErrorKind::UnexpectedEof) {
        return "the connection was cut".into();
    }
    deepest.map_or(error.to_string(), ToString::to_string)
}
