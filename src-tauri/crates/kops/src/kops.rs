//! kOps's commands.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::Value;
use slipway_model::*;
use tokio::process::Command;

use crate::{
    job::{Logged, Runner, as_it_is, never, write},
    layout::Layout,
    reports::{self, Tagged},
    spec,
};

const TITLE: &str = "kOps";
/// Of the objects in a temporary registry. kOps would stamp them with the time, which is part of a file that Terraform
/// manages, so that no plan would ever be empty.
const RENDERED_AT: &str = "2020-01-01T00:00:00Z";
const CREDENTIAL_LIFE: &str = "8760h";
/// kOps would ask registries for each image's digest, and go on without it if one does not answer. Some are built into
/// the machines, so every such outage would replace them all. It would also run the user's Docker credential helpers.
const NO_DIGESTS: &str = "-ImageDigest";
/// kOps insists on S3's dual-stack addresses, which AWS's SDK cannot square with another endpoint.
const NO_OTHER_ENDPOINT: &str = "dual-stack in combination with a custom endpoint";

pub struct Kops<'a> {
    runner: &'a Runner,
    folder: PathBuf,
    /// Where it reads and writes the Cluster and its InstanceGroups.
    registry: String,
}

impl<'a> Kops<'a> {
    /// On the cluster's state store.
    pub fn new(runner: &'a Runner) -> Result<Self> {
        Ok(Self { runner, folder: runner.folder()?, registry: runner.job.resolved.store.url() })
    }

    /// Has kOps write Terraform's files for the layout, and returns their folder.
    ///
    /// The objects go into a registry on this computer, so that a plan leaves the state store as it is. The keys are
    /// the store's, and kOps makes those that are missing. A `sketch` is for a cluster that has none yet: it gets
    /// throwaway keys, lacks the store's files, and must never be applied.
    pub async fn render(runner: &'a Runner, layout: &Layout, sketch: bool) -> Result<PathBuf> {
        let (folder, out) = (runner.folder()?, runner.folder()?);
        let registry = format!("file://{}", folder.join("registry").display());
        let store = if sketch { registry.clone() } else { layout.resolved.store.url() };
        let kops = Self { runner, folder, registry };
        let mut objects = spec::objects(layout, &store);
        for object in &mut objects {
            object["metadata"]["creationTimestamp"] = RENDERED_AT.into();
        }
        kops.replace(&objects).await?;
        let mut command = kops.about_cluster(&["update", "cluster", "--target=terraform"]).await?;
        command.arg("--create-kube-config=false").arg(format!("--out={}", out.display()));
        let features = if sketch { format!("{NO_DIGESTS},-TerraformManagedFiles") } else { NO_DIGESTS.into() };
        command.env("KOPS_FEATURE_FLAGS", features);
        kops.run(command, as_it_is).await?;
        Ok(out)
    }

    /// Creates those that are missing.
    pub async fn replace(&self, objects: &[Value]) -> Result<()> {
        let file = self.folder.join("objects.yaml");
        write(&file, &objects.iter().map(Value::to_string).collect::<Vec<_>>().join("\n---\n"))?;
        let mut command = self.command(&["replace", "--force"]).await?;
        command.arg(format!("--filename={}", file.display()));
        self.run(command, as_it_is).await.map(drop)
    }

    /// The instance groups that have machines to replace. Without the API, it goes by their launch templates alone.
    pub async fn outdated_groups(&self, has_api: bool) -> Result<Vec<String>> {
        let mut command = self.about_cluster(&["rolling-update", "cluster"]).await?;
        command.args((!has_api).then_some("--cloudonly"));
        Ok(reports::outdated_groups(&self.run(command, as_it_is).await?))
    }

    /// Replaces the group's outdated machines. Without the API, it neither drains nor validates.
    pub async fn roll(&self, group: &str, has_api: bool) -> Result<()> {
        let drain = self.runner.job.record.profile.drain.clone().unwrap_or_default();
        let mut command = self.about_cluster(&["rolling-update", "cluster", "--yes"]).await?;
        command
            .arg(format!("--instance-group={group}"))
            .arg(format!("--drain-timeout={}s", drain.timeout().as_secs()))
            .arg(format!("--fail-on-drain-error={}", drain.force != Some(true)))
            .args((!has_api).then_some("--cloudonly"));
        let remedy =
            "Mend that and resume; the machines that were replaced stay. `drain.force` passes over stuck pods.";
        self.run(command, as_it_is).await.map(drop).map_err(|error| error.remedy(remedy))
    }

