//! Settles what a profile leaves open. What was chosen before stays, until the profile says otherwise.

use std::{cmp::Reverse, collections::BTreeMap};

use serde::{Deserialize, Serialize};
use slipway_backends::{
    Context,
    cloud::{SingleSite, not_offered},
};
use slipway_clouds::{Site, aws::api::Query};
use slipway_model::*;

use crate::api::Client;

const MOST_ZONES: usize = 3;
/// EKS puts no control plane in these. A zone's id is the same in all accounts, unlike its name.
const WITHOUT_CONTROL_PLANES: [&str; 3] = ["use1-az3", "usw1-az2", "cac1-az3"];

/// The record's `resolved`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Resolved {
    /// The control plane's.
    pub zones: Vec<String>,
    pub pools: BTreeMap<String, PoolChoice>,
    /// How often each pool was rotated.
    pub generations: BTreeMap<String, u32>,
    /// The release for which `addons` were chosen.
    pub minor: u32,
    /// The version of each of EKS's add-ons.
    pub addons: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PoolChoice {
    pub sizes: Vec<String>,
    /// As the profile had it.
    pub zone: Option<String>,
    pub zones: Vec<String>,
    pub ami_type: String,
}

impl Resolved {
    pub fn of(record: &ClusterRecord) -> Result<Self> {
        let kept: Option<Self> = serde_json::from_value(record.resolved.clone()).map_err(Error::internal)?;
        Ok(kept.unwrap_or_default())
    }

    /// Chooses zones and images where that is still to do, and gives the site all the zones.
    pub(crate) async fn place(
        &mut self,
        context: &Context,
        client: &Client,
        profile: &Profile,
        site: &mut SingleSite,
    ) -> Result<()> {
        self.pools.retain(|name, choice| {
            let is_same = |pool: &Pool| pool.all_sizes().eq(&choice.sizes) && pool.zone == choice.zone;
            profile.pools.iter().any(|pool| pool.name == *name && is_same(pool))
        });
        if self.pools.len() < profile.pools.len() {
            let catalogue = context.catalogue(&site.account, &client.region).await?;
            if self.zones.is_empty() {
                let barred = barred_zones(client).await?;
                self.zones = control_zones(&catalogue, &site.place.site, &profile.pools, &barred)?;
            }
            let mut problems = Vec::new();
            for (index, pool) in profile.pools.iter().enumerate() {
                if self.pools.contains_key(&pool.name) {
                    continue;
                }
                match pool_choice(&catalogue, &site.place.site, &self.zones, pool) {
                    Ok(choice) => drop(self.pools.insert(pool.name.clone(), choice)),
                    Err(error) => {
                        let key = error.subject.clone().unwrap_or_default();
                        problems.push(error.about(format!("pools[{index}].{key}")));
                    }
                }
            }
            Error::all(problems)?;
        }
        let zones = &mut site.place.site.zones;
        for zone in self.zones.iter().chain(self.pools.values().flat_map(|choice| &choice.zones)) {
            if !zones.contains(zone) {
                zones.push(zone.clone());
            }
        }
        Ok(())
    }
}

async fn barred_zones(client: &Client) -> Result<Vec<String>> {
    let mut zones =
        client.aws().list("list zones", Query::ec2("DescribeAvailabilityZones"), "availabilityZoneInfo").await?;
    zones.retain(|zone| WITHOUT_CONTROL_PLANES.iter().any(|id| zone.is("zoneId", id)));
    Ok(zones.iter().filter_map(|zone| zone.text("zoneName")).map(String::from).collect())
}

/// Those in which the network has, or can have, a subnet.
fn reachable(catalogue: &Catalogue, site: &Site) -> Vec<String> {
    let mut zones = catalogue.zones.clone();
    zones.retain(|zone| site.existing.is_none() || site.existing_subnet(Some(zone.as_str())).is_some());
    zones
}

fn is_sold_in(size: &Size, zone: &String) -> bool {
    size.zones.is_empty() || size.zones.contains(zone)
}

