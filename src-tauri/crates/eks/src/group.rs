//! A pool as a managed node group.
//!
//! What EKS cannot change in a group is its shape, and the group's name holds a digest of that. So a new shape is a new
//! name, and replacing a group needs no journal: the wanted one is made, and any other of the pool's goes.

use std::collections::BTreeMap;

use aws_lc_rs::digest::{SHA256, digest};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use slipway_cluster::labels;
use slipway_model::{Pool, Profile, Result, profile};

use crate::{
    choose::PoolChoice,
    live::{self, Scaling, Taint},
};

const EFFECTS: [(&str, &str); 3] =
    [("NoSchedule", "NO_SCHEDULE"), ("NoExecute", "NO_EXECUTE"), ("PreferNoSchedule", "PREFER_NO_SCHEDULE")];
const LARGEST_BATCH: u16 = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    pub sizes: Vec<String>,
    pub ami_type: String,
    pub zones: Vec<String>,
    pub spot: bool,
    pub disk_gib: u32,
    pub max_pods: Option<u16>,
    /// Each rotation raises it.
    pub generation: u32,
}

/// The ledger keeps it, as it was last brought about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Group {
    pub pool: String,
    pub shape: Shape,
    /// The profile's, from which an autoscaler may have moved the desired size.
    pub count: u32,
    pub scaling: Scaling,
    pub labels: BTreeMap<String, String>,
    pub taints: Vec<Taint>,
    pub batch: u16,
}

/// The pool of a group that Slipway named.
pub fn pool_of(group: &str) -> &str {
    group.rsplit_once('-').map_or(group, |(pool, _)| pool)
}

impl Group {
    pub fn of(profile: &Profile, cluster_id: &str, pool: &Pool, choice: &PoolChoice, generation: u32) -> Result<Self> {
        let (count, limits) = (pool.count.unwrap_or(0), pool.limits());
        let mut labels = pool.labels.clone().unwrap_or_default();
        labels.insert(labels::POOL.into(), pool.name.clone());
        labels.insert(labels::CLUSTER_ID.into(), cluster_id.into());
        Ok(Self {
            pool: pool.name.clone(),
            shape: Shape {
                sizes: choice.sizes.clone(),
                ami_type: choice.ami_type.clone(),
                zones: choice.zones.clone(),
                spot: pool.spot == Some(true),
                disk_gib: pool.disk.unwrap_or(profile::DEFAULT_DISK_GIB),
                max_pods: pool.max_pods,
                generation,
            },
            count,
            // EKS takes no maximum of zero.
            scaling: Scaling { min_size: *limits.start(), desired_size: count, max_size: (*limits.end()).max(1) },
            labels,
            taints: pool.taints.iter().flatten().map(|text| taint(text)).collect::<Result<_>>()?,
            batch: profile.upgrade.as_ref().and_then(|upgrade| upgrade.batch).unwrap_or(1).clamp(1, LARGEST_BATCH),
        })
    }

    /// A change to this text would replace every existing group.
    pub fn name(&self) -> String {
        let Shape { sizes, ami_type, zones, spot, disk_gib, max_pods, generation } = &self.shape;
        let (sizes, zones, pods) = (sizes.join(","), zones.join(","), max_pods.unwrap_or(0));
        let text = format!("{sizes} {ami_type} {zones} {spot} {disk_gib} {pods} {generation}");
        format!("{}-{}", self.pool, hex::encode(&digest(&SHA256, text.as_bytes()).as_ref()[..4]))
    }

    /// With the desired size that an autoscaler chose, as far as the limits allow.
    pub fn scaled_to(mut self, desired: u32) -> Self {
        self.scaling.desired_size = desired.min(self.scaling.max_size).max(self.scaling.min_size);
        self
    }

    /// The body of an UpdateNodegroupConfig. `None` if the group is as it should be.
    pub fn update_of(&self, live: &live::Group) -> Option<Value> {
        let set_labels: BTreeMap<_, _> =
            self.labels.iter().filter(|(key, value)| live.labels.get(*key) != Some(*value)).collect();
        let dropped_labels: Vec<_> = live.labels.keys().filter(|key| !self.labels.contains_key(*key)).collect();
        let set_taints: Vec<_> = self.taints.iter().filter(|taint| !live.taints.contains(taint)).collect();
        // One whose value changes is only set, since EKS refuses to set and remove it at once.
        let is_kept = |old: &Taint| self.taints.iter().any(|new| new.key == old.key && new.effect == old.effect);
        let dropped_taints: Vec<_> = live.taints.iter().filter(|old| !is_kept(old)).collect();

        let is_rebatched = live.update_config.max_unavailable.unwrap_or(1) != self.batch;
        let body = without_empty(json!({
            "scalingConfig": (self.scaling != live.scaling_config).then_some(self.scaling),
            "labels": without_empty(json!({"addOrUpdateLabels": set_labels, "removeLabels": dropped_labels})),
            "taints": without_empty(json!({"addOrUpdateTaints": set_taints, "removeTaints": dropped_taints})),
            "updateConfig": is_rebatched.then(|| json!({"maxUnavailable": self.batch})),
        }));
        Some(body).filter(|body| !is_empty(body))
    }
}

fn is_empty(value: &Value) -> bool {
    value.is_null() || value.as_array().is_some_and(Vec::is_empty) || value.as_object().is_some_and(Map::is_empty)
}

pub(crate) fn without_empty(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, field| !is_empty(field));
    }
    object
}

fn taint(text: &str) -> Result<Taint> {
    let profile::Taint { key, value, effect } = text.parse::<profile::Taint>()?;
    let theirs = EFFECTS.iter().find(|(ours, _)| *ours == effect).map(|(_, theirs)| theirs.to_string());
    Ok(Taint { key, value, effect: theirs.unwrap_or(effect) })
}

/// The pool, with what was changed in its group. What still means the same stays as it was written.
pub fn refreshed(pool: &Pool, live: &live::Group) -> Pool {
    let Scaling { min_size, desired_size, max_size } = live.scaling_config;
    let mut labels = live.labels.clone();
    labels.retain(|key, _| ![labels::POOL, labels::CLUSTER_ID].contains(&key.as_str()));
    let has_same_labels = pool.labels.clone().unwrap_or_default() == labels;

    let before: Vec<Taint> = pool.taints.iter().flatten().filter_map(|text| taint(text).ok()).collect();
    let has_same_taints = before.len() == live.taints.len() && before.iter().all(|each| live.taints.contains(each));
    let written = |taint: &Taint| {
        let effect = EFFECTS.iter().find(|(_, theirs)| *theirs == taint.effect).map_or("", |(ours, _)| *ours);
        profile::Taint { key: taint.key.clone(), value: taint.value.clone(), effect: effect.into() }.to_string()
    };
    Pool {
        count: Some(desired_size),
        min: (pool.min.is_some() || min_size != desired_size).then_some(min_size),
        max: (pool.max.is_some() || max_size != desired_size.max(1)).then_some(max_size),
        labels: if has_same_labels { pool.labels.clone() } else { Some(labels) },
        taints: if has_same_taints { pool.taints.clone() } else { Some(live.taints.iter().map(written).collect()) },
        ..pool.clone()
    }
}
