//! Brings a cluster back from a backup, onto the machines that are left or onto new ones.
//!
//! The snapshot is uploaded and unpacked while all still runs. Only then does every control plane leave the cluster;
//! one founds it again on the restored data, and the others join. Workers stay if they fit the backup.

use std::sync::Arc;

use slipway_cluster::{der_of, labels};
use slipway_engine::StepContext;
use slipway_model::*;
use slipway_store::now;

use super::{
    access::Gateway,
    authorities::Authorities,
    backup::TRANSFER_DEADLINE,
    departure::{Departure, Found},
    downloads,
    etcd::peer_url,
    layout::{Layout, Machine, Resolved},
    membership::until,
    observe::{drop_unreachable, look_at_hosts},
    plan::last_checks,
    preflight::finding,
    resolving,
    route::Route,
    script::Script,
    settled::Settled,
    site::Site,
    situation::Situation,
    stages, steps,
    supply::Supply,
    transfer,
};
use crate::{Context, Planned, backup_file::Backup, choice, graph::when};

/// `scripts/node.sh` has it too.
const WORK: &str = "/var/lib/slipway/restore";
const TOOLS: &str = "/usr/local/lib/slipway/restore/bin";
/// More than a busy cluster writes between a backup and its restore, as etcd's own guide advises.
const REVISION_BUMP: u64 = 1_000_000_000;

#[derive(Clone)]
pub struct Restoring {
    /// Marks the machines that this restore has taken out of the cluster, until it ends.
    pub attempt: String,
    pub authorities: Authorities,
}

/// What the journal keeps.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
struct Attempt {
    began_at: Millis,
    taken_at: Millis,
}

/// With `onto_own_machines`, those that do not answer are given up. `progress` is the attempt that this continues.
pub async fn plan(
    context: &Context,
    mut record: ClusterRecord,
    from: &str,
    onto_own_machines: bool,
    progress: serde_json::Value,
) -> Result<Planned> {
    let backup = Arc::new(context.open_backup(from).await?);
    let taken_at = backup.manifest.taken_at;
    let earlier: Option<Attempt> = serde_json::from_value(progress).map_err(Error::internal)?;
    if earlier.is_some_and(|earlier| earlier.taken_at != taken_at) {
        let cause = "This is no longer the backup that the restore began with.";
        return Err(Error::new(ErrorCode::PlanChanged, cause)
            .about(from)
            .remedy("Put that one back, or restore anew."));
    }
    let mut choices = fit_record(context, &mut record, &backup, from, onto_own_machines)?;
    let mut looks = look_at_hosts(context, &record.profile).await;
    let silent = if onto_own_machines { drop_unreachable(&mut record.profile, &mut looks) } else { Vec::new() };
    if let Some(role) = [Role::ControlPlane, Settled::of_backup(&backup)?.etcd.role()]
        .into_iter()
        .find(|role| record.profile.count(*role) == 0)
    {
        let what = if role == Role::Etcd { "machine of its etcd pool" } else { "control plane" };
        let none = finding(
            &record.profile.name,
            format!("No {what} answers."),
            "To restore onto other machines, give a profile that lists them.",
        );
        Error::all(silent.iter().map(|(_, error)| error.clone()).chain([none]))?;
    }

    let mut situation = Situation::lay_out(context, record, looks).await?;
    situation.layout.supply = Supply::of(context, &situation.record.profile).await?;
    let resumed = earlier.is_some_and(|earlier| has_founded(&situation.layout, &earlier.began_at.to_string()));
    let attempt = earlier.filter(|_| resumed).unwrap_or(Attempt { began_at: now(), taken_at });
    let progress = serde_json::to_value(attempt).map_err(Error::internal)?;
    let restoring =
        Restoring { attempt: attempt.began_at.to_string(), authorities: Authorities(backup.authorities.clone()) };
    // Another operator may have given the schedule a new passphrase since this record or this backup.
    let found = Settled::found(&situation.record.id, situation.layout.machines.iter().map(|machine| &machine.facts));
    match found.and_then(|found| found.resolved.backup_key) {
        Some(key) => situation.layout.resolved.backup_key = Some(key),
        None if situation.layout.backups.is_some() && situation.layout.resolved.backup_key.is_some() => {
            choices.push(choice("Backups' passphrase", "the one that the schedule had before"));
        }
        None => {}
    }
    if !resumed {
        let newest = situation.layout.machines.iter().filter_map(|machine| Settled::on(&machine.facts));
        let newest = newest.map(|settled| settled.resolved.generation).max().unwrap_or(0);
        situation.layout.resolved.generation = newest.max(situation.layout.resolved.generation) + 1;
    }
    if let Some(identity) = context.saved_identity(&situation.record.id).await? {
        situation.link.api = Gateway::within(context, &situation.layout, identity).connect().await.ok();
    }
    take_out(&mut situation.layout, restoring, resumed)?;
    situation.see_who_leaves(context).await?;
    for departure in situation.departures.iter().filter(|departure| departure.found == Found::Unreachable) {
        let cause = "It does not answer, so it is left out of the restored cluster and of its profile.";
        situation.findings.warnings.push(finding(
            &departure.member.address,
            cause,
            "Make sure that it is off, and stays so until it is reset.",
        ));
    }

    let layout = &mut situation.layout;
    let founder = layout.etcd_founder().map(|machine| machine.facts.clone());
    let tools = founder.iter().map(|facts| downloads::etcd(&backup.manifest.etcd, facts, TOOLS)).collect();
    downloads::pin(context, &layout.supply, &mut layout.resolved, tools).await?;
    let checked = last_checks(context, layout).await;
    let choices = [choices, situation.settle(context, checked).await?].concat();
    let planned = situation
        .into_plan(context, OperationKind::Restore, choices, |route, departures| add_steps(route, departures, backup));
    let planned = planned.await?;
    Ok(Planned { progress, lease: planned.lease.map(|lease| lease.restoring(taken_at)), ..planned })
}

