"""Catches an operation in the middle of a step."""

import subprocess
from collections.abc import Callable

from support.cluster import Cluster
from support.lab import Machine
from support.waiting import until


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
