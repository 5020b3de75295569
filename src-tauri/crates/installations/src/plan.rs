//! Turns a task into a plan, whose steps run one after the other.

use slipway_backends::{
    Planned,
    graph::{Effects, Graph},
};
use slipway_engine::Step;
use slipway_model::{Choice, ClusterRecord, Error, Leftover, OperationKind, Result};

use crate::{
    Dump, InstallationSecrets, InstallationTask,
    intent::imply,
    site::{Record, Site},
};

pub(crate) struct Draft {
    lane: String,
    graph: Graph,
    choices: Vec<Choice>,
    pub warnings: Vec<Error>,
    pub left: Vec<Leftover>,
}

impl Draft {
    /// With no effects, the step is left out.
    pub fn then(&mut self, step: Step, effects: Effects) {
        let last = self.graph.steps.last().map(|last| last.key().to_owned());
        self.graph.add(&self.lane, step, last, effects);
    }

    pub fn choose(&mut self, topic: &str, value: String) {
        self.choices.push(Choice { topic: topic.into(), value });
    }
}

impl Site {
    /// Changes nothing. Saved credentials in the task must have been opened, and a restore needs its `dump`.
    pub async fn plan(&self, cluster: ClusterRecord, task: InstallationTask, dump: Option<Dump>) -> Result<Planned> {
        let draft = match task {
            InstallationTask::Create { settings, secrets } => {
                let before = self.record_if_any().await?;
                let mut after = Record { settings: *settings, ..before.clone().unwrap_or_default() };
                imply(&mut after, &secrets);
                if before.as_ref().is_some_and(|before| before.settings != after.settings) {
                    let remedy = format!("Choose another name, or change it with {}.", self.command("update"));
                    return Err(self.conflict("It exists already, with other settings.").remedy(remedy));
                }
                self.converge(before, after, &secrets).await
            }
            InstallationTask::Update { settings, secrets } => {
                self.edit(&secrets, |record| record.settings = *settings).await
            }
            InstallationTask::Hibernate => self.edit(&Default::default(), |record| record.hibernating = true).await,
            InstallationTask::Wake => self.edit(&Default::default(), |record| record.hibernating = false).await,
            InstallationTask::RefreshSecrets { secrets } => self.edit(&secrets, |record| record.restarts += 1).await,
            InstallationTask::Job { command, minutes } => self.plan_job(&command, minutes).await,
            InstallationTask::Backup => self.plan_backup().await,
            InstallationTask::Restore { .. } => {
                self.plan_restore(dump.ok_or_else(|| Error::internal("The backup was not looked up."))?).await
            }
            InstallationTask::Delete => self.plan_delete().await,
        };
        let Draft { graph, choices, warnings, left, .. } = draft?;
        let mut planned = Planned::new(cluster, OperationKind::Installation, graph);
        (planned.plan.choices, planned.plan.warnings, planned.plan.left) = (choices, warnings, left);
        Ok(planned)
    }

    async fn edit(&self, given: &InstallationSecrets, change: impl FnOnce(&mut Record)) -> Result<Draft> {
        let before = self.record().await?;
        let mut after = before.clone();
        change(&mut after);
        imply(&mut after, given);
        self.converge(Some(before), after, given).await
    }

    pub(crate) fn draft(&self) -> Draft {
        let (lane, graph) = (self.names.name.clone(), Graph::default());
        let choices = vec![Choice { topic: "Installation".into(), value: lane.clone() }];
        Draft { lane, graph, choices, warnings: Vec::new(), left: Vec::new() }
    }
}
