//! The kinds of object that a cluster consists of. Their API versions are named nowhere else.

use serde_json::{Value, json};
use slipway_cluster::ObjectName;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Kind {
    pub api_version: &'static str,
    pub name: &'static str,
}

const CORE: &str = "cluster.x-k8s.io/v1beta2";
const INFRASTRUCTURE: &str = "infrastructure.cluster.x-k8s.io/v1beta1";

pub const NAMESPACE: Kind = Kind::new("v1", "Namespace");
pub const SECRET: Kind = Kind::new("v1", "Secret");
pub const CLUSTER: Kind = Kind::new(CORE, "Cluster");
pub const DEPLOYMENT: Kind = Kind::new(CORE, "MachineDeployment");
pub const MACHINE_SET: Kind = Kind::new(CORE, "MachineSet");
pub const MACHINE: Kind = Kind::new(CORE, "Machine");
pub const CONTROL_PLANE: Kind = Kind::new("controlplane.cluster.x-k8s.io/v1beta2", "KubeadmControlPlane");
pub const CONFIG_TEMPLATE: Kind = Kind::new("bootstrap.cluster.x-k8s.io/v1beta2", "KubeadmConfigTemplate");
pub const OPENSTACK_CLUSTER: Kind = Kind::new(INFRASTRUCTURE, "OpenStackCluster");
pub const OPENSTACK_MACHINE: Kind = Kind::new(INFRASTRUCTURE, "OpenStackMachine");
pub const OPENSTACK_SERVER: Kind = Kind::new("infrastructure.cluster.x-k8s.io/v1alpha1", "OpenStackServer");
pub const MACHINE_TEMPLATE: Kind = Kind::new(INFRASTRUCTURE, "OpenStackMachineTemplate");

pub const CLUSTER_NAME_LABEL: &str = "cluster.x-k8s.io/cluster-name";
pub const DEPLOYMENT_LABEL: &str = "cluster.x-k8s.io/deployment-name";
pub const CONTROL_PLANE_LABEL: &str = "cluster.x-k8s.io/control-plane";

impl Kind {
    pub const fn new(api_version: &'static str, name: &'static str) -> Self {
        Self { api_version, name }
    }

    pub fn group(self) -> &'static str {
        self.api_version.split_once('/').map_or("", |(group, _)| group)
    }

    pub fn named(self, namespace: &str, name: &str) -> ObjectName {
        ObjectName::new(self.api_version, self.name, namespace, name)
    }

    /// How one of Cluster API's objects names another.
    pub fn reference(self, name: &str) -> Value {
        json!({"apiGroup": self.group(), "kind": self.name, "name": name})
    }
}

pub fn name_of(object: &Value) -> &str {
    object["metadata"]["name"].as_str().unwrap_or_default()
}

pub fn label<'a>(object: &'a Value, key: &str) -> Option<&'a str> {
    object["metadata"]["labels"][key].as_str()
}

pub fn is_leaving(object: &Value) -> bool {
    object["metadata"]["deletionTimestamp"].is_string()
}

/// What a MachineDeployment, a MachineSet or a KubeadmControlPlane makes its machines from.
pub fn machine_spec(group: &Value) -> &Value {
    group.pointer("/spec/machineTemplate/spec").unwrap_or(&group["spec"]["template"]["spec"])
}
