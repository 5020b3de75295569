//! Tells a key's format by its content, undoes what pasting did to it, and says why it cannot be read.

use base64::prelude::{BASE64_STANDARD, Engine};
use russh::keys::{Algorithm, PrivateKey, PublicKey, decode_secret_key};
use slipway_model::{Error, ErrorCode, Result, Secret};
use zeroize::Zeroizing;

use super::traditional;

/// Stands for the key's path in a remedy.
pub const FILE: &str = "KEYFILE";
const PUTTY: &str = "PuTTY-User-Key-File-";
const PUTTY_LAST_LINE: &str = "Private-MAC:";

pub fn decode(text: &str, passphrase: Option<&Secret>) -> Result<PrivateKey> {
    let key = match (putty(text), Pem::find(text)) {
        (Some(putty), _) if putty.expose().contains(PUTTY_LAST_LINE) => {
            let encrypted = !putty.expose().contains("\nEncryption: none\n");
            open(encrypted, passphrase, |passphrase| decode_secret_key(putty.expose(), passphrase).ok())?
        }
        (None, Some(pem)) if text.contains("-----END") => pem.decode(passphrase)?,
        (None, None) => return Err(not_a_private_key(text)),
        _ => return Err(damaged()),
    };
    match key.algorithm() {
        Algorithm::Dsa => Err(dsa()),
        Algorithm::SkEd25519 | Algorithm::SkEcdsaSha2NistP256 => {
            Err(Error::new(ErrorCode::Unsupported, "This key lives on a security key, which only the agent can use.")
                .remedy(format!("Run `ssh-add {FILE}`.")))
        }
        _ => Ok(key),
    }
}

/// `read` gets the passphrase only if the key is encrypted, and only then is the passphrase blamed for a failure.
fn open(
    encrypted: bool,
    passphrase: Option<&Secret>,
    read: impl Fn(Option<&str>) -> Option<PrivateKey>,
) -> Result<PrivateKey> {
    match (encrypted, passphrase) {
        (false, _) => read(None).ok_or_else(damaged),
        (true, None) => Err(Error::new(ErrorCode::NeedsAnswer, "The key is protected by a passphrase.")),
        (true, Some(passphrase)) => read(Some(passphrase.expose()))
            .ok_or_else(|| Error::new(ErrorCode::Unauthorised, "The passphrase is wrong.").remedy("Enter it again.")),
    }
}

/// OpenSSH and PuTTY files keep the public key outside the encryption.
pub fn public_half(text: &str) -> Option<PublicKey> {
    if let Some(putty) = putty(text) {
        let mut lines = putty.expose().lines();
        let count = lines.find_map(|line| line.strip_prefix("Public-Lines: "))?.parse().ok()?;
        return PublicKey::from_bytes(&BASE64_STANDARD.decode(lines.take(count).collect::<String>()).ok()?).ok();
    }
    match Pem::find(text) {
        Some(pem) => Some(PrivateKey::from_bytes(&pem.bytes().ok()?).ok()?.public_key().clone()),
        None => PublicKey::from_openssh(text.trim_start_matches('\u{feff}').trim()).ok(),
    }
}

fn putty(text: &str) -> Option<Secret> {
    let mut tidy = String::with_capacity(text.len() + 2);
    let lines = text[text.find(PUTTY)?..].split(['\r', '\n']).map(str::trim_start).filter(|line| !line.is_empty());
    // The checksum covers the comment, so its final blanks stay unless other lines have gained some too.
    let padded = lines.clone().next()?.ends_with(char::is_whitespace);
    for line in lines {
        match line.strip_prefix("Comment:").map(str::trim) {
            Some("") => tidy.push_str("Comment: "),
            Some(_) if !padded => tidy.push_str(line),
            _ => tidy.push_str(line.trim_end()),
        }
        tidy.push('\n');
        if line.starts_with(PUTTY_LAST_LINE) {
            break;
        }
    }
    Some(Secret::new(tidy))
}

struct Pem<'a> {
    label: &'a str,
    /// `CIPHER,IV`, in OpenSSL's traditional encryption.
    dek_info: Option<&'a str>,
    base64: Secret,
}

impl<'a> Pem<'a> {
    /// Goes by words and not by lines, because a one-line text field turns line breaks into blanks.
    fn find(text: &'a str) -> Option<Self> {
        let mut blocks = text.split("-----BEGIN ").skip(1).filter_map(|block| block.split_once("-----"));
        let (label, rest) = blocks.find(|(label, _)| label.ends_with("PRIVATE KEY"))?;
        let mut words = rest.split("-----END").next()?.split_whitespace();
        let dek_info = if rest.contains("DEK-Info:") {
            words.find(|word| *word == "DEK-Info:").and_then(|_| words.next())
        } else {
            None
        };
        Some(Self { label, dek_info, base64: Secret::new(words.collect::<String>()) })
    }

