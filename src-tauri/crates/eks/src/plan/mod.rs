//! The steps from what EKS has to what the profile says. Creating, scaling, upgrading and rotating are all this plan.

mod access;
mod addons;
mod control_plane;
mod nodes;
mod pools;
mod remarks;
mod storage;

use std::sync::Arc;

use serde_json::json;
use slipway_backends::{
    ApiEndpoint, Context, Lease, Planned,
    cloud::{self, SingleSite},
    graph::Graph,
    refusal,
};
use slipway_cluster::Api;
use slipway_model::*;

use crate::{
    api::{Client, live},
    choose::Resolved,
    network, price, releases,
    survey::{Job, Seen},
};

/// What the parts of a plan go by.
struct Situation {
    job: Arc<Job>,
    seen: Seen,
    resolved: Resolved,
    /// `None` if there is no API yet, or it does not answer.
    api: Option<Api>,
}

/// `batch` is how many nodes are drained at once, instead of the profile's number.
pub async fn apply(context: &Context, record: ClusterRecord, batch: Option<u16>) -> Result<Planned> {
    let now = observe(context, record).await?;
    let (job, mut graph) = (&now.job, Graph::default());
    let groups = pools::wanted(&now)?;

    let shared = cloud::add_site(&mut graph, &job.yard, Vec::new());
    let usable = control_plane::add_steps(&mut graph, &now, shared)?;
    let mut warnings = access::add_step(&mut graph, &now, usable.clone()).await?;
    let managed = addons::observe(&now).await?;
    let prepared = addons::add_steps(&mut graph, &now, &managed, true, usable);
    let nodes = pools::add_steps(&mut graph, &now, &groups, prepared).await?;
    let served = addons::add_steps(&mut graph, &now, &managed, false, nodes.clone());
    let retired = pools::add_retirements(&mut graph, &now, &groups, nodes, batch);
    storage::add_steps(&mut graph, &now, served.clone()).await?;
    nodes::add_dns(&mut graph, &now, [served, retired].concat()).await?;

    let record = job.record.clone();
    let kind = if job.had_cluster() { OperationKind::Update } else { OperationKind::Create };
    let lease = Lease::observe(context, &record, now.api.clone(), 0).await?;
    let estimate = price::estimate(context, &record.profile, record.kubernetes.as_deref()).await?;
    let estimate = if job.site().is_private { price::behind_nat(estimate) } else { estimate };
    warnings.extend(remarks::warnings(&now).into_iter().chain(lease.conflict()));
    let mut planned = Planned::new(record, kind, graph);
    planned.plan.choices = remarks::choices(&now);
    (planned.plan.warnings, planned.plan.estimate) = (warnings, Some(estimate));
    planned.resources = [vec![job.yard.place.resource()], pools::reached_otherwise(&now, &groups)].concat();
    slipway_backends::addons::extend(context, Planned { lease: Some(lease), ..planned }).await
}

async fn observe(context: &Context, mut record: ClusterRecord) -> Result<Situation> {
    let mut site = SingleSite::choose(context, &record).await?;
    let client = Client::of(context, &site.account, &site.place.site.region).await?;
    let seen = Seen::read(&client, &site).await?;
    if seen.cluster.is_none() {
        network::check(&client, &site.place.site).await?;
    }
    let running = seen.cluster.as_ref().map(|cluster| live::minor(&cluster.version)).transpose()?;
    let minor = releases::choose(&client, &record, running).await?;

    let mut resolved = Resolved::of(&record)?;
    resolved.place(context, &client, &record.profile, &mut site).await?;
    addons::choose_versions(&client, &record.profile, minor, &mut resolved).await?;
    (record.kubernetes, record.resolved) = (Some(format!("1.{minor}")), json!(resolved));

    let job = Job::new(context, client, record, site).await?;
    seen.ensure_not_lost(&job)?;
    let endpoint = seen.cluster.as_ref().and_then(|cluster| job.endpoint(cluster));
    let is_known = endpoint.is_some() && endpoint == ApiEndpoint::of(context, &job.record.id)?;
    // This very plan may be what lets this computer in again.
    let api = if is_known { job.connect().await.ok() } else { None };
    Ok(Situation { job, seen, resolved, api })
}

/// Gives the pools a new generation, and so new groups. The record keeps that, so a rotation that `continues` is an
/// ordinary plan.
pub async fn rotate(
    context: &Context,
    mut record: ClusterRecord,
    only: &[String],
    batch: Option<u16>,
    continues: bool,
) -> Result<Planned> {
    let pools: Vec<String> = record.profile.pools.iter().map(|pool| pool.name.clone()).collect();
    if let Some(word) = only.iter().find(|word| !pools.contains(word)) {
        return Err(no_pool(context, &record, word, &pools).await);
    }
    if !context.has_api(&record.id).await? {
        return Err(slipway_backends::no_api_yet(&record));
    }
    // An apply may have finished the rotation that stopped, and then this is another.
    let latest = context.store.latest_operation(&record.id)?;
    if !continues || latest.is_some_and(|latest| latest.state == OperationState::Succeeded) {
        let mut resolved = Resolved::of(&record)?;
        for pool in pools.iter().filter(|pool| only.is_empty() || only.contains(pool)) {
            *resolved.generations.entry(pool.clone()).or_default() += 1;
        }
        record.resolved = json!(resolved);
    }
    let mut planned = apply(context, record, batch).await?;
    planned.plan.kind = OperationKind::Rotate;
    Ok(Planned { progress: json!({"pools": only}), ..planned })
}

async fn no_pool(context: &Context, record: &ClusterRecord, word: &str, pools: &[String]) -> Error {
    if let Ok(api) = context.connect(record).await
        && let Ok(Some(_)) = api.node(word).await
    {
        return refusal(record, Ability::ReplaceNode);
    }
    Error::bad_input(format!("The cluster has no pool `{word}`.")).remedy(format!("It has {}.", pools.join(", ")))
}
