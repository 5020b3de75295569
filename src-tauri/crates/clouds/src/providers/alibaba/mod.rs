//! Alibaba Cloud. Its accounts serve the ack backend, and Slipway makes no machines there.

mod client;
mod cloud;
mod clusters;
mod files;
mod network;
mod refusals;
pub mod signing;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

pub use client::Client;
pub use clusters::{Cluster, ClusterResource, Offered, Task};
pub use network::{Vpc, noun_of};
use slipway_model::{Field, ProviderInfo, Result};
use url::Url;

use crate::{Cloud, Entry, Fields, Provider, Source};

const NAME: &str = "Alibaba Cloud";

pub struct Alibaba;

pub fn account(cloud: Arc<dyn Cloud>) -> Result<Arc<Client>> {
    super::as_provider(cloud, NAME)
}

impl Provider for Alibaba {
    fn info(&self) -> ProviderInfo {
        ProviderInfo {
            id: "alibaba",
            title: NAME,
            files: "An AccessKey's CSV, ~/.aliyun/config.json, or a file that sets ALIBABA_CLOUD_… variables",
            machines: false,
            fields: vec![
                Field::new("access_key_id", "AccessKey ID", "Of a RAM user who may manage ACK clusters."),
                Field::new("access_key_secret", "AccessKey secret", "It is shown once, when the key is made.").secret(),
                Field::new("security_token", "Security token", "Only for a temporary key.").secret().optional(),
            ],
        }
    }

    fn usual_files(&self, home: &Path) -> Vec<PathBuf> {
        vec![home.join(".aliyun/config.json")]
    }

    fn import(&self, source: &Source) -> Result<Vec<Entry>> {
        files::entries(source.text())
    }

    fn connect(&self, fields: &Fields, endpoint: Option<&Url>) -> Result<Arc<dyn Cloud>> {
        Ok(Arc::new(Client::new(signing::AccessKey::of(fields)?, endpoint)?))
    }
}
