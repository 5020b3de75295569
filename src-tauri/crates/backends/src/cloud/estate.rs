//! A cluster's sites and cloud machines: as the ledger has them, as the clouds show them, and what becomes of each.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    net::Ipv4Addr,
    sync::Arc,
};

use futures::future::try_join_all;
use ipnet::Ipv4Net;
use slipway_clouds::{Machine, State};
use slipway_model::{profile::DEFAULT_DISK_GIB, *};

use super::{
    books::{Books, Place, Server},
    choose, hosts,
    roster::{Fate, Present, Roster, Wanted, roster},
    spanning,
    yard::Yard,
};
use crate::{
    Context,
    kubeadm::{layout::Member, network::PodNetwork},
};

pub struct Berth {
    pub yard: Arc<Yard>,
    pub server: Server,
    pub state: Present,
    pub fate: Fate,
}

impl Berth {
    pub fn name(&self) -> &str {
        self.server.name()
    }

    /// It stays, and is not yet there to be logged in to.
    pub fn is_unfinished(&self) -> bool {
        let Self { yard, server, .. } = self;
        let parts = || yard.cloud.machine_parts(&yard.place.site, &server.machine);
        self.fate == Fate::Stays
            && (!server.booted || parts().iter().any(|part| yard.pending(server.name(), part).is_some()))
    }
}

pub struct Estate {
    pub yards: Vec<Arc<Yard>>,
    /// The sites that no pool is in any more.
    pub abandoned: Vec<Arc<Yard>>,
    /// With those that are still to be made.
    pub berths: Vec<Berth>,
    pub network: PodNetwork,
    pub notes: HashMap<String, String>,
    /// What the ledger must be told before any step runs.
    pub news: Vec<Resource>,
}

/// Which machines a rotation replaces, besides those that the ledger marks.
#[derive(Clone, Default)]
pub struct Rotation {
    pub retiring: Vec<String>,
    pub batch: Option<u16>,
}

impl Estate {
    pub async fn observe(context: &Context, record: &ClusterRecord, rotation: &Rotation) -> Result<Self> {
        let (profile, mut books) = (&record.profile, Books::read(context, &record.id)?);
        let network = PodNetwork::wanted(record)?;
        let (places, place_of) = choose::places(context, record, &books.places).await?;
        let dropped = books.places.iter().filter(|old| places.iter().all(|place| place.key() != old.key()));
        let all: Vec<_> = places.iter().chain(dropped).cloned().collect();
        let lines: Vec<_> = all.iter().map(|place| books.lines.remove(&place.key()).unwrap_or_default()).collect();
        let yards = all.into_iter().zip(lines).map(|(place, lines)| {
            let is_new = books.places.iter().all(|old| old.key() != place.key());
            Yard::observe(context, place, lines, is_new)
        });
        let mut yards = try_join_all(yards).await?;

        let mut news: Vec<_> = yards.iter().flat_map(|yard| yard.moved.clone()).collect();
        let chosen: HashSet<_> = rotation.retiring.iter().collect();
        for server in books.servers.iter_mut().filter(|server| chosen.contains(&server.machine.name)) {
            server.retiring = true;
            news.push(server.resource());
        }
        let claimed: HashSet<_> = Member::recorded(context, record)?.into_iter().map(|member| member.address).collect();
        let present = books.servers.iter().map(|server| {
            let is_here =
                |pool: &&Pool| pool.name == server.machine.pool && place_of.get(&pool.name) == Some(&server.place);
            Ok(judge(
                yard_of(&yards, server)?,
                server,
                profile.pools.iter().find(is_here),
                claimed.contains(server.name()),
            ))
        });
        let mut present: Vec<_> = present.collect::<Result<_>>()?;
        if network.over_internet {
            // The address of one that is lost may be a stranger's by now.
            let servers = books.servers.iter().zip(&present).filter(|(_, state)| !state.lost && !state.stopped);
            let public = public_addresses(context, record, &yards, servers.map(|(server, _)| server))?;
            for yard in yards[..places.len()].iter_mut().filter_map(Arc::get_mut) {
                yard.place.site.peers = Ipv4Net::aggregate(&[&yard.place.site.peers[..], &public[..]].concat());
            }
        }
        let pools: Vec<_> = profile.pools.iter().filter(|pool| pool.is_on_cloud()).collect();
        let wanted =
            pools.iter().map(|pool| Wanted { pool: pool.name.clone(), role: pool.role, count: pool.machines() });
        let own_roles: Vec<_> = profile.hosts().map(|(pool, _)| pool.role).collect();
        let batch = rotation.batch.or(profile.upgrade.as_ref().and_then(|upgrade| upgrade.batch)).unwrap_or(1);
        let Roster { mut fates, to_make } = roster(&wanted.collect::<Vec<_>>(), &present, &own_roles, batch.into());

        let mut serial = books.places.iter().map(|place| place.serial).max().unwrap_or(0);
        for (pool, count) in pools.into_iter().zip(to_make) {
            let yard = yards
                .iter_mut()
                .find(|yard| place_of.get(&pool.name) == Some(&yard.place.key()))
                .and_then(Arc::get_mut);
            let place = &mut yard.ok_or_else(|| Error::internal("A pool has no site."))?.place;
            let mut in_zone = BTreeMap::new();
            let staying =
                present.iter().zip(&fates).filter(|(machine, fate)| machine.pool == pool.name && **fate == Fate::Stays);
            staying.for_each(|(machine, _)| *in_zone.entry(machine.zone.clone()).or_insert(0) += 1);
            for _ in 0..count {
                serial += 1;
                let server = new_server(place, pool, serial, &mut in_zone);
                news.push(server.resource());
                present.push(Present { pool: pool.name.clone(), role: pool.role, ..Present::default() });
                fates.push(Fate::Stays);
                books.servers.push(server);
            }
        }
        // A site comes before its machines, which cannot be read without it.
        let changed = yards.iter().filter(|yard| !books.places.contains(&yard.place));
        news.splice(0..0, changed.map(|yard| yard.place.resource()));
        let berths =
            books.servers.into_iter().zip(present).zip(fates).map(|((server, state), fate)| {
                Ok(Berth { yard: yard_of(&yards, &server)?.clone(), server, state, fate })
            });
        let berths = berths.collect::<Result<_>>()?;
        let abandoned = yards.split_off(places.len());
        Ok(Self { yards, abandoned, berths, network, notes: books.notes, news })
    }

