//! Google's files of credentials, as users have them.

use std::{
    fs,
    net::TcpListener,
    sync::{Arc, LazyLock},
    thread,
};

use aws_lc_rs::{
    encoding::AsDer,
    rsa::{KeyPair, KeySize},
    signature::KeyPair as _,
};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use slipway_clouds::{Cloud, Fields, Part, Site, Source, connect, provider};
use slipway_model::{CloudNetwork, Error, ErrorCode, Result};

const EMAIL: &str = "slipway@shop-481516.iam.gserviceaccount.com";

/// These tests end before any request. One that slipped through would come here, and be hung up on.
static ENDPOINT: LazyLock<String> = LazyLock::new(|| {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    thread::spawn(move || listener.incoming().for_each(drop));
    format!("http://{address}")
});
static PAIR: LazyLock<KeyPair> = LazyLock::new(|| KeyPair::generate(KeySize::Rsa2048).unwrap());
static KEY: LazyLock<String> = LazyLock::new(|| pem("PRIVATE KEY", PAIR.as_der().unwrap().as_ref()));

fn wrapped(bytes: &[u8]) -> String {
    bytes.chunks(48).map(|line| BASE64_STANDARD.encode(line) + "\n").collect()
}

fn pem(label: &str, der: &[u8]) -> String {
    format!("-----BEGIN {label}-----\n{}-----END {label}-----\n", wrapped(der))
}

fn key_file() -> Value {
    json!({
        "type": "service_account",
        "project_id": "shop-481516",
        "private_key_id": "0123abcd",
        "private_key": *KEY,
        "client_email": EMAIL,
        "client_id": "100000000000000000001",
        "token_uri": "https://oauth2.googleapis.com/token",
        "universe_domain": "googleapis.com",
    })
}

fn gcloud_login() -> Value {
    json!({
        "account": "",
        "client_id": "dummy.apps.googleusercontent.com",
        "client_secret": "dummy-secret",
        "quota_project_id": "shop-481516",
        "refresh_token": "1//dummy-refresh",
        "type": "authorized_user",
    })
}

fn changed(mut file: Value, key: &str, value: impl Into<Value>) -> String {
    file[key] = value.into();
    file.to_string()
}

fn import(bytes: impl AsRef<[u8]>) -> Result<Fields> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("key.json");
    fs::write(&path, bytes).unwrap();
    let [entry] = provider("gce")?.import(&Source::read(&path, None)?)?.try_into().unwrap();
    entry.fields
}

fn typed(key: &str) -> Fields {
    Fields::default().with("project_id", "shop-481516").with("client_email", EMAIL).with("private_key", key)
}

fn cloud(fields: &Fields) -> Result<Arc<dyn Cloud>> {
    connect(provider("gce")?, fields, Some(&ENDPOINT))
}

fn refusal(fields: &Fields) -> Error {
    cloud(fields).err().expect("it was accepted")
}

#[test]
fn a_key_file_gives_the_same_fields_however_it_was_saved() {
    let text = serde_json::to_string_pretty(&key_file()).unwrap();
    let clean = import(&text).unwrap();
    assert_eq!(clean, typed(KEY.trim()).with("private_key_id", "0123abcd"));
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for variant in [
        key_file().to_string().into_bytes(),
        format!("\u{feff}{}\r\n\r\n", text.replace('\n', " \r\n")).into_bytes(),
        format!("\n\n{text}").into_bytes(),
        wrapped(text.as_bytes()).into_bytes(),
        utf16,
    ] {
        assert_eq!(import(variant).unwrap(), clean);
    }
}

#[test]
fn a_files_token_address_is_not_kept() {
    let redirected = changed(key_file(), "token_uri", format!("{}/elsewhere", *ENDPOINT));
    assert_eq!(import(redirected).unwrap(), import(key_file().to_string()).unwrap());
}

#[test]
fn a_gcloud_login_takes_its_quota_project_or_says_how_to_set_one() {
    let fields = import(gcloud_login().to_string()).unwrap();
    assert_eq!(
        (fields.get("project_id"), fields.get("refresh_token")),
        (Some("shop-481516"), Some("1//dummy-refresh"))
    );
    assert!(cloud(&fields).is_ok());
    let error = import(changed(gcloud_login(), "quota_project_id", Value::Null)).unwrap_err();
    assert!(error.to_string().contains("set-quota-project"), "{error}");
}

