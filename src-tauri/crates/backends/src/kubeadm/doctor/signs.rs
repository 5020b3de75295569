//! What a look at a machine's health finds. `scripts/examine.sh` prints it, and then the machine's facts.

use slipway_cluster::der_of;
use slipway_model::*;
use x509_parser::parse_x509_certificate;

use super::Ward;
use crate::kubeadm::{
    certificates, etcd,
    facts::{self, Facts},
    layout::{API_PORT, EtcdPlace, Member, endpoint},
    script::Script,
};

/// A clock that is further off than this is worth a word.
pub(super) const SKEW: Millis = 30_000;
/// A program that is younger than this may not be answering yet.
const STARTING_SECONDS: u64 = 15;

pub struct Patient {
    pub member: Member,
    pub signs: Result<Signs>,
}

pub struct Signs {
    pub facts: Facts,
    pub certificates: Vec<Validity>,
}

pub struct Validity {
    pub name: String,
    pub from: Millis,
    pub until: Millis,
    pub authority: bool,
}

/// How a service runs on a machine: under its unit's name, or its container's.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Runs {
    Unit(&'static str),
    Pod(&'static str),
}

pub(super) fn runs(service: Service, member: &Member, etcd: EtcdPlace) -> Option<Runs> {
    let (node, control) = (member.is_node(), member.is_control_plane());
    match service {
        Service::Kubelet => node.then_some(Runs::Unit("kubelet")),
        Service::Runtime => node.then_some(Runs::Unit("containerd")),
        Service::ApiProxy => node.then_some(Runs::Unit("slipway-api-proxy")),
        Service::Routes => node.then_some(Runs::Unit("slipway-routes")),
        Service::Etcd if member.role != etcd.role() => None,
        Service::Etcd if etcd.is_external() => Some(Runs::Unit("slipway-etcd")),
        Service::Etcd => Some(Runs::Pod("etcd")),
        Service::ApiServer => control.then_some(Runs::Pod("kube-apiserver")),
        Service::ControllerManager => control.then_some(Runs::Pod("kube-controller-manager")),
        Service::Scheduler => control.then_some(Runs::Pod("kube-scheduler")),
    }
}

pub(super) fn script(member: &Member, ward: &Ward) -> Script {
    let (place, all) = (ward.etcd, &ward.members);
    let (mut units, mut pods, mut questions) = (Vec::new(), Vec::new(), Vec::new());
    for runs in Service::ALL.iter().filter_map(|service| ward.runs(*service, member)) {
        match runs {
            Runs::Unit(name) => units.push(name),
            Runs::Pod(name) => pods.push(name),
        }
    }
    if member.is_node() {
        questions.push("kubelet=http://127.0.0.1:10248/healthz".into());
        questions.push(format!("api=https://{}/readyz", endpoint()));
    }
    if member.is_control_plane() {
        questions.push(format!("kube-apiserver=https://127.0.0.1:{API_PORT}/readyz"));
        questions.push("kube-controller-manager=https://127.0.0.1:10257/healthz".into());
        questions.push("kube-scheduler=https://127.0.0.1:10259/healthz".into());
    }
    let peers = all.iter().filter(|peer| peer.role == place.role() && member.role == place.role());
    let script = Script::new(include_str!("../scripts/examine.sh")).before(include_str!("../scripts/pod_log.sh"));
    etcd::with_client(script.then(&facts::script()))
        .set("UNITS", units.join(" "))
        .set("PODS", pods.join(" "))
        .set("QUESTIONS", questions.join(" "))
        .set("ETCD_HOSTS", peers.map(|peer| etcd::peer_url(peer.ip())).collect::<Vec<_>>().join(" "))
}

#[derive(PartialEq)]
pub(super) enum Life {
    Stopped,
    Crashing,
    Starting,
    Running,
}

pub(super) struct Unit {
    pub life: Life,
    pub failed: bool,
    /// In systemd's words.
    pub state: String,
}

pub(super) struct Disk<'a> {
    /// The one that was asked about, which is on this disk.
    pub folder: &'a str,
    pub mount: String,
    pub read_only: bool,
    pub bytes: u64,
    pub free_bytes: u64,
    pub inodes: u64,
    pub free_inodes: u64,
}

