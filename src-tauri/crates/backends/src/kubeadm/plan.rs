//! From a profile to a plan: observe, judge, resolve what is open, and list the steps.

use std::collections::{HashMap, HashSet};

use slipway_cluster::{Api, KubeletNames, LiveNode};
use slipway_model::*;

use super::{
    access::Gateway,
    delete,
    departure::{self, Found},
    downloads, edits,
    etcd::Etcd,
    layout::{API_PORT, Layout, Member, Resolved},
    observe::{Survey, survey},
    preflight::finding,
    reach, steps, upgrade,
};
use crate::{Context, Planned};

/// What the cluster's API says.
pub struct Live {
    pub api: Api,
    pub nodes: HashMap<String, LiveNode>,
    /// Looked at only where there are, or are to be, several control planes.
    pub etcd: Option<Etcd>,
    pub has_dns: bool,
    pub nodes_read_nodes: bool,
    /// Nodes whose kubelet is waiting for a serving certificate that it may have.
    pub awaiting_certificate: HashSet<String>,
}

pub async fn plan(context: &Context, mut record: ClusterRecord) -> Result<Planned> {
    let before = context.store.cluster(&record.profile.name)?;
    let ledger = Member::recorded(context, &record)?;
    let Survey { version, machines, findings } = survey(context, &record, &ledger).await?;
    let (mut problems, mut warnings) = (findings.problems, findings.warnings);
    let Some(version) = version.filter(|_| machines.len() == record.profile.hosts().count()) else {
        return Err(Error::all(problems).err().unwrap_or_else(|| Error::internal("A machine went unreported.")));
    };
    let resolved = match Resolved::of(&record)? {
        Some(resolved) => Resolved { kubernetes: version, ..resolved },
        None => first_choices(context, &record, version).await?,
    };
    let mut layout = Layout::new(&record, resolved, machines)?;
    let founded = layout.lead().facts.is_member();

    let kept: HashSet<_> =
        layout.machines.iter().filter_map(|machine| Some(&machine.recorded.as_ref()?.address)).collect();
    let dropped: Vec<_> = ledger.into_iter().filter(|member| !kept.contains(&member.address)).collect();

    layout.hops = upgrade::hops(context, &mut layout).await?;

    let (mut live, mut departures) = (None, Vec::new());
    if let Some(before) = &before {
        let identity = context.saved_identity(&record.id).await?;
        if let Some(identity) = identity.clone().filter(|_| founded) {
            let gateway = Gateway::within(context, &layout, identity.clone());
            upgrade::await_api(&gateway, &layout).await;
            let reshuffling = dropped.iter().any(Member::is_control_plane)
                || layout.control_planes().any(|machine| !machine.facts.is_member());
            let mut etcd = None;
            if reshuffling || layout.control_planes().count() > 1 {
                let (seen, astray) = Etcd::survey(context, &mut layout).await;
                Error::all(astray)?;
                etcd = if reshuffling { Some(seen?) } else { seen.ok() };
            }
            let gateway = Gateway::within(context, &layout, identity);
            live = observe_api(&gateway, &layout, etcd).await.map_err(|error| warnings.push(error)).ok();
        }
        departures = departure::observe(context, &layout, dropped, live.as_ref()).await?;
        layout.leaving = departures.iter().filter(|each| !each.is_lost()).map(|each| each.member.clone()).collect();
        Error::all(edits::refused(before, &departures, &layout, identity.is_some(), live.as_ref())?)?;
    }

    let supported = layout.machines.iter().map(|machine| &machine.facts).filter(|facts| facts.architecture().is_some());
    let mut resolved = layout.resolved.clone();
    let (pinned, unreached, direct) = tokio::join!(
        downloads::pin_checksums(&context.releases, &mut resolved, &layout.hops, supported.collect()),
        reach::between_machines(context, &layout),
        async { if founded { Ok(None) } else { reach::api_is_direct(context, &layout).await.map(Some) } },
    );
    problems.extend(pinned.err().into_iter().chain(unreached.problems).chain(direct.clone().err()));
    Error::all(problems)?;
    layout.resolved = resolved;
    warnings.extend(unreached.warnings);

    warnings.extend(version.end_of_life_warning(crate::today()));
    let choices = choices(&layout, direct?);
    record.kubernetes = Some(version.to_string());
    record.resolved = serde_json::to_value(&layout.resolved).map_err(Error::internal)?;
    let unreachable = departures.iter().filter(|departure| departure.found == Found::Unreachable);
    let left = unreachable.clone().map(|departure| delete::leftover(&departure.member)).collect();
    warnings.extend(unreachable.filter(|departure| departure.working).map(|departure| {
        let cause = "It does not answer SSH, yet its node was Ready a moment ago. Its pods may still be running.";
        finding(&departure.member.address, cause, "Make sure that the machine is off before you go on.")
    }));
    if !departures.is_empty()
        && !layout.has_workers()
        && live.as_ref().is_some_and(|live| {
            live.nodes.values().all(|live| live.node.role == Role::Worker || !live.node.taints.is_empty())
        })
    {
        let remedy = "To run them on the control planes, remove the taint node-role.kubernetes.io/control-plane.";
        warnings.push(finding("pools", "No worker will be left for workloads.", remedy));
    }
    let graph = steps::converge(context, layout, live, &departures)?;

    let kind = if before.is_some() { OperationKind::Update } else { OperationKind::Create };
    let plan = Plan { cluster: record.profile.name.clone(), kind, changes: graph.changes, choices, warnings, left };
    Ok(Planned { record, plan, steps: graph.steps })
}

