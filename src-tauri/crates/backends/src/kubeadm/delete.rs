//! Resets the machines on which the ledger and the cluster's mark agree.

use std::time::Duration;

use slipway_engine::{Step, StepContext};
use slipway_model::*;

use super::{
    layout::{Member, ROUTE_PROTOCOL},
    observe::{concurrently, look},
    script::Script,
};
use crate::{
    Context, Planned,
    graph::{Graph, when},
};

pub const WORKER_RESET: &str = "Reset the worker: its pods, images and emptyDir volumes are lost";
pub const NOT_OURS: &str = "Drop the machine from the record, untouched: it does not carry this cluster's mark";
pub const UNREACHABLE: &str = "Drop the machine from the record, untouched: it cannot be reached";

pub async fn reset(context: &Context, cluster_id: &str, member: &Member, step: &StepContext) -> Result<()> {
    let session = context.ssh.session(&member.address, &member.ssh).await?;
    reset_script(cluster_id).run(&session, &member.address, Some(step)).await.map(drop)
}

/// Each machine keeps a copy, for when Slipway cannot come back to it.
pub fn reset_script(cluster_id: &str) -> Script {
    let script = Script::new(include_str!("scripts/reset.sh")).before("begin reset");
    script.set("CLUSTER", cluster_id).set("ROUTE_PROTOCOL", ROUTE_PROTOCOL)
}

pub fn leftover(member: &Member) -> Leftover {
    let what =
        format!("The node {}, with its data. To clear it, run `sudo bash /etc/slipway/reset.sh` there.", member.node);
    Leftover { subject: member.address.clone(), what }
}

pub async fn plan(context: &Context, record: ClusterRecord, skip_unreachable: bool) -> Result<Planned> {
    let members = Member::recorded(context, &record)?;
    let (mut graph, left) = resets(context, &record.id, members, skip_unreachable).await?;
    let name = record.profile.name.clone();
    let (owned, id) = (context.clone(), record.id.clone());
    let forget = Step::new(&name, "record", "Forget the cluster", move |_| {
        let (context, id) = (owned.clone(), id.clone());
        async move { context.forget(&id).await }
    });
    let resets: Vec<String> = graph.steps.iter().map(|step| step.key().into()).collect();
    let effects = when(true, Action::Remove, "Remove the cluster's record and credential from this computer");
    graph.add(&name, forget.expect(Duration::from_millis(100)), resets, effects);
    let plan = Plan {
        cluster: name,
        kind: OperationKind::Delete,
        changes: graph.changes,
        choices: vec![],
        warnings: vec![],
        left,
    };
    Ok(Planned { record, plan, steps: graph.steps })
}

/// The steps that reset these machines, and those that must be left as they are.
async fn resets(
    context: &Context,
    cluster_id: &str,
    members: Vec<Member>,
    skip_unreachable: bool,
) -> Result<(Graph, Vec<Leftover>)> {
    let looks = concurrently(members.iter().map(|member| look(context, &member.address, &member.ssh)).collect()).await;
    let (mut graph, mut left, mut problems) = (Graph::default(), Vec::new(), Vec::new());
    for (member, look) in members.into_iter().zip(looks) {
        let (reset, summary) = match look {
            Ok((_, facts)) if facts.cluster() == Some(cluster_id) => match member.role {
                Role::ControlPlane => {
                    (true, "Reset the control plane: every object of the cluster is lost with etcd's data")
                }
                Role::Worker => (true, WORKER_RESET),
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
        graph.add(&lane, step(context, cluster_id, member, reset), [], when(true, Action::Remove, summary));
    }
    Error::all(problems).map(|()| (graph, left))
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
