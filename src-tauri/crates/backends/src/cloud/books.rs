//! What a cluster's ledger holds about clouds.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::json;
use slipway_clouds::{Line, Machine, Site};
use slipway_model::*;

use crate::Context;

pub const PLACE: &str = "cloud-site";
pub const SERVER: &str = "cloud-machine";
pub const PART: &str = "cloud-part";
pub const NOTE: &str = "cloud-note";

/// A site, with what was chosen for it once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    /// The account's id.
    pub account: String,
    pub provider: String,
    pub site: Site,
    /// The profile left `network.allow` open, and this computer's address was taken.
    pub allows_own_address: bool,
    /// `network` and `subnets`, as the profile had them.
    pub network: (Option<String>, Option<Vec<String>>),
    pub balancing: Balancing,
    pub pools: BTreeMap<String, PoolChoice>,
    /// The number in the name of the cluster's latest machine.
    pub serial: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PoolChoice {
    pub size: Size,
    pub image: Image,
    /// `image` and `zone`, as the profile had them.
    pub asked: (Option<String>, Option<String>),
    /// Those to spread its machines over.
    pub zones: Vec<String>,
}

/// A machine, written down before any of its parts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Server {
    /// A [`Place::key`].
    pub place: String,
    pub machine: Machine,
    /// The one that it made itself, as soon as that is known.
    pub host_key: Option<HostKey>,
    /// It has been logged in to, and shows that key.
    pub booted: bool,
    /// An operation that put it into the cluster has ended.
    pub joined: bool,
    /// A rotation is to replace it.
    pub retiring: bool,
}

#[derive(Serialize, Deserialize)]
struct PlacedLine {
    place: String,
    line: Line,
}

pub struct Books {
    pub places: Vec<Place>,
    /// Oldest first.
    pub servers: Vec<Server>,
    /// By place.
    pub lines: HashMap<String, Vec<Line>>,
    /// What a step that makes no resource last brought about.
    pub notes: HashMap<String, String>,
}

impl Books {
    pub fn read(context: &Context, cluster_id: &str) -> Result<Self> {
        let mut books = Self { places: vec![], servers: vec![], lines: HashMap::new(), notes: HashMap::new() };
        for resource in context.store.resources(cluster_id)? {
            match &*resource.kind {
                PLACE => books.places.push(detail(resource)?),
                SERVER => books.servers.push(detail(resource)?),
                NOTE => drop(books.notes.insert(resource.name.clone(), detail(resource)?)),
                PART => {
                    let PlacedLine { place, line } = detail(resource)?;
                    books.lines.entry(place).or_default().push(line);
                }
                _ => {}
            }
        }
        Ok(books)
    }
}

fn detail<T: DeserializeOwned>(resource: Resource) -> Result<T> {
    serde_json::from_value(resource.detail).map_err(Error::internal)
}

pub fn place_key(account_id: &str, region: &str) -> String {
    format!("{account_id}/{region}")
}

impl Place {
    pub fn key(&self) -> String {
        place_key(&self.account, &self.site.region)
    }

    pub fn resource(&self) -> Resource {
        Resource { kind: PLACE.into(), name: self.key(), detail: json!(self) }
    }
}

impl Server {
    pub fn new(place: String, machine: Machine) -> Self {
        Self { place, machine, host_key: None, booted: false, joined: false, retiring: false }
    }

    pub fn read(context: &Context, cluster_id: &str, name: &str) -> Result<Self> {
        let resource = context.store.resource(cluster_id, SERVER, name)?;
        detail(resource.ok_or_else(|| Error::internal("The ledger does not have the machine.").about(name))?)
    }

    pub fn name(&self) -> &str {
        &self.machine.name
    }

    pub fn resource(&self) -> Resource {
        Resource { kind: SERVER.into(), name: self.name().into(), detail: json!(self) }
    }
}

pub fn line_resource(place: &str, line: &Line) -> Resource {
    let name = format!("{place}/{}/{}", line.machine, line.key);
    Resource { kind: PART.into(), name, detail: json!(PlacedLine { place: place.into(), line: line.clone() }) }
}

pub fn note(name: String, value: &str) -> Resource {
    Resource { kind: NOTE.into(), name, detail: value.into() }
}
