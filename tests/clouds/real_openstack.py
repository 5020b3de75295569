"""Debian 12's own Keystone, Glance, Placement, Neutron and Nova, with Nova's fake hypervisor, as a cloud for tests.

`python -m clouds.real_openstack` builds them into a chroot, as root. `RealOpenStack` starts them once for each process,
in namespaces of their own with only a loopback, and gives each test a new project. There is no Octavia and no Cinder.
"""

import atexit
import base64
import functools
import http.client
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path
from typing import Any

import pytest

from clouds import real_openstack_services as inside
from clouds.fake import Fake, Request, Response
from clouds.fakes.openstack import CREATING, MARK, OpenStack, clouds_yaml, ranges_admitted
from support.lab import LAB, LAB_HOME

ROOTFS = Path(os.environ.get("OPENSTACK_ROOTFS", LAB_HOME / "openstack"))
PACKAGES = (
    "python3-keystone,python3-glance,python3-placement,python3-neutron,python3-nova,"
    "glance-common,neutron-common,nova-common,socat,iproute2"
)
STAMP = ROOTFS / "built"
ENTER = """
mount --bind "$2" "$1/mnt" && mount -t proc proc "$1/proc" && mount -t tmpfs shm "$1/dev/shm" &&
exec env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin chroot "$1" python3 /mnt/services.py
"""
NOVA, NEUTRON, KEYSTONE = "/compute/v2.1", "/networking/v2.0", "/identity/v3"
CATALOGUE = {"compute": NOVA, "network": "/networking", "image": "/image"}
COLLECTIONS = ["networks", "subnets", "routers", "security-groups", "security-group-rules", "ports", "floatingips"]
CHANGEABLE = ["name", "description", "fixed_ips", "security_groups", "port_id", "external_gateway_info", "tags"]


def build() -> None:
    sys.path.insert(0, str(LAB))
    from build import debian

    if not STAMP.exists() or STAMP.read_text() != PACKAGES:
        shutil.rmtree(ROOTFS, ignore_errors=True)
        ROOTFS.parent.mkdir(parents=True, exist_ok=True)
        options = ["--variant=minbase", f"--include={PACKAGES}"]
        subprocess.run(["mmdebstrap", *options, "bookworm", ROOTFS, debian()], check=True)
        STAMP.write_text(PACKAGES)


class Services:
    """The running services, and what their operator has set up. Their logs are in `state` until the process ends."""

    def __init__(self) -> None:
        self.state = Path(tempfile.mkdtemp(prefix="openstack-"))
        shutil.copy(inside.__file__, self.state / "services.py")
        namespaces = ["unshare", "--net", "--mount", "--pid", "--fork", "--kill-child"]
        command, pipe = [*namespaces, "sh", "-c", ENTER, "-", ROOTFS, self.state], subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True)
        assert self.process.stdout.readline() == "ready\n", f"See the logs in {self.state}"
        atexit.register(self.stop)
        while not all((self.state / f"{name}.sock").exists() for name in inside.PORTS):
            time.sleep(0.1)
        self.token = self.sign_in("admin", inside.ADMIN_PASSWORD)
        self.set_up()

    def stop(self) -> None:
        self.process.communicate()
        shutil.rmtree(self.state)

    def send(self, method: str, target: str, headers: dict[str, str], body: bytes) -> Response:
        connection = http.client.HTTPConnection("127.0.0.1", inside.PORTS[name := target.split("/")[1]])
        with socket.socket(socket.AF_UNIX) as connection.sock:
            connection.sock.connect(str(self.state / f"{name}.sock"))
            connection.request(method, target, body or None, headers)
            reply = connection.getresponse()
            kept = {key: value for key in ("Content-Type", "X-Subject-Token") if (value := reply.getheader(key))}
            return Response(reply.status, reply.read(), kept)

    def call(self, method: str, target: str, body: Any = None, token: str = "") -> Any:
        """As the operator, unless a token is given."""
        is_data = isinstance(body, bytes)
        headers = {"X-Auth-Token": token or self.token, "OpenStack-API-Version": "compute 2.61"}
        headers["Content-Type"] = "application/octet-stream" if is_data else "application/json"
        reply = self.send(method, target, headers, body if is_data or not body else json.dumps(body).encode())
        assert reply.status < 300, f"{method} {target}: {reply}"
        return json.loads(reply.body or "null")

    def make(self, target: str, key: str, token: str = "", **values: Any) -> str:
        return self.call("POST", target, {key: values}, token)[key]["id"]

    def sign_in(self, name: str, password: str) -> str:
        named = {"name": name, "domain": {"id": "default"}}
        identity = {"methods": ["password"], "password": {"user": {**named, "password": password}}}
        body = json.dumps({"auth": {"identity": identity, "scope": {"project": named}}}).encode()
        reply = self.send("POST", f"{KEYSTONE}/auth/tokens", {"Content-Type": "application/json"}, body)
        return reply.headers["X-Subject-Token"]

    def set_up(self) -> None:
        for kind, path in CATALOGUE.items():
            service = self.make(f"{KEYSTONE}/services", "service", type=kind, name=kind)
            place = {"url": f"http://127.0.0.1:{inside.PORTS[path.split('/')[1]]}{path}", "region_id": "RegionOne"}
            self.make(f"{KEYSTONE}/endpoints", "endpoint", service_id=service, interface="public", **place)
        for name, cores in (("m1.medium", 2), ("m1.large", 4), ("m1.xlarge", 8)):
            self.make(f"{NOVA}/flavors", "flavor", id=name, name=name, vcpus=cores, ram=2048 * cores, disk=40)
        for host in inside.HOSTS:
            zone = self.make(f"{NOVA}/os-aggregates", "aggregate", name=host, availability_zone=f"zone-of-{host}")
            self.call("POST", f"{NOVA}/os-aggregates/{zone}/action", {"add_host": {"host": host}})
        formats = {"visibility": "public", "disk_format": "raw", "container_format": "bare"}
        for name in ("Debian 12", "Ubuntu 24.04 GPU", "Ubuntu 24.04"):
            self.image = self.call("POST", "/image/v2/images", {"name": name, **formats})["id"]
            self.call("PUT", f"/image/v2/images/{self.image}/file", b"Nothing boots from this.")
        self.external = self.make(f"{NEUTRON}/networks", "network", name="public", **{"router:external": True})
        self.make(f"{NEUTRON}/subnets", "subnet", network_id=self.external, ip_version=4, cidr="192.0.2.0/24")


