"""All that a kOps cluster needs around Slipway: moto, the real OpenTofu, a real API server, and kOps's stand-in."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from clouds.machines import Machines
from clouds.tenant import ALLOWED, NAME, add_account
from kops import programs
from kops.account import Account
from kops.stand_in import Kops
from support.apiserver import ApiServer, apiserver
from support.cli import Slipway

ACCOUNT = "mine"


@dataclass
class World:
    account: Account
    server: ApiServer
    kops: Kops
    # To add to that of Slipway's process.
    environment: dict[str, str]

    def prepare(self, cli: Slipway) -> None:
        cli.environment.update(self.environment)
        add_account(cli, self.account, ACCOUNT)

    @property
    def profile(self) -> dict[str, Any]:
        site = {"account": ACCOUNT, "region": self.account.region, "size": self.account.size}
        pools = [
            {"name": "control", "role": "control-plane", "count": 1, **site},
            {"name": "workers", "role": "worker", "count": 2, **site},
        ]
        network = {"allow": [ALLOWED]}
        return {"name": NAME, "backend": "kops", "kubernetes": "1.34.3", "network": network, "pools": pools}


@contextlib.contextmanager
def world(tmp_path: Path) -> Iterator[World]:
    folder = tmp_path / "kops-world"
    (folder / "bin").mkdir(parents=True)
    settings = programs.offline_settings(folder)
    (folder / "bin/tofu").symlink_to(programs.TOFU)
    with Account(Machines(), folder).running() as account, apiserver() as server:
        kops = Kops(account, server)
        kops.install(folder / "bin")
        path = f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}"
        yield World(account, server, kops, {"PATH": path, "TF_CLI_CONFIG_FILE": str(settings)})
