"""Objects by the name of their kind, and the definitions of Cluster API's."""

import contextlib
import functools
import lzma

import pytest
import yaml

from addons.specs import SPECS
from support.json_client import JsonClient, RefusedError
from support.objects import Object
from support.waiting import until

CORE, INFRASTRUCTURE = "cluster.x-k8s.io/v1beta2", "infrastructure.cluster.x-k8s.io/v1beta1"
OPERATOR = "operator.cluster.x-k8s.io/v1alpha2"
OF_CORE = {
    **dict.fromkeys(("Cluster", "MachineDeployment", "MachineSet", "Machine"), CORE),
    "KubeadmControlPlane": "controlplane.cluster.x-k8s.io/v1beta2",
    "KubeadmConfigTemplate": "bootstrap.cluster.x-k8s.io/v1beta2",
}
OF_PROVIDER = {
    **dict.fromkeys(("OpenStackCluster", "OpenStackMachine", "OpenStackMachineTemplate"), INFRASTRUCTURE),
    "OpenStackServer": "infrastructure.cluster.x-k8s.io/v1alpha1",
}
OF_OPERATOR = {f"{kind}Provider": OPERATOR for kind in ("Core", "Bootstrap", "ControlPlane", "Infrastructure")}
VERSIONS = {
    **OF_CORE,
    **OF_PROVIDER,
    **OF_OPERATOR,
    **dict.fromkeys(("Namespace", "Secret", "ConfigMap", "ServiceAccount", "Service", "Node", "Pod"), "v1"),
    **dict.fromkeys(("Deployment", "DaemonSet"), "apps/v1"),
    **dict.fromkeys(("Role", "RoleBinding"), "rbac.authorization.k8s.io/v1"),
    "CustomResourceDefinition": "apiextensions.k8s.io/v1",
    "ValidatingWebhookConfiguration": "admissionregistration.k8s.io/v1",
    "Certificate": "cert-manager.io/v1",
    "Image": "openstack.k-orc.cloud/v1alpha1",
}


def group_of(kind: str) -> str:
    return VERSIONS[kind].partition("/")[0]


def name_of(item: Object) -> str:
    return str(item["metadata"]["name"])


def is_leaving(item: Object) -> bool:
    return "deletionTimestamp" in item["metadata"]


@functools.cache
def real_definition(kind: str) -> Object:
    files = list(SPECS.glob(f"*/{group_of(kind)}_{kind.lower()}s.yaml*"))
    if not files:
        pytest.skip(f"{SPECS} lacks the definition of {kind}")
    content = files[0].read_bytes()
    return dict(yaml.load(lzma.decompress(content) if files[0].suffix == ".xz" else content, yaml.CSafeLoader))


def open_definition(kind: str) -> Object:
    """One that takes any content, for a kind whose real definition the specs lack."""
    (group, _, version), plural = VERSIONS[kind].partition("/"), f"{kind.lower()}s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    versions = [{"name": version, "served": True, "storage": True, "schema": schema, "subresources": {"status": {}}}]
    spec = {"group": group, "scope": "Namespaced", "names": {"kind": kind, "plural": plural}, "versions": versions}
    head = {"apiVersion": VERSIONS["CustomResourceDefinition"], "kind": "CustomResourceDefinition"}
    return head | {"metadata": {"name": f"{plural}.{group}"}, "spec": spec}


class Objects:
    """For one thread. What is not there reads as empty."""

    def __init__(self, client: JsonClient) -> None:
        self.client = client

    def path(self, kind: str, namespace: str = "", name: str = "") -> str:
        root = "/api/v1" if VERSIONS[kind] == "v1" else f"/apis/{VERSIONS[kind]}"
        return "/".join(filter(None, (root, namespace and f"namespaces/{namespace}", f"{kind.lower()}s", name)))

    def place(self, item: Object) -> str:
        return self.path(item["kind"], item["metadata"].get("namespace", ""), name_of(item))

    def get(self, kind: str, namespace: str, name: str) -> Object:
        try:
            return dict(self.client.get(self.path(kind, namespace, name)))
        except RefusedError as error:
            if error.status != 404:
                raise
            return {}

    def all(self, kind: str, namespace: str = "") -> list[Object]:
        return [{"kind": kind} | each for each in self.get(kind, namespace, "").get("items", [])]

    def create(self, kind: str, namespace: str, name: str, metadata: Object | None = None, **body: object) -> Object:
        item = {"apiVersion": VERSIONS[kind], "kind": kind, "metadata": {"name": name, **(metadata or {})}, **body}
        return dict(self.client.post(f"{self.path(kind, namespace)}?fieldValidation=Strict", item))

    def merge(self, item: Object, **patch: object) -> None:
        self.client.patch(self.place(item), patch, "merge-patch")

    def report(self, item: Object, **status: object) -> None:
        if any(item.get("status", {}).get(key) != value for key, value in status.items()):
            self.client.patch(f"{self.place(item)}/status?fieldValidation=Strict", {"status": status}, "merge-patch")

    def delete(self, item: Object) -> None:
        if item and not is_leaving(item):
            with contextlib.suppress(RefusedError):
                self.client.delete(self.place(item))

    def define(self, *definitions: Object) -> None:
        """Returns once they are served."""
        for each in definitions:
            if not self.get("CustomResourceDefinition", "", name_of(each)):
                self.client.post(self.path("CustomResourceDefinition"), each)
        for kind in (each["spec"]["names"]["kind"] for each in definitions):
            until(f"{kind} is served", lambda kind=kind: self.get(kind, "", "") and self._is_listed(kind))

    def _is_listed(self, kind: str) -> bool:
        with contextlib.suppress(RefusedError):
            return any(each["kind"] == kind for each in self.client.get(f"/apis/{VERSIONS[kind]}")["resources"])
        return False
