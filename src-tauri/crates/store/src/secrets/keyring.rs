//! The system's keyring: the Secret Service, the macOS keychain or the Windows credential manager.

use keyring::{Entry, Error};
use zeroize::Zeroizing;

/// What Windows holds in one entry. It applies everywhere, so that every system takes the same path.
pub const MAX_KEYRING_BYTES: usize = 2560;

const SERVICE: &str = "Slipway";

/// Each error is the cause, in the keyring's own words. Any call may block while the user is asked to unlock it.
pub trait Keyring: Send + Sync {
    fn set(&self, entry: &str, secret: &[u8]) -> Result<(), String>;
    fn get(&self, entry: &str) -> Result<Option<Zeroizing<Vec<u8>>>, String>;
    /// Succeeds if there is no such entry.
    fn remove(&self, entry: &str) -> Result<(), String>;
}

pub struct SystemKeyring;

impl Keyring for SystemKeyring {
    fn set(&self, entry: &str, secret: &[u8]) -> Result<(), String> {
        open(entry)?.set_secret(secret).map_err(|error| cause(&error))
    }

    fn get(&self, entry: &str) -> Result<Option<Zeroizing<Vec<u8>>>, String> {
        match open(entry)?.get_secret() {
            Ok(secret) => Ok(Some(Zeroizing::new(secret))),
            Err(Error::NoEntry) => Ok(None),
            Err(error) => Err(cause(&error)),
        }
    }

    fn remove(&self, entry: &str) -> Result<(), String> {
        match open(entry)?.delete_credential() {
            Ok(()) | Err(Error::NoEntry) => Ok(()),
            Err(error) => Err(cause(&error)),
        }
    }
}

fn open(entry: &str) -> Result<Entry, String> {
    // `Entry::new` says only that there is no store; the status says why.
    if let Err(error) = Entry::store_status() {
        return Err(format!("no keyring service answers ({})", cause(error)));
    }
    Entry::new(SERVICE, entry).map_err(|error| cause(&error))
}

fn cause(error: &Error) -> String {
    match error {
        Error::NoStorageAccess(detail) => format!("it is locked, or none has been created ({detail})"),
        Error::PlatformFailure(detail) => detail.to_string(),
        other => other.to_string(),
    }
}
