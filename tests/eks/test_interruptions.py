"""Slipway is killed just after each change that it makes to the account, before it has heard the answer."""

import json

import pytest

from clouds.tenant import NAME
from eks.owner import actions

pytestmark = pytest.mark.slow

ONE_CLUSTER = {"vpc": 1, "gateway": 1, "subnet": 3, "role": 3, "cluster": 1, "template": 1, "node-group": 1}
MOST_KILLS = 80


def kill_after_each_change(owner, *command):
    """Resumes until it ends. Returns the calls that changed something."""
    seen, before, process = set(), len(owner.fake.changes), None

    def survives(request):
        call = owner.fake.call_of(request)
        asked = {key: value for key, value in call.params.items() if not key.endswith("Token")}
        key = (call.action, json.dumps(asked, sort_keys=True))
        if key in seen:
            return True
        seen.add(key)
        process.kill()
        return False

    owner.fake.after_create = survives
    for _ in range(MOST_KILLS):
        with owner.fake.lock:
            process = owner.slipway.start(*command, "--yes")
        if (status := process.wait(600)) >= 0:
            break
        assert owner.slipway.json("list")[0]["state"] == "interrupted"
        command = ("resume", NAME)
    owner.fake.after_create = lambda _: True
    assert status == 0, max(owner.slipway.output.iterdir()).read_text()
    assert seen
    return actions(owner.fake.changes[before:])


def has_one_cluster(owner):
    made = owner.made()
    return {kind: made[kind] for kind in ONE_CLUSTER} == ONE_CLUSTER


def test_nothing_is_done_twice_and_nothing_is_left(owner):
    access = {"access": [{"principal": "arn:aws:iam::123456789012:role/ops", "policy": "view"}]}
    done = kill_after_each_change(owner, "apply", owner.profile(eks=access))
    assert [done.count(f"Create{kind}") for kind in ("Cluster", "Nodegroup", "Addon", "AccessEntry")] == [1, 1, 5, 1]
    assert has_one_cluster(owner)
    assert owner.summaries(owner.profile(eks=access)) == []

    done = kill_after_each_change(owner, "apply", owner.profile(kubernetes="1.35", eks=access))
    assert done == ["UpdateClusterVersion", *["UpdateAddon"] * 5, "UpdateNodegroupVersion"]

    done = kill_after_each_change(owner, "rotate", NAME)
    assert done == ["CreateLaunchTemplate", "CreateNodegroup", "DeleteNodegroup", "DeleteLaunchTemplate"]
    assert has_one_cluster(owner)
    assert [(node["version"][:4], node["cordoned"]) for node in owner.nodes()] == [("1.35", False)] * 2

    done = kill_after_each_change(owner, "delete", NAME)
    assert done.index("DeleteNodegroup") < done.index("DeleteCluster") < done.index("DeleteRole")
    owner.check_nothing_is_left()


def test_a_creation_that_was_cut_short_is_deleted_whole(owner):
    def survives(request):
        if owner.fake.call_of(request).action == "CreateCluster":
            process.kill()
        return True

    owner.fake.after_create = survives
    with owner.fake.lock:
        process = owner.slipway.start("apply", owner.profile(), "--yes")
    assert process.wait(600) < 0
    assert owner.made()["cluster"] == 1
    owner.delete()
