"""The window's start time and memory, on a virtual screen, with an empty data folder."""

import tempfile
import time
from pathlib import Path

from support.cli import Slipway
from window.desktop import desktop
from window.driver import launch

SETTLING_SECONDS = 3


def family(pid: int) -> list[int]:
    """WebKit draws and fetches in processes of its own."""
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return [pid, *(each for path in lists for child in path.read_text().split() for each in family(int(child)))]


def pss_kib(pid: int) -> int:
    lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("Pss:"))


def start_and_memory() -> tuple[float, float]:
    """Seconds until the first screen shows its text, WebDriver's own start included; and MiB once it is at rest."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        slipway = Slipway(Path(folder))
        del slipway.environment["SLIPWAY_PASSPHRASE"]
        with desktop(slipway.environment) as screen:
            start = time.perf_counter()
            with launch(slipway.binaries / "slipway-desktop", slipway.environment | screen) as window:
                taken = time.perf_counter() - start
                time.sleep(SETTLING_SECONDS)
                return taken, sum(map(pss_kib, family(window.pid))) / 1024
