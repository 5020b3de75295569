//! What a bundle must hold of a profile's add-ons.

use slipway_addons::{Cargo, Parcel, Recipe, Selection};
use slipway_model::{ClusterRecord, Result, Version};

use super::{door::workshop, facts};
use crate::Context;

/// One for each add-on, as it would be on this release. It asks no cluster, and needs no secret.
pub async fn cargo(context: &Context, record: &ClusterRecord, release: Version) -> Result<Vec<Cargo>> {
    let kubernetes = release.to_string();
    let selection = Selection::of(&record.profile, facts::of(context, record, Some(&kubernetes))?)?;
    let apis: Vec<_> = selection.wanted.iter().flat_map(|each| each.definition.provides.clone()).collect();
    let (workshop, mut all) = (workshop(context, record), Vec::new());
    for wanted in &selection.wanted {
        if wanted.definition.has_content() {
            let recipe = Recipe::of(&selection, wanted, &wanted.masked_secrets())?;
            recipe.ensure_pinned()?;
            let parcel = Parcel::gather(&workshop, recipe, None, &kubernetes, &apis).await?;
            all.push(parcel.cargo(&workshop, &kubernetes, &apis).await?);
        }
    }
    Ok(all)
}
