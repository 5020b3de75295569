"""Someone with one ACK cluster: what they run, and what the account then holds."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

from ack.world import World
from clouds.fakes.alibaba.clusters import Cluster
from clouds.fakes.alibaba.wire import Json
from clouds.tenant import NAME
from support.cli import Slipway
from support.leaks import leaks_below

MARK = "slipway-cluster"


class Owner:
    def __init__(self, slipway: Slipway, world: World) -> None:
        self.slipway, self.world, self.fake, self.ack = slipway, world, world.fake, world.fake.ack
        self.at_first = self.fake.resources()

    def profile(self, ack: Json | None = None, **settings: Any) -> Path:
        """`ack` goes over the world's section, and `settings` are top-level keys."""
        base, path = self.world.profile, self.slipway.folder / "profile.json"
        path.write_text(json.dumps(base | {"ack": base["ack"] | (ack or {})} | settings))
        return path

    def apply(self, ack: Json | None = None, **settings: Any) -> list[str]:
        """Returns the calls that changed something. Afterwards there is nothing more to do."""
        before, profile = len(self.fake.changes), self.profile(ack, **settings)
        self.slipway.apply(profile)
        assert self.slipway.json("plan", profile)["changes"] == []
        return self.actions(before)

    def actions(self, since: int = 0) -> list[str]:
        return [call.action for call in self.fake.changes[since:]]

    def failed(self, *command: object) -> Json:
        return self.slipway.json(*command, "--yes", status=None)["error"]

    def refused(self, *command: object) -> Json:
        """The error of a command that must change nothing."""
        before = len(self.fake.changes)
        error = self.failed(*command)
        assert self.actions(before) == []
        return error

    @property
    def cluster(self) -> Cluster:
        [marked] = [each for each in self.ack.clusters.values() if MARK in each.tags]
        return marked

    def made(self) -> Counter[str]:
        """How many of each sort are new."""
        return Counter(key.split("/")[0] for key in self.fake.resources().keys() - self.at_first.keys())

    def delete(self, *flags: str) -> set[str]:
        """Returns the ids of what it says it left."""
        return {each["subject"] for each in self.slipway.json("delete", NAME, "--yes", *flags)["left"]}

    def check_nothing_is_left(self) -> None:
        assert self.fake.resources() == self.at_first
        assert self.slipway.json("list") == []
        self.check_no_secret_is_out()

    def check_no_secret_is_out(self) -> None:
        for folder in (self.slipway.output, self.slipway.data):
            assert leaks_below(folder, [self.slipway.passphrase, *self.fake.secrets()]) == []
