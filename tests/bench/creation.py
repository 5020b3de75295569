"""Times the making of a cluster, from booted bare machines until the nodes are Ready and DNS is available."""

import os
import re
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import Any

from bench.critical_path import path_table
from bench.delay import delayed
from bench.metering import CORES, Metered, metered, metered_apply
from bench.report import progress, ratio, spread, table
from support.cli import Slipway
from support.cluster import Cluster
from support.lab import LAB, booted

KUBERNETES = "1.34.3"
LIMIT_SECONDS = 1800


@dataclass(frozen=True)
class Creation:
    run: Metered
    operation: Any
    again: float = 0


@dataclass
class Turns:
    """The runs of one size."""

    ours: list[Creation] = field(default_factory=list)
    theirs: list[Metered] = field(default_factory=list)

    def of_ours(self, measure: str) -> list[float]:
        return [getattr(each.run, measure) for each in self.ours]

    def path(self, title: str) -> list[str]:
        """Of the median run."""
        middle = sorted(self.ours, key=lambda each: each.run.seconds)[len(self.ours) // 2]
        return path_table(title, middle.operation, middle.run)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def addresses(size: int) -> list[str]:
    return [f"10.77.9.{21 + number}" for number in range(size)]


def with_baseline(size: int, delay: int) -> Metered:
    with booted(*addresses(size)) as machines, delayed(machines, delay):
        argv = [LAB / "baseline", "--parallel", KUBERNETES, *addresses(size)]
        return metered(argv, dict(os.environ), LIMIT_SECONDS)


def with_slipway(size: int, delay: int) -> Creation:
    """A time counts only if the cluster then passes `check`, and the second apply only if it started nothing."""
    with booted(*addresses(size)) as machines, delayed(machines, delay), tempfile.TemporaryDirectory() as folder:
        slipway = Slipway(Path(folder))
        cluster = Cluster(slipway, "bench", machines)
        profile = cluster.profile(kubernetes=KUBERNETES)
        run = metered_apply(slipway, profile, LIMIT_SECONDS).succeeded()
        again = seconds(lambda: slipway.apply(profile))
        assert len(slipway.json("activity")) == 1, "The second apply started an operation."
        cluster.check()
        return Creation(run, cluster.latest_operation(), again)


def by_turns(runs: int, sizes: list[int], delay: int = 0) -> dict[int, Turns]:
    found = {size: Turns() for size in sizes}
    for run in range(runs):
        for size, turns in found.items():
            # Who goes first changes each time, so that neither always has the warmer computer.
            for ours in (False, True)[:: -1 if run % 2 else 1]:
                if ours:
                    turns.ours.append(with_slipway(size, delay))
                else:
                    turns.theirs.append(with_baseline(size, delay))
                name, last = ("slipway", turns.ours[-1].run) if ours else ("baseline", turns.theirs[-1])
                outcome = f"{last.seconds:.1f} s" if last.status == 0 else _failure(last)
                progress(f"run {run + 1}, size {size}, {name}: {outcome}, {last.cpu:.1f} CPU-s")
    return found


def _failure(run: Metered) -> str:
    if run.status is None:
        return f"unfinished after {run.seconds:.0f} s"
    complaints = re.findall(r"^error\b.*", run.output, re.MULTILINE | re.IGNORECASE) or run.output.splitlines()[-1:]
    return f"failed after {run.seconds:.0f} s ({' '.join(complaints[:1]).replace('|', '/')[:160]})"


def _against(turns: Turns) -> list[str]:
    """Slipway's time, the baseline's, and their ratio. A run of the baseline that failed has no time."""
    ours, theirs = turns.of_ours("seconds"), [each.seconds for each in turns.theirs if each.status == 0]
    outcomes = [spread(theirs, "s", 1)] if theirs else []
    outcomes += [_failure(each) for each in turns.theirs if each.status != 0]
    return [spread(ours, "s", 1), "; ".join(outcomes), ratio(ours, theirs) if theirs else ""]


def creation_tables(runs: int, sizes: list[int], delay: int = 0) -> list[str]:
    found, setting = by_turns(runs, sizes, delay), f", {delay} ms each way on each link" if delay else ""
    heading = [f"Machines{setting}", "Slipway", "`baseline --parallel`", "Ratio", "Second apply"]
    rows = ((size, *_against(each), spread([one.again for one in each.ours], "s", 2)) for size, each in found.items())
    lines = [*table(heading, rows), ""]

    def work(size: int, turns: Turns) -> list[object]:
        ours, theirs = turns.of_ours("cpu"), [each.cpu for each in turns.theirs if each.status == 0]
        cells = [spread(values, "s", 1) if values else "" for values in (ours, turns.of_ours("own_cpu"), theirs)]
        return [size, *cells, f"{median(ours) / CORES:.1f} s"]

    heading = ["Machines", "The computer's CPU time with Slipway", "Of that, `slipway` itself", "With the baseline"]
    lines += table([*heading, f"Floor for Slipway's work on {CORES} cores"], map(work, found, found.values()))
    for size, turns in found.items():
        lines += turns.path(f"size {size}{setting}")
    return lines


def growth_tables(runs: int, sizes: list[int]) -> list[str]:
    found = by_turns(runs, sizes)
    heading = ["Machines", "Slipway", "`baseline --parallel`", "Ratio", "The computer's CPU time", "Slipway's peak RSS"]
    rows = (
        (size, *_against(each), spread(each.of_ours("cpu"), "s", 0), spread(each.of_ours("peak_mib"), "MiB", 0))
        for size, each in found.items()
    )
    return [*table(heading, rows), *found[max(sizes)].path(f"size {max(sizes)}")]
