//! Backups that each control plane takes by itself, on a systemd timer. It holds only a key that cannot open them.

use std::{collections::HashSet, path::Path};

use slipway_engine::Step;
use slipway_model::*;

use super::{
    backup,
    layout::{Machine, Member},
    observe::{concurrently, in_time},
    script::Script,
    site::Site,
    stages::Stage,
    transfer,
};
use crate::{
    Context, backup_file,
    graph::{Effects, when},
};

fn script(function: &str) -> Script {
    Script::new(include_str!("scripts/schedule.sh")).then(function)
}

/// For a control plane.
pub fn step(site: &Site, machine: &Machine) -> Result<(Step, Effects)> {
    let layout = site.layout();
    let (Some(backups), Some(key)) = (&layout.backups, &layout.resolved.backup_key) else {
        let step = site.plain_step("backups", "End the backups", 1, script("remove_schedule"));
        let scheduled = machine.facts.mark("backups").is_some()
            || (machine.facts.is_active("slipway-backup.timer") && machine.facts.cluster().is_some());
        return Ok((step, when(scheduled, Action::Change, "End the scheduled backups; those that were made stay")));
    };
    // With the id, a cluster made anew under the same name never prunes its predecessor's.
    let prefix = format!("{}-{:.8}-{}", layout.name, layout.id, machine.member.node);
    let program = backup::script("back_up_on_schedule", &layout.id)
        .set("FOLDER", backups.folder())
        .set("KEEP", backups.keep())
        .set("PREFIX", prefix)
        .set("RECIPIENT", &key.recipient)
        .set("SEALED", &key.sealed);
    let script = script("install_schedule").set("SCHEDULE", backups.schedule()).set("PROGRAM", program.text()?);
    let summary = format!(
        "Back up now and then on the schedule `{}`, to {}, keeping {}",
        backups.schedule(),
        backups.folder(),
        backups.keep()
    );
    let stage = Stage::new("backups", "Schedule backups", 4, script, when(true, Action::Add, summary))
        .running("slipway-backup.timer");
    Ok((site.stage_step(&stage), stage.still_to_do(&machine.facts)))
}

fn folder(record: &ClusterRecord) -> String {
    record.profile.backups.clone().unwrap_or_default().folder().into()
}

pub async fn list(context: &Context, record: &ClusterRecord) -> Result<ScheduledBackups> {
    let mut members = Member::recorded(context, record)?;
    members.retain(Member::is_control_plane);
    let ask = script("list_backups").set("FOLDER", folder(record)).set("NAME", &record.profile.name);
    let answers = concurrently(
        members.iter().map(|member| in_time(&member.address, ask.run_on(context, member, None))).collect(),
    )
    .await;
    let (mut backups, mut problems) = (Vec::new(), Vec::new());
    for (member, answer) in members.iter().zip(answers) {
        for line in answer.map_err(|error| problems.push(error)).unwrap_or_default().lines() {
            if let Some(why) = line.strip_prefix("failed ") {
                let failure =
                    Error::new(ErrorCode::Command, format!("Its latest scheduled backup failed. {why}").trim());
                problems.push(failure.about(&member.address).remedy("See `journalctl -u slipway-backup` there."));
            }
            backups.extend(parse(&member.address, line));
        }
    }
    // On a shared folder, each control plane sees them all.
    let mut seen = HashSet::new();
    backups.retain(|backup| seen.insert(backup.file.clone()));
    backups.sort_by_key(|backup| -backup.taken_at);
    Ok(ScheduledBackups { backups, problems })
}

fn parse(address: &str, line: &str) -> Option<ScheduledBackup> {
    let mut words = line.splitn(3, ' ');
    let (seconds, bytes) = (words.next()?.parse::<Millis>().ok()?, words.next()?.parse().ok()?);
    Some(ScheduledBackup {
        machine: address.into(),
        file: words.next()?.into(),
        taken_at: seconds.saturating_mul(1000),
        bytes,
    })
}

pub async fn fetch(context: &Context, record: &ClusterRecord, file: &str, to: &Path) -> Result<()> {
    let mut draft = backup_file::draft_beside(to)?;
    let ScheduledBackups { backups, problems } = list(context, record).await?;
    let holder = backups.iter().find(|backup| backup.file == file).map(|backup| &backup.machine);
    let Some(member) = Member::recorded(context, record)?.into_iter().find(|member| Some(&member.address) == holder)
    else {
        let missing =
            Error::new(ErrorCode::NotFound, format!("No control plane that answers has a backup named `{file}`."));
        let missing = missing.remedy(format!("`slipway backups {}` shows them.", record.profile.name));
        return Error::all([missing].into_iter().chain(problems));
    };
    let path = format!("{}/{file}", folder(record));
    transfer::download(context, &member, &path, &mut draft, |error| backup_file::unwritable(to, error)).await?;
    backup_file::keep(draft, to)
}
