//! An AccessKey, and its ACS3-HMAC-SHA256 signatures.

use std::collections::BTreeMap;

use aws_lc_rs::{digest, hmac};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Request;
use slipway_model::{Error, Result, Secret};

use crate::{Fields, http::set_secret_header};

const ALGORITHM: &str = "ACS3-HMAC-SHA256";
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

pub struct AccessKey {
    id: String,
    secret: Secret,
    token: Option<Secret>,
}

impl AccessKey {
    pub fn of(fields: &Fields) -> Result<Self> {
        let (id, secret) = (fields.require("access_key_id")?, fields.require("access_key_secret")?);
        let token = fields.get("security_token");
        for (key, value) in
            [("access_key_id", Some(id)), ("access_key_secret", Some(secret)), ("security_token", token)]
        {
            if value.is_some_and(|value| !value.bytes().all(|byte| byte.is_ascii_graphic() && byte != b',')) {
                let error = Error::bad_input("It has blanks or other characters that no AccessKey has.");
                return Err(error.about(key).remedy("Copy it again."));
            }
        }
        if id.starts_with("STS.") && token.is_none() {
            let error = Error::bad_input("The key is a temporary one, which works only with its token.");
            return Err(error.about("security_token").remedy("Give the token too, or a RAM user's own AccessKey."));
        }
        Ok(Self { id: id.into(), secret: Secret::new(secret), token: token.map(Secret::new) })
    }

    /// `date` is in UTC, to the second. Alibaba takes each `nonce` once.
    pub fn sign(&self, request: &mut Request, date: &str, nonce: &str) -> Result<()> {
        let payload = sha256(request.body().and_then(|body| body.as_bytes()).unwrap_or_default());
        set_secret_header(request, "x-acs-date", date)?;
        set_secret_header(request, "x-acs-signature-nonce", nonce)?;
        set_secret_header(request, "x-acs-content-sha256", &payload)?;
        if let Some(token) = &self.token {
            set_secret_header(request, "x-acs-accesskey-id", &self.id)?;
            set_secret_header(request, "x-acs-security-token", token.expose())?;
        }

        let url = request.url();
        let mut signed = BTreeMap::from([("host", url.authority())]);
        for (name, value) in request.headers() {
            if name.as_str() == "content-type" || name.as_str().starts_with("x-acs-") {
                signed.insert(name.as_str(), value.to_str().map_err(Error::internal)?.trim());
            }
        }
        let lines: String = signed.iter().map(|(name, value)| format!("{name}:{value}\n")).collect();
        let names = signed.into_keys().collect::<Vec<_>>().join(";");
        let query = canonical_query(url.query_pairs().into_owned().collect());
        let canonical = format!("{}\n{}\n{query}\n{lines}\n{names}\n{payload}", request.method(), url.path());

        let key = hmac::Key::new(hmac::HMAC_SHA256, self.secret.expose().as_bytes());
        let signature =
            hex::encode(hmac::sign(&key, format!("{ALGORITHM}\n{}", sha256(canonical.as_bytes())).as_bytes()));
        let value = format!("{ALGORITHM} Credential={},SignedHeaders={names},Signature={signature}", self.id);
        set_secret_header(request, "authorization", &value)
    }

    /// A refusal may quote the request's headers.
    pub(super) fn hidden_in(&self, text: &str) -> String {
        self.token.as_ref().map_or_else(|| text.to_owned(), |token| text.replace(token.expose(), "…"))
    }
}

/// It is also what is sent, since a form's `+` for a blank would be signed differently.
pub(super) fn canonical_query(pairs: BTreeMap<String, String>) -> String {
    let pair = |(key, value): (String, String)| {
        format!("{}={}", utf8_percent_encode(&key, RESERVED), utf8_percent_encode(&value, RESERVED))
    };
    pairs.into_iter().map(pair).collect::<Vec<_>>().join("&")
}

fn sha256(bytes: &[u8]) -> String {
    hex::encode(digest::digest(&digest::SHA256, bytes))
}
