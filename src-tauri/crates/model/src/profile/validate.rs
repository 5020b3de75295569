//! Everything that can be found wrong with a profile without looking at a machine.

use std::{
    collections::HashSet,
    net::{IpAddr, Ipv4Addr},
    sync::LazyLock,
};

use ipnet::{IpNet, Ipv4Net};
use regex::Regex;

use super::*;
use crate::{Error, ErrorCode, OLDEST_MINOR, VersionRequest};

pub const MAX_MACHINES: usize = 5000;
pub(super) const MAX_CONTROL_PLANES: usize = 7;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the patterns in this file are valid")
}

static NAME: LazyLock<Regex> = LazyLock::new(|| pattern("^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"));
static LABEL: LazyLock<Regex> = LazyLock::new(|| pattern("^[A-Za-z0-9]([-_.A-Za-z0-9]*[A-Za-z0-9])?$"));
/// Not ending in a hyphen, which asks apt to remove the package.
static PACKAGE: LazyLock<Regex> = LazyLock::new(|| pattern("^[A-Za-z0-9][-+_.A-Za-z0-9]*[+A-Za-z0-9]$"));

pub fn is_name(text: &str) -> bool {
    text.len() <= 63 && NAME.is_match(text)
}

pub fn is_domain(text: &str) -> bool {
    text.len() <= 253 && text.split('.').all(is_name)
}

/// A node's name is also the value of its `kubernetes.io/hostname` label, hence 63 characters.
pub fn is_node_name(text: &str) -> bool {
    text.len() <= 63 && is_domain(text)
}

pub(super) fn is_label_key(text: &str) -> bool {
    let (prefix, name) = text.split_once('/').unwrap_or(("none", text));
    is_domain(prefix) && !name.is_empty() && is_label_value(name)
}

pub fn is_label_value(text: &str) -> bool {
    text.is_empty() || (text.len() <= 63 && LABEL.is_match(text))
}

/// An IP address, or a name that is not just a mistyped one.
pub fn is_address(text: &str) -> bool {
    let numeric = text.chars().all(|letter| letter.is_ascii_digit() || ".-".contains(letter));
    text.parse::<IpAddr>().is_ok() || (!numeric && text.len() <= 253 && LABEL.is_match(text))
}

pub fn overlap(a: impl Into<IpNet>, b: impl Into<IpNet>) -> bool {
    let (a, b) = (a.into(), b.into());
    a.contains(&b.network()) || b.contains(&a.network())
}

impl Profile {
    /// Each problem's subject is the path of its key, such as `pools[0].hosts[1]`.
    pub fn problems(&self) -> Vec<Error> {
        let mut found = Problems::default();
        found.addons(self);
        if self.backend() == BackendKind::Imported {
            let Self { name, backend, addons, catalogues, .. } = self.clone();
            if *self != (Self { name, backend, addons, catalogues, ..Self::default() }) {
                let cause = "Slipway has only an imported cluster's API, so its profile holds only add-ons.";
                found.add("backend", cause, "Keep `name`, `addons` and `catalogues`, or use `backend: kubeadm`.");
            }
            return found.0;
        }
        found.name("name", &self.name);
        let backend = self.backend().info();
        if self.host.is_some() && backend.kind == BackendKind::Kubeadm {
            let error = Error::new(ErrorCode::Unsupported, "The kubeadm backend makes no cluster inside another.");
            found.0.push(
                error.about("host").remedy("Add `backend: nested`, or remove `host`; machines go under `pools`."),
            );
        } else {
            found.keys(self, &backend);
        }
        if backend.provider.is_some() && !backend.roles.is_empty() {
            found.one_site(self, &backend);
        }
        match backend.kind {
            BackendKind::Eks => found.eks(self),
            BackendKind::Kops => found.kops(self),
            BackendKind::ClusterApi => found.cluster_api(self),
            BackendKind::Nested => found.nested(self),
            BackendKind::Ack => found.ack(self),
            _ => {}
        }
        found.version(self.kubernetes.as_deref());
        found.network(self);
        found.ssh("ssh", self.ssh.as_ref());
        found.pools(self);
        found.cloud(self);
        found.etcd(self);
        found.api(&self.api.clone().unwrap_or_default());
        found.care(self);
        found.sources(self.sources.as_ref());
        for (index, package) in self.packages.iter().flatten().enumerate().filter(|(_, name)| !PACKAGE.is_match(name)) {
            let cause = format!("`{package}` is not a package's name.");
            found.add(&format!("packages[{index}]"), cause, "Write one name each, such as nfs-common.");
        }
        found.0
    }
}

