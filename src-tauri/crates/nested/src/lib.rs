//! A cluster inside another: its control plane is pods of the host, and the syncer runs its pods there too.
//!
//! `choose` settles a `design`, which `render` and `secrets` turn into objects. `plan` holds those against what `host`
//! has, and adds the steps of `rollout`, `images` and `inside`. `access` is the way in from this computer.

mod access;
mod certificates;
mod choose;
mod delete;
mod design;
mod folders;
mod forward;
mod host;
mod hosting;
mod images;
mod inside;
mod pause;
mod pki;
mod placing;
mod plan;
mod quorum;
mod range;
mod release;
mod remarks;
mod render;
mod rollout;
mod secrets;
mod work;

use std::convert::Infallible;

use async_trait::async_trait;
use slipway_addons::Facts;
use slipway_backends::{Backend, Context, Planned, plan_common_task};
use slipway_cluster::Api;
use slipway_model::*;
use slipway_ssh::Tunnel;
pub use slipway_syncer::{image::Image as SyncerImage, run_in_pod};

pub use crate::hosting::guard_tenants;
use crate::{design::Design, host::Host, plan::Purpose};

pub struct Nested;

/// `None` for a cluster of another backend.
pub fn tenancy(record: &ClusterRecord) -> Option<Tenancy> {
    serde_json::from_value(record.resolved.get("tenancy")?.clone()).ok()
}

/// Connects to the tenant and its host, and runs the syncer in this process until either is lost.
pub async fn sync_here(context: &Context, record: &ClusterRecord) -> Result<Infallible> {
    let settings = Design::recorded(record)?.syncer_settings();
    // Each holds its route open, so both have to outlive the syncer.
    let tenant = access::connect(context, record).await?;
    let host = Host::connect(context, record).await?.api().await?;
    slipway_syncer::run(settings, host.client(), tenant.client()).await
}

#[async_trait]
impl Backend for Nested {
    async fn plan(&self, context: &Context, record: ClusterRecord) -> Result<Planned> {
        plan::plan(context, record, Purpose::Apply).await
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
        _progress: serde_json::Value,
    ) -> Result<Planned> {
        match task {
            Task::Renew => {
                pause::refuse_if_paused(context, &record)?;
                plan::plan(context, record, Purpose::Renew).await
            }
            Task::Pause => pause::plan(context, record).await,
            Task::Wake => plan::plan(context, record, Purpose::Wake).await,
            _ => plan_common_task(context, record, task).await,
        }
    }

    fn guard_tenants(&self, context: &Context, host: &ClusterRecord, plan: &mut Plan) -> Result<()> {
        guard_tenants(context, host, plan)
    }

    fn leftovers(&self, context: &Context, record: &ClusterRecord) -> Result<Vec<Leftover>> {
        delete::leftovers(context, record)
    }

    async fn access(&self, context: &Context, record: &ClusterRecord) -> Result<Access> {
        access::for_kubeconfig(context, record).await
    }

    async fn connect(&self, context: &Context, record: &ClusterRecord) -> Result<Api> {
        access::connect(context, record).await
    }

    async fn tunnel(&self, context: &Context, record: &ClusterRecord) -> Result<(Access, Tunnel)> {
        access::tunnel(context, record).await
    }

    async fn issue_kubeconfig(
        &self,
        context: &Context,
        record: &ClusterRecord,
        grant: &Grant,
    ) -> Result<(Access, Secret)> {
        certificates::share(context, record, grant).await
    }

    async fn certificates(&self, context: &Context, record: &ClusterRecord) -> Result<Certificates> {
        certificates::list(context, record).await
    }

    fn complete_facts(&self, record: &ClusterRecord, facts: &mut Facts) {
        if let Ok(design) = Design::recorded(record) {
            facts.cluster.services = Some(design.resolved.services.to_string());
            facts.cluster.domain = design.resolved.domain;
        }
    }
}
