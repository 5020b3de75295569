//! Dumps the database into a bucket and back, with Jobs. A ConfigMap in the installation's namespace records each backup.

use std::time::Duration;

use serde_json::{Value, json};
use slipway_engine::StepContext;
use slipway_model::*;
use slipway_store::now;
use tokio::time::sleep;

use crate::{
    Draft, InstallationBackup, InstallationBackupState as State, InstallationDatabase, InstallationSettings, S3Bucket,
    jobs::{Job, ended_containers, ending, new_id},
    render::{BACKUP_STORE, DATABASE},
    secrets::{ACCESS_KEY, Contents, DATABASE_URL, SECRET_KEY, contents_of, database_address, libpq_variables},
    site::*,
    surroundings::confined_pod,
    validate::{KEY_RULE, downgrade_warning, is_key},
};

const DEADLINE: Duration = Duration::from_secs(12 * 60 * 60);
/// A record comes before its Job.
const TIME_TO_START: Millis = 2 * 60 * 1000;
const DUMP: &str = "/work/dump";

/// A dump, with all that it takes to fetch it.
pub struct Dump {
    bucket: S3Bucket,
    key: String,
    keys: Contents,
    title: String,
    version: Option<String>,
}

fn job_of(backup: &InstallationBackup) -> String {
    format!("database-backup-{}", backup.id)
}

impl Site {
    /// The newest first.
    pub async fn backups(&self) -> Result<Vec<InstallationBackup>> {
        self.namespace().await?.ok_or_else(|| self.absent())?;
        let mut all = Vec::new();
        for backup in self.recorded_backups().await? {
            all.push(self.brought_up_to_date(backup).await?);
        }
        Ok(all)
    }

    async fn recorded_backups(&self) -> Result<Vec<InstallationBackup>> {
        let records = self.list(&[CONFIG_MAP], &format!("{PART}=backup")).await?;
        let mut all: Vec<InstallationBackup> =
            records.iter().filter_map(|each| serde_json::from_str(text(&each["data"]["backup"])).ok()).collect();
        all.sort_by_key(|backup| std::cmp::Reverse(backup.started_at));
        Ok(all)
    }

    async fn write_backup(&self, backup: &InstallationBackup) -> Result<()> {
        let body = json!({"data": {"backup": json!(backup).to_string()}});
        self.put(&self.names.object(CONFIG_MAP, &format!("backup-{}", backup.id), "backup", body)).await.map(drop)
    }

    /// The Job goes on if Slipway is closed, so it has the last word until its end is recorded.
    async fn brought_up_to_date(&self, backup: InstallationBackup) -> Result<InstallationBackup> {
        if backup.state != State::Running {
            return Ok(backup);
        }
        let name = job_of(&backup);
        let Some(job) = self.get(JOB, &name).await? else {
            let is_starting = now() - backup.started_at < TIME_TO_START;
            return Ok(if is_starting {
                backup
            } else {
                failed(backup, "Its Job is gone, and its end was not seen.", None)
            });
        };
        Ok(match ending(&job) {
            None => backup,
            Some(Err(why)) => failed(backup, &format!("{why}."), None),
            Some(Ok(())) => {
                let pod = self.newest_pod(&name).await?;
                let bytes =
                    ended_containers(&pod).first().and_then(|(_, end)| text(&end["message"]).trim().parse().ok());
                let finished_at = time(&job["status"]["completionTime"]).map(|at| at.max(backup.started_at));
                InstallationBackup { state: State::Succeeded, finished_at, bytes, ..backup }
            }
        })
    }

    pub(crate) async fn plan_backup(&self) -> Result<Draft> {
        let settings = self.record().await?.settings;
        let database = self.database(&settings).await?;
        let (bucket, id) = (self.bucket(&settings)?, new_id());
        self.refuse_while_restoring().await?;
        let folder = format!("{}/{}/", bucket.prefix, self.names.name).trim_start_matches('/').to_owned();
        let summary = format!("Dump the database, without uploaded files, to {}", bucket.address_of(&folder));
        let key = format!("{folder}backup-{id}.dump");
        let backup = InstallationBackup {
            id,
            state: State::Running,
            version: settings.version.clone(),
            bucket,
            key,
            started_at: 0,
            finished_at: None,
            bytes: None,
            reason: None,
        };
        let (name, store) = (job_of(&backup), rclone_variables(&backup.bucket, &self.backup_keys().await?));
        let dump = postgres(&settings, "dump", include_str!("scripts/dump.sh"), &name, &database);
        let upload = rclone(&settings, "upload", [DUMP, &remote(&backup.bucket, &backup.key)], &name, &store);
        let pod = confined_pod("/work", json!([dump]), json!([upload]));
        let job = Job {
            secret: database.into_iter().chain(store).collect(),
            ..Job::new(&self.names, &name, "backup", pod, 0, DEADLINE)
        };
        let (site, stopped) = (self.clone(), backup.id.clone());
        let step =
            self.step("backup", "Back up the database", (backup, job, settings.helpers.keep_jobs_seconds), back_up);
        let step = step
            .deadline(DEADLINE)
            .expect(Duration::from_secs(30))
            .on_stop(move || abandon(site.clone(), stopped.clone()));
        let mut draft = self.draft();
        draft.then(step, vec![(Action::Add, summary)]);
        Ok(draft)
    }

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
            Job::new(&self.names, &name, "restore", pod, 1, DEADLINE).kept_for(settings.helpers.keep_jobs_seconds);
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

    fn bucket(&self, settings: &InstallationSettings) -> Result<S3Bucket> {
        settings.backups.clone().ok_or_else(|| {
            let remedy = format!("Give it one, and its keys, with {}.", self.command("update"));
            Error::bad_input("It has no bucket for backups.").about(&self.names.name).remedy(remedy)
        })
    }

