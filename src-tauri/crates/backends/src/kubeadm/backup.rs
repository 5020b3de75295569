//! Backs a cluster up to a file on this computer. It only reads, so it needs no lease and no more than one machine.

use std::{path::PathBuf, sync::Arc, time::Duration};

use serde_json::json;
use slipway_engine::{Step, StepContext};
use slipway_model::*;

use super::{
    etcd,
    layout::Member,
    observe::{concurrently, in_time},
    preflight::finding,
    script::Script,
    transfer,
};
use crate::{
    Context, Planned,
    backup_file::{self, Backup, Key, unwritable},
    choice,
    graph::{Graph, when},
};

const OUTGOING: &str = "/var/lib/slipway/outgoing.tar.gz";
/// Enough for etcd's largest advised database over a slow line.
pub const TRANSFER_DEADLINE: Duration = Duration::from_secs(4 * 3600);

pub fn script(function: &str, cluster_id: &str) -> Script {
    let script = etcd::with_client(Script::new(include_str!("scripts/backup.sh")).then(function));
    script.before("begin backup\nrequire_claim").set("CLUSTER", cluster_id)
}

struct Job {
    context: Context,
    record: ClusterRecord,
    from: Member,
    to: PathBuf,
    passphrase: Secret,
}

pub async fn plan(context: &Context, record: ClusterRecord, to: &str) -> Result<Planned> {
    backup_file::draft_beside(to.as_ref())?;
    let (from, warning) = choose_control_plane(context, &record).await?;
    let (source, passphrase) = context.passphrases.choose(to)?;
    let (lane, name, mut graph) = (from.address.clone(), record.profile.name.clone(), Graph::default());
    let job = Arc::new(Job { context: context.clone(), record: record.clone(), from, to: to.into(), passphrase });

    let (packing, saving, tidying) = (job.clone(), job.clone(), job.clone());
    let step = Step::new(&lane, "snapshot", "Snapshot etcd", move |step| packing.clone().pack(step))
        .deadline(TRANSFER_DEADLINE);
    graph.add(
        &lane,
        step,
        [],
        when(true, Action::Add, "Take a snapshot of etcd, and pack it with the cluster's authorities"),
    );
    let step = Step::new(&name, "save", "Encrypt and verify", move |step| saving.clone().save(step))
        .deadline(TRANSFER_DEADLINE);
    let step = step.on_stop(move || tidying.clone().tidy());
    let verb = if job.to.metadata().is_ok_and(|found| found.len() > 0) { "Replace the backup" } else { "Write" };
    let summary = format!("{verb} {to}, encrypted, and read it back to verify it");
    graph.add(&name, step, [Step::key_of(&lane, "snapshot")], when(true, Action::Add, summary));

    let mut planned = Planned::new(record, OperationKind::Backup, graph);
    (planned.plan.choices, planned.plan.warnings) = (vec![choice("Passphrase", source)], warning.into_iter().collect());
    Ok(planned)
}

/// One whose etcd is healthy. Failing that, a member without a majority still has data worth saving.
async fn choose_control_plane(context: &Context, record: &ClusterRecord) -> Result<(Member, Option<Error>)> {
    let mut members = Member::recorded(context, record)?;
    members.retain(Member::is_control_plane);
    let ask = r#"[ "$(claimed_by)" = "$CLUSTER" ] && [ -e "$STATE/marks/member" ] && [ ! -e "$STATE/marks/restoring" ] || exit 0
        if is_healthy; then echo healthy; elif etcd 3 -f "$ETCD/version" >/dev/null 2>&1; then echo alone; fi"#;
    let ask = etcd::with_client(Script::new(ask)).set("CLUSTER", &record.id);
    let answers = concurrently(
        members.iter().map(|member| in_time(&member.address, ask.run_on(context, member, None))).collect(),
    )
    .await;
    let saying = |word| answers.iter().position(|answer| answer.as_ref().is_ok_and(|answer| answer.trim() == word));
    if let Some(index) = saying("healthy") {
        return Ok((members.swap_remove(index), None));
    }
    if let Some(index) = saying("alone") {
        let warning = finding(
            "etcd",
            "It has no healthy majority, so the backup may lack the latest changes.",
            "Keep earlier backups too.",
        );
        return Ok((members.swap_remove(index), Some(warning)));
    }
    Error::all(answers.into_iter().filter_map(Result::err))?;
    Err(finding(
        &record.profile.name,
        "etcd answers on none of its control planes.",
        "Start it, or let the cluster's creation or restore finish.",
    ))
}

impl Job {
    async fn pack(self: Arc<Self>, step: StepContext) -> Result<()> {
        let script = script(&format!("pack {OUTGOING}"), &self.record.id).set("PROFILE", json!(self.record.profile));
        script.run_on(&self.context, &self.from, Some(&step)).await.map(drop)
    }

    async fn save(self: Arc<Self>, step: StepContext) -> Result<()> {
        let saved = self.clone().encrypt_and_verify(&step).await;
        if !saved.as_ref().is_err_and(|error| error.transient) {
            self.tidy().await;
        }
        saved
    }

    async fn encrypt_and_verify(self: Arc<Self>, step: &StepContext) -> Result<()> {
        let (failed, job) = (|error| unwritable(&self.to, error), self.clone());
        let key =
            tokio::task::spawn_blocking(move || Key::generate(&job.passphrase)).await.map_err(Error::internal)??;
        let mut file = key.encrypt(backup_file::draft_beside(&self.to)?).map_err(failed)?;
        let bytes = transfer::download(&self.context, &self.from, OUTGOING, &mut file, failed).await?;
        let (draft, job) = (file.finish().map_err(failed)?, self.clone());
        let verify = move || {
            Backup::open(draft.path(), &job.passphrase)?
                .ok_or_else(|| Error::internal("The new backup does not open."))?;
            Ok::<_, Error>(draft)
        };
        backup_file::keep(tokio::task::spawn_blocking(verify).await.map_err(Error::internal)??, &self.to)?;
        step.log(&format!(
            "Wrote {} ({} KiB). It opens with its passphrase, and its snapshot matches etcd's checksum.",
            self.to.display(),
            bytes >> 10
        ));
        Ok(())
    }

    async fn tidy(self: Arc<Self>) {
        if let Err(error) = Script::new(format!("rm -f {OUTGOING}")).run_on(&self.context, &self.from, None).await {
            tracing::warn!(%error, "could not remove a packed backup from its machine");
        }
    }
}
