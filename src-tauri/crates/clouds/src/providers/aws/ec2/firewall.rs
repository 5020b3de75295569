//! Security groups. They admit only what their rules name, and by default let everything out.

use std::collections::BTreeSet;

use ipnet::IpNet;
use slipway_model::{ErrorCode, Result};

use super::{
    Query, Regional, Xml,
    marks::{Listing, tagged, tags, tags_for_controller},
    parts::{BALANCER_GROUP, CONTROL_GROUP, GROUP, NODES_GROUP, SERVICES_GROUP, vpc_id},
};
use crate::{API_PORT, Found, Order, SSH_PORT, providers::aws::api::has_code};

const GROUPS: Listing = Listing {
    kind: GROUP,
    action: "DescribeSecurityGroups",
    set: "securityGroupInfo",
    id_field: "groupId",
    id_filter: "group-id",
    made_by_controllers: true,
};

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rule {
    /// A TCP port, or all traffic.
    port: Option<u16>,
    from: Sender,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Sender {
    Range(IpNet),
    Group(String),
}

impl Rule {
    /// `None` for a rule of a shape that Slipway never writes.
    fn read(rule: &Xml) -> Option<Self> {
        let port = match rule.text("ipProtocol")? {
            "-1" => None,
            "tcp" if rule.text("fromPort") == rule.text("toPort") => Some(rule.text("fromPort")?.parse().ok()?),
            _ => return None,
        };
        let from = match rule.text("cidrIpv4").or(rule.text("cidrIpv6")) {
            Some(range) => Sender::Range(range.parse().ok()?),
            None => Sender::Group(rule.text("referencedGroupInfo/groupId")?.into()),
        };
        Some(Self { port, from })
    }

    fn write(&self, query: Query, number: usize) -> Query {
        let key = |name| format!("IpPermissions.{number}.{name}");
        let query = match &self.from {
            Sender::Range(IpNet::V4(range)) => query.set(key("IpRanges.1.CidrIp"), range),
            Sender::Range(IpNet::V6(range)) => query.set(key("Ipv6Ranges.1.CidrIpv6"), range),
            Sender::Group(id) => query.set(key("Groups.1.GroupId"), id),
        };
        let protocol = if self.port.is_some() { "tcp" } else { "-1" };
        query.set(key("IpProtocol"), protocol).maybe(&key("FromPort"), self.port).maybe(&key("ToPort"), self.port)
    }
}

pub async fn list(aws: Regional<'_>, cluster: Option<&str>) -> Result<Vec<Found>> {
    Ok(GROUPS.marked(aws, cluster).await?.into_iter().map(|(found, _)| found).collect())
}

pub async fn create(aws: Regional<'_>, order: &Order<'_>) -> Result<String> {
    // The controller refuses an instance that has several groups with its tag.
    let tags = if order.part.key == SERVICES_GROUP { tags_for_controller(order) } else { tags(order) };
    let query = Query::ec2("CreateSecurityGroup")
        // The stem does not come first, since a group's name must not begin with "sg-".
        .set("GroupName", format!("slipway-{}", order.part.name))
        .set("GroupDescription", format!("Slipway made this as {}", order.part.summary))
        .set("VpcId", vpc_id(order)?);
    let query = tagged(query, &[("security-group", tags)]);
    Ok(aws.insist("make a security group", query.once()).await?.need("groupId")?.into())
}

/// `None` for the group whose rules are not Slipway's.
fn wanted(order: &Order, group: &Found) -> Result<Option<BTreeSet<Rule>>> {
    let site = order.site;
    let allowed =
        |port| site.allow.iter().map(move |range| Rule { port: Some(port), from: Sender::Range(range.trunc()) });
    Ok(Some(match &*order.part.key {
        NODES_GROUP => {
            let peers = site.peers.iter().map(|range| Sender::Range(range.trunc().into()));
            let trusted = peers.chain([Sender::Group(group.id.clone())]);
            allowed(SSH_PORT).chain(trusted.map(|from| Rule { port: None, from })).collect()
        }
        CONTROL_GROUP if site.balancer => {
            let from = Sender::Group(order.needs(BALANCER_GROUP)?.id.clone());
            allowed(API_PORT).chain([Rule { port: Some(API_PORT), from }]).collect()
        }
        CONTROL_GROUP | BALANCER_GROUP => allowed(API_PORT).collect(),
        _ => return Ok(None),
    }))
}

pub async fn complete(aws: Regional<'_>, order: &Order<'_>, group: &Found) -> Result<()> {
    let Some(mut missing) = wanted(order, group)? else { return Ok(()) };
    let mut unwanted = inbound(aws, &group.id).await?;
    unwanted.retain(|rule| !Rule::read(rule).is_some_and(|rule| missing.remove(&rule)));
    // The old ones go first, since they count against the group's quota.
    revoke(aws, &group.id, &unwanted).await?;
    if missing.is_empty() {
        return Ok(());
    }
    let query = Query::ec2("AuthorizeSecurityGroupIngress").set("GroupId", &group.id);
    let query = missing.iter().zip(1..).fold(query, |query, (rule, number)| rule.write(query, number));
    match aws.insist("add the security group's rules", query.once()).await {
        // The listing was behind, and none of the rules was added. Another look shows which are missing.
        Err(error) if has_code(&error, "InvalidPermission.Duplicate") => Err(error.transient()),
        added => added.map(drop),
    }
}

pub async fn remove(aws: Regional<'_>, group: &Found) -> Result<()> {
    let delete =
        || aws.delete("delete the security group", Query::ec2("DeleteSecurityGroup").set("GroupId", &group.id));
    match delete().await {
        Err(error) if error.code == ErrorCode::Conflict => {}
        deleted => return deleted,
    }
    // A rule that names it keeps it in use. Only the cluster's own groups are changed.
    for (other, described) in GROUPS.marked(aws, Some(&group.cluster)).await? {
        if other.id != group.id && admits(&described, &group.id) {
            let mut rules = inbound(aws, &other.id).await?;
            rules.retain(|rule| rule.is("referencedGroupInfo/groupId", &group.id));
            revoke(aws, &other.id, &rules).await?;
        }
    }
    delete().await
}

fn admits(group: &Xml, sender: &str) -> bool {
    group.items("ipPermissions").any(|permission| permission.items("groups").any(|named| named.is("groupId", sender)))
}

async fn inbound(aws: Regional<'_>, group: &str) -> Result<Vec<Xml>> {
    let query = Query::ec2("DescribeSecurityGroupRules").filter("group-id", [group]).set("MaxResults", 1000);
    let rules = aws.list("list a security group's rules", query, "securityGroupRuleSet").await?;
    Ok(rules.into_iter().filter(|rule| rule.is("groupId", group) && rule.is("isEgress", "false")).collect())
}

async fn revoke(aws: Regional<'_>, group: &str, rules: &[Xml]) -> Result<()> {
    if rules.is_empty() {
        return Ok(());
    }
    let ids = rules.iter().map(|rule| rule.need("securityGroupRuleId")).collect::<Result<Vec<_>>>()?;
    let query = Query::ec2("RevokeSecurityGroupIngress").set("GroupId", group).each("SecurityGroupRuleId.#", ids);
    match aws.call("remove a security group's old rules", query.once()).await {
        // One that is gone already spoils the call for the others.
        Err(error) if error.code == ErrorCode::NotFound => Err(error.transient()),
        revoked => revoked.map(drop),
    }
}
