//! Runs a job: starts steps as they become ready, while a scribe journals them and watches for a cancellation.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
    time::Duration,
};

use futures::future::BoxFuture;
use slipway_model::{Error, Millis, Operation, OperationId, OperationKind, OperationState, Result};
use slipway_store::{ClusterLock, Journal, NewOperation, NewStep, Store};
use tokio::task::{JoinHandle, JoinSet, spawn_blocking};
use tokio_util::sync::CancellationToken;

use crate::{
    Step, StepContext,
    attempts::{self, Ending},
    context::Outbox,
    graph::Graph,
};

/// How often the journal is written, and its cancel flag read.
const BEAT: Duration = Duration::from_millis(100);

/// Runs beside the steps, and tidies up once its token says that they have ended. If it fails, they are stopped.
pub type Companion = Box<dyn FnOnce(CancellationToken) -> BoxFuture<'static, Result<()>> + Send>;

pub struct Job {
    pub cluster_id: String,
    pub cluster: String,
    pub kind: OperationKind,
    /// What was approved. It holds no secret.
    pub input: serde_json::Value,
    pub steps: Vec<Step>,
    /// How many steps run at once.
    pub concurrency: usize,
    pub companion: Option<Companion>,
}

/// Dropping it does not stop the work.
#[derive(Debug)]
pub struct Running {
    id: OperationId,
    task: JoinHandle<Result<Operation>>,
}

impl Running {
    pub fn id(&self) -> OperationId {
        self.id
    }

    /// The operation as it ended, however that was. An error means that its end could not be journalled.
    pub async fn finished(self) -> Result<Operation> {
        self.task.await.map_err(Error::internal)?
    }
}

/// Journals the job and spawns it on the current Tokio runtime. It holds the lock until its end is journalled.
pub fn start(store: &Store, lock: ClusterLock, job: Job) -> Result<Running> {
    let graph = Graph::new(&job.steps)?;
    let Job { cluster_id, cluster, kind, input, .. } = &job;
    let new = NewOperation {
        cluster_id,
        cluster,
        kind: *kind,
        input,
        steps: job.steps.iter().map(|step| entry(step, &[])).collect(),
    };
    let journal = store.begin_operation(lock, &new)?;
    tracing::info!(id = journal.id(), cluster, ?kind, steps = job.steps.len(), "operation started");
    Ok(Running { id: journal.id(), task: tokio::spawn(run(journal, graph, job)) })
}

/// A step that waits for no other is shown as waiting for `planned_by`.
fn entry<'a>(step: &'a Step, planned_by: &'a [String]) -> NewStep<'a> {
    NewStep {
        key: &step.key,
        lane: &step.lane,
        kind: &step.kind,
        title: &step.title,
        after: if step.after.is_empty() { planned_by } else { &step.after },
        estimate_ms: step.expected.as_millis() as Millis,
    }
}

async fn run(journal: Journal, graph: Graph, mut job: Job) -> Result<Operation> {
    let (outbox, journal) = (Arc::new(Outbox::default()), Arc::new(journal));
    let (stop, ended) = (CancellationToken::new(), CancellationToken::new());
    let companion = job.companion.take();
    let work = async {
        let tally = run_stages(&journal, graph, job, &outbox, &stop).await;
        ended.cancel();
        tally
    };
    let accompany = async { companion?(ended.clone()).await.inspect_err(|_| stop.cancel()).err() };
    let (Tally { unfinished, failures }, scribed, companion_failure) =
        tokio::join!(work, scribe(&journal, &outbox, &stop, &ended), accompany);
    let own_failure = scribed?.or(companion_failure);
    let journal = Arc::into_inner(journal).ok_or_else(|| Error::internal("The journal is still in use."))?;
    let state = match &own_failure {
        None if unfinished == 0 => OperationState::Succeeded,
        None if stop.is_cancelled() => OperationState::Cancelled,
        _ => OperationState::Failed,
    };
    let error = Error::all(failures.into_values().chain(own_failure)).err();
    tracing::info!(id = journal.id(), ?state, "operation ended");
    spawn_blocking(move || journal.finish(state, error.as_ref())).await.map_err(Error::internal)?
}

