use slipway_backends::kubeadm::{
    facts::Facts,
    layout::Ranges,
    network::PodNetwork,
    preflight::{Findings, Purpose},
};
use slipway_model::{Profile, Role, Version};

use crate::{facts, machine};

fn check(facts: &Facts, role: Role, minor: u32) -> Findings {
    let ranges = Ranges::of(&Profile::default()).unwrap();
    let version = Some(Version { minor, patch: 0 });
    let mut findings = Findings::default();
    let network = &PodNetwork::routed();
    findings
        .check_machine(&Purpose { address: "m", cluster_id: "ours", role, version, ranges: &ranges, network }, facts);
    for finding in findings.problems.iter().chain(&findings.warnings) {
        assert!(finding.remedy.is_some() && finding.subject.as_deref() == Some("m"), "{finding}");
    }
    findings
}

fn causes(findings: &[slipway_model::Error]) -> Vec<&str> {
    findings.iter().map(|finding| &*finding.cause).collect()
}

fn control_plane(facts: &Facts) -> Findings {
    check(facts, Role::ControlPlane, 34)
}

#[test]
fn a_bare_machine_passes() {
    let findings = control_plane(&facts(&[], ""));
    assert_eq!((findings.problems, findings.warnings), (vec![], vec![]));
}

#[test]
fn a_large_disk_on_which_a_kubelet_would_evict_is_warned_of() {
    let with_free = |kib| {
        control_plane(&facts(&[("disk-kib\t", &format!("disk-kib\t{kib}\nignored\t"))], "disk-size-kib\t200000000"))
    };
    assert!(causes(&with_free(29_000_000).warnings)[0].contains("under 15% of its disk"));
    assert_eq!(with_free(31_000_000).warnings, []);
}

#[test]
fn each_unfit_machine_has_one_problem_that_names_the_cause() {
    let edited = [
        ("os-ids\tdebian", "os-ids\talpine", "is not supported"),
        ("x86_64", "riscv64", "riscv64"),
        ("systemd\tyes", "", "does not run systemd"),
        ("6.1.0-40", "4.18.0-553", "too old"),
        ("cores\t2", "cores\t1", "1 core"),
        ("4015000", "1000000", "976 MiB"),
        ("disk-kib\t", "disk-kib\t500000\nignored\t", "0.5 GiB free"),
        ("controller\tmemory", "", "memory cgroup controller"),
        ("time\t0", "time\t-7200000", "2h behind"),
        ("10.77.0.11/16", "10.244.3.7/24", "overlaps its network 10.244.3.0/24 on eth0"),
    ];
    let added = [
        ("socket\ttcp LISTEN 0 9 [::]:6443 [::]:* users:((\"nginx\",pid=1,fd=3))", "6443/tcp is in use by nginx"),
        ("socket\tudp UNCONN 0 0 0.0.0.0:4789 0.0.0.0:*", "4789/udp is in use"),
        ("program\tdockerd\nprogram\tcontainerd", "Docker is installed"),
        ("active\tcontainerd", "Another containerd"),
        ("program\tk3s", "`k3s`"),
        ("remains\t/etc/kubernetes/admin.conf\noccupied\t/etc/kubernetes\nprogram\tkubelet", "existing cluster"),
        ("remains\t/etc/cni/net.d/87-podman-bridge.conflist", "87-podman-bridge.conflist"),
        ("occupied\t/var/lib/etcd", "/var/lib/etcd holds files"),
        ("no-module\tvxlan", "no vxlan module"),
        ("cluster\ttheirs\nmark\tmember yes\nactive\tcontainerd", "another cluster"),
        ("route\t10.100.0.0/24 via 10.77.0.1 dev tun0", "service range 10.96.0.0/12 overlaps its route"),
        ("route\tblackhole 10.244.1.0/26 proto bird", "pod range 10.244.0.0/16 overlaps its route"),
    ];
    let edited = edited.map(|(from, to, cause)| (facts(&[(from, to)], ""), cause));
    for (facts, cause) in edited.into_iter().chain(added.map(|(lines, cause)| (facts(&[], lines), cause))) {
        let problems = control_plane(&facts).problems;
        assert!(problems.len() == 1 && problems[0].cause.contains(cause), "{cause}: {problems:?}");
    }
}

