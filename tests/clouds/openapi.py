"""Holds requests and answers against a vendor's OpenAPI 3.0 or Swagger 2 document, and allows nothing that it omits."""

import functools
import json
import lzma
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

import pytest
from jsonschema import Draft4Validator, ValidationError, validators
from jsonschema.exceptions import best_match

from clouds.fake import Request, Response
from support.lab import ROOT

SPECS = ROOT.parent / "shared/specs"
Schema = dict[str, Any]


@functools.cache
def document(name: str) -> Any:
    """A JSON file below `SPECS`, compressed or not. The test is skipped without it."""
    path = SPECS / name
    if not path.exists():
        pytest.skip(f"{path} is not there")
    return json.loads(lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes())


@functools.cache
def load(name: str) -> "Spec":
    """Call it from a fake's `__init__` or `start`: a server's thread cannot skip a test."""
    return Spec(document(name))


@dataclass(frozen=True)
class Operation:
    method: str
    # As the spec has it, without the server's own path: "/servers/{id}".
    template: str
    # The path's values, by name and in order.
    arguments: dict[str, str]
    definition: Schema
    parameters: list[Schema]


class Spec:
    def __init__(self, whole: Schema) -> None:
        self.whole = whole
        server = whole["servers"][0]["url"] if whole.get("servers") else whole.get("basePath", "")
        self.base = urlsplit(server).path.rstrip("/")
        # A fixed segment wins over a placeholder.
        templates = sorted(whole["paths"], key=lambda path: ["{" in segment for segment in path.split("/")])
        self._paths = [(path, re.compile(re.sub(r"\\{.*?\\}", "([^/]+)", re.escape(path)))) for path in templates]
        self._validators = {absent: self._validator(absent) for absent in ("readOnly", "writeOnly")}

    def operation(self, request: Request) -> Operation | None:
        method = request.method.lower()
        for template, pattern in self._paths if request.path.startswith(self.base) else []:
            item = self.whole["paths"][template]
            if method in item and (match := pattern.fullmatch(request.path.removeprefix(self.base))):
                arguments = dict(zip(re.findall(r"{(.*?)}", template), map(unquote, match.groups()), strict=True))
                parameters = [*item.get("parameters", []), *item[method].get("parameters", [])]
                return Operation(request.method, template, arguments, item[method], [*map(self.resolve, parameters)])
        return None

    def request_violations(self, request: Request) -> list[str]:
        operation = self.operation(request)
        if operation is None:
            return _about(request, ["there is no such operation"])
        return _about(request, [*self._parameter_faults(request, operation), *self._body_faults(request, operation)])

    def response_violations(self, request: Request, response: Response) -> list[str]:
        """None if the operation is unknown, which is the request's fault."""
        operation = self.operation(request)
        faults = self._response_faults(response, operation) if operation else []
        return _about(request, [f"answer {response.status}: {fault}" for fault in faults])

    def violations(self, value: Any, schema: Schema, *, sent: bool = True) -> list[str]:
        """`sent` is for a request's value, which has nothing read-only. An answer has nothing write-only."""
        absent = "readOnly" if sent else "writeOnly"
        errors = [best_match([error]) for error in self._validators[absent](schema).iter_errors(value)]
        wrong = [f"{error.json_path}: {error.message[:300]}" for error in errors]
        return [*wrong, *self._unknown_fields(value, [schema], "$", absent)]

    def resolve(self, schema: Schema) -> Schema:
        while "$ref" in schema:
            steps = [unquote(step).replace("~1", "/").replace("~0", "~") for step in schema["$ref"].split("/")[1:]]
            schema = functools.reduce(dict.__getitem__, steps, self.whole)
        return schema

    def _parameter_faults(self, request: Request, operation: Operation) -> Iterator[str]:
        query = parse_qs(urlsplit(request.target).query, keep_blank_values=True)
        known = {each["name"] for each in operation.parameters if each["in"] == "query"}
        yield from (f"unknown query parameter {name}" for name in sorted(query.keys() - known))
        path = {name: [value] for name, value in operation.arguments.items()}
        look_up = {"query": query.get, "path": path.get, "header": request.headers.get_all}
        for parameter in (each for each in operation.parameters if each["in"] in look_up):
            name, texts = parameter["name"], look_up[parameter["in"]](parameter["name"])
            # Swagger 2 has the schema's keywords in the parameter itself.
            schema = self.resolve(parameter.get("schema") or {**parameter, "required": []})
            if not texts:
                yield from [f"parameter {name} is missing"] if parameter.get("required") else []
                continue
            if schema.get("type") == "array":
                repeated = parameter.get(
                    "explode", "schema" in parameter or parameter.get("collectionFormat") == "multi"
                )
                items = texts if repeated else ",".join(texts).split(",")
                value = [self._typed(item, schema.get("items", {})) for item in items]
            else:
                yield from [f"parameter {name} is repeated"] if len(texts) > 1 else []
                value = self._typed(texts[0], schema)
            yield from (f"parameter {name}: {fault}" for fault in self.violations(value, schema))

    def _typed(self, text: str, schema: Schema) -> Any:
        """The number or truth value that a parameter's text spells, if its schema wants that."""
        if not re.fullmatch(r"true|false|-?(0|[1-9]\d*)(\.\d+)?", text) or not self.violations(text, schema):
            return text
        return json.loads(text)

    def _body_faults(self, request: Request, operation: Operation) -> list[str]:
        in_swagger = next((each for each in operation.parameters if each["in"] == "body"), {})
        described = self.resolve(operation.definition.get("requestBody", in_swagger))
        if not request.body:
            return ["the body is missing"] if described.get("required") else []
        schema = _json_schema(described)
        if schema is None:
            return ["the operation takes no JSON body"]
        if request.headers.get_content_type() != "application/json":
            return [f"the body is declared as {request.headers.get_content_type()}"]
        return self.violations(request.json(), schema)

    def _response_faults(self, response: Response, operation: Operation) -> list[str]:
        answers = {status.lower(): answer for status, answer in operation.definition["responses"].items()}
        # Vendors mean `default` for errors.
        keys = [str(response.status), f"{response.status // 100}xx", *(["default"] if response.status >= 400 else [])]
        described = next((self.resolve(answers[key]) for key in keys if key in answers), None)
        if described is None:
            return ["the operation has no such status"]
        schema = _json_schema(described)
        if isinstance(response.body, bytes):
            return ["the body is missing"] if schema and not response.body and response.status != 204 else []
        if schema is None:
            return ["it has no JSON body"]
        return self.violations(json.loads(json.dumps(response.body)), schema, sent=False)

    def _unknown_fields(self, value: Any, schemas: list[Schema], where: str, absent: str) -> Iterator[str]:
        """Specs leave objects open, so a misspelt field would pass. Only one that names no fields stays open here."""
        if not isinstance(value, dict | list):
            return
        parts = [part for schema in schemas for part in self._parts(value, schema, absent)]
        if isinstance(value, list):
            items = [part["items"] for part in parts if "items" in part]
            for index, item in enumerate(value):
                yield from self._unknown_fields(item, items, f"{where}[{index}]", absent)
            return
        others = [
            part["additionalProperties"] for part in parts if part.get("additionalProperties", False) is not False
        ]
        for name, item in value.items():
            own = [part["properties"][name] for part in parts if name in part.get("properties", {})]
            if not own and not others and any(part.get("properties") for part in parts):
                yield f"{where}: unknown field {name}"
            elif own and all(self._is_marked(each, absent) for each in own):
                yield f"{where}: the field {name} is {absent}"
            else:
                inner = own or [each for each in others if each is not True]
                yield from self._unknown_fields(item, inner, f"{where}.{name}", absent)

    def _parts(self, value: Any, schema: Schema, absent: str) -> Iterator[Schema]:
        """The schema, all that it is made of, and those of its alternatives that fit."""
        yield (schema := self.resolve(schema))
        choices = [*schema.get("anyOf", []), *schema.get("oneOf", [])]
        fitting = [each for each in choices if self._validators[absent](each).is_valid(value)]
        for each in [*schema.get("allOf", []), *(fitting or choices)]:
            yield from self._parts(value, each, absent)

    def _is_marked(self, schema: Schema, mark: str) -> bool:
        inner = self.resolve(schema)
        return bool(schema.get(mark) or inner.get(mark)) or any(
            self._is_marked(s, mark) for s in inner.get("allOf", [])
        )

    def _validator(self, absent: str) -> Any:
        usual = Draft4Validator.VALIDATORS

        def reference(validator: Any, _: str, value: Any, schema: Schema) -> Iterator[ValidationError]:
            return validator.descend(value, self.resolve(schema))

        def required(validator: Any, names: list[str], value: Any, schema: Schema) -> Iterator[ValidationError]:
            needed = [name for name in names if not self._is_marked(schema.get("properties", {}).get(name, {}), absent)]
            return usual["required"](validator, needed, value, schema)

        # Without their discriminators, the alternatives of a `oneOf` overlap.
        checks = {**usual, "$ref": reference, "required": required, "oneOf": usual["anyOf"]}
        return validators.extend(Draft4Validator, {keyword: _or_null(check) for keyword, check in checks.items()})


def _or_null(check: Callable[..., Any]) -> Callable[..., Any]:
    def checked(validator: Any, wanted: Any, value: Any, schema: Schema) -> Any:
        is_allowed = value is None and (schema.get("nullable") or schema.get("x-nullable"))
        return () if is_allowed else check(validator, wanted, value, schema)

    return checked


def _json_schema(described: Schema) -> Schema | None:
    content = described.get("content", {})
    return content.get("application/json", content.get("*/*", described)).get("schema")


def _about(request: Request, faults: list[str]) -> list[str]:
    return [f"{request.method} {request.target}: {fault}" for fault in faults]
