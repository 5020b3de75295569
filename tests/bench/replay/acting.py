"""One stand-in machine, acting a recorded role under a name and address of its own."""

import asyncio
import functools
import json
import re
import time
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import replace

from bench.replay.recording import TAG, Lines, Role, Sighting, Take, is_per_node, lines_of
from support.lab import Machine
from support.objects import Object

UNIX_MILLISECONDS = re.compile(r"\b\d{13}\b")
CREDENTIAL = re.compile(r"(certificate-authority-data|client-certificate-data|client-key-data): \S+")
# Slipway may have seen a change this much before the recorder did, and started a command because of it.
RECORDER_LAG = 0.4


class Part:
    """What all who act one role share."""

    def __init__(self, role: Role) -> None:
        self.role = role
        self._known = frozenset().union(*role.scripts)
        self._nearest = functools.cache(
            lambda lines: max(role.scripts, key=lambda script: (len(script & lines), -len(script)))
        )
        self.cues = [(self._cause(each), each) for each in role.sightings]

    def recognise(self, request: str) -> Lines:
        """The shortest of the recorded scripts that share most lines with it: lines with a machine's inputs differ."""
        return self._nearest(lines_of(request) & self._known)

    def _cause(self, sighting: Sighting) -> Lines:
        """The script that was running at the time, or had ended last. One that was repeated only looked."""
        once = {script: takes[0] for script, takes in self.role.scripts.items() if len(takes) == 1}
        begun = (script for script, take in once.items() if take.start < sighting.at - RECORDER_LAG)
        return max(begun, key=lambda script: once[script].end)


class StandIn:
    """`machine` gives the name and the address that it reports. Nothing is ever sent there."""

    def __init__(self, part: Part, machine: Machine, number: int, credential: dict[str, str]) -> None:
        self._part, self._machine, self._credential = part, machine, credential
        self._pods = f"10.{128 + number // 256}.{number % 256}.0/24"
        self._first_asked: dict[Lines, float] = {}
        self._begun: dict[Lines, asyncio.Event] = defaultdict(asyncio.Event)
        self._next: Counter[Lines] = Counter()

    @property
    def unplayed(self) -> int:
        """How many of its role's scripts it was never asked to run."""
        return len(self._part.role.scripts) - len(self._first_asked)

    async def run(self, request: str) -> Take:
        script = self._part.recognise(request)
        takes, now = self._part.role.scripts[script], time.time()
        since = now - self._first_asked.setdefault(script, now)
        self._begun[script].set()
        # A poll gets the next answer, or a later one if the real machine had got further by this time.
        due = sum(take.start - takes[0].start <= since for take in takes) - 1
        index = min(max(due, self._next[script]), len(takes) - 1)
        self._next[script], take = index + 1, takes[index]
        await asyncio.sleep(take.end - take.start)

        def own(text: str) -> str:
            text = TAG.sub(TAG.findall(request)[0], self._renamed(text))
            text = UNIX_MILLISECONDS.sub(lambda at: str(int(at[0]) + int(1000 * (now - take.start))), text)
            return CREDENTIAL.sub(lambda found: f"{found[1]}: {self._credential[found[1]]}", text)

        return replace(take, stdout=own(take.stdout), stderr=own(take.stderr))

    async def report(self, write: Callable[[Object], Awaitable[None]]) -> None:
        """Does what the kubelet and the controllers did, each as long after the start of its cause as it was then."""
        labels: dict[str, Object] = {}
        for cause, sighting in self._part.cues:
            await self._begun[cause].wait()
            delay = sighting.at - self._part.role.scripts[cause][0].start
            await asyncio.sleep(self._first_asked[cause] + delay - time.time())
            own = self._own(sighting.seen)
            # Labels that came later are Slipway's to write.
            own["metadata"]["labels"] = labels.setdefault(own["metadata"]["name"], own["metadata"]["labels"])
            await write(own)

    def _renamed(self, text: str) -> str:
        real = self._part.role.machine
        return text.replace(real.address, self._machine.address).replace(real.name, self._machine.name)

    def _own(self, recorded: Object) -> Object:
        seen = json.loads(self._renamed(json.dumps(recorded)))
        name, spec, status = seen["metadata"]["name"], seen["spec"], seen.get("status", {})
        if seen["kind"] == "Node":
            spec = {"podCIDR": self._pods, "podCIDRs": [self._pods]} if "podCIDR" in spec else {}
        elif seen["kind"] == "Pod":
            name += f"-{self._machine.name}" if is_per_node(seen) else ""
            containers = [{"name": each["name"], "image": each["image"]} for each in spec["containers"]]
            spec = {"nodeName": spec["nodeName"], "containers": containers}
            status = {key: status[key] for key in ("phase", "conditions") if key in status}
        metadata = {"name": name, "labels": seen["metadata"].get("labels", {})}
        return seen | {"metadata": metadata, "spec": spec, "status": status}
