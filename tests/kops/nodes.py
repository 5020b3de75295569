"""The nodes that moto's scaling groups would bring, as objects in a real API server. Nothing boots."""

import itertools
import json
from typing import Any

from kops.account import Account
from kops.output import Json, scaling_group_name
from support import objects
from support.apiserver import ApiServer

GROUP = "kops.k8s.io/instancegroup"
NEEDS_UPDATE = "kops.k8s.io/needs-update"
TEMPLATE = "test.slipway.dev/template"


class Nodes:
    def __init__(self, account: Account, server: ApiServer) -> None:
        self._account, self._server, self._api = account, server, server.client()
        self._numbers = itertools.count(1)

    def of(self, group: str) -> list[Json]:
        return list(self._api.get(f"/api/v1/nodes?labelSelector={GROUP}%3D{group}")["items"])

    def outdated(self, group: Json) -> list[Json]:
        scaling = self._account.scaling_groups().get(scaling_group_name(group))
        version = scaling and scaling["LaunchTemplate"]["Version"]
        marks = ((node, node["metadata"]["annotations"]) for node in self.of(group["metadata"]["name"]))
        return [node for node, notes in marks if NEEDS_UPDATE in notes or notes[TEMPLATE] != version]

    def remove(self, nodes: list[Json]) -> None:
        for node in nodes:
            self._api.delete(f"/api/v1/nodes/{node['metadata']['name']}")

    def fill(self, group: Json) -> bool:
        """As many as its scaling group wants. False if there is none."""
        scaling = self._account.scaling_groups().get(scaling_group_name(group))
        if not scaling:
            return False
        wanted = max(scaling["MinSize"], min(scaling["DesiredCapacity"], scaling["MaxSize"]))
        present = self.of(group["metadata"]["name"])
        self.remove(present[wanted:])
        for _ in range(len(present), wanted):
            self._add(group, scaling["LaunchTemplate"])
        return True

    def _add(self, group: Json, template: Json) -> None:
        asked = {"LaunchTemplateId": template["LaunchTemplateId"], "Versions": [template["Version"]]}
        [version] = self._account.client("ec2").describe_launch_template_versions(**asked)["LaunchTemplateVersions"]
        boot = json.loads(version["LaunchTemplateData"]["TagSpecifications"][0]["Tags"][0]["Value"])
        assert boot["api"], "The machine was made before the API's balancer, so it could never join."
        number = next(self._numbers)
        role = "control-plane" if group["spec"]["role"] == "Master" else "node"
        labels = group["spec"]["nodeLabels"] | {
            f"node-role.kubernetes.io/{role}": "",
            "node.kubernetes.io/instance-type": version["LaunchTemplateData"]["InstanceType"],
        }
        status = objects.node(number, self._server.closed_port, "")["status"]
        status["nodeInfo"]["kubeletVersion"] = f"v{boot['version']}"
        status["addresses"] = [{"type": "InternalIP", "address": "127.0.0.1"}]
        metadata = {"name": f"i-{number:017x}", "labels": labels, "annotations": {TEMPLATE: template["Version"]}}
        self._api.post("/api/v1/nodes", {"metadata": metadata, "status": status})

    def serve_dns(self) -> None:
        deployments, pods = "/apis/apps/v1/namespaces/kube-system/deployments", "/api/v1/namespaces/kube-system/pods"
        if self._api.get(deployments)["items"]:
            return
        labels = {"k8s-app": "kube-dns"}
        pod: dict[str, Any] = {"containers": [{"name": "coredns", "image": "coredns.test/coredns"}]}
        spec = {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod}}
        self._api.post(deployments, {"metadata": {"name": "coredns"}, "spec": spec})
        counts = dict.fromkeys(("replicas", "readyReplicas", "availableReplicas", "updatedReplicas"), 1)
        self._api.patch(f"{deployments}/coredns/status", {"status": counts})
        self._api.post(pods, {"metadata": {"name": "coredns", "labels": labels}, "spec": pod})
        ready = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
        self._api.patch(f"{pods}/coredns/status", {"status": ready})