#[derive(Default)]
pub(super) struct Problems(Vec<Error>);

impl Problems {
    pub(super) fn add(&mut self, path: &str, cause: impl Into<String>, remedy: impl Into<String>) {
        self.0.push(Error::bad_input(cause).about(path).remedy(remedy));
    }

    fn unsupported(&mut self, path: &str, what: &str, remedy: &str) {
        let cause = format!("{what} is not available in this release.");
        self.0.push(Error::new(ErrorCode::Unsupported, cause).about(path).remedy(remedy));
    }

    pub(super) fn name(&mut self, path: &str, name: &str) {
        if !is_name(name) {
            let cause =
                if name.is_empty() { "The name is empty.".into() } else { format!("`{name}` is not a valid name.") };
            self.add(path, cause, "Use up to 63 lower-case letters, digits and inner hyphens, such as `prod-eu`.");
        }
    }

    fn version(&mut self, text: Option<&str>) {
        match text.map(str::parse::<VersionRequest>) {
            Some(Err(error)) => self.0.push(error.about("kubernetes")),
            Some(Ok(request)) if request.minor < OLDEST_MINOR => self.add(
                "kubernetes",
                format!("Kubernetes 1.{} is too old.", request.minor),
                format!("Use 1.{OLDEST_MINOR} or newer."),
            ),
            _ => {}
        }
    }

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

