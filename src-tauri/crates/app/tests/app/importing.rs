use std::{fs, path::Path};

use serde_json::{Value, json};
use slipway_app::App;
use slipway_model::*;

use crate::app;

const KUBECONFIG: &str = "\
apiVersion: v1
kind: Config
clusters:
- {name: kubernetes, cluster: {server: 'https://127.0.0.1:1'}}
users:
- {name: me, user: {token: hunter2}}
contexts:
- {name: café, context: {cluster: kubernetes, user: me}}
";

fn file(path: &Path, content: impl AsRef<[u8]>) -> KubeconfigSource {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
    KubeconfigSource::File { path: path.display().to_string() }
}

fn pasted(name: &str, cluster: Value, user: Value) -> Vec<KubeconfigSource> {
    let document = json!({
        "clusters": [{"name": "c", "cluster": cluster}],
        "users": [{"name": "u", "user": user}],
        "contexts": [{"name": name, "context": {"cluster": "c", "user": "u"}}],
    });
    vec![KubeconfigSource::Text { text: Secret::new(document.to_string()) }]
}

fn server() -> Value {
    json!({"server": "https://127.0.0.1:1"})
}

fn running(arguments: Value) -> Value {
    json!({"exec": {"apiVersion": "client.authentication.k8s.io/v1", "command": "sh", "args": arguments}})
}

async fn import_all(app: &App, sources: Vec<KubeconfigSource>) -> Vec<String> {
    let chosen = app.preview_import(sources.clone()).await.unwrap().clusters.iter().map(Into::into).collect();
    app.import(sources, chosen).await.unwrap().clusters.into_iter().map(|each| each.name).collect()
}

#[tokio::test]
async fn a_file_reads_the_same_however_it_was_saved() {
    let (app, folder) = app();
    let path = folder.path().join("config");
    let plain = app.preview_import(vec![file(&path, KUBECONFIG)]).await.unwrap();
    assert_eq!(plain.clusters[0].name, "café");
    let marked = format!("\u{feff}{}", KUBECONFIG.replace('\n', "\r\n"));
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    for saved in [
        marked.clone().into_bytes(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        KUBECONFIG.chars().map(|letter| u8::try_from(letter).unwrap()).collect(),
        [&b"# Saved in Windows-1252: caf\xe9\n"[..], KUBECONFIG.as_bytes()].concat(),
        format!("---\n{KUBECONFIG}\n\n# The end").into_bytes(),
    ] {
        assert_eq!(app.preview_import(vec![file(&path, saved)]).await.unwrap(), plain);
    }
    // Either reading would garble one of its values.
    let mixed = [KUBECONFIG.as_bytes(), &b"\nnote: caf\xe9\n"[..]].concat();
    let refused = app.preview_import(vec![file(&path, mixed)]).await.unwrap();
    assert!(refused.clusters.is_empty() && refused.problems[0].cause.contains("saved again as UTF-8"));
}

#[tokio::test]
async fn a_file_that_cannot_be_read_is_reported_without_being_quoted() {
    let (app, folder) = app();
    let bomb: String = (1..30).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1)).collect();
    for (text, cause) in [
        (String::new(), "no contexts"),
        ("users: [{token: hunter2".into(), "not valid YAML, at line"),
        (format!("```yaml\n{KUBECONFIG}```"), "Markdown"),
        ("hunter2".into(), "not a kubeconfig"),
        ("contexts: [hunter2]".into(), "not a kubeconfig"),
        (KUBECONFIG.repeat(2), "a second time, at line 9"),
        (format!("{KUBECONFIG}---\n{KUBECONFIG}"), "more than one"),
        (format!("a: {}hunter2{}", "[".repeat(40), "]".repeat(40)), "nested"),
        (format!("a0: &a0 hunter2\n{bomb}"), "too many parts"),
        (format!("contexts: [{}]", "{name: a},".repeat(1001)), "1000 contexts"),
        ("#".repeat(MAX_KUBECONFIG_BYTES + 1), "8 MiB"),
    ] {
        let found = app.preview_import(vec![file(&folder.path().join("config"), text)]).await.unwrap();
        let said = found.problems[0].to_string();
        assert!(said.contains(cause) && !said.contains("hunter2"), "{cause}: {said}");
    }
}

