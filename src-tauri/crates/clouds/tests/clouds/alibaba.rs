//! Alibaba's signatures, against those of its own signer, and its files of credentials.

use std::collections::BTreeMap;

use serde::Deserialize;
use slipway_clouds::{Entry, Fields, Source, alibaba::signing::AccessKey, ensure_machines, provider};
use slipway_model::{ErrorCode, Result, Secret};

/// `tests/ack/specs.py` at the project's root signs them with Alibaba's SDK.
#[derive(Deserialize)]
struct Vector {
    name: String,
    id: String,
    secret: String,
    token: String,
    date: String,
    nonce: String,
    method: String,
    host: String,
    path: String,
    query: BTreeMap<String, String>,
    headers: BTreeMap<String, String>,
    body: String,
    authorization: String,
}

#[test]
fn signatures_are_those_of_alibabas_signer() {
    let vectors: Vec<Vector> = serde_json::from_str(include_str!("alibaba_vectors.json")).unwrap();
    assert!(!vectors.is_empty());
    for vector in vectors {
        let mut url = url::Url::parse(&format!("https://{}{}", vector.host, vector.path)).unwrap();
        url.query_pairs_mut().extend_pairs(vector.query.iter().rev());
        let mut request = reqwest::Request::new(vector.method.parse().unwrap(), url);
        for (name, value) in &vector.headers {
            request.headers_mut().insert(name.parse::<reqwest::header::HeaderName>().unwrap(), value.parse().unwrap());
        }
        *request.body_mut() = (!vector.body.is_empty()).then(|| vector.body.clone().into());
        let fields = Fields::default().with("access_key_id", &vector.id).with("access_key_secret", &vector.secret);
        let key = AccessKey::of(&fields.with("security_token", &vector.token)).unwrap();
        key.sign(&mut request, &vector.date, &vector.nonce).unwrap();
        assert_eq!(request.headers()["authorization"].to_str().unwrap(), vector.authorization, "{}", vector.name);
    }
}

fn import(text: &str) -> Result<Vec<Entry>> {
    provider("alibaba")?.import(&Source { text: Secret::new(text), path: None, home: None })
}

fn key() -> Fields {
    Fields::default().with("access_key_id", "LTAIdummy").with("access_key_secret", "dummySecret")
}

#[test]
fn a_key_is_found_however_it_was_saved() {
    for text in [
        "\u{feff}AccessKey ID,AccessKey Secret\r\nLTAIdummy,dummySecret\r\n\r\n",
        "AccessKey ID;AccessKey Secret\nLTAIdummy;dummySecret",
        "AccessKey ID\tAccessKey Secret\nLTAIdummy\tdummySecret",
        "UserPrincipalName,Password,AccessKeyId,AccessKeySecret\nops@example.test,a=b,\"LTAIdummy\",dummySecret",
        "export ALIBABA_CLOUD_ACCESS_KEY_ID=LTAIdummy\nexport ALIBABA_CLOUD_ACCESS_KEY_SECRET='dummySecret'\n",
        "sep=;\r\nMy keys;\r\n;\r\nACCESSKEY SECRET;accesskey id\r\n dummySecret ; LTAIdummy \r\n;\r\n",
        "AccessKey ID\tAccessKey Secret\nLTAIdummy\tdummySecret",
        "ALICLOUD_ACCESS_KEY=LTAIdummy\r\nALICLOUD_SECRET_KEY=dummySecret",
        "# Mine\n[default]\ntype = access_key\naccess_key_id = LTAIdummy\naccess_key_secret = dummySecret\n",
        r#"{"AccessKey": {"AccessKeyId": "LTAIdummy", "AccessKeySecret": "dummySecret"}}"#,
    ] {
        let fields: Vec<_> = import(text).unwrap().into_iter().map(|entry| entry.fields.unwrap()).collect();
        assert_eq!(fields, [key()], "{text}");
    }
}

#[test]
fn the_current_profile_comes_first_and_a_role_spoils_only_itself() {
    let key_fields = r#""access_key_id": "LTAIdummy", "access_key_secret": "dummySecret""#;
    let profiles = [("role", "RamRoleArn"), ("work", "AK"), ("brief", "StsToken")]
        .map(|(name, mode)| format!(r#"{{"name": "{name}", "mode": "{mode}", {key_fields}, "sts_token": "t"}}"#));
    let entries = import(&format!(r#"{{"current": "work", "profiles": [{}]}}"#, profiles.join(","))).unwrap();
    assert_eq!(entries.iter().map(|entry| entry.name.as_str()).collect::<Vec<_>>(), ["work", "role", "brief"]);
    assert_eq!(entries[0].fields, Ok(key()));
    assert!(entries[1].fields.as_ref().is_err_and(|error| error.cause.contains("RamRoleArn")));
    assert_eq!(entries[2].fields, Ok(key().with("security_token", "t")));
}

#[test]
fn what_is_no_key_is_refused_without_being_quoted() {
    for text in ["dummySecret", "{}", "[1]", "Access key ID,Secret access key\nAKIAdummy,dummySecret"] {
        let error = import(text).unwrap_err();
        assert!(error.remedy.is_some() && !error.to_string().contains("dummySecret"), "{error}");
    }
    for (fields, subject) in [
        (key().with("access_key_id", "STS.dummy"), "security_token"),
        (key().with("access_key_secret", "two\nlines"), "access_key_secret"),
    ] {
        assert_eq!(AccessKey::of(&fields).err().and_then(|error| error.subject).as_deref(), Some(subject));
    }
}

#[test]
fn its_accounts_take_no_pools() {
    let error = ensure_machines(provider("alibaba").unwrap()).unwrap_err();
    assert_eq!(error.code, ErrorCode::Unsupported);
    assert!(error.remedy.unwrap().contains("`backend: ack`"));
    assert_eq!(ensure_machines(provider("aws").unwrap()), Ok(()));
}

#[test]
fn gbk_in_a_table_harms_only_a_key_that_has_it() {
    let bytes = b"DisplayName,AccessKeyId,AccessKeySecret\n\xd5\xc5,LTAIdummy,dummySecret\nb,LTAIdummy,dummy\xd5\xc5\n";
    let entries = import(Source::read_text(&bytes[..]).unwrap().expose()).unwrap();
    assert_eq!(entries[0].fields, Ok(key()));
    assert!(entries[1].fields.is_err());
}
