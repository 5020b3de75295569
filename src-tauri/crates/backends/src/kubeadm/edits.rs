//! Refuses the edits to a profile that cannot be carried out on a cluster that exists.

use slipway_model::{Error, ErrorCode, Result, Role};

use super::{
    departure::Departure,
    etcd::Reshuffle,
    layout::{Layout, Machine, Member},
    settled::Settled,
    situation::Live,
};

fn refuse(subject: &str, cause: String, remedy: impl Into<String>) -> Error {
    Error::new(ErrorCode::Unsupported, cause).about(subject).remedy(remedy)
}

pub fn no_control_plane(subject: &str) -> Error {
    refuse(
        subject,
        "No control plane in the profile is part of the cluster; going on would make a new, empty one.".into(),
        "Keep one of its control planes until the new ones have joined. If all are lost, restore a backup.",
    )
}

/// `before` is the cluster as last approved, `departures` its machines that the profile no longer lists,
/// and `live` what its API says, if it answers.
pub fn refused(
    before: &Settled,
    departures: &[Departure],
    layout: &Layout,
    has_api: bool,
    live: Option<&Live>,
) -> Result<Vec<Error>> {
    let mut refused = Vec::new();
    let control_plane = layout.lead();
    if has_api && !control_plane.facts.is_member() {
        return Ok(vec![no_control_plane(&control_plane.member.address)]);
    }
    if layout.has_begun() {
        let (old, new) = (before.resolved.kubernetes, layout.resolved.kubernetes);
        if old != new && !has_api {
            let cause = format!("The cluster is being created as {old}, so it cannot be upgraded yet.");
            refused.push(refuse("kubernetes", cause, format!("Keep `kubernetes: {old}` until it is ready.")));
        }
    }
    if has_api && layout.etcd_founder().is_some() {
        let cause =
            "No member of etcd in the profile has the cluster's data; going on would make a new, empty one.".into();
        return Ok(vec![refuse(
            "etcd",
            cause,
            "Keep one member until the new ones have joined. If all are lost, restore a backup.",
        )]);
    }

    let joining = layout.etcd_hosts().filter(|machine| !layout.is_in_etcd(machine)).count();
    let reshuffling =
        joining > 0 || departures.iter().any(|each| each.member.role == Role::Etcd || layout.runs_etcd(&each.member));
    let growing = layout.control_planes().any(|machine| !machine.facts.is_member());
    let etcd = live.and_then(|live| live.etcd.as_ref());
    let needs_api = growing || !departures.is_empty() || !layout.hops.is_empty();
    if has_api && ((needs_api && live.is_none()) || (reshuffling && etcd.is_none())) {
        let cause = "Control planes cannot join, and nodes cannot leave or be upgraded, while the cluster's API or etcd does not answer.";
        let remedy = "If etcd has lost its quorum, bring a majority of its members back, or restore a backup. Nothing was changed.";
        refused.push(Error::new(ErrorCode::Preflight, cause).about(&layout.name).remedy(remedy));
    }
    let begun = layout.machines.iter().filter_map(|machine| machine.facts.marked_version("upgrading")).max();
    if let Some(begun) = begun.filter(|begun| *begun > layout.resolved.kubernetes) {
        let cause = format!("An upgrade to {begun} has begun, and Kubernetes cannot be downgraded.");
        refused.push(refuse("kubernetes", cause, format!("Use {begun} or newer.")));
    }
    if let Some(leaving) = layout.leaving.first().filter(|_| !layout.hops.is_empty()) {
        let cause = "A working node cannot leave during an upgrade, which would leave it too far behind.".into();
        refused.push(refuse(&leaving.address, cause, "Apply the removal and the new release one after the other."));
    }
    if let Some(etcd) = etcd.filter(|_| reshuffling) {
        let leaving = |lost| {
            departures
                .iter()
                .filter(move |each| each.has_address && each.is_lost() == lost)
                .map(|each| each.member.ip())
        };
        let rejoining =
            layout.machines.iter().filter(|machine| !layout.is_in_etcd(machine)).map(|machine| machine.member.ip());
        let change = Reshuffle {
            first_out: leaving(true).chain(rejoining).collect(),
            joining,
            last_out: leaving(false).collect(),
        };
        refused.extend(etcd.check(&change).err());
    }
    let freed = |name: &String| departures.iter().any(|each| each.is_lost() && each.member.node == *name);
    for Machine { member: new, facts, former, .. } in &layout.machines {
        // Also a machine that was reinstalled: it has to come back as the node that the cluster knows.
        let is_node = |old: &&Member| {
            facts.mark("begun").is_some()
                || facts.is_etcd_member()
                || live.is_some_and(|live| live.nodes.contains_key(&old.node))
        };
        if let Some(old) = former.as_ref().filter(is_node) {
            if (old.role, &old.node, old.ip()) != (new.role, &new.node, new.ip()) {
                let cause = "A node's role, name and internal address are fixed when it joins.".into();
                let remedy =
                    format!("Keep its role, `name: {}` and {}; or remove it, and then add it.", old.node, old.ip());
                refused.push(refuse(&new.address, cause, remedy));
            }
        } else if let Some(node) = live.and_then(|live| live.nodes.get(&new.node)).filter(|_| !freed(&new.node)) {
            refused.extend(new.check_name_against(&node.node, &layout.id).err());
        }
    }
    Ok(refused)
}
