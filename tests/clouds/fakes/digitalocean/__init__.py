"""A team at DigitalOcean, checked against its OpenAPI document. The copy of that has no volumes."""

import base64
import copy
import dataclasses
import json
import uuid
from ipaddress import ip_network
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlencode

from clouds import openapi
from clouds.fake import Fake, RefusedError, Request, Response
from clouds.fakes.digitalocean import offer
from clouds.fakes.digitalocean.offer import Json
from clouds.fakes.digitalocean.team import KINDS, Team, insist, pick
from clouds.machines import Machines

TOKEN, REVOKED = (f"dop_v1_{word.ljust(64, '7')}" for word in ("dummy", "revoked"))
PAGE = 3
OFFERS = {"regions": offer.REGIONS, "sizes": offer.SIZES, "images": offer.IMAGES}
REFUSALS = {
    "quota": ("creating this/these droplet(s) will exceed your droplet limit", 422),
    "capacity": ("Size is not available in this region.", 422),
    "permission": ("You are not authorized to perform this operation", 403),
}


class DigitalOcean(Fake):
    provider, region, size, other_size, monthly = "digitalocean", "fra1", "s-2vcpu-4gb", "s-4vcpu-8gb", 24.0

    def __init__(self, machines: Machines, folder: Path) -> None:
        super().__init__(machines, folder)
        self.spec, self.team = openapi.load("digitalocean/openapi.json.xz"), Team(machines)
        # The collections for which the token has no scope.
        self.out_of_scope: set[str] = set()
        # While it is set, Droplets are accepted and then fail.
        self.droplets_fail = False

    def handle(self, request: Request) -> Response:
        try:
            path = _path(request)
            if path[0] == "firewalls" and request.body:
                request = _with_icmp_ports(request)
            violations = _volume_faults(request) if path[0] == "volumes" else self.spec.request_violations(request)
            self.violations += violations
            insist(not violations, "; ".join(violations))
            insist(request.headers["Authorization"] == f"Bearer {TOKEN}", "Unable to authenticate you.", 401)
            insist(path[0] not in self.out_of_scope, *REFUSALS["permission"])
            response = copy.deepcopy(self._route(request, path))
        except RefusedError as error:
            response = error.response
        self.violations += self.spec.response_violations(request, response)
        return response

    def _route(self, request: Request, path: list[str]) -> Response:
        team, body, one = self.team, request.json(), path[0].removesuffix("s")
        if request.method == "GET":
            team.look()
        match request.method, *path:
            case "GET", "account":
                return Response(200, {"account": offer.ACCOUNT})
            case "GET", "images", name:
                return Response(200, {"image": pick(offer.IMAGES[::-1], name, 404)})
            case "GET", kind:
                return _page(request, kind, OFFERS.get(kind) or team.all(kind))
            case "GET", kind, key:
                return Response(200, {one: team.get(kind, key)})
            case "GET", "droplets", key, "actions":
                number = team.get("droplets", key)["id"]
                return _page(request, "actions", [each for each in team.actions if each["resource_id"] == number])
            case "GET", "vpcs", key, "members":
                vpc = team.get("vpcs", key)["id"]
                return _page(request, "members", [{"urn": urn} for urn, own in team.members.items() if own == vpc])
            case "POST", "droplets":
                return Response(202, {"droplet": self._create_droplet(body), "links": {"actions": []}})
            case "POST", kind:
                status = 202 if kind in ("firewalls", "load_balancers") else 201
                return Response(status, {one: getattr(team, f"create_{one}")(body)})
            case "PUT", kind, key:
                return Response(200, {one: getattr(team, f"update_{one}")(team.get(kind, key), body)})
            case "POST", "volumes", key, "actions":
                volume = team.get("volumes", key)
                insist(body["droplet_id"] in volume["droplet_ids"], "Attachment not found", 404)
                team.later(lambda: volume.update(droplet_ids=[]))
                return Response(202, {"action": {"type": "detach_volume", "status": "in-progress"}})
            case method, "load_balancers", key, "droplets":
                team.retarget(team.get("load_balancers", key), body["droplet_ids"], add=method == "POST")
                return Response(204)
            case "DELETE", kind, key:
                team.delete(kind, key)
                return Response(204)
        raise NotImplementedError

    def _create_droplet(self, body: Json) -> Json:
        if self.refusal:
            self.refused += 1
            insist(False, *REFUSALS[self.refusal])
        if not body.get("ssh_keys"):
            self.violations.append(f"DigitalOcean would e-mail a root password for {body['name']}")
        return self.team.create_droplet(body, fails=self.droplets_fail)

    def creates(self, request: Request) -> bool:
        return request.method == "POST" and len(_path(request)) == 1

    def throttled(self, request: Request) -> Response:
        body = {"id": "too_many_requests", "message": "API rate limit exceeded."}
        return Response(429, body, {"retry-after": "1", "ratelimit-limit": "5000", "ratelimit-remaining": "0"})

    def credentials(self, *, valid: bool = True) -> Path:
        path = self.folder / ("config.yaml" if valid else "revoked.yaml")
        path.write_text(f'access-token: {TOKEN if valid else REVOKED}\napi-url: ""\nauth-contexts: {{}}\n')
        return path

    def secrets(self) -> list[str]:
        return [TOKEN, REVOKED]

    def resources(self) -> dict[str, Any]:
        with self.lock:
            things = self.team.things
            return copy.deepcopy({f"{kind}/{key}": thing for kind in KINDS for key, thing in things[kind].items()})

    def add_strangers(self) -> str:
        """They have the region's default VPC, and a managed cluster."""
        with self.lock:
            team = self.team
            blob = base64.b64encode(b"\0\0\0\x0bssh-ed25519\0\0\0\x20" + bytes(32)).decode()
            team.create_ssh_key({"name": "theirs", "public_key": f"ssh-ed25519 {blob}"})
            team.create_vpc({"name": "default-nyc3", "region": "nyc3", "ip_range": "10.108.0.0/20"})
            vpc = team.create_vpc({"name": "default-fra1", "region": self.region, "ip_range": "10.114.0.0/20"})["id"]
            body = {"name": "theirs", "region": self.region, "size": self.size, "image": 105, "vpc_uuid": vpc}
            droplet = team.create_droplet({**body, "tags": ["web"]}, address="127.78.1.2")
            rule = {"protocol": "tcp", "ports": "443", "sources": {"addresses": ["0.0.0.0/0"]}}
            team.create_firewall({"name": "theirs", "tags": ["web"], "inbound_rules": [rule]})
            self._serve([droplet], f"k8s:{uuid.uuid4()}")
            return vpc

    def instances(self) -> dict[str, str]:
        return {name: droplet["size_slug"] for name, droplet in self._marked().items()}

    def admitted(self, name: str, port: int) -> set[str]:
        with self.lock:
            droplet = self._marked()[name]
            own = self.team.get("vpcs", droplet["vpc_uuid"])["ip_range"]
            return {each for sources in self._sources(droplet, port) for each in sources.get("addresses", [])} - {own}

    def balanced(self) -> set[str]:
        """Those whose firewall lets it in. It may admit nobody whom they do not."""
        with self.lock:
            [balancer] = [each for each in self.team.all("load_balancers") if each["name"].startswith("slipway-")]
            names = {
                name
                for name, droplet in self._marked().items()
                if droplet["id"] in balancer["droplet_ids"]
                and any(balancer["id"] in each.get("load_balancer_uids", []) for each in self._sources(droplet, 6443))
            }
            allow, deny = ({rule.split(":")[1] for rule in balancer["firewall"].get(k, [])} for k in ("allow", "deny"))
            for name in names:
                direct = {each for each in self.admitted(name, 6443) if ip_network(each).version == 4}
                assert (allow or {"0.0.0.0/0"}) - deny == direct, balancer["firewall"]
            return names

    def terminate(self, name: str) -> None:
        with self.lock:
            self.team.destroy(self._marked()[name])

    def act_as_controller(self, cluster_id: str) -> None:
        """The CSI driver has been given the controller's tag, as the manual says."""
        with self.lock:
            tag = f"slipway-{cluster_id}-{self.region}"
            self._serve([droplet for droplet in self._marked().values() if tag in droplet["tags"]], f"k8s:{tag}")

    def _serve(self, droplets: list[Json], tag: str) -> None:
        team, ids = self.team, [droplet["id"] for droplet in droplets]
        body = {"region": self.region, "tags": [tag]}
        team.create_volume({**body, "name": f"pvc-{uuid.uuid4()}", "droplet_ids": ids[:1]})
        rule = {"entry_protocol": "tcp", "entry_port": 80, "target_protocol": "tcp", "target_port": 30080}
        body |= {"name": f"a{uuid.uuid4().hex[:31]}", "vpc_uuid": droplets[0]["vpc_uuid"], "forwarding_rules": [rule]}
        del team.create_load_balancer({**body, "droplet_ids": ids})["tags"]  # The spec's balancers show none.
        team.finish()

    def _marked(self) -> dict[str, Json]:
        with self.lock:
            droplets = [each for each in self.team.all("droplets") if any("slipway" in tag for tag in each["tags"])]
            assert len({each["name"] for each in droplets}) == len(droplets), "two Droplets have one name"
            return {each["name"]: each for each in droplets}

    def _sources(self, droplet: Json, port: int) -> list[Json]:
        def covers(rule: Json) -> bool:
            ends = rule["ports"].split("-")
            return rule["protocol"] == "tcp" and (ends == ["0"] or int(ends[0]) <= port <= int(ends[-1]))

        firewalls = [each for each in self.team.all("firewalls") if set(each["tags"]) & set(droplet["tags"])]
        if not firewalls:
            return [{"addresses": ["0.0.0.0/0"]}]
        assert any(each["outbound_rules"] for each in firewalls), f"nothing can leave {droplet['name']}"
        return [rule["sources"] for each in firewalls for rule in each["inbound_rules"] if covers(rule)]


