//! What applying a profile, or deleting a cluster, would do.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Error, Estimate, OperationKind};

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    pub cluster: String,
    pub kind: OperationKind,
    /// Empty when the cluster already is what the profile says.
    pub changes: Vec<Change>,
    /// What the profile left open, and what was chosen.
    pub choices: Vec<Choice>,
    pub warnings: Vec<Error>,
    /// What a deletion has to leave behind.
    pub left: Vec<Leftover>,
    /// What the cluster's cloud resources will cost, if it has any.
    pub estimate: Option<Estimate>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Deletion {
    pub skip_unreachable: bool,
    /// The cloud disks of the cluster's volume claims go too, with their data.
    pub delete_volumes: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    pub action: Action,
    /// A machine's address, or the cluster's name.
    pub subject: String,
    /// The key of the step that makes the change.
    pub step: String,
    pub summary: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    Add,
    Change,
    Remove,
    /// Changes nothing, but the operation is not done without it.
    Wait,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Choice {
    pub topic: String,
    pub value: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Leftover {
    pub subject: String,
    pub what: String,
}
