"""A project's Compute Engine resources, and the operations that change them."""

import itertools
import json
import uuid
from collections.abc import Callable
from dataclasses import dataclass

from clouds.fakes.gce.common import HOME, PROJECT, ROOT, last, refused
from clouds.fakes.gce.discovery import Json


class OperationError(Exception):
    def __init__(self, status: int, code: str, message: str) -> None:
        self.outcome = {"httpErrorStatusCode": status, "error": {"errors": [{"code": code, "message": message}]}}


@dataclass
class Operation:
    path: str
    scope: str
    effect: Callable[[], None]
    shown: Json
    looks: int


def path_of(link: str) -> str:
    return link.removeprefix(ROOT).removeprefix(f"projects/{PROJECT}/")


def collection_of(path: str) -> str:
    return path.split("/")[-2]


class Store:
    """Resources by their path inside the project."""

    def __init__(self) -> None:
        self.items: dict[str, Json] = {}
        self.operations: dict[str, Operation] = {}
        self._ids = itertools.count(4_000_000_000_000_000_001)

    def put(self, path: str, body: Json) -> Json:
        self.items[path] = {**body, "name": last(path), "id": str(next(self._ids)), "selfLink": HOME + path}
        return self.items[path]

    def get(self, link: str) -> Json:
        if item := self.items.get(path_of(link)):
            return item
        raise refused(404, "notFound", f"The resource '{link}' was not found")

    def ready(self, link: str, collection: str) -> Json:
        """What another resource refers to. Asking too early counts as a look at its operation."""
        item = self.get(link)
        assert collection_of(link) == collection, f"{link} is not one of the {collection}"
        if self.advance(path_of(link)):
            raise refused(400, "resourceNotReady", f"The resource '{link}' is not ready")
        return item

    def within(self, collection_path: str) -> list[Json]:
        return [item for path, item in sorted(self.items.items()) if path.rpartition("/")[0] == collection_path]

    def each(self, collection: str) -> list[Json]:
        return [item for path, item in self.items.items() if collection_of(path) == collection]

    def user_of(self, path: str) -> str | None:
        """A disk's `users` point the other way, and a group lets go of an instance that is deleted."""
        link = json.dumps(HOME + path)
        for other, item in self.items.items():
            if other != path and link in json.dumps({**item, "users": None, "instances": None}):
                return other
        return None

    def begin(self, path: str, verb: str, effect: Callable[[], None], request_id: str | None) -> Json:
        """Instances take two looks, and all else one."""
        name, scope = f"operation-{uuid.uuid4()}", path.rsplit("/", 2)[0]
        shown = {"name": name, "operationType": verb, "targetLink": HOME + path, "status": "RUNNING"}
        shown |= {"selfLink": f"{HOME}{scope}/operations/{name}", "clientOperationId": request_id or ""}
        self.operations[name] = Operation(path, scope, effect, shown, 2 if collection_of(path) == "instances" else 1)
        return shown

    def repeated(self, request_id: str | None) -> Json | None:
        shown = (operation.shown for operation in self.operations.values())
        return next((each for each in shown if each["clientOperationId"] == request_id), None)

    def advance(self, path: str) -> bool:
        """One look at whatever is being done to a resource. Returns whether anything was."""
        running = [each for each in self.operations.values() if each.path == path and each.looks]
        for operation in running:
            operation.looks -= 1
            if not operation.looks:
                operation.shown["status"] = "DONE"
                try:
                    operation.effect()
                except OperationError as error:
                    operation.shown |= error.outcome
        return bool(running)
