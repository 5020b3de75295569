"""Octavia with the amphora provider, held to its WSME types."""

import ipaddress
from typing import TYPE_CHECKING, Any, ClassVar

from clouds.fake import Request, Response
from clouds.fakes.openstack.common import PROJECT, Json, Service, new_id, visible

if TYPE_CHECKING:
    from clouds.fakes.openstack import OpenStack

STATUS = "provisioning_status"


class Octavia(Service):
    name = "octavia"
    routes: ClassVar = {
        "GET /": "versions",
        "GET /v2/lbaas/providers": "list_providers",
        "GET /v2/lbaas/loadbalancers": "index",
        "POST /v2/lbaas/loadbalancers": "create",
        "GET /v2/lbaas/loadbalancers/*": "show",
        "DELETE /v2/lbaas/loadbalancers/*": "delete",
        "GET /v2/lbaas/listeners/*": "show_listener",
        "PUT /v2/lbaas/listeners/*": "change_listener",
        "GET /v2/lbaas/pools/*/members": "members",
        "PUT /v2/lbaas/pools/*/members": "set_members",
    }

    def __init__(self, cloud: "OpenStack") -> None:
        super().__init__(cloud)
        self.balancers: dict[str, Json] = {}
        self.providers, self.minor_version, self.forbidden = ["ovn", "amphora"], 27, False

    def error(self, status: int, message: str, code: str) -> Json:
        return {"faultcode": "Client", "faultstring": message, "debuginfo": None}

    def serve(self, request: Request, path: str) -> Response:
        if self.forbidden and path != "/":
            self.refuse(403, "Policy does not allow this request to be performed.")
        return super().serve(request, path)

    def answer(self, body: Json, schema: str, status: int = 200) -> Response:
        return Response(status, self.checked(body, self.spec[schema]))

    def versions(self, _: Request) -> Response:
        return Response(200, {"versions": [{"id": f"v2.{minor}"} for minor in range(self.minor_version + 1)]})

    def list_providers(self, _: Request) -> Response:
        providers = [{"name": name, "description": ""} for name in self.providers]
        return self.answer({"providers": providers}, "ProvidersRootResponse")

    def index(self, request: Request) -> Response:
        self.only_parameters(request, ["limit", "marker", "project_id"])
        return self.answer(self.page(request, "loadbalancers", self.balancers.values()), "LoadBalancersRootResponse")

    def add(self, name: str, subnet: str, description: str = "") -> Json:
        neutron, own_id = self.cloud.neutron, new_id()
        place = {"network_id": neutron.find("subnets", subnet)["network_id"], "fixed_ips": [{"subnet_id": subnet}]}
        port = neutron.add("ports", name=f"octavia-lb-{own_id}", device_owner="Octavia", **place)
        self.balancers[own_id] = {
            "id": own_id, "name": name, "description": description, "project_id": PROJECT, STATUS: "ACTIVE",
            "vip_subnet_id": subnet, "vip_port_id": port["id"], "vip_address": port["fixed_ips"][0]["ip_address"],
            "listeners": [{"id": new_id()}], "pools": [{"id": new_id()}], "_listener": {}, "_members": [],
        }  # fmt: skip
        return self.balancers[own_id]

    def create(self, request: Request) -> Response:
        asked = self.checked(request.json(), self.spec["LoadBalancerRootPOST"])["loadbalancer"]
        [listener] = asked["listeners"]
        pool = listener.pop("default_pool")
        self.expect(asked.get("provider") in set(self.providers) - {"ovn"}, "the provider has no allowed_cidrs")
        self.expect({"name", "protocol", "lb_algorithm", "healthmonitor"} <= pool.keys(), "the pool lacks something")
        self.expect(pool["healthmonitor"]["timeout"] <= pool["healthmonitor"]["delay"], "the timeout is over the delay")
        # As in the releases with bug 2057751, which check the ranges against an address that is not there yet.
        self.expect(not listener.get("allowed_cidrs"), "allowed_cidrs cannot be checked before there is a VIP")
        balancer = self.add(asked["name"], asked["vip_subnet_id"], asked.get("description", ""))
        self.set_listener(balancer, {"admin_state_up": True, **listener})
        self.begin(balancer, "PENDING_CREATE")
        return self.answer({"loadbalancer": visible(balancer)}, "LoadBalancerFullRootResponse", 201)

    def set_listener(self, balancer: Json, values: Json) -> None:
        versions = {ipaddress.ip_network(each).version for each in values.get("allowed_cidrs", [])}
        self.expect(versions <= {4}, "CIDR IP version incompatible with VIP IP version.")
        balancer["_listener"].update(values)

    def begin(self, balancer: Json, status: str) -> None:
        if balancer[STATUS] != "ACTIVE" and (balancer[STATUS], status) != ("ERROR", "PENDING_DELETE"):
            self.refuse(409, f"Load Balancer {balancer['id']} is immutable and cannot be updated.")
        balancer.update({STATUS: status, "_seen": False})

    def having(self, key: str, value: Any) -> Json:
        for balancer in self.balancers.values():
            if balancer[key] == value:
                return balancer
        return self.refuse(404, f"{value} not found.")

    def show(self, _: Request, balancer_id: str) -> Response:
        balancer = self.having("id", balancer_id)
        if balancer.get("_seen") and balancer[STATUS] == "PENDING_DELETE":
            self.cloud.neutron.drop("ports", self.balancers.pop(balancer_id)["vip_port_id"])
        elif balancer.get("_seen") and balancer[STATUS].startswith("PENDING"):
            balancer[STATUS] = "ACTIVE"
        balancer["_seen"] = True
        return self.answer({"loadbalancer": visible(self.having("id", balancer_id))}, "LoadBalancerRootResponse")

    def delete(self, request: Request, balancer_id: str) -> Response:
        self.expect(request.query == {"cascade": "true"}, "Cannot delete Load Balancer with children")
        self.begin(self.having("id", balancer_id), "PENDING_DELETE")
        return Response(204)

    def show_listener(self, _: Request, listener_id: str) -> Response:
        listener = self.having("listeners", [{"id": listener_id}])["_listener"]
        return self.answer({"listener": {"id": listener_id, **listener}}, "ListenerRootResponse")

    def change_listener(self, request: Request, listener_id: str) -> Response:
        balancer = self.having("listeners", [{"id": listener_id}])
        self.begin(balancer, "PENDING_UPDATE")
        self.set_listener(balancer, self.checked(request.json(), self.spec["ListenerRootPUT"])["listener"])
        return self.show_listener(request, listener_id)

    def members(self, request: Request, pool_id: str) -> Response:
        self.only_parameters(request, [])
        return self.answer({"members": self.having("pools", [{"id": pool_id}])["_members"]}, "MembersRootResponse")

    def set_members(self, request: Request, pool_id: str) -> Response:
        balancer = self.having("pools", [{"id": pool_id}])
        self.begin(balancer, "PENDING_UPDATE")
        members = self.checked(request.json(), self.spec["MembersRootPUT"])["members"]
        balancer["_members"] = [{"id": new_id(), **member} for member in members]
        return Response(202)
