//! Alibaba Cloud. Its accounts serve the ack backend, and Slipway makes no machines there.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use slipway_model::{Error, ErrorCode, Field, ProviderInfo, Result};
use url::Url;

use crate::{Cloud, Entry, Fields, Provider, Source};

pub struct Alibaba;

impl Provider for Alibaba {
    fn info(&self) -> ProviderInfo {
        ProviderInfo {
            id: "alibaba",
            title: "Alibaba Cloud",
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

    fn import(&self, _source: &Source) -> Result<Vec<Entry>> {
        Err(unavailable())
    }

    fn connect(&self, _fields: &Fields, _endpoint: Option<&Url>) -> Result<Arc<dyn Cloud>> {
        Err(unavailable())
    }
}

fn unavailable() -> Error {
    Error::new(ErrorCode::Unsupported, "Alibaba Cloud is not available in this release.")
}
