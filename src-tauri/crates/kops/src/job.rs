//! What a plan and its steps share, and how they run programs.

use std::{
    env, fs,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use slipway_addons::{Downloads, Printed, Supervisor};
use slipway_backends::{Context, cloud::SingleSite};
use slipway_clouds::aws::{self, ec2::Ec2};
use slipway_cluster::kubeconfig::Program;
use slipway_engine::{MASK, Step, StepContext};
use slipway_model::*;
use tempfile::TempDir;
use tokio::{process::Command, sync::OnceCell, time::timeout};

use crate::{environment, layout::Resolved, programs, store::Store};

/// Steps have deadlines of their own. The first plan downloads Terraform's provider, which is large.
const PLANNING_DEADLINE: Duration = Duration::from_secs(20 * 60);
/// Where Terraform leaves a state that the store would not take.
pub const UNSAVED_STATE: &str = "errored.tfstate";

pub struct Job {
    pub context: Context,
    pub record: ClusterRecord,
    pub resolved: Resolved,
    pub ec2: Arc<Ec2>,
    pub region: String,
    kops: OnceCell<Program>,
    terraform: OnceCell<Program>,
}

/// Runs programs for one step, or for a plan.
#[derive(Clone)]
pub struct Runner {
    pub job: Arc<Job>,
    supervisor: Supervisor,
    step: Option<StepContext>,
    /// They outlive the step's work, since a program that is being stopped still needs its folder.
    folders: Arc<Mutex<Vec<TempDir>>>,
}

pub struct Ran {
    pub succeeded: bool,
    pub output: String,
    pub diagnostics: String,
}

/// Gives the form in which a line of a program's output is logged, if it is.
pub type Logged = fn(&str) -> Option<String>;

impl Job {
    pub fn new(context: &Context, record: ClusterRecord, resolved: Resolved, ec2: Arc<Ec2>, region: &str) -> Arc<Self> {
        let (kops, terraform) = (OnceCell::new(), OnceCell::new());
        Arc::new(Self { context: context.clone(), record, resolved, ec2, region: region.into(), kops, terraform })
    }

    /// For a cluster as it was last approved.
    pub async fn recorded(context: &Context, record: &ClusterRecord) -> Result<(Arc<Self>, SingleSite)> {
        let Some((site, resolved)) = SingleSite::recorded(context, record)?.zip(Resolved::of(record)?) else {
            return Err(slipway_backends::no_api_yet(record));
        };
        let ec2 = aws::account(context.cloud(&site.account).await?)?;
        let job = Self::new(context, record.clone(), resolved, ec2, &site.place.site.region);
        Ok((job, site))
    }

    /// Slipway's name for the cluster, which is also its lane.
    pub fn name(&self) -> &str {
        &self.record.profile.name
    }

    pub fn store(&self) -> Store<'_> {
        Store::new(&self.ec2, &self.resolved)
    }

    pub fn terraform_title(&self) -> &'static str {
        programs::title(self.resolved.program)
    }

    /// Where a state is kept that the store would not take.
    pub fn kept_state(&self) -> PathBuf {
        self.context.store.folder().join(format!("{}.tfstate", self.resolved.name))
    }

    pub fn downloads(&self) -> Downloads {
        Downloads::in_data_folder(self.context.store.folder())
    }

    pub async fn kops(&self) -> Result<&Program> {
        let release = self.record.kubernetes.clone().and_then(|release| Version::try_from(release).ok());
        let (downloads, minor) = (self.downloads(), release.map_or(0, |release| release.minor));
        self.kops.get_or_try_init(|| programs::kops(&downloads, minor)).await
    }

    pub async fn terraform(&self) -> Result<&Program> {
        let downloads = self.downloads();
        self.terraform.get_or_try_init(|| programs::terraform(&downloads, self.resolved.program)).await
    }

    pub fn runner(self: &Arc<Self>) -> Runner {
        Runner { job: self.clone(), supervisor: Supervisor::default(), step: None, folders: Arc::default() }
    }

    /// Each attempt gets a copy of `input`. Stopping the step interrupts its program, and waits for that to end.
    pub fn step<Input, Fut>(
        self: &Arc<Self>,
        lane: &str,
        kind: &str,
        title: impl Into<String>,
        input: Input,
        work: impl Fn(Runner, Input) -> Fut + Send + Sync + 'static,
    ) -> Step
    where
        Input: Clone + Send + Sync + 'static,
        Fut: Future<Output = Result<()>> + Send + 'static,
    {
        let runner = self.runner();
        let stopping = runner.clone();
        let attempt = move |step: StepContext| work(Runner { step: Some(step), ..runner.clone() }, input.clone());
        Step::new(lane, kind, title, attempt).on_stop(move || {
            let runner = stopping.clone();
            async move {
                runner.supervisor.stopped().await;
                // The next plan says where it is. A step that has stopped has no way to fail.
                let _ = runner.keep_unsaved_state();
            }
        })
    }
}

