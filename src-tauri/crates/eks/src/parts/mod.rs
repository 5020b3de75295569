//! An EKS cluster as a site of parts, so that its resources are recorded, made and removed like any cloud's.

pub mod control_plane;
pub mod node_group;
pub mod roles;

use std::collections::BTreeMap;

use async_trait::async_trait;
use serde::de::DeserializeOwned;
use slipway_clouds::{
    Class, Cloud, Controller, Found, Kind, Machine, Manners, Order, Part, Progress, Site,
    aws::{
        api::Query,
        ec2::parts::{BALANCER, CLASSIC_BALANCER, GATEWAY, GROUP, ROLE, SUBNET, TARGET_GROUP, VOLUME, VPC, of_site},
    },
};
use slipway_model::{AccountCheck, Catalogue, Error, Image, Prices, Region, Result, Version};

use crate::api::{Client, Target, live::Standing};

pub const CLUSTER: Kind = Kind { id: "eks-cluster", noun: "EKS cluster", class: Class::Machine };
pub const TEMPLATE: Kind = Kind { id: "launch-template", noun: "launch template", class: Class::Free };
pub const NODE_GROUP: Kind = Kind { id: "node-group", noun: "node group", class: Class::Machine };
const KINDS: &[Kind] = &[
    VPC,
    GATEWAY,
    SUBNET,
    ROLE,
    CLUSTER,
    GROUP,
    TEMPLATE,
    VOLUME,
    NODE_GROUP,
    TARGET_GROUP,
    BALANCER,
    CLASSIC_BALANCER,
];

pub struct Parts {
    pub client: Client,
    /// The cluster's name in EKS, which is the site's stem.
    pub name: String,
    pub cluster_id: String,
    pub has_storage: bool,
}

/// What is wanted of a part travels in its settings.
fn settings<T: DeserializeOwned>(order: &Order<'_>) -> Result<T> {
    serde_json::from_str(&order.part.settings).map_err(Error::internal)
}

impl Parts {
    /// EKS's controllers mark what they make with the cluster's name, and not with its id.
    async fn made_by_controllers(&self, kind: Kind) -> Result<Vec<Found>> {
        let cluster = self.client.describe::<Standing>(Target::Cluster(&self.name)).await?;
        if cluster.as_ref().is_some_and(|cluster| !cluster.is_of(&self.cluster_id)) {
            return Ok(Vec::new());
        }
        let mut all = self.client.ec2.list(&self.client.region, kind, Some(self.name.as_str())).await?;
        all.retain(|found| found.by_cluster);
        for found in &mut all {
            found.cluster.clone_from(&self.cluster_id);
            found.goes_with_owner |= cluster.is_some() && control_plane::is_its_security_group(found);
        }
        Ok(all)
    }

    /// Managed nodes in a public subnet need public addresses, and Services' balancers find their subnets by this tag.
    async fn open_subnet(&self, subnet: &Found) -> Result<()> {
        let aws = self.client.aws();
        let query = Query::ec2("ModifySubnetAttribute").set("SubnetId", &subnet.id);
        aws.insist("turn on the subnet's public addresses", query.set("MapPublicIpOnLaunch.Value", true)).await?;
        let query = Query::ec2("CreateTags").set("ResourceId.1", &subnet.id);
        let query = query.set("Tag.1.Key", "kubernetes.io/role/elb").set("Tag.1.Value", 1);
        aws.insist("tag the subnet", query).await.map(drop)
    }
}

#[async_trait]
impl Cloud for Parts {
    fn manners(&self) -> Manners {
        self.client.ec2.manners()
    }

    async fn check(&self) -> Result<AccountCheck> {
        self.client.ec2.check().await
    }

    async fn regions(&self) -> Result<Vec<Region>> {
        self.client.ec2.regions().await
    }

    async fn catalogue(&self, region: &str) -> Result<Catalogue> {
        self.client.ec2.catalogue(region).await
    }

