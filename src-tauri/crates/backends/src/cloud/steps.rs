//! The steps that make and remove things in a cloud.

use std::{collections::HashSet, sync::Arc, time::Duration};

use slipway_clouds::{Class, Line, Part};
use slipway_engine::StepContext;
use slipway_model::*;

use super::{
    books::{NOTE, PLACE, SERVER, Server, note},
    boot,
    estate::{Berth, Estate},
    roster::Fate,
    yard::Yard,
};
use crate::graph::{Graph, when};

/// The kind of the step that removes a machine. Approving it approves all that taking the machine out needs.
pub const TERMINATE: &str = "terminate";

/// Adds what is missing of a site. Returns what its machines wait for.
pub fn add_site(graph: &mut Graph, yard: &Arc<Yard>, after: Vec<String>) -> Vec<String> {
    let (mut shared, mut last) = (after.clone(), after);
    let (balancing, others): (Vec<_>, Vec<_>) =
        yard.cloud.site_parts(&yard.place.site).into_iter().partition(|part| part.kind.class == Class::Balancer);
    for part in others.into_iter().chain(balancing) {
        let Some(action) = yard.pending("", &part) else { continue };
        let (verb, noun) = (if action == Action::Add { "Make" } else { "Update" }, part.kind.noun);
        let summary = if action == Action::Add {
            format!("Make {}", part.summary)
        } else {
            format!("Update the {noun}, to be {}", part.summary)
        };
        let (is_shared, kind) = (part.kind.class != Class::Balancer, format!("cloud-{}", part.key));
        let step = yard.step(&yard.lane, &kind, format!("{verb} the {noun}"), move |yard, step| {
            make_part(yard, part.clone(), step)
        });
        let before = std::mem::replace(&mut last, vec![step.key().to_owned()]);
        if is_shared {
            shared.clone_from(&last);
        }
        graph.add(&yard.lane, step.expect(Duration::from_secs(5)), before, when(true, action, summary));
    }
    shared
}

async fn make_part(yard: Arc<Yard>, part: Part, step: StepContext) -> Result<()> {
    yard.context.learn_owner(&yard.context.account_by_id(&yard.place.account)?).await?;
    let key = if yard.has_key { Some(boot::cluster_key(&yard.context, yard.cluster_id()).await?) } else { None };
    let public_key = key.as_ref().map_or("", |key| &*key.public);
    let found = yard.works(&|what| step.waiting_for(what)).ensure(&part, None, public_key).await?;
    step.log(&format!("The {} {} is {}.", part.kind.noun, part.name, found.id));
    Ok(())
}

pub fn add_machine(graph: &mut Graph, Berth { yard, server, .. }: &Berth, after: Vec<String>) {
    let (machine, lane) = (server.machine.clone(), server.name());
    let mut parts = yard.cloud.machine_parts(&yard.place.site, &machine);
    parts.retain(|part| yard.pending(lane, part).is_some());
    let place = machine.zone.as_ref().unwrap_or(&yard.place.site.region);
    let disk = machine.size.disk_gib.unwrap_or(machine.disk_gib);
    let summary = match server.booted {
        true => format!("Make {} again", parts.iter().map(|part| &*part.summary).collect::<Vec<_>>().join(" and ")),
        false => format!(
            "Make a {} machine in {place}, with {} and a disk of {disk} GiB",
            machine.size.id, machine.image.title
        ),
    };
    let (needed, order) = (!parts.is_empty(), Arc::new((machine, parts)));
    let step = yard.step(lane, "cloud-machine", "Make the machine", move |yard, step| {
        let order = order.clone();
        async move {
            let (key, (machine, parts)) = (boot::cluster_key(&yard.context, yard.cluster_id()).await?, &*order);
            let script = boot::first_boot(&key, &machine.name)?;
            for part in parts {
                let found = yard
                    .works(&|what| step.waiting_for(what))
                    .ensure(part, Some((machine, &script)), &key.public)
                    .await?;
                step.log(&format!("The {} is {}.", part.kind.noun, found.id));
            }
            Ok(())
        }
    });
    let made = step.key().to_owned();
    graph.add(lane, step.expect(Duration::from_secs(30)), after, when(needed, Action::Add, summary));

    let name = lane.to_owned();
    let step = yard.step(lane, "boot", "Wait for the first boot", move |yard, step| {
        let name = name.clone();
        async move { boot::log_in(&yard, &name, &step).await }
    });
    let summary = "Log in with the cluster's key, and have the machine make a host key of its own";
    graph.add(lane, step.expect(Duration::from_secs(40)), [made], when(!server.booted, Action::Add, summary));
}

