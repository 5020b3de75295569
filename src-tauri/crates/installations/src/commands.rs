//! Runs a program where the server runs: in one of its pods, or in a Job that is a copy of one.

use std::time::Duration;

use serde_json::{Value, json};
use slipway_cluster::rollout::condition;
use slipway_engine::StepContext;
use slipway_model::{Action, CommandOutput, Error, Result, shell_word};

use crate::{
    Draft,
    jobs::{Job, new_id},
    site::*,
};

const CONTAINER: &str = "mattermost";
const EXEC_DEADLINE: Duration = Duration::from_secs(10 * 60);
const MOST_MINUTES: u32 = 7 * 24 * 60;

/// mmctl with these arguments. The local mode needs no account.
pub fn mmctl(arguments: impl IntoIterator<Item = String>) -> Vec<String> {
    ["/mattermost/bin/mmctl", "--local"].map(String::from).into_iter().chain(arguments).collect()
}

fn check(command: &[String]) -> Result<()> {
    match command.first() {
        Some(program) if !program.is_empty() => Ok(()),
        _ => Err(Error::bad_input("There is no program to run.")
            .about("command")
            .remedy("Give one, with its arguments.")),
    }
}

impl Site {
    /// An error means that it could not be run. Its own failure is the output's status.
    pub async fn exec(&self, command: &[String]) -> Result<CommandOutput> {
        check(command)?;
        if self.record().await?.hibernating {
            let remedy = format!("Wake it with {}, or run a Job.", self.command("wake"));
            return Err(self.conflict("It is hibernating, so it has no pod to run that in.").remedy(remedy));
        }
        let pods = self.list(&[POD], &self.names.server_selector()).await?;
        let is_ready = |pod: &Value| condition(pod, "Ready").is_some_and(|ready| ready["status"] == "True");
        let running = pods.iter().filter(|pod| pod["status"]["phase"] == "Running" && !is_going(pod));
        let Some(pod) = running.min_by_key(|pod| !is_ready(pod)) else {
            let remedy = format!("{} says why.", self.command("show"));
            return Err(self.conflict("None of its pods is running.").remedy(remedy));
        };
        self.api.exec(&self.names.namespace, name_of(pod), CONTAINER, command, EXEC_DEADLINE).await
    }

    pub(crate) async fn plan_job(&self, command: &[String], minutes: u32) -> Result<Draft> {
        check(command)?;
        if !(1..=MOST_MINUTES).contains(&minutes) {
            let remedy = format!("Give 1 to {MOST_MINUTES}.");
            return Err(Error::bad_input(format!("A Job cannot have {minutes} minutes."))
                .about("minutes")
                .remedy(remedy));
        }
        let keep = self.record().await?.settings.helpers.keep_jobs_seconds;
        self.refuse_while_restoring().await?;
        let deployment = self.get(DEPLOYMENT, &self.names.namespace).await?.unwrap_or_default();
        let pod = copy_of(&deployment, command).ok_or_else(|| {
            let remedy = format!("{} says why.", self.command("show"));
            self.conflict("The operator has not made its Deployment yet.").remedy(remedy)
        })?;
        let (name, deadline) = (format!("command-{}", new_id()), Duration::from_secs(u64::from(minutes) * 60));
        // The Job's own deadline comes first, so that its log is still read.
        let job = Job::new(&self.names, &name, "command", pod, 0, deadline).expiring(keep);
        let step = self.step("job", "Run the Job", job, run).deadline(deadline + Duration::from_secs(60));
        let line: Vec<String> = command.iter().map(|word| shell_word(word)).collect();
        let mut draft = self.draft();
        draft.then(
            self.stopping(step, name),
            vec![(Action::Change, format!("Run in a copy of the server's pod: {}", line.join(" ")))],
        );
        draft.choose("Time allowed", format!("{minutes} min"));
        Ok(draft)
    }

    /// Cancelling the step ends the Job.
    pub(crate) fn stopping(&self, step: slipway_engine::Step, job: String) -> slipway_engine::Step {
        let site = self.clone();
        step.on_stop(move || {
            let (site, job) = (site.clone(), job.clone());
            async move { site.stop_job(&job).await }
        })
    }
}

/// The server's container alone, as a sidecar would never end, and without the labels that would bring it requests.
fn copy_of(deployment: &Value, command: &[String]) -> Option<Value> {
    let mut pod = deployment["spec"]["template"]["spec"].clone();
    let mut container = items(&pod["containers"]).find(|each| each["name"] == CONTAINER)?.as_object()?.clone();
    for key in ["args", "ports", "livenessProbe", "readinessProbe", "startupProbe"] {
        container.remove(key);
    }
    container.insert("command".into(), command.iter().map(|word| literal(word)).collect());
    pod["containers"] = json!([container]);
    Some(pod)
}

async fn run(site: Site, job: Job, step: StepContext) -> Result<()> {
    site.run_job(&job, &step).await?;
    site.stop_job(job.name()).await;
    Ok(())
}
