//! The commands of OpenTofu, or of Terraform, in a folder that lasts for one step or one plan.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::json;
use slipway_model::*;

use crate::{
    job::{Job, Logged, Runner, UNSAVED_STATE, as_it_is, never, unwritable, write},
    kops::Kops,
    layout::Layout,
    reports::{self, ResourceChange},
};

/// kOps allows any from 5.0 on, and a plan and its apply must agree.
const PROVIDER: &str = "6.46.0";
const PLAN_FILE: &str = "slipway.tfplan";

pub struct Terraform<'a> {
    runner: &'a Runner,
    folder: PathBuf,
    /// What the state has.
    pub addresses: Vec<String>,
}

impl<'a> Terraform<'a> {
    /// With kOps's files for the layout, and the cluster's state.
    pub async fn rendered(runner: &'a Runner, layout: &Layout) -> Result<Self> {
        let folder = Kops::render(runner, layout, false).await?;
        Self::open(runner, folder, true).await?.checked().await
    }

    /// With the files of a cluster that has no state yet. It is only to be planned.
    pub async fn sketched(runner: &'a Runner, layout: &Layout) -> Result<Self> {
        let folder = Kops::render(runner, layout, true).await?;
        Self::open(runner, folder, false).await
    }

    /// With the state and no resources, so that its plan destroys all. It needs no kOps.
    pub async fn bare(runner: &'a Runner) -> Result<Self> {
        let (folder, job) = (runner.folder()?, &runner.job);
        let providers = json!([{"region": job.region}, {"alias": "files", "region": job.resolved.store.region}]);
        write(&folder.join("providers.tf.json"), &json!({"provider": {"aws": providers}}).to_string())?;
        Self::open(runner, folder, true).await?.checked().await
    }

    async fn open(runner: &'a Runner, folder: PathBuf, has_state: bool) -> Result<Self> {
        let (resolved, has_endpoint) = (&runner.job.resolved, runner.job.ec2.client.endpoint().is_some());
        let mut settings = json!({"required_providers": {"aws": {"source": "hashicorp/aws", "version": PROVIDER}}});
        if has_state {
            settings["backend"] = json!({"s3": {
                "bucket": resolved.store.bucket,
                "key": resolved.state_key(),
                "region": resolved.store.region,
                "use_lockfile": true,
                "use_path_style": has_endpoint,
            }});
        }
        write(&folder.join("slipway_override.tf.json"), &json!({"terraform": settings}).to_string())?;
        let terraform = Self { runner, folder, addresses: Vec::new() };
        terraform.run(&["init", "-input=false", "-no-color"], &[], as_it_is).await?;
        Ok(terraform)
    }

    async fn checked(self) -> Result<Self> {
        ensure_saved(&self.runner.job).await?;
        let (state, resolved) = (self.run(&["state", "pull"], &[], never).await?, &self.runner.job.resolved);
        let place = format!("s3://{}/{}", resolved.store.bucket, resolved.state_key());
        let addresses = reports::addresses_in_state(&state, &resolved.name).map_err(|error| error.about(place))?;
        Ok(Self { addresses, ..self })
    }

    /// It writes nothing to the store.
    pub async fn preview(&self) -> Result<Vec<ResourceChange>> {
        self.plan(Vec::new()).await
    }

    /// Plans again, and applies that plan unless it destroys more than `approved`. With `targets`, only for those.
    pub async fn apply(&self, targets: &[String], approved: &[String]) -> Result<()> {
        let mut options: Vec<_> = targets.iter().map(|target| format!("-target={target}")).collect();
        options.push(format!("-out={PLAN_FILE}"));
        let changes = self.plan(options).await?;
        if let Some(new) = changes.iter().find(|change| change.is_removal() && !approved.contains(&change.address)) {
            let cause = format!("The plan now has a change that was not approved: {}.", new.summary());
            let remedy = "Nothing was applied. Resume, which plans again and asks.";
            return Err(Error::new(ErrorCode::PlanChanged, cause).about(&new.address).remedy(remedy));
        }
        if changes.is_empty() {
            return Ok(());
        }
        let applied = self.run(&["apply", "-input=false", "-json", PLAN_FILE], &[], reports::terraform_line).await;
        let unsaved = self.folder.join(UNSAVED_STATE);
        if unsaved.exists() {
            self.save_state(&unsaved).await?;
        }
        applied.map(drop)
    }

