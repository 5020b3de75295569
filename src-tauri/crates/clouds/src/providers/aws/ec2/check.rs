//! Whose account it is, and which rights it lacks, by reads and EC2's dry runs in the home region.

use futures::future::join_all;
use slipway_model::{AccountCheck, Architecture, ErrorCode, IMAGE_FAMILIES, Owner, Result};

use super::{Query, Regional, images, instance::launch, marks::tagged, network::EVERYWHERE, prices};
use crate::{
    MARK,
    providers::aws::api::{ELB, IAM, STS, has_code},
};

const READS: [&str; 13] = [
    "DescribeAvailabilityZones",
    "DescribeImages",
    "DescribeInstanceTypeOfferings",
    "DescribeInstanceTypes",
    "DescribeInstances",
    "DescribeInternetGateways",
    "DescribeRegions",
    "DescribeRouteTables",
    "DescribeSecurityGroupRules",
    "DescribeSecurityGroups",
    "DescribeSubnets",
    "DescribeVolumes",
    "DescribeVpcs",
];
const NO_DRY_RUN: [&str; 3] = [
    "ec2:ModifyVpcAttribute",
    "Making and deleting load balancers, for several control planes",
    "Making, passing and deleting IAM roles, for the cloud controller",
];

pub async fn account(aws: Regional<'_>) -> Result<AccountCheck> {
    let caller = aws.call("say whose the key is", Query::new(STS, "GetCallerIdentity")).await?;
    let owner = Owner { id: Some(caller.need("Account")?.into()), title: caller.need("Arn")?.into() };
    let mut check = AccountCheck { owner, missing: Vec::new(), untried: Vec::new() };

    let mut trials: Vec<_> = READS.map(Query::ec2).into_iter().chain(writes()).collect();
    match trial_launch(aws).await {
        Some(query) => trials.push(query),
        None => check.untried.push("ec2:RunInstances".into()),
    }
    let dry_run = |query: Query| async move {
        let action = format!("ec2:{}", query.action);
        let outcome = aws.call(&format!("call {action} in {}", aws.region), query.set("DryRun", true)).await;
        (action, outcome.map(drop))
    };
    for (action, outcome) in join_all(trials.into_iter().map(dry_run)).await {
        note(&mut check, &action, "Every cluster needs it.", outcome)?;
    }

    let balancers = Query::new(ELB, "DescribeLoadBalancers").set("PageSize", 1);
    let outcome = aws.call("list load balancers", balancers).await.map(drop);
    let needed = "Only several control planes and the cloud controller need it.";
    note(&mut check, "elasticloadbalancing:DescribeLoadBalancers", needed, outcome)?;
    let outcome = aws.call("list IAM roles", Query::new(IAM, "ListRoles").set("PathPrefix", "/slipway/")).await;
    note(&mut check, "iam:ListRoles", "Only the cloud controller needs it.", outcome.map(drop))?;
    let outcome = prices::rates(aws, "AmazonEC2", &prices::GP3).await.map(drop);
    note(&mut check, "pricing:GetProducts", "Without it, prices are unknown.", outcome)?;
    check.untried.extend(NO_DRY_RUN.map(String::from));
    Ok(check)
}

fn note(check: &mut AccountCheck, action: &str, needed: &str, outcome: Result<()>) -> Result<()> {
    match outcome {
        Ok(()) => {}
        Err(error) if has_code(&error, "DryRunOperation") => {}
        Err(error) if matches!(error.code, ErrorCode::Forbidden | ErrorCode::Unauthorised) => {
            check.missing.push(error.about(action).remedy(format!("Allow {action} in IAM. {needed}")));
        }
        Err(error) if error.code == ErrorCode::Unreachable && action.starts_with("ec2:") => return Err(error),
        // Some calls look for the resource before they look at rights.
        Err(_) => check.untried.push(action.into()),
    }
    Ok(())
}

fn marked(query: Query, kind: &str) -> Query {
    tagged(query, &[(kind, vec![(MARK.into(), "dry-run".into())])])
}

/// They name ids that do not exist and a range that no VPC can have, since some emulators ignore `DryRun`.
fn writes() -> Vec<Query> {
    let of = |action, key: &str, prefix| Query::ec2(action).set(key, format!("{prefix}-0123456789abcdef0"));
    let in_vpc = |action| of(action, "VpcId", "vpc");
    let gateway = |action| in_vpc(action).set("InternetGatewayId", "igw-0123456789abcdef0");
    let route = |action| {
        of(action, "RouteTableId", "rtb")
            .set("DestinationCidrBlock", EVERYWHERE)
            .set("GatewayId", "igw-0123456789abcdef0")
    };
    let rule = |action| {
        let rule = of(action, "GroupId", "sg").set("IpPermissions.1.IpProtocol", "-1");
        rule.set("IpPermissions.1.IpRanges.1.CidrIp", "192.0.2.1/32")
    };
    let group = in_vpc("CreateSecurityGroup").set("GroupName", "slipway").set("GroupDescription", "A dry run");
    vec![
        marked(Query::ec2("CreateVpc").set("CidrBlock", "10.0.0.0/32"), "vpc"),
        marked(Query::ec2("CreateInternetGateway"), "internet-gateway"),
        marked(in_vpc("CreateSubnet").set("CidrBlock", "10.0.0.0/20"), "subnet"),
        marked(group, "security-group"),
        gateway("AttachInternetGateway"),
        gateway("DetachInternetGateway"),
        route("CreateRoute"),
        route("ReplaceRoute"),
        rule("AuthorizeSecurityGroupIngress"),
        rule("RevokeSecurityGroupIngress"),
        of("TerminateInstances", "InstanceId.1", "i"),
        of("DeleteVolume", "VolumeId", "vol"),
        of("DeleteSecurityGroup", "GroupId", "sg"),
        of("DeleteSubnet", "SubnetId", "subnet"),
        of("DeleteInternetGateway", "InternetGatewayId", "igw"),
        in_vpc("DeleteVpc"),
    ]
}

/// EC2 looks at the right to launch only if the image and the subnet exist.
async fn trial_launch(aws: Regional<'_>) -> Option<Query> {
    let images = images::newest(aws, IMAGE_FAMILIES[0]).await.ok()?;
    let image = images.iter().find(|image| image.architecture == Architecture::Amd64)?;
    let (_, root) = images::by_id(aws, &image.id).await.ok()?;
    let subnets = aws.call("list subnets", Query::ec2("DescribeSubnets").set("MaxResults", 5)).await.ok()?;
    let subnet = subnets.text("subnetSet/item/subnetId")?;
    Some(marked(launch("t3.medium", &image.id, &root, root.gib.max(20), subnet), "instance"))
}
