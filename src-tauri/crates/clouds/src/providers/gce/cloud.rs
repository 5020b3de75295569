//! Hands each part to the file that knows it.

use std::{collections::BTreeMap, time::Duration};

use async_trait::async_trait;
use slipway_model::{AccountCheck, Catalogue, ErrorCode, Image, Prices, Region, Result, Version};

use super::{
    balancer,
    client::Project,
    firewall, identity, instance,
    kinds::{
        BACKEND_SERVICE, Collection, DISK, ENDPOINT_GROUP, FIREWALL, INSTANCE, KINDS, Maker, NETWORK, SERVICE_ACCOUNT,
        SUBNET,
    },
    marks::check_region,
    network,
};
use crate::{Class, Cloud, Controller, Found, Kind, Machine, Manners, Order, Part, Progress, Site};

impl Project {
    async fn listed(&self, region: &str, kind: Kind, cluster: Option<&str>) -> Result<Vec<Found>> {
        match kind {
            SERVICE_ACCOUNT => return self.marked_accounts(region).await,
            DISK => return self.disks(region, cluster).await,
            _ => {}
        }
        let (maker, mut found) = (Collection::of(kind)?.maker, Vec::new());
        if maker != Maker::Controller {
            found.extend(self.marked(region, kind, cluster).await?);
        }
        if maker != Maker::Slipway {
            found.extend(self.controllers_own(region, kind, cluster).await?);
        }
        Ok(found)
    }
}

#[async_trait]
impl Cloud for Project {
    fn manners(&self) -> Manners {
        // Names are unique and inserts carry a request id, so asking again makes no duplicate.
        Manners { settles_in: Duration::ZERO, lets_go_in: Duration::from_secs(120) }
    }

    async fn check(&self) -> Result<AccountCheck> {
        self.checked().await
    }

    async fn regions(&self) -> Result<Vec<Region>> {
        self.open_regions().await
    }

    async fn catalogue(&self, region: &str) -> Result<Catalogue> {
        self.offer(region).await
    }

    async fn image(&self, _region: &str, id: &str) -> Result<Image> {
        self.named_image(id).await
    }

    async fn prices(&self, region: &str, sizes: &[String]) -> Result<Prices> {
        self.list_prices(region, sizes).await
    }

    fn kinds(&self) -> &'static [Kind] {
        KINDS
    }

    fn site_parts(&self, site: &Site) -> Vec<Part> {
        let parts = identity::parts(site).into_iter().chain(network::parts(site));
        parts.chain(firewall::parts(site)).chain(balancer::parts(site)).collect()
    }

    fn machine_parts(&self, _site: &Site, machine: &Machine) -> Vec<Part> {
        vec![instance::part(machine)]
    }

    async fn list(&self, region: &str, kind: Kind, cluster: Option<&str>) -> Result<Vec<Found>> {
        check_region(region)?;
        let is_optional = kind == SERVICE_ACCOUNT || kind.class == Class::Balancer;
        let mut found = match self.listed(region, kind, cluster).await {
            Err(error) if is_optional && error.code == ErrorCode::Forbidden => Vec::new(),
            listed => listed?,
        };
        found.retain(|found| cluster.is_none_or(|id| found.cluster == id));
        Ok(found)
    }

    async fn create(&self, order: &Order<'_>) -> Result<Found> {
        let region = &*order.site.region;
        let (place, body) = match order.part.kind {
            SERVICE_ACCOUNT => return self.create_account(order).await,
            NETWORK => (region, network::network_body()),
            SUBNET => (region, self.subnet_body(order)?),
            FIREWALL => (region, self.firewall_body(order)?),
            INSTANCE => (instance::zone(order)?, self.instance_body(order)?),
            ENDPOINT_GROUP => (balancer::group_zone(order.part), self.balancer_body(order)?),
            _ => (region, self.balancer_body(order)?),
        };
        self.insert(order, place, body).await
    }

    async fn complete(&self, order: &Order<'_>, found: Found) -> Result<Found> {
        if order.part.kind == SERVICE_ACCOUNT {
            return self.complete_account(order, found).await;
        }
        let (found, now) = self.settled(order, &found).await?;
        match order.part.kind {
            FIREWALL => self.correct_firewall(order, &found, &now).await?,
            BACKEND_SERVICE => self.correct_backends(order, &found, &now).await?,
            INSTANCE => instance::check_usable(&found)?,
            _ => {}
        }
        Ok(found)
    }

    async fn aim(
        &self,
        site: &Site,
        made: &BTreeMap<String, Found>,
        machines: &[BTreeMap<String, Found>],
        progress: Progress<'_>,
    ) -> Result<()> {
        self.aim_at(site, made, machines, progress).await
    }

    async fn remove(&self, _region: &str, found: &Found, progress: Progress<'_>) -> Result<()> {
        if found.kind == SERVICE_ACCOUNT.id {
            return self.remove_account(found, progress).await;
        }
        self.delete(found, progress).await
    }

    async fn controller(&self, site: &Site, made: &BTreeMap<String, Found>, kubernetes: Version) -> Result<Controller> {
        self.controller_of(site, made, kubernetes)
    }
}
