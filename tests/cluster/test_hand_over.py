"""Two operators share one cluster: the second adopts it, the lease keeps them apart, and either can finish it."""

import signal
from collections.abc import Iterator

import pytest

from support.cli import APPROVE
from support.cluster import Cluster, another_computer, problems, site
from support.interrupting import kill_during, steps_in, while_running
from support.lab import Machine
from support.state import unchanged
from support.waiting import until

pytestmark = pytest.mark.slow

SPARE = Machine("10.77.11.33")
BALANCED = ("service", "balanced", "-n", "shop")


@pytest.fixture(scope="module")
def first(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Cluster]:
    with site(tmp_path_factory, "shared", "10.77.11.31", "10.77.11.32", SPARE.address) as cluster:
        cluster.machines = cluster.machines[:2]
        cluster.slipway.apply(cluster.profile())
        yield cluster


@pytest.fixture(scope="module")
def second(first: Cluster) -> Iterator[Cluster]:
    with another_computer(first, "second") as cluster:
        yield cluster


def node_uids(cluster: Cluster) -> list[str]:
    return [cluster.uid("node", machine.name) for machine in cluster.machines]


def test_a_fresh_slipway_adopts_the_cluster_without_changing_it(first: Cluster, second: Cluster) -> None:
    first.await_quiet()
    with unchanged(*first.machines):
        assert second.slipway.json("apply", second.profile(), *APPROVE)["kind"] == "adopt"
    (theirs,), (ours,) = first.slipway.json("list"), second.slipway.json("list")
    assert (ours["id"], ours["kubernetes"], ours["state"]) == (theirs["id"], theirs["kubernetes"], "ready")
    assert node_uids(second) == node_uids(first)
    for each in (first, second):
        assert each.slipway.json("plan", each.profile())["changes"] == []


def test_the_lease_keeps_a_second_operator_out_until_the_first_is_done(first: Cluster, second: Cluster) -> None:
    first.machines = [*first.machines, SPARE]
    adding = first.slipway.start("apply", first.profile(), *APPROVE)
    while_running(adding, "a step ran", lambda: bool(steps_in("running", first)))
    adding.send_signal(signal.SIGSTOP)
    labelled = second.profile(worker_pool={"labels": {"by": "second"}})
    (problem,) = problems(second.slipway, "apply", labelled, *APPROVE, status=1)
    assert (problem["code"], problem["subject"]) == ("busy", "shared")
    adding.send_signal(signal.SIGCONT)
    assert adding.wait(400) == 0

    warnings = second.slipway.json("apply", labelled, *APPROVE)["warnings"]
    assert any(SPARE.address in warning["subject"] for warning in warnings)
    assert len(second.get("nodes")) == 3
    second.machines = first.machines
    second.slipway.apply(second.profile())
    assert first.slipway.json("plan", first.profile())["changes"] == []


def test_a_stopped_kubelet_and_a_deleted_node_are_mended(second: Cluster) -> None:
    _, stopped, deleted = second.machines
    stopped.run("systemctl stop kubelet")
    second.kubectl("delete", "node", deleted.name)
    steps = {change["step"] for change in second.slipway.json("plan", second.profile())["changes"]}
    assert {f"{stopped.address}/kubelet", f"{deleted.address}/kubelet"} <= steps
    second.slipway.apply(second.profile())
    second.check()


def test_rotation_keeps_its_progress_across_a_kill(second: Cluster) -> None:
    slipway, (control, _, last) = second.slipway, second.machines
    (problem,) = problems(slipway, "rotate", "shared", "--only", control.name, "--yes", status=1)
    assert "only control plane" in problem["cause"]
    before = node_uids(second)
    kill_during(second, slipway.start("rotate", "shared", "--yes"), last, "runtime")
    done = second.uid("node", second.machines[1].name)
    slipway.run("resume", "shared")
    after = node_uids(second)
    assert [old == new for old, new in zip(before, after, strict=True)] == [True, False, False]
    assert after[1] == done
    assert slipway.json("plan", second.profile())["changes"] == []
    second.check()


def test_delete_waits_for_balancers_to_be_given_back(second: Cluster) -> None:
    second.kubectl("create", "namespace", "shop")
    second.kubectl("create", "service", "loadbalancer", "balanced", "-n", "shop", "--tcp=80")
    second.kubectl("patch", *BALANCED, "-p", '{"metadata": {"finalizers": ["example.com/balancer"]}}')
    second.kubectl("create", "deployment", "till", "-n", "shop", "--image=registry.k8s.io/pause:3.10")
    deleting = second.slipway.start("delete", "shared", "--yes")
    until("the Service is deleted", lambda: second.kubectl("get", *BALANCED, "-ojsonpath={..deletionTimestamp}"))
    assert steps_in("running", second) == {"shared/workloads"}
    assert second.uid("deployment", "till", "-n", "shop")
    second.kubectl("patch", *BALANCED, "--type=merge", "-p", '{"metadata": {"finalizers": null}}')
    assert deleting.wait(400) == 0
    assert second.slipway.json("list") == []
