"""One control plane grows to three, is mended, rebuilt and restored, and shrinks back. The tests run in order."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pytest

from support import etcd
from support.cli import APPROVE
from support.cluster import Cluster, problems, site
from support.lab import Machine, lab
from support.network import turn_ufw_on
from support.state import unchanged
from support.waiting import until

pytestmark = pytest.mark.slow

STOP_ETCD = "mv /etc/kubernetes/manifests/etcd.yaml /root; while pgrep -x etcd >/dev/null; do sleep 0.2; done"
START_ETCD = "mv /root/etcd.yaml /etc/kubernetes/manifests"


@dataclass
class Site:
    cluster: Cluster
    machines: dict[str, Machine]
    identity: str = ""

    def profile(self, control_planes: str) -> Path:
        """The machines are named by letters; `w` is the worker."""
        self.cluster.machines = [self.machines[letter] for letter in control_planes + "w"]
        return self.cluster.profile(control_planes=len(control_planes))

    def kubectl(self, *arguments: str) -> str:
        return self.cluster.kubectl(*arguments)

    def uids(self) -> str:
        return self.kubectl("get", "namespace", "kube-system", "earlier", "-o", "jsonpath={.items[*].metadata.uid}")

    def assert_run_by(self, control_planes: str) -> None:
        """The same cluster as at first, with exactly these members in etcd and behind the worker's proxy."""
        machines = [self.machines[letter] for letter in control_planes]
        assert etcd.members(machines[0]) == etcd.names(*machines)
        servers = self.machines["w"].run("awk '$1 == \"server\" { print $3 }' /etc/slipway/haproxy.cfg").split()
        assert set(servers) == {f"{machine.address}:6443" for machine in machines}
        assert self.uids() == self.identity
        assert self.cluster.slipway.json("plan", self.profile(control_planes))["changes"] == []


@pytest.fixture(scope="module")
def ha(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Site]:
    with site(tmp_path_factory, "ha", *(f"10.77.10.{host}" for host in range(11, 16))) as cluster:
        ha = Site(cluster, dict(zip("abcdw", cluster.machines, strict=True)))
        turn_ufw_on(ha.machines["d"])
        cluster.slipway.apply(ha.profile("a"))
        ha.kubectl("create", "namespace", "earlier")
        ha.identity = ha.uids()
        yield ha


def test_one_control_plane_grows_to_three(ha: Site) -> None:
    plan = ha.cluster.slipway.json("plan", ha.profile("ab"), "--accept-new-host-keys")
    assert any("no more failures than 1" in warning["cause"] for warning in plan["warnings"])
    ha.cluster.slipway.apply(ha.profile("abc"))
    ha.assert_run_by("abc")


def test_the_first_member_founds_nothing_when_it_loses_its_data_and_rejoins(ha: Site) -> None:
    slipway, first = ha.cluster.slipway, ha.machines["a"]
    first.run(f"{STOP_ETCD}; rm -rf /var/lib/etcd/member; {START_ETCD}")
    gave_up = "grep -rls 'cannot fetch cluster info' /var/log/pods || true"
    until("its etcd refuses to start", lambda: first.run(gave_up), pause=1)
    changes = slipway.json("plan", ha.profile("abc"))["changes"]
    assert any(each["subject"] == first.address and "lost etcd's data" in each["summary"] for each in changes)
    slipway.apply(ha.profile("abc"))
    ha.assert_run_by("abc")


def test_the_dead_first_control_plane_is_swapped_for_a_new_machine(ha: Site) -> None:
    slipway, first = ha.cluster.slipway, ha.machines["a"]
    lab("stop", first)
    assert first.address not in slipway.json("kubeconfig", "ha")["server"]
    (problem,) = problems(slipway, "apply", ha.profile("abc"), *APPROVE, status=1)
    assert (problem["subject"], problem["code"]) == (first.address, "unreachable")

    applied = slipway.json("apply", ha.profile("dbc"), *APPROVE)
    assert [left["subject"] for left in applied["left"]] == [first.address]
    ha.assert_run_by("dbc")
    ha.cluster.check()
    assert ha.cluster.leaks() == []


