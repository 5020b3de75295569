//! Amazon EKS: a managed control plane, and managed node groups.
//!
//! `api` speaks to EKS, and `parts` makes its resources convergeable like any cloud's. `choose` and `group` decide what
//! should be, `survey` sees what is, and `plan` lists the steps between the two.

mod api;
pub mod choose;
mod delete;
pub mod group;
mod network;
mod parts;
mod plan;
mod price;
mod refresh;
pub mod releases;
mod service;
mod survey;

pub use api::live;
use async_trait::async_trait;
use serde_json::Value;
use slipway_addons::Facts;
use slipway_backends::{Backend, Context, ManagedService, Planned, cloud, plan_common_task};
use slipway_model::*;

pub struct Eks;

#[async_trait]
impl Backend for Eks {
    async fn plan(&self, context: &Context, record: ClusterRecord) -> Result<Planned> {
        plan::apply(context, record, None).await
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
        progress: Value,
    ) -> Result<Planned> {
        match task {
            Task::Rotate { only, batch } => plan::rotate(context, record, only, *batch, !progress.is_null()).await,
            Task::Refresh => refresh::plan(context, record).await,
            _ => plan_common_task(context, record, task).await,
        }
    }

    fn leftovers(&self, context: &Context, record: &ClusterRecord) -> Result<Vec<Leftover>> {
        cloud::recorded_parts(context, record)
    }

    async fn estimate(&self, context: &Context, profile: &Profile) -> Result<Estimate> {
        let recorded = context.store.cluster(&profile.name)?.and_then(|record| record.kubernetes);
        price::estimate(context, profile, profile.kubernetes.as_deref().or(recorded.as_deref())).await
    }

    async fn releases(&self, context: &Context, profile: &Profile) -> Result<Vec<Release>> {
        releases::for_draft(context, profile).await
    }

    fn takes_private_subnets(&self) -> bool {
        true
    }

    fn complete_facts(&self, record: &ClusterRecord, facts: &mut Facts) {
        facts.cluster.has_default_class = survey::has_storage(&record.profile);
    }

    fn service(&self) -> Option<&dyn ManagedService> {
        Some(self)
    }
}
