"""One creation is killed three times and cancelled once. `resume` finishes it, with no cleaning by hand."""

import subprocess
from collections.abc import Callable

import pytest

from support.cli import APPROVE, Slipway
from support.cluster import Cluster, problems
from support.lab import Machine
from support.waiting import until

pytestmark = pytest.mark.slow


def steps_in(state: str, cluster: Cluster) -> set[str]:
    operation = cluster.latest_operation()
    return {step["key"] for step in operation["steps"] if step["state"] == state} if operation else set()


def while_running(process: subprocess.Popen[bytes], what: str, look: Callable[[], bool]) -> None:
    until(what, lambda: look() or process.poll() is not None, seconds=400, pause=0.05)
    assert process.poll() is None, f"slipway exited {process.returncode} before {what}"


def kill_during(
    cluster: Cluster, process: subprocess.Popen[bytes], machine: Machine, kind: str, written: str = ""
) -> None:
    """Kill the process within the step, once the step has written this file on the machine."""
    step = f"{machine.address}/{kind}"
    while_running(process, f"{step} ran", lambda: step in steps_in("running", cluster))
    while_running(process, f"{step} wrote /{written}", (machine.folder / "upper" / written).exists)
    process.kill()
    process.wait()
    assert step in steps_in("stopped", cluster)
    assert cluster.slipway.json("list")[0]["state"] == "interrupted"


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