    /// `None` once it is valid. With `groups`, only what is wrong with those counts.
    pub async fn why_not_valid(&self, groups: Option<&[String]>) -> Result<Option<String>> {
        let command = self.about_cluster(&["validate", "cluster", "--output=json"]).await?;
        let ran = self.runner.run(TITLE, command, never).await?;
        let failures = reports::validation_failures(&ran.output, groups);
        Ok(match failures.as_deref().unwrap_or_default() {
            [] if ran.succeeded || failures.is_some() && groups.is_some() => None,
            [] => Some(reports::last_words(&ran.diagnostics)),
            [only] => Some(only.clone()),
            [first, others @ ..] => Some(format!("{first}, and {} more", others.len())),
        })
    }

    /// The `cluster` of a kubeconfig. Without `--admin`, the file that kOps writes holds no secret.
    pub async fn endpoint(&self) -> Result<Value> {
        let file = self.folder.join("kubeconfig");
        let mut command = self.about_cluster(&["export", "kubeconfig"]).await?;
        command.arg(format!("--kubeconfig={}", file.display()));
        self.run(command, never).await?;
        let written = fs::read_to_string(&file).ok().and_then(|text| serde_saphyr::from_str::<Value>(&text).ok());
        written.map(|written| written["clusters"][0]["cluster"].clone()).ok_or_else(|| unexpected("a kubeconfig"))
    }

    /// An administrator's certificate and key, as PEM. Unlike an export, this command prints them.
    pub async fn credential(&self) -> Result<(String, Secret)> {
        let mut command = self.command(&["helpers", "kubectl-auth"]).await?;
        command
            .arg(format!("--cluster={}", self.runner.job.resolved.name))
            .arg(format!("--lifetime={CREDENTIAL_LIFE}"));
        // It caches the key below the home folder, and goes on with a warning if that is a file.
        let home = self.folder.join("no-home");
        write(&home, "")?;
        without_home(&mut command, &home);
        let printed: Value = serde_json::from_str(&self.run(command, never).await?).unwrap_or_default();
        let part = |name: &str| printed["status"][name].as_str().ok_or_else(|| unexpected("a credential"));
        Ok((part("clientCertificateData")?.into(), Secret::new(part("clientKeyData")?)))
    }

    pub async fn delete_group(&self, group: &str) -> Result<()> {
        let mut command = self.about_cluster(&["delete", "instancegroup", "--yes"]).await?;
        command.arg("--").arg(group);
        self.run(command, as_it_is).await.map(drop)
    }

    /// What [`Self::delete_cluster`] would delete.
    pub async fn tagged_resources(&self) -> Result<Vec<Tagged>> {
        let command = self.about_cluster(&["delete", "cluster"]).await?;
        reports::tagged_resources(&self.run(command, as_it_is).await?).ok_or_else(|| unexpected("a list of resources"))
    }

    /// Deletes its files in the state store, and `with_resources` all that has its tag, volume claims' disks too.
    pub async fn delete_cluster(&self, with_resources: bool) -> Result<()> {
        let mut command = self.about_cluster(&["delete", "cluster", "--yes"]).await?;
        command.args((!with_resources).then_some("--unregister"));
        self.run(command, as_it_is).await.map(drop)
    }

    async fn about_cluster(&self, arguments: &[&str]) -> Result<Command> {
        let mut command = self.command(arguments).await?;
        command.arg(format!("--name={}", self.runner.job.resolved.name));
        Ok(command)
    }

    async fn command(&self, arguments: &[&str]) -> Result<Command> {
        let mut command = self.runner.command(self.runner.job.kops().await?, &self.folder);
        command.env("KOPS_STATE_STORE", &self.registry).args(arguments);
        Ok(command)
    }

    async fn run(&self, command: Command, logged: Logged) -> Result<String> {
        let ran = self.runner.run(TITLE, command, logged).await?;
        if ran.succeeded {
            return Ok(ran.output);
        }
        let said = reports::last_words(&ran.diagnostics);
        let remedy = match said.contains(NO_OTHER_ENDPOINT) {
            true => "kOps reaches S3 only at AWS's own addresses. Use an account that was added without --endpoint.",
            false => "Mend that in the profile or the account, and try again.",
        };
        Err(Error::new(ErrorCode::Command, format!("kOps says: {said}.")).remedy(remedy))
    }
}

fn without_home(command: &mut Command, stand_in: &Path) {
    command.env("HOME", stand_in).env("USERPROFILE", stand_in).env_remove("HOMEDRIVE").env_remove("HOMEPATH");
}

fn unexpected(wanted: &str) -> Error {
    Error::new(ErrorCode::Command, format!("kOps's answer is not {wanted}."))
        .remedy("Take this kOps off PATH, so that Slipway downloads the release that it knows.")
}
