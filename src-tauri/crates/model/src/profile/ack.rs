//! The settings of an ACK Serverless cluster, which has no pools.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields, rename_all = "camelCase", expecting = "ACK settings, with `account` and `region`")]
#[ts(optional_fields)]
pub struct AckSettings {
    /// An account at Alibaba Cloud.
    pub account: String,
    pub region: String,
    /// Where a new VPC gets its vSwitch. Omitted: the region's first zone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub zone: Option<String>,
    /// The id of a VPC that you have. Omitted: one is made with the cluster.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vpc: Option<String>,
    /// The ids of vSwitches in `vpc`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vswitches: Option<Vec<String>>,
    /// The API has no public address, so this computer must be able to reach the VPC. Omitted: false.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub private_endpoint: Option<bool>,
    /// The id of a cluster that exists, to take over instead of making one. Deleting then deletes it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub adopt: Option<String>,
}
