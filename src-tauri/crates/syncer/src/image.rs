//! The syncer's image: `slipway` and the libraries that it loads, as an OCI archive. Making it needs no Docker.

use std::path::{Path, PathBuf};

use serde::Serialize;
use slipway_model::Result;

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
    pub fn find(_architecture: &str, _data_folder: &Path) -> Result<Option<Self>> {
        Ok(None)
    }

    /// Of the `slipway` that is this program, or lies beside it. Only one for Linux will do. It blocks.
    pub fn own() -> Result<Self> {
        Err(crate::unavailable())
    }

    /// The same files give the same bytes. It blocks.
    pub fn write(&self, _to: &Path) -> Result<()> {
        Err(crate::unavailable())
    }
}
