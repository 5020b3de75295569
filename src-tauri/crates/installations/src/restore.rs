//! Replaces a hibernating installation's database with a dump, by a Job.

use std::time::Duration;

use serde_json::{Value, json};
use slipway_engine::StepContext;
use slipway_model::*;
use tokio::time::sleep;

use crate::{
    Draft, InstallationBackup, InstallationBackupState as State, S3Bucket,
    backups::DEADLINE,
    dump_containers::{DUMP, postgres, rclone, rclone_variables, remote},
    jobs::{Job, ending, new_id},
    secrets::{Contents, DATABASE_URL, contents_of, database_address, libpq_variables},
    site::*,
    surroundings::confined_pod,
    validate::{KEY_RULE, downgrade_warning, is_key},
};

/// A dump, with all that it takes to fetch it.
pub struct Dump {
    bucket: S3Bucket,
    key: String,
    keys: Contents,
    title: String,
    version: Option<String>,
}

impl Site {
    /// One that this installation lists.
    pub async fn listed_dump(&self, id: &str) -> Result<Dump> {
        let Some(backup) = self.backups().await?.into_iter().find(|backup| backup.id == id) else {
            let cause = format!("It has no backup `{id}`.");
            let remedy = format!("{} shows them.", self.command("backups"));
            return Err(Error::new(ErrorCode::NotFound, cause).about(&self.names.name).remedy(remedy));
        };
        if backup.state != State::Succeeded {
            return Err(self.conflict(format!("The backup {id} has not succeeded.")).remedy("Choose one that has."));
        }
        let title = format!("the backup {id} of {} on {}", self.names.name, self.cluster);
        let InstallationBackup { bucket, key, version, .. } = backup;
        Ok(Dump { bucket, key, keys: self.backup_keys().await?, title, version: Some(version) })
    }

    /// Any object in this installation's bucket.
    pub async fn stored_dump(&self, key: &str) -> Result<Dump> {
        let bucket = self.bucket(&self.record().await?.settings)?;
        let key = key.strip_prefix(&bucket.address_of("")).unwrap_or(key);
        if !is_key(key) {
            let cause = format!("`{key}` names no object in the bucket {}.", bucket.name);
            return Err(Error::bad_input(cause).about("key").remedy(KEY_RULE));
        }
        Ok(Dump {
            title: bucket.address_of(key),
            bucket,
            key: key.into(),
            keys: self.backup_keys().await?,
            version: None,
        })
    }

    pub(crate) async fn plan_restore(&self, dump: Dump) -> Result<Draft> {
        let Record { settings, hibernating, .. } = self.record().await?;
        let database = self.database(&settings).await?;
        if !hibernating {
            return Err(self.awake());
        }
        self.refuse_while_restoring().await?;
        let address = database_address(&database, &self.names.namespace);
        self.refuse_if_shared(&address).await?;
        let warning = database.contains_key("PGOPTIONS").then(|| {
            Error::bad_input("A dump holds every schema of its database, and each goes back under its own name.")
                .about("database")
                .remedy("Restore only if no other server uses this database.")
        });
        let (name, store) = (format!("database-restore-{}", new_id()), rclone_variables(&dump.bucket, &dump.keys));
        let download = rclone(&settings, "download", [&remote(&dump.bucket, &dump.key), DUMP], &name, &store);
        let restore = postgres(&settings, "restore", include_str!("scripts/restore.sh"), &name, &database);
        let mut pod = confined_pod("/work", json!([download]), json!([restore]));
        // A restore that is cancelled must not have the time to commit.
        pod["terminationGracePeriodSeconds"] = 1.into();
        let job =
            Job::new(&self.names, &name, "restore", pod, 1, DEADLINE).expiring(settings.helpers.keep_jobs_seconds);
        let job = Job { secret: database.into_iter().chain(store).collect(), ..job };
        let step = self.step("restore", "Restore the database", job, restore_from).deadline(DEADLINE);
        let summary = format!("Replace all that is in the database {address} with {}", dump.title);
        let mut draft = self.draft();
        draft.then(self.stopping(step.expect(Duration::from_secs(30)), name), vec![(Action::Remove, summary)]);
        draft.choose("Afterwards", "It hibernates until you wake it".into());
        draft.warnings.extend(dump.version.and_then(|version| downgrade_warning(&version, &settings.version)));
        draft.warnings.extend(warning);
        Ok(draft)
    }

    async fn refuse_if_shared(&self, address: &str) -> Result<()> {
        let secrets = list(&self.api, &[SECRET], "", &format!("{PART}=secret,{MARK}!={}", self.names.name)).await?;
        let names_it = |secret: &&Value| {
            let variables = contents_of(secret).get(DATABASE_URL).and_then(|url| libpq_variables(url).ok());
            variables.is_some_and(|each| database_address(&each, text(&secret["metadata"]["namespace"])) == address)
        };
        let Some(secret) = secrets.iter().find(names_it) else { return Ok(()) };
        let other = text(&secret["metadata"]["labels"][MARK]);
        Err(self
            .conflict(format!("The installation `{other}` uses the database {address} too, and would lose its data."))
            .remedy(format!("Give this one a database of its own with {}.", self.command("refresh-secrets"))))
    }

    /// A restore outlives the Slipway that began it, and so its lock.
    pub(crate) async fn refuse_while_restoring(&self) -> Result<()> {
        let jobs = self.list(&[JOB], &format!("{PART}=restore")).await?;
        let Some(job) = jobs.iter().find(|job| ending(job).is_none() && !is_going(job)) else { return Ok(()) };
        let cause = format!("The Job {} is restoring its database.", name_of(job));
        Err(Error::new(ErrorCode::Busy, cause).about(&self.names.name).remedy("Wait for its end, or delete that Job."))
    }

    fn awake(&self) -> Error {
        let remedy = format!("First run {}.", self.command("hibernate"));
        self.conflict("It is not hibernating, and its database cannot be replaced under a running server.")
            .remedy(remedy)
    }
}

async fn restore_from(site: Site, job: Job, step: StepContext) -> Result<()> {
    loop {
        if !site.record().await?.hibernating {
            return Err(site.awake());
        }
        let pods = site.list(&[POD], &site.names.server_selector()).await?;
        if pods.iter().all(|pod| matches!(text(&pod["status"]["phase"]), "Succeeded" | "Failed")) {
            return site.run_job(&job, &step).await;
        }
        step.waiting_for("the server's pods to stop");
        sleep(LOOK_AGAIN).await;
    }
}
