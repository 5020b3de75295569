"""Searches all that a scenario's Slipway wrote, and the process lists while it ran, for secrets."""

import contextlib
import os
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support.cli import Slipway
from support.lab import Machine, lab_key
from support.leaks import key_lines, leaks_below, leaks_in

PAUSE = 0.02
# A new process has its parent's arguments until it starts its own program.
LOOKS = 10


class ProcessList:
    """Samples the arguments of this test's `slipway` processes, of all that they start, and of these machines'."""

    def __init__(self, slipway: Slipway, machines: Iterable[Machine]) -> None:
        self.lines: set[bytes] = set()
        self._program = bytes(slipway.binaries / "slipway")
        self._watched = {int((machine.folder / "pid").read_text()) for machine in machines}
        self._looks: Counter[int] = Counter()

    def sample(self) -> None:
        alive = {int(name) for name in os.listdir("/proc") if name.isdecimal()}
        self._watched &= alive
        self._looks = Counter({pid: self._looks[pid] + 1 for pid in alive})
        for pid in sorted(pid for pid in alive if self._looks[pid] <= LOOKS):
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                parent = int(Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[1])
                if parent != os.getpid() and parent not in self._watched:
                    continue
                words = Path(f"/proc/{pid}/cmdline").read_bytes().split(b"\0")
                if parent in self._watched or self._program in words[:2]:
                    self._watched.add(pid)
                    self.lines.add(b" ".join(words))


@contextlib.contextmanager
def swept(
    slipway: Slipway, secrets: Callable[[], list[str]], *folders: Path, machines: Iterable[Machine] = ()
) -> Iterator[ProcessList]:
    """Fails if, after the block, the data folder, one of `folders` or a process's arguments held a secret.

    `secrets` is asked at the end, since a cloud issues tokens as it goes.
    """
    processes, ended = ProcessList(slipway, machines), threading.Event()

    def watch() -> None:
        while not ended.wait(PAUSE):
            processes.sample()

    with ThreadPoolExecutor(1) as pool:
        watching = pool.submit(watch)
        try:
            yield processes
        finally:
            ended.set()
        watching.result()
    known = [slipway.passphrase, *key_lines(lab_key()), *secrets()]
    found = [leak for folder in (slipway.data, *folders) for leak in leaks_below(folder, known)]
    found += [f"the process {line[:200]!r} shows {kind}" for line in processes.lines for kind in leaks_in(line, known)]
    assert not found, "\n".join(found)
