//! Saved keys and passwords, and the questions that they raise with no terminal.

use std::{fs, process::Command};

use serde_json::json;
use slipway_model::{HostKey, Secret};
use slipway_store::{Secrets, Store};

use crate::{PASSPHRASE, Site, assert_has, profile, run};

#[test]
fn a_generated_key_is_listed_renamed_and_removed() {
    let site = Site::new();
    assert!(site.run("credential add fleet --generate", 0).stdout.starts_with("ssh-ed25519 "));
    assert_eq!(site.json("credential add fleet --generate", 1)["error"]["code"], "conflict");
    site.write("demo.yaml", &profile("demo").replace("user: ops", "user: ops, credential: fleet"));
    site.run("profile import demo.yaml", 0);
    site.run("credential rename fleet navy", 0);
    let listed = site.json("credential list", 0);
    assert_eq!(json!([listed[0]["name"], listed[0]["profiles"]]), json!(["navy", ["demo"]]));
    assert_eq!(site.json("credential test navy ops@127.0.0.1:1", 1)["error"]["code"], "unreachable");

    site.run("profile remove demo --yes", 0);
    assert_has(&site.run("credential remove navy", 2).stderr, &["--yes"]);
    site.run("credential remove navy --yes", 0);
    assert_eq!(site.json("credential list", 0), json!([]));
}

#[test]
fn a_password_file_is_read_as_an_editor_saves_it() {
    let site = Site::new();
    assert_has(&site.run("credential add login --password", 2).stderr, &["--password-file"]);
    for (content, cause) in [("\n", "empty"), ("one\ntwo\n", "more than one line"), (&"x".repeat(5000), "4096")] {
        site.write("password", content);
        assert_has(&site.run("credential add login --password --password-file password", 2).stderr, &[cause]);
    }
    site.write("password", "\u{feff} hush hush \r\n");
    let id = site.json("credential add login --password --password-file password", 0)["id"].take();

    let secrets = Secrets::new(Store::open(&site.path("data")).unwrap(), Some(Secret::new(PASSPHRASE)));
    assert_eq!(secrets.get(&format!("credential/{}", id.as_str().unwrap())).unwrap().unwrap().expose(), " hush hush ");
    for entry in fs::read_dir(site.path("data")).unwrap().map(Result::unwrap).filter(|entry| entry.path().is_file()) {
        assert!(!String::from_utf8_lossy(&fs::read(entry.path()).unwrap()).contains("hush hush"));
    }
}

#[test]
fn a_wrong_passphrase_from_a_file_is_an_error_and_not_a_loop() {
    let site = Site::new();
    run(Command::new("ssh-keygen").args(["-q", "-t", "ed25519", "-N", "sesame", "-f"]).arg(site.path("key")), 0);
    let add = "credential add fleet --key key --key-passphrase-file passphrase";
    assert_has(&site.run("credential add fleet --key key", 2).stderr, &["--key-passphrase-file"]);
    site.write("passphrase", "guess\n");
    assert_has(&site.run(add, 1).stderr, &["wrong"]);
    site.write("passphrase", "sesame\n");
    let public = fs::read_to_string(site.path("key.pub")).unwrap();
    assert_has(&site.run(add, 0).stdout, &[public.split(' ').nth(1).unwrap()]);
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_keyring_the_cause_is_told_and_the_vault_offered() {
    let site = Site::new();
    let refused = run(site.command("credential add fleet --generate").env_remove("SLIPWAY_PASSPHRASE"), 2);
    assert_has(&refused.stderr, &["no keyring service answers", "SLIPWAY_PASSPHRASE"]);
    assert_eq!(site.json("credential list", 0), json!([]));
}

#[test]
fn a_wrong_vault_passphrase_saves_nothing() {
    let site = Site::new();
    site.run("credential add first --generate", 0);
    let refused = run(site.command("credential add second --generate").env("SLIPWAY_PASSPHRASE", "guess"), 1);
    assert_has(&refused.stderr, &["SLIPWAY_PASSPHRASE", "wrong"]);
    assert_eq!(site.json("credential list", 0).as_array().unwrap().len(), 1);
}

#[test]
fn a_pinned_host_key_is_listed_and_forgotten() {
    let site = Site::new();
    let key =
        HostKey { host: "[127.0.0.1]:1".into(), key: "ssh-ed25519 AAAA".into(), fingerprint: "SHA256:abc".into() };
    Store::open(&site.path("data")).unwrap().pin_host_key(&key).unwrap();
    assert_has(&site.run("host-key list", 0).stdout, &["[127.0.0.1]:1  ssh-ed25519  SHA256:abc"]);
    site.run("host-key forget [127.0.0.1]:1", 0);
    site.run("host-key forget [127.0.0.1]:1", 2);
}
