"""Glance: images as operators name them, with and without properties."""

from typing import ClassVar

from clouds.fake import Request, Response
from clouds.fakes.openstack.common import THEN, Json, Service, new_id


def image(name: str, month: int, **more: str) -> Json:
    usual = {"status": "active", "visibility": "public", "disk_format": "qcow2", "container_format": "bare"}
    dates = {"created_at": f"2026-{month:02}-01T00:00:00Z", "updated_at": THEN}
    return {"id": new_id(), "name": name, "min_disk": 0, "min_ram": 0, "tags": [], **usual, **dates, **more}


UBUNTU = {"os_distro": "ubuntu", "os_version": "24.04"}
IMAGES = [
    image("Ubuntu 24.04 (20260101)", 1, **UBUNTU),
    image("Ubuntu 24.04", 6, **UBUNTU, architecture="x86_64"),
    image("Ubuntu 24.04 NVIDIA GPU", 7, **UBUNTU),
    image("Ubuntu 24.04", 8, **UBUNTU, disk_format="iso"),
    image("ubuntu-24.04", 9, **UBUNTU, visibility="private", image_type="snapshot"),
    image("Ubuntu 24.04 LTS", 10, **UBUNTU, status="deactivated"),
    image("noble-server-cloudimg-arm64.img", 5),
    image("debian-12-genericcloud-amd64", 3),
    image("Debian 11 2026-12-13", 12),
    image("Rocky Linux 9.6", 4),
    image("Windows Server 2025", 11),
]


class Glance(Service):
    name = "glance"
    routes: ClassVar = {"GET /v2/images": "index", "GET /v2/images/*": "show"}
    images: ClassVar = IMAGES

    def error(self, status: int, message: str, code: str) -> Json:
        return {"message": f"{message}<br /><br />\n\n\n", "code": f"{status} {code}", "title": code}

    def view(self, image: Json) -> Json:
        return self.checked(image, {**self.spec["image"], "additionalProperties": {"type": "string"}})

    def index(self, request: Request) -> Response:
        filters = {key: value for key, value in request.query.items() if key not in ("limit", "marker")}
        self.expect(filters.keys() <= self.spec["image"]["properties"].keys(), f"unknown filter among {filters}")
        fitting = [self.view(each) for each in self.images if filters.items() <= each.items()]
        page = self.page(request, "images", fitting)
        for link in page.pop("images_links", []):
            page["next"] = link["href"].partition("/image")[2]
        return Response(200, {**page, "first": "/v2/images", "schema": "/v2/schemas/images"})

    def show(self, _: Request, wanted: str) -> Response:
        for each in self.images:
            if each["id"] == wanted:
                return Response(200, self.view(each))
        return self.refuse(404, f"No image found with ID {wanted}", "Not Found")
