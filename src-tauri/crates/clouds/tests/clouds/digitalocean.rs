//! DigitalOcean's token files, as people save them.

use slipway_clouds::{Entry, Fields, Source, connect, provider};
use slipway_model::{ErrorCode, Result};

use crate::token_files::{saved, token};

const TOKEN: &str = "dop_v1_dummy0123";

fn import(bytes: impl AsRef<[u8]>) -> Result<Vec<Entry>> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    provider("digitalocean")?.import(&Source::read(file.path(), None)?)
}

#[test]
fn a_token_is_found_however_it_was_saved() {
    for text in [
        format!("{TOKEN}\n"),
        format!("# For the shop\n'{TOKEN}'"),
        format!("#!/bin/sh\nexport OTHER=1\nexport DIGITALOCEAN_TOKEN=\"{TOKEN}\" # for the shop\n"),
        format!("DIGITALOCEAN_TOKEN=\nDIGITALOCEAN_ACCESS_TOKEN={TOKEN}\n"),
        format!("do_token = \"{TOKEN}\"\nregion = \"fra1\"\n"),
        format!("access-token: {TOKEN}\nauth-contexts: {{}}\ncontext: default\n"),
        format!("access-token: \"\"\nauth-contexts:\n  shop: {TOKEN}\n"),
    ] {
        for bytes in saved(&text, "  ") {
            assert_eq!(import(bytes).unwrap().iter().map(token).collect::<Vec<_>>(), [Some(TOKEN)], "{text}");
        }
    }
}

#[test]
fn each_context_is_an_entry_and_the_active_one_is_first() {
    let text = format!(
        "1-click:\n  list:\n    format: \"\"\n    no-header: false\naccess-token: other\napi-url: \"\"\n\
         auth-contexts:\n  default: \"true\"\n  2026: older\n  blank:\n  the shop: {TOKEN}\n\
         context: The Shop\ndroplet:\n  create:\n    ssh-keys:\n    - '[]'\nhttp-retry-max: 5\n"
    );
    for bytes in saved(&text, "  ") {
        let entries = import(bytes).unwrap();
        let read: Vec<_> = entries.iter().map(|entry| (&*entry.name, token(entry))).collect();
        let expected =
            [("the shop", Some(TOKEN)), ("default", Some("other")), ("2026", Some("older")), ("blank", None)];
        assert_eq!(read, expected);
    }
}

#[test]
fn a_file_without_a_token_is_refused_and_not_quoted() {
    for (text, cause) in [
        ("", "no DigitalOcean token"),
        ("access-token: \"\"\n", "no DigitalOcean token"),
        ("export DIGITALOCEAN_TOKEN=$(pass ocean)", "no DigitalOcean token"),
        (&format!("HCLOUD_TOKEN={TOKEN}"), "no DigitalOcean token"),
        (&format!("context: default\naccess-token: {TOKEN}: x\n"), "at line 2"),
    ] {
        let error = import(text).unwrap_err();
        assert_eq!(error.code, ErrorCode::BadInput);
        assert!(error.cause.contains(cause) && !error.to_string().contains(TOKEN), "{error}");
    }
}

#[test]
fn what_cannot_be_a_token_is_sent_nowhere() {
    for (text, cause) in [(" \n", "empty"), ("half of-it", "blanks"), ("dor_v1_0123", "refresh token")] {
        let fields = Fields::default().with("token", text);
        let error = connect(provider("digitalocean").unwrap(), &fields, None).err().unwrap();
        assert!(error.cause.contains(cause) && !error.to_string().contains(text), "{error}");
    }
}