struct Tally {
    unfinished: usize,
    /// By position, so that they are reported in the job's order.
    failures: BTreeMap<usize, Error>,
}

async fn run_stages(
    journal: &Arc<Journal>,
    graph: Graph,
    job: Job,
    outbox: &Arc<Outbox>,
    stop: &CancellationToken,
) -> Tally {
    let (mut tally, mut stage) = (run_steps(graph, job.steps, job.concurrency, outbox, stop).await, 1);
    while tally.unfinished == 0
        && let Some((planned_by, steps)) = outbox.take_sequel()
    {
        stage += 1;
        let journal = journal.clone();
        let begun = spawn_blocking(move || begin_stage(&journal, stage, planned_by.to_string(), steps)).await;
        tally = match begun.map_err(Error::internal).flatten() {
            Ok((graph, steps)) => run_steps(graph, steps, job.concurrency, outbox, stop).await,
            Err(error) => Tally { unfinished: 1, failures: [(0, error)].into() },
        };
    }
    tally
}

/// A later stage may have the keys of an earlier one, so its own get its number.
fn begin_stage(journal: &Journal, stage: u32, planned_by: String, mut steps: Vec<Step>) -> Result<(Graph, Vec<Step>)> {
    for step in &mut steps {
        step.key = format!("{}@{stage}", step.key).into();
        step.after.iter_mut().for_each(|key| *key = format!("{key}@{stage}"));
    }
    let (graph, planned_by) = (Graph::new(&steps)?, [planned_by]);
    journal.extend(&steps.iter().map(|step| entry(step, &planned_by)).collect::<Vec<_>>())?;
    Ok((graph, steps))
}

async fn run_steps(
    mut graph: Graph,
    steps: Vec<Step>,
    concurrency: usize,
    outbox: &Arc<Outbox>,
    stop: &CancellationToken,
) -> Tally {
    let mut tally = Tally { unfinished: steps.len(), failures: BTreeMap::new() };
    let mut steps: Vec<Option<Step>> = steps.into_iter().map(Some).collect();
    let mut running = JoinSet::new();
    let mut positions = HashMap::new();
    loop {
        while !stop.is_cancelled()
            && running.len() < concurrency.max(1)
            && let Some(position) = graph.take_ready()
            && let Some(step) = steps[position].take()
        {
            let context = StepContext::new(step.key.clone(), outbox.clone());
            positions.insert(running.spawn(attempts::run(step, context, stop.clone())).id(), position);
        }
        let (task, ending) = match running.join_next_with_id().await {
            None => return tally,
            Some(Ok(ended)) => ended,
            // Work that panics as it is dropped gets past the step's own guard.
            Some(Err(error)) => (error.id(), Ending::Failed(Error::internal("A step panicked as it was stopped."))),
        };
        let position = positions[&task];
        graph.ended(position, matches!(ending, Ending::Done));
        match ending {
            Ending::Done => tally.unfinished -= 1,
            Ending::Failed(error) => drop(tally.failures.insert(position, error)),
            Ending::Stopped => {}
        }
    }
}

/// Returns once `ended` and all is written, with the first failure to write. Work that cannot be journalled is stopped.
async fn scribe(
    journal: &Arc<Journal>,
    outbox: &Outbox,
    stop: &CancellationToken,
    ended: &CancellationToken,
) -> Result<Option<Error>> {
    let stop_on_panic = stop.clone().drop_guard();
    let mut failure = None;
    loop {
        let last = tokio::time::timeout(BEAT, ended.cancelled()).await.is_ok();
        let (entries, journal) = (outbox.take(), journal.clone());
        let write = move || journal.append(&entries).and_then(|()| journal.is_cancel_requested());
        let cancel = spawn_blocking(write).await.map_err(Error::internal)?;
        if cancel != Ok(false) {
            stop.cancel();
        }
        failure = failure.or(cancel.err());
        if last {
            stop_on_panic.disarm();
            return Ok(failure);
        }
    }
}
