//! A pool: its templates, and the KubeadmControlPlane or MachineDeployment that keeps its machines.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use slipway_cluster::labels::{CLUSTER_ID, POOL};
use slipway_model::{Pool, Role, profile::DEFAULT_DISK_GIB};

use super::{bootstrap, object};
use crate::{
    Design,
    compare::digest_of,
    design::is_autoscaled,
    kinds::{CLUSTER_NAME_LABEL, CONFIG_TEMPLATE, DEPLOYMENT_LABEL, MACHINE_TEMPLATE},
};

pub const MIN_SIZE: &str = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size";
pub const MAX_SIZE: &str = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size";
/// An annotation: the `count` that an autoscaled pool was last given.
const COUNT: &str = "slipway.dev/count";
/// A control plane is replaced this long before its certificates expire.
const RENEWAL_DAYS: u32 = 21;

#[derive(Clone, Debug)]
pub struct PoolObjects {
    pub pool: Pool,
    /// Of its templates. They cannot be changed, so it ends with a digest of all that a machine is made from.
    pub template_name: String,
    pub templates: Vec<Value>,
    /// It lacks `replicas`, which [`with_replicas`] adds.
    pub group: Value,
}

/// `batch` is how many workers are replaced at once, if not the profile's.
pub fn pool(design: &Design, pool: &Pool, batch: Option<u16>) -> PoolObjects {
    let (machine, config) = (machine(design, pool), bootstrap::config(design, pool));
    let (version, rotations) = (format!("v{}", design.kubernetes), design.resolved.rotations.get(&pool.name));
    let digest = digest_of(&json!([machine, config, version, pool.zone, rotations]));
    let name = design.site.name(&format!("{}-{digest:.10}", pool.name));
    let template = |kind, spec: &Value| {
        let body = json!({"metadata": {"labels": {POOL: pool.name}}, "spec": {"template": {"spec": spec}}});
        object(design, kind, &name, body)
    };
    let mut templates = vec![template(MACHINE_TEMPLATE, &machine)];

    let ((kind, group_name), drain) = (design.group(pool), design.profile.drain.clone().unwrap_or_default());
    let mut labels = bootstrap::node_labels(design, pool);
    labels.retain(|key, _| key == CLUSTER_ID || key == POOL || bootstrap::is_set_through_machine(key));
    // Cluster API deletes a machine once this is over, and without it waits for as long as the drain takes. So does 0.
    let patience = (drain.force == Some(true)).then(|| drain.timeout().as_secs().max(1));
    let deletion = json!({"nodeDrainTimeoutSeconds": patience});
    let mut each = json!({"infrastructureRef": MACHINE_TEMPLATE.reference(&name), "deletion": deletion});
    let spec = if pool.role == Role::ControlPlane {
        json!({
            "version": version,
            "kubeadmConfigSpec": config,
            "machineTemplate": {"metadata": {"labels": labels}, "spec": each},
            "rollout": {"before": {"certificatesExpiryDays": RENEWAL_DAYS}},
        })
    } else {
        templates.push(template(CONFIG_TEMPLATE, &config));
        let selected = [(CLUSTER_NAME_LABEL, design.name()), (DEPLOYMENT_LABEL, group_name.as_str())];
        labels.extend(selected.map(|(key, value)| (key.to_owned(), value.to_owned())));
        each["clusterName"] = design.name().into();
        each["version"] = version.into();
        each["failureDomain"] = json!(pool.zone);
        each["bootstrap"] = json!({"configRef": CONFIG_TEMPLATE.reference(&name)});
        let surge = batch.or(design.profile.upgrade.as_ref().and_then(|upgrade| upgrade.batch)).unwrap_or(1).max(1);
        let rolling = json!({"maxSurge": surge, "maxUnavailable": 0});
        json!({
            "clusterName": design.name(),
            "selector": {"matchLabels": BTreeMap::from(selected)},
            "template": {"metadata": {"labels": labels}, "spec": each},
            "rollout": {"strategy": {"type": "RollingUpdate", "rollingUpdate": rolling}},
        })
    };
    let metadata = json!({"labels": {POOL: pool.name}, "annotations": scaling(design, pool)});
    let group = object(design, kind, &group_name, json!({"metadata": metadata, "spec": spec}));
    PoolObjects { pool: pool.clone(), template_name: name, templates, group }
}

