//! A backup's file: an age key, sealed with the passphrase and armoured; then a gzipped tar, encrypted to that key.
//!
//! So a machine can write backups knowing only the public half, and `age` and `tar` can open them without Slipway.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{self, BufRead, BufReader, Read, Write},
    iter,
    path::{Path, PathBuf},
};

use age::{Decryptor, Encryptor, scrypt, secrecy::ExposeSecret, stream::StreamWriter, x25519};
use aws_lc_rs::digest;
use serde::{Deserialize, Serialize};
use slipway_model::{BackupSummary, Error, ErrorCode, Millis, Profile, Result, Secret, Version};
use tempfile::NamedTempFile;

use crate::{Context, Passphrases};

const FORMAT: u32 = 1;
const KEY_BEGINS: &str = "-----BEGIN AGE ENCRYPTED FILE-----";
const KEY_ENDS: &str = "-----END AGE ENCRYPTED FILE-----";
const MAX_KEY_BYTES: u64 = 4096;
/// For the manifest, which holds a profile, and for each file of the PKI.
const MAX_PART_BYTES: u64 = 8 << 20;
/// etcd advises against more than 8 GiB.
const MAX_ARCHIVE_BYTES: u64 = 64 << 30;
/// scrypt's cost as a power of two: age's own default, which takes 256 MiB.
const WORK: u8 = 18;
const MAX_WORK: u8 = 20;
/// Below `pki/`.
pub const AUTHORITIES: [&str; 8] =
    ["ca.crt", "ca.key", "etcd/ca.crt", "etcd/ca.key", "front-proxy-ca.crt", "front-proxy-ca.key", "sa.key", "sa.pub"];

/// All that writing a backup needs. Nothing in it opens one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Key {
    pub recipient: String,
    pub sealed: String,
}

#[expect(deprecated, reason = "post-quantum keys need age 1.3, which the machines' distributions do not have")]
impl Key {
    pub fn generate(passphrase: &Secret) -> Result<Self> {
        let identity = x25519::Identity::generate();
        let mut lock = scrypt::Recipient::new(passphrase.expose().into());
        lock.set_work_factor(WORK);
        let sealed = age::encrypt_and_armor(&lock, identity.to_string().expose_secret().as_bytes());
        Ok(Self { recipient: identity.to_public().to_string(), sealed: sealed.map_err(Error::internal)? })
    }

    /// Takes the archive, and must be finished.
    pub fn encrypt<W: Write>(&self, mut output: W) -> io::Result<StreamWriter<W>> {
        let recipient: x25519::Recipient = self.recipient.parse().map_err(io::Error::other)?;
        output.write_all(self.sealed.as_bytes())?;
        Encryptor::with_recipients(iter::once(&recipient as _)).map_err(io::Error::other)?.wrap_output(output)
    }
}

/// `backup.json`.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Manifest {
    pub cluster_id: String,
    pub cluster: String,
    pub taken_at: Millis,
    pub kubernetes: Version,
    pub etcd: String,
    /// The backend's own.
    pub settled: serde_json::Value,
    pub profile: Option<Profile>,
}

/// A file that was read to its end, and found whole.
pub struct Backup {
    pub manifest: Manifest,
    /// PEM, by the names in [`AUTHORITIES`].
    pub authorities: BTreeMap<String, Secret>,
    snapshot_bytes: u64,
    path: PathBuf,
    identity: x25519::Identity,
}

fn damaged(path: &Path, detail: impl std::fmt::Display) -> Error {
    Error::bad_input(format!("The backup is cut short or damaged: {detail}."))
        .about(path.display())
        .remedy("Copy it again from where it was made, or use another.")
}

fn not_a_backup(path: &Path) -> Error {
    Error::bad_input("This is not a backup of Slipway's.")
        .about(path.display())
        .remedy("Give a file that `slipway backup` or a schedule wrote.")
}

pub fn unwritable(path: &Path, error: impl std::fmt::Display) -> Error {
    Error::new(ErrorCode::Storage, format!("The file cannot be written: {error}."))
        .about(path.display())
        .remedy("Choose a folder that exists, that you may write to, and that has room.")
}

/// The sealed key, and the file from there on.
fn split(path: &Path) -> Result<(String, BufReader<File>)> {
    let unreadable = |error| Error::bad_input(format!("The file cannot be read: {error}.")).about(path.display());
    let mut file = BufReader::new(slipway_model::input::open_regular(path).map_err(unreadable)?);
    if !file.fill_buf().map_err(unreadable)?.starts_with(KEY_BEGINS.as_bytes()) {
        return Err(not_a_backup(path));
    }
    let (mut sealed, mut head) = (String::new(), (&mut file).take(MAX_KEY_BYTES));
    while !sealed.trim_end().ends_with(KEY_ENDS) {
        if head.read_line(&mut sealed).map_err(|error| damaged(path, error))? == 0 {
            return Err(damaged(path, "its key has no end"));
        }
    }
    Ok((sealed, file))
}

/// Where to write, until the whole is known to be good. Only an earlier backup may be replaced.
pub fn draft_beside(path: &Path) -> Result<NamedTempFile> {
    if path.metadata().is_ok_and(|found| found.len() > 0 || !found.is_file()) && split(path).is_err() {
        let cause = "Something that is not a backup is there already.";
        return Err(Error::bad_input(cause).about(path.display()).remedy("Name a new file."));
    }
    let folder =
        path.parent().filter(|_| path.is_absolute()).ok_or_else(|| unwritable(path, "its path is not a full one"))?;
    NamedTempFile::with_prefix_in(".slipway-", folder).map_err(|error| unwritable(path, error.kind()))
}

