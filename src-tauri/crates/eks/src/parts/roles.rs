//! The IAM roles of the control plane, the nodes and the EBS driver. Each has only policies that AWS manages.

use serde_json::json;
use slipway_clouds::{
    Order, Part, Site,
    aws::{
        api::{IAM, Partition, Query},
        ec2::{Regional, identity, parts::ROLE},
    },
};
use slipway_model::{Error, Result};

pub const CLUSTER: &str = "role-cluster";
pub const NODES: &str = "role-nodes";
pub const STORAGE: &str = "role-storage";

struct Purpose {
    key: &'static str,
    user: &'static str,
    /// The service that may assume it. `None`: EC2, whose name differs between partitions.
    trusted: Option<&'static str>,
    policies: &'static [&'static str],
}

static PURPOSES: [Purpose; 3] = [
    Purpose {
        key: CLUSTER,
        user: "the control plane",
        trusted: Some("eks.amazonaws.com"),
        policies: &["AmazonEKSClusterPolicy"],
    },
    Purpose {
        key: NODES,
        user: "the nodes",
        trusted: None,
        policies: &["AmazonEKSWorkerNodePolicy", "AmazonEC2ContainerRegistryPullOnly", "AmazonEKS_CNI_Policy"],
    },
    Purpose {
        key: STORAGE,
        user: "the EBS driver",
        trusted: Some("pods.eks.amazonaws.com"),
        policies: &["service-role/AmazonEBSCSIDriverPolicy"],
    },
];

pub fn parts(site: &Site, has_storage: bool) -> Vec<Part> {
    let part = |purpose: &Purpose| {
        // IAM's names are the same in all regions.
        let name = site.name(&format!("{}-{}", site.region, purpose.key.trim_start_matches("role-")));
        Part::new(ROLE, purpose.key, name, format!("an IAM role for {}", purpose.user))
    };
    PURPOSES.iter().filter(|purpose| has_storage || purpose.key != STORAGE).map(part).collect()
}

fn purpose(order: &Order<'_>) -> Result<&'static Purpose> {
    let known = PURPOSES.iter().find(|purpose| purpose.key == order.part.key);
    known.ok_or_else(|| Error::internal("The role has no purpose."))
}

pub async fn create(aws: Regional<'_>, order: &Order<'_>) -> Result<String> {
    let purpose = purpose(order)?;
    let service = purpose.trusted.unwrap_or(identity::ec2_principal(aws.region)?);
    // Pod Identity tags each session.
    let actions =
        if purpose.key == STORAGE { json!(["sts:AssumeRole", "sts:TagSession"]) } else { json!("sts:AssumeRole") };
    identity::create_role_for(aws, order, service, actions).await
}

pub async fn complete(aws: Regional<'_>, order: &Order<'_>) -> Result<()> {
    let (partition, policies) = (Partition::of(aws.region)?.id, purpose(order)?.policies);
    for policy in policies {
        let query = Query::new(IAM, "AttachRolePolicy").set("RoleName", &order.part.name);
        let query = query.set("PolicyArn", format!("arn:{partition}:iam::aws:policy/{policy}"));
        aws.insist("give the role its policy", query).await?;
    }
    Ok(())
}
