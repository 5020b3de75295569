//! What EKS says of its resources, as far as Slipway reads it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use slipway_clouds::{MARK, State};
use slipway_model::{Error, ErrorCode, Result, VersionRequest};

/// What clusters, node groups and add-ons share.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Standing {
    pub status: String,
    tags: BTreeMap<String, String>,
    health: Health,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct Health {
    issues: Vec<Issue>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Issue {
    #[serde(alias = "errorCode")]
    pub code: String,
    #[serde(alias = "errorMessage")]
    message: String,
}

pub(super) fn in_words(issues: &[Issue]) -> String {
    let words = |issue: &Issue| format!("{}: {}", issue.code, issue.message.trim_end_matches('.'));
    let all: Vec<_> = issues.iter().map(words).collect();
    if all.is_empty() { "EKS gives no reason".into() } else { all.join("; ") }
}

impl Standing {
    pub fn is_of(&self, cluster_id: &str) -> bool {
        self.tags.get(MARK).is_some_and(|mark| mark == cluster_id)
    }

    pub fn is_busy(&self) -> bool {
        matches!(self.status.as_str(), "CREATING" | "PENDING" | "UPDATING" | "DELETING")
    }

    pub fn state(&self) -> State {
        match self.status.as_str() {
            "CREATING" | "PENDING" => State::Pending,
            "FAILED" | "CREATE_FAILED" => State::Failed,
            "DELETING" | "DELETE_FAILED" => State::Leaving,
            _ => State::Ready,
        }
    }

    /// It is usable, or may become so.
    pub fn lasts(&self) -> bool {
        !matches!(self.state(), State::Failed | State::Leaving)
    }

    pub fn issues(&self) -> String {
        in_words(&self.health.issues)
    }

    /// `what` is "the node group NAME", or the like.
    pub fn failure(&self, what: &str) -> Error {
        let has = |code: &str| self.health.issues.iter().any(|issue| issue.code == code);
        let code = if has("InstanceLimitExceeded") { ErrorCode::Quota } else { ErrorCode::Cloud };
        Error::new(code, format!("EKS reports {what} as {}. {}.", self.status, self.issues()))
            .remedy("Mend the cause or change the profile, and then resume.")
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Cluster {
    pub arn: String,
    pub version: String,
    pub endpoint: Option<String>,
    pub certificate_authority: Authority,
    pub resources_vpc_config: Vpc,
    pub kubernetes_network_config: Ranges,
    #[serde(flatten)]
    pub standing: Standing,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Authority {
    pub data: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Vpc {
    pub cluster_security_group_id: Option<String>,
    pub endpoint_public_access: bool,
    pub public_access_cidrs: BTreeSet<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Ranges {
    pub service_ipv4_cidr: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Group {
    #[serde(rename = "nodegroupName")]
    pub name: String,
    #[serde(rename = "nodegroupArn")]
    pub arn: String,
    pub version: String,
    pub scaling_config: Scaling,
    pub labels: BTreeMap<String, String>,
    pub taints: Vec<Taint>,
    pub update_config: Updating,
    #[serde(flatten)]
    pub standing: Standing,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Scaling {
    pub min_size: u32,
    pub desired_size: u32,
    pub max_size: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Taint {
    pub key: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub value: String,
    /// Such as NO_SCHEDULE.
    pub effect: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Updating {
    pub max_unavailable: Option<u16>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Addon {
    pub addon_version: String,
    /// JSON or YAML.
    pub configuration_values: String,
    #[serde(flatten)]
    pub standing: Standing,
}

pub fn minor(version: &str) -> Result<u32> {
    let release = version.parse::<VersionRequest>();
    release.map(|release| release.minor).map_err(|error| Error::new(ErrorCode::Cloud, error.cause).about("EKS"))
}
