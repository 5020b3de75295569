//! Moves the nodes to a newer release, one minor at a time: a snapshot, each control plane, then workers in batches.
//!
//! A node's `version` mark says where it is, and is written only once it is back in service.

use std::{collections::BTreeMap, time::Duration};

use slipway_engine::StepContext;
use slipway_model::*;

use super::{
    departure, downloads, etcd, health,
    layout::{Layout, Machine},
    membership::until,
    script::Script,
    site::Site,
    stages,
};
use crate::{
    Context,
    graph::{Graph, when},
};

const API_RESTART: Duration = Duration::from_secs(120);

/// The releases that the nodes have still to reach, in order, ending with the layout's. Those in between are chosen
/// once, and kept in `stops`.
pub async fn hops(context: &Context, layout: &mut Layout) -> Result<Vec<Version>> {
    let target = layout.resolved.kubernetes;
    let running: Vec<_> = layout.machines.iter().filter_map(|machine| machine.facts.version()).collect();
    let stops = &mut layout.resolved.stops;
    if let Some(oldest) = running.iter().min() {
        for minor in oldest.minor + 1..target.minor {
            if !stops.iter().any(|stop| stop.minor == minor) {
                stops.push(layout.supply.release(context, Some(VersionRequest { minor, patch: None })).await?);
            }
        }
    }
    route(&running, stops, target)
}

/// `running` is each node's release. An upgrade that is under way is finished first, so that no skew grows.
pub fn route(running: &[Version], stops: &[Version], target: Version) -> Result<Vec<Version>> {
    let (Some(oldest), Some(newest)) = (running.iter().min(), running.iter().max()) else { return Ok(Vec::new()) };
    if *newest > target {
        return Err(Error::new(
            ErrorCode::Unsupported,
            format!("The cluster runs {newest}, and Kubernetes cannot be downgraded to {target}."),
        )
        .about("kubernetes")
        .remedy(format!("Use {newest} or newer.")));
    }
    let mut by_minor: BTreeMap<_, _> = stops.iter().map(|stop| (stop.minor, *stop)).collect();
    by_minor.retain(|minor, _| *minor > oldest.minor && *minor < target.minor);
    if newest > oldest {
        by_minor.entry(newest.minor).and_modify(|stop| *stop = *newest.max(stop)).or_insert(*newest);
    }
    by_minor.insert(target.minor, target);
    Ok(by_minor.into_values().filter(|hop| hop > oldest).collect())
}

/// How long the API may be away. An upgrade that outlived Slipway may be restarting it, which is no reason to refuse a
/// resume. So may a control plane's new kubelet, after that node's turn has ended.
pub fn patience(layout: &Layout) -> Duration {
    let begun = layout.control_planes().filter_map(|machine| machine.facts.marked_version("upgrading")).max();
    let is_behind = |machine: &Machine| machine.facts.version().is_some_and(|running| Some(running) < begun);
    let is_between_hops = !layout.hops.is_empty() && begun.is_some_and(|begun| layout.resolved.stops.contains(&begun));
    if is_between_hops || layout.machines.iter().any(is_behind) { API_RESTART } else { Duration::ZERO }
}

/// Adds every hop's steps, which begin after `after`. Returns the keys that end them.
pub fn add_steps(graph: &mut Graph, sites: &[Site], mut after: Vec<String>) -> Vec<String> {
    let (lead, layout) = (&sites[0], sites[0].layout());
    for &version in &layout.hops {
        let behind = |site: &&Site| site.machine().facts.version().is_some_and(|running| running < version);
        let (control_planes, workers): (Vec<_>, Vec<_>) =
            sites.iter().filter(behind).partition(|site| site.member().is_control_plane());
        let kind = |name: &str| format!("{name}-{version}");
        for site in control_planes.iter().chain(&workers) {
            let step = site.script_step(&kind("fetch"), &format!("Fetch {version}"), 15, move |site, step| {
                fetch(site, step, version)
            });
            let summary = format!("Fetch Kubernetes {version} and its images, checksums verified");
            let step = step.deadline(site.time_to_fetch());
            graph.add(&site.member().address, step, after.clone(), when(true, Action::Add, summary));
        }
        // kubeadm starts the new release's pods on any node, which could not pull their images.
        if layout.supply.bundle.is_some() {
            after.extend(control_planes.iter().chain(&workers).map(|site| site.key(&kind("fetch"))));
        }

        let under_way = layout.control_planes().any(|machine| machine.facts.version() >= Some(version));
        let mut checks = 0;
        let mut check_health = |graph: &mut Graph, after: Vec<String>, upgrading: &[&Site]| {
            checks += 1;
            // Whatever follows a control plane's turn, which may have been in an operation that was interrupted.
            let steady = checks <= control_planes.len() + 1 && (checks > 1 || under_way);
            let spared: Vec<_> = upgrading.iter().map(|site| site.index).collect();
            let step = lead.cluster_step(
                &format!("health-{version}-{checks}"),
                "Check the cluster's health",
                2,
                move |site, step| health::await_health(site, step, spared.clone(), steady),
            );
            let key = step.key().to_owned();
            let names: Vec<_> = upgrading.iter().map(|site| &*site.member().node).collect();
            let summary = match names.is_empty() {
                true => format!("Check the cluster's health on {version}"),
                false => format!("Check the cluster's health before upgrading {} to {version}", names.join(", ")),
            };
            graph.add(&layout.name, step, after, when(true, Action::Wait, summary));
            vec![key]
        };

        // The first control plane to move rewrites the cluster's configuration; the other nodes follow that.
        let mut first = !under_way;
        for batch in control_planes.chunks(1).chain(workers.chunks(layout.upgrade_batch)) {
            after = check_health(graph, after, batch);
            if first {
                let step = lead.script_step(&kind("snapshot"), "Snapshot etcd", 3, move |site, step| {
                    snapshot(site, step, version)
                });
                let summary = format!("Save a snapshot of etcd as {}", snapshot_path(version));
                graph.add(&lead.member().address, step, after, when(true, Action::Add, summary));
                after = vec![lead.key(&kind("snapshot"))];
            }
            after = batch.iter().map(|site| add_node(graph, site, version, first, &after)).collect();
            first = false;
        }
        if workers.is_empty() {
            after = check_health(graph, after, &[]);
        }
    }
    after
}

