//! The `routed` pod network. `files/routes.sh` keeps each node's routes; Slipway only decides, once for each node,
//! whether pod-addressed packets cross its subnet, and writes the answer on the Node so that both ends agree.

use std::{collections::HashMap, net::Ipv4Addr};

use ipnet::Ipv4Net;
use serde_json::json;
use slipway_cluster::{LiveNode, labels};
use slipway_engine::StepContext;
use slipway_model::{Action, Error, Result};

use super::{
    facts::Firewall,
    layout::{Layout, Machine, ROUTE_PROTOCOL, VXLAN_PORT},
    membership::registered,
    script::Script,
    site::Site,
    situation::Live,
    stages::Stage,
};
use crate::graph::when;

pub fn stage(layout: &Layout, machine: &Machine) -> Stage {
    let (member, pods) = (&machine.member, layout.ranges.pods);
    let (node, address) = (&member.node, member.ip());
    let settings = format!(
        "NODE={node}\nADDRESS={address}\nPODS={pods}\nVXLAN_PORT={VXLAN_PORT}\nROUTE_PROTOCOL={ROUTE_PROTOCOL}\n"
    );
    let script = Script::new(include_str!("scripts/network.sh"))
        .set("AGENT", include_str!("files/routes.sh"))
        .set("UNIT", include_str!("files/slipway-routes.service"))
        .set("SETTINGS", settings)
        .set("PODS", pods)
        .set("VXLAN_PORT", VXLAN_PORT);
    let effects = when(true, Action::Add, "Route pods' traffic, with a unit that follows the cluster's Nodes");
    Stage::new("network", "Connect the pod network", 2, script, effects).running("slipway-routes")
}

/// firewalld forwards to pods only what comes from the pod range, and over VXLAN all traffic does.
fn may_route_directly(machine: &Machine) -> bool {
    machine.facts.firewall() != Some(Firewall::Firewalld)
}

/// For each machine, the one in its subnet that it tests its path against: one that routes directly already if there
/// is such, else the first. That one is its own anchor.
pub fn anchors(layout: &Layout, live: Option<&Live>) -> Vec<usize> {
    let routes_directly = |machine: &Machine| {
        let segment = live.and_then(|live| live.nodes.get(&machine.member.node)?.segment.as_deref());
        machine.facts.is_member() && segment.is_some_and(|segment| segment != labels::NO_SEGMENT)
    };
    let mut candidates: Vec<_> =
        layout.nodes().iter().enumerate().filter(|(_, machine)| may_route_directly(machine)).collect();
    candidates.sort_by_key(|(index, machine)| (*index != 0, !routes_directly(machine)));
    let mut by_subnet = HashMap::new();
    for (index, machine) in candidates {
        by_subnet.entry(machine.member.internal.trunc()).or_insert(index);
    }
    let anchor = |(index, machine): (usize, &Machine)| match may_route_directly(machine) {
        true => by_subnet[&machine.member.internal.trunc()],
        false => index,
    };
    layout.nodes().iter().enumerate().map(anchor).collect()
}

/// How a node comes by its segment.
#[derive(Clone)]
pub enum Path {
    Tested {
        anchor: usize,
    },
    /// The one that it had before it was rebuilt.
    Known(String),
}

pub async fn connect(site: Site, step: StepContext, path: Path) -> Result<()> {
    let (layout, member) = (site.layout(), site.member());
    if registered(&site, &member.node, &step).await?.segment.is_none() {
        let segment = match path {
            Path::Tested { anchor } => test_segment(&site, anchor, &step).await?,
            Path::Known(segment) => segment,
        };
        site.api()
            .await?
            .patch_node(&member.node, json!({"metadata": {"annotations": {labels::SEGMENT: segment}}}))
            .await?;
    }
    let control_plane = registered(&site, &layout.lead().member.node, &step).await?;
    let script = stage(layout, site.machine()).marking().set("TARGET", pod_address(&control_plane)?);
    site.run("network", script, &step).await.map(drop)
}

async fn test_segment(site: &Site, anchor: usize, step: &StepContext) -> Result<String> {
    let subnet = site.member().internal.trunc().to_string();
    let direct =
        may_route_directly(site.machine()) && (anchor == site.index || reaches_pods(site, anchor, step).await?);
    step.log(&match direct {
        true => format!("Routing directly to the nodes of {subnet} that can, and over VXLAN to all others."),
        false => "Pod-addressed packets do not get through here, so all routes go over VXLAN.".into(),
    });
    Ok(if direct { subnet } else { labels::NO_SEGMENT.into() })
}

async fn reaches_pods(site: &Site, anchor: usize, step: &StepContext) -> Result<bool> {
    let peer = &site.layout().machines[anchor].member;
    let target = pod_address(&registered(site, &peer.node, step).await?)?;
    let script = Script::new(include_str!("scripts/direct.sh")).set("PEER", peer.ip()).set("TARGET", target);
    Ok(site.run("network", script, step).await?.trim() != "filtered")
}

/// The node's own address in its pod range, which its VXLAN device holds.
fn pod_address(live: &LiveNode) -> Result<Ipv4Addr> {
    let range: Ipv4Net = live.node.pod_range.as_deref().unwrap_or_default().parse().map_err(Error::internal)?;
    Ok(range.network())
}
