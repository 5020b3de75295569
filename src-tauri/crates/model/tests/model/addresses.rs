use serde_json::{Value, json};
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
        "10.0.0.1\r10.0.0.2\r10.0.0.3",
        "Rack four;\n;\nIP Address;\n10.0.0.1;\n10.0.0.2;\n10.0.0.3;",
        "Rack,IP,Remarks\n4,10.0.0.1,\"new, and fast\"\n4,10.0.0.2-3,",
        "10.0.0.1 a.example.com a\n10.0.0.2\tb b.example.com\nnode,10.0.0.3",
        "[nodes]\n10.0.0.[1:3]",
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

fn pools(text: &str) -> Value {
    let pasted = parse_addresses(text);
    assert_eq!(pasted.problems, [], "{text}");
    pasted.pools().into_iter().map(|pool| json!([pool.name, pool.hosts])).collect()
}

fn as_editors_save(text: &str) -> [String; 4] {
    [
        text.into(),
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
        text.replace('\n', "\r"),
        text.replace('\n', " \n\n"),
    ]
}

/// What [`SHEET`], [`INI`] and [`YAML`] all say.
fn site() -> Value {
    json!([
        ["control", [{"address": "10.0.0.1", "name": "boss", "internal": "192.168.0.1", "ssh": {"user": "root"}}]],
        ["etcd", [{"address": "store.example.com", "ssh": {"user": "ops"}}]],
        ["workers", [
            {"address": "web09", "ssh": {"user": "ops", "port": 2222}},
            {"address": "web10", "ssh": {"user": "ops", "port": 2222}},
            {"address": "10.0.0.2", "name": "big", "ssh": {"user": "ops", "key": "~/my key", "port": 2222, "jump": "me@gate"}},
        ]],
    ])
}

const SHEET: &str = "\
Name,IP Address,Private IP,Role,User,SSH Port,Key,Jump host,Remarks
,web09,,worker,ops,2222,,,
,web10,,,ops,2222,,,
Big,10.0.0.2,10.0.0.2,Node,ops,2222,~/my key,me@gate,\"two\nlines\"
boss,10.0.0.1,192.168.0.1,Control Plane + etcd,root,,,,
,store.example.com,,etcd,ops,-,,,
";

const INI: &str = r#"# Ours
localhost ansible_connection=local
[web]
web[09:10]
Big ansible_host=10.0.0.2 ansible_ssh_private_key_file="~/my key" ansible_ssh_common_args='-o ProxyJump=me@gate' # new
[kube_control_plane]
boss ansible_host=10.0.0.1 ip=192.168.0.1 ansible_user=root ansible_password=hunter2
[etcd]
boss
store.example.com
[web:vars]
ansible_port = 2222
; The parent's value loses to its child's.
[kube_node:children]
web
[kube_node:vars]
ansible_port=1
[all:vars]
ansible_user="ops" # everywhere
other={{ unknown }}
"#;

const YAML: &str = r#"---
all:
  vars: {ansible_user: ops, other: "{{ unknown }}"}
  children:
    workers:
      vars: {ansible_port: 1}
      children:
        web:
          vars: {ansible_port: 2222}
          hosts:
            web[09:10]:
            Big:
              ansible_host: 10.0.0.2
              ansible_private_key_file: ~/my key
              ansible_ssh_common_args: -J me@gate
    masters:
      hosts:
        boss:
          ansible_host: 10.0.0.1
          ip: 192.168.0.1
          ansible_user: root
          ansible_password: !vault |
            $ANSIBLE_VAULT;1.1;AES256
            hunter2
    etcd:
      hosts: {boss: null, store.example.com: null}
"#;

#[test]
fn a_table_reads_the_same_however_a_spreadsheet_saved_it() {
    let (header, rows) = SHEET.split_once('\n').unwrap();
    let padded = format!("Server,,\nRack four,2026,\n,,\n{}\n,,\n{rows},,\n{header}\n", header.to_uppercase());
    for separator in [",", ";", "\t", "|"] {
        for text in [SHEET, &padded].map(|text| text.replace(',', separator)) {
            for saved in as_editors_save(&text) {
                assert_eq!(pools(&saved), site(), "{saved}");
            }
        }
    }
    assert!(!parse_addresses(SHEET).plain && parse_addresses("10.0.0.1").plain);
}

#[test]
fn an_inventory_reads_the_same_in_ini_and_yaml() {
    for text in [INI, YAML].into_iter().flat_map(as_editors_save) {
        assert_eq!(pools(&text), site(), "{text}");
    }
}

