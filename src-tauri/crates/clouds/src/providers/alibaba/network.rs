//! A region's zones and VPCs, and whether a part of a network still exists. Nothing here changes any.

use ipnet::Ipv4Net;
use serde_json::Value;
use slipway_model::{CloudNetwork, Result, Subnet};

use super::client::{Call, Client, SLB, Service, VPC, given, list, text};

pub struct Vpc {
    /// Its subnets are its vSwitches.
    pub network: CloudNetwork,
    pub ranges: Vec<Ipv4Net>,
}

/// A kind of thing that can be looked up by its id.
struct Sort {
    prefix: &'static str,
    noun: &'static str,
    service: Service,
    action: &'static str,
    key: &'static str,
    items: &'static str,
}

const VPCS: &str = "/Vpcs/Vpc";
const VSWITCHES: &str = "/VSwitches/VSwitch";
static SORTS: [Sort; 5] = [
    Sort { prefix: "vpc-", noun: "VPC", service: VPC, action: "DescribeVpcs", key: "VpcId", items: VPCS },
    Sort {
        prefix: "vsw-",
        noun: "vSwitch",
        service: VPC,
        action: "DescribeVSwitches",
        key: "VSwitchId",
        items: VSWITCHES,
    },
    Sort {
        prefix: "ngw-",
        noun: "NAT gateway",
        service: VPC,
        action: "DescribeNatGateways",
        key: "NatGatewayId",
        items: "/NatGateways/NatGateway",
    },
    Sort {
        prefix: "eip-",
        noun: "elastic address",
        service: VPC,
        action: "DescribeEipAddresses",
        key: "AllocationId",
        items: "/EipAddresses/EipAddress",
    },
    Sort {
        prefix: "lb-",
        noun: "balancer",
        service: SLB,
        action: "DescribeLoadBalancers",
        key: "LoadBalancerId",
        items: "/LoadBalancers/LoadBalancer",
    },
];

fn sort_of(id: &str) -> Option<&'static Sort> {
    SORTS.iter().find(|sort| id.starts_with(sort.prefix))
}

/// `None` for what [`Client::exists`] cannot look up.
pub fn noun_of(id: &str) -> Option<&'static str> {
    sort_of(id).map(|sort| sort.noun)
}

impl Client {
    pub async fn zones(&self, region: &str) -> Result<Vec<String>> {
        let answer = self.call("list the zones", Call::reading(VPC, region, "DescribeZones")).await?;
        Ok(list(&answer["Zones"]["Zone"]).iter().filter_map(|zone| given(&zone["ZoneId"])).collect())
    }

    pub async fn vpcs(&self, region: &str) -> Result<Vec<Vpc>> {
        let vpcs = self.all("list the VPCs", &Call::reading(VPC, region, "DescribeVpcs"), VPCS).await?;
        let switches =
            self.all("list the vSwitches", &Call::reading(VPC, region, "DescribeVSwitches"), VSWITCHES).await?;
        let vpc = |vpc: &Value| {
            let subnets = switches.iter().filter(|each| each["VpcId"] == vpc["VpcId"]).filter_map(subnet).collect();
            let further = list(&vpc["SecondaryCidrBlocks"]["SecondaryCidrBlock"]);
            Vpc {
                network: CloudNetwork { id: text(&vpc["VpcId"]), name: text(&vpc["VpcName"]), subnets },
                ranges: std::iter::once(&vpc["CidrBlock"]).chain(further).filter_map(range).collect(),
            }
        };
        Ok(vpcs.iter().map(vpc).collect())
    }

    /// `None` for a kind that it cannot look up.
    pub async fn exists(&self, region: &str, id: &str) -> Result<Option<bool>> {
        let Some(sort) = sort_of(id) else { return Ok(None) };
        let call = Call::reading(sort.service, region, sort.action).with(sort.key, id);
        let found = self.all(&format!("look for the {} {id}", sort.noun), &call, sort.items).await?;
        Ok(Some(found.iter().any(|each| each[sort.key] == id)))
    }
}

fn subnet(switch: &Value) -> Option<Subnet> {
    let (name, zone) = (text(&switch["VSwitchName"]), given(&switch["ZoneId"]));
    Some(Subnet { id: given(&switch["VSwitchId"])?, name, zone, range: range(&switch["CidrBlock"])? })
}

fn range(value: &Value) -> Option<Ipv4Net> {
    value.as_str()?.parse().ok()
}
