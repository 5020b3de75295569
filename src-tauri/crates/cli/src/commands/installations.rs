//! `installation`: Mattermost on a cluster.

use std::process::ExitCode;

use slipway_installations::*;
use slipway_model::{Error, OperationKind, Result};

use super::Cli;
use crate::{
    arguments::{InstallationCommand, InstallationFlags, InstallationName, InstallationSecretFlags, OptionalSetting},
    output::{note, print, print_to_stderr},
    progress::waiting,
    text,
};

const ASKING: &str = "Asking the cluster";

impl Cli {
    pub async fn installation(&self, command: InstallationCommand) -> Result<ExitCode> {
        match command {
            InstallationCommand::List { cluster } => {
                let found =
                    self.asker.call(async || waiting(ASKING, self.app.installations(cluster.clone())).await).await?;
                self.output.result(&found, || text::installations(&cluster, &found))
            }
            InstallationCommand::Show(which) => {
                let found = self.find_installation(&which).await?;
                self.output.result(&found, || text::installation(&found))
            }
            InstallationCommand::Suggest { size } => self.suggest_cluster(size.unwrap_or(offer().defaults.size)).await,
            InstallationCommand::Create(edit) => {
                let settings = Box::new(edited(InstallationSettings::default(), edit.settings)?);
                let task = InstallationTask::Create { settings, secrets: secrets(edit.secrets)? };
                self.plan_or_change(&edit.which, task, edit.plan).await
            }
            InstallationCommand::Update(edit) => {
                let settings = Box::new(edited(self.find_installation(&edit.which).await?.settings, edit.settings)?);
                let task = InstallationTask::Update { settings, secrets: secrets(edit.secrets)? };
                self.plan_or_change(&edit.which, task, edit.plan).await
            }
            InstallationCommand::Hibernate(which) => {
                self.change_installation(&which, InstallationTask::Hibernate).await
            }
            InstallationCommand::Wake(which) => self.change_installation(&which, InstallationTask::Wake).await,
            InstallationCommand::RefreshSecrets { which, secrets: flags } => {
                self.change_installation(&which, InstallationTask::RefreshSecrets { secrets: secrets(*flags)? }).await
            }
            InstallationCommand::Mmctl { which, arguments } => self.exec_in(&which, &mmctl(arguments)).await,
            InstallationCommand::Exec { which, command } => self.exec_in(&which, &command).await,
            InstallationCommand::Job { which, minutes, command } => {
                self.change_and_tell(&which, InstallationTask::Job { command, minutes }, usize::MAX).await
            }
            InstallationCommand::Backup(which) => self.change_and_tell(&which, InstallationTask::Backup, 1).await,
            InstallationCommand::Backups(InstallationName { cluster, name }) => {
                let look = async || waiting(ASKING, self.app.installation_backups(cluster.clone(), name.clone())).await;
                self.listing(&self.asker.call(look).await?, text::installation_backups, "It has no backups.")
            }
            InstallationCommand::Restore { which, backup, from, from_cluster, object } => {
                let listed = InstallationBackupSource::Listed {
                    cluster: from_cluster.unwrap_or_else(|| which.cluster.clone()),
                    installation: from.unwrap_or_else(|| which.name.clone()),
                    id: backup.unwrap_or_default(),
                };
                let from = object.map_or(listed, |key| InstallationBackupSource::Object { key });
                self.change_installation(&which, InstallationTask::Restore { from }).await
            }
            InstallationCommand::Delete(which) => self.change_installation(&which, InstallationTask::Delete).await,
        }
    }

    async fn find_installation(&self, InstallationName { cluster, name }: &InstallationName) -> Result<Installation> {
        self.asker.call(async || waiting(ASKING, self.app.installation(cluster.clone(), name.clone())).await).await
    }

