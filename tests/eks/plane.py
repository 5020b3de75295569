"""The real API server behind a cluster's endpoint, and what EKS would put in it. No kubelet or controller runs."""

import contextlib
import itertools
import json
from collections.abc import Iterator
from pathlib import Path

from clouds.fakes.aws.wire import Json
from support import objects
from support.apiserver import ApiServer, apiserver, encoded
from support.json_client import RefusedError

GROUP_LABEL = "eks.amazonaws.com/nodegroup"
EFFECTS = {"NO_SCHEDULE": "NoSchedule", "NO_EXECUTE": "NoExecute", "PREFER_NO_SCHEDULE": "PreferNoSchedule"}
PODS, DEPLOYMENTS = "/api/v1/namespaces/kube-system/pods", "/apis/apps/v1/namespaces/kube-system/deployments"


class Plane:
    """Its methods run under the fake's lock. A test uses `server`."""

    def __init__(self, server: ApiServer) -> None:
        self.server, self._api, self._numbers = server, server.client(), itertools.count(10)
        self.cluster: str | None = None

    def endpoint(self) -> Json:
        authority = encoded(self.server.ca.certificate.read_bytes())
        return {"endpoint": self.server.url, "certificateAuthority": {"data": authority}}

    def nodes_of(self, group: str) -> list[Json]:
        return self._api.get(f"/api/v1/nodes?labelSelector={GROUP_LABEL}%3D{group}")["items"]

    def run(self, group: Json, zones: list[str], count: int) -> None:
        """Leaves the group with `count` nodes of its release, labels and taints."""
        name, version = group["nodegroupName"], f"v{group['version']}.1-eks-0000000"
        labels = {**group.get("labels", {}), GROUP_LABEL: name}
        taints = [{**taint, "effect": EFFECTS[taint["effect"]]} for taint in group.get("taints", [])]
        kept = 0
        for node in self.nodes_of(name):
            path = f"/api/v1/nodes/{node['metadata']['name']}"
            if kept == count or node["status"]["nodeInfo"]["kubeletVersion"] != version:
                self._api.delete(path)
                continue
            kept += 1
            dropped = {key: None for key in node["metadata"]["labels"] if "kubernetes.io/" not in key}
            self._api.patch(path, {"metadata": {"labels": dropped | labels}, "spec": {"taints": taints}}, "merge-patch")
        for _ in range(count - kept):
            number = next(self._numbers)
            status = objects.node(number, self.server.closed_port, "")["status"]
            status["nodeInfo"]["kubeletVersion"] = version
            placed = {
                "topology.kubernetes.io/zone": zones[number % len(zones)],
                "node.kubernetes.io/instance-type": group["instanceTypes"][0],
            }
            metadata = {"name": f"ip-{number}.compute.test", "labels": placed | labels}
            self._api.post("/api/v1/nodes", {"metadata": metadata, "spec": {"taints": taints}, "status": status})

    def start_dns(self) -> None:
        labels = {"k8s-app": "kube-dns"}
        pod = {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "coredns", "image": "coredns.test"}]}}
        spec = {"selector": {"matchLabels": labels}, "template": pod}
        self._api.post(DEPLOYMENTS, {"metadata": {"name": "coredns"}, "spec": spec})
        counts = {"replicas": 1, "readyReplicas": 1, "availableReplicas": 1}
        self._api.patch(f"{DEPLOYMENTS}/coredns/status", {"status": counts})
        self._api.post(PODS, {**pod, "metadata": {"name": "coredns", "labels": labels}})
        self._api.patch(f"{PODS}/coredns/status", {"status": {"conditions": [{"type": "Ready", "status": "True"}]}})

    def vacate(self) -> None:
        """For the next cluster."""
        self.cluster = None
        for path in (f"{DEPLOYMENTS}/coredns", f"{PODS}/coredns", "/apis/storage.k8s.io/v1/storageclasses"):
            with contextlib.suppress(RefusedError):
                self._api.delete(path)


@contextlib.contextmanager
def plane(webhook: str, kubeconfig: Path) -> Iterator[Plane]:
    """It asks `webhook` about each token."""
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "webhook",
        "clusters": [{"name": "webhook", "cluster": {"server": webhook}}],
        "users": [{"name": "webhook", "user": {}}],
        "contexts": [{"name": "webhook", "context": {"cluster": "webhook", "user": "webhook"}}],
    }
    kubeconfig.write_text(json.dumps(config))
    settings = {"config-file": kubeconfig, "version": "v1", "cache-ttl": "1s"}
    with apiserver(
        flags=[f"--authentication-token-webhook-{key}={value}" for key, value in settings.items()]
    ) as server:
        yield Plane(server)
