"""The rules of Microsoft.Network."""

import itertools
from ipaddress import ip_network

from clouds.fakes.azure.store import (
    ADDRESS,
    ASG,
    BALANCER,
    MARK,
    NIC,
    NSG,
    VNET,
    Resource,
    Store,
    refused,
)

IN_USE = {
    VNET: "InUseSubnetCannotBeDeleted",
    ASG: "InUseApplicationSecurityGroupCannotBeDeleted",
    NSG: "InUseNetworkSecurityGroupCannotBeDeleted",
    ADDRESS: "PublicIPAddressCannotBeDeleted",
    NIC: "NicInUse",
}
SERVICE_TAGS = {"*", "Internet", "VirtualNetwork", "AzureLoadBalancer"}
ALLOW_VNET_IN_BOUND = {
    "priority": 65000,
    "direction": "Inbound",
    "access": "Allow",
    "protocol": "*",
    "sourceAddressPrefix": "VirtualNetwork",
    "destinationPortRange": "*",
}


def setting(interface: Resource) -> Resource:
    return interface["properties"]["ipConfigurations"][0]["properties"]


def prepare(store: Store, resource_id: str, type_name: str, body: Resource) -> None:
    """Refuses what Azure would, and fills in what it chooses. Addresses are on loopback, where nothing answers."""
    properties = body.get("properties", {})
    if type_name in (ADDRESS, BALANCER) and body.get("sku", {}).get("name") != "Standard":
        raise refused(400, "BasicSkuRetired", "The Basic SKU, which is the default, has been retired.")
    if type_name == VNET:
        space = [ip_network(prefix) for prefix in properties["addressSpace"]["addressPrefixes"]]
        for subnet in properties.get("subnets", []):
            if not any(ip_network(subnet["properties"]["addressPrefix"]).subnet_of(whole) for whole in space):
                raise refused(400, "NetcfgSubnetRangeOutsideVnet", f"{subnet['name']} is outside its network.")
    elif type_name == NSG:
        _prepare_rules([rule["properties"] for rule in properties.get("securityRules", [])])
    elif type_name == ADDRESS:
        if properties.get("publicIPAllocationMethod") != "Static":
            raise refused(400, "StandardSkuPublicIPAddressesMustBeStatic", "It must be static.")
        properties["ipAddress"] = f"127.78.0.{next(store.numbers)}"
    elif type_name == NIC:
        address = setting(body).get("publicIPAddress")
        if address and any(user["id"].lower() != resource_id.lower() for user in store.users_of(address["id"])):
            raise refused(400, "PublicIPAddressInUse", f"{address['id']} belongs to something else.")
        setting(body)["privateIPAddress"] = f"127.79.0.{next(store.numbers)}"


def _prepare_rules(rules: list[Resource]) -> None:
    if len({(rule["direction"], rule["priority"]) for rule in rules}) < len(rules):
        raise refused(400, "SecurityRuleConflict", "Two rules have one priority.")
    for rule in rules:
        if not 100 <= rule["priority"] <= 4096:
            raise refused(400, "SecurityRuleInvalidPriority", "A priority is between 100 and 4096.")
        for end in ("source", "destination"):
            ways = [rule.get(end + way) for way in ("AddressPrefix", "AddressPrefixes", "ApplicationSecurityGroups")]
            ports = [rule.get(end + way) for way in ("PortRange", "PortRanges")]
            if sum(map(bool, ways)) != 1 or sum(map(bool, ports)) != 1:
                raise refused(400, "SecurityRuleParametersMissing", f"A rule names its {end} in exactly one way.")
            if SERVICE_TAGS & set(prefixes := rule.setdefault(f"{end}AddressPrefixes", [])):
                raise refused(400, "SecurityRuleParameterContainsUnsupportedValue", "A list takes no service tags.")
            rule.setdefault(f"{end}PortRanges", [])
            for one, other in itertools.combinations(map(ip_network, prefixes), 2):
                if one.version != other.version:
                    raise refused(400, "ResourceCannotContainAddressPrefixesFromDifferentAddressFamilies", "Mixed.")
                if one.overlaps(other):
                    raise refused(400, "OverlappingSubnetsNotPermittedInSecurityRule", f"{one} overlaps {other}.")


def admitted(store: Store, interface: Resource, port: int) -> set[str]:
    """In someone else's network, `VirtualNetwork` is among them unless a rule denies it."""
    firewall = store.need(interface["properties"]["networkSecurityGroup"]["id"])
    groups = {group["id"].lower() for group in setting(interface).get("applicationSecurityGroups", [])}
    rules = [rule["properties"] for rule in firewall["properties"]["securityRules"]] + [ALLOW_VNET_IN_BOUND]
    verdicts: dict[str, str] = {}
    for rule in sorted(rules, key=lambda rule: rule["priority"]):
        targets = {group["id"].lower() for group in rule.get("destinationApplicationSecurityGroups", [])}
        is_for_it = targets & groups if targets else rule.get("destinationAddressPrefix", "*") == "*"
        is_for_it = is_for_it and not rule.get("destinationAddressPrefixes") and rule["direction"] == "Inbound"
        ports = rule.get("destinationPortRanges") or [rule["destinationPortRange"]]
        if is_for_it and rule["protocol"] in ("Tcp", "*") and any(_holds(each, port) for each in ports):
            for source in filter(None, rule.get("sourceAddressPrefixes") or [rule.get("sourceAddressPrefix")]):
                verdicts.setdefault(source, verdicts.get("*", rule["access"]))
    network = store.need(setting(interface)["subnet"]["id"].rsplit("/", 2)[0])
    own = {"AzureLoadBalancer"} | ({"VirtualNetwork"} if MARK in network.get("tags", {}) else set())
    return {source for source, access in verdicts.items() if access == "Allow"} - own


def _holds(ports: str, port: int) -> bool:
    first, _, last = ports.partition("-")
    return ports == "*" or int(first) <= port <= int(last or first)


def balanced_addresses(store: Store, balancer: Resource, port: int) -> set[str]:
    rules = [rule["properties"] for rule in balancer["properties"].get("loadBalancingRules", [])]
    rules = [rule for rule in rules if rule["frontendPort"] == rule["backendPort"] == port and "probe" in rule]
    pools = [store.need(rule["backendAddressPool"]["id"])["properties"] for rule in rules]
    return {each["properties"]["ipAddress"] for pool in pools for each in pool.get("loadBalancerBackendAddresses", [])}
