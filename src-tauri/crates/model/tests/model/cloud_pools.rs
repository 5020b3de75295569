use slipway_model::{ErrorCode, Profile};

const GOOD: &str = "\
name: demo
pools:
  - {name: control, role: control-plane, account: work, region: north, size: small, count: 1}
  - {name: workers, role: worker, account: work, region: north, size: large, count: 2}
";
const WORKERS: &str = "account: work, region: north, size: large, count: 2";

#[test]
fn a_pool_on_a_cloud_survives_yaml() {
    let profile = Profile::parse(GOOD).unwrap();
    assert_eq!(Profile::parse(&profile.to_yaml().unwrap()).unwrap(), profile);
}

#[test]
fn a_wrong_pool_names_its_cause() {
    for (from, to, cause) in [
        (WORKERS, "hosts: [10.77.0.12], count: 2", "`count` is for machines on a cloud"),
        ("size: large, ", "", "needs `size`"),
        (", count: 2", "", "needs `count`"),
        ("count: 2", "count: 2, hosts: [10.77.0.12]", "not both"),
        ("count: 2", "count: 2, ssh: {user: ops}", "the cluster's own key"),
        ("count: 2", "count: 2, disk: 1", "a disk of this size"),
        ("count: 2", "count: 2, subnets: [inner]", "belong to a network"),
        ("count: 2", "count: 2, network: ours", "another network"),
        ("name: demo", "name: demo\nnetwork: {allow: []}", "no range allowed"),
    ] {
        let error = Profile::parse(&GOOD.replace(from, to)).unwrap_err();
        assert_eq!(error.code, ErrorCode::BadInput);
        assert!(error.parts().iter().any(|part| part.cause.contains(cause)), "{to}: {error}");
    }
}

#[test]
fn a_controller_needs_one_account_and_region() {
    let controlled = format!("{GOOD}cloud: {{controller: true}}\n");
    Profile::parse(&controlled).unwrap();
    let error = Profile::parse(&controlled.replace("north, size: large", "south, size: large")).unwrap_err();
    assert!(error.cause.contains("its own account and region"), "{error}");
}
