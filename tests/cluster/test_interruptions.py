"""Creations are killed, cancelled and cut off from power. `resume` finishes them, with no cleaning by hand."""

from collections.abc import Callable

import pytest

from support.cli import APPROVE, Slipway
from support.cluster import Cluster, problems
from support.interrupting import kill_during, steps_in, while_running
from support.lab import Machine, lab

pytestmark = pytest.mark.slow


def test_resume_after_kills_and_a_cancel(slipway: Slipway, machines: Callable[..., list[Machine]]) -> None:
    cluster = Cluster(slipway, "stubborn", machines("10.77.7.11", "10.77.7.12"))
    control, worker = cluster.machines

    kill_during(cluster, slipway.start("apply", cluster.profile(), *APPROVE), control, "packages")

    resumed = slipway.start("resume", "stubborn", *APPROVE)
    while_running(resumed, "a step ran", lambda: bool(steps_in("running", cluster)))
    (problem,) = problems(slipway, "apply", cluster.profile(), *APPROVE, status=1)
    assert problem["code"] == "busy"
    slipway.run("cancel", "stubborn")
    assert slipway.json("list")[0]["state"] == "cancelled"
    assert resumed.wait(60) == 1

    resumed = slipway.start("resume", "stubborn", *APPROVE)
    kill_during(cluster, resumed, control, "init", "etc/kubernetes/manifests/etcd.yaml")
    resumed = slipway.start("resume", "stubborn", *APPROVE)
    kill_during(cluster, resumed, worker, "join", "etc/kubernetes/pki/ca.crt")
    slipway.run("resume", "stubborn", *APPROVE)

    cluster.check()
    assert slipway.json("plan", cluster.profile())["changes"] == []
    assert cluster.get("secrets", "-A", "--field-selector=type=bootstrap.kubernetes.io/token") == []
    assert cluster.leaks() == []


def test_resume_after_power_cuts_during_init_and_join(slipway: Slipway, machines: Callable[..., list[Machine]]) -> None:
    """A script outlives a kill, but not this: what kubeadm left has to be cleared."""
    cluster = Cluster(slipway, "unlucky", machines("10.77.7.31", "10.77.7.32"))
    control, worker = cluster.machines
    process = slipway.start("apply", cluster.profile(), *APPROVE)
    for machine, kind, written in ((control, "init", "manifests/etcd.yaml"), (worker, "join", "pki/ca.crt")):
        kill_during(cluster, process, machine, kind, f"etc/kubernetes/{written}")
        lab("stop", machine)
        lab("up", machine)
        assert "member" not in machine.run("ls /etc/slipway/marks")
        process = slipway.start("resume", "unlucky", *APPROVE)
    assert process.wait(600) == 0
    assert "Clearing what the unfinished attempt left" in slipway.run("logs", "unlucky").stdout
    cluster.check()
