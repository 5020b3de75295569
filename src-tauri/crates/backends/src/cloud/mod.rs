//! Pools on clouds. Their machines are made first, and the kubeadm backend then takes them for a profile's hosts.
//!
//! `books` is the ledger, `estate` adds what the clouds say now, `choose` and `roster` decide what should be, and `plan`
//! puts the stages of an operation together.

mod address;
pub mod books;
mod boot;
mod choose;
mod controller;
mod delete;
mod estate;
mod foretelling;
mod hosts;
mod plan;
mod pool_choice;
mod price;
mod remarks;
pub mod roster;
mod single_site;
pub mod spanning;
mod steps;
mod tasks;
mod yard;

pub use address::own_address;
pub use boot::{is_key_secret, key_secret};
pub use choose::unknown as not_offered;
pub use controller::objects as controller_objects;
pub use delete::{add_site_deletion, is_removal, recorded_parts, skips_a_site};
pub(crate) use delete::{leftovers, plan as plan_delete};
pub(crate) use hosts::with_balancer;
pub(crate) use plan::plan;
pub use pool_choice::choose_for;
pub use price::{PUBLIC_ADDRESS, estimate};
pub use single_site::SingleSite;
use slipway_model::{ClusterRecord, Pool, Result};
pub use steps::{TERMINATE, add_removals, add_site, needless};
pub use tasks::has_rotated;
pub(crate) use tasks::{rotate, with_hosts};
pub use yard::Yard;

use crate::{ApiEndpoint, Context};

/// The ids of the accounts in which the cluster has anything.
pub fn accounts_used(context: &Context, record: &ClusterRecord) -> Result<Vec<String>> {
    let mut ids: Vec<_> =
        books::Books::read(context, &record.id)?.places.into_iter().map(|place| place.account).collect();
    ids.extend(ApiEndpoint::of(context, &record.id)?.map(|endpoint| endpoint.account));
    ids.sort();
    ids.dedup();
    Ok(ids)
}

pub(crate) fn is_involved(context: &Context, record: &ClusterRecord) -> Result<bool> {
    Ok(record.profile.pools.iter().any(Pool::is_on_cloud) || !accounts_used(context, record)?.is_empty())
}

/// Drops the cluster's SSH key, and the host keys of its cloud machines.
pub(crate) async fn forget(context: &Context, cluster_id: &str) -> Result<()> {
    let books = books::Books::read(context, cluster_id)?;
    for server in &books.servers {
        context.store.forget_host_key(server.name())?;
    }
    let mut names: Vec<_> = books.places.iter().map(|place| boot::first_key_secret(cluster_id, &place.key())).collect();
    names.push(key_secret(cluster_id));
    context.with_secrets(move |secrets| names.iter().try_for_each(|name| secrets.remove(name))).await
}
