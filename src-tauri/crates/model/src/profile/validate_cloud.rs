//! What can be found wrong with pools of cloud machines without asking the cloud.

use std::{collections::HashMap, ops::RangeInclusive};

use super::{Pool, Profile, validate::Problems};

/// It is part of each machine's name, which clouds keep short.
pub const LONGEST_CLOUD_POOL_NAME: usize = 20;
pub const DEFAULT_DISK_GIB: u32 = 50;
const DISK_GIB: RangeInclusive<u32> = 20..=16_384;

impl Problems {
    pub(super) fn cloud(&mut self, profile: &Profile) {
        let mut sites: HashMap<_, &Pool> = HashMap::new();
        for (index, pool) in profile.pools.iter().enumerate() {
            let path = format!("pools[{index}]");
            if !pool.is_on_cloud() {
                self.pool_of_hosts(&path, pool);
                continue;
            }
            self.cloud_pool(&path, pool);
            let first = *sites.entry((&pool.account, &pool.region)).or_insert(pool);
            if (&first.network, &first.subnets) != (&pool.network, &pool.subnets) {
                let cause = format!("The pool `{}` has this account and region, and another network.", first.name);
                self.add(&format!("{path}.network"), cause, "Give both the same `network` and `subnets`.");
            }
        }
        let has_hosts = profile.hosts().next().is_some();
        if profile.has_cloud_controller() && (sites.len() != 1 || has_hosts) {
            let cause = "A cloud's controller deletes the nodes that it does not find in its own account and region.";
            self.add("cloud.controller", cause, "Keep all pools in one account and region, or go without it.");
        }
        let allow = profile.network.as_ref().and_then(|network| network.allow.as_ref());
        if !sites.is_empty() && allow.is_some_and(Vec::is_empty) {
            let remedy = "List a range that holds this computer's address, or leave the key out.";
            self.add("network.allow", "With no range allowed, Slipway could not reach the machines.", remedy);
        }
    }

    fn pool_of_hosts(&mut self, path: &str, pool: &Pool) {
        let given = [
            ("size", pool.size.is_some()),
            ("count", pool.count.is_some()),
            ("image", pool.image.is_some()),
            ("disk", pool.disk.is_some()),
            ("network", pool.network.is_some()),
            ("subnets", pool.subnets.is_some()),
        ];
        if let Some((key, _)) = given.iter().find(|(_, is_given)| *is_given) {
            let cause = format!("`{key}` is for machines on a cloud, and the pool names no account.");
            self.add(&format!("{path}.account"), cause, "Add `account`; `slipway account list` shows them.");
        }
    }

    fn cloud_pool(&mut self, path: &str, pool: &Pool) {
        let mut add = |key: &str, cause: &str, remedy: &str| self.add(&format!("{path}.{key}"), cause, remedy);
        let needed =
            [("account", &pool.account, "list"), ("region", &pool.region, "regions"), ("size", &pool.size, "sizes")];
        for (key, value, command) in needed {
            if value.as_ref().is_none_or(|value| value.trim().is_empty()) {
                let remedy = format!("`slipway account {command}` shows the choices.");
                add(key, &format!("A pool on a cloud needs `{key}`."), &remedy);
            }
        }
        if pool.count.is_none() {
            add("count", "A pool on a cloud needs `count`.", "Say how many machines it has.");
        }
        if !pool.hosts.is_empty() {
            add(
                "hosts",
                "A pool has `hosts` or an `account`, not both.",
                "Give your own machines a pool of their own.",
            );
        }
        if pool.ssh.is_some() {
            add("ssh", "Slipway logs in to the machines that it makes with the cluster's own key.", "Remove `ssh`.");
        }
        if pool.name.len() > LONGEST_CLOUD_POOL_NAME {
            let remedy = format!("Use up to {LONGEST_CLOUD_POOL_NAME} characters.");
            add("name", "The name is too long to be part of a cloud machine's.", &remedy);
        }
        if pool.disk.is_some_and(|size| !DISK_GIB.contains(&size)) {
            let remedy = format!("Use {} to {} GiB.", DISK_GIB.start(), DISK_GIB.end());
            add("disk", "A node cannot have a disk of this size.", &remedy);
        }
        if pool.subnets.is_some() && pool.network.is_none() {
            add("subnets", "Subnets belong to a network of yours.", "Name it in `network`.");
        }
    }
}