#[test]
fn a_worker_may_be_small_and_use_the_control_planes_ports() {
    let small = facts(&[("cores\t2", "cores\t1"), ("4015000", "1000000")], "socket\ttcp LISTEN 0 9 *:2379 *:*");
    assert_eq!(check(&small, Role::Worker, 34).problems, []);
    assert_eq!(control_plane(&small).problems.len(), 3);
}

#[test]
fn cgroup_v1_is_refused_from_1_35() {
    assert!(check(&facts(&[], ""), Role::Worker, 35).problems[0].cause.contains("cgroup v1"));
    assert_eq!(check(&facts(&[], "cgroup-v2\tyes"), Role::Worker, 38).problems, []);
}

#[test]
fn a_clock_three_minutes_behind_and_a_wide_route_only_warn() {
    let findings = control_plane(&facts(&[("time\t0", "time\t-180000")], "route\t10.128.0.0/9 via 10.77.0.1 dev eth0"));
    assert_eq!(findings.problems, []);
    assert_eq!(
        causes(&findings.warnings),
        [
            "Its clock is 3m behind this computer's.",
            "The pod range 10.244.0.0/16 overlaps its route to 10.128.0.0/9 on eth0."
        ]
    );
}

#[test]
fn a_slow_answer_is_not_a_wrong_clock() {
    assert_eq!(Facts::parse("time\t15000", 0, 20_000).clock_ahead, 0);
    assert_eq!(Facts::parse("time\t25000", 0, 20_000).clock_ahead, 5000);
}

#[test]
fn slipways_own_unfinished_work_is_no_problem() {
    let half = facts(
        &[],
        "cluster\tours\nactive\tcontainerd\nremains\t/etc/kubernetes/admin.conf\nsocket\ttcp LISTEN 0 9 *:6443 *:*",
    );
    assert_eq!(control_plane(&half).problems, []);
}

#[test]
fn a_network_that_overlaps_the_ranges_stops_only_a_new_node() {
    let overlapping = |more| control_plane(&facts(&[("10.77.0.11/16", "10.244.3.7/24")], more)).problems.len();
    assert_eq!(["", "cluster\tours\nmark\tmember yes"].map(overlapping), [1, 0]);
}

#[test]
fn machines_are_checked_against_each_other() {
    let at = |time: &str| facts(&[("time\t0", &format!("time\t{time}"))], "");
    let mut findings = Findings::default();
    findings.check_together(&[
        machine("debian", 11, Role::ControlPlane, at("150000")),
        machine("debian", 12, Role::Worker, at("0")),
        machine("twice", 12, Role::Worker, at("0")),
        machine("under_score", 13, Role::Worker, at("0")),
        machine("late", 14, Role::Worker, at("-150000")),
    ]);
    let found = causes(&findings.problems);
    let expected =
        ["same name as that of 10.77.0.11", "may be the same machine", "cannot name a node", "5m behind the control"];
    assert!(found.len() == 4 && found.iter().zip(expected).all(|(cause, part)| cause.contains(part)), "{found:?}");
}

#[test]
fn cluster_traffic_takes_the_interface_that_ssh_reached() {
    let facts = facts(&[], "address\t3: eth1    inet 192.168.5.2/24 brd 192.168.5.255 scope global eth1");
    let chosen = |ssh: &str| facts.cluster_interface(ssh.parse().ok()).unwrap().name;
    assert_eq!(
        ["192.168.5.2", "::ffff:192.168.5.2", "127.0.0.1", "fd00::1"].map(chosen),
        ["eth1", "eth1", "eth0", "eth0"]
    );
}
