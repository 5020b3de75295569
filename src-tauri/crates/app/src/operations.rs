//! Planning, starting, resuming and cancelling work on a cluster.

use std::time::Duration;

use slipway_backends::{Planned, cloud, imported};
use slipway_model::*;
use slipway_store::{ClusterLock, new_id, now};

use crate::{
    App, locked,
    prepared::{Approval, Prepared, Request, not_approved},
};

pub(crate) const MOST_OPERATIONS: u32 = 500;
const MOST_LOG_LINES: u32 = 5000;
const CANCEL_DEADLINE: Duration = Duration::from_secs(30);

impl App {
    pub async fn plan(&self, profile: Profile) -> Result<Plan> {
        Ok(self.planned(profile).await?.plan)
    }

    pub async fn prepare_apply(&self, profile: Profile) -> Result<Prepared> {
        Error::all(profile.problems())?;
        let lock = self.lock(&profile.name).await?;
        Ok(Prepared::new(self, lock, self.planned(profile).await?, Request::default()))
    }

    pub async fn apply(&self, profile: Profile, approved: Vec<Change>) -> Result<Option<OperationId>> {
        self.prepare_apply(profile).await?.start_if(&approved, |action| action != Action::Wait).await
    }

    pub async fn plan_deletion(&self, name: String, deletion: Deletion) -> Result<Plan> {
        let (record, backend) = self.record(&name)?;
        self.ensure_no_guests(&name)?;
        Ok(backend.plan_deletion(&self.context, record, deletion).await?.plan)
    }

    pub async fn prepare_deletion(&self, name: &str, deletion: Deletion) -> Result<Prepared> {
        self.record(name)?;
        let lock = self.lock(name).await?;
        let (record, backend) = self.record(name)?;
        self.ensure_no_guests(name)?;
        let planned = backend.plan_deletion(&self.context, record, deletion).await?;
        let Deletion { skip_unreachable, delete_volumes } = deletion;
        Ok(Prepared::new(self, lock, planned, Request { skip_unreachable, delete_volumes, task: None }))
    }

    pub async fn start_deletion(
        &self,
        name: String,
        deletion: Deletion,
        approved: Vec<Change>,
    ) -> Result<Option<OperationId>> {
        self.cancel(name.clone()).await?;
        self.prepare_deletion(&name, deletion).await?.start_if(&approved, |_| true).await
    }

    pub async fn plan_delete(&self, name: String, skip_unreachable: bool) -> Result<Plan> {
        self.plan_deletion(name, Deletion { skip_unreachable, delete_volumes: false }).await
    }

    pub async fn prepare_delete(&self, name: &str, skip_unreachable: bool) -> Result<Prepared> {
        self.prepare_deletion(name, Deletion { skip_unreachable, delete_volumes: false }).await
    }

    pub async fn delete(
        &self,
        name: String,
        skip_unreachable: bool,
        approved: Vec<Change>,
    ) -> Result<Option<OperationId>> {
        self.start_deletion(name, Deletion { skip_unreachable, delete_volumes: false }, approved).await
    }

    /// Resuming is observing and planning again, for what was last approved.
    pub async fn prepare_resume(&self, name: &str) -> Result<Prepared> {
        let (record, backend) = self.record(name)?;
        let unfinished = self.latest_operation(&record)?.filter(|last| last.state != OperationState::Succeeded);
        if unfinished.is_none() && record.profile.backend() == BackendKind::Imported {
            return Err(imported::refusal(&record, "resume work on it").remedy("Run the command again."));
        }
        let approval = unfinished.as_ref().map(|last| self.approval(last)).transpose()?;
        let Approval { request, removals, progress, .. } = approval.unwrap_or_default();
        if unfinished.is_some_and(|last| last.kind == OperationKind::Delete) {
            // Approving a deletion approves all that it turns out to need.
            let Request { skip_unreachable, delete_volumes, .. } = request;
            let prepared = self.prepare_deletion(name, Deletion { skip_unreachable, delete_volumes }).await?;
            let skips_a_site = removals.iter().any(cloud::is_removal)
                && cloud::skips_a_site(&self.context, &record.id, prepared.plan())?;
            if skips_a_site || backend.abandons_cluster(&self.context, &record.id, &removals, prepared.plan())? {
                let cause = "A cloud cannot be reached, and the deletion was to remove what is there.";
                let remedy =
                    "Resume once it answers. To leave all that is there, delete again with --skip-unreachable.";
                return Err(Error::new(ErrorCode::Unreachable, cause).about(name).remedy(remedy));
            }
            let all = prepared.plan().changes.clone();
            return Ok(prepared.approved_before(all));
        }
        let prepared = match request.task {
            // The machines were chosen when it was approved, and are the record's now.
            Some(Task::Restore { from, .. }) => {
                let task = Task::Restore { from, profile: Some(record.profile.into()) };
                self.prepare_task_from(name, task, Some(progress)).await?
            }
            Some(task @ (Task::Renew | Task::Rotate { .. } | Task::Pause | Task::Wake)) => {
                self.prepare_task_from(name, task, Some(progress)).await?
            }
            Some(Task::Backup { .. } | Task::Drain { .. } | Task::Repair { .. } | Task::Refresh | Task::Unlock)
            | None => {
                let lock = self.lock(name).await?;
                Prepared::new(self, lock, self.planned(self.record(name)?.0.profile).await?, Request::default())
            }
        };
        Ok(prepared.approved_before(removals))
    }

