"""Logs, exec, attach and port-forward: from the tenant's API through the syncer to the host's kubelet."""

import contextlib
import http.client
import socket
import ssl

import pytest

from syncer.kubelet import LOG
from syncer.space import MARK, maybe, path, pod_spec, soon
from syncer.world import COPIES, KUBELET_CLIENT, KUBELET_PORT, NODE

STREAMS = {"input": ["1"], "output": ["1"]}


@pytest.fixture
def copy(space, world):
    """The name in the host of the running pod `web`."""
    space.make("pods", "web", spec=pod_spec({"stdin": True}))
    space.run("web")
    soon("the node shows", lambda: maybe(world.tenant, f"/api/v1/nodes/{NODE}"))
    return space.copy("pods", "web")["metadata"]["name"]


def tls(authority, client):
    context = ssl.create_default_context(cafile=authority.certificate)
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    if client:
        context.load_cert_chain(client.certificate, client.key)
    return context


@contextlib.contextmanager
def asking_tenant(world, request, *headers):
    """The connection, once the answer's head has been read, and that head."""
    context = tls(world.tenant.ca, world.tenant.ca.client("admin", "system:masters"))
    with (
        socket.create_connection(("127.0.0.1", world.tenant.port), timeout=90) as plain,
        context.wrap_socket(plain, server_hostname="127.0.0.1") as secure,
        secure.makefile("rwb") as stream,
    ):
        stream.write("\r\n".join([f"{request} HTTP/1.1", "Host: tenant", *headers, "", ""]).encode())
        stream.flush()
        head = []
        while line := stream.readline().decode().strip():
            head.append(line)
        yield stream, head


def ask_syncer(world, client, target, saying=""):
    context = tls(world.authority, client)
    connection = http.client.HTTPSConnection(world.address, KUBELET_PORT, timeout=90, context=context)
    with contextlib.closing(connection):
        connection.request("GET", target)
        answer = connection.getresponse()
        assert saying in answer.read().decode()
        return answer.status


def test_logs_arrive_whole_and_with_their_options(space, world, copy):
    assert space.tenant.send("GET", path(space.name, "pods", "web/log?tailLines=5&timestamps=true")) == LOG
    options = {"tailLines": ["5"], "timestamps": ["true"]}
    assert world.kubelet.asked[-1] == (f"/containerLogs/{COPIES}/{copy}/main", options)


@pytest.mark.usefixtures("copy")
def test_a_followed_log_flows_at_once_and_ends_with_its_reader(space, world):
    with asking_tenant(world, f"GET {path(space.name, 'pods', 'web/log?follow=true')}") as (stream, head):
        assert head[0] == "HTTP/1.1 200 OK"
        assert any(b"line 19000" in line for line in stream)
        assert not world.kubelet.follower_left.is_set()
    soon("the kubelet is let go", world.kubelet.follower_left.is_set)


@pytest.mark.parametrize(
    ("asked", "reached", "options"),
    [
        (
            "exec?stdin=true&stdout=true&command=echo&command=a%20%26b",
            "/exec/{}/main",
            STREAMS | {"command": ["echo", "a &b"]},
        ),
        ("attach?stdin=true&stdout=true&tty=true", "/attach/{}/main", STREAMS | {"tty": ["1"]}),
        ("portforward?ports=80,443", "/portForward/{}", {"port": ["80,443"]}),
    ],
)
def test_an_upgrade_is_passed_on_and_carries_bytes_both_ways(space, world, copy, asked, reached, options):
    protocol = "X-Stream-Protocol-Version: v4.channel.k8s.io"
    headers = ("Connection: Upgrade", "Upgrade: SPDY/3.1", protocol, "Content-Length: 0")
    with asking_tenant(world, f"POST {path(space.name, 'pods', f'web/{asked}')}", *headers) as (stream, head):
        assert head[0].startswith("HTTP/1.1 101")
        assert protocol.lower() in map(str.lower, head)
        for line in (b"one\n", b"\x00\xff" * 9000 + b"\n"):
            stream.write(line)
            stream.flush()
            assert stream.readline() == line
    assert world.kubelet.asked[-1] == (reached.format(f"{COPIES}/{copy}"), options)


def test_only_the_api_server_is_served_and_only_with_the_tenants_pods(space, world, copy):
    log, asked = f"/containerLogs/{space.name}/web/main", len(world.kubelet.asked)
    assert ask_syncer(world, world.authority.client("alice", "system:masters"), log) == 403
    for stranger in (None, world.host.ca.client(KUBELET_CLIENT)):
        with pytest.raises((ssl.SSLError, ConnectionError)):
            ask_syncer(world, stranger, log)
    server = world.authority.client(KUBELET_CLIENT)
    for other in ("/pods", "/metrics", f"/containerLogs/{COPIES}/{copy}/main", f"{log}/more"):
        assert ask_syncer(world, server, other) == 404
    assert ask_syncer(world, server, "/stats/summary", saying="serve only logs") == 404
    assert len(world.kubelet.asked) == asked
    assert ask_syncer(world, server, log) == 200


def test_only_the_originals_own_containers_are_served(space, world, copy):
    def status(container, part="containerLogs"):
        return ask_syncer(world, server, f"/{part}/{space.name}/web/{container}")

    server, sidecar = world.authority.client(KUBELET_CLIENT), {"name": "sidecar", "image": "example.com/mesh:1"}
    world.kill()
    # As the host's admission would have made it.
    injected = space.copy("pods", "web")
    injected["metadata"] = {key: injected["metadata"][key] for key in ("name", "labels", "annotations")}
    injected["spec"]["containers"].append(sidecar)
    space.remove_copy("web")
    space.host.post(path(COPIES, "pods"), injected)
    world.start()
    asked = len(world.kubelet.asked)
    assert [status("sidecar", part) for part in ("containerLogs", "exec", "attach")] == [404] * 3
    assert ask_syncer(world, server, f"/containerLogs/{space.name}/web/sidecar", saying="has no container") == 404
    assert len(world.kubelet.asked) == asked
    assert status("main") == 200

    where = path(COPIES, "pods", copy)
    space.host.patch(where, {"metadata": {"annotations": {f"{MARK}uid": "of-an-earlier-pod"}}})
    soon("the copy is leaving", lambda: space.host.get(where)["metadata"].get("deletionTimestamp"))
    assert status("main") == 404
