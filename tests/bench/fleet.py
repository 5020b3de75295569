"""What it costs to watch a large cluster: drawing, frames, memory, CPU and `status`, as one table."""

import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import linear_regression, median

from bench.changes import PER_SECOND, REPORT_SECONDS, changing, reporting
from bench.page import VIEWS, time_frames
from bench.processes import low_priority_session, pss_mib
from bench.report import spread
from bench.status import status_seconds
from bench.watching import MEMORY_EVERY_SECONDS, Drawing, Watching, watching
from bench.window import computer
from support.apiserver import ApiServer, apiserver
from support.metrics import Metrics, metrics
from support.waiting import until

NICE = 10
METRICS = "nodes.metrics.k8s.io"
NOTES = f"""etcd, kube-apiserver, the stand-in for metrics-server and the changes share these cores, at nice {NICE}.
The screen is virtual and has no graphics card. Memory is the PSS of all Slipway's processes.
There are no kubelets, so without the metrics API each request for a summary fails, and no answer is parsed."""

Figures = Iterator[tuple[str, str]]


@dataclass(frozen=True)
class Durations:
    """In seconds."""

    frames: int
    cpu: int
    memory: int


def reached(rate: float) -> str:
    """A busy computer starves the server, and a figure under fewer changes proves less."""
    return f"{rate:.1f} changes/s" + ("" if rate >= 0.95 * PER_SECOND else f" **(short of {PER_SECOND})**")


def drawing_figures(drawings: list[Drawing]) -> Figures:
    yield "Map drawn, after the last page of nodes was sent", spread([each.from_list for each in drawings], "s", 2)
    yield "Map drawn, after the click on the cluster", spread([each.from_click for each in drawings], "s", 2)
    yield "Map drawn, after `slipway import` began", spread([each.from_import for each in drawings], "s", 2)


def memory_figures(watch: Watching, empty: float, seconds: int) -> Figures:
    samples, anonymous, rate = watch.memory(seconds)
    print("Anonymous MiB:", *(f"{each:.0f}" for each in anonymous), file=sys.stderr)
    # Medians and a fitted line, because the page's garbage collector makes a sawtooth.
    tenth, half = max(1, len(anonymous) // 10), anonymous[len(anonymous) // 2 :]
    tenths = (median(part) for part in (anonymous[:tenth], half[:tenth], anonymous[-tenth:]))
    slope = linear_regression([number * MEMORY_EVERY_SECONDS / 60 for number in range(len(half))], half).slope
    during = f"through {seconds / 60:g} min of changes"
    yield f"Most memory {during}", f"{max(samples) - empty:+.0f} MiB; {reached(rate)}"
    growth = f"{', '.join(f'{each:.0f}' for each in tenths)} MiB; {slope:+.2f} MiB/min in the second half"
    yield f"Anonymous memory {during}: first, sixth and last tenth", growth


def cpu_figures(watch: Watching, usage: Metrics, seconds: int) -> Figures:
    server, quiet = watch.server, f"CPU over {seconds} s with the map open"

    def measured(resource: str, status: int | None) -> str:
        began = time.time()
        share = watch.cpu(seconds)
        asked = server.audit.requests("admin", resource=resource, since=began)
        count = sum(status in (None, each.status) for each in asked)
        assert count, f"The window read no {resource}: {asked}"
        return f"{share:.2f}% of a core; {count} requests for usage"

    yield f"{quiet}: no changes, metrics API", measured(METRICS, 200)
    watch.check_live()

    with changing(server, reporting, len(server.nodes) / REPORT_SECONDS) as reports:
        began = time.monotonic()
        figure = f"{measured(METRICS, 200)}; {reports.rate(began):.1f} reports/s"
    yield f"{quiet}: each node reports every {REPORT_SECONDS // 60} min, metrics API", figure
    watch.check_live()

    since = time.time()
    usage.off()
    until("the window turns to the kubelets", lambda: server.audit.count("admin", "get", "nodes/proxy", since))
    yield f"{quiet}: no changes, no metrics API", measured("nodes/proxy", None)
    watch.check_live()
    usage.on()


def window_figures(watch: Watching, usage: Metrics, earlier: list[Drawing], durations: Durations) -> Figures:
    window, began = watch.window, time.time()
    empty = pss_mib(window.pid)
    yield "Memory with an empty fleet", f"{empty:.0f} MiB"
    yield from drawing_figures([*earlier, watch.draw()])
    watch.await_pods(began)
    watch.check_live()
    yield "Memory once nodes and pods are read", f"{pss_mib(window.pid) - empty:+.0f} MiB"
    yield from memory_figures(watch, empty, durations.memory)
    for view in reversed(VIEWS):  # The map stays open.
        frames, rate = watch.frames(view, durations.frames)
        label = f"Frames over {durations.frames} s of changes: {view.lower()}"
        yield label, f"{frames}; {frames.redraws} redraws; {reached(rate)}"
    yield from cpu_figures(watch, usage, durations.cpu)


def figures(server: ApiServer, usage: Metrics, runs: int, durations: Durations) -> Figures:
    with computer() as slipway, watching(server, slipway) as watch:
        yield f"Frames over {durations.frames} s of an idle page", str(time_frames(watch.window, durations.frames))
    drawings = []
    for _ in range(runs - 1):
        with computer() as slipway, watching(server, slipway) as watch:
            drawings.append(watch.draw())
    with computer() as slipway:
        with watching(server, slipway) as watch:
            yield from window_figures(watch, usage, drawings, durations)
        ours, theirs, whole = status_seconds(server, slipway, runs)
    yield "`slipway status --json`", spread(ours, "s", 2)
    yield "`kubectl get nodes -o json`", spread(theirs, "s", 2)
    yield "Ratio", f"{median(ours) / median(theirs):.2f}"
    yield "`slipway status --json --requests`", spread(whole, "s", 2)


def fleet_table(runs: int, sizes: list[int], pods: int, durations: Durations) -> list[str]:
    rows: dict[str, list[str]] = {}
    with low_priority_session(NICE):
        for size in sizes:
            print(f"{size} nodes: loading", file=sys.stderr)
            with apiserver("bench", nodes=size, pods_each=pods, nice=NICE) as server, metrics(server) as usage:
                for label, figure in figures(server, usage, runs, durations):
                    print(f"{size} nodes: {label}: {figure}", file=sys.stderr)
                    rows.setdefault(label, []).append(figure)
    heading = [f"Fleet, with {pods} pods on each node", *(f"{size:,} nodes" for size in sizes)]
    lines = [heading, ["---"] * len(heading), *([label, *cells] for label, cells in rows.items())]
    return [*(f"| {' | '.join(cells)} |" for cells in lines), "", NOTES]
