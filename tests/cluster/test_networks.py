"""Networks on which the plain way does not work."""

import socket
from collections.abc import Callable
from urllib.parse import urlsplit

import pytest

from support.cli import Slipway
from support.cluster import Cluster
from support.lab import Machine, kubectl, lab_key
from support.network import dropping_pod_packets, kept_apart, out_of_reach, pod_route_devices, route_through
from support.waiting import until

pytestmark = pytest.mark.slow

VXLAN = "slipway-vx"


def test_network_that_drops_pod_packets(slipway: Slipway, machines: Callable[..., list[Machine]]) -> None:
    cluster = Cluster(slipway, "cloudy", machines("10.77.6.11", "10.77.6.12", "10.77.6.13"))
    with dropping_pod_packets(*cluster.machines):
        slipway.apply(cluster.profile())
        cluster.check()
        assert [pod_route_devices(machine) for machine in cluster.machines] == [[VXLAN, VXLAN]] * 3
        cluster.cut_power()
        cluster.check()


def test_machines_on_different_subnets(slipway: Slipway, machines: Callable[..., list[Machine]]) -> None:
    router, control, near, far = machines("10.77.6.20", "10.77.6.21", "10.77.6.22", "10.77.7.21")
    route_through(router, control, near, far)
    cluster = Cluster(slipway, "split", [control, near, far])
    with kept_apart(control, far), kept_apart(near, far):
        slipway.apply(cluster.profile())
        cluster.check()
    assert sorted(pod_route_devices(control)) == ["eth0", VXLAN]
    assert pod_route_devices(far) == [VXLAN, VXLAN]


def accepts(host: str, port: int) -> bool:
    with socket.socket() as client:
        client.settimeout(1)
        return client.connect_ex((host, port)) == 0


def test_machines_behind_a_jump_host(slipway: Slipway, machines: Callable[..., list[Machine]]) -> None:
    jump, *nodes = machines("10.77.6.30", "10.77.6.31", "10.77.6.32", "10.77.6.33")
    cluster = Cluster(slipway, "hidden", nodes)
    with out_of_reach(*nodes):
        assert not accepts(nodes[0].address, 22)
        slipway.apply(cluster.profile(ssh={"user": "ops", "key": str(lab_key()), "jump": f"ops@{jump.address}"}))
        assert {key["host"] for key in slipway.json("host-key", "list")} == {each.address for each in (jump, *nodes)}

        # These two need no tunnel to be held.
        assert [node["ready"] for node in slipway.json("status", "hidden")["nodes"]] == [True] * 3
        assert len(slipway.run("kubectl", "hidden", "--", "get", "nodes", "-o", "name").stdout.split()) == 3

        assert "slipway tunnel hidden" in slipway.run("kubeconfig", "hidden").text
        kubeconfig = slipway.kubeconfig("hidden")
        server = urlsplit(kubectl(kubeconfig, "config", "view", "-o", "jsonpath={.clusters[0].cluster.server}"))
        assert server.hostname == "127.0.0.1"
        port = server.port or 443

        first = slipway.start("tunnel", "hidden")
        until("the tunnel listens", lambda: accepts("127.0.0.1", port))
        cluster.check()
        first.terminate()
        first.wait(60)
        assert not accepts("127.0.0.1", port)

        slipway.start("tunnel", "hidden")
        until("a new tunnel listens on the same port", lambda: accepts("127.0.0.1", port))
        assert kubectl(kubeconfig, "get", "--raw", "/readyz") == "ok"
    assert jump.run("ls /etc/slipway /etc/kubernetes 2>/dev/null || true") == ""
