//! Reads a file of CA certificates: PEM in any encoding, or the DER that Windows exports.

use std::{fs::File, io::Read, path::Path};

use base64::{Engine, prelude::BASE64_STANDARD};
use slipway_model::{Error, Result};
use x509_parser::{parse_x509_certificate, pem::Pem};

const MAX_BYTES: usize = 1 << 20;

/// Its certificates as PEM, and nothing else that it holds, such as a key.
pub fn read(path: &Path) -> Result<String> {
    let refuse = |cause: String| {
        Error::bad_input(cause).about(path.display()).remedy("Give a file with the CA's certificate, as PEM or DER.")
    };
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| refuse(format!("It cannot be read: {error}.")))?;
    if bytes.len() > MAX_BYTES {
        return Err(refuse(format!("It is over {} MiB.", MAX_BYTES >> 20)));
    }
    as_pem(&bytes).ok_or_else(|| refuse("It holds no certificate, or a damaged one.".into()))
}

fn as_pem(bytes: &[u8]) -> Option<String> {
    let is_certificate = |der: &[u8]| parse_x509_certificate(der).is_ok();
    let mut certificates = Vec::new();
    if is_certificate(bytes) {
        certificates.push(bytes.to_vec());
    } else {
        for block in Pem::iter_from_buffer(encoding_rs::UTF_8.decode(bytes).0.as_bytes()) {
            let block = block.ok()?;
            if block.label == "CERTIFICATE" {
                certificates.push(block.contents);
            }
        }
    }
    let mut text = String::new();
    for der in &certificates {
        // 48 bytes make a line of 64 characters.
        let lines: Vec<_> = der.chunks(48).map(|line| BASE64_STANDARD.encode(line)).collect();
        text += &format!("-----BEGIN CERTIFICATE-----\n{}\n-----END CERTIFICATE-----\n", lines.join("\n"));
    }
    (!certificates.is_empty() && certificates.iter().all(|der| is_certificate(der))).then_some(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_saving_a_certificate_reads_the_same() {
        let made = rcgen::generate_simple_self_signed(["ca.test".to_owned()]).unwrap();
        let clean = made.cert.pem().replace('\r', "");
        let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
        let wide: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let with_key = format!("Bag Attributes\n{}{clean}", made.signing_key.serialize_pem());
        let saved: [&[u8]; 5] = [clean.as_bytes(), windows.as_bytes(), &wide, with_key.as_bytes(), made.cert.der()];
        for bytes in saved {
            assert_eq!(as_pem(bytes).as_ref(), Some(&clean));
        }
        assert_eq!(as_pem(made.signing_key.serialize_pem().as_bytes()), None);
        assert_eq!(as_pem(&clean.as_bytes()[..clean.len() / 2]), None);
    }
}
