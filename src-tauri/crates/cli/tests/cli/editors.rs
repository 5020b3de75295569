//! Files as Windows editors, PowerShell and spreadsheets save them.

use std::{fs, process::Command};

use serde_json::json;
use slipway_model::Secret;
use slipway_store::{Secrets, Store};

use crate::{PASSPHRASE, Site, assert_has, profile, run};

/// With CRLF and a byte order mark: in UTF-8, and in UTF-16 of either order.
fn saved_on_windows(text: &str) -> [Vec<u8>; 3] {
    let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let wide = |order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect::<Vec<_>>();
    [text.as_bytes().to_vec(), wide(u16::to_le_bytes), wide(u16::to_be_bytes)]
}

#[test]
fn a_list_of_machines_becomes_the_pools_of_a_profile() {
    let site = Site::new();
    let key = fs::canonicalize(site.path(".")).unwrap().join("id");
    let expected = json!({"pools": [
        {"name": "control", "role": "control-plane", "hosts": [{"address": "10.0.0.2", "ssh": {"key": key}}]},
        {"name": "workers", "role": "worker", "hosts": ["10.0.0.1"]},
    ]});
    let lists = [
        "Our machines;;\n;;\nIP;ROLE;Key\n10.0.0.1;;\n10.0.0.2;Master;id\n",
        "10.0.0.1\n[masters]\n10.0.0.2 ansible_private_key_file=id\n",
        "all:\n  hosts:\n    10.0.0.1:\nmasters:\n  hosts:\n    10.0.0.2: {ansible_private_key_file: id}\n",
    ];
    let from_excel = b"IP;Role;Key;Lieu\r\n10.0.0.1;;;Gen\xe8ve\r\n10.0.0.2;master;id;\r\n".to_vec();
    for saved in lists.into_iter().flat_map(saved_on_windows).chain([from_excel]) {
        fs::write(site.path("list"), saved).unwrap();
        assert_eq!(site.json("hosts list", 0), expected);
    }
    site.write("demo.yaml", &format!("name: demo\n{}", site.run("hosts list", 0).stdout));
    assert_eq!(site.json("profile import demo.yaml", 0)["profile"]["pools"], expected["pools"]);

    for (text, words) in [("ip,role\n10.0.0.1,boss\n", "line 2"), ("ip,role\n", "no machine")] {
        site.write("list", text);
        assert_has(&site.run("hosts list", 2).stderr, &[words]);
    }
}

#[test]
fn a_key_and_its_passphrase_are_read() {
    let site = Site::new();
    let options = ["-q", "-a", "2", "-t", "ed25519", "-N", "sésame", "-f"];
    run(Command::new("ssh-keygen").args(options).arg(site.path("key")), 0);
    let [private, public] = ["key", "key.pub"].map(|name| fs::read_to_string(site.path(name)).unwrap());
    for (number, (key, words)) in saved_on_windows(&private).into_iter().zip(saved_on_windows("sésame\n")).enumerate()
    {
        fs::write(site.path("key"), key).unwrap();
        fs::write(site.path("words"), words).unwrap();
        let added = site.run(&format!("credential add key{number} --key key --key-passphrase-file words"), 0);
        assert_has(&added.stdout, &[public.split(' ').nth(1).unwrap()]);
    }
}

#[test]
fn a_password_in_another_encoding_is_refused_and_never_altered() {
    let site = Site::new();
    let add = "credential add login --password --password-file password";
    for saved in [&b"one #caf\xe9"[..], &b"o\0n\0e\0"[..]] {
        fs::write(site.path("password"), saved).unwrap();
        assert_has(&site.run(add, 2).stderr, &["UTF-8"]);
    }
    fs::write(site.path("password"), &saved_on_windows("café\n")[1]).unwrap();
    let entry = format!("credential/{}", site.json(add, 0)["id"].as_str().unwrap());
    let secrets = Secrets::new(Store::open(&site.path("data")).unwrap(), Some(Secret::new(PASSPHRASE)));
    assert_eq!(secrets.get(&entry).unwrap().unwrap().expose(), "café");
}

#[test]
fn the_ssh_configuration_is_followed() {
    let site = Site::new();
    fs::create_dir(site.path(".ssh")).unwrap();
    let probe = format!("probe {} --user ops", site.proxy.local_addr().unwrap());
    for saved in saved_on_windows("Host 127.0.0.1\n  ProxyCommand mine\n") {
        fs::write(site.path(".ssh/config"), saved).unwrap();
        let reports = site.json(&probe, 2);
        assert_has(&reports.to_string(), &["config line 2", "ProxyJump"]);
    }
}

#[test]
fn a_manifest_is_read_with_any_number_of_remarks() {
    let site = Site::new();
    site.write("demo.yaml", &(profile("demo") + "addons: [{name: mine, manifest: ./mine.yaml}]\n"));
    let remarks = "  # - old\n".repeat(200);
    let manifest = format!(
        "apiVersion: v1\nkind: List\nitems:\n{remarks}  - apiVersion: v1\n    kind: ConfigMap\n    \
         metadata: {{name: mine}}\n    data:\n      text: |\n        café\n        two\n"
    );
    for saved in saved_on_windows(&manifest) {
        fs::write(site.path("mine.yaml"), saved).unwrap();
        assert_eq!(site.json("addon render demo.yaml mine", 0)["objects"][0]["data"]["text"], "café\ntwo\n");
    }
}
