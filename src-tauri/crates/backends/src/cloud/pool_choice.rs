//! Settles a cloud pool's size, image and zones from the provider's catalogue.

use slipway_clouds::Site;
use slipway_model::*;

use super::{
    books::{Place, PoolChoice},
    choose::unknown,
};
use crate::Context;

const MOST_ZONES: usize = 3;
const LEAST_CONTROL_PLANE_BYTES: u64 = 1700 << 20;

/// An error comes with the key of the pool that is at fault.
pub async fn choose_for(
    context: &Context,
    account: &Account,
    place: &Place,
    pool: &Pool,
) -> Result<PoolChoice, (&'static str, Error)> {
    let (size, asked) = (pool.size.as_deref().unwrap_or_default(), (pool.image.clone(), pool.zone.clone()));
    let before = place.pools.get(&pool.name);
    if let Some(before) = before.filter(|before| before.size.id == size && before.asked == asked) {
        return Ok(before.clone());
    }
    let catalogue = context.catalogue(account, &place.site.region).await.map_err(|error| ("account", error))?;
    let found = catalogue.sizes.iter().find(|each| each.id == size);
    let size =
        found.ok_or_else(|| ("size", unknown("size", size, catalogue.sizes.iter().map(|each| &*each.id))))?.clone();
    if pool.role == Role::ControlPlane && (size.cores < 2 || size.memory_bytes < LEAST_CONTROL_PLANE_BYTES) {
        let error = Error::bad_input(format!("{} is too small for a control plane.", size.id));
        return Err(("size", error.remedy("Choose 2 cores and 2 GiB of memory at the least.")));
    }
    let image =
        match before.filter(|before| before.asked.0 == pool.image && before.image.architecture == size.architecture) {
            Some(before) => before.image.clone(),
            None => image(context, account, &place.site.region, &catalogue, pool, &size)
                .await
                .map_err(|error| ("image", error))?,
        };
    let zones = zones(&catalogue, &place.site, pool, &size).map_err(|error| ("zone", error))?;
    Ok(PoolChoice { size, image, asked, zones })
}

async fn image(
    context: &Context,
    account: &Account,
    region: &str,
    catalogue: &Catalogue,
    pool: &Pool,
    size: &Size,
) -> Result<Image> {
    let fitting = || catalogue.images.iter().filter(|image| image.architecture == size.architecture);
    let of_family = |family: &str| fitting().find(|image| image.family.as_deref() == Some(family)).cloned();
    let image = match pool.image.as_deref() {
        None => IMAGE_FAMILIES.iter().find_map(|family| of_family(family)).ok_or_else(|| {
            Error::bad_input(format!("No image that Slipway knows is on offer for {}.", size.id))
                .remedy("Give an image's id in `image`.")
        })?,
        Some(family) if IMAGE_FAMILIES.contains(&family) => of_family(family)
            .ok_or_else(|| unknown("image", family, fitting().filter_map(|image| image.family.as_deref())))?,
        Some(id) => match fitting().find(|image| image.id == id) {
            Some(image) => image.clone(),
            None => context.cloud(account).await?.image(region, id).await?,
        },
    };
    match image.architecture == size.architecture {
        true => Ok(image),
        false => Err(Error::bad_input(format!("{} is for another processor than that of {}.", image.title, size.id))
            .remedy("Choose another image or size.")),
    }
}

fn zones(catalogue: &Catalogue, site: &Site, pool: &Pool, size: &Size) -> Result<Vec<String>> {
    let is_usable = |zone: &&String| {
        (size.zones.is_empty() || size.zones.contains(zone))
            && (site.existing.is_none() || site.existing_subnet(Some(zone)).is_some())
    };
    let mut usable: Vec<_> = catalogue.zones.iter().filter(is_usable).cloned().collect();
    match &pool.zone {
        Some(zone) if usable.contains(zone) => Ok(vec![zone.clone()]),
        Some(zone) => Err(unknown(&format!("{} in the zone", size.id), zone, usable.iter().map(String::as_str))),
        None if usable.is_empty() && !catalogue.zones.is_empty() => {
            Err(Error::bad_input(format!("No zone that the network is in sells {}.", size.id))
                .remedy("Choose another size."))
        }
        None => {
            usable.sort_by_key(|zone| !site.zones.contains(zone));
            usable.truncate(MOST_ZONES);
            Ok(usable)
        }
    }
}
