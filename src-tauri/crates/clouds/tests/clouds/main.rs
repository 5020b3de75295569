//! Reading credentials, and pacing requests. `tests/clouds` at the project's root runs each provider against a fake.

mod alibaba;
mod assignments;
mod aws;
mod azure;
mod digitalocean;
mod gce;
mod hetzner;
mod openstack;
mod pacing;
mod token_files;
mod tumblebug;
