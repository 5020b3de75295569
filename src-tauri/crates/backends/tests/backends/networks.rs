//! Which pod network a cluster gets, what is refused, and what its machines are given for it.

use serde_json::{Value, json};
use slipway_backends::{
    cloud::spanning,
    kubeadm::{
        config,
        facts::Facts,
        layout::*,
        network::PodNetwork,
        network_addon, pod_network,
        preflight::{Findings, Purpose},
        settled::Settled,
        stages,
    },
};
use slipway_model::{NetworkPlugin::*, *};

use crate::{facts, golden, machine};

fn on_cloud(name: &str, role: &str, account: &str, region: &str) -> Value {
    json!({"name": name, "role": role, "account": account, "region": region, "size": "small", "count": 1})
}

fn control() -> Value {
    on_cloud("control", "control-plane", "one", "north")
}

fn own(address: &str) -> Value {
    json!({"name": "own", "role": "worker", "region": "cellar", "hosts": [address]})
}

fn record(plugin: Option<NetworkPlugin>, pools: &[Value]) -> ClusterRecord {
    let profile = json!({"name": "demo", "network": {"plugin": plugin}, "pools": pools});
    let profile = serde_json::from_value(profile).unwrap();
    ClusterRecord { id: "ours".into(), profile, kubernetes: None, resolved: Value::Null, created_at: 0 }
}

fn network(plugin: NetworkPlugin) -> PodNetwork {
    PodNetwork::wanted(&record(Some(plugin), &[])).unwrap()
}

fn layout_with(network: PodNetwork, facts: Facts) -> Layout {
    let mut layout = golden::layout(38, facts);
    layout.resolved.network = network.plugin;
    layout.network = network;
    layout
}

fn refusal(plugin: Option<NetworkPlugin>, pools: &[Value]) -> Option<String> {
    let record = record(plugin, pools);
    spanning::check(&record.profile, &PodNetwork::wanted(&record).unwrap()).err().map(|error| error.cause)
}

#[test]
fn one_site_is_routed_and_several_get_kilo() {
    let mut attic = own("10.0.0.6");
    attic["region"] = json!("attic");
    let cases = [
        (vec![own("10.0.0.5"), attic], Routed),
        (vec![control(), on_cloud("near", "worker", "one", "north")], Routed),
        (vec![control(), json!({"name": "empty", "role": "worker"})], Routed),
        (vec![control(), on_cloud("far", "worker", "one", "south")], Kilo),
        (vec![control(), on_cloud("far", "worker", "two", "north")], Kilo),
        (vec![control(), own("203.0.113.5")], Kilo),
    ];
    for (pools, expected) in cases {
        assert_eq!(pod_network(&record(None, &pools)), expected, "{pools:?}");
        assert_eq!(pod_network(&record(Some(Canal), &pools)), Canal);
    }
}

#[test]
fn a_recorded_network_stays_and_a_record_without_one_is_routed() {
    let mut spread = record(None, &[control(), own("203.0.113.5")]);
    spread.resolved = json!(golden::layout(38, facts(&[], "")).resolved);
    assert_eq!(spread.resolved.get("network"), None);
    assert_eq!(PodNetwork::wanted(&spread).unwrap(), PodNetwork::routed());
    spread.resolved["network"] = json!("cilium");
    assert_eq!(PodNetwork::wanted(&spread).unwrap().plugin, Cilium);

    let settled = Settled::recorded(&spread).unwrap().unwrap();
    let refusals = |plugin| settled.refusals(&record(plugin, &[]).profile).unwrap();
    assert!(refusals(None).is_empty() && refusals(Some(Cilium)).is_empty());
    assert!(refusals(Some(Routed))[0].cause.contains("fixed when it is created, and this one's is cilium"));
}

#[test]
fn weave_is_refused_with_its_successor() {
    let error = PodNetwork::wanted(&record(Some(Weave), &[])).unwrap_err();
    assert_eq!((error.subject.as_deref(), error.remedy.as_deref()), (Some("network.plugin"), Some("Use `calico`.")));
}

#[test]
fn a_network_that_cannot_connect_the_sites_is_refused() {
    let far = on_cloud("far", "worker", "two", "south");
    for plugin in [Flannel, Calico, Canal, Cilium] {
        assert!(refusal(Some(plugin), &[control(), far.clone()]).unwrap().contains(&format!("{plugin} needs")));
        assert_eq!(refusal(Some(plugin), &[control()]), None);
    }
    assert_eq!(refusal(Some(Routed), &[control(), far.clone()]), None);
    assert_eq!(refusal(None, &[control(), far.clone(), own("203.0.113.5")]), None);
    for hidden in ["192.168.1.5", "100.64.0.5"] {
        assert!(refusal(None, &[control(), own(hidden)]).unwrap().contains("has no public address"));
    }
    let second = on_cloud("second", "control-plane", "two", "south");
    assert!(refusal(None, &[control(), second.clone()]).unwrap().contains("etcd must reach"));

    let peered = |mut pool: Value| {
        pool["network"] = json!("mine");
        pool
    };
    assert_eq!(refusal(Some(Flannel), &[peered(control()), peered(far.clone())]), None);
    assert_eq!(refusal(None, &[peered(control()), peered(second), far.clone()]), None);
    assert!(refusal(Some(Flannel), &[peered(control()), far]).unwrap().contains("`far`"));
}