/// What an autoscaler has made of a pool stays, within its limits, until `count` is edited.
pub fn with_replicas(objects: &PoolObjects, live: Option<&Value>) -> (Value, u64) {
    let (pool, mut group) = (&objects.pool, objects.group.clone());
    let (fewest, most) = (u64::from(*pool.limits().start()), u64::from(*pool.limits().end()));
    let given = |object: &Value| object["metadata"]["annotations"][COUNT].clone();
    let scaled = live.filter(|live| is_autoscaled(pool) && given(live) == given(&objects.group));
    let replicas = match scaled.and_then(|live| live["spec"]["replicas"].as_u64()) {
        Some(replicas) => replicas.clamp(fewest, most),
        None => pool.count.unwrap_or(0).into(),
    };
    group["spec"]["replicas"] = replicas.into();
    (group, replicas)
}

fn disk_gib(design: &Design, pool: &Pool) -> u32 {
    design.choice(pool).size.disk_gib.or(pool.disk).unwrap_or(DEFAULT_DISK_GIB)
}

fn machine(design: &Design, pool: &Pool) -> Value {
    let (size, image) = (&design.choice(pool).size, &design.choice(pool).image);
    let server_group = design.server_group().filter(|_| pool.role == Role::ControlPlane);
    json!({
        "flavorID": size.reference.as_ref().unwrap_or(&size.id),
        "image": {"id": image.id},
        "rootVolume": {"sizeGiB": size.disk_gib.is_none().then(|| disk_gib(design, pool))},
        "serverGroup": {"filter": {"name": server_group}},
        "sshKeyName": design.settings().ssh_key,
    })
}

/// The limits, and what a node would be like, by which the autoscaler grows a pool that has none.
fn scaling(design: &Design, pool: &Pool) -> BTreeMap<String, String> {
    if !is_autoscaled(pool) {
        return BTreeMap::new();
    }
    let size = &design.choice(pool).size;
    let mut labels = bootstrap::node_labels(design, pool);
    labels.insert("kubernetes.io/arch".into(), json!(size.architecture).as_str().unwrap_or_default().into());
    labels.insert(slipway_cluster::labels::SIZE.into(), size.id.clone());
    labels.extend(pool.zone.clone().map(|zone| (slipway_cluster::labels::ZONE.to_owned(), zone)));
    let labels = labels.iter().filter(|(_, value)| slipway_model::profile::is_label_value(value));
    let taints =
        bootstrap::taints(pool).into_iter().map(|taint| format!("{}={}:{}", taint.key, taint.value, taint.effect));
    let mut hints = vec![
        ("cpu", size.cores.to_string()),
        ("memory", format!("{}Mi", size.memory_bytes >> 20)),
        ("ephemeral-disk", format!("{}Gi", disk_gib(design, pool))),
        ("maxPods", pool.max_pods.unwrap_or(110).to_string()),
        ("labels", labels.map(|(key, value)| format!("{key}={value}")).collect::<Vec<_>>().join(",")),
        ("taints", taints.collect::<Vec<_>>().join(",")),
    ];
    if let Some(gpus) = design.gpus.get(&pool.name) {
        hints.extend([("gpu-type", gpus.resource.clone()), ("gpu-count", gpus.count.to_string())]);
    }
    let hints = hints.into_iter().filter(|(_, value)| !value.is_empty());
    let hints = hints.map(|(key, value)| (format!("capacity.cluster-autoscaler.kubernetes.io/{key}"), value));
    let limits =
        [(MIN_SIZE, *pool.limits().start()), (MAX_SIZE, *pool.limits().end()), (COUNT, pool.count.unwrap_or(0))];
    hints.chain(limits.map(|(key, number)| (key.to_owned(), number.to_string()))).collect()
}