#[tokio::test]
async fn an_unusable_context_is_reported_with_its_cause_and_no_secret() {
    let (app, _folder) = app();
    let with = |key: &str, value: Value| json!({"server": "https://127.0.0.1:1", key: value});
    let token = || json!({"token": "hunter2"});
    let exec = |key: &str, value: &str| {
        let mut user = running(json!([]));
        user["exec"][key] = value.into();
        user
    };
    for (name, cluster, user, cause) in [
        ("a\u{1b}[2J", server(), token(), "invisible"),
        ("--yes", server(), token(), "hyphen"),
        ("a", json!({}), token(), "no server"),
        ("a", json!({"server": "ftp://127.0.0.1"}), token(), "not an https://"),
        ("a", json!({"server": "https://me:hunter2@127.0.0.1"}), token(), "has a user"),
        ("a", with("proxy-url", "gopher://me:hunter2@127.0.0.1".into()), token(), "`proxy-url`"),
        ("a", with("certificate-authority-data", "DATA+OMITTED".into()), token(), "no certificate"),
        ("a", with("certificate-authority", "ca.crt".into()), token(), "no folder"),
        ("a", server(), json!({"token": ["hunter2"]}), "`token` of its user"),
        ("a", server(), json!({"token": "hunter2\nmore"}), "line break"),
        ("a", server(), json!({"token": "REDACTED"}), "left out"),
        ("a", server(), json!({"token": "hunter2", "username": "me"}), "both"),
        ("a", server(), json!({"client-certificate-data": "QQ=="}), "no key"),
        ("a", server(), json!({"client-key-data": "hunter2!"}), "not base64"),
        ("a", server(), json!({"auth-provider": {"name": "oidc"}}), "id-token"),
        ("a", server(), exec("apiVersion", "client.authentication.k8s.io/v1alpha1"), "v1 or v1beta1"),
        ("a", server(), exec("interactiveMode", "Always"), "terminal"),
    ] {
        let found = app.preview_import(pasted(name, cluster, user)).await.unwrap();
        let said = found.skipped.first().map(|skipped| skipped.problem.to_string()).unwrap_or_default();
        assert!(said.contains(cause) && !said.contains("hunter2"), "{cause}: {said}");
    }
}

#[tokio::test]
async fn a_command_is_shown_whole_and_approved_exactly() {
    let (app, _folder) = app();
    let arguments = ["--token", "abc", "--token", "0f3a9c1e77b24d60", "--token=abc", "--token=$(id)", "x\r\u{202e}y"];
    let shown = pasted("a", server(), running(json!(arguments)));
    let candidate = app.preview_import(shown.clone()).await.unwrap().clusters.remove(0);
    let line = r"sh --token abc --token HIDDEN --token=HIDDEN '--token=$(id)' $'x\r\u202ey'".into();
    assert_eq!(candidate.consent, Some(Consent::Command { line, server: candidate.server.clone() }));
    let (approved, swapped) = (ImportChoice::from(&candidate), pasted("a", server(), running(json!(["other"]))));
    for (sources, choice) in [(swapped, approved.clone()), (shown.clone(), ImportChoice { consent: None, ..approved })]
    {
        assert_eq!(app.import(sources, vec![choice]).await.unwrap().skipped[0].problem.code, ErrorCode::PlanChanged);
    }
    assert_eq!(app.clusters().await.unwrap(), []);
    import_all(&app, shown.clone()).await;
    assert_eq!(app.preview_import(shown).await.unwrap().clusters[0].consent, None);
}

#[tokio::test]
async fn namesakes_are_labelled_by_source_and_slipways_own_cluster_is_left_alone() {
    let (app, folder) = app();
    let own = ClusterRecord {
        id: "own".into(),
        profile: Profile::parse(crate::PROFILE).unwrap(),
        kubernetes: None,
        resolved: Value::Null,
        created_at: 1,
    };
    let store = slipway_store::Store::open(&folder.path().join("data")).unwrap();
    store.save_cluster(&own).unwrap();
    let at = |port: &str| KUBECONFIG.replace("café", "demo").replace(":1'", &format!(":{port}'"));
    let sources = vec![
        file(&folder.path().join("prod eu.yaml"), at("1")),
        file(&folder.path().join("staging/config"), at("2")),
        file(&folder.path().join("staging.yaml"), at("3")),
        KubeconfigSource::Text { text: Secret::new(at("4")) },
    ];
    let names = ["demo-prod-eu", "demo-staging", "demo-staging-2", "demo-127.0.0.1-4"];
    assert_eq!(import_all(&app, sources.clone()).await, names);
    let before = store.cluster(names[0]).unwrap().unwrap();
    assert_eq!(import_all(&app, sources).await, names);
    let after = store.cluster(names[0]).unwrap().unwrap();
    assert!(after.id == before.id && after != before);
    assert_eq!(store.cluster("demo").unwrap(), Some(own));
}

#[cfg(unix)]
#[tokio::test]
async fn a_cluster_that_an_earlier_file_hides_is_offered_too() {
    let (app, folder) = app();
    let (first, second) = (folder.path().join("prod"), folder.path().join("staging"));
    file(&first, KUBECONFIG);
    file(&second, KUBECONFIG.replace("café", "test").replace(":1'", ":2'"));
    let listed = KubeconfigSource::File { path: format!("{}:{}", first.display(), second.display()) };
    let found = app.preview_import(vec![listed]).await.unwrap().clusters;
    let ports: Vec<_> = found.iter().map(|each| (&*each.name, each.server.chars().last().unwrap())).collect();
    assert_eq!(ports, [("café", '1'), ("test", '1'), ("test-staging", '2')]);
}

#[cfg(unix)]
#[tokio::test]
async fn a_failed_command_is_quoted_without_its_secrets() {
    let (app, _folder) = app();
    let arguments = json!(["-c", "echo \"$2\" >&2; exit 3", "sh", "--password", "/hunter2!"]);
    import_all(&app, pasted("a", server(), running(arguments))).await;
    let said = app.status("a".into()).await.unwrap().live.problem.unwrap().to_string();
    assert!(said.contains("status 3: HIDDEN") && !said.contains("hunter2"), "{said}");
}
