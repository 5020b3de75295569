//! What the services' errors mean. Each has its own form for them, and only Neutron's have codes.

use serde_json::Value;

use crate::http::{Fault, Refusal, Reply};

const EXHAUSTED: [&str; 5] = [
    "IpAddressGenerationFailure",
    "ExternalIpAddressExhausted",
    "NoNetworkAvailable",
    "No more IP addresses",
    // All its hosts are out of service.
    "availability zone is not available",
];
const NO_HOST: [&str; 3] = ["No valid host", "Exhausted all hosts", "Insufficient compute resources"];
const OVER_QUOTA: [&str; 5] = ["Quota exceeded", "OverQuota", "Quota has been met", "AvailableQuota", "LimitExceeded"];
const NOT_YET: [&str; 3] = ["is immutable", "Invalid state PENDING", "is still in use"];

pub fn of_service(reply: &Reply) -> Refusal {
    let Some(message) = message(reply) else {
        let expired = reply.status == 401;
        return if expired { Refusal::new(Fault::Expired, "HTTP 401") } else { Refusal::of_status(reply.status) };
    };
    let fault = match reply.status.as_u16() {
        401 => Fault::Expired,
        400 | 403 | 409 | 413 if says(&message, &OVER_QUOTA) => Fault::Quota,
        _ if says(&message, &EXHAUSTED) => Fault::Capacity,
        413 if reply.retry_after().is_some() => Fault::Throttled,
        409 if says(&message, &NOT_YET) && !message.contains("InUse") => Fault::Busy,
        // Octavia's provider lacks a feature.
        501 => Fault::Invalid,
        _ => Fault::of_status(reply.status),
    };
    Refusal::new(fault, message)
}

/// Never `NotFound` or `Permission`, which callers would take to be about the resource that they asked for.
pub fn of_keystone(reply: &Reply) -> Refusal {
    match (reply.status.as_u16(), message(reply)) {
        (401 | 403, message) => Refusal::new(Fault::Credentials, message.unwrap_or(format!("HTTP {}", reply.status))),
        (404, Some(message)) if message.starts_with("Could not find") => Refusal::new(Fault::Credentials, message),
        (408 | 429 | 500.., _) => Refusal::of_status(reply.status),
        // Keystone's words about a malformed request quote it, secret and all.
        _ => Refusal::new(Fault::Credentials, format!("HTTP {}; check `auth_url` too", reply.status)),
    }
}

/// Why a server that Nova had accepted did not start.
pub fn of_build(message: &str) -> Refusal {
    let fault = match message {
        _ if says(message, &OVER_QUOTA) => Fault::Quota,
        _ if says(message, &NO_HOST) || says(message, &EXHAUSTED) => Fault::Capacity,
        _ => Fault::Invalid,
    };
    Refusal::new(fault, message)
}

fn says(message: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| message.contains(phrase))
}

fn message(reply: &Reply) -> Option<String> {
    let body: Value = reply.json().ok()?;
    if let Some(message) = body["faultstring"].as_str().or(body["message"].as_str()) {
        return Some(message.into());
    }
    let inner = body.as_object()?.values().find(|inner| inner["message"].is_string())?;
    let message = inner["message"].as_str()?;
    Some(inner["type"].as_str().map_or(message.into(), |code| format!("{message} ({code})")))
}
