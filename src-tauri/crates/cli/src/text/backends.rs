//! Backends, and an account's managed clusters.

use slipway_model::{AccountClusters, BackendInfo, ListedCluster};

use super::{table, warning, word};

pub fn backends(all: &[BackendInfo]) -> String {
    let row = |info: &BackendInfo| {
        let cannot: Vec<_> = info.cannot.iter().map(|each| word(&each.ability)).collect();
        let stage = if info.preview.is_some() { "preview" } else { "" };
        vec![info.kind.to_string(), info.title.into(), stage.into(), cannot.join(", ")]
    };
    let previews = all.iter().filter_map(|info| Some(format!("\n{} is a preview. {}", info.title, info.preview?)));
    table(&["BACKEND", "TITLE", "STAGE", "CANNOT"], all.iter().map(row)) + &previews.collect::<String>()
}

pub fn account_clusters(found: &AccountClusters) -> String {
    let row = |each: &ListedCluster| {
        let (release, known_as) =
            (each.kubernetes.clone().unwrap_or_default(), each.known_as.clone().unwrap_or_default());
        vec![each.name.clone(), each.region.clone(), release, each.status.clone(), known_as]
    };
    let listed: String = match found.clusters.is_empty() {
        true => "No cluster was found.\n".into(),
        false => table(&["NAME", "REGION", "KUBERNETES", "STATUS", "IN SLIPWAY"], found.clusters.iter().map(row)),
    };
    let problems = found.clusters.iter().filter_map(|each| each.problem.as_ref()).chain(&found.failed);
    listed + &problems.map(warning).collect::<String>()
}
