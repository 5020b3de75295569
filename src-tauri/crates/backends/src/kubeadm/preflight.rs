//! Judges whether machines are fit to be nodes, from their facts alone.

use std::collections::HashMap;

use slipway_model::{
    Error, ErrorCode, Millis, NetworkPlugin, Role, Version,
    profile::{is_node_name, overlap},
};

use super::{
    facts::{Facts, Family},
    layout::*,
    network::PodNetwork,
};

const MIB: u64 = 1 << 20;
const GIB: u64 = 1 << 30;
/// kubeadm dates certificates five minutes back.
const MAX_CLOCK_GAP: Millis = 4 * 60_000;
const NOTABLE_CLOCK_GAP: Millis = 10_000;
const FIRST_WITHOUT_CGROUP_V1: u32 = 35;
const NODE_PORTS: [u16; 5] = [PROXY_PORT, 10248, 10249, KUBELET_PORT, 10256];
const CONTROL_PLANE_PORTS: [u16; 4] = [API_PORT, ETCD_PROXY_PORT, 10257, 10259];
const ETCD_PORTS: [u16; 3] = [2379, 2380, 2381];

#[derive(Debug, Default)]
pub struct Findings {
    pub problems: Vec<Error>,
    pub warnings: Vec<Error>,
}

pub fn finding(address: &str, cause: impl Into<String>, remedy: impl Into<String>) -> Error {
    Error::new(ErrorCode::Preflight, cause).about(address).remedy(remedy)
}

/// What a machine is to become.
pub struct Purpose<'a> {
    pub address: &'a str,
    pub cluster_id: &'a str,
    pub role: Role,
    /// `None` if it could not be resolved; that is reported apart.
    pub version: Option<Version>,
    pub ranges: &'a Ranges,
    pub network: &'a PodNetwork,
}

struct Check<'a> {
    purpose: &'a Purpose<'a>,
    facts: &'a Facts,
    findings: &'a mut Findings,
}

impl Findings {
    pub fn check_machine(&mut self, purpose: &Purpose, facts: &Facts) {
        let ours = facts.cluster() == Some(purpose.cluster_id);
        if ours && (facts.is_member() || (purpose.role == Role::Etcd && facts.is_etcd_member())) {
            return;
        }
        let mut check = Check { purpose, facts, findings: self };
        check.platform();
        check.size();
        if purpose.role != Role::Etcd {
            check.cgroups();
            check.pod_network();
        }
        check.clock();
        match facts.cluster() {
            // What is on it is Slipway's own unfinished work.
            Some(_) if ours => {}
            Some(_) => check.problem(
                format!(
                    "The machine belongs to another cluster that Slipway made, `{}`.",
                    facts.mark("name").unwrap_or("unnamed")
                ),
                "To adopt that cluster, give a profile its name and its machines. To use the machine otherwise, \
                 delete that cluster, or run `sudo bash /etc/slipway/reset.sh` on it.",
            ),
            None => {
                check.other_software();
                check.ports();
                check.ranges();
            }
        }
    }

    /// What no machine shows by itself.
    pub fn check_together(&mut self, machines: &[Machine]) {
        let (mut names, mut addresses) = (HashMap::new(), HashMap::new());
        let control_plane = machines.iter().find(|machine| machine.member.is_control_plane());
        let count = |role| machines.iter().filter(|machine| machine.member.role == role).count();
        let (count, voters) = match count(Role::Etcd) {
            0 => (count(Role::ControlPlane), "control planes"),
            members => (members, "members"),
        };
        if count > 0 && count.is_multiple_of(2) {
            let cause =
                format!("{count} {voters} survive no more failures than {}, since etcd needs a majority.", count - 1);
            self.warnings.push(finding("pools", cause, "Use one, three, five or seven."));
        }
        for Machine { member, facts, .. } in machines {
            let mut problem = |cause: String, remedy: &str| self.problems.push(finding(&member.address, cause, remedy));
            let namesake = names.insert(&member.node, &member.address);
            if let Some(other) = addresses.insert(member.ip(), &member.address) {
                problem(
                    format!("It has the same address as {other} ({}), so it may be the same machine.", member.ip()),
                    "List each machine once; if they are two, give each an `internal` address of its own.",
                );
            } else if let Some(other) = namesake {
                problem(format!("Its node would have the same name as that of {other}: `{}`.", member.node), NAME_IT);
            }
            if !is_node_name(&member.node) {
                problem(format!("Its host name, `{}`, cannot name a node.", member.node), NAME_IT);
            }
            let gap = control_plane.map_or(0, |first| facts.clock_ahead - first.facts.clock_ahead);
            if !facts.is_member() && gap.abs() > MAX_CLOCK_GAP && facts.clock_ahead.abs() <= MAX_CLOCK_GAP {
                problem(format!("Its clock is {} the control plane's.", clock_gap(gap)), SET_THE_CLOCK);
            }
        }
    }
}

