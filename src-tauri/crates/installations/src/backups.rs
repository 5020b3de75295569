//! Dumps the database into a bucket, with a Job. A ConfigMap in the installation's namespace records each backup.

use std::time::Duration;

use serde_json::json;
use slipway_engine::StepContext;
use slipway_model::*;
use slipway_store::now;

use crate::{
    Draft, InstallationBackup, InstallationBackupState as State, InstallationDatabase, InstallationSettings, S3Bucket,
    dump_containers::{DUMP, postgres, rclone, rclone_variables, remote},
    jobs::{Job, ended_containers, ending, new_id},
    render::{BACKUP_STORE, DATABASE},
    secrets::{ACCESS_KEY, Contents, DATABASE_URL, SECRET_KEY, libpq_variables},
    site::*,
    surroundings::confined_pod,
};

pub(crate) const DEADLINE: Duration = Duration::from_secs(12 * 60 * 60);
/// A record comes before its Job.
const TIME_TO_START: Millis = 2 * 60 * 1000;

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

    pub(crate) fn bucket(&self, settings: &InstallationSettings) -> Result<S3Bucket> {
        settings.backups.clone().ok_or_else(|| {
            let remedy = format!("Give it one, and its keys, with {}.", self.command("update"));
            Error::bad_input("It has no bucket for backups.").about(&self.names.name).remedy(remedy)
        })
    }

    pub(crate) async fn database(&self, settings: &InstallationSettings) -> Result<Contents> {
        if settings.database != InstallationDatabase::Postgres {
            return Err(Error::new(ErrorCode::Unsupported, "Only PostgreSQL is backed up and restored.")
                .about(&self.names.name)
                .remedy("Use the MySQL operator's own backups."));
        }
        libpq_variables(self.secret(DATABASE).await?.get(DATABASE_URL).ok_or_else(|| self.lost(DATABASE))?)
    }

    pub(crate) async fn backup_keys(&self) -> Result<Contents> {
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
