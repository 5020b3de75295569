"""Cuts machines off from the lab's mirror, and stands a proxy or a private server in its place."""

import base64
import contextlib
import hashlib
import http.client
import json
import shutil
import socket
import ssl
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from support.authority import Pair
from support.cluster import Cluster
from support.go_betweens import _relay
from support.lab import LAB, LAB_HOME, Machine, run
from support.network import _dropping

HUB = "10.77.0.1"
USER, PASSWORD = "CORP\\pat", "p@ss w'rd/$1-sesame"
BUSYBOX = "registry.k8s.io/busybox:1"


def reaches_the_mirror(machine: Machine) -> bool:
    urls = "https://dl.k8s.io/ https://registry.k8s.io/v2/ http://mirror.lab/"
    return "yes" in machine.run(f"for url in {urls}; do ! curl -sI -m 2 -o /dev/null $url || echo yes; done")


@contextlib.contextmanager
def cut_off(*machines: Machine) -> Iterator[None]:
    """Their packets for the mirror's ports are dropped. The hub's other ports stay open to them."""
    assert all(map(reaches_the_mirror, machines))
    addresses = ", ".join(machine.address for machine in machines)
    with _dropping("ip", "input", machines, f"ip saddr {{{addresses}}} tcp dport {{80, 443}}"):
        assert not any(map(reaches_the_mirror, machines))
        yield


def check_offline(cluster: Cluster) -> None:
    run(LAB / "check", cluster.slipway.kubeconfig(cluster.name), len(cluster.machines), "offline")


def run_pod(cluster: Cluster, name: str, image: str) -> None:
    cluster.kubectl("run", name, f"--image={image}", "--restart=Never", "--command", "--", "true")
    cluster.kubectl("wait", f"pod/{name}", "--for=jsonpath={.status.phase}=Succeeded", "--timeout=180s")


@dataclass
class Server:
    port: int = 0
    asked: list[str] = field(default_factory=list)

    @property
    def address(self) -> str:
        return f"{HUB}:{self.port}"


class Quiet(BaseHTTPRequestHandler):
    def reply(self, status: int, body: bytes = b"", headers: dict[str, str] | None = None) -> None:
        self.send_response(status)
        for name, value in {"Content-Length": str(len(body)), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def pass_to_the_mirror(self, path: str) -> None:
        with contextlib.closing(http.client.HTTPConnection(HUB)) as mirror:
            mirror.request(self.command, path)
            answer = mirror.getresponse()
            self.send_response(answer.status)
            for name in ("Content-Length", "Content-Type", "Docker-Content-Digest"):
                if value := answer.getheader(name):
                    self.send_header(name, value)
            self.end_headers()
            shutil.copyfileobj(answer, self.wfile)

    def log_message(self, *_: object) -> None:
        pass


@contextlib.contextmanager
def _serving(handler: type[Quiet], state: Server, pair: Pair | None = None) -> Iterator[Server]:
    with ThreadingHTTPServer((HUB, 0), handler) as server:
        server.socket.listen(256)
        if pair:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(pair.certificate, pair.key)
            server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        state.port = server.server_port
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield state
        finally:
            server.shutdown()


def proxy(ways: dict[str, int], *, login: bool = False) -> contextlib.AbstractContextManager[Server]:
    """`ways` has the hub's port for each host that it admits. It leads nowhere else, and notes every host asked for."""
    state, basic = Server(), "Basic " + base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()

    class Handler(Quiet):
        def admits(self, host: str) -> bool:
            state.asked.append(host)
            if login and self.headers["Proxy-Authorization"] != basic:
                self.reply(407, headers={"Proxy-Authenticate": 'Basic realm="office"'})
                return False
            if host not in ways:
                self.reply(403)
            return host in ways

        def do_CONNECT(self) -> None:
            if self.admits(host := self.path.rsplit(":", 1)[0]):
                with contextlib.suppress(OSError), socket.create_connection((HUB, ways[host])) as onward:
                    self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
                    _relay(self.connection, onward)

        def do_GET(self) -> None:
            if self.admits(urlsplit(self.path).hostname or ""):
                self.pass_to_the_mirror(urlsplit(self.path).path)

    return _serving(Handler, state)


def _index() -> bytes:
    """busybox as registries have it: one of several platforms, whose others are not to be fetched."""
    digest = (LAB_HOME / "mirror/tags/busybox/any").read_text()
    own = {
        "mediaType": "application/vnd.oci.image.manifest.v1+json",
        "digest": digest,
        "size": (LAB_HOME / "mirror/blobs" / digest).stat().st_size,
        "platform": {"os": "linux", "architecture": "amd64"},
    }
    other = {**own, "digest": f"sha256:{'0' * 64}", "platform": {"os": "linux", "architecture": "s390x"}}
    kind = "application/vnd.oci.image.index.v1+json"
    return json.dumps({"schemaVersion": 2, "mediaType": kind, "manifests": [other, own]}).encode()


def guarded_image(server: Server) -> str:
    return f"{server.address}/guarded/busybox@sha256:{hashlib.sha256(_index()).hexdigest()}"


def private(pair: Pair, files: dict[str, bytes] | None = None) -> contextlib.AbstractContextManager[Server]:
    """Serves `files` by their paths, the mirror's images, and `guarded_image`, for which it wants a token."""
    state = Server()

    class Handler(Quiet):
        def do_GET(self) -> None:
            state.asked.append(path := urlsplit(self.path).path)
            is_guarded = path.startswith("/v2/guarded/")
            if files and path in files:
                self.reply(200, files[path])
            elif path == "/token":
                self.reply(200, b'{"token": "anyone"}')
            elif is_guarded and self.headers["Authorization"] != "Bearer anyone":
                self.reply(401, headers={"WWW-Authenticate": f'Bearer realm="https://{state.address}/token"'})
            elif is_guarded and path.endswith(guarded_image(state).split("@")[1]):
                self.reply(200, _index())
            else:
                self.pass_to_the_mirror(path)

        do_HEAD = do_GET

    return _serving(Handler, state, pair)
