//! What Slipway makes itself, before kOps begins: the state's bucket and the VPC. All else is Terraform's.

use std::{collections::BTreeMap, sync::Arc};

use async_trait::async_trait;
use ipnet::Ipv4Net;
use slipway_clouds::{
    Class, Cloud, Controller, Found, Kind, MARK, Machine, Manners, Order, Part, Progress, Site,
    aws::{
        api::{Bucket, Query},
        ec2::{
            Ec2,
            parts::{GATEWAY, SUBNET, VPC},
        },
    },
};
use slipway_model::*;

pub const BUCKET: Kind = Kind { id: "bucket", noun: "S3 bucket", class: Class::Free };
const KINDS: &[Kind] = &[BUCKET, VPC, GATEWAY, SUBNET];
/// etcd's backups come and go all day, and each would leave a version behind.
const OLD_VERSIONS_EXPIRE: &str = "<Rule><ID>old-versions</ID><Filter><Prefix></Prefix></Filter>\
    <Status>Enabled</Status>\
    <NoncurrentVersionExpiration><NoncurrentDays>30</NoncurrentDays></NoncurrentVersionExpiration></Rule>";
const PRIVATE: &str = "<BlockPublicAcls>true</BlockPublicAcls><IgnorePublicAcls>true</IgnorePublicAcls>\
    <BlockPublicPolicy>true</BlockPublicPolicy><RestrictPublicBuckets>true</RestrictPublicBuckets>";

pub struct Ground {
    pub ec2: Arc<Ec2>,
    pub has_bucket: bool,
}

/// A bucket cannot be tagged as it is made, so its name is its mark.
pub fn bucket_name(cluster_id: &str) -> String {
    format!("slipway-{cluster_id}-state")
}

/// The primary one first.
pub async fn ranges_of(ec2: &Ec2, region: &str, vpc: &str) -> Result<Vec<Ipv4Net>> {
    let query = Query::ec2("DescribeVpcs").filter("vpc-id", [vpc]);
    let listed = ec2.at(region).list("describe the VPC", query, "vpcSet").await?;
    let found = listed.first().ok_or_else(|| Error::new(ErrorCode::NotFound, "The VPC is gone.").about(vpc))?;
    let primary = found.need("cidrBlock")?;
    let others = found.items("cidrBlockAssociationSet").filter(|each| each.is("cidrBlockState/state", "associated"));
    let others = others.filter_map(|each| each.text("cidrBlock")).filter(|range| *range != primary);
    std::iter::once(primary).chain(others).map(|range| range.parse().map_err(Error::internal)).collect()
}

impl Ground {
    fn bucket<'a>(&'a self, region: &'a str, name: &'a str) -> Bucket<'a> {
        Bucket { client: &self.ec2.client, region, name }
    }
}

#[async_trait]
impl Cloud for Ground {
    fn manners(&self) -> Manners {
        self.ec2.manners()
    }

    async fn check(&self) -> Result<AccountCheck> {
        self.ec2.check().await
    }

    async fn regions(&self) -> Result<Vec<Region>> {
        self.ec2.regions().await
    }

    async fn catalogue(&self, region: &str) -> Result<Catalogue> {
        self.ec2.catalogue(region).await
    }

    async fn image(&self, region: &str, id: &str) -> Result<Image> {
        self.ec2.image(region, id).await
    }

    async fn prices(&self, region: &str, sizes: &[String]) -> Result<Prices> {
        self.ec2.prices(region, sizes).await
    }

    fn kinds(&self) -> &'static [Kind] {
        if self.has_bucket { KINDS } else { &KINDS[1..] }
    }

    fn site_parts(&self, site: &Site) -> Vec<Part> {
        let summary = "a private, versioned S3 bucket for the state of kOps and Terraform";
        let mut parts = vec![Part::new(BUCKET, BUCKET.id, bucket_name(&site.cluster_id), summary)];
        parts.extend(self.ec2.site_parts(site));
        parts.retain(|part| self.kinds().contains(&part.kind));
        parts
    }

    fn machine_parts(&self, _: &Site, _: &Machine) -> Vec<Part> {
        Vec::new()
    }

    async fn list(&self, region: &str, kind: Kind, cluster: Option<&str>) -> Result<Vec<Found>> {
        if kind != BUCKET {
            return self.ec2.list(region, kind, cluster).await;
        }
        let Some(id) = cluster else { return Ok(Vec::new()) };
        let name = bucket_name(id);
        let location = self.bucket(region, &name).location().await?;
        Ok(location.map(|_| Found::new(BUCKET, &name, name.clone(), id)).into_iter().collect())
    }

    async fn create(&self, order: &Order<'_>) -> Result<Found> {
        if order.part.kind != BUCKET {
            return self.ec2.create(order).await;
        }
        let name = &order.part.name;
        self.bucket(&order.site.region, name).create().await?;
        Ok(Found::new(BUCKET, name, name.clone(), order.site.cluster_id.clone()))
    }

    async fn complete(&self, order: &Order<'_>, found: Found) -> Result<Found> {
        if order.part.kind != BUCKET {
            return self.ec2.complete(order, found).await;
        }
        let bucket = self.bucket(&order.site.region, &order.part.name);
        let tags = format!("<TagSet><Tag><Key>{MARK}</Key><Value>{}</Value></Tag></TagSet>", order.site.cluster_id);
        for (setting, root, content) in [
            ("publicAccessBlock", "PublicAccessBlockConfiguration", PRIVATE),
            ("versioning", "VersioningConfiguration", "<Status>Enabled</Status>"),
            ("lifecycle", "LifecycleConfiguration", OLD_VERSIONS_EXPIRE),
            ("tagging", "Tagging", tags.as_str()),
        ] {
            // A new bucket is not known everywhere at once.
            let configured = bucket.configure(setting, root, content).await;
            configured.map_err(|error| if error.code == ErrorCode::NotFound { error.transient() } else { error })?;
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
        Err(Error::internal("The API's balancer is Terraform's."))
    }

    async fn remove(&self, region: &str, found: &Found, progress: Progress<'_>) -> Result<()> {
        match found.kind == BUCKET.id {
            true => self.bucket(region, &found.id).remove().await,
            false => self.ec2.remove(region, found, progress).await,
        }
    }

    async fn controller(&self, _: &Site, _: &BTreeMap<String, Found>, _: Version) -> Result<Controller> {
        Err(Error::internal("kOps installs the cloud's controller."))
    }
}
