//! Every place where a pod names another object.

use serde_json::{Value, json};

use super::translate::in_containers;
use crate::{
    json::{each_at, take, text},
    kinds::{Key, Kind},
    names::on_host,
};

/// A path that begins with `*` is within each list of containers.
const PLACES: [(Kind, &str); 10] = [
    (Kind::ConfigMap, "volumes/*/configMap/name"),
    (Kind::ConfigMap, "volumes/*/projected/sources/*/configMap/name"),
    (Kind::ConfigMap, "*/env/*/valueFrom/configMapKeyRef/name"),
    (Kind::ConfigMap, "*/envFrom/*/configMapRef/name"),
    (Kind::Secret, "volumes/*/secret/secretName"),
    (Kind::Secret, "volumes/*/projected/sources/*/secret/name"),
    (Kind::Secret, "*/env/*/valueFrom/secretKeyRef/name"),
    (Kind::Secret, "*/envFrom/*/secretRef/name"),
    (Kind::Secret, "imagePullSecrets/*/name"),
    (Kind::Claim, "volumes/*/persistentVolumeClaim/claimName"),
];

fn names_at<'a>(spec: &'a mut Value, path: &str) -> Vec<&'a mut Value> {
    if path.starts_with('*') { in_containers(spec, path) } else { each_at(spec, path) }
}

/// The config maps and secrets, each once.
pub fn configuration(pod: &Value) -> Vec<(Kind, String)> {
    let (mut spec, mut found) = (pod["spec"].clone(), Vec::new());
    for (kind, path) in PLACES {
        for name in names_at(&mut spec, path) {
            let named = (kind, text(name).to_owned());
            if kind != Kind::Claim && !found.contains(&named) {
                found.push(named);
            }
        }
    }
    found
}

pub fn rename(pod: &Key, spec: &mut Value) {
    // The tenant's controller makes the claim of such a volume, under this name.
    for volume in each_at(spec, "volumes/*") {
        if !take(volume, "ephemeral").is_null() {
            let claim = format!("{}-{}", pod.name, text(&volume["name"]));
            volume["persistentVolumeClaim"] = json!({"claimName": claim});
        }
    }
    for (_, path) in PLACES {
        for name in names_at(spec, path) {
            *name = on_host(&pod.namespace, text(name)).into();
        }
    }
}
