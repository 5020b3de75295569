use slipway_model::{Error, ErrorCode, Profile, SshSettings};

const GOOD: &str = "\
name: demo
kubernetes: 1.34.3
network:
  plugin: routed
  pods: 10.244.0.0/16
ssh: {user: ops, key: /keys/a}
pools:
  - {name: control, role: control-plane, hosts: [10.77.0.11]}
  - name: workers
    role: worker
    ssh: {port: 2222}
    hosts:
      - 10.77.0.12
      - {address: 10.77.0.13, name: big, ssh: {credential: saved}}
";

fn refused(from: &str, to: &str) -> Error {
    assert!(GOOD.contains(from));
    Profile::parse(&GOOD.replace(from, to)).unwrap_err()
}

#[test]
fn a_profile_survives_yaml_and_json() {
    let profile = Profile::parse(GOOD).unwrap();
    assert_eq!(profile.hosts().count(), 3);
    assert_eq!(Profile::parse(&profile.to_yaml().unwrap()).unwrap(), profile);
    let json = serde_json::to_string_pretty(&profile).unwrap();
    assert_eq!(Profile::parse(&json).unwrap(), profile);
    assert_eq!(Profile::parse(&json.replace("  ", "\t")).unwrap(), profile);
    assert_eq!(serde_json::from_str::<Profile>(&json).unwrap(), profile);
}

#[test]
fn files_as_editors_save_them_read_the_same() {
    let clean = Profile::parse(GOOD).unwrap();
    for text in [format!("\u{feff}{GOOD}"), GOOD.replace('\n', "\r\n"), format!("# Ours\n---\n{GOOD}\n\n")] {
        assert_eq!(Profile::parse(&text).unwrap(), clean);
    }
}

#[test]
fn a_bare_release_keeps_its_trailing_zero() {
    let profile = Profile::parse(&GOOD.replace("1.34.3", "1.40")).unwrap();
    assert_eq!(profile.kubernetes.as_deref(), Some("1.40"));
    assert_eq!(Profile::parse(&profile.to_yaml().unwrap()).unwrap(), profile);
}

#[test]
fn ssh_settings_are_inherited_and_a_credential_replaces_a_key() {
    let profile = Profile::parse(GOOD).unwrap();
    let settings: Vec<_> = profile.hosts().map(|(pool, host)| profile.ssh_for(pool, host)).collect();
    let base = SshSettings { user: Some("ops".into()), key: Some("/keys/a".into()), ..Default::default() };
    assert_eq!(settings[0], base);
    assert_eq!(settings[1], SshSettings { port: Some(2222), ..base.clone() });
    assert_eq!(settings[2], SshSettings { port: Some(2222), key: None, credential: Some("saved".into()), ..base });
}

#[test]
fn an_unknown_key_names_its_line_and_the_nearest_key() {
    for (from, to, line, nearest) in [
        ("kubernetes:", "kubernets:", 2, "kubernetes"),
        ("  pods:", "  Pods:", 5, "pods"),
        ("    hosts:\n", "    host:\n", 12, "hosts"),
        ("{address:", "{adress:", 14, "address"),
        ("role: worker", "role: workers", 10, "worker"),
    ] {
        let error = refused(from, to);
        assert_eq!(error.subject, Some(format!("line {line}")), "{error}");
        assert!(error.remedy.as_ref().unwrap().starts_with(&format!("Did you mean `{nearest}`?")), "{error}");
    }
}

#[test]
fn a_wrong_value_names_its_line_and_cause() {
    for (from, to, line, cause) in [
        ("name: demo", "name: My Cluster", 1, "not a valid name"),
        ("name: demo", "name:", 1, "has no value"),
        ("1.34.3", "1.29", 2, "too old"),
        ("1.34.3", "latest", 2, "not a Kubernetes release"),
        ("10.244.0.0/16", "10.0.0.0/8", 5, "overlaps the service range 10.96.0.0/12"),
        ("10.244.0.0/16", "10.244.1.0/16", 5, "does not start its range"),
        ("10.244.0.0/16", "10.244.0.0/23", 5, "holds 2 of these 3"),
        ("port: 2222", "port: 70000", 11, "whole number"),
        ("- 10.77.0.12", "- 10.77.0.11", 13, "listed twice"),
        ("- 10.77.0.12", "- 10.77.0.312", 13, "not an address"),
        ("- 10.77.0.12", "- a;reboot", 13, "not an address"),
        ("hosts: [10.77.0.11]", "hosts: 10.77.0.11", 8, "should be a list"),
        ("ssh: {port: 2222}", "taints: [gpu=yes]", 11, "not a taint"),
        ("ssh: {port: 2222}", "taints: ['a=1:NoSchedule', 'a:noschedule']", 11, "Another taint"),
        ("[10.77.0.11]", "[a, b, c, d, e, f, g, h]", 7, "at most 7"),
        ("ssh: {port: 2222}", "maxPods: 251", 11, "only a /24"),
        ("kubernetes: 1.34.3", "upgrade: {batch: 0}", 2, "at least one"),
        ("name: big", "name: Big", 14, "not a valid node name"),
        ("role: control-plane", "role: worker", 7, "No machine is a control plane"),
    ] {
        let error = refused(from, to);
        assert_eq!(error.code, ErrorCode::BadInput);
        assert_eq!(error.subject.as_ref().unwrap().split(' ').nth(1), Some(&*line.to_string()), "{error}");
        assert!(error.cause.contains(cause) && error.remedy.is_some(), "{error}");
    }
}

