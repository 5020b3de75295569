"""What Compute Engine demands of each kind of resource beyond its schema, and what it fills in."""

import ipaddress
import re
import uuid

from clouds.fakes.gce import offer
from clouds.fakes.gce.common import HOME, ROOT, ZONES, refused, require
from clouds.fakes.gce.discovery import Json
from clouds.fakes.gce.store import Store, path_of

NAME = re.compile(r"[a-z]([-a-z0-9]{0,61}[a-z0-9])?")
MOST_METADATA = 256 * 1024


def _labels(labels: Json) -> None:
    for key, value in labels.items():
        require(re.fullmatch(r"[a-z][-_a-z0-9]{0,62}", key) and re.fullmatch(r"[-_a-z0-9]{0,63}", value), "label")


def _subnet(store: Store, body: Json, zone: str) -> Json:
    """Returns the links to the network and the subnet that `body` names."""
    subnet = store.ready(body["subnetwork"], "subnetworks")
    require(zone in ZONES[subnet["selfLink"].split("/")[-3]], "the subnetwork is in another region")
    require(path_of(body.get("network", subnet["network"])) == path_of(subnet["network"]), "network")
    require(subnet["purpose"] == "PRIVATE", "the subnetwork's purpose")
    return {"network": subnet["network"], "subnetwork": subnet["selfLink"]}


def network(_store: Store, _place: str, body: Json) -> Json:
    require("autoCreateSubnetworks" in body, "legacy networks can no longer be made")
    assert not body["autoCreateSubnetworks"], "this would make a subnet in every region"
    require(1300 <= body.get("mtu", 1460) <= 8896, "mtu")
    return body


def subnetwork(store: Store, _region: str, body: Json) -> Json:
    link, own = store.ready(body["network"], "networks")["selfLink"], ipaddress.IPv4Network(body["ipCidrRange"])
    others = (ipaddress.IPv4Network(it["ipCidrRange"]) for it in store.each("subnetworks") if it["network"] == link)
    require(not any(map(own.overlaps, others)), "ipCidrRange conflicts with an existing subnetwork")
    return {"purpose": "PRIVATE", **body, "network": link}


def firewall(store: Store, _place: str, body: Json) -> Json:
    require(("allowed" in body) != ("denied" in body), "exactly one of allowed and denied")
    require(len({ipaddress.ip_network(it).version for it in body.get("sourceRanges", [])}) < 2, "IPv4 with IPv6")
    require(all(map(NAME.fullmatch, body.get("sourceTags", []) + body.get("targetTags", []))), "tag")
    for entry in body.get("allowed", body.get("denied")):
        require("ports" not in entry or entry["IPProtocol"] in ("tcp", "udp", "sctp"), "ports")
    link = store.ready(body.get("network", "global/networks/default"), "networks")["selfLink"]
    everyone = {} if body.get("sourceRanges") or body.get("sourceTags") else {"sourceRanges": ["0.0.0.0/0"]}
    return {"priority": 1000, "direction": "INGRESS", "disabled": False, **body, **everyone, "network": link}


def instance(store: Store, zone: str, body: Json) -> Json:
    """Makes its boot disk too, or adopts the disk that has the name."""
    sizes = {f"zones/{zone}/machineTypes/{size['name']}": size for size in offer.machine_types(zone)}
    require(size := sizes.get(path_of(body["machineType"])), "the machine type does not exist in the zone")
    require(all(map(NAME.fullmatch, body.get("tags", {}).get("items", []))), "tag")
    require(all(len(it["value"]) <= MOST_METADATA for it in body.get("metadata", {}).get("items", [])), "metadata")
    [attached], [interface] = body["disks"], body["networkInterfaces"]
    disk = attached["initializeParams"]
    image = next((it for it in offer.IMAGES if it["selfLink"] == ROOT + disk["sourceImage"].removeprefix(ROOT)), None)
    if not image:
        raise refused(404, "notFound", f"The resource '{disk['sourceImage']}' was not found")
    require(image["architecture"] == size.get("architecture", "X86_64"), "the boot disk's architecture")
    require(attached["boot"] and int(disk.get("diskSizeGb", 10)) >= 10, "the disk is smaller than its image")
    require(not (size["name"].startswith("c4") and "/pd-" in disk.get("diskType", "")), "disk type for machine type")
    require(NAME.fullmatch(disk_name := disk.get("diskName", body["name"])), "diskName")
    _labels(body.get("labels", {}) | disk.get("labels", {}))
    interface = interface | _subnet(store, interface, zone)

    path, kept = f"zones/{zone}/disks/{disk_name}", {key: disk[key] for key in ("description", "labels") if key in disk}
    made = store.items.get(path) or store.put(path, {**kept, "status": "READY"})
    made["users"] = [f"{HOME}zones/{zone}/instances/{body['name']}"]
    disks = [{"boot": True, "autoDelete": attached.get("autoDelete", False), "source": made["selfLink"]}]
    return {**body, "status": "PROVISIONING", "disks": disks, "networkInterfaces": [interface]}


def health_check(_store: Store, _region: str, body: Json) -> Json:
    require(f"{body['type'].lower()}HealthCheck" in body, "the settings for its type")
    require(body.get("timeoutSec", 5) <= body.get("checkIntervalSec", 5), "timeoutSec")
    return body


def endpoint_group(store: Store, zone: str, body: Json) -> Json:
    require(body["networkEndpointType"] != "GCE_VM_IP" or "defaultPort" not in body, "defaultPort")
    return body | _subnet(store, body, zone)


def backend_service(store: Store, region: str, body: Json) -> Json:
    require((body["loadBalancingScheme"], body["protocol"]) == ("EXTERNAL", "TCP"), "scheme and protocol")
    [check] = body["healthChecks"]
    require(f"/regions/{region}/" in store.ready(check, "healthChecks")["selfLink"], "a regional health check")
    for backend in body.get("backends", []):
        require(backend["group"].startswith(f"{HOME}zones/{region}-"), "a fully-qualified group in the region")
        require(store.ready(backend["group"], "networkEndpointGroups")["networkEndpointType"] == "GCE_VM_IP", "group")
        require(backend.get("balancingMode") == "CONNECTION", "balancingMode")
    return {**body, "fingerprint": uuid.uuid4().hex[:12]}


def address(_store: Store, _region: str, body: Json) -> Json:
    return {"networkTier": "PREMIUM", **body, "status": "RESERVING"}


def forwarding_rule(store: Store, _region: str, body: Json) -> Json:
    reserved = store.ready(body["IPAddress"], "addresses")
    service = store.ready(body["backendService"], "backendServices")
    require(body.get("networkTier", "PREMIUM") == reserved["networkTier"], "networkTier differs from the address's")
    require(body["loadBalancingScheme"] == service["loadBalancingScheme"], "loadBalancingScheme")
    require(body["IPProtocol"] == service["protocol"], "IPProtocol")
    require(sum(key in body for key in ("ports", "portRange", "allPorts")) == 1, "ports")
    require(all(it["IPAddress"] != reserved["address"] for it in store.each("forwardingRules")), "address in use")
    return {**body, "IPAddress": reserved["address"], "backendService": service["selfLink"]}


# By the discovery document's resource.
INSERTS = {
    "networks": network,
    "subnetworks": subnetwork,
    "firewalls": firewall,
    "instances": instance,
    "regionHealthChecks": health_check,
    "networkEndpointGroups": endpoint_group,
    "regionBackendServices": backend_service,
    "addresses": address,
    "forwardingRules": forwarding_rule,
}
