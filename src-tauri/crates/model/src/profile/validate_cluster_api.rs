//! What Cluster API and its OpenStack provider would refuse.

use std::{collections::HashSet, net::Ipv4Addr};

use super::{ClusterApiSettings, DEFAULT_PODS, DEFAULT_SERVICES, Pool, Profile, Role, overlap, validate::Problems};
use crate::IMAGE_FAMILIES;

/// Nova takes 64 KiB of first-boot data, in base64, and kubeadm's own needs a part of it.
const MOST_FILE_BYTES: usize = 24 << 10;
/// Cluster API takes 10,240 characters for each, and they are sent in base64.
const LARGEST_FILE_BYTES: usize = 7680;
const MOST_FILES: usize = 200;
const LONGEST_PATH: usize = 512;
const MOST_CERTIFICATE_NAMES: usize = 100;
/// A kubelet refuses to start with any other of Kubernetes's own labels, and Cluster API passes on only the first two.
const OPEN_LABEL_DOMAINS: [&str; 4] =
    ["node-role.kubernetes.io", "node-restriction.kubernetes.io", "node.kubernetes.io", "kubelet.kubernetes.io"];

fn is_within(domain: &str, parent: &str) -> bool {
    domain.strip_suffix(parent).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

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
            if pool
                .image
                .as_ref()
                .is_none_or(|image| image.trim().is_empty() || IMAGE_FAMILIES.contains(&image.as_str()))
            {
                let cause = "Cluster API boots an image that has Kubernetes in it already.";
                self.add(&format!("{path}.image"), cause, "Name one that was built for this release.");
            }
            if pool.subnets.as_ref().is_some_and(|subnets| subnets.len() > 1) {
                self.add(&format!("{path}.subnets"), "Cluster API puts all machines in one subnet.", "Name one.");
            }
            self.files(&path, pool);
            self.node_labels(&path, pool);
        }
        if profile.api.as_ref().is_some_and(|api| api.certificate_names().len() > MOST_CERTIFICATE_NAMES) {
            self.add("api.names", format!("Cluster API takes at most {MOST_CERTIFICATE_NAMES} names."), "List fewer.");
        }
        self.only_ipv4("network.allow", profile.network.as_ref().and_then(|network| network.allow.as_deref()));
        if let Some(settings) = &profile.cluster_api {
            self.provider_network(profile, settings);
        }
    }

    /// The provider drops the others from the balancer's list, and an empty list admits everyone.
    fn only_ipv4(&mut self, path: &str, ranges: Option<&[String]>) {
        for (index, _) in ranges.into_iter().flatten().enumerate().filter(|(_, range)| range.contains(':')) {
            self.add(&format!("{path}[{index}]"), "The API's balancer has only IPv4.", "Use an IPv4 range.");
        }
    }

    fn node_labels(&mut self, path: &str, pool: &Pool) {
        for key in pool.labels.iter().flat_map(|labels| labels.keys()) {
            let domain = key.split_once('/').map_or("", |(domain, _)| domain);
            let is_reserved = ["kubernetes.io", "k8s.io"].iter().any(|own| is_within(domain, own));
            let is_open = OPEN_LABEL_DOMAINS.iter().any(|open| is_within(domain, open));
            if (is_reserved && !is_open) || domain.ends_with(".node-role.kubernetes.io") {
                let remedy = format!("Use a prefix of your own, or one of {}.", OPEN_LABEL_DOMAINS.join(", "));
                self.add(&format!("{path}.labels"), format!("Cluster API cannot give a node `{key}`."), remedy);
            }
        }
    }

    fn files(&mut self, path: &str, pool: &Pool) {
        let (files, mut paths) = (pool.files.as_deref().unwrap_or_default(), HashSet::new());
        if files.iter().map(|file| file.content.len()).sum::<usize>() > MOST_FILE_BYTES || files.len() > MOST_FILES {
            let cause = format!("A pool has at most {MOST_FILES} files, of {} KiB in all.", MOST_FILE_BYTES >> 10);
            self.add(&format!("{path}.files"), cause, "Put large ones into the image.");
        }
        for (index, file) in files.iter().enumerate() {
            let path = format!("{path}.files[{index}]");
            // It goes unquoted into YAML that cloud-init reads as a template.
            let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "/._-@+=".contains(letter);
            if !file.path.starts_with('/') || file.path.ends_with('/') || file.path.len() > LONGEST_PATH {
                self.add(&path, "This is not a file's full path.", "Write one such as /etc/motd.");
            } else if !file.path.chars().all(is_plain) {
                self.add(&path, "cloud-init would misread this path.", "Use letters, digits and `/._-@+=`.");
            } else if !paths.insert(&file.path) {
                self.add(&path, "Another file has this path.", "Keep one of them.");
            }
            if file.content.len() > LARGEST_FILE_BYTES {
                let cause = format!("A file holds at most {LARGEST_FILE_BYTES} bytes.");
                self.add(&path, cause, "Put large ones into the image.");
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
        self.only_ipv4("clusterApi.managementRanges", settings.management_ranges.as_deref());
        if settings.management_ranges.as_ref().is_some_and(Vec::is_empty) {
            let cause = "The management cluster must be able to reach the API.";
            self.add("clusterApi.managementRanges", cause, "List its ranges, or leave the key out.");
        }
        for (index, server) in settings.nameservers.iter().flatten().enumerate() {
            if server.parse::<Ipv4Addr>().is_err() {
                let path = format!("clusterApi.nameservers[{index}]");
                self.add(&path, format!("`{server}` is not an IPv4 address."), "Write one such as 192.0.2.53.");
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
        if nodes.addr().is_ipv6() || nodes.prefix_len() > 28 {
            self.add("clusterApi.nodeRange", "It is not an IPv4 range with room for machines.", "Use a /28 or wider.");
        }
        let network = profile.network.clone().unwrap_or_default();
        let inner =
            [network.pods.as_deref().unwrap_or(DEFAULT_PODS), network.services.as_deref().unwrap_or(DEFAULT_SERVICES)];
        if inner.iter().filter_map(|text| text.parse::<ipnet::IpNet>().ok()).any(|range| overlap(range, nodes)) {
            self.add("clusterApi.nodeRange", "It overlaps the pod or the service range.", "Use separate ranges.");
        }
    }
}
