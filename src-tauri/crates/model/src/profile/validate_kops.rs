//! What kOps would refuse.

use std::collections::HashSet;

use super::{Profile, Role, is_domain, validate::Problems};

impl Problems {
    pub(super) fn kops(&mut self, profile: &Profile) {
        self.kops_store(profile);
        self.kops_policies(profile);
        for (index, pool) in profile.pools.iter().enumerate() {
            // Each control plane is an instance group, named after its pool and numbered from 1.
            let Some((stem, number)) = pool.name.rsplit_once('-').filter(|_| pool.role == Role::Worker) else {
                continue;
            };
            let control = profile.pools.iter().find(|each| each.role == Role::ControlPlane && each.name == stem);
            if control.is_some_and(|control| (1..=control.machines()).any(|each| each.to_string() == number)) {
                let cause = format!("A control plane of `{stem}` has an instance group of this name.");
                self.add(&format!("pools[{index}].name"), cause, "Choose another name.");
            }
        }
    }

    fn kops_policies(&mut self, profile: &Profile) {
        let policies = profile.kops.as_ref().and_then(|kops| kops.node_policies.as_deref()).unwrap_or_default();
        let mut seen = HashSet::new();
        for (index, arn) in policies.iter().enumerate() {
            let key = format!("kops.nodePolicies[{index}]");
            if !is_policy_arn(arn) {
                let remedy = "Write one such as arn:aws:iam::123456789012:policy/NAME.";
                self.add(&key, "This is not the ARN of an IAM policy.", remedy);
            } else if !seen.insert(arn) {
                self.add(&key, "This policy is listed already.", "List it once.");
            }
        }
    }

    fn kops_store(&mut self, profile: &Profile) {
        let Some(kops) = profile.kops.as_ref().filter(|kops| kops.state.is_some()) else { return };
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_./".contains(letter);
        let is_store = kops.bucket_and_folder().is_some_and(|(bucket, folder)| {
            (3..=63).contains(&bucket.len())
                && is_domain(bucket)
                && folder.chars().all(is_plain)
                && (folder.is_empty() || folder.split('/').all(|part| !matches!(part, "" | "." | "..")))
        });
        if !is_store {
            self.add("kops.state", "This is not a place in an S3 bucket.", "Write s3://BUCKET or s3://BUCKET/FOLDER.");
        }
    }
}

fn is_policy_arn(text: &str) -> bool {
    let ["arn", partition, "iam", "", owner, resource] = text.split(':').collect::<Vec<_>>()[..] else { return false };
    let is_name = |part: &str| {
        !part.is_empty() && part.chars().all(|letter| letter.is_ascii_alphanumeric() || "+=,.@_-".contains(letter))
    };
    partition.starts_with("aws")
        && is_name(partition)
        && (owner == "aws" || (owner.len() == 12 && owner.bytes().all(|digit| digit.is_ascii_digit())))
        && resource.strip_prefix("policy/").is_some_and(|path| path.split('/').all(is_name))
}
