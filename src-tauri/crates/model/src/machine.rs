//! What a look at one machine found, before it is part of any cluster.

use serde::Serialize;
use ts_rs::TS;

use crate::{Error, HostKey};

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct MachineReport {
    pub address: String,
    /// Present once the machine has shown a key, approved or not.
    pub host_key: Option<HostKey>,
    /// Present once Slipway has logged in.
    pub system: Option<MachineSystem>,
    /// What stops it from becoming a node. A problem may carry a question.
    pub problems: Vec<Error>,
    pub warnings: Vec<Error>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct MachineSystem {
    pub hostname: String,
    pub os: String,
    pub architecture: String,
    pub cores: u32,
    pub memory_bytes: u64,
    pub free_disk_bytes: u64,
}

/// A private key file in `~/.ssh`, offered when the user picks a key.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct KeyFile {
    pub path: String,
    pub fingerprint: Option<String>,
}
