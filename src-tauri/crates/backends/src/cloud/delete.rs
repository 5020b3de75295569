//! Removes what the ledger and the cluster's mark agree on, and what the cluster's own controllers made. Then it lists
//! by the mark, to prove that nothing else is left.

use std::{collections::HashSet, sync::Arc};

use futures::future::join_all;
use slipway_clouds::{Class, Found, Line, converge};
use slipway_engine::{Step, StepContext};
use slipway_model::*;

use super::{
    books::{Books, Server},
    steps,
    yard::Yard,
};
use crate::{
    Context, Planned,
    deletion::offer_to_skip,
    graph::{Graph, when},
    kubeadm::delete::Teardown,
};

const PROVE: &str = "cloud-prove";

pub async fn plan(context: &Context, record: ClusterRecord, deletion: Deletion) -> Result<Planned> {
    let mut books = Books::read(context, &record.id)?;
    let on_clouds: HashSet<_> = books.servers.iter().map(Server::name).collect();
    let lines: Vec<_> = books.places.iter().map(|place| books.lines.remove(&place.key()).unwrap_or_default()).collect();
    let yards = books
        .places
        .iter()
        .zip(&lines)
        .map(|(place, lines)| Yard::observe(context, place.clone(), lines.clone(), false));
    let (teardown, yards) = tokio::join!(Teardown::begin(context, record, deletion, &on_clouds), join_all(yards));
    let mut teardown = teardown?;
    for ((place, lines), yard) in books.places.iter().zip(lines).zip(yards) {
        match yard {
            Ok(yard) => {
                let servers: Vec<_> = books.servers.iter().filter(|server| server.place == place.key()).collect();
                let (lines, after) = (steps::needless(&yard, true), teardown.wound_down.clone());
                add_site(&mut teardown.graph, &mut teardown.left, &yard, &servers, lines, after, deletion)?;
            }
            Err(error) if deletion.skip_unreachable && error.question.is_none() => {
                teardown.left.extend(lines.iter().map(|line| recorded(&place.site.region, line)));
            }
            Err(error) if error.question.is_some() => return Err(error),
            Err(error) => return Err(offer_to_skip(error)),
        }
    }
    Ok(teardown.finish(context))
}

/// For a site without machines of Slipway's own. `lines` are those still to remove once `after` is done, in that order.
pub fn add_site_deletion(
    graph: &mut Graph,
    left: &mut Vec<Leftover>,
    yard: &Arc<Yard>,
    lines: Vec<Line>,
    after: Vec<String>,
    deletion: Deletion,
) -> Result<()> {
    add_site(graph, left, yard, &[], lines, after, deletion)
}

fn add_site(
    graph: &mut Graph,
    left: &mut Vec<Leftover>,
    yard: &Arc<Yard>,
    servers: &[&Server],
    shared: Vec<Line>,
    after: Vec<String>,
    deletion: Deletion,
) -> Result<()> {
    let kinds = yard.cloud.kinds();
    let rank = |id: &str| kinds.iter().position(|kind| kind.id == id);
    let machines = kinds.iter().position(|kind| kind.class == Class::Machine);
    let lines = yard.ledger.lines();
    let (mut going, mut staying) = (Vec::new(), HashSet::new());
    for found in yard.unrecorded.iter().filter(|found| !found.goes_with_owner) {
        let kind = yard.kind(&found.kind)?;
        let is_kept = match found.by_cluster {
            // With --delete-volumes, only those that the cluster retains are among what is left.
            true if kind.class == Class::Disk => !deletion.delete_volumes || left.iter().any(|left| names(left, found)),
            true => false,
            false => !lines.iter().any(|line| line.is(found)),
        };
        if !is_kept {
            going.push(found.clone());
            continue;
        }
        left.retain(|left| !names(left, found));
        left.push(yard.leftover(found)?);
        staying.insert(found.id.clone());
    }
    going.sort_by_key(|found| {
        (!yard.kind(&found.kind).is_ok_and(|kind| kind.class == Class::Balancer), std::cmp::Reverse(rank(&found.kind)))
    });

    // Balancers stand on machines, and machines on the rest.
    let is_early = |found: &Found| {
        rank(&found.kind) > machines && !yard.kind(&found.kind).is_ok_and(|kind| kind.class == Class::Disk)
            || yard.kind(&found.kind).is_ok_and(|kind| kind.class == Class::Balancer)
    };
    let (early, late): (Vec<_>, Vec<_>) = going.into_iter().partition(is_early);
    let (above, below): (Vec<_>, Vec<_>) = shared.into_iter().partition(|line| rank(&line.kind) > machines);
    let after = add_unrecorded(graph, yard, early, after)?;
    let after = steps::add_removals(graph, yard, above, after)?;
    let mut gone: Vec<_> =
        servers.iter().map(|server| steps::add_termination(graph, yard, server, after.clone())).collect();
    gone.extend(after);
    let after = add_unrecorded(graph, yard, late, gone)?;
    let after = steps::add_removals(graph, yard, below, after)?;

    let staying = Arc::new(staying);
    let step = yard
        .step(&yard.lane, PROVE, "Check that nothing is left", move |yard, step| prove(yard, staying.clone(), step));
    graph.add(
        &yard.lane,
        step,
        after,
        when(true, Action::Wait, "List all that carries the cluster's mark, to prove that it is gone"),
    );
    Ok(())
}

