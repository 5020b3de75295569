//! Opens a bundle, and reads its parts where they lie.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{self, BufReader, Read, Seek, SeekFrom, Take},
    path::{Path, PathBuf},
};

use aws_lc_rs::digest::{Context, SHA256};
use serde::Deserialize;
use slipway_model::{BundleSummary, Error, ErrorCode, Result, is_sha256};

use crate::{BLOCK, ENDING, MANIFEST, Manifest, PARTS, manifest::FORMAT};

const LACKS: &str = "The bundle does not have";
const MOST_PARTS: usize = 100_000;
const MAX_MANIFEST_BYTES: u64 = 16 << 20;

#[derive(Clone, Copy, Debug)]
struct Place {
    start: u64,
    size: u64,
}

#[derive(Debug)]
pub struct Bundle {
    pub manifest: Manifest,
    path: PathBuf,
    bytes: u64,
    fingerprint: String,
    places: BTreeMap<String, Place>,
}

/// Reading it to its end fails unless it has the checksum that is its name.
pub struct Part {
    bytes: Take<File>,
    sum: Context,
    name: String,
}

impl Read for Part {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.bytes.read(buffer)?;
        self.sum.update(&buffer[..read]);
        if read == 0 && !buffer.is_empty() && hex::encode(self.sum.clone().finish()) != self.name {
            return Err(io::Error::other(format!("the bundle's part {:.12} does not match its checksum", self.name)));
        }
        Ok(read)
    }
}

impl Bundle {
    /// Checks its structure and its manifest, which is quick at any size. [`Self::verify`] reads all the rest.
    pub fn open(path: &Path) -> Result<Self> {
        let unreadable = |error: io::Error| {
            Error::bad_input(format!("The bundle cannot be read: {error}."))
                .about(path.display())
                .remedy("Check its path. `slipway bundle PROFILE --to FILE` makes one.")
        };
        let found = path.metadata().map_err(unreadable)?;
        let (manifest, fingerprint, places) = Default::default();
        let mut bundle = Self { manifest, path: path.into(), bytes: found.len(), fingerprint, places };
        if !found.is_file() {
            return Err(bundle.damaged("it is not a file"));
        }
        bundle.find_parts(File::open(path).map_err(unreadable)?).map_err(|why| bundle.damaged(why))?;
        bundle.manifest = bundle.read_manifest()?;
        Ok(bundle)
    }

