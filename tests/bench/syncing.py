"""What the syncer adds to a pod's start, and how its time and memory grow with the number of objects."""

import contextlib
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from bench.processes import memory_mib
from bench.report import spread
from nested.world import Api, world
from support.cli import Slipway
from support.waiting import until
from syncer.space import TOKEN_VOLUME, Space, path, pod_spec
from syncer.world import COPIES, two_clusters

COUNTS = (100, 1000)
PODS_A_RUN = 5


@contextlib.contextmanager
def _cli() -> Iterator[Slipway]:
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(Slipway(Path(folder))) as cli:
        yield cli


def _start(api: Api, name: str) -> float:
    """Seconds from kubectl's request until the same API says that the pod is Ready."""
    options = ("--image=registry.k8s.io/busybox:1", "--command", "--", "sleep", "600")
    began = time.monotonic()
    api.kubectl("run", name, *options)
    api.kubectl("wait", f"pod/{name}", "--for=condition=Ready", "--timeout=300s")
    taken = time.monotonic() - began
    api.kubectl("delete", "pod", name, "--grace-period=1")
    return taken


def _delay_table(runs: int) -> list[str]:
    with _cli() as cli, world() as lab:
        lab.prepare(cli)
        apis = {"host": lab.host, "tenant": lab.create()}
        times: dict[str, list[float]] = {name: [] for name in apis}
        for api in apis.values():
            _start(api, "pulls-the-image")
        for number in range(runs * PODS_A_RUN):
            for name in list(apis)[:: -1 if number % 2 else 1]:
                times[name].append(_start(apis[name], f"pod-{number}"))
                print(f"pod {number + 1}, {name}: {times[name][-1]:.2f} s", file=sys.stderr)
    later = median(times["tenant"]) - median(times["host"])
    cells = f"| {spread(times['host'], 's', 2)} | {spread(times['tenant'], 's', 2)} | {later:.2f} s |"
    return ["| Until Ready: a pod of the host | A tenant's pod | Later by |", "|---|---|---|", cells]


def _catch_up(count: int) -> tuple[float, float]:
    """Seconds and MiB for a new syncer to copy this many objects: pods, and for each a config map that it mounts."""
    with _cli() as cli, two_clusters(cli) as both:
        space = Space(both, "load")
        for number in range(count // 2):
            name = f"app-{number}"
            space.make("configmaps", name, data={"settings": "x" * 1024})
            space.make(
                "pods", name, spec=pod_spec(volumes=[TOKEN_VOLUME, {"name": "own", "configMap": {"name": name}}])
            )

        def copied() -> int:
            page = space.host.get(f"{path(COPIES, 'pods')}?limit=1")
            return len(page["items"]) + int(page["metadata"].get("remainingItemCount", 0))

        began = time.monotonic()
        both.start()
        until("all is copied", lambda: copied() == count // 2, seconds=900, pause=0.05)
        taken = time.monotonic() - began
        assert len(space.copies("configmaps")) == len(space.copies("secrets")) == count // 2
        assert both.process
        return taken, memory_mib(both.process.pid)["Pss_Anon"]


def _growth_table(runs: int) -> list[str]:
    rows = ["| Objects | From the syncer's start to the last copy | Its anonymous memory |", "|---|---|---|"]
    medians = []
    for count in COUNTS:
        seconds, sizes = map(list, zip(*(_catch_up(count) for _ in range(runs)), strict=True))
        print(f"{count} objects: {seconds} s, {sizes} MiB", file=sys.stderr)
        rows.append(f"| {count:,} | {spread(seconds, 's', 2)} | {spread(sizes, 'MiB', 1)} |")
        medians.append((count, median(seconds), median(sizes)))
    ratios = (f"{large / small:.1f} times" for small, large in zip(*medians, strict=True))
    return [*rows, f"| {' | '.join(ratios)} |"]


def syncing_table(runs: int) -> list[str]:
    return [*_delay_table(runs), "", *_growth_table(runs)]
