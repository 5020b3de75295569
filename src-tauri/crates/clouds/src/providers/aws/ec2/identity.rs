//! The control planes' IAM role and instance profile. Their path is their mark, since IAM's lists omit tags.

use serde_json::{Value, json};
use slipway_model::Result;

use super::{
    Query, Regional, Xml, controller,
    parts::{PROFILE, ROLE},
};
use crate::{
    Found, Kind, Order,
    http::{forbidden_is_empty, poll},
    providers::aws::api::{IAM, Partition, STS, has_code},
};

const POLICY: &str = "cloud-controller";

fn path(region: &str, cluster: Option<&str>) -> String {
    format!("/slipway/{region}/{}", cluster.map(|id| format!("{id}/")).unwrap_or_default())
}

/// Also for one alone: a policy that names a path forbids asking by name about what does not exist.
async fn described(aws: Regional<'_>, kind: Kind, cluster: Option<&str>) -> Result<Vec<(Found, Xml)>> {
    let (action, set, name) = match kind {
        ROLE => ("ListRoles", "Roles", "RoleName"),
        _ => ("ListInstanceProfiles", "InstanceProfiles", "InstanceProfileName"),
    };
    let prefix = path(aws.region, cluster);
    let query = Query::new(IAM, action).set("PathPrefix", &prefix);
    let mut marked = Vec::new();
    for item in aws.list(&format!("list {}s", kind.noun), query, set).await? {
        if let Some(id) = item.text("Path").filter(|path| path.starts_with(&prefix)).and_then(cluster_in_path) {
            marked.push((Found::new(kind, item.need("Arn")?, item.need(name)?, id), item));
        }
    }
    Ok(marked)
}

fn cluster_in_path(path: &str) -> Option<&str> {
    path.split('/').nth(3).filter(|id| !id.is_empty())
}

async fn one(aws: Regional<'_>, kind: Kind, wanted: &Found) -> Result<Option<Xml>> {
    let all = described(aws, kind, Some(&wanted.cluster)).await?;
    Ok(all.into_iter().find(|(found, _)| found.name == wanted.name).map(|(_, item)| item))
}

pub async fn list(aws: Regional<'_>, kind: Kind, cluster: Option<&str>) -> Result<Vec<Found>> {
    match forbidden_is_empty(described(aws, kind, cluster).await) {
        // IAM alone does not know the session tokens that were had without MFA.
        Err(error) if has_code(&error, "InvalidClientTokenId") => {
            aws.call("say whose the key is", Query::new(STS, "GetCallerIdentity")).await.map(|_| Vec::new())
        }
        listed => Ok(listed?.into_iter().map(|(found, _)| found).collect()),
    }
}

pub fn ec2_principal(region: &str) -> Result<&'static str> {
    Ok(if Partition::of(region)?.id == "aws-cn" { "ec2.amazonaws.com.cn" } else { "ec2.amazonaws.com" })
}

pub async fn create_role(aws: Regional<'_>, order: &Order<'_>) -> Result<String> {
    create_role_for(aws, order, ec2_principal(aws.region)?, "sts:AssumeRole".into()).await
}

/// `actions` are what the service may do to take the role on.
pub async fn create_role_for(aws: Regional<'_>, order: &Order<'_>, service: &str, actions: Value) -> Result<String> {
    let trust = json!({
        "Version": "2012-10-17",
        "Statement": [{"Effect": "Allow", "Principal": {"Service": service}, "Action": actions}],
    });
    let query = Query::new(IAM, "CreateRole")
        .set("RoleName", &order.part.name)
        .set("Path", path(aws.region, Some(&order.site.cluster_id)))
        .set("AssumeRolePolicyDocument", trust);
    Ok(aws.call("make an IAM role", query.once()).await?.need("Role/Arn")?.into())
}

pub async fn complete_role(aws: Regional<'_>, order: &Order<'_>, role: &Found) -> Result<()> {
    let query = Query::new(IAM, "PutRolePolicy").set("RoleName", &role.name).set("PolicyName", POLICY);
    let query = query.set("PolicyDocument", controller::policy(&order.site.cluster_id));
    aws.insist("give the role its policy", query).await.map(drop)
}

/// Policies that users added go with it. Managed ones are only detached.
pub async fn remove_role(aws: Regional<'_>, role: &Found) -> Result<()> {
    if one(aws, ROLE, role).await?.is_none() {
        return Ok(());
    }
    let about = |action| Query::new(IAM, action).set("RoleName", &role.name);
    let doing = "remove the role's policies";
    for name in aws.list(doing, about("ListRolePolicies"), "PolicyNames").await? {
        aws.delete(doing, about("DeleteRolePolicy").set("PolicyName", name.value())).await?;
    }
    for policy in aws.list(doing, about("ListAttachedRolePolicies"), "AttachedPolicies").await? {
        aws.delete(doing, about("DetachRolePolicy").set("PolicyArn", policy.need("PolicyArn")?)).await?;
    }
    aws.delete("delete the IAM role", about("DeleteRole").once()).await
}

pub async fn create_profile(aws: Regional<'_>, order: &Order<'_>) -> Result<String> {
    let query = Query::new(IAM, "CreateInstanceProfile").set("InstanceProfileName", &order.part.name);
    let query = query.set("Path", path(aws.region, Some(&order.site.cluster_id)));
    Ok(aws.call("make an instance profile", query.once()).await?.need("InstanceProfile/Arn")?.into())
}

pub async fn complete_profile(aws: Regional<'_>, order: &Order<'_>, profile: &Found) -> Result<()> {
    let role = &order.needs(ROLE.id)?.name;
    let listed = poll("the instance profile to be listed", order.progress, || one(aws, PROFILE, profile)).await?;
    if !listed.is("Roles/member/RoleName", role) {
        let query = Query::new(IAM, "AddRoleToInstanceProfile").set("InstanceProfileName", &profile.name);
        aws.insist("put the role in the instance profile", query.set("RoleName", role).once()).await?;
    }
    Ok(())
}

pub async fn remove_profile(aws: Regional<'_>, profile: &Found) -> Result<()> {
    let Some(listed) = one(aws, PROFILE, profile).await? else { return Ok(()) };
    let about = |action| Query::new(IAM, action).set("InstanceProfileName", &profile.name);
    if let Some(role) = listed.text("Roles/member/RoleName") {
        aws.delete("empty the instance profile", about("RemoveRoleFromInstanceProfile").set("RoleName", role)).await?;
    }
    aws.delete("delete the instance profile", about("DeleteInstanceProfile").once()).await
}
