//! A month of an EKS cluster: its machines, as on any cloud, and its control plane.

use std::time::Duration;

use slipway_backends::{Context, cloud};
use slipway_clouds::aws::ec2::prices::{Rate, rates};
use slipway_model::*;
use tokio::time::timeout;

use crate::{
    api::{Client, live},
    releases,
};

const DEADLINE: Duration = Duration::from_secs(20);
const CONTROL_PLANE: &str = "AmazonEKS-Hours:perCluster";
/// It is charged beside the other.
const EXTENDED_SUPPORT: &str = "AmazonEKS-Hours:extendedSupport";

/// The profile may be a draft.
pub async fn estimate(context: &Context, profile: &Profile, release: Option<&str>) -> Result<Estimate> {
    let mut estimate = cloud::estimate(context, profile).await?;
    let Some((account, region)) = profile.site() else { return Ok(estimate) };
    let minor = release.and_then(|release| live::minor(release).ok());
    let asked = timeout(DEADLINE, offer(context, account, region, minor)).await;
    let (known, is_extended) = match asked {
        Ok(Ok(offer)) => offer,
        failed => {
            let why = failed.ok().and_then(Result::err).map_or("There was no answer.".into(), |error| error.cause);
            estimate.notes.push(format!("The price of the control plane could not be read. {why}"));
            (Vec::new(), false)
        }
    };
    let item = |what: &str, usage: &str| {
        let rate = known.iter().find(|rate| rate.usage.ends_with(usage) && !rate.usage.contains("Outposts"));
        PricedItem {
            subject: region.into(),
            what: what.into(),
            count: 1,
            monthly: rate.map(|rate| (rate.amount * HOURS_A_MONTH * 100.0).round() / 100.0),
            currency: rate.map(|rate| rate.currency.clone()),
        }
    };
    estimate.add(item("EKS control plane", CONTROL_PLANE));
    if is_extended {
        estimate.add(item("extended support for the release", EXTENDED_SUPPORT));
    }
    if profile.pools.iter().any(|pool| pool.spot == Some(true)) {
        estimate.notes.push("Spot machines are counted at the on-demand price, which is their highest.".into());
    }
    Ok(estimate)
}

/// For nodes in private subnets.
pub fn behind_nat(all: Estimate) -> Estimate {
    let mut estimate = Estimate { notes: all.notes, ..Estimate::default() };
    for item in all.items.into_iter().filter(|item| item.what != cloud::PUBLIC_ADDRESS) {
        estimate.add(item);
    }
    estimate.notes.push("Traffic through your NAT is not counted.".into());
    estimate
}

async fn offer(context: &Context, account: &str, region: &str, minor: Option<u32>) -> Result<(Vec<Rate>, bool)> {
    let client = Client::of(context, &context.account(account)?, region).await?;
    let known = rates(client.aws(), "AmazonEKS", &[("productFamily", "Compute")]).await?;
    let Some(minor) = minor else { return Ok((known, false)) };
    let offered = releases::offered(&client).await?;
    Ok((known, offered.iter().any(|each| each.minor == minor && each.is_extended())))
}
