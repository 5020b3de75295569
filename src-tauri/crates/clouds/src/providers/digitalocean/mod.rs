//! DigitalOcean. A region is one of its data centres, and is not divided.

mod account;
mod api;
mod balancer;
mod catalogue;
mod controller;
mod droplet;
mod firewall;
mod marks;
mod parts;
mod removal;
mod vpc;

use std::{collections::BTreeMap, time::Duration};

pub use account::DigitalOcean;
use api::Team;
use async_trait::async_trait;
use parts::{BALANCER, DROPLET, FIREWALL, KINDS};
use slipway_model::{AccountCheck, Catalogue, Image, Prices, Region, Result, Version};

use crate::{Cloud, Controller, Found, Kind, Machine, Manners, Order, Part, Progress, Site};

#[async_trait]
impl Cloud for Team {
    fn manners(&self) -> Manners {
        // There is no idempotency key, and neither Droplets nor firewalls have unique names.
        Manners { settles_in: Duration::from_secs(3), lets_go_in: Duration::from_secs(300) }
    }

    async fn check(&self) -> Result<AccountCheck> {
        account::check(self).await
    }

    async fn regions(&self) -> Result<Vec<Region>> {
        catalogue::regions(self).await
    }

    async fn catalogue(&self, region: &str) -> Result<Catalogue> {
        catalogue::of_region(self, region).await
    }

    async fn image(&self, region: &str, id: &str) -> Result<Image> {
        catalogue::image(self, region, id).await
    }

    async fn prices(&self, region: &str, _sizes: &[String]) -> Result<Prices> {
        catalogue::prices(self, region).await
    }

    fn kinds(&self) -> &'static [Kind] {
        KINDS
    }

    fn site_parts(&self, site: &Site) -> Vec<Part> {
        parts::of_site(site)
    }

    fn machine_parts(&self, _site: &Site, machine: &Machine) -> Vec<Part> {
        let summary = format!("a {} Droplet with {}", machine.size.id, machine.image.title);
        vec![Part::new(DROPLET, DROPLET.id, machine.name.clone(), summary)]
    }

    async fn list(&self, region: &str, kind: Kind, cluster: Option<&str>) -> Result<Vec<Found>> {
        let mut found = parts::marked(self, region, kind, cluster).await?;
        found.retain(|found| cluster.is_none_or(|id| found.cluster == id));
        Ok(found)
    }

    async fn create(&self, order: &Order<'_>) -> Result<Found> {
        parts::create(self, order).await
    }

    async fn complete(&self, order: &Order<'_>, found: Found) -> Result<Found> {
        let Order { site, part, made, progress, .. } = *order;
        match part.kind {
            FIREWALL => firewall::set_rules(self, site, &part.key, &found, made, progress).await.map(|()| found),
            DROPLET => droplet::complete(self, order, found).await,
            BALANCER => balancer::complete(self, order, found).await,
            _ => Ok(found),
        }
    }

    async fn aim(
        &self,
        site: &Site,
        made: &BTreeMap<String, Found>,
        machines: &[BTreeMap<String, Found>],
        progress: Progress<'_>,
    ) -> Result<()> {
        balancer::aim(self, site, made, machines, progress).await
    }

    async fn remove(&self, region: &str, found: &Found, progress: Progress<'_>) -> Result<()> {
        removal::remove(self, region, found, progress).await
    }

    async fn controller(&self, site: &Site, made: &BTreeMap<String, Found>, _: Version) -> Result<Controller> {
        controller::describe(&self.api.dialect, site, made)
    }
}
