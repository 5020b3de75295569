"""Nova at microversion 2.61, held to its own schemas for requests and answers."""

import base64
from typing import TYPE_CHECKING, ClassVar

from clouds.fake import Request, Response
from clouds.fakes.openstack.common import PROJECT, THEN, USER, Json, Service, new_id, visible
from clouds.fakes.openstack.glance import IMAGES

if TYPE_CHECKING:
    from clouds.fakes.openstack import OpenStack

ZONES = {"az-a": True, "az-b": True, "az-closed": False}
LINKS = [{"rel": "self", "href": "http://backend.invalid/"}]
STATUS, TASK, LAUNCHED = "status", "OS-EXT-STS:task_state", "OS-SRV-USG:launched_at"
VOLUMES = "os-extended-volumes:volumes_attached"


def flavour(name: str, vcpus: int, ram: int, disk: int, *, disabled: bool = False, specs: Json | None = None) -> Json:
    return {
        "id": new_id(), "name": name, "vcpus": vcpus, "ram": ram, "disk": disk, "swap": "", "rxtx_factor": 1.0,
        "description": None, "links": LINKS, "extra_specs": specs or {}, "os-flavor-access:is_public": True,
        "OS-FLV-DISABLED:disabled": disabled, "OS-FLV-EXT-DATA:ephemeral": 0,
    }  # fmt: skip


FLAVOURS = [
    flavour("c2.diskless", 2, 4096, 0),
    flavour("m1.large", 4, 8192, 80),
    flavour("a1.large", 4, 8192, 80, specs={"trait:HW_ARCH_AARCH64": "required"}),
    flavour("m0.retired", 2, 4096, 40, disabled=True),
]