const NAME_IT: &str = "Give the node a name, as in `{address: ADDRESS, name: node-2}`; the host name is left alone.";
const SET_THE_CLOCK: &str = "Turn time synchronisation on (`timedatectl set-ntp true`) wherever the clock is wrong.";

fn clock_gap(gap: Millis) -> String {
    let size = jiff::SignedDuration::from_secs((gap.abs() + 500) / 1000);
    format!("{size:#} {}", if gap > 0 { "ahead of" } else { "behind" })
}

impl Check<'_> {
    fn problem(&mut self, cause: impl Into<String>, remedy: impl Into<String>) {
        self.findings.problems.push(finding(self.purpose.address, cause, remedy));
    }

    fn warning(&mut self, cause: impl Into<String>, remedy: impl Into<String>) {
        self.findings.warnings.push(finding(self.purpose.address, cause, remedy));
    }

    fn platform(&mut self) {
        let facts = self.facts;
        if facts.family().is_none() {
            let remedy = "Use Debian, Ubuntu, RHEL, Rocky, Alma or another of those two families.";
            self.problem(format!("Its system, {}, is not supported.", facts.one("os")), remedy);
        }
        if facts.architecture().is_none() {
            self.problem(
                format!("Its architecture, {}, is not supported.", facts.one("machine")),
                "Use amd64 or arm64.",
            );
        }
        if !facts.is("systemd") {
            self.problem("It does not run systemd.", "Boot it with systemd, which runs the kubelet.");
        }
        if facts.kernel() < (5, 4) {
            self.problem(
                format!("Its kernel, {}, is too old for kubeadm.", facts.one("kernel")),
                "Use Linux 5.4 or newer.",
            );
        }
        // On the RHEL family, the plan installs them.
        if let Some(module) = facts.all("no-module").first().filter(|_| facts.family() != Some(Family::Rhel)) {
            let remedy = "Install the kernel's extra modules, or reboot into the installed kernel.";
            self.problem(format!("Its kernel has no {module} module."), remedy);
        }
        for (program, package) in [("ip", "iproute2 (iproute on RHEL)"), ("flock", "util-linux")] {
            if !facts.has_program(program) {
                self.problem(format!("It has no `{program}` command."), format!("Install {package}."));
            }
        }
    }

    fn size(&mut self) {
        let system = self.facts.system();
        let memory = system.memory_bytes / MIB;
        if self.purpose.role == Role::ControlPlane {
            const REMEDY: &str = "Use a larger machine, or make this one a worker.";
            if system.cores < 2 {
                self.problem(format!("It has {} core, and a control plane needs 2.", system.cores), REMEDY);
            }
            if memory < 1700 {
                self.problem(format!("It has {memory} MiB of memory, and a control plane needs 1,700."), REMEDY);
            }
        } else if memory < 900 && self.purpose.role == Role::Worker {
            self.warning(
                format!("It has {memory} MiB of memory, which leaves little for pods."),
                "Give it 2 GiB or more.",
            );
        }
        let free = format!("/var/lib has {:.1} GiB free", system.free_disk_bytes as f64 / GIB as f64);
        if system.free_disk_bytes < 2 * GIB {
            self.problem(format!("{free}, and a node needs 2."), "Free some space, or enlarge the disk.");
        } else if system.free_disk_bytes < self.facts.bytes("disk-size-kib") / 100 * 15 {
            let cause = format!("{free}, which is under 15% of its disk, so a kubelet would evict pods.");
            self.warning(cause, "Free some space there.");
        } else if system.free_disk_bytes < 10 * GIB {
            self.warning(format!("{free}, which images will soon fill."), "Give it 20 GiB or more.");
        }
    }

    fn cgroups(&mut self) {
        const USE_V2: &str = "Boot it with systemd.unified_cgroup_hierarchy=1 on the kernel's command line";
        if !self.facts.is("cgroup-v2")
            && let Some(version) = self.purpose.version.filter(|version| version.minor >= FIRST_WITHOUT_CGROUP_V1)
        {
            let cause = format!("It uses cgroup v1, which Kubernetes {version} refuses.");
            self.problem(cause, format!("{USE_V2}, or choose Kubernetes 1.34."));
        }
        for name in ["cpu", "memory", "pids"].into_iter().filter(|name| !self.facts.has_controller(name)) {
            let remedy = format!("Add cgroup_enable={name} to the kernel's command line, and reboot.");
            self.problem(format!("Its {name} cgroup controller is off."), remedy);
        }
    }

    fn pod_network(&mut self) {
        const OTHER: &str = "A new cluster can have another `network.plugin`, such as routed.";
        let (facts, plugin) = (self.facts, self.purpose.network.plugin);
        let needs_recent = matches!(plugin, NetworkPlugin::Calico | NetworkPlugin::Canal | NetworkPlugin::Cilium);
        if needs_recent && facts.kernel() < (5, 10) {
            let cause = format!("Its kernel, {}, is too old for {plugin}.", facts.one("kernel"));
            self.problem(cause, format!("Use Linux 5.10 or newer. {OTHER}"));
        }
        // Then its extra modules are missing altogether, which is refused or mended already.
        if !facts.all("no-module").is_empty() {
            return;
        }
        for module in facts.all("no-network-module") {
            let remedy = format!("Install the kernel's extra modules, or boot a kernel that has it. {OTHER}");
            self.problem(format!("Its kernel has no {module} module, which {plugin} needs."), remedy);
        }
    }

    fn clock(&mut self) {
        let gap = self.facts.clock_ahead;
        let cause = format!("Its clock is {} this computer's", clock_gap(gap));
        if gap.abs() > MAX_CLOCK_GAP {
            self.problem(format!("{cause}, so new certificates would not be valid yet."), SET_THE_CLOCK);
        } else if gap.abs() > NOTABLE_CLOCK_GAP {
            self.warning(format!("{cause}."), SET_THE_CLOCK);
        }
    }

    fn other_software(&mut self) {
        let facts = self.facts;
        let (networks, cluster): (Vec<_>, Vec<_>) =
            facts.all("remains").iter().partition(|path| path.starts_with("/etc/cni"));
        let distribution =
            ["kubelet", "k3s", "rke2", "k0s", "microk8s"].into_iter().find(|name| facts.has_program(name));
        if let Some(path) = cluster.first() {
            let remedy =
                "Slipway never resets a cluster that it did not make. If that one is disused, run `kubeadm reset`.";
            self.problem(format!("It is part of an existing cluster: {path} is there."), remedy);
        } else if let Some(name) = distribution {
            self.problem(
                format!("Another Kubernetes is installed: it has `{name}`."),
                "Uninstall that, or use another machine.",
            );
        }
        let occupied = facts.all("occupied").iter().filter(|_| cluster.is_empty() && distribution.is_none());
        for folder in occupied {
            let cause = format!("{folder} holds files, which the cluster would take over and deleting it would erase.");
            self.problem(cause, "Move them elsewhere, or delete them.");
        }
        if let Some(path) = networks.first() {
            self.problem(format!("It has another pod network's configuration, {path}."), "Remove that file.");
        }
        let runtimes = [
            ("dockerd", "docker", "Docker"),
            ("containerd", "containerd", "Another containerd"),
            ("crio", "crio", "CRI-O"),
        ];
        if let Some((.., name)) =
            runtimes.into_iter().find(|(program, unit, _)| facts.has_program(program) || facts.is_active(unit))
        {
            let remedy = "Uninstall it, or use another machine: Slipway's containerd would take its socket and data.";
            self.problem(format!("{name} is installed."), remedy);
        }
    }

    fn ports(&mut self) {
        let needed = match self.purpose.role {
            Role::ControlPlane => [&NODE_PORTS[..], &CONTROL_PLANE_PORTS, &ETCD_PORTS].concat(),
            Role::Worker => NODE_PORTS.into(),
            Role::Etcd => ETCD_PORTS.into(),
        };
        let mut taken = self.facts.listeners();
        let for_pods = if self.purpose.role == Role::Etcd { &[][..] } else { &self.purpose.network.ports[..] };
        taken.retain(|listener| {
            for_pods.iter().any(|(port, protocol)| *port == listener.port && *protocol == listener.protocol)
                || (listener.protocol != "udp" && needed.contains(&listener.port))
        });
        taken.sort_by_key(|listener| listener.port);
        taken.dedup_by_key(|listener| listener.port);
        for listener in taken {
            let cause = format!("Port {}/{} is in use by {}.", listener.port, listener.protocol, listener.program);
            self.problem(cause, "Stop that program, or move it to another port.");
        }
    }

    fn ranges(&mut self) {
        let Ranges { pods, services, .. } = *self.purpose.ranges;
        for (key, noun, range) in [("pods", "pod", pods), ("services", "service", services)] {
            let remedy = format!("Set `network.{key}` to a range that your network does not use.");
            let interface = self.facts.interfaces().into_iter().find(|interface| overlap(interface.address, range));
            let route = self
                .facts
                .routes()
                .into_iter()
                .filter(|route| overlap(route.range, range))
                .max_by_key(|route| route.range.prefix_len());
            if let Some(interface) = interface {
                let (network, name) = (interface.address.trunc(), interface.name);
                self.problem(format!("The {noun} range {range} overlaps its network {network} on {name}."), remedy);
            } else if let Some(route) = route {
                let cause =
                    format!("The {noun} range {range} overlaps its route to {} on {}.", route.range, route.device);
                // A wide route, as VPNs and clouds set, does not mean that the range is in use.
                if route.through_gateway && route.range.prefix_len() < range.prefix_len() {
                    self.warning(cause, remedy);
                } else {
                    self.problem(cause, remedy);
                }
            }
        }
    }
}
