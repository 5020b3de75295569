//! Refuses the edits to a profile that cannot be carried out on a cluster that exists.

use std::collections::HashMap;

use slipway_model::{ClusterRecord, Error, ErrorCode, Result};

use super::{
    layout::{Layout, Member, Ranges, Resolved},
    plan::Live,
};

fn refuse(subject: &str, cause: String, remedy: impl Into<String>) -> Error {
    Error::new(ErrorCode::Unsupported, cause).about(subject).remedy(remedy)
}

/// `before` is the cluster as last approved, and `live` what its API says, if it answers.
pub fn refused(
    before: &ClusterRecord,
    ledger: &[Member],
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

    let mut wanted: HashMap<_, _> = layout.machines.iter().map(|machine| (&machine.member.address, machine)).collect();
    for old in ledger {
        let may_be_node = live.map_or(has_api, |live| live.nodes.contains_key(&old.node));
        match wanted.remove(&old.address) {
            None if may_be_node => refused.push(refuse(
                &old.address,
                format!("Removing the node {} is not available in this release.", old.node),
                format!(
                    "Keep it in the profile; or drain it, run `kubectl delete node {}`, and apply again.",
                    old.node
                ),
            )),
            Some(new) if new.facts.mark("begun").is_some() => {
                let new = &new.member;
                if (old.role, &old.node, old.ip()) != (new.role, &new.node, new.ip()) {
                    let cause = "A node's role, name and internal address are fixed when it joins.".into();
                    refused.push(refuse(
                        &old.address,
                        cause,
                        format!("Keep its role, `name: {}` and {}.", old.node, old.ip()),
                    ));
                }
            }
            _ => {}
        }
    }
    for member in wanted.into_values().map(|machine| &machine.member) {
        if live.is_some_and(|live| live.nodes.contains_key(&member.node)) {
            let cause = format!("The cluster already has a node named {}.", member.node);
            refused.push(refuse(&member.address, cause, "Give this machine another `name`."));
        }
    }
    Ok(refused)
}
