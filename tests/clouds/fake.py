"""What the fakes of all clouds share: a server on loopback, faults on demand, and what the contract asks of them."""

import abc
import contextlib
import json
import threading
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, ClassVar, Literal, Self
from urllib.parse import parse_qsl, urlsplit

from clouds.machines import Machines

Refusal = Literal["quota", "capacity", "permission"]


@dataclass(frozen=True)
class Request:
    method: str
    target: str
    headers: Message
    body: bytes

    @property
    def path(self) -> str:
        return urlsplit(self.target).path

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(urlsplit(self.target).query, keep_blank_values=True))

    def json(self) -> Any:
        return json.loads(self.body) if self.body else None


@dataclass(frozen=True)
class Response:
    """A body that is not bytes is sent as JSON."""

    status: int = 200
    body: Any = b""
    headers: dict[str, str] = field(default_factory=dict)


class RefusedError(Exception):
    """Ends a request with the provider's own answer."""

    def __init__(self, response: Response) -> None:
        self.response = response


class Fake(abc.ABC):
    """One account of one cloud. `handle` and the hooks run under `lock`."""

    provider: ClassVar[str]
    region: ClassVar[str]
    size: ClassVar[str]
    other_size: ClassVar[str]
    # A month of `size` by the fake's price list; None if the provider has none.
    monthly: ClassVar[float | None]

    def __init__(self, machines: Machines, folder: Path) -> None:
        self.machines, self.folder, self.lock = machines, folder, threading.RLock()
        self.endpoint = ""
        self.cleanup = contextlib.ExitStack()
        self.requests: list[Request] = []
        # Requests and answers that break the vendor's spec, and the fake's own crashes. A test fails on any.
        self.violations: list[str] = []
        # Returning False drops the connection: before the call has any effect, or after all of it.
        self.before_create: Callable[[Request], bool] = lambda _: True
        self.after_create: Callable[[Request], bool] = lambda _: True
        self.throttle: Callable[[Request], bool] = lambda _: False
        # While it is set, each attempt to make a machine is refused in the provider's way, and counted.
        self.refusal: Refusal | None = None
        self.refused = 0

    def start(self) -> None:  # noqa: B027
        """Called once `endpoint` is known."""

    @abc.abstractmethod
    def handle(self, request: Request) -> Response:
        """Checks credentials and the spec. Lists come in small pages, and work takes several looks to finish."""

    @abc.abstractmethod
    def creates(self, request: Request) -> bool:
        """Whether this call makes a resource."""

    @abc.abstractmethod
    def throttled(self, request: Request) -> Response:
        """The provider's answer to too many requests."""

    @abc.abstractmethod
    def credentials(self, *, valid: bool = True) -> Path:
        """A file as the provider hands it out, with dummy values."""

    @abc.abstractmethod
    def secrets(self) -> list[str]:
        """What must appear in no output and no unsealed file."""

    @abc.abstractmethod
    def resources(self) -> dict[str, Any]:
        """All that the account holds, by `kind/id`, each with its `name` and whatever else can change."""

    @abc.abstractmethod
    def add_strangers(self) -> str:
        """Other people's network, key, firewall, machine, disk and balancer. Returns the network's id."""

    @abc.abstractmethod
    def instances(self) -> dict[str, str]:
        """The size of each marked machine, by name."""

    @abc.abstractmethod
    def admitted(self, name: str, port: int) -> set[str]:
        """The address ranges from which firewalls let TCP reach this machine, besides its own network's."""

    @abc.abstractmethod
    def balanced(self) -> set[str]:
        """The names of the machines behind the marked balancer."""

    @abc.abstractmethod
    def terminate(self, name: str) -> None:
        """As a user would in the provider's console."""

    @abc.abstractmethod
    def act_as_controller(self, cluster_id: str) -> None:
        """Make a Service's balancer and a claim's volume, marked as the cloud's controllers mark them, if they do."""

    def expire_tokens(self) -> None:  # noqa: B027
        """For a provider that hands them out."""

    def answer(self, request: Request) -> Response | None:
        with self.lock:
            self.requests.append(request)
            try:
                if self.throttle(request):
                    return self.throttled(request)
                creates = self.creates(request)
                if creates and not self.before_create(request):
                    return None
                response = self.handle(request)
                return None if creates and response.status < 300 and not self.after_create(request) else response
            except RefusedError as refused:
                return refused.response
            except Exception:
                self.violations.append(f"{request.method} {request.target}: {traceback.format_exc()}")
                return Response(400, {"message": self.violations[-1]})

    @contextlib.contextmanager
    def running(self) -> Iterator[Self]:
        with ThreadingHTTPServer(("127.0.0.1", 0), _handler(self), bind_and_activate=False) as server, self.cleanup:
            server.request_queue_size = 128
            server.server_bind()
            server.server_activate()
            self.endpoint = f"http://127.0.0.1:{server.server_port}"
            threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
            self.cleanup.callback(server.shutdown)
            self.start()
            yield self
        assert not self.violations, "\n".join(self.violations)


def _handler(fake: Fake) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def serve(self) -> None:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            response = fake.answer(Request(self.command, self.path, self.headers, body))
            if response is None:
                self.close_connection = True
                return
            is_json = not isinstance(response.body, bytes)
            sent = json.dumps(response.body).encode() if is_json else response.body
            self.send_response(response.status)
            headers = {"Content-Type": "application/json"} if is_json else {}
            for name, value in {**headers, **response.headers, "Content-Length": str(len(sent))}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(sent)

        do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = serve

        def handle(self) -> None:
            with contextlib.suppress(ConnectionError):  # Tests kill the client.
                super().handle()

        def log_message(self, *_: object, **__: object) -> None:
            pass

    return Handler
