//! cloud-provider-aws, and what it may do. It takes its keys from the control plane's instance profile.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use slipway_model::{Secret, Version};

use super::marks::controller_key;
use crate::{Controller, Site};

pub fn for_site(site: &Site, kubernetes: Version) -> Controller {
    let release = match kubernetes.minor {
        ..=33 => "1.33.4",
        34 => "1.34.3",
        35 => "1.35.2",
        _ => "1.36.1",
    };
    let config = format!("[Global]\nRegion = {}\nKubernetesClusterID = {}\n", site.region, site.cluster_id);
    Controller {
        image: format!("registry.k8s.io/provider-aws/cloud-controller-manager:v{release}"),
        command: vec![
            "/bin/aws-cloud-controller-manager".into(),
            "--cloud-provider=aws".into(),
            format!("--cloud-config={}/cloud.conf", Controller::FOLDER),
            format!("--cluster-name={}", site.cluster_id),
            "--allocate-node-cidrs=false".into(),
            "--configure-cloud-routes=false".into(),
        ],
        environment: BTreeMap::new(),
        files: BTreeMap::from([("cloud.conf".into(), Secret::new(config))]),
    }
}

/// It may look at everything, but make and change only what has the cluster's tag.
pub fn policy(cluster: &str) -> Value {
    let allow = |actions: &[&str], key: &str, values: &[&str]| json!({"Effect": "Allow", "Action": actions, "Resource": "*", "Condition": {"StringEquals": {key: values}}});
    let reads = [
        "ec2:DescribeAvailabilityZones",
        "ec2:DescribeInstanceTopology",
        "ec2:DescribeInstances",
        "ec2:DescribeRouteTables",
        "ec2:DescribeSecurityGroups",
        "ec2:DescribeSubnets",
        "ec2:DescribeVpcs",
        "elasticloadbalancing:Describe*",
        // AWS asks for these on the caller's behalf when a balancer is made.
        "ec2:DescribeAccountAttributes",
        "ec2:DescribeInternetGateways",
        "ec2:GetSecurityGroupsForVpc",
    ];
    let makes = [
        "ec2:CreateSecurityGroup",
        "elasticloadbalancing:CreateLoadBalancer",
        "elasticloadbalancing:CreateTargetGroup",
    ];
    let changes = [
        "ec2:AuthorizeSecurityGroupIngress",
        "ec2:DeleteSecurityGroup",
        "ec2:RevokeSecurityGroupIngress",
        "elasticloadbalancing:*",
    ];
    let made_with_tags = ["CreateLoadBalancer", "CreateTargetGroup", "CreateListener"];
    let tag = controller_key(cluster);
    json!({"Version": "2012-10-17", "Statement": [
        {"Effect": "Allow", "Action": reads, "Resource": "*"},
        {"Effect": "Allow", "Action": "ec2:CreateSecurityGroup", "Resource": "arn:*:ec2:*:*:vpc/*"},
        allow(&makes, &format!("aws:RequestTag/{tag}"), &["owned"]),
        allow(&changes, &format!("aws:ResourceTag/{tag}"), &["owned"]),
        allow(&["ec2:CreateTags"], "ec2:CreateAction", &["CreateSecurityGroup"]),
        allow(&["elasticloadbalancing:AddTags"], "elasticloadbalancing:CreateAction", &made_with_tags),
        allow(&["iam:CreateServiceLinkedRole"], "iam:AWSServiceName", &["elasticloadbalancing.amazonaws.com"]),
    ]})
}
