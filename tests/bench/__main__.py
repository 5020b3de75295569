"""Takes the options of `./x bench` as JSON. Prints each measurement to stderr, then Markdown tables."""

import json
import sys
from collections.abc import Callable

from bench.cable import tile_delays
from bench.creation import KUBERNETES, creation_tables, growth_tables
from bench.fleet import Durations, fleet_table
from bench.metering import CORES
from bench.overlap import lanes_table, overlap_tables
from bench.report import spread
from bench.syncing import syncing_table
from bench.tenants import tenants_table
from bench.window import window_table
from support.cli import BINARIES
from support.lab import interrupt_once


def cable_table(runs: int) -> list[str]:
    cells = " | ".join(spread(delays, "s", 2) for delays in tile_delays(runs))
    return ["| From the API's report to the tile: cable cut | Cable mended |", "|---|---|", f"| {cells} |"]


def main() -> None:
    chosen = json.loads(sys.argv[1])
    runs, durations = chosen["runs"], Durations(chosen["seconds"], chosen["quiet"], 60 * chosen["minutes"])
    parts: dict[str, Callable[[], list[str]]] = {
        "window": lambda: window_table(runs),
        "creation": lambda: creation_tables(runs, chosen["sizes"]),
        "delay": lambda: creation_tables(runs, chosen["sizes"], chosen["delay"]),
        "growth": lambda: growth_tables(runs, chosen["growth"]),
        "overlap": lambda: overlap_tables(runs, chosen["hosts"]),
        "lanes": lambda: lanes_table(max(chosen["hosts"])),
        "cable": lambda: cable_table(runs),
        "fleet": lambda: fleet_table(runs, chosen["nodes"], chosen["pods"], durations),
        "tenants": lambda: tenants_table(runs),
        "syncing": lambda: syncing_table(runs),
    }
    lines = ["", f"{BINARIES}, Kubernetes {KUBERNETES}, {CORES} cores. Median (range) of {runs}."]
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
