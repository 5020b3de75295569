"""An account at Alibaba Cloud, with ACK. It has no machines, so the contract for pools is not run against it."""

import copy
import secrets
from pathlib import Path
from typing import Any, NoReturn

from clouds.fake import Fake, Request, Response
from clouds.fakes.alibaba import wire
from clouds.fakes.alibaba.clusters import Ack
from clouds.fakes.alibaba.network import REGION, ZONES, Network, sort_of
from clouds.machines import Machines

KEY, TEMPORARY_KEY = "LTAIdummyAccessKeyId", "STS.dummyAccessKeyId"
CHANGES = ("CreateCluster", "TagResources", "UpgradeCluster", "DeleteCluster")


class Alibaba(Fake):
    """The hooks around a create call run for each call that changes something."""

    provider, region = "alibaba", REGION

    def __init__(self, machines: Machines, folder: Path) -> None:
        super().__init__(machines, folder)
        wire.specs()
        self.owner = "1234567890123456"
        self.secret, self.token = f"dummy{secrets.token_hex(12)}", f"dummy+{secrets.token_hex(40)}/=="
        self.network = Network()
        self.ack = Ack(self.network)
        # The calls that were carried out and changed something, and the actions that RAM denies.
        self.changes: list[wire.Call] = []
        self.denied: set[str] = set()
        self._nonces: set[str] = set()

    def handle(self, request: Request) -> Response:
        key = wire.signer_of(request, dict.fromkeys([KEY, TEMPORARY_KEY], self.secret))
        if key == TEMPORARY_KEY and (token := request.headers["x-acs-security-token"]) != self.token:
            raise wire.turned_away(400, "InvalidSecurityToken.Expired", f"The token {token} has expired.")
        nonce = request.headers["x-acs-signature-nonce"]
        assert nonce not in self._nonces, "A nonce was used twice."
        self._nonces.add(nonce)
        call = wire.call_of(request)
        if call.action in self.denied:
            raise wire.turned_away(403, "Forbidden.RAM", f"RAM policy forbids {call.action}.")
        if call.action == "GetCallerIdentity":
            answer = {"AccountId": self.owner, "Arn": f"acs:ram::{self.owner}:user/slipway"}
        else:
            answer = (self.network if request.path == "/" else self.ack).answer(call)
        if call.action in CHANGES:
            self.changes.append(call)
        return wire.checked(call.action, copy.deepcopy(answer))

    def creates(self, request: Request) -> bool:
        return request.headers["x-acs-action"] in CHANGES

    def throttled(self, request: Request) -> Response:
        return wire.turned_away(400, "Throttling.User", "Request was denied due to user flow control.").response

    def credentials(self, *, valid: bool = True) -> Path:
        path = self.folder / "AccessKey.csv"
        path.write_text(f"AccessKey ID,AccessKey Secret\r\n{KEY},{self.secret if valid else 'dummyWrong'}\r\n")
        return path

    def secrets(self) -> list[str]:
        return [self.secret, self.token]

    def resources(self) -> dict[str, Any]:
        with self.lock:
            things = {f"{sort_of(name)}/{name}": fields for name, fields in self.network.things.items()}
            return copy.deepcopy(things | {f"cluster/{name}": each.fields for name, each in self.ack.clusters.items()})

    def add_strangers(self) -> str:
        """Enough clusters to fill more than a page. The first has the range that ACK gives Services by default."""
        vpc, switches = self.network.add_vpc("theirs", "10.9", ZONES)
        self.ack.add({"name": "theirs", "vpcid": vpc, "vswitch_ids": switches})
        self.ack.add({"name": "demo-2"})
        self.ack.add({"name": "with-nodes", "profile": "Default"})
        return vpc

    def _has_no_machines(self, *_: object) -> NoReturn:
        raise AssertionError("Slipway makes no machines at Alibaba Cloud.")

    instances = admitted = balanced = terminate = act_as_controller = _has_no_machines
