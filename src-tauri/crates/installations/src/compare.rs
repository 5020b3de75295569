//! How what is there differs from what is wanted.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::{
    InstallationDrift, InstallationSettings,
    site::{items, name_of, sha256, title_of},
};

/// An annotation. Comparing cannot see that a field is no longer wanted, and this can.
const DIGEST: &str = "slipway.dev/digest";
const NOT_SET: &str = "not set";

pub(crate) fn namesake<'a>(object: &Value, among: &'a [Value]) -> Option<&'a Value> {
    among.iter().find(|other| other["kind"] == object["kind"] && name_of(other) == name_of(object))
}

/// As it is to be sent. A Secret gets no digest, which would let its contents be guessed.
pub(crate) fn stamped(object: &Value) -> Value {
    let mut stamped = object.clone();
    if object["kind"] != "Secret" {
        stamped["metadata"]["annotations"][DIGEST] = sha256(&object.to_string())[..16].into();
    }
    stamped
}

pub(crate) fn is_current(wanted: &Value, actual: &Value) -> bool {
    match wanted["kind"] == "Secret" {
        true => wanted["data"] == actual["data"],
        false => differences(&stamped(wanted), actual).is_empty(),
    }
}

/// Fields that only the cluster has, such as defaults, are no difference. Extra entries of a list are.
pub(crate) fn differences(wanted: &Value, actual: &Value) -> Vec<InstallationDrift> {
    let mut found = Vec::new();
    walk("", wanted, actual, &mut found);
    found
}

pub(crate) fn drift(wanted: &[Value], actual: &[Value]) -> Vec<InstallationDrift> {
    let whole = |object: &Value, wanted: &str, actual: &str| InstallationDrift {
        what: title_of(object),
        wanted: wanted.into(),
        actual: actual.into(),
    };
    let mut found = Vec::new();
    for object in wanted {
        let within = |field: InstallationDrift| InstallationDrift {
            what: format!("{}: {}", title_of(object), field.what),
            ..field
        };
        match namesake(object, actual) {
            Some(actual) => found.extend(differences(object, actual).into_iter().map(within)),
            None => found.push(whole(object, "present", "absent")),
        }
    }
    let unwanted = actual.iter().filter(|object| namesake(object, wanted).is_none());
    found.into_iter().chain(unwanted.map(|object| whole(object, "absent", "present"))).collect()
}

fn walk(path: &str, wanted: &Value, actual: &Value, found: &mut Vec<InstallationDrift>) {
    let differs = |what: &str, wanted: String, actual: String| InstallationDrift { what: what.into(), wanted, actual };
    match wanted {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, value)| walk(&joined(path, key), value, &actual[key], found));
        }
        Value::Array(entries) if !entries.is_empty() && entries.iter().all(|entry| entry["name"].is_string()) => {
            let path_of = |entry: &Value| format!("{path}[{}]", shown(&entry["name"]));
            for entry in entries {
                match items(actual).find(|other| other["name"] == entry["name"]) {
                    Some(other) => walk(&path_of(entry), entry, other, found),
                    None => found.push(differs(&path_of(entry), "set".into(), NOT_SET.into())),
                }
            }
            // Its value is not shown: what someone added by hand may be a secret.
            let extra = items(actual).filter(|other| entries.iter().all(|entry| entry["name"] != other["name"]));
            found.extend(extra.map(|other| differs(&path_of(other), NOT_SET.into(), "set".into())));
        }
        Value::Array(entries) if entries.len() == items(actual).count() => {
            for (index, entry) in entries.iter().enumerate() {
                walk(&format!("{path}[{index}]"), entry, &actual[index], found);
            }
        }
        Value::Array(entries) => {
            found.push(differs(
                path,
                format!("a list of {}", entries.len()),
                format!("a list of {}", items(actual).count()),
            ));
        }
        // Go leaves out what is empty, and writes 99.0 as 99.
        _ if wanted == actual || (actual.is_null() && (wanted == "" || wanted == false)) => {}
        _ if wanted.is_number() && wanted.as_f64() == actual.as_f64() => {}
        _ => found.push(differs(path, shown(wanted), shown(actual))),
    }
}

fn joined(path: &str, key: &str) -> String {
    if path.is_empty() { key.into() } else { format!("{path}.{key}") }
}

fn shown(value: &Value) -> String {
    match value {
        Value::Null => NOT_SET.into(),
        Value::String(text) if !text.is_empty() => text.clone(),
        other => other.to_string(),
    }
}

/// A sentence for each setting that changes.
pub(crate) fn edits(before: &InstallationSettings, after: &InstallationSettings) -> Vec<String> {
    fn flatten(path: &str, value: &Value, into: &mut BTreeMap<String, String>) {
        match value {
            Value::Object(fields) => fields.iter().for_each(|(key, value)| flatten(&joined(path, key), value, into)),
            Value::Null => {}
            leaf => drop(into.insert(path.into(), shown(leaf))),
        }
    }
    let [before, after] = [before, after].map(|settings| {
        let mut leaves = BTreeMap::new();
        flatten("", &json!(settings), &mut leaves);
        leaves
    });
    let edit = |key: &String| match (before.get(key), after.get(key)) {
        (Some(old), Some(new)) => (old != new).then(|| format!("Change {key} from {old} to {new}")),
        (None, Some(new)) => Some(format!("Set {key} to {new}")),
        (_, None) => Some(format!("Unset {key}")),
    };
    before.keys().chain(after.keys()).collect::<BTreeSet<_>>().into_iter().filter_map(edit).collect()
}
