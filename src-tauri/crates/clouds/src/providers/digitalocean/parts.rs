//! What a site consists of, and how each kind is listed and made.

use serde::Deserialize;
use serde_json::{Value, json};
use slipway_model::{Error, ErrorCode, Result};

use super::{api::Team, balancer, droplet, firewall, marks, vpc};
use crate::{Class, Found, Kind, Order, Part, Site, http::forbidden_is_empty};

pub const TAG: Kind = Kind { id: "tag", noun: "tag", class: Class::Free };
pub const KEY: Kind = Kind { id: "ssh_key", noun: "SSH key", class: Class::Free };
pub const VPC: Kind = Kind { id: "vpc", noun: "VPC", class: Class::Free };
pub const FIREWALL: Kind = Kind { id: "firewall", noun: "firewall", class: Class::Free };
pub const VOLUME: Kind = Kind { id: "volume", noun: "volume", class: Class::Disk };
pub const DROPLET: Kind = Kind { id: "droplet", noun: "Droplet", class: Class::Machine };
pub const BALANCER: Kind = Kind { id: "load_balancer", noun: "load balancer", class: Class::Balancer };
pub const KINDS: &[Kind] = &[TAG, KEY, VPC, FIREWALL, VOLUME, DROPLET, BALANCER];

/// The key of the control planes' firewall. The other one, like most parts, has its kind's id for a key.
pub const API_FIREWALL: &str = "api-firewall";

/// All that matters of a tag, a key, a VPC or a firewall.
#[derive(Deserialize)]
struct Named {
    id: Option<Value>,
    name: String,
}

#[derive(Deserialize)]
pub struct Volume {
    id: String,
    name: String,
    tags: Option<Vec<String>>,
    pub droplet_ids: Option<Vec<u64>>,
}

pub fn of_site(site: &Site) -> Vec<Part> {
    let part = |kind, key, suffix, summary: &str| Part::new(kind, key, marks::name(site, suffix), summary);
    let network = format!("a VPC for {} (after a default VPC, which stays, if the region has none)", site.range);
    let parts = [
        Some(Part::new(TAG, TAG.id, marks::site_tag(&site.cluster_id, &site.region), "a tag for all Droplets")),
        Some(Part::new(TAG, "control-plane-tag", marks::control_plane_tag(site), "a tag for control planes")),
        Some(part(KEY, KEY.id, "key", "an SSH key")),
        site.existing.is_none().then(|| part(VPC, VPC.id, "vpc", &network)),
        Some(part(FIREWALL, FIREWALL.id, "machines", "a firewall for all Droplets").set_to(site.admitted())),
        Some(part(FIREWALL, API_FIREWALL, "api", "a firewall for the API").set_to(site.admitted())),
        site.balancer
            .then(|| part(BALANCER, BALANCER.id, "api", "a load balancer for the API").set_to(site.admitted())),
    ];
    parts.into_iter().flatten().collect()
}

/// It may hold other clusters' too, as only Droplets can be asked for by their mark.
pub async fn marked(team: &Team, region: &str, kind: Kind, cluster: Option<&str>) -> Result<Vec<Found>> {
    match kind {
        DROPLET => droplet::marked(team, region, cluster).await,
        BALANCER => balancer::marked(team, region, cluster).await,
        VOLUME => {
            let found = |volume: &Volume| {
                let cluster = volume.tags.iter().flatten().find_map(|tag| marks::cluster_behind(tag, region))?;
                Some(Found { by_cluster: true, ..Found::new(VOLUME, &volume.id, &volume.name, cluster) })
            };
            Ok(volumes(team, region).await?.iter().filter_map(found).collect())
        }
        _ => {
            let found = |named: &Named| match marks::cluster_behind(&named.name, region).filter(|_| kind == TAG) {
                Some(cluster) => Some(Found { by_cluster: true, ..named.found(kind, cluster) }),
                None => Some(named.found(kind, marks::cluster_of(&named.name, region)?)),
            };
            let mut all: Vec<Found> = team.all::<Named>(kind, &[]).await?.iter().filter_map(found).collect();
            if all.iter().any(|each| each.by_cluster) {
                // A tag that volumes have goes with the last of them. Listed, it would fail the proof if they are kept.
                let held = volumes(team, region).await?;
                all.retain(|tag| !tag.by_cluster || !held.iter().any(|volume| volume.has_tag(&tag.id)));
            }
            Ok(all)
        }
    }
}

pub async fn volumes(team: &Team, region: &str) -> Result<Vec<Volume>> {
    forbidden_is_empty(team.all(VOLUME, &[("region", region)]).await)
}

pub async fn create(team: &Team, order: &Order<'_>) -> Result<Found> {
    let (Part { kind, key, name, .. }, site) = (order.part, order.site);
    let named: Named = match *kind {
        TAG => team.make(TAG, &json!({"name": name})).await?,
        KEY => match team.make(KEY, &json!({"name": name, "public_key": order.public_key})).await {
            Err(error) if error.code == ErrorCode::Conflict => {
                // What is in the way may be an earlier attempt's, which was not listed yet.
                let keys: Vec<Named> = team.all(KEY, &[]).await?;
                match keys.into_iter().find(|key| key.name == *name) {
                    Some(earlier) => earlier,
                    None => team.make(KEY, &json!({"name": name, "public_key": order.unheld_key()?})).await?,
                }
            }
            other => other?,
        },
        VPC => {
            vpc::ensure_default(team, site).await?;
            let about = format!("Made by Slipway for {}", site.stem);
            let body = json!({"name": name, "description": about, "region": site.region, "ip_range": site.range});
            team.make(VPC, &body).await?
        }
        FIREWALL => team.make(FIREWALL, &firewall::request(site, key, name, None)).await?,
        DROPLET => return droplet::create(team, order).await,
        BALANCER => return balancer::create(team, order).await,
        _ => return Err(Error::internal(format!("Slipway makes no {}.", kind.noun))),
    };
    Ok(named.found(*kind, &site.cluster_id))
}

impl Volume {
    pub fn has_tag(&self, name: &str) -> bool {
        self.tags.iter().flatten().any(|tag| tag == name)
    }
}

impl Named {
    /// A tag's name is its id.
    fn found(&self, kind: Kind, cluster: &str) -> Found {
        let id = self.id.as_ref().map(|id| id.as_str().map_or(id.to_string(), Into::into));
        Found::new(kind, id.as_ref().unwrap_or(&self.name), &self.name, cluster)
    }
}
