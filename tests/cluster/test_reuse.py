"""A cluster grows and is deleted, and its machines make another. Each test goes on from the one before."""

from collections.abc import Iterator

import pytest

from support.cli import APPROVE
from support.cluster import Cluster, problems, site
from support.lab import booted, kubectl, lab
from support.network import out_of_reach, pod_route_devices
from support.state import unchanged
from support.waiting import until

pytestmark = pytest.mark.slow

VOLUME = "/var/lib/kubelet/pods/gone/volumes/data"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Cluster]:
    with site(tmp_path_factory, "first", "10.77.5.11", "10.77.5.12") as cluster, booted("10.77.5.13") as (spare,):
        cluster.slipway.apply(cluster.profile())
        cluster.await_quiet()
        cluster.machines = [*cluster.machines, spare]
        yield cluster


def test_adding_a_worker_touches_only_that_worker(cluster: Cluster) -> None:
    *old, new = cluster.machines
    plan = cluster.slipway.json("plan", cluster.profile(), "--accept-new-host-keys")
    assert {change["subject"] for change in plan["changes"] if change["action"] != "wait"} == {new.address}
    # The old nodes learn the route to the new one's pods by themselves.
    with unchanged(*old, but_for=("route 10.244.", "file /var/lib/slipway/nodes ")):
        cluster.slipway.apply(cluster.profile())
    cluster.check()


def test_a_new_name_for_a_worker_changes_only_the_record(cluster: Cluster) -> None:
    *others, renamed = cluster.machines
    (cluster.slipway.home / ".ssh").mkdir(exist_ok=True)
    (cluster.slipway.home / ".ssh/config").write_text(f"Host spare\n  HostName {renamed.address}\n")
    cluster.await_quiet()
    with unchanged(*cluster.machines):
        cluster.slipway.apply(cluster.slipway.profile("first", *others, {"address": "spare"}))


def test_delete_stops_at_a_busy_mount_and_keeps_its_data(cluster: Cluster) -> None:
    worker = cluster.machines[1]
    worker.run(f"""
        mkdir -p /srv/volume {VOLUME}
        echo precious >/srv/volume/file
        mount --bind /srv/volume {VOLUME}
        systemd-run --unit=user-of-volume --property=Type=exec --working-directory={VOLUME} sleep infinity
    """)
    (problem,) = problems(cluster.slipway, "delete", "first", *APPROVE, status=1)
    assert problem["subject"] == worker.address
    assert VOLUME in problem["cause"]
    assert worker.run(f"cat {VOLUME}/file") == "precious\n"
    assert [each["name"] for each in cluster.slipway.json("list")] == ["first"]

    worker.run("systemctl stop user-of-volume")
    cluster.slipway.run("delete", "first", *APPROVE)
    assert worker.run("cat /srv/volume/file") == "precious\n"
    assert [machine.run("ls /etc/slipway 2>/dev/null || true") for machine in cluster.machines] == [""] * 3
    assert cluster.slipway.json("list") == []


def test_the_same_machines_make_a_new_cluster(cluster: Cluster) -> None:
    # With another control plane, every machine's old pod range goes to another machine.
    cluster.name, cluster.machines = "second", [*cluster.machines[1:], cluster.machines[0]]
    cluster.slipway.apply(cluster.profile())
    cluster.check()


def test_routes_follow_the_nodes_while_slipway_is_closed(cluster: Cluster) -> None:
    *staying, leaving = cluster.machines
    assert [len(pod_route_devices(machine)) for machine in staying] == [2, 2]
    kubectl(cluster.slipway.kubeconfig("second"), "delete", "node", leaving.name)
    until("its route is gone", lambda: [len(pod_route_devices(machine)) for machine in staying] == [1, 1])


def test_delete_leaves_an_unreachable_machine_only_when_told_to(cluster: Cluster) -> None:
    *reachable, lost = cluster.machines
    lab("stop", lost)
    with out_of_reach(lost):
        (problem,) = problems(cluster.slipway, "delete", "second", *APPROVE, status=1)
        assert problem["subject"] == lost.address
        assert "--skip-unreachable" in problem["remedy"]
        assert [machine.run("systemctl is-active kubelet") for machine in reachable] == ["active\n"] * 2

        assert lost.address in cluster.slipway.run("delete", "second", "--skip-unreachable", *APPROVE).text
    assert cluster.slipway.json("list") == []
    assert [machine.run("pgrep kube || true") for machine in reachable] == ["", ""]
