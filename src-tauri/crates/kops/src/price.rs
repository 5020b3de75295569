//! What kOps adds to the price of the machines.

use std::time::Duration;

use slipway_backends::{Context, cloud};
use slipway_model::*;
use tokio::time::timeout;

use crate::spec::ETCD;

/// kOps's default.
const ETCD_VOLUME_GIB: u32 = 20;
const BALANCER: &str = "balancer";
const DEADLINE: Duration = Duration::from_secs(20);

pub async fn estimate(context: &Context, profile: &Profile) -> Result<Estimate> {
    let mut estimate = cloud::estimate(context, profile).await?;
    let Some((account, region)) = profile.site().filter(|_| !estimate.items.is_empty()) else { return Ok(estimate) };
    // If the prices could not be read, the notes say why already.
    let prices = match context.account(account).ok().filter(|_| estimate.notes.is_empty()) {
        Some(account) => timeout(DEADLINE, context.prices(&account, region, &[])).await.ok().and_then(Result::ok),
        None => None,
    };
    let prices = prices.unwrap_or_default();
    let item = |what: String, count: usize, each: Option<f64>| PricedItem {
        subject: region.into(),
        what,
        count: count as u32,
        monthly: each.filter(|_| prices.currency.is_some()).map(|each| (each * count as f64 * 100.0).round() / 100.0),
        currency: prices.currency.clone(),
    };
    let volumes = ETCD.len() * profile.count(Role::ControlPlane);
    let volume = prices.disk_gib.map(|price| price * f64::from(ETCD_VOLUME_GIB));
    estimate.add(item(format!("{ETCD_VOLUME_GIB} GiB volume of etcd"), volumes, volume));
    // Even a single control plane is behind one.
    if estimate.items.iter().all(|each| each.what != BALANCER) {
        estimate.add(item(BALANCER.into(), 1, prices.balancer));
    }
    Ok(estimate)
}
