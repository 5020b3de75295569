//! Pools of machines, and their roles.

use std::{collections::BTreeMap, ops::RangeInclusive};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Host, PoolFile, SshSettings};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    ControlPlane,
    #[default]
    Worker,
    /// A member of an external etcd, and no node.
    Etcd,
}

/// Machines that share a role and settings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields, rename_all = "camelCase", expecting = "a pool, with `name`, `role` and `hosts`")]
#[ts(optional_fields)]
pub struct Pool {
    pub name: String,
    pub role: Role,
    #[serde(default)]
    pub hosts: Vec<Host>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ssh: Option<SshSettings>,
    /// Labels for each of the pool's nodes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub labels: Option<BTreeMap<String, String>>,
    /// Taints for each of the pool's nodes, such as `gpu=yes:NoSchedule`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub taints: Option<Vec<String>>,
    /// The most pods on each of the pool's nodes, from 10 to 250. Omitted: 110.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_pods: Option<u16>,
    /// Becomes the label topology.kubernetes.io/region. On a cloud, it is where the machines are made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub region: Option<String>,
    /// Becomes the label topology.kubernetes.io/zone. Omitted on a cloud: the machines are spread over zones.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub zone: Option<String>,
    /// The cloud account in which Slipway makes the pool's machines, instead of `hosts`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub account: Option<String>,
    /// The provider's name for a machine's size. A change replaces the machines, one at a time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<String>,
    /// How many machines the cloud pool has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<u32>,
    /// A family, such as debian-12, or an image's id. Omitted: the newest Ubuntu 24.04 at creation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<String>,
    /// GiB of each machine's disk, unless its size comes with one. Omitted: 50.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub disk: Option<u32>,
    /// The id or name of a network that you have in the region. Omitted: Slipway makes one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub network: Option<String>,
    /// The ids or names of the subnets to use in `network`. Omitted: the first in each zone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subnets: Option<Vec<String>>,
    /// The fewest machines that an autoscaler may leave. Omitted: `count`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min: Option<u32>,
    /// The most machines that an autoscaler may ask for. Omitted: `count`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max: Option<u32>,
    /// Use spare capacity, which is cheaper and can be taken back. Omitted: false.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spot: Option<bool>,
    /// Sizes that may stand in for `size` when the cloud has none of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other_sizes: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub files: Option<Vec<PoolFile>>,
}

impl Pool {
    /// How many machines it may have.
    pub fn limits(&self) -> RangeInclusive<u32> {
        let count = self.count.unwrap_or(0);
        self.min.unwrap_or(count)..=self.max.unwrap_or(count)
    }

    /// The preferred one first.
    pub fn all_sizes(&self) -> impl Iterator<Item = &String> {
        self.size.iter().chain(self.other_sizes.iter().flatten())
    }

    pub fn is_on_cloud(&self) -> bool {
        self.account.is_some()
    }

    pub fn machines(&self) -> usize {
        if self.is_on_cloud() { self.count.unwrap_or(0) as usize } else { self.hosts.len() }
    }
}
