//! A cluster with nothing left open: all that its objects are rendered from.

use std::collections::BTreeMap;

use ipnet::IpNet;
use serde::{Deserialize, Serialize};
use slipway_backends::cloud::books::PoolChoice;
use slipway_clouds::{
    Site,
    openstack::{delegated::Frontage, server_groups},
};
use slipway_model::{
    profile::{ClusterApiSettings, ServerGroupPolicy},
    *,
};

use crate::{
    gpus::Gpus,
    kinds::{CONTROL_PLANE, DEPLOYMENT, Kind},
};

/// What the record keeps.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Resolved {
    /// The uid of the management cluster's `kube-system`. Its name in Slipway may come to stand for another cluster.
    pub management: String,
    /// The profile's keys that cannot change, as they were at creation.
    pub fixed: BTreeMap<String, Option<String>>,
    pub frontage: Frontage,
    /// How often each pool was rotated. It goes into the names of the pool's templates.
    pub rotations: BTreeMap<String, u32>,
}

impl Resolved {
    /// `None` for a new cluster.
    pub fn of(record: &ClusterRecord) -> Result<Option<Self>> {
        serde_json::from_value(record.resolved.clone()).map_err(Error::internal)
    }
}

#[derive(Clone, Debug)]
pub struct Design {
    pub profile: Profile,
    /// Its stem names the Cluster.
    pub site: Site,
    /// By pool. Each of the profile's has one.
    pub choices: BTreeMap<String, PoolChoice>,
    /// Of the pools that are scaled automatically, and have any.
    pub gpus: BTreeMap<String, Gpus>,
    pub resolved: Resolved,
    pub kubernetes: Version,
    pub management_ranges: Vec<IpNet>,
    pub nameservers: Vec<String>,
}

/// It holds the whole id, so no two clusters share one, nor the names that the provider makes of it in OpenStack.
pub fn namespace_of(cluster_id: &str) -> String {
    format!("slipway-{cluster_id}")
}

/// The object that keeps a pool's machines.
pub fn group_of(stem: &str, pool: &Pool) -> (Kind, String) {
    match pool.role {
        Role::ControlPlane => (CONTROL_PLANE, format!("{stem}-control-plane")),
        _ => (DEPLOYMENT, format!("{stem}-{}", pool.name)),
    }
}

pub fn is_autoscaled(pool: &Pool) -> bool {
    pool.limits().start() < pool.limits().end()
}

impl Design {
    pub fn id(&self) -> &str {
        &self.site.cluster_id
    }

    /// Of the Cluster and its OpenStackCluster.
    pub fn name(&self) -> &str {
        &self.site.stem
    }

    pub fn namespace(&self) -> String {
        namespace_of(self.id())
    }

    pub fn group(&self, pool: &Pool) -> (Kind, String) {
        group_of(self.name(), pool)
    }

    pub fn choice(&self, pool: &Pool) -> &PoolChoice {
        &self.choices[&pool.name]
    }

    pub fn settings(&self) -> ClusterApiSettings {
        self.profile.cluster_api.clone().unwrap_or_default()
    }

    /// Cluster API writes it.
    pub fn kubeconfig_secret(&self) -> String {
        format!("{}-kubeconfig", self.name())
    }

    /// In Nova's word.
    pub fn server_group_policy(&self) -> Option<&'static str> {
        match self.settings().server_group.unwrap_or_default() {
            ServerGroupPolicy::AntiAffinity => Some("anti-affinity"),
            ServerGroupPolicy::SoftAntiAffinity => Some("soft-anti-affinity"),
            ServerGroupPolicy::None => None,
        }
    }

    pub fn server_group(&self) -> Option<String> {
        self.server_group_policy().map(|policy| server_groups::name(&self.site, policy))
    }

    /// Who may reach the API. Without the management cluster, no second machine could ever join.
    pub fn admitted(&self) -> Vec<String> {
        let mut ranges = [&self.site.allow[..], &self.management_ranges[..]].concat();
        ranges.sort();
        ranges.dedup();
        ranges.iter().map(IpNet::to_string).collect()
    }

    /// One that the profile lists as an add-on takes the place of Slipway's.
    pub fn runs_autoscaler(&self) -> bool {
        let has_own = self.profile.addons.iter().flatten().any(|addon| addon.name() == "cluster-autoscaler");
        !has_own && self.profile.pools.iter().any(is_autoscaled)
    }
}
