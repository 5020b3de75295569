//! Keeps the caches of both sides, and says for each change which object to look at again.

use std::{
    sync::atomic::{AtomicUsize, Ordering},
    time::Duration,
};

use futures::{FutureExt, StreamExt, future::select_all};
use kube::{
    Api,
    api::DynamicObject,
    runtime::watcher::{self, Event},
};
use serde_json::Value;
use slipway_model::{Error, ErrorCode, deepest_cause};
use tokio::time::{sleep, timeout};

use crate::{
    Syncer,
    copies::origin,
    json::{name, take},
    kinds::{Key, Kind},
    names::{TENANT, tokens_on_host},
    plain::{MANAGED_BY, SLICE_CONTROLLER, SLICE_MANAGER, service_of},
    side::{Cache, REQUEST_DEADLINE, Side, parse},
    working::Queues,
};

pub const PAUSE_AFTER_LOSS: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, PartialEq)]
pub enum OnLoss {
    /// The way to the API may have changed, and only the caller can find the new one.
    End,
    Wait,
}

struct Watch<'a> {
    side: &'a Side,
    kind: Kind,
    /// Empty for all.
    namespace: &'a str,
    labels: String,
    queues: &'a Queues,
}

/// It ends only with [`OnLoss::End`].
pub async fn watch_all(syncer: &Syncer, queues: &Queues, on_loss: OnLoss) -> Error {
    let (host, tenant, namespace) = (&syncer.host, &syncer.tenant, syncer.settings.namespace.as_str());
    let ours = format!("{TENANT}={}", syncer.settings.cluster_id);
    let mut watches = vec![
        Watch { side: host, kind: Kind::Event, namespace, labels: String::new(), queues },
        Watch { side: tenant, kind: Kind::Volume, namespace: "", labels: ours.clone(), queues },
    ];
    for kind in Kind::COPIED {
        // Each side's controller makes the slices of the Services that have a selector.
        let (originals, copies) = match kind {
            Kind::Slice => {
                (format!("{MANAGED_BY}!={SLICE_CONTROLLER}"), format!("{ours},{MANAGED_BY}={SLICE_MANAGER}"))
            }
            _ => (String::new(), ours.clone()),
        };
        watches.push(Watch { side: tenant, kind, namespace: "", labels: originals, queues });
        watches.push(Watch { side: host, kind, namespace, labels: copies, queues });
    }
    for kind in [Kind::Node, Kind::Class] {
        for side in [host, tenant] {
            watches.push(Watch { side, kind, namespace: "", labels: String::new(), queues });
        }
    }
    let unlisted = AtomicUsize::new(watches.len());
    let mut running = Vec::new();
    for watch in &watches {
        running.push(watch.keep(syncer, &unlisted, on_loss).boxed());
    }
    select_all(running).await.0
}

