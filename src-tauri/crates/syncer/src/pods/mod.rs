//! A pod's life. The host schedules and runs the copy; towards the original, the syncer is scheduler and kubelet.

mod downward;
mod environment;
mod once;
mod placement;
mod references;
mod status;
mod tokens;
mod translate;
mod updates;

use std::time::Duration;

use futures::{FutureExt, future::try_join_all};
use serde_json::{Value, json};

pub use self::translate::share_container;
use self::translate::{Surroundings, translate};
use crate::{
    Syncer,
    copies::Pair,
    events,
    json::{is_half_deleted, is_leaving, items, name, seconds_until, take, text, uid},
    kinds::{Key, Kind},
    plain,
    side::{Fault, Outcome},
};

/// A pod that is tied to a node waits this long for room there. Then it fails, so that its owner makes another.
const SECONDS_TO_FIND_ROOM: i64 = 300;

pub async fn reconcile(syncer: &Syncer, key: &Key) -> Outcome<Option<Duration>> {
    match syncer.pair(Kind::Pod, key).await? {
        Pair::Leaving => Ok(None),
        Pair::Neither => tokens::remove(syncer, key).await.and(Ok(None)),
        Pair::Uncopied(original) => without_copy(syncer, key, &original).await.and(Ok(None)),
        Pair::Both(original, copy) => with_copy(syncer, key, original, &copy).await,
    }
}

/// Both were read live.
async fn without_copy(syncer: &Syncer, key: &Key, original: &Value) -> Outcome {
    if is_leaving(original) {
        let original = status::fail(syncer, original, "Deleted", "The pod was deleted.").await?;
        tokens::remove(syncer, key).await?;
        // At zero, only finalizers hold it.
        if grace_of(&original) == Some(0) && !is_half_deleted(&original) {
            return Ok(());
        }
        return syncer.tenant.delete(Kind::Pod, &original, Some(0)).await;
    }
    if status::is_finished(original) {
        return tokens::remove(syncer, key).await;
    }
    if !items(&original["spec"]["schedulingGates"]).is_empty() {
        return Ok(());
    }
    if (status::was_placed(original) || once::released(original).is_some()) && !can_run_again(syncer, original) {
        // Another syncer may have made and released the copy between the two reads.
        if syncer.host.read(Kind::Pod, &syncer.key_on_host(key)).await?.is_some() {
            return Err(Fault::Stale("its copy has just been made".into()));
        }
        return status::fail(syncer, original, "Evicted", "The host has removed the pod.").await.map(drop);
    }
    let created = create(syncer, key, original).await;
    if let Err(Fault::Refused(why)) = &created {
        status::hold(syncer, original, &events::in_tenant_words(syncer, key, why)).await?;
    }
    created
}

fn can_run_again(syncer: &Syncer, pod: &Value) -> bool {
    let node = syncer.host.cached(Kind::Node, &Key::new("", node_of(pod)));
    pod["spec"]["restartPolicy"] == "Always" && node.is_some_and(|node| placement::is_schedulable(&node))
}

fn node_of(pod: &Value) -> &str {
    text(&pod["spec"]["nodeName"])
}

fn grace_of(pod: &Value) -> Option<i64> {
    pod["metadata"]["deletionGracePeriodSeconds"].as_i64()
}

async fn create(syncer: &Syncer, key: &Key, original: &Value) -> Outcome {
    let mut copy = prepare(syncer, key, original).await?;
    // They cannot be given at creation.
    take(&mut copy["spec"], "ephemeralContainers");
    once::gate(&mut copy);
    syncer.host.create(Kind::Pod, &copy).await.map(drop)
}

/// Puts in the host all that the pod's containers need, and returns its copy.
async fn prepare(syncer: &Syncer, key: &Key, original: &Value) -> Outcome<Value> {
    translate::check(&syncer.settings, original)?;
    let named = references::configuration(original);
    let mut copying = Vec::new();
    for (kind, name) in &named {
        copying.push(plain::copy_now(syncer, *kind, Key::new(&key.namespace, name)).boxed());
    }
    let (found, _) = tokio::try_join!(try_join_all(copying), tokens::keep(syncer, key, original))?;
    let mut around = Surroundings { configuration: named.into_iter().zip(found).collect(), ..Default::default() };
    if original["spec"]["enableServiceLinks"] != false {
        around.services = syncer.tenant.cached_in(Kind::Service, &key.namespace);
    }
    if placement::selects_namespaces(original) {
        around.namespaces = syncer.tenant.list(Kind::Namespace).await?;
    }
    Ok(translate(&syncer.settings, original, &around))
}

async fn with_copy(syncer: &Syncer, key: &Key, original: Value, copy: &Value) -> Outcome<Option<Duration>> {
    if is_half_deleted(copy) {
        return syncer.host.delete(Kind::Pod, copy, Some(0)).await.and(Ok(None));
    }
    // A deletion is never taken back, so a cache that shows one is as good as a live read.
    if is_leaving(&original) {
        // Never at once: the copy's end is what says that its containers have stopped.
        let grace = grace_of(&original).map(|seconds| seconds.max(1));
        if !is_leaving(copy) || grace_of(copy) > grace {
            return syncer.host.delete(Kind::Pod, copy, grace).await.and(Ok(None));
        }
    } else if status::is_finished(&original) && !status::is_finished(copy) {
        // A finished copy stays for its logs, and the cache may be all that says otherwise.
        let live = syncer.host.read(Kind::Pod, &Key::of(copy)).await?;
        if live.is_some_and(|live| !status::is_finished(&live) && !is_leaving(&live)) {
            syncer.host.delete(Kind::Pod, copy, None).await?;
        }
    } else if once::is_gated(copy) && !is_leaving(copy) {
        return once::release(syncer, &original, copy).await.and(Ok(None));
    } else if node_of(&original).is_empty() && !node_of(copy).is_empty() {
        let binding = json!({
            "metadata": {"name": name(&original), "uid": uid(&original)},
            "target": {"kind": "Node", "name": node_of(copy)},
        });
        return syncer.tenant.post(Kind::Pod, key, "/binding", &binding).await.and(Ok(None));
    }
    let original = status::bring_back(syncer, key, &original, copy).await?;
    if status::is_finished(&original) {
        return tokens::remove(syncer, key).await.and(Ok(None));
    }
    if is_leaving(copy) {
        return Ok(None);
    }
    let mut again = tokens::keep(syncer, key, &original).await?;
    if !node_of(&original).is_empty() && node_of(copy).is_empty() {
        let left = SECONDS_TO_FIND_ROOM + seconds_until(text(&copy["metadata"]["creationTimestamp"])).unwrap_or(0);
        if left <= 0 {
            let why = "The host could not schedule the pod on its node.";
            return status::fail(syncer, &original, "Unschedulable", why).await.and(Ok(None));
        }
        again = again.into_iter().chain([Duration::from_secs(left.unsigned_abs())]).min();
    }
    updates::pass_on(syncer, key, &original, copy).await?;
    Ok(again)
}
