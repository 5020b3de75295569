//! The storage class of the EBS driver, and taking the class, the driver and its role away again.

use std::sync::Arc;

use serde_json::{Value, json};
use slipway_backends::{
    cloud,
    graph::{Graph, when},
};
use slipway_cluster::{ObjectName, labels};
use slipway_engine::StepContext;
use slipway_model::*;

use super::{
    Situation,
    addons::{self, EBS, LANE},
};
use crate::{
    api::Target,
    parts::roles,
    survey::{Job, has_storage},
};

const CLASS: &str = "ebs";

fn class_name() -> ObjectName {
    ObjectName::new("storage.k8s.io/v1", "StorageClass", "", CLASS)
}

fn is_ours(job: &Job, class: &Value) -> bool {
    class["metadata"]["labels"][labels::CLUSTER_ID] == job.record.id.as_str()
}

pub(super) async fn add_steps(graph: &mut Graph, now: &Situation, after: Vec<String>) -> Result<()> {
    let job = &now.job;
    if has_storage(&job.record.profile) {
        let class = match &now.api {
            Some(api) => api.object(&class_name()).await?,
            None => None,
        };
        let summary = format!("Make the default storage class {CLASS}, of encrypted gp3 volumes, unless it exists");
        let step = job.step(LANE, "storage-class", "Make the storage class", make_class);
        graph.add(LANE, step, after, when(class.is_none(), Action::Add, summary));
        return Ok(());
    }
    // The role goes last, so its line stands for all three.
    let Some(role) = job.yard.ledger.line("", roles::STORAGE) else { return Ok(()) };
    let has_driver = addons::described(now, EBS).await?.is_some_and(|addon| addon.standing.is_of(&job.record.id));
    let step = job.step(LANE, "storage-remove", "Remove the EBS driver", remove);
    let removed = step.key().to_owned();
    let summary = format!("Remove {EBS} and the class {CLASS}. Volumes stay, but can no longer be attached");
    graph.add(LANE, step, after, when(has_driver, Action::Remove, summary));
    cloud::add_removals(graph, &job.yard, vec![role], vec![removed]).map(drop)
}

/// One that the user has changed, or made, stays as it is.
async fn make_class(job: Arc<Job>, _: StepContext) -> Result<()> {
    let api = job.connect().await?;
    if api.object(&class_name()).await?.is_some() {
        return Ok(());
    }
    let class = json!({
        "apiVersion": "storage.k8s.io/v1",
        "kind": "StorageClass",
        "metadata": {
            "name": CLASS,
            "labels": {(labels::CLUSTER_ID): job.record.id},
            "annotations": {"storageclass.kubernetes.io/is-default-class": "true"},
        },
        "provisioner": "ebs.csi.aws.com",
        "parameters": {"type": "gp3", "encrypted": "true"},
        "volumeBindingMode": "WaitForFirstConsumer",
        "allowVolumeExpansion": true,
    });
    api.put_object(&class, "").await.map(drop)
}

async fn remove(job: Arc<Job>, step: StepContext) -> Result<()> {
    let api = job.connect().await?;
    let class = api.object(&class_name()).await?;
    if class.is_some_and(|class| is_ours(&job, &class)) {
        api.delete_object(&class_name()).await?;
    }
    job.client.remove(Target::Addon(job.name(), EBS), &[], &|what| step.waiting_for(what)).await
}