pub fn keep(draft: NamedTempFile, path: &Path) -> Result<()> {
    draft.as_file().sync_all().map_err(|error| unwritable(path, error))?;
    draft.persist(path).map(drop).map_err(|error| unwritable(path, error.error))
}

impl Context {
    pub async fn open_backup(&self, path: &str) -> Result<Backup> {
        let (passphrases, path) = (self.passphrases.clone(), path.to_owned());
        let open = move || Backup::ask_and_open(Path::new(&path), &passphrases);
        tokio::task::spawn_blocking(open).await.map_err(Error::internal)?
    }
}

impl Backup {
    fn ask_and_open(path: &Path, passphrases: &Passphrases) -> Result<Self> {
        split(path)?;
        passphrases.open(&path.to_string_lossy(), |passphrase| Self::open(path, passphrase))
    }

    /// `None` if the passphrase is wrong.
    pub fn open(path: &Path, passphrase: &Secret) -> Result<Option<Self>> {
        let mut key = scrypt::Identity::new(passphrase.expose().into());
        key.set_max_work_factor(MAX_WORK);
        let identity = match age::decrypt(&key, split(path)?.0.as_bytes()) {
            Ok(text) => Secret::new(String::from_utf8_lossy(&text)),
            Err(age::DecryptError::DecryptionFailed) => return Ok(None),
            Err(error) => return Err(damaged(path, error)),
        };
        let identity: x25519::Identity = identity.expose().trim().parse().map_err(|_| not_a_backup(path))?;
        let (mut parts, snapshot_bytes) =
            read_parts(decrypt(path, &identity)?).map_err(|error| damaged(path, error))?;
        let mut take = |name: &str| parts.remove(name).ok_or_else(|| damaged(path, format!("it has no {name}")));
        let manifest: serde_json::Value =
            serde_json::from_str(take("backup.json")?.expose()).map_err(|error| damaged(path, error))?;
        if manifest["format"] != FORMAT {
            let cause = "A newer release of Slipway made this backup.";
            return Err(Error::new(ErrorCode::NewerData, cause).about(path.display()).remedy("Use that release."));
        }
        let authorities = AUTHORITIES.iter().map(|name| Ok((name.to_string(), take(&format!("pki/{name}"))?)));
        Ok(Some(Self {
            authorities: authorities.collect::<Result<_>>()?,
            manifest: serde_json::from_value(manifest).map_err(|error| damaged(path, error))?,
            snapshot_bytes,
            path: path.into(),
            identity,
        }))
    }

    /// The gzipped tar.
    pub fn archive(&self) -> Result<impl Read + Send + use<>> {
        decrypt(&self.path, &self.identity)
    }

    pub fn summary(&self) -> BackupSummary {
        let Manifest { cluster, taken_at, kubernetes, profile, .. } = self.manifest.clone();
        BackupSummary { cluster, taken_at, kubernetes: kubernetes.to_string(), bytes: self.snapshot_bytes, profile }
    }
}

fn decrypt(path: &Path, identity: &x25519::Identity) -> Result<impl Read + Send + use<>> {
    let decryptor = Decryptor::new_buffered(split(path)?.1);
    decryptor.and_then(|decryptor| decryptor.decrypt(iter::once(identity as _))).map_err(|error| damaged(path, error))
}

/// The small files by name, and the size of the snapshot, which is checked as it passes.
fn read_parts(archive: impl Read) -> io::Result<(BTreeMap<String, Secret>, u64)> {
    let mut archive = tar::Archive::new(flate2::read::MultiGzDecoder::new(archive).take(MAX_ARCHIVE_BYTES));
    let (mut parts, mut snapshot_bytes) = (BTreeMap::new(), None);
    for entry in archive.entries()? {
        let entry = entry?;
        let (name, size) = (entry.path()?.to_string_lossy().into_owned(), entry.size());
        if name == "snapshot.db" {
            check_snapshot(entry, size)?;
            snapshot_bytes = Some(size);
        } else if name == "backup.json" || name.strip_prefix("pki/").is_some_and(|name| AUTHORITIES.contains(&name)) {
            parts.insert(name, Secret::new(io::read_to_string(entry.take(MAX_PART_BYTES))?));
        }
    }
    // tar stops before the end, which is where a cut shows.
    io::copy(&mut archive.into_inner(), &mut io::sink())?;
    Ok((parts, snapshot_bytes.ok_or_else(|| io::Error::other("it has no snapshot"))?))
}

/// etcd ends a snapshot with the SHA-256 of all before.
fn check_snapshot(mut snapshot: impl Read, size: u64) -> io::Result<()> {
    let (mut hash, mut stated) = (digest::Context::new(&digest::SHA256), [0; 32]);
    let mut data = BufReader::new((&mut snapshot).take(size.saturating_sub(32)));
    while let length @ 1.. = data.fill_buf()?.len() {
        hash.update(data.buffer());
        data.consume(length);
    }
    snapshot.read_exact(&mut stated)?;
    if hash.finish().as_ref() == stated {
        Ok(())
    } else {
        Err(io::Error::other("its snapshot does not match etcd's checksum"))
    }
}
