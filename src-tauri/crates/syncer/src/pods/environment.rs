//! The variables that a kubelet makes of Services. The host's kubelet would point them at the host's API.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::translate::{Surroundings, in_containers};
use crate::{
    Settings, api_address,
    json::{fields, items, name, text},
    kinds::Kind,
};

type Variables = BTreeMap<String, String>;

pub fn add_services(settings: &Settings, around: &Surroundings, spec: &mut Value) {
    let mut variables = Variables::new();
    for service in &around.services {
        describe(name(service), &service["spec"], &mut variables);
    }
    let ports = json!([{"name": "https", "port": 443, "protocol": "TCP"}]);
    describe("kubernetes", &json!({"clusterIP": api_address(settings.services), "ports": ports}), &mut variables);
    for container in in_containers(spec, "*") {
        let mut added = variables.clone();
        for own in own_names(container, around) {
            added.remove(&own);
        }
        // In front, so that the container's own can refer to them.
        let mut all: Vec<Value> =
            added.into_iter().map(|(name, value)| json!({"name": name, "value": value})).collect();
        all.extend_from_slice(items(&container["env"]));
        container["env"] = all.into();
    }
}

/// These go over a Service's, also when they come from `envFrom`, which anything in `env` would otherwise hide.
fn own_names(container: &Value, around: &Surroundings) -> Vec<String> {
    let mut names: Vec<String> = items(&container["env"]).iter().map(|each| text(&each["name"]).to_owned()).collect();
    for source in items(&container["envFrom"]) {
        for (kind, key) in [(Kind::ConfigMap, "configMapRef"), (Kind::Secret, "secretRef")] {
            if let Some(Some(found)) = around.configuration.get(&(kind, text(&source[key]["name"]).to_owned())) {
                names.extend(fields(&found["data"]).keys().map(|name| format!("{}{name}", text(&source["prefix"]))));
            }
        }
    }
    names
}

fn describe(service: &str, spec: &Value, variables: &mut Variables) {
    let address = text(&spec["clusterIP"]);
    if matches!(address, "" | "None") {
        return;
    }
    let mut add = |suffix: &str, value: &str| {
        variables.insert(format!("{service}_{suffix}").to_uppercase().replace('-', "_"), value.to_owned());
    };
    add("SERVICE_HOST", address);
    for (index, port) in items(&spec["ports"]).iter().enumerate() {
        let (number, protocol) = (port["port"].to_string(), text(&port["protocol"]).to_lowercase());
        let url = format!("{protocol}://{address}:{number}");
        if index == 0 {
            add("SERVICE_PORT", &number);
            add("PORT", &url);
        }
        if let Some(name) = port["name"].as_str() {
            add(&format!("SERVICE_PORT_{name}"), &number);
        }
        for (part, value) in [("", &*url), ("_PROTO", &*protocol), ("_PORT", &*number), ("_ADDR", address)] {
            add(&format!("PORT_{number}_{protocol}{part}"), value);
        }
    }
}
