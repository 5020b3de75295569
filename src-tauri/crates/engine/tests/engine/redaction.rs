//! What reaches the journal.

use slipway_engine::{MAX_LINE_CHARACTERS, Step};
use slipway_model::{Error, Secret};

use crate::{Site, key};

/// One step registers the secrets, and a later one logs the texts.
async fn logged(secrets: &[&str], texts: &[&str]) -> Vec<String> {
    let secrets: Vec<Secret> = secrets.iter().copied().map(Secret::new).collect();
    let texts: Vec<String> = texts.iter().map(|&text| text.to_owned()).collect();
    let registers = Step::new("lane", "registers", "Register", move |context| {
        secrets.iter().for_each(|secret| context.redact(secret));
        async { Ok(()) }
    });
    let logs = Step::new("other", "logs", "Log", move |context| {
        texts.iter().for_each(|text| context.log(text));
        async { Ok(()) }
    });
    let site = Site::new();
    let id = site.run(vec![registers, logs.after(key("registers"))]).await.operation.id;
    site.log(id)
}

fn marker(which: &str, kind: &str) -> String {
    format!("-----{which} {kind}PRIVATE KEY-----")
}

#[tokio::test]
async fn registered_secrets_are_hidden_however_they_appear() {
    let secrets = ["p@ss.*word", "word-of-mouth", "users:\n  data: the-long-line-of-a-file\n", "ab\ncd", ""];
    let texts =
        ["a p@ss.*word-of-mouth b", "p@ss\x1b[1m.*word", "users:", "> data: the-long-line-of-a-file", "cd", "pass"];
    let expected = ["a [redacted] b", "[redacted]", "users:", "> [redacted]", "[redacted]", "pass"];
    assert_eq!(logged(&secrets, &texts).await, expected);
}

#[tokio::test]
async fn bootstrap_tokens_are_hidden_by_their_shape() {
    let token = ["abc123", "0123456789abcdef"].join(".");
    let texts =
        [&format!("--token={token} --v"), &format!("\"x_{token}\""), "kubernetes.default.svc bootstrap-token-abc123"];
    assert_eq!(logged(&[&token], &texts).await, ["--token=[redacted] --v", "\"x_[redacted]\"", texts[2]]);
}

#[tokio::test]
async fn private_keys_are_hidden_whole_or_a_line_at_a_time() {
    for kind in ["", "RSA ", "OPENSSH ", "ENCRYPTED "] {
        let (begin, end) = (marker("BEGIN", kind), marker("END", kind));
        let whole = format!("before\n{begin}\nQUJD\n\nREVG\n{end}\nafter");
        assert_eq!(logged(&[], &[&whole]).await, ["before", "[redacted]", "after"]);
        assert_eq!(logged(&[], &[&begin, "unit: QUJD", &end, "after"]).await, ["[redacted]", "after"]);
        let in_json = format!(r#"{{"a": "{begin}\nQUJD\n{end}", "b": "{begin}\nREVG\n{end}"}}"#);
        assert_eq!(logged(&[], &[&in_json]).await, [r#"{"a": "[redacted]", "b": "[redacted]"}"#]);
    }
}

#[tokio::test]
async fn nothing_is_left_for_a_terminal_to_obey() {
    let texts = ["\x1b[31mred\x1b[0m\tcafé\r\n", "\x1b]0;title\x07a\x08\0\u{9b}\u{202e}b\x1b(B", "10%\r100%"];
    assert_eq!(logged(&[], &texts).await, ["red\tcafé", "ab", "10%", "100%"]);
}

#[tokio::test]
async fn a_long_line_is_cut_after_its_secrets_are_hidden() {
    let start = "é".repeat(MAX_LINE_CHARACTERS - 3);
    assert_eq!(logged(&["hush-hush"], &[&format!("{start}hush-hush")]).await, [format!("{start}[re…")]);
}

#[tokio::test]
async fn errors_are_redacted_in_every_part() {
    let fails = Step::new("lane", "fails", "Fail", |context| async move {
        context.redact(&Secret::new("hush"));
        let problem = |cause: &str| Error::bad_input(cause).about("hush").remedy("\x1b[2JTry hush.");
        Error::all([problem("One hush."), problem("Two hush.")])
    });
    let detail = Site::new().run(vec![fails]).await;
    let said = serde_json::to_string(&detail).unwrap();
    assert!(!said.contains("hush"), "{said}");
    assert_eq!(detail.operation.error.unwrap().parts()[1].to_string(), "[redacted]: Two [redacted]. Try [redacted].");
}
