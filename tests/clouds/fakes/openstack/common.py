"""What the fake's services share: their specs, routing, and paging by marker."""

import functools
import json
import re
import uuid
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn
from urllib.parse import urlencode

import pytest
from jsonschema import Draft202012Validator, FormatChecker

from clouds.fake import RefusedError, Request, Response
from clouds.openstack_specs import SPECS

if TYPE_CHECKING:
    from clouds.fakes.openstack import OpenStack

Json = dict[str, Any]
PROJECT, OTHER_PROJECT, USER = "1" * 31 + "a", "2" * 31 + "b", "3" * 31 + "c"
REGION = "RegionOne"
THEN = "2026-01-01T00:00:00Z"
PAGE = 2
FORMATS = FormatChecker(["uuid", "ipv4", "ipv6"])


@functools.cache
def specs() -> Json:
    if not SPECS.exists():
        pytest.skip(f"{SPECS} is not there: run tests/clouds/openstack_specs.py")
    return json.loads(SPECS.read_text())


def new_id() -> str:
    return str(uuid.uuid4())


def visible(item: Json) -> Json:
    """Keys that begin with an underscore are the fake's own."""
    return {key: value for key, value in item.items() if not key.startswith("_")}


class Service:
    name: ClassVar[str]
    # "METHOD /path", with a star for each id, and the method that answers it.
    routes: ClassVar[dict[str, str]]

    def __init__(self, cloud: "OpenStack") -> None:
        self.cloud, self.spec = cloud, specs()[self.name]

    def error(self, status: int, message: str, code: str) -> Json:
        return {code: {"code": status, "message": message}}

    def refuse(self, status: int, message: str, code: str = "badRequest") -> NoReturn:
        raise RefusedError(Response(status, self.error(status, message, code)))

    def invalid(self, fault: str) -> NoReturn:
        self.cloud.violations.append(f"{self.name}: {fault}")
        self.refuse(400, fault)

    def expect(self, holds: object, fault: str) -> None:
        if not holds:
            self.invalid(fault)

    def checked(self, value: Any, schema: Json) -> Any:
        for error in Draft202012Validator(schema, format_checker=FORMATS).iter_errors(value):
            self.invalid(f"{error.json_path}: {error.message[:400]}")
        return value

    def only_parameters(self, request: Request, known: Iterable[str]) -> None:
        unknown = request.query.keys() - set(known)
        self.expect(not unknown, f"{request.path} takes no {unknown}")

    def serve(self, request: Request, path: str) -> Response:
        self.expect(not request.body or request.headers["Content-Type"] == "application/json", "no content type")
        for route, name in self.routes.items():
            if match := re.fullmatch(re.escape(route).replace(r"\*", "([^/]+)"), f"{request.method} {path}"):
                answer: Callable[..., Response] = getattr(self, name)
                return answer(request, *match.groups())
        return self.invalid(f"there is no {request.method} {path}")

    def page(self, request: Request, key: str, items: Iterable[Json]) -> Json:
        """As the real ones do, it links to a next page after every full one, at a host that only it believes in."""
        rest = [
            item for item in sorted(items, key=lambda item: item["id"]) if item["id"] > request.query.get("marker", "")
        ]
        page = [*map(visible, rest[:PAGE])]
        if len(page) < PAGE:
            return {key: page}
        query = urlencode({**request.query, "marker": page[-1]["id"]})
        return {key: page, f"{key}_links": [{"rel": "next", "href": f"http://backend.invalid{request.path}?{query}"}]}
