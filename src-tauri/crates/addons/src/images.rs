//! The images that objects name, and whether a node would ask a registry for one that it has.

use std::collections::BTreeSet;

use serde_json::Value;
use slipway_model::ImageName;

use crate::documents::read_objects;

const LISTS: [&str; 2] = ["containers", "initContainers"];

#[derive(Debug, Default, PartialEq)]
pub struct Images {
    /// In their full form.
    pub all: BTreeSet<String>,
    pub always_pulled: BTreeSet<String>,
}

fn name_in(holder: &Value) -> Option<ImageName> {
    holder["image"].as_str()?.parse().ok()
}

fn is_always_pulled(container: &Value) -> bool {
    let is_latest = || name_in(container).is_some_and(|name| name.version == "latest");
    container["imagePullPolicy"].as_str().map_or_else(is_latest, |policy| policy == "Always")
}

fn each_container(value: &mut Value, visit: &mut dyn FnMut(&mut Value)) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| each_container(item, visit)),
        Value::Object(keys) => {
            for (key, inner) in keys {
                match inner {
                    Value::Array(containers) if LISTS.contains(&key.as_str()) => {
                        containers.iter_mut().for_each(&mut *visit);
                    }
                    other => each_container(other, visit),
                }
            }
        }
        _ => {}
    }
}

/// Has each container use the image that its node has.
pub fn keep_from_pulling(object: &mut Value) {
    each_container(object, &mut |container| {
        if is_always_pulled(container) {
            container["imagePullPolicy"] = "IfNotPresent".into();
        }
    });
}

impl Images {
    /// Those of pods, of operators' `spec.image`, and of pods that a ConfigMap holds as text.
    pub fn named_by(objects: Vec<Value>) -> Self {
        let (mut found, mut left) = (Self::default(), objects);
        while let Some(mut object) = left.pop() {
            let data = object["data"].as_object().filter(|_| object["kind"] == "ConfigMap");
            for text in data.into_iter().flatten().filter_map(|(_, text)| text.as_str()) {
                if text.contains("kind: Pod") {
                    left.extend(read_objects(text.as_bytes(), "a ConfigMap").unwrap_or_default());
                }
            }
            // Without a tag, it is only a part from which its operator makes a name.
            let operated = name_in(&object["spec"]).filter(|name| name.version != "latest");
            found.all.extend(operated.map(|name| name.to_string()));
            each_container(&mut object, &mut |container| {
                let name = name_in(container).map(|name| name.to_string());
                found.always_pulled.extend(name.clone().filter(|_| is_always_pulled(container)));
                found.all.extend(name);
            });
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const OBJECTS: &str = r#"
apiVersion: batch/v1
kind: CronJob
metadata: {name: a}
spec:
  jobTemplate:
    spec:
      template:
        spec:
          initContainers: [{image: busybox}]
          containers: [{image: "quay.io/a/b:1", imagePullPolicy: Always}, {image: "quay.io/a/c:1"}]
---
{apiVersion: example.test/v1, kind: Store, metadata: {name: b}, spec: {image: "quay.io/a/store:2"}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: c}
data: {helper: "{apiVersion: v1, kind: Pod, metadata: {name: d}, spec: {containers: [{image: 'a/helper:3'}]}}"}
"#;

    #[test]
    fn images_are_found_wherever_pods_are_and_can_be_kept_from_being_pulled() {
        let mut objects = read_objects(OBJECTS.as_bytes(), "the sample").unwrap();
        let found = Images::named_by(objects.clone());
        let busybox = "docker.io/library/busybox:latest";
        let all = ["docker.io/a/helper:3", busybox, "quay.io/a/b:1", "quay.io/a/c:1", "quay.io/a/store:2"];
        assert_eq!(Vec::from_iter(found.all.clone()), all);
        assert_eq!(Vec::from_iter(found.always_pulled), [busybox, "quay.io/a/b:1"]);

        objects.iter_mut().for_each(keep_from_pulling);
        assert_eq!(Images::named_by(objects), Images { all: found.all, always_pulled: BTreeSet::new() });
    }
}