def _path(request: Request) -> list[str]:
    return [*map(unquote, request.path.replace("/account/keys", "/ssh_keys").removeprefix("/v2/").split("/"))]


def _with_icmp_ports(request: Request) -> Request:
    """The spec describes rules as answers show them. In a request, "0" is refused and ICMP has no ports."""
    body = request.json()
    for rule in [*body.get("inbound_rules", []), *body.get("outbound_rules", [])]:
        is_icmp = rule["protocol"] == "icmp"
        fits = "ports" not in rule if is_icmp else rule.get("ports", "0") != "0"
        insist(fits, "You must specify a positive value for ports.")
        rule.setdefault("ports", "0")
    return dataclasses.replace(request, body=json.dumps(body).encode())


def _volume_faults(request: Request) -> list[str]:
    unknown = request.query.keys() - {"name", "region", "page", "per_page"}
    unknown |= (request.json() or {}).keys() - {"type", "region", "droplet_id"}
    return [f"{request.method} {request.target}: {name} is unknown" for name in unknown]


def _page(request: Request, key: str, things: list[Json]) -> Response:
    query = request.query
    insist(not {"tag_name", "name"} <= query.keys(), "tag_name cannot be combined with name")
    tests = {
        "tag_name": lambda thing, tag: tag in thing["tags"],
        "name": lambda thing, name: thing["name"] == name,
        "region": lambda thing, slug: thing["region"]["slug"] == slug,
        "type": lambda thing, kind: kind == "distribution" and thing["type"] == "base",
    }
    things = [thing for thing in things if all(tests[name](thing, query[name]) for name in query.keys() & tests)]
    page, size = int(query.get("page", 1)), min(PAGE, int(query.get("per_page", 20)))
    link = f"http://{request.headers['Host']}{request.path}?{urlencode({**query, 'page': page + 1})}"
    links = {"pages": {"next": link}} if page * size < len(things) else {}
    return Response(200, {key: things[(page - 1) * size : page * size], "links": links, "meta": {"total": len(things)}})


FAKE = DigitalOcean
