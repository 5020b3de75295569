//! Alibaba Cloud's ACK Serverless.

use async_trait::async_trait;
use slipway_backends::{Backend, Context, Planned};
use slipway_model::*;

pub struct Ack;

#[async_trait]
impl Backend for Ack {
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
    Error::new(ErrorCode::Unsupported, "The ack backend is not available in this release.")
}
