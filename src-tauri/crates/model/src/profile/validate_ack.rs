//! What ACK would refuse.

use super::{Profile, validate::Problems};

impl Problems {
    pub(super) fn ack(&mut self, profile: &Profile) {
        let Some(settings) = &profile.ack else {
            return self.add("ack", "ACK needs an account and a region.", "Add `ack: {account: NAME, region: ID}`.");
        };
        for (path, value) in [("ack.account", &settings.account), ("ack.region", &settings.region)] {
            if value.trim().is_empty() {
                self.add(path, "It is empty.", "Give it a value.");
            }
        }
        if settings.vpc.is_some() != settings.vswitches.as_ref().is_some_and(|ids| !ids.is_empty()) {
            self.add("ack", "`vpc` and `vswitches` go together.", "Give both, or neither for a new VPC.");
        }
    }
}
