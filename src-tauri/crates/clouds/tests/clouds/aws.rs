//! AWS's files of credentials, and what its fields must hold.

use std::fs;

use slipway_clouds::{Entry, Fields, Source, connect, endpoint, provider};
use slipway_model::{Error, ErrorCode, Result, Secret};

const ID: &str = "AKIADUMMYDUMMYDUMMY1";
const SECRET: &str = "+dummy/Secret0dummy/Secret0dummy/Secret0";

fn filled(text: &str) -> String {
    text.replace("{id}", ID).replace("{secret}", SECRET)
}

fn pasted(text: &str) -> Result<Vec<Entry>> {
    let source = Source { text: Secret::new(filled(text)), path: None, home: Some("/home/someone".into()) };
    provider("aws").unwrap().import(&source)
}

fn entry(text: &str, name: &str) -> Entry {
    pasted(text).unwrap().into_iter().find(|entry| entry.name == name).unwrap()
}

fn key() -> Fields {
    Fields::default().with("access_key_id", ID).with("secret_access_key", SECRET)
}

fn assert_says(error: &Error, words: &str) {
    let text = error.to_string();
    assert!(text.contains(words) && !text.contains(SECRET), "{text}");
}

#[test]
fn a_key_is_read_however_it_was_saved() {
    for text in [
        "Access key ID,Secret access key\n{id},{secret}\n",
        "\u{feff}Access key ID,Secret access key\r\n{id},{secret}\r\n",
        "User name,Password,Access key ID,Secret access key,Console login link\nops,\"a,b=[c]\",{id},{secret},https://x\n",
        "\"User Name\",\"Access Key Id\",\"Secret Access Key\"\n\"ops\",{id},{secret}",
        "sep=;\nMy keys;\n;\nSECRET ACCESS KEY;ACCESS KEY ID\n {secret} ; {id} \n;\n",
        "Access key ID\tSecret access key\r{id}\t{secret}\r",
        "Access key ID, Secret access key\n\"{id}\", \"{secret}\"\n",
        "AWSAccessKeyId={id}\r\nAWSSecretKey={secret}",
        "export AWS_ACCESS_KEY_ID=\"{id}\"\nexport AWS_SECRET_ACCESS_KEY='{secret}' # mine\nexport OTHER=1\n",
        "SET AWS_ACCESS_KEY_ID={id}\r\nSET AWS_SECRET_ACCESS_KEY={secret}\r\n",
        "$Env:AWS_ACCESS_KEY_ID=\"{id}\"\n$Env:AWS_SECRET_ACCESS_KEY=\"{secret}\"\n",
        "aws_access_key_id = {id}\naws_secret_access_key = {secret}\n",
        "[default]\naws_access_key_id={id}\naws_secret_access_key={secret}",
        "My keys\r\n[ default ] # work\r\n  AWS_ACCESS_KEY_ID = \"{id}\" ; new\r\n  # old\r\n  aws_secret_access_key: {secret} \r\n",
        r#"{"AccessKey": {"UserName": "ops", "AccessKeyId": "{id}", "SecretAccessKey": "{secret}"}}"#,
    ] {
        let fields: Vec<_> = pasted(text).expect(text).into_iter().map(|entry| entry.fields).collect();
        assert_eq!(fields, [Ok(key())], "{text}");
    }
}

#[test]
fn a_table_of_users_has_an_entry_for_each() {
    let text = "User name,Password,Access key ID,Secret access key\nann,,{id},{secret}\nbob,,{id},#NAME?\n";
    assert_eq!(entry(text, "ann").fields, Ok(key()));
    assert_says(&entry(text, "bob").fields.unwrap_err(), "secret_access_key: It holds a blank or another character");
}

#[test]
fn temporary_keys_keep_their_token_and_region() {
    let expected = key().with("session_token", "to/ken+==").with("region", "us-gov-west-1");
    for text in [
        "export AWS_ACCESS_KEY_ID={id}\nexport AWS_SECRET_ACCESS_KEY={secret}\nexport AWS_SESSION_TOKEN=to/ken+==\n\
         export AWS_DEFAULT_REGION=us-gov-west-1",
        "[default]\naws_access_key_id={id}\naws_secret_access_key={secret}\naws_session_token=to/ken+==\n\
         region=us-gov-west-1\ns3 =\n  region = us-east-1\n",
    ] {
        assert_eq!(entry(text, "default").fields.as_ref(), Ok(&expected), "{text}");
    }
}

