//! A plan that waits for approval, and how it becomes an operation.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use slipway_backends::{Lease, Planned, cloud};
use slipway_engine::{Job, Running, Step};
use slipway_model::*;
use slipway_store::ClusterLock;

use crate::{App, locked};

/// What was asked for besides the profile.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Request {
    pub skip_unreachable: bool,
    #[serde(default)]
    pub delete_volumes: bool,
    pub task: Option<Task>,
}

/// What the journal keeps of an approval.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Approval {
    pub profile: Profile,
    #[serde(flatten)]
    pub request: Request,
    pub removals: Vec<Change>,
    #[serde(default)]
    pub progress: serde_json::Value,
}

/// A plan with the cluster's lock held, so that it stays true until it is started or dropped.
pub struct Prepared {
    app: App,
    lock: ClusterLock,
    planned: Planned,
    request: Request,
    /// The removals that were approved for the work that this resumes.
    approved_before: Vec<Change>,
}

impl Prepared {
    pub(crate) fn new(app: &App, lock: ClusterLock, planned: Planned, request: Request) -> Self {
        Self { app: app.clone(), lock, planned, request, approved_before: Vec::new() }
    }

    pub(crate) fn approved_before(self, approved_before: Vec<Change>) -> Self {
        Self { approved_before, ..self }
    }

    pub fn plan(&self) -> &Plan {
        &self.planned.plan
    }

    /// A removal is known by its step and subject, because its summary changes as the work goes on.
    pub fn unapproved_removal(&self) -> Option<&Change> {
        let approved: HashSet<_> = self.approved_before.iter().map(|each| (&each.step, &each.subject)).collect();
        let is_approved = |change: &Change| {
            let termination = Step::key_of(&change.subject, cloud::TERMINATE);
            approved.contains(&(&change.step, &change.subject)) || approved.contains(&(&termination, &change.subject))
        };
        self.plan().changes.iter().find(|change| change.action == Action::Remove && !is_approved(change))
    }

    /// `None` if there was nothing to do.
    pub async fn start(self) -> Result<Option<Running>> {
        let Self { app, lock, planned: Planned { record, plan, steps, progress, lease, resources }, request, .. } =
            self;
        let before = app.store().cluster(&record.profile.name)?;
        if before.is_none() || plan.kind == OperationKind::Create {
            app.context.with_secrets(|secrets| secrets.ensure_writable()).await?;
        }
        let lease = lease.filter(|_| !steps.is_empty());
        if let Some(lease) = &lease {
            lease.take().await?;
        }
        if before.as_ref() != Some(&record) {
            app.store().save_cluster(&record)?;
            // Saved profiles are for making clusters.
            if record.profile.backend() != BackendKind::Imported {
                app.keep_profile(&record.profile, before.as_ref().map(|before| &before.profile))?;
            }
        }
        app.store().record_resources(&record.id, &resources)?;
        if steps.is_empty() && matches!(plan.kind, OperationKind::Refresh | OperationKind::Unlock) {
            return Ok(None);
        }
        // Work that stopped short and turns out to be complete still needs its end in the journal.
        let is_imported = record.profile.backend() == BackendKind::Imported;
        if steps.is_empty()
            && app.latest_operation(&record)?.map_or(is_imported, |last| last.state == OperationState::Succeeded)
        {
            return Ok(None);
        }
        app.context.passphrases.forget_chosen();
        if plan.kind == OperationKind::Delete {
            locked(&app.shared.tunnels).remove(&plan.cluster);
            if cloud::skips_a_site(&app.context, &record.id, &plan)? {
                app.keep_cluster_key(&record).await?;
            }
        }
        let removals = plan.changes.into_iter().filter(|change| change.action == Action::Remove).collect();
        let syncer = app.syncer_beside(&record, plan.kind);
        let job = Job {
            input: serde_json::to_value(Approval { profile: record.profile, request, removals, progress })
                .map_err(Error::internal)?,
            cluster_id: record.id,
            cluster: plan.cluster,
            kind: plan.kind,
            steps,
            concurrency: app.store().settings()?.concurrency as usize,
            // A tenant has no Lease.
            companion: lease.map(Lease::keep).or(syncer),
        };
        let running = slipway_engine::start(app.store(), lock, job)?;
        locked(&app.shared.started).insert(running.id());
        Ok(Some(running))
    }

    /// Starts unless some change that needs approval is not among the approved ones.
    pub(crate) async fn start_if(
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

pub(crate) fn not_approved(change: &Change) -> Error {
    Error::new(ErrorCode::PlanChanged, format!("The plan now has a change that was not approved: {}.", change.summary))
        .about(&change.subject)
        .remedy("Review the plan again.")
}