    pub fn with_fate(&self, fate: Fate) -> impl Iterator<Item = &Berth> {
        self.berths.iter().filter(move |berth| berth.fate == fate)
    }
}

pub fn yard_of<'a>(yards: &'a [Arc<Yard>], server: &Server) -> Result<&'a Arc<Yard>> {
    let yard = yards.iter().find(|yard| yard.place.key() == server.place);
    yard.ok_or_else(|| Error::internal("The ledger has a machine without its site.").about(server.name()))
}

/// Of these servers, as far as they are made, and of the user's hosts, with those that are leaving.
fn public_addresses<'a>(
    context: &Context,
    record: &ClusterRecord,
    yards: &[Arc<Yard>],
    servers: impl Iterator<Item = &'a Server>,
) -> Result<Vec<Ipv4Net>> {
    let mut all: Vec<Ipv4Addr> =
        record.profile.hosts().filter_map(|(_, host)| spanning::public_address(host)).collect();
    all.extend(hosts::own_members(context, record)?.iter().filter_map(Member::public));
    for server in servers {
        let parts = yard_of(yards, server)?.ledger.made(server.name());
        all.extend(parts.values().find_map(|found| found.public.as_ref()?.parse::<Ipv4Addr>().ok()));
    }
    Ok(all.into_iter().map(Into::into).collect())
}

/// `pool` is the machine's, if that is still in this site.
fn judge(yard: &Yard, server: &Server, pool: Option<&Pool>, claimed: bool) -> Present {
    let (machine, instance) = (&server.machine, yard.instance(server.name()));
    let is_current = pool.zip(yard.place.pools.get(&machine.pool)).is_some_and(|(pool, choice)| {
        (&machine.size.id, &machine.image.id) == (&choice.size.id, &choice.image.id)
            && (machine.size.disk_gib.is_some() || machine.disk_gib == pool.disk.unwrap_or(DEFAULT_DISK_GIB))
            && (pool.zone.is_none() || pool.zone == machine.zone)
    });
    Present {
        pool: machine.pool.clone(),
        role: machine.role,
        zone: machine.zone.clone(),
        outdated: server.retiring || !is_current,
        claimed,
        joined: server.joined,
        stopped: instance.as_ref().and_then(|line| yard.seen(line)).is_some_and(|found| found.state == State::Stopped),
        lost: instance.is_some_and(|line| yard.is_gone(&line)),
    }
}

/// In the zone where the pool has the fewest.
fn new_server(place: &mut Place, pool: &Pool, serial: u32, in_zone: &mut BTreeMap<Option<String>, usize>) -> Server {
    let choice = &place.pools[&pool.name];
    let zone = choice.zones.iter().cloned().map(Some).min_by_key(|zone| in_zone.get(zone).copied()).flatten();
    *in_zone.entry(zone.clone()).or_insert(0) += 1;
    let machine = Machine {
        name: place.site.name(&format!("{}-{serial}", pool.name)),
        pool: pool.name.clone(),
        role: pool.role,
        zone: zone.clone(),
        size: choice.size.clone(),
        image: choice.image.clone(),
        disk_gib: pool.disk.unwrap_or(DEFAULT_DISK_GIB),
    };
    place.serial = serial;
    if let Some(zone) = zone.filter(|zone| !place.site.zones.contains(zone)) {
        place.site.zones.push(zone);
    }
    Server::new(place.key(), machine)
}
