//! Lists, makes and removes Compute Engine's resources, which all behave alike. A resource's id is its path.

use std::{collections::BTreeMap, net::Ipv4Addr};

use futures::future::try_join_all;
use reqwest::Method;
use serde::Deserialize;
use serde_json::Value;
use slipway_model::{Error, ErrorCode, Result};

use super::{
    client::Project,
    kinds::{ADDRESS, Collection, DISK, INSTANCE, Scope},
    marks,
};
use crate::{
    Found, Kind, MARK, Order, Progress, State,
    http::{gone_is_none, poll},
};

/// In [`Found::more`], from a create call until the part is completed.
const OPERATION: &str = "operation";
/// In the description of each disk that the CSI driver makes.
const CSI_DRIVER: &str = "pd.csi.storage.gke.io";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Resource {
    /// Its collection's path.
    #[serde(skip)]
    within: String,
    pub name: String,
    pub description: String,
    pub target_tags: Vec<String>,
    status: String,
    labels: BTreeMap<String, String>,
    users: Vec<String>,
    address: Option<String>,
    network_interfaces: Vec<Interface>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Interface {
    #[serde(rename = "networkIP")]
    network_ip: Option<Ipv4Addr>,
    access_configs: Vec<Access>,
}

#[derive(Deserialize)]
struct Access {
    #[serde(rename = "natIP")]
    nat_ip: Option<String>,
}

impl Project {
    /// All of a kind in a region that pass the filter.
    pub async fn matching(&self, region: &str, kind: Kind, filter: &str) -> Result<Vec<Resource>> {
        let (collection, doing) = (Collection::of(kind)?, format!("list each {}", kind.noun));
        let places = if collection.scope == Scope::Zone { self.zones_of(region).await? } else { vec![region.into()] };
        let lists = places.iter().map(|place| async {
            let within = collection.path(place);
            let mut url = self.url(&within);
            url.query_pairs_mut().append_pair("filter", filter);
            let listed: Vec<Resource> = self.all(&doing, url, None).await?;
            Ok::<_, Error>(listed.into_iter().map(move |resource| Resource { within: within.clone(), ..resource }))
        });
        Ok(try_join_all(lists).await?.into_iter().flatten().collect())
    }

    pub async fn marked(&self, region: &str, kind: Kind, cluster: Option<&str>) -> Result<Vec<Found>> {
        let listed = self.matching(region, kind, &marks::description_filter(cluster, region)).await?;
        let found =
            |each: &Resource| Some(self.found(kind, each, marks::cluster_in_description(&each.description, region)?));
        Ok(listed.iter().filter_map(found).collect())
    }

    /// Boot disks, and the volumes of a CSI driver that was told to add the cluster's label.
    pub async fn disks(&self, region: &str, cluster: Option<&str>) -> Result<Vec<Found>> {
        let listed = self.matching(region, DISK, &marks::label_filter(cluster)).await?;
        let found = |disk: &Resource| {
            let found = self.found(DISK, disk, disk.labels.get(MARK)?);
            if marks::cluster_in_description(&disk.description, region).is_some() {
                return Some(Found { goes_with_owner: !disk.users.is_empty(), ..found });
            }
            disk.description.contains(CSI_DRIVER).then_some(Found { by_cluster: true, ..found })
        };
        Ok(listed.iter().filter_map(found).collect())
    }

    pub fn found(&self, kind: Kind, resource: &Resource, cluster: &str) -> Found {
        let Resource { within, name, .. } = resource;
        let mut found = Found::new(kind, format!("{within}/{name}"), name, cluster);
        found.zone = within.strip_prefix("zones/").and_then(|rest| rest.split('/').next()).map(Into::into);
        found.state = match &*resource.status {
            "PENDING" | "PROVISIONING" | "STAGING" | "REPAIRING" | "RESERVING" | "CREATING" => State::Pending,
            // An instance that is being deleted is STOPPING too, and cannot be told from one that will stay.
            "PENDING_STOP" | "STOPPING" | "SUSPENDING" | "DEPROVISIONING" => State::Pending,
            "STOPPED" | "SUSPENDED" | "TERMINATED" => State::Stopped,
            "DELETING" => State::Leaving,
            "FAILED" => State::Failed,
            _ => State::Ready,
        };
        if kind == ADDRESS {
            found.public = resource.address.clone();
        }
        if let (INSTANCE, Some(zone), Some(interface)) = (kind, &found.zone, resource.network_interfaces.first()) {
            found.provider_id = Some(format!("gce://{}/{zone}/{name}", self.id));
            found.private = interface.network_ip;
            found.public = interface.access_configs.iter().find_map(|access| access.nat_ip.clone());
        }
        found
    }

    /// Does not wait: once the ledger has the part, an operation that fails is tried again under a new request id.
    pub async fn insert(&self, order: &Order<'_>, place: &str, body: Value) -> Result<Found> {
        let (part, site) = (order.part, order.site);
        let (within, body) = (Collection::of(part.kind)?.path(place), signed(order, body));
        let resource = Resource { within, name: part.name.clone(), ..Resource::default() };
        let mut found = Found { state: State::Pending, ..self.found(part.kind, &resource, &site.cluster_id) };
        match self.begin(&making(order), Method::POST, &resource.within, Some(&body), order.token).await {
            Ok(operation) => found.more.extend([(OPERATION.into(), operation)]),
            // It may be this very part, asked for earlier and not listed in time.
            Err(taken) if taken.code == ErrorCode::Conflict => {
                let there = gone_is_none(self.api.get::<Resource>(&making(order), self.url(&found.id)).await)?;
                if there.is_none_or(|there| body["description"] != there.description) {
                    return Err(taken);
                }
            }
            Err(error) => return Err(error),
        }
        Ok(found)
    }

    /// Waits until it has been made. Returns it also as Google describes it.
    pub async fn settled(&self, order: &Order<'_>, found: &Found) -> Result<(Found, Value)> {
        let (kind, doing) = (order.part.kind, making(order));
        if let Some(operation) = found.more.get(OPERATION) {
            self.finish(&doing, &found.id, operation, order.progress).await?;
        }
        let within = found.id.rsplit_once('/').map_or("", |(within, _)| within);
        poll(&format!("the {} {} to be ready", kind.noun, found.name), order.progress, || async {
            let Some(whole) = gone_is_none(self.api.get::<Value>(&doing, self.url(&found.id)).await)? else {
                let cause = format!("The {} went away while it was being made.", kind.noun);
                return Err(Error::new(ErrorCode::Cloud, cause).about(&found.name).remedy("Resume.").transient());
            };
            let resource = Resource::deserialize(&whole)
                .map_err(|_| Error::new(ErrorCode::Cloud, "Google's description of it cannot be read."))?;
            let now = self.found(kind, &Resource { within: within.into(), ..resource }, &found.cluster);
            Ok((now.state != State::Pending).then_some((now, whole)))
        })
        .await
    }

    pub async fn delete(&self, found: &Found, progress: Progress<'_>) -> Result<()> {
        let doing = format!("remove {}", found.name);
        gone_is_none(self.change(&doing, Method::DELETE, &found.id, None, progress).await).map(drop)
    }
}

/// With the part's name and the cluster's mark.
pub fn signed(order: &Order<'_>, mut body: Value) -> Value {
    body["name"] = order.part.name.clone().into();
    body["description"] = marks::description(&order.site.cluster_id, &order.site.region).into();
    body
}

fn making(order: &Order<'_>) -> String {
    format!("make the {} {}", order.part.kind.noun, order.part.name)
}
