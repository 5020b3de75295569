//! A folder for each cloud.

pub mod alibaba;
pub mod aws;
mod azure;
mod digitalocean;
mod gce;
mod hetzner;
pub mod openstack;
mod tumblebug;

use std::{any::Any, sync::Arc};

use slipway_model::{Error, Result};

use crate::{Cloud, Provider};

pub const PROVIDERS: &[&dyn Provider] = &[
    &aws::Aws,
    &gce::Gce,
    &azure::Azure,
    &digitalocean::DigitalOcean,
    &hetzner::Hetzner,
    &openstack::OpenStack,
    &tumblebug::Tumblebug,
    &alibaba::Alibaba,
];

/// For a backend that needs more of one provider than [`Cloud`] offers. It shares the account's rate limit.
fn as_provider<T: Cloud>(cloud: Arc<dyn Cloud>, title: &str) -> Result<Arc<T>> {
    let any: Arc<dyn Any + Send + Sync> = cloud;
    any.downcast().map_err(|_| Error::bad_input(format!("This needs an account at {title}.")))
}

pub fn provider(id: &str) -> Result<&'static dyn Provider> {
    let id = id.trim().to_lowercase();
    PROVIDERS.iter().copied().find(|provider| provider.info().id == id).ok_or_else(|| {
        let known: Vec<_> = PROVIDERS.iter().map(|provider| provider.info().id).collect();
        let cause = match &*id {
            "equinix" | "equinix-metal" | "packet" => "Equinix Metal has closed.".into(),
            _ => format!("There is no provider named `{id}`."),
        };
        Error::bad_input(cause).remedy(format!("Use one of {}.", known.join(", ")))
    })
}
