//! The way to a tenant's host, where only what carries the tenant's mark is ever changed.

use serde_json::Value;
use slipway_backends::{Context, Reconnecting};
use slipway_cluster::{Api, ObjectName, labels::CLUSTER_ID};
use slipway_engine::StepContext;
use slipway_model::*;

use crate::design::Resolved;

pub struct Host {
    pub record: ClusterRecord,
    pub uid: String,
    tenant_id: String,
    link: Reconnecting,
}

impl Host {
    pub async fn connect(context: &Context, tenant: &ClusterRecord) -> Result<Self> {
        let name = tenant.profile.host.as_deref().unwrap_or_default().trim();
        let record = context.store.cluster(name)?.ok_or_else(|| {
            let error = Error::bad_input(format!("Slipway knows no cluster named `{name}`.")).about("host");
            error.remedy("Name one that `slipway list` shows, or import the host.")
        })?;
        if record.profile.backend() == BackendKind::Nested {
            let error = Error::bad_input(format!("{name} is nested itself, and has no nodes of its own."));
            return Err(error.about("host").remedy("Name its host instead."));
        }
        let silent =
            |error: Error| Error { cause: format!("The host {name} does not answer. {}", error.cause), ..error };
        let api = context.connect(&record).await.map_err(silent)?;
        let system = api.object_metadata(&namespace("kube-system")).await?.unwrap_or_default();
        let uid = system["uid"].as_str().unwrap_or_default().to_owned();
        // In any other cluster, all of the tenant would seem to be gone.
        if Resolved::of(tenant)?.is_some_and(|resolved| resolved.host_uid != uid) {
            let cause = format!("{name} is not the cluster that {} was made in.", tenant.profile.name);
            let remedy = "A nested cluster cannot move. Name its host, and import that if Slipway has forgotten it.";
            return Err(Error::new(ErrorCode::Conflict, cause).about("host").remedy(remedy));
        }
        let link = Reconnecting::new(context, &record, api);
        Ok(Self { record, uid, tenant_id: tenant.id.clone(), link })
    }

    pub fn name(&self) -> &str {
        &self.record.profile.name
    }

    pub async fn api(&self) -> Result<Api> {
        self.link.api().await
    }

    /// Selects what has the tenant's mark.
    pub fn mark(&self) -> String {
        format!("{CLUSTER_ID}={}", self.tenant_id)
    }

    pub fn is_marked(&self, object: &Value) -> bool {
        object["metadata"]["labels"][CLUSTER_ID] == self.tenant_id.as_str()
    }

    /// It is an error if a stranger's object has the name.
    pub async fn own(&self, name: &ObjectName) -> Result<Option<Value>> {
        match self.api().await?.object(name).await? {
            Some(object) if !self.is_marked(&object) => {
                let cause = format!("The {name} in {} lacks this cluster's mark.", self.name());
                let remedy = format!("If it is this cluster's, label it {}.", self.mark());
                Err(Error::new(ErrorCode::Conflict, cause).about("host").remedy(remedy))
            }
            found => Ok(found),
        }
    }

    pub async fn is_outdated(&self, wanted: &Value) -> Result<bool> {
        match self.own(&ObjectName::of(wanted, "")).await? {
            Some(_) if is_made_once(wanted) => Ok(false),
            live => differs(&self.api().await?, wanted, live.as_ref()).await,
        }
    }

    pub async fn apply(&self, wanted: &Value, step: &StepContext) -> Result<()> {
        let name = ObjectName::of(wanted, "");
        if self.own(&name).await?.is_none() || !is_made_once(wanted) {
            self.api().await?.put_object(wanted, "").await?;
            step.log(&format!("Applied the {name}."));
        }
        Ok(())
    }

    /// Leaves a stranger's object of that name alone.
    pub async fn delete(&self, name: &ObjectName, step: &StepContext) -> Result<()> {
        let api = self.api().await?;
        if api.object(name).await?.is_some_and(|object| self.is_marked(&object) && !is_leaving(&object)) {
            api.delete_object(name).await?;
            step.log(&format!("Deleted the {name}."));
        }
        Ok(())
    }

    pub async fn pods(&self, namespace: &str, labels: &str) -> Result<Vec<Value>> {
        self.api().await?.objects("v1", "Pod", namespace, labels).await
    }
}

/// The host's binder completes these, and they cannot be changed.
fn is_made_once(object: &Value) -> bool {
    object["kind"] == "PersistentVolume" || object["kind"] == "PersistentVolumeClaim"
}

/// The server is asked what applying would make of it, so its defaults and its spelling of quantities do not count.
pub async fn differs(api: &Api, wanted: &Value, live: Option<&Value>) -> Result<bool> {
    let Some(live) = live else { return Ok(true) };
    Ok(essence(&api.try_object(wanted, "").await?) != essence(live))
}

fn essence(object: &Value) -> Value {
    let mut essence = object.clone();
    essence["metadata"] = ["labels", "annotations"].iter().map(|key| object["metadata"][*key].clone()).collect();
    essence["status"] = Value::Null;
    essence
}

pub fn namespace(name: &str) -> ObjectName {
    ObjectName::new("v1", "Namespace", "", name)
}

pub fn name_of(object: &Value) -> &str {
    object["metadata"]["name"].as_str().unwrap_or_default()
}

pub fn is_leaving(object: &Value) -> bool {
    !object["metadata"]["deletionTimestamp"].is_null()
}

/// Of a pod or a node.
pub fn is_ready(object: &Value) -> bool {
    let condition = slipway_cluster::rollout::condition(object, "Ready");
    condition.is_some_and(|condition| condition["status"] == "True") && !is_leaving(object)
}

/// Nothing for what is no list.
pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
