//! OpenStack's files of credentials, and what becomes of them.

use std::{
    collections::BTreeMap,
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::TcpListener,
    thread,
};

use serde_json::{Value, json};
use slipway_clouds::{Entry, Fields, Site, Source, connect, provider};
use slipway_model::{Error, ErrorCode, Result, Version};

const CA: &str = "-----BEGIN CERTIFICATE-----
MIIBdzCCAR2gAwIBAgIUeu7P6tWySr9/T2blZVRTBYX6UxswCgYIKoZIzj0EAwIw
EDEOMAwGA1UEAwwFZHVtbXkwIBcNMjYxMjI2MDkxMTMwWhgPMjEyNjEyMDIwOTEx
MzBaMBAxDjAMBgNVBAMMBWR1bW15MFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAE
mAWocCPBPkcAAR6rcLf+eYtUT/l6Ll8mKluGFdB0LCExBN//16iYT/PfHY8TY16n
Wc7yhm09vC0T2Q1pdE4tHaNTMFEwHQYDVR0OBBYEFJ9p2fGIwBKHn2ItFws58GIY
4iyhMB8GA1UdIwQYMBaAFJ9p2fGIwBKHn2ItFws58GIY4iyhMA8GA1UdEwEB/wQF
MAMBAf8wCgYIKoZIzj0EAwIDSAAwRQIgCQPoh6YVnlWqIKFbRRBUfB+HA4fsye8r
95A0/zKiHIsCIQC1a0sd2y+i91TLiNwTVunTfXty7xzjA5wbFaEdh8JRsA==
-----END CERTIFICATE-----
";
const URL: &str = "https://cloud.invalid:5000/v3";
const APPLICATION: &str = r#"# From Horizon.
clouds:
  openstack:
    auth_type: "v3applicationcredential"
    auth:
      auth_url: https://cloud.invalid:5000/v3
      application_credential_id: "abc"
      application_credential_secret: "dummy-secret"
    regions:
    - RegionOne
    interface: "public"
    identity_api_version: 3
"#;
const OPENRC: &str = r#"#!/usr/bin/env bash
export OS_AUTH_URL=https://cloud.invalid:5000/v3
export OS_PROJECT_NAME="platform"
export OS_USER_DOMAIN_NAME="Corp"
if [ -z "$OS_USER_DOMAIN_NAME" ]; then unset OS_USER_DOMAIN_NAME; fi
unset OS_TENANT_ID
export OS_USERNAME="ops"
echo "Password for $OS_USERNAME: "
read -sr OS_PASSWORD_INPUT
export OS_PASSWORD=$OS_PASSWORD_INPUT
export OS_REGION_NAME=""
"#;

/// The first file is the one that the user picks.
fn import(files: &[(&str, &[u8])]) -> Result<Vec<Entry>> {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    provider("openstack").unwrap().import(&Source::read(&folder.path().join(files[0].0), None)?)
}

fn only(text: &str) -> Result<Fields> {
    let [entry] = import(&[("file", text.as_bytes())])?.try_into().unwrap();
    entry.fields
}

fn fields(pairs: &[(&str, &str)]) -> Fields {
    pairs.iter().fold(Fields::default().with("auth_url", URL), |fields, (key, value)| fields.with(key, value))
}

fn application() -> Fields {
    fields(&[("application_credential_id", "abc"), ("application_credential_secret", "dummy-secret")])
}

fn password() -> Fields {
    fields(&[("username", "ops"), ("password", "dummy"), ("project_name", "platform")])
}

fn refusal(fields: &Fields) -> Error {
    connect(provider("openstack").unwrap(), fields, None).err().expect("it connected")
}

#[test]
fn clouds_yaml_reads_the_same_however_it_was_saved() {
    let utf16: Vec<u8> = format!("\u{feff}{APPLICATION}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let as_json = json!({"clouds": {"openstack": {"interface": "public", "auth": {
        "auth_url": URL, "application_credential_id": "abc", "application_credential_secret": "dummy-secret",
    }}}});
    let texts = [
        APPLICATION.into(),
        format!("\u{feff}{}", APPLICATION.replace('\n', "  \r\n\r\n")),
        format!("---\n{}", APPLICATION.replace('"', "")),
        APPLICATION.replace("_credential_", "-credential-").replace("auth_url", "AUTH_URL"),
        as_json.to_string(),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        let [entry] = import(&[("clouds.yaml", &bytes)]).unwrap().try_into().unwrap();
        assert_eq!((&*entry.name, entry.fields.unwrap()), ("openstack", application().with("interface", "public")));
    }
}

