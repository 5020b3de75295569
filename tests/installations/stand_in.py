"""A stand-in for Mattermost's operator, of which the lab has no image, behind Mattermost's real CRD."""

import contextlib
import lzma
import subprocess
import threading
from collections.abc import Iterator
from pathlib import Path

import pytest

from addons.samples import entry
from addons.specs import SPECS
from support.json_client import JsonClient, RefusedError
from support.objects import Object

CRD = SPECS / "mattermost/installation.mattermost.com_mattermosts.yaml.xz"
GROUP = "/apis/installation.mattermost.com/v1beta1"
# Its mmctl prints each argument in brackets.
SERVER = """
mkdir -p /mattermost/bin
printf '#!/bin/sh\\nprintf "[%%s]" "$@"\\n' >/mattermost/bin/mmctl
chmod +x /mattermost/bin/mmctl
exec sleep 100000
"""


def catalogue_with_crd(folder: Path) -> Path:
    """A catalogue whose `mattermost-operator` is the CRD alone."""
    if not CRD.exists():
        pytest.skip(f"{CRD} is not there")
    entry(folder, "mattermost-operator", title="Mattermost Operator", version="1.0.5", manifests=[{"file": "crd.yaml"}])
    (folder / "mattermost-operator/crd.yaml").write_bytes(lzma.decompress(CRD.read_bytes()))
    return folder


def deployment_of(resource: Object) -> Object:
    name, spec = resource["metadata"]["name"], resource["spec"]
    labels = {"app": "mattermost", "installation.mattermost.com/installation": name}
    container = {
        "name": "mattermost",
        "image": f"registry.k8s.io/busybox:{spec['version']}",
        "command": ["sh", "-ec", SERVER],
        "env": spec["mattermostEnv"],
        "readinessProbe": {"exec": {"command": ["/mattermost/bin/mmctl"]}, "periodSeconds": 1},
    }
    template = {
        "metadata": {"labels": labels, "annotations": spec["podTemplate"]["extraAnnotations"]},
        "spec": {"terminationGracePeriodSeconds": 1, "containers": [container]},
    }
    owner = {key: resource[key] for key in ("apiVersion", "kind")} | {"name": name, "uid": resource["metadata"]["uid"]}
    return {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": name, "ownerReferences": [owner]},
        "spec": {"replicas": spec["replicas"], "selector": {"matchLabels": labels}, "template": template},
    }


class Operator:
    """Gives each resource a Deployment, and reports on it. Clear `working` to hold it up."""

    def __init__(self, api: JsonClient, pods_run: bool) -> None:
        self._api, self._pods_run = api, pods_run
        self.working, self.ended = threading.Event(), threading.Event()
        self.working.set()

    def run(self) -> None:
        while not self.ended.wait(0.3):
            # The CRD may not be there yet, and a namespace may be going.
            with contextlib.suppress(RefusedError):
                if self.working.is_set():
                    self._reconcile_all()

    def _reconcile_all(self) -> None:
        for resource in self._api.get(f"{GROUP}/mattermosts")["items"]:
            self._reconcile(resource)
        if not self._pods_run:
            for each in self._api.get("/apis/apps/v1/deployments")["items"]:
                counts = ("replicas", "updatedReplicas", "readyReplicas", "availableReplicas")
                self._report("/apis/apps/v1", "deployments", each, dict.fromkeys(counts, each["spec"]["replicas"]))

    def _reconcile(self, resource: Object) -> None:
        name, spec = resource["metadata"]["name"], resource["spec"]
        path = f"/apis/apps/v1/namespaces/{name}/deployments/{name}?fieldManager=operator&force=true"
        self._api.send("PATCH", path, deployment_of(resource), "application/apply-patch+yaml")
        deployment = self._api.get(path.partition("?")[0])
        status = deployment["status"]
        counts = {status.get(key, 0) for key in ("replicas", "updatedReplicas", "readyReplicas")}
        settled = (
            counts == {spec["replicas"]} and status.get("observedGeneration") == deployment["metadata"]["generation"]
        )
        report = {"state": "stable" if settled else "reconciling", "updatedReplicas": status.get("readyReplicas", 0)}
        self._report(GROUP, "mattermosts", resource, report | {"version": spec["version"]})

    def _report(self, group: str, kind: str, about: Object, status: Object) -> None:
        metadata = about["metadata"]
        path = f"{group}/namespaces/{metadata['namespace']}/{kind}/{metadata['name']}/status"
        self._api.patch(path, {"status": status | {"observedGeneration": metadata["generation"]}}, "merge-patch")


@contextlib.contextmanager
def operating(kubeconfig: Path, *, pods_run: bool) -> Iterator[Operator]:
    """Unless `pods_run`, it also reports every Deployment as ready, since nothing else would."""
    argv = ["kubectl", "--kubeconfig", kubeconfig, "proxy", "--port=0"]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, text=True) as proxy, contextlib.ExitStack() as stack:
        stack.callback(proxy.kill)
        assert proxy.stdout
        port = int(proxy.stdout.readline().rsplit(":", 1)[1])
        operator = Operator(stack.enter_context(contextlib.closing(JsonClient(port))), pods_run)
        thread = threading.Thread(target=operator.run)
        thread.start()
        stack.callback(thread.join)
        stack.callback(operator.ended.set)
        yield operator
