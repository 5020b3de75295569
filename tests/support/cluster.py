"""A cluster that the real command line made, and what the scenarios ask about it."""

import contextlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from support.cli import Slipway
from support.lab import Machine, booted, check, kubectl, lab, lab_key
from support.leaks import key_lines, leaks_below, leaks_in
from support.waiting import until


@dataclass
class Cluster:
    slipway: Slipway
    name: str
    machines: list[Machine]

    def profile(self, **settings: Any) -> Path:
        return self.slipway.profile(self.name, *self.machines, **settings)

    def check(self) -> None:
        check(self.slipway.kubeconfig(self.name), len(self.machines))

    def kubectl(self, *arguments: str) -> str:
        return kubectl(self.slipway.kubeconfig(self.name), *arguments)

    def uid(self, *what: str) -> str:
        return self.kubectl("get", *what, "-o", "jsonpath={.metadata.uid}")

    def get(self, *what: str) -> list[Any]:
        return list(json.loads(self.kubectl("get", *what, "-o", "json"))["items"])

    def latest_operation(self) -> Any:
        """With its steps. None before the first has started."""
        listed = self.slipway.run("activity", self.name, "--json", status=None)
        if listed.status or not (operations := json.loads(listed.stdout)):
            return None
        return self.slipway.json("activity", "--operation", operations[0]["id"])

    def await_quiet(self) -> None:
        """Until no pod is still starting, or leaving after `check`: that would change a machine under comparison."""

        def settled(pod: Any) -> bool:
            ready = any(each["ready"] for each in pod["status"].get("containerStatuses", []))
            return ready and pod["metadata"]["namespace"] == "kube-system"

        until("the cluster is quiet", lambda: all(map(settled, self.get("pods", "-A"))), pause=1)
        pods = "ls /var/lib/kubelet/pods"
        wanted = len(self.get("pods", "-A"))
        until("the kubelets have tidied up", lambda: sum(len(m.run(pods).split()) for m in self.machines) == wanted)

    def cut_power(self) -> None:
        """Returns once every node's pods have been started again: till then the API reports how things were."""
        lab("stop", *self.machines)
        lab("up", *self.machines)
        kubeconfig = self.slipway.kubeconfig(self.name)

        def restarted() -> bool:
            with contextlib.suppress(RuntimeError):
                pods = json.loads(kubectl(kubeconfig, "get", "pods", "-n", "kube-system", "-o", "json"))["items"]
                containers = [each for pod in pods for each in pod["status"].get("containerStatuses", [])]
                return bool(containers) and all(each["restartCount"] and each["ready"] for each in containers)
            return False

        until("every system pod runs again", restarted, seconds=300, pause=2)

    def leaks(self, *passwords: str) -> list[str]:
        """Secrets in the data folder, in what the commands printed, or in the nodes' journals."""
        known = [self.slipway.passphrase, *passwords, *key_lines(lab_key())]
        self.slipway.run("logs", self.name)
        folders = (self.slipway.data, self.slipway.output, self.slipway.home, self.slipway.temporary)
        found = [leak for folder in folders for leak in leaks_below(folder, known)]
        for machine in self.machines:
            journal = machine.run("journalctl --all --output=cat").encode()
            found += [f"the journal of {machine.address} holds {kind}" for kind in leaks_in(journal, known)]
        return found


@contextlib.contextmanager
def site(folders: pytest.TempPathFactory, name: str, *addresses: str) -> Iterator[Cluster]:
    """Bare machines and a data folder, for a fixture that several tests share. Nothing is applied yet."""
    with booted(*addresses) as machines, contextlib.closing(Slipway(folders.mktemp(name))) as slipway:
        yield Cluster(slipway, name, machines)


@contextlib.contextmanager
def another_computer(cluster: Cluster, name: str) -> Iterator[Cluster]:
    """The same machines, for a Slipway with a data folder and a passphrase of its own."""
    with contextlib.closing(Slipway(cluster.slipway.folder / name)) as slipway:
        yield Cluster(slipway, cluster.name, list(cluster.machines))


def problems(slipway: Slipway, *arguments: object, status: int, timeout: float = 600) -> list[Any]:
    """The separate problems of a command that must fail."""
    error = slipway.json(*arguments, status=status, timeout=timeout)["error"]
    return list(error["problems"] or [error])