#[test]
fn values_that_look_like_numbers_stay_as_written() {
    for value in ["007", "12e4", "1.10", "0x1F", "true", "no", "123456789012345678901234567890123"] {
        let read = only(&format!("clouds: {{a: {{auth: {{auth_url: '{URL}', password: {value}}}}}}}")).unwrap();
        assert_eq!(read.get("password"), Some(value));
    }
}

#[test]
fn each_cloud_has_its_own_secrets_ca_and_faults() {
    let clouds = format!(
        "clouds:
  a: &a
    auth: {{auth_url: '{URL}', username: ops, password: old, tenant_name: platform}}
  b: {{<<: *a, cacert: ca.pem}}
  c: {{<<: *a, cacert: absent.pem}}
  d: {{<<: *a, auth_type: v3oidcpassword}}
  e: {{<<: *a, cacert: secure.yaml}}
  f:
"
    );
    let bundle = format!("-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----\n{}", CA.replace('\n', "\r\n"));
    let secure = b"clouds: {a: {auth: {password: dummy}}}";
    let entries = import(&[("clouds.yaml", clouds.as_bytes()), ("secure.yaml", secure), ("ca.pem", bundle.as_bytes())]);
    let [a, b, c, d, e, f] = entries.unwrap().try_into().unwrap();
    assert_eq!(a.fields.unwrap(), password());
    assert_eq!(b.fields.as_ref().unwrap(), &password().with("password", "old").with("cacert", CA));
    assert!(connect(provider("openstack").unwrap(), &b.fields.unwrap(), None).is_ok());
    for (entry, subject) in [(c, "absent.pem"), (d, "auth_type"), (e, "cacert"), (f, "auth_url")] {
        assert!(entry.fields.unwrap_err().subject.unwrap().ends_with(subject), "{subject}");
    }
}

#[test]
fn a_vendors_profile_supplies_what_the_cloud_leaves_out() {
    let clouds = b"clouds: {a: {profile: acme, auth: {username: ops, password: dummy, project_name: platform}}}";
    let public = format!("public-clouds: {{acme: {{auth: {{auth_url: '{URL}', username: nobody}}}}}}");
    let mut entries = import(&[("clouds.yaml", clouds), ("clouds-public.yaml", public.as_bytes())]).unwrap();
    assert_eq!(entries.remove(0).fields.unwrap(), password());
    assert!(import(&[("clouds.yaml", clouds)]).unwrap().remove(0).fields.unwrap_err().cause.contains("profile"));
}

#[test]
fn a_general_domain_yields_to_a_particular_one() {
    let read = only(&format!("OS_AUTH_URL={URL}\nOS_DEFAULT_DOMAIN=default\nOS_USER_DOMAIN_NAME=Corp")).unwrap();
    assert_eq!(read, fields(&[("user_domain_name", "Corp"), ("project_domain_id", "default")]));
}

#[test]
fn the_source_of_floating_addresses_is_imported() {
    let with =
        |line: &str| only(&format!("{APPLICATION}    {line}")).unwrap().get("floating_network").map(String::from);
    assert_eq!(with("networks: [{name: lan}, {name: public, nat_source: true}]").unwrap(), "public");
    assert_eq!(with("floating_ip_source: None").unwrap(), "none");
    assert_eq!(with("floating_ip_source: neutron"), None);
}

#[test]
fn horizons_openrc_has_all_but_the_password() {
    for text in [OPENRC.into(), OPENRC.replace('\n', "\r\n")] {
        let read = only(&text).unwrap();
        assert_eq!(read, fields(&[("username", "ops"), ("project_name", "platform"), ("user_domain_name", "Corp")]));
        assert_eq!(refusal(&read).subject.as_deref(), Some("password"));
    }
    let typed = OPENRC.replace("=$OS_PASSWORD_INPUT", "='a $b #c'");
    assert_eq!(only(&typed).unwrap().get("password"), Some("a $b #c"));
}

