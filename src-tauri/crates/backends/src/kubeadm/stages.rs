//! What a machine needs before kubeadm runs on it. Each stage is one script that is safe to repeat, and leaves a
//! digest of itself on the machine: that, not a program's `--version`, says whether it is still to do.

use std::time::Duration;

use serde_json::json;
use slipway_bundle::Bundle;
use slipway_model::{Action, Result, Role, Version};

use super::{
    config, delete, downloads,
    downloads::Download,
    facts::{Facts, Family},
    firewall,
    layout::{Layout, Machine, endpoint},
    network_addon,
    script::Script,
    settled::{Description, Settled},
    supply::{self, Needs},
};
use crate::graph::{Effects, when};

const DOWNLOAD_TOOLS: [&str; 4] = ["curl", "tar", "gzip", "openssl"];
const NODE_TOOLS: [&str; 2] = ["iptables", "haproxy"];

/// The stages that no other waits for: a machine is prepared once these are done.
pub const LAST: [&str; 6] = ["firewall", "pod-network", "proxy", "images", "settings", "record"];
/// Those that take most of the line and the processor.
pub const HEAVY: [&str; 3] = ["packages", "runtime", "kubernetes"];
/// `files/slipway-etcd.service` has it too.
const ETCD_PROGRAMS: &str = "/usr/local/lib/slipway/etcd/bin";

pub struct Stage {
    pub kind: &'static str,
    pub title: &'static str,
    pub script: Script,
    /// Kinds of the same machine's stages.
    pub after: Vec<&'static str>,
    pub effects: Effects,
    /// A unit that must also be running for the stage to count as done.
    pub unit: Option<&'static str>,
    /// Once the machine is a node, an upgrade does this instead.
    pub until_joined: bool,
    pub expected: Duration,
}

impl Stage {
    pub fn new(kind: &'static str, title: &'static str, seconds: u64, script: Script, effects: Effects) -> Self {
        Self {
            kind,
            title,
            script,
            after: vec!["claim"],
            effects,
            unit: None,
            until_joined: false,
            expected: Duration::from_secs(seconds),
        }
    }

