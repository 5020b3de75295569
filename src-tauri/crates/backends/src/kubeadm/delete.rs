//! Resets the machines on which the ledger and the cluster's mark agree.

use std::time::{Duration, Instant};

use slipway_cluster::Api;
use slipway_engine::{Step, StepContext};
use slipway_model::*;
use slipway_ssh::Session;

use super::{
    access::Gateway,
    facts::Facts,
    layout::{EtcdPlace, Member, ROUTE_PROTOCOL},
    observe::{concurrently, look},
    script::Script,
};
use crate::{
    Context, Lease, Planned,
    graph::{Graph, when},
};

const BALANCERS_DEADLINE: Duration = Duration::from_secs(180);
const PODS_DEADLINE: Duration = Duration::from_secs(45);

pub const NODE_RESET: &str = "Reset the machine: its pods, images and emptyDir volumes are lost";
pub const NOT_OURS: &str = "Drop the machine from the record, untouched: it does not carry this cluster's mark";
pub const UNREACHABLE: &str = "Drop the machine from the record, untouched: it cannot be reached";

pub async fn reset(context: &Context, cluster_id: &str, member: &Member, step: &StepContext) -> Result<()> {
    reset_script(cluster_id).run_on(context, member, Some(step)).await.map(drop)
}

/// Each machine keeps a copy, for when Slipway cannot come back to it.
pub fn reset_script(cluster_id: &str) -> Script {
    let script = Script::new(include_str!("scripts/reset.sh")).before("begin reset");
    script.set("CLUSTER", cluster_id).set("ROUTE_PROTOCOL", ROUTE_PROTOCOL)
}

pub fn leftover(member: &Member) -> Leftover {
    let role = if member.is_node() { "node" } else { "etcd member" };
    let what =
        format!("The {role} {}, with its data. To clear it, run `sudo bash /etc/slipway/reset.sh` there.", member.node);
    Leftover { subject: member.address.clone(), what }
}

pub async fn plan(context: &Context, record: ClusterRecord, skip_unreachable: bool) -> Result<Planned> {
    let (name, members) = (record.profile.name.clone(), Member::recorded(context, &record)?);
    let looks = concurrently(members.iter().map(|member| look(context, &member.address, &member.ssh)).collect());
    let (looks, api) = tokio::join!(looks, async { Gateway::of(context, &record).await?.connect().await });
    let (mut graph, api) = (Graph::default(), api.ok());
    let clock_ahead = looks.iter().flatten().next().map_or(0, |(_, facts)| facts.clock_ahead);
    let lease = Lease::observe(context, &record, api.clone(), clock_ahead).await?;
    let mut wound_down = Vec::new();
    if let Some(api) = api
        && api.has_workloads().await.unwrap_or(true)
    {
        let step = Step::new(&name, "workloads", "Wind the workloads down", move |step| {
            wind_down(api.clone(), skip_unreachable, step)
        });
        let summary =
            "Delete the load-balancer Services and stop the workloads, so that what they hold outside is given back";
        wound_down.push(step.key().to_owned());
        graph.add(&name, step.expect(Duration::from_secs(10)), [], when(true, Action::Remove, summary));
    }
    let mut left =
        add_resets(&mut graph, context, &record, members.into_iter().zip(looks), wound_down, skip_unreachable)?;
    left.extend(record.profile.backups.iter().map(|backups| Leftover {
        subject: backups.folder().into(),
        what: "The scheduled backups in this folder of each control plane.".into(),
    }));
    let (owned, id) = (context.clone(), record.id.clone());
    let forget = Step::new(&name, "record", "Forget the cluster", move |_| {
        let (context, id) = (owned.clone(), id.clone());
        async move { context.forget(&id).await }
    });
    let resets: Vec<String> = graph.steps.iter().map(|step| step.key().into()).collect();
    let effects = when(true, Action::Remove, "Remove the cluster's record and credential from this computer");
    graph.add(&name, forget.expect(Duration::from_millis(100)), resets, effects);
    let mut planned = Planned::new(record, OperationKind::Delete, graph);
    (planned.plan.left, planned.plan.warnings) = (left, lease.conflict().into_iter().collect());
    Ok(Planned { lease: Some(lease), ..planned })
}

