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
PROGRAMS = ("slipway-desktop", "examples/empty_window")
# Slipway chooses this for itself, and the ratio is not to be that of WebKit's two ways of painting.
SAME_PAINTING = {"WEBKIT_SKIA_ENABLE_CPU_RENDERING": "1"}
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


def start_and_memory(program: str) -> tuple[float, float]:
    """Seconds from the start of the process until text is first painted; and MiB once it is at rest."""
    with computer() as slipway, launch(slipway.binaries / program, slipway.environment | SAME_PAINTING) as window:
        painted = window.wait("the page has been painted", lambda: window.script(PAINTED_AT)) / 1000
        time.sleep(SETTLING_SECONDS)
        return painted - _started_at(window.pid), pss_mib(window.pid)


def window_table(runs: int) -> list[str]:
    found: dict[str, list[tuple[float, float]]] = {program: [] for program in PROGRAMS}
    for run in range(runs + 1):
        for program in PROGRAMS[:: -1 if run % 2 else 1]:
            found[program].append(start_and_memory(program))
    # The first of each is not counted: it reads the libraries from the disk.
    ours, empty = ([list(values) for values in zip(*found[each][1:], strict=True)] for each in PROGRAMS)
    measures = zip((("Start to first paint", "s", 2), ("PSS at rest", "MiB", 0)), ours, empty, strict=True)
    rows = (
        (name, spread(one, *form), spread(other, *form), ratio(one, other)) for (name, *form), one, other in measures
    )
    return table(["The window", "Slipway", "An empty Tauri window", "Ratio"], rows)
