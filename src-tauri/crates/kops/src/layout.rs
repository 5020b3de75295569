//! A cluster as kOps is to have it, with nothing left open.

use std::collections::BTreeMap;

use ipnet::{IpNet, Ipv4Net};
use serde::{Deserialize, Serialize};
use slipway_model::{profile::TerraformProgram, *};

/// What was settled once, and is kept in the cluster's record.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Resolved {
    /// kOps's name for the cluster.
    pub name: String,
    pub store: StateStore,
    pub program: TerraformProgram,
    /// The VPC's, the primary one first.
    pub ranges: Vec<Ipv4Net>,
    pub pod_network: PodNetwork,
    /// In the order of etcd's members, whose volumes tie each to its zone.
    pub control_planes: Vec<Seat>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StateStore {
    pub bucket: String,
    /// It may be empty.
    pub folder: String,
    pub region: String,
    /// Slipway makes the bucket, and deletes it with the cluster.
    pub is_own: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PodNetwork {
    pub plugin: NetworkPlugin,
    pub pods: Ipv4Net,
    pub services: Ipv4Net,
    pub domain: String,
}

/// A control plane. kOps wants an instance group for each.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Seat {
    pub group: String,
    pub pool: String,
    pub zone: String,
}

#[derive(Clone, Debug)]
pub struct Layout {
    pub cluster_id: String,
    pub resolved: Resolved,
    pub kubernetes: Version,
    pub allow: Vec<IpNet>,
    pub certificate_names: Vec<String>,
    /// The ARNs of more policies for the workers' role.
    pub node_policies: Vec<String>,
    /// `None` until it is made.
    pub vpc: Option<String>,
    pub subnets: Vec<ZoneSubnet>,
    /// The control planes first.
    pub groups: Vec<Group>,
    /// How many of a group's workers are replaced at once.
    pub batch: u16,
}

#[derive(Clone, Debug)]
pub struct ZoneSubnet {
    pub zone: String,
    pub range: Ipv4Net,
    /// `None` until it is made.
    pub id: Option<String>,
}

/// An instance group.
#[derive(Clone, Debug)]
pub struct Group {
    pub name: String,
    /// For a control plane, with a `count` of one.
    pub pool: Pool,
    pub image: String,
    pub zones: Vec<String>,
}

impl Resolved {
    pub fn of(record: &ClusterRecord) -> Result<Option<Self>> {
        serde_json::from_value(record.resolved.clone()).map_err(Error::internal)
    }

    /// The folder of kOps's files. kOps refuses to delete one that holds anything else.
    pub fn prefix(&self) -> String {
        self.store.key(&format!("{}/", self.name))
    }

    pub fn state_key(&self) -> String {
        self.store.key(&format!("terraform/{}.tfstate", self.name))
    }

    pub fn lock_key(&self) -> String {
        format!("{}.tflock", self.state_key())
    }

    pub fn balancer_address(&self) -> String {
        format!("aws_lb.{}", terraform_name(&format!("api.{}", self.name)))
    }
}

impl StateStore {
    pub fn url(&self) -> String {
        format!("s3://{}/{}", self.bucket, self.folder).trim_end_matches('/').into()
    }

    fn key(&self, path: &str) -> String {
        if self.folder.is_empty() { path.into() } else { format!("{}/{path}", self.folder) }
    }
}

impl Layout {
    pub fn has_network(&self) -> bool {
        self.vpc.is_some() && self.subnets.iter().all(|subnet| subnet.id.is_some())
    }
}

impl Group {
    pub fn is_control_plane(&self) -> bool {
        self.pool.role == Role::ControlPlane
    }

    /// An autoscaler may change its size.
    pub fn is_elastic(&self) -> bool {
        self.pool.limits().start() < self.pool.limits().end()
    }

    pub fn labels(&self) -> BTreeMap<String, String> {
        self.pool.labels.clone().unwrap_or_default()
    }

    /// Of its scaling group and its launch template.
    pub fn cloud_name(&self, cluster: &str) -> String {
        format!("{}{}.{cluster}", self.name, if self.is_control_plane() { ".masters" } else { "" })
    }

    pub fn template_address(&self, cluster: &str) -> String {
        format!("aws_launch_template.{}", terraform_name(&self.cloud_name(cluster)))
    }

    /// Whether applying this resource would change, or make, the group's machines.
    pub fn owns(&self, cluster: &str, address: &str) -> bool {
        let names = [
            self.cloud_name(cluster),
            format!("nodeupconfig-{}", self.name),
            format!("{}-NTHLifecycleHook", self.name),
        ];
        address.split_once('.').is_some_and(|(_, name)| names.iter().any(|own| terraform_name(own) == name))
    }
}

/// No cluster has such a name.
pub fn lane(group: &str) -> String {
    format!("group {group}")
}

/// As kOps makes it.
fn terraform_name(name: &str) -> String {
    let prefix = if name.starts_with(|first: char| first.is_ascii_digit()) { "prefix_" } else { "" };
    format!("{prefix}{}", name.replace('.', "-"))
}
