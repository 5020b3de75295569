//! Planning, starting, resuming and cancelling work on a cluster.

use std::{collections::HashSet, time::Duration};

use serde::{Deserialize, Serialize};
use slipway_backends::{Planned, backend};
use slipway_engine::{Job, Running};
use slipway_model::*;
use slipway_store::{ClusterLock, new_id, now};

use crate::{App, locked};

const MOST_OPERATIONS: u32 = 500;
const MOST_LOG_LINES: u32 = 5000;
const CANCEL_DEADLINE: Duration = Duration::from_secs(30);

/// What the journal keeps of an approval.
#[derive(Serialize, Deserialize)]
struct Approval {
    profile: Profile,
    skip_unreachable: bool,
    removals: Vec<Change>,
}

/// A plan with the cluster's lock held, so that it stays true until it is started or dropped.
pub struct Prepared {
    app: App,
    lock: ClusterLock,
    planned: Planned,
    skip_unreachable: bool,
    /// The removals that were approved for the work that this resumes.
    approved_before: Vec<Change>,
}

impl Prepared {
    fn new(app: &App, lock: ClusterLock, planned: Planned, skip_unreachable: bool) -> Self {
        Self { app: app.clone(), lock, planned, skip_unreachable, approved_before: Vec::new() }
    }

    pub fn plan(&self) -> &Plan {
        &self.planned.plan
    }

    /// A removal is known by its step, because its summary changes as the work goes on.
    pub fn unapproved_removal(&self) -> Option<&Change> {
        let is_approved = |change: &Change| self.approved_before.iter().any(|approved| approved.step == change.step);
        self.plan().changes.iter().find(|change| change.action == Action::Remove && !is_approved(change))
    }

    /// `None` if there was nothing to do.
    pub async fn start(self) -> Result<Option<Running>> {
        let Self { app, lock, planned: Planned { record, plan, steps }, skip_unreachable, .. } = self;
        if plan.kind == OperationKind::Create {
            app.context.with_secrets(|secrets| secrets.ensure_writable()).await?;
        }
        let before = app.store().cluster(&record.profile.name)?;
        if before.as_ref() != Some(&record) {
            app.store().save_cluster(&record)?;
            app.keep_profile(&record.profile, before.as_ref().map(|before| &before.profile))?;
        }
        // Work that stopped short and turns out to be complete still needs its end in the journal.
        if steps.is_empty()
            && app.latest_operation(&record)?.is_some_and(|last| last.state == OperationState::Succeeded)
        {
            return Ok(None);
        }
        if plan.kind == OperationKind::Delete {
            locked(&app.shared.tunnels).remove(&plan.cluster);
        }
        let removals = plan.changes.into_iter().filter(|change| change.action == Action::Remove).collect();
        let job = Job {
            input: serde_json::to_value(Approval { profile: record.profile, skip_unreachable, removals })
                .map_err(Error::internal)?,
            cluster_id: record.id,
            cluster: plan.cluster,
            kind: plan.kind,
            steps,
            concurrency: app.store().settings()?.concurrency as usize,
        };
        let running = slipway_engine::start(app.store(), lock, job)?;
        locked(&app.shared.started).insert(running.id());
        Ok(Some(running))
    }

    /// Starts unless some change that needs approval is not among the approved ones.
    async fn start_if(
        self,
        approved: &[Change],
        needs_approval: impl Fn(Action) -> bool,
    ) -> Result<Option<OperationId>> {
        let approved: HashSet<_> = approved.iter().collect();
        if let Some(new) =
            self.plan().changes.iter().find(|change| needs_approval(change.action) && !approved.contains(change))
        {
            return Err(not_approved(new));
        }
        Ok(self.start().await?.map(|running| running.id()))
    }
}

fn not_approved(change: &Change) -> Error {
    Error::new(ErrorCode::PlanChanged, format!("The plan now has a change that was not approved: {}.", change.summary))
        .about(&change.subject)
        .remedy("Review the plan again.")
}

