//! What holds for every command: exit statuses, `--json` and streams.

use std::process::Stdio;

use serde_json::json;

use crate::{Site, assert_has, run};

#[test]
fn a_usage_error_exits_2_and_is_json_if_asked() {
    let site = Site::new();
    assert_has(&site.run("aply x", 2).stderr, &["apply"]);
    assert_eq!(site.json("status", 2)["error"]["code"], "bad-input");
    assert_eq!(site.run("kubectl -- --json", 2).stdout, "");
}

#[test]
fn the_global_flags_go_before_or_after_any_command() {
    let site = Site::new();
    for command in ["list", "activity", "credential list", "profile list", "host-key list"] {
        assert_eq!(site.json(&format!("{command} --yes --accept-new-host-keys"), 0), json!([]));
        assert_eq!(site.run(&format!("--yes {command} --json"), 0).stdout.trim(), "[]");
    }
}

#[test]
fn an_unknown_cluster_exits_2_from_every_command() {
    let site = Site::new();
    let commands =
        ["status", "resume", "cancel", "watch", "kubeconfig", "tunnel", "delete", "forget", "logs", "activity"];
    for line in commands
        .map(|command| format!("{command} absent"))
        .iter()
        .map(String::as_str)
        .chain(["kubectl absent -- version"])
    {
        assert_eq!(site.json(line, 2)["error"]["code"], "not-found", "{line}");
        let ran = site.run(line, 2);
        assert_eq!(ran.stdout, "");
        assert_has(&ran.stderr, &["error:", "absent"]);
    }
}

#[test]
fn schema_and_completions_need_no_data_folder() {
    let site = Site::new();
    assert!(site.json("schema", 0)["properties"]["pools"].is_object());
    for shell in ["bash", "zsh", "fish"] {
        assert_has(&site.run(&format!("completions {shell}"), 0).stdout, &["kubeconfig", "skip-unreachable"]);
    }
    assert!(!site.path("data").exists());
}

#[test]
fn a_reader_that_has_gone_is_no_failure() {
    let site = Site::new();
    for line in ["schema", "completions bash", "list", "--help"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(run(site.command(line).stdout(Stdio::from(writer)), 0).stderr, "");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn output_that_cannot_be_written_is_a_failure() {
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    assert_has(&run(Site::new().command("schema").stdout(full), 1).stderr, &["could not be written"]);
}

#[test]
fn a_data_folder_that_is_a_file_is_explained() {
    let site = Site::new();
    site.write("data", "mine");
    assert_has(&site.run("list", 1).stderr, &["data", "SLIPWAY_HOME"]);
}

#[test]
fn settings_change_one_at_a_time_and_are_checked() {
    let site = Site::new();
    site.run("settings --concurrency 7", 0);
    site.run("settings --theme dark", 0);
    assert_has(&site.run("settings --concurrency 0 --notify false", 2).stderr, &["1 to 2048"]);
    let settings = site.json("settings", 0);
    assert_eq!(json!([settings["concurrency"], settings["theme"], settings["notify"]]), json!([7, "dark", true]));
}

#[test]
fn the_credential_plugin_prints_its_variable_and_is_hidden() {
    let site = Site::new();
    let printed = run(site.command("exec-credential").env(slipway_app::EXEC_CREDENTIAL_VARIABLE, "{}"), 0);
    assert_eq!(printed.stdout, "{}");
    site.run("exec-credential", 2);
    assert!(!site.run("--help", 0).stdout.contains("exec-credential"));
}
