"""A project at Hetzner Cloud, checked against its OpenAPI document."""

import base64
import copy
import uuid
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from clouds import openapi
from clouds.fake import Fake, RefusedError, Request, Response
from clouds.fakes.hetzner import offer
from clouds.fakes.hetzner.actions import insist, refused
from clouds.fakes.hetzner.offer import Json
from clouds.fakes.hetzner.project import KINDS, Project, pick
from clouds.machines import Machines

TOKEN = "dummyHetznerToken".ljust(64, "7")
MARK = "slipway-cluster"
PAGE = 3
OFFERS = {
    "locations": offer.LOCATIONS,
    "server_types": offer.SERVER_TYPES,
    "images": offer.IMAGES,
    "load_balancer_types": offer.BALANCER_TYPES,
}


class Hetzner(Fake):
    provider, region, size, other_size, monthly = "hetzner", "fsn1", "cx23", "cx33", 4.5

    def __init__(self, machines: Machines, folder: Path) -> None:
        super().__init__(machines, folder)
        self.spec, self.project = openapi.load("hetzner/hcloud.json.xz"), Project(machines)

    def handle(self, request: Request) -> Response:
        try:
            violations = self.spec.request_violations(request)
            self.violations += violations
            insist(not violations, "; ".join(violations))
            insist(request.headers["Authorization"] == f"Bearer {TOKEN}", "unable to authenticate", "unauthorized")
            body = copy.deepcopy(self._route(request))
            response = Response(204) if body is None else Response(201 if request.method == "POST" else 200, body)
        except RefusedError as error:
            response = error.response
        self.violations += self.spec.response_violations(request, response)
        return response

    def _route(self, request: Request) -> Json | None:
        project = self.project
        if request.method == "GET":
            project.actions.look()
        match request.method, *request.path.split("/")[2:]:
            case "GET", "pricing":
                return {"pricing": offer.PRICING}
            case "GET", "actions", number:
                return {"action": project.actions.all[int(number)]}
            case "GET", "images", number:
                images = [image for image in offer.IMAGES if image["id"] == int(number)]
                insist(images, "image not found", "not_found")
                return {"image": images[0]}
            case "GET", kind:
                return _page(request, kind, OFFERS.get(kind) or [*project.things[kind].values()])
            case "GET", kind, number:
                return {kind.removesuffix("s"): project.get(kind, number)}
            case "GET", kind, number, "actions":
                return _page(request, "actions", project.actions.of(project.get(kind, number)))
            case "POST", "servers":
                return self._create_server(request.json())
            case "POST", kind:
                return getattr(project, f"create_{kind.removesuffix('s')}")(request.json())
            case "POST", kind, number, "actions", command:
                return project.act(kind, project.get(kind, number), command, request.json())
            case "DELETE", kind, number:
                return project.delete(kind, project.get(kind, number))
        raise NotImplementedError

    def _create_server(self, body: Json) -> Json:
        self.refused += self.refusal is not None
        insist(self.refusal != "quota", "server limit reached", "resource_limit_exceeded")
        insist(self.refusal != "permission", "insufficient permissions for this request", "forbidden")
        if not body.get("ssh_keys"):
            self.violations.append(f"Hetzner would e-mail a root password for {body['name']}")
        if self.refusal == "capacity":
            return self.project.create_server(body, address="127.78.1.1", fails="resource_unavailable")
        return self.project.create_server(body)

    def creates(self, request: Request) -> bool:
        return request.method == "POST" and request.path.removeprefix("/v1/") in KINDS

    def throttled(self, request: Request) -> Response:
        """With no Retry-After, which Hetzner does not send."""
        body = refused("rate_limit_exceeded", "limit of 3600 requests per hour reached").response.body
        return Response(429, body, {"RateLimit-Limit": "3600", "RateLimit-Remaining": "0"})

    def credentials(self, *, valid: bool = True) -> Path:
        path, token = self.folder / ("cli.toml" if valid else "revoked.toml"), TOKEN if valid else TOKEN[::-1]
        path.write_text(f'active_context = "shop"\n\n[[contexts]]\n  name = "shop"\n  token = "{token}"\n')
        return path

    def secrets(self) -> list[str]:
        return [TOKEN, TOKEN[::-1]]

    def resources(self) -> dict[str, Any]:
        with self.lock:
            things = self.project.things
            return copy.deepcopy(
                {f"{kind}/{number}": things[kind][number] for kind in KINDS for number in things[kind]}
            )

    def add_strangers(self) -> str:
        """Their cluster runs the controller too."""
        with self.lock:
            project = self.project
            blob = base64.b64encode(b"\0\0\0\x0bssh-ed25519\0\0\0\x20" + bytes(32)).decode()
            project.create_ssh_key({"name": "theirs", "public_key": f"ssh-ed25519 {blob}"})
            subnets = [
                {"type": "vswitch", "network_zone": "eu-central", "ip_range": "10.9.0.0/24", "vswitch_id": 7},
                {"type": "cloud", "network_zone": "eu-central", "ip_range": "10.9.1.0/24"},
            ]
            network = project.create_network({"name": "theirs", "ip_range": "10.9.0.0/16", "subnets": subnets})
            rule = {"direction": "in", "protocol": "tcp", "port": "443", "source_ips": ["0.0.0.0/0"]}
            firewall = project.create_firewall({"name": "theirs", "rules": [rule]})["firewall"]
            body = {"name": "theirs", "location": self.region, "server_type": self.size, "image": "debian-12"}
            body |= {"networks": [network["network"]["id"]], "firewalls": [{"firewall": firewall["id"]}]}
            self._serve([project.create_server(body, address="127.78.1.2")["server"]], {})
            return str(network["network"]["id"])

    def instances(self) -> dict[str, str]:
        return {server["name"]: server["server_type"]["name"] for server in self._marked("servers")}

    def admitted(self, name: str, port: int) -> set[str]:
        def covers(rule: Json) -> bool:
            ends = rule["port"].split("-")
            return rule["direction"] == "in" and int(ends[0]) <= port <= int(ends[-1])

        with self.lock:
            applied = pick(self._marked("servers"), name)["public_net"]["firewalls"]
            rules = [rule for each in applied for rule in self.project.get("firewalls", each["id"])["rules"]]
            ranges = {
                each for rule in rules if rule["protocol"] == "tcp" and covers(rule) for each in rule["source_ips"]
            }
            return ranges if applied else {"0.0.0.0/0"}

    def balanced(self) -> set[str]:
        """Only the private network gets past the firewalls, and only the PROXY protocol lets a server filter."""
        with self.lock:
            [balancer] = self._marked("load_balancers")
            [service] = balancer["services"]
            assert (service["listen_port"], service["destination_port"], service["proxyprotocol"]) == (6443, 6444, True)
            targets = [target["server"]["id"] for target in balancer["targets"] if target.get("use_private_ip")]
            return {self.project.get("servers", number)["name"] for number in targets}

    def terminate(self, name: str) -> None:
        with self.lock:
            self.project.destroy(pick(self._marked("servers"), name))

    def act_as_controller(self, cluster_id: str) -> None:
        """The CSI driver has been given the cluster's label, as the manual says."""
        with self.lock:
            servers = [server for server in self._marked("servers") if server["labels"][MARK] == cluster_id]
            self._serve(servers, {MARK: cluster_id})

    def _serve(self, servers: list[Json], volume_labels: Json) -> None:
        project, service = self.project, uuid.uuid4()
        project.actions.finish()
        labels = {"managed-by": "csi-driver", **volume_labels}
        project.create_volume({"name": f"pvc-{uuid.uuid4()}", "size": 10, "server": servers[0]["id"], "labels": labels})
        body = {"name": f"a{service.hex[:31]}", "labels": {"hcloud-ccm/service-uid": str(service)}}
        body |= {"location": self.region, "load_balancer_type": "lb11"}
        balancer = project.create_load_balancer({**body, "network": servers[0]["private_net"][0]["network"]})
        targets = [{"type": "server", "server": {"id": server["id"]}, "use_private_ip": True} for server in servers]
        balancer["load_balancer"]["targets"] = targets
        project.actions.finish()

    def _marked(self, kind: str) -> list[Json]:
        with self.lock:
            return [thing for thing in self.project.things[kind].values() if MARK in thing["labels"]]


def _page(request: Request, key: str, things: list[Json]) -> Json:
    query = parse_qs(urlsplit(request.target).query)
    for name in query.keys() & {"name", "type", "status", "architecture"}:
        things = [thing for thing in things if thing[name] in query[name]]
    for term in filter(None, request.query.get("label_selector", "").split(",")):
        things = [thing for thing in things if _selects(term, thing["labels"])]
    if key == "images" and query.get("include_deprecated") != ["true"]:
        things = [thing for thing in things if not thing["deprecated"]]
    insist(int(request.query.get("per_page", 25)) <= 50, "per_page is over 50")
    page, last = int(request.query.get("page", 1)), max(1, -(-len(things) // PAGE))
    pagination = {"page": page, "per_page": PAGE, "last_page": last, "total_entries": len(things)}
    pagination |= {"previous_page": page - 1 or None, "next_page": page + 1 if page < last else None}
    return {key: things[(page - 1) * PAGE : page * PAGE], "meta": {"pagination": pagination}}


def _selects(term: str, labels: dict[str, str]) -> bool:
    key, has_value, value = term.partition("=")
    return labels.get(key) == value if has_value else (key.removeprefix("!") in labels) != key.startswith("!")


FAKE = Hetzner
