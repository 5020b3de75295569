//! What ACK would refuse.

use std::collections::HashSet;

use ipnet::Ipv4Net;

use super::{Profile, validate::Problems};

/// Ids become parts of addresses.
fn is_id(text: &str, prefix: &str) -> bool {
    let rest = text.strip_prefix(prefix).unwrap_or_default();
    !rest.is_empty() && rest.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}

impl Problems {
    pub(super) fn ack(&mut self, profile: &Profile) {
        let Some(settings) = &profile.ack else {
            return self.add("ack", "ACK needs an account and a region.", "Add `ack: {account: NAME, region: ID}`.");
        };
        if settings.account.trim().is_empty() {
            self.add("ack.account", "It is empty.", "Give it a value.");
        }
        let vswitches = settings.vswitches.as_deref().unwrap_or_default();
        if settings.vpc.is_some() == vswitches.is_empty() {
            self.add("ack", "`vpc` and `vswitches` go together.", "Give both, or neither for a new VPC.");
        } else if settings.vpc.is_some() && settings.zone.is_some() {
            self.add("ack.zone", "In a VPC of yours, the vSwitches decide the zones.", "Remove `zone`.");
        }

        let mut check = |path: &str, id: Option<&String>, prefix: &str, example: &str| {
            if let Some(id) = id.filter(|id| !is_id(id, prefix)) {
                let cause =
                    if id.is_empty() { "It is empty.".into() } else { format!("`{id}` is not an id of this kind.") };
                self.add(path, cause, format!("Write one such as {example}."));
            }
        };
        check("ack.region", Some(&settings.region), "", "cn-hangzhou");
        check("ack.zone", settings.zone.as_ref(), "", "cn-hangzhou-h");
        check("ack.vpc", settings.vpc.as_ref().filter(|_| !vswitches.is_empty()), "vpc-", "vpc-bp1a2b3c");
        check("ack.adopt", settings.adopt.as_ref(), "", "the cluster's ID in ACK's console, which begins with c");
        for (index, id) in vswitches.iter().enumerate() {
            check(&format!("ack.vswitches[{index}]"), Some(id), "vsw-", "vsw-bp1a2b3c");
        }
        if vswitches.iter().collect::<HashSet<_>>().len() < vswitches.len() {
            self.add("ack.vswitches", "A vSwitch is listed twice.", "List each once.");
        }

        let services = profile.network.as_ref().and_then(|network| network.services.as_deref());
        if let Some(range) = services.and_then(|text| text.parse::<Ipv4Net>().ok())
            && !(range.network().is_private() && (16..=24).contains(&range.prefix_len()))
        {
            let cause = "ACK takes a private range from /16 to /24.";
            self.add("network.services", cause, "Write one such as 172.19.0.0/20, or leave the key out.");
        }
    }
}
