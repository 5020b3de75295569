//! The kinds of resource, and where Compute Engine keeps each.

use slipway_model::{Error, Result};

use crate::{Class, Kind};

const fn kind(id: &'static str, noun: &'static str, class: Class) -> Kind {
    Kind { id, noun, class }
}

pub const SERVICE_ACCOUNT: Kind = kind("service-account", "service account", Class::Free);
pub const NETWORK: Kind = kind("network", "VPC network", Class::Free);
pub const SUBNET: Kind = kind("subnet", "subnet", Class::Free);
pub const FIREWALL: Kind = kind("firewall", "firewall rule", Class::Free);
pub const DISK: Kind = kind("disk", "disk", Class::Disk);
pub const INSTANCE: Kind = kind("instance", "instance", Class::Machine);
pub const HEALTH_CHECK: Kind = kind("health-check", "health check", Class::Balancer);
const GLOBAL_HEALTH_CHECK: Kind = kind("global-health-check", "global health check", Class::Balancer);
const LEGACY_HEALTH_CHECK: Kind = kind("legacy-health-check", "legacy health check", Class::Balancer);
pub const ENDPOINT_GROUP: Kind = kind("endpoint-group", "network endpoint group", Class::Balancer);
const INSTANCE_GROUP: Kind = kind("instance-group", "instance group", Class::Balancer);
pub const BACKEND_SERVICE: Kind = kind("backend-service", "backend service", Class::Balancer);
const TARGET_POOL: Kind = kind("target-pool", "target pool", Class::Balancer);
pub const ADDRESS: Kind = kind("address", "static address", Class::Balancer);
pub const FORWARDING_RULE: Kind = kind("forwarding-rule", "forwarding rule", Class::Balancer);

/// Firewall rules outlive balancers, since only they tie the controller's balancers to a cluster.
pub const KINDS: &[Kind] = &[
    SERVICE_ACCOUNT,
    NETWORK,
    SUBNET,
    FIREWALL,
    DISK,
    INSTANCE,
    HEALTH_CHECK,
    GLOBAL_HEALTH_CHECK,
    LEGACY_HEALTH_CHECK,
    ENDPOINT_GROUP,
    INSTANCE_GROUP,
    BACKEND_SERVICE,
    TARGET_POOL,
    ADDRESS,
    FORWARDING_RULE,
];

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Global,
    Region,
    Zone,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Maker {
    Slipway,
    Controller,
    Both,
}

#[derive(Clone, Copy)]
pub struct Collection {
    name: &'static str,
    pub scope: Scope,
    pub maker: Maker,
}

impl Collection {
    pub fn of(kind: Kind) -> Result<Self> {
        use {Maker::*, Scope::*};
        let (name, scope, maker) = match kind {
            NETWORK => ("networks", Global, Slipway),
            SUBNET => ("subnetworks", Region, Slipway),
            FIREWALL => ("firewalls", Global, Both),
            DISK => ("disks", Zone, Slipway),
            INSTANCE => ("instances", Zone, Slipway),
            HEALTH_CHECK => ("healthChecks", Region, Slipway),
            GLOBAL_HEALTH_CHECK => ("healthChecks", Global, Controller),
            LEGACY_HEALTH_CHECK => ("httpHealthChecks", Global, Controller),
            ENDPOINT_GROUP => ("networkEndpointGroups", Zone, Slipway),
            INSTANCE_GROUP => ("instanceGroups", Zone, Controller),
            BACKEND_SERVICE => ("backendServices", Region, Both),
            TARGET_POOL => ("targetPools", Region, Controller),
            ADDRESS => ("addresses", Region, Both),
            FORWARDING_RULE => ("forwardingRules", Region, Both),
            _ => return Err(Error::internal(format!("Compute Engine keeps no `{}`.", kind.id))),
        };
        Ok(Self { name, scope, maker })
    }

    /// `place` is a zone or a region, as the scope needs.
    pub fn path(self, place: &str) -> String {
        match self.scope {
            Scope::Global => format!("global/{}", self.name),
            Scope::Region => format!("regions/{place}/{}", self.name),
            Scope::Zone => format!("zones/{place}/{}", self.name),
        }
    }
}
