//! Objects of any kind, as JSON.

use std::{
    collections::HashMap,
    fmt,
    sync::{Mutex, PoisonError},
};

use kube::api::{ApiResource, DeleteParams, DynamicObject, GroupVersionKind, ListParams, Patch, PatchParams};
use kube::core::GroupVersion;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use slipway_model::{Error, ErrorCode, Result};

use crate::Api;

const MANAGER: &str = "slipway";

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ObjectName {
    pub api_version: String,
    pub kind: String,
    /// It is ignored for a kind that has none.
    #[serde(default)]
    pub namespace: String,
    pub name: String,
}

impl ObjectName {
    pub fn new(api_version: &str, kind: &str, namespace: &str, name: &str) -> Self {
        Self { api_version: api_version.into(), kind: kind.into(), namespace: namespace.into(), name: name.into() }
    }

    /// `namespace` stands in if the object names none.
    pub fn of(object: &Value, namespace: &str) -> Self {
        let text = |pointer| object.pointer(pointer).and_then(Value::as_str).filter(|text| !text.is_empty());
        let [api_version, kind, name] =
            ["/apiVersion", "/kind", "/metadata/name"].map(|pointer| text(pointer).unwrap_or_default());
        Self::new(api_version, kind, text("/metadata/namespace").unwrap_or(namespace), name)
    }
}

impl fmt::Display for ObjectName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", self.kind, self.name)
    }
}

/// By API version and kind: the resource, and whether it has namespaces. What was not found is asked for again.
#[derive(Default)]
pub(crate) struct Kinds(Mutex<HashMap<(String, String), (ApiResource, bool)>>);

/// What is not there is no failure.
async fn found<T>(request: impl Future<Output = kube::Result<T>>) -> kube::Result<Option<T>> {
    match request.await {
        Err(kube::Error::Api(status)) if status.code == 404 => Ok(None),
        other => other.map(Some),
    }
}

fn as_json(object: DynamicObject) -> Result<Value> {
    serde_json::to_value(object).map_err(Error::internal)
}

impl Api {
    /// `None` too if the cluster does not know its kind.
    pub async fn object(&self, name: &ObjectName) -> Result<Option<Value>> {
        let Some(objects) = self.objects_like(name).await? else { return Ok(None) };
        self.request(found(objects.get(&name.name))).await?.map(as_json).transpose()
    }

    /// As [`Self::object`], but only its `metadata`.
    pub async fn object_metadata(&self, name: &ObjectName) -> Result<Option<Value>> {
        let Some(objects) = self.objects_like(name).await? else { return Ok(None) };
        let object = self.request(found(objects.get_metadata(&name.name))).await?;
        object.map(|object| serde_json::to_value(object.metadata).map_err(Error::internal)).transpose()
    }

    /// Those that have the `labels`. An empty `namespace` stands for all. The items lack `apiVersion` and `kind`.
    pub async fn objects(&self, api_version: &str, kind: &str, namespace: &str, labels: &str) -> Result<Vec<Value>> {
        let like = ObjectName::new(api_version, kind, namespace, "");
        let Some(objects) = self.objects_like(&like).await? else { return Ok(Vec::new()) };
        let listed = self.request(objects.list(&ListParams::default().labels(labels))).await?;
        listed.items.into_iter().map(as_json).collect()
    }

    /// The labels of each object that has the `labels`.
    pub async fn labels_of(&self, like: &ObjectName, labels: &str) -> Result<Vec<Value>> {
        let Some(objects) = self.objects_like(like).await? else { return Ok(Vec::new()) };
        let listed = self.request(objects.list_metadata(&ListParams::default().labels(labels))).await?;
        Ok(listed.items.into_iter().map(|object| serde_json::json!(object.metadata.labels)).collect())
    }

    /// Applies it on the server's side, with strict validation. `namespace` stands in if it names none.
    pub async fn put_object(&self, object: &Value, namespace: &str) -> Result<Value> {
        self.send(object, namespace, PatchParams::apply(MANAGER)).await
    }

    /// As [`Self::put_object`], but the server only checks it.
    pub async fn try_object(&self, object: &Value, namespace: &str) -> Result<Value> {
        self.try_object_as(MANAGER, object, namespace).await
    }

    /// The fields that this `manager` set before, and that the object lacks, count as dropped.
    pub async fn try_object_as(&self, manager: &str, object: &Value, namespace: &str) -> Result<Value> {
        self.send(object, namespace, PatchParams::apply(manager).dry_run()).await
    }

