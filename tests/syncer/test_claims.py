"""A claim takes no volume of the host's, and its data outlives the tenant's etcd."""

import pytest

from syncer.space import MARK, soon

CLAIMS = "persistentvolumeclaims"
CLASSES = "/apis/storage.k8s.io/v1/storageclasses"
SPEC = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}


@pytest.fixture(scope="module", autouse=True)
def _classes(world):
    for name, provisioner in {"disks": "example.com/disks", "static": "kubernetes.io/no-provisioner"}.items():
        world.host.api.post(CLASSES, {"metadata": {"name": name}, "provisioner": provisioner})


def claim(space, name, storage_class="disks", metadata=None):
    space.make(CLAIMS, name, metadata, spec=SPEC | {"storageClassName": storage_class})


@pytest.mark.parametrize(
    ("storage_class", "words"), [("", "An empty class"), ("absent", "no storage class"), ("static", "no provisioner")]
)
def test_a_class_that_makes_no_volumes_is_refused(space, storage_class, words):
    claim(space, "data", storage_class)
    assert words in space.event("data", "NotSynced")["message"]
    assert space.copies(CLAIMS) == []


def test_a_claim_without_a_class_waits_for_a_default(space):
    claim(space, "data", None)
    assert "has no default" in space.event("data", "NotSynced")["message"]
    assert space.copies(CLAIMS) == []
    default = {"name": "later", "annotations": {"storageclass.kubernetes.io/is-default-class": "true"}}
    space.host.post(CLASSES, {"metadata": default, "provisioner": "example.com/disks"})
    assert space.copy(CLAIMS, "data")["spec"]["storageClassName"] == "later"
    space.host.delete(f"{CLASSES}/later")


def test_the_old_annotation_for_a_class_is_checked_too(space, world):
    world.start(annotations=["volume.beta.kubernetes.io/"])
    claim(space, "data", metadata={"annotations": {"volume.beta.kubernetes.io/storage-class": "static"}})
    assert "no provisioner" in space.event("data", "NotSynced")["message"]


def test_a_privileged_tenant_may_name_any_class(space, world):
    world.start(allow=["privileged"])
    claim(space, "data", "static")
    assert space.copy(CLAIMS, "data")["spec"]["storageClassName"] == "static"


def test_a_copy_from_another_etcd_is_neither_deleted_nor_replaced(space, world):
    store = space.tenant.get("/api/v1/namespaces/kube-system")["metadata"]["uid"]
    names, kept = ("deleted", "forgotten", "remade"), {}
    for name in names:
        claim(space, name)
        assert space.copy(CLAIMS, name)["metadata"]["annotations"][f"{MARK}store"] == store
    world.kill()
    for name in names[1:]:
        earlier = {"metadata": {"annotations": {f"{MARK}store": "an-earlier-one"}}}
        kept[name] = space.host.patch(space.on_host(CLAIMS, name), earlier)["metadata"]["uid"]
    for name in names:
        space.delete(CLAIMS, name)
    claim(space, "remade")
    world.start()

    space.await_no_copy(CLAIMS, "deleted")
    assert "etcd was replaced" in space.event("remade", "NotSynced")["message"]
    soon("the log says why", lambda: f"{space.name}/forgotten is kept" in world.log())
    assert {name: space.copy_now(CLAIMS, name)["metadata"]["uid"] for name in kept} == kept
