//! Whether an object has come up, and if not, why, in its pods' own words.

use k8s_openapi::{
    api::core::v1::{ContainerStatus, Event, Pod},
    apimachinery::pkg::apis::meta::v1::LabelSelector,
};
use kube::{
    ResourceExt,
    api::{ListParams, LogParams},
    core::Selector,
};
use serde::Deserialize;
use serde_json::Value;
use slipway_model::{Error, Result};

use crate::{Api, ObjectName};

/// A program that has stopped this often is not merely waiting for something else to start.
const HOPELESS_RESTARTS: i32 = 4;
const MOST_LOG_BYTES: i64 = 64 << 10;

#[derive(Clone, Debug, PartialEq)]
pub struct Hindrance {
    pub why: String,
    /// Waiting is unlikely to end it.
    pub is_hopeless: bool,
}

impl Hindrance {
    fn passing(why: String) -> Self {
        Self { why, is_hopeless: false }
    }
}

/// Objects of these kinds take a while to come up.
pub fn takes_time(kind: &str) -> bool {
    matches!(kind, "Deployment" | "StatefulSet" | "DaemonSet" | "Job" | "CustomResourceDefinition" | "APIService")
}

/// The object's condition of this type.
pub fn condition<'a>(object: &'a Value, kind: &str) -> Option<&'a Value> {
    object["status"]["conditions"].as_array()?.iter().find(|condition| condition["type"] == kind)
}

pub fn holds(object: &Value, kind: &str) -> bool {
    condition(object, kind).is_some_and(|condition| condition["status"] == "True")
}

fn is_rolled_by_hand(object: &Value) -> bool {
    let strategy = &object["spec"]["updateStrategy"];
    strategy["type"] == "OnDelete" || strategy["rollingUpdate"]["partition"].as_i64() > Some(0)
}

/// What the object itself says is missing. `None` once it is up.
pub fn shortfall(kind: &str, object: &Value, wanted_condition: Option<&str>) -> Option<String> {
    let count = |key: &str| object["status"][key].as_i64().unwrap_or(0);
    let unless = |kind: &str| {
        let message = condition(object, kind).and_then(|condition| condition["message"].as_str());
        (!holds(object, kind)).then(|| message.map_or(format!("it is not {kind} yet"), str::to_owned))
    };
    if let Some(wanted) = wanted_condition {
        return unless(wanted);
    }
    let replicas = object["spec"]["replicas"].as_i64().unwrap_or(1);
    let (wanted, updated, available, old) = match kind {
        "Deployment" => {
            let updated = count("updatedReplicas");
            (replicas, updated, count("availableReplicas"), count("replicas") - updated)
        }
        "StatefulSet" => (replicas, count("updatedReplicas"), count("readyReplicas"), 0),
        "DaemonSet" => (count("desiredNumberScheduled"), count("updatedNumberScheduled"), count("numberAvailable"), 0),
        "Job" => return unless("Complete"),
        "CustomResourceDefinition" => return unless("Established"),
        "APIService" => return unless("Available"),
        _ => return None,
    };
    if count("observedGeneration") < object["metadata"]["generation"].as_i64().unwrap_or(0) {
        return Some("its controller has not seen it yet".into());
    }
    let current = if is_rolled_by_hand(object) { available } else { updated.min(available - old).max(0) };
    let refusal = condition(object, "ReplicaFailure").and_then(|condition| condition["message"].as_str());
    (current < wanted || old > 0)
        .then(|| refusal.map_or(format!("{current} of {wanted} pods are up to date and ready"), str::to_owned))
}

impl Api {
    /// `None` once it is up, or has the `condition`.
    pub async fn hindrance(&self, name: &ObjectName, condition: Option<&str>) -> Result<Option<Hindrance>> {
        let Some(object) = self.object(name).await? else {
            // A Job may clear itself away once it is done.
            return Ok((name.kind != "Job").then(|| Hindrance::passing(format!("{name} does not exist"))));
        };
        let Some(why) = shortfall(&name.kind, &object, condition) else { return Ok(None) };
        let selector = LabelSelector::deserialize(&object["spec"]["selector"]).ok().filter(|_| takes_time(&name.kind));
        let of_pods = match selector.map(Selector::try_from).transpose().map_err(Error::internal)? {
            Some(selector) => self.pod_hindrance(&name.namespace, &selector.to_string()).await?,
            None => None,
        };
        let mut hindrance = self.account_for(name, &object, why, of_pods).await;
        hindrance.is_hopeless = if name.kind == "Job" { holds(&object, "Failed") } else { hindrance.is_hopeless };
        Ok(Some(hindrance))
    }

    /// For a caller that has read the object and its `pods` already. It is hopeless if a pod is, even for a Job.
    pub async fn hindrance_among(
        &self,
        name: &ObjectName,
        object: &Value,
        pods: Vec<Value>,
    ) -> Result<Option<Hindrance>> {
        let Some(why) = shortfall(&name.kind, object, None) else { return Ok(None) };
        let pods: Vec<Pod> = serde_json::from_value(Value::Array(pods)).map_err(Error::internal)?;
        let of_pods = self.newest_unwell(&name.namespace, pods).await;
        Ok(Some(self.account_for(name, object, why, of_pods).await))
    }

    /// A pod's reason comes first, then the object's last warning, and then `why`.
    async fn account_for(
        &self,
        name: &ObjectName,
        object: &Value,
        why: String,
        of_pods: Option<Hindrance>,
    ) -> Hindrance {
        let hindrance = match of_pods {
            Some(hindrance) => hindrance,
            None => {
                Hindrance::passing(self.last_warning(&name.namespace, &object["metadata"]["uid"]).await.unwrap_or(why))
            }
        };
        Hindrance { why: format!("{name}: {}", hindrance.why), ..hindrance }
    }

