"""An OpenStack project, a management cluster, and the API server that the new cluster turns out to have."""

import contextlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from addons.repositories import served
from clouds.machines import Machines
from clouds.tenant import ALLOWED, NAME, add_account
from cluster_api import charts, webhooks
from cluster_api.cloud import IMAGE, Cloud
from cluster_api.controllers import Controllers
from cluster_api.kinds import OF_CORE, OF_PROVIDER, Objects, name_of, open_definition, real_definition
from support.apiserver import KUBERNETES, ApiServer, apiserver
from support.cli import Slipway
from support.objects import Object

ACCOUNT, HOST = "mine", "hub"


@dataclass
class World:
    fake: Cloud
    their_network: str
    host: ApiServer
    guest: ApiServer
    controllers: Controllers
    environment: dict[str, str]

    def pool(self, name: str, count: int = 1, **keys: Any) -> Object:
        place = {"account": ACCOUNT, "region": self.fake.region, "size": self.fake.size, "image": IMAGE}
        return {"name": name, "role": "control-plane" if name == "control" else "worker", "count": count} | place | keys

    @property
    def profile(self) -> Object:
        top = {"name": NAME, "backend": "cluster-api", "host": HOST, "kubernetes": KUBERNETES}
        return top | {"network": {"allow": [ALLOWED]}, "pools": [self.pool("control"), self.pool("workers", 2)]}

    def prepare(self, cli: Slipway) -> None:
        cli.environment |= self.environment
        add_account(cli, self.fake, ACCOUNT)
        cli.run("import", self.host.admin)

    def write(self, *pools: Object, **settings: Any) -> Path:
        """The profile, with these pools if any are given. A setting of None takes its key out."""
        profile = self.profile | ({"pools": pools} if pools else {}) | settings
        path = self.fake.folder / "profile.json"
        path.write_text(json.dumps({key: value for key, value in profile.items() if value is not None}, indent=1))
        return path

    @property
    def api(self) -> Objects:
        return Objects(self.host.api)

    def one(self, kind: str, pool: str = "") -> Object:
        [found] = (each for each in self.api.all(kind) if not pool or self.pool_of(each) == pool)
        return found

    def pool_of(self, item: Object) -> str | None:
        return dict(item["metadata"].get("labels", {})).get("slipway.dev/pool")

    def names(self, kind: str, pool: str = "") -> set[str]:
        return {name_of(each) for each in self.api.all(kind) if not pool or self.pool_of(each) == pool}


@contextlib.contextmanager
def world(tmp_path: Path, *, installed: tuple[str, ...] = (*OF_CORE, *OF_PROVIDER)) -> Iterator[World]:
    """`installed` are the kinds that the management cluster has at first."""
    # Here, since a skip cannot be raised in the controllers' thread.
    definitions = {kind: real_definition(kind) for kind in (*OF_CORE, *OF_PROVIDER)}
    (folder := tmp_path / "cloud").mkdir()
    with contextlib.ExitStack() as stack:
        fake = stack.enter_context(Cloud(Machines(), folder).running())
        their_network = fake.add_strangers()
        host, guest = stack.enter_context(apiserver(HOST, nodes=1)), stack.enter_context(apiserver("guest"))
        # The OpenStack Resource Controller's manifest is pinned, and the specs lack it.
        Objects(host.api).define(open_definition("Image"), *(definitions[kind] for kind in installed))
        stack.enter_context(webhooks.enforced_in(host))
        controllers = Controllers(host, guest, fake)
        stack.enter_context(controllers.running())
        environment = stack.enter_context(served(tmp_path / "charts", charts.CONTENTS))
        yield World(fake, their_network, host, guest, controllers, environment)
