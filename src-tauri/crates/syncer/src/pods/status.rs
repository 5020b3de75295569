//! The original's status: the copy's while there is one, and otherwise why there is none.

use serde_json::{Value, json};

use crate::{
    Syncer,
    events::{REFUSED, in_tenant_words},
    json::{carry, each_at, find, is_leaving, items, now, push, set, take, text},
    kinds::{Key, Kind},
    side::Outcome,
};

/// Not `qosClass`, which cannot change, and which the host's default limits would.
const PLAIN: [&str; 9] = ["phase", "reason", "message", "startTime", "hostIP", "hostIPs", "podIP", "podIPs", "resize"];
const CONTAINERS: [(&str, &str); 3] = [
    ("initContainerStatuses", "initContainers"),
    ("containerStatuses", "containers"),
    ("ephemeralContainerStatuses", "ephemeralContainers"),
];
/// The conditions that the host's scheduler and kubelet own. Others, such as readiness gates, are the tenant's.
const OF_HOST: [&str; 7] = [
    "PodScheduled",
    "PodReadyToStartContainers",
    "Initialized",
    "ContainersReady",
    "Ready",
    "PodResizePending",
    "PodResizeInProgress",
];

pub fn is_finished(pod: &Value) -> bool {
    matches!(text(&pod["status"]["phase"]), "Succeeded" | "Failed")
}

/// Whether a copy has been on a node. Binding sets the condition; a `nodeName` from the pod's author does not.
pub fn was_placed(pod: &Value) -> bool {
    holds(&pod["status"], "PodScheduled") || !pod["status"]["startTime"].is_null()
}

fn holds(status: &Value, condition: &str) -> bool {
    find(&status["conditions"], "type", condition).is_some_and(|found| found["status"] == "True")
}

pub async fn bring_back(syncer: &Syncer, key: &Key, original: &Value, copy: &Value) -> Outcome<Value> {
    if is_finished(original) {
        return Ok(original.clone());
    }
    let (old, mut status) = (&original["status"], original["status"].clone());
    // The host is taking it away, and it may be made again. The end of its containers is not the end of the pod.
    if is_leaving(copy) && !is_leaving(original) && original["spec"]["restartPolicy"] == "Always" {
        deny(old, &mut status, "Ready", "Evicted", "The host is removing the pod.");
        return write(syncer, original, status).await;
    }
    let reported = &copy["status"];
    carry(reported, &mut status, &PLAIN);
    for (statuses, list) in CONTAINERS {
        // The host's admission may have added containers.
        let is_own = |each: &&Value| find(&original["spec"][list], "name", text(&each["name"])).is_some();
        let mut own: Vec<Value> = items(&reported[statuses]).iter().filter(is_own).cloned().collect();
        // An earlier copy's ephemeral container stays on record, and so does not run again.
        if list == "ephemeralContainers" {
            let is_past = |each: &&Value| find(&copy["spec"][list], "name", text(&each["name"])).is_none();
            own.extend(items(&old[statuses]).iter().filter(is_past).cloned());
        }
        set(&mut status, statuses, own.into());
    }
    set(&mut status, "conditions", reported["conditions"].clone());
    for condition in each_at(&mut status, "conditions/*") {
        take(condition, "observedGeneration");
        if let Some(message) = condition.get_mut("message") {
            *message = in_tenant_words(syncer, key, text(message)).into();
        }
    }
    for condition in items(&old["conditions"]) {
        let kind = text(&condition["type"]);
        if !OF_HOST.contains(&kind) && find(&reported["conditions"], "type", kind).is_none() {
            push(&mut status, "conditions", condition.clone());
        }
    }
    let is_closed = |gate: &Value| !holds(old, text(&gate["conditionType"]));
    if holds(&status, "Ready") && items(&original["spec"]["readinessGates"]).iter().any(is_closed) {
        deny(old, &mut status, "Ready", "ReadinessGatesNotReady", "A readiness gate is not True.");
    }
    write(syncer, original, status).await
}

/// Keeps a pod that has no copy Pending, with the reason.
pub async fn hold(syncer: &Syncer, original: &Value, why: &str) -> Outcome<Value> {
    let mut status = json!({"phase": "Pending"});
    carry(&original["status"], &mut status, &["qosClass", "startTime", "ephemeralContainerStatuses"]);
    let kept = items(&original["status"]["conditions"]).iter().filter(|each| !OF_HOST.contains(&text(&each["type"])));
    set(&mut status, "conditions", kept.cloned().collect());
    deny(&original["status"], &mut status, "PodScheduled", REFUSED, why);
    write(syncer, original, status).await
}

/// Ends a pod that has not finished. A Job counts it, and replaces it, only then.
pub async fn fail(syncer: &Syncer, original: &Value, reason: &str, why: &str) -> Outcome<Value> {
    if is_finished(original) {
        return Ok(original.clone());
    }
    let (old, mut status) = (&original["status"], original["status"].clone());
    carry(&json!({"phase": "Failed", "reason": reason, "message": why}), &mut status, &["phase", "reason", "message"]);
    for kind in ["ContainersReady", "Ready"] {
        deny(old, &mut status, kind, "PodFailed", why);
    }
    if reason == "Evicted" && find(&old["conditions"], "type", "DisruptionTarget").is_none() {
        let told = json!({"type": "DisruptionTarget", "status": "True", "reason": reason, "lastTransitionTime": now()});
        push(&mut status, "conditions", told);
    }
    for (statuses, _) in CONTAINERS {
        for container in each_at(&mut status, &format!("{statuses}/*")) {
            if container["state"]["terminated"].is_null() {
                // As a kubelet reports a container that it cannot find.
                container["state"] = json!({"terminated": {"exitCode": 137, "reason": "ContainerStatusUnknown"}});
                container["ready"] = false.into();
                container["started"] = false.into();
            }
        }
    }
    write(syncer, original, status).await
}

/// Makes a condition False. Its time moves only if it was not, so that saying it again writes nothing.
fn deny(old: &Value, status: &mut Value, kind: &str, reason: &str, why: &str) {
    let earlier = find(&old["conditions"], "type", kind).filter(|earlier| earlier["status"] == "False");
    let since = earlier.map_or_else(|| Value::from(now()), |earlier| earlier["lastTransitionTime"].clone());
    let denied = json!({
        "type": kind, "status": "False", "reason": reason, "message": why,
        "lastProbeTime": null, "lastTransitionTime": since,
    });
    match items(&status["conditions"]).iter().position(|each| each["type"] == kind) {
        Some(index) => status["conditions"][index] = denied,
        None => push(status, "conditions", denied),
    }
}

async fn write(syncer: &Syncer, original: &Value, status: Value) -> Outcome<Value> {
    let mut next = original.clone();
    next["status"] = status;
    syncer.tenant.update(Kind::Pod, "/status", original, next).await
}
