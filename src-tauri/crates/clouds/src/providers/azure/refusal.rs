//! What Azure's error codes mean. The status says little: a spent quota comes as 400, 403 or 409.

use serde_json::Value;
use slipway_model::{Error, ErrorCode};

use crate::http::{Fault, Refusal, Reply};

pub fn of_reply(reply: &Reply) -> Refusal {
    let (body, usual) = (reply.json::<Value>().unwrap_or_default(), Fault::of_status(reply.status));
    match &body["error"] {
        Value::String(code) => of_entra(code, body["error_description"].as_str().unwrap_or_default(), usual),
        error @ Value::Object(_) if usual == Fault::Throttled => Refusal { fault: usual, ..of_error(error, usual) },
        error @ Value::Object(_) => of_error(error, usual),
        _ => Refusal::of_status(reply.status),
    }
}

/// An unknown tenant or application comes as 400.
fn of_entra(code: &str, description: &str, usual: Fault) -> Refusal {
    let fault = if matches!(usual, Fault::Throttled | Fault::Server) { usual } else { Fault::Credentials };
    let words = description.split("Trace ID").next().unwrap_or_default();
    Refusal::new(fault, format!("{code}: {words}"))
}

/// Resource Manager's `error` object, in an answer or in an operation that failed.
pub fn of_error(error: &Value, otherwise: Fault) -> Refusal {
    let all: Vec<_> = std::iter::once(error)
        .chain(error["details"].as_array().into_iter().flatten())
        .map(|each| (each["code"].as_str().unwrap_or("Failed"), each["message"].as_str().unwrap_or_default()))
        .collect();
    let fault = all.iter().find_map(|(code, message)| fault(code, message)).unwrap_or(otherwise);
    let words: Vec<_> = all.iter().map(|(code, message)| format!("{code}: {message}")).collect();
    Refusal::new(fault, words.join(" "))
}

/// A 404 for a group or a resource, and not for a subscription, an image or a path.
pub fn denies_a_resource(error: &Error) -> bool {
    let codes = [": ResourceGroupNotFound:", ": ResourceNotFound:"];
    error.code == ErrorCode::NotFound && codes.iter().any(|code| error.cause.contains(code))
}

fn fault(code: &str, message: &str) -> Option<Fault> {
    let says = |words| message.to_lowercase().contains(words);
    Some(match code {
        "ExpiredAuthenticationToken" | "InvalidAuthenticationToken" => Fault::Expired,
        "AnotherOperationInProgress" | "RetryableError" | "ReferencedResourceNotProvisioned" | "PrincipalNotFound" => {
            Fault::Busy
        }
        // Someone wrote first. The same request would fail again, but a new look and a new request may not.
        "PreconditionFailed" => Fault::Server,
        "InternalServerError" | "InternalExecutionError" | "InternalOperationError" => Fault::Server,
        "SkuNotAvailable" => Fault::Capacity,
        _ if code.ends_with("AllocationFailed") || code.starts_with("Overconstrained") => Fault::Capacity,
        "OperationNotAllowed" if says("quota") => Fault::Quota,
        "RoleAssignmentLimitExceeded" => Fault::Quota,
        _ if code.contains("QuotaExceeded") || code.contains("CountLimitReached") => Fault::Quota,
        "ScopeLocked" | "MissingSubscriptionRegistration" | "ReadOnlyDisabledSubscription" => Fault::Permission,
        _ if code.ends_with("AuthorizationFailed") || code.starts_with("RequestDisallowedBy") => Fault::Permission,
        "RoleAssignmentExists" | "InvalidResourceGroupLocation" | "InvalidResourceLocation" => Fault::Taken,
        "OperationNotAllowed" if says("attached") => Fault::InUse,
        "NicReservedForAnotherVm" | "PublicIPAddressCannotBeDeleted" => Fault::InUse,
        _ if code.contains("InUse") => Fault::InUse,
        "OperationNotAllowed" => Fault::Invalid,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn one_code_has_three_meanings() {
        let meaning = |message| of_error(&json!({"code": "OperationNotAllowed", "message": message}), Fault::InUse);
        assert_eq!(meaning("It exceeds the approved Total Regional Cores quota.").fault, Fault::Quota);
        assert_eq!(meaning("Disk a is attached to VM b.").fault, Fault::InUse);
        assert_eq!(meaning("The disk is smaller than its image.").fault, Fault::Invalid);
    }

    #[test]
    fn only_two_codes_may_mean_that_a_front_end_lags() {
        let error = |code, usual| of_error(&json!({"code": code, "message": "No."}), usual).error("Azure", "make it");
        let codes = ["ResourceGroupNotFound", "ResourceNotFound", "SubscriptionNotFound", "PlatformImageNotFound"];
        assert_eq!(codes.map(|code| denies_a_resource(&error(code, Fault::NotFound))), [true, true, false, false]);
        // An operation that has failed stays failed.
        assert!(!denies_a_resource(&error("ResourceNotFound", Fault::Invalid)));
    }

    #[test]
    fn the_cause_may_be_in_the_details() {
        let error = json!({"code": "Failed", "details": [{"code": "ZonalAllocationFailed", "message": "Full."}]});
        let refusal = of_error(&error, Fault::Invalid);
        assert_eq!(refusal.fault, Fault::Capacity);
        assert!(refusal.message.ends_with("ZonalAllocationFailed: Full."));
    }
}
