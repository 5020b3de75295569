"""One creation is killed three times and cancelled once. `resume` finishes it, with no cleaning by hand."""

from collections.abc import Callable

import pytest

from support.cli import APPROVE, Slipway
from support.cluster import Cluster, problems
from support.interrupting import kill_during, steps_in, while_running
from support.lab import Machine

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
