//! What can be wrong with a cluster inside another, before its host is asked.

use ipnet::Ipv4Net;

use super::{Profile, Template, is_domain, validate::Problems};
use crate::MOST_CERTIFICATE_DAYS;

/// In a wider range, Kubernetes hands out the first 16 addresses last. Narrower ones are refused for every backend.
const TOO_NARROW: u8 = 28;

impl Problems {
    pub(super) fn nested(&mut self, profile: &Profile) {
        match profile.host.as_deref().map(str::trim) {
            None | Some("") => {
                self.add("host", "A nested cluster needs one to run in.", "Name one that `slipway list` shows.")
            }
            Some(host) if host == profile.name => self.add("host", "A cluster cannot host itself.", "Name another."),
            Some(_) => {}
        }
        let services = profile.network.as_ref().and_then(|network| network.services.as_deref());
        let services = services.and_then(|range| range.parse::<Ipv4Net>().ok());
        if let Some(range) = services.filter(|range| range.prefix_len() == TOO_NARROW) {
            let cause = format!("{range} leaves no room beside the addresses that a nested cluster keeps for itself.");
            self.add("network.services", cause, "Use a /27 or wider.");
        }
        let Some(settings) = &profile.nested else { return };
        if settings.replicas.is_some_and(|replicas| !matches!(replicas, 1 | 3)) {
            self.add("nested.replicas", "A control plane has one replica or three.", "Use 1 or 3.");
        }
        if settings.certificate_days.is_some_and(|days| !(1..=MOST_CERTIFICATE_DAYS).contains(&days)) {
            let remedy = format!("Use 1 to {MOST_CERTIFICATE_DAYS}.");
            self.add("nested.certificateDays", "A certificate cannot have this lifetime.", remedy);
        }
        if let Some(class) = settings.storage_class.as_ref().filter(|class| !is_domain(class)) {
            let remedy = "Name one that the host has, or leave the key out.";
            self.add("nested.storageClass", format!("`{class}` is not a storage class's name."), remedy);
        }
        let quota = settings.quota.clone().unwrap_or_default();
        let amounts = [
            ("disk", settings.disk),
            ("quota.pods", quota.pods),
            ("quota.cores", quota.cores),
            ("quota.memory", quota.memory),
        ];
        for (key, _) in amounts.into_iter().filter(|(_, amount)| *amount == Some(0)) {
            self.add(&format!("nested.{key}"), "The cluster could not run with none.", "Use 1 or more.");
        }
        for (index, _) in settings.annotations.iter().flatten().enumerate().filter(|(_, each)| each.trim().is_empty()) {
            let path = format!("nested.annotations[{index}]");
            self.add(&path, "An empty prefix would pass every annotation.", "Write one such as prometheus.io/.");
        }
        for (key, template) in settings.templates.iter().flat_map(|templates| templates.given()) {
            self.component_template(&format!("nested.templates.{key}"), template);
        }
    }

    fn component_template(&mut self, path: &str, template: &Template) {
        let is_word = |text: &str| !text.is_empty() && !text.contains(char::is_whitespace);
        if template.image.as_deref().is_some_and(|image| !is_word(image)) {
            let remedy = "Write one such as registry.example.com/kube-apiserver:{version}.";
            self.add(&format!("{path}.image"), "This is not an image's address.", remedy);
        }
        for name in template.flags.iter().flat_map(|flags| flags.keys()) {
            if !is_word(name) || name.starts_with('-') || name.contains('=') {
                let remedy = "Write it without dashes in front, as in `event-ttl: 2h`.";
                self.add(&format!("{path}.flags"), format!("`{name}` is not a flag's name."), remedy);
            }
        }
    }
}