def test_what_would_lose_the_quorum_or_the_cluster_is_refused(ha: Site) -> None:
    slipway, (b, c, d) = ha.cluster.slipway, (ha.machines[letter] for letter in "bcd")
    lab("rm", ha.machines["a"])
    lab("up", ha.machines["a"])
    slipway.run("host-key", "forget", ha.machines["a"].address, "--yes")
    ha.cluster.await_quiet()
    c.run(STOP_ETCD)
    with unchanged(ha.machines["a"], b, d):
        (problem,) = problems(slipway, "apply", ha.profile("bc"), *APPROVE, status=1)
        assert "would lose the quorum" in problem["cause"]
        (problem,) = problems(slipway, "apply", ha.profile("a"), *APPROVE, status=2)
        assert "new, empty one" in problem["cause"]
    c.run(START_ETCD)


def test_a_control_plane_reinstalled_at_its_address_rejoins(ha: Site) -> None:
    slipway, reinstalled = ha.cluster.slipway, ha.machines["c"]
    lab("rm", reinstalled)
    lab("up", reinstalled)
    (problem,) = problems(slipway, "apply", ha.profile("dbc"), *APPROVE, status=1)
    assert problem["code"] == "host-key-changed"
    slipway.run("host-key", "forget", reinstalled.address, "--yes")
    slipway.apply(ha.profile("dbc"))
    ha.assert_run_by("dbc")


def test_rotation_rebuilds_every_control_plane(ha: Site) -> None:
    def nodes() -> dict[str, str]:
        return {node["metadata"]["name"]: node["metadata"]["uid"] for node in ha.cluster.get("nodes")}

    before = nodes()
    ha.cluster.slipway.run("rotate", "ha", "--only", "control", "--yes", timeout=1200)
    assert [name for name, uid in nodes().items() if before[name] == uid] == [ha.machines["w"].name]
    ha.assert_run_by("dbc")


def test_a_restore_after_losing_two_of_three_brings_back_what_was_deleted(ha: Site) -> None:
    slipway, backup = ha.cluster.slipway, ha.cluster.slipway.folder / "ha.backup"
    ha.kubectl("create", "configmap", "precious", "--from-literal=worth=much")
    slipway.run("backup", "ha", "--to", backup)
    ha.kubectl("delete", "configmap", "precious")
    lost = [ha.machines[letter] for letter in "bc"]
    lab("stop", *lost)
    (problem,) = problems(slipway, "apply", ha.profile("d"), *APPROVE, status=1)
    assert "restore a backup" in problem["remedy"]

    restored = slipway.json("restore", "ha", "--from", backup, "--yes")
    assert sorted(left["subject"] for left in restored["left"]) == [machine.address for machine in lost]
    assert ha.kubectl("get", "configmap", "precious", "-o", "jsonpath={.data.worth}") == "much"
    ha.assert_run_by("d")
    ha.cluster.check()

    # They come back with a majority of the old etcd between them.
    lab("up", *lost)
    until("they run again", lambda: all(each.run("pgrep -x etcd || true") for each in lost))
    slipway.apply(ha.profile("dbc"))
    ha.assert_run_by("dbc")
    assert ha.kubectl("get", "configmap", "precious", "-o", "jsonpath={.data.worth}") == "much"


def test_three_control_planes_shrink_to_one(ha: Site) -> None:
    ha.cluster.slipway.apply(ha.profile("d"))
    ha.assert_run_by("d")
    ha.cluster.check()
    assert "2379" not in ha.machines["d"].run("ufw status")
    for letter in "bc":
        assert ha.machines[letter].run("pgrep 'kube|etcd' || ls /var/lib/etcd /etc/slipway 2>/dev/null || true") == ""
