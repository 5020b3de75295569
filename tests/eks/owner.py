"""Someone with one EKS cluster: what they run, and what the account then holds."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

from clouds.fakes.aws.wire import Call, Json
from clouds.tenant import NAME
from eks.clusters import Cluster
from eks.world import World
from support.apiserver import ApiServer
from support.cli import Slipway
from support.leaks import leaks_below


class Owner:
    def __init__(self, slipway: Slipway, world: World) -> None:
        self.slipway, self.world, self.fake, self.eks = slipway, world, world.fake, world.fake.gaps
        self.server: ApiServer = self.eks.planes[0].server
        self.at_first = self.fake.resources()

    def profile(self, *pools: Json, **settings: Any) -> Path:
        """Each of `pools` goes over the world's pool. `settings` are top-level keys."""
        base, path = self.world.profile, self.slipway.folder / "profile.json"
        path.write_text(json.dumps(base | {"pools": [base["pools"][0] | pool for pool in pools or [{}]]} | settings))
        return path

    def summaries(self, profile: Path) -> list[str]:
        return [change["summary"] for change in self.slipway.json("plan", profile)["changes"]]

    def apply(self, *pools: Json, **settings: Any) -> list[Call]:
        """Returns the calls that changed something. Afterwards there is nothing more to do."""
        before, profile = len(self.fake.changes), self.profile(*pools, **settings)
        self.slipway.apply(profile)
        assert self.summaries(profile) == []
        return self.fake.changes[before:]

    def refused(self, *command: object, status: int | None = None) -> Json:
        """The error of a command that must change nothing."""
        before = len(self.fake.changes)
        error = self.slipway.json(*command, "--yes", status=status)["error"]
        assert self.fake.changes[before:] == []
        return error

    @property
    def name(self) -> str:
        """In EKS."""
        return self.eks.planes[0].cluster

    @property
    def cluster(self) -> Cluster:
        return self.eks.clusters[self.name]

    def groups(self) -> dict[str, Json]:
        """By pool, of which none has two."""
        with self.fake.lock:
            groups = [self.eks.group(self.name, name) for name in self.cluster.groups]
        by_pool = {group["nodegroupName"].rsplit("-", 1)[0]: group for group in groups}
        assert len(by_pool) == len(groups)
        return by_pool

    def nodes(self) -> list[Json]:
        return self.slipway.json("status", NAME)["nodes"]

    def made(self) -> Counter[str]:
        """How many of each kind are new."""
        return Counter(key.split("/")[0] for key in self.fake.resources().keys() - self.at_first.keys())

    def delete(self, *flags: str) -> None:
        assert self.slipway.json("delete", NAME, "--yes", *flags)["left"] == []
        self.check_nothing_is_left()

    def check_nothing_is_left(self) -> None:
        assert self.fake.resources() == self.at_first
        assert self.slipway.json("list") == []
        known = [self.slipway.passphrase, *self.fake.secrets()]
        assert leaks_below(self.slipway.output, known) == []
        assert leaks_below(self.slipway.data, [*known, "k8s-aws-v1."]) == []


def actions(calls: list[Call]) -> list[str]:
    return [call.action for call in calls]
