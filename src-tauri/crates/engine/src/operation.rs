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
    let steps = job.steps.iter().map(|step| NewStep {
        key: &step.key,
        lane: &step.lane,
        kind: &step.kind,
        title: &step.title,
        after: &step.after,
        estimate_ms: step.expected.as_millis() as Millis,
    });
    let Job { cluster_id, cluster, kind, input, .. } = &job;
    let new = NewOperation { cluster_id, cluster, kind: *kind, input, steps: steps.collect() };
    let journal = store.begin_operation(lock, &new)?;
    tracing::info!(id = journal.id(), cluster, ?kind, steps = job.steps.len(), "operation started");
    Ok(Running { id: journal.id(), task: tokio::spawn(run(journal, graph, job)) })
}

async fn run(journal: Journal, graph: Graph, mut job: Job) -> Result<Operation> {
    let outbox = Arc::new(Outbox::default());
    let (stop, ended) = (CancellationToken::new(), CancellationToken::new());
    let companion = job.companion.take();
    let work = async {
        let tally = run_steps(graph, job, &outbox, &stop).await;
        ended.cancel();
        tally
    };
    let accompany = async { companion?(ended.clone()).await.inspect_err(|_| stop.cancel()).err() };
    let (Tally { unfinished, failures }, scribed, companion_failure) =
        tokio::join!(work, scribe(journal, &outbox, &stop, &ended), accompany);
    let (journal, journal_failure) = scribed?;
    let own_failure = journal_failure.or(companion_failure);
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

async fn run_steps(mut graph: Graph, job: Job, outbox: &Arc<Outbox>, stop: &CancellationToken) -> Tally {
    let mut tally = Tally { unfinished: job.steps.len(), failures: BTreeMap::new() };
    let mut steps: Vec<Option<Step>> = job.steps.into_iter().map(Some).collect();
    let mut running = JoinSet::new();
    let mut positions = HashMap::new();
    loop {
        while !stop.is_cancelled()
            && running.len() < job.concurrency.max(1)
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
    mut journal: Journal,
    outbox: &Outbox,
    stop: &CancellationToken,
    ended: &CancellationToken,
) -> Result<(Journal, Option<Error>)> {
    let stop_on_panic = stop.clone().drop_guard();
    let mut failure = None;
    loop {
        let last = tokio::time::timeout(BEAT, ended.cancelled()).await.is_ok();
        let entries = outbox.take();
        let write = move || {
            let cancel = journal.append(&entries).and_then(|()| journal.is_cancel_requested());
            (journal, cancel)
        };
        let cancel;
        (journal, cancel) = spawn_blocking(write).await.map_err(Error::internal)?;
        if cancel != Ok(false) {
            stop.cancel();
        }
        failure = failure.or(cancel.err());
        if last {
            stop_on_panic.disarm();
            return Ok((journal, failure));
        }
    }
}
