//! How a nested cluster sits in its host.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::profile::{SyncerPlace, TenantAccess};

pub const MOST_CERTIFICATE_DAYS: u16 = 3650;
/// Why a paused cluster has no API.
pub const PAUSED: &str = "The cluster is paused.";

/// As it was settled when its profile was last applied.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Tenancy {
    /// The host's namespace with the control plane.
    pub root_namespace: String,
    /// The host's namespace with the copies of the tenant's objects.
    pub pods_namespace: String,
    pub access: TenantAccess,
    pub syncer: SyncerPlace,
    /// Where etcd's data is, in words.
    pub storage: String,
    /// Whether the host's network enforces policies, without which tenants reach each other. Null: not known.
    pub policies_enforced: Option<bool>,
}

/// Whom a kubeconfig is issued to.
#[derive(Clone, Debug, PartialEq, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Grant {
    /// The name that the tenant's API knows them by.
    pub user: String,
    /// Null: the profile's `nested.certificateDays`.
    pub days: Option<u16>,
}
