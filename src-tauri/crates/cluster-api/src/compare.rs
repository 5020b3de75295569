//! Tells whether applying an object would change anything.

use aws_lc_rs::digest::{SHA256, digest};
use serde_json::Value;

/// An annotation: the digest of what was applied. It shows a key that was dropped, which looking at the others cannot.
pub const DIGEST: &str = "slipway.dev/digest";

pub fn digest_of(value: &Value) -> String {
    let mut sorted = value.clone();
    sorted.sort_all_objects();
    hex::encode(&digest(&SHA256, sorted.to_string().as_bytes()).as_ref()[..8])
}

pub fn stamped(mut object: Value) -> Value {
    let digest = digest_of(&object);
    object["metadata"]["annotations"][DIGEST] = digest.into();
    object
}

/// What webhooks and controllers add makes no difference.
pub fn differs(wanted: &Value, live: Option<&Value>) -> bool {
    let Some(live) = live else { return true };
    let mut parts = wanted.as_object().into_iter().flatten();
    // A Secret has no digest, which would let a password be guessed from its metadata.
    wanted["data"] != live["data"]
        || parts.any(|(key, part)| !matches!(key.as_str(), "apiVersion" | "kind") && !is_within(part, &live[key]))
}

fn is_within(wanted: &Value, live: &Value) -> bool {
    match (wanted, live) {
        (Value::Object(fields), _) => fields.iter().all(|(key, value)| is_within(value, &live[key])),
        (Value::Array(wanted), Value::Array(live)) => {
            wanted.len() == live.len() && wanted.iter().zip(live).all(|(wanted, live)| is_within(wanted, live))
        }
        _ => wanted == live,
    }
}
