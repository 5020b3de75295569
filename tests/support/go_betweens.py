"""What may stand between a client and an API server on loopback: proxies, and a gateway such as Rancher's."""

import base64
import contextlib
import select
import socket
import socketserver
import ssl
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from support.apiserver import ApiServer
from support.authority import Pair

USER, PASSWORD = "pat", "p@ss word"
LOGIN = "pat:p%40ss%20word"
BASIC = b"Basic " + base64.b64encode(f"{USER}:{PASSWORD}".encode())


@dataclass
class GoBetween:
    port: int = 0
    asked: list[str] = field(default_factory=list)


def _head(client: socket.socket) -> bytes:
    head = b""
    while not head.endswith(b"\r\n\r\n") and (more := client.recv(1)):
        head += more
    return head


def _relay(one: socket.socket, other: socket.socket) -> None:
    while ready := select.select([one, other], [], [], 60)[0]:
        if not (data := ready[0].recv(1 << 16)):
            return
        (other if ready[0] is one else one).sendall(data)


@contextlib.contextmanager
def _serving(serve: Callable[[socket.socket, GoBetween], None], pair: Pair | None) -> Iterator[GoBetween]:
    state, tls = GoBetween(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    if pair:
        tls.load_cert_chain(pair.certificate, pair.key)

    class Handler(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            with contextlib.suppress(OSError):
                serve(tls.wrap_socket(self.request, server_side=True) if pair else self.request, state)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads, state.port = True, server.server_address[1]
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield state
        finally:
            server.shutdown()


def proxy(scheme: str, server: ApiServer) -> contextlib.AbstractContextManager[GoBetween]:
    """Wants `LOGIN`, and leads to `server` whichever host it is asked for."""

    def connect(client: socket.socket, state: GoBetween) -> None:
        if BASIC not in (head := _head(client)):
            client.sendall(b"HTTP/1.1 407 Proxy Authentication Required\r\n\r\n")
            return
        lead_on(client, state, head.split()[1].decode(), b"HTTP/1.1 200 OK\r\n\r\n")

    def socks(client: socket.socket, state: GoBetween) -> None:
        client.recv(256)
        client.sendall(b"\5\2")
        if client.recv(513) == b"\1%c%b%c%b" % (len(USER), USER.encode(), len(PASSWORD), PASSWORD.encode()):
            client.sendall(b"\1\0")
            request = client.recv(262)
            lead_on(client, state, f"{request[5:-2].decode()}:{int.from_bytes(request[-2:])}", b"\5\0\0\1" + bytes(6))

    def lead_on(client: socket.socket, state: GoBetween, target: str, agreed: bytes) -> None:
        state.asked.append(target)
        with socket.create_connection(("127.0.0.1", server.port)) as onward:
            client.sendall(agreed)
            _relay(client, onward)

    return _serving(socks if scheme == "socks5" else connect, server.serving if scheme == "https" else None)


def encrypting(port: int, pair: Pair) -> contextlib.AbstractContextManager[GoBetween]:
    """Serves with TLS what `port` serves without."""

    def serve(client: socket.socket, _: GoBetween) -> None:
        with socket.create_connection(("127.0.0.1", port)) as onward:
            _relay(client, onward)

    return _serving(serve, pair)


def gateway(
    server: ApiServer, prefix: str, token: str, busy: Callable[[str], int | None] = lambda _: None
) -> contextlib.AbstractContextManager[GoBetween]:
    """Serves the API below `prefix`, and exchanges `USER`'s password for `token`.

    Where `busy` gives a number for a path, the request is turned away for that many seconds.
    """

    def serve(client: socket.socket, state: GoBetween) -> None:
        head = _head(client)
        if not head.startswith(f"GET {prefix}/".encode()):
            client.sendall(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\nConnection: close\r\n\r\n")
            return
        state.asked.append(path := head.split()[1].decode())
        if (seconds := busy(path)) is not None:
            status = b'{"kind":"Status","apiVersion":"v1","status":"Failure","code":429,"message":"too busy"}'
            lines = b"Retry-After: %d\r\nContent-Length: %d\r\nConnection: close" % (seconds, len(status))
            client.sendall(b"HTTP/1.1 429 Too Many Requests\r\n%b\r\n\r\n%b" % (lines, status))
            return
        head = head.replace(prefix.encode(), b"", 1).replace(BASIC, f"Bearer {token}".encode())
        tls = ssl.create_default_context(cafile=server.ca.certificate)
        with tls.wrap_socket(
            socket.create_connection(("127.0.0.1", server.port)), server_hostname="localhost"
        ) as onward:
            onward.sendall(head[:-2] + b"Connection: close\r\n\r\n")
            while data := onward.recv(1 << 16):
                client.sendall(data)

    return _serving(serve, server.serving)
