//! A managed node group, and the launch template that has what a group cannot say: the disk, IMDSv2, the most pods.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::json;
use slipway_clouds::{
    Found, MARK, Order, Part, Site,
    aws::{
        api::Query,
        ec2::marks::{found, tagged, tags},
    },
};
use slipway_model::Result;

use super::{CLUSTER, NODE_GROUP, Parts, TEMPLATE, control_plane, roles, settings};
use crate::{
    api::{Target, live, parse, path, take},
    group::{Group, without_empty},
};

pub fn key(name: &str) -> String {
    format!("{}-{name}", NODE_GROUP.id)
}

pub fn template_key(name: &str) -> String {
    format!("{}-{name}", TEMPLATE.id)
}

/// The name of the group whose part, or whose template's, has this key.
pub fn name_in(key: &str) -> Option<&str> {
    key.strip_prefix(NODE_GROUP.id).or(key.strip_prefix(TEMPLATE.id))?.strip_prefix('-')
}

/// The template, and then the group.
pub fn parts(site: &Site, group: &Group) -> [Part; 2] {
    let (name, settings) = (group.name(), json!(group).to_string());
    [
        Part::new(TEMPLATE, template_key(&name), site.name(&name), "a launch template").set_to(settings.clone()),
        Part::new(NODE_GROUP, key(&name), name, "a node group").set_to(settings),
    ]
}

pub async fn list_templates(parts: &Parts) -> Result<Vec<Found>> {
    let query = Query::ec2("DescribeLaunchTemplates").filter(&format!("tag:{MARK}"), [&parts.cluster_id]);
    let listed =
        parts.client.aws().list("list launch templates", query.set("MaxResults", 200), "launchTemplates").await?;
    let mut all = Vec::new();
    for item in &listed {
        let name = item.need("launchTemplateName")?;
        // EKS works from a copy of its own, which goes with the group.
        if name.starts_with(&parts.name) {
            let marked = found(TEMPLATE, item.need("launchTemplateId")?, item, Some(parts.cluster_id.as_str()));
            all.extend(marked.map(|marked| Found { name: name.into(), ..marked }));
        }
    }
    Ok(all)
}

/// nodeadm merges it with EKS's own `maxPods`, and the later of the two stays. The flag wins in either order.
fn user_data(max_pods: u16) -> String {
    let config = json!({
        "apiVersion": "node.eks.aws/v1alpha1",
        "kind": "NodeConfig",
        "spec": {"kubelet": {"config": {"maxPods": max_pods}, "flags": [format!("--max-pods={max_pods}")]}},
    });
    let head = "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=\"//\"";
    BASE64_STANDARD.encode(format!("{head}\n\n--//\nContent-Type: application/node.eks.aws\n\n{config}\n\n--//--\n"))
}

pub async fn create_template(parts: &Parts, order: &Order<'_>) -> Result<String> {
    let shape = settings::<Group>(order)?.shape;
    let data = |key: &str| format!("LaunchTemplateData.{key}");
    let security_group = order.needs(CLUSTER.id)?.more.get(control_plane::SECURITY_GROUP);
    let query = Query::ec2("CreateLaunchTemplate")
        .set("LaunchTemplateName", &order.part.name)
        .set("ClientToken", order.token)
        .set(data("BlockDeviceMapping.1.DeviceName"), "/dev/xvda")
        .set(data("BlockDeviceMapping.1.Ebs.VolumeSize"), shape.disk_gib)
        .set(data("BlockDeviceMapping.1.Ebs.VolumeType"), "gp3")
        .set(data("BlockDeviceMapping.1.Ebs.Encrypted"), true)
        .set(data("BlockDeviceMapping.1.Ebs.DeleteOnTermination"), true)
        .set(data("MetadataOptions.HttpTokens"), "required")
        .set(data("MetadataOptions.HttpPutResponseHopLimit"), 1)
        .set(data("NetworkInterface.1.DeviceIndex"), 0)
        .set(data("NetworkInterface.1.AssociatePublicIpAddress"), !order.site.is_private)
        .set(data("NetworkInterface.1.DeleteOnTermination"), true)
        .maybe(&data("NetworkInterface.1.SecurityGroupId.1"), security_group)
        .maybe(&data("UserData"), shape.max_pods.map(user_data))
        .set(data("TagSpecification.1.ResourceType"), "instance")
        .pairs(&data("TagSpecification.1.Tag.#"), &tags(order))
        .set(data("TagSpecification.2.ResourceType"), "volume")
        .pairs(&data("TagSpecification.2.Tag.#"), &tags(order));
    let query = tagged(query, &[("launch-template", tags(order))]).once();
    Ok(parts.client.aws().call("make a launch template", query).await?.need("launchTemplate/launchTemplateId")?.into())
}

pub async fn list(parts: &Parts) -> Result<Vec<Found>> {
    let mut groups = parts.client.groups(&parts.name).await?;
    groups.retain(|group| group.standing.is_of(&parts.cluster_id));
    let marked = |group: live::Group| Found {
        state: group.standing.state(),
        ..Found::new(NODE_GROUP, &group.arn, &group.name, &parts.cluster_id)
    };
    Ok(groups.into_iter().map(marked).collect())
}

pub async fn create(parts: &Parts, order: &Order<'_>) -> Result<String> {
    let (group, name) = (settings::<Group>(order)?, &order.part.name);
    let (template, role) = (&order.needs(&template_key(name))?.id, &order.needs(roles::NODES)?.id);
    let subnets = control_plane::subnets(order, &group.shape.zones)?;
    let capacity = if group.shape.spot { "SPOT" } else { "ON_DEMAND" };
    let body = without_empty(json!({
        "nodegroupName": name,
        "nodeRole": role,
        "subnets": subnets,
        "instanceTypes": group.shape.sizes,
        "amiType": group.shape.ami_type,
        "capacityType": capacity,
        "launchTemplate": {"id": template, "version": "1"},
        "scalingConfig": group.scaling,
        "labels": group.labels,
        "taints": group.taints,
        "updateConfig": {"maxUnavailable": group.batch},
        "tags": {MARK: parts.cluster_id},
        "clientRequestToken": order.token,
    }));
    let made = parts.client.post("make the node group", &path(&parts.name, &["node-groups"]), &body).await?;
    Ok(parse::<live::Group>(take(made, "nodegroup"))?.arn)
}

pub async fn complete(parts: &Parts, order: &Order<'_>) -> Result<()> {
    let target = Target::Group(&parts.name, &order.part.name);
    let standing = parts.client.settled::<live::Standing>(target, order.progress).await?;
    if standing.lasts() { Ok(()) } else { Err(standing.failure(&target.to_string())) }
}
