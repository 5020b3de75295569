//! Accounts, as far as they need no provider. Every endpoint is a loopback port that nothing listens on.

use std::fs;

use serde_json::json;
use slipway_app::{App, choose_entry};
use slipway_clouds::Fields;
use slipway_model::*;
use slipway_ssh::Environment;
use slipway_store::{Secrets, Store};
use tempfile::TempDir;

use crate::app;

const NOWHERE: &str = "http://127.0.0.1:1";
const ON_A_CLOUD: &str =
    "{name: demo, pools: [{name: all, role: control-plane, account: mine, region: fsn1, size: cx23, count: 1}]}";

fn token(letter: &str) -> String {
    letter.repeat(64)
}

fn pasted(text: &str) -> AccountFile {
    AccountFile::Text { text: Secret::new(text) }
}

fn from(file: AccountFile) -> NewAccount {
    NewAccount { file: Some(file), endpoint: Some(NOWHERE.into()), ..NewAccount::default() }
}

fn store(folder: &TempDir) -> Store {
    Store::open(&folder.path().join("data")).unwrap()
}

fn saved_fields(folder: &TempDir, account: &Account) -> Option<Fields> {
    let secrets = Secrets::new(store(folder), Some(Secret::new("test passphrase")));
    secrets.get(&format!("account/{}", account.id)).unwrap().map(|secret| Fields::from_secret(&secret).unwrap())
}

#[test]
fn an_entry_is_taken_by_name_as_the_only_one_or_as_the_default() {
    assert_eq!(choose_entry(&["default", "Prod", "prod"], None, "prod"), Ok(2));
    assert_eq!(choose_entry(&["default", "Prod"], None, "prod"), Ok(1));
    assert_eq!(choose_entry(&["other"], None, "prod"), Ok(0));
    assert_eq!(choose_entry(&["other", "default"], None, "prod"), Ok(1));
    assert_eq!(choose_entry(&["prod", "other"], Some("other"), "prod"), Ok(1));
    assert!(choose_entry(&["default"], Some("absent"), "prod").is_err());
    let undecided = choose_entry(&["one", "an other"], None, "prod").unwrap_err();
    assert_eq!(undecided.remedy.unwrap(), "Choose from one, 'an other'.");
}

#[tokio::test]
async fn what_a_file_leaves_out_is_named_and_can_be_typed() {
    let (app, folder) = app();
    let file = format!("clouds: {{a: {{auth: {{auth_url: '{NOWHERE}/v3', username: hushed, project_name: p}}}}}}");
    let arguments = json!({"provider": "openstack", "file": {"kind": "text", "text": file}});
    let entries = app.call("read_accounts", arguments).await.unwrap();
    assert_eq!(entries, json!([{"name": "a", "problem": null, "runs": null, "missing": ["password"]}]));

    let add = async |fields: &[(&str, &str)]| {
        let fields = fields.iter().map(|(key, value)| ((*key).to_owned(), Secret::new(*value))).collect();
        app.add_account("mine".into(), "OpenStack".into(), NewAccount { fields, ..from(pasted(&file)) }).await
    };
    assert_eq!(add(&[("password", " ")]).await.unwrap_err().subject.unwrap(), "password");
    assert!(add(&[("password", "x"), ("pasword", "x")]).await.unwrap_err().cause.contains("`pasword`"));
    assert_eq!(app.accounts().await.unwrap(), []);
    let account = add(&[("password", " hush "), ("project_name", "q"), ("username", "")]).await.unwrap();
    let fields = saved_fields(&folder, &account).unwrap();
    let saved = ["password", "project_name", "username"].map(|key| fields.verbatim(key).unwrap());
    assert_eq!((saved, &*account.provider), ([" hush ", "q", "hushed"], "openstack"));
}

