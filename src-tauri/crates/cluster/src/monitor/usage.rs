//! Measures what nodes use. That cannot be watched, so it is polled within a budget, visible nodes first.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

use futures::{StreamExt, stream};
use serde::Deserialize;
use slipway_model::*;
use tokio::time::{Instant, sleep, timeout};

use super::{Monitor, now};
use crate::{Api, quantity};

/// Each round paints the window again, which costs more than its requests. So they are frequent only for a node's charts.
const ROUND: Duration = Duration::from_secs(20);
const ROUND_WITH_CHARTS: Duration = Duration::from_secs(5);
const LEAST_BETWEEN: Duration = Duration::from_secs(1);
/// Requests to kubelets a second, with the cluster on the screen and without.
const BUDGET: f64 = 3.0;
const BUDGET_UNSEEN: f64 = 1.0;
const AT_ONCE: usize = 10;
/// Kubelets and the metrics server have new figures about this often.
const EVERY: Duration = Duration::from_secs(10);
const METRICS_EVERY: Duration = Duration::from_secs(15);
/// The metrics API answers for all nodes at once, so a larger cluster is asked less often.
const NODES_FOR_EACH_ROUND: u32 = 1000;
/// A longer pause would be drawn as a gap.
const MOST_ROUNDS: u32 = 6;
const EVERY_UNSEEN: Duration = Duration::from_secs(60);
const AFTER_REFUSAL: Duration = Duration::from_secs(120);
const KUBELET_DEADLINE: Duration = Duration::from_secs(4);
const METRICS_DEADLINE: Duration = Duration::from_secs(15);

#[derive(Clone, Copy, PartialEq)]
enum Metrics {
    Working,
    Failing,
    /// Or forbidden.
    Absent,
}

/// What the user is looking at.
#[derive(Default)]
pub(super) struct Attention {
    pub maps: usize,
    pub visible: HashSet<String>,
    /// Nodes whose details are open, once for each view of them.
    pub opened: Vec<String>,
}

struct Pace {
    round: Duration,
    /// Between requests to the metrics API.
    every: Duration,
    budget: f64,
}

impl Attention {
    fn pace(&self, nodes: u32) -> Pace {
        let every = ROUND * nodes.div_ceil(NODES_FOR_EACH_ROUND).clamp(1, MOST_ROUNDS);
        if !self.opened.is_empty() {
            Pace { round: ROUND_WITH_CHARTS, every: METRICS_EVERY, budget: BUDGET }
        } else if self.maps > 0 {
            Pace { round: ROUND, every, budget: BUDGET }
        } else {
            Pace { round: ROUND, every: every.max(EVERY_UNSEEN), budget: BUDGET_UNSEEN }
        }
    }

    /// The lower, the sooner it is measured.
    fn rank(&self, node: &str) -> (u8, Duration) {
        match () {
            () if self.opened.iter().any(|opened| opened == node) => (0, EVERY),
            () if self.maps > 0 && self.visible.contains(node) => (1, EVERY),
            () => (2, EVERY_UNSEEN),
        }
    }
}

impl Monitor {
    /// Never ends.
    pub(super) async fn keep_measuring(&self, api: &Api) -> Error {
        let mut attention = self.attention.subscribe();
        let (mut metrics_asked, mut metrics) = (None::<Instant>, Metrics::Absent);
        let (mut kubelets_asked, mut kubelets_refused) = (None::<Instant>, None::<Instant>);
        let is_over = |since: Option<Instant>, pause| since.is_none_or(|since| since.elapsed() >= pause);
        loop {
            let nodes = self.picture.borrow().nodes.len() as u32;
            let Pace { round, every, budget } = attention.borrow_and_update().pace(nodes);
            if is_over(metrics_asked, if metrics == Metrics::Absent { AFTER_REFUSAL } else { every }) {
                (metrics_asked, metrics) = (Some(Instant::now()), self.measure_by_metrics(api).await);
            }
            if metrics != Metrics::Working && is_over(kubelets_refused, AFTER_REFUSAL) {
                // A round that scrolling has brought forward gets only the share of the budget that has built up.
                let waited = kubelets_asked.replace(Instant::now()).map_or(round, |at| at.elapsed().min(round));
                if !self.measure_by_kubelets(api, (budget * waited.as_secs_f64()) as usize).await {
                    kubelets_refused = Some(Instant::now());
                }
            }
            sleep(LEAST_BETWEEN).await;
            let _ = timeout(round - LEAST_BETWEEN, attention.changed()).await;
        }
    }

    /// `most` is how many kubelets may be asked, if there is no metrics API.
    pub(super) async fn measure_once(&self, api: &Api, most: usize) {
        if self.measure_by_metrics(api).await != Metrics::Working {
            self.measure_by_kubelets(api, most).await;
        }
    }

