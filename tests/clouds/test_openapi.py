"""The fakes are worth only as much as this check of them."""

import json
from email.message import Message
from typing import Any

import pytest

from clouds.fake import Request, Response
from clouds.openapi import Spec

THING = {
    "allOf": [
        {"required": ["id", "name"], "properties": {"id": {"type": "integer", "readOnly": True}, "name": {}}},
        {
            "properties": {
                "labels": {"type": "object", "additionalProperties": {"type": "string"}},
                "disks": {"type": "array", "items": {"properties": {"size": {"type": "integer"}}}},
                "kind": {"nullable": True, "allOf": [{"type": "string", "enum": ["big"]}]},
            }
        },
    ]
}
BODY = {"schema": {"$ref": "#/definitions/thing"}}
CONTENT = {"content": {"application/json": BODY}}
PAGE, PAGE_SCHEMA = {"name": "page", "in": "query"}, {"type": "integer", "minimum": 1}
OPENAPI = {
    "parameters": [{**PAGE, "schema": PAGE_SCHEMA}],
    "requestBody": {"required": True, **CONTENT},
    "responses": {"201": CONTENT},
}
SWAGGER = {
    "parameters": [{**PAGE, **PAGE_SCHEMA}, {"name": "thing", "in": "body", "required": True, **BODY}],
    "responses": {"201": BODY},
}


@pytest.fixture(params=[(OPENAPI, {"servers": [{"url": "https://a.example/v1"}]}), (SWAGGER, {"basePath": "/v1"})])
def spec(request: pytest.FixtureRequest) -> Spec:
    operation, base = request.param
    return Spec({**base, "definitions": {"thing": THING}, "paths": {"/{shelf}/things": {"post": operation}}})


def post(target: str, body: Any) -> Request:
    headers = Message()
    headers["Content-Type"] = "application/json"
    return Request("POST", target, headers, json.dumps(body).encode() if body else b"")


def test_what_the_spec_allows_passes(spec: Spec) -> None:
    thing = {"name": "a", "kind": None, "labels": {"any": "thing"}, "disks": [{"size": 1}]}
    request = post("/v1/top%20left/things?page=2", thing)
    assert spec.operation(request).arguments == {"shelf": "top left"}
    assert spec.request_violations(request) == []
    assert spec.response_violations(request, Response(201, {"id": 1, **thing})) == []


@pytest.mark.parametrize(
    ("target", "body", "fault"),
    [
        ("/top/things", {"name": "a"}, "no such operation"),
        ("/v1/top/things?pgae=1", {"name": "a"}, "unknown query parameter pgae"),
        ("/v1/top/things?page=0", {"name": "a"}, "minimum"),
        ("/v1/top/things", None, "body is missing"),
        ("/v1/top/things", {"kind": "big"}, "'name' is a required"),
        ("/v1/top/things", {"name": "a", "id": 1}, "id is readOnly"),
        ("/v1/top/things", {"name": "a", "labels": None}, "not of type 'object'"),
        ("/v1/top/things", {"name": "a", "disks": [{"szie": 1}]}, "$.disks[0]: unknown field szie"),
    ],
)
def test_a_wrong_request_is_named(spec: Spec, target: str, body: Any, fault: str) -> None:
    [violation] = spec.request_violations(post(target, body))
    assert fault in violation


@pytest.mark.parametrize(
    ("response", "fault"),
    [
        (Response(200, {"id": 1, "name": "a"}), "no such status"),
        (Response(201, {"name": "a"}), "'id' is a required"),
        (Response(201, {"id": 1, "name": "a", "more": 1}), "unknown field more"),
    ],
)
def test_a_wrong_answer_is_named(spec: Spec, response: Response, fault: str) -> None:
    [violation] = spec.response_violations(post("/v1/top/things", {"name": "a"}), response)
    assert fault in violation
