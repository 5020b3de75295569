//! Keeps one cluster's monitor connected, and publishes its pulse.

use std::{
    collections::{BTreeMap, BTreeSet},
    pin::pin,
    sync::Arc,
    time::Duration,
};

use slipway_cluster::monitor::Monitor;
use slipway_model::*;
use slipway_store::now;
use tokio::{
    sync::{Notify, watch::Sender},
    task::JoinSet,
    time::{Instant, sleep, timeout},
};

use crate::App;

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
/// Logging in with what was refused, again and again, gets an address banned.
const PAUSE_AFTER_REFUSAL: Duration = Duration::from_secs(300);
const MOST_OFTEN: Duration = Duration::from_millis(500);
const LEAST_OFTEN: Duration = Duration::from_secs(60);
const ATTEMPT_DEADLINE: Duration = Duration::from_secs(30);

#[derive(PartialEq)]
pub(super) struct Reading {
    pub pulse: Pulse,
    pub unwell: BTreeSet<String>,
}

pub(super) struct Watcher {
    pub monitor: Monitor,
    record: ClusterRecord,
    operation: Option<(OperationId, OperationKind, OperationState)>,
    signals: Arc<Signals>,
    _tasks: JoinSet<()>,
}

#[derive(Default)]
struct Signals {
    try_again: Notify,
    /// The cluster was imported again, so even a connection that works has the wrong credential.
    replaced: Notify,
    /// An attempt to connect has ended, one way or the other.
    tried: Sender<()>,
}

impl Watcher {
    pub fn start(app: &App, record: &ClusterRecord, readings: Sender<BTreeMap<String, Arc<Reading>>>) -> Self {
        let (monitor, signals, mut tasks) = (Monitor::default(), Arc::<Signals>::default(), JoinSet::new());
        let (id, name) = (record.id.clone(), record.profile.name.clone());
        tasks.spawn(stay_connected(app.clone(), name.clone(), monitor.clone(), signals.clone()));
        let mut pictures = monitor.pictures();
        tasks.spawn(async move {
            // Measurements and new nodes grow old with nothing changing.
            while !matches!(timeout(LEAST_OFTEN, pictures.changed()).await, Ok(Err(_))) {
                let reading = Some(pictures.borrow_and_update()).filter(|picture| picture.is_known()).map(|picture| {
                    Reading { pulse: picture.pulse(&id, &name, now()), unwell: picture.unwell_nodes(now()) }
                });
                let Some(reading) = reading.map(Arc::new) else { continue };
                readings.send_if_modified(|all| all.insert(id.clone(), reading.clone()) != Some(reading));
                sleep(MOST_OFTEN).await;
            }
        });
        Self { monitor, record: record.clone(), operation: None, signals, _tasks: tasks }
    }

    pub fn name(&self) -> &str {
        &self.record.profile.name
    }

    /// An operation is running that is expected to take nodes down, or the cluster was paused.
    pub fn is_changing(&self) -> bool {
        self.operation.is_some_and(|(_, kind, state)| {
            kind == OperationKind::Pause || (state == OperationState::Running && !kind.is_errand())
        })
    }

    /// A new record, or work that has ended, may have mended what a lost cluster is waiting out.
    pub fn note(&mut self, record: ClusterRecord, operation: Option<Operation>) {
        let operation = operation.map(|operation| (operation.id, operation.kind, operation.state));
        if (&self.record, self.operation) != (&record, operation) {
            if record.profile.backend() == BackendKind::Imported && self.record.resolved != record.resolved {
                self.signals.replaced.notify_waiters();
            }
            (self.record, self.operation) = (record, operation);
            self.signals.try_again.notify_waiters();
        }
    }

    /// Ends once a lost cluster has been tried again.
    pub fn try_again(&self) -> impl Future<Output = ()> + use<> {
        let (mut tried, is_lost) = (self.signals.tried.subscribe(), self.monitor.pictures().borrow().is_lost());
        self.signals.try_again.notify_waiters();
        async move {
            if is_lost {
                let _ = timeout(ATTEMPT_DEADLINE, tried.changed()).await;
            }
        }
    }
}

async fn stay_connected(app: App, name: String, monitor: Monitor, signals: Arc<Signals>) {
    let mut pause = FIRST_PAUSE;
    loop {
        let (answered, asked) = (pin!(app.shared.answered.notified()), pin!(signals.try_again.notified()));
        let replaced = signals.replaced.notified();
        let (connected, began) = (app.connect(&name).await, Instant::now());
        signals.tried.send_replace(());
        let problem = match connected {
            Ok(api) => tokio::select! { problem = monitor.follow(&api) => problem, () = replaced => continue },
            Err(problem) => problem,
        };
        pause = match problem.code {
            ErrorCode::NotFound => FIRST_PAUSE,
            _ if !problem.transient => PAUSE_AFTER_REFUSAL,
            _ if began.elapsed() > LONGEST_PAUSE * 6 => FIRST_PAUSE,
            _ => pause.mul_f32(1.3).min(LONGEST_PAUSE),
        };
        let state = app.record(&name).and_then(|(record, _)| app.describe(&record)).map(|cluster| cluster.state);
        monitor.lose_while(problem, state == Ok(ClusterState::Paused));
        tokio::select! { () = sleep(pause) => {}, () = answered => {}, () = asked => {} }
    }
}
