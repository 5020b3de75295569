//! A new VPC. Its subnets all use its main route table, which comes and goes with it.

use slipway_model::{Error, Result};

use super::{
    Query, Regional, Xml,
    marks::{Listing, tagged, tags, tags_for_controller},
    parts::{GATEWAY, SUBNET, VPC, subnet_key, vpc_id},
};
use crate::{
    Found, Kind, Order,
    http::{gone_is_none, poll},
    providers::aws::api::has_code,
};

pub const EVERYWHERE: &str = "0.0.0.0/0";

const VPCS: Listing = Listing {
    kind: VPC,
    action: "DescribeVpcs",
    set: "vpcSet",
    id_field: "vpcId",
    id_filter: "vpc-id",
    made_by_controllers: false,
};
const GATEWAYS: Listing = Listing {
    kind: GATEWAY,
    action: "DescribeInternetGateways",
    set: "internetGatewaySet",
    id_field: "internetGatewayId",
    id_filter: "internet-gateway-id",
    made_by_controllers: false,
};
const SUBNETS: Listing = Listing {
    kind: SUBNET,
    action: "DescribeSubnets",
    set: "subnetSet",
    id_field: "subnetId",
    id_filter: "subnet-id",
    made_by_controllers: false,
};

pub async fn list(aws: Regional<'_>, kind: Kind, cluster: Option<&str>) -> Result<Vec<Found>> {
    let listing = match kind {
        VPC => VPCS,
        GATEWAY => GATEWAYS,
        _ => SUBNETS,
    };
    Ok(listing.marked(aws, cluster).await?.into_iter().map(|(found, _)| found).collect())
}

pub async fn create_vpc(aws: Regional<'_>, order: &Order<'_>) -> Result<String> {
    let query = tagged(Query::ec2("CreateVpc").set("CidrBlock", order.site.range), &[("vpc", tags(order))]);
    Ok(aws.call("make a VPC", query.once()).await?.need("vpc/vpcId")?.into())
}

pub async fn complete_vpc(aws: Regional<'_>, order: &Order<'_>, vpc: &Found) -> Result<()> {
    available(aws, &VPCS, order, vpc).await?;
    let query = Query::ec2("ModifyVpcAttribute").set("VpcId", &vpc.id).set("EnableDnsHostnames.Value", true);
    aws.insist("turn on the VPC's host names", query).await.map(drop)
}

pub async fn create_gateway(aws: Regional<'_>, order: &Order<'_>) -> Result<String> {
    let query = tagged(Query::ec2("CreateInternetGateway"), &[("internet-gateway", tags(order))]);
    Ok(aws.call("make an internet gateway", query.once()).await?.need("internetGateway/internetGatewayId")?.into())
}

pub async fn complete_gateway(aws: Regional<'_>, order: &Order<'_>, gateway: &Found) -> Result<()> {
    let vpc = vpc_id(order)?;
    let attach = Query::ec2("AttachInternetGateway").set("InternetGatewayId", &gateway.id).set("VpcId", vpc);
    // If either is attached to something else, the route is refused below.
    if let Err(error) = aws.insist("attach the internet gateway", attach).await
        && !has_code(&error, "Resource.AlreadyAssociated")
    {
        return Err(error);
    }
    let table = poll("the VPC's route table", order.progress, || async {
        let query = Query::ec2("DescribeRouteTables").filter("vpc-id", [vpc]).set("MaxResults", 100);
        Ok(aws.list("list route tables", query, "routeTableSet").await?.into_iter().find(is_main))
    })
    .await?;
    let action = match default_route(&table) {
        Some(route) if route.is("gatewayId", &gateway.id) => return Ok(()),
        Some(_) => "ReplaceRoute",
        None => "CreateRoute",
    };
    let route = Query::ec2(action).set("RouteTableId", table.need("routeTableId")?).set("GatewayId", &gateway.id);
    match aws.insist("add a route to the internet", route.set("DestinationCidrBlock", EVERYWHERE)).await {
        Err(error) if !has_code(&error, "RouteAlreadyExists") => Err(error),
        _ => Ok(()),
    }
}

pub async fn remove_gateway(aws: Regional<'_>, gateway: &Found) -> Result<()> {
    let about = |action| Query::ec2(action).set("InternetGatewayId", &gateway.id);
    let described = GATEWAYS.one(aws, &gateway.id).await?;
    if let Some(vpc) = described.as_ref().and_then(|item| item.text("attachmentSet/item/vpcId")) {
        let detached = aws.call("detach the internet gateway", about("DetachInternetGateway").set("VpcId", vpc)).await;
        if let Err(error) = gone_is_none(detached)
            && !has_code(&error, "Gateway.NotAttached")
        {
            return Err(error);
        }
    }
    aws.delete("delete the internet gateway", about("DeleteInternetGateway")).await
}

pub async fn create_subnet(aws: Regional<'_>, order: &Order<'_>) -> Result<String> {
    let zone = order.site.zones.iter().find(|zone| subnet_key(zone) == order.part.key);
    let (zone, range) = zone
        .and_then(|zone| Some((zone, order.site.zone_range(zone)?)))
        .ok_or_else(|| Error::internal("The network has no range for the zone."))?;
    let mut tags = tags_for_controller(order);
    tags.extend(order.site.controller.then(|| ("kubernetes.io/role/elb".into(), "1".into())));
    let query = Query::ec2("CreateSubnet").set("VpcId", vpc_id(order)?).set("AvailabilityZone", zone);
    let query = tagged(query.set("CidrBlock", range), &[("subnet", tags)]);
    Ok(aws.insist("make a subnet", query.once()).await?.need("subnet/subnetId")?.into())
}

pub async fn complete_subnet(aws: Regional<'_>, order: &Order<'_>, subnet: &Found) -> Result<()> {
    available(aws, &SUBNETS, order, subnet).await
}

async fn available(aws: Regional<'_>, listing: &Listing, order: &Order<'_>, found: &Found) -> Result<()> {
    poll(&format!("the {} {} to be available", listing.kind.noun, found.name), order.progress, || async {
        Ok(listing.one(aws, &found.id).await?.filter(|item| item.is("state", "available")).map(drop))
    })
    .await
}

pub fn is_main(table: &Xml) -> bool {
    table.items("associationSet").any(|association| association.is("main", "true"))
}

pub fn default_route(table: &Xml) -> Option<&Xml> {
    table.items("routeSet").find(|route| route.is("destinationCidrBlock", EVERYWHERE))
}
