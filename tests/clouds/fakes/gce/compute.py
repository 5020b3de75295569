"""Compute Engine's methods."""

import copy
import itertools
import uuid
from collections.abc import Callable

from clouds.fake import Fake, Request
from clouds.fakes.gce import offer
from clouds.fakes.gce.common import AI_ZONE, HOME, PROJECT, ROOT, ZONES, last, page, refused, require
from clouds.fakes.gce.discovery import Json
from clouds.fakes.gce.iam import Iam
from clouds.fakes.gce.rules import INSERTS
from clouds.fakes.gce.store import OperationError, Store, collection_of, path_of

_ONLY_REMOVED = ["disks", "healthChecks", "httpHealthChecks", "instanceGroups", "targetPools"]
METHODS = [
    *(f"{resource}.{verb}" for resource in INSERTS for verb in ("insert", "get", "list", "delete")),
    *(f"{resource}.{verb}" for resource in _ONLY_REMOVED for verb in ("list", "delete")),
    *(f"{scope}Operations.get" for scope in ("global", "region", "zone")),
    *(f"networkEndpointGroups.{verb}NetworkEndpoints" for verb in ("attach", "detach", "list")),
    *("regions.get", "regions.list", "machineTypes.list", "images.get", "images.getFromFamily"),
    *("firewalls.update", "regionBackendServices.patch"),
]
FAILURES = {
    "quota": (403, "QUOTA_EXCEEDED", "Quota 'CPUS' exceeded.  Limit: 8.0 in region europe-west4."),
    "capacity": (503, "ZONE_RESOURCE_POOL_EXHAUSTED_WITH_DETAILS", "The zone does not have enough resources."),
}
Effect = Callable[[], None]


