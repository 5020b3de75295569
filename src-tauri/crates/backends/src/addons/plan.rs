//! Adds the steps that bring a cluster's add-ons in line with its profile.

use std::{sync::Arc, time::Duration};

use futures::{StreamExt, stream};
use slipway_addons::{Parcel, Record, Selection, Standing, Wanted, Workshop};
use slipway_cluster::Api;
use slipway_engine::Step;
use slipway_model::*;

use super::{door::workshop, facts, requisites::resting_on, secrets};
use crate::{
    Context, Lease, Planned,
    graph::{Effects, Graph, when},
    kubeadm::supply::bundle_of,
};

/// Each may run a Helm, which takes some hundred megabytes for a large chart.
const AT_ONCE: usize = 4;
const INSTALL: &str = "addon";
const REMOVE: &str = "addon-remove";

/// For a plan that has all the cluster's own steps.
pub async fn extend(context: &Context, mut planned: Planned) -> Result<Planned> {
    let (mut graph, api) = (Graph::continuing(&mut planned), planned.lease.as_ref().and_then(Lease::api));
    planned.plan.warnings.extend(add_steps(context, &mut graph, &planned.record, api.as_ref()).await?);
    (planned.steps, planned.plan.changes) = (graph.steps, graph.changes);
    Ok(planned)
}

/// They follow all that is in the graph, but the pod network, without which no node is Ready. Returns warnings.
/// With no `api`, the cluster is yet to be made or is down, and each step looks for itself.
pub async fn add_steps(
    context: &Context,
    graph: &mut Graph,
    record: &ClusterRecord,
    api: Option<&Api>,
) -> Result<Vec<Error>> {
    let selection = Selection::of(&record.profile, facts::observed(context, record, api).await?)?;
    let records = match api {
        Some(api) => Record::all(api).await?,
        None => Vec::new(),
    };
    let is_dropped = |each: &&Record| each.owner == record.id && selection.get(&each.name).is_none();
    let (leaving, held): (Vec<&Record>, Vec<&Record>) =
        records.iter().filter(is_dropped).partition(|each| resting_on(&each.name, &records).is_empty());
    let mut warnings = selection.warnings.clone();
    warnings.extend(held.iter().map(|each| held_warning(&each.name, &records)));
    if selection.wanted.is_empty() && leaving.is_empty() {
        return Ok(warnings);
    }
    let mut apis: Vec<_> = selection.wanted.iter().flat_map(|each| each.definition.provides.clone()).collect();
    if let Some(api) = api {
        apis.extend(api.api_versions().await?);
    }
    let planner = Planner {
        context,
        workshop: workshop(context, record),
        selection: &selection,
        api,
        is_down: api.is_none() && context.has_api(&record.id).await?,
        records: &records,
        leaving: leaving.iter().map(|each| each.name.clone()).collect(),
        apis,
    };
    let looks: Vec<_> = selection.wanted.iter().map(|wanted| planner.look(wanted)).collect();
    let works: Vec<_> = stream::iter(looks).buffered(AT_ONCE).collect().await;
    Error::all(works.iter().filter_map(|work| work.as_ref().err().cloned()))?;

    let bundle = bundle_of(&record.profile)?;
    if let Some(bundle) = &bundle {
        let parcels: Vec<&Parcel> = works.iter().flatten().flatten().map(|(parcel, _)| parcel).collect();
        for parcel in parcels {
            let cargo = parcel.cargo(&planner.workshop, &selection.facts.cluster.kubernetes, &planner.apis).await?;
            // A mirror may have it, so this is no refusal.
            let absent = cargo.images.iter().filter(|name| !bundle.manifest.images.contains_key(*name));
            warnings.extend(absent.map(|name| bundle.lacks(name).about(&parcel.recipe.name)).chain(cargo.warnings));
        }
    }

    let mut first = graph.keys();
    let access = Step::key_of(&record.profile.name, "access");
    // A node cannot pull the pod network's images from a bundle, and has to be given them first.
    let is_early = |key: &&String| **key == access || (bundle.is_some() && key.ends_with("/images"));
    let access: Vec<_> = first.iter().filter(is_early).cloned().collect();
    let built = first.clone();
    for going in &leaving {
        let needing = leaving.iter().filter(|other| other.after.contains(&going.name));
        let after = needing.map(|other| Step::key_of(&lane(&other.name), REMOVE)).chain(built.clone());
        first.push(planner.add_removal(graph, going, after.collect()));
    }
    for (wanted, work) in selection.wanted.iter().zip(works) {
        let (parcel, effects) = work?.map_or((None, Vec::new()), |(parcel, effects)| (Some(parcel), effects));
        let (step, is_needed) = (planner.step(wanted, parcel), !effects.is_empty());
        let key = step.key().to_owned();
        let needs = wanted.after.iter().map(|name| Step::key_of(&lane(name), INSTALL));
        let after = if wanted.is_network() { access.clone() } else { needs.chain(first.clone()).collect() };
        graph.add(&lane(wanted.name()), step, after, effects);
        if wanted.is_network() && is_needed {
            graph.hold_back(&["ready", "dns"], &key);
            first.push(key);
        }
    }
    Ok(warnings)
}

