//! Hetzner's token files, as people save them.

use slipway_clouds::{Entry, Fields, Source, connect, provider};
use slipway_model::{ErrorCode, Result};

use crate::token_files::{saved, token};

const TOKEN: &str = "dummyDUMMYdummyDUMMYdummyDUMMYdummyDUMMYdummyDUMMYdummyDUMMY0123";

fn import(bytes: impl AsRef<[u8]>) -> Result<Vec<Entry>> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    provider("hetzner")?.import(&Source::read(file.path(), None)?)
}

#[test]
fn a_token_is_found_however_it_was_saved() {
    for text in [
        format!("{TOKEN}\n"),
        format!("# For the shop\n\"{TOKEN}\""),
        format!("Bearer {TOKEN}"),
        format!("#!/bin/sh\nexport OTHER=1\nexport HCLOUD_TOKEN='{TOKEN}' # for the shop\n"),
        format!("HCLOUD_TOKEN=\nTF_VAR_hcloud_token={TOKEN}\n"),
        format!("hcloud_token = \"{TOKEN}\"\nlocation = \"fsn1\"\n"),
        format!("$env:HCLOUD_TOKEN = \"{TOKEN}\"\n"),
    ] {
        for bytes in saved(&text, " \t") {
            assert_eq!(import(bytes).unwrap().iter().map(token).collect::<Vec<_>>(), [Some(TOKEN)], "{text}");
        }
    }
}

#[test]
fn each_context_is_an_entry_and_the_active_one_is_first() {
    let text = format!(
        "active_context = \"the shop\"\n\n[preferences]\n  debug = true\n\n\
         [[contexts]]\n  name = 'staging'\n  token = 'other'\n  [contexts.preferences]\n    name = \"no\"\n\n\
         [[contexts]]\n  name = \"blank\"\n  token = \"\"\n\n\
         [[ contexts ]] # live\n  token = \"{TOKEN}\"\n  name = \"the shop\"\n"
    );
    for bytes in saved(&text, " \t") {
        let entries = import(bytes).unwrap();
        let read: Vec<_> = entries.iter().map(|entry| (&*entry.name, token(entry))).collect();
        assert_eq!(read, [("the shop", Some(TOKEN)), ("staging", Some("other")), ("blank", None)]);
    }
}

#[test]
fn a_file_without_a_token_is_refused_and_not_quoted() {
    for text in ["", " \n", "HCLOUD_TOKEN=\n", "export HCLOUD_TOKEN=$(pass hetzner)", &format!("AWS_KEY={TOKEN}")] {
        let error = import(text).unwrap_err();
        assert_eq!((error.code, &*error.cause), (ErrorCode::BadInput, "It holds no Hetzner token."), "{text}");
    }
}

#[test]
fn what_cannot_be_a_token_is_sent_nowhere() {
    for (text, cause) in [(" \n", "empty"), ("half of-it", "blanks"), ("dop_v1_0123", "DigitalOcean")] {
        let error = connect(provider("hetzner").unwrap(), &Fields::default().with("token", text), None).err().unwrap();
        assert!(error.cause.contains(cause) && !error.to_string().contains(text), "{error}");
    }
}
