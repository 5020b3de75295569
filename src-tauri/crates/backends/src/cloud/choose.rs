//! Settles what a profile leaves open about its sites. What was chosen before stays, until the profile says otherwise.

use std::{collections::BTreeMap, net::Ipv4Addr};

use aws_lc_rs::digest::{SHA256, digest};
use ipnet::Ipv4Net;
use slipway_clouds::Site;
use slipway_model::{profile::overlap, *};

use super::{
    address,
    books::{Place, place_key},
    hosts,
    pool_choice::choose_for,
};
use crate::{
    Context,
    kubeadm::layout::{Member, Ranges},
};

const SUGGESTIONS: usize = 8;

/// The sites of the profile's pools, with the key of each pool's, by its name.
pub async fn places(
    context: &Context,
    record: &ClusterRecord,
    before: &[Place],
) -> Result<(Vec<Place>, BTreeMap<String, String>)> {
    let profile = &record.profile;
    if before.iter().any(|place| place.site.controller != profile.has_cloud_controller())
        || (before.is_empty() && profile.has_cloud_controller() && !record.resolved.is_null())
    {
        let cause = "Whether the cloud's controller runs is fixed when a cluster is created: kubelets must know when they register.";
        return Err(Error::new(ErrorCode::Unsupported, cause).about("cloud.controller").remedy("Keep it as it was."));
    }
    let (mut places, mut keys, mut problems) = (Vec::<Place>::new(), BTreeMap::new(), Vec::new());
    for (index, pool) in profile.pools.iter().enumerate() {
        let (Some(account), Some(region)) = (&pool.account, &pool.region) else { continue };
        let at = |key: &'static str| {
            move |error: Error| Error { subject: error.subject.or(Some(format!("pools[{index}].{key}"))), ..error }
        };
        let account =
            context.account(account).map_err(|error| at("account")(Error { code: ErrorCode::BadInput, ..error }))?;
        let key = place_key(&account.id, region);
        if !places.iter().any(|place| place.key() == key) {
            let place = match before.iter().find(|place| place.key() == key) {
                Some(place) => unchanged_network(place.clone(), pool).map_err(at("network"))?,
                None if profile.has_cloud_controller() && !record.resolved.is_null() => {
                    let cause = "The cloud's controller would delete the nodes of another account or region.";
                    let remedy = "Keep the account and region, or make a new cluster there.";
                    return Err(at("region")(Error::new(ErrorCode::Unsupported, cause).remedy(remedy)));
                }
                None => {
                    check_region(context, &account, region).await.map_err(at("region"))?;
                    let others: Vec<_> = before.iter().chain(&places).collect();
                    new_place(context, record, &account, pool, &others).await.map_err(at("network"))?
                }
            };
            places.push(with_allowed(place, profile, &account).await?);
        }
        if let Some(place) = places.iter_mut().find(|place| place.key() == key) {
            match choose_for(context, &account, place, pool).await {
                Ok(choice) => drop(place.pools.insert(pool.name.clone(), choice)),
                Err((key, error)) => problems.push(at(key)(error)),
            }
        }
        keys.insert(pool.name.clone(), key);
    }
    Error::all(problems)?;
    let members = hosts::own_members(context, record)?;
    if !places.is_empty() {
        check_own_hosts(profile, &members)?;
    }
    // Those that are leaving must be let in until they have left.
    let own: Vec<_> = own_hosts(profile).chain(members.iter().map(|member| member.ip().into())).collect();
    connect_up(&mut places, profile, &keys, before, &own);
    Ok((places, keys))
}

pub(super) async fn check_region(context: &Context, account: &Account, region: &str) -> Result<()> {
    let regions = context.regions(account).await?;
    match regions.iter().any(|each| each.id == region) {
        true => Ok(()),
        false => Err(unknown("region", region, regions.iter().map(|each| &*each.id))),
    }
}

pub fn unknown<'a>(what: &str, given: &str, known: impl Iterator<Item = &'a str>) -> Error {
    let mut known: Vec<_> = known.collect();
    known.sort_by_cached_key(|each| strsim::levenshtein(&each.to_lowercase(), &given.to_lowercase()));
    known.truncate(SUGGESTIONS);
    let remedy =
        if known.is_empty() { "It offers none here.".into() } else { format!("The nearest are {}.", known.join(", ")) };
    Error::bad_input(format!("The provider offers no {what} `{given}` here.")).remedy(remedy)
}

pub(super) fn unchanged_network(place: Place, pool: &Pool) -> Result<Place> {
    if (&place.network.0, &place.network.1) == (&pool.network, &pool.subnets) {
        return Ok(place);
    }
    let cause = "A cluster's network in a region is fixed once it has been approved.";
    Err(Error::new(ErrorCode::Unsupported, cause)
        .remedy("Keep `network` and `subnets` as they were, or delete the cluster."))
}

