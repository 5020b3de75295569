//! What Slipway makes on OpenStack, and how it is marked.

use slipway_model::{Error, Result};

use crate::{Class, Kind, MARK};

pub const NETWORK: Kind = Kind { id: "network", noun: "network", class: Class::Free };
pub const SUBNET: Kind = Kind { id: "subnet", noun: "subnet", class: Class::Free };
pub const ROUTER: Kind = Kind { id: "router", noun: "router", class: Class::Free };
pub const GROUP: Kind = Kind { id: "security-group", noun: "security group", class: Class::Free };
pub const PORT: Kind = Kind { id: "port", noun: "port", class: Class::Free };
pub const ADDRESS: Kind = Kind { id: "floating-ip", noun: "floating IP", class: Class::Address };
pub const VOLUME: Kind = Kind { id: "volume", noun: "volume", class: Class::Disk };
pub const SERVER: Kind = Kind { id: "server", noun: "server", class: Class::Machine };
pub const BALANCER: Kind = Kind { id: "load-balancer", noun: "load balancer", class: Class::Balancer };
pub const BALANCER_ADDRESS: Kind = Kind { id: "balancer-ip", noun: "balancer's floating IP", class: Class::Balancer };

pub const ALL: &[Kind] = &[NETWORK, SUBNET, ROUTER, GROUP, PORT, VOLUME, SERVER, ADDRESS, BALANCER, BALANCER_ADDRESS];

/// The keys of a site's two security groups. Every other part's key is its kind's id.
pub const NODES: &str = "nodes";
pub const CONTROL_PLANES: &str = "control-planes";

/// A server's tag, and the description of the rest: not every Neutron takes tags with a create call.
pub fn mark(cluster: &str) -> String {
    format!("{MARK}={cluster}")
}

pub fn cluster_in(mark: &str) -> Option<&str> {
    mark.strip_prefix(MARK)?.strip_prefix('=').filter(|id| uuid::Uuid::try_parse(id).is_ok())
}

pub fn kind(id: &str) -> Result<Kind> {
    let kind = ALL.iter().find(|kind| kind.id == id);
    kind.copied().ok_or_else(|| Error::internal(format!("OpenStack has no kind of resource named `{id}`.")))
}
