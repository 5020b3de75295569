//! Azure's files of credentials, as its tools write them and as users save them.

use slipway_clouds::{Entry, Fields, Source, connect, provider};
use slipway_model::{Error, ErrorCode, Result};

const TENANT: &str = "11111111-1111-4111-8111-111111111111";
const CLIENT: &str = "22222222-2222-4222-8222-222222222222";
const SUBSCRIPTION: &str = "33333333-3333-4333-8333-333333333333";
const OTHER: &str = "44444444-4444-4444-8444-444444444444";
const SECRET: &str = "dummy~Secret.value_-";

fn entries(bytes: impl AsRef<[u8]>) -> Result<Vec<Entry>> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    provider("azure")?.import(&Source::read(file.path(), None)?)
}

fn import(bytes: impl AsRef<[u8]>) -> Result<Fields> {
    let [entry] = <[Entry; 1]>::try_from(entries(bytes)?).unwrap();
    entry.fields
}

fn principal() -> Fields {
    Fields::default().with("tenant_id", TENANT).with("client_id", CLIENT).with("client_secret", SECRET)
}

fn refusal(fields: &Fields) -> Option<Error> {
    connect(provider("azure").unwrap(), fields, None).err()
}

fn for_rbac() -> String {
    format!(
        "{{\n  \"appId\": \"{CLIENT}\",\n  \"displayName\": \"slipway\",\n  \"password\": \"{SECRET}\",\n  \
         \"tenant\": \"{TENANT}\"\n}}\n"
    )
}

fn for_sdk(login: &str, manager: &str) -> String {
    format!(
        r#"{{"clientId": "{CLIENT}", "clientSecret": "{SECRET}", "subscriptionId": "{SUBSCRIPTION}",
            "tenantId": "{TENANT}", "activeDirectoryEndpointUrl": "https://{login}",
            "resourceManagerEndpointUrl": "https://{manager}/", "galleryEndpointUrl": "https://gallery.azure.com/"}}"#
    )
}

#[test]
fn the_plain_form_has_no_subscription() {
    assert_eq!(import(for_rbac()).unwrap(), principal());
    assert_eq!(entries(for_rbac()).unwrap()[0].name, "slipway");
    assert_eq!(refusal(&principal()), None);
}

#[test]
fn the_sdk_form_names_the_subscription_and_the_cloud() {
    for (login, manager, cloud) in [
        ("login.microsoftonline.com", "management.azure.com", "AzureCloud"),
        ("login.microsoftonline.us", "management.usgovcloudapi.net", "AzureUSGovernment"),
        ("login.chinacloudapi.cn", "management.chinacloudapi.cn", "AzureChinaCloud"),
    ] {
        let expected = principal().with("subscription_id", SUBSCRIPTION).with("cloud", cloud);
        assert_eq!(import(for_sdk(login, manager)).unwrap(), expected);
    }
}

#[test]
fn a_file_cannot_name_a_host_of_its_own() {
    let error = import(for_sdk("login.example", "management.example")).unwrap_err();
    assert_eq!(error.subject.as_deref(), Some("cloud"));
}

#[test]
fn saved_by_powershell_or_with_the_warnings_it_is_the_same() {
    let text = format!("\u{feff}{}", for_rbac().replace('\n', "\r\n"));
    for saved in [
        text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        text.into_bytes(),
        format!("WARNING: Protect these credentials.\n[1/36] Retrying\n\n{}user@host:~$ ", for_rbac()).into_bytes(),
        for_rbac().replace("appId", "AppID").replace(SECRET, &format!("{SECRET} ")).into_bytes(),
    ] {
        assert_eq!(import(saved).unwrap(), principal());
    }
}

#[test]
fn variables_are_read_in_any_shells_spelling() {
    for start in ["export AZURE_", "ARM_", "$env:ARM_", "set AZURE_"] {
        let text = format!(
            "# Staging\r\n{start}TENANT_ID={TENANT}\r\n{start}CLIENT_ID=\"{CLIENT}\" \r\n\r\n\
             {start}CLIENT_SECRET='{SECRET}'\r\n{start}SUBSCRIPTION_ID={SUBSCRIPTION}\r\n\
             {start}ENVIRONMENT=usgovernment\r\nCLIENT_ID=unrelated"
        );
        let expected = principal().with("subscription_id", SUBSCRIPTION).with("cloud", "AzureUSGovernment");
        assert_eq!(import(text).unwrap(), expected, "{start}");
    }
}

#[test]
fn the_two_prefixes_are_one_account_unless_they_disagree() {
    let sdk = format!("AZURE_TENANT_ID={TENANT}\nAZURE_CLIENT_ID={CLIENT}\nAZURE_CLIENT_SECRET={SECRET}\n");
    let one = format!("{sdk}ARM_CLIENT_ID=$AZURE_CLIENT_ID\nARM_CLIENT_SECRET=\nARM_SUBSCRIPTION_ID={SUBSCRIPTION}");
    assert_eq!(import(one).unwrap(), principal().with("subscription_id", SUBSCRIPTION));

    let two = entries(format!("{sdk}ARM_CLIENT_ID={OTHER}")).unwrap();
    assert_eq!(two.iter().map(|entry| &*entry.name).collect::<Vec<_>>(), ["AZURE", "ARM"]);
    assert_eq!(two[0].fields, Ok(principal()));
    assert_eq!(two[1].fields, Ok(Fields::default().with("client_id", OTHER)));
}

#[test]
fn a_certificate_does_not_spoil_the_clis_other_entries() {
    let both = entries(format!(
        r#"[
            {{"client_id": "{OTHER}", "tenant": "{TENANT}", "certificate": "/home/me/login.pem"}},
            {{"client_id": "{CLIENT}", "tenant": "{TENANT}", "client_secret": "{SECRET}"}}
        ]"#
    ))
    .unwrap();
    assert!(both[0].fields.as_ref().unwrap_err().cause.contains("certificate"));
    assert_eq!((&*both[1].name, &both[1].fields), (CLIENT, &Ok(principal())));
}

#[test]
fn other_files_are_refused_without_being_quoted() {
    let cut_short = for_rbac().replace(&format!("{SECRET}\""), SECRET);
    for (text, says) in [
        (&*cut_short, "JSON is broken"),
        ("", "no service principal"),
        (SECRET, "no service principal"),
        (r#"{"subscriptions": [{"id": "a"}]}"#, "no service principal"),
    ] {
        let error = import(text).unwrap_err();
        assert!(error.cause.contains(says) && !error.to_string().contains(SECRET), "{error}");
    }
}

#[test]
fn blank_and_misplaced_values_are_refused_by_field() {
    let blank = ["tenant_id", "client_id", "client_secret"].map(|key| (key, " "));
    let misplaced = ["tenant_id", "client_id", "subscription_id", "cloud"].map(|key| (key, SECRET));
    for (key, value) in blank.into_iter().chain(misplaced).chain([("tenant_id", "../common")]) {
        let error = refusal(&principal().with(key, value)).unwrap();
        assert_eq!((error.code, error.subject.as_deref()), (ErrorCode::BadInput, Some(key)));
        assert!(!error.to_string().contains(SECRET));
    }
    assert_eq!(refusal(&principal().with("tenant_id", "example.onmicrosoft.com")), None);
}
