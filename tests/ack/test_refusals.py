"""What is refused before a cluster exists, by Slipway or by Alibaba."""

import json

from clouds.tenant import NAME


def test_a_new_user_is_warned_and_then_told_why(planner):
    def warnings():
        return " ".join(each["cause"] for each in planner.slipway.json("plan", planner.profile())["warnings"])

    assert "17 February 2025" not in warnings()
    assert "open to every address" in warnings()
    for cluster in list(planner.ack.clusters.values()):
        planner.ack.remove(cluster)
    planner.at_first, planner.ack.is_closed = planner.fake.resources(), True
    assert "17 February 2025" in warnings()

    error = planner.refused("apply", planner.profile())
    assert (error["code"], "17 February 2025" in error["cause"], "ACS" in error["remedy"]) == (
        "unsupported",
        True,
        True,
    )
    # Nothing was made, so even the region may still change.
    assert planner.slipway.json("plan", planner.profile({"region": "eu-central-1"}))["kind"] == "create"
    assert planner.delete() == set()
    planner.check_nothing_is_left()


def test_any_other_refusal_keeps_its_own_words(planner):
    planner.fake.denied = {"CreateCluster"}
    error = planner.refused("apply", planner.profile())
    assert (error["code"], "Forbidden.RAM" in error["cause"]) == ("forbidden", True)


def test_what_the_account_does_not_have_is_named_by_its_key(planner):
    theirs = {"vpc": planner.world.their_network, "vswitches": planner.world.their_vswitches}
    for ack, settings, key, advice in [
        ({"account": "other"}, {}, "ack.account", "account list"),
        ({"region": "cn-hangzou"}, {}, "ack.region", "cn-hangzhou"),
        ({"region": "example.test/"}, {}, "ack.region", "cn-hangzhou"),
        ({"zone": "cn-hangzhou-z"}, {}, "ack.zone", "cn-hangzhou-h"),
        (theirs | {"zone": "cn-hangzhou-h"}, {}, "ack.zone", "Remove"),
        (theirs | {"vpc": "vpc-none"}, {}, "ack.vpc", theirs["vpc"]),
        (theirs | {"vswitches": ["vsw-none"]}, {}, "ack.vswitches[0]", theirs["vswitches"][0]),
        (theirs, {"network": {"services": "10.9.16.0/20"}}, "network.services", "172.19.16.0/20"),
        ({}, {"network": {"services": "10.96.0.0/12"}}, "network.services", "172.19.0.0/20"),
        ({}, {"kubernetes": "1.34.3"}, "kubernetes", "1.34.1"),
    ]:
        error = planner.slipway.json("plan", planner.profile(ack, **settings), status=2)["error"]
        assert key in error["subject"], error
        assert advice in error["remedy"], error
    assert (planner.actions(), planner.slipway.json("list")) == ([], [])


def test_a_pool_of_machines_is_sent_to_the_ack_backend(planner):
    place = {"account": "mine", "region": planner.fake.region, "size": "ecs.g7.large", "count": 1}
    pools = [{"name": "control", "role": "control-plane", **place}]
    path = planner.slipway.folder / "pools.json"
    path.write_text(json.dumps({"name": NAME, "network": {"allow": ["203.0.113.0/24"]}, "pools": pools}))
    error = planner.refused("plan", path)
    assert ("makes no machines" in error["cause"], "`backend: ack`" in error["remedy"]) == (True, True)
