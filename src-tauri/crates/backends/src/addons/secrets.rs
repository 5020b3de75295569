//! The passwords that add-ons name, and those that Slipway makes up for them.

use std::{
    collections::BTreeMap,
    sync::{Mutex, PoisonError},
};

use slipway_addons::{Recipe, Record, Secrets, Selection, Wanted};
use slipway_model::{Error, ErrorCode, Result, Secret};

use crate::Context;

/// By add-on, then by option. They outlive their add-on, as its volumes do.
type Generated = BTreeMap<String, BTreeMap<String, String>>;

pub fn entry(cluster_id: &str) -> String {
    format!("cluster/{cluster_id}/addons")
}

fn read(secrets: &slipway_store::Secrets, entry: &str) -> Result<Generated> {
    let damaged = |_| Error::new(ErrorCode::Storage, "The add-ons' secrets cannot be read.").about(entry);
    secrets.get(entry)?.map_or(Ok(Generated::new()), |text| serde_json::from_str(text.expose()).map_err(damaged))
}

pub async fn generated(context: &Context, cluster_id: &str, addon: &str) -> Result<BTreeMap<String, Secret>> {
    let entry = entry(cluster_id);
    let mut all = context.with_secrets(move |secrets| read(secrets, &entry)).await?;
    Ok(all.remove(addon).into_iter().flatten().map(|(option, secret)| (option, Secret::new(secret))).collect())
}

pub async fn keep_generated(context: &Context, cluster_id: &str, recipe: &Recipe) -> Result<()> {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let (entry, addon, new) = (entry(cluster_id), recipe.name.clone(), recipe.generated.clone());
    if new.is_empty() {
        return Ok(());
    }
    let keep = move |secrets: &slipway_store::Secrets| {
        let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
        let mut all = read(secrets, &entry)?;
        all.entry(addon).or_default().extend(new.into_iter().map(|(option, secret)| (option, secret.expose().into())));
        secrets.put(&entry, &Secret::new(serde_json::to_string(&all).map_err(Error::internal)?))
    };
    context.with_secrets(keep).await
}

/// The keyring's entry for each password that it names.
pub fn entries(context: &Context, wanted: &Wanted) -> Result<Vec<(String, String)>> {
    let (mut found, mut problems) = (Vec::new(), Vec::new());
    for (key, name) in wanted.passwords() {
        match context.password_entry(&key, name) {
            Ok(entry) => found.push((name.to_owned(), entry)),
            Err(problem) => problems.push(problem),
        }
    }
    Error::all(problems).map(|()| found)
}

/// What the cluster has outranks this computer's keyring, since another operator may have installed it.
pub async fn recipe(
    context: &Context,
    selection: &Selection,
    wanted: &Wanted,
    record: Option<&Record>,
) -> Result<Recipe> {
    let mut secrets = Secrets::default();
    for (name, entry) in entries(context, wanted)? {
        let secret = context.password(&name, entry).await?;
        secrets.saved.insert(name, secret);
    }
    if !wanted.generated().is_empty() {
        secrets.generated = generated(context, &selection.facts.cluster.id, wanted.name()).await?;
        secrets.generated.extend(record.into_iter().flat_map(Record::generated));
    }
    Recipe::of(selection, wanted, &secrets)
}