    /// Of the newest pod with the `labels` that is not well: an older one may be what a change replaces.
    pub async fn pod_hindrance(&self, namespace: &str, labels: &str) -> Result<Option<Hindrance>> {
        let pods = kube::Api::<Pod>::namespaced(self.client.clone(), namespace);
        let listed = self.request(pods.list(&ListParams::default().labels(labels))).await?.items;
        Ok(self.newest_unwell(namespace, listed).await)
    }

    async fn newest_unwell(&self, namespace: &str, listed: Vec<Pod>) -> Option<Hindrance> {
        let is_unwell = |pod: &Pod| {
            let status = pod.status.clone().unwrap_or_default();
            let is_ready =
                status.conditions.iter().flatten().any(|each| each.type_ == "Ready" && each.status == "True");
            !is_ready && status.phase.as_deref() != Some("Succeeded") && pod.metadata.deletion_timestamp.is_none()
        };
        let pod = listed.into_iter().filter(is_unwell).max_by_key(Pod::creation_timestamp)?;
        let (name, status) = (pod.name_any(), pod.status.clone().unwrap_or_default());
        let all = [status.init_container_statuses.unwrap_or_default(), status.container_statuses.unwrap_or_default()];
        let troubled = all.iter().flatten().filter(|each| !each.ready).find_map(|each| Some((each, trouble(each)?)));
        let hindrance = match troubled {
            Some((container, Trouble::Stopped { code, reason })) => {
                let log = self.log_tail(namespace, &name, &container.name, 3).await.unwrap_or_default();
                let said = Some(log.trim()).filter(|log| !log.is_empty()).map(|log| format!(". It said: {log}"));
                let why =
                    format!("{} stopped with status {code} ({reason}){}", container.name, said.unwrap_or_default());
                Hindrance { why, is_hopeless: container.restart_count >= HOPELESS_RESTARTS }
            }
            Some((_, Trouble::Waiting(hindrance))) => hindrance,
            None => {
                let warning = self.last_warning(namespace, &pod.uid().into()).await;
                let mut unmet = status.conditions.into_iter().flatten().filter(|each| each.status == "False");
                Hindrance::passing(warning.or(unmet.find_map(|each| each.message)).unwrap_or("starting".into()))
            }
        };
        Some(Hindrance { why: format!("pod {name}: {}", hindrance.why), ..hindrance })
    }

    /// A StatefulSet waits for ever for a pod that never became ready, even once its template is mended. This deletes it.
    pub async fn unblock_stateful_set(&self, name: &ObjectName) -> Result<()> {
        let Some(set) = self.object(name).await? else { return Ok(()) };
        let (status, selector) = (&set["status"], LabelSelector::deserialize(&set["spec"]["selector"]));
        if status["observedGeneration"] != set["metadata"]["generation"] || is_rolled_by_hand(&set) {
            return Ok(());
        }
        let selector = Selector::try_from(selector.map_err(Error::internal)?).map_err(Error::internal)?;
        for pod in self.objects("v1", "Pod", &name.namespace, &selector.to_string()).await? {
            let metadata = &pod["metadata"];
            let is_its_own = metadata["ownerReferences"][0]["uid"] == set["metadata"]["uid"];
            let is_outdated = metadata["labels"]["controller-revision-hash"] != status["updateRevision"];
            if is_its_own && is_outdated && !holds(&pod, "Ready") && metadata["deletionTimestamp"].is_null() {
                let pod = metadata["name"].as_str().unwrap_or_default();
                self.delete_object(&ObjectName::new("v1", "Pod", &name.namespace, pod)).await?;
            }
        }
        Ok(())
    }

    /// The last `lines` that the container printed.
    pub async fn log_tail(&self, namespace: &str, pod: &str, container: &str, lines: i64) -> Result<String> {
        let (container, tail_lines, limit_bytes) = (Some(container.into()), Some(lines), Some(MOST_LOG_BYTES));
        let which = LogParams { container, tail_lines, limit_bytes, ..LogParams::default() };
        self.request(kube::Api::<Pod>::namespaced(self.client.clone(), namespace).logs(pod, &which)).await
    }

    /// Events only add to a reason, so it is no failure if they cannot be read.
    async fn last_warning(&self, namespace: &str, uid: &Value) -> Option<String> {
        let about = ListParams::default().fields(&format!("type=Warning,involvedObject.uid={}", uid.as_str()?));
        let events = self.request(kube::Api::<Event>::namespaced(self.client.clone(), namespace).list(&about)).await;
        events.ok()?.items.into_iter().max_by_key(|event| event.last_timestamp.clone())?.message
    }
}

enum Trouble {
    Stopped { code: i32, reason: String },
    Waiting(Hindrance),
}

fn trouble(container: &ContainerStatus) -> Option<Trouble> {
    let state = container.state.clone().unwrap_or_default();
    let waiting = state.waiting.unwrap_or_default();
    match waiting.reason.as_deref() {
        Some("ContainerCreating" | "PodInitializing") => None,
        Some("CrashLoopBackOff") | None => {
            let before = container.last_state.clone().and_then(|state| state.terminated);
            let end = state.terminated.or(before.filter(|_| state.running.is_none()))?;
            let reason = end.message.or(end.reason).unwrap_or_default();
            Some(Trouble::Stopped { code: end.exit_code, reason })
        }
        Some(reason) => {
            let message = waiting.message.unwrap_or_default();
            let is_hopeless =
                matches!(reason, "InvalidImageName" | "ErrImageNeverPull") || message.ends_with(": not found");
            Some(Trouble::Waiting(Hindrance { why: format!("{reason}: {message}"), is_hopeless }))
        }
    }
}
