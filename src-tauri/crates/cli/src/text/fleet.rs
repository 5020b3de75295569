//! Clusters' health and capacity, and nodes in detail.

use console::style;
use slipway_model::*;

use super::{count, error, indent, nodes, now, plain, table, time, tone, warning, word};

const CLOCK: &str = "%H:%M:%S";
const MOMENT: &str = "%Y-%m-%d %H:%M:%S";

pub fn percent(part: u64, whole: u64) -> u64 {
    (part as f64 * 100.0 / whole.max(1) as f64).round() as u64
}

fn cores(millis: u64) -> String {
    format!("{}", millis as f64 / 1000.0)
}

/// Such as `1.5 (38%)`; empty if it is not known.
fn share(part: Option<u64>, whole: u64, unit: fn(u64) -> String) -> String {
    part.map(|part| format!("{} ({}%)", unit(part), percent(part, whole))).unwrap_or_default()
}

/// CPU, memory and pods.
fn shares(part: Option<Resources>, whole: Resources) -> [String; 3] {
    [
        share(part.map(|part| part.cpu_millis), whole.cpu_millis, cores),
        share(part.map(|part| part.memory_bytes), whole.memory_bytes, binary_size),
        share(part.map(|part| part.pods.into()), whole.pods.into(), |pods| pods.to_string()),
    ]
}

fn used_shares(used: Option<Usage>, whole: Resources) -> [String; 2] {
    let used = used.map(|Usage { cpu_millis, memory_bytes, .. }| Resources { cpu_millis, memory_bytes, pods: 0 });
    let [cpu, memory, _] = shares(used, whole);
    [cpu, memory]
}

fn amounts(whole: Resources) -> [String; 3] {
    [cores(whole.cpu_millis), binary_size(whole.memory_bytes), whole.pods.to_string()]
}

fn row<const N: usize>(title: &str, cells: [String; N]) -> Vec<String> {
    std::iter::once(title.to_owned()).chain(cells).collect()
}

pub fn expiry(cluster: &Cluster) -> Option<String> {
    cluster.expiry_warning(now()).as_ref().map(warning)
}

pub fn fleet(fleet: &[ClusterStatus]) -> String {
    let line = |ClusterStatus { cluster, live, overview }: &ClusterStatus| {
        let totals = overview.capacity.unwrap_or_default().all;
        let [cpu, memory, pods] = shares(totals.requested, totals.allocatable);
        vec![
            cluster.name.clone(),
            word(&live.health),
            overview
                .capacity
                .map(|_| format!("{}/{}", overview.counts.ready, overview.counts.total))
                .unwrap_or_default(),
            overview.server_version.clone().or(cluster.kubernetes.clone()).unwrap_or_default(),
            cpu,
            memory,
            pods,
            cluster.expires_at.map(day_of).unwrap_or_default(),
        ]
    };
    let headings =
        ["NAME", "STATE", "NODES WELL", "KUBERNETES", "CPU REQUESTED", "MEMORY REQUESTED", "PODS", "EXPIRES"];
    let problems = fleet.iter().filter_map(|each| Some(warning(&each.live.problem.clone()?.about(&each.cluster.name))));
    let notes: String = problems.chain(fleet.iter().filter_map(|each| expiry(&each.cluster))).collect();
    table(&headings, fleet.iter().map(line)) + if notes.is_empty() { "" } else { "\n" } + &notes
}

pub fn pulse(pulse: &Pulse) -> String {
    let cause = pulse.problem.as_ref().map(|problem| format!(" {}", problem.cause)).unwrap_or_default();
    let summary = tone(&word(&pulse.health)).apply_to(plain(&(pulse.summary.clone() + &cause)));
    format!("{}  {}  {summary}", style(time(now(), CLOCK)).dim(), style(plain(&pulse.name)).bold())
}

pub fn alert(alert: &Alert) -> String {
    let title = tone(if alert.worse { "failed" } else { "healthy" }).apply_to(plain(&alert.title));
    format!("{}  {title}\n{}", style(time(alert.at, CLOCK)).dim(), indent(&plain(&alert.body), 10))
}

pub fn status(ClusterStatus { cluster, live, overview }: &ClusterStatus) -> String {
    let name = plain(&cluster.name);
    let mut facts = vec![cluster.backend.to_string()];
    let version = overview.server_version.as_ref().or(cluster.kubernetes.as_ref());
    facts.extend(version.map(|version| format!("Kubernetes {version}")));
    facts.extend((cluster.machines > 0).then(|| count(cluster.machines as usize, "machine")));
    facts.extend(overview.server.clone());
    let summary = tone(&word(&live.health)).apply_to(plain(&live.summary));
    let mut sections = vec![format!("{}  {}\n{summary}\n", style(&name).bold(), style(plain(&facts.join(", "))).dim())];
    if let Some(capacity) = overview.capacity.filter(|_| !live.nodes.is_empty()) {
        sections.extend([nodes(&live.nodes), self::capacity(capacity)]);
    }
    sections.extend(overview.endpoints.as_deref().filter(|all| !all.is_empty()).map(endpoints));
    sections.extend(live.problem.iter().chain(&overview.limits).map(warning).chain(expiry(cluster)));
    if let Some(operation) = cluster.operation.as_ref().filter(|operation| operation.state != OperationState::Succeeded)
    {
        let name = shell_word(&cluster.name);
        let next = match operation.state {
            OperationState::Running => format!("Follow it with `slipway watch {name}`."),
            _ => format!("Continue with `slipway resume {name}`."),
        };
        sections.push(format!(
            "{}Operation {} ({}): {}, {} of {} steps done. {next}\n",
            operation.error.as_ref().map(error).unwrap_or_default(),
            operation.id,
            word(&operation.kind),
            word(&operation.state),
            operation.steps_done,
            operation.steps_total,
        ));
    }
    sections.join("\n")
}

