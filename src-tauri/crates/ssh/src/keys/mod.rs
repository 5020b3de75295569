//! Private keys: making them, and reading them in the forms that people have them in.

mod format;
mod traditional;

use std::path::Path;
use std::{fs, io};

use russh::keys::ssh_key::{LineEnding, private::Ed25519Keypair};
use russh::keys::{Algorithm, HashAlg, PrivateKey, PublicKey};
use slipway_model::input::{self, Tolerate};
use slipway_model::{Error, ErrorCode, HostKey, KeyFile, Result, Secret};

pub(crate) use format::decode;

use crate::Environment;
use crate::environment::read_text;

/// Far more than any key needs, so that a wrong path is not read whole.
const FILE_LIMIT: usize = 256 * 1024;

#[derive(Clone, Debug)]
pub struct Key {
    /// Unencrypted OpenSSH text.
    pub private: Secret,
    /// A line for `authorized_keys`.
    pub public: String,
    /// As `ssh-keygen -l` prints it.
    pub fingerprint: String,
}

impl Key {
    fn of(key: &PrivateKey) -> Result<Self> {
        Ok(Self {
            private: Secret::new(key.to_openssh(LineEnding::LF).map_err(Error::internal)?.as_str()),
            public: key.public_key().to_openssh().map_err(Error::internal)?,
            fingerprint: fingerprint(key.public_key()),
        })
    }
}

/// A new Ed25519 key.
pub fn generate(comment: &str) -> Result<Key> {
    let mut key = PrivateKey::random(&mut rand::rng(), Algorithm::Ed25519).map_err(Error::internal)?;
    // A line break would start a second entry in authorized_keys.
    key.set_comment(comment.replace(char::is_control, " "));
    Key::of(&key)
}

/// The Ed25519 key that this secret seed stands for.
pub fn from_seed(seed: &[u8; 32]) -> Result<Key> {
    Key::of(&Ed25519Keypair::from_seed(seed).into())
}

/// `public` is a line of a `.pub` file.
pub fn host_key(host: &str, public: &str) -> Result<HostKey> {
    let key =
        PublicKey::from_openssh(public.trim()).map_err(|_| Error::bad_input("That is no public key.").about(host))?;
    let key = PublicKey::from(key.key_data().clone());
    Ok(HostKey { host: host.into(), key: key.to_openssh().map_err(Error::internal)?, fingerprint: fingerprint(&key) })
}

/// An encrypted key fails with `NeedsAnswer` when there is no passphrase, and `Unauthorised` when it is wrong.
pub fn read(text: &str, passphrase: Option<&Secret>) -> Result<Key> {
    Key::of(&decode(text, passphrase)?)
}

/// It is read once, so it may be a pipe.
pub fn read_file(path: &str, environment: &Environment, passphrase: Option<&Secret>) -> Result<Key> {
    let path = environment.expand(path);
    let text = fs::File::open(&path).and_then(|file| input::read_text(file, FILE_LIMIT, Tolerate::Anywhere));
    Key::of(&decode_read(&path, text, passphrase)?)
}

/// The private keys in `~/.ssh`, by name. The fingerprint is missing where only the passphrase would reveal it.
pub fn find(environment: &Environment) -> Vec<KeyFile> {
    let entries = environment.ssh_folder().and_then(|folder| fs::read_dir(folder).ok());
    let mut paths: Vec<_> = entries.into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    let describe = |path: &Path| {
        let public = match decode_file(path, None) {
            Ok(key) => Some(key.public_key().clone()),
            Err(error) if error.code == ErrorCode::BadInput => return None,
            Err(_) => public_half(path),
        };
        Some(KeyFile { path: path.display().to_string(), fingerprint: public.as_ref().map(fingerprint) })
    };
    paths.iter().filter(|path| path.is_file()).filter_map(|path| describe(path)).collect()
}

pub(crate) fn decode_file(path: &Path, passphrase: Option<&Secret>) -> Result<PrivateKey> {
    decode_read(path, read_text(path, FILE_LIMIT), passphrase)
}

fn decode_read(path: &Path, text: io::Result<Secret>, passphrase: Option<&Secret>) -> Result<PrivateKey> {
    let text = text.map_err(|error| {
        let cause = match error.kind() {
            io::ErrorKind::NotFound => "There is no such key file.".to_owned(),
            _ => format!("The key file cannot be read: {error}."),
        };
        Error::bad_input(cause).remedy("Give the path of a private key file that you may read.")
    });
    text.and_then(|text| decode(text.expose(), passphrase)).map_err(|error| {
        let file = path.display().to_string();
        let quoted = shlex::try_quote(&file).unwrap_or_default();
        let remedy = error.remedy.as_ref().map(|remedy| remedy.replace(format::FILE, &quoted));
        Error { remedy, ..error }.about(&file)
    })
}

/// The public key of a file that cannot be decoded: from its unencrypted part, or from the `.pub` beside it.
pub(crate) fn public_half(path: &Path) -> Option<PublicKey> {
    let inside = |path: &Path| format::public_half(read_text(path, FILE_LIMIT).ok()?.expose());
    inside(path).or_else(|| inside(&path.with_added_extension("pub")))
}

pub(crate) fn fingerprint(key: &PublicKey) -> String {
    key.fingerprint(HashAlg::Sha256).to_string()
}
