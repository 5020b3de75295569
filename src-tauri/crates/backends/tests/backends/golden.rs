//! What machines are given, for releases and systems that the lab cannot run. `INSTA_UPDATE=always` rewrites the files.

use std::fmt::Write;

use slipway_backends::kubeadm::{
    config, downloads, etcd_service, facts::Facts, layout::*, network::PodNetwork, stages,
};
use slipway_model::{NetworkPlugin, Role, Secret, Version};

use crate::{facts, machine};

pub fn layout(minor: u32, facts: Facts) -> Layout {
    let resolved = Resolved {
        kubernetes: Version { minor, patch: 0 },
        stops: vec![],
        containerd: downloads::CONTAINERD.into(),
        runc: downloads::RUNC.into(),
        cni_plugins: downloads::CNI_PLUGINS.into(),
        checksums: Default::default(),
        this_computer: None,
        tunnel_port: 16443,
        generation: 0,
        etcd: None,
        backup_key: None,
        network: NetworkPlugin::Routed,
    };
    Layout {
        has_cloud_controller: false,
        id: "the-cluster-id".into(),
        name: "demo".into(),
        resolved,
        network: PodNetwork::routed(),
        ranges: Ranges::of(&Default::default()).unwrap(),
        api_clients: vec!["203.0.113.0/24".parse().unwrap()],
        node_ranges: vec!["10.77.0.11/32".parse().unwrap(), "10.77.0.12/32".parse().unwrap()],
        etcd: EtcdPlace::Stacked,
        api: Default::default(),
        backups: None,
        restoring: None,
        packages: vec![],
        supply: Default::default(),
        drain: Default::default(),
        upgrade_batch: 1,
        hops: vec![],
        leaving: vec![],
        machines: vec![
            machine("alpha", 11, Role::ControlPlane, facts.clone()),
            machine("beta", 12, Role::Worker, facts),
        ],
    }
}

/// The control plane's changes with their scripts' inputs, leaving out those that are fixed files.
pub fn preparation(layout: &Layout) -> String {
    preparation_of(layout, layout.lead())
}

fn preparation_of(layout: &Layout, machine: &Machine) -> String {
    let mut text = String::new();
    for stage in stages::preparation(layout, machine).unwrap().iter().filter(|stage| !stage.effects.is_empty()) {
        writeln!(text, "{}, after [{}]", stage.kind, stage.after.join(", ")).unwrap();
        stage.effects.iter().for_each(|(action, summary)| writeln!(text, "  {action:?}: {summary}").unwrap());
        for (name, value) in stage.script.variables().iter().filter(|(_, value)| !value.starts_with(['#', '['])) {
            writeln!(text, "  {name}={}", value.trim().replace('\n', "\n    ")).unwrap();
        }
    }
    text
}

#[test]
fn each_release() {
    for minor in 33..=38 {
        let layout = layout(minor, facts(&[], ""));
        let mut text = config::init(&layout).unwrap() + "---\n";
        text += &config::join(&layout, &layout.others()[0], &Secret::new("TOKEN")).unwrap();
        for file in downloads::kubernetes(layout.resolved.kubernetes, &layout.lead().facts, downloads::PROGRAMS) {
            writeln!(text, "# {} ({})", file.url, file.checksum_url).unwrap();
        }
        insta::assert_snapshot!(format!("kubernetes-1.{minor}"), text);
    }
}

#[test]
fn rocky_on_arm64_with_selinux_firewalld_and_swap() {
    let edits = [
        ("os-ids\tdebian", "os-ids\trocky rhel centos fedora"),
        ("x86_64", "aarch64"),
        ("2.36", "2.34"),
        ("program\ttar\n", ""),
    ];
    let layout = layout(
        38,
        facts(
            &edits,
            "selinux\tyes\nactive\tfirewalld\nswap\t/dev/dm-1\nswap\t/dev/zram0\nno-module\tbr_netfilter\nactive\tNetworkManager",
        ),
    );
    insta::assert_snapshot!(preparation(&layout));
}