#[test]
fn other_files_are_refused_without_being_quoted() {
    let broken = APPLICATION.replace("\"dummy-secret\"", "[dummy-secret");
    for text in ["", "dummy-secret", "clouds:", "kind: dummy-secret", "clouds: [dummy-secret]", &broken] {
        let error = import(&[("file", text.as_bytes())]).unwrap_err();
        assert!(error.code == ErrorCode::BadInput && !error.to_string().contains("dummy-secret"), "{error}");
    }
}

#[test]
fn blanks_and_nonsense_are_refused_by_name() {
    let by_name = application().with("application_credential_id", "").with("application_credential_name", "ci");
    let cases = [
        (application(), "application_credential_secret", " "),
        (application(), "application_credential_id", ""),
        (by_name, "username", ""),
        (password(), "username", " "),
        (password(), "password", ""),
        (password(), "project_name", ""),
        (password(), "auth_url", "cloud.invalid:5000"),
        (password(), "cacert", "/etc/ca.pem"),
        (password(), "interface", "outside"),
        (password(), "dns_servers", "dns.invalid"),
    ];
    for (fields, key, value) in cases {
        let error = refusal(&fields.with(key, value));
        assert_eq!((error.code, error.subject.as_deref()), (ErrorCode::BadInput, Some(key)));
    }
}

/// What Keystone was sent, and the controller's files, for a cloud without Octavia.
async fn signed_in(fields: &Fields) -> (Value, BTreeMap<String, String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("http://{}", listener.local_addr().unwrap());
    let keystone = thread::spawn(move || {
        let mut stream = BufReader::new(listener.accept().unwrap().0);
        let head: Vec<_> = stream.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        assert_eq!(head[0], "POST /v3/auth/tokens HTTP/1.1");
        let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")).unwrap().parse().unwrap();
        let asked: Value = serde_json::from_reader(stream.by_ref().take(length)).unwrap();
        let (party, start, end) = (json!({"id": "1", "name": "a"}), "2026-01-01T00:00:00Z", "2026-01-01T01:00:00Z");
        let body = json!({"token": {"user": party, "project": party, "issued_at": start, "expires_at": end}});
        write!(stream.get_mut(), "HTTP/1.1 201 Created\r\nX-Subject-Token: dummy\r\n\r\n{body}").unwrap();
        asked
    });
    let cloud = connect(provider("openstack").unwrap(), fields, Some(&endpoint)).unwrap();
    let site = Site { region: "RegionOne".into(), ..Site::default() };
    let controller = cloud.controller(&site, &BTreeMap::new(), Version { minor: 34, patch: 3 }).await.unwrap();
    let files = controller.files.into_iter().map(|(name, text)| (name, text.expose().into()));
    (keystone.join().unwrap(), files.collect())
}

#[tokio::test]
async fn an_application_credential_and_the_ca_reach_the_controller() {
    let (asked, files) = signed_in(&application().with("cacert", CA).with("project_name", "platform")).await;
    assert_eq!(asked["auth"]["identity"]["application_credential"], json!({"id": "abc", "secret": "dummy-secret"}));
    assert_eq!(asked["auth"].get("scope"), None);
    let expected = r#"region = "RegionOne"
os-endpoint-type = "public"
application-credential-id = "abc"
application-credential-secret = "dummy-secret"
ca-file = "/etc/cloud-controller/ca.pem"
[LoadBalancer]
enabled = "false"
"#;
    assert_eq!(files["cloud.conf"].split_once("/v3\"\n").unwrap().1, expected);
    assert_eq!(files["ca.pem"], CA);
}

#[tokio::test]
async fn a_password_stays_text() {
    let fields = password().with("password", " a\"b\\c;#\n[d] ").with("user_domain_name", "Corp");
    let (asked, files) = signed_in(&fields).await;
    assert_eq!(asked["auth"]["identity"]["password"]["user"]["password"], " a\"b\\c;#\n[d] ");
    assert_eq!(asked["auth"]["scope"], json!({"project": {"name": "platform", "domain": {"name": "Corp"}}}));
    let expected = r#"username = "ops"
user-domain-name = "Corp"
tenant-name = "platform"
tenant-domain-name = "Corp"
password = " a\"b\\c;#\n[d] "
"#;
    assert!(files["cloud.conf"].contains(expected), "{}", files["cloud.conf"]);
}
