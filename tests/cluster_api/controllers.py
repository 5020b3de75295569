"""Plays the management cluster's controllers: the operator, Cluster API and its OpenStack provider.

Each round takes every object one stage further. It has room for one cluster, whose API is the guest's.
"""

import base64
import contextlib
import itertools
import json
import threading
import traceback
from collections.abc import Iterator

from clouds.fakes.openstack.keystone import SECRET
from cluster_api.cloud import FLAVOURS, IMAGES, Cloud
from cluster_api.guest import Guest
from cluster_api.kinds import (
    CORE,
    OF_CORE,
    OF_OPERATOR,
    OF_PROVIDER,
    Objects,
    group_of,
    is_leaving,
    name_of,
    real_definition,
)
from support.apiserver import ApiServer, encoded
from support.json_client import RefusedError
from support.objects import Object

FINALIZER, CLONED_FROM, POOL = "cluster-api.test/held", "cluster.x-k8s.io/cloned-from-name", "slipway.dev/pool"
CONTROL_PLANE, DEPLOYMENT = "cluster.x-k8s.io/control-plane", "cluster.x-k8s.io/deployment-name"
STAGES = ("BootstrapConfigReady", "InfrastructureReady", "NodeHealthy", "Ready")
IN_NAMESPACE = (*OF_CORE, *OF_PROVIDER, "Secret", "Deployment", "Role", "RoleBinding", "ServiceAccount")
BUILDING, NO_QUOTA = "Instance is BUILD", "Quota exceeded for cores"


def condition(kind: str, holds: bool, message: str = "") -> Object:
    said = {"reason": "Done" if holds else "Waiting", "message": "" if holds else message}
    return {"type": kind, "status": str(holds), "lastTransitionTime": "2026-01-01T00:00:00Z", **said}


def stages_passed(machine: Object) -> int:
    return sum(each["status"] == "True" for each in machine.get("status", {}).get("conditions", []))


def machine_part(group: Object) -> Object:
    return dict(group["spec"].get("machineTemplate") or group["spec"]["template"])


