//! Reading credentials. `tests/clouds` at the project's root runs each provider against a fake.

mod alibaba;
mod assignments;
mod aws;
mod azure;
mod digitalocean;
mod gce;
mod hetzner;
mod openstack;
mod tumblebug;
