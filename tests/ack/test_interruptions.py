"""Answers are lost, and Slipway is killed just after each change that it makes, before it has heard the answer."""

import pytest

from clouds.tenant import NAME


def kill_after_its_change(owner, *command):
    def survives(_):
        process.kill()
        return False

    owner.fake.after_create = survives
    with owner.fake.lock:
        process = owner.slipway.start(*command, "--yes")
    assert process.wait(300) < 0
    owner.fake.after_create = lambda _: True
    assert owner.slipway.json("list")[0]["state"] == "interrupted"


@pytest.mark.slow
def test_nothing_is_done_twice_and_nothing_is_left(owner):
    for release in ("1.33", "1.34"):
        kill_after_its_change(owner, "apply", owner.profile(kubernetes=release))
        owner.slipway.run("resume", NAME, "--yes")
        assert owner.slipway.json("plan", owner.profile(kubernetes=release))["changes"] == []
    kill_after_its_change(owner, "delete", NAME)
    owner.slipway.run("resume", NAME, "--yes")
    assert owner.actions() == ["CreateCluster", "UpgradeCluster", "DeleteCluster"]
    owner.check_nothing_is_left()


def test_an_adoption_that_was_cut_short_is_finished(owner):
    theirs = owner.world.add_foreign_cluster("shop")
    kill_after_its_change(owner, "apply", owner.profile({"adopt": theirs.id}))
    owner.slipway.run("resume", NAME, "--yes")
    assert (owner.actions(), owner.slipway.json("list")[0]["state"]) == (["TagResources"], "ready")


def test_a_creation_that_was_cut_short_is_deleted_whole(planner):
    kill_after_its_change(planner, "apply", planner.profile())
    assert planner.made()["cluster"] == 1
    assert planner.delete() == set()
    planner.check_nothing_is_left()


def test_a_lost_answer_makes_no_second_cluster(owner):
    owner.fake.after_create = lambda _: False
    assert owner.apply() == ["CreateCluster"]


@pytest.mark.slow
def test_a_lost_request_is_sent_again_with_its_token(owner):
    tokens = []
    owner.fake.before_create = lambda request: tokens.append(request.json()["client_token"]) or len(tokens) > 1
    assert owner.apply() == ["CreateCluster"]
    assert tokens == [tokens[0]] * 2


@pytest.mark.slow
def test_a_refusal_after_a_lost_request_does_not_forget_that_request(planner):
    def lose_the_first(_):
        was_denied, planner.fake.denied = bool(planner.fake.denied), {"CreateCluster"}
        return was_denied

    planner.fake.before_create = lose_the_first
    assert planner.failed("apply", planner.profile())["code"] == "forbidden"
    changes = planner.slipway.json("delete", NAME, "--yes")["changes"]
    assert any("an unanswered request" in change["summary"] for change in changes)


def test_a_deletion_that_may_skip_is_not_resumed_while_the_cloud_is_away(planner):
    kill_after_its_change(planner, "apply", planner.profile())
    kill_after_its_change(planner, "delete", NAME, "--skip-unreachable")
    planner.fake.denied = {"DescribeClusterDetail", "DescribeClustersForRegion"}
    assert "A cloud cannot be reached" in planner.refused("resume", NAME)["cause"]
    planner.fake.denied = set()
    planner.slipway.run("resume", NAME, "--yes")
    planner.check_nothing_is_left()
