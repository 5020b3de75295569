//! Takes changed objects from kube's scheduler, which merges repeats, and tries again what fails.
//!
//! kube's `Controller` is this loop for objects that exist. Here a name is also reconciled once its object is gone.

use std::{
    collections::{HashMap, HashSet},
    future::poll_fn,
    pin::pin,
    time::Duration,
};

use futures::{
    FutureExt, StreamExt,
    channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded},
    future::{BoxFuture, join_all},
    stream::FuturesUnordered,
};
use kube::runtime::scheduler::{ScheduleRequest, scheduler};
use slipway_model::Error;
use tokio::time::Instant;

use crate::{
    Syncer, claims, events,
    kinds::{Key, Kind},
    nodes, plain, pods, services,
    side::{Fault, Outcome},
    watching::{OnLoss, watch_all},
};

const AT_ONCE: usize = 8;
const FIRST_RETRY: Duration = Duration::from_millis(50);
const FIRST_RETRY_OF_REFUSAL: Duration = Duration::from_secs(1);
const LAST_RETRY: Duration = Duration::from_secs(30);
/// Losing a race is routine. Losing it this often is worth a line in the log.
const QUIET_TRIES: u32 = 5;

/// A success may ask to be looked at again.
type Attempt<'a> = BoxFuture<'a, (Key, Outcome<Option<Duration>>)>;

/// One for each kind, so that no pod waits behind a thousand config maps or events.
pub struct Queues(HashMap<Kind, UnboundedSender<ScheduleRequest<Key>>>);

impl Queues {
    pub fn wake(&self, kind: Kind, key: Key, after: Duration) {
        if let Some(queue) = self.0.get(&kind) {
            let _ = queue.unbounded_send(ScheduleRequest { message: key, run_at: Instant::now() + after });
        }
    }
}

/// It spawns nothing, so dropping it ends all work.
pub fn work(syncer: &Syncer, on_loss: OnLoss) -> BoxFuture<'_, Error> {
    Box::pin(async move {
        let (mut queues, mut receivers) = (Queues(HashMap::new()), Vec::new());
        for kind in Kind::COPIED.into_iter().chain([Kind::Event, Kind::Node, Kind::Class]) {
            let (sender, receiver) = unbounded();
            queues.0.insert(kind, sender);
            receivers.push((kind, receiver));
        }
        queues.wake(Kind::Slice, Key::of_api(), Duration::ZERO);
        let mut workers = Vec::new();
        for (kind, requests) in receivers {
            workers.push(work_on(syncer, &queues, kind, requests).boxed());
        }
        tokio::select! {
            error = watch_all(syncer, &queues, on_loss) => error,
            _ = join_all(workers) => Error::internal("The syncer's queues have closed."),
        }
    })
}

async fn work_on(syncer: &Syncer, queues: &Queues, kind: Kind, requests: UnboundedReceiver<ScheduleRequest<Key>>) {
    syncer.until_listed().await;
    let mut due = pin!(scheduler(requests));
    let mut running: FuturesUnordered<Attempt> = FuturesUnordered::new();
    let mut busy: HashSet<Key> = HashSet::new();
    let mut failures: HashMap<Key, u32> = HashMap::new();
    loop {
        let has_room = busy.len() < AT_ONCE;
        tokio::select! {
            Some(key) = poll_fn(|context| {
                due.as_mut().hold_unless(|key: &Key| !busy.contains(key)).poll_next_unpin(context)
            }), if has_room => {
                busy.insert(key.clone());
                running.push(attempt(syncer, kind, key));
            }
            Some((key, outcome)) = running.next() => {
                busy.remove(&key);
                if let Some(pause) = next_look(kind, &key, outcome, &mut failures) {
                    queues.wake(kind, key, pause);
                }
            }
            else => return,
        }
    }
}

fn attempt(syncer: &Syncer, kind: Kind, key: Key) -> Attempt<'_> {
    Box::pin(async move {
        let outcome = match kind {
            Kind::Pod => pods::reconcile(syncer, &key).await,
            Kind::Service => services::reconcile(syncer, &key).await.and(Ok(None)),
            Kind::Claim => claims::reconcile(syncer, &key).await.and(Ok(None)),
            Kind::Event => events::reconcile(syncer, &key).await.and(Ok(None)),
            Kind::Node | Kind::Class => nodes::reconcile(syncer, kind, &key).await.and(Ok(None)),
            _ => plain::reconcile(syncer, kind, &key).await.and(Ok(None)),
        };
        if let Err(Fault::Refused(why)) = &outcome
            && Kind::COPIED.contains(&kind)
            && let Some(original) = syncer.tenant.cached(kind, &key)
        {
            events::warn(syncer, kind, &original, events::REFUSED, why).await;
        }
        (key, outcome)
    })
}

fn next_look(
    kind: Kind,
    key: &Key,
    outcome: Outcome<Option<Duration>>,
    failures: &mut HashMap<Key, u32>,
) -> Option<Duration> {
    let earlier = failures.remove(key).unwrap_or(0);
    let fault = match outcome {
        Ok(again) => return again,
        Err(fault) => fault,
    };
    failures.insert(key.clone(), earlier.saturating_add(1));
    let is_race = matches!(fault, Fault::Missing(_) | Fault::Stale(_));
    if (earlier == 0 && !is_race) || earlier == QUIET_TRIES {
        tracing::warn!("{} {key} is not synced yet: {fault}", kind.name());
    }
    let first = if matches!(fault, Fault::Refused(_)) { FIRST_RETRY_OF_REFUSAL } else { FIRST_RETRY };
    Some(LAST_RETRY.min(first * 2_u32.pow(earlier.min(10))))
}
