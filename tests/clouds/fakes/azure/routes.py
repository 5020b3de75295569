"""Resource Manager's URLs, each with its version, its parameters and the action that it takes."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import quote, urlencode

from clouds.fake import Request, Response
from clouds.fakes.azure import changes, offer
from clouds.fakes.azure.store import (
    ADDRESS,
    ASG,
    BALANCER,
    DISK,
    GROUP,
    IDENTITY,
    NIC,
    NSG,
    POOL,
    ROLE,
    SCOPE,
    TAGS,
    VM,
    VNET,
    Resource,
    refused,
)

if TYPE_CHECKING:
    from clouds.fakes.azure import Azure

RESOURCES, SUBSCRIPTIONS, COMPUTE, NETWORK = "2025-04-01", "2022-12-01", "2025-04-01", "2025-05-01"
VERSIONS = dict.fromkeys([VNET, ASG, NSG, ADDRESS, NIC, BALANCER], NETWORK)
VERSIONS |= {VM: COMPUTE, DISK: "2025-01-02", IDENTITY: "2024-11-30", ROLE: "2022-04-01", GROUP: RESOURCES}
NAME = "[^/]+"
IN_GROUP = f"{SCOPE}/resourceGroups/{NAME}"
PAGE = 2


@dataclass(frozen=True)
class Route:
    method: str
    # Its groups are the arguments of `serve`.
    pattern: str
    version: str
    # Empty where any signed-in client may call it.
    action: str
    serve: Callable[..., Response]
    parameters: tuple[str, ...] = ()
    # The type whose schema its body follows.
    body: str | None = None


def page(azure: "Azure", request: Request, items: list[Resource], size: int = PAGE) -> Response:
    start = int(request.query.get("$skiptoken", 0))
    query = urlencode({**request.query, "$skiptoken": start + size}, quote_via=quote, safe="$")
    more = {"nextLink": f"{azure.endpoint}{request.path}?{query}"} if start + size < len(items) else {}
    return Response(200, {"value": items[start : start + size], **more})


def routes(azure: "Azure") -> Iterator[Route]:
    yield from _of_subscription(azure)
    yield from _of_compute(azure)
    for type_name in VERSIONS:
        yield from _of_type(azure, type_name)
    tags, pool = (
        f"({IN_GROUP}/.+)/providers/{TAGS}/default",
        f"({IN_GROUP}/providers/{BALANCER}/{NAME}/backendAddressPools/{NAME})",
    )
    yield Route("PATCH", tags, RESOURCES, f"{TAGS}/write", lambda *each: changes.patch_tags(azure, *each), body=TAGS)
    yield Route("PUT", pool, NETWORK, f"{POOL}/write", lambda *each: changes.put_pool(azure, *each), body=POOL)
    for namespace, collection, version in [
        ("Microsoft.Network", "operations", NETWORK),
        ("Microsoft.Compute", "operations", COMPUTE),
        ("Microsoft.Compute", "DiskOperations", VERSIONS[DISK]),
    ]:
        path = f"{SCOPE}/providers/{namespace}/locations/{NAME}/{collection}/({NAME})"
        yield Route(
            "GET", path, version, f"{namespace}/locations/{collection}/read", lambda _, key: _status(azure, key)
        )


def _status(azure: "Azure", key: str) -> Response:
    if not (work := azure.store.work[key]).look():
        return Response(200, {"status": "InProgress"}, {"Retry-After": "0"})
    return Response(200, {"status": "Failed", "error": work.failure} if work.failure else {"status": "Succeeded"})


def _of_type(azure: "Azure", type_name: str) -> Iterator[Route]:
    def read(_: Request, resource_id: str) -> Response:
        azure.store.is_busy(resource_id)
        return Response(200, azure.store.need(resource_id))

    def list_(request: Request, scope: str) -> Response:
        if scope != SCOPE:
            azure.store.need(scope)
        listed = azure.store.of_type(type_name, scope)
        if request.query.get("statusOnly") == "true" and scope == SCOPE:
            listed = [azure.compute.status(machine) for machine in listed]
        return page(azure, request, listed)

    version, action = VERSIONS[type_name], type_name.replace(GROUP, "Microsoft.Resources/subscriptions/resourceGroups")
    scope = f"{IN_GROUP}(?:/.+)?" if type_name == ROLE else IN_GROUP
    one = f"({IN_GROUP})" if type_name == GROUP else f"({scope}/providers/{type_name}/{NAME})"
    yield Route("GET", one, version, f"{action}/read", read)
    yield Route(
        "PUT", one, version, f"{action}/write", lambda *each: changes.put(azure, *each, type_name), body=type_name
    )
    yield Route("DELETE", one, version, f"{action}/delete", lambda *each: changes.delete(azure, *each, type_name))
    if type_name != GROUP:
        parameters = ("statusOnly",) if type_name == VM else ()
        yield Route("GET", f"({SCOPE}|{IN_GROUP})/providers/{type_name}", version, f"{action}/read", list_, parameters)


def _of_subscription(azure: "Azure") -> Iterator[Route]:
    store = azure.store

    def contents(request: Request, scope: str) -> Response:
        if scope != SCOPE:
            store.need(scope)
        ghosts = [ghost for key, ghost in store.ghosts.items() if key.startswith(f"{scope.lower()}/")]
        listed = [each for each in store.below(scope) + ghosts if each["type"] not in (GROUP, ROLE)]
        # This list is a cache, which has not heard of the disk driver's volumes yet.
        listed = [each for each in listed if "k8s-azure-created-by" not in each.get("tags", {})]
        listed = [
            {key: each[key] for key in ("id", "name", "type", "location", "tags") if key in each} for each in listed
        ]
        return page(azure, request, _with_tag(request, listed), 4 * PAGE)

    def result(request: Request, key: str) -> Response:
        if store.work[key].look():
            return Response(200)
        return Response(202, headers={"Location": azure.endpoint + request.target, "Retry-After": "0"})

    def provider(_: Request, namespace: str) -> Response:
        state = "NotRegistered" if namespace in azure.unregistered else "Registered"
        return Response(200, {"namespace": namespace, "registrationState": state, "resourceTypes": []})

    def permissions(request: Request) -> Response:
        return page(azure, request, [{"actions": azure.access.actions, "notActions": []}])

    def groups(request: Request) -> Response:
        return page(azure, request, _with_tag(request, store.of_type(GROUP)))

    own, odata = "Microsoft.Resources/subscriptions", ("$filter",)
    yield Route("GET", "/subscriptions", SUBSCRIPTIONS, "", lambda request: page(azure, request, azure.subscriptions))
    yield Route("GET", SCOPE, SUBSCRIPTIONS, f"{own}/read", lambda _: Response(200, azure.subscriptions[0]))
    yield Route(
        "GET",
        f"{SCOPE}/locations",
        SUBSCRIPTIONS,
        f"{own}/locations/read",
        lambda _: Response(200, {"value": offer.LOCATIONS}),
    )
    yield Route("GET", f"{SCOPE}/providers/({NAME})", RESOURCES, f"{own}/providers/read", provider)
    yield Route("GET", f"{SCOPE}/providers/Microsoft.Authorization/permissions", VERSIONS[ROLE], "", permissions)
    yield Route("GET", f"{SCOPE}/resourcegroups", RESOURCES, f"{own}/resourceGroups/read", groups, odata)
    yield Route("GET", f"({SCOPE})/resources", RESOURCES, f"{own}/resources/read", contents, odata)
    yield Route("GET", f"({IN_GROUP})/resources", RESOURCES, f"{own}/resourceGroups/resources/read", contents, odata)
    yield Route("GET", f"{SCOPE}/operationresults/({NAME})", RESOURCES, f"{own}/operationresults/read", result)


def _with_tag(request: Request, listed: list[Resource]) -> list[Resource]:
    """A filter on a tag's value keeps the tags out of the answer."""
    if "$filter" not in request.query:
        return listed
    if not (match := re.fullmatch(r"tagName eq '([^']*)'(?: and tagValue eq '([^']*)')?", request.query["$filter"])):
        raise refused(400, "InvalidFilterInQueryString", "The filter is invalid.")
    name, value = match.groups()
    listed = [each for each in listed if name in each.get("tags", {}) and value in (None, each["tags"][name])]
    return [{key: each[key] for key in each if key != "tags" or value is None} for each in listed]


def _of_compute(azure: "Azure") -> Iterator[Route]:
    def skus(request: Request) -> Response:
        return page(azure, request, offer.skus(request.query.get("$filter")), 3 * PAGE)

    def view(_: Request, machine_id: str) -> Response:
        return Response(200, azure.compute.view(azure.store.need(machine_id)))

    compute, action = f"{SCOPE}/providers/Microsoft.Compute", "locations/publishers/artifacttypes/offers/skus/versions"
    versions = (
        f"{compute}/locations/({NAME})/publishers/({NAME})/artifacttypes/vmimage/offers/({NAME})/skus/({NAME})/versions"
    )
    for path, serve in [(versions, offer.versions), (f"{versions}/({NAME})", offer.image)]:
        yield Route(
            "GET",
            path,
            COMPUTE,
            f"Microsoft.Compute/{action}/read",
            lambda request, *key, serve=serve: Response(200, serve(request.path, *key)),
        )
    yield Route("GET", f"{compute}/skus", "2021-07-01", "Microsoft.Compute/skus/read", skus, ("$filter",))
    yield Route("GET", f"({IN_GROUP}/providers/{VM}/{NAME})/instanceView", COMPUTE, f"{VM}/instanceView/read", view)
