//! What a plan says of the choices that were made, and what it warns of.

use slipway_backends::choice;
use slipway_model::*;

use super::Situation;
use crate::parts::{NODE_GROUP, control_plane::allowed};

const AUTOSCALER: &str = "cluster-autoscaler";

pub(super) fn choices(now: &Situation) -> Vec<Choice> {
    let (place, site) = (&now.job.yard.place, now.job.site());
    let ranges: Vec<_> = allowed(site).into_iter().collect();
    let whose = if place.allows_own_address { " (this computer, when the cluster was planned)" } else { "" };
    let subnets = if site.is_private { "private" } else { "public" };
    let network = match &site.existing {
        Some(network) => format!("yours, {}, in {subnets} subnets", network.id),
        None => format!("its own, {}", site.range),
    };
    let mut choices = vec![
        choice("Kubernetes", format!("1.{}", now.resolved.minor)),
        choice("Name in EKS", now.job.name()),
        choice("The API", format!("open to {}{whose}", ranges.join(", "))),
        choice(&format!("Network in {}", now.job.yard.lane), network),
    ];
    choices
        .extend(now.resolved.pools.iter().map(|(pool, chosen)| choice(&format!("Image of {pool}"), &chosen.ami_type)));
    choices
}

pub(super) fn warnings(now: &Situation) -> Vec<Error> {
    let (job, mut warnings) = (&now.job, Vec::new());
    let mut warn = |subject: &str, cause: &str, remedy: &str| {
        warnings.push(Error::new(ErrorCode::Preflight, cause).about(subject).remedy(remedy));
    };
    if job.site().allow.iter().any(|range| range.prefix_len() == 0) {
        warn("network.allow", "Anyone on the internet can reach the API.", "List only your own ranges.");
    }
    let repels = |taint: &String| !taint.to_lowercase().ends_with("prefernoschedule");
    let is_open = |pool: &Pool| pool.machines() > 0 && !pool.taints.iter().flatten().any(repels);
    if !job.record.profile.pools.iter().any(is_open) {
        warn("pools", "Every node is tainted, so cluster DNS may find none to run on.", "Leave one pool untainted.");
    }
    for addon in job.record.profile.addons().into_iter().filter(|addon| addon.name == AUTOSCALER) {
        let options = addon.options.unwrap_or_default();
        let is_named = options.get("clusterName").is_some_and(|name| name.as_str() == Some(job.name()));
        if !is_named && !options.contains_key("groups") {
            let remedy = format!("Set its option `clusterName` to {}.", job.name());
            warn(AUTOSCALER, "It will find no node group: EKS tags them with its own name for the cluster.", &remedy);
        }
    }
    for group in &now.seen.groups {
        if !job.owns(group) {
            let remedy = "Look after it with the tool that made it, and delete it before the cluster.";
            warn(&group.name, "Slipway did not make this node group, and leaves it alone.", remedy);
        } else if group.standing.status == "DEGRADED" {
            let cause = format!("The node group is degraded. {}.", group.standing.issues());
            warn(&group.name, &cause, "Mend the cause, or rotate its pool.");
        }
    }
    let strays = job.yard.strays().filter(|found| !found.by_cluster && found.kind != NODE_GROUP.id);
    for left in strays.filter_map(|found| job.yard.leftover(found).ok()) {
        warn(&left.subject, &left.what, "Delete it at the provider, unless you made it yourself.");
    }
    warnings
}
