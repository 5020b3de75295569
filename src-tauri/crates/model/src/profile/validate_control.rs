//! What can be wrong with a profile's control plane settings, and with how it is looked after.

use std::{net::IpAddr, path::Path};

use super::{
    validate::{MAX_CONTROL_PLANES, Problems},
    *,
};

const MAX_CERTIFICATE_NAMES: usize = 100;
const ERASED_BY_RESET: [&str; 7] = [
    "/etc/kubernetes",
    "/etc/slipway",
    "/usr/local/lib/slipway",
    "/var/lib/containerd",
    "/var/lib/etcd",
    "/var/lib/kubelet",
    "/var/lib/slipway",
];

fn is_host(text: &str) -> bool {
    text.parse::<IpAddr>().is_ok() || (is_address(text) && is_domain(text))
}

impl Problems {
    pub(super) fn etcd(&mut self, profile: &Profile) {
        let members = profile.count(Role::Etcd);
        if members > 0 && profile.etcd == Some(EtcdMode::Stacked) {
            let cause = "Stacked etcd runs on the control planes, but a pool has `role: etcd`.";
            self.add("etcd", cause, "Use `etcd: external`, or remove that pool.");
        }
        if members > MAX_CONTROL_PLANES {
            let cause = format!("etcd has at most {MAX_CONTROL_PLANES} members.");
            self.add("pools", cause, "Use three or five: more only slow it down.");
        }
        for (index, pool) in profile.pools.iter().enumerate().filter(|(_, pool)| pool.role == Role::Etcd) {
            if pool.labels.is_some() || pool.taints.is_some() || pool.max_pods.is_some() {
                let cause = "The machines of an etcd pool are no nodes, so they have no labels, taints or pods.";
                self.add(&format!("pools[{index}]"), cause, "Remove `labels`, `taints` and `maxPods`.");
            }
        }
    }

    pub(super) fn api(&mut self, api: &ApiSettings) {
        if let Some(address) = &api.address
            && !api.host_and_port().is_some_and(|(host, _)| is_host(&host))
        {
            let remedy = "Write a name or an IP address, with a port if it is not 6443: k8s.example.com:443.";
            self.add("api.address", format!("`{address}` is not an address."), remedy);
        }
        let names = api.names.as_deref().unwrap_or_default();
        if names.len() > MAX_CERTIFICATE_NAMES {
            let cause = format!("A certificate takes at most {MAX_CERTIFICATE_NAMES} more names.");
            return self.add("api.names", cause, "Use a wildcard, such as *.example.com.");
        }
        for (index, name) in names.iter().enumerate() {
            let plain = name.trim().to_lowercase();
            if !plain.strip_prefix("*.").map_or(is_host(&plain), is_domain) {
                let remedy = "Write a DNS name or an IP address, without a port.";
                self.add(&format!("api.names[{index}]"), format!("`{name}` cannot be in a certificate."), remedy);
            }
        }
    }

    pub(super) fn care(&mut self, profile: &Profile) {
        if profile.upgrade.as_ref().is_some_and(|upgrade| upgrade.batch == Some(0)) {
            self.add("upgrade.batch", "A batch has at least one worker.", "Use 1 or more.");
        }
        let Some(backups) = &profile.backups else { return };
        if backups.keep() == 0 {
            self.add("backups.keep", "Keeping none would delete each backup as it is made.", "Use 1 or more.");
        }
        let (schedule, folder) = (backups.schedule(), backups.folder());
        let is_calendar = |letter: char| letter.is_ascii_alphanumeric() || " *-:/,.~_+".contains(letter);
        let is_cron = schedule.split_whitespace().count() >= 5;
        if schedule.is_empty() || schedule.len() > 100 || !schedule.chars().all(is_calendar) || is_cron {
            let remedy =
                "Write hourly, daily, weekly, or a systemd calendar such as `00/6:00`; cron's form is not read.";
            self.add("backups.schedule", format!("`{schedule}` is not a schedule."), remedy);
        }
        if !folder.starts_with('/') || folder.contains(char::is_control) {
            let remedy = "Write a full path on the control planes, such as /var/backups/slipway.";
            self.add("backups.folder", format!("`{}` is not a full path.", folder.escape_debug()), remedy);
        } else if let Some(erased) = ERASED_BY_RESET.iter().find(|erased| Path::new(folder).starts_with(erased)) {
            let cause = format!("{erased} is erased when a machine is reset.");
            self.add("backups.folder", cause, "Use another, such as /var/backups/slipway.");
        }
    }
}
