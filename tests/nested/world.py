"""A real lab cluster that hosts tenants."""

import contextlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from support.cli import Slipway
from support.cluster import Cluster
from support.lab import Machine, booted, kubectl, run

HOST = "host"
NAME = "team"
ADDRESS = "10.77.40.11"


@dataclass
class Api:
    """kubectl for the host or a tenant."""

    kubeconfig: Path

    def kubectl(self, *arguments: str) -> str:
        return kubectl(self.kubeconfig, *arguments)

    def get(self, *what: str) -> Any:
        """One object, or None if there is none."""
        return json.loads(self.kubectl("get", *what, "--ignore-not-found", "-o", "json") or "null")

    def items(self, *what: str) -> list[Any]:
        return list(json.loads(self.kubectl("get", *what, "-o", "json"))["items"])

    def apply(self, *objects: Any) -> None:
        cache = self.kubeconfig.with_name("cache")
        listed = json.dumps({"apiVersion": "v1", "kind": "List", "items": objects})
        run("kubectl", "--kubeconfig", self.kubeconfig, "--cache-dir", cache, "apply", "-f", "-", stdin=listed)

    def user_of(self, token: str) -> str | None:
        """Whom this API takes the token for."""
        review = {"apiVersion": "authentication.k8s.io/v1", "kind": "TokenReview", "spec": {"token": token}}
        path = "/apis/authentication.k8s.io/v1/tokenreviews"
        answer = run(
            "kubectl", "--kubeconfig", self.kubeconfig, "create", "--raw", path, "-f-", stdin=json.dumps(review)
        )
        return json.loads(answer)["status"].get("user", {}).get("username")


@dataclass
class World:
    machines: list[Machine]
    environment: dict[str, str] = field(default_factory=dict)
    cli: Slipway = field(init=False)
    host: Api = field(init=False)

    @property
    def profile(self) -> dict[str, Any]:
        return {"name": NAME, "backend": "nested", "host": HOST}

    def prepare(self, cli: Slipway) -> None:
        """Builds the host."""
        cli.apply(Cluster(cli, HOST, self.machines).profile())
        self.cli, self.host = cli, Api(cli.kubeconfig(HOST))

    def write(self, name: str = NAME, **settings: Any) -> Path:
        """A tenant's profile as a file. `settings` are top-level keys."""
        path = self.cli.folder / f"{name}.json"
        path.write_text(json.dumps({**self.profile, "name": name, **settings}, indent=2))
        return path

    def create(self, name: str = NAME, **settings: Any) -> Api:
        """Applies the profile, so it also changes a tenant."""
        self.cli.apply(self.write(name, **settings))
        return self.tenant(name)

    def tenant(self, name: str = NAME) -> Api:
        return Api(self.cli.kubeconfig(name))

    def plan(self, name: str = NAME, **settings: Any) -> Any:
        return self.cli.json("plan", self.write(name, **settings))

    def tenancy(self, name: str = NAME) -> Any:
        """With `rootNamespace` and `podsNamespace`."""
        return self.cli.json("status", name)["tenancy"]

    def kubectl(self, cluster: str, *arguments: str) -> str:
        """`cluster` is HOST or a tenant's name."""
        return (self.host if cluster == HOST else self.tenant(cluster)).kubectl(*arguments)


@contextlib.contextmanager
def world(_tmp_path: Path | None = None, *addresses: str) -> Iterator[World]:
    """Bare machines, the first of which will be the control plane. Those who run side by side need their own."""
    with booted(*(addresses or [ADDRESS])) as machines:
        yield World(machines)