    pub async fn resume(&self, name: String) -> Result<Option<OperationId>> {
        let prepared = self.prepare_resume(&name).await?;
        if let Some(removal) = prepared.unapproved_removal() {
            return Err(not_approved(removal));
        }
        Ok(prepared.start().await?.map(|running| running.id()))
    }

    pub async fn cancel(&self, name: String) -> Result<()> {
        let (record, _) = self.record(&name)?;
        let running =
            || Ok::<_, Error>(self.latest_operation(&record)?.filter(|last| last.state == OperationState::Running));
        let Some(operation) = running()? else { return Ok(()) };
        self.store().request_cancel(operation.id)?;
        let deadline = tokio::time::Instant::now() + CANCEL_DEADLINE;
        while running()?.is_some_and(|still| still.id == operation.id) {
            if tokio::time::Instant::now() > deadline {
                return Err(Error::new(ErrorCode::Timeout, "The process that runs the operation has not stopped it.")
                    .about(name)
                    .remedy("If that process is suspended, continue it or end it."));
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        Ok(())
    }

    pub async fn operations(&self, cluster: Option<String>) -> Result<Vec<Operation>> {
        let id = cluster.map(|name| self.record(&name)).transpose()?.map(|(record, _)| record.id);
        self.store().operations(id.as_deref(), MOST_OPERATIONS)
    }

    pub async fn operation(&self, id: OperationId) -> Result<OperationDetail> {
        self.store().operation(id)
    }

    pub async fn logs(&self, operation: OperationId, step: Option<String>, after: i64) -> Result<Vec<LogLine>> {
        self.store().logs(operation, step.as_deref(), after, MOST_LOG_LINES)
    }

    /// The operations that would be interrupted if this process ended.
    pub fn running_here(&self) -> Result<Vec<Operation>> {
        let mut operations = self.store().operations(None, MOST_OPERATIONS)?;
        let started = locked(&self.shared.started);
        operations.retain(|operation| operation.state == OperationState::Running && started.contains(&operation.id));
        Ok(operations)
    }

    pub(crate) fn latest_operation(&self, record: &ClusterRecord) -> Result<Option<Operation>> {
        self.store().latest_operation(&record.id)
    }

    pub(crate) fn approval(&self, operation: &Operation) -> Result<Approval> {
        serde_json::from_value(self.store().operation_input(operation.id)?).map_err(Error::internal)
    }

    pub(crate) async fn lock(&self, name: &str) -> Result<ClusterLock> {
        let (store, name) = (self.store().clone(), name.to_owned());
        tokio::task::spawn_blocking(move || store.lock(&name)).await.map_err(Error::internal)?
    }

    /// The cluster of the profile's name with that profile in it, or a new one.
    pub(crate) fn record_for(&self, profile: Profile) -> Result<ClusterRecord> {
        let is_imported = |profile: &Profile| profile.backend() == BackendKind::Imported;
        let known = self.store().cluster(&profile.name)?;
        if is_imported(&profile) && !known.as_ref().is_some_and(|record| is_imported(&record.profile)) {
            return Err(Error::bad_input("No imported cluster has this name.")
                .about(&profile.name)
                .remedy("Add one with `slipway import KUBECONFIG`, or use `backend: kubeadm`."));
        }
        Ok(match known {
            Some(record) if is_imported(&record.profile) && !is_imported(&profile) => {
                let name = shell_word(&profile.name);
                return Err(Error::new(
                    ErrorCode::Unsupported,
                    "An imported cluster has this name, and its profile holds only add-ons.",
                )
                .about(&profile.name)
                .remedy(format!(
                    "Say `backend: imported`, choose another name, or first run `slipway forget {name}`."
                )));
            }
            Some(record) if record.profile.backend() != profile.backend() => {
                let cause =
                    format!("The cluster was made with the {} backend, which is fixed.", record.profile.backend());
                return Err(Error::new(ErrorCode::Unsupported, cause)
                    .about(&profile.name)
                    .remedy("Keep `backend` as it was, or choose another name."));
            }
            Some(record) => ClusterRecord { profile, ..record },
            None => ClusterRecord {
                id: new_id(),
                profile,
                kubernetes: None,
                resolved: serde_json::Value::Null,
                created_at: now(),
            },
        })
    }

    async fn planned(&self, profile: Profile) -> Result<Planned> {
        Error::all(profile.problems())?;
        let record = self.record_for(profile)?;
        let last = self.last_unless_deleting(&record)?;
        let mut planned = self.context.backend(record.profile.backend())?.plan(&self.context, record).await?;
        self.context.guard_tenants(&planned.record, &mut planned.plan)?;
        let backend = planned.record.profile.backend().info();
        if let Some(why) = backend.preview.filter(|_| planned.plan.kind == OperationKind::Create) {
            let cause = format!("The {} backend is a preview. {why}", backend.title);
            planned.plan.warnings.push(Error::new(ErrorCode::Unsupported, cause));
        }
        // A creation is one to its end, though the cluster exists from its first control plane on.
        if last.is_some_and(|last| last.kind == OperationKind::Create && last.state != OperationState::Succeeded) {
            planned.plan.kind = OperationKind::Create;
        }
        Ok(planned)
    }

    pub(crate) fn last_unless_deleting(&self, record: &ClusterRecord) -> Result<Option<Operation>> {
        match self.latest_operation(record)? {
            Some(last) if last.kind == OperationKind::Delete => {
                Err(Error::new(ErrorCode::Conflict, "The cluster's deletion has begun.")
                    .about(&record.profile.name)
                    .remedy("Resume the deletion, and then create the cluster again."))
            }
            last => Ok(last),
        }
    }
}
