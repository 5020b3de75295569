"""Build and open the window, for your own machines. Needs no lab."""

import os
from pathlib import Path

from scripts.build import build_programs
from scripts.setup import Needs, prepare
from scripts.shell import options


def main(arguments: list[str]) -> None:
    parser = options("run", __doc__)
    parser.add_argument("profile", nargs="?", type=Path, help="fill in New cluster from this file")
    profile = parser.parse_args(arguments).profile
    prepare(Needs.BUILD)
    window = build_programs(release=False) / "slipway-desktop"
    os.execv(window, [window, *([profile] if profile else [])])