    async fn measure_by_metrics(&self, api: &Api) -> Metrics {
        let path = "/apis/metrics.k8s.io/v1beta1/nodes";
        let list = api.get_json::<MetricsList>(path, "read metrics", METRICS_DEADLINE).await;
        if list.as_ref().is_err_and(|error| error.code == ErrorCode::Forbidden || !error.transient) {
            return Metrics::Absent;
        }
        let at = now();
        let measured = |item: NodeMetrics| {
            let (cpu_millis, memory_bytes) = (quantity::millis(&item.usage.cpu), quantity::whole(&item.usage.memory));
            (item.metadata.name, Usage { at, cpu_millis, memory_bytes })
        };
        let measured: HashMap<_, _> = list.into_iter().flat_map(|list| list.items).map(measured).collect();
        if measured.is_empty() {
            return Metrics::Failing;
        }
        let opened = self.attention.borrow().opened.clone();
        self.picture.send_modify(|picture| {
            picture.usage_source = Some(UsageSource::MetricsApi);
            picture.limit("usage", None);
            for name in picture.nodes.keys().cloned().collect::<Vec<_>>() {
                picture.measure(&name, measured.get(&*name).copied(), opened.iter().any(|node| *node == *name));
            }
        });
        Metrics::Working
    }

    /// Returns whether this user may ask them.
    async fn measure_by_kubelets(&self, api: &Api, most: usize) -> bool {
        let asking = self.take_turns(most).into_iter().map(|(name, is_opened)| {
            let api = api.clone();
            async move { (api.kubelet_usage(&name).await, name, is_opened) }
        });
        let answers: Vec<_> = stream::iter(asking.collect::<Vec<_>>()).buffer_unordered(AT_ONCE).collect().await;
        let mut errors = answers.iter().filter_map(|(answer, ..)| answer.as_ref().err());
        let refusal = errors.find(|error| error.code == ErrorCode::Forbidden).cloned();
        let is_allowed = refusal.is_none();
        self.picture.send_if_modified(|picture| {
            picture.usage_source = Some(UsageSource::Kubelets);
            let mut changed = !answers.is_empty() && picture.limit("usage", refusal);
            for (answer, name, is_opened) in answers {
                changed |= picture.measure(&name, answer.ok(), is_opened);
            }
            changed
        });
        is_allowed
    }

    /// The nodes that are most due, each with whether its details are open.
    fn take_turns(&self, most: usize) -> Vec<(Arc<str>, bool)> {
        let (mut due, mut silent, moment) = (Vec::new(), Vec::new(), Instant::now());
        self.picture.send_if_modified(|picture| {
            let attention = self.attention.borrow();
            for (name, entry) in &picture.nodes {
                let (rank, every) = attention.rank(name);
                if entry.node.status == NodeStatus::Unknown {
                    // Asking it would only wait for the deadline.
                    silent.push(name.clone());
                } else if entry.asked_at.is_none_or(|asked| moment - asked >= every) {
                    due.push((rank, entry.asked_at, name.clone()));
                }
            }
            if due.len() > most {
                // A quarter goes to whichever have waited longest, or a full screen would starve all the others.
                let favoured = most - most / 4;
                due.select_nth_unstable(favoured);
                due[favoured..].select_nth_unstable_by(most - favoured, |a, b| (a.1, &a.2).cmp(&(b.1, &b.2)));
                due.truncate(most);
            }
            for (.., name) in &due {
                picture.nodes.entry(name.clone()).and_modify(|entry| entry.asked_at = Some(moment));
            }
            silent.iter().filter(|name| picture.measure(name, None, false)).count() > 0
        });
        due.into_iter().map(|(rank, _, name)| (name, rank == 0)).collect()
    }
}

impl Api {
    async fn kubelet_usage(&self, node: &str) -> Result<Usage> {
        let node: String = url::form_urlencoded::byte_serialize(node.as_bytes()).collect();
        let path = format!("/api/v1/nodes/{node}/proxy/stats/summary?only_cpu_and_memory=true");
        let need = "get nodes/proxy, and no metrics API gives it usage";
        let Summary { node } = self.get_json(&path, need, KUBELET_DEADLINE).await?;
        let cpu_millis = node.cpu.usage_nano_cores.div_ceil(1_000_000);
        Ok(Usage { at: now(), cpu_millis, memory_bytes: node.memory.working_set_bytes })
    }
}

#[derive(Deserialize)]
struct MetricsList {
    items: Vec<NodeMetrics>,
}

#[derive(Deserialize)]
struct NodeMetrics {
    metadata: Named,
    usage: MetricsUsage,
}

#[derive(Deserialize)]
struct Named {
    name: String,
}

#[derive(Deserialize)]
struct MetricsUsage {
    cpu: String,
    memory: String,
}

#[derive(Deserialize)]
struct Summary {
    node: NodeStats,
}

#[derive(Deserialize)]
struct NodeStats {
    cpu: CpuStats,
    memory: MemoryStats,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CpuStats {
    usage_nano_cores: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct MemoryStats {
    working_set_bytes: u64,
}
