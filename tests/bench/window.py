"""The window's start time and memory, on a virtual screen, with an empty data folder, beside an empty window's."""

import contextlib
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from bench.metering import TICKS
from bench.processes import pss_mib
from bench.report import ratio, spread, table
from support.cli import Slipway
from window.desktop import desktop
from window.driver import launch

SETTLING_SECONDS = 3
# What Slipway chooses for itself without a graphics card.
SAME_PAINTING = {"WEBKIT_SKIA_ENABLE_CPU_RENDERING": "1", "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}
WINDOWS = {
    "Slipway": ("slipway-desktop", {}),
    "An empty Tauri window": ("examples/empty_window", {}),
    "One that paints as Slipway does": ("examples/empty_window", SAME_PAINTING),
}
PAINTED_AT = """
const [paint] = performance.getEntriesByName("first-contentful-paint");
return paint && Date.now() - performance.now() + paint.startTime;
"""


@contextlib.contextmanager
def computer() -> Iterator[Slipway]:
    """An empty data folder, and a desktop with a keyring."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        slipway = Slipway(Path(folder))
        del slipway.environment["SLIPWAY_PASSPHRASE"]
        with desktop(slipway.environment) as screen:
            slipway.environment |= screen
            yield slipway


def _started_at(pid: int) -> float:
    """As a Unix time."""
    since_boot = int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[19]) / TICKS
    return time.time() - time.clock_gettime(time.CLOCK_BOOTTIME) + since_boot


def start_and_memory(program: str, settings: dict[str, str]) -> tuple[float, float]:
    """Seconds from the start of the process until text is first painted; and MiB once it is at rest."""
    with computer() as slipway, launch(slipway.binaries / program, slipway.environment | settings) as window:
        painted = window.wait("the page has been painted", lambda: window.script(PAINTED_AT)) / 1000
        time.sleep(SETTLING_SECONDS)
        return painted - _started_at(window.pid), pss_mib(window.pid)


def window_table(runs: int) -> list[str]:
    found: dict[str, list[tuple[float, float]]] = {name: [] for name in WINDOWS}
    for run in range(runs + 1):
        for name in list(WINDOWS)[:: -1 if run % 2 else 1]:
            found[name].append(start_and_memory(*WINDOWS[name]))
    # The first of each is not counted: it reads the libraries from the disk.
    taken = {name: [list(values) for values in zip(*each[1:], strict=True)] for name, each in found.items()}
    our_starts, our_sizes = taken["Slipway"]
    rows = (
        (name, spread(starts, "s", 2), ratio(our_starts, starts), spread(sizes, "MiB", 0), ratio(our_sizes, sizes))
        for name, (starts, sizes) in taken.items()
    )
    return table(["Window", "Start to first paint", "Slipway's ratio", "PSS at rest", "Slipway's ratio"], rows)
