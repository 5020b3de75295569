//! The steps that plans share.

use std::{sync::Arc, time::Duration};

use slipway_backends::{cloud::Yard, graph::Effects};
use slipway_clouds::aws::api::Query;
use slipway_cluster::{Api, LiveNode};
use slipway_engine::Step;
use slipway_model::*;
use tokio::time::{Instant, sleep};

use crate::{
    choose::layout,
    ground::BUCKET,
    job::{Job, Runner},
    kops::Kops,
    layout::lane,
    scaling,
    spec::{self, GROUP_LABEL},
    terraform::Terraform,
};

pub const MINUTE: Duration = Duration::from_secs(60);
pub const TERRAFORM_DEADLINE: Duration = Duration::from_secs(60 * 60);
pub const VALIDATION_DEADLINE: Duration = Duration::from_secs(25 * 60);
const VALIDATE_AGAIN: Duration = Duration::from_secs(10);
const ASK_AGAIN: Duration = Duration::from_secs(2);
const DETACHED: &str = "kops.k8s.io/detached-from-asg";

/// One run of Terraform.
#[derive(Clone)]
pub struct Apply {
    pub yard: Arc<Yard>,
    /// Empty: all.
    pub targets: Vec<String>,
    /// The addresses that it may destroy.
    pub approved: Vec<String>,
}

/// The first time, kOps checks the whole cluster before the store gets it. If it refuses, the VPC is given back.
pub async fn register(runner: Runner, yard: Arc<Yard>) -> Result<()> {
    let (job, layout) = (&runner.job, layout(&runner.job, &yard, false)?);
    let is_first = job.store().registered(&job.record.id).await?.is_none();
    let mut registered = if is_first { Kops::render(&runner, &layout, false).await.map(drop) } else { Ok(()) };
    if registered.is_ok() {
        let objects = spec::objects(&layout, &job.resolved.store.url());
        registered = Kops::new(&runner)?.replace(&objects).await;
    }
    let Err(error) = registered else { return Ok(()) };
    let is_unused = is_first && yard.place.site.existing.is_none() && !job.store().has_state().await?;
    if error.code != ErrorCode::Command || !is_unused {
        return Err(error);
    }
    let cause = match release_network(&runner, &yard).await {
        Ok(()) => format!("{} The VPC was released, and resuming makes another.", error.cause),
        Err(kept) => format!("{} The VPC could not be released: {}", error.cause, kept.cause),
    };
    Err(Error { cause, ..error })
}

async fn release_network(runner: &Runner, yard: &Yard) -> Result<()> {
    let progress = |what: &str| runner.waiting_for(what);
    let (works, mut lines) = (yard.works(&progress), yard.ledger.lines());
    lines.retain(|line| line.kind != BUCKET.id);
    for line in works.in_order_of_removal(lines) {
        works.undo(&line).await?;
        runner.log(&format!("The {} {} is gone.", yard.kind(&line.kind)?.noun, line.name));
    }
    Ok(())
}

pub async fn apply(runner: Runner, Apply { yard, targets, approved }: Apply) -> Result<()> {
    let layout = layout(&runner.job, &yard, false)?;
    if !layout.has_network() {
        return Err(Error::internal("The VPC has not been made."));
    }
    Terraform::rendered(&runner, &layout).await?.apply(&targets, &approved).await
}

/// kOps gives each machine a drain and a validation of a quarter of an hour.
pub fn roll_step<Input, Fut>(
    job: &Arc<Job>,
    group: &str,
    machines: u32,
    input: Input,
    work: impl Fn(Runner, Input) -> Fut + Send + Sync + 'static,
) -> Step
where
    Input: Clone + Send + Sync + 'static,
    Fut: Future<Output = Result<()>> + Send + 'static,
{
    let each = job.record.profile.drain.clone().unwrap_or_default().timeout() + 20 * MINUTE;
    let step = job.step(&lane(group), "roll", "Replace the machines", input, work);
    step.deadline(each * (machines + 1)).expect(5 * MINUTE * machines.max(1))
}

/// `has_run` is false for a cluster whose API has never answered, which can be neither drained nor validated.
pub async fn roll(runner: Runner, (group, has_run): (String, bool)) -> Result<()> {
    Kops::new(&runner)?.roll(&group, has_run).await
}

