"""One machine on the oldest release, as root, whose sshd forwards nothing. The last test forgets the cluster."""

from collections.abc import Iterator

import pytest

from support.cli import APPROVE
from support.cluster import Cluster, problems, site
from support.lab import kubectl, lab_key
from support.state import unchanged

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def cluster(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Cluster]:
    with site(tmp_path_factory, "solo", "10.77.8.21") as cluster:
        cluster.machines[0].run("echo DisableForwarding yes >/etc/ssh/sshd_config.d/no.conf; systemctl restart ssh")
        cluster.slipway.apply(cluster.profile(kubernetes="1.33", ssh={"user": "root", "key": str(lab_key())}))
        cluster.await_quiet()
        yield cluster


def test_another_cluster_cannot_take_the_machine(cluster: Cluster) -> None:
    rival = cluster.slipway.profile("rival", *cluster.machines)
    with unchanged(*cluster.machines):
        found = problems(cluster.slipway, "apply", rival, *APPROVE, status=1)
    assert any("another cluster" in problem["cause"] and problem["subject"] == "10.77.8.21" for problem in found), found


def test_runs_workloads_on_the_newest_patch_of_its_release(cluster: Cluster) -> None:
    (node,) = cluster.get("nodes")
    assert node["status"]["nodeInfo"]["kubeletVersion"] == "v1.33.4"
    assert node["spec"].get("taints", []) == []
    cluster.check()


def test_forget_touches_nothing_and_lists_what_remains(cluster: Cluster) -> None:
    slipway, (machine,) = cluster.slipway, cluster.machines
    kubeconfig = slipway.kubeconfig("solo")
    cluster.await_quiet()
    with unchanged(machine):
        assert machine.address in slipway.run("forget", "solo", "--yes").text
        assert slipway.json("list") == []
        slipway.run("status", "solo", status=2)
        # Under another name it is somebody else's cluster; under its own it can be adopted again.
        found = problems(slipway, "apply", slipway.profile("other", machine), *APPROVE, status=1)
        assert slipway.json("plan", cluster.profile())["kind"] == "adopt"
    assert any("`solo`" in problem["cause"] and problem["subject"] == machine.address for problem in found), found
    assert kubectl(kubeconfig, "get", "--raw", "/readyz") == "ok"
