//! Nova's servers.

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::Deserialize;
use serde_json::{Value, json};
use slipway_model::{Error, ErrorCode, Result};

use super::{
    NAME,
    client::Client,
    kinds::{PORT, SERVER, cluster_in, mark},
    refusals,
};
use crate::{
    Found, MARK, Order, Progress, State,
    http::{gone_is_none, poll},
};

const PATH: &str = "servers";
/// The key in [`Found::more`] of the volume that a server boots from.
pub const BOOT_VOLUME: &str = "boot-volume";

#[derive(Deserialize)]
struct Server {
    id: String,
    name: String,
    status: String,
    tags: Vec<String>,
    /// Empty text if it boots from a volume.
    image: Value,
    addresses: BTreeMap<String, Vec<Address>>,
    fault: Option<Failure>,
    #[serde(rename = "OS-EXT-STS:task_state")]
    task: Option<String>,
    #[serde(rename = "OS-SRV-USG:launched_at")]
    launched_at: Option<String>,
    #[serde(rename = "OS-EXT-AZ:availability_zone")]
    zone: Option<String>,
    #[serde(rename = "os-extended-volumes:volumes_attached", default)]
    volumes: Vec<Attached>,
}

#[derive(Deserialize)]
struct Address {
    addr: String,
    #[serde(rename = "OS-EXT-IPS:type")]
    kind: String,
}

#[derive(Deserialize)]
struct Failure {
    message: String,
}

#[derive(Deserialize)]
struct Attached {
    id: String,
    #[serde(default)]
    delete_on_termination: bool,
}

impl Server {
    fn state(&self) -> State {
        match &*self.status {
            _ if matches!(self.task.as_deref(), Some("deleting" | "soft-deleting")) => State::Leaving,
            "SOFT_DELETED" | "DELETED" => State::Leaving,
            // One that has run holds a node's data, and is not thrown away for an error.
            "ERROR" if self.launched_at.is_none() => State::Failed,
            "ERROR" | "SHUTOFF" | "PAUSED" | "SUSPENDED" | "SHELVED" | "SHELVED_OFFLOADED" | "RESCUE" => State::Stopped,
            "ACTIVE" | "MIGRATING" | "VERIFY_RESIZE" => State::Ready,
            _ => State::Pending,
        }
    }

    fn found(&self, cluster: &str) -> Found {
        // Among several, one may be the user's.
        let dependent: Vec<_> = self.volumes.iter().filter(|volume| volume.delete_on_termination).collect();
        let boot_volume = dependent.first().filter(|_| dependent.len() == 1 && self.image == "");
        let mut fixed = self.addresses.values().flatten().filter(|address| address.kind == "fixed");
        Found {
            state: self.state(),
            private: fixed.find_map(|address| address.addr.parse().ok()),
            zone: self.zone.clone().filter(|zone| !zone.is_empty()),
            more: boot_volume.map(|volume| (BOOT_VOLUME.into(), volume.id.clone())).into_iter().collect(),
            ..known_by_id(&self.id, &self.name, cluster)
        }
    }

    fn failure(&self, doing: &str) -> Error {
        let message = self.fault.as_ref().map_or("Nova gives no reason", |fault| &fault.message);
        refusals::of_build(message).error(NAME, &format!("{doing} the server {}", self.name))
    }
}

fn known_by_id(id: &str, name: &str, cluster: &str) -> Found {
    Found { provider_id: Some(format!("openstack:///{id}")), ..Found::new(SERVER, id, name, cluster) }
}

pub async fn list(nova: &Client<'_>, cluster: Option<&str>) -> Result<Vec<Found>> {
    let tag = cluster.map_or(MARK.into(), mark);
    let marked = |server: &Server| Some(server.found(server.tags.iter().find_map(|tag| cluster_in(tag))?));
    Ok(nova.list("servers/detail", &[("tags", &tag)]).await?.iter().filter_map(marked).collect())
}

pub async fn create(nova: &Client<'_>, order: &Order<'_>) -> Result<Found> {
    #[derive(Deserialize)]
    struct Accepted {
        id: String,
    }
    let (machine, name, cluster) = (order.machine()?, &order.part.name, &order.site.cluster_id);
    let mut server = json!({
        "name": name,
        "flavorRef": machine.size.reference.as_ref().unwrap_or(&machine.size.id),
        "networks": [{"port": order.needs(PORT.id)?.id}],
        // Tags are matched whole, so the bare one is what finds every cluster's servers.
        "tags": [MARK, mark(cluster)],
        "user_data": BASE64_STANDARD.encode(order.first_boot()?),
        // Not every network has a metadata service.
        "config_drive": true,
    });
    if let Some(zone) = &machine.zone {
        server["availability_zone"] = json!(zone);
    }
    if machine.size.disk_gib.is_some() {
        server["imageRef"] = json!(machine.image.id);
    } else {
        server["block_device_mapping_v2"] = json!([{
            "boot_index": 0,
            "source_type": "image",
            "uuid": machine.image.id,
            "destination_type": "volume",
            "volume_size": machine.disk_gib,
            "delete_on_termination": true,
        }]);
    }
    let accepted: Accepted = nova.create(&format!("make the server {name}"), PATH, server).await?;
    Ok(Found { state: State::Pending, ..known_by_id(&accepted.id, name, cluster) })
}

pub async fn running(nova: &Client<'_>, found: &Found, progress: Progress<'_>) -> Result<Found> {
    poll(&format!("the server {} to start", found.name), progress, || async {
        let server: Server = nova.show(PATH, &found.id).await?;
        match server.state() {
            State::Pending => Ok(None),
            State::Ready => Ok(Some(server.found(&found.cluster)).filter(|found| found.private.is_some())),
            State::Failed => Err(server.failure("start")),
            State::Stopped | State::Leaving => {
                let cause = format!("The server {} is not running: its status is {}.", server.name, server.status);
                Err(Error::new(ErrorCode::Cloud, cause).remedy("Start it and resume, or replace the machine."))
            }
        }
    })
    .await
}

pub async fn remove(nova: &Client<'_>, found: &Found, progress: Progress<'_>) -> Result<()> {
    nova.delete(PATH, &found.id, &[]).await?;
    poll(&format!("the server {} to be deleted", found.name), progress, || async {
        let Some(server) = gone_is_none(nova.show::<Server>(PATH, &found.id).await)? else { return Ok(Some(())) };
        match (&*server.status, &server.task) {
            ("DELETED", _) => return Ok(Some(())),
            ("ERROR", None) => return Err(server.failure("delete")),
            // Some clouds keep deleted servers for a while, and with them their ports and volumes.
            ("SOFT_DELETED", None) => {
                let (doing, action) = (format!("delete the server {} for good", found.name), [&found.id, "action"]);
                gone_is_none(nova.post(&doing, PATH, &action, json!({"forceDelete": null})).await)?;
            }
            _ => {}
        }
        Ok(None)
    })
    .await
}