pub(super) async fn new_place(
    context: &Context,
    record: &ClusterRecord,
    account: &Account,
    pool: &Pool,
    others: &[&Place],
) -> Result<Place> {
    slipway_clouds::ensure_machines(slipway_clouds::provider(&account.provider)?)?;
    let controller = record.profile.has_cloud_controller();
    if controller {
        context.cloud(account).await?.ensure_controller().map_err(|error| error.about("cloud.controller"))?;
    }
    let region = pool.region.clone().unwrap_or_default();
    let (catalogue, mut ranges) = (context.catalogue(account, &region).await?, Ranges::of(&record.profile)?);
    if !record.profile.backend().info().takes("network.pods") {
        // Its pods have the network's own addresses, so only the service range is to be kept clear of.
        ranges.pods = ranges.services;
    }
    let private = match pool.network.is_some() && context.backend(record.profile.backend())?.takes_private_subnets() {
        true => context.cloud(account).await?.private_networks(&region).await?,
        false => Vec::new(),
    };
    let existing = pool.network.as_ref().map(|name| existing_network(&catalogue, &private, name, pool, &ranges));
    let (existing, is_private) = existing.transpose()?.unzip();
    let theirs = catalogue.networks.iter().flat_map(|network| &network.subnets).map(|subnet| subnet.range);
    let mut taken: Vec<_> = theirs.chain(catalogue.taken.iter().copied()).collect();
    taken.extend(others.iter().flat_map(|place| ranges_of(&place.site)).chain(own_hosts(&record.profile)));
    taken.extend([ranges.pods, ranges.services]);
    // Upper 10/8 first: offices and VPNs tend to use the lower.
    let range = (128..=255).chain(0..128).map(|second| Ipv4Net::new_assert(Ipv4Addr::new(10, second, 0, 0), 16));
    let range = range
        .chain((16..32).map(|second| Ipv4Net::new_assert(Ipv4Addr::new(172, second, 0, 0), 16)))
        .find(|range| existing.is_some() || !taken.iter().any(|taken| overlap(*range, *taken)))
        .ok_or_else(|| {
            Error::bad_input("No private range is free for a new network.").remedy("Name one of yours in `network`.")
        })?;
    let stem = match others.first() {
        Some(other) => other.site.stem.clone(),
        None => stem(context, &record.profile.name)?,
    };
    Ok(Place {
        account: account.id.clone(),
        provider: account.provider.clone(),
        site: Site {
            cluster_id: record.id.clone(),
            stem,
            region,
            range,
            existing,
            is_private: is_private == Some(true),
            controller,
            ..Site::default()
        },
        allows_own_address: false,
        network: (pool.network.clone(), pool.subnets.clone()),
        balancing: catalogue.balancing.clone(),
        pools: BTreeMap::new(),
        serial: 0,
    })
}

/// It differs between computers and from a forgotten cluster's, yet is the same in a plan and in the apply after it.
fn stem(context: &Context, cluster: &str) -> Result<String> {
    let seed = format!("{} {cluster} {:?}", context.store.folder_id()?, context.store.last_operation_named(cluster)?);
    let name = if cluster.starts_with(|first: char| first.is_ascii_lowercase()) {
        cluster.into()
    } else {
        format!("k{cluster}")
    };
    let short: String = name.chars().take(19).collect();
    Ok(format!("{}-{}", short.trim_end_matches('-'), hex::encode(&digest(&SHA256, seed.as_bytes()).as_ref()[..2])))
}

/// Whether a machine's name starts with a stem that was made from the same cluster name as this one.
pub fn has_same_name(stem: &str, machine: &str) -> bool {
    let Some((name, digits)) = stem.rsplit_once('-') else { return false };
    let theirs = machine.strip_prefix(name).and_then(|rest| rest.strip_prefix('-')?.split_once('-'));
    theirs.is_some_and(|(theirs, _)| theirs.len() == digits.len() && hex::decode(theirs).is_ok())
}

