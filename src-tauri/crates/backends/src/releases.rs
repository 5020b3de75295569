//! Asks the makers which releases exist and what their files' checksums are.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use futures::future::try_join_all;
use slipway_addons::checksum_in;
use slipway_model::*;
use tokio::sync::{Mutex, OnceCell};

pub const KUBERNETES_DOWNLOADS: &str = "https://dl.k8s.io/release";
const FRESH_FOR: Duration = Duration::from_secs(600);
const DEADLINE: Duration = Duration::from_secs(15);
const MAX_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct Releases {
    /// Made on first use, because loading the system's roots takes a while.
    client: OnceCell<reqwest::Client>,
    fetched: Mutex<HashMap<String, (Instant, String)>>,
}

impl Releases {
    /// The release that a profile's `kubernetes` stands for today.
    pub async fn resolve(&self, request: Option<VersionRequest>) -> Result<Version> {
        if let Some(exact) = request.and_then(VersionRequest::exact) {
            return Ok(exact);
        }
        let minor = request.map(|request| format!("-1.{}", request.minor)).unwrap_or_default();
        let url = format!("{KUBERNETES_DOWNLOADS}/stable{minor}.txt");
        let text = self.text(&url).await?.ok_or_else(|| no_such_release(minor.trim_start_matches('-')))?;
        Version::try_from(text).map_err(|_| unexpected(&url, "a release's number"))
    }

    /// Refuses a release that the makers do not have. If they cannot be asked, it passes.
    pub async fn confirm(&self, release: Version) -> Result<()> {
        match self.text(&format!("{KUBERNETES_DOWNLOADS}/v{release}/bin/linux/amd64/kubeadm.sha256")).await {
            Ok(None) => Err(no_such_release(&release.to_string())),
            _ => Ok(()),
        }
    }

    /// The newest patch of each release that Slipway installs, newest first.
    pub async fn list(&self) -> Result<Vec<Version>> {
        let stable = self.resolve(None).await?;
        let older =
            (OLDEST_MINOR..stable.minor).rev().map(|minor| self.resolve(Some(VersionRequest { minor, patch: None })));
        Ok([vec![stable], try_join_all(older).await?].concat())
    }

    /// The SHA-256 that the checksum file at `url` gives for `file`; `None` if there is no such checksum file.
    pub async fn checksum(&self, url: &str, file: &str) -> Result<Option<String>> {
        let Some(text) = self.text(url).await? else { return Ok(None) };
        checksum_in(&text, file).map(Some).ok_or_else(|| unexpected(url, &format!("a checksum of {file}")))
    }

    async fn text(&self, url: &str) -> Result<Option<String>> {
        if let Some((_, text)) = self.fetched.lock().await.get(url).filter(|(at, _)| at.elapsed() < FRESH_FOR) {
            return Ok(Some(text.clone()));
        }
        let text = self.fetch(url).await.map_err(|error| {
            let cause = slipway_model::deepest_cause(&error);
            Error::new(ErrorCode::Download, format!("This computer cannot fetch it: {cause}."))
                .about(url)
                .remedy("Check this computer's way to the internet; HTTPS_PROXY and SSL_CERT_FILE are honoured.")
                .transient()
        })?;
        if let Some(text) = &text {
            self.fetched.lock().await.insert(url.into(), (Instant::now(), text.clone()));
        }
        Ok(text)
    }

    async fn fetch(&self, url: &str) -> reqwest::Result<Option<String>> {
        let build = async || reqwest::Client::builder().https_only(true).timeout(DEADLINE).build();
        let response = self.client.get_or_try_init(build).await?.get(url).send().await?;
        if response.status() == reqwest::StatusCode::NOT_FOUND {
            return Ok(None);
        }
        let (mut response, mut bytes) = (response.error_for_status()?, Vec::new());
        while let Some(chunk) = response.chunk().await?.filter(|_| bytes.len() < MAX_BYTES) {
            bytes.extend(chunk);
        }
        Ok(Some(String::from_utf8_lossy(&bytes).into()))
    }
}

/// In UTC, which is exact enough for an end of life.
pub fn today() -> jiff::civil::Date {
    jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date()
}

pub fn no_such_release(version: &str) -> Error {
    Error::bad_input(format!("Kubernetes {version} has not been released."))
        .about("kubernetes")
        .remedy("`slipway releases` lists the releases that exist.")
}

fn unexpected(url: &str, wanted: &str) -> Error {
    Error::new(ErrorCode::Download, format!("The answer is not {wanted}."))
        .about(url)
        .remedy("Look for a proxy or sign-in page between this computer and the internet.")
}