impl Watch<'_> {
    async fn keep(&self, syncer: &Syncer, unlisted: &AtomicUsize, on_loss: OnLoss) -> Error {
        let (mut was_listed, mut last_told) = (false, String::new());
        loop {
            let mut events = watcher::watcher(self.api(), self.config()).boxed();
            let mut listing = Some(Cache::new());
            let (code, why) = loop {
                let patience = if listing.is_some() { 2 * REQUEST_DEADLINE } else { Duration::MAX };
                match timeout(patience, events.next()).await {
                    Ok(Some(Ok(event))) => self.note(event, &mut listing),
                    Ok(Some(Err(error))) => break explain(&error),
                    Ok(None) | Err(_) => break (None, "no answer in time".to_owned()),
                }
                if listing.is_none() {
                    last_told.clear();
                    if !std::mem::replace(&mut was_listed, true) && unlisted.fetch_sub(1, Ordering::Relaxed) == 1 {
                        syncer.listed.send_replace(true);
                    }
                }
            };
            // A version that has expired, and a server that asks for patience, are routine.
            if !matches!(code, Some(410 | 429)) {
                let cause = format!("The {}'s {} cannot be watched: {why}.", self.side.title(), self.kind.plural());
                if on_loss == OnLoss::End {
                    return lost(code, cause);
                }
                if cause != last_told {
                    tracing::warn!("{cause}");
                    last_told = cause;
                }
            }
            sleep(PAUSE_AFTER_LOSS).await;
        }
    }

    fn api(&self) -> Api<DynamicObject> {
        let (client, resource) = (self.side.client.clone(), self.kind.resource());
        match self.namespace {
            "" => Api::all_with(client, &resource),
            namespace => Api::namespaced_with(client, namespace, &resource),
        }
    }

    fn config(&self) -> watcher::Config {
        let label_selector = Some(self.labels.clone()).filter(|labels| !labels.is_empty());
        // A page is held as trees, so its size decides the peak of memory.
        watcher::Config { label_selector, page_size: Some(100), ..Default::default() }
    }

    fn note(&self, event: Event<DynamicObject>, listing: &mut Option<Cache>) {
        match event {
            Event::Init => *listing = Some(Cache::new()),
            Event::InitApply(object) => {
                let object = pruned(object);
                listing.get_or_insert_default().insert(Key::of(&object), object.to_string().into());
            }
            Event::InitDone => self.replace(listing.take().unwrap_or_default()),
            Event::Apply(object) => {
                let object = pruned(object);
                self.side.caches().entry(self.kind).or_default().insert(Key::of(&object), object.to_string().into());
                self.wake(&object);
            }
            Event::Delete(object) => {
                let object = pruned(object);
                self.side.caches().entry(self.kind).or_default().remove(&Key::of(&object));
                self.wake(&object);
            }
        }
    }

    /// Whatever came, went or changed while nobody watched is looked at, which is how orphans are found.
    fn replace(&self, new: Cache) {
        let mut caches = self.side.caches();
        let cache = caches.entry(self.kind).or_default();
        let old = std::mem::replace(cache, new);
        let changed = cache.iter().filter(|(key, object)| old.get(*key) != Some(*object));
        let gone = old.iter().filter(|(key, _)| !cache.contains_key(*key));
        for object in changed.chain(gone).filter_map(|(_, object)| parse(object)) {
            self.wake(&object);
        }
    }

    fn wake(&self, object: &Value) {
        let is_copy = self.kind == Kind::Volume || (self.side.is_host && Kind::COPIED.contains(&self.kind));
        let Some(key) = (if is_copy { origin(object) } else { Some(Key::of(object)) }) else { return };
        if self.kind == Kind::Slice && !is_copy {
            self.queues.wake(Kind::Service, service_of(object), Duration::ZERO);
        }
        let kind = match self.kind {
            Kind::Volume => Kind::Claim,
            Kind::Secret if is_copy && name(object) == tokens_on_host(&key.namespace, &key.name) => Kind::Pod,
            kind => kind,
        };
        self.queues.wake(kind, key, Duration::ZERO);
    }
}

fn pruned(mut object: DynamicObject) -> Value {
    object.metadata.managed_fields = None;
    let mut tree = object.data;
    if let Some(status) = tree.get_mut("status") {
        take(status, "images");
    }
    tree["metadata"] = serde_json::to_value(object.metadata).unwrap_or_default();
    tree
}

/// The API's status code, if it answered.
fn explain(error: &watcher::Error) -> (Option<u16>, String) {
    use watcher::Error::{InitialListFailed, WatchError, WatchFailed, WatchStartFailed};
    match error {
        WatchError(status)
        | InitialListFailed(kube::Error::Api(status))
        | WatchStartFailed(kube::Error::Api(status))
        | WatchFailed(kube::Error::Api(status)) => (Some(status.code), status.message.clone()),
        _ => (None, deepest_cause(error)),
    }
}

fn lost(code: Option<u16>, cause: String) -> Error {
    match code {
        Some(401) => Error::new(ErrorCode::Unauthorised, cause)
            .remedy("If Slipway's certificate has expired, renew the cluster's certificates."),
        // An API server that has just started refuses even its administrator for a moment.
        Some(403) => Error::new(ErrorCode::Forbidden, cause).remedy("Get that right in the cluster.").transient(),
        _ => Error::new(ErrorCode::Unreachable, cause).remedy("Check that the cluster is running.").transient(),
    }
}
