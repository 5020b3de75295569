"""The host's kubelet, as far as streams go: it has a log, and echoes whatever follows an upgrade."""

import contextlib
import ssl
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from support.authority import Pair

LOG = b"".join(b"line %d\n" % number for number in range(20_000))


class Kubelet(ThreadingHTTPServer):
    def __init__(self, address: str) -> None:
        super().__init__((address, 0), _Handler)
        self.asked: list[tuple[str, dict[str, list[str]]]] = []
        self.follower_left = threading.Event()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    server: Kubelet

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        self.server.asked.append((url.path, parse_qs(url.query)))
        self.close_connection = True
        if self.headers["Upgrade"]:
            self._echo()
            return
        self._head(200, {"Connection": "close", "Content-Type": "text/plain"})
        self.wfile.write(LOG)
        if "follow=true" in url.query:
            with contextlib.suppress(OSError):
                self.rfile.read(1)
            self.server.follower_left.set()

    def do_POST(self) -> None:
        self.do_GET()

    def _echo(self) -> None:
        protocol = {"X-Stream-Protocol-Version": self.headers["X-Stream-Protocol-Version"]}
        self._head(101, {"Connection": "Upgrade", "Upgrade": self.headers["Upgrade"], **protocol})
        with contextlib.suppress(OSError):
            while line := self.rfile.readline():
                self.wfile.write(line)

    def _head(self, status: int, headers: dict[str, str]) -> None:
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_: object) -> None:
        pass


@contextlib.contextmanager
def kubelet(address: str, serving: Pair) -> Iterator[Kubelet]:
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(serving.certificate, serving.key)
    with Kubelet(address) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
