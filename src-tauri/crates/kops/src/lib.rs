//! kOps on AWS, applied by OpenTofu or Terraform.

use async_trait::async_trait;
use slipway_backends::{Backend, Context, Planned};
use slipway_model::*;

pub struct Kops;

#[async_trait]
impl Backend for Kops {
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
    Error::new(ErrorCode::Unsupported, "The kops backend is not available in this release.")
}
