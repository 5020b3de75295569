//! The parts of a profile that say how a cluster is looked after.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields, expecting = "drain settings, such as `timeout: 300`")]
#[ts(optional_fields)]
pub struct Drain {
    /// Seconds to wait for one node's pods to leave. Omitted: 300.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout: Option<u16>,
    /// Delete pods whatever their disruption budgets say, and those that nothing would recreate.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub force: Option<bool>,
}

impl Drain {
    pub fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout.unwrap_or(300).into())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields, expecting = "upgrade settings, such as `batch: 2`")]
#[ts(optional_fields)]
pub struct Upgrade {
    /// How many workers are upgraded or rotated at once. Omitted: 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub batch: Option<u16>,
}

/// Each control plane writes encrypted backups by itself, with Slipway closed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields, expecting = "backup settings, such as `schedule: daily`")]
#[ts(optional_fields)]
pub struct Backups {
    /// hourly, daily, weekly, or a systemd calendar such as `00/6:00`. Omitted: daily.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schedule: Option<String>,
    /// How many of its own each control plane keeps. Omitted: 7.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub keep: Option<u16>,
    /// On the control planes; it may be a mounted share. Omitted: /var/backups/slipway.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
}

impl Backups {
    pub fn schedule(&self) -> &str {
        self.schedule.as_deref().unwrap_or("daily").trim()
    }

    pub fn keep(&self) -> u16 {
        self.keep.unwrap_or(7)
    }

    pub fn folder(&self) -> &str {
        self.folder.as_deref().unwrap_or("/var/backups/slipway")
    }
}
