"""How well Slipway overlaps its work, on stand-in machines that need no CPU time for theirs."""

import functools
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench import page
from bench.creation import LIMIT_SECONDS, Creation, Turns
from bench.metering import metered_apply
from bench.replay.recording import NAME, Recording, record
from bench.replay.stage import Stage, staged
from bench.report import progress, ratio, spread, table
from bench.window import computer
from support.cli import Slipway
from support.cluster import Cluster
from window.driver import launch

LANES = "[aria-label='Steps by machine']"

recording = functools.cache(record)


def create(stage: Stage, slipway: Slipway) -> Creation:
    """A time counts only if every stand-in was asked all that its real machine was, and is then a Ready node."""
    run = metered_apply(slipway, stage.profile(slipway), LIMIT_SECONDS).succeeded()
    spared = {address: each.unplayed for address, each in stage.stand_ins.items() if each.unplayed}
    assert not spared, f"These stand-ins were spared so many of the recorded scripts: {spared}"
    assert [node["ready"] for node in slipway.json("status", NAME)["nodes"]] == [True] * len(stage.stand_ins)
    return Creation(run, Cluster(slipway, NAME, []).latest_operation())


def _recorded(real: Recording) -> str:
    commands = (sum(map(len, role.scripts.values())) for role in (real.control_plane, real.worker))
    return "Recorded in {:.1f} s: {} commands on the control plane, {} on the worker.".format(real.seconds, *commands)


def overlap_tables(runs: int, sizes: list[int]) -> list[str]:
    found = {size: Turns() for size in sorted(sizes)}
    for run in range(runs):
        for size, turns in found.items():
            with staged(recording(), size) as stage, tempfile.TemporaryDirectory() as folder:
                turns.ours.append(create(stage, Slipway(Path(folder))))
            progress(f"run {run + 1}, {size} stand-ins: {turns.ours[-1].run.seconds:.1f} s")
    least = found[min(sizes)].of_ours("seconds")
    heading = ["Stand-in hosts", "Steps", "Time", f"Ratio to {min(sizes)}", "Slipway's CPU time", "Its peak RSS"]
    rows = (
        (
            size,
            each.ours[0].operation["stepsTotal"],
            spread(each.of_ours("seconds"), "s", 1),
            ratio(each.of_ours("seconds"), least),
            spread(each.of_ours("own_cpu"), "s", 1),
            spread(each.of_ours("peak_mib"), "MiB", 0),
        )
        for size, each in found.items()
    )
    paths = (line for size, each in found.items() for line in each.path(f"{size} stand-ins"))
    return [_recorded(recording()), "", *table(heading, rows), *paths]


def lanes_table(hosts: int) -> list[str]:
    """The command line creates the cluster, and the window follows it to the end."""
    with (
        staged(recording(), hosts) as stage,
        computer() as slipway,
        launch(slipway.binaries / "slipway-desktop", slipway.environment) as window,
        ThreadPoolExecutor(1) as thread,
    ):
        creating = thread.submit(create, stage, slipway)
        window.wait("it starts", lambda: creating.done() or window.offers(f"Create {NAME}"), LIMIT_SECONDS)
        assert not creating.done(), creating.result()
        window.click(f"Create {NAME}")
        window.see(next(iter(stage.stand_ins)), LANES)
        page.start_timing(window, LIMIT_SECONDS, LANES)
        creation = creating.result()
        frames = page.timed_frames(window)
    assert frames.redraws >= sum(frames.intervals) / 2000, f"The lanes were redrawn only {frames.redraws} times."
    row = (hosts, creation.operation["stepsTotal"], f"{creation.run.seconds:.1f} s", frames, frames.redraws)
    return table(["Lanes in the window", "Steps", "Time", "Frames", "Redraws"], [row])
