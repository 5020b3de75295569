//! What can be wrong with a profile's address ranges and its domain.

use ipnet::{IpNet, Ipv4Net};

use super::{DEFAULT_PODS, DEFAULT_SERVICES, Profile, is_domain, overlap, validate::Problems};

impl Problems {
    pub(super) fn range(&mut self, path: &str, text: &str) -> Option<IpNet> {
        match text.parse::<IpNet>() {
            Ok(range) if range == range.trunc() => return Some(range),
            Ok(range) => {
                self.add(path, format!("{range} does not start its range."), format!("Write {}.", range.trunc()))
            }
            Err(_) => self.add(path, format!("`{text}` is not an address range."), "Write one such as 10.244.0.0/16."),
        }
        None
    }

    fn sized_range(&mut self, path: &str, range: Option<IpNet>, widest: u8, narrowest: u8) -> Option<Ipv4Net> {
        match range? {
            IpNet::V6(_) => self.unsupported(path, "IPv6 inside the cluster", "Use an IPv4 range."),
            IpNet::V4(range) if (widest..=narrowest).contains(&range.prefix_len()) => return Some(range),
            range => self.add(
                path,
                format!("{range} is not a size that Kubernetes can use here."),
                format!("Use a range from /{widest} to /{narrowest}."),
            ),
        }
        None
    }

    pub(super) fn network(&mut self, profile: &Profile) {
        let network = profile.network.clone().unwrap_or_default();
        let pods = self.range("network.pods", network.pods.as_deref().unwrap_or(DEFAULT_PODS));
        let services = self.range("network.services", network.services.as_deref().unwrap_or(DEFAULT_SERVICES));
        // Where the backend takes no pod range, pods have the machines' own network.
        let pods = pods.filter(|_| profile.backend().info().takes("network.pods"));
        if let Some((pods, services)) = pods.zip(services).filter(|(pods, services)| overlap(*pods, *services)) {
            self.add(
                if network.pods.is_some() { "network.pods" } else { "network.services" },
                format!("The pod range {pods} overlaps the service range {services}."),
                format!("Use separate ranges, such as {DEFAULT_PODS} and {DEFAULT_SERVICES}."),
            );
        }
        self.sized_range("network.services", services, 12, 28);
        if let Some(pods) = self.sized_range("network.pods", pods, 8, 24) {
            let (room, machines) = (1usize << (24 - pods.prefix_len()), profile.machines());
            if room < machines {
                let cause = format!("Each node takes a /24, so {pods} holds {room} of these {machines} machines.");
                self.add("network.pods", cause, "Use a wider range; it cannot be changed later.");
            }
        }
        if let Some(domain) = network.domain.filter(|domain| !is_domain(domain)) {
            self.add("network.domain", format!("`{domain}` is not a DNS domain."), "Write one such as cluster.local.");
        }
        for (index, range) in network.allow.iter().flatten().enumerate() {
            self.range(&format!("network.allow[{index}]"), range);
        }
    }
}
