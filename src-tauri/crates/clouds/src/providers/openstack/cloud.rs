//! Which parts a site and a machine have, and which service looks after each.

use std::{collections::BTreeMap, time::Duration};

use async_trait::async_trait;
use slipway_model::{AccountCheck, Catalogue, Image, Prices, Region, Result, Version};

use super::{
    balancer, catalogue,
    client::Project,
    controller, firewall, floating, images,
    keystone::Service::{Cinder, Glance, Neutron, Nova, Octavia},
    kinds::*,
    network::{self, Place},
    servers::{self, BOOT_VOLUME},
    settings::Floating,
    volumes,
};
use crate::{
    Cloud, Controller, Found, Kind, Machine, Manners, Order, Part, Progress, Site,
    http::{forbidden_is_empty, gone_is_none},
};

#[async_trait]
impl Cloud for Project {
    /// Listings are consistent, but a create call whose connection broke may still be at work.
    fn manners(&self) -> Manners {
        Manners { settles_in: Duration::from_secs(2), lets_go_in: Duration::from_secs(120) }
    }

    async fn check(&self) -> Result<AccountCheck> {
        catalogue::check(self).await
    }

    async fn regions(&self) -> Result<Vec<Region>> {
        Ok(self.keystone().regions().await?.into_iter().map(|id| Region { title: id.clone(), id }).collect())
    }

    async fn catalogue(&self, region: &str) -> Result<Catalogue> {
        catalogue::catalogue(self, region).await
    }

    async fn image(&self, region: &str, id: &str) -> Result<Image> {
        images::named(&self.client(Glance, region).await?, id).await
    }

    /// OpenStack has no price list that a project's members can read.
    async fn prices(&self, _region: &str, _sizes: &[String]) -> Result<Prices> {
        Ok(Prices::default())
    }