/// Services go first, while the controllers that remove their balancers still run.
async fn wind_down(api: Api, regardless: bool, step: StepContext) -> Result<()> {
    let why = match until_gone(&step, BALANCERS_DEADLINE, || api.delete_balanced_services()).await {
        Ok(staying) if staying.is_empty() => None,
        Ok(staying) => {
            Some(format!("The controllers of these Services have not removed their balancers: {}.", staying.join(", ")))
        }
        Err(error) => Some(format!("The load-balancer Services could not be deleted. {}", error.cause)),
    };
    if let Some(why) = why {
        step.log(&why);
        if !regardless {
            let remedy = "Mend that and resume; or delete with --skip-unreachable, and remove the balancers yourself.";
            return Err(Error::new(ErrorCode::Api, why).remedy(remedy));
        }
    }
    // Those of a dead node never go, a webhook may refuse, and the reset ends them all.
    if let Err(error) = until_gone(&step, PODS_DEADLINE, || api.delete_workloads()).await {
        step.log(&error.cause);
    }
    Ok(())
}

/// Returns what is still there at the deadline.
async fn until_gone<Fut>(step: &StepContext, patience: Duration, delete: impl Fn() -> Fut) -> Result<Vec<String>>
where
    Fut: Future<Output = Result<Vec<String>>>,
{
    let deadline = Instant::now() + patience;
    loop {
        let staying = delete().await?;
        if staying.is_empty() || Instant::now() > deadline {
            return Ok(staying);
        }
        step.waiting_for(&format!("{} to go ({} in all)", staying[0], staying.len()));
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
}

/// Adds the steps that reset these machines, and returns those that must be left as they are.
fn add_resets(
    graph: &mut Graph,
    context: &Context,
    record: &ClusterRecord,
    looks: impl Iterator<Item = (Member, Result<(Session, Facts)>)>,
    after: Vec<String>,
    skip_unreachable: bool,
) -> Result<Vec<Leftover>> {
    let (cluster_id, holds_data) = (&*record.id, EtcdPlace::of(&record.profile).role());
    let (mut left, mut problems) = (Vec::new(), Vec::new());
    for (member, look) in looks {
        let (reset, summary) = match look {
            Ok((_, facts)) if facts.cluster() == Some(cluster_id) => match member.role == holds_data {
                true => (true, "Reset the machine: every object of the cluster is lost with etcd's data"),
                false => (true, NODE_RESET),
            },
            Ok(_) => (false, NOT_OURS),
            Err(error) if skip_unreachable && error.code != ErrorCode::NeedsAnswer => {
                left.push(leftover(&member));
                (false, UNREACHABLE)
            }
            Err(error) if error.question.is_some() => {
                problems.push(error);
                continue;
            }
            Err(error) => {
                let remedy = format!(
                    "{} To leave it as it is, pass --skip-unreachable.",
                    error.remedy.as_deref().unwrap_or_default()
                );
                problems.push(error.remedy(remedy.trim()));
                continue;
            }
        };
        let lane = member.address.clone();
        graph.add(&lane, step(context, cluster_id, member, reset), after.clone(), when(true, Action::Remove, summary));
    }
    Error::all(problems).map(|()| left)
}

fn step(context: &Context, cluster_id: &str, member: Member, reset: bool) -> Step {
    let (context, id, lane) = (context.clone(), cluster_id.to_owned(), member.address.clone());
    let title = if reset { "Reset the machine" } else { "Drop the machine from the record" };
    let step = Step::new(&lane, "reset", title, move |step| {
        let (context, id, member) = (context.clone(), id.clone(), member.clone());
        async move {
            if reset {
                self::reset(&context, &id, &member, &step).await?;
            }
            member.strike_off(&context, &id)
        }
    });
    step.expect(Duration::from_secs(5))
}
