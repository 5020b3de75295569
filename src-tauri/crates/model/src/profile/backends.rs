//! The settings that only some backends take.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields, expecting = "EKS settings, such as `storage: true`")]
#[ts(optional_fields)]
pub struct EksSettings {
    /// Who may use the cluster, besides the account's own identity.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub access: Option<Vec<AccessEntry>>,
    /// The EBS driver, with an identity of its own and a default storage class. Omitted: true.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub storage: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields, expecting = "an access entry, with `principal` and `policy`")]
#[ts(optional_fields)]
pub struct AccessEntry {
    /// The ARN of an IAM user or role.
    pub principal: String,
    /// Omitted: only what the cluster grants to `groups`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub policy: Option<AccessPolicy>,
    /// Where the policy holds. Omitted: in the whole cluster.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespaces: Option<Vec<String>>,
    /// Kubernetes groups, for your own role bindings.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub groups: Option<Vec<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "kebab-case")]
pub enum AccessPolicy {
    ClusterAdmin,
    Admin,
    Edit,
    View,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields, rename_all = "camelCase", expecting = "kOps settings, such as `state: s3://my-bucket`")]
#[ts(optional_fields)]
pub struct KopsSettings {
    /// Your S3 bucket for kOps's and Terraform's state, as s3://BUCKET or s3://BUCKET/FOLDER. Omitted: Slipway makes one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<String>,
    /// What applies kOps's output. Omitted: OpenTofu, or Terraform if only that is installed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub program: Option<TerraformProgram>,
    /// The ARNs of managed IAM policies to attach to the workers' role, besides kOps's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node_policies: Option<Vec<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "lowercase")]
pub enum TerraformProgram {
    OpenTofu,
    Terraform,
}

impl KopsSettings {
    /// The bucket of `state` and the folder in it, which may be empty. `None` unless it is an s3:// address.
    pub fn bucket_and_folder(&self) -> Option<(&str, &str)> {
        let path = self.state.as_deref()?.strip_prefix("s3://")?.trim_end_matches('/');
        Some(path.split_once('/').unwrap_or((path, "")))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields, rename_all = "camelCase", expecting = "Cluster API settings, such as `sshKey: ops`")]
#[ts(optional_fields)]
pub struct ClusterApiSettings {
    /// The ranges from which the management cluster reaches the API. Omitted: its nodes' addresses.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub management_ranges: Option<Vec<String>>,
    /// The id or name of the network with floating addresses. Omitted: the account's, or the only one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub external_network: Option<String>,
    /// The range of a new network for the machines. Omitted: one that is free.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node_range: Option<String>,
    /// The DNS servers of a new network. Omitted: the cloud's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nameservers: Option<Vec<String>>,
    /// The name of a key pair in OpenStack. With one, port 22 is opened to `network.allow`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ssh_key: Option<String>,
    /// How control planes are kept on separate hypervisors. Omitted: soft-anti-affinity.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub server_group: Option<ServerGroupPolicy>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "kebab-case")]
pub enum ServerGroupPolicy {
    AntiAffinity,
    #[default]
    SoftAntiAffinity,
    None,
}

/// A file that each of a pool's machines gets at its first boot. It is stored as it is, so it must hold no secret.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields, expecting = "a file, with `path` and `content`")]
#[ts(optional_fields)]
pub struct PoolFile {
    pub path: String,
    pub content: String,
    /// In octal. Omitted: "0644".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub permissions: Option<String>,
}