/// Two or three, and first those that suit the most pools.
pub fn control_zones(catalogue: &Catalogue, site: &Site, pools: &[Pool], barred: &[String]) -> Result<Vec<String>> {
    let suits = |pool: &Pool, zone: &String| {
        let sells = |id: &String| catalogue.sizes.iter().any(|size| size.id == *id && is_sold_in(size, zone));
        pool.zone.as_ref().is_none_or(|named| named == zone) && pool.all_sizes().all(sells)
    };
    let mut zones = reachable(catalogue, site);
    zones.retain(|zone| !barred.contains(zone));
    zones.sort_by_key(|zone| Reverse(pools.iter().filter(|pool| suits(pool, zone)).count()));
    zones.truncate(MOST_ZONES);
    zones.sort();
    if zones.len() >= 2 {
        return Ok(zones);
    }
    let (key, remedy) = match site.existing {
        Some(_) => ("network", "List `subnets` in two zones, all public or all behind NAT, or leave `network` out."),
        None => ("region", "Choose another region."),
    };
    let cause = format!("EKS needs subnets in two zones, and can use {} here.", zones.len());
    Err(Error::bad_input(cause).about(format!("pools[0].{key}")).remedy(remedy))
}

/// An error is about the pool's key that is at fault.
pub fn pool_choice(catalogue: &Catalogue, site: &Site, control_zones: &[String], pool: &Pool) -> Result<PoolChoice> {
    let mut sizes: Vec<&Size> = Vec::new();
    for id in pool.all_sizes() {
        let key = if sizes.is_empty() { "size" } else { "otherSizes" };
        let Some(size) = catalogue.sizes.iter().find(|size| size.id == *id) else {
            return Err(not_offered("size", id, catalogue.sizes.iter().map(|size| size.id.as_str())).about(key));
        };
        if sizes.first().is_some_and(|first| ami_type(first) != ami_type(size)) {
            let error = Error::bad_input(format!("{id} needs another image than {}.", sizes[0].id));
            return Err(error.remedy("List sizes of one architecture, and with one kind of accelerator.").about(key));
        }
        sizes.push(size);
    }
    let Some(first) = sizes.first() else { return Err(Error::bad_input("The pool has no size.").about("size")) };

    let mut zones = reachable(catalogue, site);
    zones.retain(|zone| sizes.iter().all(|size| is_sold_in(size, zone)));
    match &pool.zone {
        Some(zone) if zones.contains(zone) => zones = vec![zone.clone()],
        Some(zone) => {
            let what = format!("{} in the zone", first.id);
            return Err(not_offered(&what, zone, zones.iter().map(String::as_str)).about("zone"));
        }
        None if zones.is_empty() => {
            let error = Error::bad_input("No zone that the network is in sells all of the pool's sizes.");
            return Err(error.remedy("Choose other sizes.").about("size"));
        }
        None if zones.iter().any(|zone| control_zones.contains(zone)) => {
            zones.retain(|zone| control_zones.contains(zone));
        }
        None => zones.truncate(MOST_ZONES),
    }
    let (sizes, ami_type) = (pool.all_sizes().cloned().collect(), ami_type(first).into());
    Ok(PoolChoice { sizes, zone: pool.zone.clone(), zones, ami_type })
}

/// The variant of Amazon Linux 2023 that has the size's drivers. Its family tells its accelerator.
pub fn ami_type(size: &Size) -> &'static str {
    let series = size.id.split(|character: char| character.is_ascii_digit()).next().unwrap_or_default();
    let has_nvidia = matches!(series, "g" | "gr" | "p") && !size.id.starts_with("g4ad");
    match size.architecture {
        Architecture::Arm64 if has_nvidia => "AL2023_ARM_64_NVIDIA",
        Architecture::Arm64 => "AL2023_ARM_64_STANDARD",
        Architecture::Amd64 if has_nvidia => "AL2023_x86_64_NVIDIA",
        Architecture::Amd64 if matches!(series, "inf" | "trn") => "AL2023_x86_64_NEURON",
        Architecture::Amd64 => "AL2023_x86_64_STANDARD",
    }
}
