//! What removed pools and earlier templates leave behind. Only objects with the cluster's mark are ever among it.

use std::collections::HashSet;

use serde_json::Value;
use slipway_cluster::labels::CLUSTER_ID;
use slipway_model::{Error, ErrorCode, Result, Role};

use crate::{
    Design,
    kinds::*,
    live::{Live, pool_missing},
};

/// All that this module reads.
pub const KINDS: [Kind; 5] = [CONTROL_PLANE, DEPLOYMENT, MACHINE_SET, MACHINE_TEMPLATE, CONFIG_TEMPLATE];

/// Cluster API makes the Cluster the owner of what it has taken up, which the very newest objects are not yet.
fn is_own(design: &Design, object: &Value) -> bool {
    let mut owners = object["metadata"]["ownerReferences"].as_array().into_iter().flatten();
    label(object, CLUSTER_ID) == Some(design.id())
        && owners.all(|owner| owner["kind"] != CLUSTER.name || owner["name"] == design.name())
}

/// While a pool of the profile is missing, the picture is not to be trusted, and nothing may be deleted.
pub fn guard(design: &Design, live: &Live) -> Result<()> {
    Error::all(design.profile.pools.iter().filter_map(|pool| {
        let is_there = live.group(design.name(), pool).is_some_and(|group| is_own(design, group) && !is_leaving(group));
        let error = pool_missing(pool);
        (!is_there).then(|| Error { cause: format!("{} So nothing was deleted.", error.cause), ..error })
    }))
}

/// The MachineDeployments of pools that the profile no longer has.
pub fn deployments<'a>(design: &Design, live: &'a Live) -> Vec<&'a Value> {
    let workers = design.profile.pools.iter().filter(|pool| pool.role == Role::Worker);
    let declared: Vec<_> = workers.map(|pool| design.group(pool).1).collect();
    let is_orphan = |each: &&Value| is_own(design, each) && declared.iter().all(|name| name != name_of(each));
    live.all(DEPLOYMENT).iter().filter(is_orphan).collect()
}

/// The templates that nothing names.
pub fn templates(design: &Design, live: &Live) -> Result<Vec<(Kind, String)>> {
    guard(design, live)?;
    // Cluster API keeps the sets of earlier templates, empty.
    let has_machines = |set: &&Value| ["spec", "status"].iter().any(|part| set[*part]["replicas"].as_u64() > Some(0));
    let groups = live.all(CONTROL_PLANE).iter().chain(live.all(DEPLOYMENT));
    unused(design, live, groups.chain(live.all(MACHINE_SET).iter().filter(has_machines)))
}

/// What [`templates`] will find once the pools use those named `wanted`.
pub fn templates_to_be(design: &Design, live: &Live, wanted: &[&str]) -> Result<Vec<(Kind, String)>> {
    let mut found = unused(design, live, live.all(DEPLOYMENT).iter().filter(|each| !is_own(design, each)))?;
    found.retain(|(_, name)| !wanted.contains(&name.as_str()));
    Ok(found)
}

fn unused<'a>(design: &Design, live: &Live, users: impl Iterator<Item = &'a Value>) -> Result<Vec<(Kind, String)>> {
    let mut used = HashSet::new();
    for user in users {
        let spec = machine_spec(user);
        used.insert(referenced(user, &spec["infrastructureRef"])?);
        if let Some(config) = spec.pointer("/bootstrap/configRef") {
            used.insert(referenced(user, config)?);
        }
    }
    let mut found = Vec::new();
    for kind in [MACHINE_TEMPLATE, CONFIG_TEMPLATE] {
        let names = live.all(kind).iter().filter(|each| is_own(design, each)).map(name_of);
        found.extend(names.filter(|name| !used.contains(&(kind.name, *name))).map(|name| (kind, name.to_owned())));
    }
    Ok(found)
}

/// By kind and name, whatever the API version. One that cannot be read might mean any template.
fn referenced<'a>(user: &Value, reference: &'a Value) -> Result<(&'a str, &'a str)> {
    reference["kind"].as_str().zip(reference["name"].as_str()).ok_or_else(|| {
        Error::new(ErrorCode::Api, "It names a template in a way that Slipway cannot read. So nothing was deleted.")
            .about(name_of(user))
            .remedy("Mend or delete it in the management cluster.")
    })
}
