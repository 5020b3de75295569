"""Stand-in machines on loopback: one SSH server that tells them apart by address, and a real API server."""

import asyncio
import contextlib
import json
import socket
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import asyncssh

from bench.replay.acting import Part, StandIn
from bench.replay.recording import API_PORT, COLLECTIONS, NAME, SETTINGS, Recording
from support.apiserver import ApiServer
from support.cli import Slipway
from support.lab import Machine, lab_key
from support.objects import Object

HOSTS_EACH_SUBNET = 250
WRITERS = 4


@dataclass(frozen=True)
class Stage:
    """The first address is the control plane's."""

    stand_ins: dict[str, StandIn]
    port: int

    def profile(self, slipway: Slipway) -> Path:
        ssh = {"user": "ops", "key": str(lab_key()), "port": self.port}
        return slipway.profile(NAME, *map(Machine, self.stand_ins), ssh=ssh, **SETTINGS)


def _api_server(stack: contextlib.ExitStack) -> ApiServer:
    """At the port where Slipway looks for it."""
    server = ApiServer(stack, NAME, ["IP:127.0.0.1"], 1, ["--allow-privileged=true"], 0)
    server.port = API_PORT
    server.api = server.client()
    server.start()
    return server


def _cast(recording: Recording, hosts: int, server: ApiServer) -> dict[str, StandIn]:
    admin = json.loads(server.admin.read_text())
    credential = admin["clusters"][0]["cluster"] | admin["users"][0]["user"]
    lead, worker = Part(recording.control_plane), Part(recording.worker)
    cast = {"127.0.0.1": StandIn(lead, lead.role.machine, 0, credential)}
    for number in range(1, hosts):
        subnet, host = divmod(number - 1, HOSTS_EACH_SUBNET)
        ending = f"{57 + subnet}.{1 + host}"
        cast[f"127.0.{ending}"] = StandIn(worker, Machine(f"10.77.{ending}"), number, credential)
    return cast


async def _perform(cast: dict[str, StandIn], listener: socket.socket, server: ApiServer, over: threading.Event) -> None:
    clients = threading.local()

    def apply(stated: Object) -> None:
        path = f"{COLLECTIONS[stated['kind']]}/{stated['metadata']['name']}"
        for part in ("", "/status"):
            clients.api.send(
                "PATCH", f"{path}{part}?fieldManager=replay&force=true", stated, "application/apply-patch+yaml"
            )

    async def write(stated: Object) -> None:
        await asyncio.get_running_loop().run_in_executor(writers, apply, stated)

    async def answer(process: "asyncssh.SSHServerProcess[str]") -> None:
        stand_in = cast[process.get_extra_info("sockname")[0]]
        take = await stand_in.run(f"{process.command}\n{await process.stdin.read()}")
        process.stderr.write(take.stderr)
        process.stdout.write(take.stdout)
        process.exit(take.status)

    keys = {
        "server_host_keys": [asyncssh.generate_private_key("ssh-ed25519")],
        "authorized_client_keys": asyncssh.import_authorized_keys(
            asyncssh.read_private_key(lab_key()).export_public_key().decode()
        ),
    }
    with ThreadPoolExecutor(WRITERS, initializer=lambda: setattr(clients, "api", server.client())) as writers:
        async with (
            asyncssh.listen(sock=listener, backlog=1024, process_factory=answer, encoding="latin-1", **keys),
            asyncio.TaskGroup() as tasks,
        ):
            reporting = [tasks.create_task(each.report(write)) for each in cast.values()]
            await asyncio.to_thread(over.wait)
            for task in reporting:
                task.cancel()


@contextlib.contextmanager
def staged(recording: Recording, hosts: int) -> Iterator[Stage]:
    with contextlib.ExitStack() as stack, socket.socket() as listener, ThreadPoolExecutor(1) as thread:
        server, over = _api_server(stack), threading.Event()
        # Every address of loopback, and no other.
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"lo")
        listener.bind(("", 0))
        listener.listen()
        stage = Stage(_cast(recording, hosts, server), listener.getsockname()[1])
        performance = thread.submit(asyncio.run, _perform(stage.stand_ins, listener, server, over))
        try:
            yield stage
        finally:
            over.set()
            performance.result()
