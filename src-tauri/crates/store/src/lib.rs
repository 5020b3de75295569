//! The data folder, which the window and the command line share: SQLite, one lock per cluster, and secrets.

mod accounts;
mod clusters;
mod columns;
mod credentials;
mod damage;
mod database;
mod files;
mod host_keys;
mod journal;
mod locks;
mod profiles;
mod properties;
mod secrets;
mod wal;

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex, OnceLock},
    time::{SystemTime, UNIX_EPOCH},
};

pub use journal::{Entry, Journal, MAX_LOG_LINES, NewOperation, NewStep};
pub use locks::ClusterLock;
pub use secrets::{Keyring, MAX_KEYRING_BYTES, Secrets};
use slipway_model::{Error, ErrorCode, Millis, Result};

#[derive(Clone)]
pub struct Store {
    folder: Arc<Path>,
    connection: Arc<Mutex<rusqlite::Connection>>,
    /// Set once a query has met damage, and every later one's answer.
    damage: Arc<OnceLock<Error>>,
}

/// Differs after any write by any process. Compare only revisions of one [`Store`] and its clones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Revision {
    by_others: i64,
    by_this_store: u64,
}

impl Store {
    /// The user's data folder on this system.
    pub fn default_folder() -> Result<PathBuf> {
        let folders = directories::BaseDirs::new().ok_or_else(|| {
            Error::new(ErrorCode::Storage, "This user has no home folder to keep Slipway's data in.")
                .remedy("Set SLIPWAY_HOME to a folder.")
        })?;
        Ok(folders.data_local_dir().join("slipway"))
    }

    /// Creates or migrates the folder as needed. One that is damaged, or from a newer release, is refused untouched.
    pub fn open(folder: &Path) -> Result<Store> {
        let folder = std::path::absolute(folder).map_err(|error| files::failure(folder, error))?;
        let connection = database::open(&folder)?;
        Ok(Store { folder: folder.into(), connection: Arc::new(Mutex::new(connection)), damage: Arc::default() })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Also differs once the process of a running operation has died.
    pub fn revision(&self) -> Result<Revision> {
        self.mark_interrupted()?;
        self.read(|db| {
            let by_others = db.pragma_query_value(None, "data_version", |row| row.get(0))?;
            Ok(Revision { by_others, by_this_store: db.total_changes() })
        })
    }
}

pub fn now() -> Millis {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as Millis)
}

pub fn new_id() -> String {
    uuid::Uuid::new_v4().to_string()
}
