//! What one look at a machine finds. `scripts/facts.sh` prints it.

use std::{
    collections::HashMap,
    net::{IpAddr, Ipv4Addr},
};

use ipnet::Ipv4Net;
use serde::{Deserialize, Serialize};
use slipway_model::{MachineSystem, Millis, Version};

pub fn script() -> String {
    format!("ROUTE_PROTOCOL={}\n{}", super::layout::ROUTE_PROTOCOL, include_str!("scripts/facts.sh"))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Debian,
    Rhel,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Firewall {
    Firewalld,
    Ufw,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Interface {
    pub name: String,
    /// The machine's address, with the length of its subnet.
    pub address: Ipv4Net,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    pub range: Ipv4Net,
    pub device: String,
    pub through_gateway: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Listener {
    pub protocol: String,
    pub port: u16,
    pub program: String,
}

#[derive(Clone, Debug, Default)]
pub struct Facts {
    values: HashMap<String, Vec<String>>,
    /// How far the machine's clock is ahead of this computer's, beyond what the round trip explains.
    pub clock_ahead: Millis,
}

impl Facts {
    /// `asked` and `answered` are this computer's times around the script's run.
    pub fn parse(output: &str, asked: Millis, answered: Millis) -> Self {
        let mut facts = Self::default();
        facts.add(output);
        let time = facts.one("time").parse().unwrap_or(asked);
        facts.clock_ahead = time - time.clamp(asked, answered.max(asked));
        facts
    }

    pub fn add(&mut self, output: &str) {
        for (name, value) in output.lines().filter_map(|line| line.split_once('\t')) {
            self.values.entry(name.into()).or_default().push(value.trim().into());
        }
    }

    pub fn all(&self, name: &str) -> &[String] {
        self.values.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn one(&self, name: &str) -> &str {
        self.all(name).first().map_or("", String::as_str)
    }

    fn includes(&self, name: &str, value: &str) -> bool {
        self.all(name).iter().any(|found| found == value)
    }

    pub fn is(&self, flag: &str) -> bool {
        self.includes(flag, "yes")
    }

    pub fn has_program(&self, name: &str) -> bool {
        self.includes("program", name)
    }

    pub fn has_controller(&self, name: &str) -> bool {
        self.includes("controller", name)
    }

    pub fn is_active(&self, unit: &str) -> bool {
        self.includes("active", unit)
    }

    /// The id of the cluster whose mark the machine carries.
    pub fn cluster(&self) -> Option<&str> {
        Some(self.one("cluster")).filter(|id| !id.is_empty())
    }

    /// What a step of Slipway's wrote down when it finished.
    pub fn mark(&self, name: &str) -> Option<&str> {
        self.all("mark").iter().find_map(|mark| mark.strip_prefix(name)?.strip_prefix(' '))
    }

    /// `kubeadm init` or `kubeadm join` finished here.
    pub fn is_member(&self) -> bool {
        self.mark("member").is_some()
    }

    /// It is a member of an external etcd.
    pub fn is_etcd_member(&self) -> bool {
        self.mark("etcd-member").is_some()
    }

    /// Differs each time that the machine is built anew.
    pub fn incarnation(&self) -> Option<&str> {
        self.mark("member").or(self.mark("etcd-member"))
    }

    /// The path of each, and its base64.
    pub fn certificates(&self) -> impl Iterator<Item = (&str, &str)> {
        self.all("certificate").iter().filter_map(|line| line.split_once(' '))
    }

    pub fn certificate(&self, path: &str) -> Option<&str> {
        self.certificates().find(|(found, _)| *found == path).map(|(_, text)| text)
    }

    /// As they will be once a step has removed these marks.
    pub fn forget_marks(&mut self, names: &[&str]) {
        let marks = self.values.entry("mark".into()).or_default();
        marks.retain(|mark| !names.contains(&mark.split(' ').next().unwrap_or(mark)));
    }

    /// As they will be once the machine is reset.
    pub fn after_reset(&self) -> Self {
        let mut facts = self.clone();
        facts.values.retain(|name, _| !["mark", "cluster", "serving", "present", "etcd-unguarded"].contains(&&**name));
        facts
    }

    /// The release that a member last arrived at.
    pub fn version(&self) -> Option<Version> {
        self.marked_version("version").filter(|_| self.is_member())
    }

    pub fn marked_version(&self, mark: &str) -> Option<Version> {
        self.mark(mark)?.to_owned().try_into().ok()
    }

    pub fn family(&self) -> Option<Family> {
        self.one("os-ids").split_whitespace().find_map(|id| match id {
            "debian" | "ubuntu" => Some(Family::Debian),
            "rhel" | "centos" | "fedora" => Some(Family::Rhel),
            _ => None,
        })
    }

    /// As the makers' downloads name it.
    pub fn architecture(&self) -> Option<&'static str> {
        match self.one("machine") {
            "x86_64" => Some("amd64"),
            "aarch64" => Some("arm64"),
            _ => None,
        }
    }

    pub fn kernel(&self) -> (u32, u32) {
        major_and_minor(self.one("kernel"))
    }

    pub fn glibc(&self) -> (u32, u32) {
        major_and_minor(self.one("libc").trim_start_matches("glibc "))
    }

    pub fn firewall(&self) -> Option<Firewall> {
        let firewalld = self.is_active("firewalld").then_some(Firewall::Firewalld);
        firewalld.or(self.is_active("ufw").then_some(Firewall::Ufw))
    }

    /// Of a fact that is given in KiB.
    pub fn bytes(&self, name: &str) -> u64 {
        self.one(name).parse::<u64>().unwrap_or(0).saturating_mul(1024)
    }

    pub fn system(&self) -> MachineSystem {
        MachineSystem {
            hostname: self.one("hostname").into(),
            os: self.one("os").into(),
            architecture: self.architecture().unwrap_or(self.one("machine")).into(),
            cores: self.one("cores").parse().unwrap_or(0),
            memory_bytes: self.bytes("memory-kib"),
            free_disk_bytes: self.bytes("disk-kib"),
        }
    }

    /// Without loopback.
    pub fn interfaces(&self) -> Vec<Interface> {
        let parse = |line: &String| {
            let (name, address) = (line.split_whitespace().nth(1)?, range(after(line, "inet")?)?);
            (name != "lo").then(|| Interface { name: name.into(), address })
        };
        self.all("address").iter().filter_map(parse).collect()
    }

    /// Without the default route.
    pub fn routes(&self) -> Vec<Route> {
        let parse = |line: &String| {
            let range = line.split_whitespace().take(2).find_map(range).filter(|_| !line.starts_with("default"))?;
            let device = after(line, "dev").unwrap_or("no device").into();
            Some(Route { range, device, through_gateway: after(line, "via").is_some() })
        };
        self.all("route").iter().filter_map(parse).collect()
    }

    pub fn listeners(&self) -> Vec<Listener> {
        let parse = |line: &String| {
            let words: Vec<_> = line.split_whitespace().collect();
            let port = words.get(4)?.rsplit(':').next()?.parse().ok()?;
            let program = line.split('"').nth(1).unwrap_or("another program").into();
            Some(Listener { protocol: words[0].into(), port, program })
        };
        self.all("socket").iter().filter_map(parse).collect()
    }

    pub fn interface_at(&self, address: Ipv4Addr) -> Option<Interface> {
        self.interfaces().into_iter().find(|interface| interface.address.addr() == address)
    }

    /// The interface at which SSH arrived, else the one with the default route.
    pub fn cluster_interface(&self, ssh_arrived_at: Option<IpAddr>) -> Option<Interface> {
        if let Some(IpAddr::V4(address)) = ssh_arrived_at.map(|address| address.to_canonical())
            && let Some(interface) = self.interface_at(address)
        {
            return Some(interface);
        }
        let device =
            self.all("route").iter().filter(|line| line.starts_with("default")).find_map(|line| after(line, "dev"))?;
        self.interfaces().into_iter().find(|interface| interface.name == device)
    }
}

fn after<'a>(line: &'a str, word: &str) -> Option<&'a str> {
    line.split_whitespace().skip_while(|found| *found != word).nth(1)
}

fn range(text: &str) -> Option<Ipv4Net> {
    text.parse().ok().or_else(|| text.parse::<Ipv4Addr>().ok().map(Ipv4Net::from))
}

fn major_and_minor(version: &str) -> (u32, u32) {
    let mut numbers = version.split(|letter: char| !letter.is_ascii_digit()).map(|part| part.parse().unwrap_or(0));
    (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0))
}
