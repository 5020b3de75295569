//! Holds a profile against its backend's description.

use serde_json::{Value, json};

use super::{Pool, Profile, Role, validate::Problems};
use crate::BackendInfo;

/// Those of which a backend may take only some keys.
const SECTIONS: [&str; 2] = ["network", "api"];

fn given_keys(object: &Value) -> impl Iterator<Item = &String> {
    let fields = object.as_object().into_iter().flatten();
    fields.filter(|(_, value)| value.as_array().is_none_or(|list| !list.is_empty())).map(|(key, _)| key)
}

impl Problems {
    /// A key that the backend would pass over is refused, so that nobody relies on it.
    pub(super) fn keys(&mut self, profile: &Profile, backend: &BackendInfo) {
        let written = json!(profile);
        let mut check = |path: String, key: String| {
            if !backend.takes(&key) {
                let cause = format!("The {} backend does not take this key.", backend.kind);
                self.add(&path, cause, "Remove it, or choose another backend.");
            }
        };
        for key in given_keys(&written).filter(|key| *key != "pools" && !SECTIONS.contains(&key.as_str())) {
            check(key.clone(), key.clone());
        }
        for section in SECTIONS {
            for key in given_keys(&written[section]) {
                check(format!("{section}.{key}"), format!("{section}.{key}"));
            }
        }
        for (index, pool) in written["pools"].as_array().into_iter().flatten().enumerate() {
            for key in given_keys(pool) {
                check(format!("pools[{index}].{key}"), format!("pools.{key}"));
            }
        }
    }

    /// For a backend that makes all its machines in one region of one account.
    pub(super) fn one_site(&mut self, profile: &Profile, backend: &BackendInfo) {
        let kind = backend.kind;
        for (index, pool) in profile.pools.iter().enumerate() {
            let (path, first) = (format!("pools[{index}]"), &profile.pools[0]);
            if !backend.roles.contains(&pool.role) {
                let cause = format!("The {kind} backend has no machines of this role.");
                self.add(&format!("{path}.role"), cause, "Use `role: worker`, or remove the pool.");
            }
            if !pool.is_on_cloud() {
                let cause = format!("The {kind} backend makes its machines on a cloud.");
                self.add(&format!("{path}.account"), cause, "Give `account`, `region`, `size` and `count`.");
            } else if first.is_on_cloud() && (&first.account, &first.region) != (&pool.account, &pool.region) {
                let cause = format!("The {kind} backend keeps a cluster in one region of one account.");
                self.add(&format!("{path}.region"), cause, format!("Use those of the pool `{}`.", first.name));
            }
            self.limits(&path, pool);
        }
        if !profile.pools.iter().any(|pool| pool.role == Role::Worker) {
            self.add("pools", "No pool has workers, so cluster DNS could not run.", "Add one with `role: worker`.");
        }
        let control_planes = profile.count(Role::ControlPlane);
        if backend.roles.contains(&Role::ControlPlane) && control_planes > 0 && control_planes.is_multiple_of(2) {
            self.add("pools", format!("The {kind} backend needs an odd number of control planes."), "Use 1, 3 or 5.");
        }
        let plugin = profile.network.as_ref().and_then(|network| network.plugin);
        if let Some(plugin) = plugin.filter(|plugin| !backend.plugins.is_empty() && !backend.plugins.contains(plugin)) {
            let choices: Vec<_> = backend.plugins.iter().map(ToString::to_string).collect();
            let cause = format!("The {kind} backend cannot install {plugin}.");
            self.add("network.plugin", cause, format!("Use {}.", choices.join(" or ")));
        }
    }

    fn limits(&mut self, path: &str, pool: &Pool) {
        if pool.min.is_none() && pool.max.is_none() {
            return;
        }
        let (count, limits) = (pool.count.unwrap_or(0), pool.limits());
        if pool.role != Role::Worker {
            self.add(&format!("{path}.role"), "Only workers are scaled automatically.", "Remove `min` and `max`.");
        } else if !limits.contains(&count) {
            let cause = format!("{count} is not between `min` {} and `max` {}.", limits.start(), limits.end());
            self.add(&format!("{path}.count"), cause, "Keep `min` ≤ `count` ≤ `max`.");
        } else if pool.max.is_some_and(|max| max == 0 || max as usize > super::MAX_MACHINES) {
            let remedy = format!("Use 1 to {}.", super::MAX_MACHINES);
            self.add(&format!("{path}.max"), "A pool cannot have this maximum.", remedy);
        }
    }
}
