//! What Cluster API and its OpenStack provider would refuse.

use std::{collections::HashSet, net::IpAddr};

use super::{ClusterApiSettings, DEFAULT_PODS, DEFAULT_SERVICES, Pool, Profile, Role, overlap, validate::Problems};

/// Nova takes 64 KiB of first-boot data, in base64, and kubeadm's own needs a part of it.
const MOST_FILE_BYTES: usize = 24 << 10;

impl Problems {
    pub(super) fn cluster_api(&mut self, profile: &Profile) {
        match profile.host.as_deref().map(str::trim) {
            None | Some("") => {
                self.add("host", "Cluster API needs a management cluster.", "Name one that `slipway list` shows.")
            }
            Some(host) if host == profile.name => self.add("host", "A cluster cannot manage itself.", "Name another."),
            Some(_) => {}
        }
        if profile.pools.iter().filter(|pool| pool.role == Role::ControlPlane).count() > 1 {
            self.add("pools", "Cluster API makes all control planes alike.", "Keep them in one pool.");
        }
        for (index, pool) in profile.pools.iter().enumerate() {
            let path = format!("pools[{index}]");
            if pool.image.as_ref().is_none_or(|image| image.trim().is_empty()) {
                let cause = "Cluster API boots an image that has Kubernetes in it already.";
                self.add(&format!("{path}.image"), cause, "Name one that was built for this release.");
            }
            self.files(&path, pool);
        }
        if let Some(settings) = &profile.cluster_api {
            self.provider_network(profile, settings);
        }
    }

    fn files(&mut self, path: &str, pool: &Pool) {
        let (files, mut paths) = (pool.files.as_deref().unwrap_or_default(), HashSet::new());
        if files.iter().map(|file| file.content.len()).sum::<usize>() > MOST_FILE_BYTES {
            let cause = format!("A pool's files hold at most {} KiB.", MOST_FILE_BYTES >> 10);
            self.add(&format!("{path}.files"), cause, "Put large ones into the image.");
        }
        for (index, file) in files.iter().enumerate() {
            let path = format!("{path}.files[{index}]");
            if !file.path.starts_with('/') || file.path.ends_with('/') || file.path.contains(char::is_control) {
                self.add(&path, "This is not a file's full path.", "Write one such as /etc/motd.");
            } else if !paths.insert(&file.path) {
                self.add(&path, "Another file has this path.", "Keep one of them.");
            }
            if file.content.contains("PRIVATE KEY") {
                self.add(&path, "This is a key's text, and a profile holds no secrets.", "Use a Kubernetes Secret.");
            }
            let is_mode =
                |text: &str| matches!(text.len(), 3 | 4) && text.bytes().all(|digit| matches!(digit, b'0'..=b'7'));
            if file.permissions.as_deref().is_some_and(|text| !is_mode(text)) {
                self.add(&format!("{path}.permissions"), "These are not permissions.", "Write them as \"0644\".");
            }
        }
    }

    fn provider_network(&mut self, profile: &Profile, settings: &ClusterApiSettings) {
        for (index, range) in settings.management_ranges.iter().flatten().enumerate() {
            self.range(&format!("clusterApi.managementRanges[{index}]"), range);
        }
        if settings.management_ranges.as_ref().is_some_and(Vec::is_empty) {
            let cause = "The management cluster must be able to reach the API.";
            self.add("clusterApi.managementRanges", cause, "List its ranges, or leave the key out.");
        }
        for (index, server) in settings.nameservers.iter().flatten().enumerate() {
            if server.parse::<IpAddr>().is_err() {
                let path = format!("clusterApi.nameservers[{index}]");
                self.add(&path, format!("`{server}` is not an IP address."), "Write one such as 192.0.2.53.");
            }
        }
        let is_for_new_network = settings.node_range.is_some() || settings.nameservers.is_some();
        if is_for_new_network && profile.pools.iter().any(|pool| pool.network.is_some()) {
            let cause = "`nodeRange` and `nameservers` are for a new network, and the pools name one of yours.";
            self.add("clusterApi", cause, "Remove them, or the pools' `network`.");
        }
        let Some(nodes) = settings.node_range.as_ref().and_then(|text| self.range("clusterApi.nodeRange", text)) else {
            return;
        };
        let network = profile.network.clone().unwrap_or_default();
        let inner =
            [network.pods.as_deref().unwrap_or(DEFAULT_PODS), network.services.as_deref().unwrap_or(DEFAULT_SERVICES)];
        if inner.iter().filter_map(|text| text.parse::<ipnet::IpNet>().ok()).any(|range| overlap(range, nodes)) {
            self.add("clusterApi.nodeRange", "It overlaps the pod or the service range.", "Use separate ranges.");
        }
    }
}
