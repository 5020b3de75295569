//! Renewing, restoring and rotating a cluster that has cloud machines.

use std::collections::HashSet;

use serde_json::{Value, json};
use slipway_model::*;

use super::{
    books::{Books, Server},
    estate::{Estate, Rotation},
    hosts, plan,
    roster::Fate,
};
use crate::{Context, Planned};

/// Plans a task of the kubeadm backend on the machines that there are.
pub async fn with_hosts<Fut>(
    context: &Context,
    record: ClusterRecord,
    plan: impl FnOnce(ClusterRecord) -> Fut,
) -> Result<Planned>
where
    Fut: Future<Output = Result<Planned>>,
{
    if !super::is_involved(context, &record)? {
        return plan(record).await;
    }
    let mut estate = Estate::observe(context, &record, &Rotation::default()).await?;
    if !estate.berths.iter().any(|berth| berth.server.booted) && record.profile.hosts().next().is_none() {
        return Err(Error::new(ErrorCode::Conflict, "The cluster has no machines yet.")
            .about(&record.profile.name)
            .remedy("Apply its profile first."));
    }
    // Those that a rotation has yet to take out are still part of the cluster.
    estate
        .berths
        .iter_mut()
        .filter(|berth| berth.state.claimed && !berth.state.lost && !berth.state.stopped)
        .for_each(|berth| berth.fate = Fate::Stays);
    let mut planned = plan(hosts::expanded(&record, &estate)?).await?;
    if planned.record.id != record.id {
        let cause = "The backup is of another cluster than the one whose mark these cloud machines carry.";
        return Err(Error::new(ErrorCode::Unsupported, cause).remedy("Restore it onto machines of your own."));
    }
    let names: HashSet<_> = estate.berths.iter().map(|berth| berth.name()).collect();
    planned.plan.left.retain(|left| !names.contains(&*left.subject));
    let mut profile = record.profile;
    // A restore gives up the user's own hosts that do not answer.
    let kept: HashSet<_> = planned.record.profile.hosts().map(|(_, host)| host.address.clone()).collect();
    profile.pools.iter_mut().for_each(|pool| pool.hosts.retain(|host| kept.contains(&host.address)));
    // It also goes back to the backup's release.
    profile.kubernetes = planned.record.profile.kubernetes.take();
    planned.record.profile = profile;
    Ok(planned)
}

/// A cloud machine is replaced by a new one. `None` if the rotation is of the user's own hosts.
pub async fn rotate(
    context: &Context,
    record: &ClusterRecord,
    only: &[String],
    batch: Option<u16>,
    progress: &Value,
) -> Result<Option<Planned>> {
    let servers = Books::read(context, &record.id)?.servers;
    let is_named = |server: &Server, word: &String| {
        [server.name(), &server.machine.pool].iter().any(|name| name.eq_ignore_ascii_case(word))
    };
    let retiring = match progress {
        // The ledger has them marked.
        Value::Array(_) => Vec::new(),
        Value::Null => {
            let chosen =
                servers.iter().filter(|server| only.is_empty() || only.iter().any(|word| is_named(server, word)));
            let chosen: Vec<_> = chosen.map(|server| server.name().to_owned()).collect();
            let other = only.iter().find(|word| !servers.iter().any(|server| is_named(server, word)));
            match other {
                _ if chosen.is_empty() || batch == Some(0) => return Ok(None),
                Some(word) => return Err(apart(&format!("`{word}` is no cloud machine or pool of the cluster."))),
                None if only.is_empty() && record.profile.hosts().next().is_some() => {
                    return Err(apart("The cluster has both cloud machines and your own."));
                }
                None => chosen,
            }
        }
        _ => return Ok(None),
    };
    let progress = json!(retiring);
    let mut planned = plan::plan_with(context, record.clone(), Rotation { retiring, batch }).await?;
    planned.plan.kind = OperationKind::Rotate;
    Ok(Some(Planned { progress, ..planned }))
}

/// Whether `progress` is of a rotation of cloud machines that other work, such as an apply, has finished since.
pub fn has_rotated(context: &Context, cluster_id: &str, progress: &Value) -> Result<bool> {
    Ok(progress.is_array() && Books::read(context, cluster_id)?.servers.iter().all(|server| !server.retiring))
}

fn apart(cause: &str) -> Error {
    Error::bad_input(cause)
        .remedy("Cloud machines are replaced, and yours are rebuilt. Rotate each kind by itself, with --only.")
}
