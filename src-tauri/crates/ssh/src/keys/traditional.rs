//! OpenSSL's traditional PEM encryption, of which russh reads only RSA with AES-128. PuTTYgen still exports with 3DES.

use cbc::cipher::block_padding::Pkcs7;
use cbc::cipher::{BlockModeDecrypt, KeyIvInit};
use zeroize::Zeroizing;

/// Takes the IV, the passphrase and the ciphertext. A wrong passphrase gives nothing or, now and then, nonsense.
pub type Decrypt = fn(&[u8], &str, &[u8]) -> Option<Zeroizing<Vec<u8>>>;

pub fn cipher(name: &str) -> Option<Decrypt> {
    match name {
        "DES-EDE3-CBC" => Some(decrypt::<cbc::Decryptor<des::TdesEde3>>),
        "AES-128-CBC" => Some(decrypt::<cbc::Decryptor<aes::Aes128>>),
        "AES-192-CBC" => Some(decrypt::<cbc::Decryptor<aes::Aes192>>),
        "AES-256-CBC" => Some(decrypt::<cbc::Decryptor<aes::Aes256>>),
        _ => None,
    }
}

fn decrypt<C: KeyIvInit + BlockModeDecrypt>(iv: &[u8], passphrase: &str, data: &[u8]) -> Option<Zeroizing<Vec<u8>>> {
    // EVP_BytesToKey, with one round of MD5 and the start of the IV as the salt.
    let seed = Zeroizing::new([passphrase.as_bytes(), iv.get(..8)?].concat());
    let first = md5::compute(&*seed).0;
    let second = md5::compute(&*Zeroizing::new([&first[..], &seed[..]].concat())).0;
    let key = Zeroizing::new([first, second].concat());
    let mut buffer = Zeroizing::new(data.to_vec());
    let cipher = C::new_from_slices(&key[..C::key_size()], iv).ok()?;
    Some(Zeroizing::new(cipher.decrypt_padded::<Pkcs7>(&mut buffer).ok()?.to_vec()))
}