    async fn suggest_cluster(&self, size: String) -> Result<ExitCode> {
        let look = async || waiting("Asking the clusters", self.app.installation_places(size.clone())).await;
        let places =
            self.asker.report(look, |places| places.iter_mut().flat_map(|place| &mut place.problem).collect()).await?;
        self.output.result(&places, || text::installation_places(&size, &places))?;
        Ok(if places.iter().any(|place| place.fits) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    async fn plan_or_change(
        &self,
        which: &InstallationName,
        task: InstallationTask,
        only_plan: bool,
    ) -> Result<ExitCode> {
        if !only_plan {
            return self.change_installation(which, task).await;
        }
        let InstallationName { cluster, name } = which;
        let look =
            async || waiting(ASKING, self.app.plan_installation(cluster.clone(), name.clone(), task.clone())).await;
        let plan = self.asker.call(look).await?;
        self.output.result(&plan, || text::plan(&plan))
    }

    /// A backup harms nothing, so it is not asked about.
    async fn change_installation(&self, which: &InstallationName, task: InstallationTask) -> Result<ExitCode> {
        let is_harmless = matches!(task, InstallationTask::Backup);
        let prepare = async || self.app.prepare_installation(&which.cluster, &which.name, task.clone()).await;
        self.carry_out(prepare, |prepared| !is_harmless && !prepared.plan().changes.is_empty()).await
    }

    /// After a success, prints the last `lines` of the operation's log. A failure shows its log anyway.
    async fn change_and_tell(
        &self,
        which: &InstallationName,
        task: InstallationTask,
        lines: usize,
    ) -> Result<ExitCode> {
        let status = self.change_installation(which, task).await?;
        let operations = self.app.operations(Some(which.cluster.clone())).await?;
        let latest = operations.iter().find(|operation| operation.kind == OperationKind::Installation);
        if let Some(latest) = latest.filter(|_| status == ExitCode::SUCCESS) {
            let log = self.app.logs(latest.id, None, 0).await?;
            let tail = log[log.len().saturating_sub(lines)..].iter().map(|line| text::plain(&line.text) + "\n");
            self.output.preface(&tail.collect::<String>())?;
        }
        Ok(status)
    }

    async fn exec_in(&self, which: &InstallationName, command: &[String]) -> Result<ExitCode> {
        let ran =
            self.asker.call(async || self.app.installation_exec(&which.cluster, &which.name, command).await).await?;
        if self.output.json {
            self.output.result(&ran, String::new)?;
        } else {
            print(&text::plain(&ran.stdout))?;
            print_to_stderr(&text::plain(&ran.stderr));
        }
        Ok(u8::try_from(ran.status).map_or(ExitCode::FAILURE, ExitCode::from))
    }
}

/// The argument is not quoted, as it may be a secret in the wrong place.
fn assignment<'a>(flag: &str, argument: &'a str) -> Result<(&'a str, &'a str)> {
    argument
        .split_once('=')
        .ok_or_else(|| Error::bad_input("It has no `=`.").about(flag).remedy("Put one after the name."))
}

fn edited(mut settings: InstallationSettings, flags: InstallationFlags) -> Result<InstallationSettings> {
    let texts = [
        (&mut settings.domain, flags.domain),
        (&mut settings.version, flags.tag),
        (&mut settings.image, flags.image),
        (&mut settings.size, flags.size),
        (&mut settings.ingress_class, flags.ingress_class),
        (&mut settings.helpers.postgres_image, flags.postgres_image),
        (&mut settings.helpers.rclone_image, flags.rclone_image),
        (&mut settings.helpers.nginx_image, flags.nginx_image),
    ];
    for (setting, given) in texts {
        if let Some(given) = given {
            *setting = given;
        }
    }
    for setting in flags.without {
        match setting {
            OptionalSetting::Licence => settings.licensed = false,
            OptionalSetting::Slo => settings.slo = None,
            OptionalSetting::Backups => settings.backups = None,
            OptionalSetting::Issuer => settings.issuer = None,
            OptionalSetting::TlsSecret => settings.tls_secret = None,
        }
    }
    for name in &flags.unset_env {
        if settings.environment.remove(name).is_none() && !settings.secret_environment.remove(name) {
            note(&format!("{} was not set.", text::plain(name)));
        }
    }
    for argument in &flags.env {
        let (name, value) = assignment("--env", argument)?;
        settings.environment.insert(name.into(), value.into());
    }
    let bucket =
        |flag: &str, url: Option<String>| url.map(|url| S3Bucket::from_url(&url).map_err(|error| error.about(flag)));
    let stores = [
        flags.volume.map(|storage| InstallationFileStore::Volume { storage, shared: false }),
        flags.shared_volume.map(|storage| InstallationFileStore::Volume { storage, shared: true }),
        flags.minio.map(|storage| InstallationFileStore::MinioOperator { storage }),
        bucket("--file-store", flags.file_store).transpose()?.map(|bucket| InstallationFileStore::S3 { bucket }),
    ];
    if let Some(seconds) = flags.keep_jobs {
        settings.helpers.keep_jobs_seconds = seconds.try_into().ok();
    }
    Ok(InstallationSettings {
        issuer: flags.issuer.or(settings.issuer),
        tls_secret: flags.tls_secret.or(settings.tls_secret),
        database: flags.mysql.map_or(settings.database, |storage| InstallationDatabase::MysqlOperator { storage }),
        file_store: stores.into_iter().flatten().next().unwrap_or(settings.file_store),
        backups: bucket("--backups", flags.backups).transpose()?.or(settings.backups),
        network_policies: flags.network_policies.unwrap_or(settings.network_policies),
        slo: flags.slo.or(settings.slo),
        ndots: flags.ndots.unwrap_or(settings.ndots),
        ..settings
    })
}

fn secrets(flags: InstallationSecretFlags) -> Result<Box<InstallationSecrets>> {
    let optional = |flag: &str, argument: Option<String>| argument.map(|argument| source(flag, &argument)).transpose();
    let variable = |argument: &String| {
        let (name, from) = assignment("--secret-env", argument)?;
        Ok((name.to_owned(), source("--secret-env", from)?))
    };
    Ok(Box::new(InstallationSecrets {
        licence: optional("--licence", flags.licence)?,
        database_url: optional("--database-url", flags.database_url)?,
        file_store_keys: optional("--file-store-keys", flags.file_store_keys)?,
        backup_keys: optional("--backup-keys", flags.backup_keys)?,
        environment: flags.secret_env.iter().map(variable).collect::<Result<_>>()?,
    }))
}

/// A file is read here, and once: it may be a pipe, and the plan may be made twice.
fn source(flag: &str, argument: &str) -> Result<SecretSource> {
    match argument.strip_prefix("credential:") {
        Some(name) => Ok(SecretSource::Credential { name: name.into() }),
        None => match (SecretSource::File { path: argument.into() }).read() {
            Ok(text) => Ok(SecretSource::Text { text }),
            Err(error) => Err(error.about(flag)),
        },
    }
}