class Controllers:
    def __init__(self, host: ApiServer, guest: ApiServer, cloud: Cloud) -> None:
        self.api, self.cloud = Objects(host.client()), cloud
        self.events: list[str] = []
        self.guest = Guest(guest, cloud, self.events)
        # The pools whose servers stay in BUILD, and those whose new servers fail.
        self.held: set[str] = set()
        self.failing: set[str] = set()
        self.crashes: list[str] = []
        self._numbers = itertools.count(1)

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        stop = threading.Event()

        def work() -> None:
            while not stop.wait(0.2) and not self.crashes:
                try:
                    self.round()
                except Exception as error:
                    # What Slipway or a test changed meanwhile is seen in the next round.
                    if not (isinstance(error, RefusedError) and error.status in (404, 409, 429)):
                        self.crashes.append(traceback.format_exc())

        thread = threading.Thread(target=work, daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()
            assert not self.crashes, self.crashes[0]

    def round(self) -> None:
        for provider in (each for kind in OF_OPERATOR for each in self.api.all(kind) if "status" not in each):
            kinds = OF_PROVIDER if provider["kind"] == "InfrastructureProvider" else OF_CORE
            self.api.define(*map(real_definition, kinds))
            self.events.append(f"{provider['kind']} installed")
            self.api.report(provider, conditions=[condition("Ready", True)])
        for cluster in self.api.all("Cluster"):
            self.cluster(cluster)
        for each in self.api.all("Deployment"):
            counts = dict.fromkeys(("replicas", "updatedReplicas", "readyReplicas", "availableReplicas"), 1)
            self.api.report(each, observedGeneration=each["metadata"]["generation"], **counts)
        for namespace in filter(is_leaving, self.api.all("Namespace")):
            for each in (each for kind in IN_NAMESPACE for each in self.api.all(kind, name_of(namespace))):
                self.api.delete(each)
            finished = namespace | {"apiVersion": "v1", "spec": {"finalizers": []}}
            self.api.client.send("PUT", f"{self.api.place(namespace)}/finalize", finished)

    def adopt(self, cluster: Object, item: Object, *, holds: bool = False) -> None:
        owner = {"apiVersion": CORE, "kind": "Cluster", "name": name_of(cluster), "uid": cluster["metadata"]["uid"]}
        if item and "ownerReferences" not in item["metadata"] and not is_leaving(item):
            self.api.merge(item, metadata={"ownerReferences": [owner], "finalizers": [FINALIZER] if holds else None})

    def release(self, item: Object) -> None:
        self.api.merge(item, metadata={"finalizers": None})

    def cluster(self, cluster: Object) -> None:
        namespace, name = cluster["metadata"]["namespace"], name_of(cluster)
        infrastructure = self.api.get("OpenStackCluster", namespace, cluster["spec"]["infrastructureRef"]["name"])
        secret = self.api.get("Secret", namespace, infrastructure["spec"]["identityRef"]["name"])
        clouds = json.loads(base64.b64decode(secret["data"]["clouds.yaml"]))["clouds"]
        assert SECRET in clouds[infrastructure["spec"]["identityRef"]["cloudName"]]["auth"].values()
        groups = self.api.all("KubeadmControlPlane", namespace) + self.api.all("MachineDeployment", namespace)
        if is_leaving(cluster):
            return self.tear_down(cluster, infrastructure, groups)
        if not cluster["metadata"].get("finalizers"):
            return self.api.merge(cluster, metadata={"finalizers": [FINALIZER]})
        if "network" not in infrastructure.get("status", {}):
            return self.make_network(cluster, infrastructure)
        for group in groups:
            self.adopt(cluster, group, holds=True)
            self.group(cluster, infrastructure, group)
        joined = [each for each in self.api.all("Machine", namespace) if "nodeRef" in each.get("status", {})]
        if joined and not self.api.get("Secret", namespace, f"{name}-kubeconfig"):
            data = {"value": encoded(self.guest.server.admin.read_bytes())}
            self.api.create("Secret", namespace, f"{name}-kubeconfig", type="cluster.x-k8s.io/secret", data=data)
        has_api = bool(self.api.get("Secret", namespace, f"{name}-kubeconfig"))
        self.api.report(cluster, initialization={"infrastructureProvisioned": True, "controlPlaneInitialized": has_api})
        subnet = infrastructure["status"]["network"]["subnets"][0]["id"]
        return self.guest.balance_services(cluster["metadata"]["labels"]["slipway.dev/cluster"], subnet)

    def make_network(self, cluster: Object, infrastructure: Object) -> None:
        spec, neutron, name = infrastructure["spec"], self.cloud.neutron, name_of(cluster)
        self.adopt(cluster, infrastructure)
        with self.cloud.lock:
            assert neutron.held["networks"][spec["externalNetwork"]["id"]]["router:external"]
            if "managedSubnets" in spec:
                network, cidr = neutron.add("networks", name=name)["id"], spec["managedSubnets"][0]["cidr"]
                subnet = neutron.add("subnets", name=name, network_id=network, cidr=cidr, ip_version=4)
                gateway = {"network_id": spec["externalNetwork"]["id"]}
                neutron.attach(neutron.add("routers", name=name, external_gateway_info=gateway)["id"], subnet["id"])
            else:
                subnet = neutron.held["subnets"][spec["subnets"][0]["id"]]
        subnets = [{key: subnet[key] for key in ("id", "name", "cidr")}]
        found = {"id": subnet["network_id"], "name": name, "subnets": subnets}
        self.api.report(infrastructure, ready=True, network=found)

    def tear_down(self, cluster: Object, infrastructure: Object, groups: list[Object]) -> None:
        if "cluster deleting" not in self.events:
            self.events.append("cluster deleting")
        for group in groups:
            self.group(cluster, infrastructure, group) if is_leaving(group) else self.api.delete(group)
        if groups:
            return
        if "managedSubnets" in infrastructure["spec"] and (network := infrastructure.get("status", {}).get("network")):
            with self.cloud.lock:
                neutron = self.cloud.neutron
                own, *others = neutron.where("ports", network_id=network["id"])
                # A Service's balancer holds the router for ever.
                if others:
                    return
                for kind, key in (("ports", own["id"]), ("routers", own["device_id"]), ("networks", network["id"])):
                    neutron.drop(kind, key)
        self.release(cluster)
        self.api.delete(infrastructure)

    def group(self, cluster: Object, infrastructure: Object, group: Object) -> None:
        namespace, is_control = group["metadata"]["namespace"], group["kind"] == "KubeadmControlPlane"
        own = {CONTROL_PLANE: ""} if is_control else {DEPLOYMENT: name_of(group)}
        machines = [it for it in self.api.all("Machine", namespace) if own.items() <= it["metadata"]["labels"].items()]
        servers = {name_of(each): each for each in self.api.all("OpenStackMachine", namespace)}
        template, wanted = machine_part(group)["spec"]["infrastructureRef"]["name"], group["spec"]["replicas"]
        for machine in machines:
            if is_leaving(machine):
                self.destroy(machine, servers.get(name_of(machine), {}))
            elif is_leaving(group):
                self.api.delete(machine)
            elif stages_passed(machine) < len(STAGES):
                self.advance(cluster, infrastructure, group, machine, servers[name_of(machine)])
        if is_leaving(group):
            return None if machines else self.release(group)

        staying = sorted((each for each in machines if not is_leaving(each)), key=name_of)
        new = [each for each in staying if servers[name_of(each)]["metadata"]["annotations"][CLONED_FROM] == template]
        old = [each for each in staying if each not in new]
        ready = [each for each in staying if stages_passed(each) == len(STAGES)]
        surge = 1 if is_control else group["spec"]["rollout"]["strategy"]["rollingUpdate"]["maxSurge"]
        if spare := [each for each in old if each not in ready or len(ready) > wanted] or new[wanted:]:
            self.api.delete(spare[-1])
        elif len(new) < wanted and len(machines) < wanted + surge and not (is_control and len(ready) < len(machines)):
            self.make_machine(cluster, group, template, own)
        return self.api.report(group, observedGeneration=group["metadata"]["generation"])

    def config(self, group: Object) -> Object:
        if reference := machine_part(group)["spec"].get("bootstrap", {}).get("configRef"):
            template = self.api.get("KubeadmConfigTemplate", group["metadata"]["namespace"], reference["name"])
            return dict(template["spec"]["template"]["spec"])
        return dict(group["spec"]["kubeadmConfigSpec"])

    def make_machine(self, cluster: Object, group: Object, template_name: str, own: Object) -> None:
        namespace, part = group["metadata"]["namespace"], machine_part(group)
        name = f"{name_of(group)}-{next(self._numbers):05}"
        template = self.api.get("OpenStackMachineTemplate", namespace, template_name)
        self.adopt(cluster, template)
        origin = {"annotations": {CLONED_FROM: template_name}}
        self.api.create("OpenStackMachine", namespace, name, origin, spec=template["spec"]["template"]["spec"])
        spec = {
            "clusterName": name_of(cluster),
            "version": group["spec"].get("version") or part["spec"]["version"],
            "bootstrap": {"dataSecretName": name},
            "infrastructureRef": {"apiGroup": group_of("OpenStackMachine"), "kind": "OpenStackMachine", "name": name},
        }
        metadata = {"labels": part["metadata"]["labels"] | own, "finalizers": [FINALIZER]}
        self.api.create("Machine", namespace, name, metadata, spec=spec)
        self.events.append(f"{metadata['labels'][POOL]} made {spec['version']}")

    def advance(self, cluster: Object, infrastructure: Object, group: Object, machine: Object, server: Object) -> None:
        passed, pool, name = stages_passed(machine), machine["metadata"]["labels"][POOL], name_of(machine)
        has_api = cluster.get("status", {}).get("initialization", {}).get("controlPlaneInitialized")
        more: Object = {}
        if passed == 0:
            passed += bool(has_api or CONTROL_PLANE in machine["metadata"]["labels"])
        elif passed == 1 and (pool in self.failing or self.instance(machine)):
            self.fail(infrastructure, server)
        elif passed == 1 and pool not in self.held:
            self.boot(name, server["spec"], infrastructure["spec"]["tags"])
            passed += 1
        elif passed == 2:
            self.guest.join(machine, self.config(group)["joinConfiguration"]["nodeRegistration"])
            passed, more = passed + 1, {"nodeRef": {"name": name}}
        elif passed == 3:
            passed += self.guest.make_ready(name)
        conditions = [condition(kind, at < passed, BUILDING if at == 1 else "") for at, kind in enumerate(STAGES)]
        self.api.report(machine, conditions=conditions, **more)

    def instance(self, item: Object) -> Object:
        return self.api.get("OpenStackServer", item["metadata"]["namespace"], name_of(item))

    def fail(self, infrastructure: Object, server: Object) -> None:
        """The provider tells of it in an OpenStackServer, and leaves the OpenStackMachine waiting."""
        spec = {key: server["spec"][key] for key in ("flavorID", "image")}
        spec |= {"identityRef": infrastructure["spec"]["identityRef"], "ports": [], "sshKeyName": ""}
        place = server["metadata"]["namespace"], name_of(server)
        instance = self.instance(server) or self.api.create("OpenStackServer", *place, spec=spec)
        conditions = [condition("InstanceReady", False, NO_QUOTA)]
        self.api.report(instance, ready=False, instanceState="ERROR", conditions=conditions)

    def boot(self, name: str, spec: Object, tags: list[str]) -> None:
        """All that it names must be there, once."""
        [size] = (each for each in FLAVOURS if each["id"] == spec["flavorID"])
        assert any(each["id"] == spec["image"]["id"] for each in IMAGES)
        assert size["disk"] or spec["rootVolume"]["sizeGiB"]
        with self.cloud.lock:
            if wanted := spec.get("serverGroup"):
                assert [each["name"] for each in self.cloud.nova.groups.values()].count(wanted["filter"]["name"]) == 1
            self.cloud.nova.add(name, size, tags, "")

    def destroy(self, machine: Object, server: Object) -> None:
        self.guest.leave(name_of(machine))
        with self.cloud.lock:
            servers = self.cloud.nova.servers
            for key in [key for key, each in servers.items() if each["name"] == name_of(machine)]:
                del servers[key]
        self.api.delete(self.instance(machine))
        self.api.delete(server)
        self.events.append(f"{machine['metadata']['labels'][POOL]} lost {machine['spec']['version']}")
        self.release(machine)
