//! Looks at add-ons without changing them.

use futures::future::try_join_all;
use serde::Serialize;
use serde_json::Value;
use slipway_addons::{Recipe, Record, Selection, Standing, Wanted};
use slipway_cluster::Api;
use slipway_model::*;

use super::{door::workshop, facts, requisites::resting_on, secrets};
use crate::Context;

/// What an add-on comes to, with its secrets masked.
#[derive(Serialize)]
pub struct Rendering {
    pub values: Value,
    pub objects: Vec<Value>,
    pub afterwards: Vec<Value>,
}

fn selection_offline(context: &Context, record: &ClusterRecord) -> Result<Selection> {
    let release = record.profile.kubernetes.as_ref().or(record.kubernetes.as_ref());
    Selection::of(&record.profile, facts::of(context, record, release.map(String::as_str))?)
}

/// All that can be found without a server.
pub fn problems(context: &Context, record: &ClusterRecord) -> Result<()> {
    let selection = selection_offline(context, record)?;
    Error::all(selection.wanted.iter().filter_map(|wanted| {
        secrets::entries(context, wanted).and_then(|_| Recipe::of(&selection, wanted, &wanted.masked_secrets())).err()
    }))
}

pub async fn render(context: &Context, record: &ClusterRecord, addon: &str) -> Result<Rendering> {
    let selection = selection_offline(context, record)?;
    let wanted = selection.get(addon).ok_or_else(|| {
        Error::new(ErrorCode::NotFound, format!("The profile has no add-on `{addon}`."))
            .remedy("List it under `addons`.")
    })?;
    let recipe = Recipe::of(&selection, wanted, &wanted.masked_secrets())?;
    let objects = recipe.all_objects(&workshop(context, record)).await?;
    Ok(Rendering { values: recipe.values, objects, afterwards: recipe.afterwards })
}

pub async fn statuses(context: &Context, record: &ClusterRecord) -> Result<Vec<AddonStatus>> {
    let api = context.connect(record).await?;
    let selection = Selection::of(&record.profile, facts::observed(context, record, Some(&api)).await?)?;
    let records = Record::all(&api).await?;
    let looks = selection.wanted.iter().map(|wanted| {
        status(context, &api, &selection, wanted, records.iter().find(|each| each.name == wanted.name()))
    });
    let mut statuses = try_join_all(looks.collect::<Vec<_>>()).await?;
    // A preset is as well as what it brings, all of which comes before it.
    for (index, preset) in selection.wanted.iter().enumerate().filter(|(_, each)| !each.definition.has_content()) {
        let worst = statuses.iter().find(|each| preset.after.contains(&each.name) && each.state != AddonState::Ready);
        if let Some((state, name)) = worst.map(|worst| (worst.state, worst.name.clone())) {
            (statuses[index].state, statuses[index].detail) = (state, Some(format!("see {name}")));
        }
    }
    statuses.extend(records.iter().filter(|each| selection.get(&each.name).is_none()).map(|each| AddonStatus {
        name: each.name.clone(),
        title: each.title.clone(),
        state: AddonState::Unwanted,
        detail: Some(match each.owner == record.id {
            true if resting_on(&each.name, &records).is_empty() => "the next apply removes it".into(),
            true => "what was installed for this cluster's guests needs it, so it stays".into(),
            false => "another profile installed it, so it is left alone unless you list it".into(),
        }),
        namespace: each.namespace.clone(),
        desired_version: None,
        actual_version: each.version().map(Into::into),
        listed: false,
        needed_by: Vec::new(),
        generated: each.generated().into_keys().collect(),
    }));
    Ok(statuses)
}

async fn status(
    context: &Context,
    api: &Api,
    selection: &Selection,
    wanted: &Wanted,
    record: Option<&Record>,
) -> Result<AddonStatus> {
    let mut standing = Standing { state: AddonState::Ready, why: None };
    if wanted.definition.has_content() {
        standing = match secrets::recipe(context, selection, wanted, record).await {
            Ok(recipe) => Standing::of(api, &selection.facts.cluster.id, &recipe, record).await?,
            // Such as a chart's folder that has moved, which must not hide the other add-ons.
            Err(error) if error.code == ErrorCode::BadInput => {
                Standing { state: AddonState::Outdated, why: Some(error.to_string()) }
            }
            Err(error) => return Err(error),
        };
    }
    if let Some(record) = record {
        standing = standing.with_health(api, record).await?;
    }
    let actual_version = record.and_then(Record::version).map(String::from);
    let desired = wanted.addon.version.clone().or(wanted.definition.version.clone());
    Ok(AddonStatus {
        name: wanted.name().into(),
        title: wanted.definition.title.clone(),
        desired_version: desired.or(actual_version.clone().filter(|_| standing.is_in_line())),
        actual_version,
        state: standing.state,
        detail: standing.why,
        namespace: wanted.definition.namespace().into(),
        listed: wanted.listed,
        needed_by: wanted.needed_by.clone(),
        generated: wanted.generated(),
    })
}

pub async fn generated_secret(context: &Context, record: &ClusterRecord, addon: &str, option: &str) -> Result<Secret> {
    let mut known = secrets::generated(context, &record.id, addon).await?;
    let installed = async { Record::read(&context.connect(record).await?, addon).await };
    match installed.await {
        Ok(installed) => known.extend(installed.iter().flat_map(Record::generated)),
        Err(error) if known.is_empty() => return Err(error),
        Err(_) => {}
    }
    known.remove(option).ok_or_else(|| {
        let keys: Vec<_> = known.keys().map(String::as_str).collect();
        let remedy = if keys.is_empty() { "It has made up none for it.".into() } else { suggest(option, &keys) };
        Error::new(ErrorCode::NotFound, format!("Slipway has no secret `{option}` for {addon}.")).remedy(remedy)
    })
}
