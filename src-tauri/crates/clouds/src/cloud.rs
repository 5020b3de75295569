//! What every provider can do.

use std::{any::Any, collections::BTreeMap, time::Duration};

use async_trait::async_trait;
use slipway_model::{AccountCheck, Catalogue, CloudNetwork, Image, Prices, Region, Result, Secret, Version};

use crate::{Controller, Found, Kind, Machine, Order, Part, Progress, Site};

#[derive(Clone, Copy, Debug)]
pub struct Manners {
    /// How long something new may be missing from listings.
    pub settles_in: Duration,
    /// How long something may count as in use after its last user was removed.
    pub lets_go_in: Duration,
}

/// The way in to a machine whose cloud takes no first-boot data.
#[derive(Debug)]
pub struct FirstLogin {
    pub user: String,
    pub port: u16,
    pub private_key: Secret,
    /// As in `known_hosts`, if the provider knows it: the algorithm, a space, and base64.
    pub host_key: Option<String>,
}

/// One account. All its calls share one rate limit.
#[async_trait]
pub trait Cloud: Any + Send + Sync {
    fn manners(&self) -> Manners;

    /// Changes nothing. It fails only if the credentials are refused or the provider cannot be reached.
    async fn check(&self) -> Result<AccountCheck>;
    async fn regions(&self) -> Result<Vec<Region>>;
    async fn catalogue(&self, region: &str) -> Result<Catalogue>;
    /// The user's networks, with the subnets that the catalogue leaves out since they get out only through NAT.
    async fn private_networks(&self, _region: &str) -> Result<Vec<CloudNetwork>> {
        Ok(Vec::new())
    }
    /// An image that is not in the catalogue, such as the user's own.
    async fn image(&self, region: &str, id: &str) -> Result<Image>;
    /// From the provider's own price list. What that does not say is left unknown.
    async fn prices(&self, region: &str, sizes: &[String]) -> Result<Prices>;
    /// How many GiB are paid for, at [`Prices::disk_gib`], where disks are billed in steps.
    fn billed_disk_gib(&self, gib: u32) -> u32 {
        gib
    }

    /// All that may carry a mark. Each kind comes after those that it depends on, and is removed before them.
    fn kinds(&self) -> &'static [Kind];
    /// What a site's machines share, in the order of making.
    fn site_parts(&self, site: &Site) -> Vec<Part>;
    /// In the order of making. Once all are complete, some have the machine's `public` and `private` addresses.
    fn machine_parts(&self, site: &Site, machine: &Machine) -> Vec<Part>;

    /// All of a kind in a region that carry this cluster's mark, or any cluster's. What is gone for good is left out.
    /// What belongs to no region is listed only for the region that it was made for.
    async fn list(&self, region: &str, kind: Kind, cluster: Option<&str>) -> Result<Vec<Found>>;
    /// One create call, which marks the thing too. It is not repeated if its outcome is unknown: the error is transient,
    /// and the caller looks first. A name that something unmarked has is a conflict, and that thing is left alone.
    async fn create(&self, order: &Order<'_>) -> Result<Found>;
    /// Waits until it is usable, attaches it, and makes its rules exactly the order's. It is safe to repeat.
    async fn complete(&self, order: &Order<'_>, found: Found) -> Result<Found>;
    /// Makes the balancer send to exactly these machines, each given as its parts by key. It is safe to repeat.
    async fn aim(
        &self,
        site: &Site,
        made: &BTreeMap<String, Found>,
        machines: &[BTreeMap<String, Found>],
        progress: Progress<'_>,
    ) -> Result<()>;
    /// Detaches and removes it, and waits until it is gone. What is gone already is no error.
    async fn remove(&self, region: &str, found: &Found, progress: Progress<'_>) -> Result<()>;

    /// Asked when planning, so that a cloud without a controller says so before anything is made.
    fn ensure_controller(&self) -> Result<()> {
        Ok(())
    }
    /// It is told the cluster's id as the cluster's name, so that what it makes can be found.
    async fn controller(&self, site: &Site, made: &BTreeMap<String, Found>, kubernetes: Version) -> Result<Controller>;

    /// Only for a cloud that cannot run [`Order::first_boot`]. `made` has the site's and the machine's parts.
    async fn first_login(&self, _site: &Site, _made: &BTreeMap<String, Found>) -> Result<Option<FirstLogin>> {
        Ok(None)
    }
}