impl Runner {
    pub fn log(&self, text: &str) {
        if let Some(step) = &self.step {
            step.log(text);
        }
    }

    pub fn waiting_for(&self, what: &str) {
        if let Some(step) = &self.step {
            step.waiting_for(what);
        }
    }

    pub fn redact(&self, secret: &Secret) {
        if let Some(step) = &self.step {
            step.redact(secret);
        }
    }

    /// A new one, which only this user can read.
    pub fn folder(&self) -> Result<PathBuf> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("slipway-").tempdir().map_err(|error| unwritable(&env::temp_dir(), &error))?;
        let path = folder.path().to_owned();
        self.folders.lock().unwrap_or_else(PoisonError::into_inner).push(folder);
        Ok(path)
    }

    /// Takes it out of the folders, which go with the step.
    pub fn keep_unsaved_state(&self) -> Result<()> {
        let (folders, kept) = (self.folders.lock().unwrap_or_else(PoisonError::into_inner), self.job.kept_state());
        match folders.iter().rev().map(|folder| folder.path().join(UNSAVED_STATE)).find(|file| file.exists()) {
            Some(file) => fs::copy(file, &kept).map(drop).map_err(|error| unwritable(&kept, &error)),
            None => Ok(()),
        }
    }

    /// It runs in `folder`, and can find no credentials but those that [`Self::run`] gives it.
    pub fn command(&self, program: &Program, folder: &Path) -> Command {
        let mut command = program.command();
        for (name, _) in env::vars_os().filter(|(name, _)| !environment::is_passed_on(&name.to_string_lossy())) {
            command.env_remove(name);
        }
        for file in ["AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "KUBECONFIG"] {
            command.env(file, folder.join("none"));
        }
        if let Some(endpoint) = self.job.ec2.client.endpoint() {
            command.env("AWS_ENDPOINT_URL", endpoint.as_str().trim_end_matches('/'));
        }
        command.current_dir(folder).env("AWS_REGION", &self.job.region).env("AWS_EC2_METADATA_DISABLED", "true");
        command
    }

    pub async fn run(&self, title: &str, mut command: Command, logged: Logged) -> Result<Ran> {
        let keys = self.job.ec2.client.keys().await?;
        command.env("AWS_ACCESS_KEY_ID", keys.access_key_id()).env("AWS_SECRET_ACCESS_KEY", keys.secret_access_key());
        let mut secrets = vec![Secret::new(keys.secret_access_key())];
        if let Some(token) = keys.session_token() {
            command.env("AWS_SESSION_TOKEN", token);
            secrets.push(Secret::new(token));
        }
        // Here and not by the step, because a plan's errors pass through no step.
        let masked =
            |line: String| secrets.iter().fold(line, |line, secret| line.replace(secret.expose(), MASK)) + "\n";
        let (mut output, mut diagnostics) = (String::new(), String::new());
        let running = self.supervisor.run(command, |printed| match printed {
            Printed::Output(line) => {
                let line = masked(line);
                if let Some(text) = logged(line.trim_end()).filter(|text| !text.is_empty()) {
                    self.log(&text);
                }
                output.push_str(&line);
            }
            Printed::Diagnostic(line) => {
                let line = masked(line);
                self.log(line.trim_end());
                diagnostics.push_str(&line);
            }
        });
        let ended = match self.step.is_some() {
            true => running.await,
            false => timeout(PLANNING_DEADLINE, running).await.map_err(|_| {
                let cause = format!("{title} has not finished in {} minutes.", PLANNING_DEADLINE.as_secs() / 60);
                Error::new(ErrorCode::Timeout, cause).remedy("Check this computer's way to AWS and to the internet.")
            })?,
        };
        let status = ended.map_err(|error| Error::new(ErrorCode::Command, format!("{title} did not run: {error}.")))?;
        Ok(Ran { succeeded: status == 0, output, diagnostics })
    }
}

pub fn write(file: &Path, content: &str) -> Result<()> {
    fs::write(file, content).map_err(|error| unwritable(file, &error))
}

pub fn unwritable(path: &Path, error: &std::io::Error) -> Error {
    Error::new(ErrorCode::Storage, format!("It cannot be written: {error}."))
        .about(path.display())
        .remedy("Check its disk and permissions.")
}

pub fn as_it_is(line: &str) -> Option<String> {
    Some(line.into())
}

pub fn never(_: &str) -> Option<String> {
    None
}
