//! Nested clusters: kubeconfigs for their users, and the syncers that cannot run in the host.

use std::{collections::HashMap, convert::Infallible, path::Path, time::Duration};

use futures::StreamExt;
use slipway_cluster::write_private;
use slipway_engine::Companion;
use slipway_model::{profile::SyncerPlace, *};
use tokio::{
    task::{AbortHandle, JoinSet},
    time::sleep,
};

use crate::App;

const PAUSE_IN_OPERATION: Duration = Duration::from_secs(1);
const PAUSE_AFTER_LOSS: Duration = Duration::from_secs(3);
/// Logging in with what was refused, again and again, gets an address banned.
const PAUSE_AFTER_REFUSAL: Duration = Duration::from_secs(60);

impl App {
    pub async fn tenancy(&self, name: String) -> Result<Option<Tenancy>> {
        Ok(slipway_nested::tenancy(&self.record(&name)?.0))
    }

    pub async fn issue_kubeconfig(&self, name: &str, grant: &Grant) -> Result<(Access, Secret)> {
        let (record, backend) = self.record(name)?;
        backend.issue_kubeconfig(&self.context, &record, grant).await
    }

    pub async fn export_issued_kubeconfig(&self, name: &str, grant: &Grant, path: &Path) -> Result<Access> {
        let (access, text) = self.issue_kubeconfig(name, grant).await?;
        write_private(path, text.expose()).map(|()| access)
    }

    /// Runs one tenant's syncer here. It follows the record, waits out an outage, and ends with any other error.
    pub async fn sync(&self, name: &str) -> Result<Infallible> {
        loop {
            let mut changes = self.changes();
            let (record, _) = self.record(name)?;
            if !is_synced_here(&record) {
                return Err(Error::new(ErrorCode::Unsupported, "This cluster needs no syncer on this computer.")
                    .about(name)
                    .remedy("Only a nested cluster whose host cannot get the syncer's image does."));
            }
            let outdated = async {
                while self.record(name).is_ok_and(|(now, _)| now == record) {
                    changes.next().await;
                }
            };
            let Err(error) = tokio::select! {
                ended = slipway_nested::sync_here(&self.context, &record) => ended,
                () = outdated => continue,
            };
            if !error.transient {
                return Err(error);
            }
            tracing::info!(%error, name, "the syncer will connect again");
            sleep(PAUSE_AFTER_LOSS).await;
        }
    }

    /// The tenants whose pods are synced only while Slipway runs on this computer, each with its latest operation.
    pub fn tenants_to_sync(&self) -> Result<Vec<(ClusterRecord, Operation)>> {
        let mut tenants = Vec::new();
        for record in self.store().clusters()?.into_iter().filter(is_synced_here) {
            if let Some(last) = self.latest_operation(&record)?.filter(|last| !stops_pods(last.kind)) {
                tenants.push((record, last));
            }
        }
        Ok(tenants)
    }

    /// Runs every syncer that has no place in its host, until this is dropped.
    pub async fn keep_syncing(self) {
        let (mut changes, mut tasks) = (self.changes(), JoinSet::new());
        let mut running: HashMap<String, (ClusterRecord, AbortHandle)> = HashMap::new();
        loop {
            match self.tenants_to_sync() {
                Ok(tenants) => {
                    // An operation has a syncer of its own.
                    let idle = tenants.into_iter().filter(|(_, last)| last.state != OperationState::Running);
                    let wanted: Vec<ClusterRecord> = idle.map(|(record, _)| record).collect();
                    for (_, (_, task)) in running.extract_if(|_, (record, _)| !wanted.contains(record)) {
                        task.abort();
                    }
                    for record in wanted {
                        let syncing = self.clone().sync_for_good(record.profile.name.clone());
                        running.entry(record.id.clone()).or_insert_with(|| (record, tasks.spawn(syncing)));
                    }
                }
                Err(error) => tracing::warn!(%error, "could not read which tenants to sync"),
            }
            while tasks.try_join_next().is_some() {}
            changes.next().await;
        }
    }

    /// For the whole of an operation, in the process that runs it.
    pub(crate) fn syncer_beside(&self, record: &ClusterRecord, kind: OperationKind) -> Option<Companion> {
        if !is_synced_here(record) || stops_pods(kind) {
            return None;
        }
        let syncing = self.clone().sync_through_outages(record.clone());
        let companion: Companion = Box::new(|ended| {
            Box::pin(async move {
                ended.run_until_cancelled(syncing).await;
                Ok(())
            })
        });
        Some(companion)
    }

    /// No error is final, since the steps may be what makes the API, or the credential for it.
    async fn sync_through_outages(self, record: ClusterRecord) {
        loop {
            let Err(error) = slipway_nested::sync_here(&self.context, &record).await;
            tracing::info!(%error, name = %record.profile.name, "the operation's syncer will connect again");
            let is_refused = error.question.is_some() || error.code == ErrorCode::Unauthorised;
            sleep(if is_refused { PAUSE_AFTER_REFUSAL } else { PAUSE_IN_OPERATION }).await;
        }
    }

    async fn sync_for_good(self, name: String) {
        loop {
            let Err(error) = self.sync(&name).await;
            tracing::warn!(%error, %name, "the syncer has stopped");
            tokio::select! { () = sleep(PAUSE_AFTER_REFUSAL) => {}, () = self.shared.answered.notified() => {} }
        }
    }
}

/// A syncer would undo these.
fn stops_pods(kind: OperationKind) -> bool {
    matches!(kind, OperationKind::Pause | OperationKind::Delete)
}

fn is_synced_here(record: &ClusterRecord) -> bool {
    slipway_nested::tenancy(record).is_some_and(|tenancy| tenancy.syncer == SyncerPlace::App)
}
