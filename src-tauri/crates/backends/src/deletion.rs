//! What the deletions of all backends share.

use std::time::Duration;

use slipway_engine::Step;
use slipway_model::{Action, ClusterRecord, Error, Leftover, OperationKind};

use crate::{
    Context, Lease, Planned,
    graph::{Graph, when},
};

/// Drops the cluster from this computer. `kind` is the end of the step's key.
pub fn forget_step(context: &Context, record: &ClusterRecord, kind: &str) -> Step {
    let (context, id) = (context.clone(), record.id.clone());
    Step::new(&record.profile.name, kind, "Forget the cluster", move |_| {
        let (context, id) = (context.clone(), id.clone());
        async move { context.forget(&id).await }
    })
}

/// Forgets the cluster once all of `graph` is done. `summary` is the plan's line for that.
pub fn conclude(
    context: &Context,
    record: ClusterRecord,
    mut graph: Graph,
    summary: &str,
    left: Vec<Leftover>,
    lease: Lease,
) -> Planned {
    let (forget, all) = (forget_step(context, &record, "record").expect(Duration::from_millis(100)), graph.keys());
    graph.add(&record.profile.name, forget, all, when(true, Action::Remove, summary));
    let mut planned = Planned::new(record, OperationKind::Delete, graph);
    (planned.plan.left, planned.plan.warnings) = (left, lease.conflict().into_iter().collect());
    Planned { lease: Some(lease), ..planned }
}

/// For a cloud that could not be looked at.
pub fn offer_to_skip(error: Error) -> Error {
    let remedy = error.remedy.clone().unwrap_or_default();
    error.remedy(format!("{remedy} To leave all that is there, pass --skip-unreachable.").trim())
}
