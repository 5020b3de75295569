"""CB-Tumblebug 0.13.0, with one namespace and connections to AWS and NCP.

Shapes are held against its OpenAPI document. Statuses and wording follow its source, since the document lists few of
those that the server sends. Like the real one it has no pages, and answers a change only once the cloud is done. Work
whose answer was lost takes a few looks to finish.
"""

import base64
import copy
import functools
import json
from pathlib import Path
from typing import Any

from clouds import openapi
from clouds.fake import Fake, Request, Response
from clouds.fakes.tumblebug import offer
from clouds.fakes.tumblebug.answers import Record, refused
from clouds.fakes.tumblebug.infras import Infras
from clouds.fakes.tumblebug.resources import Resources
from clouds.machines import Machines

NAMESPACE, USER = "ns01", "default"
# The server's own setup.env has a password of this form, and compares it as it stands.
PASSWORD = "$2a$10$dummy.password//of.the.fake.tumblebug"
BASIC = base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
TOKEN = "dummy.bearer.token"
REFUSALS = {
    "quota": "VcpuLimitExceeded: You have requested more vCPU capacity than your current vCPU limit allows.",
    "capacity": "InsufficientInstanceCapacity: There is not enough capacity in this zone.",
    "permission": "UnauthorizedOperation: You are not authorized to perform this operation.",
}


