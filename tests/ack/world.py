"""An account at Alibaba Cloud, in which other people have things too. A kubeconfig leads to a real API server."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from clouds.fakes.alibaba import Alibaba
from clouds.fakes.alibaba.clusters import Cluster
from clouds.machines import Machines
from clouds.tenant import NAME, add_account
from eks.plane import Plane
from support.apiserver import ApiServer, apiserver
from support.cli import Slipway

ACCOUNT = "mine"


@dataclass
class World:
    fake: Alibaba
    their_network: str
    server: ApiServer | None
    environment: dict[str, str] = field(default_factory=dict)
    # How long the next kubeconfig lasts.
    days: int = 3 * 365

    @property
    def profile(self) -> dict[str, Any]:
        return {"name": NAME, "backend": "ack", "ack": {"account": ACCOUNT, "region": self.fake.region}}

    @property
    def their_vswitches(self) -> list[str]:
        things = self.fake.network.things.values()
        return [each["VSwitchId"] for each in things if "VSwitchId" in each and each["VpcId"] == self.their_network]

    def prepare(self, cli: Slipway) -> None:
        add_account(cli, self.fake, ACCOUNT)

    def add_foreign_cluster(self, name: str, **params: Any) -> Cluster:
        """One that was made in the console. `params` are those of `CreateCluster`."""
        with self.fake.lock:
            return self.fake.ack.add({"name": name, "endpoint_public_access": True, **params})

    def issue(self, address: str) -> str:
        assert self.server
        user = self.server.ca.client("ram-user", "system:masters", days=self.days)
        return self.server.kubeconfig(user, cluster={"server": address}).read_text()


@contextlib.contextmanager
def world(tmp_path: Path, *, has_api: bool = True) -> Iterator[World]:
    """All its clusters share the one API server, which has a node and CoreDNS. Its private name is `localhost`."""
    (folder := tmp_path / "cloud").mkdir()
    with contextlib.ExitStack() as stack:
        fake = stack.enter_context(Alibaba(Machines(), folder).running())
        server = stack.enter_context(apiserver(nodes=1)) if has_api else None
        around = World(fake, fake.add_strangers(), server)
        if server:
            Plane(server).start_dns()
            fake.ack.servers, fake.ack.issue = (server.url, f"https://localhost:{server.port}"), around.issue
        yield around
