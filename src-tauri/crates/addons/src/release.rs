//! An add-on's Helm release: its state, read from Helm's own Secrets, and what changes it.

use std::{
    fs::{self, File, TryLockError},
    path::Path,
    time::Duration,
};

use serde_json::Value;
use slipway_cluster::{Api, ObjectName};
use slipway_engine::StepContext;
use slipway_model::Result;
use tokio::process::Command;

use crate::{Workshop, documents::read_objects, downloads::unwritable, helm};

/// Helm's own limit holds for each hook, and it has work to do around them.
const GRACE: Duration = Duration::from_secs(180);

#[derive(Clone, Debug, PartialEq)]
pub struct Revision {
    pub number: u32,
    pub status: String,
}

impl Revision {
    /// Helm takes such a release for one that is being changed, and will not touch it.
    pub fn is_pending(&self) -> bool {
        self.status.starts_with("pending") || self.status == "uninstalling"
    }

    pub fn is_deployed(&self) -> bool {
        self.status == "deployed"
    }
}

/// Oldest first.
pub async fn history(api: &Api, namespace: &str, name: &str) -> Result<Vec<Revision>> {
    let secrets = ObjectName::new("v1", "Secret", namespace, "");
    let revision = |labels: &Value| {
        Some(Revision { number: labels["version"].as_str()?.parse().ok()?, status: labels["status"].as_str()?.into() })
    };
    let labels = api.labels_of(&secrets, &format!("owner=helm,name={name}")).await?;
    let mut history: Vec<_> = labels.iter().filter_map(revision).collect();
    history.sort_by_key(|revision| revision.number);
    Ok(history)
}

pub struct Release<'a> {
    workshop: &'a Workshop,
    api: &'a Api,
    step: &'a StepContext,
    name: &'a str,
    namespace: &'a str,
    seconds: u32,
    /// Helm gets it as its output, so one that outlives Slipway holds it, and the next attempt waits instead of racing it.
    lock: File,
}

impl<'a> Release<'a> {
    pub async fn hold(
        workshop: &'a Workshop,
        api: &'a Api,
        step: &'a StepContext,
        (namespace, name): (&'a str, &'a str),
        seconds: u32,
    ) -> Result<Self> {
        let path = workshop.locks.join(format!("{}-{name}", workshop.owner));
        let lock = fs::create_dir_all(&workshop.locks).and_then(|()| File::create(&path));
        let lock = lock.map_err(|error| unwritable(&path, error))?;
        while matches!(lock.try_lock(), Err(TryLockError::WouldBlock)) {
            step.waiting_for("the Helm of an interrupted operation to end");
            tokio::time::sleep(Duration::from_millis(500)).await;
        }
        Ok(Self { workshop, api, step, name, namespace, seconds, lock })
    }

    pub async fn history(&self) -> Result<Vec<Revision>> {
        history(self.api, self.namespace, self.name).await
    }

    /// Makes a release that a crash left pending one that Helm will work on.
    pub async fn recover(&self) -> Result<()> {
        let history = self.history().await?;
        let Some(last) = history.last().filter(|last| last.is_pending()) else { return Ok(()) };
        self.step.log(&format!("Revision {} was left {}.", last.number, last.status));
        match history.iter().rfind(|revision| revision.is_deployed()) {
            _ if last.status == "uninstalling" => self.uninstall().await,
            Some(good) => self.roll_back(good.number).await,
            // Uninstalling could delete volumes. Without its record, the next installation takes over what it made.
            None => {
                let name = format!("sh.helm.release.v1.{}.v{}", self.name, last.number);
                self.api.delete_object(&ObjectName::new("v1", "Secret", self.namespace, &name)).await
            }
        }
    }

    pub async fn upgrade(&self, chart: &Path, values: &Value) -> Result<()> {
        let flags = ["--install", "--reset-values", "--values=-", "--skip-crds", "--hide-notes", "--force-conflicts"];
        let mut command = self.changing("upgrade", &flags).await?;
        command.arg(chart);
        self.run(command, &values.to_string()).await.map(drop)
    }

    pub async fn roll_back(&self, revision: u32) -> Result<()> {
        let mut command = self.changing("rollback", &["--force-conflicts"]).await?;
        command.arg(revision.to_string());
        self.run(command, "").await.map(drop)
    }

    pub async fn uninstall(&self) -> Result<()> {
        // Helm's own `--ignore-not-found` takes any failure to read the release for its absence.
        if !self.history().await?.is_empty() {
            self.run(self.changing("uninstall", &[]).await?, "").await?;
        }
        Ok(())
    }

    /// What its latest revision consists of.
    pub async fn objects(&self) -> Result<Vec<Value>> {
        let command =
            self.workshop.helm().await?.command(&["get", "manifest", "--namespace", self.namespace, self.name]);
        read_objects(self.run(command, "").await?.as_bytes(), "the release")
    }

    async fn changing(&self, verb: &str, flags: &[&str]) -> Result<Command> {
        self.step.log(&format!("helm {verb} {} --namespace {}", self.name, self.namespace));
        let mut command = self.workshop.helm().await?.command(&[verb, "--namespace", self.namespace]);
        command.args(flags).arg(format!("--timeout={}s", self.seconds)).args(["--", self.name]);
        command.stdout(self.lock.try_clone().map_err(|error| unwritable(&self.workshop.locks, error))?);
        Ok(command)
    }

    async fn run(&self, mut command: Command, input: &str) -> Result<String> {
        let environment = self.workshop.door.environment(self.api).await?;
        command.envs(environment.variables());
        helm::run(command, input, Duration::from_secs(u64::from(self.seconds)) * 2 + GRACE).await
    }
}
