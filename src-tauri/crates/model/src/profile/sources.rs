//! Where a cluster's machines get their programs, packages and images.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields, expecting = "sources, such as `bundle: demo.bundle`")]
#[ts(optional_fields)]
pub struct Sources {
    /// A file that `slipway bundle` made, which takes the internet's place. A relative path starts at the profile's folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bundle: Option<String>,
    /// More images for `slipway bundle` to save, such as those of your workloads.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub images: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proxy: Option<Proxy>,
    /// A registry's name, such as docker.io, and the address of the mirror to try before it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mirrors: Option<BTreeMap<String, String>>,
    /// Files of CA certificates for the machines to trust. A relative path starts at the profile's folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub authorities: Option<Vec<String>>,
}

/// An HTTP proxy for the machines' downloads, packages and images.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields, expecting = "proxy settings, such as `url: http://proxy.example:3128`")]
#[ts(optional_fields)]
pub struct Proxy {
    /// Such as http://proxy.example:3128, without a user or a password.
    pub url: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user: Option<String>,
    /// The name of that user's password, saved in Slipway.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub credential: Option<String>,
    /// Names, domains and ranges to reach without it, besides the cluster's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub except: Option<Vec<String>>,
}

impl Sources {
    pub(super) fn paths_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.bundle.iter_mut().chain(self.authorities.iter_mut().flatten())
    }
}
