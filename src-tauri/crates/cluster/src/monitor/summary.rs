//! A picture summed up: health in a sentence, counts and capacity.

use std::collections::{BTreeMap, BTreeSet};

use slipway_model::*;

use super::Picture;
use crate::nodes::fault;

/// A measurement older than this no longer counts towards the cluster's usage.
const RECENT: Millis = 300_000;
const STARTING: Millis = 300_000;

impl Picture {
    /// The API has answered, or failed to.
    pub fn is_known(&self) -> bool {
        self.is_listed() || self.problem.is_some()
    }

    pub fn is_lost(&self) -> bool {
        self.problem.is_some()
    }

    /// Control planes first.
    pub fn node_map(&self) -> NodeMap {
        let mut nodes: Vec<Node> = self.all().cloned().collect();
        nodes.sort_by_key(|node| node.role == Role::Worker);
        let (health, summary) = self.health();
        NodeMap { health, summary, nodes, seen_at: self.seen_at, problem: self.problem.clone() }
    }

    pub fn pulse(&self, id: &str, name: &str, now: Millis) -> Pulse {
        let (health, summary) = self.health();
        Pulse {
            id: id.into(),
            name: name.into(),
            health,
            paused: self.is_lost() && self.lost_paused,
            summary,
            problem: self.problem.clone(),
            seen_at: self.problem.as_ref().and(self.seen_at),
            overview: self.overview(),
            usage: self.usage(now),
        }
    }

    /// Without those that are only starting, or every scaling would be news.
    pub fn unwell_nodes(&self, now: Millis) -> BTreeSet<String> {
        let is_starting = |node: &Node| {
            // A new node is Ready a moment before a cloud has given it routes.
            node.created_at.is_some_and(|created| now - created < STARTING) && !self.nodes[&*node.name].was_ready
        };
        self.unwell().filter(|node| !is_starting(node)).map(|node| node.name.clone()).collect()
    }

    pub fn overview(&self) -> Overview {
        let count = |status| self.all().filter(|node| node.status == status).count() as u32;
        let capacity = || Capacity { all: self.totals(|_| true), schedulable: self.totals(is_schedulable) };
        Overview {
            server: self.server.clone(),
            server_version: self.server_version.clone(),
            counts: NodeCounts {
                total: self.nodes.len() as u32,
                ready: count(NodeStatus::Ready),
                pressure: count(NodeStatus::Pressure),
                not_ready: count(NodeStatus::NotReady),
                unknown: count(NodeStatus::Unknown),
                cordoned: self.all().filter(|node| node.cordoned).count() as u32,
            },
            pools: self.groups(|node| node.pool.as_deref()),
            versions: self.groups(|node| Some(&*node.version).filter(|version| !version.is_empty())),
            capacity: self.is_listed().then(capacity),
            endpoints: self.endpoints.as_ref().map(|endpoints| endpoints.values().cloned().collect()),
            limits: self.limits.values().cloned().collect(),
        }
    }

    fn all(&self) -> impl Iterator<Item = &Node> {
        self.nodes.values().map(|entry| &entry.node)
    }

    fn unwell(&self) -> impl Iterator<Item = &Node> {
        self.all().filter(|node| node.status != NodeStatus::Ready)
    }

    fn health(&self) -> (Health, String) {
        if let Some(problem) = &self.problem {
            let (health, summary) = if self.lost_paused { (Health::Absent, PAUSED) } else { without_api(problem) };
            return (health, summary.into());
        }
        let unwell: Vec<&Node> = self.unwell().collect();
        let summary = match (&unwell[..], self.nodes.len()) {
            (_, 0) => "The cluster has no nodes.".into(),
            ([], 1) => "The node is Ready.".into(),
            ([], count) => format!("All {} nodes are Ready.", with_commas(count)),
            ([node], _) if node.status == NodeStatus::Pressure => match fault(&node.conditions) {
                Some((found, words)) if !found.kind.ends_with("Pressure") => {
                    format!("{}: {}.", node.name, words.to_lowercase())
                }
                _ => format!("{} is short of resources.", node.name),
            },
            ([node], _) if node.status == NodeStatus::Unknown => format!("{} has stopped reporting.", node.name),
            ([node], _) => format!("{} is not Ready.", node.name),
            (unwell, count) => format!("{} of {} nodes need attention.", with_commas(unwell.len()), with_commas(count)),
        };
        (if unwell.is_empty() && !self.nodes.is_empty() { Health::Healthy } else { Health::Degraded }, summary)
    }

    fn groups(&self, key: fn(&Node) -> Option<&str>) -> Vec<NodeGroup> {
        let mut groups: BTreeMap<&str, (u32, u32)> = BTreeMap::new();
        for (name, node) in self.all().filter_map(|node| Some((key(node)?, node))) {
            let (nodes, ready) = groups.entry(name).or_default();
            *nodes += 1;
            *ready += u32::from(node.ready);
        }
        groups.into_iter().map(|(name, (nodes, ready))| NodeGroup { name: name.into(), nodes, ready }).collect()
    }

    fn totals(&self, counts: fn(&Node) -> bool) -> Totals {
        let (mut totals, mut requested) = (Totals::default(), Resources::default());
        for node in self.all().filter(|node| counts(node)) {
            totals.nodes += 1;
            totals.allocatable += node.allocatable;
            requested += self.requested_on(&node.name).unwrap_or_default();
        }
        Totals { requested: self.requests.is_some().then_some(requested), ..totals }
    }

    fn usage(&self, now: Millis) -> Option<FleetUsage> {
        let (mut nodes, mut used, mut allocatable) = (0, Resources::default(), Resources::default());
        for entry in self.nodes.values() {
            if let Some(latest) = entry.series.latest().filter(|latest| now - latest.at < RECENT) {
                nodes += 1;
                used += Resources { cpu_millis: latest.cpu_millis, memory_bytes: latest.memory_bytes, pods: 0 };
                allocatable += entry.node.allocatable;
            }
        }
        let (source, Resources { cpu_millis, memory_bytes, .. }) = (self.usage_source?, used);
        (nodes > 0).then_some(FleetUsage { source, nodes, cpu_millis, memory_bytes, allocatable })
    }
}

fn is_schedulable(node: &Node) -> bool {
    !node.cordoned && !node.taints.iter().any(|taint| taint.ends_with("NoSchedule"))
}

fn without_api(problem: &Error) -> (Health, &'static str) {
    match problem.code {
        ErrorCode::NotFound => (Health::Absent, "The cluster has no API yet."),
        ErrorCode::SecretsUnavailable => (Health::Unauthorised, "Slipway cannot read its credential for this cluster."),
        ErrorCode::Forbidden => (Health::Unauthorised, "This user may not see the cluster's nodes."),
        ErrorCode::Unauthorised | ErrorCode::NeedsAnswer | ErrorCode::HostKeyChanged => {
            (Health::Unauthorised, "Slipway cannot sign in to this cluster.")
        }
        _ => (Health::Unreachable, "The cluster cannot be reached."),
    }
}

fn with_commas(count: usize) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", with_commas(count / 1000), count % 1000) }
}
