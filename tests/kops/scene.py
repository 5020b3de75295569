"""The real command line in kOps's world, and what the scenarios ask about it."""

import contextlib
import itertools
import json
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from clouds.fake import Request
from clouds.tenant import NAME
from kops.account import action_of
from kops.world import World, world
from support.cli import Slipway
from support.cluster import Cluster
from support.leaks import leaks_below

# Each run of OpenTofu starts a provider of over a gigabyte.
PATIENCE = 3000


@dataclass
class Scene:
    slipway: Slipway
    world: World
    # Edited in place, and written anew for each command.
    profile: dict[str, Any]
    at_first: dict[str, Any]

    @property
    def workers(self) -> dict[str, Any]:
        return self.profile["pools"][1]

    @property
    def file(self) -> Path:
        path = self.slipway.folder / "profile.json"
        path.write_text(json.dumps(self.profile))
        return path

    def json(self, *arguments: object, status: int = 0) -> Any:
        return json.loads(self.slipway.run(*arguments, "--json", status=status, timeout=PATIENCE).stdout)

    def plan(self) -> Any:
        return self.json("plan", self.file)

    def apply(self) -> Any:
        return self.json("apply", self.file, "--yes")

    def refusal(self, *arguments: object) -> Any:
        result = self.slipway.run(*arguments, "--json", status=None, timeout=PATIENCE)
        assert result.status != 0, result.text
        return json.loads(result.stdout)["error"]

    def failure(self) -> Any:
        """Of the latest operation's one failed step."""
        steps = Cluster(self.slipway, NAME, []).latest_operation()["steps"]
        [error] = [step["error"] for step in steps if step["state"] == "failed"]
        return error

    def ran_in_turn(self, *keys: str) -> bool:
        """Whether each of the latest operation's steps ended before the next began."""
        steps = {step["key"]: step for step in Cluster(self.slipway, NAME, []).latest_operation()["steps"]}
        return all(steps[one]["finishedAt"] <= steps[other]["startedAt"] for one, other in itertools.pairwise(keys))

    def new(self, kind: str) -> list[str]:
        """The names of what the account has gained."""
        now = self.world.account.resources()
        return sorted(now[key]["name"] or key for key in now.keys() - self.at_first if key.startswith(f"{kind}/"))

    def scaling_group(self, group: str) -> str:
        return next(name for name in self.new("scaling-group") if name.startswith(f"{group}."))

    def stored(self, ending: str) -> tuple[str, str]:
        """The bucket and key of the one object whose key ends so."""
        [path] = [path for path in self.new("object") if path.endswith(ending)]
        bucket, _, key = path.partition("/")
        return bucket, key

    def nodes(self, group: str) -> dict[str, str]:
        """Each one's release."""
        with self.world.account.lock:
            listed = self.world.kops.nodes.of(group)
        return {node["metadata"]["name"]: node["status"]["nodeInfo"]["kubeletVersion"] for node in listed}

    @contextlib.contextmanager
    def holding(self, action: str) -> Iterator[threading.Event]:
        """Such a call gets no answer and has no effect. The event is set once one has come."""
        arrived, over = threading.Event(), threading.Event()

        def hold(request: Request) -> None:
            if action_of(request) == action:
                arrived.set()
                over.wait()
                raise ConnectionAbortedError

        self.world.account.on_request = hold
        try:
            yield arrived
        finally:
            self.world.account.on_request = lambda _: None
            over.set()

    def delete(self, *flags: str) -> None:
        """Afterwards the account is exactly as it was, and no secret has been written in the open."""
        assert self.json("delete", NAME, "--yes", *flags)["left"] == []
        assert self.world.account.resources() == self.at_first
        assert self.json("list") == []
        known = [self.slipway.passphrase, *self.world.account.secrets()]
        folders = (self.slipway.data, self.slipway.output, self.slipway.home, self.slipway.temporary)
        assert [leak for folder in folders for leak in leaks_below(folder, known)] == []


@contextlib.contextmanager
def scene_in(folder: Path) -> Iterator[Scene]:
    with world(folder) as around, contextlib.closing(Slipway(folder)) as slipway:
        around.prepare(slipway)
        yield Scene(slipway, around, around.profile, around.account.resources())