pub async fn drain(runner: Runner, group: String) -> Result<()> {
    let (job, settings) = (&runner.job, runner.job.record.profile.drain.clone().unwrap_or_default());
    let api = job.context.connect(&job.record).await?;
    let nodes = nodes_of(&api, &group).await?;
    for node in &nodes {
        api.cordon(node).await?;
    }
    for node in &nodes {
        let deadline = Instant::now() + settings.timeout();
        loop {
            let staying = api.evict_pods(node, settings.force == Some(true)).await?;
            let Some(first) = staying.first() else { break };
            if Instant::now() > deadline {
                return Err(Error::new(
                    ErrorCode::Timeout,
                    format!("These pods have not left: {}.", staying.join(", ")),
                )
                .about(node)
                .remedy("Mend that and resume, or set `drain.timeout` or `drain.force`."));
            }
            runner.waiting_for(&format!("{first} to leave {node}"));
            sleep(ASK_AGAIN).await;
        }
    }
    Ok(())
}

pub async fn unregister_group(runner: Runner, group: String) -> Result<()> {
    let job = &runner.job;
    terminate_detached(&runner, Some(&group)).await?;
    if job.store().registered(&job.record.id).await?.is_some_and(|registered| registered.groups.contains_key(&group)) {
        Kops::new(&runner)?.delete_group(&group).await?;
    }
    scaling::forget(job, &group)
}

/// A rolling update takes machines out of their scaling group before it replaces them, and leaves them running if it
/// stops. Terraform does not know them, and kOps finds them only through that group. `None` is for all groups.
pub async fn terminate_detached(runner: &Runner, group: Option<&str>) -> Result<()> {
    let job = &runner.job;
    let mut query = Query::ec2("DescribeInstances")
        .filter("tag:KubernetesCluster", [job.resolved.name.as_str()])
        .filter("tag-key", [DETACHED])
        .filter("instance-state-name", ["pending", "running", "stopping", "stopped"]);
    if let Some(group) = group {
        query = query.filter(&format!("tag:{GROUP_LABEL}"), [group]);
    }
    let reservations = job.ec2.at(&job.region).list("list instances", query, "reservationSet").await?;
    for reservation in &reservations {
        let ids: Vec<_> = reservation.items("instancesSet").filter_map(|each| each.text("instanceId")).collect();
        for id in ids {
            let query = Query::ec2("TerminateInstances").set("InstanceId.1", id);
            job.ec2.at(&job.region).delete("terminate the instance", query).await?;
            runner.log(&format!("Terminated {id}, which a rolling update had left behind."));
        }
    }
    Ok(())
}

pub fn validation(job: &Arc<Job>) -> (Step, Effects) {
    let step = job.step(job.name(), "ready", "Validate the cluster", None, validate);
    let summary = "Wait until kOps finds every machine Ready, and the system's pods running";
    (step.deadline(VALIDATION_DEADLINE).expect(3 * MINUTE), vec![(Action::Wait, summary.into())])
}

/// With `groups`, only those.
pub async fn validate(runner: Runner, groups: Option<Vec<String>>) -> Result<()> {
    let kops = Kops::new(&runner)?;
    let what = groups.as_ref().map_or("the cluster".to_owned(), |groups| groups.join(", "));
    while let Some(why) = kops.why_not_valid(groups.as_deref()).await? {
        runner.waiting_for(&format!("{what} to be valid: {why}"));
        sleep(VALIDATE_AGAIN).await;
    }
    runner.log(&format!("kOps finds {what} valid."));
    Ok(())
}

pub async fn await_dns(runner: Runner, (): ()) -> Result<()> {
    let api = runner.job.context.connect(&runner.job.record).await?;
    while let Some(why) = api.why_no_dns().await? {
        runner.waiting_for(&format!("cluster DNS: {why}"));
        sleep(ASK_AGAIN).await;
    }
    Ok(())
}

pub fn group_of(live: &LiveNode) -> Option<&str> {
    live.node.labels.get(GROUP_LABEL).map(String::as_str)
}

pub async fn nodes_of(api: &Api, group: &str) -> Result<Vec<String>> {
    let nodes = api.nodes().await?;
    Ok(nodes.into_iter().filter(|live| group_of(live) == Some(group)).map(|live| live.node.name).collect())
}
