//! What can be wrong with a profile's pools, their hosts, and the settings for logging in to them.

use std::{collections::HashSet, net::Ipv4Addr};

use super::{
    Host, Pool, Profile, Role, SshSettings, Taint,
    syntax::{is_address, is_label_key, is_label_value, is_node_name},
    validate::{MAX_CONTROL_PLANES, MAX_MACHINES, Problems},
};

impl Problems {
    pub(super) fn ssh(&mut self, path: &str, settings: Option<&SshSettings>) {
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

    pub(super) fn pools(&mut self, profile: &Profile) {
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
