//! Locks are the system's file locks, so a process that dies frees them.
//!
//! A cluster's lock keeps a second planner or operation out, and is only ever taken, never looked at. Whether an
//! operation is alive is told by a second lock, the operation's own. So looking cannot get in the way of taking, and a
//! planner is never mistaken for the operation that died before it.

use std::{
    fs::{self, File, TryLockError},
    io::ErrorKind,
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use aws_lc_rs::digest::{SHA256, digest};
use slipway_model::{Error, ErrorCode, OperationId, Result, shell_word};

use crate::{Store, files};

pub const FOLDER: &str = "locks";

/// An operation's end is journalled a moment before its lock is freed, and whoever saw the end may be here already.
const PAUSES: u32 = 20;
const PAUSE: Duration = Duration::from_millis(25);

#[derive(Debug)]
pub struct FileLock(File);

/// The right to plan and change one cluster, until it is dropped.
#[derive(Debug)]
pub struct ClusterLock {
    _held: FileLock,
}

pub fn path(folder: &Path, name: &str) -> PathBuf {
    folder.join(FOLDER).join(format!("{name}.lock"))
}

fn operation_lock(id: OperationId) -> String {
    format!("operation-{id}")
}

impl FileLock {
    pub fn wait(folder: &Path, name: &str) -> Result<Self> {
        let file = files::open(&path(folder, name)).and_then(|file| file.lock().map(|()| file));
        file.map(Self).map_err(|error| files::failure(folder, error))
    }
}

impl Drop for FileLock {
    fn drop(&mut self) {
        // Closing is not enough while a child process that is being started shares the descriptor.
        let _ = self.0.unlock();
    }
}

impl Store {
    /// Also marks as interrupted any operation whose process has died.
    pub fn lock(&self, cluster_name: &str) -> Result<ClusterLock> {
        // A name is the user's text; its hash is a file name on every system.
        let name = format!("cluster-{}", hex::encode(&digest(&SHA256, cluster_name.as_bytes()).as_ref()[..16]));
        let unusable = |error| files::failure(&self.folder, error);
        let file = files::open(&path(&self.folder, &name)).map_err(unusable)?;
        for _ in 0..PAUSES {
            match file.try_lock() {
                Ok(()) => {
                    let lock = ClusterLock { _held: FileLock(file) };
                    self.mark_interrupted()?;
                    return Ok(lock);
                }
                Err(TryLockError::WouldBlock) => thread::sleep(PAUSE),
                Err(TryLockError::Error(error)) => return Err(unusable(error)),
            }
        }
        Err(Error::new(ErrorCode::Busy, "Another operation on this cluster is running or waiting for approval.")
            .about(cluster_name)
            .remedy(format!("Wait for it, or stop a running one with `slipway cancel {}`.", shell_word(cluster_name))))
    }

    pub(crate) fn hold_operation(&self, id: OperationId) -> Result<FileLock> {
        FileLock::wait(&self.folder, &operation_lock(id))
    }

    pub(crate) fn is_operation_held(&self, id: OperationId) -> Result<bool> {
        let file = match File::open(path(&self.folder, &operation_lock(id))) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(false),
            opened => opened.map_err(|error| files::failure(&self.folder, error))?,
        };
        // Shared, so that two who look do not take each other for the operation.
        match file.try_lock_shared() {
            Ok(()) => Ok(false),
            Err(TryLockError::WouldBlock) => Ok(true),
            Err(TryLockError::Error(error)) => Err(files::failure(&self.folder, error)),
        }
    }

    /// Only for an operation whose end is journalled. Its id is never used again, so a file that stays does no harm.
    pub(crate) fn remove_operation_lock(&self, id: OperationId) {
        let _ = fs::remove_file(path(&self.folder, &operation_lock(id)));
    }
}
