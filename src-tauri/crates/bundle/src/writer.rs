//! Writes a bundle a part at a time, beside its place, which it takes only once it is whole.

use std::{
    collections::HashSet,
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use aws_lc_rs::digest::{Context, SHA256};
use serde_json::json;
use slipway_model::{Error, ErrorCode, Result};
use tar::{EntryType, Header};
use tempfile::{NamedTempFile, TempPath};

use crate::{BLOCK, Bundle, ENDING, MANIFEST, Manifest, PARTS, manifest::FORMAT};

pub struct Writer {
    file: NamedTempFile,
    to: PathBuf,
    /// Of the last part that was kept. What lies beyond is written over.
    end: u64,
    held: HashSet<String>,
}

/// A part that is being written. Unless it is kept, it leaves no trace.
pub(crate) struct Draft<'a> {
    writer: &'a mut Writer,
    sum: Context,
    size: u64,
}

fn unwritable(path: &Path, error: &io::Error) -> Error {
    Error::new(ErrorCode::Storage, format!("It cannot be written: {error}."))
        .about(path.display())
        .remedy("Check that its folder is there, is yours and has room.")
}

impl Writer {
    /// It replaces nothing but another bundle.
    pub fn create(to: &Path) -> Result<Self> {
        if to.metadata().is_ok_and(|found| found.len() > 0 || !found.is_file()) && Bundle::open(to).is_err() {
            return Err(Error::bad_input("It exists already, and is not a sound bundle.")
                .about(to.display())
                .remedy("Choose another path, or delete it first."));
        }
        let file = std::path::absolute(to)
            .and_then(|full| tempfile::Builder::new().prefix(".slipway-bundle-").tempfile_in(full.with_file_name("")));
        let file = file.map_err(|error| unwritable(to, &error))?;
        Ok(Self { file, to: to.into(), end: 0, held: HashSet::new() })
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.end
    }

    pub(crate) fn has(&self, part: &str) -> bool {
        self.held.contains(part)
    }

    pub(crate) fn draft(&mut self) -> Result<Draft<'_>> {
        // Its header is written last, when its size and checksum are known.
        self.file.seek(SeekFrom::Start(self.end + BLOCK)).map_err(|error| unwritable(&self.to, &error))?;
        Ok(Draft { writer: self, sum: Context::new(&SHA256), size: 0 })
    }

    /// Returns the part's name. `source` says what `from` is, should it fail.
    pub fn add(&mut self, mut from: impl Read, source: &str) -> Result<String> {
        let unreadable = |error: io::Error| {
            Error::bad_input(format!("It cannot be read: {error}.")).about(source).remedy("Check the file.")
        };
        let (mut draft, mut piece) = (self.draft()?, vec![0; 1 << 16]);
        loop {
            match from.read(&mut piece).map_err(unreadable)? {
                0 => return draft.keep(PARTS),
                read => draft.write(&piece[..read])?,
            }
        }
    }

    /// Only the reading is left to another thread, so dropping this removes the file at once and replaces nothing.
    pub async fn finish(mut self, manifest: &Manifest) -> Result<Bundle> {
        let mut draft = self.draft()?;
        draft.write(json!({"format": FORMAT, "holds": manifest}).to_string().as_bytes())?;
        draft.keep(MANIFEST)?;
        let Self { file, to, end, .. } = self;
        let (file, path) = file.into_parts();
        file.set_len(end).and_then(|()| file.set_len(end + ENDING)).map_err(|error| unwritable(&to, &error))?;
        let (written, subject) = (path.to_path_buf(), to.clone());
        tokio::task::spawn_blocking(move || read_back(file, &written, &subject)).await.map_err(Error::internal)??;
        put_in_place(path, &to)
    }
}

/// So that one that Slipway would refuse never replaces a good one.
fn read_back(file: File, path: &Path, to: &Path) -> Result<()> {
    file.sync_all().map_err(|error| unwritable(to, &error))?;
    drop(file);
    Bundle::open(path).and_then(|written| written.verify()).map_err(|error| error.about(to.display()))
}

fn put_in_place(path: TempPath, to: &Path) -> Result<Bundle> {
    path.persist(to).map_err(|failed| unwritable(to, &failed.error))?;
    Bundle::open(to)
}

impl Draft<'_> {
    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.sum.update(bytes);
        self.size += bytes.len() as u64;
        self.writer.file.write_all(bytes).map_err(|error| unwritable(&self.writer.to, &error))
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn checksum(&self) -> String {
        hex::encode(self.sum.clone().finish())
    }

    pub fn keep(self, folder: &str) -> Result<String> {
        let (name, padded) = (self.checksum(), self.size.next_multiple_of(BLOCK));
        let Self { writer, size, .. } = self;
        if writer.has(&name) {
            return Ok(name);
        }
        let mut header = Header::new_gnu();
        header.set_path(format!("{folder}{name}")).map_err(Error::internal)?;
        header.set_entry_type(EntryType::Regular);
        header.set_mode(0o644);
        header.set_uid(0);
        header.set_gid(0);
        header.set_size(size);
        header.set_cksum();
        let (file, start) = (&mut writer.file, writer.end);
        file.write_all(&vec![0; (padded - size) as usize])
            .and_then(|()| file.seek(SeekFrom::Start(start)))
            .and_then(|_| file.write_all(header.as_bytes()))
            .map_err(|error| unwritable(&writer.to, &error))?;
        writer.end += BLOCK + padded;
        writer.held.insert(name.clone());
        Ok(name)
    }
}
