//! Whether a pod network can connect machines that are in several sites.

use std::net::Ipv4Addr;

use slipway_model::*;

use crate::kubeadm::network::{PodNetwork, count_sites, is_public, named_in};

/// Some machines that must reach each other at their private addresses, which Slipway does not bring about.
pub struct Gap<'a> {
    why: String,
    /// What does without that.
    instead: String,
    pools: Vec<&'a Pool>,
}

pub fn public_address(host: &Host) -> Option<Ipv4Addr> {
    [Some(&host.address), host.internal.as_ref()].into_iter().flatten().flat_map(|text| text.parse()).find(is_public)
}

pub fn gap<'a>(profile: &'a Profile, network: &PodNetwork) -> Option<Gap<'a>> {
    let pools: Vec<_> = profile.pools.iter().collect();
    if count_sites(&profile.pools) < 2 {
        return None;
    }
    if !network.over_internet {
        let why = format!("{} needs the nodes' private addresses to reach each other", network.plugin);
        return Some(Gap { why, instead: "Give a new cluster `network.plugin: kilo`".into(), pools });
    }
    if let Some((_, host)) = profile.hosts().find(|(_, host)| public_address(host).is_none()) {
        let why = format!("{} has no public address at which Kilo could reach it", host.address);
        return Some(Gap { why, instead: "List that host by its public IPv4 address".into(), pools });
    }
    let pools: Vec<_> = pools.into_iter().filter(|pool| pool.role != Role::Worker).collect();
    (count_sites(pools.iter().copied()) > 1).then(|| Gap {
        why: "etcd must reach the control planes at their private addresses before Kilo can start".into(),
        instead: "Keep the control planes and etcd in one account and region".into(),
        pools,
    })
}

/// A network of the user's may be peered, and one that Slipway makes is connected to nothing. The routed network
/// is only warned of, as the way for those who connect the networks themselves once they are made.
pub fn check(profile: &Profile, network: &PodNetwork) -> Result<()> {
    let Some(Gap { why, instead, pools }) = gap(profile, network).filter(|_| !network.is_routed()) else {
        return Ok(());
    };
    let Some(pool) = pools.iter().find(|pool| pool.is_on_cloud() && pool.network.is_none()) else { return Ok(()) };
    let cause = format!("The pool `{}` gets a network of its own that is connected to no other, and {why}.", pool.name);
    let remedy = format!(
        "{instead}; or give each cloud pool a `network` of yours that is peered with the others. \
         To connect Slipway's networks yourself, make the cluster with `network.plugin: routed`."
    );
    Err(Error::bad_input(cause).about("network.plugin").remedy(remedy))
}

/// What the plan of a new cluster says of its pod network.
pub fn words(profile: &Profile, network: &PodNetwork) -> String {
    match (named_in(profile), count_sites(&profile.pools)) {
        (None, sites @ 2..) => {
            format!("{}: an encrypted mesh, since the machines are in {sites} separate networks", network.words())
        }
        _ => network.words(),
    }
}
