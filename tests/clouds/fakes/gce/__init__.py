"""Google Compute Engine, with IAM, Resource Manager, the billing catalog and the token service, on one endpoint."""

import copy
import ipaddress
import json
from pathlib import Path
from typing import Any

from clouds.fake import Fake, Request, Response
from clouds.fakes.gce import compute, discovery, iam, offer, others, tokens
from clouds.fakes.gce.common import REGION, last, page, refused
from clouds.fakes.gce.discovery import Json
from clouds.fakes.gce.store import collection_of, path_of
from clouds.machines import Machines

MARK = "slipway-cluster"
METHODS = frozenset([*(f"compute.{each}" for each in compute.METHODS), *iam.METHODS, "cloudbilling.services.skus.list"])
# Without a rule for these, a balancer holds every machine to be unwell.
PROBES = {"35.191.0.0/16", "209.85.152.0/22", "209.85.204.0/22"}


def _covers(rule: Json, port: int) -> bool:
    entries = [it for it in rule.get("allowed", rule.get("denied")) if it["IPProtocol"] in ("tcp", "all")]
    spans = [span.split("-") for entry in entries for span in entry.get("ports", ["0-65535"])]
    return any(int(span[0]) <= port <= int(span[-1]) for span in spans)


class Gce(Fake):
    provider, region, size, other_size = "gce", REGION, "e2-standard-2", "e2-standard-4"
    monthly = 730 * (2 * offer.CORE + 8 * offer.GIBIBYTE)

    def __init__(self, machines: Machines, folder: Path) -> None:
        super().__init__(machines, folder)
        discovery.served(METHODS)
        self.tokens, self.iam = tokens.Tokens(), iam.Iam()
        self.compute = compute.Compute(self, self.iam)
        self.store = self.compute.store
        # Services that the project has not enabled, such as "cloudbilling".
        self.disabled: set[str] = set()

    def handle(self, request: Request) -> Response:
        if request.path == "/token":
            return self.tokens.grant(request)
        method, place = discovery.find(METHODS, request)
        wanted = discovery.selection(request.query.get("fields", ""))
        faults = [*method.request_faults(request, place)]
        faults += discovery.unknown_fields(method, method.spec["response"], wanted)
        assert not faults, faults
        self.tokens.check(request)
        service, *_, resource, verb = method.spec["id"].split(".")
        if service in self.disabled:
            raise refused(403, "PERMISSION_DENIED", f"{service}.googleapis.com has not been used or is disabled.")
        self.iam.demand(method.spec["id"], request)
        if service == "compute":
            answer = self.compute.handle(resource, verb, place, request)
        elif service == "cloudbilling":
            answer = {"nextPageToken": ""} | page(offer.SKUS[place["servicesId"]], request.query, "skus")
        else:
            answer = self.iam.handle(verb, place, request)
        self.violations += method.faults(answer, method.spec["response"], f"the answer to {method.spec['id']}")
        return Response(200, discovery.selected(answer, wanted))

    def creates(self, request: Request) -> bool:
        if request.method != "POST" or request.path == "/token":
            return False
        return discovery.find(METHODS, request)[0].spec["id"].endswith((".insert", ".create"))

    def throttled(self, request: Request) -> Response:
        if request.path.startswith("/compute/"):
            return refused(403, "rateLimitExceeded", "Quota exceeded for quota metric 'Queries'.").response
        return refused(429, "RESOURCE_EXHAUSTED", "Quota exceeded for quota metric 'Requests'.").response

    def credentials(self, *, valid: bool = True) -> Path:
        """Its `token_uri` is a path that the fake does not serve, so following it is a violation."""
        return self._saved("key.json", tokens.key_file(f"{self.endpoint}/the-files-token-uri", valid=valid))

    def user_credentials(self, *, valid: bool = True) -> Path:
        return self._saved("application_default_credentials.json", tokens.user_file(valid=valid))

    def _saved(self, name: str, content: Json) -> Path:
        (self.folder / name).write_text(json.dumps(content, indent=2) + "\n")
        return self.folder / name

    def secrets(self) -> list[str]:
        key = tokens.pem(valid=True).splitlines()[8]
        return [key, tokens.USER["client_secret"], tokens.USER["refresh_token"], *self.tokens.issued]

    def expire_tokens(self) -> None:
        self.tokens.live.clear()

    def resources(self) -> dict[str, Any]:
        with self.lock:
            held = {f"{collection_of(path)}/{item['id']}": item for path, item in self.store.items.items()}
            held |= {f"serviceAccounts/{email}": account for email, account in self.iam.accounts.items()}
            return copy.deepcopy(held | {"policy/project": {"bindings": self.iam.bindings}})

    def add_strangers(self) -> str:
        with self.lock:
            others.add_people(self.store, self.iam)
        return "default"

    def _marked(self) -> dict[str, Json]:
        with self.lock:
            return {it["name"]: it for it in self.store.each("instances") if MARK in it.get("labels", {})}

    def instances(self) -> dict[str, str]:
        return {name: last(instance["machineType"]) for name, instance in self._marked().items()}

    def admitted(self, name: str, port: int) -> set[str]:
        """Google's own probes are left out: nobody else can send from their ranges."""
        return self._sources(name, port) - PROBES

    def _sources(self, name: str, port: int) -> set[str]:
        with self.lock:
            instance, rules = self._marked()[name], self.store.each("firewalls")
        tags, network = set(instance["tags"]["items"]), instance["networkInterfaces"][0]["network"]
        rules = [it for it in rules if it["network"] == network and not it["disabled"] and _covers(it, port)]
        rules = [it for it in rules if "targetTags" not in it or tags & set(it["targetTags"])]
        admitted, denied = set(), []
        for rule in sorted(rules, key=lambda rule: (rule["priority"], "allowed" in rule)):
            ranges = [ipaddress.IPv4Network(each) for each in rule.get("sourceRanges", [])]
            if "denied" in rule:
                denied += ranges
            else:
                admitted |= {str(each) for each in ranges if not any(map(each.subnet_of, denied))}
        return admitted

    def balanced(self) -> set[str]:
        with self.lock:
            rules = [it for it in self.store.each("forwardingRules") if MARK in it["description"]]
            services = [self.store.get(rule["backendService"]) for rule in rules if rule["ports"] == ["6443"]]
            groups = [path_of(backend["group"]) for service in services for backend in service["backends"]]
            members = {name for group in groups for name in self.compute.endpoints.get(group, [])}
            return {name for name in members if self._sources(name, 6443) >= PROBES}

    def terminate(self, name: str) -> None:
        with self.lock:
            self.compute.erase(path_of(self._marked()[name]["selfLink"]))

    def act_as_controller(self, cluster_id: str) -> None:
        """The controller's `node-tags` is the tag that all nodes have; the CSI driver has `--extra-labels`."""
        with self.lock:
            nodes = [it for it in self._marked().values() if it["labels"][MARK] == cluster_id]
            tag = min(set.intersection(*(set(node["tags"]["items"]) for node in nodes)), key=len)
            others.add_services(self.store, nodes[0]["networkInterfaces"][0]["network"], tag)
            others.add_volume(self.store, {MARK: cluster_id})


FAKE = Gce