#[test]
fn a_file_without_a_key_says_what_it_is() {
    for (text, words) in [
        ("", "no AWS access key"),
        ("{secret}", "no AWS access key"),
        ("[1, 2]", "no AWS access key"),
        ("User name,Password,Console sign-in URL\nops,{secret},https://x\n", "a password for the console"),
        ("Access key ID,Secret access key\n{id},\n", "no row with both"),
    ] {
        assert_says(&pasted(text).unwrap_err(), words);
    }
}

#[test]
fn credentials_and_config_are_read_together_whichever_is_picked() {
    let home = tempfile::tempdir().unwrap();
    let (aws, folder) = (provider("aws").unwrap(), home.path().join(".aws"));
    fs::create_dir(&folder).unwrap();
    let config = "[profile admin]\nrole_arn = arn:aws:iam::1:role/admin\nsource_profile = default\nexternal_id = x:y\n\
                  [default]\nregion = eu-west-1\naws_secret_access_key = older\n[services local]\nec2 =\n  endpoint_url = x\n";
    fs::write(folder.join("config"), config).unwrap();
    assert_eq!(aws.usual_files(home.path()), [folder.join("config")]);
    let credentials = filled("[default]\naws_access_key_id = {id}\naws_secret_access_key = {secret}\n");
    fs::write(folder.join("credentials"), credentials).unwrap();

    let own = key().with("region", "eu-west-1");
    let admin = own.clone().with("role_arn", "arn:aws:iam::1:role/admin").with("external_id", "x:y");
    for name in ["config", "credentials"] {
        let entries = aws.import(&Source::read(&folder.join(name), Some(home.path())).unwrap()).unwrap();
        let read: Vec<_> = entries.into_iter().map(|entry| (entry.name, entry.fields.unwrap())).collect();
        assert_eq!(read, [("default".into(), own.clone()), ("admin".into(), admin.clone())]);
    }
}

const PROFILES: &str = r#"
[profile own-source]
source_profile = own-source
mfa_serial = arn:aws:iam::1:mfa/ops
aws_access_key_id = {id}
aws_secret_access_key = {secret}
[profile own-source-without-keys]
source_profile = own-source-without-keys
mfa_serial = arn:aws:iam::1:mfa/ops
[profile own-role]
role_arn = arn:aws:iam::1:role/own
source_profile = own-role
aws_access_key_id = {id}
aws_secret_access_key = {secret}
[profile vault]
credential_process = "/opt/my tools/vault" --item 'a #1'
[profile first]
role_arn = arn:aws:iam::1:role/first
source_profile = vault
external_id = one
[profile "the second"]
role_arn = arn:aws:iam::2:role/second
source_profile = first
[profile circle]
role_arn = arn:aws:iam::1:role/a
source_profile = back
[profile back]
role_arn = arn:aws:iam::1:role/b
source_profile = circle
[profile orphan]
role_arn = arn:aws:iam::1:role/a
source_profile = nobody
[profile mfa]
role_arn = arn:aws:iam::1:role/a
source_profile = own-source
mfa_serial = arn:aws:iam::1:mfa/ops
[profile on-ec2]
role_arn = arn:aws:iam::1:role/a
credential_source = Ec2InstanceMetadata
[profile half]
aws_secret_access_key = {secret}
[profile region-only]
region = eu-west-1
[profile sso]
sso_session = corp
sso_account_id = 111122223333
sso_role_name = Admin
[sso-session corp]
sso_start_url = https://corp.awsapps.test/start#/
sso_region = eu-west-1
[profile legacy]
sso_start_url = https://corp.awsapps.test/start#/
sso_region = eu-west-1
sso_account_id = 111122223333
sso_role_name = Admin
[profile sso-without-role]
sso_session = corp
sso_account_id = 111122223333
[profile sso-without-session]
sso_session = other
"#;

#[test]
fn a_profile_may_be_its_own_source() {
    assert_eq!(entry(PROFILES, "own-source").fields, Ok(key()));
    assert_eq!(entry(PROFILES, "own-role").fields, Ok(key().with("role_arn", "arn:aws:iam::1:role/own")));
}

#[test]
fn a_profile_that_cannot_be_used_says_why() {
    for (name, words) in [
        ("own-source-without-keys", "no `role_arn` and no keys"),
        ("circle", "leads back to `circle`"),
        ("orphan", "`nobody`, does not exist"),
        ("mfa", "export-credentials --profile mfa"),
        ("on-ec2", "from the machine that it runs on"),
        ("half", "access_key_id: It is empty"),
        ("region-only", "has no keys"),
        ("sso-without-role", "no `sso_role_name`"),
        ("sso-without-session", "[sso-session other]"),
    ] {
        assert_says(&entry(PROFILES, name).fields.unwrap_err(), words);
    }
}

