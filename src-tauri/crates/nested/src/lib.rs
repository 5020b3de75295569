//! A cluster inside another: its control plane is pods of the host, and the syncer runs its pods there too.

use std::convert::Infallible;

use async_trait::async_trait;
use slipway_backends::{Backend, Context, Planned};
use slipway_model::*;
pub use slipway_syncer::{image::Image as SyncerImage, run_in_pod};

pub struct Nested;

/// `None` for a cluster of another backend.
pub fn tenancy(record: &ClusterRecord) -> Option<Tenancy> {
    serde_json::from_value(record.resolved.get("tenancy")?.clone()).ok()
}

/// Connects to the tenant and its host, and runs the syncer in this process until either is lost.
pub async fn sync_here(_context: &Context, _record: &ClusterRecord) -> Result<Infallible> {
    Err(unavailable())
}

#[async_trait]
impl Backend for Nested {
    async fn plan(&self, _: &Context, _record: ClusterRecord) -> Result<Planned> {
        Err(unavailable())
    }

    async fn plan_delete(&self, _: &Context, _record: ClusterRecord, _skip_unreachable: bool) -> Result<Planned> {
        Err(unavailable())
    }

    fn leftovers(&self, _: &Context, _record: &ClusterRecord) -> Result<Vec<Leftover>> {
        Ok(Vec::new())
    }
}

fn unavailable() -> Error {
    Error::new(ErrorCode::Unsupported, "The nested backend is not available in this release.")
}
