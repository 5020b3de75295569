//! A damaged database is reported and left as it is. What a crash leaves is no damage.

use std::{fs, path::Path};

use rusqlite::Connection;
use slipway_model::{Error, ErrorCode};
use slipway_store::Store;
use tempfile::TempDir;

use crate::{cluster, new_store};

const DATABASE: &str = "slipway.db";
const LOG: &str = "slipway.db-wal";
const PAGE: usize = 4096;
const FIRST_FRAME: usize = 32;
const NAMES: [&str; 4] = ["a", "b", "c", "d"];

fn closed() -> TempDir {
    let (folder, store) = new_store();
    drop(store.lock("old").unwrap());
    store.save_cluster(&cluster("old")).unwrap();
    folder
}

/// As a killed process leaves it: each of `NAMES` is a transaction that only the log has.
fn crashed() -> TempDir {
    let (live, copy) = (closed(), tempfile::tempdir().unwrap());
    let store = Store::open(live.path()).unwrap();
    for name in NAMES {
        store.save_cluster(&cluster(name)).unwrap();
    }
    for name in [DATABASE, LOG] {
        fs::copy(live.path().join(name), copy.path().join(name)).unwrap();
    }
    copy
}

fn edited(folder: TempDir, file: &str, edit: impl FnOnce(&mut Vec<u8>)) -> TempDir {
    let mut bytes = fs::read(folder.path().join(file)).unwrap();
    edit(&mut bytes);
    fs::write(folder.path().join(file), bytes).unwrap();
    folder
}

fn data(folder: &Path) -> [Vec<u8>; 2] {
    [DATABASE, LOG].map(|name| fs::read(folder.join(name)).unwrap_or_default())
}

fn assert_is_damage(error: &Error) {
    assert!(error.code == ErrorCode::Storage && error.cause.starts_with("The database is damaged"), "{error}");
}

#[track_caller]
fn assert_refused_untouched(folder: TempDir) {
    let before = data(folder.path());
    for _ in 0..2 {
        assert_is_damage(&Store::open(folder.path()).err().expect("it was opened"));
        assert!(data(folder.path()) == before, "it was changed");
    }
}

/// Where a table begins in the file.
fn root_of(table: &str) -> usize {
    let folder = closed();
    let db = Connection::open(folder.path().join(DATABASE)).unwrap();
    let page: u32 =
        db.query_row("SELECT rootpage FROM sqlite_schema WHERE name = ?", [table], |row| row.get(0)).unwrap();
    (page as usize - 1) * PAGE
}

#[test]
fn a_file_that_was_cut_short() {
    for length in [0, 1, 99, PAGE, 5 * PAGE, 5 * PAGE + 100] {
        assert_refused_untouched(edited(closed(), DATABASE, |bytes| bytes.truncate(length)));
    }
}

#[test]
fn another_header() {
    assert_refused_untouched(edited(closed(), DATABASE, |bytes| bytes[..100].fill(0)));
    assert_refused_untouched(edited(closed(), DATABASE, |bytes| *bytes = b"not a database!\n".repeat(256)));
}

#[test]
fn a_damaged_inner_page_with_or_without_a_log() {
    let at = root_of("logs");
    for folder in [closed(), crashed()] {
        assert_refused_untouched(edited(folder, DATABASE, |bytes| bytes[at..at + PAGE].fill(0xa5)));
    }
}

#[test]
fn a_log_without_its_database() {
    assert_refused_untouched(edited(crashed(), DATABASE, Vec::clear));
    let folder = crashed();
    fs::remove_file(folder.path().join(DATABASE)).unwrap();
    assert_refused_untouched(folder);
}

#[test]
fn a_log_whose_commits_sqlite_would_drop() {
    for at in [0, 9, 17, 30, FIRST_FRAME + 1, FIRST_FRAME + 9, FIRST_FRAME + 17, FIRST_FRAME + 1000] {
        assert_refused_untouched(edited(crashed(), LOG, |bytes| bytes[at] ^= 0x40));
    }
}

#[test]
fn a_crash_costs_only_the_write_that_it_tore() {
    let kept = |folder: TempDir| Store::open(folder.path()).unwrap().clusters().unwrap().len() - 1;
    assert_eq!(kept(crashed()), NAMES.len());
    assert_eq!(kept(edited(crashed(), LOG, |bytes| bytes.truncate(bytes.len() - 100))), NAMES.len() - 1);
    let earlier_frame_missing = |bytes: &mut Vec<u8>| {
        let end = bytes.len() - PAGE - 24;
        bytes[end - PAGE - 24..end].fill(0);
    };
    assert_eq!(kept(edited(crashed(), LOG, earlier_frame_missing)), NAMES.len() - 1);
}

#[test]
fn a_first_start_that_was_killed_starts_again() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("locks")).unwrap();
    for name in [DATABASE, "locks/open.lock"] {
        fs::write(folder.path().join(name), "").unwrap();
    }
    Store::open(folder.path()).unwrap().save_cluster(&cluster("a")).unwrap();
}

#[test]
fn an_open_store_that_meets_damage_writes_no_more() {
    let (at, folder) = (root_of("operations"), closed());
    let store = Store::open(folder.path()).unwrap();
    // Another's write makes the store forget the pages that it has read.
    Store::open(folder.path()).unwrap().save_cluster(&cluster("b")).unwrap();
    let folder = edited(folder, DATABASE, |bytes| bytes[at..at + PAGE].fill(0xa5));
    let before = data(folder.path());
    assert_is_damage(&store.operation_input(1).unwrap_err());
    assert_is_damage(&store.save_cluster(&cluster("c")).unwrap_err());
    drop(store);
    assert!(data(folder.path()) == before, "it was changed");
}
