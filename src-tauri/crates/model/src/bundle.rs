//! A bundle, as both faces ask for one and show it.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Architecture, Error, Millis};

/// What to save besides that which the profile says.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct BundleRequest {
    /// Of the machines. Empty: amd64.
    pub architectures: Vec<Architecture>,
    /// More releases of Kubernetes.
    pub releases: Vec<String>,
    /// Folders of `.deb` and `.rpm` files.
    pub packages: Vec<String>,
    /// Images of add-ons whose names start with one of these are left out.
    pub skip_images: Vec<String>,
    /// The computer that will use the bundle, such as `darwin-arm64`, for its Helm. Omitted: one like this.
    pub computer: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct BundleProgress {
    /// The file or image that is being saved.
    pub item: String,
    pub done: usize,
    pub total: usize,
    /// The size of the bundle so far.
    pub bytes: u64,
}

/// What a bundle holds.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct BundleSummary {
    pub path: String,
    pub profile: String,
    pub made_at: Millis,
    pub bytes: u64,
    /// The checksum of its manifest, which has those of all its parts.
    pub fingerprint: String,
    pub kubernetes: Vec<String>,
    pub architectures: Vec<Architecture>,
    pub files: Vec<String>,
    pub images: Vec<String>,
    pub packages: Vec<String>,
    /// From its making.
    pub warnings: Vec<Error>,
}

impl Architecture {
    /// As downloads and registries name it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Amd64 => "amd64",
            Self::Arm64 => "arm64",
        }
    }
}
