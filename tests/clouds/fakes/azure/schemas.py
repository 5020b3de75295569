"""Holds resources against Microsoft's schemas for templates, and allows no field that they omit.

The schemas say nothing of URLs or of read-only fields. Those are as in the azure-mgmt-* clients.
"""

import functools
import json
from collections.abc import Iterator
from typing import Any

from jsonschema import Draft4Validator
from referencing import Registry
from referencing.jsonschema import DRAFT4

from clouds.openapi import document

FILES = [
    "2025-04-01/Microsoft.Compute.json.xz",
    "2025-04-01/Microsoft.Compute.Extensions.json",
    "2025-04-01/Microsoft.Resources.json",
    "2025-05-01/Microsoft.Network.NRP.json.xz",
    "common/definitions.json",
]
READ_ONLY = {"id", "name", "type", "etag", "provisioningState", "instanceView"}


def _object(*required: str, **properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties} | ({"required": list(required)} if required else {})


TEXT = {"type": "string"}
GUID = {"type": "string", "pattern": "^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$"}
TAGS = {"type": "object", "additionalProperties": TEXT}
# The types that have no schema here, after the clients' models.
WITHOUT_SCHEMA = {
    "Microsoft.ManagedIdentity/userAssignedIdentities": _object("location", location=TEXT, tags=TAGS),
    "Microsoft.Authorization/roleAssignments": _object(
        "properties",
        properties=_object(
            "roleDefinitionId",
            "principalId",
            roleDefinitionId=TEXT,
            principalId=GUID,
            principalType={"enum": ["User", "Group", "ServicePrincipal", "ForeignGroup", "Device"]},
            description=TEXT,
        ),
    ),
    "Microsoft.Resources/tags": _object(
        "operation", operation={"enum": ["Replace", "Merge", "Delete"]}, properties=_object(tags=TAGS)
    ),
}


@functools.cache
def load() -> "Schemas":
    return Schemas([document(f"azure/{name}") for name in FILES])


class Schemas:
    def __init__(self, files: list[dict[str, Any]]) -> None:
        resources = ((file["id"].rstrip("#"), DRAFT4.create_resource(file)) for file in files)
        self.registry = Registry().with_resources(resources)
        self.types = {
            schema["properties"]["type"]["enum"][0]: (file, f"{file['id']}/{section}/{key}")
            for file in files
            for section in ("resourceDefinitions", "subscription_resourceDefinitions")
            for key, schema in file.get(section, {}).items()
            if "enum" in schema.get("properties", {}).get("type", {})
        }
        self._valid: set[str] = set()

    def of_request(self, type_name: str, version: str, body: Any) -> list[str]:
        if schema := WITHOUT_SCHEMA.get(type_name):
            faults = [error.message for error in Draft4Validator(schema).iter_errors(body)]
            return faults + list(_unknown(body, schema, {}, "", set()))
        return self._faults(type_name, version, body, set())

    def of_answer(self, version: str, resource: dict[str, Any]) -> list[str]:
        if resource["type"] not in self.types or (text := json.dumps(resource)) in self._valid:
            return []
        if not (faults := self._faults(resource["type"], version, resource, READ_ONLY)):
            self._valid.add(text)
        return faults

    def _faults(self, type_name: str, version: str, body: Any, allowed: set[str]) -> list[str]:
        file, reference = self.types[type_name]
        validator = Draft4Validator({"$ref": reference}, registry=self.registry)
        errors = validator.iter_errors({"name": "any", "type": type_name, "apiVersion": version, **body})
        faults = [f"{error.json_path}: {error.message[-300:]}" for error in errors]
        return faults + list(_unknown(body, {"$ref": reference}, file, "", allowed))


def _unknown(value: Any, schema: dict[str, Any], file: dict[str, Any], where: str, allowed: set[str]) -> Iterator[str]:
    # The second choice of each `oneOf` is a template's expression.
    while "$ref" in schema or "oneOf" in schema:
        if "oneOf" in schema:
            schema = schema["oneOf"][0]
        else:
            section, key = schema["$ref"].split("#/")[1].split("/")
            schema = file[section][key]
    if isinstance(value, list):
        for each in value:
            yield from _unknown(each, schema.get("items", {}), file, f"{where}[]", allowed)
    elif isinstance(value, dict):
        for key, each in value.items():
            if known := schema.get("properties", {}).get(key, schema.get("additionalProperties")):
                yield from _unknown(each, known, file, f"{where}.{key}", allowed)
            elif key not in allowed:
                yield f"{where}.{key} is not in the schema"
