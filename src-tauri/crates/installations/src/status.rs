//! What installations there are, how far the operator has got with each, and where they have drifted.

use serde_json::Value;
use slipway_cluster::{Api, rollout::Hindrance};
use slipway_engine::Scrubber;
use slipway_model::Result;

use crate::{Installation, InstallationState, Installations, compare, site::*, sizes::Size, surroundings};

/// The operator's word on a Mattermost resource.
#[derive(Debug, PartialEq)]
pub(crate) struct Progress {
    pub ready: bool,
    pub stable: bool,
    /// What is missing, unless it is stable.
    pub reason: Option<String>,
    pub is_observed: bool,
}

impl Progress {
    pub fn of(resource: &Value) -> Self {
        let status = &resource["status"];
        // Until then, the status is that of the settings before.
        let is_observed =
            status["observedGeneration"].as_i64() >= resource["metadata"]["generation"].as_i64().or(Some(1));
        let stable = is_observed && status["state"] == "stable";
        let ready = stable || (is_observed && status["state"] == "ready");
        let count = |value: &Value| value.as_u64().unwrap_or(0);
        let reason = match (text(&status["error"]), count(&resource["spec"]["replicas"])) {
            _ if stable => None,
            _ if resource.is_null() => Some("its Mattermost resource does not exist".into()),
            _ if !is_observed => Some("the Mattermost operator has not seen the latest change".into()),
            ("", 0) => Some("its pods are stopping".into()),
            ("", wanted) => {
                Some(format!("{} of {wanted} pods are up to date and ready", count(&status["updatedReplicas"])))
            }
            (error, _) => Some(format!("the operator says: {error}")),
        };
        Self { ready, stable, reason, is_observed }
    }
}

pub async fn installations(api: &Api, cluster: &str) -> Result<Installations> {
    let operator = api.serves(MATTERMOST.0, MATTERMOST.1).await?;
    let mut found = Installations { operator, installations: Vec::new(), problems: Vec::new() };
    let namespaces = list(api, &[NAMESPACE], "", MARK).await?;
    if namespaces.is_empty() {
        return Ok(found);
    }
    let (all, is_monitored) = (list(api, &KINDS, "", STANDING).await?, api.serves(MONITOR.0, MONITOR.1).await?);
    for namespace in &namespaces {
        let Some(names) = Names::of(namespace) else { continue };
        let own: Vec<Value> =
            all.iter().filter(|each| each["metadata"]["namespace"] == names.namespace).cloned().collect();
        let site = Site { api: api.clone(), cluster: cluster.into(), names };
        match site.describe(namespace, &own, is_monitored).await {
            Ok(installation) => found.installations.push(installation),
            Err(problem) => found.problems.push(problem),
        }
    }
    found.installations.sort_by(|one, other| one.name.cmp(&other.name));
    Ok(found)
}

impl Site {
    pub async fn installation(&self) -> Result<Installation> {
        let namespace = self.namespace().await?.ok_or_else(|| self.absent())?;
        let own = self.list(&KINDS, STANDING).await?;
        self.describe(&namespace, &own, self.api.serves(MONITOR.0, MONITOR.1).await?).await
    }

    async fn describe(&self, namespace: &Value, own: &[Value], is_monitored: bool) -> Result<Installation> {
        let record = Record::of(namespace)?;
        let wanted = surroundings::objects(&self.names, &record, is_monitored)?;
        let resource = compare::namesake(&wanted[0], own).unwrap_or(&Value::Null);
        let Progress { ready, stable, mut reason, is_observed } = Progress::of(resource);
        let is_stopped = resource["spec"]["replicas"] == 0;
        let state = match (stable, ready) {
            _ if is_going(namespace) => InstallationState::Deleting,
            _ if resource.is_null() => InstallationState::Incomplete,
            (true, _) if record.hibernating && is_stopped => InstallationState::Hibernating,
            (true, _) => InstallationState::Stable,
            (false, true) => InstallationState::Ready,
            (false, false) => InstallationState::Reconciling,
        };
        // The pods only add to the reason, so it is no failure if they cannot be read.
        if is_observed
            && !stable
            && let Ok(Some(hindrance)) = self.pod_hindrance().await
        {
            reason = Some(Scrubber::text(&hindrance.why));
        }
        let status = &resource["status"];
        Ok(Installation {
            name: self.names.name.clone(),
            namespace: self.names.namespace.clone(),
            state,
            hibernating: record.hibernating,
            ready: ready && !is_stopped,
            stable,
            reason,
            running_version: status["version"].as_str().map(str::to_owned),
            pods_ready: status["updatedReplicas"].as_u64().and_then(|count| count.try_into().ok()).unwrap_or(0),
            pods_wanted: if record.hibernating { 0 } else { Size::named(&record.settings.size)?.pods },
            drift: if is_going(namespace) { Vec::new() } else { compare::drift(&wanted, own) },
            created_at: time(&namespace["metadata"]["creationTimestamp"]).unwrap_or(0),
            settings: record.settings,
        })
    }

    /// Of the pods that the operators make: the servers, the Job that migrates before an update, and the stores.
    pub(crate) async fn pod_hindrance(&self) -> Result<Option<Hindrance>> {
        self.api.pod_hindrance(&self.names.namespace, &format!("!{PART}")).await
    }
}
