//! Add-ons that one cluster needs in another, its host.
//!
//! They belong to neither profile, so no apply and no deletion takes them away from under the host's other guests.

use std::{sync::Arc, time::Duration};

use slipway_addons::{Parcel, Record, Selection, Standing};
use slipway_bundle::Bundle;
use slipway_cluster::Api;
use slipway_engine::Step;
use slipway_model::*;

use super::{door::workshop_of, facts, secrets};
use crate::{
    Context,
    graph::{Graph, when},
};

const OWNER: &str = "guests";
const INSTALL: &str = "addon";

/// Those among the host's `records` that were installed for guests, and cannot do without `addon`.
pub(super) fn resting_on<'a>(addon: &str, records: &'a [Record]) -> Vec<&'a str> {
    let resting = records.iter().filter(|each| each.owner == OWNER && each.after.iter().any(|name| name == addon));
    resting.map(|each| each.name.as_str()).collect()
}

/// A bundle holds only what its own profile names, so making it again is not enough.
fn advise_on_bundle(error: Error, host: &str, missing: &[&str]) -> Error {
    if !Bundle::is_lack(&error) {
        return error;
    }
    let names = missing.join(", ");
    error.remedy(format!("Add {names} to the `addons` of {host}. Then make its bundle again, and apply its profile."))
}

pub struct Requisites<'a> {
    context: &'a Context,
    host: &'a ClusterRecord,
    api: &'a Api,
    records: Vec<Record>,
    selection: Selection,
}

impl<'a> Requisites<'a> {
    /// `addon` and all that it needs, from the catalogues that `guest` names.
    pub async fn observe(
        context: &'a Context,
        host: &'a ClusterRecord,
        api: &'a Api,
        guest: &Profile,
        addon: &str,
    ) -> Result<Self> {
        let mut facts = facts::observed(context, host, Some(api)).await?;
        facts.cluster.network = None;
        let addons = Some(vec![Addon::named(addon).into()]);
        let wanting = Profile { addons, catalogues: guest.catalogues.clone(), ..Profile::default() };
        let mut selection = Selection::of(&wanting, facts).map_err(|error| error.about(&host.profile.name))?;
        // So each record names all that it rests on, though what lies between is the host's own.
        let mut earlier = Vec::new();
        for wanted in &mut selection.wanted {
            wanted.after.clone_from(&earlier);
            earlier.push(wanted.name().to_owned());
        }
        Ok(Self { context, host, api, records: Record::all(api).await?, selection })
    }

    /// Those that were begun for a guest, and never became ready.
    pub async fn unfinished(api: &Api) -> Result<Vec<String>> {
        let begun = Record::all(api).await?.into_iter().filter(|each| each.owner == OWNER && each.version().is_none());
        Ok(begun.map(|each| each.name).collect())
    }

    /// Installs those that are `missing`. The host has the others from wherever. Returns the keys of the steps.
    pub async fn add_steps(&self, graph: &mut Graph, missing: &[&str]) -> Result<Vec<String>> {
        let (workshop, host) = (workshop_of(self.context, self.host, OWNER), &self.host.profile.name);
        let lane = |addon: &str| format!("add-on {addon} in {host}");
        let mut apis = self.api.api_versions().await?;
        apis.extend(self.selection.wanted.iter().flat_map(|each| each.definition.provides.clone()));
        let mut keys = Vec::new();
        for wanted in &self.selection.wanted {
            if !missing.contains(&wanted.name()) {
                continue;
            }
            let record = self.records.iter().find(|each| each.name == wanted.name());
            let recipe = secrets::recipe(self.context, &self.selection, wanted, record).await?;
            if Standing::of(self.api, OWNER, &recipe, record).await?.is_in_line() {
                continue;
            }
            let kubernetes = &self.selection.facts.cluster.kubernetes;
            let parcel = Parcel::gather(&workshop, recipe, record, kubernetes, &apis).await;
            let parcel = parcel.map_err(|error| advise_on_bundle(error, host, missing))?;
            parcel.check(self.api, record, &[]).await?;
            let title = format!("Install {}", parcel.recipe.title);
            let version = parcel.version.as_ref().map(|version| format!(" {version}")).unwrap_or_default();
            let summary = format!("{title}{version} in {host}, where it stays when this cluster is deleted");
            let deadline = Duration::from_secs(6 * u64::from(parcel.recipe.seconds) + 600);
            let work = Arc::new((workshop.clone(), parcel));
            let step = Step::new(&lane(wanted.name()), INSTALL, title, move |step| {
                let work = work.clone();
                async move { slipway_addons::install(&work.0, &work.1, &step).await }
            });
            // The selection is in order, and what lies between two of these may be there already.
            let after = keys.clone();
            keys.push(step.key().to_owned());
            let step = step.deadline(deadline).expect(Duration::from_secs(60));
            graph.add(&lane(wanted.name()), step, after, when(true, Action::Add, summary));
        }
        Ok(keys)
    }
}
