"""What the command line reads from, and does to, the nodes of a real API server."""

import itertools
import re
import socket
from collections.abc import Iterator
from typing import Any

import pytest

from support.apiserver import ApiServer, apiserver, rule
from support.cli import Slipway
from support.cluster import problems
from support.metrics import metrics
from support.waiting import until

MIB = 1 << 20


@pytest.fixture(scope="module")
def server() -> Iterator[ApiServer]:
    # More than one page of pods.
    with apiserver("big", nodes=90, pods_each=30) as server:
        yield server


@pytest.fixture
def imported(slipway: Slipway, server: ApiServer) -> Slipway:
    slipway.run("import", server.admin)
    return slipway


def container(name: str, cpu: str, memory: str, **more: Any) -> Any:
    return {"name": name, "image": "none", "resources": {"requests": {"cpu": cpu, "memory": memory}}, **more}


def add_pod(server: ApiServer, name: str, node: str, **spec: Any) -> None:
    server.api.post("/api/v1/namespaces/default/pods", {"metadata": {"name": name}, "spec": {"nodeName": node, **spec}})


def test_capacity_sums_every_node_and_pod(imported: Slipway, server: ApiServer) -> None:
    status = imported.json("status", "big")
    assert status["counts"] == {"total": 90, "ready": 86, "pressure": 2, "notReady": 1, "unknown": 1, "cordoned": 1}
    assert (status["serverVersion"][:6], status["server"], status["limits"]) == ("1.34.3", server.url, [])
    assert status["capacity"]["requested"] == server.requested
    assert sum(pool["nodes"] for pool in status["pools"]) == sum(each["nodes"] for each in status["versions"]) == 90

    def takes_pods(spec: Any) -> bool:
        effects = {taint["effect"] for taint in spec.get("taints", [])}
        return not spec.get("unschedulable") and not effects & {"NoSchedule", "PreferNoSchedule"}

    open_nodes = [node for node in server.nodes if takes_pods(node["spec"])]
    schedulable = status["capacity"]["schedulable"]
    assert 0 < schedulable["nodes"] == len(open_nodes) < 90
    assert schedulable["allocatable"]["pods"] == sum(int(n["status"]["allocatable"]["pods"]) for n in open_nodes)
    assert schedulable["requested"]["pods"] == 30 * len(open_nodes)


def test_requests_are_counted_as_kubectl_counts_them(imported: Slipway, server: ApiServer) -> None:
    (node,) = server.load(1, ailment="")
    main, sidecar = container("main", "0.25", "1.5Gi"), container("side", "100m", "64Mi", restartPolicy="Always")
    server.api.post(
        "/apis/node.k8s.io/v1/runtimeclasses",
        {"metadata": {"name": "heavy"}, "handler": "heavy", "overhead": {"podFixed": {"cpu": "7m", "memory": "3Mi"}}},
    )
    add_pod(server, "sidecar", node, containers=[main], initContainers=[sidecar, container("init", "2", "1Mi")])
    add_pod(server, "overhead", node, containers=[main], runtimeClassName="heavy")
    add_pod(server, "ended", node, containers=[main])
    server.api.patch("/api/v1/namespaces/default/pods/ended/status", {"status": {"phase": "Succeeded"}})

    described = server.kubectl("describe", "node", node).partition("Allocated resources")[2]
    cpu, memory = (int(re.findall(pattern, described)[0]) for pattern in (r"cpu +(\d+)m", r"memory +(\d+)Mi"))
    # The scheduler goes by a whole pod's own requests, which this kubectl does not know yet.
    add_pod(server, "whole", node, containers=[main], resources={"requests": {"cpu": "1", "memory": "2Gi"}})
    wanted = {"cpuMillis": cpu + 1000, "memoryBytes": (memory + 2048) * MIB, "pods": 3}
    # The first reads protobuf, and the second JSON.
    assert imported.json("nodes", "big", "-l", f"kubernetes.io/hostname={node}")[0]["requested"] == wanted
    details = imported.json("node", "big", node)
    assert details["requested"] == wanted
    assert [(pod["name"], pod["status"]) for pod in details["pods"]][-1] == ("ended", "Completed")


def test_the_public_endpoint_is_the_first_that_is_not_internal(imported: Slipway, server: ApiServer) -> None:
    services = "/api/v1/namespaces/default/services"
    for name, address in (("a-internal", {"ip": "192.0.2.9"}), ("b-pending", None), ("c", {"hostname": "c.example"})):
        server.api.post(
            services, {"metadata": {"name": name}, "spec": {"type": "LoadBalancer", "ports": [{"port": 443}]}}
        )
        if address:
            server.api.patch(f"{services}/{name}/status", {"status": {"loadBalancer": {"ingress": [address]}}})
    found = [(each["address"], each["internal"], each["ports"]) for each in imported.json("status", "big")["endpoints"]]
    assert found == [("192.0.2.9", True, ["443/TCP"]), (None, False, ["443/TCP"]), ("c.example", False, ["443/TCP"])]
    assert imported.run("endpoint", "big", "default").stdout == "c.example\n"
    assert "No Service" in imported.run("endpoint", "big", "kube-system", status=1).stderr


def test_usage_comes_from_the_metrics_api(imported: Slipway, server: ApiServer) -> None:
    with metrics(server):
        before = server.audit.count(resource="nodes/proxy")
        nodes = imported.json("nodes", "big", "--sort", "cpu")
    shares = [node["used"]["cpuMillis"] / node["allocatable"]["cpuMillis"] for node in nodes if node["used"]]
    assert len(shares) == len(nodes) - 1
    assert (nodes[-1]["status"], nodes[-1]["used"]) == ("unknown", None)
    assert all(fuller > emptier - 0.011 for fuller, emptier in itertools.pairwise(shares))
    assert server.audit.count(resource="nodes/proxy") == before