fn add_node(graph: &mut Graph, site: &Site, version: Version, first: bool, after: &[String]) -> String {
    let (member, layout) = (site.member(), site.layout());
    let (lane, key) = (&*member.address, |name: &str| site.key(&format!("{name}-{version}")));

    let (seconds, what) =
        if member.is_control_plane() { (60, "control plane") } else { (3, "kubelet's configuration") };
    let step = site.script_step(
        &format!("upgrade-{version}"),
        &format!("Upgrade to {version}"),
        seconds,
        move |site, step| async move {
            let script = script("upgrade_node", version).set("FIRST", first);
            site.run(&format!("upgrade-{version}"), script, &step).await.map(drop)
        },
    );
    let summary = format!("Upgrade its {what} to {version} (kubeadm upgrade)");
    graph.add(lane, step, after.iter().cloned().chain([key("fetch")]), when(true, Action::Change, summary));

    // The pods of a cluster's only node have nowhere to go.
    let alone = layout.machines.iter().filter(|machine| machine.facts.is_member()).count() == 1;
    let (step, summary) = departure::drain_step(site, member, &format!("drain-{version}"));
    graph.add(lane, step, [key("upgrade")], when(!alone, Action::Change, summary));

    let step =
        site.script_step(&format!("kubelet-{version}"), &format!("Restart on {version}"), 10, move |site, step| {
            restart(site, step, version)
        });
    graph.add(
        lane,
        step,
        [key("drain")],
        when(true, Action::Change, format!("Restart the kubelet as {version}, and uncordon the node")),
    );
    key("kubelet")
}

fn staging(version: Version) -> String {
    format!("/usr/local/lib/slipway/{version}")
}

fn snapshot_path(version: Version) -> String {
    format!("/var/lib/slipway/snapshots/before-{version}.db")
}

fn script(function: &str, version: Version) -> Script {
    Script::new(include_str!("scripts/upgrade.sh"))
        .then(function)
        .set("VERSION", format!("v{version}"))
        .set("STAGING", staging(version))
}

async fn fetch(site: Site, step: StepContext, version: Version) -> Result<()> {
    let (kind, machine) = (format!("fetch-{version}"), site.machine());
    let files = downloads::kubernetes(version, &machine.facts, &staging(version));
    site.run(&kind, stages::download(site.layout(), files), &step).await?;
    let images =
        stages::release_images(site.layout(), machine, version).before(&format!("PATH={}:$PATH", staging(version)));
    site.run(&kind, images, &step).await.map(drop)
}

async fn snapshot(site: Site, step: StepContext, version: Version) -> Result<()> {
    let script = etcd::with_client(script("snapshot", version)).set("SNAPSHOT", snapshot_path(version));
    site.run(&format!("snapshot-{version}"), script, &step).await.map(drop)
}

async fn restart(site: Site, step: StepContext, version: Version) -> Result<()> {
    let (kind, name) = (format!("kubelet-{version}"), &site.member().node);
    site.run(&kind, script("restart_kubelet", version), &step).await?;
    until(&step, || async {
        let back = site
            .api()
            .await?
            .node(name)
            .await?
            .is_some_and(|live| live.node.ready && live.node.version == version.to_string());
        Ok(back.then_some(()).ok_or(format!("the node to be Ready as {version}")))
    })
    .await?;
    until(&step, || async { site.api().await?.lift_own_cordon(name).await.map(Ok) }).await?;
    site.run(&kind, script("finish", version), &step).await.map(drop)
}
