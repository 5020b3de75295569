//! Cluster API on OpenStack, through a management cluster.

use async_trait::async_trait;
use slipway_backends::{Backend, Context, Planned};
use slipway_model::*;

pub struct ClusterApi;

#[async_trait]
impl Backend for ClusterApi {
    async fn plan(&self, _: &Context, _: ClusterRecord) -> Result<Planned> {
        Err(unavailable())
    }

    async fn plan_delete(&self, _: &Context, _: ClusterRecord, _: bool) -> Result<Planned> {
        Err(unavailable())
    }

    fn leftovers(&self, _: &Context, _: &ClusterRecord) -> Result<Vec<Leftover>> {
        Err(unavailable())
    }
}

fn unavailable() -> Error {
    Error::new(ErrorCode::Unsupported, "The cluster-api backend is not available in this release.")
}
