"""Run by `./x campaign`, inside the lab, with its options as JSON."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from shutil import rmtree

from faults.campaign.record import Record, summary
from faults.campaign.shards import SHARDS, play_round
from support.cli import Slipway
from support.lab import interrupt_once


def run_shard(record: Record, results: Path, most_rounds: int) -> None:
    """A step can end before its kill lands, or drop out of the plan. A further round aims only at those."""
    while not record.has_passed() and not record.problems and record.rounds < most_rounds:
        folder, began = Path(tempfile.mkdtemp(prefix=f"campaign-{record.shard}-")), time.monotonic()
        try:
            play_round(Slipway(folder), record)
            record.rounds += 1
        except (RuntimeError, AssertionError, TimeoutError, subprocess.TimeoutExpired) as problem:
            record.problems.append(str(problem))
        if record.problems:
            record.problems.append(f"The data folder and each command's output are in {folder}.")
        else:
            rmtree(folder)
        record.seconds += time.monotonic() - began
        record.save(results)


def main(shards: list[str], seed: int, rounds: int, again: bool, results: Path) -> bool:
    interrupt_once()
    # Some steps take milliseconds, so the watcher must not wait for a core. What it starts has the usual priority.
    os.sched_setscheduler(0, os.SCHED_OTHER | os.SCHED_RESET_ON_FORK, os.sched_param(0))
    os.nice(-20)
    for shard in shards or SHARDS:
        record = Record.load(results, shard, seed)
        run_shard(Record(shard, seed) if again or record.problems else record, results, rounds)
    records = [Record.load(results, shard, seed) for shard in SHARDS]
    (results / "summary.md").write_text(f"{summary(records)}\n")
    print(f"\nSeed {seed}; each kill is listed in {results}\n\n{summary(records)}")
    return all(record.has_passed() for record in records if record.shard in (shards or SHARDS))


if __name__ == "__main__":
    sys.exit(not main(**json.loads(sys.argv[1]), results=Path(sys.argv[2])))
