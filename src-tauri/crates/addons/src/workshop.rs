//! What work on one cluster's add-ons shares.

use std::path::{Path, PathBuf};

use async_trait::async_trait;
use slipway_cluster::{Api, KubectlEnvironment};
use slipway_model::Result;
use tokio::sync::OnceCell;

use crate::{downloads::Downloads, helm::Helm};

/// The way to a cluster, which may not exist yet when work is planned.
#[async_trait]
pub trait Door: Send + Sync {
    async fn api(&self) -> Result<Api>;
    /// For a program that goes the same way as `api`. Its credential is fresh.
    async fn environment(&self, api: &Api) -> Result<KubectlEnvironment>;
}

pub struct Workshop {
    pub door: Box<dyn Door>,
    /// The cluster's id on this computer.
    pub(crate) owner: String,
    pub(crate) downloads: Downloads,
    pub(crate) locks: PathBuf,
    helm: OnceCell<Helm>,
}

impl Workshop {
    pub fn new(data_folder: &Path, cluster_id: &str, door: Box<dyn Door>) -> Self {
        let (downloads, locks) = (Downloads::in_data_folder(data_folder), data_folder.join("helm-locks"));
        Self { door, owner: cluster_id.into(), downloads, locks, helm: OnceCell::new() }
    }

    /// Manifests, charts and Helm then come from that file.
    pub fn with_bundle(mut self, bundle: Option<PathBuf>) -> Self {
        self.downloads.bundle = bundle;
        self
    }

    pub(crate) async fn helm(&self) -> Result<&Helm> {
        self.helm.get_or_try_init(|| Helm::find(&self.downloads)).await
    }
}