    async fn image(&self, region: &str, id: &str) -> Result<Image> {
        self.client.ec2.image(region, id).await
    }

    async fn prices(&self, region: &str, sizes: &[String]) -> Result<Prices> {
        self.client.ec2.prices(region, sizes).await
    }

    fn kinds(&self) -> &'static [Kind] {
        KINDS
    }

    /// The cluster and its groups are parts too, but have steps of their own.
    fn site_parts(&self, site: &Site) -> Vec<Part> {
        let network = of_site(site).into_iter().filter(|part| matches!(part.kind, VPC | GATEWAY | SUBNET));
        network.chain(roles::parts(site, self.has_storage)).collect()
    }

    fn machine_parts(&self, _: &Site, _: &Machine) -> Vec<Part> {
        Vec::new()
    }

    async fn list(&self, region: &str, kind: Kind, cluster: Option<&str>) -> Result<Vec<Found>> {
        match kind {
            VPC | GATEWAY | SUBNET | ROLE => self.client.ec2.list(region, kind, cluster).await,
            CLUSTER => control_plane::list(self).await,
            TEMPLATE => node_group::list_templates(self).await,
            NODE_GROUP => node_group::list(self).await,
            VOLUME => {
                // The add-on `aws-ebs` marks its volumes with the id.
                let mut all = self.client.ec2.list(region, kind, Some(self.cluster_id.as_str())).await?;
                all.retain(|found| found.by_cluster);
                all.extend(self.made_by_controllers(kind).await?);
                Ok(all)
            }
            _ => self.made_by_controllers(kind).await,
        }
    }

    async fn create(&self, order: &Order<'_>) -> Result<Found> {
        let id = match order.part.kind {
            ROLE => roles::create(self.client.aws(), order).await?,
            CLUSTER => control_plane::create(self, order).await?,
            TEMPLATE => node_group::create_template(self, order).await?,
            NODE_GROUP => node_group::create(self, order).await?,
            _ => return self.client.ec2.create(order).await,
        };
        Ok(Found::new(order.part.kind, id, &order.part.name, &self.cluster_id))
    }

    async fn complete(&self, order: &Order<'_>, found: Found) -> Result<Found> {
        match order.part.kind {
            ROLE => roles::complete(self.client.aws(), order).await?,
            CLUSTER => return control_plane::complete(self, order, found).await,
            TEMPLATE => {}
            NODE_GROUP => node_group::complete(self, order).await?,
            SUBNET => {
                let subnet = self.client.ec2.complete(order, found).await?;
                self.open_subnet(&subnet).await?;
                return Ok(subnet);
            }
            _ => return self.client.ec2.complete(order, found).await,
        }
        Ok(found)
    }

    async fn aim(
        &self,
        _: &Site,
        _: &BTreeMap<String, Found>,
        _: &[BTreeMap<String, Found>],
        _: Progress<'_>,
    ) -> Result<()> {
        Err(Error::internal("EKS balances its API itself."))
    }

    async fn remove(&self, region: &str, found: &Found, progress: Progress<'_>) -> Result<()> {
        match KINDS.iter().find(|kind| kind.id == found.kind).copied() {
            Some(CLUSTER) => control_plane::remove(self, progress).await,
            Some(NODE_GROUP) => self.client.remove(Target::Group(&self.name, &found.name), &[], progress).await,
            Some(TEMPLATE) => {
                let query = Query::ec2("DeleteLaunchTemplate").set("LaunchTemplateId", &found.id);
                self.client.aws().delete("delete the launch template", query).await
            }
            _ if found.by_cluster => {
                let found = Found { cluster: self.name.clone(), ..found.clone() };
                self.client.ec2.remove(region, &found, progress).await
            }
            _ => self.client.ec2.remove(region, found, progress).await,
        }
    }

    async fn controller(&self, _: &Site, _: &BTreeMap<String, Found>, _: Version) -> Result<Controller> {
        Err(Error::internal("EKS runs the cloud's controller itself."))
    }
}
