//! Records a cluster as it is now, after something other than Slipway has changed it.

use std::{collections::BTreeSet, sync::Arc};

use serde_json::{Value, json};
use slipway_engine::Step;
use slipway_model::*;

use crate::{
    Context, Planned,
    graph::{Graph, when},
};

/// `live` is `recorded` with the release and the pools that the backend found.
pub fn plan(context: &Context, recorded: ClusterRecord, live: ClusterRecord) -> Result<Planned> {
    // Every later plan begins by validating the profile.
    Error::all(live.profile.problems())?;
    let mut summaries = differences(&recorded, &live);
    if summaries.is_empty() && recorded != live {
        summaries.push("Record the cluster's settings as they are now".into());
    }
    let (name, work) = (recorded.profile.name.clone(), Arc::new((context.store.clone(), live)));
    let step = Step::new(&name, "refresh", "Record the cluster as it is", move |_| {
        let work = work.clone();
        async move { work.0.save_cluster(&work.1) }
    });
    let mut graph = Graph::default();
    graph.add(&name, step, [], summaries.into_iter().flat_map(|summary| when(true, Action::Change, summary)).collect());
    Ok(Planned::new(recorded, OperationKind::Refresh, graph))
}

fn differences(recorded: &ClusterRecord, live: &ClusterRecord) -> Vec<String> {
    let release = live.kubernetes.iter().filter(|_| live.kubernetes != recorded.kubernetes);
    let mut found: Vec<_> = release.map(|release| format!("Record Kubernetes {release}")).collect();
    let (before, now) = (&recorded.profile.pools, &live.profile.pools);
    for pool in before.iter().filter(|pool| now.iter().all(|each| each.name != pool.name)) {
        found.push(format!("Record that the pool {} is gone", pool.name));
    }
    for pool in now {
        match before.iter().find(|each| each.name == pool.name) {
            Some(old) => found.extend(changed_keys(&pool.name, &json!(old), &json!(pool))),
            None => found.push(format!("Record the pool {}, with {} machines", pool.name, pool.machines())),
        }
    }
    found
}

fn changed_keys(pool: &str, old: &Value, new: &Value) -> Vec<String> {
    let keys: BTreeSet<&String> =
        [old, new].into_iter().filter_map(Value::as_object).flat_map(|all| all.keys()).collect();
    let shown = |value: &Value| if value.is_null() { "unset".into() } else { value.to_string() };
    let changed = keys.into_iter().filter(|key| old[key.as_str()] != new[key.as_str()]);
    changed.map(|key| format!("Record {key} of {pool} as {}, not {}", shown(&new[key]), shown(&old[key]))).collect()
}
