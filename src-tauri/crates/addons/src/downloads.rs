//! Fetches files, verifies them, and keeps them under their checksums.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    time::Duration,
};

use aws_lc_rs::digest::{SHA256, digest};
use slipway_bundle::Bundle;
use slipway_model::{Error, ErrorCode, Result, deepest_cause};
use tokio::sync::OnceCell;

use crate::documents::{MAX_FILE_BYTES, too_large};

const PATIENCE: Duration = Duration::from_secs(30);

pub struct Downloads {
    pub folder: PathBuf,
    /// If there is one, all comes from it, and nothing from the internet.
    pub(crate) bundle: Option<PathBuf>,
    /// Made on first use, because loading the system's roots takes a while.
    client: OnceCell<reqwest::Client>,
}

pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(digest(&SHA256, bytes))
}

pub fn check_sum(bytes: &[u8], wanted: Option<&str>, source: &str) -> Result<()> {
    let found = sha256(bytes);
    match wanted.filter(|wanted| !wanted.eq_ignore_ascii_case(&found)) {
        Some(wanted) => Err(Error::new(ErrorCode::Download, format!("Its checksum is {found}, not {wanted}."))
            .about(source)
            .remedy("It is not the file that was meant. Find out why before you change the checksum.")),
        None => Ok(()),
    }
}

/// Reads a bare hash, or the line for `file` among `sha256sum`'s lines, which a PGP signature may surround.
pub fn checksum_in(text: &str, file: &str) -> Option<String> {
    text.lines().find_map(|line| {
        let mut words = line.split_whitespace();
        let hash =
            words.next().filter(|hash| hash.len() == 64 && hash.bytes().all(|digit| digit.is_ascii_hexdigit()))?;
        words.next().is_none_or(|name| name.trim_start_matches('*') == file).then(|| hash.to_lowercase())
    })
}

pub fn unwritable(path: &Path, error: impl std::fmt::Display) -> Error {
    Error::new(ErrorCode::Storage, format!("It cannot be written: {error}."))
        .about(path.display())
        .remedy("Check the data folder's disk and permissions.")
}

/// Whole or not at all.
pub fn save(path: &Path, bytes: &[u8], is_program: bool) -> Result<()> {
    let write = || {
        let folder = path.parent().unwrap_or(path);
        fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(bytes)?;
        if is_program {
            #[cfg(unix)]
            file.as_file().set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        }
        file.as_file().sync_all()?;
        file.persist(path).map(drop).map_err(|error| error.error)
    };
    write().map_err(|error| unwritable(path, error))
}

impl Downloads {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, bundle: None, client: OnceCell::new() }
    }

    pub fn in_data_folder(data_folder: &Path) -> Self {
        Self::new(data_folder.join("downloads"))
    }

    /// Where the file is now, and its content. One that was fetched before is not fetched again.
    pub async fn verified(&self, url: &str, checksum: &str) -> Result<(PathBuf, Vec<u8>)> {
        let is_checksum = checksum.bytes().all(|digit| digit.is_ascii_hexdigit());
        let path = self.folder.join(checksum.to_lowercase());
        if is_checksum
            && let Ok(bytes) = fs::read(&path)
            && check_sum(&bytes, Some(checksum), url).is_ok()
        {
            return Ok((path, bytes));
        }
        let bytes = self.fetch(url).await?;
        check_sum(&bytes, Some(checksum), url)?;
        Ok((self.keep(&bytes)?, bytes))
    }

    pub fn keep(&self, bytes: &[u8]) -> Result<PathBuf> {
        let path = self.folder.join(sha256(bytes));
        save(&path, bytes, false).map(|()| path)
    }

    pub async fn fetch(&self, url: &str) -> Result<Vec<u8>> {
        self.fetch_up_to(url, MAX_FILE_BYTES).await
    }

    pub async fn fetch_up_to(&self, url: &str, most_bytes: usize) -> Result<Vec<u8>> {
        if let Some(path) = &self.bundle {
            let bundle = Bundle::open(path)?;
            return bundle.read(bundle.file(url)?, most_bytes as u64);
        }
        let failed = |error: reqwest::Error| {
            let (cause, remedy) = match error.status() {
                Some(status) => (format!("The server answers {status}."), "Check the address."),
                None => (
                    format!("This computer cannot fetch it: {}.", deepest_cause(&error)),
                    "Check this computer's way to the internet; HTTPS_PROXY and SSL_CERT_FILE are honoured.",
                ),
            };
            let transient = error.status().is_none_or(|status| status.is_server_error());
            Error { transient, ..Error::new(ErrorCode::Download, cause) }.about(url).remedy(remedy)
        };
        let build = async || {
            let builder = reqwest::Client::builder().https_only(true).user_agent("slipway");
            builder.connect_timeout(PATIENCE).read_timeout(PATIENCE).build()
        };
        let response = self.client.get_or_try_init(build).await.map_err(failed)?.get(url).send().await;
        let (mut response, mut bytes) =
            (response.and_then(reqwest::Response::error_for_status).map_err(failed)?, Vec::new());
        while let Some(chunk) = response.chunk().await.map_err(failed)? {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > most_bytes {
                return Err(too_large(url));
            }
        }
        Ok(bytes)
    }
}
