//! A machine: one instance, whose boot disk and public address go with it.

use serde_json::{Value, json};
use slipway_model::{Error, ErrorCode, Result};

use super::{client::Project, identity, kinds::INSTANCE, login::SCOPE, marks};
use crate::{Found, MARK, Machine, Order, Part, State};

pub fn part(machine: &Machine) -> Part {
    let summary = format!("an instance of type {} with a disk of {} GiB", machine.size.id, machine.disk_gib);
    Part::new(INSTANCE, "instance", machine.name.clone(), summary)
}

pub fn zone<'a>(order: &'a Order<'_>) -> Result<&'a str> {
    order.machine()?.zone.as_deref().ok_or_else(|| Error::internal("The machine has no zone."))
}

/// The `n2d` of `n2d-standard-4`.
pub fn series(size: &str) -> &str {
    size.split('-').next().unwrap_or(size)
}

/// Newer series take only Hyperdisk, and choose it themselves.
pub fn has_balanced_disk(size: &str) -> bool {
    let series = series(size);
    matches!(series.trim_matches(char::is_alphabetic), "1" | "2") || matches!(series, "c3" | "c3d" | "m3")
}

impl Project {
    pub fn instance_body(&self, order: &Order<'_>) -> Result<Value> {
        let (site, machine, zone) = (order.site, order.machine()?, zone(order)?);
        let (labels, (network, subnet)) = (json!({MARK: site.cluster_id}), self.home(order)?);
        let mut disk = json!({
            // Google would adopt a disk that already has the name, and delete it with the instance.
            "diskName": format!("{}-{}", machine.name, marks::abridged(order.token, 4)),
            "description": marks::description(&site.cluster_id, &site.region),
            "labels": labels,
            "sourceImage": machine.image.id,
            "diskSizeGb": machine.disk_gib.to_string(),
        });
        if has_balanced_disk(&machine.size.id) {
            disk["diskType"] = format!("zones/{zone}/diskTypes/pd-balanced").into();
        }
        let (mut tags, mut accounts) = (vec![marks::node_tag(site)], Vec::new());
        if machine.is_control_plane() {
            tags.push(marks::control_plane_tag(site));
            if site.controller {
                accounts.push(json!({"email": order.needs(identity::KEY)?.id, "scopes": [SCOPE]}));
            }
        }
        Ok(json!({
            "machineType": format!("zones/{zone}/machineTypes/{}", machine.size.id),
            "labels": labels,
            "tags": {"items": tags},
            "disks": [{"boot": true, "autoDelete": true, "initializeParams": disk}],
            "networkInterfaces": [{
                "network": network,
                "subnetwork": subnet,
                "accessConfigs": [{"type": "ONE_TO_ONE_NAT", "name": "External NAT"}],
            }],
            "serviceAccounts": accounts,
            "metadata": {"items": [
                // The guest agent runs it at every boot, after it has made its own host keys at the first.
                {"key": "startup-script", "value": order.first_boot()?},
                // With no key in the metadata and no OS Login, the agent makes no user and leaves Slipway's alone.
                {"key": "block-project-ssh-keys", "value": "TRUE"},
                {"key": "enable-oslogin", "value": "FALSE"},
            ]},
        }))
    }
}

pub fn check_usable(found: &Found) -> Result<()> {
    let (cause, remedy) = match found {
        Found { state: State::Stopped, .. } => ("The instance is stopped.", "Start it or replace it, and resume."),
        Found { public: None, .. } => ("The instance has no public address.", "Give it one or replace it, and resume."),
        _ => return Ok(()),
    };
    Err(Error::new(ErrorCode::Cloud, cause).about(&found.name).remedy(remedy))
}