class Nova(Service):
    name = "nova"
    routes: ClassVar = {
        "GET /v2.1/os-availability-zone": "zones",
        "GET /v2.1/flavors/detail": "flavours",
        "GET /v2.1/servers/detail": "index",
        "POST /v2.1/servers": "create",
        "GET /v2.1/servers/*": "show",
        "DELETE /v2.1/servers/*": "delete",
        "POST /v2.1/servers/*/action": "force_delete",
    }

    def __init__(self, cloud: "OpenStack") -> None:
        super().__init__(cloud)
        self.servers: dict[str, Json] = {}
        self.zones_up = dict(ZONES)
        # As with `reclaim_instance_interval`.
        self.deletes_softly = False

    def serve(self, request: Request, path: str) -> Response:
        self.expect(request.headers["OpenStack-API-Version"] == "compute 2.61", "the fake knows only 2.61")
        return super().serve(request, path)

    def answer(self, body: Json, schema: str, status: int = 200) -> Response:
        return Response(status, self.checked(body, self.spec[schema]))

    def check_query(self, request: Request, schema: str) -> None:
        self.only_parameters(request, self.spec[schema]["properties"])
        self.checked({key: [value] for key, value in request.query.items()}, self.spec[schema])

    def zones(self, _: Request) -> Response:
        zones = [
            {"zoneName": name, "zoneState": {"available": up}, "hosts": None} for name, up in self.zones_up.items()
        ]
        return self.answer({"availabilityZoneInfo": zones}, "availability_zone.index_response")

    def flavours(self, request: Request) -> Response:
        self.check_query(request, "flavors.index_query")
        return self.answer(self.page(request, "flavors", FLAVOURS), "flavors.detail_response_v261")

    def index(self, request: Request) -> Response:
        self.check_query(request, "servers.index_query_v226")
        tags = set(filter(None, request.query.get("tags", "").split(",")))
        matching = [it for it in self.servers.values() if tags <= set(it["tags"]) and it[STATUS] != "SOFT_DELETED"]
        return self.answer(self.page(request, "servers", matching), "servers.detail_response_v247")

    def create(self, request: Request) -> Response:
        asked = self.checked(request.json(), self.spec["servers.create_v257"])["server"]
        if refusal := self.cloud.refusal:
            self.cloud.refused += 1
        if refusal == "quota":
            self.refuse(403, "Quota exceeded for cores: Requested 2, but already used 20 of 20 cores", "forbidden")
        if refusal == "permission":
            self.refuse(403, "Policy doesn't allow os_compute_api:servers:create to be performed.", "forbidden")
        [size] = [each for each in FLAVOURS if each["id"] == asked["flavorRef"]]
        [disk] = asked.get("block_device_mapping_v2", [None])
        self.expect((disk["uuid"] if disk else asked["imageRef"]) in [each["id"] for each in IMAGES], "no such image")
        self.expect(disk or size["disk"], "Only volume-backed servers are allowed for flavors with zero disk.")
        if not self.zones_up.get(asked.get("availability_zone", "az-a")):
            self.refuse(400, "The requested availability zone is not available")
        port = self.cloud.neutron.find("ports", asked["networks"][0]["port"])
        if port["device_id"]:
            self.refuse(409, f"Port {port['id']} is still in use.", "conflictingRequest")
        server = self.add(asked["name"], size, asked.get("tags", []), port["id"])
        server["OS-EXT-AZ:availability_zone"] = asked.get("availability_zone", "az-a")
        server["image"] = "" if disk else {"id": asked["imageRef"], "links": LINKS}
        if refusal != "capacity":
            self.place(server, disk, base64.b64decode(asked.get("user_data", ""), validate=True).decode())
        accepted = {"id": server["id"], "links": LINKS, "security_groups": [{"name": "default"}], "adminPass": "dummy"}
        return self.answer({"server": {**accepted, "OS-DCF:diskConfig": "MANUAL"}}, "servers.create_response", 202)

    def add(self, name: str, size: Json, tags: list[str], port: str) -> Json:
        numbers = {key: size[key] for key in ("disk", "ram", "vcpus")} | {"ephemeral": 0, "swap": 0}
        server = {
            "id": new_id(), "name": name, "tags": tags, STATUS: "BUILD", TASK: "scheduling", LAUNCHED: None,
            VOLUMES: [], "addresses": {}, "flavor": {**numbers, "original_name": size["name"]},
            "accessIPv4": "", "accessIPv6": "", "config_drive": "True", "created": THEN, "updated": THEN, "hostId": "",
            "image": "", "key_name": None, "links": LINKS, "metadata": {}, "tenant_id": PROJECT, "user_id": USER,
            "locked": False, "description": None, "OS-DCF:diskConfig": "MANUAL", "OS-EXT-AZ:availability_zone": "",
            "OS-EXT-STS:power_state": 0, "OS-EXT-STS:vm_state": None, "OS-SRV-USG:terminated_at": None,
            "_port": port, "_address": None, "_seen": False,
        }  # fmt: skip
        return self.servers.setdefault(server["id"], server)

    def place(self, server: Json, disk: Json | None, first_boot: str) -> None:
        """The port takes the machine's address, which is known only now."""
        server["_address"] = self.cloud.machines.boot(server["name"], first_boot)
        port = self.cloud.neutron.find("ports", server["_port"])
        port.update(device_id=server["id"], device_owner="compute:nova")
        port["fixed_ips"][0]["ip_address"] = server["_address"]
        if disk:
            self.expect((disk["boot_index"], disk["destination_type"]) == (0, "volume"), "the boot sequence is invalid")
            volume = self.cloud.cinder.add("", disk["volume_size"], "in-use")
            server[VOLUMES] = [{"id": volume["id"], "delete_on_termination": disk.get("delete_on_termination", False)}]

    def find(self, server_id: str) -> Json:
        if server_id not in self.servers:
            self.refuse(404, f"Instance {server_id} could not be found.", "itemNotFound")
        return self.servers[server_id]

    def show(self, _: Request, server_id: str) -> Response:
        server = self.find(server_id)
        if server["_seen"] and server[TASK]:
            self.finish(server)
        server["_seen"] = True
        return self.answer({"server": visible(self.find(server_id))}, "servers.show_response_v247")

    def finish(self, server: Json) -> None:
        task, server[TASK] = server[TASK], None
        if task == "deleting":
            self.destroy(server)
        elif task == "soft-deleting":
            server[STATUS] = "SOFT_DELETED"
        elif server["_address"]:
            address = {"addr": server["_address"], "version": 4, "OS-EXT-IPS-MAC:mac_addr": "fa:16:3e:00:00:01"}
            addresses = {"network": [{**address, "OS-EXT-IPS:type": "fixed"}]}
            server.update({STATUS: "ACTIVE", LAUNCHED: THEN, "addresses": addresses})
        else:
            message = "No valid host was found. There are not enough hosts available."
            server.update({STATUS: "ERROR", "fault": {"code": 500, "created": THEN, "message": message}})

    def delete(self, _: Request, server_id: str) -> Response:
        server = self.find(server_id)
        server.update(
            {TASK: "soft-deleting" if self.deletes_softly and server[LAUNCHED] else "deleting", "_seen": False}
        )
        return Response(204)

    def force_delete(self, request: Request, server_id: str) -> Response:
        self.checked(request.json(), self.spec["deferred_delete.force_delete"])
        self.find(server_id).update({TASK: "deleting", "_seen": False})
        return Response(202)

    def destroy(self, server: Json, *, at_once: bool = False) -> None:
        """A port that it was given is let go, not deleted."""
        del self.servers[server["id"]]
        if server["_address"]:
            self.cloud.machines.destroy(server["_address"])
        for port in self.cloud.neutron.where("ports", device_id=server["id"]):
            port.update(device_id="", device_owner="")
        volumes = self.cloud.cinder.volumes
        for each in server[VOLUMES]:
            volumes[each["id"]]["status"] = "deleting" if each["delete_on_termination"] else "available"
            if at_once and each["delete_on_termination"]:
                del volumes[each["id"]]
