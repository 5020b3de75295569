//! Reading and changing objects as JSON. What is absent reads as empty, as it does in Kubernetes.

use jiff::Timestamp;
use serde_json::{Map, Value};

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map(Vec::as_slice).unwrap_or_default()
}

pub fn fields(value: &Value) -> Map<String, Value> {
    value.as_object().cloned().unwrap_or_default()
}

pub fn name(object: &Value) -> &str {
    text(&object["metadata"]["name"])
}

pub fn uid(object: &Value) -> &str {
    text(&object["metadata"]["uid"])
}

pub fn label<'a>(object: &'a Value, key: &str) -> &'a str {
    text(&object["metadata"]["labels"][key])
}

pub fn annotation<'a>(object: &'a Value, key: &str) -> &'a str {
    text(&object["metadata"]["annotations"][key])
}

pub fn is_leaving(object: &Value) -> bool {
    !object["metadata"]["deletionTimestamp"].is_null()
}

/// The API marks an object and then removes it. If the caller is killed in between, only another request ends it.
pub fn is_half_deleted(object: &Value) -> bool {
    object["metadata"]["deletionGracePeriodSeconds"] == 0 && items(&object["metadata"]["finalizers"]).is_empty()
}

/// The item of a list whose `key` is `value`.
pub fn find<'a>(list: &'a Value, key: &str, value: &str) -> Option<&'a Value> {
    items(list).iter().find(|item| item[key] == value)
}

/// Null and an empty list remove the key, as the API would, so that what was stored compares equal.
pub fn set(object: &mut Value, key: &str, value: Value) {
    if !value.is_null() && value.as_array().is_none_or(|list| !list.is_empty()) {
        object[key] = value;
    } else if !object[key].is_null() {
        take(object, key);
    }
}

pub fn take(object: &mut Value, key: &str) -> Value {
    object.as_object_mut().and_then(|fields| fields.remove(key)).unwrap_or_default()
}

pub fn push(object: &mut Value, key: &str, item: Value) {
    match object[key].as_array_mut() {
        Some(list) => list.push(item),
        None => object[key] = Value::Array(vec![item]),
    }
}

/// Makes these keys of `to` what they are in `from`.
pub fn carry(from: &Value, to: &mut Value, keys: &[&str]) {
    for key in keys {
        set(to, key, from[*key].clone());
    }
}

pub fn pick(from: &Value, keys: &[&str]) -> Value {
    let mut picked = Value::Object(Map::new());
    carry(from, &mut picked, keys);
    picked
}

/// All that is found at a path such as `volumes/*/secret`, where `*` is each item of a list.
pub fn each_at<'a>(root: &'a mut Value, path: &str) -> Vec<&'a mut Value> {
    let mut found = vec![root];
    for step in path.split('/') {
        let mut next = Vec::new();
        for value in found {
            match value {
                Value::Array(list) if step == "*" => next.extend(list.iter_mut()),
                Value::Object(fields) => next.extend(fields.get_mut(step).filter(|value| !value.is_null())),
                _ => {}
            }
        }
        found = next;
    }
    found
}

pub fn now() -> String {
    format!("{:.0}", Timestamp::now())
}

/// Negative for a time in the past.
pub fn seconds_until(time: &str) -> Option<i64> {
    Some(time.parse::<Timestamp>().ok()?.as_second() - Timestamp::now().as_second())
}