    fn find_parts(&mut self, file: File) -> Result<(), &'static str> {
        const UNREADABLE: &str = "its list of parts cannot be read";
        let mut archive = tar::Archive::new(file);
        // Raw, so that a long name or a sparse file is an entry to refuse, and not something to read into memory.
        for entry in archive.entries_with_seek().map_err(|_| UNREADABLE)?.raw(true) {
            let entry = entry.map_err(|_| UNREADABLE)?;
            let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            let is_regular = entry.header().entry_type().is_file();
            let name = path.strip_prefix(PARTS).or(path.strip_prefix(MANIFEST));
            let name = name.filter(|name| is_regular && is_sha256(name) && self.fingerprint.is_empty());
            let name = name.ok_or("it has an entry that no bundle has")?;
            let place = Place { start: entry.raw_file_position(), size: entry.size() };
            if place.size > self.bytes.saturating_sub(place.start) {
                break;
            }
            if self.places.insert(name.into(), place).is_some() || self.places.len() > MOST_PARTS {
                return Err("it has a part twice, or too many");
            }
            if path.starts_with(MANIFEST) {
                self.fingerprint = name.into();
            }
        }
        let last = self.places.get(&self.fingerprint);
        match last.map(|last| last.start + last.size.next_multiple_of(BLOCK) + ENDING) {
            Some(end) if end == self.bytes => Ok(()),
            Some(end) if end < self.bytes => Err("it goes on past its end"),
            _ => Err("it is cut short"),
        }
    }

    fn read_manifest(&self) -> Result<Manifest> {
        #[derive(Deserialize)]
        struct Stamp {
            format: u64,
        }
        #[derive(Deserialize)]
        struct Whole {
            holds: Manifest,
        }
        let text = self.read(&self.fingerprint, MAX_MANIFEST_BYTES)?;
        if serde_json::from_slice::<Stamp>(&text).is_ok_and(|stamp| stamp.format > FORMAT) {
            return Err(Error::new(ErrorCode::Unsupported, "A newer release of Slipway made this bundle.")
                .about(self.path.display())
                .remedy("Use that release here too."));
        }
        let manifest = serde_json::from_slice::<Whole>(&text).ok().map(|whole| whole.holds).filter(Manifest::is_sound);
        let manifest = manifest.ok_or_else(|| self.damaged("its manifest is not valid"))?;
        if !manifest.parts().all(|part| self.places.contains_key(part)) {
            return Err(self.damaged("a part is missing"));
        }
        Ok(manifest)
    }

    pub fn verify(&self) -> Result<()> {
        for name in self.places.keys() {
            let mut part = BufReader::with_capacity(1 << 20, self.part(name)?);
            io::copy(&mut part, &mut io::sink()).map_err(|error| self.damaged(error))?;
        }
        Ok(())
    }

    fn place(&self, part: &str) -> Result<Place> {
        self.places.get(part).copied().ok_or_else(|| self.damaged("a part is missing"))
    }

    pub fn size(&self, part: &str) -> Result<u64> {
        self.place(part).map(|place| place.size)
    }

    pub fn part(&self, name: &str) -> Result<Part> {
        let Place { start, size } = self.place(name)?;
        let mut file = File::open(&self.path).map_err(|error| self.damaged(error))?;
        file.seek(SeekFrom::Start(start)).map_err(|error| self.damaged(error))?;
        Ok(Part { bytes: file.take(size), sum: Context::new(&SHA256), name: name.into() })
    }

    pub fn read(&self, part: &str, most_bytes: u64) -> Result<Vec<u8>> {
        if self.size(part)? > most_bytes {
            return Err(self.damaged(format!("a part is over {} MiB", most_bytes >> 20)));
        }
        let mut bytes = Vec::new();
        self.part(part)?.read_to_end(&mut bytes).map_err(|error| self.damaged(error))?;
        Ok(bytes)
    }

    /// The part that came from this address.
    pub fn file(&self, address: &str) -> Result<&str> {
        self.manifest.files.get(address).map(String::as_str).ok_or_else(|| self.lacks(address))
    }

    pub fn lacks(&self, what: &str) -> Error {
        Error::bad_input(format!("{LACKS} {what}."))
            .about(self.path.display())
            .remedy("Make it again from the profile as it is now, with `slipway bundle`.")
    }

    /// Whether it came from [`Self::lacks`].
    pub fn is_lack(error: &Error) -> bool {
        error.cause.contains(LACKS)
    }

    fn damaged(&self, why: impl std::fmt::Display) -> Error {
        Error::bad_input(format!("This is not a sound bundle: {why}."))
            .about(self.path.display())
            .remedy("Copy it again, or make another with `slipway bundle`.")
    }

    pub fn summary(&self) -> BundleSummary {
        let manifest = &self.manifest;
        BundleSummary {
            path: self.path.display().to_string(),
            profile: manifest.profile.clone(),
            made_at: manifest.made_at,
            bytes: self.bytes,
            fingerprint: self.fingerprint.clone(),
            kubernetes: manifest.releases.keys().map(ToString::to_string).collect(),
            architectures: manifest.architectures.iter().copied().collect(),
            files: manifest.files.keys().cloned().collect(),
            images: manifest.images.keys().cloned().collect(),
            packages: manifest.packages.keys().cloned().collect(),
            warnings: Vec::new(),
        }
    }
}
