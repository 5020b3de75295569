//! What a profile's cloud resources cost in a month. A price that cannot be had is unknown, and stops nothing.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use futures::future::join_all;
use slipway_clouds::Cloud;
use slipway_model::{profile::DEFAULT_DISK_GIB, *};
use tokio::time::timeout;

use super::books::{Books, place_key};
use crate::Context;

pub const PUBLIC_ADDRESS: &str = "public IPv4 address";
const DEADLINE: Duration = Duration::from_secs(20);

/// The profile may be a draft: pools that are not filled in yet are passed over.
pub async fn estimate(context: &Context, profile: &Profile) -> Result<Estimate> {
    let record = context.store.cluster(&profile.name)?;
    let places = record.map(|record| Books::read(context, &record.id)).transpose()?.map(|books| books.places);
    let kept = places.into_iter().flatten().find(|place| place.site.balancer).map(|place| place.key());
    Ok(of(context, profile, kept).await)
}

/// `balanced` is the key of a site that has a balancer even with a single control plane.
pub(super) async fn of(context: &Context, profile: &Profile, balanced: Option<String>) -> Estimate {
    let mut sites: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for pool in profile.pools.iter().filter(|pool| pool.size.is_some() && pool.machines() > 0) {
        if let Some(site) = pool.account.as_deref().zip(pool.region.as_deref()) {
            sites.entry(site).or_default().push(pool);
        }
    }
    let offers = join_all(sites.iter().map(|((account, region), pools)| offer(context, account, region, pools))).await;
    let mut estimate = Estimate::default();
    let mut may_balance = profile.api.as_ref().is_none_or(|api| api.address.is_none());
    for (((account, region), pools), Offer { key, cloud, catalogue, prices }) in sites.iter().zip(offers) {
        let prices = prices.unwrap_or_else(|why| {
            estimate.notes.push(format!("The prices of {account} in {region} could not be read. {why}"));
            Prices::default()
        });
        let mut add = |subject: &str, what: String, count: usize, each: Option<f64>| {
            let monthly =
                each.filter(|_| prices.currency.is_some()).map(|each| (each * count as f64 * 100.0).round() / 100.0);
            estimate.add(PricedItem {
                subject: subject.into(),
                what,
                count: count as u32,
                monthly,
                currency: prices.currency.clone(),
            });
        };
        for pool in pools {
            let (size, count) = (pool.size.clone().unwrap_or_default(), pool.machines());
            add(&pool.name, format!("{size} machine"), count, prices.sizes.get(&size).copied());
            if !catalogue.sizes.iter().any(|each| each.id == size && each.disk_gib.is_some()) {
                let gib = pool.disk.unwrap_or(DEFAULT_DISK_GIB);
                let billed = cloud.as_ref().map_or(gib, |cloud| cloud.billed_disk_gib(gib));
                add(
                    &pool.name,
                    format!("{gib} GiB disk"),
                    count,
                    prices.disk_gib.map(|price| price * f64::from(billed)),
                );
            }
            if prices.address != Some(0.0) {
                add(&pool.name, PUBLIC_ADDRESS.into(), count, prices.address);
            }
        }
        let control_planes: usize =
            pools.iter().filter(|pool| pool.role == Role::ControlPlane).map(|pool| pool.machines()).sum();
        let is_balanced = match &balanced {
            Some(balanced) => Some(balanced) == key.as_ref() && control_planes > 0,
            None => control_planes > 1 && !matches!(catalogue.balancing, Balancing::Unavailable { .. }),
        };
        if is_balanced && std::mem::take(&mut may_balance) {
            add(region, "balancer".into(), 1, prices.balancer);
        }
    }
    estimate
}

struct Offer {
    key: Option<String>,
    cloud: Option<Arc<dyn Cloud>>,
    catalogue: Arc<Catalogue>,
    prices: Result<Prices, String>,
}

async fn offer(context: &Context, account: &str, region: &str, pools: &[&Pool]) -> Offer {
    let account = match context.account(account) {
        Ok(account) => account,
        Err(error) => return Offer { key: None, cloud: None, catalogue: Default::default(), prices: Err(error.cause) },
    };
    let mut sizes: Vec<_> = pools.iter().filter_map(|pool| pool.size.clone()).collect();
    sizes.sort();
    sizes.dedup();
    let (catalogue, prices) = tokio::join!(
        timeout(DEADLINE, context.catalogue(&account, region)),
        timeout(DEADLINE, context.prices(&account, region, &sizes))
    );
    let late = |_| format!("There was no answer in {} s.", DEADLINE.as_secs());
    Offer {
        key: Some(place_key(&account.id, region)),
        cloud: context.cloud(&account).await.ok(),
        catalogue: catalogue.ok().and_then(Result::ok).unwrap_or_default(),
        prices: prices.map_err(late).and_then(|prices| prices.map_err(|error| error.cause)),
    }
}
