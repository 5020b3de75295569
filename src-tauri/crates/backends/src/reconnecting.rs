//! A cluster's API for as long as an operation lasts, which may be longer than any one connection.

use slipway_cluster::Api;
use slipway_model::{ClusterRecord, Result};
use tokio::sync::Mutex;

use crate::Context;

pub struct Reconnecting {
    context: Context,
    record: ClusterRecord,
    api: Mutex<Api>,
}

impl Reconnecting {
    pub fn new(context: &Context, record: &ClusterRecord, api: Api) -> Self {
        Self { context: context.clone(), record: record.clone(), api: Mutex::new(api) }
    }

    pub async fn api(&self) -> Result<Api> {
        let mut api = self.api.lock().await;
        if api.is_lost() {
            *api = self.context.connect(&self.record).await?;
        }
        Ok(api.clone())
    }
}
