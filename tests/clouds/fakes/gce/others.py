"""What others make in the project: its people, the cloud's controller, and the CSI driver."""

import json
import uuid

from clouds.fakes.gce import rules
from clouds.fakes.gce.common import HOME, REGION, ZONES
from clouds.fakes.gce.iam import Iam
from clouds.fakes.gce.store import Store

ZONE = ZONES[REGION][0]
DEFAULT = f"{HOME}global/networks/default"


def _open(store: Store, name: str, port: str, **more: object) -> None:
    body = {"allowed": [{"IPProtocol": "tcp", "ports": [port]}], **more}
    store.put(f"global/firewalls/{name}", rules.firewall(store, "", body))


def add_people(store: Store, iam: Iam) -> None:
    """The default network, whose rules open SSH on every machine, and another cluster with Services."""
    store.put("global/networks/default", {"autoCreateSubnetworks": True})
    subnets = f"regions/{REGION}/subnetworks"
    store.put(f"{subnets}/default", {"network": DEFAULT, "ipCidrRange": "10.164.0.0/20", "purpose": "PRIVATE"})
    proxies = {"network": DEFAULT, "ipCidrRange": "10.200.0.0/23", "purpose": "REGIONAL_MANAGED_PROXY"}
    store.put(f"{subnets}/a-proxy-only", proxies)
    _open(store, "default-allow-ssh", "22", priority=65534)
    _open(store, "office", "1-20000", sourceRanges=["192.0.2.0/24"])
    # It has the name that a cluster's boot disk would get by default.
    store.put(f"zones/{REGION}-a/disks/demo-k3f9-control-1", {"status": "READY"})
    disk = store.put(
        f"zones/{ZONE}/disks/theirs", {"status": "READY", "users": [f"{HOME}zones/{ZONE}/instances/theirs"]}
    )
    machine = {
        "status": "RUNNING",
        "disks": [{"source": disk["selfLink"], "autoDelete": True}],
        "networkInterfaces": [{"network": DEFAULT, "subnetwork": f"{HOME}{subnets}/default"}],
    }
    store.put(f"zones/{ZONE}/instances/theirs", machine)
    add_services(store, DEFAULT, "their-nodes")
    add_volume(store, {})
    theirs = "serviceAccount:" + iam.add("their-robot", {"description": "Deploys the shop"})["email"]
    until = {"title": "For now", "expression": "request.time < timestamp('2030-01-01T00:00:00Z')"}
    iam.bindings += [
        {"role": "roles/compute.viewer", "members": ["user:guest@example.com"], "condition": until},
        {"role": "roles/compute.loadBalancerAdmin", "members": [theirs]},
    ]


def add_services(store: Store, network: str, node_tag: str) -> None:
    """An external and an internal balancer, named as in cloud-provider-gcp's gce_loadbalancer_naming.go."""
    cluster, external, internal = uuid.uuid4().hex[:16], f"a{uuid.uuid4().hex[:31]}", f"a{uuid.uuid4().hex[:31]}"
    for name, port in [
        (f"k8s-fw-{external}", "80"),
        (f"k8s-fw-{internal}", "8080"),
        (f"k8s-{cluster}-node-http-hc", "10256"),
        (f"k8s-{cluster}-node-hc", "10256"),
    ]:
        _open(store, name, port, network=network, targetTags=[node_tag])

    def put(path: str, **body: object) -> str:
        description = json.dumps({"kubernetes.io/service-name": "default/web"})
        return store.put(path, {"description": description, **body})["selfLink"]

    here = f"regions/{REGION}"
    pool = put(f"{here}/targetPools/{external}", healthChecks=[put(f"global/httpHealthChecks/k8s-{cluster}-node")])
    put(f"{here}/forwardingRules/{external}", target=pool, IPAddress="127.78.1.1")
    backends = [{"group": put(f"zones/{ZONE}/instanceGroups/k8s-ig--{cluster}", network=network)}]
    checks = [put(f"global/healthChecks/k8s-{cluster}-node")]
    service = put(f"{here}/backendServices/{internal}", backends=backends, healthChecks=checks)
    put(f"{here}/forwardingRules/{internal}", backendService=service, network=network, IPAddress="127.78.1.2")


def add_volume(store: Store, labels: dict[str, str]) -> None:
    name = f"pvc-{uuid.uuid4()}"
    description = {"kubernetes.io/created-for/pv/name": name, "storage.gke.io/created-by": "pd.csi.storage.gke.io"}
    store.put(
        f"zones/{ZONE}/disks/{name}", {"status": "READY", "description": json.dumps(description), "labels": labels}
    )
