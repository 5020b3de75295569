//! Alibaba has closed ACK Serverless to new users. It publishes no code for that refusal, so its words must tell.

use slipway_model::{Error, ErrorCode};

const CLOSED: &str =
    "Since 17 February 2025, only accounts that have had an ACK Serverless cluster before can create one.";
const INSTEAD: &str = "Make a cluster in Alibaba's Container Compute Service (ACS), and add it with `slipway import`.";

fn is_refusal(error: &Error) -> bool {
    !error.transient && matches!(error.code, ErrorCode::Cloud | ErrorCode::Forbidden | ErrorCode::Quota)
}

/// For any failure of a creation.
pub fn explain(error: Error) -> Error {
    if !is_refusal(&error) {
        return error;
    }
    let words = error.cause.to_lowercase();
    let has = |phrases: &[&str]| phrases.iter().any(|phrase| words.contains(phrase));
    let is_closed = has(&["new user", "新用户", "container compute service"])
        || has(&["serverless", " ask "]) && has(&["no longer", "discontinued", "closed", "whitelist", "not allowed"]);
    if is_closed {
        return Error::new(ErrorCode::Unsupported, format!("{CLOSED} {}", error.cause)).remedy(INSTEAD);
    }
    error
}

/// For a request that was refused in words that say nothing of it.
pub(crate) fn suggest(error: Error) -> Error {
    if !is_refusal(&error) {
        return error;
    }
    let remedy = format!("{} {CLOSED}", error.remedy.as_deref().unwrap_or_default());
    error.remedy(remedy.trim())
}

/// For an account that has none in the region.
pub(crate) fn warning() -> Error {
    Error::new(ErrorCode::Preflight, format!("{CLOSED} This account has none in the region."))
        .remedy(format!("If it has never had one, ACK will refuse. {INSTEAD}"))
}
