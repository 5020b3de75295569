//! Fills a bundle from the internet. Nothing is kept that does not match its checksum.

use std::{fs::File, path::Path, time::Duration};

use reqwest::{Client, Response};
use slipway_model::{BundleProgress, Error, ErrorCode, ImageName, Result, deepest_cause};

use crate::{
    Bundle, Image, Manifest, PARTS, Writer,
    registry::{Repository, Wanted},
};

const PATIENCE: Duration = Duration::from_secs(30);
const ATTEMPTS: u64 = 4;
const REPORT_EVERY_BYTES: u64 = 4 << 20;
/// Ends a download that would not end.
const MAX_PART_BYTES: u64 = 32 << 30;

pub struct Packer<'a> {
    pub manifest: Manifest,
    writer: Writer,
    client: Client,
    progress: BundleProgress,
    report: &'a (dyn Fn(BundleProgress) + Sync),
}

pub(crate) fn failed(error: reqwest::Error) -> Error {
    let (cause, remedy) = match error.status() {
        Some(status) => (format!("The server answers {status}."), "Check that it exists, and needs no login."),
        None => (
            format!("This computer cannot fetch it: {}.", deepest_cause(&error)),
            "Make the bundle on a computer with a way to the internet; HTTPS_PROXY and SSL_CERT_FILE are honoured.",
        ),
    };
    let transient = error.status().is_none_or(|status| status.is_server_error() || status.as_u16() == 429);
    Error { transient, ..Error::new(ErrorCode::Download, cause) }.remedy(remedy)
}

pub(crate) fn altered() -> Error {
    Error::new(ErrorCode::Download, "It does not match its maker's checksum.")
        .remedy("Look for a proxy that alters downloads.")
}

/// Pauses and returns `Ok` if there is to be another attempt.
async fn pause_after(attempt: &mut u64, error: Error) -> Result<()> {
    *attempt += 1;
    if !error.transient || *attempt == ATTEMPTS {
        return Err(error);
    }
    tokio::time::sleep(Duration::from_secs(*attempt)).await;
    Ok(())
}

impl<'a> Packer<'a> {
    /// `total` is the number of files, packages and images that will be asked for.
    pub fn new(
        writer: Writer,
        manifest: Manifest,
        total: usize,
        report: &'a (dyn Fn(BundleProgress) + Sync),
    ) -> Result<Self> {
        let builder = Client::builder().https_only(true).user_agent("slipway");
        let client = builder.connect_timeout(PATIENCE).read_timeout(PATIENCE).build().map_err(failed)?;
        let progress = BundleProgress { item: String::new(), done: 0, total, bytes: 0 };
        Ok(Self { manifest, writer, client, progress, report })
    }

    fn begin(&mut self, item: &str) {
        self.progress.done += usize::from(!self.progress.item.is_empty());
        (self.progress.item, self.progress.bytes) = (item.into(), self.writer.bytes());
        (self.report)(self.progress.clone());
    }

    /// A file of this computer's. Returns its part, for the manifest.
    pub fn copy(&mut self, item: &str, path: &Path) -> Result<String> {
        self.begin(item);
        let file = File::open(path).map_err(|error| {
            Error::bad_input(format!("It cannot be read: {error}.")).about(path.display()).remedy("Check the file.")
        })?;
        self.writer.add(file, item)
    }

    pub async fn download(&mut self, url: &str, checksum: &str) -> Result<()> {
        self.begin(url);
        let mut attempt = 0;
        while let Err(error) = self.try_download(url, checksum).await {
            pause_after(&mut attempt, error.about(url)).await?;
        }
        self.manifest.files.insert(url.into(), checksum.into());
        Ok(())
    }

    async fn try_download(&mut self, url: &str, checksum: &str) -> Result<()> {
        if self.writer.has(checksum) {
            return Ok(());
        }
        let response = self.client.get(url).send().await.and_then(Response::error_for_status).map_err(failed)?;
        self.receive(response, checksum).await
    }

    /// For each of the manifest's architectures.
    pub async fn image(&mut self, name: &ImageName) -> Result<()> {
        self.begin(&name.to_string());
        let mut attempt = 0;
        while let Err(error) = self.try_image(name).await {
            pause_after(&mut attempt, error.about(name)).await?;
        }
        Ok(())
    }

    async fn try_image(&mut self, name: &ImageName) -> Result<()> {
        let mut repository = Repository::new(self.client.clone(), name);
        let top = repository.document("manifests", &name.version).await?;
        let mut image = Image {
            top: self.writer.add(&*top.bytes, &name.repository)?,
            media_type: top.media_type(),
            ..Image::default()
        };
        for architecture in self.manifest.architectures.clone() {
            let Wanted { documents, layers } = repository.wanted(&top, architecture).await?;
            let parts = image.parts.entry(architecture).or_default();
            parts.insert(image.top.clone());
            for document in documents {
                parts.insert(self.writer.add(&*document.bytes, &name.repository)?);
            }
            for layer in layers {
                if !self.writer.has(&layer) {
                    let response = repository.get("blobs", &format!("sha256:{layer}")).await?;
                    self.receive(response, &layer).await?;
                }
                parts.insert(layer);
            }
        }
        self.manifest.images.insert(name.to_string(), image);
        Ok(())
    }

    async fn receive(&mut self, mut response: Response, checksum: &str) -> Result<()> {
        let before = self.writer.bytes();
        let mut draft = self.writer.draft()?;
        while let Some(chunk) = response.chunk().await.map_err(failed)? {
            draft.write(&chunk)?;
            if draft.size() > MAX_PART_BYTES {
                let cause = format!("A part of it is over {} GiB.", MAX_PART_BYTES >> 30);
                return Err(Error::new(ErrorCode::Download, cause).remedy("Leave it out of the bundle."));
            }
            if before + draft.size() >= self.progress.bytes + REPORT_EVERY_BYTES {
                self.progress.bytes = before + draft.size();
                (self.report)(self.progress.clone());
            }
        }
        if draft.checksum() != checksum {
            return Err(altered());
        }
        draft.keep(PARTS).map(drop)
    }

    pub async fn finish(mut self) -> Result<Bundle> {
        self.begin("Verifying the bundle");
        self.writer.finish(&self.manifest).await
    }
}
