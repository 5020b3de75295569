//! A program that Slipway drives: the user's, or one that is downloaded and held against its maker's checksum.

use std::{env, io::Read, path::Path, time::Duration};

use slipway_cluster::kubeconfig::{Program, find_program};
use slipway_model::{Error, ErrorCode, Result};

use crate::downloads::{Downloads, check_sum, checksum_in, save};

const ANSWERS_IN: Duration = Duration::from_secs(120);
/// kOps, which is not compressed, has some hundred megabytes.
const MAX_PROGRAM_BYTES: usize = 512 << 20;

pub struct Tool {
    /// Of its file.
    pub name: &'static str,
    /// As in "Install Helm 4 yourself".
    pub title: String,
    /// The release that is downloaded.
    pub version: String,
    /// Of the program itself, or of a `.tar.gz` that holds it.
    pub url: String,
    pub checksums_url: String,
    pub version_arguments: &'static [&'static str],
    /// Judges what `version_arguments` make it print.
    pub is_usable: Box<dyn Fn(&str) -> bool + Send + Sync>,
}

/// This computer's system and processor, as Go names them.
pub fn platform() -> (String, String) {
    let processor = env::consts::ARCH.replace("x86_64", "amd64").replace("aarch64", "arm64");
    (env::consts::OS.replace("macos", "darwin"), processor)
}

impl Tool {
    pub async fn find(&self, downloads: &Downloads) -> Result<Program> {
        if let Some(program) = self.installed().await {
            return Ok(program);
        }
        let Self { name, title, version, url, .. } = self;
        let file = downloads.folder.join(format!("{name}-{version}{}", env::consts::EXE_SUFFIX));
        if !file.exists() {
            let host = url.split('/').nth(2).unwrap_or_default();
            let remedy = match downloads.bundle {
                Some(_) => format!("Install {title} yourself, or make the bundle for this kind of computer."),
                None => format!("Install {title} yourself, or check this computer's way to {host}."),
            };
            save(&file, &self.download(downloads).await.map_err(|error| error.remedy(remedy))?, true)?;
        }
        let path = std::path::absolute(&file).map_err(Error::internal)?;
        self.if_usable(&path.to_string_lossy()).await.ok_or_else(|| {
            Error::new(ErrorCode::Command, format!("The {title} that was downloaded does not run."))
                .about(file.display())
                .remedy(format!("Install {title} yourself."))
        })
    }

    /// The user's own, if it will do.
    pub async fn installed(&self) -> Option<Program> {
        self.if_usable(self.name).await
    }

    async fn if_usable(&self, name: &str) -> Option<Program> {
        let program = find_program(name, env::home_dir().as_deref()).await?;
        let mut command = program.command();
        command.args(self.version_arguments);
        let output = Program::run(command, ANSWERS_IN).await.ok()?;
        (output.status == 0 && (self.is_usable)(&output.stdout)).then_some(program)
    }

    async fn download(&self, downloads: &Downloads) -> Result<Vec<u8>> {
        let (url, file) = (&self.url, self.url.rsplit('/').next().unwrap_or_default());
        let lacks = |what: &str| Error::new(ErrorCode::Download, format!("It has no {what}.")).about(url);
        let sums = downloads.fetch(&self.checksums_url).await?;
        let checksum = checksum_in(&String::from_utf8_lossy(&sums), file).ok_or_else(|| lacks("checksum"))?;
        let bytes = downloads.fetch_up_to(url, MAX_PROGRAM_BYTES).await?;
        check_sum(&bytes, Some(&checksum), url)?;
        if !file.ends_with(".tar.gz") {
            return Ok(bytes);
        }
        let mut files = tar::Archive::new(flate2::read::GzDecoder::new(&*bytes));
        let is_it = |path: &Path| path.file_stem().is_some_and(|name| name == self.name);
        let mut entries = files.entries().into_iter().flatten().map_while(Result::ok);
        let mut program = Vec::new();
        let entry = entries.find(|entry| entry.path().is_ok_and(|path| is_it(&path)));
        entry.and_then(|mut entry| entry.read_to_end(&mut program).ok()).ok_or_else(|| lacks("program"))?;
        Ok(program)
    }
}