    fn kinds(&self) -> &'static [Kind] {
        ALL
    }

    fn site_parts(&self, site: &Site) -> Vec<Part> {
        let part = |kind: Kind, suffix: &str, summary: &str| Part::new(kind, kind.id, site.name(suffix), summary);
        let group = |key: &str, summary: &str| Part::new(GROUP, key, site.name(key), summary).set_to(site.admitted());
        let mut parts = Vec::new();
        if site.existing.is_none() {
            parts.push(part(NETWORK, "network", "a network"));
            parts.push(part(SUBNET, "subnet", &format!("a subnet for {}", site.range)));
            parts.push(part(ROUTER, "router", "a router to the external network"));
        }
        parts.push(group(NODES, "a security group for all machines"));
        parts.push(group(CONTROL_PLANES, "a security group for the control planes"));
        if site.balancer {
            parts.push(part(BALANCER, "api", "a load balancer for the API").set_to(site.admitted()));
            parts.extend(self.floats().then(|| part(BALANCER_ADDRESS, "api", "a floating IP for the load balancer")));
        }
        parts
    }

    fn machine_parts(&self, _site: &Site, machine: &Machine) -> Vec<Part> {
        let part = |kind: Kind, summary: &str| Part::new(kind, kind.id, machine.name.clone(), summary);
        let server = match machine.size.disk_gib {
            Some(_) => format!("a server of the flavour {}", machine.size.id),
            None => format!("a server of the flavour {} with a {} GiB volume", machine.size.id, machine.disk_gib),
        };
        let address = self.floats().then(|| part(ADDRESS, "a floating IP"));
        [Some(part(PORT, "a port")), Some(part(SERVER, &server)), address].into_iter().flatten().collect()
    }

    /// What controllers made is listed only for a given cluster: Magnum's clusters have UUIDs for names too.
    async fn list(&self, region: &str, kind: Kind, cluster: Option<&str>) -> Result<Vec<Found>> {
        let neutron = self.client(Neutron, region);
        let mut listed = match kind {
            SERVER => servers::list(&self.client(Nova, region).await?, cluster).await?,
            VOLUME => match self.offered(Cinder, region).await? {
                Some(cinder) => forbidden_is_empty(volumes::list(&cinder, cluster).await)?,
                None => Vec::new(),
            },
            BALANCER => self.balancers(region, cluster).await?,
            GROUP => firewall::list(&neutron.await?, cluster).await?,
            ADDRESS | BALANCER_ADDRESS | ROUTER => {
                let listed = self.list_routed(region, kind, cluster).await;
                // A Neutron with provider networks alone has no such collections.
                if self.floats() { listed? } else { gone_is_none(listed)?.unwrap_or_default() }
            }
            _ => network::list(&neutron.await?, kind, cluster).await?,
        };
        listed.retain(|found| cluster.is_none_or(|id| found.cluster == id));
        Ok(listed.into_iter().map(|found| self.reachable(found)).collect())
    }

    async fn create(&self, order: &Order<'_>) -> Result<Found> {
        let (region, settings) = (&order.site.region, self.settings());
        let neutron = self.client(Neutron, region);
        match order.part.kind {
            SERVER => servers::create(&self.client(Nova, region).await?, order).await,
            BALANCER => balancer::create(self, order).await,
            ADDRESS | BALANCER_ADDRESS => floating::create(&neutron.await?, settings, order, port_behind(order)?).await,
            _ => network::create(&neutron.await?, settings, order).await,
        }
    }

    async fn complete(&self, order: &Order<'_>, mut found: Found) -> Result<Found> {
        let region = &order.site.region;
        let neutron = self.client(Neutron, region);
        match order.part.kind {
            ROUTER => network::attach_router(&neutron.await?, order, &found).await?,
            GROUP => firewall::set_rules(&neutron.await?, order, &found).await?,

            ADDRESS | BALANCER_ADDRESS => floating::attach(&neutron.await?, &found, port_behind(order)?).await?,
            SERVER => {
                found = servers::running(&self.client(Nova, region).await?, &found, order.progress).await?;
                if let Some(volume) = found.more.get(BOOT_VOLUME) {
                    volumes::mark(&self.client(Cinder, region).await?, volume, &found.cluster).await?;
                }
            }
            BALANCER => {
                found = balancer::complete(&self.client(Octavia, region).await?, order, &found).await?;
            }
            _ => {}
        }
        Ok(self.reachable(found))
    }

    async fn aim(
        &self,
        site: &Site,
        made: &BTreeMap<String, Found>,
        machines: &[BTreeMap<String, Found>],
        progress: Progress<'_>,
    ) -> Result<()> {
        let Some(found) = made.get(BALANCER.id) else { return Ok(()) };
        let octavia = self.client(Octavia, &site.region).await?;
        balancer::aim(&octavia, found, Place::of(site, made)?.subnet, machines, progress).await?;
        // A balancer that was made again has a new port.
        if let Some(address) = made.get(BALANCER_ADDRESS.id) {
            floating::attach(&self.client(Neutron, &site.region).await?, address, balancer::vip_port(found)?).await?;
        }
        Ok(())
    }

    async fn remove(&self, region: &str, found: &Found, progress: Progress<'_>) -> Result<()> {
        let (neutron, cinder) = (self.client(Neutron, region), self.client(Cinder, region));
        match kind(&found.kind)? {
            SERVER => {
                servers::remove(&self.client(Nova, region).await?, found, progress).await?;
                let Some(volume) = found.more.get(BOOT_VOLUME) else { return Ok(()) };
                volumes::remove(&cinder.await?, volume, progress).await
            }
            VOLUME => volumes::remove(&cinder.await?, &found.id, progress).await,
            BALANCER => balancer::remove(&self.client(Octavia, region).await?, found, progress).await,
            ADDRESS | BALANCER_ADDRESS => floating::remove(&neutron.await?, found).await,
            kind => {
                let neutron = neutron.await?;
                if kind == ROUTER {
                    network::detach_router(&neutron, found).await?;
                }
                neutron.delete(&network::collection(kind), &found.id, &[]).await
            }
        }
    }

    async fn controller(&self, site: &Site, made: &BTreeMap<String, Found>, kubernetes: Version) -> Result<Controller> {
        controller::controller(self, site, made, kubernetes).await
    }
}

impl Project {
    fn floats(&self) -> bool {
        self.settings().floating != Floating::None
    }

    /// Without floating IPs, servers and the balancer are dialled at their fixed addresses.
    fn reachable(&self, found: Found) -> Found {
        let fixed = found.private.map(|address| address.to_string()).or_else(|| balancer::vip(&found));
        if self.floats() { found } else { Found { public: fixed, ..found } }
    }

    async fn balancers(&self, region: &str, cluster: Option<&str>) -> Result<Vec<Found>> {
        let Some(octavia) = self.offered(Octavia, region).await? else { return Ok(Vec::new()) };
        forbidden_is_empty(balancer::list(&octavia, cluster).await)
    }

    async fn list_routed(&self, region: &str, kind: Kind, cluster: Option<&str>) -> Result<Vec<Found>> {
        let (neutron, mut service_ports) = (self.client(Neutron, region).await?, Vec::new());
        if kind == ROUTER {
            return network::list(&neutron, kind, cluster).await;
        }
        if kind == BALANCER_ADDRESS && cluster.is_some() {
            let balancers = self.balancers(region, cluster).await?;
            let of_services = balancers.iter().filter(|found| found.by_cluster);
            service_ports.extend(of_services.flat_map(balancer::vip_port).map(String::from));
        }
        floating::list(&neutron, kind, cluster, &service_ports).await
    }
}

/// The port that a floating IP leads to.
fn port_behind<'a>(order: &'a Order<'_>) -> Result<&'a str> {
    match order.part.kind {
        ADDRESS => Ok(&order.needs(PORT.id)?.id),
        _ => balancer::vip_port(order.needs(BALANCER.id)?),
    }
}
