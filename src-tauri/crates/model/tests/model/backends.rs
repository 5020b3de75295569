use slipway_model::{Ability, BackendKind, ErrorCode, Profile};

const SITE: &str = "account: a, region: r, size: s, image: i";

fn profile(top: &str, control_planes: u32, workers: &str) -> String {
    let control = format!("  - {{name: control, role: control-plane, {SITE}, count: {control_planes}}}\n");
    let control = if control_planes == 0 { "" } else { control.as_str() };
    format!("name: demo\n{top}\npools:\n  - {{name: workers, role: worker, {SITE}, {workers}}}\n{control}")
        .replace(", image: i", if top.starts_with("backend: eks") { "" } else { ", image: i" })
}

#[test]
fn each_backend_takes_its_own_keys() {
    let eks = "backend: eks\neks: {access: [{principal: 'arn:aws:iam::123456789012:role/ops', policy: view}]}";
    for text in [
        profile(eks, 0, "count: 2, min: 0, max: 5, spot: true, otherSizes: [t]"),
        profile("backend: kops\nkops: {state: 's3://bucket/a', program: opentofu}", 3, "count: 2"),
        profile("backend: cluster-api\nhost: hub", 1, "count: 0, max: 3, files: [{path: /etc/motd, content: hi}]"),
        "name: demo\nbackend: nested\nhost: hub".into(),
        "name: demo\nbackend: ack\nack: {account: a, region: r}".into(),
    ] {
        let parsed = Profile::parse(&text).unwrap();
        assert_eq!(Profile::parse(&parsed.to_yaml().unwrap()).unwrap(), parsed);
    }
}

#[test]
fn what_a_backend_cannot_take_is_refused_at_its_key() {
    for (text, key) in [
        (profile("backend: kubeadm", 1, "count: 1, spot: true"), "pools[0].spot"),
        (profile("backend: eks", 1, "count: 1"), "pools[1].role"),
        (profile("backend: eks\nnetwork: {plugin: calico}", 0, "count: 1"), "network.plugin"),
        (profile("backend: eks\nkubernetes: 1.34.3", 0, "count: 1"), "kubernetes"),
        (profile("backend: eks", 0, "count: 1, min: 2, max: 3"), "pools[0].count"),
        (profile("backend: kops", 2, "count: 1"), "pools"),
        (profile("backend: kops\nkops: {state: bucket}", 1, "count: 1"), "kops.state"),
        (policies("'arn:aws:iam::123456789012:role/a'"), "kops.nodePolicies[0]"),
        (policies("'arn:aws:iam::aws:policy/${a}'"), "kops.nodePolicies[0]"),
        (policies("'arn:aws:iam::aws:policy/a', 'arn:aws:iam::aws:policy/a'"), "kops.nodePolicies[1]"),
        (profile("backend: cluster-api", 1, "count: 1"), "host"),
        ("name: demo\nbackend: nested\nhost: hub\nnested: {replicas: 2}".into(), "nested.replicas"),
        ("name: demo\nbackend: nested\nhost: hub\nnetwork: {services: 10.97.0.0/28}".into(), "network.services"),
        ("name: demo\nbackend: ack\nack: {account: a, region: r, vpc: v}".into(), "ack"),
    ] {
        let error = Profile::parse(&text).unwrap_err();
        assert!(error.subject.as_ref().is_some_and(|subject| subject.ends_with(&format!("({key})"))), "{error}");
    }
}

#[test]
fn a_refusal_gives_the_backends_reason() {
    let refusal = BackendKind::Eks.info().refusal(Ability::Backups, "demo");
    assert_eq!(refusal.code, ErrorCode::Unsupported);
    assert!(refusal.cause.contains("etcd") && refusal.remedy.is_some());
}

fn policies(list: &str) -> String {
    profile(&format!("backend: kops\nkops: {{nodePolicies: [{list}]}}"), 1, "count: 1")
}
