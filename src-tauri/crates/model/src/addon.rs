//! Add-ons as both faces show them: what the catalogue offers, and how a cluster's stand.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct AddonOffer {
    pub name: String,
    pub title: String,
    pub purpose: String,
    pub category: AddonCategory,
    pub home: Option<String>,
    pub version: Option<String>,
    pub kubernetes: Supported,
    /// It is a chart, so it takes Helm values too.
    pub is_chart: bool,
    /// The folder of the user's catalogue that it came from.
    pub folder: Option<String>,
    /// Those that it always brings with it.
    pub needs: Vec<String>,
    /// Those that it brings on some clusters, or with some options.
    pub may_need: Vec<String>,
    pub conflicts: Vec<String>,
    /// The providers on which it works. Empty: anywhere.
    pub providers: Vec<String>,
    /// It cannot be installed.
    pub retired: Option<Retirement>,
    pub options: Vec<AddonOption>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum AddonCategory {
    /// It only needs others.
    Preset,
    /// Chosen with `network.plugin`, at creation.
    Network,
    Ingress,
    Storage,
    Cloud,
    Monitoring,
    Logging,
    Security,
    Database,
    Backup,
    Scaling,
    Hardware,
    #[default]
    Application,
}

/// Minor releases of Kubernetes, such as 1.34. Both ends count.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Supported {
    /// An older one is refused.
    pub from: Option<String>,
    /// A newer one is warned of.
    pub to: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Retirement {
    pub why: String,
    pub successor: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct AddonOption {
    pub key: String,
    pub label: String,
    #[serde(default)]
    pub help: String,
    #[serde(rename = "type")]
    pub kind: OptionKind,
    pub default: Option<Value>,
    #[serde(default)]
    pub required: bool,
    pub min: Option<f64>,
    pub max: Option<f64>,
    #[serde(default)]
    pub choices: Vec<String>,
    /// A regular expression that the whole text, or each item of a list, must match.
    pub pattern: Option<String>,
    pub example: Option<String>,
    /// A secret that Slipway makes up unless one is named.
    #[serde(default)]
    pub generate: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum OptionKind {
    Text,
    Integer,
    Number,
    Boolean,
    Choice,
    /// Of texts.
    List,
    /// The profile holds the name of a saved password.
    Secret,
}

/// What the profile wants of an add-on, against what the cluster has.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct AddonStatus {
    pub name: String,
    pub title: String,
    pub state: AddonState,
    /// Why it is in that state.
    pub detail: Option<String>,
    pub namespace: String,
    pub desired_version: Option<String>,
    pub actual_version: Option<String>,
    /// The profile names it itself.
    pub listed: bool,
    pub needed_by: Vec<String>,
    /// The keys of the options whose secrets Slipway made up.
    pub generated: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum AddonState {
    Ready,
    /// It is installed as the profile says, and something of it does not run.
    NotReady,
    Missing,
    /// The profile or the catalogue has changed since it was installed.
    Outdated,
    /// Someone has deleted a part of it, or changed its release.
    Drifted,
    /// A change to it is under way, or was cut short.
    Unfinished,
    /// The profile no longer lists it.
    Unwanted,
}
