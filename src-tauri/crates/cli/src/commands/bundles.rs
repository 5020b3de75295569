//! `bundle`: saving one, and looking into one.

use std::{path::Path, process::ExitCode, sync::Mutex};

use indicatif::{HumanBytes, ProgressBar};
use serde_json::json;
use slipway_model::{BundleProgress, BundleRequest, BundleSummary, Error, ErrorCode, Result};

use super::{Cli, access::terminated, path_text};
use crate::{arguments::BundleArguments, output::note, progress::waiting, text};

impl Cli {
    pub async fn bundle(&self, arguments: BundleArguments) -> Result<ExitCode> {
        let BundleArguments { profile, to, architecture, release, packages, skip_image, computer, inspect } = arguments;
        let Some((profile, to)) = profile.zip(to) else {
            let path = path_text(&inspect.unwrap_or_default())?;
            let summary = waiting("Verifying", self.app.inspect_bundle(path)).await?;
            return self.output.result(&summary, || contents(&summary) + "\n" + &heading(&summary));
        };
        let request = BundleRequest {
            architectures: serde_json::from_value(json!(architecture)).map_err(Error::internal)?,
            releases: release,
            packages: packages.iter().map(|folder| path_text(folder)).collect::<Result<_>>()?,
            skip_images: skip_image,
            computer,
        };
        let summary = self.save_bundle(&profile, &request, &to).await?;
        let warnings: String = summary.warnings.iter().map(text::warning).collect();
        self.output.result(&summary, || heading(&summary) + &warnings)
    }

    async fn save_bundle(&self, profile: &Path, request: &BundleRequest, to: &Path) -> Result<BundleSummary> {
        let (profile, spinner) = (slipway_app::read_profile(profile)?, ProgressBar::new_spinner());
        let last = Mutex::new(String::new());
        let report = |BundleProgress { item, done, total, bytes }: BundleProgress| {
            let item = text::plain(&item);
            if !spinner.is_hidden() {
                spinner.set_message(format!("{done}/{total}  {}  {item}", HumanBytes(bytes)));
            } else if let Ok(mut last) = last.lock()
                && *last != item
            {
                note(&item);
                *last = item;
            }
        };
        let cancelled = || Err(Error::new(ErrorCode::Cancelled, "No bundle was saved."));
        // Dying of a signal would leave the unfinished file behind.
        let saved = tokio::select! {
            saved = self.app.save_bundle(profile, request, to, &report) => saved,
            Ok(()) = tokio::signal::ctrl_c() => cancelled(),
            () = terminated() => cancelled(),
        };
        spinner.finish_and_clear();
        saved
    }
}

fn heading(summary: &BundleSummary) -> String {
    let architectures: Vec<_> = summary.architectures.iter().map(|each| each.name()).collect();
    let rows = [
        ("Bundle", format!("{}, {}, verified", summary.path, HumanBytes(summary.bytes))),
        ("Made", format!("{} for {}", text::time(summary.made_at, "%Y-%m-%d %H:%M"), summary.profile)),
        ("Kubernetes", format!("{} on {}", summary.kubernetes.join(", "), architectures.join(", "))),
        ("Fingerprint", summary.fingerprint.clone()),
    ];
    text::table(&[], rows.map(|(name, value)| vec![name.to_owned(), value]))
}

fn contents(summary: &BundleSummary) -> String {
    let kinds = [("file", &summary.files), ("image", &summary.images), ("package", &summary.packages)];
    let rows =
        kinds.into_iter().flat_map(|(kind, names)| names.iter().map(move |name| vec![kind.into(), name.clone()]));
    text::table(&["KIND", "NAME"], rows)
}
