//! What EKS would refuse.

use std::collections::HashSet;

use ipnet::Ipv4Net;

use super::{AccessEntry, Pool, Profile, Taint, is_name, validate::Problems};
use crate::VersionRequest;

const MOST_RANGES: usize = 40;
const MOST_SIZES: usize = 20;
/// Of a label or a taint, with its prefix.
const LONGEST_KEY: usize = 63;

/// EKS refuses its own labels, and a kubelet that is given one of Kubernetes's does not start.
fn is_reserved(label: &str) -> bool {
    let Some((prefix, _)) = label.split_once('/') else { return false };
    let is_below = |domain: &str| prefix == domain || prefix.ends_with(&format!(".{domain}"));
    ["kubernetes.io", "k8s.io", "eks.amazonaws.com"].into_iter().any(is_below)
        && !["node.kubernetes.io", "kubelet.kubernetes.io"].into_iter().any(is_below)
}

fn is_principal(arn: &str) -> bool {
    let parts: Vec<_> = arn.splitn(6, ':').collect();
    let ["arn", _, "iam", "", account, name] = parts[..] else { return false };
    let is_named = name.split_once('/').is_some_and(|(kind, name)| matches!(kind, "user" | "role") && !name.is_empty());
    is_named && account.len() == 12 && account.bytes().all(|digit| digit.is_ascii_digit())
}

impl Problems {
    pub(super) fn eks(&mut self, profile: &Profile) {
        let release = profile.kubernetes.as_deref().and_then(|text| text.parse::<VersionRequest>().ok());
        if let Some(release) = release.filter(|release| release.patch.is_some()) {
            self.add("kubernetes", "EKS chooses the patch release itself.", format!("Write 1.{}.", release.minor));
        }
        let network = profile.network.clone().unwrap_or_default();
        let services = network.services.and_then(|text| text.parse::<Ipv4Net>().ok());
        if services.is_some_and(|range| range.prefix_len() > 24 || !range.network().is_private()) {
            self.add("network.services", "EKS cannot use this range.", "Use a private one from /12 to /24.");
        }
        if network.allow.iter().flatten().any(|range| range.contains(':')) {
            self.add("network.allow", "The cluster's endpoint takes only IPv4.", "List IPv4 ranges.");
        }
        let is_inner = |range: Ipv4Net| range.network().is_private() || range.network().is_link_local();
        if network.allow.iter().flatten().any(|range| range.parse::<Ipv4Net>().is_ok_and(is_inner)) {
            let remedy = "List public ranges. The VPC itself reaches the private endpoint.";
            self.add("network.allow", "EKS refuses a private range for its public endpoint.", remedy);
        }
        if network.allow.is_some_and(|ranges| ranges.len() > MOST_RANGES) {
            self.add("network.allow", format!("EKS takes at most {MOST_RANGES} ranges."), "Use fewer, wider ones.");
        }
        for (index, pool) in profile.pools.iter().enumerate() {
            self.node_group(&format!("pools[{index}]"), pool);
        }
        if !profile.pools.is_empty() && profile.pools.iter().all(|pool| pool.count == Some(0)) {
            self.add(
                "pools",
                "No pool has a machine, so cluster DNS could not run.",
                "Give one a `count` of 1 or more.",
            );
        }
        let has_storage = profile.eks.as_ref().is_none_or(|eks| eks.storage != Some(false));
        if has_storage && profile.addons().iter().any(|addon| addon.name == "aws-ebs") {
            let remedy = "Remove the add-on `aws-ebs`, or set `eks.storage` to false.";
            self.add("addons", "EKS installs the EBS driver itself.", remedy);
        }
        let mut principals = HashSet::new();
        for (index, entry) in profile.eks.iter().flat_map(|eks| eks.access.iter().flatten()).enumerate() {
            let path = format!("eks.access[{index}]");
            self.access_entry(&path, entry);
            if !principals.insert(&entry.principal) {
                self.add(&path, "Another entry has this principal.", "Keep one of them.");
            }
        }
    }

    fn node_group(&mut self, path: &str, pool: &Pool) {
        let mut add = |key: &str, cause: &str, remedy: &str| self.add(&format!("{path}.{key}"), cause, remedy);
        if pool.subnets.as_ref().is_some_and(|subnets| subnets.len() < 2) {
            add("subnets", "EKS needs subnets in two zones.", "List two or more.");
        }
        let mut sizes = HashSet::new();
        if !pool.all_sizes().all(|size| !size.trim().is_empty() && sizes.insert(size)) {
            add("otherSizes", "A size is empty, or listed twice.", "List each once, leaving out `size`.");
        } else if sizes.len() > MOST_SIZES {
            add("otherSizes", &format!("A node group has at most {MOST_SIZES} sizes."), "List fewer.");
        }
        let shorten = format!("Use up to {LONGEST_KEY} characters for a key, its prefix included.");
        for (key, value) in pool.labels.iter().flatten() {
            if is_reserved(key) {
                add("labels", &format!("A node group cannot set `{key}`."), "Use a prefix of your own, or none.");
            } else if value.is_empty() {
                add("labels", &format!("EKS takes no empty value, as `{key}` has."), "Give it one, such as `yes`.");
            } else if key.len() > LONGEST_KEY {
                add("labels", &format!("`{key}` is too long for EKS."), &shorten);
            }
        }
        let mut taints = pool.taints.iter().flatten().filter_map(|text| text.parse::<Taint>().ok());
        if taints.any(|taint| taint.key.len() > LONGEST_KEY) {
            add("taints", "A key is too long for EKS.", &shorten);
        }
    }

    fn access_entry(&mut self, path: &str, entry: &AccessEntry) {
        if !is_principal(&entry.principal) {
            let remedy = "Write one such as arn:aws:iam::123456789012:role/ops.";
            self.add(&format!("{path}.principal"), "This is not the ARN of an IAM user or role.", remedy);
        }
        let groups = entry.groups.as_deref().unwrap_or_default();
        if entry.policy.is_none() && (groups.is_empty() || entry.namespaces.is_some()) {
            self.add(path, "The entry names no policy.", "Give it `policy`, or `groups` alone.");
        }
        if groups.iter().any(|group| group.trim().is_empty() || group.starts_with("system:")) {
            self.add(&format!("{path}.groups"), "EKS refuses an empty or `system:` group.", "Use a `policy` instead.");
        }
        // EKS takes a trailing star for all namespaces that begin so.
        let is_namespace =
            |name: &String| is_name(&name.strip_suffix('*').map_or(name.clone(), |start| format!("{start}a")));
        if entry.namespaces.as_ref().is_some_and(|names| names.is_empty() || !names.iter().all(is_namespace)) {
            self.add(&format!("{path}.namespaces"), "These are not namespaces.", "List names such as dev or dev-*.");
        }
    }
}
