//! Plan, approve, run: `plan`, `apply`, `resume` and `delete`; and `cancel` and `watch` for work in any process.

use std::{cell::RefCell, collections::HashSet, convert::Infallible, path::Path, process::ExitCode};

use console::style;
use serde::Serialize;
use serde_json::json;
use slipway_app::{Prepared, Running};
use slipway_model::*;
use tokio::signal::ctrl_c;

use super::Cli;
use crate::{
    output::note,
    progress::{Progress, waiting},
    text,
};

const OBSERVING: &str = "Looking at the machines";
const FAILED_STEPS_SHOWN: usize = 3;
const LOG_LINES_SHOWN: usize = 12;

/// What `--json` prints once work has ended.
#[derive(Serialize)]
struct Outcome<'a> {
    #[serde(flatten)]
    plan: Option<&'a Plan>,
    operation: Option<&'a Operation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a Error>,
}

impl Cli {
    pub async fn plan(&self, file: &Path) -> Result<ExitCode> {
        let profile = slipway_app::read_profile(file)?;
        let plan = self.asker.call(async || waiting(OBSERVING, self.app.plan(profile.clone())).await).await?;
        self.output.result(&plan, || text::plan(&plan))
    }

    pub async fn apply(&self, file: &Path) -> Result<ExitCode> {
        let profile = slipway_app::read_profile(file)?;
        let changes = |prepared: &Prepared| !prepared.plan().changes.is_empty();
        self.carry_out(async || self.app.prepare_apply(profile.clone()).await, changes).await
    }

    pub async fn resume(&self, name: &str) -> Result<ExitCode> {
        // The work was approved when it began. Only destruction that it did not set out to do is asked about again.
        let destroys = |prepared: &Prepared| prepared.unapproved_removal().is_some();
        self.carry_out(async || self.app.prepare_resume(name).await, destroys).await
    }

    pub async fn delete(&self, name: &str, deletion: Deletion) -> Result<ExitCode> {
        if let Some(running) = self.running_operation(name).await? {
            self.asker.approve(&format!("Cancel the running {} of {name}, to delete it", text::word(&running.kind)))?;
            waiting("Stopping", self.app.cancel(name.to_owned())).await?;
        }
        self.carry_out(async || self.app.prepare_deletion(name, deletion).await, |_| true).await
    }

    pub async fn cancel(&self, name: &str) -> Result<ExitCode> {
        let Some(running) = self.running_operation(name).await? else {
            return self.output.result(&json!({ "operation": null }), || format!("Nothing is running on {name}."));
        };
        waiting("Stopping", self.app.cancel(name.to_owned())).await?;
        let operation = self.app.operation(running.id).await?.operation;
        self.output.result(&json!({ "operation": operation }), || ending(&operation))
    }

    pub async fn watch(&self, name: &str) -> Result<ExitCode> {
        let Some(running) = self.running_operation(name).await? else {
            return self.output.result(&json!({ "operation": null }), || format!("Nothing is running on {name}."));
        };
        let detail = Progress::new().follow(&self.app, running.id).await?;
        self.conclude(None, &detail).await
    }

    async fn running_operation(&self, name: &str) -> Result<Option<Operation>> {
        let operations = self.app.operations(Some(name.to_owned())).await?;
        Ok(operations.into_iter().find(|operation| operation.state == OperationState::Running))
    }

    pub async fn carry_out(
        &self,
        prepare: impl AsyncFn() -> Result<Prepared>,
        needs_approval: impl Fn(&Prepared) -> bool,
    ) -> Result<ExitCode> {
        // Starting may ask a question too. The plan made after the answer is shown only if it has something new.
        let approved: RefCell<Option<HashSet<Change>>> = RefCell::default();
        let start = async || {
            let prepared = waiting(OBSERVING, prepare()).await?;
            let plan = prepared.plan().clone();
            let changes: HashSet<Change> = plan.changes.iter().cloned().collect();
            if !approved.take().is_some_and(|approved| changes.is_subset(&approved)) {
                self.output.preface(&(text::plan(&plan) + if changes.is_empty() { "" } else { "\n" }))?;
                if needs_approval(&prepared) {
                    self.asker.approve(&self.request(&plan).await?)?;
                }
            }
            approved.replace(Some(changes));
            Ok((plan, prepared.start().await?))
        };
        match self.asker.call(start).await? {
            (plan, None) => {
                self.output.result(&Outcome { plan: Some(&plan), operation: None, error: None }, String::new)
            }
            (plan, Some(running)) => self.conclude(Some(&plan), &self.see_through(&plan.cluster, running).await?).await,
        }
    }

