//! Refuses the edits to a profile that cannot be carried out on a cluster that exists.

use slipway_model::{ClusterRecord, Error, ErrorCode, Result};

use super::{
    layout::{Layout, Machine, Member, Ranges, Resolved},
    plan::Live,
};

fn refuse(subject: &str, cause: String, remedy: impl Into<String>) -> Error {
    Error::new(ErrorCode::Unsupported, cause).about(subject).remedy(remedy)
}

/// `before` is the cluster as last approved, `dropped` its machines that the profile no longer lists,
/// and `live` what its API says, if it answers.
pub fn refused(
    before: &ClusterRecord,
    dropped: &[Member],
    layout: &Layout,
    has_api: bool,
    live: Option<&Live>,
) -> Result<Vec<Error>> {
    let mut refused = Vec::new();
    let control_plane = layout.control_plane();
    if has_api && !control_plane.facts.is_member() {
        return Ok(vec![refuse(
            &control_plane.member.address,
            "This is not the cluster's control plane, or it was wiped; going on would make a new, empty cluster."
                .into(),
            "Put the control plane's address back, or delete the cluster and create it again.",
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

    for old in dropped.iter().filter(|old| live.map_or(has_api, |live| live.nodes.contains_key(&old.node))) {
        refused.push(refuse(
            &old.address,
            format!("Removing the node {} is not available in this release.", old.node),
            format!("Keep it in the profile; or drain it, run `kubectl delete node {}`, and apply again.", old.node),
        ));
    }
    for Machine { member: new, facts, recorded, .. } in &layout.machines {
        if let Some(old) = recorded.as_ref().filter(|_| facts.mark("begun").is_some()) {
            if (old.role, &old.node, old.ip()) != (new.role, &new.node, new.ip()) {
                let cause = "A node's role, name and internal address are fixed when it joins.".into();
                let remedy = format!("Keep its role, `name: {}` and {}.", old.node, old.ip());
                refused.push(refuse(&new.address, cause, remedy));
            }
        } else if let Some(node) = live.and_then(|live| live.nodes.get(&new.node)) {
            refused.extend(new.check_name_against(&node.node, &layout.id).err());
        }
    }
    Ok(refused)
}
