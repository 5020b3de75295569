//! All that is known of one cluster, and how each thing seen changes it.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::Arc,
};

use slipway_model::*;

use super::{requests::Requests, series::Series};

/// For the whole cluster, so that a storm of changes does not make a large one grow for half an hour.
const MOST_HISTORY: usize = 10_000;
const MOST_HISTORY_SHOWN: usize = 40;

#[derive(Default)]
pub struct Picture {
    pub(super) nodes: BTreeMap<Arc<str>, Entry>,
    /// States that nodes' conditions have left, newest first.
    past: VecDeque<(Arc<str>, NodeCondition)>,
    /// Counts changes to nodes. Each entry notes when it last had one, so that a reader can take only what is new.
    pub(super) revision: u64,
    pub(super) last_removal: u64,
    /// How often the nodes have been listed.
    pub(super) lists: u64,
    pub(super) requests: Option<Requests>,
    /// By namespace and Service.
    pub(super) endpoints: Option<BTreeMap<(String, String), Endpoint>>,
    pub(super) limits: BTreeMap<&'static str, Error>,
    pub(super) server: Option<String>,
    pub(super) server_version: Option<String>,
    pub(super) usage_source: Option<UsageSource>,
    pub(super) seen_at: Option<Millis>,
    pub(super) problem: Option<Error>,
    /// The cluster was paused when the last problem arose.
    pub(super) lost_paused: bool,
}

pub(super) struct Entry {
    pub node: Node,
    pub node_revision: u64,
    pub load_revision: u64,
    /// It has been seen to stop being Ready.
    pub was_ready: bool,
    pub series: Series,
    pub asked_at: Option<tokio::time::Instant>,
}

// Those that return `bool` tell whether anything changed.
impl Picture {
    pub fn replace_nodes(&mut self, mut nodes: Vec<Node>, now: Millis) {
        nodes.sort_by(|a, b| a.name.cmp(&b.name));
        let before = self.nodes.len();
        self.nodes.retain(|name, _| nodes.binary_search_by(|node| node.name.as_str().cmp(name)).is_ok());
        if self.nodes.len() < before {
            self.note_removal();
            self.past.retain(|(node, _)| self.nodes.contains_key(node));
        }
        for node in nodes {
            self.set_node(node);
        }
        (self.lists, self.problem, self.seen_at) = (self.lists + 1, None, Some(now));
    }

    pub fn set_node(&mut self, node: Node) -> bool {
        let revision = self.revision + 1;
        match self.nodes.get_mut(&*node.name) {
            Some(entry) if entry.node == node => return false,
            Some(entry) => {
                let before = std::mem::replace(&mut entry.node, node);
                let lasts = |old: &NodeCondition| {
                    entry.node.conditions.iter().any(|new| new.kind == old.kind && new.status == old.status)
                };
                for left in before.conditions.into_iter().filter(|old| !lasts(old)) {
                    entry.was_ready |= left.kind == "Ready" && left.healthy;
                    self.past.truncate(MOST_HISTORY - 1);
                    self.past.push_front((before.name.as_str().into(), left));
                }
                entry.node_revision = revision;
            }
            None => {
                let (name, series) = (node.name.as_str().into(), Series::default());
                let entry = Entry {
                    node,
                    node_revision: revision,
                    load_revision: revision,
                    was_ready: false,
                    series,
                    asked_at: None,
                };
                self.nodes.insert(name, entry);
            }
        }
        self.revision = revision;
        true
    }

    pub fn remove_node(&mut self, name: &str) -> bool {
        self.note_removal();
        self.past.retain(|(node, _)| **node != *name);
        self.nodes.remove(name).is_some()
    }

    fn note_removal(&mut self) {
        self.revision += 1;
        self.last_removal = self.revision;
    }

    /// The states that a node's conditions have left, newest first.
    pub fn past_of(&self, name: &str) -> impl Iterator<Item = &NodeCondition> {
        self.past.iter().filter(move |(node, _)| **node == *name).map(|(_, left)| left).take(MOST_HISTORY_SHOWN)
    }

    /// The nodes stay as they were last seen.
    pub fn lose(&mut self, problem: Error) -> bool {
        self.lose_while(problem, false)
    }

    /// The same, from a caller that knows whether the cluster is `paused`.
    pub fn lose_while(&mut self, problem: Error, paused: bool) -> bool {
        self.nodes.values_mut().for_each(|entry| entry.series.leave_gap());
        let was_paused = std::mem::replace(&mut self.lost_paused, paused);
        self.problem.replace(problem.clone()) != Some(problem) || was_paused != paused
    }

    pub(super) fn replace_requests(&mut self, requests: Option<Requests>) {
        self.revision += 1;
        for (name, entry) in &mut self.nodes {
            let on = |requests: &Requests| requests.on(name);
            if self.requests.as_ref().map(on) != requests.as_ref().map(on) {
                entry.load_revision = self.revision;
            }
        }
        self.requests = requests;
    }

    pub(super) fn note_load(&mut self, name: &str) -> bool {
        self.revision += 1;
        self.nodes.get_mut(name).map(|entry| entry.load_revision = self.revision).is_some()
    }

    /// `None`: it could not be measured. `in_full` keeps the sample however large the cluster is.
    pub(super) fn measure(&mut self, name: &str, used: Option<Usage>, in_full: bool) -> bool {
        let spacing = if in_full { 0 } else { Series::spacing(self.nodes.len()) };
        let pods = self.requested_on(name).map(|requested| requested.pods);
        let Some(entry) = self.nodes.get_mut(name) else { return false };
        match used {
            Some(used) => entry.series.add(used, pods, spacing),
            None if entry.series.interrupt() => {}
            None => return false,
        }
        self.note_load(name)
    }

    pub(super) fn limit(&mut self, subject: &'static str, why: Option<Error>) -> bool {
        match why.map(|why| why.about(subject)) {
            Some(why) => self.limits.insert(subject, why.clone()) != Some(why),
            None => self.limits.remove(subject).is_some(),
        }
    }

    pub(super) fn is_listed(&self) -> bool {
        self.lists > 0
    }

    pub(super) fn requested_on(&self, node: &str) -> Option<Resources> {
        self.requests.as_ref().map(|requests| requests.on(node))
    }
}
