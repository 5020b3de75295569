//! What AWS's error codes mean. Statuses say little: a throttle may be a 400 or a 503, and a lack of capacity is a 500.

use serde_json::Value;
use slipway_model::Error;

use super::Xml;
use crate::http::{Fault, Refusal, Reply};

/// What follows these is unreadable, or repeats the request with its session token.
const APPENDICES: [&str; 2] = ["Encoded authorization failure message", "The Canonical String"];
const ROLE_IS_NEW: [&str; 5] = [
    "could not be assumed",
    "Error in role params",
    "Amazon EKS Managed Policies",
    "policy must include",
    "does not exist",
];

pub fn refusal(reply: &Reply) -> Refusal {
    let Some((code, message)) = of_xml(reply).or_else(|| of_json(reply)) else {
        let mut refusal = Refusal::of_status(reply.status);
        // Whoever said so is not AWS, and cannot tell that something is gone or may not be listed.
        if matches!(refusal.fault, Fault::NotFound | Fault::Permission | Fault::InUse) {
            refusal.fault = Fault::Invalid;
        }
        return refusal;
    };
    let message = APPENDICES.iter().fold(&*message, |text, appendix| text.split(appendix).next().unwrap_or(text));
    let otherwise = match Fault::of_status(reply.status) {
        fault @ (Fault::Server | Fault::Throttled | Fault::Credentials) => fault,
        _ => Fault::Invalid,
    };
    Refusal::new(fault(&code, message).unwrap_or(otherwise), format!("{code}: {}{}", message.trim(), hint(&code)))
}

pub fn has_code(error: &Error, code: &str) -> bool {
    error.cause.contains(&format!(": {code}:"))
}

fn of_xml(reply: &Reply) -> Option<(String, String)> {
    let root = Xml::parse(&reply.body)?;
    let error = root.at("Errors/Error").or(root.at("Error"))?;
    Some((error.text("Code")?.into(), error.text("Message").unwrap_or_default().into()))
}

fn of_json(reply: &Reply) -> Option<(String, String)> {
    let body: Value = serde_json::from_slice(&reply.body).unwrap_or_default();
    let kind = reply.header("x-amzn-errortype").or(body["__type"].as_str())?;
    let message = ["message", "Message", "error_description"].iter().find_map(|key| body[key].as_str());
    Some((kind.split(':').next()?.rsplit('#').next()?.into(), message.unwrap_or_default().into()))
}

fn fault(code: &str, message: &str) -> Option<Fault> {
    Some(match code.trim_end_matches("Exception") {
        "RequestLimitExceeded" | "Throttling" | "RequestThrottled" | "TooManyRequests" | "SlowDown" => Fault::Throttled,
        "ExpiredToken" | "RequestExpired" => Fault::Expired,
        "AuthFailure" if message.starts_with("Not authorized for") => Fault::Permission,
        "AuthFailure"
        | "InvalidClientTokenId"
        | "UnrecognizedClient"
        | "SignatureDoesNotMatch"
        | "InvalidSignature"
        | "Unauthorized"
        | "InvalidGrant"
        | "InvalidClient" => Fault::Credentials,
        "UnauthorizedOperation"
        | "AccessDenied"
        | "Forbidden"
        | "OptInRequired"
        | "PendingVerification"
        | "Blocked" => Fault::Permission,
        // EC2 learns of a new instance profile, and then of its role, some seconds after IAM.
        "InvalidParameterValue" if message.contains("Invalid IAM Instance Profile") => Fault::Busy,
        "InvalidParameterValue" if message.contains("has no associated IAM Roles") => Fault::Busy,
        // So does EKS of a new role.
        "InvalidParameter" if is_of_new_role(message) => Fault::Busy,
        "ConcurrentModification"
        | "ConcurrentTagAccess"
        | "IncorrectState"
        | "IncorrectInstanceState"
        | "InvalidTarget"
        | "EntityTemporarilyUnmodifiable"
        | "PriorRequestNotComplete" => Fault::Busy,
        "DependencyViolation" | "ResourceInUse" | "VolumeInUse" | "DeleteConflict" | "InvalidGroup.InUse" => {
            Fault::InUse
        }
        "EntityAlreadyExists"
        | "InvalidGroup.Duplicate"
        | "InvalidSubnet.Conflict"
        | "IdempotentParameterMismatch"
        | "InvalidLaunchTemplateName.AlreadyExists"
        | "DuplicateLoadBalancerName"
        | "DuplicateTargetGroupName" => Fault::Taken,
        "InsufficientFreeAddressesInSubnet" | "Unsupported" => Fault::Capacity,
        "NoSuchEntity" => Fault::NotFound,
        code if code.starts_with("Insufficient") && code.ends_with("Capacity") => Fault::Capacity,
        code if code.ends_with("LimitExceeded") || code.starts_with("TooMany") => Fault::Quota,
        code if code.ends_with("NotFound") => Fault::NotFound,
        _ => return None,
    })
}

fn is_of_new_role(message: &str) -> bool {
    message.to_lowercase().contains("role") && ROLE_IS_NEW.iter().any(|words| message.contains(words))
}

/// Causes that AWS's own words do not suggest.
fn hint(code: &str) -> &'static str {
    match code {
        "AuthFailure" => " (a region that the account has not enabled answers so too)",
        "InvalidClientTokenId" => " (a key of GovCloud or China needs the account's home region)",
        "RequestExpired" => " (the session token has expired, or this computer's clock is wrong)",
        _ => "",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_role_that_eks_does_not_know_yet_is_waited_for() {
        for (message, expected) in [
            ("roleArn, arn:aws:iam::123456789012:role/a, does not exist", Some(Fault::Busy)),
            ("IAM role's policy must include the `ec2:DescribeSubnets` action", Some(Fault::Busy)),
            ("Role could not be assumed because the trusted entity is not correct", Some(Fault::Busy)),
            ("The subnet ID 'subnet-1' does not exist", None),
        ] {
            assert_eq!(fault("InvalidParameterException", message), expected, "{message}");
        }
    }

    #[test]
    fn codes_that_look_alike_are_told_apart() {
        for (code, expected) in [
            ("RequestLimitExceeded", Fault::Throttled),
            ("VcpuLimitExceeded", Fault::Quota),
            ("TooManyRequestsException", Fault::Throttled),
            ("TooManyLoadBalancers", Fault::Quota),
            ("UnauthorizedException", Fault::Credentials),
            ("UnauthorizedOperation", Fault::Permission),
            ("InsufficientInstanceCapacity", Fault::Capacity),
            ("InvalidVpcID.NotFound", Fault::NotFound),
        ] {
            assert_eq!(fault(code, ""), Some(expected), "{code}");
        }
    }
}
