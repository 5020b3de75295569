//! The profile as the kubeadm backend needs it: with the cloud's machines as its hosts, and the balancer as its API.

use std::collections::BTreeMap;

use slipway_clouds::{Found, Line};
use slipway_model::{profile::Made, *};

use super::{
    books::{Books, Server},
    boot::{USER, key_secret},
    choose::ranges_of,
    estate::{Berth, Estate},
    roster::Fate,
    yard::Yard,
};
use crate::{
    Context,
    kubeadm::{layout::Member, pod_network},
};

/// With the machines that have booted and are not leaving now.
pub fn expanded(record: &ClusterRecord, estate: &Estate) -> Result<ClusterRecord> {
    let mut profile = record.profile.clone();
    let has_controller = profile.has_cloud_controller();
    // The automatic choice goes by the accounts and regions, which are about to be dropped.
    profile.network.get_or_insert_default().plugin.get_or_insert(pod_network(record));
    for pool in profile.pools.iter_mut().filter(|pool| pool.is_on_cloud()) {
        // A controller labels nodes by its own idea of regions and zones.
        (pool.account, pool.zone, pool.region) = (None, None, pool.region.take().filter(|_| !has_controller));
    }
    for berth in estate.berths.iter().filter(|berth| berth.server.booted && berth.fate != Fate::Leaves) {
        let machine = &berth.server.machine;
        let is_its = |pool: &Pool| pool.name == machine.pool && pool.role == machine.role;
        if !profile.pools.iter().any(is_its) {
            profile.pools.push(Pool { name: machine.pool.clone(), role: machine.role, ..Pool::default() });
        }
        let host = host(berth, has_controller)?;
        profile.pools.iter_mut().find(|pool| is_its(pool)).into_iter().for_each(|pool| pool.hosts.push(host.clone()));
    }
    let is_controlled_there =
        record.profile.pools.iter().any(|pool| pool.is_on_cloud() && pool.role == Role::ControlPlane);
    if let Some(yard) = estate.yards.first().filter(|_| is_controlled_there) {
        let allowed = || yard.place.site.allow.iter().map(ToString::to_string).collect();
        profile.network.get_or_insert_default().allow.get_or_insert_with(allowed);
    }
    let balanced = estate.yards.iter().filter(|yard| yard.place.site.balancer);
    name_balancer(&mut profile, balanced.flat_map(|yard| yard.ledger.lines_of("")));
    if let Some(approved) = approved_release(record) {
        profile.kubernetes = Some(approved.to_string());
    }
    Ok(ClusterRecord { profile, ..record.clone() })
}

/// The user's own machines that are in the cluster, whether or not the profile still has them.
pub fn own_members(context: &Context, record: &ClusterRecord) -> Result<Vec<Member>> {
    let (mut members, key) = (Member::recorded(context, record)?, Some(key_secret(&record.id)));
    members.retain(|member| member.ssh.credential != key);
    Ok(members)
}

/// The release that was shown before there were machines to resolve it on, unless the profile now asks for another.
pub fn approved_release(record: &ClusterRecord) -> Option<Version> {
    let approved = Version::try_from(record.kubernetes.clone()?).ok().filter(|_| record.resolved.is_null())?;
    let request = record.profile.kubernetes.as_deref().map(str::parse::<VersionRequest>).transpose().ok()?;
    request.is_none_or(|request| request.allows(approved)).then_some(approved)
}

/// From the ledger alone, for kubeconfigs.
pub fn with_balancer(context: &Context, record: &ClusterRecord) -> Result<ClusterRecord> {
    let (mut books, mut record) = (Books::read(context, &record.id)?, record.clone());
    let balanced = books.places.iter().filter(|place| place.site.balancer);
    name_balancer(&mut record.profile, balanced.flat_map(|place| books.lines.remove(&place.key()).unwrap_or_default()));
    Ok(record)
}

fn name_balancer(profile: &mut Profile, lines: impl Iterator<Item = Line>) {
    if let Some(address) = lines.filter(|line| line.machine.is_empty()).find_map(|line| line.found?.public) {
        profile.api.get_or_insert_default().address.get_or_insert(address);
    }
}

fn host(Berth { yard, server, .. }: &Berth, has_controller: bool) -> Result<Host> {
    let (parts, machine, place) = (yard.ledger.made(server.name()), &server.machine, &yard.place);
    let is_proxied = place.site.balancer && place.balancing == Balancing::ProxyProtocol && machine.is_control_plane();
    let made = Made {
        provider: place.provider.clone(),
        provider_id: parts.values().find_map(|found| found.provider_id.clone()),
        zone: machine.zone.clone().filter(|_| !has_controller),
        size: Some(machine.size.id.clone()).filter(|_| !has_controller),
        proxied_from: if is_proxied { ranges_of(&place.site) } else { Vec::new() },
    };
    Ok(Host {
        address: machine.name.clone(),
        name: Some(machine.name.clone()),
        internal: parts.values().find_map(|found| found.private).map(|address| address.to_string()),
        ssh: Some(login(yard, server, &parts)?),
        made: Some(made),
    })
}

/// Its host key is pinned under its name, since clouds hand addresses on to other machines.
pub fn login(yard: &Yard, server: &Server, parts: &BTreeMap<String, Found>) -> Result<SshSettings> {
    let public = parts.values().find_map(|found| found.public.clone());
    let address = public.or(parts.values().find_map(|found| Some(found.private?.to_string())));
    let silent = || Error::new(ErrorCode::Cloud, "The provider has given it no address.").about(server.name());
    Ok(SshSettings {
        user: Some(USER.into()),
        credential: Some(key_secret(yard.cluster_id())),
        port: Some(slipway_clouds::SSH_PORT),
        dial: Some(address.ok_or_else(silent)?),
        ..SshSettings::default()
    })
}