/// A storage driver's handle is a disk's id, or a path that ends with its name.
fn names(left: &Leftover, found: &Found) -> bool {
    left.subject == found.id || left.subject.rsplit_once('/').is_some_and(|(_, name)| name == found.name)
}

/// Whether this deletion leaves a site as it is, because its cloud cannot be reached.
pub fn skips_a_site(context: &Context, cluster_id: &str, plan: &Plan) -> Result<bool> {
    let proofs = plan.changes.iter().filter(|change| change.step == Step::key_of(&change.subject, PROVE));
    Ok(proofs.count() < Books::read(context, cluster_id)?.places.len())
}

/// Whether the change removes something from a cloud.
pub fn is_removal(change: &Change) -> bool {
    [steps::TERMINATE, "cloud-remove-"].iter().any(|kind| change.step.starts_with(&Step::key_of(&change.subject, kind)))
}

fn add_unrecorded(
    graph: &mut Graph,
    yard: &Arc<Yard>,
    going: Vec<Found>,
    mut after: Vec<String>,
) -> Result<Vec<String>> {
    for found in going {
        let kind = yard.kind(&found.kind)?;
        let whose = match (found.by_cluster, kind.class) {
            (true, Class::Disk) => "which a volume claim had, with its data",
            (true, _) => "which the cluster's controller made",
            (false, _) => "which was made twice",
        };
        let (summary, key) = (
            format!("Delete the {} {}, {whose}", kind.noun, found.name),
            format!("cloud-remove-{}-{}", found.kind, found.id),
        );
        let step = yard.step(&yard.lane, &key, format!("Delete the {}", kind.noun), move |yard, step| {
            let found = found.clone();
            async move { yard.works(&|what| step.waiting_for(what)).remove(&found).await }
        });
        let before = std::mem::replace(&mut after, vec![step.key().to_owned()]);
        graph.add(&yard.lane, step, before, when(true, Action::Remove, summary));
    }
    Ok(after)
}

/// Listings lag behind, so what is still there is a transient failure.
async fn prove(yard: Arc<Yard>, staying: Arc<HashSet<String>>, step: StepContext) -> Result<()> {
    let found = converge::inventory(&*yard.cloud, &yard.place.site.region, Some(yard.cluster_id())).await?;
    let remaining = found.iter().filter(|found| !staying.contains(&found.id));
    let remaining = remaining
        .map(|found| Ok(format!("the {} {}", yard.kind(&found.kind)?.noun, found.name)))
        .collect::<Result<Vec<_>>>()?;
    if remaining.is_empty() {
        step.log("Nothing that was to go carries the mark any more.");
        return Ok(());
    }
    let cause = format!("These still carry the cluster's mark: {}.", remaining.join(", "));
    Err(Error::new(ErrorCode::Conflict, cause).remedy("Resume, which looks again and plans for them.").transient())
}

fn recorded(region: &str, line: &Line) -> Leftover {
    let subject = line.found.as_ref().map_or(&line.name, |found| &found.id).clone();
    Leftover {
        subject,
        what: format!("The {} {} in {region}, which may cost money.", line.kind.replace('-', " "), line.name),
    }
}

/// From the ledger alone, for a cluster without machines of Slipway's own.
pub fn recorded_parts(context: &Context, record: &ClusterRecord) -> Result<Vec<Leftover>> {
    leftovers(context, record).map(|(_, left)| left)
}

/// From the ledger alone.
pub fn leftovers(context: &Context, record: &ClusterRecord) -> Result<(HashSet<String>, Vec<Leftover>)> {
    let Books { places, servers, lines, .. } = Books::read(context, &record.id)?;
    let left = places
        .iter()
        .flat_map(|place| lines.get(&place.key()).into_iter().flatten().map(|line| recorded(&place.site.region, line)));
    Ok((servers.into_iter().map(|server| server.machine.name).collect(), left.collect()))
}
