//! An operation as the journal holds it: a graph of steps, with their states, times and logs.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Error, Millis};

pub type OperationId = i64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum OperationKind {
    Create,
    Update,
    Delete,
    /// Takes over a cluster that another Slipway made.
    Adopt,
    Renew,
    Rotate,
    Backup,
    Restore,
    Drain,
    Repair,
    /// Work on an application that the cluster hosts.
    Installation,
    /// Brings the recorded profile in line with the cluster.
    Refresh,
    /// Releases a lock that a crash left on a backend's state.
    Unlock,
    /// Scales a nested cluster to zero.
    Pause,
    Wake,
}

impl OperationKind {
    /// It leaves the cluster's recorded state as it is, and is not resumed but asked for again.
    pub fn is_errand(self) -> bool {
        matches!(self, Self::Backup | Self::Drain | Self::Repair | Self::Installation | Self::Refresh | Self::Unlock)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum OperationState {
    Running,
    Succeeded,
    Failed,
    Cancelled,
    /// The journal says running, but the process that held the lock is gone.
    Interrupted,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Operation {
    pub id: OperationId,
    pub cluster_id: String,
    /// The cluster's name. Operations outlive their cluster.
    pub cluster: String,
    pub kind: OperationKind,
    pub state: OperationState,
    pub started_at: Millis,
    pub finished_at: Option<Millis>,
    pub steps_done: u32,
    pub steps_total: u32,
    pub cancel_requested: bool,
    /// It stopped short, and is the latest operation of a cluster that is still recorded.
    pub resumable: bool,
    pub error: Option<Error>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct OperationDetail {
    #[serde(flatten)]
    pub operation: Operation,
    /// In the order that the backend listed them, which is also the order of the lanes.
    pub steps: Vec<StepRecord>,
    /// The longest chain of unfinished steps, at their expected times. Only while running.
    pub remaining_ms: Option<Millis>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum StepState {
    Pending,
    Running,
    Done,
    Failed,
    /// Cancelled or interrupted while it ran.
    Stopped,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct StepRecord {
    /// `LANE/KIND`; stable from run to run.
    pub key: String,
    /// A machine's address, or the cluster's name. Steps of one lane may overlap in time.
    pub lane: String,
    pub title: String,
    /// Keys of the steps that it waits for.
    pub after: Vec<String>,
    pub state: StepState,
    pub attempts: u32,
    pub expected_ms: Millis,
    pub started_at: Option<Millis>,
    pub finished_at: Option<Millis>,
    pub error: Option<Error>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct LogLine {
    /// Grows with each line; pass the last one seen to get only newer lines.
    pub id: i64,
    pub step: String,
    pub at: Millis,
    pub text: String,
}
