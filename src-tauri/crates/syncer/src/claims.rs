//! Claims are bound in the host. The tenant sees a stand-in for the volume, which says nothing of where it is.

use serde_json::{Value, json};

use crate::{
    Settings, Syncer, classes,
    copies::{Pair, STORE, marks, relabelled, shell},
    events,
    json::{annotation, carry, is_half_deleted, is_leaving, name, pick, take, text, uid},
    kinds::{Key, Kind},
    names::{UID, on_host},
    side::{Fault, Outcome},
};

const DRIVER: &str = "tenant.slipway.dev";

pub async fn reconcile(syncer: &Syncer, key: &Key) -> Outcome {
    let pair = syncer.pair(Kind::Claim, key).await?;
    let volume_key = Key::new("", &on_host(&key.namespace, &key.name));
    let is_clear = remove_old_stand_in(syncer, key, &volume_key).await?;
    match pair {
        Pair::Uncopied(original) if !is_leaving(&original) => create(syncer, &original, &volume_key).await,
        Pair::Both(original, copy) => {
            let mut next = relabelled(&copy, &shell(&syncer.settings, &original));
            if annotation(&copy, STORE).is_empty() {
                next["metadata"]["annotations"][STORE] = syncer.store().await?.into();
            }
            if copy["status"]["phase"] == "Bound" {
                if is_clear {
                    bind(syncer, &original, &copy, &volume_key).await?;
                }
                carry(&original["spec"], &mut next["spec"], &["resources"]);
            }
            syncer.host.update(Kind::Claim, "", &copy, next).await.map(drop)
        }
        _ => Ok(()),
    }
}

async fn create(syncer: &Syncer, original: &Value, volume_key: &Key) -> Outcome {
    let spec = &original["spec"];
    // An empty volume in its place would hide the loss.
    if spec["volumeName"] == volume_key.name && !original["status"]["capacity"].is_null() {
        let mut lost = original.clone();
        lost["status"]["phase"] = "Lost".into();
        syncer.tenant.update(Kind::Claim, "/status", original, lost).await?;
        let why = "Its volume was deleted in the host. Delete the claim and create it again.";
        events::warn(syncer, Kind::Claim, original, "ClaimLost", why).await;
        return Ok(());
    }
    let mut copy = translate(&syncer.settings, original);
    classes::settle(syncer, &mut copy).await?;
    copy["metadata"]["annotations"][STORE] = syncer.store().await?.into();
    syncer.host.create(Kind::Claim, &copy).await?;
    for key in ["volumeName", "selector", "dataSourceRef"] {
        if !spec[key].is_null() && copy["spec"][key].is_null() {
            let why = format!("`{key}` has no effect in a nested cluster, so the claim gets a new, empty volume.");
            events::warn(syncer, Kind::Claim, original, events::IN_PART, &why).await;
        }
    }
    Ok(())
}

fn translate(settings: &Settings, original: &Value) -> Value {
    let asked = &original["spec"];
    let mut spec = pick(asked, &["accessModes", "resources", "storageClassName", "volumeMode"]);
    // The API mirrors `dataSource` into this field.
    let source = &asked["dataSourceRef"];
    if source["kind"] == Kind::Claim.name() && text(&source["apiGroup"]).is_empty() && source["namespace"].is_null() {
        let name = on_host(&Key::of(original).namespace, text(&source["name"]));
        spec["dataSourceRef"] = json!({"kind": Kind::Claim.name(), "name": name});
    }
    let mut copy = shell(settings, original);
    copy["spec"] = spec;
    copy
}

/// False while the stand-in of an earlier claim of this name is still there.
async fn remove_old_stand_in(syncer: &Syncer, key: &Key, volume_key: &Key) -> Outcome<bool> {
    let tenant = &syncer.tenant;
    let Some(volume) = tenant.cached(Kind::Volume, volume_key) else { return Ok(true) };
    let is_its_claim = |claim: Value| uid(&claim) == annotation(&volume, UID);
    if tenant.cached(Kind::Claim, key).is_some_and(is_its_claim)
        || tenant.read(Kind::Claim, key).await?.is_some_and(is_its_claim)
    {
        return Ok(true);
    }
    // Its finalizer holds a volume that is Bound.
    let mut released = volume.clone();
    released["status"]["phase"] = "Released".into();
    tenant.update(Kind::Volume, "/status", &volume, released).await?;
    if !is_leaving(&volume) || is_half_deleted(&volume) {
        tenant.delete(Kind::Volume, &volume, None).await?;
    }
    Ok(false)
}

/// Does what the binder would, which a tenant does not run.
async fn bind(syncer: &Syncer, original: &Value, copy: &Value, volume_key: &Key) -> Outcome {
    let tenant = &syncer.tenant;
    let mut next = original.clone();
    if original["spec"]["volumeName"].is_null() || original["spec"]["volumeName"] == volume_key.name {
        keep_stand_in(syncer, original, copy, volume_key).await?;
        next["spec"]["volumeName"] = volume_key.name.clone().into();
    }
    next["metadata"]["annotations"]["pv.kubernetes.io/bind-completed"] = "yes".into();
    let original = tenant.update(Kind::Claim, "", original, next).await?;
    let mut next = original.clone();
    carry(&copy["status"], &mut next["status"], &["phase", "accessModes", "capacity", "conditions"]);
    tenant.update(Kind::Claim, "/status", &original, next).await.map(drop)
}

async fn keep_stand_in(syncer: &Syncer, original: &Value, copy: &Value, volume_key: &Key) -> Outcome {
    let tenant = &syncer.tenant;
    let mut spec = pick(&copy["spec"], &["accessModes", "storageClassName", "volumeMode"]);
    spec["capacity"] = copy["status"]["capacity"].clone();
    spec["csi"] = json!({"driver": DRIVER, "volumeHandle": uid(original)});
    spec["claimRef"] = events::reference(Kind::Claim, original);
    spec["persistentVolumeReclaimPolicy"] = "Delete".into();
    let volume = match tenant.cached(Kind::Volume, volume_key) {
        Some(volume) if annotation(&volume, UID) == uid(original) => volume,
        Some(other) => return Err(Fault::Stale(format!("the volume {} is another claim's", name(&other)))),
        None => {
            let mut metadata = marks(&syncer.settings, original);
            take(&mut metadata, "namespace");
            tenant.create(Kind::Volume, &json!({"metadata": metadata, "spec": spec})).await?
        }
    };
    let mut next = volume.clone();
    carry(&spec, &mut next["spec"], &["capacity"]);
    let volume = tenant.update(Kind::Volume, "", &volume, next).await?;
    let mut next = volume.clone();
    next["status"]["phase"] = "Bound".into();
    tenant.update(Kind::Volume, "/status", &volume, next).await.map(drop)
}