    async fn send(&self, object: &Value, namespace: &str, how: PatchParams) -> Result<Value> {
        let name = ObjectName::of(object, namespace);
        let objects = self.objects_like(&name).await?.ok_or_else(|| {
            Error::new(
                ErrorCode::NotFound,
                format!("The cluster does not serve {} in {}.", name.kind, name.api_version),
            )
            .about(&name)
            .remedy("Install what defines that kind first.")
        })?;
        let (how, patch) = (how.force().validation_strict(), Patch::Apply(object));
        let sent = self.request(objects.patch(&name.name, &how, &patch)).await.map_err(|error| {
            // The server reports an object that does not fit its schema as a fault of its own.
            let is_misfit = error.cause.contains("failed to create typed patch object");
            match error.code {
                ErrorCode::Api => Error { transient: error.transient && !is_misfit, ..error }.about(&name),
                _ => error,
            }
        });
        as_json(sent?)
    }

    /// What it owns goes too, later. What is not there counts as deleted.
    pub async fn delete_object(&self, name: &ObjectName) -> Result<()> {
        let Some(objects) = self.objects_like(name).await? else { return Ok(()) };
        self.request(found(objects.delete(&name.name, &DeleteParams::background()))).await.map(drop)
    }

    /// As [`Self::delete_object`], without waiting for its node to stop it. For a node that will never answer.
    pub async fn abandon_pod(&self, namespace: &str, pod: &str) -> Result<()> {
        let Some(pods) = self.objects_like(&ObjectName::new("v1", "Pod", namespace, pod)).await? else { return Ok(()) };
        self.request(found(pods.delete(pod, &DeleteParams::background().grace_period(0)))).await.map(drop)
    }

    /// All of that kind in its namespace that have the `labels`.
    pub async fn delete_objects(&self, like: &ObjectName, labels: &str) -> Result<()> {
        let Some(objects) = self.objects_like(like).await? else { return Ok(()) };
        let (how, which) = (DeleteParams::background(), ListParams::default().labels(labels));
        self.request(objects.delete_collection(&how, &which)).await.map(drop)
    }

    /// With a JSON merge patch. What is not there stays so.
    pub async fn amend_object(&self, name: &ObjectName, change: &Value) -> Result<()> {
        let Some(objects) = self.objects_like(name).await? else { return Ok(()) };
        self.request(found(objects.patch(&name.name, &PatchParams::default(), &Patch::Merge(change)))).await.map(drop)
    }

    pub async fn serves(&self, api_version: &str, kind: &str) -> Result<bool> {
        Ok(self.kind(api_version, kind).await?.is_some())
    }

    /// `None` if the cluster does not know its kind.
    pub async fn has_namespaces(&self, name: &ObjectName) -> Result<Option<bool>> {
        Ok(self.kind(&name.api_version, &name.kind).await?.map(|(_, has_namespaces)| has_namespaces))
    }

    /// Such as `apps/v1`.
    pub async fn api_versions(&self) -> Result<Vec<String>> {
        let groups = self.request(self.client.list_api_groups()).await?.groups;
        Ok(groups.into_iter().flat_map(|group| group.versions).map(|version| version.group_version).collect())
    }

    /// Such as `1.34.3`, without what a distribution appends.
    pub async fn kubernetes_version(&self) -> Result<String> {
        let version = self.request(self.client.apiserver_version()).await?.git_version;
        Ok(version.trim_start_matches('v').split(['-', '+']).next().unwrap_or_default().into())
    }

    async fn objects_like(&self, name: &ObjectName) -> Result<Option<kube::Api<DynamicObject>>> {
        Ok(self.kind(&name.api_version, &name.kind).await?.map(|(resource, has_namespaces)| {
            match has_namespaces && !name.namespace.is_empty() {
                true => kube::Api::namespaced_with(self.client.clone(), &name.namespace, &resource),
                false => kube::Api::all_with(self.client.clone(), &resource),
            }
        }))
    }

    async fn kind(&self, api_version: &str, kind: &str) -> Result<Option<(ApiResource, bool)>> {
        let key = (api_version.to_owned(), kind.to_owned());
        let known = || self.kinds.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(resource) = known().get(&key) {
            return Ok(Some(resource.clone()));
        }
        let group: GroupVersion = api_version.parse().map_err(Error::internal)?;
        let listed = match group.group.is_empty() {
            true => self.request(found(self.client.list_core_api_resources(api_version))).await?,
            false => self.request(found(self.client.list_api_group_resources(api_version))).await?,
        };
        let mut known = known();
        for each in listed.into_iter().flat_map(|list| list.resources).filter(|each| !each.name.contains('/')) {
            let named = GroupVersionKind::gvk(&group.group, &group.version, &each.kind);
            let resource = ApiResource::from_gvk_with_plural(&named, &each.name);
            known.insert((api_version.to_owned(), each.kind), (resource, each.namespaced));
        }
        Ok(known.get(&key).cloned())
    }
}
