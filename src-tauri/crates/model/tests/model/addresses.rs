use slipway_model::parse_addresses;

fn addresses(text: &str) -> Vec<String> {
    let pasted = parse_addresses(text);
    assert_eq!(pasted.problems, [], "{text}");
    pasted.hosts.into_iter().map(|host| host.address).collect()
}

#[test]
fn a_list_reads_the_same_however_it_was_pasted() {
    for text in [
        "10.0.0.1\n10.0.0.2\n10.0.0.3",
        "\u{feff}10.0.0.1\r\n\r\n10.0.0.2\r\n10.0.0.3\r\n10.0.0.1\r\n",
        "10.0.0.1, 10.0.0.2;10.0.0.3",
        "Our machines:\n- 10.0.0.1  # first\n- \"10.0.0.2\"\n- 10.0.0.3",
        "Name\tIP Address\na\t10.0.0.1\nb\t10.0.0.2\nc\t10.0.0.3",
        "10.0.0.1-3",
        "10.0.0.1-10.0.0.3",
    ] {
        assert_eq!(addresses(text), ["10.0.0.1", "10.0.0.2", "10.0.0.3"], "{text}");
    }
}

#[test]
fn users_ports_and_names_are_kept() {
    let hosts = parse_addresses("ops@node-a:2222\n[fd00::1]:22\nfd00::2\n10.0.0.1 Big").hosts;
    let ssh = hosts[0].ssh.as_ref().unwrap();
    assert_eq!((&*hosts[0].address, ssh.user.as_deref(), ssh.port), ("node-a", Some("ops"), Some(2222)));
    assert_eq!((&*hosts[1].address, hosts[1].ssh.as_ref().unwrap().port), ("fd00::1", Some(22)));
    assert_eq!((&*hosts[2].address, &hosts[2].ssh), ("fd00::2", &None));
    assert_eq!(hosts[3].name.as_deref(), Some("big"));
}

#[test]
fn a_bad_line_is_named_and_the_others_are_kept() {
    let pasted = parse_addresses("10.0.0.1\n10.0.0.999\n10.0.0.9-3\n10.0.0.2");
    assert_eq!(pasted.hosts.len(), 2);
    let lines: Vec<_> = pasted.problems.iter().map(|problem| problem.subject.as_deref().unwrap()).collect();
    assert_eq!(lines, ["line 2", "line 3"]);
}

#[test]
fn a_huge_range_is_refused() {
    let pasted = parse_addresses("10.0.0.0-11.0.0.0");
    assert!(pasted.hosts.is_empty() && pasted.problems[0].cause.contains("at most 5000"));
}
