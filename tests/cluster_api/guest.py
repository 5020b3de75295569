"""Plays what runs in the new cluster: kubelets, CoreDNS and OpenStack's cloud controller."""

import itertools

from cluster_api.charts import CILIUM_SIGN
from cluster_api.cloud import Cloud
from cluster_api.kinds import Objects, is_leaving, name_of
from support import objects
from support.apiserver import ApiServer
from support.objects import Object

BALANCER_FINALIZER = "service.kubernetes.io/load-balancer-cleanup"
SYSTEM = "kube-system"


class Guest:
    def __init__(self, server: ApiServer, cloud: Cloud, events: list[str]) -> None:
        self.server, self.cloud, self.events = server, cloud, events
        self.api, self._numbers = Objects(server.client()), itertools.count(5)

    def join(self, machine: Object, registration: Object) -> None:
        """With the labels that its kubelet sets, and those that Cluster API passes on."""
        node = objects.node(next(self._numbers), self.server.closed_port, "")
        [own] = (each["value"] for each in registration["kubeletExtraArgs"] if each["name"] == "node-labels")
        labels = dict(pair.split("=") for pair in own.split(","))
        labels |= {key: value for key, value in machine["metadata"]["labels"].items() if key.startswith("node-role.")}
        if "cluster.x-k8s.io/control-plane" in machine["metadata"]["labels"]:
            labels["node-role.kubernetes.io/control-plane"] = ""
        node["status"]["nodeInfo"]["kubeletVersion"] = machine["spec"]["version"]
        node["status"]["conditions"] = [objects.condition("Ready", "False")]
        self.api.create("Node", "", name_of(machine), {"labels": labels}, spec=node["spec"], status=node["status"])

    def leave(self, node: str) -> None:
        self.api.delete(self.api.get("Node", "", node))

    def has_controller(self) -> bool:
        return bool(self.api.get("DaemonSet", SYSTEM, "cloud-controller-manager"))

    def make_ready(self, node: str) -> bool:
        """No node is without both the pod network and the cloud controller."""
        if not (self.has_controller() and self.api.get("ConfigMap", SYSTEM, CILIUM_SIGN)):
            return False
        ready = {"status": {"conditions": [objects.condition("Ready", "True")]}}
        self.api.client.patch(f"/api/v1/nodes/{node}/status", ready)
        if not self.api.get("Deployment", SYSTEM, "coredns"):
            self._start_dns()
        return True

    def _start_dns(self) -> None:
        labels, pod = {"k8s-app": "kube-dns"}, {"containers": [{"name": "coredns", "image": "coredns"}]}
        made = self.api.create("Pod", SYSTEM, "coredns", {"labels": labels}, spec=pod)
        self.api.report(made, phase="Running", conditions=[{"type": "Ready", "status": "True"}])
        spec = {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod}}
        made = self.api.create("Deployment", SYSTEM, "coredns", spec=spec)
        self.api.report(made, replicas=1, readyReplicas=1, availableReplicas=1)

    def balance_services(self, cluster_id: str, subnet: str) -> None:
        for service in (each for each in self.api.all("Service") if each["spec"]["type"] == "LoadBalancer"):
            name = f"kube_service_{cluster_id}_{service['metadata']['namespace']}_{name_of(service)}"
            if is_leaving(service):
                with self.cloud.lock:
                    balancer = self.cloud.octavia.balancers.pop(self.cloud.octavia.having("name", name)["id"])
                    self.cloud.neutron.drop("ports", balancer["vip_port_id"])
                self.events.append(f"balancer of {name_of(service)} gone")
                self.api.merge(service, metadata={"finalizers": None})
            elif not service["metadata"].get("finalizers"):
                self.api.merge(service, metadata={"finalizers": [BALANCER_FINALIZER]})
                with self.cloud.lock:
                    self.cloud.octavia.add(name, subnet)
