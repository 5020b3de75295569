//! Looking after a cluster without editing its profile: its certificates, its backups and its machines.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Ability, BackendKind, Cluster, Error, Millis, OperationKind, Profile, Repair};

pub const DAY: Millis = 86_400_000;
/// How long before a certificate expires Slipway warns of it.
pub const EXPIRY_WARNING: Millis = 30 * DAY;

/// Each is planned, approved and run as an operation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Task {
    /// Every certificate but the authorities'.
    Renew,
    /// Drains and rebuilds machines.
    Rotate {
        /// Names of nodes or pools, or addresses. Empty: every machine.
        only: Vec<String>,
        /// Workers at a time. Null: the profile's `upgrade.batch`.
        batch: Option<u16>,
    },
    /// `to` is a full path on this computer.
    Backup {
        to: String,
    },
    Restore {
        /// A full path on this computer.
        from: String,
        /// The machines to restore onto. Null: the cluster's own, or for an unknown cluster those in the backup.
        profile: Option<Box<Profile>>,
    },
    /// Cordons nodes and evicts their pods.
    Drain {
        nodes: Vec<String>,
        /// Delete pods whatever their disruption budgets say, and those that nothing would recreate.
        force: bool,
    },
    /// `machine` is a node's name, or an address in the profile.
    Repair {
        machine: String,
        repair: Repair,
    },
    /// Records the release and the pools as they are now, where something else has changed them.
    Refresh,
    /// Releases a lock that a crash left on the backend's state. The plan names its holder.
    Unlock,
    /// Stops a nested cluster's pods and control plane, and keeps its data.
    Pause,
    Wake,
}

impl Task {
    pub fn kind(&self) -> OperationKind {
        match self {
            Self::Renew => OperationKind::Renew,
            Self::Rotate { .. } => OperationKind::Rotate,
            Self::Backup { .. } => OperationKind::Backup,
            Self::Restore { .. } => OperationKind::Restore,
            Self::Drain { .. } => OperationKind::Drain,
            Self::Repair { .. } => OperationKind::Repair,
            Self::Refresh => OperationKind::Refresh,
            Self::Unlock => OperationKind::Unlock,
            Self::Pause => OperationKind::Pause,
            Self::Wake => OperationKind::Wake,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Certificate {
    /// The machine's address. Null: Slipway's own credential on this computer.
    pub machine: Option<String>,
    /// As kubeadm names it, such as `apiserver` or `admin.conf`.
    pub name: String,
    pub expires_at: Millis,
    /// Renewing leaves an authority as it is.
    pub authority: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Certificates {
    /// The first to expire comes first.
    pub certificates: Vec<Certificate>,
    /// Machines that could not be read.
    pub problems: Vec<Error>,
}

/// A file that a control plane's schedule wrote.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ScheduledBackup {
    pub machine: String,
    /// Its name in the profile's `backups.folder`.
    pub file: String,
    pub taken_at: Millis,
    pub bytes: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct ScheduledBackups {
    /// Newest first.
    pub backups: Vec<ScheduledBackup>,
    /// Machines that could not be read, or whose latest backup failed.
    pub problems: Vec<Error>,
}

/// What a backup file turned out to hold, once all of it was read and checked.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct BackupSummary {
    pub cluster: String,
    pub taken_at: Millis,
    pub kubernetes: String,
    /// Of etcd's snapshot.
    pub bytes: u64,
    /// A scheduled backup has none.
    pub profile: Option<Profile>,
}

/// The day in UTC, as 2027-01-31.
pub fn day_of(time: Millis) -> String {
    let time = jiff::Timestamp::from_millisecond(time).unwrap_or_default().to_string();
    time.split('T').next().unwrap_or_default().into()
}

impl Cluster {
    /// As [`expiry_warning`], in words that suit the cluster's backend.
    pub fn expiry_warning(&self, now: Millis) -> Option<Error> {
        let warning = expiry_warning(&self.name, self.expires_at?, now)?;
        if self.backend.info().can(Ability::Certificates) {
            return Some(warning);
        }
        let cause = warning.cause.replace("A certificate", "Its credential");
        Some(Error { cause, ..warning }.remedy(match self.backend {
            BackendKind::Imported => "Get a new kubeconfig, and import it: `slipway import FILE`.",
            _ => "Apply its profile again, which fetches a new one.",
        }))
    }
}

/// `None` while the earliest of a cluster's certificates has more than [`EXPIRY_WARNING`] left.
pub fn expiry_warning(cluster: &str, expires_at: Millis, now: Millis) -> Option<Error> {
    let day = day_of(expires_at);
    let cause = match expires_at - now {
        left if left > EXPIRY_WARNING => return None,
        ..=0 => format!("A certificate expired on {day}."),
        _ => format!("A certificate expires on {day}."),
    };
    let remedy = format!("Renew the certificates: `slipway renew {cluster}`.");
    Some(Error::new(crate::ErrorCode::Preflight, cause).about(cluster).remedy(remedy))
}
