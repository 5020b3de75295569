//! Regions, zones, instance types, and the user's networks.

use std::collections::BTreeMap;

use futures::try_join;
use slipway_model::{Catalogue, CloudNetwork, Region, Result, Size, Subnet};

use super::{
    Query, Regional, Xml, images,
    marks::tag,
    network::{default_route, is_main},
};
use crate::MARK;

/// Those that the account has enabled.
pub async fn regions(aws: Regional<'_>) -> Result<Vec<Region>> {
    let listed = aws.list("list regions", Query::ec2("DescribeRegions"), "regionInfo").await?;
    let region = |item: &Xml| {
        let id = item.text("regionName")?;
        Some(Region { id: id.into(), title: item.text("geographySet/item/name").unwrap_or(id).into() })
    };
    let mut regions: Vec<_> = listed.iter().filter_map(region).collect();
    regions.sort_by(|one, other| one.id.cmp(&other.id));
    Ok(regions)
}

pub async fn read(aws: Regional<'_>) -> Result<Catalogue> {
    let zones = zones(aws).await?;
    let (sizes, images, networks) = try_join!(sizes(aws, &zones), images::current(aws), networks(aws, &zones, true))?;
    Ok(Catalogue { zones, sizes, images, networks, ..Catalogue::default() })
}

pub async fn private_networks(aws: Regional<'_>) -> Result<Vec<CloudNetwork>> {
    let zones = zones(aws).await?;
    networks(aws, &zones, false).await
}

/// Without Local and Wavelength Zones, which lack balancers and most sizes.
async fn zones(aws: Regional<'_>) -> Result<Vec<String>> {
    let listed = aws.list("list zones", Query::ec2("DescribeAvailabilityZones"), "availabilityZoneInfo").await?;
    let usable =
        listed.iter().filter(|zone| zone.is("zoneType", "availability-zone") && zone.is("zoneState", "available"));
    let mut zones: Vec<_> = usable.filter_map(|zone| zone.text("zoneName")).map(String::from).collect();
    zones.sort();
    Ok(zones)
}

async fn sizes(aws: Regional<'_>, zones: &[String]) -> Result<Vec<Size>> {
    let types = Query::ec2("DescribeInstanceTypes").set("MaxResults", 100);
    let offers = Query::ec2("DescribeInstanceTypeOfferings").set("LocationType", "availability-zone");
    let (types, offers) = try_join!(
        aws.list("list instance types", types, "instanceTypeSet"),
        aws.list("list where instance types are sold", offers.set("MaxResults", 1000), "instanceTypeOfferingSet"),
    )?;
    let mut sold_in: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for offer in &offers {
        sold_in.entry(offer.need("instanceType")?).or_default().push(offer.need("location")?);
    }
    let size = |item: &Xml| {
        let id = item.text("instanceType")?;
        let sold_in = sold_in.get(id)?;
        item.items("supportedUsageClasses").find(|class| class.value() == "on-demand")?;
        let mut architectures = item.items("processorInfo/supportedArchitectures");
        Some(Size {
            id: id.into(),
            cores: item.text("vCpuInfo/defaultVCpus")?.parse().ok()?,
            memory_bytes: item.text("memoryInfo/sizeInMiB")?.parse::<u64>().ok()?.checked_mul(1 << 20)?,
            architecture: architectures.find_map(|name| images::architecture(name.value()))?,
            zones: zones.iter().filter(|zone| sold_in.contains(&zone.as_str())).cloned().collect(),
            ..Size::default()
        })
    };
    let mut sizes: Vec<_> = types.iter().filter_map(size).filter(|size| !size.zones.is_empty()).collect();
    sizes.sort_by_cached_key(|size| (size.cores, size.memory_bytes, size.id.clone()));
    Ok(sizes)
}

/// A `public` subnet's default route is to an internet gateway. A private one's is to NAT, a firewall or another VPC.
/// Other clusters' networks are left out: a machine there would block their deletion.
async fn networks(aws: Regional<'_>, zones: &[String], public: bool) -> Result<Vec<CloudNetwork>> {
    let (vpcs, subnets, tables) = try_join!(
        aws.list("list VPCs", Query::ec2("DescribeVpcs").set("MaxResults", 1000), "vpcSet"),
        aws.list("list subnets", Query::ec2("DescribeSubnets").set("MaxResults", 1000), "subnetSet"),
        aws.list("list route tables", Query::ec2("DescribeRouteTables").set("MaxResults", 100), "routeTableSet"),
    )?;
    let fitting = |subnet: &Xml| {
        let (id, vpc) = (subnet.text("subnetId")?, subnet.text("vpcId")?);
        let own = tables.iter().find(|table| table.items("associationSet").any(|link| link.is("subnetId", id)));
        let table = own.or_else(|| tables.iter().find(|table| table.is("vpcId", vpc) && is_main(table)))?;
        let route = default_route(table).filter(|route| !route.is("state", "blackhole"))?;
        if route.text("gatewayId").is_some_and(|gateway| gateway.starts_with("igw-")) != public {
            return None;
        }
        Some(Subnet {
            id: id.into(),
            name: tag(subnet, "Name").unwrap_or(id).into(),
            zone: Some(zones.iter().find(|zone| subnet.is("availabilityZone", zone))?.clone()),
            range: subnet.text("cidrBlock")?.parse().ok()?,
        })
    };
    let network = |vpc: &Xml| {
        let id = vpc.text("vpcId")?;
        let mut subnets: Vec<_> = subnets.iter().filter(|subnet| subnet.is("vpcId", id)).filter_map(fitting).collect();
        subnets.sort_by_key(|subnet| subnet.range);
        let unnamed = if vpc.is("isDefault", "true") { "default" } else { id };
        Some(CloudNetwork { id: id.into(), name: tag(vpc, "Name").unwrap_or(unnamed).into(), subnets })
    };
    Ok(vpcs.iter().filter(|vpc| tag(vpc, MARK).is_none()).filter_map(network).collect())
}
