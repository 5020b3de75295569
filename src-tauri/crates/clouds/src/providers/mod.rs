//! A folder for each cloud.

mod aws;
mod azure;
mod digitalocean;
mod gce;
mod hetzner;
mod openstack;
mod tumblebug;

use slipway_model::{Error, Result};

use crate::Provider;

pub const PROVIDERS: &[&dyn Provider] = &[
    &aws::Aws,
    &gce::Gce,
    &azure::Azure,
    &digitalocean::DigitalOcean,
    &hetzner::Hetzner,
    &openstack::OpenStack,
    &tumblebug::Tumblebug,
];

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