#[test]
fn a_program_is_shown_also_at_the_far_end_of_a_chain() {
    let Entry { fields, runs, .. } = entry(PROFILES, "the second");
    let fields = fields.unwrap();
    assert_eq!(runs.as_deref(), Some(r#""/opt/my tools/vault" --item 'a #1'"#));
    assert_eq!((fields.get("role_arn"), fields.get("external_id")), (Some("arn:aws:iam::2:role/second"), None));
    assert!(fields.get("source_roles").unwrap().contains(r#"role/first","external_id":"one""#));
    assert_eq!(entry(PROFILES, "own-role").runs, None);
}

/// No request is made, since there are no keys to sign one with.
async fn failure_to_get_keys(fields: &Fields) -> Error {
    let nowhere = endpoint("http://127.0.0.1:0").unwrap();
    let error = provider("aws").unwrap().connect(fields, Some(&nowhere)).unwrap().check().await.unwrap_err();
    assert_eq!(error.code, ErrorCode::Unauthorised, "{error}");
    error
}

#[tokio::test]
async fn single_sign_on_without_a_current_login_says_how_to_sign_in() {
    let home = tempfile::tempdir().unwrap();
    let source = Source { text: Secret::new(PROFILES), path: None, home: Some(home.path().into()) };
    let cache = home.path().join(".aws/sso/cache");
    fs::create_dir_all(&cache).unwrap();
    for (name, file) in
        [("sso", "ee0bfd2552fbd840c02cc48b6e823320543c450f"), ("legacy", "3d154756e7364e923c80f15739561f44ba391c5d")]
    {
        let entries = provider("aws").unwrap().import(&source).unwrap();
        let fields = entries.into_iter().find(|entry| entry.name == name).unwrap().fields.unwrap();
        let remedy = format!("Run `aws sso login --profile {name}`");
        assert_says(&failure_to_get_keys(&fields).await, &format!("no single sign-on login for the profile. {remedy}"));

        let login = filled(r#"{"accessToken": "{secret}", "expiresAt": "2020-01-01T00:00:00UTC"}"#);
        fs::write(cache.join(format!("{file}.json")), login).unwrap();
        assert_says(&failure_to_get_keys(&fields).await, &format!("has expired. {remedy}"));
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_program_that_gives_no_keys_is_named_and_not_quoted() {
    let expired =
        r#"echo '{"Version":1,"AccessKeyId":"{id}","SecretAccessKey":"{secret}","Expiration":"2020-01-01T00:00:00Z"}'"#;
    for (command, words) in [
        ("/nowhere/vault {secret}", "could not be run"),
        ("sh -c 'echo {secret}; echo {secret} >&2; exit 3'", "failed (exit status: 3)"),
        ("echo {secret}", "did not print keys"),
        (expired, "have expired"),
    ] {
        assert_says(&failure_to_get_keys(&Fields::default().with("credential_process", filled(command))).await, words);
    }
}

#[test]
fn fields_that_are_blank_or_do_not_go_together_are_refused() {
    let aws = provider("aws").unwrap();
    assert!(connect(aws, &key().with("region", " EU-West-1 "), None).is_ok());
    for (fields, words) in [
        (Fields::default(), "access_key_id: It is empty"),
        (key().with("secret_access_key", "  "), "secret_access_key: It is empty"),
        (key().with("access_key_id", "ASIADUMMYDUMMYDUMMY1"), "session token is missing"),
        (key().with("region", "eu-west-1a"), "not the name of an AWS region"),
        (key().with("role_arn", "admin"), "not a role's ARN"),
        (key().with("external_id", "word"), "without a role"),
        (key().with("credential_process", "vault"), "more than one"),
        (Fields::default().with("credential_process", "vault 'open"), "unclosed quote"),
    ] {
        assert_says(&connect(aws, &fields, None).err().unwrap(), words);
    }
}

#[test]
fn a_code_page_in_a_table_harms_only_a_key_that_has_it() {
    let rows = filled(",{id},{secret}\r\nother,{id},{secret}");
    let bytes = [&b"Cl\xe9s\r\nUser name,Access key ID,Secret access key\r\nRen\xe9"[..], rows.as_bytes(), b"\xe9"];
    let source = Source { text: Source::read_text(&*bytes.concat()).unwrap(), path: None, home: None };
    let entries = provider("aws").unwrap().import(&source).unwrap();
    assert_eq!(entries[0].fields, Ok(key()));
    assert_says(entries[1].fields.as_ref().unwrap_err(), "not UTF-8");
    assert_says(&Source::read_text(&b"PASSWORD=caf\xe9"[..]).unwrap_err(), "line 1 is not UTF-8");
}
