//! Certificates, backups and rotation.

use std::path::Path;

use serde_json::Value;
use slipway_backends::Planned;
use slipway_model::*;

use crate::{
    App,
    operations::MOST_OPERATIONS,
    prepared::{Prepared, Request},
};

impl App {
    pub async fn plan_task(&self, name: String, task: Task) -> Result<Plan> {
        Ok(self.planned_task(&name, &task, None).await?.plan)
    }

    pub async fn prepare_task(&self, name: &str, task: Task) -> Result<Prepared> {
        self.prepare_task_from(name, task, None).await
    }

    /// `progress` is that of the operation that this resumes.
    pub(crate) async fn prepare_task_from(&self, name: &str, task: Task, progress: Option<Value>) -> Result<Prepared> {
        // The lock's file is named after it.
        let name = self.record_for_task(name, &task).await?.profile.name;
        let lock = self.lock(&name).await?;
        let planned = self.planned_task(&name, &task, progress).await?;
        Ok(Prepared::new(self, lock, planned, Request { task: Some(task), ..Request::default() }))
    }

    pub async fn start_task(&self, name: String, task: Task, approved: Vec<Change>) -> Result<Option<OperationId>> {
        self.prepare_task(&name, task).await?.start_if(&approved, |action| action != Action::Wait).await
    }

    pub async fn certificates(&self, name: String) -> Result<Certificates> {
        let (record, backend) = self.record(&name)?;
        backend.certificates(&self.context, &record).await
    }

    pub async fn scheduled_backups(&self, name: String) -> Result<ScheduledBackups> {
        let (record, backend) = self.record(&name)?;
        backend.scheduled_backups(&self.context, &record).await
    }

    pub async fn fetch_backup(&self, name: String, file: String, to: String) -> Result<()> {
        let (record, backend) = self.record(&name)?;
        backend.fetch_backup(&self.context, &record, &file, Path::new(&to)).await
    }

    pub async fn inspect_backup(&self, path: String) -> Result<BackupSummary> {
        Ok(self.context.open_backup(&path).await?.summary())
    }

    /// For every backup that is made or opened, without asking. `source` completes "Passphrase: …" in a plan.
    pub fn use_backup_passphrase(&self, source: &str, passphrase: Secret) {
        self.context.passphrases.stand_by(source, passphrase);
    }

    async fn planned_task(&self, name: &str, task: &Task, progress: Option<Value>) -> Result<Planned> {
        let record = self.record_for_task(name, task).await?;
        self.last_unless_deleting(&record)?;
        let progress = match (progress, task) {
            (Some(progress), _) => progress,
            (None, Task::Rotate { only, .. }) => self.rotation_so_far(&record, only)?,
            (None, _) => Value::Null,
        };
        let backend = self.context.backend(record.profile.backend())?;
        let mut planned = backend.plan_task(&self.context, record, task, progress).await?;
        if matches!(task, Task::Rotate { .. } | Task::Restore { .. }) {
            self.context.guard_tenants(&planned.record, &mut planned.plan)?;
        }
        Ok(planned)
    }

    /// A restore may bring a cluster that this computer has never known.
    async fn record_for_task(&self, name: &str, task: &Task) -> Result<ClusterRecord> {
        let profile = match task {
            Task::Restore { profile: Some(profile), .. } => Profile::clone(profile),
            Task::Restore { from, .. } if self.store().cluster(name)?.is_none() => {
                self.inspect_backup(from.clone()).await?.profile.ok_or_else(|| {
                    Error::bad_input(
                        "Slipway does not know this cluster, and a scheduled backup does not list its machines.",
                    )
                    .about(name)
                    .remedy("Give a profile with the machines to restore onto.")
                })?
            }
            _ => return Ok(self.record(name)?.0),
        };
        Error::all(profile.problems())?;
        if profile.name != name {
            let cause = format!("That is the cluster `{}`, not `{name}`.", profile.name);
            return Err(Error::bad_input(cause).remedy("A cluster is restored under the name that it had."));
        }
        self.record_for(profile)
    }

    /// A rotation that stopped short goes on when it is asked for again, even after other work has mended its cause.
    fn rotation_so_far(&self, record: &ClusterRecord, only: &[String]) -> Result<Value> {
        let operations = self.store().operations(Some(&record.id), MOST_OPERATIONS)?;
        let last = operations.iter().find(|operation| operation.kind == OperationKind::Rotate);
        let Some(last) = last.filter(|last| last.state != OperationState::Succeeded) else { return Ok(Value::Null) };
        let approval = self.approval(last)?;
        let is_same = matches!(&approval.request.task, Some(Task::Rotate { only: before, .. }) if before == only);
        let is_over = slipway_backends::cloud::has_rotated(&self.context, &record.id, &approval.progress)?;
        Ok(if is_same && !is_over { approval.progress } else { Value::Null })
    }
}
