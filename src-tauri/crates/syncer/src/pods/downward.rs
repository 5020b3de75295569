//! The downward API must tell a container of the original. So the copy carries each answer as an annotation.

use serde_json::Value;

use super::{tokens::account, translate::in_containers};
use crate::{
    json::{each_at, fields, text},
    names::{RESERVED, short_digest},
};

/// Each place where a pod asks for one of its own fields.
fn for_each_question(spec: &mut Value, act: &mut dyn FnMut(&mut Value)) {
    for path in ["volumes/*/downwardAPI", "volumes/*/projected/sources/*/downwardAPI"] {
        for question in each_at(spec, &format!("{path}/items/*/fieldRef/fieldPath")) {
            act(question);
        }
    }
    for question in in_containers(spec, "*/env/*/valueFrom/fieldRef/fieldPath") {
        act(question);
    }
}

/// The node and the addresses are the same for both.
fn differs_on_host(path: &str) -> bool {
    path.starts_with("metadata.") || path == "spec.serviceAccountName"
}

fn annotation_for(path: &str) -> String {
    format!("{RESERVED}field-{}", short_digest(path))
}

pub fn redirect(spec: &mut Value) {
    for_each_question(spec, &mut |question: &mut Value| {
        if differs_on_host(text(question)) {
            *question = format!("metadata.annotations['{}']", annotation_for(text(question))).into();
        }
    });
}

pub fn annotate(original: &Value, annotations: &mut Value) {
    for_each_question(&mut original["spec"].clone(), &mut |question: &mut Value| {
        let path = text(question);
        if differs_on_host(path) {
            annotations[annotation_for(path)] = answer(original, path).into();
        }
    });
}

fn answer(pod: &Value, path: &str) -> String {
    let Some(field) = path.strip_prefix("metadata.") else { return account(pod).to_owned() };
    if let Some((map, key)) = field.strip_suffix("']").and_then(|field| field.split_once("['")) {
        return text(&pod["metadata"][map][key]).to_owned();
    }
    if let Some(plain) = pod["metadata"][field].as_str() {
        return plain.to_owned();
    }
    // All labels or annotations, as a kubelet writes them: sorted lines of key="value".
    let mut entries: Vec<(String, Value)> = fields(&pod["metadata"][field]).into_iter().collect();
    entries.sort_by(|one, other| one.0.cmp(&other.0));
    entries.iter().map(|(key, value)| format!("{key}={value}")).collect::<Vec<_>>().join("\n")
}
