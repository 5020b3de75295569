//! A provider's answers, and what its refusals mean.

use std::time::Duration;

use reqwest::{Response, StatusCode, header::HeaderMap};
use serde::de::DeserializeOwned;
use slipway_model::{Error, ErrorCode, Result, deepest_cause};
use url::Url;

const MAX_BYTES: usize = 64 << 20;
const LONGEST_MESSAGE: usize = 600;

pub struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
    provider: &'static str,
}

impl Reply {
    pub(super) async fn read(provider: &'static str, mut response: Response) -> Result<reqwest::Result<Self>> {
        let mut reply = Self { status: response.status(), headers: response.headers().clone(), body: vec![], provider };
        while reply.body.len() <= MAX_BYTES {
            match response.chunk().await {
                Ok(Some(chunk)) => reply.body.extend(chunk),
                Ok(None) => return Ok(Ok(reply)),
                Err(error) => return Ok(Err(error)),
            }
        }
        Err(reply.unexpected("it is over 64 MiB"))
    }

    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        // Not serde's message, which quotes the answer, and that may be a token.
        serde_json::from_slice(&self.body).map_err(|error| {
            self.unexpected(&format!("its JSON is not as expected at line {}, column {}", error.line(), error.column()))
        })
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// In seconds, or as a date.
    pub fn retry_after(&self) -> Option<Duration> {
        let text = self.header("retry-after")?;
        text.parse().map(Duration::from_secs).ok().or_else(|| {
            let at = jiff::fmt::rfc2822::parse(text).ok()?.timestamp();
            at.duration_since(jiff::Timestamp::now()).try_into().ok()
        })
    }

    pub fn unexpected(&self, how: &str) -> Error {
        Error::new(ErrorCode::Cloud, format!("The answer is not one of {}'s: {how}.", self.provider))
            .remedy("Check the account's endpoint, and look for a proxy or a sign-in page in between.")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// Too many requests. Nothing was done.
    Throttled,
    /// Something else is being done to the resource, or one that it needs is not known everywhere yet. Nothing was done.
    Busy,
    /// A new token may help.
    Expired,
    Credentials,
    Permission,
    Quota,
    Capacity,
    NotFound,
    /// The name is taken.
    Taken,
    /// It cannot be removed while something uses it.
    InUse,
    Invalid,
    /// The provider failed, perhaps after doing it.
    Server,
    /// No connection was made.
    Unreached,
    /// The request may have arrived, but no answer did.
    Lost,
    /// Its certificate is not trusted.
    Untrusted,
}

impl Fault {
    /// For a provider's answers that have no code of their own.
    pub fn of_status(status: StatusCode) -> Self {
        match status.as_u16() {
            401 => Self::Credentials,
            403 => Self::Permission,
            404 | 410 => Self::NotFound,
            409 => Self::InUse,
            429 => Self::Throttled,
            408 | 500.. => Self::Server,
            _ => Self::Invalid,
        }
    }
}

#[derive(Debug)]
pub struct Refusal {
    pub fault: Fault,
    /// The provider's own words, with its code for the error.
    pub message: String,
}

impl Refusal {
    pub fn new(fault: Fault, message: impl Into<String>) -> Self {
        Self { fault, message: message.into() }
    }

    /// For an answer that is not in the provider's form for errors.
    pub fn of_status(status: StatusCode) -> Self {
        Self::new(Fault::of_status(status), format!("HTTP {status}"))
    }

    pub(super) fn of_transport(error: reqwest::Error, url: &Url) -> Self {
        let (connecting, cause) = (error.is_connect(), deepest_cause(&error.without_url()));
        let fault = match connecting {
            true if cause.contains("certificate") => Fault::Untrusted,
            true => Fault::Unreached,
            false => Fault::Lost,
        };
        Self::new(fault, format!("{}: {cause}", url.authority()))
    }

    /// Also for an operation that failed after it was accepted.
    pub fn error(self, provider: &str, doing: &str) -> Error {
        use {ErrorCode as Code, Fault::*};
        let (code, verdict, remedy) = match self.fault {
            Throttled => (Code::Cloud, "is too busy to", "Wait, and try again. Other programs may share the limit."),
            Busy => (Code::Cloud, "is not ready to", "Wait, and try again."),
            Expired | Credentials => {
                (Code::Unauthorised, "refused the credentials to", "Replace the account's credentials.")
            }
            Permission => (Code::Forbidden, "gives no permission to", "Grant the rights that the manual lists for it."),
            Quota => (Code::Quota, "has no quota left to", "Ask for a higher quota or free some, and then resume."),
            Capacity => (Code::Capacity, "has no capacity to", "Choose another size or zone, or resume later."),
            NotFound => {
                (Code::NotFound, "found nothing with which to", "Check the region and the names in the profile.")
            }
            Taken => (Code::Conflict, "has the name in use, and cannot", "Rename or remove what has that name."),
            InUse => {
                (Code::Conflict, "has something in the way, and cannot", "Remove what still uses it, and then resume.")
            }
            Invalid => (Code::Cloud, "refused to", "Check the pool's settings against the provider's message."),
            Server => (Code::Cloud, "failed to", "Try again later."),
            Unreached | Lost => (
                Code::Unreachable,
                "could not be reached to",
                "Check the network and the account's endpoint; HTTPS_PROXY is honoured.",
            ),
            Untrusted => {
                (Code::Unreachable, "is not trusted to", "Check the endpoint, or name its CA in SSL_CERT_FILE.")
            }
        };
        let words = self.message.replace(char::is_control, " ");
        let words: String = words.trim().trim_end_matches('.').chars().take(LONGEST_MESSAGE).collect();
        let error = Error::new(code, format!("{provider} {verdict} {doing}: {words}.")).remedy(remedy);
        if matches!(self.fault, Throttled | Busy | Server | Unreached | Lost) { error.transient() } else { error }
    }
}
