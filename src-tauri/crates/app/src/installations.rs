//! Mattermost installations: connects to the cluster and opens saved credentials. Their crate does the rest.

use futures::future::join_all;
use slipway_backends::Planned;
use slipway_installations::*;
use slipway_model::*;
use slipway_ssh::{Keychain, Login};

use crate::{
    App,
    credentials::StoredKeychain,
    prepared::{Prepared, Request},
};

impl App {
    pub async fn installation_offer(&self) -> Result<InstallationOffer> {
        Ok(offer())
    }

    pub async fn installation_problems(
        &self,
        installation: String,
        settings: InstallationSettings,
    ) -> Result<Vec<Error>> {
        Ok(problems(&installation, &settings))
    }

    pub async fn installation_places(&self, size: String) -> Result<Vec<InstallationPlace>> {
        let needed = requests_of(&size)?;
        let names = self.store().clusters()?.into_iter().map(|record| record.profile.name);
        let asked: Vec<_> = names.map(|name| self.installation_place(name, needed)).collect();
        let mut places = join_all(asked).await;
        rank(&mut places, needed);
        Ok(places)
    }

    async fn installation_place(&self, name: String, needed: Resources) -> InstallationPlace {
        let api = self.connect(&name).await;
        place(name, api, needed).await
    }

    pub async fn installations(&self, name: String) -> Result<Installations> {
        installations(&self.connect(&name).await?, &name).await
    }

    pub async fn installation(&self, name: String, installation: String) -> Result<Installation> {
        self.installation_site(&name, &installation).await?.installation().await
    }

    pub async fn installation_backups(&self, name: String, installation: String) -> Result<Vec<InstallationBackup>> {
        self.installation_site(&name, &installation).await?.backups().await
    }

    pub async fn plan_installation(&self, name: String, installation: String, task: InstallationTask) -> Result<Plan> {
        Ok(self.planned_installation(&name, &installation, task).await?.plan)
    }

    pub async fn prepare_installation(
        &self,
        name: &str,
        installation: &str,
        task: InstallationTask,
    ) -> Result<Prepared> {
        self.record(name)?;
        let lock = self.lock(name).await?;
        Ok(Prepared::new(self, lock, self.planned_installation(name, installation, task).await?, Request::default()))
    }

    pub async fn start_installation(
        &self,
        name: String,
        installation: String,
        task: InstallationTask,
        approved: Vec<Change>,
    ) -> Result<Option<OperationId>> {
        let prepared = self.prepare_installation(&name, &installation, task).await?;
        prepared.start_if(&approved, |action| action != Action::Wait).await
    }

    pub async fn installation_mmctl(&self, name: String, installation: String, line: String) -> Result<CommandOutput> {
        let words = shlex::split(&line).ok_or_else(|| Error::bad_input("A quote is not closed."))?;
        let typed_the_program = words.first().is_some_and(|word| word == "mmctl");
        self.installation_exec(&name, &installation, &mmctl(words.into_iter().skip(typed_the_program.into()))).await
    }

    /// An error means that it could not be run. Its own failure is the output's status.
    pub async fn installation_exec(&self, name: &str, installation: &str, command: &[String]) -> Result<CommandOutput> {
        self.installation_site(name, installation).await?.exec(command).await
    }

    async fn installation_site(&self, name: &str, installation: &str) -> Result<Site> {
        Site::new(self.connect(name).await?, name, installation)
    }

    async fn planned_installation(
        &self,
        name: &str,
        installation: &str,
        mut task: InstallationTask,
    ) -> Result<Planned> {
        let (record, _) = self.record(name)?;
        self.last_unless_deleting(&record)?;
        for source in task.secret_sources() {
            if let SecretSource::Credential { name } = source {
                *source = SecretSource::Text { text: self.saved_password(name).await? };
            }
        }
        let site = self.installation_site(name, installation).await?;
        let dump = match &task {
            InstallationTask::Restore { from: InstallationBackupSource::Listed { cluster, installation, id } } => {
                Some(self.installation_site(cluster, installation).await?.listed_dump(id).await?)
            }
            InstallationTask::Restore { from: InstallationBackupSource::Object { key } } => {
                Some(site.stored_dump(key).await?)
            }
            _ => None,
        };
        site.plan(record, task, dump).await
    }

    async fn saved_password(&self, name: &str) -> Result<Secret> {
        let keychain = StoredKeychain { store: self.store().clone(), secrets: self.context.secrets.clone() };
        match keychain.credential(name).await? {
            Login::Password(password) => Ok(password),
            _ => Err(Error::bad_input("That credential is an SSH key.").about(name).remedy("Choose a saved password.")),
        }
    }
}
