//! The kinds of resource, their names and marks, and what is done alike for all of them.

use std::collections::BTreeMap;

use reqwest::Method;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use slipway_model::{Error, ErrorCode, Result};

use super::api::Server;
use crate::{
    Class, Found, Kind, MARK, Order, Progress, Site, State,
    http::{gone_is_none, poll},
};

// Each id is also the server's word in paths and lists.
pub const NETWORK: Kind = Kind { id: "vNet", noun: "vNet", class: Class::Free };
pub const FIREWALL: Kind = Kind { id: "securityGroup", noun: "security group", class: Class::Free };
pub const KEY: Kind = Kind { id: "sshKey", noun: "SSH key", class: Class::Free };
pub const MACHINE: Kind = Kind { id: "infra", noun: "infra", class: Class::Machine };

/// All connections share the namespace, so a name tells which one it is for.
pub fn name(site: &Site, key: &str) -> String {
    site.name(&format!("{}-{key}", site.region.to_lowercase().replace(|each: char| !each.is_ascii_alphanumeric(), "-")))
}

/// A description, since only machines take labels when they are made. Without an id, how every mark begins.
pub fn mark(cluster: &str) -> String {
    format!("{MARK}={cluster}")
}

pub fn cluster_in(description: &str) -> Option<&str> {
    description.strip_prefix(MARK)?.strip_prefix('=').filter(|id| uuid::Uuid::try_parse(id).is_ok())
}

/// What the records of networks, security groups and keys have in common.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Record {
    id: String,
    description: String,
    connection_name: String,
    status: String,
    deletion_requested_at: String,
}

impl Record {
    fn found(&self, kind: Kind) -> Option<Found> {
        let state = match &*self.status {
            _ if !self.deletion_requested_at.is_empty() => State::Leaving,
            "Creating" => State::Pending,
            "Deleting" => State::Leaving,
            "Failed" => State::Failed,
            _ => State::Ready,
        };
        Some(Found { state, ..Found::new(kind, &self.id, &self.id, cluster_in(&self.description)?) })
    }
}

impl Server {
    /// The server's filter is loose: it passes each record that holds both texts anywhere.
    pub async fn records<T: DeserializeOwned>(&self, kind: &str, doing: &str, filter: (&str, &str)) -> Result<Vec<T>> {
        let url = self.own(&["resources", kind], &[("filterKey", filter.0), ("filterVal", filter.1)]);
        let mut lists: BTreeMap<String, Option<Vec<T>>> = self.get(doing, url).await?;
        let missing = || Error::new(ErrorCode::Cloud, format!("CB-Tumblebug's answer has no list named `{kind}`."));
        Ok(lists.remove(kind).ok_or_else(missing)?.unwrap_or_default())
    }

    pub async fn marked(&self, region: &str, kind: Kind, cluster: Option<&str>) -> Result<Vec<Found>> {
        let (doing, mark) = (format!("list {}s", kind.noun), mark(cluster.unwrap_or_default()));
        let records: Vec<Record> = self.records(kind.id, &doing, ("description", &mark)).await?;
        let here = records.iter().filter(|record| record.connection_name.eq_ignore_ascii_case(region));
        Ok(here.filter_map(|record| record.found(kind)).collect())
    }

    pub async fn look(&self, region: &str, kind: Kind, cluster: &str, name: &str) -> Result<Option<Found>> {
        let marked = self.marked(region, kind, Some(cluster)).await?;
        Ok(marked.into_iter().find(|found| found.name == name && found.cluster == cluster))
    }

    /// `body` has what is particular to the kind.
    pub async fn create_resource(&self, order: &Order<'_>, mut body: Value) -> Result<Found> {
        let (Order { site, part, .. }, kind) = (order, order.part.kind);
        body["name"] = json!(part.name);
        body["connectionName"] = json!(site.region);
        body["description"] = json!(mark(&site.cluster_id));
        let (doing, url) = (format!("make the {} {}", kind.noun, part.name), self.own(&["resources", kind.id], &[]));
        match self.work(&doing, Method::POST, url, Some(&body)).await {
            Ok(reply) => {
                reply.json::<Record>()?.found(kind).ok_or_else(|| reply.unexpected("it lacks the description"))
            }
            // Keys and groups are listed only once the cloud has them, so an earlier attempt may have ended just now.
            Err(error) if error.code == ErrorCode::Conflict => {
                self.look(&site.region, kind, &site.cluster_id, &part.name).await?.ok_or(error)
            }
            Err(error) => Err(error),
        }
    }

    /// Never with `force`, which drops the server's record and may leave the thing in the cloud.
    pub async fn remove_resource(&self, region: &str, kind: Kind, found: &Found, progress: Progress<'_>) -> Result<()> {
        let query: &[_] = if kind == NETWORK { &[("action", "withsubnets")] } else { &[] };
        let doing = format!("remove the {} {}", kind.noun, found.name);
        let look = || self.look(region, kind, &found.cluster, &found.name);
        poll(&format!("the {} {} to be removed", kind.noun, found.name), progress, || async {
            match look().await? {
                None => return Ok(Some(())),
                Some(now) if now.state == State::Pending => return Ok(None),
                Some(_) => {}
            }
            // While the cloud still lists it, the server answers 202 and must be asked again.
            let url = self.own(&["resources", kind.id, &found.id], query);
            gone_is_none(self.work(&doing, Method::DELETE, url, None).await)?;
            Ok(look().await?.is_none().then_some(()))
        })
        .await
    }
}

/// The server drops the record of what the cloud refused, so another attempt makes it again and learns why.
pub fn vanished(kind: Kind, name: &str) -> Error {
    Error::new(ErrorCode::Cloud, format!("CB-Tumblebug no longer has the {} {name}.", kind.noun)).transient()
}
