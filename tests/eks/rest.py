"""EKS's requests, which name their action by method and path, by botocore's model."""

import functools
import json
import re
from typing import Any
from urllib.parse import unquote

from botocore.model import OperationModel
from botocore.serialize import create_serializer

from clouds.fake import Request
from clouds.fakes.aws import wire


@functools.cache
def _routes() -> list[tuple[re.Pattern[str], OperationModel]]:
    operations = map(wire.model("eks").operation_model, wire.model("eks").operation_names)
    return [(re.compile(re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", each.http["requestUri"])), each) for each in operations]


def is_for_eks(request: Request) -> bool:
    return "/eks/aws4_request" in request.headers.get("Authorization", "")


def _typed(text: str, type_name: str) -> Any:
    return [text] if type_name == "list" else wire.SCALARS.get(type_name, str)(text)


def read(request: Request) -> wire.Call:
    """The request must be what botocore would send for the parameters that it holds."""
    routes = ((path.fullmatch(request.path), each) for path, each in _routes() if each.http["method"] == request.method)
    [(matched, operation)] = [route for route in routes if route[0]]
    places = {"uri": {name: unquote(text) for name, text in matched.groupdict().items()}, "querystring": request.query}
    params = request.json() or {}
    for key, member in operation.input_shape.members.items():
        given = places.get(member.serialization.get("location"), {})
        if (name := member.serialization.get("name")) in given:
            params[key] = _typed(given[name], member.type_name)
    expected = create_serializer("rest-json").serialize_to_request(params, operation)
    assert request.path == expected["url_path"]
    assert request.query.keys() == expected["query_string"].keys()
    assert request.json() == (json.loads(expected["body"]) if expected["body"] else None)
    assert request.headers.get("Content-Type") == expected["headers"].get("Content-Type")
    problems = list(wire._beyond_limits(operation.input_shape, params, operation.name))
    assert not problems, problems
    return wire.Call(operation, params, request)
