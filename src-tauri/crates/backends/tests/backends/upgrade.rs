use slipway_backends::kubeadm::upgrade::{patience, route};
use slipway_model::Version;

use crate::{facts, golden::layout};

fn versions(list: &str) -> Vec<Version> {
    list.split_whitespace().map(|text| text.to_owned().try_into().unwrap()).collect()
}

fn hops(running: &str, target: &str) -> Result<Vec<Version>, String> {
    route(&versions(running), &versions("1.34.9 1.35.7 1.36.5"), versions(target)[0]).map_err(|error| error.cause)
}

#[test]
fn each_minor_on_the_way_is_a_hop() {
    for (running, target, expected) in [
        ("", "1.34.3", ""),
        ("1.34.3 1.34.3", "1.34.3", ""),
        ("1.34.1", "1.34.3", "1.34.3"),
        ("1.33.4", "1.34.3", "1.34.3"),
        ("1.33.4", "1.36.1", "1.34.9 1.35.7 1.36.1"),
        ("1.35.7 1.34.9", "1.36.1", "1.35.7 1.36.1"),
        ("1.34.3 1.34.1", "1.35.2", "1.34.3 1.35.2"),
    ] {
        assert_eq!(hops(running, target), Ok(versions(expected)), "{running} to {target}");
    }
}

#[test]
fn no_node_is_downgraded() {
    for target in ["1.33.4", "1.34.2"] {
        assert!(hops("1.34.3 1.33.4", target).unwrap_err().contains("runs 1.34.3"));
    }
}

#[test]
fn the_api_is_awaited_for_as_long_as_an_upgrade_is_under_way() {
    let node = |version: &str, upgrading: &str| {
        facts(&[], &format!("\nmark\tmember yes\nmark\tversion {version}\nmark\tupgrading {upgrading}\n"))
    };
    let waits = |control_plane, worker, hops| {
        let mut layout = layout(35, worker);
        layout.machines[0].facts = control_plane;
        (layout.hops, layout.resolved.stops) = (versions(hops), versions("1.34.3"));
        !patience(&layout).is_zero()
    };
    assert!(!waits(node("1.33.4", "1.33.4"), node("1.33.4", "1.33.4"), "1.34.3 1.35.0"));
    assert!(waits(node("1.33.4", "1.34.3"), node("1.33.4", "1.33.4"), "1.34.3 1.35.0"));
    assert!(waits(node("1.34.3", "1.34.3"), node("1.34.3", "1.34.3"), "1.35.0"));
    assert!(waits(node("1.35.0", "1.35.0"), node("1.34.3", "1.34.3"), "1.35.0"));
    assert!(!waits(node("1.35.0", "1.35.0"), node("1.35.0", "1.35.0"), ""));
}
