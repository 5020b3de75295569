"""Hetzner's errors, and its actions, which take a few looks and lock their resource meanwhile."""

import itertools
from collections.abc import Callable

from clouds.fake import RefusedError, Response
from clouds.fakes.hetzner.offer import NOW, Json

STATUSES = {
    "unauthorized": 401,
    "forbidden": 403,
    "resource_limit_exceeded": 403,
    "not_found": 404,
    "uniqueness_error": 409,
    "locked": 423,
    "protected": 423,
    "rate_limit_exceeded": 429,
}


def refused(code: str, message: str) -> RefusedError:
    body = {"error": {"code": code, "message": message, "details": None}}
    return RefusedError(Response(STATUSES.get(code, 422), body))


def insist(condition: object, message: str, code: str = "invalid_input") -> None:
    if not condition:
        raise refused(code, message)


class Actions:
    def __init__(self) -> None:
        self.all: dict[int, Json] = {}
        self._numbers = itertools.count(9_000_000_001)
        self._running: dict[int, tuple[int, Callable[[], object], str | None]] = {}

    def begin(
        self,
        command: str,
        kind: str,
        thing: Json,
        effect: Callable[[], object],
        looks: int = 2,
        fails: str | None = None,
    ) -> Json:
        number = next(self._numbers)
        self._running[number] = looks, effect, fails
        self.all[number] = {
            "id": number,
            "command": command,
            "status": "running",
            "progress": 0,
            "started": NOW,
            "finished": None,
            "error": None,
            "resources": [{"id": thing["id"], "type": kind.removesuffix("s")}],
        }
        return self.all[number]

    def look(self) -> None:
        for number, (looks, effect, fails) in list(self._running.items()):
            self._running[number] = looks - 1, effect, fails
            if looks == 1:
                del self._running[number]
                effect()
                error = fails and {"code": fails, "message": "the action failed"}
                self.all[number].update(status="error" if fails else "success", progress=100, finished=NOW, error=error)

    def finish(self) -> None:
        while self._running:
            self.look()

    def of(self, thing: Json) -> list[Json]:
        return [action for action in self.all.values() if action["resources"][0]["id"] == thing["id"]]

    def insist_on_none(self, thing: Json) -> None:
        is_free = all(action["status"] != "running" for action in self.of(thing))
        insist(is_free, "there is already an action running", "locked")
