"""Neutron, held to neutron-lib's attribute maps. It shows every project's resources, as it does to an administrator."""

import ipaddress
import itertools
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn
from urllib.parse import parse_qs, urlsplit

from clouds.fake import Request, Response
from clouds.fakes.openstack.common import OTHER_PROJECT, PROJECT, Json, Service, new_id

if TYPE_CHECKING:
    from clouds.fakes.openstack import OpenStack

INTERFACE = "network:router_interface"
RULE = [
    "protocol",
    "port_range_min",
    "port_range_max",
    "remote_ip_prefix",
    "remote_group_id",
    "remote_address_group_id",
]
DEFAULTS: dict[str, Json] = {
    "networks": {"name": "", "shared": False, "router:external": False, "status": "ACTIVE"},
    "subnets": {"name": "", "enable_dhcp": True, "dns_nameservers": []},
    "routers": {"name": "", "external_gateway_info": None, "status": "ACTIVE"},
    "security_groups": {"name": ""},
    "security_group_rules": {"ethertype": "IPv4", **dict.fromkeys(RULE)},
    "ports": {"name": "", "device_id": "", "device_owner": "", "security_groups": [], "status": "DOWN"},
    "floatingips": {"port_id": None, "router_id": None, "status": "DOWN"},
}


class Neutron(Service):
    name = "neutron"
    routes: ClassVar = {
        "GET /v2.0/*": "index",
        "POST /v2.0/*": "create",
        "GET /v2.0/*/*": "show",
        "PUT /v2.0/floatingips/*": "move_address",
        "DELETE /v2.0/*/*": "delete",
        "PUT /v2.0/routers/*/add_router_interface": "add_interface",
        "PUT /v2.0/routers/*/remove_router_interface": "remove_interface",
    }

    def __init__(self, cloud: "OpenStack") -> None:
        super().__init__(cloud)
        self.held: dict[str, dict[str, Json]] = {kind: {} for kind in DEFAULTS}
        self.numbers = itertools.count(10)
        self.external = self.add_external("public", "192.0.2.0/24", is_default=True)
        self.other_external = self.add_external("campus", "172.20.0.0/24", is_default=False)

    def add_external(self, name: str, cidr: str, *, is_default: bool) -> str:
        flags = {"router:external": True, "is_default": is_default}
        network = self.add("networks", name=name, project_id=OTHER_PROJECT, **flags)["id"]
        self.add("subnets", network_id=network, cidr=cidr, ip_version=4, project_id=OTHER_PROJECT)
        return network

    def error(self, status: int, message: str, code: str) -> Json:
        return {"NeutronError": {"type": code, "message": message, "detail": ""}}

    def where(self, kind: str, **values: Any) -> list[Json]:
        return [item for item in self.held[kind].values() if values.items() <= item.items()]

    def find(self, kind: str, item_id: str) -> Json:
        if item_id not in self.held[kind]:
            self.refuse(404, f"{kind[:-1]} {item_id} could not be found.", "NotFound")
        return self.held[kind][item_id]

    def in_subnet(self, subnet: str) -> list[Json]:
        return [port for port in self.where("ports") if port["fixed_ips"][0]["subnet_id"] == subnet]

    def add(self, kind: str, **given: Any) -> Json:
        item = {"id": new_id(), "description": "", "project_id": PROJECT, **DEFAULTS[kind], **given}
        self.expect(item.keys() <= self.spec[kind].keys(), f"{kind} have no {item.keys() - self.spec[kind].keys()}")
        getattr(self, f"admit_{kind}", lambda _: None)(item)
        self.held[kind][item["id"]] = item
        for version in ("IPv4", "IPv6") if kind == "security_groups" else ():
            self.add("security_group_rules", security_group_id=item["id"], direction="egress", ethertype=version)
        return item

    def admit_subnets(self, subnet: Json) -> None:
        self.find("networks", subnet["network_id"])
        self.expect(ipaddress.ip_network(subnet["cidr"]).version == subnet["ip_version"], "the IP version is wrong")

    def admit_routers(self, router: Json) -> None:
        gateway = router["external_gateway_info"]
        self.expect(self.find("networks", gateway["network_id"])["router:external"], "the gateway is not external")

    def admit_ports(self, port: Json) -> None:
        subnet = self.find("subnets", port["fixed_ips"][0]["subnet_id"])
        self.expect(subnet["network_id"] == port["network_id"], "the subnet is not in the port's network")
        for group in port["security_groups"]:
            self.find("security_groups", group)
        address = ipaddress.ip_network(subnet["cidr"])[next(self.numbers)]
        port["fixed_ips"] = [{"subnet_id": subnet["id"], "ip_address": str(address)}]

    def admit_security_group_rules(self, rule: Json) -> None:
        self.find("security_groups", rule["security_group_id"])
        prefix = rule["remote_ip_prefix"]
        self.expect(not (prefix and rule["remote_group_id"]), "Only one remote may be provided.")
        self.expect(not prefix or f"IPv{ipaddress.ip_network(prefix).version}" == rule["ethertype"], "wrong ethertype")
        self.expect(rule["protocol"] or not rule["port_range_min"], "Must also specify protocol if port range is given")
        same = {key: rule[key] for key in ["security_group_id", "direction", "ethertype", *RULE]}
        if self.where("security_group_rules", **same):
            self.refuse(409, "Security group rule already exists.", "SecurityGroupRuleExists")

    def admit_floatingips(self, address: Json) -> None:
        port = self.find("ports", address["port_id"])
        [fixed], gateway = port["fixed_ips"], {"network_id": address["floating_network_id"]}
        routers = {router["id"] for router in self.where("routers", external_gateway_info=gateway)}
        leading = [each["device_id"] for each in self.in_subnet(fixed["subnet_id"]) if each["device_id"] in routers]
        if not leading:
            self.refuse(404, "External network is not reachable from subnet.", "ExternalGatewayForFloatingIPNotFound")
        if self.where("floatingips", port_id=port["id"]):
            self.refuse(409, "That fixed IP already has a floating IP.", "FloatingIPPortAlreadyAssociated")
        # A machine has one address, which is both its fixed and its floating one.
        is_machine = port["device_owner"].startswith("compute:")
        address.setdefault(
            "floating_ip_address", fixed["ip_address"] if is_machine else f"127.78.0.{next(self.numbers)}"
        )
        address["router_id"] = leading[0]

    def collection(self, segment: str) -> str:
        self.expect(segment in [kind.replace("_", "-") for kind in DEFAULTS], f"there is no collection {segment}")
        return segment.replace("-", "_")

    def allowed(self, kind: str, given: Json, flag: str) -> Json:
        for key, value in given.items():
            rules = self.spec[kind].get(key, {})
            self.expect(rules.get(flag), f"{kind}: {key} lacks {flag}")
            for check, limit in rules.get("validate", {}).items():
                self.expect(check != "type:values" or value in limit, f"{key} is not in {limit}")
                self.expect("string" not in check or len(value) <= (limit or 255), f"{key} is too long")
        needed = {key for key, rules in self.spec[kind].items() if rules.get("allow_post") and not rules["optional"]}
        self.expect(flag != "allow_post" or needed <= given.keys(), f"{kind} need {needed}")
        return given

    def index(self, request: Request, segment: str) -> Response:
        kind, query = self.collection(segment), parse_qs(urlsplit(request.target).query)
        filters = {key: values for key, values in query.items() if key not in ("limit", "marker", "fields")}
        self.expect(all(self.spec[kind].get(key, {}).get("is_filter") for key in filters), f"bad filter in {filters}")
        matching = [
            {key: item[key] for key in query.get("fields", item)}
            for item in self.where(kind)
            if all(str(item[key]).lower() in map(str.lower, values) for key, values in filters.items())
        ]
        return Response(200, self.page(request, kind, matching))

    def show(self, _: Request, segment: str, item_id: str) -> Response:
        kind = self.collection(segment)
        return Response(200, {kind[:-1]: self.find(kind, item_id)})

    def create(self, request: Request, segment: str) -> Response:
        kind, [(key, given)] = self.collection(segment), request.json().items()
        if key == kind == "security_group_rules":
            return Response(201, {key: [self.add(kind, **self.allowed(kind, each, "allow_post")) for each in given]})
        self.expect(key == kind[:-1], f"the body's key is {key}")
        return Response(201, {key: self.add(kind, **self.allowed(kind, given, "allow_post"))})

    def move_address(self, request: Request, address_id: str) -> Response:
        moved = self.find("floatingips", address_id) | self.allowed(
            "floatingips", request.json()["floatingip"], "allow_put"
        )
        self.admit_floatingips(moved)
        self.held["floatingips"][address_id] = moved
        return Response(200, {"floatingip": moved})

    def in_use(self, what: str) -> NoReturn:
        self.refuse(409, f"Unable to complete operation: the {what} is still in use.", f"{what}InUse")

    def delete(self, _: Request, segment: str, item_id: str) -> Response:
        kind = self.collection(segment)
        self.expect(self.find(kind, item_id)["project_id"] == PROJECT, f"another project's {kind} was deleted")
        self.drop(kind, item_id)
        return Response(204)

    def drop(self, kind: str, item_id: str) -> None:
        if kind == "networks" and self.where("ports", network_id=item_id):
            self.in_use("Network")
        if kind == "subnets" and self.in_subnet(item_id):
            self.in_use("Subnet")
        if kind == "routers" and self.where("ports", device_id=item_id):
            self.in_use("Router")
        if kind == "security_groups" and any(item_id in port["security_groups"] for port in self.where("ports")):
            self.in_use("SecurityGroup")
        del self.held[kind][item_id]
        for address in self.where("floatingips", port_id=item_id):
            address.update(port_id=None, router_id=None)
        for child, key in (("subnets", "network_id"), ("security_group_rules", "security_group_id")):
            for each in self.where(child, **{key: item_id}):
                del self.held[child][each["id"]]

    def attach(self, router: str, subnet_id: str) -> Json:
        place = {"network_id": self.find("subnets", subnet_id)["network_id"], "fixed_ips": [{"subnet_id": subnet_id}]}
        return self.add("ports", **place, device_id=self.find("routers", router)["id"], device_owner=INTERFACE)

    def add_interface(self, request: Request, router: str) -> Response:
        subnet = request.json()["subnet_id"]
        if any(port["device_id"] == router for port in self.in_subnet(subnet)):
            self.refuse(400, f"Bad router request: Router already has a port on subnet {subnet}.", "BadRequest")
        return Response(200, {"id": router, "subnet_id": subnet, "port_id": self.attach(router, subnet)["id"]})

    def remove_interface(self, request: Request, router: str) -> Response:
        subnet = request.json()["subnet_id"]
        ports = [port["id"] for port in self.in_subnet(subnet) if port["device_id"] == router]
        if not ports:
            self.refuse(404, f"Router {router} has no interface on {subnet}", "RouterInterfaceNotFoundForSubnet")
        if any(self.where("floatingips", port_id=port["id"], router_id=router) for port in self.in_subnet(subnet)):
            self.refuse(409, "It is required by one or more floating IPs.", "RouterInterfaceInUseByFloatingIP")
        self.drop("ports", ports[0])
        return Response(200, {"id": router, "subnet_id": subnet, "port_id": ports[0]})
