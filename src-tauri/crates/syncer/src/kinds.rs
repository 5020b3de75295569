//! The kinds of object that the syncer touches, and where an API keeps them.

use std::fmt;

use kube::api::ApiResource;
use serde_json::Value;

use crate::json::{name, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Pod,
    ConfigMap,
    Secret,
    Service,
    Slice,
    Claim,
    Event,
    Node,
    Class,
    Volume,
    Account,
    Namespace,
}

impl Kind {
    /// Those that have a copy in the host.
    pub const COPIED: [Self; 6] = [Self::Pod, Self::ConfigMap, Self::Secret, Self::Service, Self::Slice, Self::Claim];

    /// Its group, name and plural. All are at v1.
    fn words(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Pod => ("", "Pod", "pods"),
            Self::ConfigMap => ("", "ConfigMap", "configmaps"),
            Self::Secret => ("", "Secret", "secrets"),
            Self::Service => ("", "Service", "services"),
            Self::Slice => ("discovery.k8s.io", "EndpointSlice", "endpointslices"),
            Self::Claim => ("", "PersistentVolumeClaim", "persistentvolumeclaims"),
            Self::Event => ("", "Event", "events"),
            Self::Node => ("", "Node", "nodes"),
            Self::Class => ("storage.k8s.io", "StorageClass", "storageclasses"),
            Self::Volume => ("", "PersistentVolume", "persistentvolumes"),
            Self::Account => ("", "ServiceAccount", "serviceaccounts"),
            Self::Namespace => ("", "Namespace", "namespaces"),
        }
    }

    pub fn name(self) -> &'static str {
        self.words().1
    }

    pub fn plural(self) -> &'static str {
        self.words().2
    }

    pub fn api_version(self) -> String {
        match self.words().0 {
            "" => "v1".into(),
            group => format!("{group}/v1"),
        }
    }

    pub fn resource(self) -> ApiResource {
        let (group, kind, plural) = self.words();
        let (group, kind, plural) = (group.into(), kind.into(), plural.into());
        ApiResource { group, version: "v1".into(), api_version: self.api_version(), kind, plural }
    }

    pub fn collection(self, namespace: &str) -> String {
        let (group, _, plural) = self.words();
        let root = if group.is_empty() { "api" } else { "apis" };
        let within = if namespace.is_empty() { String::new() } else { format!("namespaces/{namespace}/") };
        format!("/{root}/{}/{within}{plural}", self.api_version())
    }

    pub fn path(self, key: &Key) -> String {
        format!("{}/{}", self.collection(&key.namespace), key.name)
    }
}

/// The namespace is empty for an object that has none.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub namespace: String,
    pub name: String,
}

impl Key {
    pub fn new(namespace: &str, name: &str) -> Self {
        Self { namespace: namespace.into(), name: name.into() }
    }

    pub fn of(object: &Value) -> Self {
        Self::new(text(&object["metadata"]["namespace"]), name(object))
    }

    /// The tenant's own API. The backend makes its counterpart in the host.
    pub fn of_api() -> Self {
        Self::new("default", "kubernetes")
    }
}

impl fmt::Display for Key {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let slash = if self.namespace.is_empty() { "" } else { "/" };
        write!(out, "{}{slash}{}", self.namespace, self.name)
    }
}
