//! The little of a pod that can change: its metadata, images, deadline, resources and ephemeral containers.

use serde_json::Value;

use super::{
    prepare,
    translate::{IMAGES, labelled},
};
use crate::{
    Syncer,
    copies::relabelled,
    json::{annotation, carry, each_at, fields, find, items, push, text},
    kinds::{Key, Kind},
    side::Outcome,
};

const LASTING: [&str; 2] = ["initContainers", "containers"];

pub async fn pass_on(syncer: &Syncer, key: &Key, original: &Value, copy: &Value) -> Outcome {
    let (host, spec) = (&syncer.host, &original["spec"]);
    let mut next = relabelled(copy, &labelled(&syncer.settings, original));
    let earlier: Value = serde_json::from_str(annotation(copy, IMAGES)).unwrap_or_default();
    for_each_container(spec, &mut next, &|asked: &Value, container: &mut Value| {
        if asked["image"] != earlier[text(&asked["name"])] {
            container["image"] = asked["image"].clone();
        }
    });
    // A deadline can only be brought forward, and the host may have set an earlier one.
    let deadline = |spec: &Value| spec["activeDeadlineSeconds"].as_i64().unwrap_or(i64::MAX);
    if deadline(spec) < deadline(&copy["spec"]) {
        carry(spec, &mut next["spec"], &["activeDeadlineSeconds"]);
    }
    let copy = host.update(Kind::Pod, "", copy, next).await?;

    let mut next = copy.clone();
    for_each_container(spec, &mut next, &|asked: &Value, container: &mut Value| {
        for bound in ["requests", "limits"] {
            for (resource, amount) in fields(&asked["resources"][bound]) {
                container["resources"][bound][resource] = amount;
            }
        }
    });
    let copy = host.update(Kind::Pod, "/resize", &copy, next).await?;

    if !items(&spec["ephemeralContainers"]).iter().any(|container| is_new(container, original, &copy)) {
        return Ok(());
    }
    let (wanted, mut next) = (prepare(syncer, key, original).await?, copy.clone());
    for container in items(&wanted["spec"]["ephemeralContainers"]) {
        if is_new(container, original, &copy) {
            push(&mut next["spec"], "ephemeralContainers", container.clone());
        }
    }
    host.update(Kind::Pod, "/ephemeralcontainers", &copy, next).await.map(drop)
}

/// With each container of the original's `spec`, and its counterpart.
fn for_each_container(spec: &Value, copy: &mut Value, act: &dyn Fn(&Value, &mut Value)) {
    for list in LASTING {
        for container in each_at(copy, &format!("spec/{list}/*")) {
            if let Some(asked) = find(&spec[list], "name", text(&container["name"])) {
                act(asked, container);
            }
        }
    }
}

/// One that has a status but is not in the copy ran in an earlier copy.
fn is_new(ephemeral: &Value, original: &Value, copy: &Value) -> bool {
    let known = [&copy["spec"]["ephemeralContainers"], &original["status"]["ephemeralContainerStatuses"]];
    known.into_iter().all(|list| find(list, "name", text(&ephemeral["name"])).is_none())
}
