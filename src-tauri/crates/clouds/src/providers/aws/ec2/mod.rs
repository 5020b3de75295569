//! Machines on EC2, and what they need around them.

mod balancer;
mod catalogue;
mod check;
mod controller;
mod firewall;
pub mod identity;
mod images;
mod instance;
pub mod marks;
pub mod network;
pub mod parts;
pub mod prices;
mod targets;
mod volume;

use std::{collections::BTreeMap, time::Duration};

use async_trait::async_trait;
use slipway_model::{AccountCheck, Catalogue, CloudNetwork, Error, Image, Prices, Region, Result, Version};

use self::parts::*;
use super::api::{Client, Query, Xml};
use crate::{Cloud, Controller, Found, Kind, Machine, Manners, Order, Part, Progress, Site, http::gone_is_none};

pub struct Ec2 {
    pub client: Client,
    /// Where calls that concern no region go.
    pub home: String,
}

/// The account, in one region.
#[derive(Clone, Copy)]
pub struct Regional<'a> {
    pub client: &'a Client,
    pub region: &'a str,
}

impl Regional<'_> {
    pub async fn call(self, doing: &str, query: Query) -> Result<Xml> {
        self.client.call(self.region, doing, &query).await
    }

    pub async fn insist(self, doing: &str, query: Query) -> Result<Xml> {
        self.client.insist(self.region, doing, &query).await
    }

    pub async fn list(self, doing: &str, query: Query, set: &str) -> Result<Vec<Xml>> {
        self.client.list(self.region, doing, &query, set).await
    }

    pub async fn delete(self, doing: &str, query: Query) -> Result<()> {
        gone_is_none(self.call(doing, query).await).map(drop)
    }
}

fn unknown(kind: &str) -> Error {
    Error::internal(format!("Slipway cannot do that to AWS's `{kind}`."))
}

impl Ec2 {
    pub fn at<'a>(&'a self, region: &'a str) -> Regional<'a> {
        Regional { client: &self.client, region }
    }
}

#[async_trait]
impl Cloud for Ec2 {
    /// A balancer's network interfaces outlive it by minutes.
    fn manners(&self) -> Manners {
        Manners { settles_in: Duration::from_secs(3), lets_go_in: Duration::from_secs(10 * 60) }
    }

    async fn check(&self) -> Result<AccountCheck> {
        check::account(self.at(&self.home)).await
    }

    async fn regions(&self) -> Result<Vec<Region>> {
        catalogue::regions(self.at(&self.home)).await
    }

    async fn catalogue(&self, region: &str) -> Result<Catalogue> {
        catalogue::read(self.at(region)).await
    }

    async fn private_networks(&self, region: &str) -> Result<Vec<CloudNetwork>> {
        catalogue::private_networks(self.at(region)).await
    }

    async fn image(&self, region: &str, id: &str) -> Result<Image> {
        images::by_id(self.at(region), id).await.map(|(image, _)| image)
    }

    async fn prices(&self, region: &str, sizes: &[String]) -> Result<Prices> {
        prices::read(self.at(region), sizes).await
    }

    fn kinds(&self) -> &'static [Kind] {
        KINDS
    }

    fn site_parts(&self, site: &Site) -> Vec<Part> {
        of_site(site)
    }

    fn machine_parts(&self, _: &Site, machine: &Machine) -> Vec<Part> {
        vec![of_machine(machine)]
    }

    async fn list(&self, region: &str, kind: Kind, cluster: Option<&str>) -> Result<Vec<Found>> {
        let aws = self.at(region);
        match kind {
            VPC | GATEWAY | SUBNET => network::list(aws, kind, cluster).await,
            GROUP => firewall::list(aws, cluster).await,
            ROLE | PROFILE => identity::list(aws, kind, cluster).await,
            VOLUME => volume::list(aws, cluster).await,
            INSTANCE => instance::list(aws, cluster).await,
            TARGET_GROUP | BALANCER | CLASSIC_BALANCER => balancer::list(aws, kind, cluster).await,
            _ => Err(unknown(kind.id)),
        }
    }

    async fn create(&self, order: &Order<'_>) -> Result<Found> {
        let (aws, Part { kind, name, .. }) = (self.at(&order.site.region), order.part);
        let id = match *kind {
            VPC => network::create_vpc(aws, order).await,
            GATEWAY => network::create_gateway(aws, order).await,
            SUBNET => network::create_subnet(aws, order).await,
            GROUP => firewall::create(aws, order).await,
            ROLE => identity::create_role(aws, order).await,
            PROFILE => identity::create_profile(aws, order).await,
            INSTANCE => instance::create(aws, order).await,
            TARGET_GROUP => targets::create_group(aws, order).await,
            BALANCER => balancer::create(aws, order).await,
            _ => Err(unknown(kind.id)),
        };
        Ok(Found::new(*kind, id?, name, &order.site.cluster_id))
    }

    async fn complete(&self, order: &Order<'_>, found: Found) -> Result<Found> {
        let aws = self.at(&order.site.region);
        match order.part.kind {
            VPC => network::complete_vpc(aws, order, &found).await?,
            GATEWAY => network::complete_gateway(aws, order, &found).await?,
            SUBNET => network::complete_subnet(aws, order, &found).await?,
            GROUP => firewall::complete(aws, order, &found).await?,
            ROLE => identity::complete_role(aws, order, &found).await?,
            PROFILE => identity::complete_profile(aws, order, &found).await?,
            INSTANCE => return instance::complete(aws, order, found).await,
            BALANCER => return balancer::complete(aws, order, found).await,
            _ => {}
        }
        Ok(found)
    }

    async fn aim(
        &self,
        site: &Site,
        made: &BTreeMap<String, Found>,
        machines: &[BTreeMap<String, Found>],
        _: Progress<'_>,
    ) -> Result<()> {
        let group = made.get(TARGET_GROUP.id).ok_or_else(|| Error::internal("The target group has not been made."))?;
        let instances: Vec<_> = machines.iter().filter_map(|parts| Some(&*parts.get(INSTANCE.id)?.id)).collect();
        targets::aim(self.at(&site.region), &group.id, &instances).await
    }

    async fn remove(&self, region: &str, found: &Found, progress: Progress<'_>) -> Result<()> {
        let aws = self.at(region);
        match KINDS.iter().find(|kind| kind.id == found.kind).copied() {
            Some(VPC) => aws.delete("delete the VPC", Query::ec2("DeleteVpc").set("VpcId", &found.id)).await,
            Some(GATEWAY) => network::remove_gateway(aws, found).await,
            Some(SUBNET) => {
                aws.delete("delete the subnet", Query::ec2("DeleteSubnet").set("SubnetId", &found.id)).await
            }
            Some(GROUP) => firewall::remove(aws, found).await,
            Some(ROLE) => identity::remove_role(aws, found).await,
            Some(PROFILE) => identity::remove_profile(aws, found).await,
            Some(VOLUME) => volume::remove(aws, found, progress).await,
            Some(INSTANCE) => instance::remove(aws, found, progress).await,
            Some(TARGET_GROUP) => targets::remove_group(aws, found).await,
            Some(BALANCER) => balancer::remove(aws, found, progress).await,
            Some(CLASSIC_BALANCER) => balancer::remove_classic(aws, found).await,
            _ => Err(unknown(&found.kind)),
        }
    }

    async fn controller(&self, site: &Site, _: &BTreeMap<String, Found>, kubernetes: Version) -> Result<Controller> {
        Ok(controller::for_site(site, kubernetes))
    }
}
