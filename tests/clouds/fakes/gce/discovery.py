"""Google's discovery documents, as the official Python client ships them: routes, parameters and schemas."""

import functools
import importlib.util
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pytest

from clouds.fake import Request

Json = dict[str, Any]
SERVICES = ("compute", "cloudbilling", "cloudresourcemanager", "iam")
TYPES = {"string": str, "integer": int, "number": (int, float), "boolean": bool, "array": list, "object": dict}


@dataclass(frozen=True)
class Method:
    document: Json
    spec: Json
    route: re.Pattern[str]

    def request_faults(self, request: Request, place: dict[str, str]) -> Iterator[str]:
        known = self.document["parameters"] | self.spec["parameters"]
        for name, value in request.query.items():
            if known.get(name, {}).get("location") != "query":
                yield f"unknown parameter {name}"
            elif known[name]["type"] == "integer" and not value.isdigit():
                yield f"{name} is no integer"
        for name, value in place.items():
            if not re.fullmatch(known.get(name, {}).get("pattern", ".+"), value):
                yield f"{name} cannot be {value!r}"
        if "request" not in self.spec:
            yield from ["it takes no body"] if request.body else []
        elif request.headers.get_content_type() != "application/json":
            yield "it takes JSON"
        else:
            yield from self.faults(request.json(), self.spec["request"], "body", sent=True)

    def faults(self, value: Any, schema: Json, at: str, *, sent: bool = False) -> Iterator[str]:
        if sent and schema.get("readOnly"):
            yield f"{at} is output only"
        schema = self.document["schemas"][schema["$ref"]] if "$ref" in schema else schema
        kind = schema["type"]
        if kind == "any":
            return
        if not isinstance(value, TYPES[kind]) or isinstance(value, bool) != (kind == "boolean"):
            yield f"{at} is no {kind}"
        elif kind == "array":
            for index, item in enumerate(value):
                yield from self.faults(item, schema["items"], f"{at}[{index}]", sent=sent)
        elif kind == "object":
            fields = schema.get("properties", {})
            for name, field in fields.items():
                if sent and name not in value and self.spec["id"] in field.get("annotations", {}).get("required", []):
                    yield f"{at}.{name} is required"
            for name, item in value.items():
                field = fields.get(name) or schema.get("additionalProperties")
                yield from self.faults(item, field, f"{at}.{name}", sent=sent) if field else [f"{at}.{name} is unknown"]
        elif kind == "string":
            pattern = r"-?\d+" if schema.get("format", "").endswith("int64") else schema.get("pattern", "(?s).*")
            if value not in schema.get("enum", [value]) or not re.fullmatch(pattern, value):
                yield f"{at} cannot be {value!r}"


def _methods(resource: Json) -> Iterator[Json]:
    yield from resource.get("methods", {}).values()
    for inner in resource.get("resources", {}).values():
        yield from _methods(inner)


@functools.cache
def methods() -> list[tuple[Json, Json]]:
    package = importlib.util.find_spec("googleapiclient")
    if not package or not package.origin:
        pytest.skip("google-api-python-client, which holds Google's discovery documents, is not installed")
    folder = Path(package.origin).parent / "discovery_cache" / "documents"
    documents = [json.loads((folder / f"{service}.v1.json").read_bytes()) for service in SERVICES]
    return [(document, spec) for document in documents for spec in _methods(document)]


@functools.cache
def served(ids: frozenset[str]) -> list[Method]:
    """Only these are routed, as behind one endpoint some of the services' other paths would clash."""

    def route(document: Json, spec: Json) -> re.Pattern[str]:
        path = "/" + document["servicePath"] + spec.get("flatPath", spec["path"])
        return re.compile(re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", path))

    return [Method(document, spec, route(document, spec)) for document, spec in methods() if spec["id"] in ids]


def find(ids: frozenset[str], request: Request) -> tuple[Method, dict[str, str]]:
    for method in served(ids):
        if method.spec["httpMethod"] == request.method and (match := method.route.fullmatch(request.path)):
            return method, {name: unquote(value) for name, value in match.groupdict().items()}
    raise LookupError("no such method")


def selection(fields: str) -> Json:
    """The `fields` parameter as a tree: `a,b(c/d,e)`."""
    root: Json = {}
    groups, at = [root], root
    for word in re.findall(r"\w+|[(),]", fields):
        if word == "(":
            groups.append(at)
        elif word == ")":
            groups.pop()
        elif word == ",":
            at = groups[-1]
        else:
            at = at.setdefault(word, {})
    return root


def selected(value: Any, tree: Json) -> Any:
    if not tree:
        return value
    if isinstance(value, list):
        return [selected(item, tree) for item in value]
    return {name: selected(value[name], inner) for name, inner in tree.items() if name in value}


def unknown_fields(method: Method, schema: Json, tree: Json) -> Iterator[str]:
    schema = schema.get("items", schema)
    fields = method.document["schemas"].get(schema.get("$ref"), schema).get("properties", {})
    for name, inner in tree.items():
        yield from unknown_fields(method, fields[name], inner) if name in fields else [f"no field {name} to select"]
