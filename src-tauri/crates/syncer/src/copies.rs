//! What all copies have in common: their marks, and the rule that one lives exactly as long as its original.

use serde_json::{Map, Value, json};

use crate::{
    Settings, Syncer,
    json::{annotation, fields, is_half_deleted, is_leaving, items, label, name, set, take, text, uid},
    kinds::{Key, Kind},
    names::{NAME, NAMESPACE, RESERVED, TENANT, UID, on_host},
    plain,
    side::{Fault, Outcome},
};

/// An annotation with the keys that came from the tenant. What the host's add-ons put beside them is left alone.
const COPIED_KEYS: &str = "tenant.slipway.dev/keys";
/// An annotation of a claim's copy, with [`Syncer::store`] as it was when the copy was made.
pub const STORE: &str = "tenant.slipway.dev/store";

pub enum Pair {
    Neither,
    /// A copy of something else is in the way. Its end brings another look.
    Leaving,
    Uncopied(Value),
    /// The original, and its copy.
    Both(Value, Value),
}

impl Syncer {
    pub fn key_on_host(&self, key: &Key) -> Key {
        Key::new(&self.settings.namespace, &on_host(&key.namespace, &key.name))
    }

    pub fn is_ours(&self, object: &Value) -> bool {
        label(object, TENANT) == self.settings.cluster_id
    }

    /// From the caches if they agree, since an update that rests on an old version only fails. Otherwise live.
    pub async fn pair(&self, kind: Kind, key: &Key) -> Outcome<Pair> {
        match self.cached_pair(kind, key, self.tenant.cached(kind, key)) {
            Some(pair) => Ok(pair),
            None => self.live_pair(kind, key).await,
        }
    }

    pub fn cached_pair(&self, kind: Kind, key: &Key, original: Option<Value>) -> Option<Pair> {
        let original = original.filter(|original| needs_copy(kind, original));
        match (original, self.host.cached(kind, &self.key_on_host(key))) {
            (None, None) => Some(Pair::Neither),
            (Some(original), Some(copy)) if belong_together(kind, &original, &copy) => Some(Pair::Both(original, copy)),
            _ => None,
        }
    }

    /// The UID of the tenant's `kube-system`, which cannot be deleted. So it changes only if etcd has lost everything.
    pub async fn store(&self) -> Outcome<String> {
        let found = self.tenant.read(Kind::Namespace, &Key::new("", "kube-system")).await?;
        let found = found.ok_or_else(|| Fault::Failed("the tenant has no namespace kube-system yet".into()))?;
        Ok(uid(&found).to_owned())
    }

    /// Deletes a copy that has outlived its original.
    pub async fn live_pair(&self, kind: Kind, key: &Key) -> Outcome<Pair> {
        // The copy first: an original is older than its copy, so one that is missing afterwards has really gone.
        let copy = self.host.read(kind, &self.key_on_host(key)).await?;
        let original = self.tenant.read(kind, key).await?.filter(|original| needs_copy(kind, original));
        match (original, copy) {
            (None, Some(stranger)) if !self.is_ours(&stranger) => Ok(Pair::Neither),
            (Some(_), Some(stranger)) if !self.is_ours(&stranger) => Err(name_is_taken()),
            (None, None) => Ok(Pair::Neither),
            (Some(original), None) => Ok(Pair::Uncopied(original)),
            (Some(original), Some(copy)) if belong_together(kind, &original, &copy) => Ok(Pair::Both(original, copy)),
            (original, Some(copy)) => {
                if !is_leaving(&copy) || is_half_deleted(&copy) {
                    // Read after the original, so that an etcd that was lost in between shows too.
                    if kind == Kind::Claim && self.store().await? != annotation(&copy, STORE) {
                        return keep_data(key, &copy, original.is_some());
                    }
                    self.host.delete(kind, &copy, None).await?;
                }
                Ok(Pair::Leaving)
            }
        }
    }
}

/// Nobody deleted this copy's claim: the tenant has forgotten it.
fn keep_data(key: &Key, copy: &Value, is_in_the_way: bool) -> Outcome<Pair> {
    if is_in_the_way {
        let why = "The host keeps a claim of this name from before the cluster's etcd was replaced. \
                   Save its data and delete it in the host, or use another name.";
        return Err(Fault::Refused(why.into()));
    }
    tracing::warn!("the copy {} of the claim {key} is kept: the tenant's etcd has been replaced since", Key::of(copy));
    Ok(Pair::Neither)
}

pub fn name_is_taken() -> Fault {
    Fault::Refused("Its name in the host belongs to an object that is not this tenant's.".into())
}

fn needs_copy(kind: Kind, original: &Value) -> bool {
    match kind {
        // The tenant's DNS alone answers for an external name.
        Kind::Service => original["spec"]["type"] != "ExternalName" && Key::of(original) != Key::of_api(),
        Kind::Slice => plain::slice_needs_copy(original),
        _ => true,
    }
}

fn belong_together(kind: Kind, original: &Value, copy: &Value) -> bool {
    annotation(copy, UID) == uid(original)
        && (kind != Kind::Service || original["spec"]["clusterIP"] == copy["spec"]["clusterIP"])
}

/// The key of a copy's original.
pub fn origin(copy: &Value) -> Option<Key> {
    let key = Key::new(label(copy, NAMESPACE), annotation(copy, NAME));
    (!key.namespace.is_empty() && !key.name.is_empty()).then_some(key)
}

/// The metadata that ties an object to `original`, with nothing that the tenant chose.
pub fn marks(settings: &Settings, original: &Value) -> Value {
    let key = Key::of(original);
    json!({
        "name": on_host(&key.namespace, &key.name),
        "namespace": settings.namespace,
        "labels": {TENANT: settings.cluster_id, NAMESPACE: key.namespace},
        "annotations": {NAME: name(original), UID: uid(original)},
    })
}

/// A copy that has only its metadata so far.
pub fn shell(settings: &Settings, original: &Value) -> Value {
    let mut metadata = marks(settings, original);
    let mut keys = json!({});
    for part in ["labels", "annotations"] {
        let mut taken: Map<String, Value> = fields(&original["metadata"][part]);
        taken.retain(|key, _| {
            let is_allowed = part == "labels" || settings.annotations.iter().any(|prefix| key.starts_with(prefix));
            is_allowed && !key.starts_with(RESERVED)
        });
        set(&mut keys, part, taken.keys().cloned().collect());
        for (key, value) in taken {
            metadata[part][key] = value;
        }
    }
    metadata["annotations"][COPIED_KEYS] = keys.to_string().into();
    json!({"metadata": metadata})
}

/// `copy` with the labels and annotations of `wanted`, and without those that the tenant has removed.
pub fn relabelled(copy: &Value, wanted: &Value) -> Value {
    let mut next = copy.clone();
    let earlier: Value = serde_json::from_str(annotation(copy, COPIED_KEYS)).unwrap_or_default();
    for part in ["labels", "annotations"] {
        let entries = &mut next["metadata"][part];
        for key in items(&earlier[part]) {
            take(entries, text(key));
        }
        for (key, value) in fields(&wanted["metadata"][part]) {
            entries[key] = value;
        }
    }
    next
}
