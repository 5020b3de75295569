//! Releases the lock that a killed Terraform left on its state.

use slipway_backends::{
    Context, Lease, Planned,
    graph::{Graph, when},
};
use slipway_model::*;

use crate::{
    access,
    job::{Job, Runner},
    terraform::Terraform,
};

pub async fn plan(context: &Context, record: ClusterRecord) -> Result<Planned> {
    let (job, _) = Job::recorded(context, &record).await?;
    let Some(lock) = job.store().lock().await? else {
        return Ok(Planned::new(record, OperationKind::Unlock, Graph::default()));
    };
    let summary = format!("Release the lock {}", lock.description());
    let mut graph = Graph::default();
    let step = job.step(job.name(), "unlock", "Release the state's lock", lock.id, unlock);
    graph.add(job.name(), step, [], when(true, Action::Remove, summary));
    // Another Slipway that is at work holds the cluster's Lease too, and so keeps its lock.
    let api = access::connect(context, &record).await?.ok();
    let lease = Lease::observe(context, &record, api, 0).await?;
    let mut planned = Planned::new(record, OperationKind::Unlock, graph);
    let cause = "If that run is still going, a second one can corrupt the state.";
    planned.plan.warnings.push(Error::new(ErrorCode::Busy, cause).remedy("Make sure that it has ended."));
    planned.lease = Some(lease);
    Ok(planned)
}

async fn unlock(runner: Runner, id: String) -> Result<()> {
    match runner.job.store().lock().await? {
        None => Ok(()),
        Some(lock) if lock.id == id => Terraform::bare(&runner).await?.unlock(&id).await,
        Some(lock) => {
            let cause = format!("The state now has another lock: {}.", lock.description());
            Err(Error::new(ErrorCode::PlanChanged, cause).remedy("Somebody is at work on it. Wait for them."))
        }
    }
}
