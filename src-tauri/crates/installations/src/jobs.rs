//! Runs a Job to its end, and says at once, in its own words, if it has failed.

use std::time::Duration;

use serde_json::{Value, json};
use slipway_cluster::rollout::condition;
use slipway_engine::StepContext;
use slipway_model::{Error, ErrorCode, Result, Secret};
use tokio::time::{Instant, sleep};

use crate::{
    secrets::{Contents, DATABASE_URL, contents_of, encoded, libpq_variables},
    site::*,
};

const LOG_LINES: i64 = 500;
const LINES_IN_ERROR: usize = 5;
/// A slow link takes minutes to pull an image.
const TIME_TO_START: Duration = Duration::from_secs(10 * 60);
/// A Job that Slipway follows stays this long at least, so that its end is seen even through an outage.
const SECONDS_TO_SEE_END: u32 = 10 * 60;

#[derive(Clone)]
pub(crate) struct Job {
    pub object: Value,
    /// For a Secret of the Job's name, which lasts as long as the Job runs.
    pub secret: Contents,
    /// The time to live that it is given once its end has been seen, if that is shorter than its first.
    pub shorter_stay: Option<u32>,
}

/// Sorts by time, and differs between operators.
pub(crate) fn new_id() -> String {
    format!("{}-{:.4}", jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S"), slipway_store::new_id())
}

impl Job {
    /// The cluster enforces the `deadline` too, in case Slipway is closed.
    pub fn new(names: &Names, name: &str, part: &str, mut pod: Value, retries: u32, deadline: Duration) -> Self {
        pod["restartPolicy"] = "Never".into();
        let template = json!({"metadata": {"labels": names.labels(part)}, "spec": pod});
        let spec = json!({"backoffLimit": retries, "activeDeadlineSeconds": deadline.as_secs(), "template": template});
        Self {
            object: names.object(JOB, name, part, json!({"spec": spec})),
            secret: Contents::new(),
            shorter_stay: None,
        }
    }

    pub fn kept_for(mut self, seconds: Option<u32>) -> Self {
        if let Some(seconds) = seconds {
            self.object["spec"]["ttlSecondsAfterFinished"] = seconds.into();
        }
        self
    }

    /// As [`Self::kept_for`], for a Job that has yet to run. It goes in the end even if Slipway is closed.
    pub fn expiring(self, seconds: Option<u32>) -> Self {
        let job = self.kept_for(seconds.map(|seconds| seconds.max(SECONDS_TO_SEE_END)));
        Self { shorter_stay: seconds.filter(|seconds| *seconds < SECONDS_TO_SEE_END), ..job }
    }

    /// The rest, such as a host's name, is needed to understand a failure.
    pub fn credentials(secret: &Contents) -> impl Iterator<Item = &Secret> {
        secret.iter().filter(|(key, _)| key.contains("PASSWORD") || key.contains("KEY")).map(|(_, value)| value)
    }

    pub fn name(&self) -> &str {
        name_of(&self.object)
    }
}

/// `None` while it runs; otherwise whether it succeeded, or Kubernetes' reason why not.
pub(crate) fn ending(job: &Value) -> Option<Result<(), String>> {
    let holding = |kind| condition(job, kind).filter(|condition| condition["status"] == "True");
    let failure =
        holding("Failed").or(holding("FailureTarget")).map(|failure| Err(text(&failure["message"]).to_owned()));
    holding("Complete").map(|_| Ok(())).or(failure)
}

/// The name and the end of each container that has ended, in the order that they ran.
pub(crate) fn ended_containers(pod: &Value) -> Vec<(&str, &Value)> {
    let ends = containers(pod).map(|each| (text(&each["name"]), &each["state"]["terminated"]));
    ends.filter(|(_, end)| !end.is_null()).collect()
}

fn containers(pod: &Value) -> impl Iterator<Item = &Value> {
    items(&pod["status"]["initContainerStatuses"]).chain(items(&pod["status"]["containerStatuses"]))
}

fn newest(pods: &[Value]) -> Option<&Value> {
    pods.iter().max_by_key(|pod| time(&pod["metadata"]["creationTimestamp"]))
}

fn pods_of(job: &str) -> String {
    format!("batch.kubernetes.io/job-name={job}")
}

impl Site {
    /// Safe to repeat: a Job that exists is followed. An error that is not transient is the Job's own.
    pub(crate) async fn run_job(&self, job: &Job, step: &StepContext) -> Result<()> {
        self.hide_secrets(step).await?;
        Job::credentials(&job.secret).for_each(|value| step.redact(value));
        let ended = self.start_and_follow(job, step).await;
        if !ended.as_ref().is_err_and(|error| error.transient) {
            self.api.delete_object(&self.names.name_in(SECRET, job.name())).await?;
            // Last, and never a failure: another attempt would run a Job that has gone a second time.
            let _ = self.shorten_stay(job).await;
        }
        ended
    }

    async fn shorten_stay(&self, job: &Job) -> Result<()> {
        if job.shorter_stay.is_some()
            && let Some(live) = self.get(JOB, job.name()).await?
        {
            let mut object = job.clone().kept_for(job.shorter_stay).object;
            // With this, the API refuses to make the Job anew if it has just been deleted.
            object["metadata"]["uid"] = live["metadata"]["uid"].clone();
            self.put(&object).await?;
        }
        Ok(())
    }

    async fn start_and_follow(&self, job: &Job, step: &StepContext) -> Result<()> {
        let name = job.name();
        let started = self.put(&job.object).await?;
        if !job.secret.is_empty() {
            // It comes second, so that it has an owner to go with even if Slipway is closed. The pod waits for it.
            let mut secret =
                self.names.object(SECRET, name, part_of(&job.object), json!({"data": encoded(&job.secret)}));
            let owner = json!({"apiVersion": JOB.0, "kind": JOB.1, "name": name, "uid": started["metadata"]["uid"]});
            secret["metadata"]["ownerReferences"] = json!([owner]);
            self.put(&secret).await?;
        }
        step.log(&format!("Started the Job {name}."));
        let failed = |cause: String| Error::new(ErrorCode::Command, cause).about(format!("Job {name}"));
        let mut last_ran = Instant::now();
        loop {
            let Some(live) = self.get(JOB, name).await? else {
                return Err(failed("It was deleted before its end was seen.".into()).remedy("Check what it did."));
            };
            if let Some(ending) = ending(&live) {
                let said = self.copy_logs(name, step).await?;
                let explain =
                    |why: String| failed(said.unwrap_or(format!("{why}."))).remedy("Mend that, and ask again.");
                return ending.map_err(explain);
            }
            let pods = self.list(&[POD], &pods_of(name)).await?;
            let runs =
                newest(&pods).is_some_and(|pod| containers(pod).any(|each| each["state"]["running"].is_object()));
            if runs {
                last_ran = Instant::now();
                step.waiting_for("the Job to finish");
            } else if let Some(hindrance) =
                self.api.hindrance_among(&self.names.name_in(JOB, name), &live, pods).await?
            {
                if hindrance.is_hopeless || last_ran.elapsed() > TIME_TO_START {
                    self.stop_job(name).await;
                    return Err(failed(format!("It cannot start: {}.", hindrance.why))
                        .remedy("Check that the nodes can pull its image, and have room for it."));
                }
                step.waiting_for(&hindrance.why);
            }
            sleep(LOOK_AGAIN).await;
        }
    }

    /// Its pods and its Secret go with it. If this fails, the Job's own deadline ends it.
    pub(crate) async fn stop_job(&self, name: &str) {
        let _ = self.api.delete_object(&self.names.name_in(JOB, name)).await;
    }

    /// Null if the Job has none.
    pub(crate) async fn newest_pod(&self, job: &str) -> Result<Value> {
        let pods = self.list(&[POD], &pods_of(job)).await?;
        Ok(newest(&pods).cloned().unwrap_or_default())
    }

    /// Returns what the container that failed said last, if one did.
    async fn copy_logs(&self, job: &str, step: &StepContext) -> Result<Option<String>> {
        let (pod, mut said) = (self.newest_pod(job).await?, None);
        for (container, end) in ended_containers(&pod) {
            let log = self.api.log_tail(&self.names.namespace, name_of(&pod), container, LOG_LINES).await;
            let log = log.unwrap_or_else(|error| format!("The log cannot be read. {}", error.cause));
            let lines: Vec<&str> = log.lines().collect();
            lines.iter().for_each(|line| step.log(line));
            if end["exitCode"] != 0 {
                let last = lines[lines.len().saturating_sub(LINES_IN_ERROR)..].join("\n");
                let words = if last.is_empty() { text(&end["message"]) } else { &last };
                let how = format!("`{container}` ended with status {} ({})", end["exitCode"], text(&end["reason"]));
                said = Some(if words.is_empty() { format!("{how}.") } else { format!("{how}:\n{words}") });
            }
        }
        Ok(said)
    }

    /// What a pod prints goes into the journal, and may quote the installation's secrets.
    pub(crate) async fn hide_secrets(&self, step: &StepContext) -> Result<()> {
        for secret in self.list(&[SECRET], STANDING).await? {
            for (key, value) in contents_of(&secret) {
                step.redact(&value);
                let parts = libpq_variables(&value).ok().filter(|_| key == DATABASE_URL).unwrap_or_default();
                parts.get("PGPASSWORD").into_iter().for_each(|password| step.redact(password));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_cannot_go_before_its_end_is_seen() {
        let stays = |seconds: Option<u32>| {
            let job =
                Job { object: json!({"spec": {}}), secret: Contents::new(), shorter_stay: None }.expiring(seconds);
            (job.object["spec"]["ttlSecondsAfterFinished"].as_u64(), job.shorter_stay)
        };
        assert_eq!(stays(Some(0)), (Some(600), Some(0)));
        assert_eq!(stays(Some(3600)), (Some(3600), None));
        assert_eq!(stays(None), (None, None));
    }
}
