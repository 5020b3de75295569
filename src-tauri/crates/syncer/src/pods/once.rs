//! A pod that can finish must not run twice, even if its copy runs and is removed while no syncer looks.
//!
//! So the copy is made behind a scheduling gate, which is opened only when the original has that copy on record.
//! A creation that fails leaves no record, and a syncer that is killed between the steps finds them half done.

use serde_json::{Value, json};

use crate::{
    Syncer,
    json::{find, items, now, push, set, text, uid},
    kinds::Kind,
    side::Outcome,
};

const GATE: &str = "tenant.slipway.dev/once";
/// A condition of the original, whose message is the copy's UID. Unlike an annotation, no new pod inherits it.
const RELEASED: &str = "tenant.slipway.dev/Released";

pub fn gate(copy: &mut Value) {
    if copy["spec"]["restartPolicy"] != "Always" {
        push(&mut copy["spec"], "schedulingGates", json!({"name": GATE}));
    }
}

pub fn is_gated(copy: &Value) -> bool {
    find(&copy["spec"]["schedulingGates"], "name", GATE).is_some()
}

/// The UID of the copy that was free to run.
pub fn released(original: &Value) -> Option<&str> {
    find(&original["status"]["conditions"], "type", RELEASED).map(|condition| text(&condition["message"]))
}

pub async fn release(syncer: &Syncer, original: &Value, copy: &Value) -> Outcome {
    match released(original) {
        // A second copy, from a syncer that overlapped.
        Some(first) if first != uid(copy) => return syncer.host.delete(Kind::Pod, copy, None).await,
        Some(_) => {}
        None => {
            let record = json!({"type": RELEASED, "status": "True", "message": uid(copy), "lastTransitionTime": now()});
            let mut next = original.clone();
            push(&mut next["status"], "conditions", record);
            syncer.tenant.update(Kind::Pod, "/status", original, next).await?;
        }
    }
    let others: Vec<Value> =
        items(&copy["spec"]["schedulingGates"]).iter().filter(|gate| gate["name"] != GATE).cloned().collect();
    let mut next = copy.clone();
    set(&mut next["spec"], "schedulingGates", others.into());
    syncer.host.update(Kind::Pod, "", copy, next).await.map(drop)
}
