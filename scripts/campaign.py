"""Kill Slipway at every step of each operation, resume, and check the cluster.

A shard that has passed with this seed is not run again, so the same command continues a campaign that was stopped.
SLIPWAY_BIN names a folder of programs to use instead of a debug build.
"""

import json
import os
from pathlib import Path

from scripts.bench import within
from scripts.build import build_programs
from scripts.setup import Needs, prepare
from scripts.shell import PYTHON, TARGET, in_lab, options

SHARDS = ("create", "scale-up", "scale-down", "upgrade", "replace", "restore", "delete")


def main(arguments: list[str]) -> None:
    parser = options("campaign", __doc__)
    parser.add_argument("--shards", choices=SHARDS, nargs="+", default=[], help="these alone (default: all)")
    parser.add_argument("--seed", type=within(0, 10**9), default=1, help="of order and moments (default: 1)")
    parser.add_argument("--rounds", type=within(1, 20), default=3, help="at the most, for each shard (default: 3)")
    parser.add_argument("--again", action="store_true", help="discard these shards' earlier results")
    chosen = parser.parse_args(arguments)
    prepare(Needs.BUILD | Needs.LAB)
    given = os.environ.get("SLIPWAY_BIN")
    binaries = Path(given).resolve() if given else build_programs(release=False)
    (results := TARGET / "campaign" / str(chosen.seed)).mkdir(parents=True, exist_ok=True)
    in_lab("env", f"SLIPWAY_BIN={binaries}", PYTHON, "-m", "faults.campaign", json.dumps(vars(chosen)), results)