async fn first_choices(context: &Context, record: &ClusterRecord, kubernetes: Version) -> Result<Resolved> {
    let profile = &record.profile;
    let mut this_computer = None;
    for (pool, host) in profile.hosts().filter(|(pool, _)| pool.role == Role::ControlPlane) {
        let session = context.ssh.session(&host.address, &profile.ssh_for(pool, host)).await?;
        // Through a jump host, the machine sees that host and not this computer.
        this_computer =
            session.endpoints().filter(|_| !session.is_jumped()).map(|ends| ends.client.to_canonical().into());
    }
    Ok(Resolved {
        kubernetes,
        stops: Vec::new(),
        containerd: downloads::CONTAINERD.into(),
        runc: downloads::RUNC.into(),
        cni_plugins: downloads::CNI_PLUGINS.into(),
        checksums: Default::default(),
        this_computer,
        tunnel_port: tunnel_port(context, &record.id)?,
    })
}

/// Below the range that systems hand out for outgoing connections, and no other cluster's.
fn tunnel_port(context: &Context, cluster_id: &str) -> Result<u16> {
    let others = context.store.clusters()?;
    let taken: HashSet<u16> = others.iter().filter_map(|other| Some(Resolved::of(other).ok()??.tunnel_port)).collect();
    let first =
        16_443 + cluster_id.bytes().fold(0u16, |sum, byte| sum.wrapping_mul(31).wrapping_add(byte.into())) % 10_000;
    Ok((first..).find(|port| !taken.contains(port)).unwrap_or(first))
}

async fn observe_api(gateway: &Gateway<'_>, layout: &Layout, etcd: Option<Etcd>) -> Result<Live> {
    let api = gateway.connect().await?;
    let (nodes, no_dns, nodes_read_nodes, requests) =
        tokio::try_join!(api.nodes(), api.why_no_dns(), api.nodes_read_nodes(), api.pending_serving_requests())?;
    let names = layout
        .machines
        .iter()
        .map(|machine| KubeletNames { node: machine.member.node.clone(), address: machine.member.ip() });
    let awaiting = names.filter(|names| requests.iter().any(|request| names.vouch_for(request)));
    Ok(Live {
        awaiting_certificate: awaiting.map(|names| names.node).collect(),
        nodes: nodes.into_iter().map(|live| (live.node.name.clone(), live)).collect(),
        etcd,
        has_dns: no_dns.is_none(),
        nodes_read_nodes,
        api,
    })
}

/// `direct` is `None` for a cluster that exists, where those choices are history.
fn choices(layout: &Layout, direct: Option<bool>) -> Vec<Choice> {
    let Layout { resolved, ranges, .. } = layout;
    let mut choices = vec![
        ("Kubernetes", resolved.kubernetes.to_string()),
        ("Pod network", "routed: direct within a subnet where a test packet gets through, over VXLAN elsewhere".into()),
        ("Ranges", format!("pods {}, services {}", ranges.pods, ranges.services)),
    ];
    if !layout.hops.is_empty() {
        let hops: Vec<_> = layout.hops.iter().map(Version::to_string).collect();
        choices.push(("Upgrade", format!("to {}; workers {} at a time", hops.join(", then "), layout.upgrade_batch)));
    }
    choices.extend(direct.map(|direct| match direct {
        true => ("API", format!("directly, at {}:{API_PORT}", layout.lead().member.external)),
        false => ("API", format!("through SSH; other programs need `slipway tunnel {}`", layout.name)),
    }));
    if direct.is_some() && !layout.has_workers() {
        choices.push(("Workloads", "on the control plane, since there are no workers".into()));
    }
    choices.into_iter().map(|(topic, value)| Choice { topic: topic.into(), value }).collect()
}
