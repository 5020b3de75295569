//! How a nested cluster sits in its host.

use slipway_model::{Cluster, Tenancy, profile::SyncerPlace, shell_word};

use super::{table, word};

pub fn tenancy(cluster: &Cluster, tenancy: &Tenancy) -> String {
    let syncer = match tenancy.syncer {
        SyncerPlace::Host => "in the host".to_owned(),
        SyncerPlace::App => {
            format!("here: pods sync only while Slipway is open or `slipway sync {}` runs", shell_word(&cluster.name))
        }
    };
    let policies = match tenancy.policies_enforced {
        Some(true) => "enforced by the host's network",
        Some(false) => "not enforced by the host's network: tenants can reach each other",
        None => "not known to be enforced: tenants may be able to reach each other",
    };
    let rows = [
        ("Host", cluster.host.clone().unwrap_or_default()),
        ("Control plane in", tenancy.root_namespace.clone()),
        ("Pods in", tenancy.pods_namespace.clone()),
        ("Access", word(&tenancy.access)),
        ("Syncer", syncer),
        ("etcd's data", tenancy.storage.clone()),
        ("Network policies", policies.to_owned()),
    ];
    format!("\n{}", table(&[], rows.map(|(topic, value)| vec![topic.to_owned(), value])))
}
