//! Runs the cloud's own controller on the control planes.

use std::{collections::BTreeMap, sync::Arc};

use aws_lc_rs::digest::{SHA256, digest};
use serde_json::{Value, json};
use slipway_clouds::Controller;
use slipway_cluster::labels;
use slipway_engine::{Step, StepContext};
use slipway_model::*;

use super::{books::note, estate::Estate, yard::Yard};
use crate::{
    backend,
    graph::{Graph, when},
};

pub const STEP: &str = "cloud-controller";
const NAME: &str = "cloud-controller-manager";

/// The line for the plan, unless it runs already with this `stamp`, or without one at all.
pub fn pending(estate: &Estate, stamp: Option<&str>) -> Option<String> {
    estate.yards.first().filter(|yard| yard.place.site.controller)?;
    match estate.notes.get(STEP) {
        None => Some(
            "Run the cloud's controller, with its credentials in a Secret if the cloud gives it no identity".into(),
        ),
        Some(done) => stamp
            .filter(|stamp| stamp != done)
            .map(|_| "Give the cloud's controller its new release or credentials".into()),
    }
}

pub fn add_step(graph: &mut Graph, estate: &Estate, record: &ClusterRecord) -> Result<()> {
    let Some((yard, version)) = estate.yards.first().zip(record.kubernetes.clone()) else { return Ok(()) };
    let (version, lane) = (Version::try_from(version)?, &record.profile.name);
    let stamp = format!("1.{} {}", version.minor, yard.context.account_by_id(&yard.place.account)?.updated_at);
    let Some(summary) = pending(estate, Some(&stamp)) else { return Ok(()) };
    // A new cluster's DNS waits for it. After an upgrade, it must not be newer than the API.
    let mut after = graph.keys();
    if !estate.notes.contains_key(STEP) {
        after.retain(|key| *key == Step::key_of(lane, "access"));
    }
    let record = record.clone();
    let step = yard.step(lane, STEP, "Run the cloud's controller", move |yard, step| {
        install(yard, record.clone(), version, stamp.clone(), step)
    });
    graph.add(lane, step, after, when(true, Action::Add, summary));
    Ok(())
}

async fn install(
    yard: Arc<Yard>,
    record: ClusterRecord,
    version: Version,
    stamp: String,
    step: StepContext,
) -> Result<()> {
    let controller = yard.cloud.controller(&yard.place.site, &yard.ledger.made(""), version).await?;
    let api = backend(BackendKind::Kubeadm)?.connect(&yard.context, &record).await?;
    for object in objects(&controller, &stamp) {
        api.apply_object(&object).await?;
    }
    step.log(&format!("It runs {}.", controller.image));
    yard.context.store.record_resource(yard.cluster_id(), &note(STEP.into(), &stamp))
}

/// The DaemonSet comes last.
pub fn objects(controller: &Controller, stamp: &str) -> Vec<Value> {
    let in_system = |name: &str| json!({"name": name, "namespace": "kube-system"});
    let secret = |name: &str, values: &BTreeMap<String, Secret>| {
        let values: BTreeMap<_, _> = values.iter().map(|(key, value)| (key, value.expose())).collect();
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": in_system(name), "stringData": values})
    };
    let (environment, files, rbac) =
        (format!("{NAME}-environment"), format!("{NAME}-files"), "rbac.authorization.k8s.io");
    let (selected, role) = (json!({"app.kubernetes.io/name": NAME}), format!("slipway:{NAME}"));
    // A new stamp restarts the pods, which read their Secrets only once.
    let restart = hex::encode(&digest(&SHA256, stamp.as_bytes()).as_ref()[..8]);
    let pod = json!({
        "serviceAccountName": NAME,
        "priorityClassName": "system-cluster-critical",
        "hostNetwork": true,
        "dnsPolicy": "Default",
        "nodeSelector": {labels::CONTROL_PLANE: ""},
        "tolerations": [{"operator": "Exists"}],
        "volumes": [{"name": "files", "secret": {"secretName": files}}],
        "containers": [{
            "name": NAME,
            "image": controller.image,
            "command": controller.command,
            "envFrom": [{"secretRef": {"name": environment}}],
            "volumeMounts": [{"name": "files", "mountPath": Controller::FOLDER, "readOnly": true}],
            "resources": {"requests": {"cpu": "50m", "memory": "64Mi"}},
        }],
    });
    vec![
        json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": in_system(NAME)}),
        json!({"apiVersion": format!("{rbac}/v1"), "kind": "ClusterRole", "metadata": {"name": role}, "rules": rules()}),
        json!({
            "apiVersion": format!("{rbac}/v1"), "kind": "ClusterRoleBinding", "metadata": {"name": role},
            "roleRef": {"apiGroup": rbac, "kind": "ClusterRole", "name": role},
            "subjects": [{"kind": "ServiceAccount", "name": NAME, "namespace": "kube-system"}],
        }),
        secret(&environment, &controller.environment),
        secret(&files, &controller.files),
        json!({
            "apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": in_system(NAME),
            "spec": {
                "selector": {"matchLabels": selected},
                "template": {"metadata": {"labels": selected, "annotations": {"slipway.dev/settings": restart}}, "spec": pod},
            },
        }),
    ]
}

fn rules() -> Vec<Value> {
    let rule = |group: &str, resources: &[&str], verbs: &[&str]| json!({"apiGroups": [group], "resources": resources, "verbs": verbs});
    let (read, write) = (["get", "list", "watch"], ["get", "list", "watch", "update", "patch"]);
    vec![
        rule("", &["nodes", "nodes/status", "services", "services/status", "persistentvolumes"], &write),
        rule("", &["nodes"], &["delete"]),
        rule("", &["configmaps", "endpoints"], &read),
        // Google's keeps an id in one, and makes no balancer without it.
        rule("", &["configmaps"], &["create"]),
        rule("discovery.k8s.io", &["endpointslices"], &read),
        rule("", &["events"], &["create", "patch", "update"]),
        rule("coordination.k8s.io", &["leases"], &["get", "list", "watch", "create", "update"]),
        rule("authentication.k8s.io", &["tokenreviews"], &["create"]),
        rule("authorization.k8s.io", &["subjectaccessreviews"], &["create"]),
    ]
}