#[test]
fn a_file_that_cannot_be_used_is_refused_by_cause_and_not_quoted() {
    let whole = key_file().to_string();
    for (text, cause) in [
        (" \n".into(), "It is empty"),
        (whole[..whole.len() / 2].into(), "not JSON: see line 1"),
        (KEY.clone(), "bare PEM"),
        ("[]".into(), "Its `type` is neither"),
        (json!({"installed": {"client_secret": "dummy-secret"}}).to_string(), "OAuth client"),
        (changed(key_file(), "type", "external_account"), "identity federation"),
        (changed(key_file(), "type", "impersonated_service_account"), "impersonates"),
        (changed(key_file(), "universe_domain", "example.test"), "universe_domain"),
        (changed(key_file(), "client_email", " "), "no `client_email`"),
        (changed(key_file(), "private_key", &KEY[..900]), "not a whole RSA private key"),
        (changed(gcloud_login(), "refresh_token", ""), "no `refresh_token`"),
    ] {
        let said = import(text).unwrap_err().to_string();
        assert!(said.contains(cause), "{said}");
        assert!(!said.contains(&KEY[100..120]) && !said.contains("dummy-secret"), "{said}");
    }
}

#[test]
fn a_pasted_key_may_keep_its_escapes_or_lose_its_line_breaks() {
    for break_ in ["\n", "\\n", "\r\n", " "] {
        assert!(cloud(&typed(&KEY.replace('\n', break_))).is_ok(), "{break_:?}");
    }
    let public = pem("RSA PUBLIC KEY", PAIR.public_key().as_ref());
    assert_eq!(refusal(&typed(&public)).subject.as_deref(), Some("private_key"));
}

#[test]
fn blank_and_clashing_fields_are_refused() {
    assert!(refusal(&typed(" ")).cause.contains("neither"));
    assert!(refusal(&typed(&KEY).with("refresh_token", "dummy")).cause.contains("both"));
    assert_eq!(refusal(&typed(&KEY).with("client_email", "")).subject.as_deref(), Some("client_email"));
    assert_eq!(refusal(&typed("").with("refresh_token", "dummy")).subject.as_deref(), Some("client_id"));
    for project in ["", "My Shop", "481516234200", "shop/other", "shop:"] {
        assert_eq!(refusal(&typed(&KEY).with("project_id", project)).subject.as_deref(), Some("project_id"));
    }
    assert!(cloud(&typed(&KEY).with("project_id", "example.com:shop")).is_ok());
}

#[tokio::test]
async fn a_region_or_image_that_is_no_name_is_refused() {
    let cloud = cloud(&typed(&KEY)).unwrap();
    assert_eq!(cloud.catalogue("Europe West/4").await.unwrap_err().code, ErrorCode::BadInput);
    assert_eq!(cloud.image("europe-west4", "my image").await.unwrap_err().code, ErrorCode::BadInput);
}

fn parts(site: &Site) -> Vec<Part> {
    cloud(&typed(&KEY)).unwrap().site_parts(site)
}

#[test]
fn no_rule_is_made_for_ranges_that_are_all_ipv6() {
    let opens_ssh = |allow: &str| {
        let site = Site { allow: vec![allow.parse().unwrap()], ..Site::default() };
        parts(&site).iter().any(|part| part.key == "firewall-ssh")
    };
    assert!(opens_ssh("203.0.113.0/24") && !opens_ssh("2001:db8::/32"));
}

#[test]
fn the_longest_names_fit() {
    for existing in [None, Some(CloudNetwork::default())] {
        let site = Site {
            stem: "a".repeat(24),
            region: "northamerica-northeast1".into(),
            zones: vec!["northamerica-northeast1-a".into()],
            allow: vec!["203.0.113.0/24".parse().unwrap()],
            balancer: true,
            controller: true,
            existing,
            ..Site::default()
        };
        for part in parts(&site) {
            assert!(part.name.len() <= if part.key == "service-account" { 30 } else { 63 }, "{}", part.name);
        }
    }
}
