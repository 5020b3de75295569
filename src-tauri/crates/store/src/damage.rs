//! Finds damage before anything is written. SQLite would start an emptied database afresh, and silently drop what
//! follows a bad frame of its write-ahead log.

use std::{fmt, fs, io, path::Path};

use rusqlite::Connection;
use slipway_model::{Error, ErrorCode};

use crate::{
    database::{FILE, OPENING, Outcome},
    files, locks, wal,
};

pub fn report(folder: &Path, how: impl fmt::Display) -> Error {
    Error::new(ErrorCode::Storage, format!("The database is damaged: {how}."))
        .about(folder.join(FILE).display())
        .remedy("Slipway leaves it as it is. Restore the data folder from a backup, or set SLIPWAY_HOME to a new one.")
}

/// Opens only the log: closing the database's own file would drop the POSIX locks that SQLite holds on it.
pub fn check_files(folder: &Path) -> Outcome<()> {
    let read_log = || match fs::read(folder.join(format!("{FILE}-wal"))) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        read => read.map_err(|error| files::failure(folder, error)),
    };
    let log = read_log()?;
    let how = match fs::metadata(folder.join(FILE)).map(|file| file.len()) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(files::failure(folder, error).into()),
        Err(_) if !log.is_empty() => "its file is missing, and only its write-ahead log is left",
        Ok(0) if !log.is_empty() || has_been_used(folder) => "its file is empty, though the folder has been in use",
        Ok(length) if !length.is_multiple_of(wal::SMALLEST_PAGE.into()) => "its file ends in the middle of a page",
        // Another process may have been writing the log as it was read.
        _ if wal::has_lost_commits(&log) && read_log()? == log => "part of its write-ahead log cannot be read",
        _ => return Ok(()),
    };
    Err(report(folder, how).into())
}

/// A first start that was killed leaves an empty file too, but neither a log of its own nor another lock.
fn has_been_used(folder: &Path) -> bool {
    let mut held = fs::read_dir(folder.join(locks::FOLDER)).into_iter().flatten().flatten();
    folder.join("logs").exists() || held.any(|lock| lock.path() != locks::path(folder, OPENING))
}

/// A query notices only the pages that it reads, so a write could otherwise go ahead beside a damaged one.
pub fn check_pages(db: &Connection, folder: &Path) -> Outcome<()> {
    let verdict: String = db.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
    if verdict == "ok" { Ok(()) } else { Err(report(folder, verdict.lines().last().unwrap_or_default()).into()) }
}