#[test]
fn ubuntu_with_ufw() {
    let layout = layout(
        37,
        facts(&[("os-ids\tdebian", "os-ids\tubuntu debian")], "active\tufw\npresent\t/usr/local/bin/kubectl"),
    );
    insta::assert_snapshot!(preparation(&layout));
}

#[test]
fn each_worker_names_its_own_resolver_file() {
    let patch = |more| config::kubelet_patch(&machine("beta", 12, Role::Worker, facts(&[], more)));
    assert_eq!(patch(""), r#"{"resolvConf":"/etc/resolv.conf"}"#);
    assert!(patch("active\tsystemd-resolved").contains("/run/systemd/resolve/resolv.conf"));
}

#[test]
fn the_proxy() {
    let layout = layout(38, facts(&[], ""));
    insta::assert_snapshot!(config::haproxy(&layout, &layout.lead().member));
}

#[test]
fn three_control_planes() {
    let mut layout = layout(38, facts(&[], ""));
    let control_plane = |name, host| machine(name, host, Role::ControlPlane, facts(&[], ""));
    layout.machines.splice(1..1, [control_plane("gamma", 13), control_plane("delta", 14)]);
    let join = config::join(&layout, &layout.machines[1], &Secret::new("TOKEN")).unwrap();
    insta::assert_snapshot!(join + &config::haproxy(&layout, &layout.lead().member));
}

#[test]
fn a_single_machine_runs_workloads() {
    let mut layout = layout(38, facts(&[], ""));
    assert!(!config::init(&layout).unwrap().contains("taints"));
    layout.machines.truncate(1);
    assert!(config::init(&layout).unwrap().contains("taints: []"));
}

#[test]
fn a_stage_is_done_only_with_its_own_mark_and_its_unit_running() {
    let proxy = |layout: &Layout| {
        stages::preparation(layout, layout.lead()).unwrap().into_iter().find(|stage| stage.kind == "proxy").unwrap()
    };
    let mut layout = layout(38, facts(&[], ""));
    let marked = format!("mark\tproxy {}\n", proxy(&layout).script.digest());
    let running = facts(&[], &format!("{marked}active\tslipway-api-proxy"));
    assert_eq!(proxy(&layout).still_to_do(&running), []);
    assert_eq!(proxy(&layout).still_to_do(&facts(&[], &marked))[0].1, "Start slipway-api-proxy, which has stopped");
    layout.machines[0].member.internal = "10.77.0.99/16".parse().unwrap();
    assert_eq!(proxy(&layout).still_to_do(&running), proxy(&layout).effects);
}

#[test]
fn an_etcd_pool_behind_ufw() {
    let mut layout = layout(38, facts(&[], ""));
    (layout.etcd, layout.resolved.etcd) = (EtcdPlace::Pool, Some(downloads::ETCD.into()));
    layout.api.address = Some("K8s.example.com:443".into());
    layout.machines.extend(
        [("one", 21), ("two", 22)].map(|(name, host)| machine(name, host, Role::Etcd, facts(&[], "active\tufw"))),
    );
    let member = &layout.machines[2];
    let text = config::init(&layout).unwrap() + &config::haproxy(&layout, &layout.lead().member);
    insta::assert_snapshot!(
        text + &etcd_service::settings(&layout, &member.member, None) + &preparation_of(&layout, member)
    );
}

/// A stage whose digest changes runs again on every existing cluster, and some restart containerd.
#[test]
fn the_digests_that_machines_hold() {
    let layout = layout(34, facts(&[], ""));
    let stages = stages::preparation(&layout, layout.lead()).unwrap();
    let lines: Vec<_> = stages.iter().map(|stage| format!("{} {}", stage.kind, stage.script.digest())).collect();
    insta::assert_snapshot!(lines.join("\n"));
}