    async fn see_through(&self, name: &str, running: Running) -> Result<OperationDetail> {
        let (id, progress) = (running.id(), Progress::new());
        let work = async { tokio::try_join!(progress.follow(&self.app, id), running.finished()) };
        tokio::select! {
            ended = work => ended.map(|(detail, _)| detail),
            Err(left) = self.obey_interrupts(name, &progress) => Err(left),
        }
    }

    /// The first Ctrl-C cancels, and the work is seen to its end. The second gives up on that.
    async fn obey_interrupts(&self, name: &str, progress: &Progress) -> Result<Infallible> {
        ctrl_c().await.map_err(Error::internal)?;
        progress.answer_interrupt("Stopping. Press Ctrl-C again to leave without waiting.");
        let cancel = async {
            self.app.cancel(name.to_owned()).await?;
            std::future::pending().await
        };
        tokio::select! {
            failed = cancel => return failed,
            _ = ctrl_c() => progress.answer_interrupt("Leaving."),
        }
        Err(Error::new(ErrorCode::Cancelled, "Left while steps were still stopping.")
            .about(name)
            .remedy(format!("Continue with `slipway resume {}`.", shell_word(name))))
    }

    async fn conclude(&self, plan: Option<&Plan>, detail: &OperationDetail) -> Result<ExitCode> {
        let operation = &detail.operation;
        let outcome = Outcome { plan, operation: Some(operation), error: None };
        note("\n");
        if operation.state == OperationState::Succeeded {
            let left = text::leftovers("This was left behind:", plan.map_or(&[], |plan| &plan.left));
            return self.output.result(&outcome, || ending(operation) + &left);
        }
        self.show_failed_logs(detail).await?;
        note(&(operation.error.as_ref().map(text::error).unwrap_or_default() + &ending(operation)));
        let stopped = Error::new(ErrorCode::Cancelled, format!("The operation was {}.", text::word(&operation.state)))
            .about(&operation.cluster)
            .remedy(next_step(operation));
        self.output
            .result(&Outcome { error: Some(operation.error.as_ref().unwrap_or(&stopped)), ..outcome }, String::new)?;
        // Whatever a step met, the command itself was in order.
        Ok(ExitCode::FAILURE)
    }

    async fn show_failed_logs(&self, detail: &OperationDetail) -> Result<()> {
        for step in detail.steps.iter().filter(|step| step.state == StepState::Failed).take(FAILED_STEPS_SHOWN) {
            let lines = self.app.logs(detail.operation.id, Some(step.key.clone()), 0).await?;
            if lines.is_empty() {
                continue;
            }
            let tail = lines[lines.len().saturating_sub(LOG_LINES_SHOWN)..].iter();
            let tail: String = tail.map(|line| format!("  {} {}\n", style("│").dim(), line.text)).collect();
            let command =
                format!("slipway logs {} --step {}", shell_word(&detail.operation.cluster), shell_word(&step.key));
            note(&format!("The end of `{}`:\n{tail}\n", text::plain(&command)));
        }
        Ok(())
    }

    async fn request(&self, plan: &Plan) -> Result<String> {
        let title = text::title(plan.kind, &plan.cluster);
        Ok(match plan.kind {
            OperationKind::Delete if self.is_only_forgotten(&plan.cluster).await? => format!("Forget {}", plan.cluster),
            OperationKind::Delete => format!("{title} and everything that runs on it"),
            OperationKind::Restore => format!("{title}, losing all that changed since the backup"),
            _ => title,
        })
    }

    async fn is_only_forgotten(&self, name: &str) -> Result<bool> {
        Ok(!self.app.cluster_profile(name.to_owned()).await?.backend().info().can(Ability::Destroy))
    }
}

/// What continues an operation that stopped short.
fn next_step(Operation { cluster, kind, .. }: &Operation) -> String {
    match kind {
        kind if kind.is_errand() => "Run the command again.".into(),
        _ => format!("Continue with `slipway resume {}`.", shell_word(cluster)),
    }
}

/// How the operation ended, and what to do next.
fn ending(operation: &Operation) -> String {
    let Operation { cluster: name, steps_done, steps_total, .. } = operation;
    let took = text::took(Some(operation.started_at), operation.finished_at);
    let succeeded = |verb: &str| style(format!("{verb} {name} in {took}.")).green().bold();
    match (operation.state, operation.kind) {
        (OperationState::Succeeded, OperationKind::Create) => {
            format!("{} Try `slipway kubectl {name} -- get nodes`.\n", succeeded("Created"))
        }
        (OperationState::Succeeded, kind) => format!("{}\n", succeeded(text::verbs(kind).1)),
        (state, _) => {
            let how =
                if state == OperationState::Failed { "failed".into() } else { format!("was {}", text::word(&state)) };
            format!(
                "The operation {how} with {steps_done} of {steps_total} steps done, which are kept.\n{}\n",
                next_step(operation)
            )
        }
    }
}
