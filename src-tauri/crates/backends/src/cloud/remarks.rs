//! What a plan says of the choices made for a cluster's sites, and what it warns of.

use slipway_model::*;

use super::{estate::Estate, roster::Fate};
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

pub fn warnings(profile: &Profile, estate: &Estate) -> Vec<Error> {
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
    if estate.berths.iter().any(|berth| !berth.state.claimed)
        && estate.yards.len() + profile.hosts().take(1).count() > 1
    {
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
