use std::collections::BTreeMap;

use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::json;
use slipway_cluster::monitor::{MapCursor, Picture, Series};
use slipway_model::{MapUpdate, NodeStatus, Usage};

use crate::nodes::{live, node, picture};

#[test]
fn quantities_are_read_in_every_form_and_nonsense_is_nothing() {
    for (text, millis, whole) in [
        ("250m", 250, 1),
        ("1.5", 1500, 2),
        (".5Ki", 512_000, 512),
        ("123456789n", 124, 1),
        ("12e3", 12_000_000, 12_000),
        ("2E", 0, 2_000_000_000_000_000_000),
        ("1E-3", 1, 1),
        ("-1", 0, 0),
        ("1.2.3", 0, 0),
        ("9e99", 0, 0),
        ("7 dwarfs", 0, 0),
    ] {
        let found = live(json!({"status": {"allocatable": {"cpu": text, "memory": text}}})).node.allocatable;
        assert_eq!((found.cpu_millis, found.memory_bytes), (millis, whole), "{text}");
    }
}

#[test]
fn another_provisioners_pool_and_conditions_are_understood() {
    let conditions = json!([{"type": "EtcdIsVoter", "status": "True"}, {"type": "KernelDeadlock", "status": "True"}]);
    let labels = json!({"eks.amazonaws.com/nodegroup": "spot"});
    let node = live(json!({"metadata": {"labels": labels}, "status": {"conditions": conditions}})).node;
    assert_eq!(node.pool.as_deref(), Some("spot"));
    assert_eq!(node.conditions.iter().map(|condition| condition.healthy).collect::<Vec<_>>(), [true, false]);
}

#[test]
fn a_ready_node_without_a_network_is_unwell() {
    let conditions = json!([{"type": "Ready", "status": "True"}, {"type": "NetworkUnavailable", "status": "True"}]);
    let node = live(json!({"metadata": {"name": "a"}, "status": {"conditions": conditions}})).node;
    assert_eq!(picture(vec![node], 0).node_map().summary, "a: no pod network.");
}

#[test]
fn an_add_ons_pressure_counts() {
    let conditions = json!([{"type": "Ready", "status": "True"}, {"type": "InodesPressure", "status": "True"}]);
    assert_eq!(live(json!({"status": {"conditions": conditions}})).node.status, NodeStatus::Pressure);
}

#[test]
fn a_new_node_has_five_minutes_to_become_ready_once() {
    let new = |ready| slipway_model::Node { created_at: Some(0), ..node("a", ready, "False") };
    let mut picture = picture(vec![new("False")], 0);
    assert_eq!([299_000, 301_000].map(|now| picture.unwell_nodes(now).len()), [0, 1]);
    picture.set_node(new("True"));
    picture.set_node(new("False"));
    assert_eq!(picture.unwell_nodes(1000).len(), 1);
}

#[test]
fn a_map_gets_only_what_has_changed() {
    let mut cursor = MapCursor::default();
    assert_eq!(cursor.catch_up(&Picture::default()), []);
    assert_eq!(MapCursor::default().catch_up(&picture(vec![], 0)), [MapUpdate::default()]);

    let nodes = || (0..600).map(|number| node(&format!("n{number}"), "True", "False")).collect();
    let mut picture = picture(nodes(), 0);
    let first: Vec<_> = cursor.catch_up(&picture).iter().map(|update| (update.tiles.len(), update.more)).collect();
    assert_eq!(first, [(250, true), (250, true), (100, false)]);

    picture.replace_nodes(nodes(), 1);
    assert_eq!(cursor.catch_up(&picture), []);
    picture.set_node(node("n7", "True", "True"));
    let [update] = &cursor.catch_up(&picture)[..] else { panic!("One change is one update.") };
    assert_eq!((update.tiles.len(), update.tiles[0].why.as_deref()), (1, Some("Short of disk")));
}

#[test]
fn a_map_that_reads_at_any_pace_ends_equal_to_the_cluster() {
    let mut dice = StdRng::seed_from_u64(4);
    let (mut picture, mut cursor) = (picture(vec![], 0), MapCursor::default());
    let mut shown: BTreeMap<String, NodeStatus> = BTreeMap::new();
    for _ in 0..3000 {
        let name = format!("n{}", dice.random_range(0..12));
        match dice.random_range(0..10) {
            0..5 => drop(picture.set_node(node(&name, ["True", "False"][dice.random_range(0..2)], "False"))),
            5..7 => drop(picture.remove_node(&name)),
            7 => picture.replace_nodes(vec![node(&name, "Unknown", "False"), node("n0", "True", "True")], 0),
            _ => {
                for update in cursor.catch_up(&picture) {
                    shown.retain(|name, _| !update.removed.contains(name));
                    shown.extend(update.tiles.into_iter().map(|tile| (tile.name, tile.status)));
                }
                assert_eq!(shown, picture.node_map().nodes.into_iter().map(|node| (node.name, node.status)).collect());
            }
        }
    }
}

fn used(seconds: i64) -> Usage {
    Usage { at: seconds * 1000, cpu_millis: 5, memory_bytes: 6 }
}

#[test]
fn a_failure_and_a_silence_are_gaps() {
    let mut series = Series::default();
    series.add(used(0), None, 0);
    assert!(series.interrupt() && !series.interrupt());
    assert_eq!(series.latest(), None);
    [10, 20, 600].into_iter().for_each(|seconds| series.add(used(seconds), None, 0));
    let drawn: Vec<_> = series.samples().iter().map(|sample| sample.cpu_millis.map(|_| sample.at / 1000)).collect();
    assert_eq!(drawn, [Some(0), None, Some(10), Some(20), None, Some(600)]);
}

#[test]
fn history_is_bounded_and_its_times_rise() {
    for (nodes, kept) in [(3, 361), (5000, 25)] {
        let mut series = Series::default();
        (0..2000).for_each(|step| series.add(used(step * 10), None, Series::spacing(nodes)));
        assert!((kept - 1..=kept).contains(&series.samples().len()), "{nodes} nodes");
        assert!(series.samples().iter().all(|sample| sample.cpu_millis.is_some()));
        series.add(used(19_000), None, 0);
        assert!(series.samples().is_sorted_by(|a, b| a.at < b.at));
    }
}

#[test]
fn the_history_of_conditions_is_bounded_for_the_whole_cluster() {
    let mut picture = picture(vec![node("quiet", "False", "False"), node("flapping", "True", "False")], 0);
    picture.set_node(node("quiet", "True", "False"));
    let (down, up) = (node("flapping", "False", "False"), node("flapping", "True", "False"));
    let mut flap = |times| {
        [&down, &up].into_iter().cycle().take(times).for_each(|state| assert!(picture.set_node(state.clone())));
        ["quiet", "flapping"].map(|name| picture.past_of(name).count())
    };
    assert_eq!([flap(9_998), flap(2)], [[1, 40], [0, 40]]);
}
