//! Runs a nested cluster's pods on its host.
//!
//! It copies the tenant's objects into one namespace of the host, brings their status back, and stands in for the
//! kubelets when the tenant's API server asks for logs, exec or a forwarded port. It keeps no state of its own.

mod contract;
pub mod image;
pub mod names;
mod rights;

use std::{convert::Infallible, path::Path};

pub use contract::*;
use kube::Client;
pub use rights::{cluster_rules, namespace_rules};
use slipway_model::{Error, ErrorCode, Result};

/// Syncs until it is dropped, and serves nothing. It returns once either API is lost, for the caller to connect anew.
pub async fn run(_settings: Settings, _host: Client, _tenant: Client) -> Result<Infallible> {
    Err(unavailable())
}

/// As the host's pod: with its service account, the files in `folder`, and the kubelets' port. It ends on SIGTERM.
pub async fn run_in_pod(_folder: &Path) -> Result<()> {
    Err(unavailable())
}

fn unavailable() -> Error {
    Error::new(ErrorCode::Unsupported, "The syncer is not available in this release.")
}
