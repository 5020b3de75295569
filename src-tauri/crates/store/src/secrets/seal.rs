//! AES-256-GCM with random nonces. A secret's name is the associated data, so one cannot stand in for another.

use aws_lc_rs::aead::{AES_256_GCM, Aad, NONCE_LEN, Nonce, RandomizedNonceKey};
use slipway_model::{Error, Result};
use zeroize::Zeroizing;

#[derive(Clone)]
pub struct Key(pub Zeroizing<[u8; 32]>);

pub fn random<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    aws_lc_rs::rand::fill(&mut bytes).map_err(Error::internal)?;
    Ok(bytes)
}

impl Key {
    pub fn generate() -> Result<Self> {
        random().map(|bytes| Self(Zeroizing::new(bytes)))
    }

    /// As text, because some keyrings hold nothing else.
    pub fn to_hex(&self) -> Zeroizing<String> {
        Zeroizing::new(hex::encode(self.0.as_slice()))
    }

    pub fn from_hex(text: &[u8]) -> Option<Self> {
        let mut bytes = Zeroizing::new([0; 32]);
        hex::decode_to_slice(text, bytes.as_mut_slice()).ok().map(|()| Self(bytes))
    }

    /// The nonce, the ciphertext and its tag.
    pub fn seal(&self, name: &str, plain: &[u8]) -> Result<Vec<u8>> {
        let key = RandomizedNonceKey::new(&AES_256_GCM, self.0.as_slice()).map_err(Error::internal)?;
        let mut body = Zeroizing::new(plain.to_vec());
        let nonce = key.seal_in_place_append_tag(Aad::from(name), &mut *body).map_err(Error::internal)?;
        Ok([nonce.as_ref().as_slice(), &body].concat())
    }

    /// `None` if the key or the name is another, or the bytes were altered.
    pub fn open(&self, name: &str, sealed: &[u8]) -> Option<Zeroizing<Vec<u8>>> {
        let key = RandomizedNonceKey::new(&AES_256_GCM, self.0.as_slice()).ok()?;
        let (nonce, body) = sealed.split_first_chunk::<NONCE_LEN>()?;
        let mut body = Zeroizing::new(body.to_vec());
        let length = key.open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::from(name), &mut body).ok()?.len();
        body.truncate(length);
        Some(body)
    }
}
