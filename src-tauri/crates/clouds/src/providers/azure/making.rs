//! Makes parts, and waits until they can be used. Each public function is safe to repeat from its start.

use std::collections::BTreeMap;

use reqwest::Method;
use serde_json::{Value, json};
use slipway_model::{Error, Result};

use super::{
    NAME,
    arm::{Arm, COMPUTE, NETWORK, RESOURCES},
    bodies, firewall, listing,
    operation::outcome,
    parts::{self, SUBNET_ROLE, type_of},
    refusal,
    resource::{PROVISIONED, Resource},
};
use crate::{
    Found, MARK, Order, Progress, Site,
    http::{Fault, Refusal, Repeat, gone_is_none},
};

/// A PUT would overwrite whatever has the name, so it looks first.
pub async fn create(arm: &Arm, order: &Order<'_>) -> Result<Found> {
    let (kind, cluster, subscription) = (order.part.kind, &*order.site.cluster_id, arm.subscription().await?);
    let (id, version) = (id_for(order, subscription)?, type_of(kind).version);
    let doing = format!("make the {} {}", kind.noun, order.part.name);
    if kind == parts::DISK {
        return mark_disk(arm, order, &id, &doing).await;
    }
    match gone_is_none(arm.read(&id, version).await)? {
        Some(there) if there.mark() == Some(cluster) => return Ok(there.found(kind, cluster)),
        Some(_) => return Err(taken(&doing)),
        None => {}
    }
    let body = bodies::body(order, &id, subscription)?;
    let request = arm.request(Method::PUT, &id, version).json(&body);
    let (request, repeat) = match kind {
        parts::MACHINE => (request.header("if-none-match", "*"), Repeat::Never),
        _ => (request, Repeat::Safe),
    };
    let accepted = arm.api.send(&doing, request, repeat).await?;
    // Only the operation says why it failed.
    arm.finish(&doing, &accepted, order.progress).await?;
    Ok(accepted.json::<Resource>()?.found(kind, cluster))
}

fn id_for(order: &Order<'_>, subscription: &str) -> Result<String> {
    let (kind, group) = (order.part.kind, || order.needs(parts::GROUP.id).map(|group| group.id.clone()));
    let (scope, name) = match kind {
        parts::GROUP => return Ok(format!("/subscriptions/{subscription}/resourceGroups/{}", order.part.name)),
        parts::ROLE if order.part.key == SUBNET_ROLE => (parts::subnet_id(order.site, order.made)?, order.token),
        parts::ROLE => (group()?, order.token),
        _ => (group()?, &*order.part.name),
    };
    Ok(format!("{scope}/providers/{}/{name}", type_of(kind).name))
}

fn taken(doing: &str) -> Error {
    Refusal::new(Fault::Taken, "what has that name does not carry this cluster's mark").error(NAME, doing)
}

/// A machine's create call has no place for its disk's tags.
async fn mark_disk(arm: &Arm, order: &Order<'_>, id: &str, doing: &str) -> Result<Found> {
    let disk = arm.read(id, parts::DISKS.version).await?;
    let cluster = &*order.site.cluster_id;
    if disk.mark() != Some(cluster) {
        let machine = &order.needs(parts::MACHINE.id)?.id;
        if !disk.managed_by.as_ref().is_some_and(|owner| owner.eq_ignore_ascii_case(machine)) {
            return Err(taken(doing));
        }
        add_tag(arm, &disk, json!({MARK: cluster}), order.progress).await?;
    }
    Ok(disk.found(parts::DISK, cluster))
}

async fn add_tag(arm: &Arm, to: &Resource, tags: Value, progress: Progress<'_>) -> Result<()> {
    let (id, doing) = (format!("{}/providers/Microsoft.Resources/tags/default", to.id), format!("tag {}", to.name));
    let body = json!({"operation": "Merge", "properties": {"tags": tags}});
    arm.change(&doing, arm.request(Method::PATCH, &id, RESOURCES).json(&body), Repeat::Safe, progress).await
}

pub async fn complete(arm: &Arm, order: &Order<'_>, found: Found) -> Result<Found> {
    let (kind, cluster) = (order.part.kind, &*order.site.cluster_id);
    // It is whole once it is made, and may not yet be readable everywhere.
    if kind == parts::ROLE {
        return Ok(found);
    }
    let settled = || arm.settled(&found.id, type_of(kind).version, order.progress);
    let mut now = settled().await?;
    if kind == parts::FIREWALL {
        firewall::enforce(arm, order, &now).await?;
        now = settled().await?;
    }
    if outcome(now.provisioning()) != Some(true) && now.tag(PROVISIONED).is_none() {
        return Err(failure(arm, order, &now).await?);
    }
    let mut found = now.found(kind, cluster);
    if kind == parts::MACHINE {
        if now.tag(PROVISIONED).is_none() {
            add_tag(arm, &now, json!({PROVISIONED: "true"}), order.progress).await?;
        }
        let read = |key| async move { arm.read(&order.needs(key)?.id, NETWORK).await };
        let (interface, address) = tokio::try_join!(read(parts::INTERFACE.id), read(parts::ADDRESS.id))?;
        listing::add_addresses(&mut found, &now, &[interface], &[address]);
    }
    Ok(found)
}

/// For an operation that an earlier run began. A machine keeps the reason as `ProvisioningState/failed/CODE`.
async fn failure(arm: &Arm, order: &Order<'_>, failed: &Resource) -> Result<Error> {
    let doing = format!("make the {} {}", order.part.kind.noun, failed.name);
    let mut error = json!({"code": failed.provisioning(), "message": "The subscription's activity log says why"});
    if order.part.kind == parts::MACHINE {
        let view: Value = arm.api.get(&doing, arm.url(&format!("{}/instanceView", failed.id), COMPUTE)).await?;
        for status in view["statuses"].as_array().into_iter().flatten() {
            if let Some(code) = status["code"].as_str().and_then(|code| code.strip_prefix("ProvisioningState/failed/"))
            {
                error = json!({"code": code, "message": status["message"]});
            }
        }
    }
    Ok(refusal::of_error(&error, Fault::Invalid).error(NAME, &doing))
}

/// The pool holds addresses, so that one call sets it and no machine's interface depends on the balancer.
pub async fn aim(
    arm: &Arm,
    site: &Site,
    made: &BTreeMap<String, Found>,
    machines: &[BTreeMap<String, Found>],
    progress: Progress<'_>,
) -> Result<()> {
    let network = parts::network_id(site, made)?;
    let member = |own_parts| {
        let machine = parts::needs(own_parts, parts::MACHINE.id)?;
        let address = machine.private.ok_or_else(|| Error::internal(format!("{} has no address.", machine.name)))?;
        Ok(json!({"name": machine.name, "properties": {"ipAddress": address, "virtualNetwork": {"id": network}}}))
    };
    let members = machines.iter().map(member).collect::<Result<Vec<_>>>()?;
    let request = arm.request(Method::PUT, &bodies::pool_id(&parts::needs(made, parts::BALANCER.id)?.id), NETWORK);
    let request = request.json(&json!({"properties": {"loadBalancerBackendAddresses": members}}));
    arm.change("point the load balancer at the control planes", request, Repeat::Safe, progress).await
}
