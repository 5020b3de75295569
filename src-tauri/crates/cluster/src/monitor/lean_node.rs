//! A Node without its images and managed fields, which are most of what a kubelet reports every five minutes.

use std::collections::BTreeMap;

use k8s_openapi::{
    api::core::v1 as core,
    apimachinery::pkg::{
        api::resource::Quantity,
        apis::meta::v1::{ObjectMeta, Time},
    },
};
use serde::Deserialize;
use slipway_model::Node;

use super::follow::Object;
use crate::nodes::view;

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct LeanNode {
    metadata: Metadata,
    spec: Option<core::NodeSpec>,
    status: Status,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    name: Option<String>,
    labels: Option<BTreeMap<String, String>>,
    creation_timestamp: Option<Time>,
    resource_version: Option<String>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    capacity: Option<BTreeMap<String, Quantity>>,
    allocatable: Option<BTreeMap<String, Quantity>>,
    conditions: Option<Vec<core::NodeCondition>>,
    addresses: Option<Vec<core::NodeAddress>>,
    node_info: Option<core::NodeSystemInfo>,
}

impl LeanNode {
    pub fn name(&self) -> &str {
        self.metadata.name.as_deref().unwrap_or_default()
    }
}

impl Object for LeanNode {
    fn version(&self) -> Option<&str> {
        self.metadata.resource_version.as_deref()
    }
}

impl From<LeanNode> for Node {
    fn from(LeanNode { metadata, spec, status }: LeanNode) -> Self {
        let Metadata { name, labels, creation_timestamp, .. } = metadata;
        let Status { capacity, allocatable, conditions, addresses, node_info } = status;
        view(core::Node {
            metadata: ObjectMeta { name, labels, creation_timestamp, ..Default::default() },
            spec,
            status: Some(core::NodeStatus {
                capacity,
                allocatable,
                conditions,
                addresses,
                node_info,
                ..Default::default()
            }),
        })
    }
}
