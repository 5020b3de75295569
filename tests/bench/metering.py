"""Runs a program, and notes what it and the whole computer spend meanwhile."""

import bisect
import contextlib
import os
import re
import select
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from support.cli import APPROVE, Slipway
from window.desktop import running

CORES = len(os.sched_getaffinity(0))
SAMPLE_SECONDS = 0.1
TICKS = os.sysconf("SC_CLK_TCK")


@dataclass(frozen=True)
class Metered:
    """`status` is None if it ran out of time. `busy` pairs Unix times with the computer's CPU-seconds until then."""

    status: int | None
    output: str
    busy: list[tuple[float, float]]
    own_cpu: float
    peak_mib: float

    @property
    def began(self) -> float:
        return self.busy[0][0]

    @property
    def ended(self) -> float:
        return self.busy[-1][0]

    @property
    def seconds(self) -> float:
        return self.ended - self.began

    @property
    def cpu(self) -> float:
        return self.busy[-1][1] - self.busy[0][1]

    def cores_busy(self, start: float, end: float) -> float:
        """Between the samples on either side of these times."""
        times = [at for at, _ in self.busy]
        first = min(max(bisect.bisect_right(times, start) - 1, 0), len(times) - 2)
        last = min(max(bisect.bisect_left(times, end), first + 1), len(times) - 1)
        return (self.busy[last][1] - self.busy[first][1]) / (times[last] - times[first])

    def succeeded(self) -> "Metered":
        assert self.status == 0, f"It ended with {self.status} after {self.seconds:.0f} s:\n{self.output[-6000:]}"
        return self


def _busy() -> tuple[float, float]:
    """Of the cores that this process may use. Waiting for the disk, and time that a hypervisor took, are not work."""
    ours = {f"cpu{number}" for number in os.sched_getaffinity(0)}
    rows = (line.split() for line in Path("/proc/stat").read_text().splitlines())
    user, nice, system, interrupts, soft_interrupts = 1, 2, 3, 6, 7
    columns = (user, nice, system, interrupts, soft_interrupts)
    return time.time(), sum(int(row[column]) for row in rows if row[0] in ours for column in columns) / TICKS


def metered(argv: list[object], environment: dict[str, str], limit: float) -> Metered:
    with tempfile.TemporaryFile("w+", errors="replace") as output, contextlib.ExitStack() as cleanup:
        busy, peak, ended = [_busy()], 0.0, False
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        process = cleanup.enter_context(running(list(map(str, argv)), environment, **streams))
        handle, ending = os.pidfd_open(process.pid), select.poll()
        cleanup.callback(os.close, handle)
        ending.register(handle)
        while not ended and busy[-1][0] - busy[0][0] < limit:
            # Not getrusage's peak, which counts this process's memory from before the exec.
            if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
                peak = int(found[1]) / 1024
            ended = bool(ending.poll(SAMPLE_SECONDS * 1000))
            busy.append(_busy())
        own = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()[11:15]
        status = process.wait() if ended else None
        output.seek(0)
        return Metered(status, output.read(), busy, sum(map(int, own)) / TICKS, peak)


def metered_apply(slipway: Slipway, profile: Path, limit: float) -> Metered:
    return metered([slipway.binaries / "slipway", "apply", profile, *APPROVE], slipway.environment, limit)
