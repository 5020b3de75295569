"""Three control planes go one at a time and two workers at once; then a backup takes the cluster back."""

import itertools
from collections.abc import Iterator

import pytest

from support import etcd
from support.cli import APPROVE
from support.cluster import Cluster, site

pytestmark = pytest.mark.slow


def versions(cluster: Cluster) -> set[str]:
    return {node["version"] for node in cluster.slipway.json("status", cluster.name)["nodes"]}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Cluster]:
    with site(tmp_path_factory, "large", *(f"10.77.11.{host}" for host in range(61, 66))) as cluster:
        cluster.slipway.apply(cluster.profile(control_planes=3, kubernetes="1.33.4"))
        cluster.slipway.run("backup", "large", "--to", cluster.slipway.folder / "before.backup")
        yield cluster


def test_control_planes_go_in_turn_and_workers_in_a_batch(cluster: Cluster) -> None:
    profile = cluster.profile(control_planes=3, kubernetes="1.34.3", upgrade={"batch": 2})
    cluster.slipway.run("apply", profile, *APPROVE, timeout=2400)
    assert versions(cluster) == {"1.34.3"}
    steps = {step["key"]: step for step in cluster.latest_operation()["steps"]}
    turns = sorted(
        (steps[f"{each.address}/upgrade-1.34.3"]["startedAt"], steps[f"{each.address}/kubelet-1.34.3"]["finishedAt"])
        for each in cluster.machines
    )
    assert [later[0] >= earlier[1] for earlier, later in itertools.pairwise(turns)] == [True, True, True, False]
    for machine in cluster.machines[:3]:
        assert "--initial-cluster-state=existing" in machine.run("cat /etc/kubernetes/manifests/etcd.yaml")
    assert cluster.slipway.json("plan", profile)["changes"] == []
    cluster.check()


def test_restoring_an_earlier_backup_undoes_the_upgrade(cluster: Cluster) -> None:
    cluster.slipway.run("restore", "large", "--from", cluster.slipway.folder / "before.backup", "--yes", timeout=1200)
    assert versions(cluster) == {"1.33.4"}
    assert not any("before-1.34.3.db" in each.run("ls /var/lib/slipway/snapshots") for each in cluster.machines[:3])
    assert etcd.members(cluster.machines[0]) == etcd.names(*cluster.machines[:3])
    assert cluster.slipway.json("plan", cluster.profile(control_planes=3, kubernetes="1.33.4"))["changes"] == []
    cluster.check()
