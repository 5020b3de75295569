"""What is in the subscription besides Slipway's own: other people's things, and those of a cluster's controllers."""

from clouds.fakes.azure.store import (
    ADDRESS,
    BALANCER,
    CLIENT,
    DISK,
    GROUP,
    MARK,
    NIC,
    NSG,
    REGION,
    ROLE,
    SCOPE,
    VM,
    VNET,
    Resource,
    Store,
)

STANDARD = {"name": "Standard"}
CSI_TAGS = {"k8s-azure-created-by": "kubernetes-azure-dd", "kubernetes.io-created-for-pvc-name": "data"}


def add(store: Store, group: str, type_name: str, name: str, **body: object) -> Resource:
    """Returns a reference to it."""
    return {"id": store.put(f"{group}/providers/{type_name}/{name}", type_name, {"location": REGION, **body})["id"]}


def add_strangers(store: Store) -> str:
    group = store.put(f"{SCOPE}/resourceGroups/Corp-Shared", GROUP, {"location": REGION, "tags": {"team": "a"}})["id"]
    delegation = {"name": "web", "properties": {"serviceName": "Microsoft.Web/serverFarms"}}
    subnets = [
        {"name": "GatewaySubnet", "properties": {"addressPrefix": "10.20.0.0/27"}},
        {"name": "apps", "properties": {"addressPrefix": "10.20.1.0/24", "delegations": [delegation]}},
        {"name": "servers", "properties": {"addressPrefixes": ["fd00:20::/64", "10.20.2.0/24"], "delegations": []}},
    ]
    space = {"addressPrefixes": ["10.20.0.0/16", "fd00:20::/48"]}
    network = add(store, group, VNET, "corp", properties={"addressSpace": space, "subnets": subnets})["id"]
    firewall = add(store, group, NSG, "corp", properties={"securityRules": []})
    settings = [{"name": "one", "properties": {"subnet": {"id": f"{network}/subnets/servers"}}}]
    interface = add(
        store, group, NIC, "db", properties={"networkSecurityGroup": firewall, "ipConfigurations": settings}
    )
    storage = {"osDisk": {"name": "db", "createOption": "FromImage"}}
    machine = {"networkProfile": {"networkInterfaces": [interface]}, "storageProfile": storage}
    add(store, group, DISK, "db", managedBy=add(store, group, VM, "db", properties=machine)["id"])
    add(store, group, "Microsoft.Compute/sshPublicKeys", "corp")
    role = {"principalId": CLIENT, "roleDefinitionId": "Reader", "scope": group, "description": None}
    store.put(f"{group}/providers/{ROLE}/{CLIENT}", ROLE, {"properties": role})
    # Another Kubernetes cluster's.
    _add_service_and_volume(store, group, "kubernetes", {})
    return network


def act_as_controller(store: Store, cluster_id: str) -> None:
    """cloud-provider-azure adds the tags of its configuration, and the disk driver does not."""
    for group in store.marked(GROUP):
        if group["tags"][MARK] == cluster_id:
            _add_service_and_volume(store, group["id"], cluster_id, {MARK: cluster_id})
            [firewall] = [each for each in store.of_type(NSG, group["id"]) if each["name"].endswith("-workers")]
            rule = {"priority": 500, "direction": "Inbound", "access": "Allow", "protocol": "Tcp"}
            rule |= {"sourceAddressPrefix": "Internet", "sourcePortRange": "*"}
            rule |= {"destinationAddressPrefixes": ["127.78.1.1"], "destinationPortRanges": ["443"]}
            firewall["properties"]["securityRules"].append({"name": "k8s-azure-lb_allow_IPv4_0f", "properties": rule})
            store.put(firewall["id"], NSG, firewall)


def _add_service_and_volume(store: Store, group: str, cluster_name: str, tags: dict[str, str]) -> None:
    own = {"k8s-azure-cluster-name": cluster_name, "k8s-azure-service": "default/web"}
    properties = {"publicIPAllocationMethod": "Static", "ipAddress": "127.78.1.1"}
    address = add(store, group, ADDRESS, f"{cluster_name}-a1b2", sku=STANDARD, tags=tags | own, properties=properties)
    frontends = {"frontendIPConfigurations": [{"name": "a1b2", "properties": {"publicIPAddress": address}}]}
    add(store, group, BALANCER, cluster_name, sku=STANDARD, tags=dict(tags), properties=frontends)
    add(store, group, DISK, "pvc-5e1f", tags=dict(CSI_TAGS), properties={"diskSizeGB": 8})
