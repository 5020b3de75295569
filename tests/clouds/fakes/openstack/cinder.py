"""Cinder: volumes that Nova or the CSI driver made."""

import ast
from typing import TYPE_CHECKING, ClassVar

from clouds.fake import Request, Response
from clouds.fakes.openstack.common import PROJECT, Json, Service, new_id, visible

if TYPE_CHECKING:
    from clouds.fakes.openstack import OpenStack

BASE = f"/v3/{PROJECT}/volumes"


class Cinder(Service):
    name = "cinder"
    routes: ClassVar = {
        f"GET {BASE}/detail": "index",
        f"GET {BASE}/*": "show",
        f"DELETE {BASE}/*": "delete",
        f"POST {BASE}/*/metadata": "add_metadata",
    }

    def __init__(self, cloud: "OpenStack") -> None:
        super().__init__(cloud)
        self.volumes: dict[str, Json] = {}

    def add(self, name: str, size: int, status: str = "available", metadata: Json | None = None) -> Json:
        volume = {"id": new_id(), "name": name, "size": size, "status": status, "availability_zone": "nova"}
        return self.volumes.setdefault(volume["id"], {**volume, "metadata": metadata or {}})

    def find(self, volume_id: str) -> Json:
        if volume_id not in self.volumes:
            self.refuse(404, f"Volume {volume_id} could not be found.", "itemNotFound")
        return self.volumes[volume_id]

    def index(self, request: Request) -> Response:
        self.only_parameters(request, ["limit", "marker", "name", "status", "metadata"])
        wanted = ast.literal_eval(request.query.get("metadata", "{}"))
        matching = [volume for volume in self.volumes.values() if wanted.items() <= volume["metadata"].items()]
        return Response(200, self.page(request, "volumes", matching))

    def show(self, _: Request, volume_id: str) -> Response:
        volume = self.find(volume_id)
        if volume["status"] == "deleting":
            if volume.get("_seen"):
                del self.volumes[volume_id]
            volume["_seen"] = True
        return Response(200, {"volume": visible(volume)})

    def delete(self, request: Request, volume_id: str) -> Response:
        self.only_parameters(request, [])
        if (volume := self.find(volume_id))["status"] != "available":
            self.refuse(400, "Invalid volume: Volume status must be available or error, and must not be attached.")
        volume["status"] = "deleting"
        return Response(202)

    def add_metadata(self, request: Request, volume_id: str) -> Response:
        metadata = self.find(volume_id)["metadata"]
        metadata.update(self.checked(request.json(), self.spec["metadata"])["metadata"])
        return Response(200, {"metadata": metadata})
