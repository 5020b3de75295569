"""AWS's protocols, by botocore's models. No botocore client is made, so no credentials are ever looked for."""

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from urllib.parse import parse_qsl
from xml.sax.saxutils import escape

from botocore.loaders import Loader
from botocore.model import OperationModel, ServiceModel, Shape
from botocore.serialize import create_serializer
from botocore.validate import ParamValidator

from clouds.fake import Request, Response

Json = dict[str, Any]

BY_VERSION = {"2016-11-15": "ec2", "2015-12-01": "elbv2", "2012-06-01": "elb", "2010-05-08": "iam", "2011-06-15": "sts"}
BY_PATH = {"/federation/credentials": ("sso", "GetRoleCredentials"), "/token": ("sso-oidc", "CreateToken")}
SCALARS = {"integer": int, "long": int, "boolean": {"true": True, "false": False}.__getitem__}
LOADER = Loader()


class AwsError(Exception):
    def __init__(self, code: str, message: str, status: int = 400) -> None:
        super().__init__(f"{code}: {message}")
        self.code, self.message, self.status = code, message, status


@functools.cache
def model(service: str) -> ServiceModel:
    return ServiceModel(LOADER.load_service_model(service, "service-2"), service)


@dataclass
class Call:
    operation: OperationModel
    params: Json
    request: Request

    @property
    def service(self) -> str:
        return self.operation.service_model.service_name

    @property
    def action(self) -> str:
        return self.operation.name


def operation_of(request: Request) -> OperationModel:
    if request.path in BY_PATH:
        service, action = BY_PATH[request.path]
    elif target := request.headers["X-Amz-Target"]:
        service, action = "pricing", target.removeprefix(model("pricing").metadata["targetPrefix"] + ".")
    else:
        form = dict(parse_qsl(request.body.decode()))
        service, action = BY_VERSION[form["Version"]], form["Action"]
    return model(service).operation_model(action)


def read(request: Request) -> Call:
    """The request must be what botocore would send for the parameters that it holds."""
    operation = operation_of(request)
    shape, protocol = operation.input_shape, operation.metadata["protocol"]
    assert (request.method, request.path) == (operation.http["method"], operation.http["requestUri"])
    form = dict(parse_qsl(request.body.decode(), keep_blank_values=True))
    if protocol in ("ec2", "query"):
        params = _from_form(shape, form, "", protocol) or {}
    elif request.method == "GET":
        given = {**request.query, **{name.lower(): value for name, value in request.headers.items()}}
        names = {key: member.serialization["name"] for key, member in shape.members.items()}
        params = {key: given[name] for key, name in names.items() if name in given}
    else:
        params = request.json()
    expected = create_serializer(protocol).serialize_to_request(params, operation)
    assert request.query == (expected["query_string"] or {})
    assert request.headers.get("Content-Type", "") == expected["headers"].get("Content-Type", "").split(";")[0]
    if protocol in ("ec2", "query"):
        differing = form.items() ^ {(key, str(value)) for key, value in expected["body"].items()}
        assert not differing, f"{operation.name} takes no {sorted(differing)}"
    problems = list(_beyond_limits(shape, params, operation.name))
    assert not problems, problems
    return Call(operation, params, request)


def _from_form(shape: Shape, form: dict[str, str], key: str, protocol: str) -> Any:
    if key and not any(name == key or name.startswith(f"{key}.") for name in form):
        return None
    if shape.type_name == "structure":
        members = {}
        for name, member in shape.members.items():
            wire = member.serialization.get("name", name)
            if protocol == "ec2":
                wire = member.serialization.get("queryName", wire[0].upper() + wire[1:])
            if (value := _from_form(member, form, f"{key}.{wire}".lstrip("."), protocol)) is not None:
                members[name] = value
        return members
    if shape.type_name == "list":
        items, stem = [], key if protocol == "ec2" else f"{key}.member"
        while (item := _from_form(shape.member, form, f"{stem}.{len(items) + 1}", protocol)) is not None:
            items.append(item)
        return items
    return SCALARS.get(shape.type_name, str)(form[key])


def _beyond_limits(shape: Shape, value: Any, where: str) -> Iterator[str]:
    """What botocore leaves to the server: enumerations, upper limits, and the names of EC2's filters."""
    if shape.type_name == "structure":
        for name, member in value.items():
            yield from _beyond_limits(shape.members[name], member, f"{where}.{name}")
        return
    if shape.type_name == "list":
        for item in value:
            yield from _beyond_limits(shape.member, item, where)
            if where.endswith(".Filters") and "Name" in item:
                documented = re.findall(r"<code>([\w.-]+)", shape.documentation)
                if item["Name"].split(":")[0] not in documented:
                    yield f"{where} has no {item['Name']}"
    if value not in shape.metadata.get("enum", [value]):
        yield f"{where} cannot be {value}"
    if "max" in shape.metadata and (value if isinstance(value, int) else len(value)) > shape.metadata["max"]:
        yield f"{where} is over {shape.metadata['max']}"


def written(operation: OperationModel, result: Json) -> Response:
    shape, protocol = operation.output_shape, operation.metadata["protocol"]
    if shape is not None:
        report = ParamValidator().validate(result, shape)
        assert not report.has_errors(), f"The answer to {operation.name}: {report.generate_report()}"
    if protocol not in ("ec2", "query"):
        return Response(200, result)
    body = _to_xml(shape, result) if shape is not None else ""
    if shape is not None and (wrapper := shape.serialization.get("resultWrapper")):
        body = f"<{wrapper}>{body}</{wrapper}>"
    root = f"{operation.name}Response"
    return _xml(200, f'<{root} xmlns="{operation.metadata["xmlNamespace"]}">{body}</{root}>')


def _to_xml(shape: Shape, value: Any) -> str:
    if shape.type_name == "structure":
        children = [(name, shape.members[name], member) for name, member in value.items()]
    elif shape.type_name == "list":
        children = [("member", shape.member, item) for item in value]
    elif isinstance(value, datetime):
        return value.isoformat()
    else:
        return str(value).lower() if isinstance(value, bool) else escape(str(value))
    named = ((member.serialization.get("name", name), _to_xml(member, item)) for name, member, item in children)
    return "".join(f"\n<{name}>{text}</{name}>" for name, text in named)


def refused(operation: OperationModel, error: AwsError) -> Response:
    fields = f"<Code>{error.code}</Code><Message>{escape(error.message)}</Message>"
    match operation.metadata["protocol"]:
        case "ec2":
            return _xml(error.status, f"<Response><Errors><Error>{fields}</Error></Errors></Response>")
        case "query":
            return _xml(error.status, f"<ErrorResponse><Error><Type>Sender</Type>{fields}</Error></ErrorResponse>")
        case "json":
            return Response(error.status, {"__type": f"com.amazon.coral#{error.code}", "message": error.message})
        case _:
            return Response(error.status, {"message": error.message}, {"x-amzn-ErrorType": f"{error.code}:aws.test"})


def _xml(status: int, text: str) -> Response:
    return Response(status, f'<?xml version="1.0" encoding="UTF-8"?>\n{text}'.encode(), {"Content-Type": "text/xml"})
