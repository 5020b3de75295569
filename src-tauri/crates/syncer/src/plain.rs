//! Kinds from which nothing flows back: config maps, secrets, and the endpoints that a tenant writes itself.

use serde_json::{Value, json};

use crate::{
    Settings, Syncer, api_address,
    copies::{Pair, relabelled, shell},
    json::{carry, each_at, label, take, text},
    kinds::{Key, Kind},
    names::on_host,
    side::{Fault, Outcome},
};

pub const MANAGED_BY: &str = "endpointslice.kubernetes.io/managed-by";
pub const SLICE_CONTROLLER: &str = "endpointslice-controller.k8s.io";
pub const SLICE_MANAGER: &str = "tenant.slipway.dev";
const SERVICE_NAME: &str = "kubernetes.io/service-name";
/// A kubelet pulls only with these. Any other type is dropped: the host would fill a token's Secret with its own.
const REGISTRY_TYPES: [&str; 2] = ["kubernetes.io/dockerconfigjson", "kubernetes.io/dockercfg"];

pub async fn reconcile(syncer: &Syncer, kind: Kind, key: &Key) -> Outcome {
    if kind == Kind::Slice && *key == Key::of_api() {
        return keep_api_slice(syncer, key).await;
    }
    bring_up_to_date(syncer, kind, key, syncer.tenant.cached(kind, key)).await.map(drop)
}

/// For a pod that is about to start, and must find what was written just before it. Returns the original.
pub async fn copy_now(syncer: &Syncer, kind: Kind, key: Key) -> Outcome<Option<Value>> {
    let original = syncer.tenant.read(kind, &key).await?;
    match bring_up_to_date(syncer, kind, &key, original.clone()).await? {
        true => Ok(original),
        false => Err(Fault::Stale(format!("an earlier {} {key} is being removed", kind.name()))),
    }
}

/// False while an earlier copy is in the way.
async fn bring_up_to_date(syncer: &Syncer, kind: Kind, key: &Key, known: Option<Value>) -> Outcome<bool> {
    let settings = &syncer.settings;
    match syncer.cached_pair(kind, key, known) {
        Some(Pair::Neither) => return Ok(true),
        Some(Pair::Both(original, copy)) if amended(settings, kind, &original, &copy) == copy => return Ok(true),
        // Live, so that an old cache never undoes what was just copied for a pod.
        _ => {}
    }
    let pair = syncer.live_pair(kind, key).await?;
    if kind == Kind::Slice
        && let Pair::Uncopied(slice) | Pair::Both(slice, _) = &pair
    {
        ensure_unexposed(syncer, &service_of(slice)).await?;
    }
    match pair {
        Pair::Neither => {}
        Pair::Leaving => return Ok(false),
        Pair::Uncopied(original) => {
            syncer.host.create(kind, &translate(settings, kind, &original)).await?;
        }
        Pair::Both(original, copy) => {
            syncer.host.update(kind, "", &copy, amended(settings, kind, &original, &copy)).await?;
        }
    }
    Ok(true)
}

/// A slice takes its Service's node ports away, and waits until they are gone.
async fn ensure_unexposed(syncer: &Syncer, service: &Key) -> Outcome {
    match syncer.host.read(Kind::Service, &syncer.key_on_host(service)).await? {
        Some(copy) if copy["spec"]["type"] != "ClusterIP" => {
            Err(Fault::Stale(format!("the Service {service} is still open to the outside")))
        }
        _ => Ok(()),
    }
}

fn contents(kind: Kind) -> &'static [&'static str] {
    match kind {
        Kind::Slice => &["addressType", "endpoints", "ports"],
        Kind::Secret => &["type", "data"],
        _ => &["data", "binaryData"],
    }
}

fn translate(settings: &Settings, kind: Kind, original: &Value) -> Value {
    let mut copy = shell(settings, original);
    carry(original, &mut copy, contents(kind));
    if kind == Kind::Secret && !REGISTRY_TYPES.contains(&text(&original["type"])) {
        copy["type"] = "Opaque".into();
    }
    if kind == Kind::Slice {
        let service = service_of(original);
        copy["metadata"]["labels"][SERVICE_NAME] = on_host(&service.namespace, &service.name).into();
        copy["metadata"]["labels"][MANAGED_BY] = SLICE_MANAGER.into();
        for endpoint in each_at(&mut copy, "endpoints/*") {
            take(endpoint, "targetRef");
        }
    }
    copy
}

fn amended(settings: &Settings, kind: Kind, original: &Value, copy: &Value) -> Value {
    let wanted = translate(settings, kind, original);
    let mut next = relabelled(copy, &wanted);
    carry(&wanted, &mut next, contents(kind));
    next
}

pub fn service_of(slice: &Value) -> Key {
    Key::new(text(&slice["metadata"]["namespace"]), label(slice, SERVICE_NAME))
}

pub fn slice_needs_copy(slice: &Value) -> bool {
    let service = service_of(slice);
    label(slice, MANAGED_BY) != SLICE_CONTROLLER && !service.name.is_empty() && service != Key::of_api()
}

/// The API servers' own addresses come and go. The host's Service in front of them stays.
async fn keep_api_slice(syncer: &Syncer, key: &Key) -> Outcome {
    let wanted = json!({
        "metadata": {
            "name": key.name,
            "namespace": key.namespace,
            "labels": {SERVICE_NAME: key.name, MANAGED_BY: SLICE_MANAGER},
        },
        "addressType": "IPv4",
        "endpoints": [{"addresses": [api_address(syncer.settings.services)], "conditions": {"ready": true}}],
        "ports": [{"name": "https", "port": 443, "protocol": "TCP"}],
    });
    let Some(slice) = syncer.tenant.read(Kind::Slice, key).await? else {
        return syncer.tenant.create(Kind::Slice, &wanted).await.map(drop);
    };
    let mut next = slice.clone();
    carry(&wanted, &mut next, contents(Kind::Slice));
    carry(&wanted["metadata"], &mut next["metadata"], &["labels"]);
    syncer.tenant.update(Kind::Slice, "", &slice, next).await.map(drop)
}
