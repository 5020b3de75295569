"""One project of an OpenStack cloud whose services share one origin, as DevStack's do."""

import copy
import re
from pathlib import Path
from typing import Any

from clouds.fake import Fake, Request, Response
from clouds.fakes.openstack.cinder import Cinder
from clouds.fakes.openstack.common import REGION, Json, new_id, visible
from clouds.fakes.openstack.glance import Glance
from clouds.fakes.openstack.keystone import CREDENTIAL_ID, HOST, PASSWORD, SECRET, UNAUTHORISED, Keystone
from clouds.fakes.openstack.neutron import Neutron
from clouds.fakes.openstack.nova import FLAVOURS, Nova
from clouds.fakes.openstack.octavia import Octavia
from clouds.machines import Machines

MARK = "slipway-cluster="
CREATING = re.compile(r".*/(networks|subnets|routers|security-groups|ports|floatingips|servers|loadbalancers)")


def clouds_yaml(folder: Path, auth_url: str, credential_id: str, secret: str) -> Path:
    path = folder / "clouds.yaml"
    path.write_text(f"""clouds:
  openstack:
    auth_type: "v3applicationcredential"
    auth:
      auth_url: {auth_url}
      application_credential_id: "{credential_id}"
      application_credential_secret: "{secret}"
    region_name: "{REGION}"
    interface: "public"
""")
    return path


def ranges_admitted(rules: list[Json], port: int, own_range: str) -> set[str]:
    """A rule with no remote admits everyone."""
    return {
        rule["remote_ip_prefix"] or "0.0.0.0/0"
        for rule in rules
        if rule["direction"] == "ingress" and rule["protocol"] in (None, "tcp") and not rule["remote_group_id"]
        if (rule["port_range_min"] or 0) <= port <= (rule["port_range_max"] or 65535)
    } - {own_range}


class OpenStack(Fake):
    provider, region, size, other_size, monthly = "openstack", REGION, "c2.diskless", "m1.large", None

    def __init__(self, machines: Machines, folder: Path) -> None:
        super().__init__(machines, folder)
        self.keystone, self.nova, self.neutron = Keystone(self), Nova(self), Neutron(self)
        self.octavia, self.cinder = Octavia(self), Cinder(self)
        self.services = {
            "identity": self.keystone, "compute": self.nova, "networking": self.neutron, "image": Glance(self),
            "load-balancer": self.octavia, "volume": self.cinder,
        }  # fmt: skip

    def handle(self, request: Request) -> Response:
        prefix, _, rest = request.path[1:].partition("/")
        if prefix != "identity" and request.headers["X-Auth-Token"] not in self.keystone.valid:
            self.keystone.refuse(401, UNAUTHORISED, "Unauthorized")
        # A copy, since the answer is written out after the lock is released.
        return copy.deepcopy(self.services[prefix].serve(request, f"/{rest}"))

    def creates(self, request: Request) -> bool:
        return request.method == "POST" and bool(CREATING.fullmatch(request.path))

    def throttled(self, request: Request) -> Response:
        """OpenStack leaves this to a proxy in front."""
        return Response(429, b"<h1>429 Too Many Requests</h1>", {"Content-Type": "text/html", "Retry-After": "0"})

    def expire_tokens(self) -> None:
        self.keystone.valid.clear()

    def credentials(self, *, valid: bool = True) -> Path:
        return clouds_yaml(self.folder, f"{HOST}/identity/v3", CREDENTIAL_ID, SECRET if valid else "dummy-wrong")

    def secrets(self) -> list[str]:
        return [SECRET, PASSWORD, *self.keystone.issued]

    def resources(self) -> dict[str, Any]:
        others = {"servers": self.nova.servers, "volumes": self.cinder.volumes, "balancers": self.octavia.balancers}
        with self.lock:
            held = (self.neutron.held | others).items()
            return {f"{kind}/{key}": copy.deepcopy(visible(it)) for kind, items in held for key, it in items.items()}

    def add_strangers(self) -> str:
        """Their router leads to the external network that is not the default, and Magnum has left its traces."""
        add = self.neutron.add
        network = add("networks", name="theirs")["id"]
        subnet = add("subnets", name="theirs", network_id=network, cidr="10.9.0.0/24", ip_version=4)["id"]
        router = add("routers", name="theirs", external_gateway_info={"network_id": self.neutron.other_external})
        self.neutron.attach(router["id"], subnet)
        groups = [add("security_groups", name="theirs")["id"]]
        port = add("ports", network_id=network, fixed_ips=[{"subnet_id": subnet}], security_groups=groups)
        server = self.nova.add("theirs", FLAVOURS[1], [], port["id"])
        server.update({"status": "ACTIVE", "OS-EXT-STS:task_state": None})
        port["device_id"] = server["id"]
        self.serve_cluster(new_id(), subnet, self.neutron.other_external, [])
        return network

    def marked_servers(self) -> dict[str, Json]:
        return {it["name"]: it for it in self.nova.servers.values() if any(tag.startswith(MARK) for tag in it["tags"])}

    def instances(self) -> dict[str, str]:
        return {name: server["flavor"]["original_name"] for name, server in self.marked_servers().items()}

    def admitted(self, name: str, port: int) -> set[str]:
        own = self.neutron.find("ports", self.marked_servers()[name]["_port"])
        groups, subnet = own["security_groups"], self.neutron.find("subnets", own["fixed_ips"][0]["subnet_id"])
        rules = [rule for rule in self.neutron.where("security_group_rules") if rule["security_group_id"] in groups]
        return ranges_admitted(rules, port, subnet["cidr"])

    def balancer(self) -> Json:
        [own] = [each for each in self.octavia.balancers.values() if each["description"].startswith(MARK)]
        return own

    def balanced(self) -> set[str]:
        names = {server["_address"]: name for name, server in self.marked_servers().items()}
        return {names.get(member["address"], member["address"]) for member in self.balancer()["_members"]}

    def balancer_admits(self) -> set[str]:
        listener = self.balancer()["_listener"]
        return set(listener.get("allowed_cidrs") or ["0.0.0.0/0"]) if listener["admin_state_up"] else set()

    def terminate(self, name: str) -> None:
        with self.lock:
            self.nova.destroy(self.marked_servers()[name], at_once=True)

    def act_as_controller(self, cluster_id: str) -> None:
        with self.lock:
            ports = self.neutron.where("ports", description=MARK + cluster_id)
            [address] = self.neutron.where("floatingips", port_id=ports[0]["id"])
            self.serve_cluster(cluster_id, ports[0]["fixed_ips"][0]["subnet_id"], address["floating_network_id"], ports)

    def serve_cluster(self, cluster: str, subnet: str, external: str, ports: list[Json]) -> None:
        """With the names and descriptions of cloud-provider-openstack."""
        about = f"Kubernetes external service default/web from cluster {cluster}"
        vip = self.octavia.add(f"kube_service_{cluster}_default_web", subnet, about)["vip_port_id"]
        self.neutron.add(
            "floatingips", floating_network_id=external, port_id=vip, description=f"Floating IP for {about}"
        )
        about = f"Security Group for default/web Service LoadBalancer in cluster {cluster}"
        group = self.neutron.add("security_groups", name=f"lb-sg-{new_id()}-default-web", description=about)
        for port in ports:
            port["security_groups"] = [*port["security_groups"], group["id"]]
        self.cinder.add(f"pvc-{new_id()}", 10, metadata={"cinder.csi.openstack.org/cluster": cluster})


FAKE = OpenStack