#[test]
fn overlapping_ipv6_ranges_are_named_as_overlapping() {
    let error = refused("10.244.0.0/16", "fd00:10::/64\n  services: fd00:10::/108");
    assert!(error.parts()[0].cause.contains("overlaps"), "{error}");
}

#[test]
fn every_problem_is_reported_together() {
    let text = GOOD.replace("demo", "Demo").replace("1.34.3", "2").replace("big", "BIG");
    assert_eq!(Profile::parse(&text).unwrap_err().problems.len(), 3);
}

#[test]
fn what_this_release_cannot_do_is_refused_not_ignored() {
    assert_eq!(refused("name: demo", "name: demo\nhost: other").code, ErrorCode::Unsupported);
}

#[test]
fn errors_never_repeat_a_secret() {
    for error in [
        refused("key: /keys/a", "password: hunter2"),
        refused("/keys/a", r#""-----BEGIN PRIVATE KEY-----\nhunter2""#),
        refused("{user: ops, key: /keys/a}", "hunter2"),
        refused("{user: ops, key: /keys/a}", "{user: ops, key: 'hunter2"),
        Profile::parse("hunter2").unwrap_err(),
    ] {
        assert!(!format!("{error:?}").contains("hunter2"), "{error}");
    }
}

#[test]
fn empty_huge_and_deep_files_are_refused() {
    let deep = format!("name: a\naddons: {}", "[".repeat(100_000));
    for text in ["", "# nothing\n", &"#".repeat(3 << 20), &deep, "name: a\n---\nname: b\n"] {
        assert_eq!(Profile::parse(text).unwrap_err().code, ErrorCode::BadInput);
    }
}

#[test]
fn the_largest_cluster_is_read() {
    let hosts: String =
        (0..4999).map(|n| format!("    - {{address: 10.1.{}.{}, name: n{n}}}\n", n / 250, n % 250)).collect();
    let text = format!(
        "name: big\nnetwork: {{pods: 10.128.0.0/10}}\npools:\n- {{name: c, role: control-plane, hosts: [c]}}\n\
         - name: w\n  role: worker\n  hosts:\n{hosts}"
    );
    assert_eq!(Profile::parse(&text).unwrap().hosts().count(), 5000);
    assert!(Profile::parse(&format!("{text}    - one-more\n")).unwrap_err().cause.contains("at most 5000"));
}

#[test]
fn an_api_address_is_read_as_people_write_it() {
    let read = |address: &str| {
        let profile = Profile::parse(&format!("{GOOD}api: {{address: '{address}'}}")).ok()?;
        profile.api?.host_and_port()
    };
    assert_eq!(read("K8s.Example.com"), Some(("k8s.example.com".into(), None)));
    assert_eq!(read("https://192.0.2.1:443/"), Some(("192.0.2.1".into(), Some(443))));
    assert_eq!(read("[2001:db8::1]:8443"), Some(("2001:db8::1".into(), Some(8443))));
    assert_eq!(read("2001:db8::1"), Some(("2001:db8::1".into(), None)));
    for wrong in ["", "host:0", "host:port", "http://host", "host/path", "192.0.2", "*.example.com"] {
        assert_eq!(read(wrong), None, "{wrong}");
    }
}

#[test]
fn settings_for_etcd_names_and_backups_are_checked() {
    let pool = "  - {name: store, role: etcd, hosts: [10.77.0.21]";
    for (more, cause) in [
        (format!("{pool}}}\netcd: stacked"), "a pool has `role: etcd`"),
        (format!("{pool}, maxPods: 50}}"), "no nodes"),
        ("api: {names: ['a.example:443']}".into(), "cannot be in a certificate"),
        ("backups: {schedule: '0 3 * * *'}".into(), "not a schedule"),
        ("backups: {schedule: \"daily\\nUnit=other.service\"}".into(), "not a schedule"),
        ("backups: {keep: 0}".into(), "Keeping none"),
        ("backups: {folder: /var/lib/slipway/backups}".into(), "erased when a machine is reset"),
        ("backups: {folder: backups}".into(), "not a full path"),
    ] {
        let error = Profile::parse(&format!("{GOOD}{more}")).unwrap_err();
        assert!(error.cause.contains(cause), "{more}: {error}");
    }
    Profile::parse(&format!("{GOOD}{pool}}}\napi: {{names: ['*.a.example']}}\nbackups: {{schedule: 'Mon 03:00'}}"))
        .unwrap();
}

#[test]
fn many_lines_commented_out_and_many_uses_of_one_anchor_are_no_bomb() {
    let remarked = GOOD.replace("    hosts:\n", &format!("    hosts:\n{}", "      # - 10.77.0.99\n".repeat(200)));
    assert_eq!(Profile::parse(&remarked), Profile::parse(GOOD));
    let more: String = (0..200).map(|number| format!("      - {{address: n{number}, ssh: *port}}\n")).collect();
    let shared = GOOD.replace("{port: 2222}", "&port {port: 2222}") + &more;
    assert_eq!(Profile::parse(&shared).unwrap().hosts().count(), 203);
}