class Compute:
    def __init__(self, fake: Fake, iam: Iam) -> None:
        self.fake, self.iam, self.store = fake, iam, Store()
        # The instances in each endpoint group, by its path.
        self.endpoints: dict[str, set[str]] = {}
        self._addresses = (f"127.78.0.{number}" for number in itertools.count(1))

    def handle(self, resource: str, verb: str, place: dict[str, str], request: Request) -> Json:
        if resource == "images":
            return self._image(place)
        if place["project"] != PROJECT:
            raise refused(404, "notFound", f"The resource 'projects/{place['project']}' was not found")
        where = place.get("zone") or place.get("region") or ""
        require(not where or where in ZONES or any(where in zones for zones in ZONES.values()), "unknown location")
        path = path_of(request.path.removeprefix("/compute/v1/")).removesuffix(f"/{verb}")
        if verb.startswith(("get", "list")):
            return copy.deepcopy(self._read(resource, verb, where, path, request.query))

        request_id, body = request.query.get("requestId"), request.json()
        assert request_id is None or uuid.UUID(request_id).int, "the request id is zero"
        if earlier := self.store.repeated(request_id):
            return dict(earlier)
        if verb == "insert":
            path = f"{path}/{body['name']}"
            effect = self._insert(resource, where, path, body)
        elif verb == "delete":
            effect = self._delete(path)
        elif verb in ("update", "patch"):
            effect = self._update(resource, where, path, body, whole=verb == "update")
        else:
            effect = self._change_endpoints(path, where, body, attach=verb.startswith("attach"))
        return dict(self.store.begin(path, verb, effect, request_id))

    def _image(self, place: dict[str, str]) -> Json:
        for image in offer.IMAGES:
            is_current = image["family"] == place.get("family") and "deprecated" not in image
            is_theirs = image["selfLink"].startswith(f"{ROOT}projects/{place['project']}/")
            if is_theirs and (is_current or image["name"] == place.get("image")):
                return image
        raise refused(404, "notFound", "The image was not found")

    def _read(self, resource: str, verb: str, where: str, path: str, query: dict[str, str]) -> Json:
        if resource == "regions":
            return next(it for it in offer.regions() if it["name"] == where) if where else page(offer.regions(), query)
        if resource == "machineTypes":
            return page(offer.machine_types(where), query)
        if resource.endswith("Operations"):
            operation = self.store.operations[last(path)]
            assert path.startswith(f"{operation.scope}/"), "the operation is in another scope"
            self.store.advance(operation.path)
            return operation.shown
        if verb == "listNetworkEndpoints":
            self.store.get(path)
            return page([{"networkEndpoint": {"instance": it}} for it in sorted(self.endpoints.get(path, []))], query)
        if verb == "list":
            return page(self.store.within(path), query)
        self.store.advance(path)
        return self.store.get(path)

    def _insert(self, resource: str, where: str, path: str, body: Json) -> Effect:
        if path in self.store.items:
            raise refused(409, "alreadyExists", f"The resource 'projects/{PROJECT}/{path}' already exists")
        refusal = self.fake.refusal if resource == "instances" else None
        self.fake.refused += bool(refusal)
        if refusal == "permission":
            raise refused(403, "forbidden", f"Required 'compute.instances.create' permission for '{path}'")
        item = self.store.put(path, INSERTS[resource](self.store, where, body))

        def finish() -> None:
            failure = FAILURES["quota"] if where == AI_ZONE else FAILURES.get(refusal or "")
            if any(it["email"] not in self.iam.accounts for it in item.get("serviceAccounts", [])):
                failure = (400, "EXTERNAL_RESOURCE_NOT_FOUND", "The resource of type 'serviceAccount' was not found.")
            if failure:
                self.erase(path)
                raise OperationError(*failure)
            if resource == "instances":
                self._boot(item)
            elif resource == "addresses":
                item.update(status="RESERVED", address=next(self._addresses))

        return finish

    def _boot(self, instance: Json) -> None:
        """Only `startup-script` is run, as on an image without cloud-init."""
        metadata = {item["key"]: item["value"] for item in instance["metadata"]["items"]}
        assert metadata["block-project-ssh-keys"].lower() == "true", "the project's keys would let others in"
        assert metadata["enable-oslogin"].lower() == "false", "the project's OS Login would let others in"
        [interface] = instance["networkInterfaces"]
        interface["networkIP"] = self.fake.machines.boot(instance["name"], metadata["startup-script"])
        for access in interface.get("accessConfigs", []):
            access["natIP"] = interface["networkIP"]
        instance["status"] = "RUNNING"

    def _delete(self, path: str) -> Effect:
        item = self.store.ready(path, collection_of(path))
        users = (
            rule["name"] for rule in self.store.each("forwardingRules") if rule["IPAddress"] == item.get("address")
        )
        if user := self.store.user_of(path) or next(users, None):
            message = f"The resource '{path}' is already being used by '{user}'"
            raise refused(400, "resourceInUseByAnotherResource", message)
        if collection_of(path) == "instances":
            item["status"] = "STOPPING"
        return lambda: self.erase(path)

    def erase(self, path: str) -> None:
        item = self.store.items.pop(path)
        self.endpoints.pop(path, None)
        if collection_of(path) != "instances":
            return
        if address := item["networkInterfaces"][0].get("networkIP"):
            self.fake.machines.destroy(address)
        for members in self.endpoints.values():
            members.discard(item["name"])
        for disk in item["disks"]:
            self.store.get(disk["source"]).pop("users")
            if disk["autoDelete"]:
                del self.store.items[path_of(disk["source"])]

    def _update(self, resource: str, where: str, path: str, body: Json, *, whole: bool) -> Effect:
        old = self.store.ready(path, collection_of(path))
        if body.get("fingerprint") != old.get("fingerprint"):
            raise refused(412, "conditionNotMet", "Invalid fingerprint.")
        new = INSERTS[resource](self.store, where, body if whole else old | body)
        require(all(new.get(key) == old.get(key) for key in ("name", "network", "direction")), "it cannot be changed")
        return lambda: self.store.items.update({path: new | {"id": old["id"], "selfLink": HOME + path}})

    def _change_endpoints(self, path: str, zone: str, body: Json, *, attach: bool) -> Effect:
        group, members = self.store.ready(path, "networkEndpointGroups"), self.endpoints.setdefault(path, set())
        require(names := {last(each["instance"]) for each in body["networkEndpoints"]}, "networkEndpoints")
        require(all("port" not in each for each in body["networkEndpoints"]), "a port for GCE_VM_IP")
        for name in names:
            [interface] = self.store.get(f"zones/{zone}/instances/{name}")["networkInterfaces"]
            require(interface["subnetwork"] == group["subnetwork"], "the instance is in another subnetwork")
            require((name in members) != attach, "the endpoint is attached already, or is not")
        return lambda: members.symmetric_difference_update(names)
