"""A host and a tenant, and `slipway sync` with the files and the rights that its pod has."""

import contextlib
import json
import secrets
import shutil
import socket
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from support import objects
from support.apiserver import RBAC, ApiServer, apiserver
from support.authority import Authority, Pair
from support.cli import Slipway
from support.objects import Object
from support.waiting import until
from syncer.kubelet import Kubelet, kubelet

ID = "0f0e0d0c-1111-4222-8333-444455556666"
COPIES = "tenant-pods"
SERVICES, API_ADDRESS, DNS_ADDRESS = "10.96.4.0/22", "10.96.4.1", "10.96.4.10"
NODE = "worker"
KUBELET_PORT = 10250
KUBELET_CLIENT = "kube-apiserver-kubelet-client"
# The crate's own test holds this file against the rules that the backend grants.
RIGHTS = json.loads(Path(__file__).with_name("rights.json").read_text())
# No controller is there to take its finalizers off.
NO_PROTECTION = "--disable-admission-plugins=StorageObjectInUseProtection"


class World:
    """The syncer and the host's node share `address`, which is on loopback and this world's alone."""

    def __init__(
        self, cli: Slipway, host: ApiServer, tenant: ApiServer, address: str, authority: Authority, node: Kubelet
    ) -> None:
        self.cli, self.host, self.tenant = cli, host, tenant
        self.address, self.authority, self.kubelet = address, authority, node
        self.process: subprocess.Popen[bytes] | None = None
        self._changes: dict[str, Any] = {}
        self.folder = cli.folder / "config"
        self.folder.mkdir()
        serving = authority.server(f"IP:{address}")
        for name, source in {
            "tenant.kubeconfig": tenant.kubeconfig(tenant.ca.client("slipway:syncer", "system:masters")),
            "ca.crt": authority.certificate,
            "tls.crt": serving.certificate,
            "tls.key": serving.key,
        }.items():
            shutil.copy(source, self.folder / name)
        self._prepare_host()
        self.add_node(NODE)

    def _prepare_host(self) -> None:
        api, baseline = self.host.api, {"pod-security.kubernetes.io/enforce": "baseline"}
        api.post("/api/v1/namespaces", {"metadata": {"name": COPIES, "labels": baseline}})
        self.user = self.host.user()
        named, within = {"metadata": {"name": "syncer"}}, f"/apis/{RBAC}/v1/namespaces/{COPIES}"
        api.post(f"{within}/roles", named | {"rules": RIGHTS["namespace"]})
        subjects = [{"kind": "User", "name": self.user.name}]
        api.post(
            f"{within}/rolebindings", named | {"roleRef": {"kind": "Role", "name": "syncer"}, "subjects": subjects}
        )
        self.host.grant(self.user.name, *RIGHTS["cluster"])
        self.cli.environment["KUBECONFIG"] = str(self.user.kubeconfig)

    def add_node(self, name: str) -> None:
        status = {
            "addresses": [{"type": "InternalIP", "address": self.address}],
            "daemonEndpoints": {"kubeletEndpoint": {"Port": self.kubelet.server_port}},
            "conditions": [objects.condition("Ready", "True")],
            "images": [{"names": ["example.com/another-tenants:1"]}],
            "nodeInfo": {"kubeletVersion": "v1.34.3", "architecture": "amd64"},
        }
        metadata = {"name": name, "labels": {"disk": "fast"}, "annotations": {"of-the-host": "yes"}}
        self.host.api.post("/api/v1/nodes", {"metadata": metadata, "status": status})

    def start(self, **changes: Any) -> None:
        """Makes sure that a syncer is ready, with these settings changed."""
        if self.process and changes == self._changes:
            assert self.process.poll() is None, self.log()
            return
        self.launch(**changes)
        until("the syncer is ready", self.is_ready, pause=0.02)

    def launch(self, **changes: Any) -> None:
        self.kill()
        settings: Object = {
            "clusterId": ID,
            "namespace": COPIES,
            "services": SERVICES,
            "domain": "cluster.local",
            "kubernetes": "v1.33.4",
            "kubeletHost": self.address,
            "allow": [],
            "annotations": ["example.com/"],
        }
        (self.folder / "settings.json").write_text(json.dumps(settings | changes))
        self.process, self._changes = self.cli.start("sync", "--config", self.folder), changes

    def is_ready(self) -> bool:
        assert self.process
        assert self.process.poll() is None, self.log()
        with socket.socket() as probe:
            return probe.connect_ex((self.address, KUBELET_PORT)) == 0

    def kill(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()
            self.process = None

    def log(self) -> str:
        return max(self.cli.output.iterdir()).read_text()

    def forbidden(self) -> list[str]:
        """What the syncer asked for without the right. Admission refuses with the same status, but only creations."""
        refused = (each for each in self.host.audit.requests(self.user.name) if each.status == 403)
        # Every connection of Slipway's begins with this request, and takes a refusal for an answer.
        expected = {("get", "namespaces"), ("create", "pods")}
        return [each.uri for each in refused if (each.verb, each.resource) not in expected]

    def writes(self, since: float) -> list[str]:
        asked = self.host.audit.requests(self.user.name, since=since)
        asked += self.tenant.audit.requests("slipway:syncer", since=since)
        return [f"{each.verb} {each.uri}" for each in asked if each.verb not in ("get", "list", "watch")]


def _tenant_flags(authority: Authority, client: Pair) -> list[str]:
    return [
        NO_PROTECTION,
        "--allow-privileged=true",
        f"--service-cluster-ip-range={SERVICES}",
        f"--kubelet-certificate-authority={authority.certificate}",
        f"--kubelet-client-certificate={client.certificate}",
        f"--kubelet-client-key={client.key}",
    ]


@contextlib.contextmanager
def two_clusters(cli: Slipway) -> Iterator[World]:
    address = "127." + ".".join(str(1 + secrets.randbelow(250)) for _ in range(3))
    authority = Authority(cli.folder / "pki")
    with (
        apiserver("host", flags=[NO_PROTECTION]) as host,
        apiserver("tenant", flags=_tenant_flags(authority, authority.client(KUBELET_CLIENT))) as tenant,
        kubelet(address, authority.server(f"IP:{address}")) as node,
    ):
        world = World(cli, host, tenant, address, authority, node)
        try:
            yield world
        finally:
            world.kill()
