"""Takes the options of `./x bench` as JSON. Prints each measurement to stderr, then Markdown tables."""

import json
import os
import sys
from collections import defaultdict
from collections.abc import Callable
from statistics import median

from bench.cable import tile_delays
from bench.creation import KUBERNETES, with_baseline, with_slipway
from bench.fleet import Durations, fleet_table
from bench.report import spread
from bench.syncing import syncing_table
from bench.tenants import tenants_table
from bench.window import start_and_memory
from support.cli import BINARIES
from support.lab import interrupt_once


def creation_table(runs: int, sizes: list[int]) -> list[str]:
    times: dict[int, dict[str, list[float]]] = {size: defaultdict(list) for size in sizes}
    for run in range(runs):
        for size in sizes:
            # Who goes first changes each time, so that neither always has the warmer caches.
            for create in (with_baseline, with_slipway)[:: -1 if run % 2 else 1]:
                for name, seconds in create(size).items():
                    times[size][name].append(seconds)
                    print(f"run {run + 1}, size {size}, {name}: {seconds:.2f} s", file=sys.stderr)
    rows = ["| Machines | Slipway | `baseline --parallel` | Ratio | Second apply |", "|---|---|---|---|---|"]
    for size, taken in times.items():
        ours, theirs = taken["slipway"], taken["baseline"]
        ratio = f"{median(ours) / median(theirs):.2f}"
        cells = (str(size), spread(ours, "s", 1), spread(theirs, "s", 1), ratio, spread(taken["again"], "s", 2))
        rows.append(f"| {' | '.join(cells)} |")
    return rows


def window_table(runs: int) -> list[str]:
    starts, sizes = zip(*(start_and_memory() for _ in range(runs)), strict=True)
    cells = f"| {spread(list(starts), 's', 2)} | {spread(list(sizes), 'MiB', 0)} |"
    return ["| Window: launch to first screen | PSS of its processes |", "|---|---|", cells]


def cable_table(runs: int) -> list[str]:
    cells = " | ".join(spread(delays, "s", 2) for delays in tile_delays(runs))
    return ["| From the API's report to the tile: cable cut | Cable mended |", "|---|---|", f"| {cells} |"]


def main() -> None:
    chosen = json.loads(sys.argv[1])
    runs, durations = chosen["runs"], Durations(chosen["seconds"], chosen["quiet"], 60 * chosen["minutes"])
    parts: dict[str, Callable[[], list[str]]] = {
        "window": lambda: window_table(runs),
        "creation": lambda: creation_table(runs, chosen["sizes"]),
        "cable": lambda: cable_table(runs),
        "fleet": lambda: fleet_table(runs, chosen["nodes"], chosen["pods"], durations),
        "tenants": lambda: tenants_table(runs),
        "syncing": lambda: syncing_table(runs),
    }
    cores = len(os.sched_getaffinity(0))
    lines = ["", f"{BINARIES}, Kubernetes {KUBERNETES}, {cores} cores. Median (range) of {runs}."]
    try:
        for name, measure in parts.items():
            if name in chosen["only"]:
                lines += ["", *measure()]
    finally:
        print(*lines, sep="\n")


interrupt_once()
try:
    main()
except KeyboardInterrupt:
    sys.exit(130)