def test_a_user_who_may_only_list_nodes_is_told_the_rest(slipway: Slipway, server: ApiServer) -> None:
    slipway.run("import", server.user(rule("list", "nodes"), context="viewer").kubeconfig)
    status = slipway.json("status", "viewer")
    assert len(status["nodes"]) == len(server.nodes)
    assert (status["capacity"]["requested"], status["endpoints"]) == (None, None)
    assert [each["cause"] for each in status["limits"]] == [
        f"This user may not list {k}." for k in ("pods", "services")
    ]
    limits = slipway.json("node", "viewer", status["nodes"][0]["name"])["limits"]
    assert {each["subject"]: each["code"] for each in limits} == dict.fromkeys(("pods", "events", "usage"), "forbidden")

    slipway.run("import", server.user(rule("list", "pods"), context="blind").kubeconfig)
    assert slipway.json("status", "blind")["summary"] == "This user may not see the cluster's nodes."


def test_a_clusters_text_cannot_drive_the_terminal(imported: Slipway, server: ApiServer) -> None:
    node, message = server.nodes[1]["metadata"]["name"], "\x1b]0;title\x07\x1b[2Jgone\r\x9b31m"
    server.api.patch(
        f"/api/v1/nodes/{node}/status", {"status": {"conditions": [{"type": "Ready", "message": message}]}}
    )
    printed = imported.run("node", "big", node).stdout
    assert "gone" in printed
    assert not set(printed) & set("\x1b\x07\r\x9b")


def test_nodes_are_cordoned_by_name_or_label(imported: Slipway, server: ApiServer) -> None:
    def cordoned() -> set[str]:
        return set(server.kubectl("get", "nodes", "--field-selector=spec.unschedulable=true", "-o", "name").split())

    before, first = cordoned(), server.nodes[0]["metadata"]["name"]
    (unknown,) = problems(imported, "cordon", "big", first, "nowhere", status=2)
    assert unknown["subject"] == "nowhere"
    imported.run("cordon", "big", "-l", " ", status=2)
    assert cordoned() == before
    chosen = imported.json("cordon", "big", "-l", "node-role.kubernetes.io/control-plane")["nodes"]
    assert cordoned() - before == {f"node/{name}" for name in chosen}
    assert len(chosen) == 3
    imported.run("uncordon", "big", *chosen)
    assert cordoned() == before


def test_a_drain_cordons_all_before_it_evicts(imported: Slipway, server: ApiServer) -> None:
    nodes = server.load(2, pods_each=2, ailment="")
    imported.run("drain", "big", *nodes, status=2)
    drain = imported.start("drain", "big", *nodes, "--yes")

    def stop_evicted_pods_as_a_kubelet_would() -> bool:
        for node in nodes:
            for pod in server.api.get(f"/api/v1/pods?fieldSelector=spec.nodeName={node}")["items"]:
                if (meta := pod["metadata"]).get("deletionTimestamp"):
                    assert all(server.api.get(f"/api/v1/nodes/{each}")["spec"]["unschedulable"] for each in nodes)
                    server.api.delete(
                        f"/api/v1/namespaces/{meta['namespace']}/pods/{meta['name']}?gracePeriodSeconds=0"
                    )
        return drain.poll() is not None

    until("the drain has ended", stop_evicted_pods_as_a_kubelet_would)
    assert drain.returncode == 0
    assert server.audit.count(user="admin", resource="pods/eviction") == 4
    assert [imported.json("node", "big", node)["pods"] for node in nodes] == [[], []]
    assert [(each["state"], each["operation"]) for each in imported.json("list")] == [("ready", None)]


def test_a_drain_does_not_wait_for_a_silent_kubelet(imported: Slipway, server: ApiServer) -> None:
    (node,) = server.load(1, pods_each=2, ailment="")
    server.set_ready(node, "Unknown")
    imported.run("drain", "big", node, "--yes")
    assert [pod["status"] for pod in imported.json("node", "big", node)["pods"]] == ["Terminating"] * 2


def test_the_fleet_shows_a_silent_cluster_beside_a_live_one(imported: Slipway, server: ApiServer) -> None:
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = {"server": f"https://127.0.0.1:{silent.getsockname()[1]}"}
        imported.run("import", server.kubeconfig({"token": "dummy"}, "silent", cluster=address))
        fleet = imported.json("fleet")
    assert [(each["name"], each["health"]) for each in fleet] == [("big", "degraded"), ("silent", "unreachable")]
    assert fleet[0]["counts"]["total"] == len(server.nodes)
    assert fleet[0]["expiresAt"]


def test_status_reads_a_large_clusters_pods_only_when_asked(slipway: Slipway) -> None:
    with apiserver("wide", nodes=101, pods_each=1) as server:
        slipway.run("import", server.admin)
        quick = slipway.json("status", server.context)
        assert (len(quick["nodes"]), quick["capacity"]["requested"]) == (101, None)
        assert ["--requests" in limit["remedy"] for limit in quick["limits"]] == [True]
        assert not server.audit.count("admin", "list", "pods", 0)
        whole = slipway.json("status", server.context, "--requests")
        assert (whole["capacity"]["requested"], whole["limits"]) == (server.requested, [])
        requested = [slipway.json("fleet", *flags)[0]["capacity"]["requested"] for flags in ([], ["--requests"])]
        assert requested == [None, server.requested]
