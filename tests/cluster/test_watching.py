"""`slipway fleet --watch`, which is the window's own watch, through all that can happen to a connection."""

import json
import signal
import socket
import time
from collections.abc import Iterator
from typing import Any

import pytest

from support.apiserver import ApiServer, apiserver, rule
from support.cli import Slipway
from support.waiting import until


class Watch:
    def __init__(self, slipway: Slipway, *flags: str) -> None:
        self.process = slipway.start("fleet", "--watch", "--json", *flags)
        self._file = max(slipway.output.iterdir())

    def items(self) -> list[Any]:
        return [json.loads(line) for line in self._file.read_text().splitlines(keepends=True) if line.endswith("\n")]

    def reaches(self, summary: str) -> Any:
        return until(summary, lambda: next((last for last in self.items()[-1:] if summary in last["summary"]), None))


@pytest.fixture
def server(slipway: Slipway) -> Iterator[ApiServer]:
    with apiserver("live", nodes=12, pods_each=2) as server:
        yield server


def name_of(server: ApiServer, number: int) -> str:
    return str(server.nodes[number]["metadata"]["name"])


def test_changes_arrive_without_listing_again_and_a_restart_is_survived(slipway: Slipway, server: ApiServer) -> None:
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = {"server": f"https://127.0.0.1:{silent.getsockname()[1]}"}
        slipway.run("import", server.kubeconfig({"token": "dummy"}, "a-silent-one", cluster=address), server.admin)
        watch = Watch(slipway)
        assert until("a first pulse", watch.items)[0]["name"] == "live"
        slipway.run("forget", "a-silent-one", "--yes")

    until("pods are watched", lambda: server.audit.count("admin", "watch", "pods"))
    server.api.delete(f"/api/v1/nodes/{name_of(server, 11)}")
    server.set_ready(name_of(server, 1), False)
    assert watch.reaches("is not Ready")["counts"]["total"] == 11
    pod = {"nodeName": name_of(server, 2), "containers": [{"name": "c", "image": "none"}]}
    server.api.post("/api/v1/namespaces/default/pods", {"metadata": {"name": "new"}, "spec": pod})
    until("the pod is there", lambda: server.kubectl("get", "pods", "-o", "name"))
    server.set_ready(name_of(server, 1), True)
    assert watch.reaches("All 11 nodes")["capacity"]["requested"]["pods"] == 23
    assert [server.audit.count("admin", "list", kind) for kind in ("nodes", "pods", "services")] == [1, 1, 1]

    server.stop()
    stale = watch.reaches("cannot be reached")
    assert (stale["counts"]["total"], stale["problem"]["code"]) == (11, "unreachable")
    assert stale["seenAt"] <= time.time() * 1000
    server.start()
    assert watch.reaches("All 11 nodes")["seenAt"] is None


def test_importing_again_replaces_the_credential_in_use(slipway: Slipway, server: ApiServer) -> None:
    slipway.run("import", server.user(rule("list watch", "nodes")).kubeconfig)
    Watch(slipway).reaches("All 12 nodes")
    slipway.run("import", server.admin)
    until("the new user watches pods", lambda: server.audit.count("admin", "watch", "pods"), 60)


def test_an_expired_watch_lists_again(slipway: Slipway, server: ApiServer) -> None:
    slipway.run("import", server.admin)
    watch = Watch(slipway)
    watch.reaches("All 12 nodes")
    # Only a change shows that the watch has been answered. One that is cut before that is a lost connection.
    server.api.delete(f"/api/v1/nodes/{name_of(server, 11)}")
    watch.reaches("All 11 nodes")
    # A new API server has no history, so the place that the watch had reached is gone.
    watch.process.send_signal(signal.SIGSTOP)
    server.stop()
    (new,) = server.load(1, ailment="")
    server.start()
    resumed = time.time()
    watch.process.send_signal(signal.SIGCONT)
    watch.reaches("All 12 nodes")
    asked = server.audit.requests("admin", resource="nodes", since=resumed)
    assert [each.verb for each in asked][:2] == ["watch", "list"]
    server.set_ready(new, "Unknown")
    watch.reaches("has stopped reporting")


@pytest.mark.slow
def test_sleep_is_noticed_and_a_user_without_watch_is_polled(slipway: Slipway, server: ApiServer) -> None:
    slipway.run("import", server.admin)
    sleeper = Watch(slipway)
    until("pods are watched", lambda: server.audit.count("admin", "watch", "pods"))
    sleeper.process.send_signal(signal.SIGSTOP)
    asleep = time.time()

    viewer = Slipway(slipway.folder / "viewer")
    viewer.run("import", server.user(rule("list", "nodes")).kubeconfig)
    try:
        polling = Watch(viewer)
        polling.reaches("All 12 nodes")
        server.set_ready(name_of(server, 1), False)
        limits = {each["subject"]: each["cause"] for each in polling.reaches("is not Ready")["limits"]}
    finally:
        viewer.close()
    assert limits["nodes"] == "This user may not watch nodes. They are read every 30 s instead."

    time.sleep(max(0, asleep + 50 - time.time()))
    sleeper.process.send_signal(signal.SIGCONT)
    until("it has connected again", lambda: server.audit.count("admin", "list", "nodes") == 2)
    sleeper.reaches("is not Ready")
    assert any("asleep" in each["problem"]["cause"] for each in sleeper.items() if each["problem"])
