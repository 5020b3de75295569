//! Lets a set of three go on with two, once the third is clearly not coming.

use std::time::Duration;

use serde_json::Value;
use slipway_cluster::{ObjectName, rollout::condition};
use slipway_engine::StepContext;
use slipway_model::Result;

use crate::{
    design::{Component, Storage},
    host::{is_ready, items, name_of},
    work::Work,
};

const UNSCHEDULED_FOR: Duration = Duration::from_secs(30);
/// Long enough to pull an image or move a disk.
const PENDING_FOR: Duration = Duration::from_secs(240);
const MOST_RESTARTS: i64 = 3;

pub enum Quorum {
    /// No member is lost, or the others cannot stand in for it.
    NotEnough,
    Restarting,
    Reached,
}

/// The set's controller updates no pod beyond one that is not ready, so this restarts the two others, one at a time.
pub async fn go_on(
    work: &Work,
    component: Component,
    set: &Value,
    waited: Duration,
    step: &StepContext,
) -> Result<Quorum> {
    if set["spec"]["replicas"] != 3 || set["status"]["observedGeneration"] != set["metadata"]["generation"] {
        return Ok(Quorum::NotEnough);
    }
    let (mut lost, mut others) = (Vec::new(), Vec::new());
    for pod in work.host.pods(work.design.root(), &component.selector()).await? {
        let is_stranded = !is_ready(&pod) && is_node_down(work, component, &pod).await?;
        // The other components have no data to lose, so a pod of theirs that fails is a fault to report.
        if is_stranded || (component == Component::Etcd && is_failing(&pod, waited)) {
            lost.push((name_of(&pod).to_owned(), is_stranded));
        } else {
            others.push(pod);
        }
    }
    let ([(name, is_stranded)], [_, _]) = (lost.as_slice(), others.as_slice()) else { return Ok(Quorum::NotEnough) };
    if !others.iter().all(is_ready) {
        return Ok(Quorum::Restarting);
    }
    let wanted = set["status"]["updateRevision"].as_str().unwrap_or_default();
    let outdated: Vec<&Value> = others.iter().filter(|pod| revision_of(pod) != wanted).collect();
    let Some(next) = outdated.first() else {
        step.log(&format!(
            "{name} is not coming. Slipway goes on with the two others, and one more loss is an outage."
        ));
        return Ok(Quorum::Reached);
    };
    // Otherwise the new template may be what keeps it down, and would take the others down too.
    let is_harmless = *is_stranded || outdated.len() == 1 || has_same_pod(work, revision_of(next), wanted).await?;
    if !is_harmless {
        return Ok(Quorum::NotEnough);
    }
    step.log(&format!("{name} is not coming, so {} is restarted without it.", name_of(next)));
    work.host.api().await?.delete_object(&work.design.in_root("Pod", name_of(next))).await?;
    Ok(Quorum::Restarting)
}

fn revision_of(pod: &Value) -> &str {
    pod["metadata"]["labels"]["controller-revision-hash"].as_str().unwrap_or_default()
}

/// The pod's node, or the one with its folder, is gone or not Ready.
async fn is_node_down(work: &Work, component: Component, pod: &Value) -> Result<bool> {
    let member = name_of(pod).rsplit('-').next().and_then(|index| index.parse::<usize>().ok());
    let folder = match (&work.design.resolved.fixed.storage, member) {
        (Storage::Folders(folders), Some(member)) if component == Component::Etcd => folders.get(member),
        _ => None,
    };
    let Some(node) = pod["spec"]["nodeName"].as_str().or(folder.map(|folder| folder.node.as_str())) else {
        return Ok(false);
    };
    let node = work.host.api().await?.object(&ObjectName::new("v1", "Node", "", node)).await?;
    Ok(!node.is_some_and(|node| is_ready(&node)))
}

/// One that merely lacks its peers keeps running, and is not failing.
fn is_failing(pod: &Value, waited: Duration) -> bool {
    let is_unscheduled = condition(pod, "PodScheduled").is_some_and(|condition| condition["status"] == "False");
    let patience = if is_unscheduled { UNSCHEDULED_FOR } else { PENDING_FOR };
    let keeps_stopping = items(&pod["status"]["containerStatuses"]).any(|container| {
        container["state"]["running"].is_null() && container["restartCount"].as_i64() >= Some(MOST_RESTARTS)
    });
    keeps_stopping || (pod["status"]["phase"] == "Pending" && waited > patience)
}

/// The two revisions differ in their metadata alone, as after a renewal.
async fn has_same_pod(work: &Work, former: &str, wanted: &str) -> Result<bool> {
    let (api, mut specs) = (work.host.api().await?, Vec::new());
    for revision in [former, wanted] {
        let name = ObjectName::new("apps/v1", "ControllerRevision", work.design.root(), revision);
        specs.push(api.object(&name).await?.unwrap_or_default()["data"]["spec"]["template"]["spec"].clone());
    }
    Ok(specs[0].is_object() && specs[0] == specs[1])
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_member_that_is_starting_or_lacks_its_peers_is_not_given_up() {
        let (soon, later) = (Duration::from_secs(5), Duration::from_secs(60));
        let container = |state: Value, restarts: u8| {
            let status = json!({"state": state, "restartCount": restarts});
            json!({"status": {"phase": "Running", "containerStatuses": [status]}})
        };
        let unscheduled = json!({"type": "PodScheduled", "status": "False"});
        let unscheduled = json!({"status": {"phase": "Pending", "conditions": [unscheduled]}});
        assert!(!is_failing(&unscheduled, soon));
        assert!(is_failing(&unscheduled, later));
        assert!(!is_failing(&json!({"status": {"phase": "Pending"}}), later));
        assert!(!is_failing(&container(json!({"running": {}}), 9), later));
        assert!(!is_failing(&container(json!({"terminated": {}}), 1), later));
        assert!(is_failing(&container(json!({"waiting": {"reason": "CrashLoopBackOff"}}), 3), soon));
    }
}
