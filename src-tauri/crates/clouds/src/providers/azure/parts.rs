//! What a site and a machine consist of.

use std::collections::BTreeMap;

use slipway_model::{Error, Result};

use super::arm::{AUTHORIZATION, COMPUTE, NETWORK, RESOURCES, Type};
use crate::{Class, Found, Kind, Machine, Part, Site};

pub const GROUP: Kind = Kind { id: "group", noun: "resource group", class: Class::Free };
pub const VNET: Kind = Kind { id: "network", noun: "virtual network", class: Class::Free };
pub const MEMBERS: Kind = Kind { id: "members", noun: "application security group", class: Class::Free };
pub const FIREWALL: Kind = Kind { id: "firewall", noun: "network security group", class: Class::Free };
pub const IDENTITY: Kind = Kind { id: "identity", noun: "managed identity", class: Class::Free };
pub const ROLE: Kind = Kind { id: "role", noun: "role assignment", class: Class::Free };
pub const ADDRESS: Kind = Kind { id: "address", noun: "public IP address", class: Class::Address };
pub const INTERFACE: Kind = Kind { id: "interface", noun: "network interface", class: Class::Free };
pub const DISK: Kind = Kind { id: "disk", noun: "managed disk", class: Class::Disk };
pub const MACHINE: Kind = Kind { id: "machine", noun: "virtual machine", class: Class::Machine };
pub const BALANCER_ADDRESS: Kind = Kind { id: "balancer-address", noun: "frontend IP address", class: Class::Balancer };
pub const BALANCER: Kind = Kind { id: "balancer", noun: "load balancer", class: Class::Balancer };

pub const KINDS: &[Kind] =
    &[GROUP, VNET, MEMBERS, FIREWALL, IDENTITY, ROLE, ADDRESS, INTERFACE, DISK, MACHINE, BALANCER_ADDRESS, BALANCER];

pub const DISKS: Type = Type { name: "Microsoft.Compute/disks", version: "2025-01-02" };

/// The keys of parts that share a kind. Any other part's key is its kind's id.
pub const CONTROL_FIREWALL: &str = "firewall-control";
pub const WORKER_FIREWALL: &str = "firewall-workers";
pub const SUBNET_ROLE: &str = "role-subnet";

pub const SUBNET: &str = "nodes";
/// Ends the name of the API's address, which tells it from a machine's.
pub const API: &str = "api";
/// The size of the images, below which Azure makes no disk from them.
const SMALLEST_DISK_GIB: u32 = 30;

pub fn type_of(kind: Kind) -> Type {
    let (name, version) = match kind {
        VNET => ("Microsoft.Network/virtualNetworks", NETWORK),
        MEMBERS => ("Microsoft.Network/applicationSecurityGroups", NETWORK),
        FIREWALL => ("Microsoft.Network/networkSecurityGroups", NETWORK),
        ADDRESS | BALANCER_ADDRESS => ("Microsoft.Network/publicIPAddresses", NETWORK),
        INTERFACE => ("Microsoft.Network/networkInterfaces", NETWORK),
        BALANCER => ("Microsoft.Network/loadBalancers", NETWORK),
        MACHINE => ("Microsoft.Compute/virtualMachines", COMPUTE),
        DISK => return DISKS,
        IDENTITY => ("Microsoft.ManagedIdentity/userAssignedIdentities", "2024-11-30"),
        ROLE => ("Microsoft.Authorization/roleAssignments", AUTHORIZATION),
        _ => ("Microsoft.Resources/resourceGroups", RESOURCES),
    };
    Type { name, version }
}

pub fn of_site(site: &Site) -> Vec<Part> {
    let firewall = |key, suffix, summary| Part::new(FIREWALL, key, site.name(suffix), summary).set_to(site.admitted());
    // Assignments are listed for the whole subscription, so the name says which region's they are.
    let role = |key, summary| Part::new(ROLE, key, site.marked_name(&format!("{key}-{}", site.region)), summary);

    let mut parts = vec![only(GROUP, site.name(&site.region), "a resource group")];
    if site.existing.is_none() {
        parts.push(only(VNET, site.name("network"), format!("a virtual network for {}", site.range)));
    }
    parts.extend([
        only(MEMBERS, site.name("machines"), "an application security group of the cluster's machines"),
        firewall(CONTROL_FIREWALL, "control", "a network security group for control planes"),
        firewall(WORKER_FIREWALL, "workers", "a network security group for workers"),
    ]);
    if site.controller {
        parts.push(only(IDENTITY, site.name("controller"), "a managed identity for the cloud controller"));
        parts.push(role(ROLE.id, "that identity a Contributor of the cluster's resource group"));
        if site.existing.is_some() {
            parts.push(role(SUBNET_ROLE, "that identity a Network Contributor of your subnet"));
        }
    }
    if site.balancer {
        parts.push(only(BALANCER_ADDRESS, site.name(API), "a public IP address for the API"));
        parts.push(only(BALANCER, site.name(API), "a Standard load balancer for the API"));
    }
    parts
}

/// Azure makes the disk with the machine. It is a part so that it is marked, and removed even if it outlives that.
pub fn of_machine(machine: &Machine) -> Vec<Part> {
    let Machine { name, size, .. } = machine;
    vec![
        only(ADDRESS, format!("{name}-ip"), "a public IP address"),
        only(INTERFACE, format!("{name}-nic"), "a network interface"),
        only(MACHINE, name.clone(), format!("a virtual machine of size {}", size.id)),
        only(DISK, disk_name(machine), format!("a Standard SSD of {} GiB", disk_gib(machine.disk_gib))),
    ]
}

fn only(kind: Kind, name: String, summary: impl Into<String>) -> Part {
    Part::new(kind, kind.id, name, summary)
}

pub fn disk_name(machine: &Machine) -> String {
    format!("{}-disk", machine.name)
}

pub fn disk_gib(wanted: u32) -> u32 {
    wanted.max(SMALLEST_DISK_GIB)
}

pub fn needs<'a>(made: &'a BTreeMap<String, Found>, key: &str) -> Result<&'a Found> {
    made.get(key).ok_or_else(|| Error::internal(format!("The part `{key}` has not been made yet.")))
}

/// The one subnet that holds all of a site's machines, since Azure's span the zones.
pub fn subnet_id(site: &Site, made: &BTreeMap<String, Found>) -> Result<String> {
    let Some(network) = &site.existing else { return Ok(format!("{}/subnets/{SUBNET}", needs(made, VNET.id)?.id)) };
    let subnet = site.existing_subnet(None).map(|subnet| subnet.id.clone());
    subnet.ok_or_else(|| Error::bad_input("It has no subnet that machines can be put in.").about(&network.name))
}

pub fn network_id<'a>(site: &'a Site, made: &'a BTreeMap<String, Found>) -> Result<&'a str> {
    site.existing.as_ref().map_or_else(|| needs(made, VNET.id).map(|own| &*own.id), |network| Ok(&*network.id))
}

pub fn more<'a>(found: &'a Found, key: &str) -> Result<&'a str> {
    found.more.get(key).map(String::as_str).ok_or_else(|| Error::internal(format!("{} has no {key}.", found.name)))
}
