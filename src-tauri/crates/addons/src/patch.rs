//! Changes upstream's objects, and lays values over values.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use slipway_model::{Error, Result};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Patch {
    kind: String,
    name: String,
    merge: Option<Value>,
    json: Option<json_patch::Patch>,
    #[serde(default)]
    omit: bool,
}

impl Patch {
    pub fn apply(&self, objects: &mut Vec<Value>) -> Result<()> {
        let fault = |why: &dyn std::fmt::Display| {
            Error::bad_input(format!("The add-on's patch of {} {} does not apply: {why}.", self.kind, self.name))
                .remedy("Mend its addon.yaml.")
        };
        let is_target = |object: &Value| object["kind"] == *self.kind && object["metadata"]["name"] == *self.name;
        if !objects.iter().any(is_target) {
            return Err(fault(&"its manifests have no such object"));
        }
        objects.retain(|object| !(self.omit && is_target(object)));
        for object in objects.iter_mut().filter(|object| is_target(object)) {
            if let Some(change) = &self.merge {
                merge(object, change, Lists::MergeByName);
            }
            if let Some(steps) = &self.json {
                json_patch::patch(object, steps).map_err(|error| fault(&error))?;
            }
        }
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Lists {
    Replace,
    MergeByName,
}

/// A null is kept, since it tells Helm to drop the chart's default.
pub fn merge(base: &mut Value, change: &Value, lists: Lists) {
    let are_named = |items: &[Value]| !items.is_empty() && items.iter().all(|item| item["name"].is_string());
    match (base, change) {
        (Value::Object(base), Value::Object(change)) => {
            change.iter().for_each(|(key, value)| merge(base.entry(key).or_insert(Value::Null), value, lists));
        }
        (Value::Array(base), Value::Array(change)) if lists == Lists::MergeByName && are_named(change) => {
            for item in change {
                match base.iter_mut().find(|known| known["name"] == item["name"]) {
                    Some(known) => merge(known, item, lists),
                    None => base.push(item.clone()),
                }
            }
        }
        (base, change) => *base = change.clone(),
    }
}