/// With whether its subnets are among the `private`. Those are taken if they are named, or if there are no others.
fn existing_network(
    catalogue: &Catalogue,
    private: &[CloudNetwork],
    name: &str,
    pool: &Pool,
    ranges: &Ranges,
) -> Result<(CloudNetwork, bool)> {
    let named: Vec<_> =
        catalogue.networks.iter().filter(|network| network.id == name || network.name == name).collect();
    let mut network = match named[..] {
        [one] => one.clone(),
        [] => return Err(unknown("network", name, catalogue.networks.iter().map(|network| &*network.id))),
        _ => return Err(Error::bad_input(format!("Several networks are named `{name}`.")).remedy("Give its id.")),
    };
    let private =
        private.iter().find(|each| each.id == network.id).map(|each| each.subnets.clone()).unwrap_or_default();
    if pool.subnets.is_some() || network.subnets.is_empty() {
        network.subnets.extend(private.iter().cloned());
    }
    if let Some(names) = &pool.subnets {
        let find = |name: &String| {
            let subnet = network.subnets.iter().find(|subnet| subnet.id == *name || subnet.name == *name);
            subnet.cloned().ok_or_else(|| unknown("subnet", name, network.subnets.iter().map(|subnet| &*subnet.id)))
        };
        network.subnets = names.iter().map(find).collect::<Result<_>>()?;
    }
    if network.subnets.is_empty() {
        return Err(Error::bad_input(format!("`{name}` has no subnet that machines can use here."))
            .remedy("Add one, or leave `network` out."));
    }
    let is_private = network.subnets.iter().any(|subnet| private.contains(subnet));
    if is_private && !network.subnets.iter().all(|subnet| private.contains(subnet)) {
        return Err(Error::bad_input("Some of the subnets are public, and some private.")
            .remedy("List only those for the machines, all of one kind."));
    }
    match network
        .subnets
        .iter()
        .find(|subnet| overlap(subnet.range, ranges.pods) || overlap(subnet.range, ranges.services))
    {
        Some(subnet) if ranges.pods == ranges.services => {
            Err(Error::bad_input(format!("The subnet {} overlaps the cluster's service range.", subnet.range))
                .remedy("Set `network.services` to another range."))
        }
        Some(subnet) => {
            Err(Error::bad_input(format!("The subnet {} overlaps the cluster's pod or service range.", subnet.range))
                .remedy("Set `network.pods` and `network.services` to other ranges."))
        }
        None => Ok((network, is_private)),
    }
}

pub(super) async fn with_allowed(mut place: Place, profile: &Profile, account: &Account) -> Result<Place> {
    let given = profile.network.as_ref().and_then(|network| network.allow.as_ref());
    match given {
        Some(ranges) => {
            place.site.allow =
                ranges.iter().map(|range| range.parse().map_err(Error::internal)).collect::<Result<_>>()?
        }
        None if place.allows_own_address => {}
        None => place.site.allow = vec![address::seen_by(Some(account)).await?],
    }
    place.site.allow.sort();
    place.site.allow.dedup();
    Ok(Place { allows_own_address: given.is_none(), ..place })
}

/// Tells each site of the others, and gives the one with several control planes its balancer.
fn connect_up(
    places: &mut [Place],
    profile: &Profile,
    keys: &BTreeMap<String, String>,
    before: &[Place],
    own: &[Ipv4Net],
) {
    let control_planes = |place: &Place| {
        let here = profile.pools.iter().filter(|pool| keys.get(&pool.name) == Some(&place.key()));
        here.filter(|pool| pool.role == Role::ControlPlane).map(Pool::machines).sum::<usize>()
    };
    // Kubeconfigs name a balancer, so it stays while it has a control plane.
    let kept = places.iter().position(|place| place.site.balancer && control_planes(place) > 0);
    let can_balance =
        |place: &Place| control_planes(place) > 1 && !matches!(place.balancing, Balancing::Unavailable { .. });
    let has_own = profile.api.as_ref().is_some_and(|api| api.address.is_some());
    let balanced = kept.or(places.iter().position(can_balance)).filter(|_| !has_own);
    let all: Vec<_> = places.iter().chain(before).map(|place| (place.key(), ranges_of(&place.site))).collect();
    for (index, place) in places.iter_mut().enumerate() {
        let key = place.key();
        let elsewhere = all.iter().filter(|(other, _)| *other != key).flat_map(|(_, ranges)| ranges.iter().copied());
        place.site.peers = Ipv4Net::aggregate(&elsewhere.chain(own.iter().copied()).collect());
        place.site.balancer = balanced == Some(index);
        place.pools.retain(|pool, _| keys.get(pool) == Some(&key));
    }
}

pub fn ranges_of(site: &Site) -> Vec<Ipv4Net> {
    site.existing
        .as_ref()
        .map_or(vec![site.range], |network| network.subnets.iter().map(|subnet| subnet.range).collect())
}

fn own_hosts(profile: &Profile) -> impl Iterator<Item = Ipv4Net> {
    profile.hosts().filter_map(|(_, host)| ip_of(host)).map(Into::into)
}

fn ip_of(host: &Host) -> Option<Ipv4Addr> {
    host.internal.as_ref().unwrap_or(&host.address).parse().ok()
}

fn check_own_hosts(profile: &Profile, members: &[Member]) -> Result<()> {
    let is_new = |host: &Host| members.iter().all(|member| member.address != host.address);
    Error::all(profile.hosts().filter(|(_, host)| ip_of(host).is_none() && is_new(host)).map(|(_, host)| {
        Error::bad_input("The clouds' firewalls must admit this host, and the profile has no IPv4 address for it.")
            .about(&host.address)
            .remedy("Give the one for cluster traffic in `internal`.")
    }))
}
