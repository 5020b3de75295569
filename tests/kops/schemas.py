"""kOps's own CRDs, which are kept beside the project and never in it."""

import functools
import lzma
from typing import Any

import jsonschema
import yaml

from addons.specs import SPECS

FOLDER = SPECS / "kops"
FILES = {"Cluster": "kops.k8s.io_clusters.yaml.xz", "InstanceGroup": "kops.k8s.io_instancegroups.yaml"}


def _closed(schema: Any) -> Any:
    """An API server's strict validation refuses the fields that a schema does not list."""
    if not isinstance(schema, dict):
        return schema
    closed = dict(schema)
    if "properties" in schema:
        closed["properties"] = {name: _closed(each) for name, each in schema["properties"].items()}
        closed.setdefault("additionalProperties", False)
    return closed | {key: _closed(schema[key]) for key in ("items", "additionalProperties") if key in schema}


@functools.cache
def _validator(kind: str) -> jsonschema.Draft4Validator:
    file = FOLDER / FILES[kind]
    text = lzma.decompress(file.read_bytes()) if file.suffix == ".xz" else file.read_bytes()
    versions = yaml.load(text, yaml.CSafeLoader)["spec"]["versions"]
    [schema] = [each["schema"]["openAPIV3Schema"] for each in versions if each["name"] == "v1alpha2"]
    return jsonschema.Draft4Validator(_closed(schema))


def problems(document: dict[str, Any]) -> list[str]:
    assert document["apiVersion"] == "kops.k8s.io/v1alpha2"
    return [f"{error.json_path}: {error.message}" for error in _validator(document["kind"]).iter_errors(document)]
