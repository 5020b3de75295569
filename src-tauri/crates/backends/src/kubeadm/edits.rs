//! Refuses the edits to a profile that cannot be carried out on a cluster that exists.

use slipway_model::{ClusterRecord, Error, ErrorCode, Result};

use super::{
    departure::Departure,
    etcd::Reshuffle,
    layout::{Layout, Machine, Ranges, Resolved},
    plan::Live,
};

fn refuse(subject: &str, cause: String, remedy: impl Into<String>) -> Error {
    Error::new(ErrorCode::Unsupported, cause).about(subject).remedy(remedy)
}

/// `before` is the cluster as last approved, `departures` its machines that the profile no longer lists,
/// and `live` what its API says, if it answers.
pub fn refused(
    before: &ClusterRecord,
    departures: &[Departure],
    layout: &Layout,
    has_api: bool,
    live: Option<&Live>,
) -> Result<Vec<Error>> {
    let mut refused = Vec::new();
    let control_plane = layout.lead();
    if has_api && !control_plane.facts.is_member() {
        return Ok(vec![refuse(
            &control_plane.member.address,
            "No control plane in the profile is part of the cluster; going on would make a new, empty one.".into(),
            "Keep one of its control planes until the new ones have joined, or delete the cluster and create it again.",
        )]);
    }
    if control_plane.facts.mark("begun").is_some() {
        let (old, new) = (Resolved::of(before)?.map(|resolved| resolved.kubernetes), layout.resolved.kubernetes);
        if let Some(old) = old.filter(|old| *old != new) {
            let cause = format!("The cluster runs {old}, and changing it to {new} is not available in this release.");
            refused.push(refuse("kubernetes", cause, format!("Keep `kubernetes: {old}`.")));
        }
        let old = Ranges::of(&before.profile)?;
        if old != layout.ranges {
            let remedy = format!("Keep pods {}, services {} and domain {}.", old.pods, old.services, old.domain);
            refused.push(refuse(
                "network",
                "A cluster's ranges and domain are fixed when it is created.".into(),
                remedy,
            ));
        }
    }

    let joining = layout.control_planes().filter(|machine| !machine.facts.is_member()).count();
    if has_api && live.is_none() && (joining > 0 || !departures.is_empty()) {
        let cause = "Control planes cannot join, and nodes cannot leave, while the cluster's API does not answer.";
        let remedy = "If etcd has lost its quorum, bring a majority of the control planes back. Nothing was changed.";
        refused.push(Error::new(ErrorCode::Preflight, cause).about(&layout.name).remedy(remedy));
    }
    if let Some(etcd) = live.and_then(|live| live.etcd.as_ref()) {
        let leaving = |lost| departures.iter().filter(move |each| each.is_lost() == lost).map(|each| each.member.ip());
        let rejoining =
            layout.machines.iter().filter(|machine| !machine.facts.is_member()).map(|machine| machine.member.ip());
        let change = Reshuffle {
            first_out: leaving(true).chain(rejoining).collect(),
            joining,
            last_out: leaving(false).collect(),
        };
        refused.extend(etcd.check(&change).err());
    }
    let freed = |name: &String| departures.iter().any(|each| each.is_lost() && each.member.node == *name);
    for Machine { member: new, facts, recorded, .. } in &layout.machines {
        if let Some(old) = recorded.as_ref().filter(|_| facts.mark("begun").is_some()) {
            if (old.role, &old.node, old.ip()) != (new.role, &new.node, new.ip()) {
                let cause = "A node's role, name and internal address are fixed when it joins.".into();
                let remedy = format!("Keep its role, `name: {}` and {}.", old.node, old.ip());
                refused.push(refuse(&new.address, cause, remedy));
            }
        } else if let Some(node) = live.and_then(|live| live.nodes.get(&new.node)).filter(|_| !freed(&new.node)) {
            refused.extend(new.check_name_against(&node.node, &layout.id).err());
        }
    }
    Ok(refused)
}
