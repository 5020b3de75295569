"""Has a real API server judge an add-on's objects, with strict validation."""

import json

from addons import specs
from support.apiserver import ApiServer
from support.objects import Object

PODS, SERVICES = "172.29.64.0/18", "172.30.8.0/22"
FLAGS = ["--allow-privileged=true", f"--service-cluster-ip-range={SERVICES}"]
AZURE_ID = "00000000-1111-2222-3333-444444444444"


def namespace_of(name: str) -> str:
    return specs.catalogue()[name].get("namespace", name)


def _apply(server: ApiServer, objects: list[Object], namespace: str, *flags: str) -> list[str]:
    # With no `--namespace`, which would refuse objects that name another.
    placed = [each | {"metadata": {"namespace": namespace} | each["metadata"]} for each in objects]
    # Not as a List, which kubectl would validate itself.
    stream = "\n".join(map(json.dumps, placed))
    strictly = ("--server-side", "--force-conflicts", "--validate=strict", "--output=name")
    return server.kubectl("apply", *strictly, *flags, "--filename=-", stdin=stream).split()


def lay_ground(server: ApiServer, objects: list[Object], namespace: str) -> list[Object]:
    """Really makes the namespaces and definitions, since the rest is judged by them. Returns that rest."""
    first = [each for each in objects if each["kind"] in ("Namespace", "CustomResourceDefinition")]
    own = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}}
    made = _apply(server, [own, *first], namespace)
    if definitions := [each for each in made if each.startswith("customresourcedefinition")]:
        server.kubectl("wait", "--for=condition=Established", "--timeout=180s", *definitions)
    return [each for each in objects if each not in first]


def assert_accepted(server: ApiServer, objects: list[Object], namespace: str) -> None:
    rest = lay_ground(server, objects, namespace)
    assert len(_apply(server, rest, namespace, "--dry-run=server")) == len(rest) > 0
