//! The OCI image layout in a tar file, with the `manifest.json` of Docker's older format beside it.

use std::{
    collections::BTreeSet,
    fs::File,
    io::{self, BufWriter, Read, Seek, Write},
    path::Path,
};

use aws_lc_rs::digest::{Context, SHA256, digest};
use flate2::{Compression, write::GzEncoder};
use serde_json::{Value, json};
use tar::{Archive, Builder, EntryType, Header};

use super::{
    Image, PROGRAM, REPOSITORY,
    files::{Files, LIBRARIES},
};
use crate::{USER, json::text};

const OCI: &str = "application/vnd.oci.image";
const INDEX: &str = "index.json";
/// The annotation by which containerd names what it imports.
const NAME: &str = "io.containerd.image.name";
const LARGEST_INDEX: u64 = 1 << 16;
/// The image is packed while a user waits, and higher levels save little.
const GZIP_LEVEL: u32 = 3;

/// Passes bytes on, and keeps their SHA-256.
pub struct Digesting<'a> {
    to: Box<dyn Write + 'a>,
    sum: Context,
}

impl<'a> Digesting<'a> {
    pub fn new(to: Box<dyn Write + 'a>) -> Self {
        Self { to, sum: Context::new(&SHA256) }
    }

    pub fn hex(self) -> String {
        hex::encode(self.sum.finish())
    }
}

impl Write for Digesting<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.to.write(bytes)?;
        self.sum.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.to.flush()
    }
}

type Tar<'a> = Builder<&'a mut dyn Write>;

pub fn write(image: &Image, files: &Files, to: File) -> io::Result<()> {
    let mut layer = tempfile::tempfile()?;
    let (unpacked_sum, layer_sum) = write_layer(files, &mut layer)?;
    let layer_size = layer.stream_position()?;
    layer.rewind()?;

    let run = json!({
        "Entrypoint": [PROGRAM],
        "User": format!("{USER}:{USER}"),
        "Env": [format!("LD_LIBRARY_PATH={LIBRARIES}")],
    });
    let rootfs = json!({"type": "layers", "diff_ids": [format!("sha256:{unpacked_sum}")]});
    let config =
        json!({"architecture": image.architecture, "os": "linux", "config": run, "rootfs": rootfs}).to_string();
    let manifest = json!({
        "schemaVersion": 2,
        "mediaType": format!("{OCI}.manifest.v1+json"),
        "config": descriptor("config.v1+json", &sum_of(&config), config.len() as u64),
        "layers": [descriptor("layer.v1.tar+gzip", &layer_sum, layer_size)],
    })
    .to_string();
    let mut entry = descriptor("manifest.v1+json", &sum_of(&manifest), manifest.len() as u64);
    let tag = image.reference.rsplit(':').next();
    entry["annotations"] = json!({NAME: image.reference, "org.opencontainers.image.ref.name": tag});
    entry["platform"] = json!({"architecture": image.architecture, "os": "linux"});
    let index = json!({"schemaVersion": 2, "mediaType": format!("{OCI}.index.v1+json"), "manifests": [entry]});
    let docker =
        json!([{"Config": blob(&sum_of(&config)), "RepoTags": [image.reference], "Layers": [blob(&layer_sum)]}]);

    let mut to = BufWriter::new(to);
    let mut tar: Tar = Builder::new(&mut to);
    for (path, contents) in [
        ("oci-layout".to_owned(), json!({"imageLayoutVersion": "1.0.0"}).to_string()),
        (INDEX.to_owned(), index.to_string()),
        ("manifest.json".to_owned(), docker.to_string()),
        (blob(&sum_of(&manifest)), manifest),
        (blob(&sum_of(&config)), config),
    ] {
        append(&mut tar, EntryType::Regular, 0o644, &path, contents.len() as u64, &mut contents.as_bytes())?;
    }
    append(&mut tar, EntryType::Regular, 0o644, &blob(&layer_sum), layer_size, &mut layer)?;
    tar.into_inner()?.flush()
}

/// Returns its digests before and after compression.
fn write_layer(files: &Files, to: &mut File) -> io::Result<(String, String)> {
    let mut packed = Digesting::new(Box::new(to));
    let mut gzip = GzEncoder::new(&mut packed, Compression::new(GZIP_LEVEL));
    let mut unpacked = Digesting::new(Box::new(&mut gzip));
    let mut tar: Tar = Builder::new(&mut unpacked);
    let folders: BTreeSet<&str> =
        files.keys().flat_map(|path| path.match_indices('/').skip(1).map(move |(at, _)| &path[..at])).collect();
    for folder in folders {
        append(&mut tar, EntryType::Directory, 0o755, folder, 0, &mut io::empty())?;
    }
    for (path, elf) in files {
        append(&mut tar, EntryType::Regular, 0o755, path, elf.length, &mut elf.contents()?)?;
    }
    tar.into_inner()?;
    let unpacked_sum = unpacked.hex();
    gzip.finish()?;
    Ok((unpacked_sum, packed.hex()))
}

/// With no time and no owner but root, so that the bytes do not depend on who packs, or when.
fn append(tar: &mut Tar, kind: EntryType, mode: u32, path: &str, size: u64, contents: &mut dyn Read) -> io::Result<()> {
    let mut header = Header::new_gnu();
    header.set_entry_type(kind);
    header.set_mode(mode);
    header.set_size(size);
    header.set_uid(0);
    header.set_gid(0);
    header.set_mtime(0);
    tar.append_data(&mut header, path.trim_start_matches('/'), contents)
}

fn sum_of(contents: &str) -> String {
    hex::encode(digest(&SHA256, contents.as_bytes()))
}

fn blob(sum: &str) -> String {
    format!("blobs/sha256/{sum}")
}

fn descriptor(kind: &str, sum: &str, size: u64) -> Value {
    json!({"mediaType": format!("{OCI}.{kind}"), "digest": format!("sha256:{sum}"), "size": size})
}

/// The reference and architecture of an archive that [`write`] made.
pub fn describe(path: &Path) -> Option<(String, String)> {
    let mut archive = Archive::new(File::open(path).ok()?);
    let mut entries = archive.entries_with_seek().ok()?.map_while(Result::ok);
    let mut index = String::new();
    entries
        .find(|entry| *entry.path_bytes() == *INDEX.as_bytes())?
        .take(LARGEST_INDEX)
        .read_to_string(&mut index)
        .ok()?;
    let index: Value = serde_json::from_str(&index).ok()?;
    let entry = &index["manifests"][0];
    let reference = text(&entry["annotations"][NAME]);
    // The reference ends up in a command on a node.
    let tag = reference.strip_prefix(REPOSITORY)?.strip_prefix(':')?;
    let is_ours = !tag.is_empty() && tag.chars().all(|digit| digit.is_ascii_hexdigit());
    is_ours.then(|| (reference.to_owned(), text(&entry["platform"]["architecture"]).to_owned()))
}
