use slipway_eks::releases::check_upgrade;

use crate::profile;

#[test]
fn what_eks_would_refuse_is_refused_at_its_key() {
    for (top, pool, key) in [
        ("", "count: 0, max: 3", "pools"),
        ("", "count: 1, image: debian-12", "pools[0].image"),
        ("", "count: 1, labels: {node-role.kubernetes.io/worker: x}", "pools[0].labels"),
        ("", "count: 1, labels: {team: ''}", "pools[0].labels"),
        ("", "count: 1, otherSizes: [m5.large]", "pools[0].otherSizes"),
        ("network: {allow: ['2001:db8::/32']}", "count: 1", "network.allow"),
        ("network: {allow: [10.1.0.0/16]}", "count: 1", "network.allow"),
        ("addons: [aws-ebs]", "count: 1", "addons"),
        ("eks: {access: [{principal: ops, policy: view}]}", "count: 1", "eks.access[0].principal"),
    ] {
        let error = profile(top, pool).unwrap_err();
        assert!(error.subject.as_ref().is_some_and(|subject| subject.contains(key)), "{key}: {error}");
        assert!(error.remedy.is_some(), "{error}");
    }
}

#[test]
fn their_neighbours_are_taken() {
    assert!(profile("network: {allow: [0.0.0.0/0]}", "count: 1").is_ok());
    assert!(profile("eks: {storage: false}\naddons: [aws-ebs]", "count: 1").is_ok());
    assert!(profile("", "count: 1, labels: {node.kubernetes.io/kind: a, notk8s.io/b: c}").is_ok());
}

#[test]
fn a_release_goes_forward_by_one() {
    assert!(check_upgrade("demo", 34, 34).is_ok() && check_upgrade("demo", 34, 35).is_ok());
    assert_eq!(check_upgrade("demo", 34, 36).unwrap_err().remedy.as_deref(), Some("Apply 1.35 first."));
    assert!(check_upgrade("demo", 34, 33).unwrap_err().to_string().contains("slipway refresh demo"));
}
