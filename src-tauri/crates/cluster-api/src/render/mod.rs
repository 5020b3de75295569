//! A design as the objects of the management cluster. Nothing here does I/O.

mod autoscaler;
mod bootstrap;
mod cluster;
mod pool;

pub use autoscaler::autoscaler;
pub use cluster::{cluster, credentials, credentials_name, namespace, openstack_cluster};
pub use pool::{MAX_SIZE, MIN_SIZE, PoolObjects, pool, with_replicas};
use serde_json::{Value, json};
use slipway_cluster::labels::CLUSTER_ID;

use crate::{
    Design,
    compare::stamped,
    kinds::{CLUSTER_NAME_LABEL, Kind},
};

/// `body` has all that follows the metadata, and any more of that.
fn object(design: &Design, kind: Kind, name: &str, mut body: Value) -> Value {
    body["apiVersion"] = kind.api_version.into();
    body["kind"] = kind.name.into();
    let metadata = &mut body["metadata"];
    metadata["name"] = name.into();
    metadata["namespace"] = design.namespace().into();
    metadata["labels"][CLUSTER_ID] = design.id().into();
    metadata["labels"][CLUSTER_NAME_LABEL] = design.name().into();
    stamped(without_gaps(body))
}

/// Cluster API's schemas refuse empty lists and mappings.
fn without_gaps(value: Value) -> Value {
    let is_gap = |value: &Value| value.is_null() || *value == json!([]) || *value == json!({});
    match value {
        Value::Object(fields) => {
            let fields = fields.into_iter().map(|(key, value)| (key, without_gaps(value)));
            Value::Object(fields.filter(|(_, value)| !is_gap(value)).collect())
        }
        Value::Array(items) => items.into_iter().map(without_gaps).collect(),
        other => other,
    }
}
