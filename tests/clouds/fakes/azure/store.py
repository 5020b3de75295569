"""One subscription's resources, and the work that is under way on them."""

import copy
import itertools
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from clouds.fake import RefusedError, Response

TENANT = "11111111-1111-4111-8111-111111111111"
CLIENT = "22222222-2222-4222-8222-222222222222"
SUBSCRIPTION = "33333333-3333-4333-8333-333333333333"
SCOPE = f"/subscriptions/{SUBSCRIPTION}"
REGION = "westeurope"
MARK = "slipway-cluster"

GROUP = "Microsoft.Resources/resourceGroups"
TAGS = "Microsoft.Resources/tags"
VNET = "Microsoft.Network/virtualNetworks"
ASG = "Microsoft.Network/applicationSecurityGroups"
NSG = "Microsoft.Network/networkSecurityGroups"
ADDRESS = "Microsoft.Network/publicIPAddresses"
NIC = "Microsoft.Network/networkInterfaces"
BALANCER = "Microsoft.Network/loadBalancers"
POOL = f"{BALANCER}/backendAddressPools"
VM = "Microsoft.Compute/virtualMachines"
DISK = "Microsoft.Compute/disks"
IDENTITY = "Microsoft.ManagedIdentity/userAssignedIdentities"
ROLE = "Microsoft.Authorization/roleAssignments"

Resource = dict[str, Any]
Failure = dict[str, str] | None


def refused(status: int, code: str, message: str) -> RefusedError:
    return RefusedError(Response(status, {"error": {"code": code, "message": message}}))


def group_of(resource_id: str) -> str:
    return "/".join(resource_id.split("/")[:5])


def references(value: Any) -> Iterator[str]:
    """The ids that a resource's settings point to."""
    if isinstance(value, dict):
        if set(value) == {"id"}:
            yield value["id"]
        yield from value.get("userAssignedIdentities", ())
        value = list(value.values())
    if isinstance(value, list):
        for each in value:
            yield from references(each)


@dataclass
class Work:
    target: str
    looks_left: int
    finish: Callable[[], Failure]
    failure: Failure = None

    def look(self) -> bool:
        """Whether it has ended."""
        self.looks_left -= 1
        if self.looks_left == 0:
            self.failure = self.finish()
        return self.looks_left <= 0


class Store:
    """Ids ignore letter case."""

    def __init__(self) -> None:
        self.items: dict[str, Resource] = {}
        # Resource Manager's own list goes on showing what was deleted.
        self.ghosts: dict[str, Resource] = {}
        self.work: dict[str, Work] = {}
        self.numbers = itertools.count(4)
        self._looks = itertools.cycle([1, 1, 2])

    def find(self, resource_id: str) -> Resource | None:
        """A resource, or a child of one, such as a subnet."""
        if found := self.items.get(resource_id.lower()):
            return found
        parent, collection, name = resource_id.rsplit("/", 2)
        children = self.items.get(parent.lower(), {}).get("properties", {}).get(collection, [])
        return next((child for child in children if child["name"].lower() == name.lower()), None)

    def need(self, resource_id: str) -> Resource:
        if not self.find(group := group_of(resource_id)):
            raise refused(404, "ResourceGroupNotFound", f"There is no group {group}.")
        if not (found := self.find(resource_id)):
            raise refused(404, "ResourceNotFound", f"There is no {resource_id}.")
        return found

    def of_type(self, type_name: str, below: str = SCOPE) -> list[Resource]:
        return [each for each in self.below(below) if each["type"] == type_name]

    def below(self, scope: str) -> list[Resource]:
        return [each for key, each in self.items.items() if key.startswith(f"{scope.lower()}/")]

    def marked(self, type_name: str) -> list[Resource]:
        return [each for each in self.of_type(type_name) if MARK in each.get("tags", {})]

    def users_of(self, resource_id: str) -> list[Resource]:
        own = f"{resource_id.lower()}/"
        others = (each for key, each in self.items.items() if key != resource_id.lower())
        return [each for each in others if any(f"{to.lower()}/".startswith(own) for to in references(each))]

    def put(self, resource_id: str, type_name: str, body: Resource) -> Resource:
        resource = {**copy.deepcopy(body), "id": resource_id, "name": resource_id.rsplit("/", 1)[1], "type": type_name}
        properties = resource.setdefault("properties", {})
        if type_name not in (IDENTITY, ROLE):
            properties["provisioningState"] = "Succeeded"
        if type_name.startswith("Microsoft.Network/"):
            resource["etag"] = f'W/"{uuid.uuid4()}"'
            for collection, children in properties.items():
                for child in children if isinstance(children, list) else ():
                    child |= {"id": f"{resource_id}/{collection}/{child['name']}", "etag": resource["etag"]}
                    child.setdefault("properties", {})["provisioningState"] = "Succeeded"
        self.items[resource_id.lower()] = resource
        self.ghosts.pop(resource_id.lower(), None)
        return resource

    def drop(self, resource_id: str) -> None:
        if gone := self.items.pop(resource_id.lower(), None):
            self.ghosts[resource_id.lower()] = gone
        self.ghosts = {key: ghost for key, ghost in self.ghosts.items() if group_of(key) in self.items}

    def begin(self, resource: Resource, state: str, finish: Callable[[], Failure]) -> str:
        resource["properties"]["provisioningState"] = state

        def end() -> Failure:
            failure = finish()
            resource["properties"]["provisioningState"] = "Failed" if failure else "Succeeded"
            return failure

        looks = 2 if resource["type"] in (VM, GROUP) else next(self._looks)
        self.work[key := str(uuid.uuid4())] = Work(resource["id"].lower(), looks, end)
        return key

    def is_busy(self, resource_id: str) -> bool:
        """Asking counts as a look."""
        under_way = [work for work in self.work.values() if work.target == resource_id.lower() and work.looks_left > 0]
        return not all([work.look() for work in under_way])  # noqa: C419
