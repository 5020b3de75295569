"""Times `slipway status --json` beside `kubectl get nodes -o json`."""

import json
import subprocess
import tempfile
import time
from typing import Any

from support.apiserver import KUBECTL, ApiServer
from support.cli import Slipway


def _timed(slipway: Slipway, *argv: object) -> tuple[float, Any]:
    """Into a file, so that no reader slows it, and in a session of its own, which has the usual priority."""
    with tempfile.TemporaryFile() as output:
        words, start = [str(word) for word in argv], time.perf_counter()
        subprocess.run(
            words, env=slipway.environment, stdin=subprocess.DEVNULL, stdout=output, check=True, start_new_session=True
        )
        taken = time.perf_counter() - start
        output.seek(0)
        return taken, json.load(output)


def status_seconds(server: ApiServer, slipway: Slipway, runs: int) -> list[list[float]]:
    """Slipway's times, kubectl's, and Slipway's with `--requests`. A time counts only if the answer is whole."""
    names = sorted(node["metadata"]["name"] for node in server.nodes)

    def ours(*flags: str) -> float:
        taken, status = _timed(slipway, slipway.binaries / "slipway", "status", server.context, "--json", *flags)
        assert sorted(node["name"] for node in status["nodes"]) == names, "`status` does not have every node."
        capacity = status["capacity"]
        assert capacity["nodes"] == len(names), capacity
        assert not flags or capacity["requested"] == server.requested, f"{capacity} is not {server.requested}."
        return taken

    def theirs() -> float:
        taken, listed = _timed(slipway, KUBECTL, "--kubeconfig", server.admin, "get", "nodes", "-o", "json")
        assert sorted(node["metadata"]["name"] for node in listed["items"]) == names
        return taken

    # The first of each is not counted: it fills kubectl's discovery cache.
    times: dict[object, list[float]] = {ours: [], theirs: []}
    for run in range(runs + 1):
        for command in (ours, theirs)[:: -1 if run % 2 else 1]:
            times[command].append(command())
    return [times[ours][1:], times[theirs][1:], [ours("--requests") for _ in range(runs)]]
