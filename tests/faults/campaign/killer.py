"""Sees one operation to its end, killing and resuming it until no step that it meets is still owed a kill.

A step is killed as it begins; then, with the database locked, at a seeded moment or at its end; then at its end.
"""

import random
import subprocess
import time
from collections.abc import Sequence

from faults.campaign import journal
from faults.campaign.record import Kill, Record
from support.cli import Slipway
from support.step_log import StepLog

GLANCE = 0.001
# Well short of the 30 s after which Slipway gives up on a locked database.
SHORTEST_LOCK, LONGEST_LOCK = 0.3, 8.0
LONGEST_RUN = 1800
MOST_FAILURES = 4


class Killer:
    def __init__(self, slipway: Slipway, record: Record, dice: random.Random) -> None:
        self._slipway, self._record, self._dice = slipway, record, dice
        self._before = journal.latest_operation(slipway.data)
        # What this round has tried. Each is tried once, so that the round ends.
        self._locked_out: set[str] = set()
        self._killed_at_end: set[str] = set()
        self._kills: list[Kill] = []

    def see_through(self, command: Sequence[object], resume: Sequence[object]) -> None:
        failures = 0
        while (status := self._run(command)) != 0 and journal.has_cluster(self._slipway.data):
            if status > 0:
                said = max(self._slipway.output.iterdir()).read_text()[-1500:]
                self._record.problems.append(f"`{command[0]}` failed after {len(self._kills)} kills:\n{said}")
                if (failures := failures + 1) == MOST_FAILURES:
                    break
            # What Slipway started on a machine outlives it, so a resume may meet that running or finished.
            time.sleep(10 if status > 0 else self._dice.choice((0, 0, 0.3, 1.5)))
            command = resume
        if status > 0:
            raise RuntimeError(f"The operation did not finish: {max(self._slipway.output.iterdir()).read_text()}")
        self._note_steps()

    def _run(self, command: Sequence[object]) -> int:
        data = self._slipway.data
        log, before = StepLog(data), journal.latest_operation(data)
        with journal.write_lock(data) as lock:
            process = self._slipway.start(*command)
            was_locked = self._kill_when_due(process, log, lock, before)
        if process.returncode < 0:
            log.catch_up()
            recorded = {step.key for step in journal.steps_after(before, data) if step.state == "done"}
            kill = Kill(self._record.rounds + 1, sorted(log.running), sorted(log.done - recorded), was_locked)
            self._killed_at_end |= log.done
            self._kills.append(kill)
            self._record.kills.append(kill)
            print(f"{self._record.shard}: killed during {kill.during}, unrecorded {kill.unrecorded}", flush=True)
        return process.returncode

    def _kill_when_due(self, process: subprocess.Popen[bytes], log: StepLog, lock: journal.WriteLock, op: int) -> bool:
        """Returns once the process has ended, with whether the database was locked."""
        begun, settled = self._record.hit("during"), self._record.hit("unrecorded") | self._killed_at_end
        due: dict[str, float] = {}
        deadline = time.monotonic() + LONGEST_RUN
        while process.poll() is None:
            log.catch_up()
            locking = log.running - settled - self._locked_out
            ripe = {key for key in locking if time.monotonic() > due.get(key, deadline)}
            if log.running - begun or log.done - settled or ripe:
                process.kill()
                process.wait()
                self._locked_out |= ripe
                return lock.is_held
            lock.hold(bool(locking))
            due |= {key: time.monotonic() + self._seconds_into(key, op) for key in sorted(locking - due.keys())}
            if time.monotonic() > deadline:
                raise TimeoutError(f"Slipway hangs at {sorted(log.running)}.")
            time.sleep(GLANCE)
        if process.returncode < 0:
            raise RuntimeError(f"Slipway died by itself, of signal {-process.returncode}.")
        return False

    def _seconds_into(self, key: str, after: int) -> float:
        expected = next(step.expected_ms for step in journal.steps_after(after, self._slipway.data) if step.key == key)
        # By the key, so that the moment does not depend on which steps came first.
        share = random.Random(f"{self._record.seed}/{self._record.rounds}/{key}").uniform(0.2, 1.5)
        return min(max(share * expected / 1000, SHORTEST_LOCK), LONGEST_LOCK)

    def _note_steps(self) -> None:
        """The steps are those of the first plan, and any that only a resume ran."""
        steps = journal.steps_after(self._before, self._slipway.data)
        killed_in = {key: kill for kill in self._kills for key in kill.during}
        wanted = (
            s.key for s in steps if s.operation == steps[0].operation or s.state != "pending" or s.key in killed_in
        )
        self._record.steps = list(dict.fromkeys([*self._record.steps, *wanted]))
        # Killed midway, and never done by the journal: the work ended by itself, and a resume found it so.
        ended = {step.key for step in steps if step.state == "done"} | self._record.hit("unrecorded")
        for key in sorted(killed_in.keys() - ended):
            killed_in[key].unrecorded.append(key)
