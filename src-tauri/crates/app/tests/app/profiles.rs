use std::fs;

use slipway_app::read_profile;
use slipway_model::{ErrorCode, Profile};

use crate::{PROFILE, app};

#[test]
fn a_file_saved_as_utf16_reads_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("p.yaml");
    fs::write(&path, format!("\u{feff}{PROFILE}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>())
        .unwrap();
    assert_eq!(read_profile(&path), Profile::parse(PROFILE));
}

#[test]
fn a_relative_key_starts_at_the_file_and_errors_name_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("p.yaml");
    fs::write(&path, PROFILE.replace("credential: old", "key: id")).unwrap();
    assert_eq!(read_profile(&path).unwrap().ssh.unwrap().key, Some(folder.path().join("id").display().to_string()));
    fs::write(&path, PROFILE.replace("pools", "pool")).unwrap();
    assert_eq!(read_profile(&path).unwrap_err().subject, Some(format!("{} line 4", path.display())));
}

#[tokio::test]
async fn duplicating_exporting_and_importing_keep_comments() {
    let (app, folder) = app();
    app.save_profile(PROFILE.into(), None).await.unwrap();
    let copy = app.duplicate_profile("demo".into()).await.unwrap();
    assert_eq!(copy.text, PROFILE.replacen("name: demo", "name: demo-copy", 1));
    assert_eq!(app.duplicate_profile("demo".into()).await.unwrap().profile.name, "demo-copy-2");

    let path = folder.path().join("out.yaml");
    app.export_profile("demo", &path).await.unwrap();
    assert_eq!(app.import_profile(&path, false).await.unwrap_err().code, ErrorCode::Conflict);
    assert_eq!(app.import_profile(&path, true).await.unwrap().text, PROFILE);
}
