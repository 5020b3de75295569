//! What Alibaba's codes for errors mean.

use serde_json::Value;

use super::signing::AccessKey;
use crate::http::{Fault, Refusal, Reply};

/// The gateway writes `Code` and `Message`, and ACK itself `code` and `message`.
pub fn of_reply(reply: &Reply, key: &AccessKey) -> Refusal {
    let answer: Value = reply.json().unwrap_or_default();
    let field = |upper: &str, lower: &str| answer[upper].as_str().or(answer[lower].as_str());
    // Only ACK's own code says that a cluster is gone. An unknown key, role or call is answered with 404 too.
    let by_status = match Fault::of_status(reply.status) {
        Fault::NotFound | Fault::InUse => Fault::Invalid,
        fault => fault,
    };
    let Some(code) = field("Code", "code") else { return Refusal::new(by_status, format!("HTTP {}", reply.status)) };
    let message = match code {
        // These quote all that was signed.
        "SignatureDoesNotMatch" | "IncompleteSignature" => "The secret is not that of the AccessKey".into(),
        _ if code.starts_with("InvalidTimeStamp") => "This computer's clock is wrong, and must be set first".into(),
        _ => key.hidden_in(field("Message", "message").unwrap_or_default()),
    };
    Refusal::new(fault_of(code).unwrap_or(by_status), format!("{} ({code})", message.trim().trim_end_matches('.')))
}

pub fn fault_of(code: &str) -> Option<Fault> {
    let has = |parts: &[&str]| parts.iter().any(|part| code.contains(part));
    Some(match code {
        "ErrorClusterNotFound" => Fault::NotFound,
        "ErrorClusterState" => Fault::Busy,
        _ if has(&["InvalidAccessKeyId", "SecurityToken", "SignatureDoesNotMatch", "IncompleteSignature"]) => {
            Fault::Credentials
        }
        _ if has(&["Throttling"]) => Fault::Throttled,
        _ if has(&["Forbidden", "NoPermission", "EntityNotExist.Role"]) => Fault::Permission,
        _ if has(&["Quota"]) => Fault::Quota,
        _ if has(&["NameAlreadyExist"]) => Fault::Taken,
        _ => return None,
    })
}