impl Signs {
    pub fn parse(output: &str, asked: Millis, answered: Millis) -> Self {
        let facts = Facts::parse(output, asked, answered);
        let validity = |(path, text)| {
            let Certificate { name, expires_at, authority, .. } = certificates::read("", path, text)?;
            let from = parse_x509_certificate(&der_of(text)?).ok()?.1.validity().not_before.timestamp() * 1000;
            Some(Validity { name, from, until: expires_at, authority })
        };
        Self { certificates: facts.certificates().filter_map(validity).collect(), facts }
    }

    /// `None` if systemd did not say.
    pub(super) fn unit(&self, name: &str) -> Option<Unit> {
        let words: Vec<_> = self.facts.one(&format!("unit {name}")).split(' ').collect();
        let [load, active, sub, restarts, status, ref age @ ..] = words[..] else { return None };
        let is_young = age.first().and_then(|age| age.parse().ok()).is_some_and(|age: u64| age < STARTING_SECONDS);
        let restarts: u32 = restarts.parse().unwrap_or(0);
        let life = match active {
            _ if sub.starts_with("auto-restart") => Life::Crashing,
            "inactive" | "failed" | "deactivating" => Life::Stopped,
            _ if is_young && restarts >= 3 => Life::Crashing,
            _ if is_young => Life::Starting,
            _ => Life::Running,
        };
        let mut state = format!("systemd has {name} as {active} ({sub})");
        state.extend((load != "loaded").then(|| format!(", and its unit as {load}")));
        state.extend((restarts > 0).then(|| format!("; restarts: {restarts}")));
        state.extend((status != "0").then(|| format!("; last exit status: {status}")));
        Some(Unit { life, failed: active == "failed", state })
    }

    /// What was wrong with its answer, if it was asked.
    pub(super) fn silence(&self, name: &str) -> Option<&str> {
        Some(self.facts.one(&format!("answer {name}"))).filter(|answer| !["", "ok"].contains(answer))
    }

    /// The last errors in its log.
    pub(super) fn said(&self, name: &str) -> Vec<String> {
        self.facts.all(&format!("said {name}")).iter().map(|line| format!("Its log: {line}")).collect()
    }

    pub(super) fn has_manifest(&self, pod: &str) -> bool {
        self.facts.all("manifest").iter().any(|found| found == pod)
    }

    pub(super) fn disks(&self) -> impl Iterator<Item = Disk<'_>> {
        self.facts.all("disk").iter().filter_map(|line| {
            let words: Vec<_> = line.split_whitespace().collect();
            let [folder, mode, size, free, inodes, free_inodes, ref mount @ ..] = words[..] else { return None };
            let number = |word: &str| word.parse::<u64>().unwrap_or(0);
            Some(Disk {
                folder,
                mount: mount.join(" "),
                read_only: mode == "ro",
                bytes: number(size).saturating_mul(1024),
                free_bytes: number(free).saturating_mul(1024),
                inodes: number(inodes),
                free_inodes: number(free_inodes),
            })
        })
    }

    pub(super) fn free_memory(&self) -> Option<u64> {
        self.facts.one("available-kib").parse::<u64>().ok().map(|kibibytes| kibibytes.saturating_mul(1024))
    }

    pub(super) fn is_clock_off(&self) -> bool {
        self.facts.clock_ahead.abs() > SKEW
    }

    /// What is wrong here cannot be judged without a look at the control plane.
    pub(super) fn points_elsewhere(&self) -> bool {
        self.silence("api").is_some() || self.is_clock_off()
    }

    pub(super) fn vitals(&self) -> Vitals {
        Vitals {
            free_disk_bytes: self.disks().map(|disk| disk.free_bytes).min().unwrap_or(0),
            free_memory_bytes: self.free_memory().unwrap_or(0),
            clock_ahead_ms: self.facts.clock_ahead,
        }
    }
}
