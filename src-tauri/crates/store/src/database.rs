//! Opening and migrating the database, and the transactions that every query runs in.

use std::{path::Path, sync::PoisonError, time::Duration};

use rusqlite::{Connection, OpenFlags, Params, TransactionBehavior, config::DbConfig, ffi};
use slipway_model::{Error, ErrorCode, Result};

use crate::{Store, damage, files, locks::FileLock};

pub const FILE: &str = "slipway.db";
/// The lock that is held while the database is opened.
pub const OPENING: &str = "open";
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

/// Append only: `user_version` counts how many of these a database has had.
const MIGRATIONS: &[&str] = &[
    include_str!("../migrations/001_initial.sql"),
    include_str!("../migrations/002_expiry.sql"),
    include_str!("../migrations/003_accounts.sql"),
];

/// Lets `?` take both SQLite's errors and Slipway's own inside a transaction.
pub enum Fault {
    Sqlite(rusqlite::Error),
    Own(Error),
}

pub type Outcome<T> = std::result::Result<T, Fault>;

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sqlite(error)
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Own(error)
    }
}

impl Fault {
    fn is_damage(&self) -> bool {
        use rusqlite::ErrorCode::{DatabaseCorrupt, NotADatabase};
        matches!(self, Self::Sqlite(error) if matches!(error.sqlite_error_code(), Some(DatabaseCorrupt | NotADatabase)))
    }

    fn explain(self, folder: &Path) -> Error {
        let is_damage = self.is_damage();
        let error = match self {
            Self::Own(error) => return error,
            Self::Sqlite(error) if is_damage => return damage::report(folder, error),
            Self::Sqlite(error) => error,
        };
        let (cause, remedy) = match error.sqlite_extended_error_code() {
            // The second is for the log's index, which is the first thing that needs room.
            Some(ffi::SQLITE_FULL | ffi::SQLITE_IOERR_SHMSIZE) => {
                ("The data folder's disk is full.", "Free some space there, then try again or resume.")
            }
            Some(ffi::SQLITE_BUSY) => (
                "Another program keeps the database locked.",
                "Close or continue that program, then try again or resume.",
            ),
            _ => return files::failure(folder, error),
        };
        Error::new(ErrorCode::Storage, cause).about(folder.display()).remedy(remedy)
    }
}

impl Store {
    /// Sees one moment of the database, however many queries it makes.
    pub(crate) fn read<T>(&self, queries: impl FnOnce(&Connection) -> Outcome<T>) -> Result<T> {
        self.transact(TransactionBehavior::Deferred, queries)
    }

    /// All or nothing, and on the disk when it returns.
    pub(crate) fn write<T>(&self, queries: impl FnOnce(&Connection) -> Outcome<T>) -> Result<T> {
        self.transact(TransactionBehavior::Immediate, queries)
    }

    /// A write of one statement. Returns how many rows it changed.
    pub(crate) fn execute(&self, sql: &str, parameters: impl Params) -> Result<usize> {
        self.write(|db| Ok(db.execute(sql, parameters)?))
    }

    fn transact<T>(
        &self,
        behaviour: TransactionBehavior,
        queries: impl FnOnce(&Connection) -> Outcome<T>,
    ) -> Result<T> {
        // A panic rolls its transaction back, so the connection is still sound.
        let mut connection = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(damage) = self.damage.get() {
            return Err(damage.clone());
        }
        let run = || -> Outcome<T> {
            let transaction = connection.transaction_with_behavior(behaviour)?;
            // A newer release may have migrated the folder since this process opened it.
            known_version(&transaction, &self.folder)?;
            let value = queries(&transaction)?;
            transaction.commit()?;
            Ok(value)
        };
        let fault = match run() {
            Err(fault) if fault.is_damage() => fault,
            outcome => return outcome.map_err(|fault| fault.explain(&self.folder)),
        };
        // From here on nothing is written, not even the log into the main file as the connection closes.
        let _ = connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true);
        Err(self.damage.get_or_init(|| fault.explain(&self.folder)).clone())
    }
}

pub fn open(folder: &Path) -> Result<Connection> {
    // Any other failure of this first look shows again below, or was only a write in progress.
    if let Err(Fault::Own(newer)) = look_without_touching(folder) {
        return Err(newer);
    }
    let unusable = |error| files::failure(folder, error);
    files::create_folder(folder).map_err(unusable)?;
    files::create_folder(&folder.join(crate::locks::FOLDER)).map_err(unusable)?;
    // The switch to WAL ignores the busy timeout, so processes take turns.
    let _turn = FileLock::wait(folder, OPENING)?;
    damage::check_files(folder).map_err(|fault| fault.explain(folder))?;
    // SQLite gives its other files this one's mode. An existing one is not opened here, because closing it would
    // drop the POSIX locks that SQLite holds on it.
    if !folder.join(FILE).exists() {
        files::open(&folder.join(FILE)).map_err(unusable)?;
    }
    connect(folder).map_err(|fault| fault.explain(folder))
}

/// An ordinary connection, even a read-only one, writes the WAL's index. An immutable one reads the main file alone.
fn look_without_touching(folder: &Path) -> Outcome<usize> {
    let path = folder.join(FILE);
    let escaped: String = path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02X}")).collect();
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    known_version(&Connection::open_with_flags(format!("file:{escaped}?immutable=1"), flags)?, folder)
}

fn connect(folder: &Path) -> Outcome<Connection> {
    let mut db = Connection::open(folder.join(FILE))?;
    db.busy_timeout(BUSY_TIMEOUT)?;
    // Refusing a damaged database, or a newer version that is still only in the WAL, must not fold the WAL in.
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    let version = known_version(&db, folder)?;
    damage::check_pages(&db, folder)?;
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
    db.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = FAST;",
    )?;
    if version < MIGRATIONS.len() {
        let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
        for migration in &MIGRATIONS[version..] {
            transaction.execute_batch(migration)?;
        }
        transaction.pragma_update(None, "user_version", MIGRATIONS.len() as u32)?;
        transaction.commit()?;
        // Puts the new version where an older release's first look finds it.
        db.execute_batch("PRAGMA wal_checkpoint(FULL)")?;
    }
    Ok(db)
}

fn known_version(db: &Connection, folder: &Path) -> Outcome<usize> {
    let version = db.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))? as usize;
    if version > MIGRATIONS.len() {
        let cause = format!(
            "A newer release of Slipway wrote this data folder: its format is {version}, and this release reads up to {}.",
            MIGRATIONS.len()
        );
        let remedy = "Upgrade Slipway, or set SLIPWAY_HOME to another folder. Nothing was changed.";
        return Err(Error::new(ErrorCode::NewerData, cause).about(folder.display()).remedy(remedy).into());
    }
    Ok(version)
}