impl App {
    pub async fn plan(&self, profile: Profile) -> Result<Plan> {
        Ok(self.planned(profile).await?.plan)
    }

    pub async fn prepare_apply(&self, profile: Profile) -> Result<Prepared> {
        Error::all(profile.problems())?;
        let lock = self.lock(&profile.name).await?;
        Ok(Prepared::new(self, lock, self.planned(profile).await?, false))
    }

    pub async fn apply(&self, profile: Profile, approved: Vec<Change>) -> Result<Option<OperationId>> {
        self.prepare_apply(profile).await?.start_if(&approved, |action| action != Action::Wait).await
    }

    pub async fn plan_delete(&self, name: String, skip_unreachable: bool) -> Result<Plan> {
        let (record, backend) = self.record(&name)?;
        Ok(backend.plan_delete(&self.context, record, skip_unreachable).await?.plan)
    }

    pub async fn prepare_delete(&self, name: &str, skip_unreachable: bool) -> Result<Prepared> {
        self.record(name)?;
        let lock = self.lock(name).await?;
        let (record, backend) = self.record(name)?;
        let planned = backend.plan_delete(&self.context, record, skip_unreachable).await?;
        Ok(Prepared::new(self, lock, planned, skip_unreachable))
    }

    pub async fn delete(
        &self,
        name: String,
        skip_unreachable: bool,
        approved: Vec<Change>,
    ) -> Result<Option<OperationId>> {
        self.cancel(name.clone()).await?;
        self.prepare_delete(&name, skip_unreachable).await?.start_if(&approved, |_| true).await
    }

    /// Resuming is observing and planning again, for what was last approved.
    pub async fn prepare_resume(&self, name: &str) -> Result<Prepared> {
        let (record, _) = self.record(name)?;
        match self.last_approval(&record)? {
            Some((OperationKind::Delete, approval)) => {
                // Approving a deletion approves all that it turns out to need.
                let prepared = self.prepare_delete(name, approval.skip_unreachable).await?;
                Ok(Prepared { approved_before: prepared.plan().changes.clone(), ..prepared })
            }
            _ => {
                let lock = self.lock(name).await?;
                let planned = self.planned(self.record(name)?.0.profile).await?;
                let removals = self.last_approval(&planned.record)?.map(|(_, approval)| approval.removals);
                Ok(Prepared {
                    approved_before: removals.unwrap_or_default(),
                    ..Prepared::new(self, lock, planned, false)
                })
            }
        }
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
        Ok(self.store().operations(Some(&record.id), 1)?.pop())
    }

    fn last_approval(&self, record: &ClusterRecord) -> Result<Option<(OperationKind, Approval)>> {
        let Some(last) = self.latest_operation(record)? else { return Ok(None) };
        Ok(Some((last.kind, serde_json::from_value(self.store().operation_input(last.id)?).map_err(Error::internal)?)))
    }

    pub(crate) async fn lock(&self, name: &str) -> Result<ClusterLock> {
        let (store, name) = (self.store().clone(), name.to_owned());
        tokio::task::spawn_blocking(move || store.lock(&name)).await.map_err(Error::internal)?
    }

    /// The cluster of the profile's name with that profile in it, or a new one.
    pub(crate) fn record_for(&self, profile: Profile) -> Result<ClusterRecord> {
        Ok(match self.store().cluster(&profile.name)? {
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
        let last = self.latest_operation(&record)?.map(|last| (last.kind, last.state));
        let kind = match last {
            Some((OperationKind::Delete, _)) => {
                return Err(Error::new(ErrorCode::Conflict, "The cluster's deletion has begun.")
                    .about(&record.profile.name)
                    .remedy("Resume the deletion, and then create the cluster again."));
            }
            Some((OperationKind::Update, _) | (_, OperationState::Succeeded)) => OperationKind::Update,
            _ => OperationKind::Create,
        };
        let mut planned = backend(record.profile.backend())?.plan(&self.context, record).await?;
        planned.plan.kind = kind;
        Ok(planned)
    }
}