    async fn database(&self, settings: &InstallationSettings) -> Result<Contents> {
        if settings.database != InstallationDatabase::Postgres {
            return Err(Error::new(ErrorCode::Unsupported, "Only PostgreSQL is backed up and restored.")
                .about(&self.names.name)
                .remedy("Use the MySQL operator's own backups."));
        }
        libpq_variables(self.secret(DATABASE).await?.get(DATABASE_URL).ok_or_else(|| self.lost(DATABASE))?)
    }

    async fn backup_keys(&self) -> Result<Contents> {
        let keys = self.secret(BACKUP_STORE).await?;
        if keys.contains_key(ACCESS_KEY) && keys.contains_key(SECRET_KEY) {
            Ok(keys)
        } else {
            Err(self.lost(BACKUP_STORE))
        }
    }

    fn lost(&self, secret: &str) -> Error {
        let remedy = format!("Give it again with {}.", self.command("update"));
        self.conflict(format!("Its Secret `{secret}` is missing.")).remedy(remedy)
    }
}

fn failed(backup: InstallationBackup, why: &str, finished_at: Option<Millis>) -> InstallationBackup {
    InstallationBackup { state: State::Failed, reason: Some(why.into()), finished_at, ..backup }
}

fn remote(bucket: &S3Bucket, key: &str) -> String {
    format!(":s3:{}/{key}", bucket.name)
}

fn rclone_variables(bucket: &S3Bucket, keys: &Contents) -> Contents {
    let is_amazon = bucket.endpoint.trim_end_matches('/').ends_with(".amazonaws.com");
    let key = |name: &str| keys.get(name).map(Secret::expose).unwrap_or_default();
    let all = [
        ("RCLONE_S3_PROVIDER", if is_amazon { "AWS" } else { "Other" }),
        ("RCLONE_S3_ENDPOINT", bucket.endpoint.as_str()),
        ("RCLONE_S3_REGION", bucket.region.as_str()),
        ("RCLONE_S3_ACCESS_KEY_ID", key(ACCESS_KEY)),
        ("RCLONE_S3_SECRET_ACCESS_KEY", key(SECRET_KEY)),
    ];
    all.into_iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(name, value)| (name.into(), Secret::new(value)))
        .collect()
}

fn postgres(settings: &InstallationSettings, name: &str, script: &str, secret: &str, variables: &Contents) -> Value {
    container(name, &settings.helpers.postgres_image, &["sh", "-c", script], secret, variables)
}

fn rclone(
    settings: &InstallationSettings,
    name: &str,
    [from, to]: [&str; 2],
    secret: &str,
    variables: &Contents,
) -> Value {
    // Its own patience would hide a wrong address for many minutes, and it takes a missing object for an empty folder.
    let manners = ["--retries=1", "--low-level-retries=3", "--contimeout=20s", "--error-on-no-transfer"];
    let command =
        [&["rclone", "copyto", from, to, "--config=/dev/null", "--s3-no-check-bucket", "--verbose"][..], &manners]
            .concat();
    container(name, &settings.helpers.rclone_image, &command, secret, variables)
}

/// It gets only its own `variables` of the Job's Secret.
fn container(name: &str, image: &str, command: &[&str], secret: &str, variables: &Contents) -> Value {
    let from_secret = |key: &String| json!({"name": key, "valueFrom": {"secretKeyRef": {"name": secret, "key": key}}});
    json!({
        "name": name,
        "image": image,
        "command": command.iter().map(|word| literal(word)).collect::<Value>(),
        "env": variables.keys().map(from_secret).chain([json!({"name": "HOME", "value": "/work"})]).collect::<Value>(),
        "resources": {"requests": {"cpu": "50m", "memory": "64Mi"}},
    })
}

/// The Job is given its time to live only once its end is recorded.
async fn back_up(
    site: Site,
    (new, job, keep): (InstallationBackup, Job, Option<u32>),
    step: StepContext,
) -> Result<()> {
    let mut backup = InstallationBackup { started_at: now(), ..new };
    for earlier in site.recorded_backups().await? {
        if earlier.id == backup.id {
            backup.started_at = earlier.started_at;
        } else if earlier.state == State::Running {
            let earlier = site.brought_up_to_date(earlier).await?;
            if earlier.state != State::Running {
                site.write_backup(&earlier).await?;
                site.stop_job(&job_of(&earlier)).await;
            }
        }
    }
    site.write_backup(&backup).await?;
    let ended = site.run_job(&job, &step).await;
    let backup = match &ended {
        Ok(()) => site.brought_up_to_date(backup).await?,
        Err(error) if error.transient => return ended,
        Err(error) => failed(backup, &without(&job.secret, &error.cause), Some(now())),
    };
    site.write_backup(&backup).await?;
    if site.get(JOB, job.name()).await?.is_some() {
        site.put(&job.kept_for(keep).object).await?;
    }
    ended.inspect(|()| step.log(&format!("The backup {} is at {}.", backup.id, backup.bucket.address_of(&backup.key))))
}

/// A record is kept in the open, and a program's complaint may quote its credentials.
fn without(secret: &Contents, text: &str) -> String {
    Job::credentials(secret).fold(text.to_owned(), |text, value| text.replace(value.expose(), "[redacted]"))
}

/// If the record cannot be written, it counts as failed all the same once its Job is gone.
async fn abandon(site: Site, id: String) {
    let recorded = site.recorded_backups().await.unwrap_or_default();
    if let Some(backup) = recorded.into_iter().find(|backup| backup.id == id && backup.state == State::Running) {
        site.stop_job(&job_of(&backup)).await;
        let _ = site.write_backup(&failed(backup, "It was stopped.", Some(now()))).await;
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