#[test]
fn ranges_ports_and_ansibles_own_listing_are_read() {
    assert_eq!(addresses("[g]\nn[1:5:2]\n[a:b]-[0:1].db"), ["n1", "n3", "n5", "a-0.db", "a-1.db", "b-0.db", "b-1.db"]);
    let expected = json!([["control", [{"address": "10.0.0.1", "ssh": {"port": 2222}}]], ["workers", ["b"]]]);
    assert_eq!(pools("[g]\n10.0.0.1:2222\nb\n[h]\n10.0.0.1"), expected);
    let listing = json!({
        "_meta": {"hostvars": {"no_node_name": {"ansible_host": "10.0.0.1", "ansible_port": 2222}}},
        "all": {"children": ["k8s_masters", "ungrouped"]},
        "k8s_masters": {"hosts": ["no_node_name"]},
        "ungrouped": {"hosts": ["b"]},
    });
    assert_eq!(pools(&listing.to_string()), expected);
}

#[test]
fn what_cannot_be_read_is_named_and_no_password_is_quoted() {
    for (text, words) in [
        ("ip,role\r\n\r\n\r\n10.0.0.1,boss", "line 4: `boss` is not a role"),
        ("ip;port\n10.0.0.1;22,5", "line 2: `22,5` is not a port"),
        ("ip,name\n,a", "line 2: It has no address"),
        ("ip,name\n10.0.0.1,Web Server", "not a valid node name"),
        ("10.0.0.1,a,worker", "no header names its columns"),
        ("10.0.0.1:2222\n10.0.0.1:2200", "line 2: 10.0.0.1 is listed already"),
        ("[g]\na ansible_password='hunter2", "line 2: A quote is not closed"),
        ("[g]\na ansible_password=my hunter2", "line 2: A variable should be here"),
        ("[g]\nansible_password=hunter2", "line 2: A variable stands where a host should"),
        ("a ansible_host='{{ mine }}'", "a: Only Ansible could work out"),
        ("[g]\nn[9:1]", "not a host, or a range"),
        ("[all:vars]\nansible_ssh_common_args=-o ProxyCommand='sshpass -p hunter2 ssh'", "ProxyJump"),
        ("[a:children]\nb\n[b:children]\na", "hold each other"),
        ("all:\n  hosts:\n    a: {ansible_password: 'hunter2", "not valid YAML"),
        ("all:\n  hosts:\n  host: hunter2", "`all` has the key `host`"),
        ("all:\n  hosts: {a: }\n  vars:\n    ansible_password:\u{a0}hunter2", "one piece of text"),
        ("-----BEGIN PRIVATE KEY-----\nhunter2/+", "a private key"),
        ("PK\u{3}\u{4}\0\0", "save it as CSV"),
    ] {
        let said: Vec<_> = parse_addresses(text).problems.iter().map(ToString::to_string).collect();
        assert!(said.len() == 1 && said[0].contains(words) && !said[0].contains("hunter2"), "{text}: {said:?}");
    }
}

#[test]
fn the_largest_cluster_is_read_and_a_short_text_cannot_stand_for_more() {
    let hosts: String = (0..5000).map(|number| format!("    n{number}: *login\n")).collect();
    assert_eq!(addresses(&format!("all:\n  vars: &login {{ansible_user: ops}}\n  hosts:\n{hosts}")).len(), 5000);
    for text in [
        "[g]\nn[1:5001]".to_owned(),
        "[g]\nn[0:999][0:999][0:999]".to_owned(),
        "[g]\nn[1:5000]\n".repeat(21),
        "10.0.0.0-10.0.15.255\n".repeat(25),
    ] {
        let pasted = parse_addresses(&text);
        assert!(pasted.hosts.is_empty() && pasted.problems[0].cause.contains("at most 5000"), "{text}");
    }
}

#[test]
fn names_above_a_heading_are_no_title() {
    for text in ["cp-1\ncp-2\nServers\nw-1", "Rack 4\ncp-1, cp-2\nServers\nw-1"] {
        assert_eq!(addresses(text), ["cp-1", "cp-2", "w-1"], "{text}");
    }
}

#[test]
fn roles_in_several_rows_count_as_in_one_cell() {
    for rows in ["cp,etcd/master", "cp,etcd\nCP,master", "cp,master\ncp,etcd", "cp,\ncp,master\ncp,"] {
        let pasted = parse_addresses(&format!("address,role\n{rows}"));
        assert_eq!((pasted.hosts.len(), json!(pasted.roles)), (1, json!({"cp": "control-plane"})), "{rows}");
    }
}
