use std::net::Ipv4Addr;

use serde_json::json;
use slipway_backends::kubeadm::etcd::{Etcd, Reshuffle};

/// A member for each letter, from 10.0.0.1 on: `u`p, `d`own, or a `l`earner.
fn etcd(members: &str) -> Etcd {
    let numbered = || (1..).zip(members.chars());
    let list: Vec<_> = numbered()
        .map(|(n, state)| json!({"ID": format!("{n}"), "peerURLs": [format!("https://10.0.0.{n}:2380")], "isLearner": state == 'l'}))
        .collect();
    let healthy: String =
        numbered().filter(|(_, state)| *state == 'u').map(|(n, _)| format!("https://10.0.0.{n}:2379\n")).collect();
    Etcd::parse(&format!("{}\n{healthy}", json!({"members": list}))).unwrap()
}

fn verdict(members: &str, first_out: &[u8], joining: usize, last_out: &[u8]) -> String {
    let addresses = |hosts: &[u8]| hosts.iter().map(|host| Ipv4Addr::new(10, 0, 0, *host)).collect();
    let change = Reshuffle { first_out: addresses(first_out), joining, last_out: addresses(last_out) };
    etcd(members).check(&change).map_or_else(|error| error.cause, |()| "allowed".into())
}

#[test]
fn changes_that_keep_a_majority_are_allowed() {
    assert_eq!(verdict("u", &[], 2, &[]), "allowed");
    assert_eq!(verdict("uuu", &[], 0, &[2, 3]), "allowed");
    assert_eq!(verdict("duu", &[1], 1, &[]), "allowed");
    assert_eq!(verdict("dduuu", &[1, 2], 2, &[3]), "allowed");
    assert_eq!(verdict("ul", &[2], 1, &[]), "allowed");
}

#[test]
fn changes_that_would_cost_the_quorum_are_refused() {
    assert!(verdict("ddu", &[1, 2], 2, &[]).contains("lost its quorum"));
    assert!(verdict("du", &[1], 0, &[]).contains("lost its quorum"));
    assert_eq!(verdict("duu", &[], 0, &[2]), "Removing 10.0.0.2 would lose the quorum, because 10.0.0.1 is down.");
    assert_eq!(verdict("duu", &[2], 1, &[]), "Removing 10.0.0.2 would lose the quorum, because 10.0.0.1 is down.");
    assert!(verdict("duu", &[], 2, &[]).contains("while the one at 10.0.0.1 is down"));
}
