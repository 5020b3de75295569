//! The settings of a cluster inside another.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields, rename_all = "camelCase", expecting = "a tenant's settings, such as `replicas: 3`")]
#[ts(optional_fields)]
pub struct NestedSettings {
    /// Of etcd, the API server and the controller manager: 1 or 3. Fixed at creation. Omitted: 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replicas: Option<u8>,
    /// How this computer gets to the API. Omitted: a node port if the host's nodes can be reached, else port-forward.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub access: Option<TenantAccess>,
    /// How long certificates last, from 1 to 3650. Omitted: 365.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub certificate_days: Option<u16>,
    /// The host's class for etcd's data. Fixed at creation. Omitted: its default, or else a folder on a node.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub storage_class: Option<String>,
    /// GiB for each etcd member. Fixed at creation. Omitted: 5.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub disk: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quota: Option<TenantQuota>,
    /// What the tenant may do on the host beyond running ordinary pods. Omitted: none of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allow: Option<Vec<Allowance>>,
    /// Prefixes of the annotations that are copied to the host. Omitted: none, since a host's add-ons obey them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub annotations: Option<Vec<String>>,
    /// Where the syncer runs. Omitted: in the host if its image can be had there, else in Slipway.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub syncer: Option<SyncerPlace>,
    /// Changes to what Slipway runs for the tenant.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub templates: Option<Templates>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "kebab-case")]
pub enum TenantAccess {
    NodePort,
    LoadBalancer,
    /// Through the host's API, while Slipway holds a local port.
    PortForward,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "kebab-case")]
pub enum SyncerPlace {
    Host,
    /// Pods sync only while the window is open or `slipway sync` runs.
    App,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Allowance {
    /// Privileged pods, host paths and the host's namespaces. Each of them is root on a node.
    Privileged,
    NodePorts,
    LoadBalancers,
    /// Running on tainted nodes, such as control planes.
    Tolerations,
}

/// The most that all of the tenant's pods and claims may take of the host.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields, expecting = "a quota, such as `pods: 50`")]
#[ts(optional_fields)]
pub struct TenantQuota {
    /// Its DNS counts as one. Omitted: 200.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pods: Option<u32>,
    /// Omitted: no limit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cores: Option<u32>,
    /// GiB. Omitted: no limit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory: Option<u32>,
    /// GiB of all claims. Omitted: no limit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub storage: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields, rename_all = "camelCase", expecting = "templates by component, such as `apiServer`")]
#[ts(optional_fields)]
pub struct Templates {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub etcd: Option<Template>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub api_server: Option<Template>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub controller_manager: Option<Template>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dns: Option<Template>,
    /// Its `image` is where you pushed the one that `slipway sync --write-image` makes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub syncer: Option<Template>,
    /// The pod that removes etcd's folder from a node. Its image needs `rm`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cleaner: Option<Template>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields, expecting = "a template, with `image`, `flags` or `patch`")]
#[ts(optional_fields)]
pub struct Template {
    /// `{version}` in it stands for the Kubernetes release, such as v1.34.3.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<String>,
    /// By name, without dashes in front. They go over Slipway's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub flags: Option<BTreeMap<String, String>>,
    /// Merged into the pod's template, such as `spec: {priorityClassName: high}`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub patch: Option<BTreeMap<String, Value>>,
}

impl NestedSettings {
    pub fn allows(&self, allowance: Allowance) -> bool {
        self.allow.iter().flatten().any(|each| *each == allowance)
    }
}

impl Templates {
    /// Those that are given, each with its key.
    pub fn given(&self) -> impl Iterator<Item = (&'static str, &Template)> {
        let all = [
            ("etcd", &self.etcd),
            ("apiServer", &self.api_server),
            ("controllerManager", &self.controller_manager),
            ("dns", &self.dns),
            ("syncer", &self.syncer),
            ("cleaner", &self.cleaner),
        ];
        all.into_iter().filter_map(|(key, template)| Some((key, template.as_ref()?)))
    }
}