fn held_warning(addon: &str, records: &[Record]) -> Error {
    let resting = resting_on(addon, records).join(", ");
    Error::new(ErrorCode::Conflict, format!("It stays, since what was installed for guests needs it: {resting}."))
        .about(addon)
        .remedy("To remove them all once no guest is left, list those too, apply, and take them out again.")
}

/// No machine or cluster has such a name.
fn lane(addon: &str) -> String {
    format!("add-on {addon}")
}

struct Planner<'a> {
    context: &'a Context,
    workshop: Arc<Workshop>,
    selection: &'a Selection,
    api: Option<&'a Api>,
    is_down: bool,
    records: &'a [Record],
    leaving: Vec<String>,
    apis: Vec<String>,
}

impl Planner<'_> {
    /// `None` if there is nothing to do.
    async fn look(&self, wanted: &Wanted) -> Result<Option<(Parcel, Effects)>> {
        if !wanted.definition.has_content() {
            return Ok(None);
        }
        let (cluster, record) =
            (&self.selection.facts.cluster, self.records.iter().find(|each| each.name == wanted.name()));
        let recipe = secrets::recipe(self.context, self.selection, wanted, record).await?;
        let standing = match self.api {
            Some(api) => Standing::of(api, &cluster.id, &recipe, record).await?,
            None => Standing { state: AddonState::Missing, why: None },
        };
        if standing.is_in_line() {
            return Ok(None);
        }
        let parcel = Parcel::gather(&self.workshop, recipe, record, &cluster.kubernetes, &self.apis).await?;
        if let Some(api) = self.api {
            parcel.check(api, record, &self.leaving).await?;
        }
        let effects = self.effects(wanted, &parcel, record, standing);
        Ok(Some((parcel, effects)))
    }

    fn effects(&self, wanted: &Wanted, parcel: &Parcel, record: Option<&Record>, standing: Standing) -> Effects {
        let (title, why) = (&parcel.recipe.title, standing.why.unwrap_or_default());
        let named = parcel.version.as_ref().map_or(title.clone(), |version| format!("{title} {version}"));
        let before = record.and_then(Record::version).filter(|before| Some(*before) != parcel.version.as_deref());
        let (action, summary) = match (standing.state, before) {
            _ if self.is_down => (Action::Change, format!("Bring {named} in line, once the API answers")),
            (AddonState::Missing, _) => {
                let needing = Some(wanted.needed_by.join(", ")).filter(|names| !wanted.listed && !names.is_empty());
                let reason = needing.map(|names| format!(", for {names}")).unwrap_or_default();
                (Action::Add, format!("Install {named} in the namespace {}{reason}", parcel.recipe.namespace))
            }
            (AddonState::Outdated, Some(before)) => (Action::Change, format!("Change from {before} to {named}")),
            _ => (Action::Change, format!("Apply {named} again: {why}")),
        };
        let losses = record.into_iter().flat_map(|record| parcel.losses(record));
        let loss = |name| (Action::Remove, format!("Delete the {name} and its data, as the chart no longer has it"));
        std::iter::once((action, summary)).chain(losses.map(loss)).collect()
    }

    fn step(&self, wanted: &Wanted, parcel: Option<Parcel>) -> Step {
        let seconds = parcel.as_ref().map_or(0, |parcel| u64::from(parcel.recipe.seconds));
        let (context, id) = (self.context.clone(), self.selection.facts.cluster.id.clone());
        let work = Arc::new((context, id, self.workshop.clone(), parcel));
        let title = format!("Install {}", wanted.definition.title);
        let step = Step::new(&lane(wanted.name()), INSTALL, title, move |step| {
            let work = work.clone();
            async move {
                let (context, id, workshop, Some(parcel)) = &*work else { return Ok(()) };
                secrets::keep_generated(context, id, &parcel.recipe).await?;
                slipway_addons::install(workshop, parcel, &step).await
            }
        });
        // Its hooks, its pods, what follows them, and all that again to roll back.
        let deadline = Duration::from_secs(6 * seconds + 600);
        step.deadline(deadline).expect(Duration::from_secs(40)).limit("add-ons", AT_ONCE)
    }

    /// Returns its key.
    fn add_removal(&self, graph: &mut Graph, record: &Record, after: Vec<String>) -> String {
        let (workshop, name, title) = (self.workshop.clone(), record.name.clone(), &record.title);
        let step = Step::new(&lane(&record.name), REMOVE, format!("Remove {title}"), move |step| {
            let (workshop, name) = (workshop.clone(), name.clone());
            async move { slipway_addons::remove(&workshop, &name, &step).await }
        });
        let summary = match record.is_chart {
            true => {
                format!("Uninstall {title}, with any volume claims and resource definitions that its chart removes")
            }
            false => format!("Remove {title}; its namespace, volume claims and resource definitions stay"),
        };
        let key = step.key().to_owned();
        let step =
            step.deadline(Duration::from_secs(20 * 60)).expect(Duration::from_secs(10)).limit("add-ons", AT_ONCE);
        graph.add(&lane(&record.name), step, after, when(true, Action::Remove, summary));
        key
    }
}