/// Points each balancer at the control planes that are not leaving now. Returns the steps' keys.
pub fn add_aims(graph: &mut Graph, estate: &Estate, after: Vec<String>) -> Vec<String> {
    let mut keys = Vec::new();
    for yard in estate.yards.iter().filter(|yard| yard.place.site.balancer) {
        let is_target = |berth: &&Berth| {
            berth.server.machine.is_control_plane()
                && berth.fate != Fate::Leaves
                && berth.server.place == yard.place.key()
        };
        let names: Vec<_> = estate.berths.iter().filter(is_target).map(|berth| berth.name().to_owned()).collect();
        let is_remade = yard
            .cloud
            .site_parts(&yard.place.site)
            .iter()
            .any(|part| part.kind.class == Class::Balancer && yard.pending("", part) == Some(Action::Add));
        let needed = is_remade || estate.notes.get(&aim_note(yard)) != Some(&names.join(", "));
        let summary = format!("Point the balancer at {}", names.join(", "));
        let step = yard.step(&yard.lane, "cloud-aim", "Point the balancer at the control planes", move |yard, step| {
            aim(yard, names.clone(), step)
        });
        keys.push(step.key().to_owned());
        graph.add(
            &yard.lane,
            step.expect(Duration::from_secs(5)),
            after.clone(),
            when(needed, Action::Change, summary),
        );
    }
    keys
}

fn aim_note(yard: &Yard) -> String {
    format!("{}/aim", yard.place.key())
}

async fn aim(yard: Arc<Yard>, names: Vec<String>, step: StepContext) -> Result<()> {
    let machines: Vec<_> = names.iter().map(|name| yard.ledger.made(name)).collect();
    yard.cloud.aim(&yard.place.site, &yard.ledger.made(""), &machines, &|what| step.waiting_for(what)).await?;
    yard.context.store.record_resource(yard.cluster_id(), &note(aim_note(&yard), &names.join(", ")))
}

pub fn termination_summary(yard: &Yard, server: &Server) -> String {
    match yard.instance(server.name()) {
        Some(line) if !yard.is_gone(&line) => {
            let id = yard.seen(&line).map(|found| format!(" {}", found.id.rsplit('/').next().unwrap_or_default()));
            format!(
                "Delete the {} machine{}, with its disk and address",
                server.machine.size.id,
                id.filter(|id| id.trim() != server.name()).unwrap_or_default()
            )
        }
        _ => "Drop the machine, which the cloud does not have, and delete whatever is left of it".into(),
    }
}

/// Returns its key.
pub fn add_termination(graph: &mut Graph, yard: &Arc<Yard>, server: &Server, after: Vec<String>) -> String {
    let name = server.name().to_owned();
    let step = yard.step(server.name(), TERMINATE, "Delete the machine", move |yard, step| {
        let name = name.clone();
        async move {
            yard.undo(yard.ledger.lines_of(&name), &step).await?;
            yard.context.store.forget_host_key(&name)?;
            yard.context.store.remove_resource(yard.cluster_id(), SERVER, &name)
        }
    });
    let key = step.key().to_owned();
    graph.add(
        server.name(),
        step.expect(Duration::from_secs(30)),
        after,
        when(true, Action::Remove, termination_summary(yard, server)),
    );
    key
}

/// The site's own lines that it no longer needs: with `all`, every one.
pub fn needless(yard: &Yard, all: bool) -> Vec<Line> {
    let wanted: HashSet<_> =
        yard.cloud.site_parts(&yard.place.site).into_iter().filter(|_| !all).map(|part| part.key).collect();
    let mut lines = yard.ledger.lines_of("");
    lines.retain(|line| !wanted.contains(&line.key));
    yard.works(&|_| {}).in_order_of_removal(lines)
}

/// One after the other. Returns what follows them waits for.
pub fn add_removals(
    graph: &mut Graph,
    yard: &Arc<Yard>,
    lines: Vec<Line>,
    mut after: Vec<String>,
) -> Result<Vec<String>> {
    for line in lines {
        let kind = yard.kind(&line.kind)?;
        let summary = format!("Delete the {} {}", kind.noun, line.name);
        let (key, title) = (format!("cloud-remove-{}", line.key), format!("Delete the {}", kind.noun));
        let step = yard.step(&yard.lane, &key, title, move |yard, step| {
            let line = line.clone();
            async move {
                if kind.class == Class::Balancer {
                    yard.context.store.remove_resource(yard.cluster_id(), NOTE, &aim_note(&yard))?;
                }
                yard.undo(vec![line], &step).await
            }
        });
        let before = std::mem::replace(&mut after, vec![step.key().to_owned()]);
        graph.add(&yard.lane, step.expect(Duration::from_secs(5)), before, when(true, Action::Remove, summary));
    }
    Ok(after)
}

pub fn add_abandonment(graph: &mut Graph, yard: &Arc<Yard>, after: Vec<String>) -> Result<()> {
    let after = add_removals(graph, yard, needless(yard, true), after)?;
    let step = yard.step(&yard.lane, "cloud-leave", "Leave the region", async |yard: Arc<Yard>, _| {
        let key = boot::first_key_secret(yard.cluster_id(), &yard.place.key());
        yard.context.with_secrets(move |secrets| secrets.remove(&key)).await?;
        yard.context.store.remove_resource(yard.cluster_id(), PLACE, &yard.place.key())
    });
    graph.add(&yard.lane, step, after, when(true, Action::Change, "Drop the region from the record"));
    Ok(())
}
