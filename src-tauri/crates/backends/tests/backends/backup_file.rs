//! The backup's file. `tests/cluster/test_backups.py` opens one with the real `age` and `tar`.

use std::{fs, io::Write, path::PathBuf, sync::LazyLock};

use aws_lc_rs::digest::{SHA256, digest};
use serde_json::json;
use slipway_backends::backup_file::{AUTHORITIES, Backup, Key, draft_beside};
use slipway_model::{Error, ErrorCode, Secret};
use tempfile::TempDir;

const PASSPHRASE: &str = " süß passphrase ";
static KEY: LazyLock<Key> = LazyLock::new(|| Key::generate(&Secret::new(PASSPHRASE)).unwrap());

fn parts() -> Vec<(String, Vec<u8>)> {
    let manifest = json!({
        "format": 1, "clusterId": "id", "cluster": "demo", "takenAt": 5000,
        "kubernetes": "1.34.3", "etcd": "3.6.4", "settled": {}, "profile": null,
    });
    // It does not compress, so that the file has several of age's chunks.
    let mut snapshot: Vec<u8> =
        (0u32..5000).flat_map(|n| digest(&SHA256, &n.to_be_bytes()).as_ref().to_vec()).collect();
    snapshot.extend(digest(&SHA256, &snapshot).as_ref());
    let mut parts = vec![("backup.json".into(), manifest.to_string().into_bytes()), ("snapshot.db".into(), snapshot)];
    parts.extend(AUTHORITIES.map(|name| (format!("pki/{name}"), format!("PEM of {name}").into_bytes())));
    parts
}

fn file_of(parts: &[(String, Vec<u8>)]) -> Vec<u8> {
    let mut archive = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast()));
    for (name, bytes) in parts {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        archive.append_data(&mut header, name, &bytes[..]).unwrap();
    }
    let mut file = KEY.encrypt(Vec::new()).unwrap();
    file.write_all(&archive.into_inner().unwrap().finish().unwrap()).unwrap();
    file.finish().unwrap()
}

fn saved(bytes: &[u8]) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("demo.backup");
    fs::write(&path, bytes).unwrap();
    (folder, path)
}

fn refusal(bytes: &[u8]) -> Error {
    Backup::open(&saved(bytes).1, &Secret::new(PASSPHRASE)).err().expect("it opened")
}

#[test]
fn it_opens_with_its_passphrase_alone() {
    let (_folder, path) = saved(&file_of(&parts()));
    let backup = Backup::open(&path, &Secret::new(PASSPHRASE)).unwrap().unwrap();
    let summary = backup.summary();
    assert_eq!((&*summary.cluster, summary.taken_at, summary.bytes), ("demo", 5000, 160_032));
    assert_eq!(backup.authorities["etcd/ca.key"].expose(), "PEM of etcd/ca.key");
    assert!(Backup::open(&path, &Secret::new(PASSPHRASE.trim())).unwrap().is_none());
}

#[test]
fn a_file_that_is_cut_or_altered_is_refused() {
    let whole = file_of(&parts());
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 1;
    let cuts = [100, KEY.sealed.len(), whole.len() / 2, whole.len() - 1].map(|length| whole[..length].to_vec());
    for bytes in cuts.into_iter().chain([flipped, [&whole[..], b"\n"].concat()]) {
        assert!(refusal(&bytes).cause.contains("cut short or damaged"), "{} bytes", bytes.len());
    }
    for bytes in [&b""[..], b"name: demo\n"] {
        assert!(refusal(bytes).cause.contains("not a backup"));
    }
}

#[test]
fn what_is_inside_is_checked_too() {
    let mut spoilt = parts();
    spoilt[1].1[0] ^= 1;
    assert!(refusal(&file_of(&spoilt)).cause.contains("etcd's checksum"));
    assert!(refusal(&file_of(&parts()[..9])).cause.contains("no pki/sa.pub"));
    let mut newer = parts();
    newer[0].1 = br#"{"format": 2}"#.into();
    assert_eq!(refusal(&file_of(&newer)).code, ErrorCode::NewerData);
}

#[test]
fn only_a_backup_or_an_empty_file_is_written_over() {
    assert!(draft_beside(&saved(KEY.sealed.as_bytes()).1).is_ok());
    assert!(draft_beside(&saved(b"").1).is_ok());
    let (folder, path) = saved(b"my thesis");
    assert!(draft_beside(&path).is_err());
    assert!(draft_beside(folder.path()).is_err());
    assert_eq!(draft_beside(&folder.path().join("missing/new.backup")).unwrap_err().code, ErrorCode::Storage);
}
