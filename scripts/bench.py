"""Time creation beside kubeadm's manual steps, a second apply, and the window's start; measure its memory.

SLIPWAY_BIN names a folder of programs to measure instead of a release build.
"""

import argparse
import os
from pathlib import Path

from scripts.build import build_programs
from scripts.setup import Needs, prepare
from scripts.shell import PYTHON, in_lab, options


def count(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 200:
        raise argparse.ArgumentTypeError(f"{text} is not a number from 1 to 200")
    return int(text)


def main(arguments: list[str]) -> None:
    parser = options("bench", __doc__)
    parser.add_argument("--runs", type=count, default=3, help="of each measurement (default: 3)")
    parser.add_argument("--sizes", type=count, nargs="+", default=[1, 3, 6], help="in machines (default: 1 3 6)")
    chosen = parser.parse_args(arguments)
    prepare(Needs.BUILD | Needs.LAB | Needs.TEST_TOOLS)
    given = os.environ.get("SLIPWAY_BIN")
    binaries = Path(given).resolve() if given else build_programs(release=True)
    in_lab("env", f"SLIPWAY_BIN={binaries}", PYTHON, "-m", "bench", chosen.runs, *chosen.sizes)
