//! CB-Tumblebug's accounts: the files that they come from, and the fields that are refused.

use slipway_clouds::{Fields, Source, connect, provider};
use slipway_model::{Error, ErrorCode, Result, Secret};

const SETUP_ENV: &str = r#"# Paths
SCRIPT_DIR=`dirname ${BASH_SOURCE[0]-$0}`
export TB_API_USERNAME=ops
export TB_API_PASSWORD='$2a$10$dummy//hunter2'
## Set TB_AUTH_MODE=basic or jwt
export TB_AUTH_MODE=basic
export TB_SELF_ENDPOINT=tumblebug.test:1323
export TB_SPIDER_PASSWORD=another
export TB_DEFAULT_NAMESPACE=ns01
export TB_DEFAULT_CREDENTIALHOLDER=admin
export TB_LOGFILE_PATH=$TB_ROOT_PATH/log/tumblebug.log
"#;

fn import(text: &str) -> Result<Fields> {
    let source = Source { text: Secret::new(text), path: None, home: None };
    let [entry] = provider("tumblebug")?.import(&source)?.try_into().expect("one account");
    entry.fields
}

fn login(password: &str) -> Fields {
    Fields::default().with("username", "ops").with("password", password)
}

fn refusal(fields: &Fields, endpoint: Option<&str>) -> Option<Error> {
    connect(provider("tumblebug").unwrap(), fields, endpoint).err()
}

#[test]
fn setup_env_imports_however_it_was_saved() {
    let wanted = login("$2a$10$dummy//hunter2").with("server", "tumblebug.test:1323");
    let wanted = wanted.with("namespace", "ns01").with("holder", "admin");
    for text in [
        SETUP_ENV.to_owned(),
        format!("\u{feff}{}", SETUP_ENV.replace('\n', "  \r\n\r\n")),
        SETUP_ENV.replace("export ", ""),
        SETUP_ENV.replace("export ", "$env:"),
        SETUP_ENV.replace("TB_API_USERNAME=ops", "tb_api_username=\"ops\" # who"),
    ] {
        assert_eq!(import(&text), Ok(wanted.clone()), "{text}");
    }
    assert_eq!(refusal(&wanted, None), None);
}

#[test]
fn the_scripts_conf_env_imports() {
    let text = "SpiderServer=spider.test:1024\nTumblebugServer=tumblebug.test:1323\nApiUsername=ops\nApiPassword=pw\n\
                AUTH=\"Authorization: Basic $(echo -n $ApiUsername:$ApiPassword | base64)\"\nNSID=default\n";
    assert_eq!(import(text), Ok(login("pw").with("server", "tumblebug.test:1323").with("namespace", "default")));
}

#[test]
fn composes_env_needs_an_endpoint() {
    let fields = import("TB_API_USERNAME=ops\nTB_API_PASSWORD=pw\nSP_API_PASSWORD=other\nVAULT_TOKEN=other\n").unwrap();
    assert_eq!(fields, login("pw"));
    assert_eq!(refusal(&fields, None).unwrap().subject.as_deref(), Some("server"));
    assert_eq!(refusal(&fields, Some("https://tumblebug.test/tumblebug/")), None);
}

#[test]
fn json_and_yaml_import_and_a_password_stays_text() {
    let wanted = login("007").with("server", "https://tumblebug.test").with("holder", "team_a");
    for text in [
        r#"{"server": "https://tumblebug.test", "username": "ops", "password": "007", "credentialHolder": "team_a"}"#,
        "\u{feff}{\r\n\t\"URL\": \"https://tumblebug.test\",\r\n\t\"user\": \"ops\",\r\n\t\"password\": \"007\",\r\n\t\"holder\": \"team_a\",\r\n\t\"token\": null\r\n}",
        "# Our server\n---\nServer: https://tumblebug.test\nusername: ops  \npassword: 007\nnamespace:\ncredential_holder: 'team_a'\n",
    ] {
        assert_eq!(import(text), Ok(wanted.clone()), "{text}");
    }
    assert_eq!(import("username: ops\npassword: a=b\n"), Ok(login("a=b")));
}

#[test]
fn a_token_stands_in_for_the_login() {
    let fields = import(&format!("{SETUP_ENV}export TB_API_TOKEN=a.b.c\n")).unwrap();
    assert_eq!((fields.get("token"), fields.get("password")), (Some("a.b.c"), None));
    assert_eq!(refusal(&fields, None), None);
}

#[test]
fn a_file_that_cannot_be_used_says_why_and_keeps_its_secret() {
    for (text, cause) in [
        ("", "no login"),
        ("hunter2", "no login"),
        ("credentialholder:\n  admin:\n    ncp:\n      ClientSecret: hunter2\n", "no login"),
        ("{\"username\": \"ops\", \"password\": \"hunter2", "no login"),
        ("username: ops\npassword: hunter2\nnamepsace: ns01\n", "`namepsace` is no field"),
        ("{username: ops, password:hunter2}", "no field"),
        ("TB_API_USERNAME=ops\nTB_API_PASSWORD=$hunter2\n", "TB_API_PASSWORD: Only a shell"),
        ("TB_API_USERNAME=ops\nTB_API_PASSWORD=hunter2\nTB_DEFAULT_NAMESPACE=$NS\n", "TB_DEFAULT_NAMESPACE: Only"),
        ("TB_API_USERNAME=ops\nTB_API_PASSWORD=\n", "password: It is empty"),
        ("TB_API_PASSWORD=hunter2\n", "username: It is empty"),
    ] {
        let error = import(text).unwrap_err();
        assert_eq!(error.code, ErrorCode::BadInput);
        assert!(error.to_string().contains(cause) && !error.to_string().contains("hunter2"), "{text}: {error}");
    }
}

#[test]
fn fields_that_are_blank_or_cannot_be_are_refused() {
    let good = login("hunter2").with("server", "tumblebug.test");
    for (key, value, cause) in [
        ("password", " ", "password: It is empty"),
        ("username", "", "username: It is empty"),
        ("token", "a.b.c", "both a token"),
        ("server", "ftp://tumblebug.test", "server: "),
        ("server", "ops:hunter2@tumblebug.test", "server: "),
        ("namespace", "a,b", "namespace: "),
        ("namespace", "..", "namespace: "),
        ("holder", "team-a", "holder: "),
    ] {
        let error = refusal(&good.clone().with(key, value), None).expect(key).to_string();
        assert!(error.contains(cause) && !error.contains("hunter2"), "{key}: {error}");
    }
}

#[test]
fn a_controller_is_refused_without_asking_the_server() {
    let cloud = connect(provider("tumblebug").unwrap(), &import(SETUP_ENV).unwrap(), None).unwrap();
    assert!(cloud.ensure_controller().unwrap_err().cause.contains("no cloud controller"));
}
