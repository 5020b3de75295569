//! What a site and a machine consist of. A part of which there is one has its kind's id as its key.

use slipway_model::{Error, Result};

use crate::{Class, Kind, Machine, Order, Part, Site};

pub const VPC: Kind = Kind { id: "vpc", noun: "VPC", class: Class::Free };
pub const GATEWAY: Kind = Kind { id: "internet-gateway", noun: "internet gateway", class: Class::Free };
pub const SUBNET: Kind = Kind { id: "subnet", noun: "subnet", class: Class::Free };
pub const GROUP: Kind = Kind { id: "security-group", noun: "security group", class: Class::Free };
pub const ROLE: Kind = Kind { id: "role", noun: "IAM role", class: Class::Free };
pub const PROFILE: Kind = Kind { id: "instance-profile", noun: "instance profile", class: Class::Free };
pub const VOLUME: Kind = Kind { id: "volume", noun: "volume", class: Class::Disk };
pub const INSTANCE: Kind = Kind { id: "instance", noun: "instance", class: Class::Machine };
pub const TARGET_GROUP: Kind = Kind { id: "target-group", noun: "target group", class: Class::Balancer };
pub const BALANCER: Kind = Kind { id: "load-balancer", noun: "load balancer", class: Class::Balancer };
pub const CLASSIC_BALANCER: Kind =
    Kind { id: "classic-load-balancer", noun: "classic load balancer", class: Class::Balancer };

pub const KINDS: &[Kind] =
    &[VPC, GATEWAY, SUBNET, GROUP, ROLE, PROFILE, VOLUME, INSTANCE, TARGET_GROUP, BALANCER, CLASSIC_BALANCER];

pub const NODES_GROUP: &str = "group-nodes";
pub const CONTROL_GROUP: &str = "group-control";
pub const BALANCER_GROUP: &str = "group-balancer";
/// The controller writes this one's rules, and leaves the others alone.
pub const SERVICES_GROUP: &str = "group-services";

pub fn of_site(site: &Site) -> Vec<Part> {
    let only = |kind: Kind, name, summary: &str| Part::new(kind, kind.id, name, summary);
    let group = |key: &str, purpose| {
        let name = site.name(key.trim_start_matches("group-"));
        Part::new(GROUP, key, name, format!("a security group for {purpose}"))
    };
    let mut parts = Vec::new();
    if site.existing.is_none() {
        parts.push(only(VPC, site.stem.clone(), &format!("a VPC for {}", site.range)));
        parts.push(only(GATEWAY, site.stem.clone(), "an internet gateway"));
        let subnet =
            |zone: &String| Part::new(SUBNET, subnet_key(zone), site.name(zone), format!("a subnet in {zone}"));
        parts.extend(site.zones.iter().map(subnet));
    }
    parts.push(group(NODES_GROUP, "SSH and traffic between the machines").set_to(site.admitted()));
    parts.extend(site.balancer.then(|| group(BALANCER_GROUP, "the load balancer").set_to(site.admitted())));
    parts.push(group(CONTROL_GROUP, "the Kubernetes API").set_to(site.admitted()));
    if site.controller {
        // IAM's names are the same in all regions.
        let name = site.name(&format!("{}-control", site.region));
        parts.push(group(SERVICES_GROUP, "the balancers of Services"));
        parts.push(only(ROLE, name.clone(), "an IAM role for the cloud controller"));
        parts.push(only(PROFILE, name, "an instance profile for the control planes"));
    }
    if site.balancer {
        // The stem comes last, since a balancer's name must not begin with "internal-".
        let name = format!("api-{}", site.stem);
        parts.push(only(TARGET_GROUP, name.clone(), "a target group for the control planes"));
        parts.push(only(BALANCER, name, "a network load balancer for the API").set_to(site.zones.join(",")));
    }
    parts
}

pub fn of_machine(machine: &Machine) -> Part {
    let summary = format!("a {} instance with a disk of {} GiB", machine.size.id, machine.disk_gib);
    Part::new(INSTANCE, INSTANCE.id, machine.name.clone(), summary)
}

pub fn subnet_key(zone: &str) -> String {
    format!("subnet-{zone}")
}

pub fn vpc_id<'a>(order: &'a Order) -> Result<&'a str> {
    match &order.site.existing {
        Some(network) => Ok(&network.id),
        None => Ok(&order.needs(VPC.id)?.id),
    }
}

pub fn subnet_id<'a>(order: &'a Order, zone: &str) -> Result<&'a str> {
    let Some(network) = &order.site.existing else { return Ok(&order.needs(&subnet_key(zone))?.id) };
    order.site.existing_subnet(Some(zone)).map(|subnet| &*subnet.id).ok_or_else(|| {
        Error::bad_input(format!("It has no public subnet in {zone}."))
            .about(&network.id)
            .remedy("Choose another zone, or add a subnet there that routes to an internet gateway.")
    })
}
