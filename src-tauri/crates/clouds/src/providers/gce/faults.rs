//! What Google's refusals mean. The status alone does not say: 403 is also a rate limit or a quota.

use reqwest::StatusCode;
use serde::Deserialize;

use crate::http::{Fault, Refusal, Reply};

/// A request's error, or an operation's.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Failure {
    message: String,
    status: String,
    errors: Vec<Detail>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Detail {
    /// A request's `quotaExceeded` is an operation's `QUOTA_EXCEEDED`.
    #[serde(alias = "code")]
    reason: String,
    message: String,
}

impl Failure {
    pub fn refusal(&self, status: StatusCode) -> Refusal {
        let (code, words) = match self.errors.first() {
            Some(first) if self.message.is_empty() => (&first.reason, &first.message),
            Some(first) => (&first.reason, &self.message),
            None => (&self.status, &self.message),
        };
        let says = |text| words.contains(text);
        let fault = match &*code.replace('_', "").to_lowercase() {
            _ if status == StatusCode::UNAUTHORIZED => Fault::Expired,
            _ if says("Maximum number of service accounts") => Fault::Quota,
            // A new service account takes a while to be known to other services.
            _ if says("Service account") && says("does not exist") && status == StatusCode::BAD_REQUEST => Fault::Busy,
            "externalresourcenotfound" | "resourcenotready" => Fault::Busy,
            "ratelimitexceeded" | "userratelimitexceeded" | "resourceoperationrateexceeded" => Fault::Throttled,
            "quotaexceeded" | "limitexceeded" => Fault::Quota,
            code if code.contains("resourcepoolexhausted") || code.starts_with("ipspaceexhausted") => Fault::Capacity,
            "alreadyexists" | "resourcealreadyexists" => Fault::Taken,
            "resourceinusebyanotherresource" => Fault::InUse,
            "resourcenotfound" => Fault::NotFound,
            "serviceaccountaccessdenied" | "permissionserror" => Fault::Permission,
            // An organisation's policy.
            "conditionnotmet" if says("constraints/") => Fault::Permission,
            // Someone else changed it since it was read.
            "conditionnotmet" => Fault::InUse,
            _ => Fault::of_status(status),
        };
        Refusal::new(fault, format!("{} ({code})", words.trim_end_matches('.')))
    }
}

pub fn of_reply(reply: &Reply) -> Refusal {
    #[derive(Deserialize)]
    struct Body {
        error: Failure,
    }
    reply.json::<Body>().map_or_else(|_| of_stranger(reply.status), |body| body.error.refusal(reply.status))
}

pub fn of_token_reply(reply: &Reply) -> Refusal {
    #[derive(Deserialize)]
    struct Body {
        error: String,
        #[serde(default)]
        error_description: String,
    }
    let Ok(Body { error, error_description }) = reply.json() else { return of_stranger(reply.status) };
    let fault = match Fault::of_status(reply.status) {
        passing @ (Fault::Throttled | Fault::Server) => passing,
        _ => Fault::Credentials,
    };
    Refusal::new(fault, format!("{} ({error})", error_description.trim_end_matches('.')))
}

/// A proxy's "not found" must not pass for Google's word that something is gone.
fn of_stranger(status: StatusCode) -> Refusal {
    match Refusal::of_status(status) {
        Refusal { fault: Fault::NotFound, message } => Refusal::new(Fault::Invalid, message),
        refusal => refusal,
    }
}
