"""Measure the window's start, creation beside kubeadm by hand and at scale, faults' delay, a large fleet, and tenants.

SLIPWAY_BIN names a folder of programs to measure instead of a release build.
"""

import argparse
import json
import math
import os
from collections.abc import Callable
from pathlib import Path

from scripts.build import build_programs
from scripts.setup import Needs, prepare
from scripts.shell import PYTHON, cargo, in_lab, options

PARTS = ("window", "creation", "delay", "growth", "overlap", "lanes", "cable", "fleet", "tenants", "syncing")


def within(least: int, most: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not text.isdecimal() or not least <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"{text} is not a number from {least} to {most}")
        return int(text)

    return number


def main(arguments: list[str]) -> None:
    parser, count = options("bench", __doc__), within(1, 200)
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS, help="these parts (default: all)")
    parser.add_argument("--runs", type=count, default=3, help="of each timing (default: 3)")
    parser.add_argument("--sizes", type=count, nargs="+", default=[1, 3, 6], help="in machines (default: 1 3 6)")
    parser.add_argument("--delay", type=count, default=50, help="in ms, each way on each link (default: 50)")
    parser.add_argument("--growth", type=count, nargs="+", default=[3, 12, 30], help="in machines (default: 3 12 30)")
    hosts = within(2, 500)
    parser.add_argument("--hosts", type=hosts, nargs="+", default=[2, 30, 500], help="stand-ins (default: 2 30 500)")
    fleet = parser.add_argument_group("fleet").add_argument
    fleet("--nodes", type=within(100, 9999), nargs="+", default=[500, 5000], help="in the cluster (default: 500 5000)")
    fleet("--pods", type=within(0, 110), default=30, help="on each node (default: 30)")
    fleet("--minutes", type=count, default=20, help="of watching memory under changes (default: 20)")
    fleet("--seconds", type=within(10, 600), default=30, help="of timing frames (default: 30)")
    fleet("--quiet", type=within(20, 1200), default=100, help="seconds of each measurement of CPU (default: 100)")
    chosen = parser.parse_args(arguments)
    # A shorter time might hold no request for usage, which is most of what an idle window does.
    if "fleet" in chosen.only and chosen.quiet < (least := 20 * min(math.ceil(max(chosen.nodes) / 1000), 6)):
        parser.error(f"--quiet must be at least {least} for {max(chosen.nodes)} nodes")
    prepare(Needs.BUILD | Needs.LAB | Needs.TEST_TOOLS | Needs.DELAY)
    given = os.environ.get("SLIPWAY_BIN")
    binaries = Path(given).resolve() if given else build_programs(release=True)
    if "window" in chosen.only and not given:
        cargo("build", "--workspace", "--locked", "--release", "--example", "empty_window")
    in_lab("env", f"SLIPWAY_BIN={binaries}", PYTHON, "-m", "bench", json.dumps(vars(chosen)))
