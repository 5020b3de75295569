"""One namespace of the tenant, its copies in the host, and what the host's scheduler and kubelet would do to them."""

import contextlib
from collections.abc import Callable
from typing import Any, TypeVar

from support.apiserver import ApiServer
from support.json_client import RefusedError
from support.objects import Object, stamp
from support.waiting import until
from syncer.world import COPIES, NODE, World

T = TypeVar("T")
MARK = "tenant.slipway.dev/"
GROUPS = {"endpointslices": "/apis/discovery.k8s.io/v1"}
POD_ADDRESS = "10.244.0.7"
TOKEN_VOLUME = {"name": "token", "projected": {"sources": [{"serviceAccountToken": {"path": "token"}}]}}


def soon(what: str, look: Callable[[], T | None]) -> T:
    return until(what, look, seconds=90, pause=0.05)


def path(namespace: str, kind: str, name: str = "") -> str:
    return f"{GROUPS.get(kind, '/api/v1')}/namespaces/{namespace}/{kind}/{name}".rstrip("/")


def maybe(server: ApiServer, where: str) -> Any:
    try:
        return server.api.get(where)
    except RefusedError as error:
        if error.status != 404:
            raise
        return None


def pod_spec(container: Object | None = None, **spec: Any) -> Object:
    main = {"name": "main", "image": "example.com/app:1", **(container or {})}
    return {"containers": [main], "serviceAccountName": "default", **spec}


def condition(pod: Object, kind: str) -> Object:
    return next((each for each in pod["status"].get("conditions", []) if each["type"] == kind), {})


def is_ungated(pod: Object) -> bool:
    return not pod["spec"].get("schedulingGates")


class Space:
    """`kind` is a plural, as in a URL."""

    def __init__(self, world: World, name: str) -> None:
        self.world, self.name, self.host, self.tenant = world, name, world.host.api, world.tenant.api
        self.tenant.post("/api/v1/namespaces", {"metadata": {"name": name, "labels": {"space": name}}})
        self.make("serviceaccounts", "default")

    def make(self, kind: str, name: str, metadata: Object | None = None, **fields: Any) -> Any:
        return self.tenant.post(path(self.name, kind), {"metadata": {"name": name, **(metadata or {})}, **fields})

    def get(self, kind: str, name: str) -> Any:
        return maybe(self.world.tenant, path(self.name, kind, name))

    def change(self, kind: str, name: str, patch: Object) -> Any:
        return self.tenant.patch(path(self.name, kind, name), patch)

    def delete(self, kind: str, name: str) -> None:
        self.tenant.delete(path(self.name, kind, name))

    def copies(self, kind: str) -> list[Any]:
        return list(self.host.get(f"{path(COPIES, kind)}?labelSelector={MARK}namespace={self.name}")["items"])

    def copy_now(self, kind: str, name: str) -> Any:
        return next(
            (each for each in self.copies(kind) if each["metadata"]["annotations"][f"{MARK}name"] == name), None
        )

    def copy(self, kind: str, name: str, holds: Callable[[Any], object] = bool) -> Any:
        """Waits for a copy of which `holds` is true."""
        return soon(f"{name} is copied", lambda: (found := self.copy_now(kind, name)) and holds(found) and found)

    def original(self, kind: str, name: str, holds: Callable[[Any], object]) -> Any:
        return soon(f"{name} has changed", lambda: (found := self.get(kind, name)) and holds(found) and found)

    def await_no_copy(self, kind: str, name: str) -> None:
        soon(f"the copy of {name} is gone", lambda: not self.copy_now(kind, name))

    def on_host(self, kind: str, name: str) -> str:
        return path(COPIES, kind, self.copy(kind, name)["metadata"]["name"])

    def event(self, name: str, reason: str) -> Any:
        events = f"{path(self.name, 'events')}?fieldSelector=involvedObject.name={name},reason={reason}"
        return soon(f"{name} has the event {reason}", lambda: self.tenant.get(events)["items"])[0]

    def schedule(self, name: str, node: str = NODE) -> None:
        copy = self.copy("pods", name, is_ungated)["metadata"]["name"]
        binding = {"metadata": {"name": copy}, "target": {"kind": "Node", "name": node}}
        self.host.post(path(COPIES, "pods", f"{copy}/binding"), binding)

    def run(self, name: str, node: str = NODE) -> Any:
        """Schedules and starts the copy. Returns the original once it says so."""
        self.schedule(name, node)
        self.report(name, "Running", {"running": {"startedAt": stamp()}})
        return self.original("pods", name, lambda pod: pod["status"]["phase"] == "Running")

    def report(self, name: str, phase: str, state: Object) -> None:
        ready = phase == "Running"
        container = {"name": "main", "image": "app", "imageID": "", "ready": ready, "restartCount": 0, "state": state}
        conditions = [{"type": "Ready", "status": str(ready), "lastTransitionTime": stamp()}]
        status = {"phase": phase, "podIP": POD_ADDRESS, "startTime": stamp(), "conditions": conditions}
        self.host.patch(f"{self.on_host('pods', name)}/status", {"status": status | {"containerStatuses": [container]}})

    def remove_copy(self, name: str) -> None:
        """As a kubelet does once the containers have stopped."""
        with contextlib.suppress(RefusedError):
            self.host.send("DELETE", self.on_host("pods", name), {"gracePeriodSeconds": 0})