class Tumblebug(Fake):
    provider, region, size, other_size, monthly = "tumblebug", "aws-ap-northeast-2", "t3.medium", "c5.xlarge", 37.96

    def __init__(self, machines: Machines, folder: Path) -> None:
        super().__init__(machines, folder)
        self.spec = _spec()
        self.held = Resources()
        self.infras = Infras(NAMESPACE, self.held, machines)

    def answer(self, request: Request) -> Response | None:
        with self.lock:
            self.held.newest = ("", "")
            response = super().answer(request)
            if response is None and any(self.held.newest):
                self.held.unfinished[self.held.newest] = 3
            return copy.deepcopy(response)

    def handle(self, request: Request) -> Response:
        if request.headers["Authorization"] not in (f"Basic {BASIC}", f"Bearer {TOKEN}"):
            raise refused(401, "Unauthorized")
        if faults := self.spec.request_violations(request):
            self.violations += faults
            raise refused(400, faults[0])
        operation = self.spec.operation(request)
        match operation.template.split("/")[1:], [*operation.arguments.values()]:
            case ["ns", _, *path], [namespace, *ids] if namespace == NAMESPACE:
                response = self._in_namespace(request, path, ids)
            case path, ids:
                response = self._shared(request, path, ids)
        self._check_answer(request, operation, response)
        return response

    def _shared(self, request: Request, path: list[str], ids: list[str]) -> Response:
        match path, ids:
            case ["connConfig"], _:
                return Response(200, offer.connections(request.query))
            case ["connConfig", _], [name] if name in offer.CONNECTIONS:
                return Response(200, offer.CONNECTIONS[name])
            case ["connConfig", _], [name]:
                raise refused(500, f"Cannot find the model.ConnConfig /connection/{name}")
            case ["resources", _], ["infra"]:
                return Response(200, {"results": self.infras.selected(request.query["labelSelector"]) or None})
            case [*_, "filterSpecsByRange"], ["system"]:
                return Response(200, offer.filter_specs(request.json()))
            case [*_, "searchImage"], ["system"]:
                return Response(200, offer.search_images(request.json()))
            case ["ns", *_], [namespace, *_] if namespace != "system":
                raise refused(404, "Not valid namespace")
        raise NotImplementedError

    def _in_namespace(self, request: Request, path: list[str], ids: list[str]) -> Response:
        held, infras, query, body = self.held, self.infras, request.query, request.json()
        match request.method, path:
            case "GET", []:
                return Response(200, {"id": NAMESPACE, "name": NAMESPACE})
            case "GET", ["resources", "image", _]:
                if image := next((image for image in offer.IMAGES if image["id"] == ids[0]), None):
                    return Response(200, image)
                raise refused(500, f"The imageKey {ids[0]} not found by any of ID, CspImageName, GuestOS")
            case "GET", ["resources", "node"]:
                return Response(200, {"node": _filtered(infras.listed_nodes(), query)})
            case "GET", ["resources", kind]:
                return Response(200, {kind: _filtered([held.shown(kind, name) for name in held.records[kind]], query)})
            case "GET", ["resources", kind, _]:
                return Response(200, held.get(kind, *ids))
            case "POST", ["resources", kind]:
                return Response(201 if kind == "vNet" else 200, held.create(kind, body))
            case "DELETE", ["resources", kind, _]:
                is_gone = held.delete(kind, *ids, query.get("action", ""))
                return Response(200 if is_gone else 202, {"message": "deleted" if is_gone else "deletion in progress"})
            case "POST", ["resources", "vNet", _, "subnet"]:
                return Response(201, held.add_subnet(*ids, body))
            case "GET", ["resources", "vNet", _, "subnet", _]:
                return Response(200, held.subnet(*ids))
            case method, ["resources", "securityGroup", _, "rules"]:
                return Response(200, held.change_rules(*ids, body, add=method == "POST"))
            case "POST", ["infra"]:
                self.refused += bool(self.refusal and body["name"] not in infras.records)
                return Response(200, infras.create(body, REFUSALS.get(self.refusal or "", "")))
            case "DELETE", ["infra", _]:
                return Response(200, infras.delete(*ids, query.get("option", "")))
            case "GET", ["infra", _, "node", _] if query == {"option": "accessinfo"}:
                return Response(200, {"nodeId": ids[1], "nodeUserName": "cb-user", **infras.access(ids[0])})
            case "GET", ["control", "infra", _] if query == {"action": "reconcile"}:
                infras.reconcile(*ids)
                return Response(200, {"message": f"Reconciled Infra {ids[0]}"})
        raise NotImplementedError

    def _check_answer(self, request: Request, operation: openapi.Operation, response: Response) -> None:
        answers = operation.definition["responses"]
        # The document omits 202 and this option's answer, and hides the others' under a property named "[DEFAULT]".
        schema = answers["200" if response.status == 202 else str(response.status)]["content"]["application/json"]
        schema = schema["schema"]
        if request.query.get("option") == "accessinfo":
            schema = {"$ref": "#/components/schemas/model.InfraNodeAccessInfo"}
        elif "allOf" in schema:
            schema = schema["allOf"][1]["properties"]["[DEFAULT]"]
        faults = self.spec.violations(_without_nulls(response.body), schema, sent=False)
        self.violations += [f"{request.method} {request.target}: answer: {fault}" for fault in faults]

    def creates(self, request: Request) -> bool:
        return request.method == "POST" and f"/ns/{NAMESPACE}/" in request.path

    def throttled(self, request: Request) -> Response:
        return Response(429, {"message": "rate limit exceeded"})

    def credentials(self, *, valid: bool = True) -> Path:
        path = self.folder / "setup.env"
        path.write_text(
            "export TB_ROOT_PATH=`cd $SCRIPT_DIR && cd .. && pwd`\n"
            f"export TB_API_USERNAME={USER}\n"
            f"export TB_API_PASSWORD='{PASSWORD if valid else 'wrong'}'\n"
            "export TB_AUTH_MODE=basic\n"
            f"export TB_SELF_ENDPOINT={self.endpoint.removeprefix('http://')}\n"
            f"export TB_DEFAULT_NAMESPACE={NAMESPACE}\n"
            "export TB_DEFAULT_CREDENTIALHOLDER=admin\n"
        )
        return path

    def secrets(self) -> list[str]:
        keys = [key["privateKey"].splitlines()[9] for key in self.held.records["sshKey"].values()]
        return [PASSWORD, BASIC, TOKEN, *keys]

    def resources(self) -> dict[str, Any]:
        kinds = {**self.held.records, "infra": self.infras.records, "node": self.held.nodes, "vm": self.held.vms}
        found = {f"{kind}/{key}": {"name": key, **each} for kind, held in kinds.items() for key, each in held.items()}
        return copy.deepcopy(found)

    def add_strangers(self) -> str:
        """Data disks and balancers are left out: no call that the fake has can reach them."""
        theirs = {"name": "theirs", "connectionName": self.region, "description": "Not a slipway-cluster"}
        zones = offer.CONNECTIONS[self.region]["regionDetail"]["zones"][:2]
        subnets = [{"name": f"s{n}", "ipv4_CIDR": f"10.9.{n}.0/24", "zone": zone} for n, zone in enumerate(zones)]
        self.held.create("vNet", {**theirs, "cidrBlock": "10.9.0.0/16", "subnetInfoList": subnets})
        ssh = {"Ports": "22", "Protocol": "TCP", "Direction": "inbound"}
        self.held.create("securityGroup", {**theirs, "vNetId": "theirs", "firewallRules": [ssh]})
        self.held.create("sshKey", theirs)
        group = {"vNetId": "theirs", "subnetId": "s0", "securityGroupIds": ["theirs"], "sshKeyId": "theirs"}
        group |= {**theirs, "specId": offer.SPECS[0]["id"], "imageId": offer.IMAGES[0]["id"]}
        self.infras.create({"name": "theirs", "nodeGroups": [group]}, boot=False)
        return "theirs"

    def instances(self) -> dict[str, str]:
        marked = {name for name, labels in self.infras.labels.items() if "slipway-cluster" in labels}
        return {vm["name"]: vm["size"] for vm in self.held.vms.values() if vm["name"] in marked}

    def admitted(self, name: str, port: int) -> set[str]:
        def covers(rule: Record) -> bool:
            ends = rule["Port"].split("-")
            is_tcp = (rule["Direction"], rule["Protocol"]) == ("inbound", "TCP")
            return is_tcp and int(ends[0]) <= port <= int(ends[-1])

        node = self.held.nodes[name]
        network, groups = self.held.records["vNet"][node["vNetId"]], self.held.records["securityGroup"]
        own = {network["cidrBlock"], *(subnet["ipv4_CIDR"] for subnet in network["subnetInfoList"])}
        rules = [rule for each in node["securityGroupIds"] for rule in groups[each]["firewallRules"]]
        return {rule["CIDR"] for rule in rules if covers(rule)} - own

    def balanced(self) -> set[str]:
        return set()

    def terminate(self, name: str) -> None:
        """Deleting a node leaves its infra, empty."""
        self.infras.destroy(self.held.nodes.pop(name))

    def act_as_controller(self, cluster_id: str) -> None:
        """There is no controller."""


@functools.cache
def _spec() -> openapi.Spec:
    """Its conversion from Swagger 2 called each described reference an object, even one to a choice of strings."""
    whole = openapi.document("cb-tumblebug/swagger.json.xz")
    for schema in whole["components"]["schemas"].values():
        for field in schema.get("properties", {}).values():
            if "allOf" in field:
                field.pop("type", None)
    return openapi.Spec(whole)


def _filtered(records: list[Record | None], query: dict[str, str]) -> list[Record]:
    """Both texts must be somewhere in the stored record, which for a node lacks its infra's id."""
    texts = [query["filterKey"], query.get("filterVal", "")] if query.get("filterKey") else []
    stored = [(each, json.dumps({**each, "infraId": ""}).lower()) for each in records if each]
    return [each for each, whole in stored if all(text.lower() in whole for text in texts)]


def _without_nulls(value: Any) -> Any:
    """Go sends `null` for an empty list, which the document does not admit."""
    if isinstance(value, dict):
        return {key: _without_nulls(each) for key, each in value.items() if each is not None}
    return [*map(_without_nulls, value)] if isinstance(value, list) else value


FAKE = Tumblebug
