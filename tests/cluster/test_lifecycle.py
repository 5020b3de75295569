"""Three machines, as `ops` with sudo, from plan to deletion. The tests share one cluster, and the last deletes it."""

from collections.abc import Iterator

import pytest

from support.cli import APPROVE
from support.cluster import Cluster, site
from support.network import pod_route_devices
from support.state import unchanged


@pytest.fixture(scope="module")
def bare(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Cluster]:
    with site(tmp_path_factory, "life", "10.77.4.11", "10.77.4.12", "10.77.4.13") as cluster:
        yield cluster


@pytest.fixture(scope="module")
def cluster(bare: Cluster) -> Cluster:
    bare.slipway.apply(bare.profile())
    return bare


def test_plan_changes_nothing(bare: Cluster) -> None:
    with unchanged(*bare.machines):
        plan = bare.slipway.json("plan", bare.profile(), "--accept-new-host-keys")
    steps = {change["step"] for change in plan["changes"]}
    assert {"10.77.4.11/init", "10.77.4.12/join", "10.77.4.13/join"} <= steps
    assert bare.slipway.json("list") == []


def test_apply_returns_with_nodes_ready_and_dns_available(cluster: Cluster) -> None:
    status = cluster.slipway.json("status", "life")
    assert {node["name"]: node["ready"] for node in status["nodes"]} == {"m4-11": True, "m4-12": True, "m4-13": True}
    (coredns,) = cluster.get("deployments", "-n", "kube-system")
    assert coredns["status"]["availableReplicas"] >= 1
    assert [(each["name"], each["state"]) for each in cluster.slipway.json("list")] == [("life", "ready")]


def test_second_apply_changes_nothing(cluster: Cluster) -> None:
    cluster.await_quiet()
    operations = cluster.slipway.json("activity")
    with unchanged(*cluster.machines):
        assert cluster.slipway.json("plan", cluster.profile())["changes"] == []
        cluster.slipway.run("apply", cluster.profile())
    assert cluster.slipway.json("activity") == operations


def test_passes_check_over_direct_routes(cluster: Cluster) -> None:
    cluster.check()
    assert [pod_route_devices(machine) for machine in cluster.machines] == [["eth0", "eth0"]] * 3


@pytest.mark.parametrize("runs_on", ["this computer", "the control plane"])
def test_kubectl_passes_on_arguments_and_exit_status(
    cluster: Cluster, runs_on: str, monkeypatch: pytest.MonkeyPatch
) -> None:
    if runs_on == "the control plane":
        monkeypatch.setitem(cluster.slipway.environment, "PATH", str(cluster.slipway.home))
    names = cluster.slipway.run("kubectl", "life", "--", "get", "nodes", "-o", "jsonpath={.items[*].metadata.name}")
    assert names.stdout.split() == ["m4-11", "m4-12", "m4-13"]
    assert "NotFound" in cluster.slipway.run("kubectl", "life", "--", "get", "node", "absent", status=1).stderr


def test_kubelets_serve_certificates_of_the_cluster_ca(cluster: Cluster) -> None:
    for machine in cluster.machines:
        verify = f"-CAfile /etc/kubernetes/pki/ca.crt -no-CApath -no-CAstore -verify_ip {machine.address}"
        handshake = machine.run(f"openssl s_client -connect {machine.address}:10250 {verify} </dev/null 2>&1")
        assert "Verification: OK" in handshake


def test_nodes_reach_the_api_through_their_own_proxy(cluster: Cluster) -> None:
    for worker in cluster.machines[1:]:
        server = worker.run("awk '/server:/ { print $2 }' /etc/kubernetes/kubelet.conf").strip()
        host, port = server.removeprefix("https://").split(":")
        assert host.startswith("127.")
        assert port != "6443"
        assert "haproxy" in worker.run(f"ss -Hltnp 'sport = {port}'")


def test_no_join_token_is_left(cluster: Cluster) -> None:
    assert cluster.get("secrets", "-A", "--field-selector=type=bootstrap.kubernetes.io/token") == []
    for machine in cluster.machines:
        token = r"'\b[a-z0-9]{6}\.[a-z0-9]{16}\b'"
        places = "/etc/slipway /etc/kubernetes /run/slipway* /root /home /tmp /var/tmp"
        assert machine.run(f"grep -rlsE {token} {places} || true") == ""


def test_no_secret_is_in_the_data_folder_or_a_log(cluster: Cluster) -> None:
    assert cluster.leaks() == []


def test_passes_check_after_all_machines_lose_power(cluster: Cluster) -> None:
    cluster.cut_power()
    cluster.check()
    assert cluster.slipway.json("plan", cluster.profile())["changes"] == []


def test_delete_leaves_no_trace_of_the_cluster(cluster: Cluster) -> None:
    cluster.slipway.run("delete", "life", *APPROVE)
    assert cluster.slipway.json("list") == []
    for machine in cluster.machines:
        assert machine.run("pgrep --list-name 'kube|etcd|coredns|containerd-shim' || true") == ""
        places = "/etc/{slipway,kubernetes,cni} /var/lib/{slipway,etcd,kubelet,containerd} /usr/local/{bin,sbin} /opt"
        assert machine.run(f"find {places} -type f 2>/dev/null || true") == ""
        assert machine.run("ip route show root 10.244.0.0/16") == ""