impl Settled {
    fn of_backup(backup: &Backup) -> Result<Self> {
        serde_json::from_value(backup.manifest.settled.clone())
            .map_err(|error| Error::bad_input(format!("The backup's record cannot be read: {error}.")))
    }
}

/// Gives the record the backup's releases. Returns what that chose.
fn fit_record(
    context: &Context,
    record: &mut ClusterRecord,
    backup: &Backup,
    path: &str,
    onto_own_machines: bool,
) -> Result<Vec<Choice>> {
    let (manifest, settled, name) = (&backup.manifest, Settled::of_backup(backup)?, record.profile.name.clone());
    if manifest.cluster != name {
        let cause = format!("This is a backup of the cluster `{}`, not of `{name}`.", manifest.cluster);
        return Err(Error::bad_input(cause).about(path).remedy("Give one of this cluster's. Nothing was changed."));
    }
    let before = context.store.cluster(&name)?;
    let own = before.as_ref().map(Settled::recorded).transpose()?.flatten();
    for fixed in [&settled].into_iter().chain(&own) {
        Error::all(fixed.refusals(&record.profile)?)?;
    }
    Error::all(own.as_ref().and_then(|own| own.refuse_network(settled.resolved.network)))?;

    let age = jiff::SignedDuration::from_mins(((now() - manifest.taken_at) / 60_000).max(1));
    let mut choices = vec![choice("Backup", format!("of {}, about {age:#} old", day_of(manifest.taken_at)))];
    if before.is_none() {
        record.id = manifest.cluster_id.clone();
    } else if record.id != manifest.cluster_id && onto_own_machines {
        let cause = format!("This is a backup of another cluster that was also named `{name}`.");
        let remedy = "To replace this cluster with that one, name the machines to restore onto with a profile.";
        return Err(Error::bad_input(cause).about(path).remedy(remedy));
    } else if record.id != manifest.cluster_id {
        choices.push(choice("Origin", "an earlier cluster of this name, whose identity replaces this one's"));
    }
    let release = manifest.kubernetes;
    let request: Option<VersionRequest> = record.profile.kubernetes.as_deref().map(str::parse).transpose()?;
    if request.is_some_and(|request| !request.allows(release)) {
        record.profile.kubernetes = Some(release.to_string());
    }
    choices.push(choice("Kubernetes", format!("{release}, as the backup has it")));
    // The machines that are there keep their runtime, and their schedule its passphrase.
    let resolved = own.map_or(settled.resolved, |own| own.resolved);
    resolving::resolve_as(context, record, Resolved { kubernetes: release, stops: Vec::new(), ..resolved })?;
    Ok(choices)
}

/// The attempt has got as far as a control plane on the restored data, so it must not begin again.
fn has_founded(layout: &Layout, attempt: &str) -> bool {
    let is_marked =
        |machine: &Machine| machine.facts.mark("restoring").or(machine.facts.mark("restored")) == Some(attempt);
    layout.control_planes().any(|machine| machine.facts.is_member() && is_marked(machine))
}

