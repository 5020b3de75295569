//! What the first plan shows of the stages that can be planned only later.

use std::collections::HashSet;

use slipway_engine::Step;
use slipway_model::*;

use super::{
    controller,
    estate::{Berth, Estate},
    hosts,
    roster::Fate,
    steps::{self, TERMINATE},
};
use crate::{Context, Lease, Planned, addons, choice, graph::Graph, kubeadm};

/// Adds to the plan what the machines that exist already show, so that a refusal comes before anything is paid for.
pub async fn preview(context: &Context, estate: &Estate, planned: &mut Planned, exists: bool) -> Result<()> {
    let (expanded, plan) = (hosts::expanded(&planned.record, estate)?, &mut planned.plan);
    let mut lease = None;
    if !exists {
        kubeadm::check_hosts(context, &planned.record).await?;
        plan.choices.extend(planned.record.kubernetes.iter().map(|version| choice("Kubernetes", version)));
        if planned.record.profile.backups.is_some() {
            let (source, _) = context.passphrases.choose(&planned.record.profile.name)?;
            plan.choices.push(choice("Backups' passphrase", source));
        }
    } else if expanded.profile.count(Role::ControlPlane) == 0 {
        let remedy = "Let the new machines be made. The operation then stops, and a backup can be restored onto them.";
        plan.warnings.push(Error::new(ErrorCode::Preflight, "No control plane of the cluster is left.").remedy(remedy));
    } else {
        let is_opening = plan.changes.iter().any(|change| {
            change.action == Action::Change && change.step.contains("/cloud-") && !change.step.ends_with("/cloud-aim")
        });
        let is_shut_out = |part: &Error| match part.code {
            ErrorCode::Preflight => part.transient,
            code => matches!(code, ErrorCode::Unreachable | ErrorCode::Timeout),
        };
        match kubeadm::plan(context, expanded).await {
            Ok(mut later) => {
                later.plan.warnings.retain(|warning| warning.subject.as_deref() != Some("pools"));
                plan.changes.extend(later.plan.changes);
                (plan.choices, plan.warnings, lease) = (later.plan.choices, later.plan.warnings, later.lease);
            }
            // This computer may have moved, or a machine be new, and be let in only by the new ranges.
            Err(error) if is_opening && error.parts().iter().all(is_shut_out) => {
                let cause = "Some machines do not answer, so only the changes in the cloud can be shown.";
                plan.warnings.push(
                    Error::new(ErrorCode::Unreachable, cause).remedy("The profile's other edits follow once they do."),
                );
            }
            Err(error) => return Err(error),
        }
    }
    let (mut later, api) = (Graph::default(), lease.as_ref().and_then(Lease::api));
    plan.warnings.extend(addons::add_steps(context, &mut later, &planned.record, api.as_ref()).await?);
    plan.changes.extend(later.changes);
    planned.lease = Some(match lease {
        Some(lease) => lease,
        None => Lease::observe(context, &planned.record, None, 0).await?,
    });
    Ok(())
}

/// The lines for what later stages do.
pub fn foretell(plan: &mut Plan, estate: &Estate) {
    let shown: HashSet<_> = plan.changes.iter().map(|change| change.step.clone()).collect();
    let mut say = |subject: &str, kind: &str, action, summary: String| {
        let step = Step::key_of(subject, kind);
        if !shown.contains(&step) {
            plan.changes.push(Change { action, subject: subject.into(), step, summary });
        }
    };
    for berth @ Berth { yard, server, state, fate } in &estate.berths {
        let deletion = || steps::termination_summary(yard, server);
        match fate {
            Fate::Stays if !state.claimed && !shown.contains(&Step::key_of(berth.name(), "claim")) => {
                let summary = match server.machine.role {
                    Role::ControlPlane => "Install containerd and Kubernetes, and make it a control plane",
                    Role::Worker => "Install containerd and Kubernetes, and join it as a worker",
                    Role::Etcd => "Install etcd, and make it a member",
                };
                say(berth.name(), "join", Action::Add, summary.into());
            }
            Fate::Stays => {}
            Fate::Leaves => say(berth.name(), TERMINATE, Action::Remove, deletion()),
            Fate::LeavesLater => {
                say(berth.name(), "successor", Action::Add, "In its turn, have a new machine join in its place".into());
                say(berth.name(), "retire", Action::Change, "Then drain it, and take it out of the cluster".into());
                say(berth.name(), TERMINATE, Action::Remove, deletion());
            }
        }
    }
    let addresses_change = estate.berths.iter().any(|berth| berth.is_unfinished() || berth.fate != Fate::Stays);
    for yard in estate.yards.iter().filter(|_| estate.network.over_internet && addresses_change) {
        let summary = "Admit the public addresses of the cluster's machines, as they then are, to its firewall";
        say(&yard.lane, "mesh", Action::Change, summary.into());
    }
    let sites = estate.yards.iter().map(|yard| (yard, false)).chain(estate.abandoned.iter().map(|yard| (yard, true)));
    for (yard, all) in sites {
        for line in steps::needless(yard, all) {
            let noun = yard.kind(&line.kind).map_or("resource", |kind| kind.noun);
            say(
                &yard.lane,
                &format!("cloud-remove-{}", line.key),
                Action::Remove,
                format!("Delete the {noun} {}", line.name),
            );
        }
    }
    if let Some(summary) = controller::pending(estate, None) {
        say(&plan.cluster.clone(), controller::STEP, Action::Add, summary);
    }
}
