//! Things in a cloud: their kinds, what is wanted, and what is there.

use std::{collections::BTreeMap, net::Ipv4Addr};

use serde::{Deserialize, Serialize};

/// The key of the tag whose value is the cluster's id.
pub const MARK: &str = "slipway-cluster";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kind {
    /// Ledgers hold it, so it never changes.
    pub id: &'static str,
    /// In the provider's word and in lower case, unless it is an abbreviation: "security group", "VPC".
    pub noun: &'static str,
    pub class: Class,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Each machine has exactly one part of this class.
    Machine,
    Disk,
    Address,
    /// A balancer, or a part of one. Machines do not wait for these.
    Balancer,
    /// Networks, firewalls, keys and identities.
    Free,
}

/// Something that one create call makes.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub kind: Kind,
    /// Unique among its site's or its machine's parts, and without the cluster's id: "network", "subnet-eu-west-1a".
    pub key: String,
    /// What [`Found::name`] will be.
    pub name: String,
    /// Completes "Make …" in the plan, and holds no id of the cluster: "a VPC for 10.128.0.0/16".
    pub summary: String,
    /// What may change later. The part is completed again when this differs.
    pub settings: String,
}

impl Part {
    pub fn new(kind: Kind, key: impl Into<String>, name: String, summary: impl Into<String>) -> Self {
        Self { kind, key: key.into(), name, summary: summary.into(), settings: String::new() }
    }

    pub fn set_to(self, settings: String) -> Self {
        Self { settings, ..self }
    }
}

/// Something that is there, with a cluster's mark. Ledgers hold it, so it has no secret.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Found {
    /// A [`Kind::id`].
    pub kind: String,
    pub id: String,
    pub name: String,
    /// The id in its mark.
    pub cluster: String,
    pub state: State,
    /// The cluster's controllers made it, for a Service or a volume claim.
    pub by_cluster: bool,
    /// It goes when its machine, or what else it belongs to, is removed.
    pub goes_with_owner: bool,
    pub zone: Option<String>,
    /// Of a machine, or of the one part of a balancer that clients dial: an IPv4 address or a DNS name.
    pub public: Option<String>,
    pub private: Option<Ipv4Addr>,
    /// A machine's `spec.providerID`, as the cloud's own controller writes it.
    pub provider_id: Option<String>,
    /// Whatever else its provider needs later.
    pub more: BTreeMap<String, String>,
}

impl Found {
    pub fn new(kind: Kind, id: impl ToString, name: impl Into<String>, cluster: impl Into<String>) -> Self {
        Self { kind: kind.id.into(), id: id.to_string(), name: name.into(), cluster: cluster.into(), ..Self::default() }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    #[default]
    Ready,
    Pending,
    /// A machine that is switched off.
    Stopped,
    /// It was never usable and will not become so. It is removed and made again.
    Failed,
    /// Its removal has begun.
    Leaving,
}

/// The id in a name that [`crate::Site::marked_name`] made.
pub fn cluster_in_name(name: &str) -> Option<&str> {
    name.strip_prefix("slipway-")?.get(..36).filter(|id| uuid::Uuid::try_parse(id).is_ok())
}
