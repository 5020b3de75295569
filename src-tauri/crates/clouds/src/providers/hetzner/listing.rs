//! What a project holds, and which cluster each thing belongs to.

use std::{collections::BTreeMap, net::Ipv4Addr};

use serde::Deserialize;
use slipway_model::Result;

use super::{
    api::Project,
    parts::{BALANCER, NETWORK, SERVER, VOLUME},
};
use crate::{Found, Kind, MARK, State};

/// Keys, networks and firewalls belong to no location.
pub const REGION_LABEL: &str = "slipway-region";
/// The only mark that the controller gives a Service's balancer.
const SERVICE_LABEL: &str = "hcloud-ccm/service-uid";

/// Of any kind. Each has only some of these fields.
#[derive(Deserialize)]
pub struct Resource {
    pub id: u64,
    name: String,
    #[serde(default)]
    labels: BTreeMap<String, String>,
    location: Option<Named>,
    pub status: Option<String>,
    public_net: Option<PublicNet>,
    #[serde(default)]
    private_net: Vec<PrivateNet>,
    pub protection: Option<Protection>,
    /// A balancer's.
    #[serde(default)]
    pub targets: Vec<Target>,
    /// A network's or a placement group's.
    #[serde(default)]
    pub servers: Vec<u64>,
    #[serde(default)]
    pub load_balancers: Vec<u64>,
    /// A volume's.
    pub server: Option<u64>,
}

#[derive(Deserialize)]
struct Named {
    name: String,
}

#[derive(Deserialize)]
struct PublicNet {
    ipv4: Option<Address>,
}

#[derive(Deserialize)]
struct Address {
    ip: Option<String>,
}

#[derive(Deserialize)]
struct PrivateNet {
    network: Option<u64>,
    ip: Option<String>,
}

#[derive(Deserialize)]
pub struct Protection {
    pub delete: bool,
}

#[derive(Deserialize)]
pub struct Target {
    pub server: Option<Id>,
}

#[derive(Deserialize)]
pub struct Id {
    pub id: u64,
}

impl Resource {
    pub fn found(&self, kind: Kind, cluster: &str) -> Found {
        let state = match self.status.as_deref() {
            None | Some("running" | "available") => State::Ready,
            Some("off" | "stopping") => State::Stopped,
            Some("deleting") => State::Leaving,
            Some(_) => State::Pending,
        };
        Found {
            state,
            by_cluster: kind == VOLUME,
            public: self.public_net.as_ref().and_then(|net| net.ipv4.as_ref()?.ip.clone()).filter(|ip| !ip.is_empty()),
            private: self.private_net.first().and_then(|net| net.ip.as_ref()?.parse().ok()),
            provider_id: (kind == SERVER).then(|| format!("hcloud://{}", self.id)),
            ..Found::new(kind, self.id, &self.name, cluster)
        }
    }

    pub fn address_in(&self, network: u64) -> Option<Ipv4Addr> {
        self.private_net.iter().find(|net| net.network == Some(network))?.ip.as_ref()?.parse().ok()
    }

    fn is_in(&self, region: &str) -> bool {
        let place = self.location.as_ref().map(|location| &location.name).or(self.labels.get(REGION_LABEL));
        place.is_some_and(|place| place == region)
    }

    fn cluster(&self) -> Option<&str> {
        self.labels.get(MARK).map(String::as_str)
    }
}

pub async fn marked(project: &Project, region: &str, kind: Kind, cluster: Option<&str>) -> Result<Vec<Found>> {
    let selector = cluster.map_or(MARK.into(), |id| format!("{MARK}={id}"));
    let all = labelled(project, kind, &selector).await?;
    let here = all.iter().filter(|each| each.is_in(region));
    let mut found: Vec<_> = here.filter_map(|each| Some(each.found(kind, each.cluster()?))).collect();
    if kind == BALANCER {
        found.extend(of_services(project, region, &selector).await?);
    }
    Ok(found)
}

/// A Service's balancer is a cluster's if it sends to that cluster's servers alone, or, with no targets left, is in a
/// network that the cluster has to itself. It counts for the region of those, as a Service may ask for another.
async fn of_services(project: &Project, region: &str, selector: &str) -> Result<Vec<Found>> {
    let balancers = labelled(project, BALANCER, &format!("{SERVICE_LABEL},!{MARK}")).await?;
    if balancers.is_empty() {
        return Ok(Vec::new());
    }
    let (servers, networks) =
        futures::try_join!(labelled(project, SERVER, selector), labelled(project, NETWORK, selector))?;
    let server = |id: u64| servers.iter().find(|server| server.id == id);
    let owned = balancers.iter().filter_map(|balancer| {
        let targets = balancer.targets.iter().map(|target| Some(target.server.as_ref()?.id));
        let targets: Vec<u64> = targets.collect::<Option<_>>()?;
        let (anchor, members) = match targets.iter().min() {
            Some(oldest) => (server(*oldest)?, &targets),
            None => {
                let network = networks.iter().find(|network| balancer.address_in(network.id).is_some())?;
                (network, &network.servers)
            }
        };
        let cluster = anchor.cluster()?;
        let is_certain = members.iter().all(|id| server(*id).and_then(Resource::cluster) == Some(cluster));
        (is_certain && anchor.is_in(region)).then(|| Found { by_cluster: true, ..balancer.found(BALANCER, cluster) })
    });
    Ok(owned.collect())
}

async fn labelled(project: &Project, kind: Kind, selector: &str) -> Result<Vec<Resource>> {
    project.all(kind, &[("label_selector", selector), ("sort", "id")]).await
}
