//! Reads and checks the secrets that are given. No message here quotes one.

use std::{collections::BTreeMap, fs::File};

use base64::{Engine, prelude::BASE64_STANDARD};
use percent_encoding::percent_decode_str;
use serde_json::Value;
use slipway_model::{
    Error, Result, Secret,
    input::{Tolerate, read_text},
};
use url::Url;

use crate::SecretSource;

const MOST_BYTES: usize = 256 << 10;

// The keys that the operator reads.
pub(crate) const DATABASE_URL: &str = "DB_CONNECTION_STRING";
pub(crate) const ACCESS_KEY: &str = "accesskey";
pub(crate) const SECRET_KEY: &str = "secretkey";

/// A Kubernetes Secret's contents.
pub(crate) type Contents = BTreeMap<String, Secret>;

impl SecretSource {
    /// Without the line break that an editor adds.
    pub fn read(&self) -> Result<Secret> {
        let whole = match self {
            Self::Text { text } => text.clone(),
            Self::File { path } => read_file(path)?,
            Self::Credential { name } => {
                return Err(Error::internal(format!("The credential `{name}` was not opened.")));
            }
        };
        match whole.expose().trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']) {
            "" => Err(Error::bad_input("The secret is empty.").remedy("Give its text.")),
            text if text.len() > MOST_BYTES => Err(too_long()),
            text => Ok(Secret::new(text)),
        }
    }
}

fn too_long() -> Error {
    Error::bad_input(format!("The secret is longer than {} KiB.", MOST_BYTES >> 10)).remedy("Give the secret alone.")
}

fn read_file(path: &str) -> Result<Secret> {
    // The name is not quoted: it may be the secret itself, given in the wrong place.
    File::open(path).and_then(|file| read_text(file, MOST_BYTES, Tolerate::Nowhere)).map_err(|error| {
        Error::bad_input(format!("The file cannot be read: {error}."))
            .remedy("Give the path of a text file that has the secret, or a saved credential.")
    })
}

pub(crate) fn s3_keys(text: &Secret) -> Result<Contents> {
    let text = text.expose().trim();
    let pair = text.split_once('\n').or(text.split_once(':')).map(|(access, secret)| [access.trim(), secret.trim()]);
    match pair.filter(|pair| pair.iter().all(|key| !key.is_empty() && !key.contains(char::is_whitespace))) {
        Some([access, secret]) => {
            Ok([(ACCESS_KEY.into(), Secret::new(access)), (SECRET_KEY.into(), Secret::new(secret))].into())
        }
        None => Err(Error::bad_input("That is not a pair of S3 keys.")
            .remedy("Give the access key and the secret key, on two lines or with a colon between them.")),
    }
}

pub(crate) fn database(text: &Secret) -> Result<Contents> {
    let url = Secret::new(text.expose().trim());
    libpq_variables(&url).map(|_| [(DATABASE_URL.into(), url)].into())
}

/// The URL as libpq's variables. As an argument it would show in a list of processes, and libpq refuses options that
/// only Mattermost's driver knows.
pub(crate) fn libpq_variables(text: &Secret) -> Result<Contents> {
    let wrong = || {
        Error::bad_input("That is not the URL of a PostgreSQL database.")
            .remedy("Write it as postgres://USER:PASSWORD@HOST:5432/DATABASE, with special characters as %XX.")
    };
    let url = Url::parse(text.expose()).map_err(|_| wrong())?;
    let decoded = |part: &str| percent_decode_str(part).decode_utf8_lossy().into_owned();
    let mut found = BTreeMap::from([
        ("PGHOST", decoded(url.host_str().unwrap_or_default().trim_matches(['[', ']']))),
        ("PGPORT", url.port().map(|port| port.to_string()).unwrap_or_default()),
        ("PGUSER", decoded(url.username())),
        ("PGPASSWORD", decoded(url.password().unwrap_or_default())),
        ("PGDATABASE", decoded(url.path().trim_start_matches('/'))),
        // The default of Mattermost's driver. That of libpq would fall back to plain text.
        ("PGSSLMODE", "require".into()),
        ("PGCONNECT_TIMEOUT", "20".into()),
    ]);
    for (option, value) in url.query_pairs() {
        let (variable, value) = match option.as_ref() {
            "user" => ("PGUSER", value.into_owned()),
            "password" => ("PGPASSWORD", value.into_owned()),
            "sslmode" => ("PGSSLMODE", value.into_owned()),
            "options" => ("PGOPTIONS", value.into_owned()),
            "search_path" => ("PGOPTIONS", format!("-c search_path={}", value.replace(' ', ""))),
            _ => continue,
        };
        found.insert(variable, value);
    }
    if found["PGSSLMODE"] == "verify-full" {
        found.insert("PGSSLROOTCERT", "system".into());
    }
    found.retain(|_, value| !value.is_empty());
    let is_whole = ["PGHOST", "PGUSER", "PGDATABASE"].iter().all(|needed| found.contains_key(needed));
    let is_one_word = !text.expose().contains(char::is_whitespace) && url.fragment().is_none();
    if !matches!(url.scheme(), "postgres" | "postgresql") || !is_whole || !is_one_word {
        return Err(wrong());
    }
    Ok(found.into_iter().map(|(variable, value)| (variable.into(), Secret::new(value))).collect())
}

/// `HOST:PORT/DATABASE`, from libpq's variables. A pod in `namespace` takes a bare host for a Service there.
pub(crate) fn database_address(variables: &Contents, namespace: &str) -> String {
    let part = |name: &str| variables.get(name).map(Secret::expose);
    let host = part("PGHOST").unwrap_or_default().to_lowercase();
    let host = if host.contains(['.', ':']) { host } else { format!("{host}.{namespace}") };
    let host = host.trim_end_matches(".cluster.local").trim_end_matches(".svc");
    format!("{host}:{}/{}", part("PGPORT").unwrap_or("5432"), part("PGDATABASE").unwrap_or_default())
}

pub(crate) fn encoded(contents: &Contents) -> Value {
    contents.iter().map(|(key, value)| (key.clone(), Value::from(BASE64_STANDARD.encode(value.expose())))).collect()
}

pub(crate) fn contents_of(secret: &Value) -> Contents {
    let decode = |(key, value): (&String, &Value)| {
        let bytes = BASE64_STANDARD.decode(value.as_str()?).ok()?;
        Some((key.clone(), Secret::new(String::from_utf8(bytes).ok()?)))
    };
    secret["data"].as_object().into_iter().flatten().filter_map(decode).collect()
}
