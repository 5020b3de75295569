"""Follows the program's own log, which says at once when a step begins and ends. The journal lags by a beat."""

import re
from collections import Counter
from pathlib import Path

COLOURS = re.compile(rb"\x1b\[[\d;]*m")
EVENT = re.compile(rb'step (began|done|failed) step="([^"]+)"')


class StepLog:
    """Knows of the steps that begin after it is made, by their keys."""

    def __init__(self, data: Path) -> None:
        self._folder = data / "logs"
        self._read = Counter({file: file.stat().st_size for file in self._folder.glob("*.log")})
        self.running: set[str] = set()
        self.done: set[str] = set()

    def catch_up(self) -> None:
        for file in sorted(self._folder.glob("*.log")):
            with file.open("rb") as stream:
                stream.seek(self._read[file])
                lines, end, _ = stream.read().rpartition(b"\n")
            self._read[file] += len(lines + end)
            for event, key in EVENT.findall(COLOURS.sub(b"", lines)):
                (self.running.add if event == b"began" else self.running.discard)(key.decode())
                if event == b"done":
                    self.done.add(key.decode())
