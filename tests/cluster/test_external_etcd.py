"""etcd as a service of its own: on a pool behind firewalls, and on the control planes."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path

import pytest

from support import etcd
from support.cli import APPROVE, profile_of
from support.cluster import Cluster, problems, site
from support.lab import Machine, kubectl, lab, run
from support.network import turn_ufw_on
from support.waiting import until

pytestmark = pytest.mark.slow

POOL = dict(zip("abcd", (Machine(f"10.77.11.{host}") for host in range(42, 46)), strict=True))


def profile(cluster: Cluster, members: str, **more: str) -> Path:
    settings = profile_of(cluster.name, *cluster.machines, **more)
    settings["pools"].append({"name": "store", "role": "etcd", "hosts": [POOL[letter].address for letter in members]})
    (path := cluster.slipway.folder / "pooled.json").write_text(json.dumps(settings))
    return path


def assert_stored_by(cluster: Cluster, members: str) -> None:
    machines = [POOL[letter] for letter in members]
    assert etcd.members(machines[0]) == etcd.names(*machines)
    assert cluster.kubectl("get", "configmap", "precious", "-o", "jsonpath={.data.worth}") == "much"
    assert cluster.slipway.json("plan", profile(cluster, members))["changes"] == []


class TestOnAPool:
    @pytest.fixture(scope="class")
    @classmethod
    def cluster(cls, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Cluster]:
        with site(tmp_path_factory, "pooled", "10.77.11.41", *(each.address for each in POOL.values())) as cluster:
            cluster.machines = cluster.machines[:1]
            for letter in "bd":
                turn_ufw_on(POOL[letter])
            cluster.slipway.apply(profile(cluster, "abc", kubernetes="1.33.4"))
            cluster.kubectl("create", "configmap", "precious", "--from-literal=worth=much")
            yield cluster

    def test_the_pool_holds_the_data_and_is_no_node(self, cluster: Cluster) -> None:
        assert_stored_by(cluster, "abc")
        assert cluster.machines[0].run("pgrep -x etcd || true") == ""
        assert POOL["a"].run("command -v kubelet containerd || true") == ""
        cluster.check()
        (problem,) = problems(cluster.slipway, "plan", cluster.profile(), status=2)
        assert "fixed when a cluster is created" in problem["cause"]

    def test_the_dead_first_member_is_swapped_with_no_restart_of_the_api(self, cluster: Cluster) -> None:
        server = cluster.machines[0].run("pgrep kube-apiserver")
        lab("stop", POOL["a"])
        cluster.slipway.apply(profile(cluster, "bcd"))
        assert_stored_by(cluster, "bcd")
        assert cluster.machines[0].run("pgrep kube-apiserver") == server

    def test_a_stopped_member_and_one_without_its_data_are_mended(self, cluster: Cluster) -> None:
        POOL["b"].run("systemctl stop slipway-etcd")
        cluster.slipway.apply(profile(cluster, "bcd"))
        POOL["c"].run("systemctl stop slipway-etcd; rm -rf /var/lib/etcd/member; systemctl start slipway-etcd")
        cluster.slipway.apply(profile(cluster, "bcd"))
        assert_stored_by(cluster, "bcd")

    def test_members_are_rebuilt_and_renewed(self, cluster: Cluster) -> None:
        def certificates() -> set[str]:
            return {POOL[letter].run("cat /etc/slipway/pki/etcd/server.crt") for letter in "bcd"}

        for command in (("rotate", "pooled", "--only", "store"), ("renew", "pooled")):
            before = certificates()
            cluster.slipway.run(*command, "--yes")
            assert not before & certificates()
            assert_stored_by(cluster, "bcd")

    def test_kubernetes_is_upgraded_above_it(self, cluster: Cluster) -> None:
        cluster.slipway.apply(profile(cluster, "bcd", kubernetes="1.34.3"))
        assert [node["version"] for node in cluster.slipway.json("status", "pooled")["nodes"]] == ["1.34.3"]
        assert_stored_by(cluster, "bcd")

    def test_a_restore_works_with_one_member_left(self, cluster: Cluster) -> None:
        backup = cluster.slipway.folder / "pooled.backup"
        cluster.slipway.run("backup", "pooled", "--to", backup)
        cluster.kubectl("delete", "configmap", "precious")
        lab("stop", POOL["b"], POOL["c"])
        cluster.slipway.run("restore", "pooled", "--from", backup, "--yes")
        assert_stored_by(cluster, "d")
        assert cluster.leaks() == []

    def test_delete_erases_the_pools_data(self, cluster: Cluster) -> None:
        cluster.slipway.run("delete", "pooled", *APPROVE)
        assert POOL["d"].run("pgrep -x etcd || ls /var/lib/etcd /etc/slipway 2>/dev/null || true") == ""
        assert "2379" not in POOL["d"].run("ufw status")


def test_on_the_control_planes_it_outlives_the_first(tmp_path_factory: pytest.TempPathFactory) -> None:
    with site(tmp_path_factory, "beside", "10.77.11.51", "10.77.11.52", "10.77.11.53") as cluster:
        slipway, (first, *others) = cluster.slipway, cluster.machines
        slipway.apply(cluster.profile(control_planes=3, etcd="external"))
        assert etcd.members(first) == etcd.names(*cluster.machines)
        assert "etcd-" not in cluster.kubectl("get", "pods", "-n", "kube-system")
        assert slipway.json("plan", cluster.profile(control_planes=3, etcd="external"))["changes"] == []
        cluster.check()

        tunnel = slipway.start("tunnel", "beside", "--json")
        port = until("the tunnel listens", lambda: listening_port(tunnel.pid))
        through_tunnel = ("--server", f"https://127.0.0.1:{port}")
        kubeconfig = slipway.kubeconfig("beside")
        kubectl(kubeconfig, *through_tunnel, "create", "namespace", "earlier")
        lab("stop", first)
        until("the tunnel leads to another", lambda: answers(kubeconfig, *through_tunnel), pause=1)

        cluster.machines = others
        slipway.apply(cluster.profile(control_planes=2, etcd="external"))
        assert etcd.members(others[0]) == etcd.names(*others)


def listening_port(pid: int) -> str | None:
    sockets = (line.split()[3] for line in run("ss", "-Hltnp").splitlines() if f"pid={pid}," in line)
    return next((address.rsplit(":", 1)[1] for address in sockets), None)


def answers(kubeconfig: Path, *flags: str) -> bool:
    with contextlib.suppress(RuntimeError):
        return "earlier" in kubectl(kubeconfig, *flags, "get", "namespaces", "--request-timeout=10s")
    return False
