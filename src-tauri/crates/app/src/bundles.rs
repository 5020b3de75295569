//! Bundles, for machines and computers with no internet. Installing from one is applying a profile.

use std::path::Path;

use slipway_addons::expand;
use slipway_backends::{Bundle, kubeadm::supply::bundling};
use slipway_model::*;

use crate::App;

impl App {
    /// Dropping the future leaves nothing behind, and whatever was at `to` as it was.
    pub async fn save_bundle(
        &self,
        profile: Profile,
        request: &BundleRequest,
        to: &Path,
        report: &(dyn Fn(BundleProgress) + Sync),
    ) -> Result<BundleSummary> {
        Error::all(profile.problems())?;
        bundling::make(&self.context, self.record_for(profile)?, request, to, report).await
    }

    pub async fn inspect_bundle(&self, path: String) -> Result<BundleSummary> {
        let inspect = move || {
            let bundle = Bundle::open(&expand(&path))?;
            bundle.verify().map(|()| bundle.summary())
        };
        tokio::task::spawn_blocking(inspect).await.map_err(Error::internal)?
    }
}
