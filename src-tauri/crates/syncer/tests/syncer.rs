//! Names, rights and archives. What needs an API server is in the repository's tests/syncer/.

use std::{collections::HashSet, fs::File, path::Path};

use serde_json::{Value, json};
use slipway_model::ErrorCode;
use slipway_syncer::{
    cluster_rules,
    image::{Image, REPOSITORY, Source},
    names::{on_host, tokens_on_host},
    namespace_rules,
};

#[test]
fn names_that_read_alike_stay_apart_and_suit_a_service() {
    let long = "n".repeat(250);
    let names = [
        on_host("b-c", "a"),
        on_host("c", "a-b"),
        on_host("c", "a.b"),
        on_host("c", "1st"),
        on_host("c", &format!("{long}1")),
        on_host("c", &format!("{long}2")),
        on_host("c", "a-tokens"),
        tokens_on_host("c", "a"),
    ];
    assert_eq!(names.iter().collect::<HashSet<_>>().len(), names.len());
    for name in names {
        assert!(name.len() <= 63 && name.starts_with(|first: char| first.is_ascii_lowercase()), "{name}");
        assert!(name.chars().all(|each| each.is_ascii_lowercase() || each.is_ascii_digit() || each == '-'), "{name}");
    }
}

#[test]
fn the_end_to_end_tests_grant_exactly_the_syncers_rights() {
    let granted: Value = serde_json::from_str(include_str!("../../../../tests/syncer/rights.json")).unwrap();
    assert_eq!(granted, json!({"namespace": namespace_rules(), "cluster": cluster_rules()}));
}

fn put_archive(folder: &Path, reference: &str, architecture: &str) {
    let annotations = json!({"io.containerd.image.name": reference});
    let index = json!({"manifests": [{"annotations": annotations, "platform": {"architecture": architecture}}]});
    let index = index.to_string();
    let mut archive = tar::Builder::new(File::create(folder.join("slipway-syncer-s390x.tar")).unwrap());
    let mut header = tar::Header::new_gnu();
    header.set_size(index.len() as u64);
    archive.append_data(&mut header, "index.json", index.as_bytes()).unwrap();
    archive.finish().unwrap();
}

#[test]
fn another_architecture_has_an_image_only_if_its_archive_is_there() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(Image::find("s390x", folder.path()).unwrap(), None);

    let reference = format!("{REPOSITORY}:0123abc");
    put_archive(folder.path(), &reference, "s390x");
    let source = Source::Archive(folder.path().join("slipway-syncer-s390x.tar"));
    let expected = Image { reference, architecture: "s390x".into(), source };
    assert_eq!(Image::find("s390x", folder.path()).unwrap(), Some(expected));
}

#[test]
fn an_archive_of_something_else_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    for (reference, architecture, words) in [
        (format!("{REPOSITORY}:0123abc"), "arm64", "is for \"arm64\""),
        (format!("{REPOSITORY}:two words"), "s390x", "not an archive"),
        ("example.com/other:1".to_owned(), "s390x", "not an archive"),
    ] {
        put_archive(folder.path(), &reference, architecture);
        let error = Image::find("s390x", folder.path()).unwrap_err();
        assert_eq!(error.code, ErrorCode::BadInput);
        assert!(error.cause.contains(words), "{error}");
    }
}