    fn after(mut self, kinds: &[&'static str]) -> Self {
        self.after.extend(kinds);
        self
    }

    fn until_joined(self) -> Self {
        Self { until_joined: true, ..self }
    }

    pub fn running(self, unit: &'static str) -> Self {
        Self { unit: Some(unit), ..self }
    }

    /// Nothing if the stage is done on this machine.
    pub fn still_to_do(&self, facts: &Facts) -> Effects {
        if self.effects.is_empty() || (self.until_joined && facts.is_member()) {
            return Vec::new();
        }
        if facts.mark(self.kind) != Some(&self.script.digest()) {
            return self.effects.clone();
        }
        let stopped = self.unit.filter(|unit| !facts.is_active(unit));
        stopped.map(|unit| (Action::Change, format!("Start {unit}, which has stopped"))).into_iter().collect()
    }

    /// The script, ending with the mark that says it ran.
    pub fn marking(&self) -> Script {
        self.script.clone().then(&format!("mark {} {}", self.kind, self.script.digest()))
    }
}

fn add(summary: impl Into<String>) -> Effects {
    when(true, Action::Add, summary)
}

/// In an order in which each comes after those it waits for.
pub fn preparation(layout: &Layout, machine: &Machine) -> Result<Vec<Stage>> {
    let facts = &machine.facts;
    let tools: &[_] = if DOWNLOAD_TOOLS.iter().all(|tool| facts.has_program(tool)) { &[] } else { &["packages"] };
    let sources = supply::network::stage(layout, machine);
    let ready: &[_] = if sources.effects.is_empty() { &[] } else { &[supply::network::KIND] };
    let tools: &[_] = &[ready, tools].concat();
    let firewall = firewall::stage(layout, &machine.member, facts, &layout.leaving);
    let (claim, packages, etcd) =
        (claim(layout, machine)?, packages(layout, machine).after(ready), etcd(layout, machine).after(tools));
    if !machine.member.is_node() {
        return Ok(vec![
            claim,
            sources,
            firewall,
            packages,
            record(layout, machine),
            kubeadm_alone(layout, facts).after(tools),
            etcd,
        ]);
    }
    Ok(vec![
        claim,
        sources,
        system(facts).after(if facts.all("no-module").is_empty() { &[] } else { &["packages"] }),
        firewall,
        network_addon::stage(layout, machine)?.after(&["system"]),
        packages,
        etcd,
        record(layout, machine),
        runtime(layout, facts).after(tools),
        kubernetes(layout, facts).after(tools),
        containerd().after(&["system", "runtime", "kubernetes"]).after(if facts.is("selinux") {
            &["packages"]
        } else {
            &[]
        }),
        proxy(layout, machine).after(&["packages"]),
        images(layout, machine).after(&["containerd"]),
        settings(machine).after(if facts.is_member() { &["containerd", "proxy"] } else { &[] }),
    ])
}

fn claim(layout: &Layout, machine: &Machine) -> Result<Stage> {
    let member = &machine.member;
    let script = Script::new(include_str!("scripts/claim.sh"))
        .set("NAME", &layout.name)
        .set("MACHINE", json!(Description::of(member)))
        .set("RESET", delete::reset_script(&layout.id).text()?);
    let effects = add("Mark the machine as this cluster's, in /etc/slipway");
    Ok(Stage { after: Vec::new(), ..Stage::new("claim", "Claim the machine", 1, script, effects) })
}

fn record(layout: &Layout, machine: &Machine) -> Stage {
    let script = Script::new(r#"mark settled "$SETTLED""#).set("SETTLED", json!(Settled::of(layout)));
    let summary = "Keep the cluster's releases and ranges here, for backups and for other operators";
    Stage::new(
        "record",
        "Record the cluster",
        1,
        script,
        when(machine.member.role != Role::Worker, Action::Change, summary),
    )
}

fn etcd(layout: &Layout, machine: &Machine) -> Stage {
    let version = layout.resolved.etcd.as_ref().filter(|_| layout.runs_etcd(&machine.member));
    let files = version.map(|version| downloads::etcd(version, &machine.facts, ETCD_PROGRAMS));
    let effects = version.map(|version| add(format!("Install etcd {version}, checksum verified")));
    Stage::new(
        "etcd-programs",
        "Install etcd",
        5,
        download(layout, files.into_iter().collect()),
        effects.unwrap_or_default(),
    )
}

fn kubeadm_alone(layout: &Layout, facts: &Facts) -> Stage {
    let version = layout.resolved.kubernetes;
    let files = downloads::kubernetes(version, facts, downloads::PROGRAMS).into_iter().take(1).collect();
    let summary = format!("Install kubeadm {version}, which makes etcd's certificates, checksum verified");
    Stage::new("kubernetes", "Install kubeadm", 5, download(layout, files), install(summary, facts, &["kubeadm"]))
}

fn system(facts: &Facts) -> Stage {
    let swap = facts.all("swap");
    let effects = [
        when(true, Action::Change, "Load overlay, br_netfilter and vxlan, and forward IPv4, now and at every boot"),
        when(facts.is_active("NetworkManager"), Action::Change, "NetworkManager: leave Slipway's interfaces alone"),
        when(!swap.is_empty(), Action::Change, format!("Turn swap off for good ({})", swap.join(", "))),
    ];
    Stage::new("system", "Set up the kernel", 1, Script::new(include_str!("scripts/system.sh")), effects.concat())
}

fn packages(layout: &Layout, Machine { member, facts, .. }: &Machine) -> Stage {
    let mut programs = [&DOWNLOAD_TOOLS[..], if member.is_node() { &NODE_TOOLS } else { &[] }].concat();
    programs.extend((member.is_control_plane() && layout.backups.is_some()).then_some("age"));
    let rhel = facts.family() == Some(Family::Rhel);
    let mut names: Vec<&str> = programs.iter().copied().filter(|program| !facts.has_program(program)).collect();
    names.extend(layout.packages.iter().map(String::as_str));
    names.extend((rhel && facts.is("selinux")).then_some("container-selinux"));
    names.extend((!facts.all("no-module").is_empty()).then_some("this kernel's kernel-modules-extra"));
    let mut effects = match names.is_empty() {
        true => when(true, Action::Wait, "Confirm that the distribution's packages are installed"),
        false => add(format!("Install {} with {}", names.join(", "), if rhel { "dnf" } else { "apt" })),
    };
    effects.extend(when(
        member.is_node() && !facts.has_program("haproxy"),
        Action::Change,
        "Mask the HAProxy package's own service",
    ));
    let script = Script::new(include_str!("scripts/packages.sh"))
        .set("FAMILY", if rhel { "rhel" } else { "debian" })
        .set("SELINUX", facts.is("selinux"))
        .set("PROGRAMS", programs.join(" "))
        .set("PACKAGES", layout.packages.join(" "))
        .needing(Needs::Packages);
    Stage::new("packages", "Install packages", 10, script, effects)
}

pub fn download(layout: &Layout, files: Vec<Download>) -> Script {
    let needs = Needs::Files(files.iter().map(|file| file.url.clone()).collect());
    let line = |file: Download| {
        let checksum = layout.resolved.checksums.get(&file.url).map_or("unknown", String::as_str);
        format!("{} {checksum} {}", file.url, file.destination)
    };
    Script::new(include_str!("scripts/download.sh"))
        .set("DOWNLOADS", files.into_iter().map(line).collect::<Vec<_>>().join("\n"))
        .needing(needs)
}

/// Says which of `programs` are on the machine already, and will be replaced.
fn install(summary: String, facts: &Facts, programs: &[&str]) -> Effects {
    let theirs = facts
        .all("present")
        .iter()
        .filter(|path| facts.cluster().is_none() && programs.iter().any(|name| path.ends_with(name)));
    let replaced =
        theirs.map(|path| (Action::Change, format!("Replace {path}, keeping a copy until the cluster is deleted")));
    add(summary).into_iter().chain(replaced).collect()
}

fn runtime(layout: &Layout, facts: &Facts) -> Stage {
    let resolved = &layout.resolved;
    let summary = format!(
        "Install containerd {}, runc {} and CNI plugins {}, checksums verified",
        resolved.containerd, resolved.runc, resolved.cni_plugins
    );
    Stage::new(
        "runtime",
        "Install the runtime",
        10,
        download(layout, downloads::runtime(resolved, facts)),
        install(summary, facts, &["runc", "ctr", "bridge"]),
    )
}

fn kubernetes(layout: &Layout, facts: &Facts) -> Stage {
    let summary = format!("Install kubeadm, kubelet and kubectl {}, checksums verified", layout.resolved.kubernetes);
    let script = download(layout, downloads::kubernetes(layout.resolved.kubernetes, facts, downloads::PROGRAMS));
    Stage::new("kubernetes", "Install Kubernetes", 10, script, install(summary, facts, &["kubeadm", "kubectl"]))
        .until_joined()
}

fn containerd() -> Stage {
    let script = Script::new(include_str!("scripts/containerd.sh"))
        .set("CONFIG", include_str!("files/containerd.toml"))
        .set("CONTAINERD_UNIT", include_str!("files/containerd.service"))
        .set("KUBELET_UNIT", include_str!("files/kubelet.service"));
    let effects = add("Run containerd with systemd cgroups; a configuration that is there is kept as a copy");
    Stage::new("containerd", "Start containerd", 2, script, effects).running("containerd")
}

fn proxy(layout: &Layout, Machine { member, facts, .. }: &Machine) -> Stage {
    let script = Script::new(include_str!("scripts/proxy.sh"))
        .set("CONFIG", config::haproxy(layout, member))
        .set("UNIT", include_str!("files/slipway-api-proxy.service"))
        .set("SELINUX", facts.is("selinux"));
    let effects = [
        match facts.mark("proxy") {
            None => add(format!("Serve the API on {} with HAProxy", endpoint())),
            Some(_) => when(true, Action::Change, "Point HAProxy at its servers as they are to be"),
        },
        when(
            facts.is("selinux"),
            Action::Change,
            "SELinux: stay enforcing, with pods unconfined, and turn haproxy_connect_any on",
        ),
    ];
    Stage::new("proxy", "Start the API proxy", 1, script, effects.concat()).running("slipway-api-proxy")
}

fn images(layout: &Layout, machine: &Machine) -> Stage {
    if let Some(bundle) = &layout.supply.bundle {
        let mut names = supply::images_of(bundle, machine, layout.resolved.kubernetes);
        names.extend(bundle.manifest.workloads.iter().cloned());
        let summary = format!(
            "Load the bundle's {} images for this node, and keep the kubelet from collecting them",
            names.len()
        );
        return Stage::new("images", "Load images", 30, load(bundle, names, true), add(summary));
    }
    let summary = match machine.member.is_control_plane() {
        true => "Pull the control plane's images",
        false => "Pull the pause and kube-proxy images",
    };
    Stage::new("images", "Pull images", 8, pull(machine, layout.resolved.kubernetes), add(summary)).until_joined()
}

pub fn pull(machine: &Machine, version: Version) -> Script {
    let wanted = if machine.member.is_control_plane() { "." } else { "/(pause|kube-proxy):" };
    Script::new(include_str!("scripts/images.sh"))
        .set("VERSION", format!("v{version}"))
        .set("WANTED", wanted)
        .needing(Needs::Registry)
}

/// With `only_these`, those of earlier bundles are no longer kept.
fn load(bundle: &Bundle, names: Vec<String>, only_these: bool) -> Script {
    let line = |name: &String| Some(format!("{name} {}", bundle.manifest.images.get(name)?.top));
    Script::new(include_str!("scripts/bundled_images.sh"))
        .set("IMAGES", names.iter().filter_map(line).collect::<Vec<_>>().join("\n"))
        .set("ONLY_THESE", only_these)
        .needing(Needs::Images(names))
}

/// Gets a node the images of a release, from wherever they come.
pub fn release_images(layout: &Layout, machine: &Machine, version: Version) -> Script {
    match &layout.supply.bundle {
        Some(bundle) => load(bundle, supply::images_of(bundle, machine, version), false),
        None => pull(machine, version),
    }
}

fn settings(machine: &Machine) -> Stage {
    let script = Script::new(include_str!("scripts/settings.sh")).set("PATCH", config::kubelet_patch(machine));
    let most = machine.max_pods.unwrap_or(110);
    let effects = match machine.facts.is_member() {
        true => when(
            true,
            Action::Change,
            format!("Restart the kubelet with this node's settings: {most} pods at the most"),
        ),
        false => add(format!("Write the kubelet's settings: {most} pods at the most")),
    };
    Stage::new("settings", "Configure the kubelet", 1, script, effects)
}
