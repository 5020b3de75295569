//! What a cluster has once: its namespace, its credentials, and its network with the API's balancer.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use slipway_clouds::{SSH_PORT, Site, openstack::delegated};
use slipway_cluster::labels::CLUSTER_ID;
use slipway_model::{
    Role, Secret,
    profile::{DEFAULT_DOMAIN, DEFAULT_PODS, DEFAULT_SERVICES},
};

use super::object;
use crate::{
    Design,
    design::namespace_of,
    kinds::{CLUSTER, CONTROL_PLANE, OPENSTACK_CLUSTER},
};

pub fn namespace(design: &Design) -> Value {
    let metadata = json!({"name": design.namespace(), "labels": {CLUSTER_ID: design.id()}});
    json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})
}

pub fn credentials_name(site: &Site) -> String {
    site.name("cloud-config")
}

pub fn credentials(site: &Site, clouds_yaml: &Secret, authority: Option<&str>) -> Value {
    let mut data = json!({"clouds.yaml": BASE64_STANDARD.encode(clouds_yaml.expose())});
    if let Some(pem) = authority {
        data["cacert"] = BASE64_STANDARD.encode(pem).into();
    }
    let metadata = json!({
        "name": credentials_name(site),
        "namespace": namespace_of(&site.cluster_id),
        "labels": {CLUSTER_ID: site.cluster_id, "clusterctl.cluster.x-k8s.io/move": "true"},
    });
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": data})
}

pub fn cluster(design: &Design) -> Value {
    let network = design.profile.network.clone().unwrap_or_default();
    let spec = json!({
        "clusterNetwork": {
            "pods": {"cidrBlocks": [network.pods.as_deref().unwrap_or(DEFAULT_PODS)]},
            "services": {"cidrBlocks": [network.services.as_deref().unwrap_or(DEFAULT_SERVICES)]},
            "serviceDomain": network.domain.as_deref().unwrap_or(DEFAULT_DOMAIN),
        },
        "controlPlaneRef": CONTROL_PLANE.reference(&design.site.name("control-plane")),
        "infrastructureRef": OPENSTACK_CLUSTER.reference(design.name()),
    });
    object(design, CLUSTER, design.name(), json!({"spec": spec}))
}

pub fn openstack_cluster(design: &Design) -> Value {
    let (site, frontage) = (&design.site, &design.resolved.frontage);
    let control_planes = design.profile.pools.iter().filter(|pool| pool.role == Role::ControlPlane);
    let zones: Vec<_> = control_planes.flat_map(|pool| &design.choice(pool).zones).collect();
    let unrouted = frontage.external_network.is_none().then_some(true);
    let mut spec = json!({
        "identityRef": {"name": credentials_name(site), "cloudName": delegated::CLOUD_NAME, "region": site.region},
        "apiServerLoadBalancer": {
            "enabled": true,
            "provider": frontage.balancer_provider,
            "allowedCIDRs": design.admitted(),
        },
        "externalNetwork": {"id": frontage.external_network},
        "disableExternalNetwork": unrouted,
        "disableAPIServerFloatingIP": unrouted,
        // Cilium's tunnels and health checks, and whatever add-ons send between nodes.
        "managedSecurityGroups": {"allowAllInClusterTraffic": true, "allNodesSecurityGroupRules": ssh_rules(design)},
        "controlPlaneOmitAvailabilityZone": zones.is_empty().then_some(true),
        "controlPlaneAvailabilityZones": zones,
        "tags": delegated::tags(design.id()),
    });
    match site.existing.as_ref().zip(site.existing_subnet(None)) {
        Some((network, subnet)) => {
            spec["network"] = json!({"id": network.id});
            spec["subnets"] = json!([{"id": subnet.id}]);
            // Machines reach the API from the router's address, which the provider admits if it knows the router.
            spec["router"] = json!({"id": frontage.router});
        }
        None => spec["managedSubnets"] = json!([{"cidr": site.range, "dnsNameservers": design.nameservers}]),
    }
    object(design, OPENSTACK_CLUSTER, design.name(), json!({"spec": spec}))
}

fn ssh_rules(design: &Design) -> Vec<Value> {
    let has_key = design.settings().ssh_key.is_some();
    let rules = design.site.allow.iter().filter(|_| has_key).map(|range| {
        json!({
            "name": format!("SSH from {range}"),
            "direction": "ingress",
            "etherType": "IPv4",
            "protocol": "tcp",
            "portRangeMin": SSH_PORT,
            "portRangeMax": SSH_PORT,
            "remoteIPPrefix": range,
        })
    });
    rules.collect()
}
