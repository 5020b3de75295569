"""The real command line with an account on a fake cloud, in which other people have things too."""

import contextlib
import importlib
import json
import subprocess
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from clouds.fake import Fake
from clouds.machines import Machines
from support.cli import APPROVE, Slipway
from support.cluster import Cluster
from support.leaks import leaks_below
from support.waiting import until

PROVIDERS = ["aws", "gce", "azure", "digitalocean", "hetzner", "openstack", "tumblebug"]
NAME = "demo"
ALLOWED = "203.0.113.0/24"


@dataclass
class Tenant:
    slipway: Slipway
    fake: Fake
    their_network: str
    at_first: dict[str, Any]
    process: "subprocess.Popen[bytes] | None" = None

    @property
    def cluster(self) -> Cluster:
        return Cluster(self.slipway, NAME, [])

    def profile(
        self,
        control_planes: int = 1,
        workers: int = 1,
        *,
        pools: dict[str, Any] | None = None,
        worker_pool: dict[str, Any] | None = None,
        **settings: Any,
    ) -> Path:
        """`pools` are keys of both pools, and `settings` top-level keys."""
        shared = {"account": "mine", "region": self.fake.region, "size": self.fake.size, **(pools or {})}
        both = [
            {"name": "control", "role": "control-plane", "count": control_planes, **shared},
            {"name": "workers", "role": "worker", "count": workers, **shared, **(worker_pool or {})},
        ]
        profile = {"name": NAME, "kubernetes": "1.34.3", "network": {"allow": [ALLOWED]}, "pools": both, **settings}
        path = self.slipway.folder / "profile.json"
        path.write_text(json.dumps(profile))
        return path

    def until_made(self, *command: object) -> bool:
        """Runs it until only machines' first boots are awaited, and cancels it. False if it was killed before that."""
        earlier = self.cluster.latest_operation()
        self.process = process = self.slipway.start(*command, *APPROVE)

        def is_made() -> bool:
            now = self.cluster.latest_operation()
            is_new = now and (not earlier or now["id"] != earlier["id"])
            return is_new and all(step["state"] == "done" for step in now["steps"] if "/cloud-" in step["key"])

        def has_ended() -> bool:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(0.5)
            return process.returncode is not None or is_made() or self.failures()

        until("the cloud's part is done", has_ended, 300, pause=0)
        if process.poll() is None:
            self.slipway.run("cancel", NAME)
        return process.wait() >= 0

    def failures(self) -> list[Any]:
        operation = self.cluster.latest_operation()
        is_current = operation and (operation["state"] == "running" or self.process.poll() is not None)
        return [step["error"] for step in operation["steps"] if step["error"]] if is_current else []

    def make(self, *command: object) -> None:
        assert self.until_made(*command)
        assert not self.failures()
        assert self.cluster.latest_operation()["state"] == "cancelled"

    def new_resources(self) -> Counter[tuple[str, str]]:
        """By kind and name."""
        with self.fake.lock:
            new = {key: each for key, each in self.fake.resources().items() if key not in self.at_first}
        return Counter((key.split("/")[0], each.get("name")) for key, each in new.items())

    def machines(self, pool: str = "") -> list[str]:
        with self.fake.lock:
            return sorted(name for name in self.fake.instances() if pool in name)

    def delete(self, *flags: str) -> None:
        """Afterwards the account is exactly as it was, and no secret has been written in the open."""
        assert self.slipway.json("delete", NAME, "--yes", *flags)["left"] == []
        assert self.fake.resources() == self.at_first
        assert (self.slipway.json("list"), self.slipway.json("host-key", "list")) == ([], [])
        known = [self.slipway.passphrase, *self.fake.secrets()]
        assert leaks_below(self.slipway.data, known) + leaks_below(self.slipway.output, known) == []


def add_account(slipway: Slipway, fake: Fake, name: str) -> None:
    source = ["--from", fake.credentials(), "--endpoint", fake.endpoint]
    slipway.run("account", "add", name, "--provider", fake.provider, *source)


@contextlib.contextmanager
def tenant_of(provider: str, folder: Path, machines: Machines, kind: type[Fake] | None = None) -> Iterator[Tenant]:
    (folder / "cloud").mkdir()
    fake = (kind or importlib.import_module(f"clouds.fakes.{provider}").FAKE)(machines, folder / "cloud")
    with contextlib.closing(machines), fake.running(), contextlib.closing(Slipway(folder)) as slipway:
        their_network = fake.add_strangers()
        add_account(slipway, fake, "mine")
        yield Tenant(slipway, fake, their_network, fake.resources())