    fn decode(&self, passphrase: Option<&Secret>) -> Result<PrivateKey> {
        let bytes = self.bytes()?;
        let read = |mut der: Zeroizing<Vec<u8>>, passphrase: Option<&str>| {
            if self.label == "EC PRIVATE KEY" {
                drop_sign_byte(&mut der);
            }
            let base64 = Zeroizing::new(BASE64_STANDARD.encode(&*der));
            let text = Secret::new(format!("-----BEGIN {0}-----\n{1}\n-----END {0}-----\n", self.label, *base64));
            decode_secret_key(text.expose(), passphrase).ok()
        };
        let encrypted = match (self.label, self.dek_info.and_then(|info| info.split_once(','))) {
            ("DSA PRIVATE KEY", _) => return Err(dsa()),
            (_, Some((cipher, iv))) => {
                let decrypt = traditional::cipher(cipher).ok_or_else(|| unsupported_cipher(cipher))?;
                let iv = hex::decode(iv).map_err(|_| damaged())?;
                return open(true, passphrase, |passphrase| read(decrypt(&iv, passphrase?, &bytes)?, None));
            }
            ("ENCRYPTED PRIVATE KEY", _) => old_pkcs8_cipher(&bytes).map(unsupported_cipher).map_or(Ok(true), Err)?,
            ("OPENSSH PRIVATE KEY", _) => PrivateKey::from_bytes(&bytes).map_err(|_| damaged())?.is_encrypted(),
            _ => false,
        };
        open(encrypted, passphrase, |passphrase| read(bytes.clone(), passphrase))
    }

    fn bytes(&self) -> Result<Zeroizing<Vec<u8>>> {
        BASE64_STANDARD.decode(self.base64.expose()).map(Zeroizing::new).map_err(|_| damaged())
    }
}

/// PuTTYgen writes the scalar as a signed number, which for half of all P-256 and P-384 keys is a byte too long.
fn drop_sign_byte(der: &mut Vec<u8>) {
    let length_at = if der.get(1) == Some(&0x81) { 2 } else { 1 };
    // The sequence's length, version 1, then an octet string that starts with zero.
    if let Some([whole @ 1..=255, 2, 1, 1, 4, scalar @ (33 | 49), 0, ..]) = der.get_mut(length_at..) {
        *whole -= 1;
        *scalar -= 1;
        der.remove(length_at + 6);
    }
}

/// Looks for the object identifiers of RFC 8018, which all start with RSADSI's arc, 1.2.840.113549.
fn old_pkcs8_cipher(der: &[u8]) -> Option<&'static str> {
    let has = |arc: &[u8]| {
        let identifier = [&[0x2a, 0x86, 0x48, 0x86, 0xf7, 0x0d], arc].concat();
        der.windows(identifier.len()).any(|window| window == identifier)
    };
    let (pbes2, pbkdf2, triple_des) = (has(&[1, 5, 13]), has(&[1, 5, 12]), has(&[3, 7]));
    let sha2 = (8..=11).any(|hmac| has(&[2, hmac]));
    if triple_des {
        Some("3DES (DES-EDE3-CBC)")
    } else if !pbes2 {
        Some("a PKCS#5 1.5 or PKCS#12 cipher")
    } else {
        (pbkdf2 && !sha2).then_some("PBKDF2 over SHA-1")
    }
}

fn unsupported_cipher(cipher: &str) -> Error {
    Error::new(
        ErrorCode::Unsupported,
        format!("The key is encrypted with {cipher}, which Slipway cannot open in this format."),
    )
    .remedy(format!("Convert it with `ssh-keygen -p -f {FILE}`; it stays the same key."))
}

fn dsa() -> Error {
    Error::new(ErrorCode::Unsupported, "This is a DSA key, which current SSH servers refuse.")
        .remedy("Make a new key with `ssh-keygen -t ed25519`.")
}

fn damaged() -> Error {
    Error::bad_input("The private key is damaged, cut short, or of a kind that SSH does not use.")
        .remedy("Copy it again, from its first line to its last.")
}

fn not_a_private_key(text: &str) -> Error {
    if public_half(text).is_some() || text.contains("PUBLIC KEY") {
        Error::bad_input("This is a public key, and logging in needs the private one.")
            .remedy("Use the private key, usually the file of the same name without `.pub`.")
    } else {
        Error::bad_input("This is not a private key.").remedy("Use an OpenSSH, PEM, PKCS#8 or PuTTY private key.")
    }
}
