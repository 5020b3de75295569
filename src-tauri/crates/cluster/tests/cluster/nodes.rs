use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::Node;
use serde_json::{Value, json};
use slipway_cluster::{LiveNode, monitor::Picture};
use slipway_model::{Error, ErrorCode, Health};

pub fn live(object: Value) -> LiveNode {
    serde_json::from_value::<Node>(object).unwrap().into()
}

pub fn node(name: &str, ready: &str, disk_pressure: &str) -> slipway_model::Node {
    let conditions = json!([{"type": "Ready", "status": ready}, {"type": "DiskPressure", "status": disk_pressure}]);
    let capacity = json!({"cpu": "4", "memory": "2048Ki", "pods": "1k"});
    live(json!({"metadata": {"name": name}, "status": {"conditions": conditions, "capacity": capacity}})).node
}

pub fn picture(nodes: Vec<slipway_model::Node>, now: i64) -> Picture {
    let mut picture = Picture::default();
    picture.replace_nodes(nodes, now);
    picture
}

#[test]
fn capacity_is_read_in_its_units() {
    let node = node("a", "True", "False");
    assert_eq!((node.cores, node.memory_bytes, node.max_pods), (4, 2 << 20, 1000));
}

#[test]
fn health_is_one_sentence() {
    for (ready, pressure, health, summary) in [
        ("True", "False", Health::Healthy, "All 2 nodes are Ready."),
        ("True", "True", Health::Degraded, "b is short of resources."),
        ("False", "False", Health::Degraded, "b is not Ready."),
        ("Unknown", "Unknown", Health::Degraded, "b has stopped reporting."),
    ] {
        let map = picture(vec![node("b", ready, pressure), node("a", "True", "False")], 1).node_map();
        assert_eq!((map.health, &*map.summary), (health, summary));
    }
}

#[test]
fn a_lost_cluster_keeps_its_last_nodes_and_their_age() {
    let mut last = picture(vec![node("a", "True", "False")], 7);
    last.lose(Error::new(ErrorCode::Unreachable, "gone"));
    let stale = last.node_map();
    assert_eq!((stale.health, stale.nodes.len(), stale.seen_at), (Health::Unreachable, 1, Some(7)));
}

#[test]
fn relabelling_removes_only_labels_that_slipway_set() {
    let labels = json!({"kept": "1", "dropped": "1", "theirs": "1"});
    let node = live(json!({"metadata": {"labels": labels, "annotations": {"slipway.dev/labels": "dropped,kept"}}}));
    let wanted = |keys: [&str; 2]| BTreeMap::from(keys.map(|key| (key.to_owned(), "1".to_owned())));
    assert_eq!(node.label_patch(&wanted(["kept", "dropped"])), None);
    let patch = node.label_patch(&wanted(["kept", "new"])).unwrap();
    assert_eq!(patch["metadata"]["labels"], json!({"dropped": null, "new": "1"}));
}

#[test]
fn a_node_is_let_into_balancers_and_kept_out_again() {
    let label = "node.kubernetes.io/exclude-from-external-load-balancers";
    let (excluded, included) = (live(json!({"metadata": {"labels": {label: ""}}})), live(json!({"metadata": {}})));
    assert_eq!((excluded.balancing_patch(false), included.balancing_patch(true)), (None, None));
    assert_eq!(excluded.balancing_patch(true).unwrap()["metadata"]["labels"], json!({label: null}));
    assert_eq!(included.balancing_patch(false).unwrap()["metadata"]["labels"], json!({label: ""}));
}

#[test]
fn retainting_removes_only_taints_that_slipway_set() {
    let taints =
        json!([{"key": "ours", "value": "1", "effect": "NoSchedule"}, {"key": "theirs", "effect": "NoExecute"}]);
    let metadata = json!({"annotations": {"slipway.dev/taints": "ours=1:NoSchedule"}});
    let node = live(json!({"metadata": metadata, "spec": {"taints": taints}}));
    assert_eq!(node.taint_patch(&["ours=1:NoSchedule".parse().unwrap()]), None);
    assert_eq!(node.taint_patch(&[]).unwrap()["spec"]["taints"], json!([taints[1]]));
}

#[test]
fn a_pause_is_told_by_the_caller_and_not_by_the_problem() {
    let (mut picture, problem) = (Picture::default(), Error::new(ErrorCode::NotFound, "Any words."));
    assert!(picture.lose_while(problem.clone(), true));
    let pulse = picture.pulse("id", "blue", 0);
    assert_eq!((pulse.paused, pulse.health, &*pulse.summary), (true, Health::Absent, "The cluster is paused."));
    assert!(picture.lose(problem));
    let pulse = picture.pulse("id", "blue", 0);
    assert_eq!((pulse.paused, &*pulse.summary), (false, "The cluster has no API yet."));
}
