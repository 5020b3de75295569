//! What a plan says of the choices made for a cluster's sites, and what it warns of.

use std::sync::Arc;

use slipway_clouds::{Class, Found, State};
use slipway_model::*;

use super::{choose::has_same_name, estate::Estate, roster::Fate, spanning, yard::Yard};
use crate::choice;

pub fn choices(estate: &Estate) -> Vec<Choice> {
    let mut choices = Vec::new();
    for yard in &estate.yards {
        let (site, lane) = (&yard.place.site, &yard.lane);
        let allowed: Vec<_> = site.allow.iter().map(ToString::to_string).collect();
        let whose = if yard.place.allows_own_address { " (this computer, when the cluster was planned)" } else { "" };
        choices.push(choice("SSH and the API", format!("open to {}{whose}", allowed.join(", "))));
        let network =
            site.existing.as_ref().map_or(format!("its own, {}", site.range), |own| format!("yours, {}", own.id));
        choices.push(choice(&format!("Network in {lane}"), network));
        for (pool, chosen) in &yard.place.pools {
            choices.push(choice(&format!("Image of {pool}"), chosen.image.title.clone()));
        }
    }
    let mut seen = Vec::new();
    choices.retain(|choice| {
        !seen.contains(choice) && {
            seen.push(choice.clone());
            true
        }
    });
    choices
}

/// `has_own_hosts` counts those that are leaving too.
pub fn warnings(profile: &Profile, estate: &Estate, has_own_hosts: bool) -> Vec<Error> {
    let warning = |subject: &str, cause: String, remedy: &str| {
        Error::new(ErrorCode::Preflight, cause).about(subject).remedy(remedy)
    };
    let mut warnings = Vec::new();
    if estate.yards.iter().flat_map(|yard| &yard.place.site.allow).any(|range| range.prefix_len() == 0) {
        warnings.push(warning(
            "network.allow",
            "Anyone on the internet can reach SSH and the API.".into(),
            "List only your own ranges.",
        ));
    }
    let has_members =
        |yard: &&Arc<Yard>| estate.berths.iter().any(|berth| berth.state.claimed && Arc::ptr_eq(&berth.yard, yard));
    let networks =
        estate.yards.len() + estate.abandoned.iter().filter(has_members).count() + usize::from(has_own_hosts);
    let moves_etcd = estate.berths.iter().any(|berth| berth.fate != Fate::Stays && berth.state.role != Role::Worker);
    let is_meshed = estate.network.over_internet && spanning::gap(profile, &estate.network).is_none() && !moves_etcd;
    if networks > 1 && !is_meshed && estate.berths.iter().any(|berth| !berth.state.claimed) {
        let cause = "The machines are in separate networks, and Slipway does not connect those.".into();
        warnings.push(warning(
            "pools",
            cause,
            "Use networks of yours whose private addresses reach each other, by peering or a VPN.",
        ));
    }
    let has_balancer = estate.yards.iter().any(|yard| yard.place.site.balancer)
        || profile.api.as_ref().is_some_and(|api| api.address.is_some());
    for yard in estate.yards.iter().filter(|_| !has_balancer && profile.count(Role::ControlPlane) > 1) {
        if let Balancing::Unavailable { why } = &yard.place.balancing {
            warnings.push(warning(
                &yard.lane,
                format!("Kubeconfigs will name one control plane, and no balancer. {why}"),
                "Put a balancer or a DNS name of yours in `api.address`.",
            ));
        }
    }
    if !has_balancer
        && estate
            .berths
            .iter()
            .any(|berth| berth.fate != Fate::Stays && berth.state.claimed && berth.state.role == Role::ControlPlane)
    {
        warnings.push(warning(
            "pools",
            "A control plane leaves, and kubeconfigs that name its address stop working.".into(),
            "Export them again afterwards.",
        ));
    }
    for yard in &estate.yards {
        for left in yard.strays().filter(|found| !found.by_cluster).filter_map(|found| yard.leftover(found).ok()) {
            warnings.push(warning(&left.subject, left.what, "Delete it at the provider, unless you made it yourself."));
        }
        for (pool, chosen) in profile.pools.iter().filter_map(|pool| Some((pool, yard.place.pools.get(&pool.name)?))) {
            if let Some(own) = chosen.size.disk_gib.filter(|own| pool.disk.is_some_and(|asked| asked != *own)) {
                warnings.push(warning(
                    &pool.name,
                    format!("{} comes with a disk of {own} GiB, so `disk` does not count.", chosen.size.id),
                    "Choose another size for another disk.",
                ));
            }
        }
    }
    warnings
}

/// Another data folder, or this one before `forget`, may have applied the same profile.
pub async fn namesakes(estate: &Estate) -> Vec<Error> {
    let mut warnings = Vec::new();
    for yard in estate.yards.iter().filter(|yard| yard.ledger.lines().is_empty()) {
        let site = &yard.place.site;
        let is_namesake = |found: &Found| {
            found.cluster != site.cluster_id && found.state != State::Leaving && has_same_name(&site.stem, &found.name)
        };
        for kind in yard.cloud.kinds().iter().filter(|kind| kind.class == Class::Machine) {
            // A plan does not need this answer, and making reports whatever is wrong with the account.
            let listed = yard.cloud.list(&site.region, *kind, None).await.unwrap_or_default();
            warnings.extend(listed.into_iter().find(is_namesake).map(|found| {
                let cause =
                    format!("{} belongs to another cluster of this name. This plan makes a second.", found.name);
                Error::new(ErrorCode::Preflight, cause)
                    .about(&yard.lane)
                    .remedy("To change that one, use the computer that made it. `slipway account search` lists it.")
            }));
        }
    }
    warnings
}
