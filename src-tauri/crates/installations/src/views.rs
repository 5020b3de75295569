//! What is shown of installations.

use serde::{Deserialize, Serialize};
use slipway_model::{Error, Millis, Resources};
use ts_rs::TS;

use crate::{InstallationSettings, S3Bucket};

/// What a form starts from.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct InstallationOffer {
    /// All but the domain will do as they are.
    pub defaults: InstallationSettings,
    pub sizes: Vec<InstallationSize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct InstallationSize {
    pub name: String,
    /// What all of its pods request together.
    pub requests: Resources,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Installations {
    /// Whether the cluster has the operator's CRD. Without it, offer the add-on `mattermost-operator`.
    pub operator: bool,
    /// By name.
    pub installations: Vec<Installation>,
    /// About those whose settings cannot be read. They can still be deleted.
    pub problems: Vec<Error>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Installation {
    pub name: String,
    pub namespace: String,
    /// As they were last approved.
    pub settings: InstallationSettings,
    pub state: InstallationState,
    /// It was told to hibernate, whether or not its pods have gone yet.
    pub hibernating: bool,
    /// The operator has seen the latest change, and a pod serves.
    pub ready: bool,
    /// The operator has seen the latest change, and has nothing left to do.
    pub stable: bool,
    /// Why it is not stable, in the operator's or a pod's own words.
    pub reason: Option<String>,
    /// As the operator last reported it.
    pub running_version: Option<String>,
    pub pods_ready: u32,
    pub pods_wanted: u32,
    /// Where the cluster differs from the settings. An update undoes it.
    pub drift: Vec<InstallationDrift>,
    pub created_at: Millis,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum InstallationState {
    /// Its Mattermost resource does not exist. An update makes it.
    Incomplete,
    /// The operator has not seen the latest change, or is at work.
    Reconciling,
    Ready,
    Stable,
    Hibernating,
    Deleting,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct InstallationDrift {
    /// An object, or a field of one, such as `Mattermost mm-chat: spec.version`.
    pub what: String,
    pub wanted: String,
    pub actual: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct InstallationBackup {
    pub id: String,
    pub state: InstallationBackupState,
    /// Of Mattermost, when it was taken.
    pub version: String,
    pub bucket: S3Bucket,
    /// The object's, with the bucket's prefix.
    pub key: String,
    pub started_at: Millis,
    pub finished_at: Option<Millis>,
    pub bytes: Option<u64>,
    /// Why it failed.
    pub reason: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum InstallationBackupState {
    Running,
    Succeeded,
    Failed,
}

/// A cluster, as a place for a new installation.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct InstallationPlace {
    pub cluster: String,
    /// It has the operator and enough room.
    pub fits: bool,
    /// What pods have not requested of its schedulable nodes. Null if that could not be read.
    pub free: Option<Resources>,
    /// Why it does not fit.
    pub problem: Option<Error>,
}
