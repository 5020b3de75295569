//! Cluster API on OpenStack, through a management cluster.
//!
//! `choose` settles a [`Design`], and `render` turns that into objects. `plan` holds them against what
//! `management` has, and adds the steps of `pools`, `access` and `upkeep`. The controllers there do the building, and
//! `live` reads how far they are.

mod access;
mod choose;
pub mod compare;
mod delete;
mod design;
pub mod gpus;
pub mod kinds;
pub mod live;
mod management;
pub mod orphans;
mod plan;
mod pools;
mod providers;
pub mod release;
pub mod render;
mod tasks;
mod upkeep;
mod work;

use async_trait::async_trait;
pub use design::{Design, Resolved};
use slipway_addons::Facts;
use slipway_backends::{Backend, Context, Planned, cloud, no_api_yet, plan_common_task};
use slipway_model::*;

pub struct ClusterApi;

#[async_trait]
impl Backend for ClusterApi {
    async fn plan(&self, context: &Context, record: ClusterRecord) -> Result<Planned> {
        plan::plan(context, record, plan::Rotation::default()).await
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
            Task::Rotate { only, batch } => tasks::rotate(context, record, only, *batch, progress).await,
            Task::Refresh => tasks::refresh(context, record).await,
            _ => plan_common_task(context, record, task).await,
        }
    }

    fn leftovers(&self, _: &Context, record: &ClusterRecord) -> Result<Vec<Leftover>> {
        Ok(vec![delete::in_management(record), delete::in_cloud(record)])
    }

    async fn access(&self, context: &Context, record: &ClusterRecord) -> Result<Access> {
        let server = access::recorded_server(context, &record.id)?.ok_or_else(|| no_api_yet(record))?;
        Ok(Access { server, context: record.profile.name.clone(), through_tunnel: false })
    }

    /// Its machines have no public addresses, and even a single control plane has a balancer.
    async fn estimate(&self, context: &Context, profile: &Profile) -> Result<Estimate> {
        let usual = cloud::estimate(context, profile).await?;
        let mut estimate = Estimate { notes: usual.notes, ..Estimate::default() };
        for item in usual.items.into_iter().filter(|item| item.what != "balancer" && !item.what.contains("address")) {
            estimate.add(item);
        }
        if let Some((_, region)) = profile.site() {
            let (subject, what) = (region.to_owned(), "balancer".to_owned());
            estimate.add(PricedItem { subject, what, count: 1, monthly: None, currency: None });
        }
        Ok(estimate)
    }

    fn complete_facts(&self, _: &ClusterRecord, facts: &mut Facts) {
        facts.cluster.network = Some(NetworkPlugin::Cilium);
        facts.cloud.controller = true;
    }
}
