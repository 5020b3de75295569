//! What EKS would refuse.

use std::collections::HashSet;

use ipnet::Ipv4Net;

use super::{AccessEntry, Profile, is_name, validate::Problems};
use crate::VersionRequest;

const MOST_RANGES: usize = 40;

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
        if network.allow.is_some_and(|ranges| ranges.len() > MOST_RANGES) {
            self.add("network.allow", format!("EKS takes at most {MOST_RANGES} ranges."), "Use fewer, wider ones.");
        }
        for (index, pool) in profile.pools.iter().enumerate() {
            if pool.subnets.as_ref().is_some_and(|subnets| subnets.len() < 2) {
                self.add(&format!("pools[{index}].subnets"), "EKS needs subnets in two zones.", "List two or more.");
            }
            let mut sizes = HashSet::new();
            if !pool.all_sizes().all(|size| !size.trim().is_empty() && sizes.insert(size)) {
                let path = format!("pools[{index}].otherSizes");
                self.add(&path, "A size is empty, or listed twice.", "List each once, leaving out `size`.");
            }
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
