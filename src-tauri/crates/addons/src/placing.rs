//! Applies an add-on's objects, waits for them, and takes them away.

use std::{collections::HashSet, time::Duration};

use serde_json::{Value, json};
use slipway_cluster::{
    Api, ObjectName,
    rollout::{Hindrance, takes_time},
};
use slipway_engine::StepContext;
use slipway_model::{Error, ErrorCode, Result};
use tokio::time::{Instant, sleep};

use crate::{
    parcel::is_about_a_fixed_field,
    patch::{Lists, merge},
    recipe::Awaited,
    record::MARK,
};

const POLL: Duration = Duration::from_secs(1);
/// For a kind that has just been defined, or a webhook that has just started.
const SETTLING: Duration = Duration::from_secs(60);
/// Until then, a pod that has failed may be one that this change replaces.
const REPLACING: Duration = Duration::from_secs(10);
/// Deleting one would delete users' data with it.
pub(crate) const HOLDING_DATA: [&str; 4] =
    ["Namespace", "CustomResourceDefinition", "PersistentVolumeClaim", "PersistentVolume"];
/// These hold no data, and cannot be changed in place.
const REMADE: [&str; 5] = ["StorageClass", "CSIDriver", "Job", "RoleBinding", "ClusterRoleBinding"];

pub struct Placing<'a> {
    pub api: &'a Api,
    pub step: &'a StepContext,
    pub addon: &'a str,
    pub namespace: &'a str,
    pub seconds: u32,
}

/// A hopeless one if there is any, else the first.
pub async fn hindrance(api: &Api, awaited: &[Awaited]) -> Result<Option<Hindrance>> {
    let asked = awaited.iter().map(|each| api.hindrance(&each.name, each.condition.as_deref()));
    let found = futures::future::try_join_all(asked.collect::<Vec<_>>()).await?;
    Ok(found.into_iter().flatten().min_by_key(|hindrance| !hindrance.is_hopeless))
}

impl Placing<'_> {
    pub fn names(&self, objects: &[Value]) -> Vec<ObjectName> {
        objects.iter().map(|object| ObjectName::of(object, self.namespace)).collect()
    }

    /// Those of the objects that take a while.
    pub fn awaited(&self, objects: &[Value]) -> Vec<Awaited> {
        let slow = self.names(objects).into_iter().filter(|name| takes_time(&name.kind));
        slow.map(|name| Awaited { name, condition: None }).collect()
    }

    /// A kind that the cluster does not know yet may well have namespaces.
    pub async fn is_namespace_used(&self, names: &[ObjectName]) -> Result<bool> {
        for name in names.iter().filter(|name| name.namespace == self.namespace) {
            if self.api.has_namespaces(name).await? != Some(false) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub async fn make_namespace(&self) -> Result<()> {
        let namespace = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": self.namespace}});
        match self.api.object_metadata(&ObjectName::of(&namespace, "")).await? {
            Some(_) => Ok(()),
            None => self.put(&[namespace]).await.map(drop),
        }
    }

    /// Returns their uids.
    pub async fn put(&self, objects: &[Value]) -> Result<HashSet<Value>> {
        let mut uids = HashSet::new();
        for mut object in objects.iter().cloned() {
            merge(&mut object, &json!({"metadata": {"annotations": {MARK: self.addon}}}), Lists::Replace);
            uids.insert(self.put_one(&object).await?["metadata"]["uid"].take());
        }
        Ok(uids)
    }

    /// One that is there without Slipway's mark may be newer, or serve another operator.
    pub async fn put_definitions(&self, definitions: &[Value]) -> Result<()> {
        for definition in definitions {
            let name = ObjectName::of(definition, self.namespace);
            match self.api.object_metadata(&name).await? {
                Some(metadata) if metadata["annotations"][MARK].is_null() => {
                    self.step.log(&format!("The {name} is not Slipway's, and stays as it is."));
                }
                _ => drop(self.put(std::slice::from_ref(definition)).await?),
            }
        }
        self.await_ready(&self.awaited(definitions)).await
    }

    async fn put_one(&self, object: &Value) -> Result<Value> {
        let (name, deadline) = (ObjectName::of(object, self.namespace), Instant::now() + SETTLING);
        loop {
            match self.api.put_object(object, self.namespace).await {
                Err(error) if Instant::now() > deadline => return Err(error),
                Err(error) if REMADE.contains(&&*name.kind) && is_about_a_fixed_field(&error) => {
                    self.step.log(&format!("The {name} cannot be changed, so it is made again."));
                    self.api.delete_object(&name).await?;
                }
                Err(error)
                    if error.code == ErrorCode::NotFound || (error.code == ErrorCode::Api && error.transient) =>
                {
                    self.step.waiting_for(&format!(
                        "the cluster to take the {name} ({})",
                        error.cause.trim_end_matches('.')
                    ));
                }
                other => return other,
            }
            sleep(POLL).await;
        }
    }

    pub async fn await_ready(&self, awaited: &[Awaited]) -> Result<()> {
        self.wait(awaited, true).await
    }

    /// After a rollback, the pods that failed are there for a moment yet, and must not end the wait.
    pub async fn await_return(&self, awaited: &[Awaited]) -> Result<()> {
        self.wait(awaited, false).await
    }

    async fn wait(&self, awaited: &[Awaited], may_give_up: bool) -> Result<()> {
        let began = Instant::now();
        let deadline = began + Duration::from_secs(self.seconds.into());
        let mut left = awaited.to_vec();
        loop {
            let Some(Hindrance { why, is_hopeless }) = hindrance(self.api, &left).await? else { return Ok(()) };
            if is_hopeless && may_give_up && began.elapsed() > REPLACING {
                return Err(Error::new(ErrorCode::Command, format!("It does not start. {why}")));
            }
            if Instant::now() > deadline {
                return Err(Error::new(
                    ErrorCode::Timeout,
                    format!("It was not ready within {} s. {why}", self.seconds),
                ));
            }
            self.step.waiting_for(&why);
            for set in left.iter().filter(|each| each.name.kind == "StatefulSet") {
                self.api.unblock_stateful_set(&set.name).await?;
            }
            // Definitions are many and large, and stay established.
            if !why.starts_with("CustomResourceDefinition") {
                left.retain(|each| each.name.kind != "CustomResourceDefinition");
            }
            sleep(POLL).await;
        }
    }

    /// Deletes those that bear the add-on's mark and are not among the `kept` uids, and waits until they are gone.
    pub async fn take_away(&self, names: &[ObjectName], kept: &HashSet<Value>) -> Result<()> {
        let mut going = Vec::new();
        for name in names.iter().rev().filter(|name| !HOLDING_DATA.contains(&&*name.kind)) {
            let Some(metadata) = self.api.object_metadata(name).await? else { continue };
            if metadata["annotations"][MARK] == self.addon && !kept.contains(&metadata["uid"]) {
                self.step.log(&format!("Deleting the {name}."));
                self.api.delete_object(name).await?;
                going.push(name);
            }
        }
        let deadline = Instant::now() + Duration::from_secs(self.seconds.into());
        for name in going {
            while let Some(metadata) = self.api.object_metadata(name).await? {
                let held = format!("the {name} to go, which has the finalizers {}", metadata["finalizers"]);
                if Instant::now() > deadline {
                    return Err(Error::new(
                        ErrorCode::Timeout,
                        format!("Slipway has waited {} s for {held}.", self.seconds),
                    )
                    .remedy("See what still uses it, then resume."));
                }
                self.step.waiting_for(&held);
                sleep(POLL).await;
            }
        }
        Ok(())
    }
}
