//! Adding, replacing and removing accounts with no terminal, and with no provider to reach.

use std::fs::{self, File};

use serde_json::json;
use slipway_model::Secret;
use slipway_store::{Secrets, Store};

use crate::{PASSPHRASE, Site, assert_has, profile, run};

const NOWHERE: &str = "--endpoint http://127.0.0.1:1";
const TOKEN: &str = "hushhushhushhushhushhushhushhushhushhushhushhushhushhushhushhush";

fn saved(site: &Site, name: &str) -> serde_json::Value {
    let store = Store::open(&site.path("data")).unwrap();
    let id = store.accounts().unwrap().into_iter().find(|account| account.name == name).unwrap().id;
    let secret = Secrets::new(store, Some(Secret::new(PASSPHRASE))).get(&format!("account/{id}"));
    serde_json::from_str(secret.unwrap().unwrap().expose()).unwrap()
}

#[test]
fn an_account_is_added_offline_kept_sealed_and_removed() {
    let site = Site::new();
    site.write("token", &format!("\u{feff}{TOKEN}\r\n"));
    let add = format!("account add mine --provider hetzner --from token {NOWHERE}");
    assert_has(&site.run(&add, 0).stdout, &["slipway account check mine"]);
    assert_eq!(site.json(&add, 1)["error"]["code"], "conflict");
    assert_eq!(saved(&site, "mine"), json!({ "token": TOKEN }));
    for entry in fs::read_dir(site.path("data")).unwrap().map(Result::unwrap).filter(|entry| entry.path().is_file()) {
        assert!(!String::from_utf8_lossy(&fs::read(entry.path()).unwrap()).contains("hushhush"));
    }
    assert_has(&site.run("account list", 0).stdout, &["mine", "hetzner", "not checked yet", "127.0.0.1:1"]);
    assert_eq!(site.json("account check mine", 1)["error"]["code"], "unreachable");

    assert_has(&site.run("account remove mine", 2).stderr, &["--yes"]);
    assert_eq!(site.json("account remove mine --yes", 0), json!({ "removed": "mine", "profiles": [] }));
    assert_eq!(site.json("account list", 0), json!([]));
}

#[test]
fn standard_input_may_be_in_utf_16() {
    let site = Site::new();
    let bytes: Vec<u8> = format!("\u{feff}{TOKEN}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    fs::write(site.path("token"), bytes).unwrap();
    let mut add = site.command(&format!("account add mine --provider hetzner --from - {NOWHERE}"));
    run(add.stdin(File::open(site.path("token")).unwrap()), 0);
    assert_eq!(saved(&site, "mine")["token"], TOKEN);
}

#[test]
fn bad_input_exits_2_saves_nothing_and_repeats_no_secret() {
    let site = Site::new();
    site.write("token", TOKEN);
    site.write("empty", "\r\n");
    site.write("huge", &TOKEN.repeat(20_000));
    let cases = [
        ("--provider equinix --from token", "has closed"),
        ("--provider hetzner", "--from FILE"),
        ("--provider hetzner --from absent", "cannot be read"),
        ("--provider hetzner --from .", "cannot be read"),
        ("--provider hetzner --from empty", "It is empty"),
        ("--provider hetzner --from huge", "1 MiB"),
        ("--provider hetzner --from token --entry other", "Choose from default"),
        ("--provider hetzner --from token --set colour=red", "Use one of token"),
        (&format!("--provider hetzner --from token --endpoint http://me:{TOKEN}@127.0.0.1:1"), "no login"),
        (&format!("--provider hetzner --set token={TOKEN}"), "--set-file token=FILE"),
        (&format!("--provider hetzner --set {TOKEN}"), "`=`"),
        (&format!("--provider hetzner --set-file token={TOKEN}"), "cannot be read"),
    ];
    for (flags, message) in cases {
        let ran = site.run(&format!("account add mine --json {flags}"), 2);
        assert_has(&ran.stderr, &[message]);
        assert!(!(ran.stdout + &ran.stderr).contains("hush"), "{flags}");
    }
    assert_eq!(site.json("account list", 0), json!([]));
    for command in ["check", "replace", "remove", "search", "regions", "sizes --region x", "images --region x"] {
        assert_eq!(site.json(&format!("account {command} absent"), 2)["error"]["code"], "not-found", "{command}");
    }
}

#[test]
fn one_of_several_entries_is_picked_and_its_command_needs_approval() {
    let site = Site::new();
    let keys = "aws_access_key_id = AKIAAAAAAAAAAAAAAAAA\naws_secret_access_key = hush";
    let broken = "role_arn = arn:aws:iam::123456789012:role/r\nsource_profile = absent";
    site.write(
        "credentials",
        &format!("[work]\n{keys}\n[broken]\n{broken}\n[run]\ncredential_process = /bin/touch ran\n"),
    );
    let add = |rest: &str, status| {
        site.run(&format!("account add --provider aws --from credentials {NOWHERE} {rest}"), status)
    };
    assert_has(&add("mine", 2).stderr, &["--entry", "work", "broken", "run"]);
    assert_has(&add("broken", 2).stderr, &["source_profile"]);
    assert_has(&add("work", 0).stderr, &["Taking work"]);
    assert_has(&add("mine --entry run", 2).stderr, &["/bin/touch ran", "--yes"]);
    add("mine --entry run --yes", 0);
    assert!(!site.path("ran").exists(), "adding runs nothing");

    site.run("account replace mine --from credentials --entry work", 0);
    assert_eq!(saved(&site, "mine"), saved(&site, "work"));
    assert_eq!(site.json("account list", 0)[0]["endpoint"], "http://127.0.0.1:1");
}

#[test]
fn a_field_that_the_file_lacks_comes_from_a_flag() {
    let site = Site::new();
    site.write(
        "clouds.yaml",
        "clouds: {a: {auth: {auth_url: 'http://127.0.0.1:1/v3', username: me, project_name: p}}}",
    );
    let add = "account add mine --provider openstack --from clouds.yaml --set project_name=a=b";
    assert_has(&site.run(add, 2).stderr, &["--set-file password=FILE"]);
    site.write("password", "\u{feff} hush hush \r\n");
    site.run(&format!("{add} --set-file password=password"), 0);
    let fields = saved(&site, "mine");
    assert_eq!(json!([fields["password"], fields["project_name"]]), json!([" hush hush ", "a=b"]));
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_keyring_nothing_seems_saved() {
    let site = Site::new();
    site.write("token", TOKEN);
    let mut add = site.command("account add mine --provider hetzner --from token");
    assert_has(&run(add.env_remove("SLIPWAY_PASSPHRASE"), 2).stderr, &["keyring", "SLIPWAY_PASSPHRASE"]);
    assert_eq!(site.json("account list", 0), json!([]));
}

#[test]
fn each_provider_lists_its_fields() {
    let site = Site::new();
    let providers = site.json("account providers", 0);
    assert_eq!(providers.as_array().unwrap().len(), 8);
    for provider in providers.as_array().unwrap() {
        let shown = site.run(&format!("account providers {}", provider["id"].as_str().unwrap()), 0).stdout;
        assert_has(&shown, &[provider["fields"][0]["key"].as_str().unwrap(), "secret"]);
    }
}

#[test]
fn a_profile_of_own_machines_has_no_price() {
    let site = Site::new();
    site.write("demo.yaml", &profile("demo"));
    assert_has(&site.run("price demo.yaml", 0).stdout, &["nothing in a cloud"]);
    assert_eq!(site.json("price demo.yaml", 0)["items"], json!([]));
}
