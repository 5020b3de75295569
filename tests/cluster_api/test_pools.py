"""Scaling, rotating and removing pools."""

import pytest

from clouds.tenant import NAME
from cluster_api.cloud import GPU_SIZE, UNKNOWN_GPU_SIZE
from cluster_api.flows import apply_until_held, assert_in_line, changes, nodes, steps
from cluster_api.kinds import is_leaving, name_of
from support.cluster import problems
from support.waiting import until

pytestmark = pytest.mark.slow
KINDS = ("KubeadmControlPlane", "MachineDeployment", "KubeadmConfigTemplate", "OpenStackMachineTemplate", "Machine")
HINT = "capacity.cluster-autoscaler.kubernetes.io/"


def everything(world):
    """The pool of each object, by kind and uid."""
    return {(kind, each["metadata"]["uid"]): world.pool_of(each) for kind in KINDS for each in world.api.all(kind)}


def with_workers(world, *more, count=1, **keys):
    return world.write(world.pool("control"), world.pool("workers", count, **keys), *more)


def test_scaling_keeps_the_templates_and_resizing_takes_new_ones(slipway, world):
    slipway.apply(with_workers(world))
    first, templates = world.names("Machine"), world.names("OpenStackMachineTemplate")
    assert changes(slipway, with_workers(world, count=3)) == [("add", "pool workers")]
    slipway.apply(with_workers(world, count=3))
    assert (len(nodes(slipway).keys() - first), world.names("OpenStackMachineTemplate")) == (2, templates)
    assert changes(slipway, with_workers(world)) == [("remove", "pool workers")]

    resized = with_workers(world, size=world.fake.other_size)
    slipway.apply(resized)
    assert world.names("Machine") & first == world.names("Machine", "control")
    assert world.fake.instances()[name_of(world.one("Machine", "workers"))] == world.fake.other_size
    assert name_of(world.one("OpenStackMachineTemplate", "workers")) not in templates
    assert_in_line(slipway, resized)


def test_removing_a_pool_removes_exactly_its_objects(slipway, world):
    slipway.apply(with_workers(world, world.pool("extra", 2)))
    own = world.one("OpenStackMachineTemplate", "extra")
    world.api.create("OpenStackMachineTemplate", own["metadata"]["namespace"], "theirs", spec=own["spec"])
    before = everything(world)
    assert changes(slipway, with_workers(world)) == [("remove", "pool extra"), ("change", NAME)]
    slipway.apply(with_workers(world))
    assert everything(world) == {key: pool for key, pool in before.items() if pool != "extra"}
    assert sorted(node["pool"] for node in nodes(slipway).values()) == ["control", "workers"]
    assert_in_line(slipway, with_workers(world))


def test_nothing_is_removed_while_a_pool_of_the_profile_is_missing(slipway, world):
    slipway.apply(with_workers(world, world.pool("extra")))
    world.controllers.held.add("newer")
    process = apply_until_held(slipway, with_workers(world, world.pool("newer")), "newer #1")
    world.api.delete(world.one("MachineDeployment", "workers"))
    until("the pool has gone", lambda: not world.names("MachineDeployment", "workers"))
    before = everything(world)
    world.controllers.held.clear()
    assert process.wait(600) == 1
    error = steps(slipway)["pool extra/remove-pool"]["error"]
    assert (error["subject"], "nothing was deleted" in error["cause"]) == ("workers", True)
    assert everything(world) == before
    assert not is_leaving(world.one("MachineDeployment", "extra"))

    slipway.run("resume", NAME)
    assert set(everything(world).values()) == {"control", "workers", "newer"}


def test_a_pool_grows_from_zero_and_an_apply_leaves_what_the_autoscaler_did(slipway, world):
    [unknown] = problems(slipway, "plan", with_workers(world, count=0, max=2, size=UNKNOWN_GPU_SIZE), status=2)
    assert "who made the GPUs" in unknown["cause"]
    profile = with_workers(world, world.pool("gpu", 0, max=4, size=GPU_SIZE))
    slipway.apply(profile)
    notes = world.one("MachineDeployment", "gpu")["metadata"]["annotations"]
    hints = [notes[HINT + key] for key in ("cpu", "memory", "gpu-type", "gpu-count")]
    assert hints == ["16", "65536Mi", "nvidia.com/gpu", "2"]
    autoscaler = world.one("Deployment")
    [volume] = autoscaler["spec"]["template"]["spec"]["volumes"]
    assert world.api.get("Secret", autoscaler["metadata"]["namespace"], volume["secret"]["secretName"])

    world.api.merge(world.one("MachineDeployment", "gpu"), spec={"replicas": 2})
    assert changes(slipway, profile) == []
    slipway.apply(with_workers(world, world.pool("gpu", 0, max=5, size=GPU_SIZE)))
    assert [node["pool"] for node in nodes(slipway).values()].count("gpu") == 2
    slipway.apply(with_workers(world))
    assert world.names("Deployment") == set()


def test_rotating_replaces_a_node_a_pool_or_all(slipway, world):
    profile = world.write()
    slipway.apply(profile)

    def replaced_by(*flags):
        before = world.names("Machine")
        slipway.run("rotate", NAME, *flags, "--yes")
        assert len(nodes(slipway)) == 3
        return before - world.names("Machine")

    node = min(world.names("Machine", "workers"))
    assert replaced_by("--only", node) == {node}
    workers = world.names("Machine", "workers")
    assert replaced_by("--only", "workers", "--batch", 2) == workers
    assert_in_line(slipway, profile)

    [control], events = world.names("Machine", "control"), world.controllers.events
    events.clear()
    assert replaced_by("--only", control) == {control}
    assert events == ["control made v1.34.3", "control lost v1.34.3"]
    assert len(replaced_by()) == 3
    assert problems(slipway, "rotate", NAME, "--only", "nobody", "--yes", status=2)[0]["subject"] == "nobody"
    assert_in_line(slipway, profile)


def test_refreshing_records_a_count_that_was_changed_elsewhere(slipway, world):
    slipway.apply(with_workers(world))
    world.api.merge(world.one("MachineDeployment"), spec={"replicas": 2})
    assert changes(slipway, with_workers(world)) == [("remove", "pool workers")]
    slipway.run("refresh", NAME, "--yes")
    assert {each["name"]: each["machines"] for each in slipway.json("list")}[NAME] == 3
    assert changes(slipway, with_workers(world, count=2)) == []
