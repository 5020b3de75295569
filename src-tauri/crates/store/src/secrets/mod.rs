//! Secrets go in the system's keyring, or in a vault behind a passphrase. There is no plain-text fallback.

mod keyring;
mod places;
mod seal;
mod vault;

use std::{
    sync::{
        Arc, OnceLock,
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

use slipway_model::{Error, ErrorCode, Question, Result, Secret, SecretsState};
use zeroize::Zeroizing;

pub use self::keyring::{Keyring, MAX_KEYRING_BYTES};
use self::{keyring::SystemKeyring, places::Place, seal::Key, vault::Vault};
use crate::{Store, locks::FileLock, new_id};

const VARIABLE: &str = "SLIPWAY_PASSPHRASE";
const VAULT: &str = "vault";
const SEALING_KEY: &str = "sealing-key";
/// Long enough to type a password into the keyring's prompt.
const PATIENCE: Duration = Duration::from_secs(90);

/// Every method may block. The keyring is touched, or the vault's key derived, only on first need.
#[derive(Clone)]
pub struct Secrets {
    store: Store,
    keyring: Arc<dyn Keyring>,
    passphrase: Option<Secret>,
    vault_key: Arc<OnceLock<Key>>,
    keyring_works: Arc<OnceLock<()>>,
}

impl Secrets {
    /// A passphrase, which comes from `SLIPWAY_PASSPHRASE`, selects the vault and opens it.
    pub fn new(store: Store, passphrase: Option<Secret>) -> Self {
        Self::with_keyring(store, passphrase, Arc::new(SystemKeyring))
    }

    pub fn with_keyring(store: Store, passphrase: Option<Secret>, keyring: Arc<dyn Keyring>) -> Self {
        Self { store, keyring, passphrase, vault_key: Arc::default(), keyring_works: Arc::default() }
    }

    /// Where a new secret would go.
    pub fn state(&self) -> Result<SecretsState> {
        self.in_time(Self::find_state)
    }

    fn find_state(&self) -> Result<SecretsState> {
        if self.opened_vault()?.is_some() {
            return Ok(SecretsState::VaultOpen);
        }
        Ok(match self.try_keyring()? {
            None => SecretsState::Keyring,
            Some(_) if self.has_vault()? => SecretsState::VaultClosed,
            Some(cause) => SecretsState::Unavailable { cause: unusable(&cause).cause },
        })
    }

    /// Answers [`Question::Vault`]. It creates the vault if there is none.
    pub fn open_vault(&self, passphrase: &Secret) -> Result<()> {
        match self.unlock(passphrase) {
            Err(error) if matches!(error.code, ErrorCode::Unauthorised | ErrorCode::BadInput) => {
                Err(error.asking(Question::Vault { create: !self.has_vault()? }))
            }
            unlocked => unlocked.map(drop),
        }
    }

    /// Ask this before a change that will need to keep a secret.
    pub fn ensure_writable(&self) -> Result<()> {
        match self.state()? {
            SecretsState::Keyring | SecretsState::VaultOpen => Ok(()),
            SecretsState::VaultClosed => Err(closed("Secrets are kept in Slipway's vault, which is closed.")),
            SecretsState::Unavailable { cause } => Err(Error::new(ErrorCode::SecretsUnavailable, cause)
                .remedy("Unlock or install a keyring and start Slipway again, or keep secrets in a vault behind a passphrase.")
                .asking(Question::Vault { create: true })),
        }
    }

    pub fn put(&self, name: &str, secret: &Secret) -> Result<()> {
        self.ensure_writable()?;
        let (name, secret) = (name.to_owned(), secret.clone());
        self.in_time(move |secrets| secrets.write(&name, &secret))
    }

    fn write(&self, name: &str, secret: &Secret) -> Result<()> {
        let plain = secret.expose().as_bytes();
        // A GNOME keyring with no password writes line breaks unescaped, and then rejects its whole file.
        let encoded = Zeroizing::new(hex::encode(plain));
        let _turn = self.take_turn()?;
        let (place, sealed) = if let Some(key) = self.vault_key.get() {
            (Place::Vault, key.seal(name, plain)?)
        } else if encoded.len() > MAX_KEYRING_BYTES {
            (Place::Sealed, self.ensure_sealing_key()?.seal(name, plain)?)
        } else {
            self.keyring.set(&self.entry(&entry_of(name))?, encoded.as_bytes()).map_err(|cause| unusable(&cause))?;
            (Place::Keyring, Vec::new())
        };
        self.store.set_secret_place(name, Some((place, &sealed)))?;
        self.remove_discarded()
    }

    /// `None` only if no such secret was saved. One that is out of reach is an error.
    pub fn get(&self, name: &str) -> Result<Option<Secret>> {
        let name = name.to_owned();
        self.in_time(move |secrets| secrets.read(&name))
    }

    fn read(&self, name: &str) -> Result<Option<Secret>> {
        let Some((place, sealed)) = self.store.secret_place(name)? else { return Ok(None) };
        let plain = match place {
            Place::Vault => {
                let key = self.opened_vault()?;
                key.ok_or_else(|| closed("A secret that is needed is in Slipway's vault, which is closed."))?
                    .open(name, &sealed)
            }
            _ if self.passphrase.is_some() => {
                let cause = format!("The secret is in the system keyring, but {VARIABLE} selects the vault.");
                let remedy = format!("Unset {VARIABLE} and try again.");
                return Err(Error::new(ErrorCode::SecretsUnavailable, cause).remedy(remedy));
            }
            Place::Keyring => hex::decode(self.fetch(&entry_of(name))?.ok_or_else(missing)?).ok().map(Zeroizing::new),
            Place::Sealed => self.sealing_key()?.ok_or_else(missing)?.open(name, &sealed),
        };
        let text = plain.as_ref().and_then(|plain| str::from_utf8(plain).ok()).ok_or_else(|| {
            Error::new(ErrorCode::Storage, "The secret cannot be unsealed: it was altered, or its key was replaced.")
                .remedy("Restore the data folder and the keyring from a backup, or save the secret again.")
        })?;
        Ok(Some(Secret::new(text)))
    }

    /// Needs neither the vault's passphrase nor the keyring: an entry that is out of reach is removed at a later write.
    pub fn remove(&self, name: &str) -> Result<()> {
        let name = name.to_owned();
        self.in_time(move |secrets| {
            let _turn = secrets.take_turn()?;
            secrets.store.set_secret_place(&name, None)?;
            secrets.remove_discarded()
        })
    }

    /// A keyring waits for ever at a prompt that nobody answers. Work that is given up keeps its turn, so that a late
    /// answer cannot put its write among another's.
    fn in_time<T: Send + 'static>(&self, work: impl FnOnce(&Self) -> Result<T> + Send + 'static) -> Result<T> {
        let (secrets, (report, outcome)) = (self.clone(), mpsc::channel());
        let run = move || {
            let done = work(&secrets);
            // Whoever gets the outcome may close the store at once.
            drop(secrets);
            let _ = report.send(done);
        };
        thread::Builder::new().spawn(run).map_err(Error::internal)?;
        outcome.recv_timeout(PATIENCE).map_err(|failure| match failure {
            RecvTimeoutError::Timeout => {
                unusable(&format!("it gave no answer in {} s, and may be waiting to be unlocked", PATIENCE.as_secs()))
            }
            RecvTimeoutError::Disconnected => Error::internal("The work on a secret panicked."),
        })?
    }

    /// Writers take turns, in this process and across processes, so that only one makes the vault or the sealing key.
    fn take_turn(&self) -> Result<FileLock> {
        FileLock::wait(self.store.folder(), "secrets")
    }

    fn has_vault(&self) -> Result<bool> {
        Ok(self.store.property::<Vault>(VAULT)?.is_some())
    }

    fn opened_vault(&self) -> Result<Option<&Key>> {
        match (self.vault_key.get(), &self.passphrase) {
            (None, Some(passphrase)) => self.unlock(passphrase).map(Some).map_err(|error| match error.code {
                ErrorCode::Unauthorised | ErrorCode::BadInput => error.about(VARIABLE),
                _ => error,
            }),
            (key, _) => Ok(key),
        }
    }

    fn unlock(&self, passphrase: &Secret) -> Result<&Key> {
        if passphrase.expose().is_empty() {
            return Err(Error::bad_input("The vault's passphrase cannot be empty.").remedy("Give a passphrase."));
        }
        let _turn = self.take_turn()?;
        // Callers that needed the vault at the same moment queue above, and the first derives the key for all.
        if let Some(key) = self.vault_key.get().filter(|_| self.passphrase.as_ref() == Some(passphrase)) {
            return Ok(key);
        }
        let key = match self.store.property::<Vault>(VAULT)? {
            Some(vault) => vault.open(passphrase)?.ok_or_else(|| {
                Error::new(ErrorCode::Unauthorised, "The vault's passphrase is wrong.")
                    .remedy("Give the passphrase that the vault was created with.")
            })?,
            None => {
                let (vault, key) = Vault::create(passphrase)?;
                self.store.set_property(VAULT, &vault)?;
                key
            }
        };
        Ok(self.vault_key.get_or_init(|| key))
    }

    /// Why the keyring cannot be used, if so. Only a write shows it: a service that has no keyring still answers reads.
    fn try_keyring(&self) -> Result<Option<String>> {
        if self.keyring_works.get().is_some() {
            return Ok(None);
        }
        let entry = self.entry(&format!("trial/{}", new_id()))?;
        let trial = || {
            self.keyring.set(&entry, b"trial")?;
            let kept = self.keyring.get(&entry)?;
            self.keyring.remove(&entry)?;
            kept.map(drop).ok_or_else(|| "it did not keep what it was given".to_owned())
        };
        Ok(trial().map(|()| self.keyring_works.get_or_init(|| ())).err())
    }

    fn entry(&self, name: &str) -> Result<String> {
        Ok(format!("{}/{name}", self.store.folder_id()?))
    }

    fn fetch(&self, name: &str) -> Result<Option<Zeroizing<Vec<u8>>>> {
        self.keyring.get(&self.entry(name)?).map_err(|cause| unusable(&cause))
    }

    fn sealing_key(&self) -> Result<Option<Key>> {
        Ok(self.fetch(SEALING_KEY)?.and_then(|text| Key::from_hex(&text)))
    }

    fn ensure_sealing_key(&self) -> Result<Key> {
        if let Some(key) = self.sealing_key()? {
            return Ok(key);
        }
        let key = Key::generate()?;
        self.keyring.set(&self.entry(SEALING_KEY)?, key.to_hex().as_bytes()).map_err(|cause| unusable(&cause))?;
        Ok(key)
    }

    fn remove_discarded(&self) -> Result<()> {
        if self.passphrase.is_some() {
            return Ok(());
        }
        for name in self.store.discarded_entries()? {
            if let Err(cause) = self.keyring.remove(&self.entry(&entry_of(&name))?) {
                tracing::warn!(name, cause, "a keyring entry stays until the keyring can be reached");
                break;
            }
            self.store.confirm_discarded(&name)?;
        }
        Ok(())
    }
}

fn entry_of(secret: &str) -> String {
    format!("secret/{secret}")
}

fn unusable(cause: &str) -> Error {
    Error::new(ErrorCode::SecretsUnavailable, format!("The system keyring cannot be used: {cause}."))
        .remedy("Unlock it, or run Slipway in the desktop session that has it.")
}

fn closed(cause: &str) -> Error {
    Error::new(ErrorCode::SecretsUnavailable, cause)
        .remedy("Give its passphrase.")
        .asking(Question::Vault { create: false })
}

fn missing() -> Error {
    Error::new(
        ErrorCode::SecretsUnavailable,
        "The secret was saved in a system keyring, but this one does not have it.",
    )
    .remedy("Run Slipway as the user, and on the computer, that saved it; or save it again.")
}
