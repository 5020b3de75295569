"""A cluster that spreads to another zone."""

import pytest

pytestmark = pytest.mark.slow


def test_the_balancers_new_address_reaches_every_machine_in_one_apply(scene):
    for pool in scene.profile["pools"]:
        pool["zone"] = "eu-west-1a"
    scene.apply()
    scene.profile["pools"].append(scene.workers | {"name": "more", "count": 1, "zone": "eu-west-1b"})
    scene.apply()
    assert scene.world.kops.rolled == ["control-1", "workers"]
    assert scene.plan()["changes"] == []
