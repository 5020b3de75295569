//! Folders and files that only their owner can read. On Windows they inherit that from the user's profile.

use std::{
    fmt,
    fs::{self, File, OpenOptions},
    io,
    path::Path,
};

use slipway_model::{Error, ErrorCode};

pub fn failure(path: &Path, cause: impl fmt::Display) -> Error {
    Error::new(ErrorCode::Storage, format!("The data folder cannot be used: {cause}.")).about(path.display()).remedy(
        "Check that it is a folder you may write to and that its disk has room, or set SLIPWAY_HOME to another.",
    )
}

pub fn create_folder(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)?;
    // A folder that holds other things already, such as a home folder, keeps the mode that its owner gave it.
    #[cfg(unix)]
    if fs::read_dir(path)?.next().is_none() {
        use std::os::unix::fs::PermissionsExt;
        match fs::set_permissions(path, fs::Permissions::from_mode(0o700)) {
            // Another user owns it, as with a mounted volume. The files in it are private all the same.
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {}
            outcome => outcome?,
        }
    }
    Ok(())
}

/// Opens a file, creating it if need be. Its content is kept.
pub fn open(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).write(true).create(true).truncate(false).open(path)
}
