"""The fake OpenStack, with what Cluster API needs besides: images with Kubernetes, GPUs and server groups."""

from pathlib import Path
from typing import ClassVar

from clouds.fake import Request, Response
from clouds.fakes.openstack import OpenStack, glance, nova
from clouds.fakes.openstack.common import PROJECT, USER, Json, new_id
from clouds.machines import Machines

IMAGE, OLDER_IMAGE, NEXT_BUT_ONE_IMAGE, SILENT_IMAGE = "ubuntu-kube-v1.34.3", "kube-old", "kube-v1.35.0", "kube-custom"
PUBLIC_IMAGE, LOOKALIKE_IMAGE = "ubuntu-2404-kube-v1.34.2", "ubuntu-24.04-server"
IMAGES = [
    *glance.IMAGES,
    *(glance.image(name, 6, visibility="private") for name in (IMAGE, NEXT_BUT_ONE_IMAGE, SILENT_IMAGE)),
    glance.image(OLDER_IMAGE, 2, visibility="private", kube_version="v1.33.4"),
    glance.image(PUBLIC_IMAGE, 12, **glance.UBUNTU, image_type="snapshot"),
    glance.image(LOOKALIKE_IMAGE, 12, **glance.UBUNTU, visibility="shared"),
]
[IMAGE_ID] = (each["id"] for each in IMAGES if each["name"] == IMAGE)
GPU_SIZE, UNKNOWN_GPU_SIZE = "g1.double", "v1.shared"
FLAVOURS = [
    *nova.FLAVOURS,
    nova.flavour(GPU_SIZE, 16, 65536, 0, specs={"pci_passthrough:alias": "a100:2,connectx:1"}),
    nova.flavour(UNKNOWN_GPU_SIZE, 8, 16384, 0, specs={"resources:VGPU": "1"}),
]


class Glance(glance.Glance):
    images: ClassVar = IMAGES


class Nova(nova.Nova):
    routes: ClassVar = nova.Nova.routes | {
        "GET /v2.1/os-server-groups": "list_groups",
        "POST /v2.1/os-server-groups": "create_group",
        "DELETE /v2.1/os-server-groups/*": "delete_group",
    }

    def __init__(self, cloud: OpenStack) -> None:
        super().__init__(cloud)
        self.groups: dict[str, Json] = {}
        self.add_group("theirs", ["affinity"])

    def flavours(self, request: Request) -> Response:
        self.check_query(request, "flavors.index_query")
        return self.answer(self.page(request, "flavors", FLAVOURS), "flavors.detail_response_v261")

    def add_group(self, name: str, policies: list[str]) -> Json:
        group = {"id": new_id(), "name": name, "policies": policies, "members": [], "metadata": {}}
        return self.groups.setdefault(group["id"], group | {"project_id": PROJECT, "user_id": USER})

    def list_groups(self, _: Request) -> Response:
        return self.answer({"server_groups": list(self.groups.values())}, "server_groups.index_response_v215")

    def create_group(self, request: Request) -> Response:
        asked = self.checked(request.json(), self.spec["server_groups.create_v215"])["server_group"]
        return self.answer({"server_group": self.add_group(**asked)}, "server_groups.create_response_v215")

    def delete_group(self, _: Request, group: str) -> Response:
        if self.groups.pop(group, None) is None:
            self.refuse(404, f"Instance group {group} could not be found.", "itemNotFound")
        return Response(204)


class Cloud(OpenStack):
    def __init__(self, machines: Machines, folder: Path) -> None:
        super().__init__(machines, folder)
        self.nova = Nova(self)
        self.services |= {"compute": self.nova, "image": Glance(self)}

    def creates(self, request: Request) -> bool:
        return super().creates(request) or (request.method == "POST" and request.path.endswith("/os-server-groups"))

    def resources(self) -> Json:
        with self.lock:
            return super().resources() | {f"server-groups/{key}": dict(it) for key, it in self.nova.groups.items()}