@functools.cache
def services() -> Services:
    if not STAMP.exists():
        pytest.skip(f"{ROOTFS} is not there: run `python -m clouds.real_openstack` in tests/")
    return Services()


class RealOpenStack(Fake):
    """A thin front. In answers, a server's fixed and floating addresses give way to that of the machine behind it."""

    provider, region, size, other_size, monthly = "openstack", "RegionOne", "m1.medium", "m1.large", None
    throttled = OpenStack.throttled

    def start(self) -> None:
        self.real, name = services(), uuid.uuid4().hex
        self.real.token = self.real.sign_in("admin", inside.ADMIN_PASSWORD)
        self.project = self.real.make(f"{KEYSTONE}/projects", "project", name=name)
        user = self.real.make(f"{KEYSTONE}/users", "user", name=name, password="dummy-password")
        [member] = self.real.call("GET", f"{KEYSTONE}/roles?name=member")["roles"]
        self.real.call("PUT", f"{KEYSTONE}/projects/{self.project}/users/{user}/roles/{member['id']}")
        self.token, self.secret = self.real.sign_in(name, "dummy-password"), f"dummy-{name}"
        target = f"{KEYSTONE}/users/{user}/application_credentials"
        self.credential = self.real.make(target, "application_credential", self.token, name=name, secret=self.secret)
        self.issued: list[str] = []
        self.expired: set[str] = set()
        self.behind: dict[str, str] = {}
        self.booted: dict[str, str] = {}
        self.refusing: str | None = None
        self.cleanup.callback(self.refuse, None)

    def refuse(self, refusal: str | None) -> None:
        """By the services' own means: a quota, a trait that no host has, a policy."""
        if refusal == self.refusing:
            return
        self.refusing, quota = refusal, {"cores": 0 if refusal == "quota" else 20, "force": True}
        self.real.call("PUT", f"{NOVA}/os-quota-sets/{self.project}", {"quota_set": quota})
        trait = {"trait:HW_CPU_X86_AVX512F": "required" if refusal == "capacity" else "forbidden"}
        self.real.call("POST", f"{NOVA}/flavors/{self.size}/os-extra_specs", {"extra_specs": trait})
        policy = {"os_compute_api:servers:create": "!" if refusal == "permission" else "rule:project_member_or_admin"}
        (self.real.state / "nova-policy.json").write_text(json.dumps(policy))

    def handle(self, request: Request) -> Response:
        headers = {key.title(): value for key, value in request.headers.items() if key.lower() != "host"}
        if headers.get("X-Auth-Token") in self.expired:
            headers["X-Auth-Token"] = "expired"
        if makes_server := (request.method, request.path) == ("POST", f"{NOVA}/servers"):
            self.refuse(self.refusal)
            self.refused += bool(self.refusal)
        reply = self.real.send(request.method, request.target, headers, request.body)
        if reply.status == 400 or reply.status >= 500:
            self.violations.append(f"{request.method} {request.target}: {reply}")
        self.issued += [token for key, token in reply.headers.items() if key == "X-Subject-Token"]
        if makes_server and reply.status < 300:
            self.boot(request.json()["server"], json.loads(reply.body)["server"]["id"])
        if request.method == "DELETE" and reply.status < 300:
            self.destroy(request.path.rpartition("/")[2])
        text = reply.body.decode()
        if "/floatingips" in request.path and reply.status < 300:
            for address in self.own(NEUTRON, "floatingips"):
                self.behind[address["floating_ip_address"]] = self.behind.get(address["fixed_ip_address"], "127.78.0.1")
        if "/floatingips" in request.path or "/servers" in request.path:
            text = re.sub(r'(?<=")[\d.]+(?=")', lambda found: self.behind.get(found[0], found[0]), text)
        return Response(reply.status, text.encode(), reply.headers)

    def boot(self, asked: dict[str, Any], server: str) -> None:
        port = self.real.call("GET", f"{NEUTRON}/ports/{asked['networks'][0]['port']}")["port"]
        self.booted[server] = self.machines.boot(asked["name"], base64.b64decode(asked["user_data"]).decode())
        self.behind[port["fixed_ips"][0]["ip_address"]] = self.booted[server]

    def destroy(self, server: str) -> None:
        if address := self.booted.pop(server, None):
            self.machines.destroy(address)

    def creates(self, request: Request) -> bool:
        return request.method == "POST" and bool(CREATING.fullmatch(request.path))

    def expire_tokens(self) -> None:
        self.expired.update(self.issued)

    def credentials(self, *, valid: bool = True) -> Path:
        return clouds_yaml(self.folder, inside.URLS["identity"], self.credential, self.secret if valid else "dummy")

    def secrets(self) -> list[str]:
        return [self.secret, *self.issued]

    def own(self, base: str, collection: str) -> list[Any]:
        key, items = collection.replace("-", "_").removesuffix("/detail"), []
        target = f"{base}/{collection}?project_id={self.project}"
        marker = ""
        while page := self.real.call("GET", target + marker, token=self.token)[key]:
            items, marker = [*items, *page], f"&marker={page[-1]['id']}"
        return items

    def resources(self) -> dict[str, Any]:
        held = {name: self.own(NEUTRON, name) for name in COLLECTIONS} | {"servers": self.own(NOVA, "servers/detail")}
        return {
            f"{kind}/{item['id']}": {key: item[key] for key in CHANGEABLE if key in item}
            for kind, items in held.items()
            for item in items
        }

    def add_strangers(self) -> str:
        make = functools.partial(self.real.make, token=self.token, name="theirs")
        network = make(f"{NEUTRON}/networks", "network")
        subnet = make(f"{NEUTRON}/subnets", "subnet", network_id=network, ip_version=4, cidr="10.9.0.0/24")
        router = make(f"{NEUTRON}/routers", "router", external_gateway_info={"network_id": self.real.external})
        self.real.call("PUT", f"{NEUTRON}/routers/{router}/add_router_interface", {"subnet_id": subnet}, self.token)
        make(f"{NEUTRON}/security-groups", "security_group")
        server = make(
            f"{NOVA}/servers", "server", flavorRef=self.size, imageRef=self.real.image, networks=[{"uuid": network}]
        )
        while (now := self.real.call("GET", f"{NOVA}/servers/{server}")["server"])["status"] == "BUILD":
            time.sleep(0.5)
        assert now["status"] == "ACTIVE", now
        return network

    def marked_servers(self) -> dict[str, Any]:
        return {it["name"]: it for it in self.own(NOVA, "servers/detail") if any(MARK in tag for tag in it["tags"])}

    def instances(self) -> dict[str, str]:
        return {name: server["flavor"]["original_name"] for name, server in self.marked_servers().items()}

    def admitted(self, name: str, port: int) -> set[str]:
        [own] = self.real.call("GET", f"{NEUTRON}/ports?device_id={self.marked_servers()[name]['id']}")["ports"]
        subnet = self.real.call("GET", f"{NEUTRON}/subnets/{own['fixed_ips'][0]['subnet_id']}")["subnet"]
        groups = [self.real.call("GET", f"{NEUTRON}/security-groups/{each}") for each in own["security_groups"]]
        rules = [rule for group in groups for rule in group["security_group"]["security_group_rules"]]
        return ranges_admitted(rules, port, subnet["cidr"])

    def balanced(self) -> set[str]:
        return set()

    def terminate(self, name: str) -> None:
        server = self.marked_servers()[name]["id"]
        self.real.call("DELETE", f"{NOVA}/servers/{server}", token=self.token)
        self.destroy(server)
        while name in self.marked_servers():
            time.sleep(0.5)

    def act_as_controller(self, cluster_id: str) -> None:
        """Without Octavia and Cinder it would make nothing."""


if __name__ == "__main__":
    build()
