//! Resets the machines on which the ledger and the cluster's mark agree.

use std::{collections::HashSet, time::Duration};

use slipway_engine::{Step, StepContext};
use slipway_model::*;
use slipway_ssh::Session;

use super::{
    access::Gateway,
    facts::Facts,
    layout::{EtcdPlace, Member, ROUTE_PROTOCOL},
    observe::{concurrently, look},
    script::Script,
    wind_down,
};
use crate::{
    Context, Lease, Planned,
    deletion::conclude,
    graph::{Graph, when},
};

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

/// A deletion that is being planned.
pub struct Teardown {
    record: ClusterRecord,
    lease: Lease,
    pub graph: Graph,
    pub left: Vec<Leftover>,
    /// What must be done before any machine goes.
    pub wound_down: Vec<String>,
}

impl Teardown {
    /// The machines in `on_clouds` are not reset, since they will be deleted.
    pub async fn begin(
        context: &Context,
        record: ClusterRecord,
        deletion: Deletion,
        on_clouds: &HashSet<&str>,
    ) -> Result<Self> {
        let mut members = Member::recorded(context, &record)?;
        members.retain(|member| !on_clouds.contains(&*member.address));
        let looks = concurrently(members.iter().map(|member| look(context, &member.address, &member.ssh)).collect());
        let (looks, api) = tokio::join!(looks, async { Gateway::of(context, &record).await?.connect().await });
        let (mut graph, api) = (Graph::default(), api.ok());
        let clock_ahead = looks.iter().flatten().next().map_or(0, |(_, facts)| facts.clock_ahead);
        let lease = Lease::observe(context, &record, api.clone(), clock_ahead).await?;
        let volumes = match api {
            Some(api) => wind_down::add_steps(&mut graph, &record.profile.name, api, deletion).await,
            None => Vec::new(),
        };
        let (wound_down, looks) = (graph.keys(), members.into_iter().zip(looks));
        let mut left = add_resets(&mut graph, context, &record, looks, wound_down.clone(), deletion.skip_unreachable)?;
        let keeps_backups = record.profile.hosts().any(|(pool, _)| pool.role == Role::ControlPlane);
        left.extend(record.profile.backups.iter().filter(|_| keeps_backups).map(|backups| Leftover {
            subject: backups.folder().into(),
            what: "The scheduled backups in this folder of each control plane.".into(),
        }));
        left.extend(volumes);
        Ok(Self { record, lease, graph, left, wound_down })
    }

    pub fn finish(self, context: &Context) -> Planned {
        let Self { record, lease, graph, left, .. } = self;
        conclude(context, record, graph, "Remove the cluster's record and credential from this computer", left, lease)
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
