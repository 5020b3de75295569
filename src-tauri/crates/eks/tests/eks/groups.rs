use serde_json::json;
use slipway_eks::{
    choose::PoolChoice,
    group::{Group, pool_of, refreshed},
    live,
};
use slipway_model::Pool;

use crate::profile;

fn pool(keys: &str) -> Pool {
    profile("", keys).unwrap().pools.remove(0)
}

fn group_of(pool: &Pool, generation: u32) -> Group {
    let (sizes, zones) = (pool.all_sizes().cloned().collect(), vec!["a".into(), "b".into()]);
    let choice = PoolChoice { sizes, zone: None, zones, ami_type: "AL2023_x86_64_STANDARD".into() };
    Group::of(&profile("", "count: 1").unwrap(), "id", pool, &choice, generation).unwrap()
}

fn group(keys: &str) -> Group {
    group_of(&pool(keys), 0)
}

fn running(keys: &str) -> live::Group {
    let Group { scaling, labels, taints, .. } = group(keys);
    live::Group { scaling_config: scaling, labels, taints, ..Default::default() }
}

#[test]
fn only_what_eks_cannot_change_makes_a_new_group() {
    let name = group("count: 2").name();
    assert_eq!(pool_of(&name), "work");
    for same in ["count: 5, max: 9", "count: 2, labels: {a: b}, taints: ['a:NoSchedule']", "count: 2, disk: 50"] {
        assert_eq!(group(same).name(), name, "{same}");
    }
    for other in ["spot: true", "disk: 80", "maxPods: 60", "otherSizes: [t3.large]"] {
        assert_ne!(group(&format!("count: 2, {other}")).name(), name, "{other}");
    }
    assert_ne!(group_of(&pool("count: 2"), 1).name(), name);
}

#[test]
fn an_update_holds_only_the_difference() {
    let before = "count: 2, labels: {a: x, b: x}, taints: ['gpu=a:NoSchedule', 'old:NoExecute']";
    assert_eq!(group(before).update_of(&running(before)), None);
    assert_eq!(
        group("count: 2, labels: {a: z}, taints: ['gpu=b:NoSchedule']").update_of(&running(before)),
        Some(json!({
            "labels": {"addOrUpdateLabels": {"a": "z"}, "removeLabels": ["b"]},
            "taints": {
                "addOrUpdateTaints": [{"key": "gpu", "value": "b", "effect": "NO_SCHEDULE"}],
                "removeTaints": [{"key": "old", "effect": "NO_EXECUTE"}],
            },
        }))
    );
}

#[test]
fn sizes_stay_within_what_eks_takes() {
    assert_eq!(group_of(&Pool { count: Some(0), ..pool("count: 1") }, 0).scaling.max_size, 1);
    let sizes = [0, 3, 9].map(|size| group("count: 2, min: 1, max: 4").scaled_to(size).scaling.desired_size);
    assert_eq!(sizes, [1, 3, 4]);
}

#[test]
fn a_refreshed_pool_needs_no_update() {
    let written = "count: 2, taints: ['b:noschedule', 'a:NoExecute']";
    assert_eq!(refreshed(&pool(written), &running("count: 2, taints: ['a:NoExecute', 'b:NoSchedule']")), pool(written));
    for now in ["count: 4", "count: 3, min: 1, max: 7, labels: {a: b}", "count: 2, taints: ['c=d:PreferNoSchedule']"] {
        let recorded = refreshed(&pool(written), &running(now));
        assert_eq!(group_of(&recorded, 0).update_of(&running(now)), None, "{now}");
    }
}
