//! Settles what the profile leaves open: as the machines have it, or afresh for a new cluster.

use slipway_model::*;

use super::{
    edits,
    layout::Resolved,
    observe::Looks,
    settled::{Description, Settled, cluster_named},
    supply,
};
use crate::{Context, tunnel_port};

/// Takes from the machines what another Slipway has settled: the whole cluster, if this one does not know it, or a
/// newer release. Returns what the cluster was last approved as, unless it is new.
pub fn learn(context: &Context, mut record: ClusterRecord, looks: &Looks) -> Result<(ClusterRecord, Option<Settled>)> {
    let seen = || looks.iter().flatten().map(|(_, facts)| facts);
    let before = context.store.cluster(&record.profile.name)?;
    if before.is_none() {
        let mut control_planes =
            seen().filter(|facts| Description::found(facts).is_some_and(|found| found.role == Role::ControlPlane));
        if let Some(id) = control_planes.find_map(|facts| cluster_named(&record.profile.name, facts)) {
            record.id = id.into();
        }
    }
    let own = before.as_ref().map(Settled::recorded).transpose()?.flatten();
    let is_current = |found: &Settled| {
        own.as_ref().is_none_or(|Settled { resolved: own, .. }| {
            own.generation != found.resolved.generation || own.kubernetes <= found.resolved.kubernetes
        })
    };
    let Some(found) = Settled::found(&record.id, seen()).filter(is_current) else {
        // Nodes of a cluster whose control planes the profile leaves out must not be given a new one.
        let has_nodes = seen().any(|facts| facts.cluster() == Some(&record.id) && facts.is_member());
        if own.is_none() && has_nodes {
            return Err(edits::no_control_plane(&record.profile.name));
        }
        return Ok((record, own));
    };
    resolve_as(context, &mut record, found.resolved.clone())?;
    Ok((record, Some(found)))
}

/// With this computer's own port for the tunnel.
pub fn resolve_as(context: &Context, record: &mut ClusterRecord, resolved: Resolved) -> Result<()> {
    let tunnel_port = match Resolved::of(record)? {
        Some(own) => own.tunnel_port,
        None => tunnel_port(context, &record.id)?,
    };
    record.resolved = serde_json::to_value(Resolved { tunnel_port, ..resolved }).map_err(Error::internal)?;
    Ok(())
}

pub async fn first_choices(
    context: &Context,
    record: &ClusterRecord,
    kubernetes: Version,
    network: NetworkPlugin,
) -> Result<Resolved> {
    let profile = &record.profile;
    let mut this_computer = None;
    for (pool, host) in profile.hosts().filter(|(pool, _)| pool.role == Role::ControlPlane) {
        let session = context.ssh.session(&host.address, &profile.ssh_for(pool, host)).await?;
        // Through a jump host, the machine sees that host and not this computer.
        this_computer =
            session.endpoints().filter(|_| !session.is_jumped()).map(|ends| ends.client.to_canonical().into());
    }
    let runtime = supply::runtime(supply::bundle_of(profile)?.as_ref());
    Ok(Resolved {
        kubernetes,
        stops: Vec::new(),
        containerd: runtime.containerd,
        runc: runtime.runc,
        cni_plugins: runtime.cni_plugins,
        checksums: Default::default(),
        this_computer,
        tunnel_port: tunnel_port(context, &record.id)?,
        generation: 0,
        etcd: Some(runtime.etcd),
        backup_key: None,
        network,
    })
}
