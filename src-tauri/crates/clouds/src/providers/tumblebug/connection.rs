//! Connections: each is one region of one cloud, with one holder's keys.

use serde::Deserialize;
use serde_json::{Value, json};
use slipway_model::{Error, Region, Result};

use super::api::{Server, or_empty};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Connection {
    pub config_name: String,
    provider_name: String,
    credential_holder: String,
    region_detail: RegionDetail,
    region_zone_info: Assigned,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RegionDetail {
    region_name: String,
    description: String,
    #[serde(deserialize_with = "or_empty")]
    zones: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Assigned {
    assigned_zone: String,
}

impl Connection {
    /// A second installation of a cloud has a name such as "openstack-lab".
    pub fn is_of(&self, cloud: &str) -> bool {
        self.provider_name.split('-').next().is_some_and(|name| name.eq_ignore_ascii_case(cloud))
    }

    /// The server's search also takes "eastus2" for "eastus".
    pub fn is_among(&self, provider: &str, regions: &[String]) -> bool {
        let here = |region: &String| region == "common" || region.eq_ignore_ascii_case(&self.region_detail.region_name);
        provider.eq_ignore_ascii_case(&self.provider_name) && regions.iter().any(here)
    }

    /// Other holders' connections begin with the holder's name.
    pub fn is_default_holders(&self) -> bool {
        self.config_name.to_lowercase().starts_with(&format!("{}-", self.provider_name.to_lowercase()))
    }

    /// None on NCP and IBM, where the server itself keeps a vNet to one zone.
    pub fn zones(&self) -> Vec<String> {
        let mut zones = if self.is_of("ncp") || self.is_of("ibm") { vec![] } else { self.region_detail.zones.clone() };
        zones.sort_by_key(|zone| zone != self.home_zone());
        zones
    }

    /// Empty if the region has none.
    pub fn home_zone(&self) -> &str {
        let zones = &self.region_detail.zones;
        zones
            .iter()
            .find(|zone| **zone == self.region_zone_info.assigned_zone)
            .or(zones.first())
            .map_or("", |zone| zone)
    }

    /// Where CB-Spider's limit is above what a node needs.
    pub fn smallest_disk_gib(&self) -> u32 {
        [("ibm", 100), ("tencent", 50), ("kt", 50)].iter().find(|(cloud, _)| self.is_of(cloud)).map_or(0, |each| each.1)
    }

    /// For a search of its sizes or images.
    pub fn filter(&self, key: &str, value: &str) -> Value {
        json!({"providerName": self.provider_name, "regionName": self.region_detail.region_name, key: value})
    }
}

#[derive(Deserialize)]
struct Connections {
    #[serde(deserialize_with = "or_empty")]
    connectionconfig: Vec<Connection>,
}

impl Server {
    fn may_use(&self, connection: &Connection) -> bool {
        self.holder()
            .map_or(connection.is_default_holders(), |own| connection.credential_holder.eq_ignore_ascii_case(own))
    }

    /// Those of the holder's whose keys the cloud has accepted.
    pub async fn connections(&self) -> Result<Vec<Region>> {
        let query: Vec<_> = self.holder().map(|holder| ("filterCredentialHolder", holder)).into_iter().collect();
        let url = self.url(&["connConfig"], &[&query[..], &[("filterVerified", "true")]].concat());
        let Connections { connectionconfig } = self.get("list connections", url).await?;
        let region = |Connection { config_name, provider_name, region_detail, .. }| {
            let place = Some(region_detail.description).filter(|text| !text.is_empty());
            let title = format!("{}: {}", provider_name.to_uppercase(), place.unwrap_or(region_detail.region_name));
            Region { id: config_name, title }
        };
        Ok(connectionconfig.into_iter().filter(|connection| self.may_use(connection)).map(region).collect())
    }

    /// The server would let any caller use any holder's.
    pub async fn connection(&self, region: &str) -> Result<Connection> {
        let connection =
            self.get(&format!("use the connection {region}"), self.url(&["connConfig", region], &[])).await?;
        if !self.may_use(&connection) {
            let error = Error::bad_input("It is no connection of the account's credential holder.").about(region);
            return Err(error.remedy("Choose one of the account's regions, or add an account for that holder."));
        }
        Ok(connection)
    }
}
