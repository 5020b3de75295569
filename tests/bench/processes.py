"""What a program and its children use, from /proc."""

import contextlib
import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path


def family(pid: int) -> list[int]:
    """WebKit draws and fetches in processes of its own."""
    children: list[str] = []
    for path in Path(f"/proc/{pid}/task").glob("*/children"):
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):  # Threads come and go.
            children += path.read_text().split()
    return [pid, *(each for child in children for each in family(int(child)))]


def memory_mib(pid: int) -> Counter[str]:
    """By measure. `Pss_Anon` leaves out the pages of files, which the kernel takes back and hands out as it likes."""
    totals: Counter[str] = Counter()
    for each in family(pid):
        for line in Path(f"/proc/{each}/smaps_rollup").read_text().splitlines()[1:]:
            measure, kib, _ = line.split()
            totals[measure.removesuffix(":")] += int(kib) / 1024
    return totals


def pss_mib(pid: int) -> float:
    return memory_mib(pid)["Pss"]


def cpu_seconds(pid: int) -> float:
    """User and system time, with that of children that have ended."""
    fields = (Path(f"/proc/{each}/stat").read_text().rpartition(")")[2].split() for each in family(pid))
    return sum(int(ticks) for each in fields for ticks in each[11:15]) / os.sysconf("SC_CLK_TCK")


@contextlib.contextmanager
def low_priority_session(nice: int) -> Iterator[None]:
    """With autogroups, Linux shares the CPU between sessions first, and a process's nice counts only within its own.

    So this process leaves the terminal's session, and lowers its new one. `./x` still passes Ctrl-C on to it.
    """
    group = Path("/proc/self/autogroup")
    if not group.exists():
        yield
        return
    if os.getsid(0) != os.getpid():
        os.setsid()
    group.write_text(str(nice))
    try:
        yield
    finally:
        group.write_text("0")