    pub async fn unlock(&self, id: &str) -> Result<()> {
        self.run(&["force-unlock", "-force", "-no-color", "--", id], &[], as_it_is).await.map(drop)
    }

    /// Without the lock, which a plan that had to be killed would leave behind. Applying takes it, and refuses a plan
    /// whose state has changed since.
    async fn plan(&self, options: Vec<String>) -> Result<Vec<ResourceChange>> {
        let printed =
            self.run(&["plan", "-input=false", "-lock=false", "-json"], &options, reports::terraform_line).await?;
        reports::planned_changes(&printed).ok_or_else(|| {
            Error::new(ErrorCode::Command, format!("{}'s plan cannot be read.", self.runner.job.terraform_title()))
                .remedy("Try another release of it.")
        })
    }

    /// Temporary keys may have run out under it. This call gets new ones, and the lock is still that run's.
    async fn save_state(&self, unsaved: &Path) -> Result<()> {
        if self.run(&["state", "push", "-lock=false", UNSAVED_STATE], &[], as_it_is).await.is_ok() {
            self.runner.log("The state was saved at the second attempt.");
            return fs::remove_file(unsaved).map_err(|error| unwritable(unsaved, &error));
        }
        self.runner.keep_unsaved_state()?;
        Err(not_saved(&self.runner.job))
    }

    async fn run(&self, arguments: &[&str], options: &[String], logged: Logged) -> Result<String> {
        let (job, title) = (&self.runner.job, self.runner.job.terraform_title());
        let cache = std::path::absolute(job.downloads().folder.join("providers")).map_err(Error::internal)?;
        fs::create_dir_all(&cache).map_err(|error| unwritable(&cache, &error))?;
        let mut command = self.runner.command(job.terraform().await?, &self.folder);
        command.args(arguments).args(options).env("TF_IN_AUTOMATION", "1").env("CHECKPOINT_DISABLE", "1");
        // Each folder is new and has no lock file, without which the provider would be downloaded every time.
        command.env("TF_PLUGIN_CACHE_DIR", cache).env("TF_PLUGIN_CACHE_MAY_BREAK_DEPENDENCY_LOCK_FILE", "1");
        let ran = self.runner.run(title, command, logged).await?;
        if ran.succeeded {
            return Ok(ran.output);
        }
        let said = reports::terraform_failure(&ran.output, &ran.diagnostics);
        if said.contains("Error acquiring the state lock") {
            job.store().ensure_unlocked(job.name()).await?;
        }
        Err(Error::new(ErrorCode::Command, format!("{title} says: {said}."))
            .remedy("Mend that, and try again. What it has made is in its state, and stays."))
    }
}

/// With the store's older state, Terraform would make again, or never destroy, what only the kept one has.
async fn ensure_saved(job: &Job) -> Result<()> {
    let kept = job.kept_state();
    if !kept.exists() {
        return Ok(());
    }
    let stored = job.store().bucket.read(&job.resolved.state_key()).await?;
    if stored.is_none() || stored != fs::read(&kept).ok() {
        return Err(not_saved(job));
    }
    fs::remove_file(&kept).map_err(|error| unwritable(&kept, &error))
}

fn not_saved(job: &Job) -> Error {
    let (bucket, key) = (&job.resolved.store.bucket, job.resolved.state_key());
    Error::new(ErrorCode::Conflict, "Terraform has changed the account, and could not save its state in S3.")
        .about(job.kept_state().display())
        .remedy(format!("Copy this file to s3://{bucket}/{key}, or delete it if that one is newer. Then try again."))
}