#[test]
fn preflight_asks_for_what_the_network_needs() {
    let problems = |plugin, role, facts: Facts| {
        let (ranges, network) = (&Ranges::of(&Profile::default()).unwrap(), &network(plugin));
        let mut findings = Findings::default();
        let purpose = Purpose { address: "m", cluster_id: "ours", role, version: None, ranges, network };
        findings.check_machine(&purpose, &facts);
        findings.problems.into_iter().map(|problem| problem.cause).collect::<Vec<_>>()
    };
    let bare = || facts(&[], "no-network-module\twireguard");
    assert_eq!(problems(Kilo, Role::Worker, bare()), ["Its kernel has no wireguard module, which kilo needs."]);
    assert!(problems(Kilo, Role::Etcd, bare()).is_empty());

    let old = || facts(&[("6.1.0-40", "5.4.0-200")], "");
    assert!(problems(Cilium, Role::Worker, old())[0].contains("too old for cilium"));
    assert!(problems(Flannel, Role::Worker, old()).is_empty());

    let busy = || facts(&[], "socket\tudp UNCONN 0 0 *:4789 *:*\nsocket\ttcp LISTEN 0 9 *:4240 *:*");
    assert_eq!(problems(Cilium, Role::Worker, busy()), ["Port 4240/tcp is in use by another program."]);
    assert_eq!(problems(Calico, Role::Worker, busy()), ["Port 4789/udp is in use by another program."]);
    assert!(problems(Flannel, Role::Worker, busy()).is_empty());
}

#[test]
fn a_hosts_firewall_opens_the_networks_own_ports() {
    let opened = |plugin| {
        let layout = layout_with(network(plugin), facts(&[], "active\tufw"));
        let all = stages::preparation(&layout, &layout.others()[0]).unwrap();
        all.into_iter().find(|stage| stage.kind == "firewall").unwrap().effects[1].1.clone()
    };
    let expected = [
        (Routed, "4789/udp"),
        (Flannel, "8472/udp"),
        (Calico, "4789/udp"),
        (Canal, "8472/udp"),
        (Kilo, "51820/udp"),
        (Cilium, "8472/udp, 4240/tcp"),
    ];
    for (plugin, ports) in expected {
        assert_eq!(opened(plugin), format!("ufw: open 10250/tcp, {ports} to the cluster's nodes"));
    }
}

/// alpha and beta are on clouds, and gamma is the user's, behind a VPN.
fn across_clouds() -> Layout {
    let kilo = PodNetwork::wanted(&record(Some(Kilo), &[control()])).unwrap();
    let mut layout = layout_with(kilo, facts(&[], "active\tfirewalld"));
    layout.machines[0].member.ssh.dial = Some("198.51.100.7".into());
    layout.machines[1].member.ssh.dial = Some("192.0.2.9".into());
    layout.machines.push(machine("gamma", 13, Role::Worker, facts(&[], "")));
    layout.node_ranges.push("10.77.0.13/32".parse().unwrap());
    layout
}

#[test]
fn across_clouds_nodes_reach_the_api_and_the_mesh_at_public_addresses() {
    let mut layout = across_clouds();
    let server = |layout: &Layout, index: usize| {
        let text = config::haproxy(layout, &layout.machines[index].member);
        text.lines().find_map(|line| line.strip_prefix("    server alpha ")).unwrap().to_owned()
    };
    let endpoint = |layout: &Layout, index: usize| {
        network_addon::annotations(layout, &layout.machines[index].member)["kilo.squat.ai/force-endpoint"].clone()
    };
    assert_eq!(
        [0, 1, 2].map(|index| server(&layout, index)),
        ["10.77.0.11:6443", "198.51.100.7:6443", "10.77.0.11:6443"]
    );
    assert_eq!(
        [0, 1, 2].map(|index| endpoint(&layout, index)),
        ["198.51.100.7:51820", "192.0.2.9:51820", "10.77.0.13:51820"]
    );

    let mut controlled = record(Some(Kilo), &[control()]);
    controlled.profile.cloud = serde_json::from_value(json!({"controller": true})).unwrap();
    layout.network = PodNetwork::wanted(&controlled).unwrap();
    assert_eq!([server(&layout, 1), endpoint(&layout, 1)], ["10.77.0.11:6443", "10.77.0.12:51820"]);
}

#[test]
fn kilo_behind_firewalld() {
    insta::assert_snapshot!(golden::preparation(&across_clouds()));
}

#[test]
fn flannels_bridge_is_looked_at_only_on_a_machine_that_has_one() {
    let effects = |plugin, more| {
        let layout = layout_with(network(plugin), facts(&[], more));
        network_addon::effects(&layout, layout.lead(), None).len()
    };
    let bridge = "address\t5: cni0    inet 10.244.1.1/24 scope global cni0";
    assert_eq!([effects(Flannel, ""), effects(Flannel, bridge), effects(Calico, bridge)], [0, 1, 0]);
}
