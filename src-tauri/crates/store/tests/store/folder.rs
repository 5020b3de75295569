//! Opening, migrating and refusing data folders.

use std::{env, fs, path::Path, process::Command};

use rusqlite::Connection;
use slipway_model::ErrorCode;
use slipway_store::{Store, new_id};

use crate::{cluster, files, new_store};

fn assert_refused_untouched(folder: &Path) {
    let before = files(folder);
    let error = Store::open(folder).err().unwrap();
    assert_eq!(error.code, ErrorCode::NewerData, "{error}");
    assert!(files(folder) == before, "the folder was changed");
}

fn copy_files(from: &Path, to: &Path) {
    for name in ["slipway.db", "slipway.db-wal", "slipway.db-shm"] {
        fs::copy(from.join(name), to.join(name)).unwrap();
    }
}

#[test]
fn a_newer_folder_is_refused_untouched() {
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("données 100% #1");
    Store::open(&folder).unwrap().save_cluster(&cluster("demo")).unwrap();
    Connection::open(folder.join("slipway.db")).unwrap().execute_batch("PRAGMA user_version = 999").unwrap();
    fs::remove_dir_all(folder.join("locks")).unwrap();
    assert_refused_untouched(&folder);
    assert!(!folder.join("locks").exists());
}

#[test]
fn a_newer_folder_whose_process_crashed_is_refused_untouched() {
    let (folder, _store) = new_store();
    let newer = Connection::open(folder.path().join("slipway.db")).unwrap();
    newer.execute_batch("PRAGMA user_version = 999; PRAGMA wal_checkpoint(FULL); CREATE TABLE later (x)").unwrap();
    let crashed = tempfile::tempdir().unwrap();
    copy_files(folder.path(), crashed.path());
    assert_refused_untouched(crashed.path());
}

#[test]
fn a_newer_version_that_is_only_in_the_wal_is_refused_with_its_data_untouched() {
    let (folder, _store) = new_store();
    Connection::open(folder.path().join("slipway.db")).unwrap().execute_batch("PRAGMA user_version = 999").unwrap();
    let crashed = tempfile::tempdir().unwrap();
    copy_files(folder.path(), crashed.path());
    let data = || ["slipway.db", "slipway.db-wal"].map(|name| fs::read(crashed.path().join(name)).unwrap());
    let before = data();
    assert_eq!(Store::open(crashed.path()).err().unwrap().code, ErrorCode::NewerData);
    assert!(data() == before);
}

#[test]
fn an_open_store_stops_once_a_newer_release_has_migrated_its_folder() {
    let (folder, store) = new_store();
    Connection::open(folder.path().join("slipway.db")).unwrap().execute_batch("PRAGMA user_version = 999").unwrap();
    assert_eq!(store.save_cluster(&cluster("demo")).unwrap_err().code, ErrorCode::NewerData);
}

#[test]
fn processes_that_open_a_new_folder_at_once_all_succeed() {
    const FOLDER: &str = "STORE_TEST_FOLDER";
    if let Some(folder) = env::var_os(FOLDER) {
        return Store::open(Path::new(&folder)).unwrap().save_cluster(&cluster(&new_id())).unwrap();
    }
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("new/data");
    let mut again = Command::new(env::current_exe().unwrap());
    again.args(["--exact", "folder::processes_that_open_a_new_folder_at_once_all_succeed"]).env(FOLDER, &folder);
    let children: Vec<_> = (0..8).map(|_| again.stdout(std::process::Stdio::piped()).spawn().unwrap()).collect();
    for child in children {
        let ended = child.wait_with_output().unwrap();
        assert!(ended.status.success(), "{}", String::from_utf8_lossy(&ended.stdout));
    }
    assert_eq!(Store::open(&folder).unwrap().clusters().unwrap().len(), 8);
}

#[cfg(unix)]
#[test]
fn only_the_owner_can_read_the_folder() {
    use std::os::unix::fs::PermissionsExt;
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("data");
    let store = Store::open(&folder).unwrap();
    let _lock = store.lock("demo").unwrap();
    store.save_cluster(&cluster("demo")).unwrap();
    assert_eq!([mode(&folder), mode(&folder.join("locks"))], [0o700; 2]);
    assert!(files(&folder).contains_key(&folder.join("slipway.db-wal")));
    for path in files(&folder).keys() {
        assert_eq!(mode(path), 0o600, "{}", path.display());
    }

    fs::set_permissions(parent.path(), fs::Permissions::from_mode(0o755)).unwrap();
    Store::open(parent.path()).unwrap();
    assert_eq!(mode(parent.path()), 0o755, "a folder with other things in it keeps its mode");
}

#[test]
fn the_revision_moves_with_every_write_and_only_then() {
    let (folder, store) = new_store();
    let other = Store::open(folder.path()).unwrap();
    let first = store.revision().unwrap();
    other.clusters().unwrap();
    other.operations(None, 10).unwrap();
    assert_eq!(store.revision().unwrap(), first);
    other.save_cluster(&cluster("theirs")).unwrap();
    let second = store.revision().unwrap();
    assert_ne!(second, first);
    store.clone().save_cluster(&cluster("mine")).unwrap();
    assert_ne!(store.revision().unwrap(), second);
}

#[test]
fn a_folder_of_the_first_schema_opens_with_its_clusters() {
    let folder = tempfile::tempdir().unwrap();
    let first = Connection::open(folder.path().join("slipway.db")).unwrap();
    first.execute_batch(include_str!("../../migrations/001_initial.sql")).unwrap();
    let row = r#"INSERT INTO clusters VALUES ('demo-id', 'demo', '{"name": "demo"}', NULL, '{"port": 7443}', 1)"#;
    first.execute_batch(&format!("{row}; PRAGMA user_version = 1")).unwrap();
    drop(first);
    let store = Store::open(folder.path()).unwrap();
    assert_eq!(store.clusters().unwrap(), [crate::cluster("demo")]);
    assert_eq!(store.expiry("demo-id").unwrap(), None);
    store.note_expiry("demo-id", 9).unwrap();
    store.save_cluster(&crate::cluster("demo")).unwrap();
    assert_eq!(store.expiry("demo-id").unwrap(), Some(9));
}
