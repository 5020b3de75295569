//! Clusters that Slipway knows only through a kubeconfig. It has their API, and no way in to their machines.

mod access;
mod ranges;
mod record;

use std::path::Path;

pub use access::{SignIns, kubectl_environment, missing_plugin, set_plugin_path};
use async_trait::async_trait;
pub use record::{Origin, connection, save, save_listed};
use slipway_cluster::Api;
use slipway_model::*;
use slipway_ssh::Tunnel;

use crate::{
    Backend, Context, Lease, Planned, addons,
    deletion::forget_step,
    graph::{Graph, when},
};

pub struct Imported;

/// `what` completes "Slipway cannot …".
pub fn refusal(record: &ClusterRecord, what: &str) -> Error {
    let cause = format!("Slipway cannot {what}: the cluster was imported, so Slipway has only its API.");
    Error::new(ErrorCode::Unsupported, cause).about(&record.profile.name).remedy("Use the tool that made the cluster.")
}

#[async_trait]
impl Backend for Imported {
    async fn plan(&self, context: &Context, record: ClusterRecord) -> Result<Planned> {
        let api = self.connect(context, &record).await?;
        let overlaps = ranges::warnings(&api).await;
        let lease = Lease::observe(context, &record, Some(api), 0).await?;
        let mut planned = Planned::new(record, OperationKind::Update, Graph::default());
        planned.plan.warnings.extend(lease.conflict().into_iter().chain(overlaps));
        addons::extend(context, Planned { lease: Some(lease), ..planned }).await
    }

    async fn plan_delete(&self, context: &Context, record: ClusterRecord, _: bool) -> Result<Planned> {
        let (name, forget) = (&record.profile.name, forget_step(context, &record, "record"));
        let summary =
            "Remove the cluster's record and credential from this computer; the cluster itself is not touched";
        let mut graph = Graph::default();
        graph.add(name, forget, [], when(true, Action::Remove, summary));
        let left = leftovers(&record)?;
        let mut planned = Planned::new(record, OperationKind::Delete, graph);
        planned.plan.left = left;
        Ok(planned)
    }

    async fn plan_task(
        &self,
        context: &Context,
        record: ClusterRecord,
        task: &Task,
        _: serde_json::Value,
    ) -> Result<Planned> {
        let what = match task {
            Task::Drain { .. } | Task::Refresh | Task::Unlock | Task::Pause | Task::Wake => {
                return crate::plan_common_task(context, record, task).await;
            }
            Task::Renew => {
                let remedy = "For a new credential, get a new kubeconfig and import it.";
                return Err(refusal(&record, "renew its certificates").remedy(remedy));
            }
            Task::Rotate { .. } => "rebuild its machines",
            Task::Backup { .. } => "back it up",
            Task::Restore { .. } => "restore it",
            Task::Repair { .. } => "repair its machines",
        };
        Err(refusal(&record, what))
    }

    async fn certificates(&self, _: &Context, record: &ClusterRecord) -> Result<Certificates> {
        Err(refusal(record, "read its machines' certificates"))
    }

    async fn scheduled_backups(&self, _: &Context, record: &ClusterRecord) -> Result<ScheduledBackups> {
        Err(refusal(record, "list its backups"))
    }

    async fn fetch_backup(&self, _: &Context, record: &ClusterRecord, _: &str, _: &Path) -> Result<()> {
        Err(refusal(record, "fetch its backups"))
    }

    fn leftovers(&self, _: &Context, record: &ClusterRecord) -> Result<Vec<Leftover>> {
        leftovers(record)
    }

    async fn probe(&self, _: &Context, record: &ClusterRecord, _: &str) -> Result<MachineReport> {
        Err(refusal(record, "check machines for it"))
    }

    async fn connect(&self, context: &Context, record: &ClusterRecord) -> Result<Api> {
        Api::connect_imported(&access::sign_in(context, record).await?).await
    }

    async fn access(&self, _: &Context, record: &ClusterRecord) -> Result<Access> {
        Ok(Access { server: Origin::of(record)?.server, context: record.profile.name.clone(), through_tunnel: false })
    }

    async fn tunnel(&self, _: &Context, record: &ClusterRecord) -> Result<(Access, Tunnel)> {
        Err(refusal(record, "open an SSH tunnel to it").remedy("Its kubeconfig works without one."))
    }

    async fn kubectl(&self, context: &Context, record: &ClusterRecord, arguments: &[String]) -> Result<CommandOutput> {
        access::kubectl(context, record, arguments).await
    }
}

fn leftovers(record: &ClusterRecord) -> Result<Vec<Leftover>> {
    let what = "The cluster and all that runs on it, and the kubeconfig that it was imported from.".into();
    Ok(vec![Leftover { subject: Origin::of(record)?.server, what }])
}
