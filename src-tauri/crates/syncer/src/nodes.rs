//! What flows back from the host as a whole: its nodes and its storage classes.

use serde_json::{Value, json};

use crate::{
    KUBELET_PORT, Settings, Syncer,
    json::{annotation, carry, items, name, pick, push, set, uid},
    kinds::{Key, Kind},
    names::{TENANT, UID},
    side::Outcome,
};

pub const DEFAULT_CLASS: &str = "storageclass.kubernetes.io/is-default-class";
/// Not `parameters`, which can name the host's secrets and storage.
const OF_CLASS: [&str; 5] =
    ["provisioner", "reclaimPolicy", "volumeBindingMode", "allowVolumeExpansion", "allowedTopologies"];
/// Not the images and volumes, which tell of other tenants.
const OF_STATUS: [&str; 4] = ["capacity", "allocatable", "conditions", "nodeInfo"];

pub async fn reconcile(syncer: &Syncer, kind: Kind, key: &Key) -> Outcome {
    let (host, tenant) = (&syncer.host, &syncer.tenant);
    let is_current = |source: &Value, mirror: &Value| annotation(mirror, UID) == uid(source);
    let (source, mirror) = match (host.cached(kind, key), tenant.cached(kind, key)) {
        (Some(source), Some(mirror)) if is_current(&source, &mirror) => (Some(source), Some(mirror)),
        _ => {
            let mirror = tenant.read(kind, key).await?;
            (host.read(kind, key).await?, mirror)
        }
    };
    match (source, mirror) {
        (None, None) => Ok(()),
        (Some(source), None) => {
            let blank = json!({"metadata": {"name": name(&source)}});
            let mut mirror = amended(&syncer.settings, kind, &source, &blank);
            if kind == Kind::Node {
                mirror["status"] = status(&syncer.settings, &source);
            }
            tenant.create(kind, &mirror).await.map(drop)
        }
        (Some(source), Some(mirror)) if is_current(&source, &mirror) => update(syncer, kind, &source, &mirror).await,
        (_, Some(mirror)) if syncer.is_ours(&mirror) => tenant.delete(kind, &mirror, None).await,
        // The tenant made it.
        (_, Some(_)) => Ok(()),
    }
}

async fn update(syncer: &Syncer, kind: Kind, source: &Value, mirror: &Value) -> Outcome {
    let mirror = syncer.tenant.update(kind, "", mirror, amended(&syncer.settings, kind, source, mirror)).await?;
    if kind != Kind::Node {
        return Ok(());
    }
    let mut next = mirror.clone();
    next["status"] = status(&syncer.settings, source);
    syncer.tenant.update(kind, "/status", &mirror, next).await.map(drop)
}

fn amended(settings: &Settings, kind: Kind, source: &Value, mirror: &Value) -> Value {
    let mut next = mirror.clone();
    if kind == Kind::Node {
        carry(&source["metadata"], &mut next["metadata"], &["labels"]);
        next["spec"] = pick(&source["spec"], &["taints", "unschedulable"]);
    } else {
        carry(source, &mut next, &OF_CLASS);
        carry(&source["metadata"]["annotations"], &mut next["metadata"]["annotations"], &[DEFAULT_CLASS]);
    }
    next["metadata"]["labels"][TENANT] = settings.cluster_id.clone().into();
    next["metadata"]["annotations"][UID] = uid(source).into();
    next
}

/// The tenant's API server dials only `InternalDNS`, so it meets the syncer and never a kubelet of the host.
fn status(settings: &Settings, node: &Value) -> Value {
    let mut status = pick(&node["status"], &OF_STATUS);
    let addresses = items(&node["status"]["addresses"]).iter().filter(|address| address["type"] != "InternalDNS");
    set(&mut status, "addresses", addresses.cloned().collect());
    if let Some(host) = &settings.kubelet_host {
        push(&mut status, "addresses", json!({"type": "InternalDNS", "address": host}));
    }
    status["daemonEndpoints"] = json!({"kubeletEndpoint": {"Port": KUBELET_PORT}});
    status["nodeInfo"]["kubeletVersion"] = settings.kubernetes.clone().into();
    status
}
