"""PUT, PATCH and DELETE, for every type of resource."""

import re
import uuid
from typing import TYPE_CHECKING

from clouds.fake import Request, Response
from clouds.fakes.azure import network, offer
from clouds.fakes.azure.store import (
    ADDRESS,
    ASG,
    DISK,
    GROUP,
    IDENTITY,
    NIC,
    NSG,
    REGION,
    ROLE,
    SCOPE,
    TENANT,
    VM,
    VNET,
    Resource,
    group_of,
    references,
    refused,
)

if TYPE_CHECKING:
    from clouds.fakes.azure import Azure

LONGEST_NAME = {GROUP: 90, VNET: 64, VM: 64, IDENTITY: 128}
BUILT_IN_ROLES = {"b24988ac-6180-42a0-ab88-20f7382dd24c", "4d97b98b-1d4f-4787-a291-c67834d212e7"}
# What it takes to point to a resource of a type.
JOINS = {
    VNET: "subnets/join/action",
    ASG: "joinIpConfiguration/action",
    NSG: "join/action",
    ADDRESS: "join/action",
    NIC: "join/action",
    IDENTITY: "assign/action",
}


def put(azure: "Azure", request: Request, resource_id: str, type_name: str) -> Response:
    """Like Azure, it overwrites whatever has the name."""
    store, body, name = azure.store, request.json(), resource_id.rsplit("/", 1)[1]
    if type_name != GROUP:
        store.need(group_of(resource_id))
    if not re.fullmatch(r"[A-Za-z0-9]([\w.-]*\w)?", name) or len(name) > LONGEST_NAME.get(type_name, 80):
        raise refused(400, "InvalidResourceName", f"{name} is no valid name.")
    if type_name != ROLE and body.get("location") not in (REGION, offer.UNZONED_REGION):
        raise refused(400, "LocationNotAvailableForResourceType", "The location is unknown.")
    _check_tags(body.get("tags", {}))
    _check_idle(azure, resource_id)
    earlier = store.find(resource_id)
    etag, wanted = (earlier or {}).get("etag"), request.headers.get("If-Match")
    if (earlier and request.headers.get("If-None-Match") == "*") or wanted not in (None, etag):
        raise refused(412, "PreconditionFailed", "The resource is not as the request expects.")
    _check_references(azure, resource_id, type_name, body)

    if type_name == VM:
        azure.compute.prepare(resource_id, body)
    elif type_name == IDENTITY:
        ids = {"tenantId": TENANT, "principalId": str(uuid.uuid4()), "clientId": str(uuid.uuid4())}
        body["properties"] = earlier["properties"] if earlier else ids
    elif type_name == ROLE:
        _prepare_role(azure, resource_id, body["properties"])
    else:
        network.prepare(store, resource_id, type_name, body)
    resource, status = store.put(resource_id, type_name, body), 200 if earlier else 201
    if type_name == IDENTITY and not earlier:
        return Response(status, resource, {"Location": resource_id})
    if type_name in (GROUP, IDENTITY, ROLE):
        return Response(status, resource)
    if type_name == VM:
        work = store.begin(resource, "Creating", lambda: azure.compute.boot(resource))
    else:
        work = store.begin(resource, "Updating", lambda: None)
    return Response(status, resource, _operation(azure, request, type_name, work))


def put_pool(azure: "Azure", request: Request, pool_id: str) -> Response:
    balancer, properties = azure.store.need(pool_id.rsplit("/", 2)[0]), request.json()["properties"]
    _check_idle(azure, balancer["id"])
    for member in properties.get("loadBalancerBackendAddresses", []):
        azure.access.authorise(f"{VNET}/joinLoadBalancer/action", "LinkedAuthorizationFailed")
        if not member.get("name") or not azure.store.find(member["properties"]["virtualNetwork"]["id"]):
            raise refused(400, "InvalidResourceReference", "A member needs a name and a network.")
    pool = azure.store.need(pool_id)
    pool["properties"] = properties
    work = azure.store.begin(balancer, "Updating", lambda: None)
    return Response(200, pool, _operation(azure, request, balancer["type"], work))


def patch_tags(azure: "Azure", request: Request, resource_id: str) -> Response:
    resource, body = azure.store.need(resource_id), request.json()
    _check_tags(tags := body["properties"]["tags"])
    assert body["operation"] != "Delete"
    resource["tags"] = (resource.get("tags", {}) if body["operation"] == "Merge" else {}) | tags
    return Response(200, {"id": request.path, "name": "default", "properties": {"tags": resource["tags"]}})


