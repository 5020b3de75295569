//! The syncer's image: `slipway` and the libraries that it loads, as an OCI archive. Making it needs no Docker.

mod archive;
mod elf;
mod files;

use std::{
    env, fs, io,
    path::{Path, PathBuf},
};

use serde::Serialize;
use slipway_model::{Error, ErrorCode, Result};

/// No registry answers for it, so an image of this name is on a node or nowhere.
pub const REPOSITORY: &str = "slipway.invalid/syncer";
/// The image's entry point.
pub const PROGRAM: &str = "/usr/bin/slipway";

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Image {
    /// [`REPOSITORY`] with a tag that is a digest of its files. `ctr images import` gives it this name.
    pub reference: String,
    /// As a node's `kubernetes.io/arch`.
    pub architecture: String,
    #[serde(skip)]
    pub source: Source,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    Archive(PathBuf),
    /// The `slipway` to pack.
    Program(PathBuf),
}

impl Image {
    /// `slipway-syncer-ARCHITECTURE.tar` in the data folder or beside this program, or else [`Image::own`] if it fits.
    /// It blocks, and writes nothing.
    pub fn find(architecture: &str, data_folder: &Path) -> Result<Option<Self>> {
        let name = format!("slipway-syncer-{architecture}.tar");
        for path in [Some(data_folder.join(&name)), beside_this_program(&name)].into_iter().flatten() {
            if path.is_file() {
                return Self::in_archive(path, architecture).map(Some);
            }
        }
        if architecture != own_architecture() {
            return Ok(None);
        }
        Ok(Self::own().inspect_err(|error| tracing::info!(%error, "the syncer's image cannot be made here")).ok())
    }

    /// Of the `slipway` that is this program, or lies beside it. Only one for Linux will do. It blocks.
    pub fn own() -> Result<Self> {
        let Some(program) = beside_this_program("slipway").filter(|path| cfg!(target_os = "linux") && path.is_file())
        else {
            return Err(Error::new(ErrorCode::Unsupported, "The syncer's image is made of `slipway` for Linux.")
                .remedy("Run `slipway sync --write-image FILE` on Linux, or take the archive from a release."));
        };
        let tag =
            files::of(&program).and_then(|files| files::tag(&files)).map_err(|error| unpackable(&program, &error))?;
        let (reference, architecture) = (format!("{REPOSITORY}:{tag}"), own_architecture().to_owned());
        Ok(Self { reference, architecture, source: Source::Program(program) })
    }

    /// The same files give the same bytes. It blocks.
    pub fn write(&self, to: &Path) -> Result<()> {
        let written = match &self.source {
            Source::Archive(path) => fs::copy(path, to).map(drop),
            Source::Program(program) => {
                let files = files::of(program).map_err(|error| unpackable(program, &error))?;
                fs::File::create(to).and_then(|file| archive::write(self, &files, file))
            }
        };
        written.map_err(|error| {
            Error::new(ErrorCode::Storage, format!("The image cannot be written: {error}."))
                .about(to.display())
                .remedy("Check that the folder exists, is yours to write in, and has room.")
        })
    }

    fn in_archive(path: PathBuf, architecture: &str) -> Result<Self> {
        let cause = match archive::describe(&path) {
            Some((reference, found)) if found == architecture => {
                return Ok(Self { reference, architecture: found, source: Source::Archive(path) });
            }
            Some((_, found)) => format!("Its image is for {found:?}, and not for {architecture}."),
            None => "It is not an archive of the syncer's image.".to_owned(),
        };
        Err(Error::bad_input(cause)
            .about(path.display())
            .remedy("Remove it, or replace it with one from `slipway sync --write-image`."))
    }
}

fn beside_this_program(name: &str) -> Option<PathBuf> {
    Some(env::current_exe().ok()?.with_file_name(name))
}

fn own_architecture() -> &'static str {
    match env::consts::ARCH {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        other => other,
    }
}

fn unpackable(program: &Path, error: &io::Error) -> Error {
    Error::new(ErrorCode::Unsupported, format!("It cannot be packed as an image: {error}."))
        .about(program.display())
        .remedy("Take the image's archive from a release.")
}