    fn network(&mut self, profile: &Profile) {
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

    fn ssh(&mut self, path: &str, settings: Option<&SshSettings>) {
        let Some(ssh) = settings else { return };
        if ssh.key.is_some() && ssh.credential.is_some() {
            self.add(path, "Both `key` and `credential` are given.", "Keep one of them.");
        }
        if ssh.key.as_ref().is_some_and(|key| key.contains('\n') || key.contains("PRIVATE KEY")) {
            let remedy = "Give the path of the key's file, or save the key in Slipway and name it with `credential`.";
            self.add(&format!("{path}.key"), "This is a key's text, and a profile holds no secrets.", remedy);
        }
        if ssh.dial.is_some() {
            self.add(&format!("{path}.dial"), "`dial` is not a key of a profile.", "Give the address in `hosts`.");
        }
        if ssh.port == Some(0) {
            self.add(&format!("{path}.port"), "0 is not a port.", "Use 1 to 65535, or leave the key out for 22.");
        }
        let words = [
            ("user", &ssh.user),
            ("key", &ssh.key),
            ("jump", &ssh.jump),
            ("credential", &ssh.credential),
            ("sudoCredential", &ssh.sudo_credential),
        ];
        for (key, _) in words.iter().filter(|(_, word)| word.as_ref().is_some_and(|word| word.trim().is_empty())) {
            self.add(&format!("{path}.{key}"), format!("`{key}` is empty."), "Give a value, or leave the key out.");
        }
    }

    fn pools(&mut self, profile: &Profile) {
        if profile.machines() > MAX_MACHINES {
            return self.add("pools", format!("A cluster has at most {MAX_MACHINES} machines."), "Split it in two.");
        }
        let mut taken = HashSet::new();
        for (index, pool) in profile.pools.iter().enumerate() {
            let path = format!("pools[{index}]");
            self.pool(&path, pool);
            if !taken.insert(("pool", pool.name.clone())) {
                self.add(&format!("{path}.name"), format!("Two pools are named `{}`.", pool.name), "Rename one.");
            }
            for (index, host) in pool.hosts.iter().enumerate() {
                let path = format!("{path}.hosts[{index}]");
                self.host(&path, host);
                if !taken.insert(("address", host.address.to_lowercase())) {
                    let remedy =
                        "List each machine once. For several behind one address, give each a Host in ~/.ssh/config.";
                    self.add(&path, format!("{} is listed twice.", host.address), remedy);
                }
                if let Some(name) = host.name.as_ref().filter(|name| !taken.insert(("node", name.to_string()))) {
                    self.add(&format!("{path}.name"), format!("Two machines are named `{name}`."), "Rename one.");
                }
            }
        }
        match profile.count(Role::ControlPlane) {
            _ if !profile.backend().info().roles.contains(&Role::ControlPlane) => {}
            0 => self.add(
                "pools",
                "No machine is a control plane.",
                "Add a pool with `role: control-plane` and one host.",
            ),
            1..=MAX_CONTROL_PLANES => {}
            _ => self.add(
                "pools",
                format!("A cluster has at most {MAX_CONTROL_PLANES} control planes."),
                "Make the others workers: more members only slow etcd down.",
            ),
        }
    }

    fn pool(&mut self, path: &str, pool: &Pool) {
        self.name(&format!("{path}.name"), &pool.name);
        self.ssh(&format!("{path}.ssh"), pool.ssh.as_ref());
        const LABEL_RULE: &str = "Use up to 63 letters, digits and inner `-`, `_` or `.`.";
        for (key, value) in [("region", &pool.region), ("zone", &pool.zone)] {
            if value.as_ref().is_some_and(|value| !is_label_value(value)) {
                self.add(&format!("{path}.{key}"), format!("The {key} cannot be a label's value."), LABEL_RULE);
            }
        }
        if pool.max_pods.is_some_and(|most| !(10..=250).contains(&most)) {
            let cause = "A node needs room for its system pods, and has only a /24 of addresses.";
            self.add(&format!("{path}.maxPods"), cause, "Use 10 to 250.");
        }
        let mut tainted = HashSet::new();
        for (index, text) in pool.taints.iter().flatten().enumerate() {
            let path = format!("{path}.taints[{index}]");
            match text.parse::<Taint>().map(|taint| tainted.insert((taint.key, taint.effect))) {
                Ok(true) => {}
                Ok(false) => self.add(&path, "Another taint has this key and effect.", "Keep one of them."),
                Err(error) => self.0.push(error.about(path)),
            }
        }
        for (key, value) in pool.labels.iter().flatten() {
            if !is_label_key(key) || !is_label_value(value) {
                self.add(&format!("{path}.labels"), format!("`{key}: {value}` is not a valid label."), LABEL_RULE);
            } else if key.starts_with("slipway.dev/") {
                self.add(&format!("{path}.labels"), format!("`{key}` is Slipway's own label."), "Use another prefix.");
            }
        }
    }

    fn host(&mut self, path: &str, host: &Host) {
        self.ssh(&format!("{path}.ssh"), host.ssh.as_ref());
        if !is_address(&host.address) {
            let remedy = "Write an IP address or a name alone; the user and the port go under `ssh`.";
            self.add(path, format!("`{}` is not an address.", host.address), remedy);
        }
        if let Some(name) = host.name.as_ref().filter(|name| !is_node_name(name)) {
            let remedy = "Use up to 63 lower-case letters, digits and inner hyphens or dots.";
            self.add(&format!("{path}.name"), format!("`{name}` is not a valid node name."), remedy);
        }
        if let Some(internal) = host.internal.as_ref().filter(|internal| internal.parse::<Ipv4Addr>().is_err()) {
            let remedy = "Write one of the machine's own IPv4 addresses.";
            self.add(&format!("{path}.internal"), format!("`{internal}` is not an IPv4 address."), remedy);
        }
    }
}
