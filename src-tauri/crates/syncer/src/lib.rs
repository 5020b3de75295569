//! Runs a nested cluster's pods on its host.
//!
//! It copies the tenant's objects into one namespace of the host, brings their status back, and stands in for the
//! kubelets when the tenant's API server asks for logs, exec or a forwarded port. It keeps no state of its own.
//!
//! `watching` fills a cache of each side and names what has changed, and `working` calls that kind's `reconcile`.
//! Objects are plain JSON, so fields of newer releases pass through, and kube's generics are compiled once.

mod claims;
mod classes;
mod contract;
mod copies;
mod events;
pub mod image;
mod in_pod;
mod json;
mod kinds;
mod kubelet;
pub mod names;
mod nodes;
mod plain;
mod pods;
mod rights;
mod services;
mod side;
mod watching;
mod working;

use std::convert::Infallible;

pub use contract::*;
pub use in_pod::run_in_pod;
use kube::Client;
pub use rights::{cluster_rules, namespace_rules};
use slipway_model::{Result, profile::Allowance};
use tokio::sync::watch;

use crate::{side::Side, watching::OnLoss};

/// Syncs until it is dropped, and serves nothing. It returns once either API is lost, for the caller to connect anew.
pub async fn run(settings: Settings, host: Client, tenant: Client) -> Result<Infallible> {
    Err(working::work(&Syncer::new(settings, host, tenant), OnLoss::End).await)
}

struct Syncer {
    settings: Settings,
    host: Side,
    tenant: Side,
    /// True once every cache has been filled.
    listed: watch::Sender<bool>,
}

impl Syncer {
    fn new(settings: Settings, host: Client, tenant: Client) -> Self {
        Self { settings, host: Side::host(host), tenant: Side::tenant(tenant), listed: watch::Sender::new(false) }
    }

    async fn until_listed(&self) {
        let mut listed = self.listed.subscribe();
        let _ = listed.wait_for(|listed| *listed).await;
    }
}

impl Settings {
    fn allows(&self, allowance: Allowance) -> bool {
        self.allow.contains(&allowance)
    }
}
