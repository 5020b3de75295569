//! Services have the same address in tenant and host, so the tenant's DNS needs no translation.

use std::net::Ipv4Addr;

use serde_json::{Value, json};
use slipway_model::profile::Allowance;

use crate::{
    Settings, Syncer, api_address,
    copies::{Pair, relabelled, shell},
    events,
    json::{carry, each_at, fields, items, pick, set, take, text},
    kinds::{Key, Kind},
    names::{NAMESPACE, RESERVED, TENANT},
    plain::service_of,
    side::{Fault, Outcome},
};

const ALWAYS: [&str; 6] = [
    "ports",
    "sessionAffinity",
    "sessionAffinityConfig",
    "publishNotReadyAddresses",
    "internalTrafficPolicy",
    "trafficDistribution",
];
/// Neither `externalIPs` nor `loadBalancerIP`: with them a tenant could take somebody else's traffic.
const WHEN_EXPOSED: [&str; 3] = ["externalTrafficPolicy", "allocateLoadBalancerNodePorts", "loadBalancerSourceRanges"];

pub async fn reconcile(syncer: &Syncer, key: &Key) -> Outcome {
    let (original, copy) = match syncer.pair(Kind::Service, key).await? {
        Pair::Neither | Pair::Leaving => return Ok(()),
        Pair::Uncopied(original) => (original, None),
        Pair::Both(original, copy) => (original, Some(copy)),
    };
    check_address(&syncer.settings, text(&original["spec"]["clusterIP"]))?;
    let is_by_hand = has_written_endpoints(syncer, key, &original);
    let mut wanted = translate(&syncer.settings, &original, is_by_hand);
    let copy = match write(syncer, &wanted, copy.as_ref()).await {
        // The tenant's API picks node ports without knowing the host's. Left out, a port is kept or picked there.
        Err(Fault::Refused(why)) if why.contains("nodePort") => {
            drop_node_ports(&mut wanted["spec"]);
            write(syncer, &wanted, copy.as_ref()).await?
        }
        Err(Fault::Refused(why)) if why.contains("already allocated") => {
            let remedy = "The host has given this address away. Delete the Service and create it again.";
            return Err(Fault::Refused(format!("{why}. {remedy}")));
        }
        written => written?,
    };
    if let Some(why) = withheld(&syncer.settings, &original, &wanted) {
        events::warn(syncer, Kind::Service, &original, events::IN_PART, &why).await;
    }
    bring_back(syncer, &original, &copy).await
}

fn check_address(settings: &Settings, address: &str) -> Outcome {
    let range = settings.services;
    let is_own = |address: Ipv4Addr| range.contains(&address) && address != api_address(range);
    if address == "None" || address.parse::<Ipv4Addr>().is_ok_and(is_own) {
        return Ok(());
    }
    Err(Fault::Refused(format!("Its address {address} is not one of this cluster's. Give it one in {range}.")))
}

/// They can be any pod of the host, and what comes through a node port comes from a node, past the network policies.
fn has_written_endpoints(syncer: &Syncer, key: &Key, original: &Value) -> bool {
    let is_its_own = |slice: &Value| service_of(slice) == *key;
    fields(&original["spec"]["selector"]).is_empty()
        || (may_expose(&syncer.settings, &original["spec"])
            && syncer.tenant.cached_in(Kind::Slice, &key.namespace).iter().any(is_its_own))
}

fn may_expose(settings: &Settings, spec: &Value) -> bool {
    match text(&spec["type"]) {
        "NodePort" => settings.allows(Allowance::NodePorts),
        "LoadBalancer" => settings.allows(Allowance::LoadBalancers),
        _ => false,
    }
}

fn translate(settings: &Settings, original: &Value, is_by_hand: bool) -> Value {
    let asked = &original["spec"];
    let mut spec = pick(asked, &ALWAYS);
    spec["clusterIP"] = asked["clusterIP"].clone();
    if may_expose(settings, asked) && !is_by_hand {
        carry(asked, &mut spec, &WHEN_EXPOSED);
        carry(asked, &mut spec, &["type", "loadBalancerClass"]);
    } else {
        spec["type"] = "ClusterIP".into();
        drop_node_ports(&mut spec);
    }
    let mut selector = fields(&asked["selector"]);
    if !selector.is_empty() {
        selector.retain(|key, _| !key.starts_with(RESERVED));
        selector.insert(TENANT.into(), settings.cluster_id.clone().into());
        selector.insert(NAMESPACE.into(), original["metadata"]["namespace"].clone());
        spec["selector"] = selector.into();
    }
    let mut copy = shell(settings, original);
    copy["spec"] = spec;
    copy
}

fn drop_node_ports(spec: &mut Value) {
    for port in each_at(spec, "ports/*") {
        take(port, "nodePort");
    }
}

async fn write(syncer: &Syncer, wanted: &Value, copy: Option<&Value>) -> Outcome<Value> {
    let Some(copy) = copy else { return syncer.host.create(Kind::Service, wanted).await };
    let mut next = relabelled(copy, wanted);
    for keys in [&ALWAYS[..], &WHEN_EXPOSED[..], &["type", "selector"][..]] {
        carry(&wanted["spec"], &mut next["spec"], keys);
    }
    // The class can be given only as the type changes, and the host may have chosen one.
    if copy["spec"]["type"] != wanted["spec"]["type"] {
        carry(&wanted["spec"], &mut next["spec"], &["loadBalancerClass"]);
    }
    syncer.host.update(Kind::Service, "", copy, next).await
}

fn withheld(settings: &Settings, original: &Value, wanted: &Value) -> Option<String> {
    let spec = &original["spec"];
    if spec["type"] != wanted["spec"]["type"] {
        if may_expose(settings, spec) {
            return Some(
                "It has only its cluster address, because its endpoints do not all come from a selector.".into(),
            );
        }
        let allowance = if spec["type"] == "NodePort" { "node-ports" } else { "load-balancers" };
        return Some(format!("It has only its cluster address, because `nested.allow` lacks `{allowance}`."));
    }
    let key = ["externalIPs", "loadBalancerIP"].into_iter().find(|key| !spec[*key].is_null())?;
    Some(format!("`{key}` has no effect in a nested cluster."))
}

async fn bring_back(syncer: &Syncer, original: &Value, copy: &Value) -> Outcome {
    let mut next = original.clone();
    if original["spec"]["type"] == copy["spec"]["type"] {
        for (port, given) in each_at(&mut next, "spec/ports/*").into_iter().zip(items(&copy["spec"]["ports"])) {
            set(port, "nodePort", given["nodePort"].clone());
        }
    }
    let original = syncer.tenant.update(Kind::Service, "", original, next).await?;
    let mut next = original.clone();
    next["status"]["loadBalancer"] =
        if copy["spec"]["type"] == "LoadBalancer" { copy["status"]["loadBalancer"].clone() } else { json!({}) };
    syncer.tenant.update(Kind::Service, "/status", &original, next).await.map(drop)
}
