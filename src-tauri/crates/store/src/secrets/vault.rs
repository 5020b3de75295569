//! The vault's key, derived from its passphrase with Argon2id.

use argon2::{Algorithm, Argon2, Params, Version};
use serde::{Deserialize, Serialize};
use slipway_model::{Error, Result, Secret};
use zeroize::Zeroizing;

use super::seal::{Key, random};

const PROOF: &str = "vault";

/// Stored with its costs, so that a later release can raise them and still open this one.
#[derive(Serialize, Deserialize)]
pub struct Vault {
    memory_kib: u32,
    passes: u32,
    lanes: u32,
    salt: [u8; 16],
    /// Nothing, sealed: it opens only under the right key.
    proof: Vec<u8>,
}

impl Vault {
    pub fn create(passphrase: &Secret) -> Result<(Self, Key)> {
        // The second recommended option of RFC 9106, section 4.
        let mut vault = Self { memory_kib: 64 * 1024, passes: 3, lanes: 4, salt: random()?, proof: Vec::new() };
        let key = vault.derive(passphrase)?;
        vault.proof = key.seal(PROOF, &[])?;
        Ok((vault, key))
    }

    /// `None` if the passphrase is wrong.
    pub fn open(&self, passphrase: &Secret) -> Result<Option<Key>> {
        let key = self.derive(passphrase)?;
        Ok(key.open(PROOF, &self.proof).map(|_| key))
    }

    fn derive(&self, passphrase: &Secret) -> Result<Key> {
        let costs = Params::new(self.memory_kib, self.passes, self.lanes, None).map_err(Error::internal)?;
        let mut key = Zeroizing::new([0; 32]);
        Argon2::new(Algorithm::Argon2id, Version::V0x13, costs)
            .hash_password_into(passphrase.expose().as_bytes(), &self.salt, key.as_mut_slice())
            .map_err(Error::internal)?;
        Ok(Key(key))
    }
}
