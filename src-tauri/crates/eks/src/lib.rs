//! Amazon EKS: a managed control plane, and managed node groups.

use async_trait::async_trait;
use slipway_backends::{Backend, Context, Planned};
use slipway_model::*;

pub struct Eks;

#[async_trait]
impl Backend for Eks {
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
    Error::new(ErrorCode::Unsupported, "The eks backend is not available in this release.")
}