/// Decides which machines leave the cluster as it is, to join the restored one.
fn take_out(layout: &mut Layout, restoring: Restoring, resumed: bool) -> Result<()> {
    let authority = restoring.authorities.get("ca.crt")?.expose();
    let authority = der_of(&authority.lines().filter(|line| !line.starts_with("-----")).collect::<String>());
    let release = layout.resolved.kubernetes;
    for machine in layout.machines.iter_mut().filter(|machine| machine.facts.cluster() == Some(&layout.id)) {
        let (facts, role) = (&machine.facts, machine.member.role);
        let same_authority = facts.certificate("/etc/kubernetes/pki/ca.crt").and_then(der_of) == authority;
        let fits =
            same_authority && facts.version() == Some(release) && facts.marked_version("upgrading") <= Some(release);
        // Once the restored cluster is founded, all had left the old one.
        let has_left = resumed && facts.mark("restoring").is_none_or(|mark| mark == restoring.attempt);
        let has_begun = facts.mark("begun").is_some() || facts.is_etcd_member();
        if has_left || !has_begun || (role == Role::Worker && (fits || !facts.is_member())) {
            continue;
        }
        let summary = match role {
            Role::ControlPlane => {
                "Stop the control plane and its pods: all that changed in the cluster since the backup is lost"
            }
            Role::Etcd => "Stop etcd: all that changed in the cluster since the backup is lost",
            Role::Worker => {
                "Stop the node and its pods, as it runs another release or trusts another CA than the backup"
            }
        };
        machine.plan_to_unjoin(
            role != Role::Etcd,
            role == layout.etcd.role() && layout.etcd.is_external(),
            release,
            summary.into(),
        );
    }
    layout.restoring = Some(restoring);
    layout.sort();
    Ok(())
}

fn add_steps(route: &mut Route, departures: &[Departure], backup: Arc<Backup>) -> Result<()> {
    let (sites, layout) = (route.sites, route.layout());
    let founder = layout.etcd_founder().and_then(|founder| sites.iter().find(|site| *site.member() == founder.member));
    route.may_destroy = founder.iter().map(|site| site.key("upload")).collect();
    route.made_room = route.may_destroy.clone();
    steps::converge(route, departures, false)?;
    if let Some(site) = founder {
        let step =
            site.script_step("upload", "Upload the backup", 10, move |site, step| upload(site, step, backup.clone()));
        // A machine that is in the cluster has its tools, and is prepared only once it has left.
        let after =
            ["claim", "packages"].map(|kind| site.key(kind)).into_iter().filter(|_| site.machine().unjoin.is_none());
        let summary = "Upload the backup, and make a data folder of it with etcdutl, before anything is stopped";
        route.add(site, step.deadline(TRANSFER_DEADLINE), after, when(true, Action::Add, summary));
        route.graph.list_first(&site.key("upload"));
    }
    let finish = Script::for_node(include_str!("scripts/restore_end.sh")).set("RESTORING", layout.restore_attempt());
    for site in sites {
        let machine = site.machine();
        let marked = machine.unjoin.is_some()
            || machine.facts.mark("restoring").is_some()
            || machine.member.role != Role::Worker;
        let step = site.plain_step("restored", "End the restore", 1, finish.clone());
        route.add(site, step, route.finished.clone(), when(marked, Action::Wait, "Note that the restore has ended"));
    }
    Ok(())
}

async fn upload(site: Site, step: StepContext, backup: Arc<Backup>) -> Result<()> {
    let (layout, member) = (site.layout(), site.member());
    let tools = downloads::etcd(&backup.manifest.etcd, &site.machine().facts, TOOLS);
    site.run("upload", stages::download(layout, vec![tools]), &step).await?;
    transfer::upload(site.context(), member, &format!("{WORK}/archive.tar.gz"), backup.archive()?).await?;
    // A second restore of one backup must also pass what was written after the first.
    let bump = REVISION_BUMP + (now() - backup.manifest.taken_at).unsigned_abs() * 10;
    let script = Script::for_node(include_str!("scripts/restore.sh"))
        .set("TOOLS", TOOLS)
        .set("NAME", &member.node)
        .set("PEER", peer_url(member.ip()))
        .set("RESTORING", layout.restore_attempt())
        .set("BUMP", bump);
    site.run("upload", script, &step).await.map(drop)
}

/// The restored objects describe the cluster as it was. This makes them fit the machines as they are.
pub async fn revive(site: Site, step: StepContext) -> Result<()> {
    let layout = site.layout();
    until(&step, || async {
        let api = site.api().await?;
        for name in api.nodes().await?.iter().map(|live| &live.node.name) {
            // The nodes that the paths were tested against may be gone.
            api.patch_node(name, serde_json::json!({"metadata": {"annotations": {labels::SEGMENT: null}}})).await?;
            match layout.nodes().iter().position(|machine| machine.member.node == *name) {
                Some(index) if index == 0 || layout.machines[index].facts.is_member() => {}
                Some(_) => api.delete_node(name).await?,
                None => {
                    api.remove_node_and_its_pods(name).await?;
                    step.log(&format!("Deleted the Node {name}, which the profile does not list."));
                }
            }
        }
        api.replace_system_pods().await.map(Ok)
    })
    .await
}