def delete(azure: "Azure", request: Request, resource_id: str, type_name: str) -> Response:
    store = azure.store
    while store.is_busy(resource_id):
        pass
    store.need(group_of(resource_id))
    if not (resource := store.find(resource_id)):
        return Response(204)
    if type_name in network.IN_USE and (users := store.users_of(resource_id)):
        raise refused(400, network.IN_USE[type_name], f"{users[0]['id']} uses it.")
    if type_name == DISK and "managedBy" in resource:
        raise refused(409, "OperationNotAllowed", f"Disk {resource['name']} is attached to VM {resource['managedBy']}.")
    if resource_id.lower() in azure.compute.reserved:
        azure.compute.reserved.remove(resource_id.lower())
        raise refused(400, "NicReservedForAnotherVm", "It is reserved for another machine for 180 seconds.")
    if type_name in (IDENTITY, ROLE):
        store.drop(resource_id)
        return Response(200, resource if type_name == ROLE else b"")
    work = store.begin(resource, "Deleting", lambda: destroy(azure, resource))
    if type_name == GROUP:
        version = request.query["api-version"]
        return Response(
            202, headers={"Location": f"{azure.endpoint}{SCOPE}/operationresults/{work}?api-version={version}"}
        )
    return Response(202, headers=_operation(azure, request, type_name, work))


def destroy(azure: "Azure", resource: Resource) -> None:
    """A group takes all that is in it along."""
    for each in [*azure.store.below(resource["id"]), resource]:
        if each["type"] == VM:
            azure.compute.destroy(each)
        azure.store.drop(each["id"])


def _operation(azure: "Azure", request: Request, type_name: str, work: str) -> dict[str, str]:
    collection = "DiskOperations" if type_name == DISK else "operations"
    path = f"{SCOPE}/providers/{type_name.split('/')[0]}/locations/{REGION}/{collection}/{work}"
    url = f"{azure.endpoint}{path}?api-version={request.query['api-version']}"
    return {"Azure-AsyncOperation": url, "Retry-After": "0"}


def _check_idle(azure: "Azure", resource_id: str) -> None:
    if azure.store.is_busy(resource_id):
        raise refused(409, "AnotherOperationInProgress", f"Something else is being done to {resource_id}.")


def _check_tags(tags: dict[str, str]) -> None:
    if len(tags) > 50 or any(re.search(r"[<>%&\\?/]", key) or len(value) > 256 for key, value in tags.items()):
        raise refused(400, "InvalidTag", "A tag is too long, or has a character that it cannot have.")


def _check_references(azure: "Azure", resource_id: str, type_name: str, body: Resource) -> None:
    for target in references(body):
        if target.lower().startswith(f"{resource_id.lower()}/"):
            _, collection, name = target.rsplit("/", 2)
            exists = any(child["name"] == name for child in body["properties"].get(collection, []))
        elif exists := azure.store.find(target):
            whole = azure.store.need("/".join(target.split("/")[:9]))
            join = "joinNetworkSecurityRule/action" if type_name == NSG else JOINS[whole["type"]]
            azure.access.authorise(f"{whole['type']}/{join}", "LinkedAuthorizationFailed")
            if azure.store.is_busy(whole["id"]):
                raise refused(429, "RetryableError", f"{whole['id']} is not provisioned yet.")
            exists = whole["location"] == body["location"]
        if not exists:
            raise refused(400, "InvalidResourceReference", f"{target} is not in this region.")


def _prepare_role(azure: "Azure", role_id: str, properties: Resource) -> None:
    scope, _, name = role_id.rpartition(f"/providers/{ROLE}/")
    properties["scope"] = azure.store.need(scope)["id"]
    if not re.fullmatch(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", name):
        raise refused(400, "InvalidRoleAssignmentId", "The name must be a GUID.")
    definitions, _, role = properties["roleDefinitionId"].rpartition("/")
    if not definitions.endswith("/providers/Microsoft.Authorization/roleDefinitions") or role not in BUILT_IN_ROLES:
        raise refused(400, "RoleDefinitionDoesNotExist", f"There is no role {role}.")
    principals = [identity["properties"]["principalId"] for identity in azure.store.of_type(IDENTITY)]
    if properties["principalId"] not in principals or properties.get("principalType") != "ServicePrincipal":
        raise refused(400, "PrincipalNotFound", "The directory does not know the principal.")
    for other in azure.store.of_type(ROLE):
        is_same = all(
            other["properties"][key] == properties[key] for key in ("scope", "principalId", "roleDefinitionId")
        )
        if is_same and other["name"] != name:
            raise refused(409, "RoleAssignmentExists", "The role assignment already exists.")
