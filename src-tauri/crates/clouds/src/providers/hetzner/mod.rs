//! Hetzner Cloud. A region is one of its locations, and is not divided.

mod account;
mod api;
mod balancer;
mod catalogue;
mod controller;
mod firewall;
mod listing;
mod parts;
mod removal;
mod server;

use std::{collections::BTreeMap, time::Duration};

pub use account::Hetzner;
use api::Project;
use async_trait::async_trait;
use parts::{BALANCER, FIREWALL, KINDS, SERVER};
use slipway_model::{AccountCheck, Catalogue, Image, Prices, Region, Result, Version};

use crate::{Cloud, Controller, Found, Kind, Machine, Manners, Order, Part, Progress, Site};

#[async_trait]
impl Cloud for Project {
    fn manners(&self) -> Manners {
        // Names are unique in a project, so a second attempt cannot make a duplicate.
        Manners { settles_in: Duration::ZERO, lets_go_in: Duration::from_secs(90) }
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

    async fn image(&self, _region: &str, id: &str) -> Result<Image> {
        catalogue::image(self, id).await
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
        let summary = format!("a {} server with {}", machine.size.id, machine.image.title);
        vec![Part::new(SERVER, SERVER.id, machine.name.clone(), summary)]
    }

    async fn list(&self, region: &str, kind: Kind, cluster: Option<&str>) -> Result<Vec<Found>> {
        listing::marked(self, region, kind, cluster).await
    }

    async fn create(&self, order: &Order<'_>) -> Result<Found> {
        parts::create(self, order).await
    }

    async fn complete(&self, order: &Order<'_>, found: Found) -> Result<Found> {
        match order.part.kind {
            FIREWALL => firewall::complete(self, order, found).await,
            SERVER => server::complete(self, order, found).await,
            BALANCER => balancer::complete(self, order, found).await,
            _ => Ok(found),
        }
    }

    async fn aim(
        &self,
        _site: &Site,
        made: &BTreeMap<String, Found>,
        machines: &[BTreeMap<String, Found>],
        progress: Progress<'_>,
    ) -> Result<()> {
        balancer::aim(self, made, machines, progress).await
    }

    async fn remove(&self, _region: &str, found: &Found, progress: Progress<'_>) -> Result<()> {
        removal::remove(self, found, progress).await
    }

    async fn controller(&self, site: &Site, made: &BTreeMap<String, Found>, kubernetes: Version) -> Result<Controller> {
        controller::describe(&self.api.dialect, site, made, kubernetes)
    }
}
