//! kOps on AWS, applied by OpenTofu or Terraform.
//!
//! `choose` settles a `layout`, `spec` renders that as kOps's objects, and kOps turns those into Terraform's files.
//! `survey` looks at what there is, and `plan`, `delete` and the tasks put `steps` together. A `job` runs the programs.

mod access;
mod choose;
mod delete;
mod environment;
mod ground;
mod job;
mod kops;
pub mod layout;
mod plan;
mod price;
mod programs;
pub mod refresh;
pub mod reports;
mod rotate;
mod scaling;
pub mod spec;
mod steps;
mod store;
mod survey;
mod terraform;
mod unlock;

use async_trait::async_trait;
pub use choose::check_upgrade;
use slipway_backends::{Backend, Context, Planned, no_api_yet, plan_common_task, today};
use slipway_model::*;

pub struct Kops;

#[async_trait]
impl Backend for Kops {
    async fn plan(&self, context: &Context, record: ClusterRecord) -> Result<Planned> {
        plan::plan(context, record).await
    }

    async fn plan_delete(&self, context: &Context, record: ClusterRecord, skip_unreachable: bool) -> Result<Planned> {
        delete::plan(context, record, Deletion { skip_unreachable, delete_volumes: false }).await
    }

    async fn plan_deletion(&self, context: &Context, record: ClusterRecord, deletion: Deletion) -> Result<Planned> {
        delete::plan(context, record, deletion).await
    }

    async fn plan_task(
        &self,
        context: &Context,
        record: ClusterRecord,
        task: &Task,
        progress: serde_json::Value,
    ) -> Result<Planned> {
        match task {
            Task::Rotate { only, batch } => rotate::plan(context, record, only, *batch, progress).await,
            Task::Refresh => refresh::plan(context, record).await,
            Task::Unlock => unlock::plan(context, record).await,
            _ => plan_common_task(context, record, task).await,
        }
    }

    fn leftovers(&self, context: &Context, record: &ClusterRecord) -> Result<Vec<Leftover>> {
        delete::leftovers(context, record)
    }

    async fn access(&self, context: &Context, record: &ClusterRecord) -> Result<Access> {
        let server = access::server(context, &record.id)?.ok_or_else(|| no_api_yet(record))?;
        Ok(Access { server, context: record.profile.name.clone(), through_tunnel: false })
    }

    async fn estimate(&self, context: &Context, profile: &Profile) -> Result<Estimate> {
        price::estimate(context, profile).await
    }

    async fn releases(&self, context: &Context, _: &Profile) -> Result<Vec<Release>> {
        let (all, newest) = tokio::join!(context.releases.list(), programs::newest_minor());
        Ok(all?.into_iter().filter(|version| version.minor <= newest).map(|version| version.release(today())).collect())
    }
}