#[tokio::test]
async fn a_command_is_saved_only_as_it_was_approved() {
    let (app, folder) = app();
    let path = folder.path().join("config");
    let file = AccountFile::File { path: path.to_str().unwrap().into() };
    let write = |command: &str| fs::write(&path, format!("[default]\ncredential_process = {command}\n")).unwrap();
    let add = async |new| app.add_account("mine".into(), "aws".into(), new).await;

    write("print-keys \u{202e}mine");
    let approved = app.read_accounts("aws".into(), file.clone()).await.unwrap().remove(0).runs;
    assert_eq!(approved.as_deref(), Some(r"print-keys \u{202e}mine"));
    assert_eq!(add(from(file.clone())).await.unwrap_err().code, ErrorCode::NeedsAnswer);
    let new = NewAccount { approved, ..from(file) };
    let fields = [("credential_process".to_owned(), Secret::new("another"))].into();
    assert_eq!(add(NewAccount { fields, ..new.clone() }).await.unwrap_err().code, ErrorCode::BadInput);
    write("another");
    assert_eq!(add(new.clone()).await.unwrap_err().code, ErrorCode::PlanChanged);
    write("print-keys \u{202e}mine");
    add(new).await.unwrap();
}

#[tokio::test]
async fn only_usual_files_that_exist_are_offered() {
    let home = tempfile::tempdir().unwrap();
    let environment = Environment { home: Some(home.path().into()), ..Environment::default() };
    let app = App::open_in(&home.path().join("data"), Some(Secret::new("test passphrase")), environment).unwrap();
    assert_eq!(app.account_files("aws".into()).await.unwrap(), [""; 0]);
    let file = home.path().join(".aws").join("credentials");
    fs::create_dir(file.parent().unwrap()).unwrap();
    fs::write(&file, "[default]\naws_access_key_id = AKIAAAAAAAAAAAAAAAAA\naws_secret_access_key = hush\n").unwrap();
    assert_eq!(app.account_files("aws".into()).await.unwrap(), [file.to_str().unwrap()]);
    let by_tilde = AccountFile::File { path: "~/.aws/credentials".into() };
    assert_eq!(app.read_accounts("aws".into(), by_tilde).await.unwrap()[0].name, "default");
}

#[tokio::test]
async fn new_credentials_keep_the_endpoint_and_take_effect_at_once() {
    let (app, folder) = app();
    let old = app.add_account(" mine ".into(), "hetzner".into(), from(pasted(&token("a")))).await.unwrap();
    let replace = async |endpoint: Option<&str>| {
        let new = NewAccount { endpoint: endpoint.map(Into::into), ..from(pasted(&token("b"))) };
        app.replace_account("mine".into(), new).await
    };
    let dialled = async || app.regions("mine".into()).await.unwrap_err().cause;
    assert!(dialled().await.contains("127.0.0.1:1:"));
    assert_eq!(replace(Some("ftp://127.0.0.1")).await.unwrap_err().subject.unwrap(), "endpoint");
    assert_eq!(saved_fields(&folder, &old).unwrap().get("token"), Some(&*token("a")));

    let new = replace(None).await.unwrap();
    assert_eq!((&new.id, new.endpoint.as_deref()), (&old.id, Some(NOWHERE)));
    assert_eq!(saved_fields(&folder, &old).unwrap().get("token"), Some(&*token("b")));
    replace(Some("http://127.0.0.2:1")).await.unwrap();
    assert!(dialled().await.contains("127.0.0.2:1:"));
    assert_eq!(replace(Some("")).await.unwrap().endpoint, None);
}

#[tokio::test]
async fn a_cluster_blocks_removal_and_unconfirmed_credentials() {
    let (app, folder) = app();
    let account = app.add_account("mine".into(), "hetzner".into(), from(pasted(&token("a")))).await.unwrap();
    let profile = app.save_profile(ON_A_CLOUD.into(), None).await.unwrap().profile;
    let record = ClusterRecord { id: "id".into(), profile, kubernetes: None, resolved: json!(null), created_at: 0 };
    store(&folder).save_cluster(&record).unwrap();
    let used = app.accounts().await.unwrap().remove(0);
    assert_eq!([used.clusters, used.profiles], [["demo"]; 2]);

    let refused = app.remove_account("mine".into()).await.unwrap_err();
    assert!(refused.code == ErrorCode::Conflict && refused.cause.contains("demo"), "{refused}");
    let unconfirmed = app.replace_account("mine".into(), from(pasted(&token("b")))).await.unwrap_err();
    assert_eq!(unconfirmed.code, ErrorCode::Unreachable);
    assert_eq!(saved_fields(&folder, &account).unwrap().get("token"), Some(&*token("a")));

    store(&folder).remove_cluster("id").unwrap();
    assert_eq!(app.remove_account("mine".into()).await.unwrap(), ["demo"]);
    assert_eq!((app.accounts().await.unwrap(), saved_fields(&folder, &account)), (vec![], None));
}
