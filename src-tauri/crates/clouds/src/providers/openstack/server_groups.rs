//! Nova's server groups. They take no tags, so the cluster's id is in their names.

use serde::Deserialize;
use serde_json::json;
use slipway_model::Result;

use super::{
    client::{Project, field},
    keystone::Service,
};
use crate::{Site, cluster_in_name};

const PATH: &str = "os-server-groups";

#[derive(Clone, Debug, Deserialize)]
pub struct ServerGroup {
    pub id: String,
    pub name: String,
    #[serde(default)]
    pub members: Vec<String>,
}

/// A group's policy is fixed, so each policy has a name of its own.
pub fn name(site: &Site, policy: &str) -> String {
    site.marked_name(policy)
}

/// The cluster's own.
pub async fn list(project: &Project, site: &Site) -> Result<Vec<ServerGroup>> {
    let nova = project.client(Service::Nova, &site.region).await?;
    let mut all: Vec<ServerGroup> = field(&nova.get("list server groups", PATH, &[]).await?, "server_groups")?;
    all.retain(|group| cluster_in_name(&group.name) == Some(site.cluster_id.as_str()));
    Ok(all)
}

/// Leaves exactly one, since it is looked up by name. A call whose answer was lost may have made a second.
pub async fn ensure(project: &Project, site: &Site, policy: &str) -> Result<()> {
    let wanted = name(site, policy);
    if list(project, site).await?.iter().all(|group| group.name != wanted) {
        let body = json!({"server_group": {"name": wanted, "policies": [policy]}});
        project.client(Service::Nova, &site.region).await?.post("make a server group", PATH, &[], body).await?;
    }
    let mut alike = list(project, site).await?;
    alike.retain(|group| group.name == wanted);
    alike.sort_by_key(|group| group.members.is_empty());
    for spare in alike.iter().skip(1) {
        remove(project, site, spare).await?;
    }
    Ok(())
}

pub async fn remove(project: &Project, site: &Site, group: &ServerGroup) -> Result<()> {
    project.client(Service::Nova, &site.region).await?.delete(PATH, &group.id, &[]).await
}
