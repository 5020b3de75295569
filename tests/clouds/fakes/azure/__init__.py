"""Azure: Entra's token endpoint, Resource Manager for one subscription, and the Retail Prices API."""

import copy
import json
import re
from collections import Counter
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlencode

from clouds.fake import Fake, Request, Response
from clouds.fakes.azure import changes, network, offer, others, schemas
from clouds.fakes.azure.access import SECRET, Access
from clouds.fakes.azure.compute import Compute
from clouds.fakes.azure.routes import Route, routes
from clouds.fakes.azure.store import BALANCER, CLIENT, REGION, SCOPE, SUBSCRIPTION, TENANT, VM, Resource, Store, refused
from clouds.machines import Machines

PRICES_A_PAGE = 4


class Azure(Fake):
    provider, region, size, other_size = "azure", REGION, offer.SIZE, offer.OTHER_SIZE
    monthly = offer.HOURLY * 730

    def __init__(self, machines: Machines, folder: Path) -> None:
        super().__init__(machines, folder)
        self.schemas, self.store, self.access = schemas.load(), Store(), Access()
        self.compute = Compute(self, self.store)
        # Those that the service principal can see. Only the first can be used.
        self.subscriptions = [{"id": SCOPE, "subscriptionId": SUBSCRIPTION, "displayName": "Lab", "state": "Enabled"}]
        self.unregistered: set[str] = set()
        # How often a path is refused after something is made there or above it, as by a front end that lags.
        self.lag, self._made, self._refused = 0, set[str](), Counter[tuple[str, str]]()
        self._routes = [(route, re.compile(route.pattern, re.IGNORECASE)) for route in routes(self)]

    def handle(self, request: Request) -> Response:
        path = unquote(request.path)
        if request.method == "POST" and (token := re.fullmatch(r"/([^/]+)/oauth2/v2\.0/token", path)):
            return self.access.grant(request, token[1])
        if (request.method, path) == ("GET", "/api/retail/prices"):
            return self._prices(request)
        self.access.authenticate(request)
        if path.startswith("/subscriptions/") and not path.startswith(SCOPE):
            raise refused(404, "SubscriptionNotFound", "There is no such subscription.")
        if self.lag:
            self._lag_behind(request, path)
        for route, pattern in self._routes:
            if route.method == request.method and (match := pattern.fullmatch(path)):
                return self._serve(route, request, match.groups())
        raise AssertionError("Azure has no such call")

    def _lag_behind(self, request: Request, path: str) -> None:
        call = (request.method, path)
        is_new = path in self._made or (request.method != "GET" and any(map(path.startswith, self._made)))
        if is_new and self._refused[call] < self.lag:
            self._refused[call] += 1
            raise refused(404, "ResourceNotFound", "The resource was not found.")
        if self.creates(request):
            self._made.add(path)

    def _serve(self, route: Route, request: Request, arguments: tuple[str, ...]) -> Response:
        assert request.query.get("api-version") == route.version
        assert set(request.query) <= {"api-version", "$skiptoken", *route.parameters}
        if route.body:
            assert request.headers["Content-Type"] == "application/json"
            assert not (faults := self.schemas.of_request(route.body, route.version, request.json())), faults
        else:
            assert not request.body
        if route.action:
            self.access.authorise(route.action)
        if (namespace := route.action.split("/")[0]) in self.unregistered and request.method == "PUT":
            raise refused(409, "MissingSubscriptionRegistration", f"The subscription does not use {namespace}.")
        response = copy.deepcopy(route.serve(request, *arguments))
        for each in response.body.get("value", [response.body]) if isinstance(response.body, dict) else ():
            if "type" in each and "properties" in each:
                assert not (faults := self.schemas.of_answer(route.version, each)), faults
        return response

    def _prices(self, request: Request) -> Response:
        assert "Authorization" not in request.headers, "the price list was sent a token"
        assert set(request.query) <= {"$filter", "$skip", "currencyCode", "api-version"}
        meters, start = offer.meters(request.query.get("$filter", "")), int(request.query.get("$skip", 0))
        end = start + PRICES_A_PAGE
        items, query = meters[start:end], {**request.query, "$skip": end}
        link = f"{self.endpoint}{request.path}?{urlencode(query, quote_via=quote, safe='$')}"
        body = {"BillingCurrency": "USD", "Items": items, "Count": len(items)}
        return Response(200, body | {"NextPageLink": link if end < len(meters) else None})

    def creates(self, request: Request) -> bool:
        return request.method == "PUT" and not self.store.find(unquote(request.path))

    def throttled(self, request: Request) -> Response:
        error: Any = {"code": "SubscriptionRequestsThrottled", "message": "There were too many requests."}
        return Response(
            429, {"error": "temporarily_unavailable" if request.method == "POST" else error}, {"Retry-After": "0"}
        )

    def credentials(self, *, valid: bool = True) -> Path:
        path = self.folder / "azure.json"
        account = {
            "appId": CLIENT,
            "displayName": "slipway",
            "password": SECRET if valid else "wrong",
            "tenant": TENANT,
        }
        path.write_text(json.dumps(account, indent=2))
        return path

    def secrets(self) -> list[str]:
        return [SECRET, *self.access.tokens]

    def expire_tokens(self) -> None:
        self.access.expired = len(self.access.tokens)

    def resources(self) -> dict[str, Any]:
        with self.lock:
            items = copy.deepcopy(self.store.items)
        return {f"{each['type'].rsplit('/', 1)[1]}/{key}": each for key, each in items.items()}

    def add_strangers(self) -> str:
        with self.lock:
            return others.add_strangers(self.store)

    def act_as_controller(self, cluster_id: str) -> None:
        with self.lock:
            others.act_as_controller(self.store, cluster_id)

    def machine(self, name: str) -> Resource:
        [machine] = [each for each in self.store.marked(VM) if each["name"] == name]
        return machine

    def instances(self) -> dict[str, str]:
        with self.lock:
            return {each["name"]: each["properties"]["hardwareProfile"]["vmSize"] for each in self.store.marked(VM)}

    def admitted(self, name: str, port: int) -> set[str]:
        with self.lock:
            return network.admitted(self.store, self.compute.interface(self.machine(name)), port)

    def balanced(self) -> set[str]:
        """A member that is no machine's shows as its address."""
        with self.lock:
            names = {self.compute.addresses.get(each["id"].lower()): each["name"] for each in self.store.marked(VM)}
            pools = [network.balanced_addresses(self.store, each, 6443) for each in self.store.marked(BALANCER)]
            return {names.get(address, address) for pool in pools for address in pool}

    def terminate(self, name: str) -> None:
        with self.lock:
            changes.destroy(self, self.machine(name))


FAKE = Azure