fn capacity(Capacity { all, schedulable }: Capacity) -> String {
    let rows = [(count(all.nodes as usize, "node"), all), (format!("{} schedulable", schedulable.nodes), schedulable)];
    let rows = rows.into_iter().flat_map(|(which, Totals { allocatable, requested, .. })| {
        [
            row(&format!("{which}: allocatable"), amounts(allocatable)),
            row(&format!("{which}: requested"), shares(requested, allocatable)),
        ]
    });
    table(&["CAPACITY", "CPU", "MEMORY", "PODS"], rows)
}

fn endpoints(endpoints: &[Endpoint]) -> String {
    let line = |each: &Endpoint| {
        let address = each.address.clone().unwrap_or("pending".into());
        let reach = if each.internal { "internal" } else { "public" };
        vec![format!("{}/{}", each.namespace, each.service), address, each.ports.join(", "), reach.into()]
    };
    table(&["ENDPOINT", "ADDRESS", "PORTS", "REACH"], endpoints.iter().map(line))
}

fn state_of(node: &Node) -> String {
    word(&node.status) + if node.cordoned { ", cordoned" } else { "" }
}

pub fn loads(nodes: &[(Node, Load)]) -> String {
    let line = |(node, load): &(Node, Load)| {
        let (pool, zone) = (node.pool.clone().unwrap_or_default(), node.zone.clone().unwrap_or_default());
        let mut cells = row(&node.name, [state_of(node), pool, zone, node.version.clone()]);
        cells.extend(
            used_shares(load.used, node.allocatable).into_iter().chain(shares(load.requested, node.allocatable)),
        );
        cells
    };
    let headings = [
        "NODE",
        "STATE",
        "POOL",
        "ZONE",
        "VERSION",
        "CPU USED",
        "MEMORY USED",
        "CPU REQUESTED",
        "MEMORY REQUESTED",
        "PODS",
    ];
    table(&headings, nodes.iter().map(line))
}

pub fn node_details(details: &NodeDetails) -> String {
    let Some(node) = &details.node else { return String::new() };
    let moment = |at: Option<Millis>| at.map(|at| time(at, MOMENT)).unwrap_or_default();
    let facts = [
        ("Role", word(&node.role)),
        ("Pool", node.pool.clone().unwrap_or_default()),
        ("Zone", node.zone.clone().unwrap_or_default()),
        ("Address", node.address.clone().unwrap_or_default()),
        ("Kubelet", node.version.clone()),
        ("Runtime", node.runtime.clone()),
        ("System", format!("{}, {}, {}", node.os, node.kernel, node.architecture)),
        ("Taints", node.taints.join(", ")),
    ];
    let [cpu, memory] = used_shares(details.used, node.allocatable);
    let resources = [
        row("allocatable", amounts(node.allocatable)),
        row("requested", shares(details.requested, node.allocatable)),
        row("used", [cpu, memory, String::new()]),
    ];
    let conditions = node.conditions.iter().map(|each| {
        row(&each.kind, [each.status.clone(), moment(each.since), each.message.clone().unwrap_or_default()])
    });
    let pods = details.pods.iter().flatten().map(|pod| {
        let [cpu, memory, _] = amounts(pod.requested);
        row(&format!("{}/{}", pod.namespace, pod.name), [pod.status.clone(), pod.restarts.to_string(), cpu, memory])
    });
    let events = details
        .events
        .iter()
        .flatten()
        .map(|each| row(&moment(each.at), [each.reason.clone(), each.count.to_string(), each.message.clone()]));
    let heading =
        format!("{}  {}\n", style(plain(&node.name)).bold(), tone(&word(&node.status)).apply_to(state_of(node)));
    let mut sections = vec![
        heading + &table(&[], facts.map(|(name, value)| row(name, [value]))),
        table(&["RESOURCES", "CPU", "MEMORY", "PODS"], resources),
        table(&["CONDITION", "STATUS", "SINCE", "MESSAGE"], conditions),
        table(&["POD", "STATUS", "RESTARTS", "CPU", "MEMORY"], pods),
        table(&["LAST SEEN", "EVENT", "COUNT", "MESSAGE"], events),
        table(&["LABEL", "VALUE"], node.labels.iter().map(|(key, value)| row(key, [value.clone()]))),
    ];
    sections.retain(|table| table.lines().count() > 1);
    sections.extend(details.limits.iter().map(warning));
    sections.join("\n")
}
