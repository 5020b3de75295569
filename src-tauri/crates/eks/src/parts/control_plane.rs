//! The EKS cluster itself.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use slipway_clouds::{
    Cloud, Found, MARK, Order, Part, Progress, Site,
    aws::{
        api::Query,
        ec2::parts::{GROUP, subnet_id},
    },
};
use slipway_model::Result;

use super::{CLUSTER, Parts, roles, settings};
use crate::api::{Target, live, parse, take};

/// The key in [`Found::more`] of the security group that EKS makes for the cluster and its nodes.
pub const SECURITY_GROUP: &str = "securityGroup";

/// What a cluster is created with.
#[derive(Serialize, Deserialize)]
pub struct Beginning {
    pub minor: u32,
    pub services: String,
    pub zones: Vec<String>,
}

pub fn part(site: &Site, beginning: &Beginning) -> Part {
    let Beginning { minor, zones, .. } = beginning;
    let summary = format!("the EKS cluster {}, with Kubernetes 1.{minor}, in {}", site.stem, zones.join(", "));
    Part::new(CLUSTER, CLUSTER.id, site.stem.clone(), summary).set_to(json!(beginning).to_string())
}

pub fn allowed(site: &Site) -> BTreeSet<String> {
    site.allow.iter().map(|range| range.trunc().to_string()).collect()
}

/// Nodes use the private endpoint, so they need not be among the allowed ranges.
pub fn endpoints(site: &Site) -> Value {
    json!({"endpointPublicAccess": true, "endpointPrivateAccess": true, "publicAccessCidrs": allowed(site)})
}

pub fn subnets(order: &Order<'_>, zones: &[String]) -> Result<Vec<String>> {
    zones.iter().map(|zone| subnet_id(order, zone).map(String::from)).collect()
}

pub fn is_its_security_group(found: &Found) -> bool {
    found.kind == GROUP.id && found.name.starts_with("eks-cluster-sg-")
}

pub async fn list(parts: &Parts) -> Result<Vec<Found>> {
    let cluster = parts.client.describe::<live::Cluster>(Target::Cluster(&parts.name)).await?;
    let found = |cluster: live::Cluster| Found {
        state: cluster.standing.state(),
        ..Found::new(CLUSTER, &cluster.arn, &parts.name, &parts.cluster_id)
    };
    Ok(cluster.filter(|cluster| cluster.standing.is_of(&parts.cluster_id)).map(found).into_iter().collect())
}

pub async fn create(parts: &Parts, order: &Order<'_>) -> Result<String> {
    let Beginning { minor, services, zones } = settings::<Beginning>(order)?;
    let mut network = endpoints(order.site);
    network["subnetIds"] = json!(subnets(order, &zones)?);
    let role = &order.needs(roles::CLUSTER)?.id;
    let body = json!({
        "name": parts.name,
        "version": format!("1.{minor}"),
        "roleArn": role,
        "resourcesVpcConfig": network,
        "kubernetesNetworkConfig": {"serviceIpv4Cidr": services},
        "accessConfig": {"authenticationMode": "API", "bootstrapClusterCreatorAdminPermissions": true},
        // They come as EKS add-ons instead, which can be upgraded.
        "bootstrapSelfManagedAddons": false,
        "tags": {MARK: parts.cluster_id},
        "clientRequestToken": order.token,
    });
    let made = parts.client.post("make the EKS cluster", "/clusters", &body).await?;
    Ok(parse::<live::Cluster>(take(made, "cluster"))?.arn)
}

pub async fn complete(parts: &Parts, order: &Order<'_>, mut found: Found) -> Result<Found> {
    let target = Target::Cluster(&parts.name);
    let cluster = parts.client.settled::<live::Cluster>(target, order.progress).await?;
    if !cluster.standing.lasts() {
        return Err(cluster.standing.failure(&target.to_string()));
    }
    found.state = cluster.standing.state();
    found.more.extend(cluster.resources_vpc_config.cluster_security_group_id.map(|id| (SECURITY_GROUP.to_owned(), id)));
    Ok(found)
}

/// The VPC CNI can leave network interfaces behind when a node ends, which hold the security group and the subnets.
pub async fn remove(parts: &Parts, progress: Progress<'_>) -> Result<()> {
    let (aws, name) = (parts.client.aws(), parts.name.as_str());
    let query = Query::ec2("DescribeNetworkInterfaces").filter("tag:cluster.k8s.amazonaws.com/name", [name]);
    let query = query.filter("status", ["available"]).set("MaxResults", 1000);
    for interface in aws.list("list network interfaces", query, "networkInterfaceSet").await? {
        let query =
            Query::ec2("DeleteNetworkInterface").set("NetworkInterfaceId", interface.need("networkInterfaceId")?);
        aws.delete("delete a network interface", query).await?;
    }
    parts.client.remove(Target::Cluster(name), &[], progress).await?;
    // EKS leaves its security group if that was in use when it tried.
    for group in parts.made_by_controllers(GROUP).await? {
        if is_its_security_group(&group) {
            parts.remove(aws.region, &group, progress).await?;
        }
    }
    Ok(())
}
