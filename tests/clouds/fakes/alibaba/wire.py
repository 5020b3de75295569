"""Alibaba's gateway: signatures, its form for errors, and holding each call against the SDKs' models."""

import functools
import hashlib
import hmac
import json
import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import jsonschema
import pytest

from ack.specs import SPECS
from clouds.fake import RefusedError, Request, Response

Json = dict[str, Any]
ALGORITHM = "ACS3-HMAC-SHA256"
AUTHORIZATION = re.compile(rf"{ALGORITHM} Credential=([^,]+),SignedHeaders=([^,]+),Signature=([0-9a-f]{{64}})")
# Fewer than any client asks for.
PAGE = 2


@dataclass(frozen=True)
class Call:
    action: str
    # The parts of its path that vary.
    names: tuple[str, ...]
    # Those of the query and of the body.
    params: Json


@functools.cache
def specs() -> Json:
    if not SPECS.exists():
        pytest.skip(f"{SPECS} is not there: run tests/ack/specs.py")
    return json.loads(SPECS.read_text())


def refused(status: int, code: str, message: str) -> RefusedError:
    """As ACK itself words it."""
    return RefusedError(Response(status, {"code": code, "message": message, "requestId": "dummy", "status": status}))


def turned_away(status: int, code: str, message: str) -> RefusedError:
    """As the gateway words it."""
    return RefusedError(Response(status, {"Code": code, "Message": message, "RequestId": "dummy"}))


def canonical(method: str, path: str, query: dict[str, str], headers: dict[str, str], body: bytes) -> str:
    pairs = "&".join(f"{quote(key, safe='')}={quote(query[key], safe='')}" for key in sorted(query))
    lines = "".join(f"{name}:{headers[name].strip()}\n" for name in sorted(headers))
    return "\n".join([method, path, pairs, lines, ";".join(sorted(headers)), hashlib.sha256(body).hexdigest()])


def signature(secret: str, request: str) -> str:
    text = f"{ALGORITHM}\n{hashlib.sha256(request.encode()).hexdigest()}"
    return hmac.new(secret.encode(), text.encode(), hashlib.sha256).hexdigest()


def signer_of(request: Request, secrets: dict[str, str]) -> str:
    """The id of the key whose signature it carries."""
    parts = AUTHORIZATION.fullmatch(request.headers.get("Authorization", ""))
    assert parts, "The request is not signed."
    key, names = parts[1], parts[2].split(";")
    sent = {name.lower() for name in request.headers}
    needed = {name for name in sent if name.startswith("x-acs-") or name in ("host", "content-type")}
    assert needed | {"x-acs-date", "x-acs-signature-nonce"} <= set(names), "A header is not signed."
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", request.headers["x-acs-date"])
    assert request.headers["x-acs-content-sha256"] == hashlib.sha256(request.body).hexdigest()
    if key not in secrets:
        raise turned_away(404, "InvalidAccessKeyId.NotFound", "Specified access key is not found.")
    headers = {name: request.headers[name] for name in names}
    expected = canonical(request.method, request.path, request.query, headers, request.body)
    if parts[3] != signature(secrets[key], expected):
        raise turned_away(400, "SignatureDoesNotMatch", f"The server's canonical request is [{expected}]")
    return key


def _typed(text: str, kind: str) -> Any:
    """The Python SDK writes `True`, and the others `true`."""
    return text if kind == "string" else json.loads(text.lower() if kind == "boolean" else text)


def call_of(request: Request) -> Call:
    """Anything that the SDK would not have sent is a violation."""
    action = request.headers["x-acs-action"]
    spec = specs()[action]
    path = re.fullmatch(spec["path"], request.path)
    assert path, f"{action} is not at {request.path}"
    assert (request.method, request.headers["x-acs-version"]) == (spec["method"], spec["version"])
    kinds = spec["query"]["properties"]
    query = {key: _typed(text, kinds.get(key, {}).get("type", "string")) for key, text in request.query.items()}
    body = request.json() or {}
    jsonschema.validate(query, spec["query"])
    jsonschema.validate(body, spec["body"])
    return Call(action, path.groups(), query | body)


def checked(action: str, answer: Any) -> Response:
    jsonschema.validate(answer, specs()[action]["answer"])
    return Response(202 if action in ("CreateCluster", "DeleteCluster") else 200, answer)


def page(items: list[Json], number: int) -> list[Json]:
    return items[(number - 1) * PAGE : number * PAGE]
