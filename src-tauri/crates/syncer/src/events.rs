//! Events in the tenant: the host's about a copy, and the syncer's own warnings.

use serde_json::{Value, json};

use crate::{
    Syncer,
    copies::origin,
    json::{annotation, carry, name, now, pick, text, uid},
    kinds::{Key, Kind},
    names::{UID, on_host},
    side::{Fault, Outcome},
};

/// The reason given for what has no copy, or an outdated one.
pub const REFUSED: &str = "NotSynced";
/// The reason given for a copy that lacks something.
pub const IN_PART: &str = "SyncedInPart";
const TOLD: [&str; 7] = ["type", "reason", "message", "source", "count", "firstTimestamp", "lastTimestamp"];

/// `key` is the host's event. The tenant's API expires the result by itself.
pub async fn reconcile(syncer: &Syncer, key: &Key) -> Outcome {
    let Some(event) = syncer.host.cached(Kind::Event, key) else { return Ok(()) };
    let about = &event["involvedObject"];
    let Some(kind) = Kind::COPIED.into_iter().find(|kind| about["kind"] == kind.name()) else { return Ok(()) };
    let copy_key = Key::new(&key.namespace, text(&about["name"]));
    let copy = match syncer.host.cached(kind, &copy_key) {
        Some(copy) if about["uid"] == uid(&copy) => Some(copy),
        _ => syncer.host.read(kind, &copy_key).await?,
    };
    let Some(copy) = copy.filter(|copy| about["uid"] == uid(copy) && syncer.is_ours(copy)) else { return Ok(()) };
    let original = origin(&copy).and_then(|key| syncer.tenant.cached(kind, &key));
    let Some(original) = original.filter(|original| uid(original) == annotation(&copy, UID)) else { return Ok(()) };

    let mut wanted = blank(kind, &original, uid(&event));
    carry(about, &mut wanted["involvedObject"], &["fieldPath"]);
    let told = told_by(&event, &in_tenant_words(syncer, &Key::of(&original), text(&event["message"])));
    carry(&told, &mut wanted, &TOLD);
    match syncer.tenant.read(Kind::Event, &Key::of(&wanted)).await? {
        None => syncer.tenant.create(Kind::Event, &wanted).await.map(drop),
        Some(known) => {
            let mut next = known.clone();
            carry(&told, &mut next, &TOLD);
            syncer.tenant.update(Kind::Event, "", &known, next).await.map(drop)
        }
    }
}

/// In the older of the two forms that events have. The scheduler writes the newer.
fn told_by(event: &Value, message: &str) -> Value {
    let mut told = pick(event, &TOLD);
    told["message"] = message.into();
    if let Some((seconds, _)) = text(&event["eventTime"]).split_once('.') {
        let last = text(&event["series"]["lastObservedTime"]).split_once('.').map_or(seconds, |(last, _)| last);
        told["firstTimestamp"] = format!("{seconds}Z").into();
        told["lastTimestamp"] = format!("{last}Z").into();
        told["count"] = event["series"]["count"].as_i64().unwrap_or(1).into();
        told["source"] = json!({"component": event["reportingComponent"]});
    }
    told
}

/// Said once for each object and text, for as long as the tenant keeps events. A failure to say it stops nothing.
pub async fn warn(syncer: &Syncer, kind: Kind, original: &Value, reason: &str, message: &str) {
    let message = in_tenant_words(syncer, &Key::of(original), message);
    let mut event = blank(kind, original, &message);
    let source = json!({"component": "slipway-syncer"});
    let told = json!({
        "type": "Warning", "reason": reason, "message": message, "source": source,
        "count": 1, "firstTimestamp": now(), "lastTimestamp": now(),
    });
    carry(&told, &mut event, &TOLD);
    if let Err(Fault::Failed(why)) = syncer.tenant.create(Kind::Event, &event).await {
        tracing::warn!("an event about {} {} was not recorded: {why}", kind.name(), Key::of(original));
    }
}

/// The same `occasion` gives the same name, so no event is made twice.
fn blank(kind: Kind, original: &Value, occasion: &str) -> Value {
    let event_name = on_host(&format!("{}/{occasion}", uid(original)), name(original));
    json!({
        "metadata": {"name": event_name, "namespace": original["metadata"]["namespace"]},
        "involvedObject": reference(kind, original),
    })
}

pub fn reference(kind: Kind, object: &Value) -> Value {
    let mut reference = pick(&object["metadata"], &["name", "namespace", "uid"]);
    reference["apiVersion"] = kind.api_version().into();
    reference["kind"] = kind.name().into();
    reference
}

/// With the original's name and namespace where the host used the copy's.
pub fn in_tenant_words(syncer: &Syncer, key: &Key, message: &str) -> String {
    let copy = syncer.key_on_host(key);
    message.replace(&copy.to_string(), &key.to_string()).replace(&copy.name, &key.name)
}
