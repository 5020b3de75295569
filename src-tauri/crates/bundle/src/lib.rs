//! A bundle: one verified file with all that a cluster would download.
//!
//! It is a plain tar of `parts/SHA256`, and last `manifest/SHA256`, which says what each part is. It is never unpacked:
//! a part is read where it lies, and held against its name. `writer` makes one, `packer` and `registry` fill it from the
//! internet, and `reader` opens it.

mod manifest;
mod packer;
mod reader;
mod registry;
mod writer;

pub use manifest::{Image, Manifest, Runtime, is_package_file};
pub use packer::Packer;
pub use reader::{Bundle, Part};
pub use writer::Writer;

const PARTS: &str = "parts/";
const MANIFEST: &str = "manifest/";
const BLOCK: u64 = 512;
/// The two empty blocks that end a tar.
const ENDING: u64 = 2 * BLOCK;
