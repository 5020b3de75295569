"""Times a tenant's life on a host of one machine that has the images."""

import contextlib
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from bench.creation import seconds
from bench.report import spread
from nested.world import World, world
from support.cli import Slipway
from support.lab import check

ADDRESS = "10.77.9.61"
COLUMNS = ("Tenant: API ready", "DNS ready", "Second apply", "Pause", "Wake", "Delete")


def life(lab: World, name: str) -> list[float]:
    """From the start of each command. The times count only if the tenant passes `check`."""
    cli, profile, started = lab.cli, lab.write(name), time.time()
    whole = seconds(lambda: cli.apply(profile))
    [creation] = cli.json("activity", name)
    steps = cli.json("activity", "--operation", creation["id"])["steps"]
    answered = next(step["finishedAt"] for step in steps if step["key"] == f"{name}/access") / 1000 - started
    again = seconds(lambda: cli.apply(profile))
    assert len(cli.json("activity", name)) == 1, "The second apply started an operation."
    check(cli.kubeconfig(name), 1)
    rest = [seconds(lambda verb=verb: cli.run(verb, name, "--yes")) for verb in ("pause", "wake", "delete")]
    return [answered, whole, again, *rest]


def tenants_table(runs: int) -> list[str]:
    times: dict[str, list[float]] = defaultdict(list)
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.closing(Slipway(Path(folder))) as cli,
        world(None, ADDRESS) as lab,
    ):
        lab.prepare(cli)
        # It brings the images to the node, and keeps the syncer's there while it is paused.
        lab.create("first")
        cli.run("pause", "first", "--yes")
        for run in range(runs):
            for column, taken in zip(COLUMNS, life(lab, f"bench-{run}"), strict=True):
                times[column].append(taken)
                print(f"run {run + 1}, {column}: {taken:.2f} s", file=sys.stderr)
    cells = " | ".join(spread(times[column], "s", 1) for column in COLUMNS)
    return [f"| {' | '.join(COLUMNS)} |", "|---" * len(COLUMNS) + "|", f"| {cells} |"]
