//! Alibaba Cloud's ACK Serverless.
//!
//! `job` finds the cluster by its line in the `ledger` and its tag, `survey` says where a plan starts, `network` and
//! `releases` settle what the profile leaves open, and `plan` lists the steps.

mod access;
pub mod closed;
mod delete;
mod job;
mod ledger;
mod making;
pub mod network;
mod plan;
pub mod releases;
mod remarks;
mod survey;

use async_trait::async_trait;
use serde_json::Value;
use slipway_addons::Facts;
use slipway_backends::{Backend, Context, Planned, no_api_yet, plan_common_task};
use slipway_model::*;

pub use crate::delete::abandons_cluster;
use crate::ledger::Line;

pub struct Ack;

#[async_trait]
impl Backend for Ack {
    async fn plan(&self, context: &Context, record: ClusterRecord) -> Result<Planned> {
        plan::apply(context, record).await
    }

    async fn plan_delete(&self, context: &Context, record: ClusterRecord, skip_unreachable: bool) -> Result<Planned> {
        delete::plan(context, record, Deletion { skip_unreachable, delete_volumes: false }).await
    }

    async fn plan_deletion(&self, context: &Context, record: ClusterRecord, deletion: Deletion) -> Result<Planned> {
        delete::plan(context, record, deletion).await
    }

    async fn plan_task(&self, context: &Context, record: ClusterRecord, task: &Task, _: Value) -> Result<Planned> {
        match task {
            Task::Refresh => plan::refresh(context, record).await,
            _ => plan_common_task(context, record, task).await,
        }
    }

    fn abandons_cluster(&self, context: &Context, cluster_id: &str, approved: &[Change], plan: &Plan) -> Result<bool> {
        abandons_cluster(context, cluster_id, approved, plan)
    }

    fn leftovers(&self, context: &Context, record: &ClusterRecord) -> Result<Vec<Leftover>> {
        Ok(Line::read(context, &record.id)?.map(|line| line.leftovers()).unwrap_or_default())
    }

    async fn access(&self, context: &Context, record: &ClusterRecord) -> Result<Access> {
        let server = Line::read(context, &record.id)?.and_then(|line| line.server).ok_or_else(|| no_api_yet(record))?;
        Ok(Access { server, context: record.profile.name.clone(), through_tunnel: false })
    }

    async fn estimate(&self, _: &Context, profile: &Profile) -> Result<Estimate> {
        Ok(remarks::estimate(profile))
    }

    async fn releases(&self, context: &Context, profile: &Profile) -> Result<Vec<Release>> {
        releases::for_draft(context, profile).await
    }

    fn complete_facts(&self, record: &ClusterRecord, facts: &mut Facts) {
        facts.cluster.services = record.resolved["services"].as_str().map(String::from);
        facts.cloud.providers = vec![job::PROVIDER.into()];
        facts.cloud.provider = Some(job::PROVIDER.into());
        facts.cloud.region = record.profile.site().map(|(_, region)| region.into());
    }
}
