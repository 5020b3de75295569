//! The store, on real folders.

mod accounts;
mod damage;
mod folder;
mod journal;
mod records;
mod secrets;

use slipway_model::{ClusterRecord, Profile};
use slipway_store::Store;
use tempfile::TempDir;

fn new_store() -> (TempDir, Store) {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    (folder, store)
}

fn profile(name: &str) -> Profile {
    Profile { name: name.into(), ..Profile::default() }
}

fn cluster(name: &str) -> ClusterRecord {
    let resolved = serde_json::json!({ "port": 7443 });
    ClusterRecord { id: format!("{name}-id"), profile: profile(name), kubernetes: None, resolved, created_at: 1 }
}

/// Every file below the folder, with its bytes.
fn files(folder: &std::path::Path) -> std::collections::BTreeMap<std::path::PathBuf, Vec<u8>> {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries
        .flat_map(
            |path| if path.is_dir() { files(&path) } else { [(path.clone(), std::fs::read(path).unwrap())].into() },
        )
        .collect()
}
