"""A cluster is Slipway's by its id and its tag together, never by its name."""

from ack.owner import MARK
from clouds.tenant import NAME


def test_a_namesake_is_a_conflict_until_it_is_adopted(owner):
    theirs = owner.world.add_foreign_cluster(NAME, tags=[{"key": "team", "value": "shop"}])
    error = owner.refused("apply", owner.profile())
    assert error["code"] == "conflict"
    assert f"`ack.adopt: {theirs.id}`" in error["remedy"]

    assert owner.slipway.json("plan", owner.profile({"adopt": theirs.id}))["kind"] == "adopt"
    assert owner.apply({"adopt": theirs.id}) == ["TagResources"]
    assert set(theirs.tags) == {"team", MARK}
    again = owner.profile({"adopt": theirs.id}, name="other")
    assert f"as `{NAME}`" in owner.refused("apply", again)["cause"]
    assert owner.apply() == []

    assert owner.delete() == set()
    owner.check_nothing_is_left()


def test_only_a_serverless_cluster_of_the_region_is_adopted(planner):
    with_nodes = planner.world.add_foreign_cluster("a", profile="Default")
    elsewhere = planner.world.add_foreign_cluster("b")
    elsewhere.fields["region_id"] = "eu-central-1"
    for wanted, words in [(with_nodes.id, "not a serverless"), (elsewhere.id, "is in eu-"), ("theirs", "no cluster")]:
        assert words in planner.refused("apply", planner.profile({"adopt": wanted}))["cause"]


def test_a_cluster_without_the_tag_is_neither_changed_nor_deleted(owner):
    owner.apply(kubernetes="1.33")
    cluster = owner.cluster
    cluster.fields["tags"] = []
    assert "does not carry" in owner.refused("apply", owner.profile(kubernetes="1.34"))["cause"]
    assert owner.apply({"adopt": cluster.id}) == ["TagResources"]

    cluster.fields["tags"] = [{"key": MARK, "value": "00000000-0000-4000-8000-000000000000"}]
    assert "Another Slipway" in owner.refused("apply", owner.profile({"adopt": cluster.id}))["cause"]
    assert owner.delete() == {cluster.id}
    assert (cluster.fields["state"], "DeleteCluster" in owner.actions()) == ("running", False)


def test_a_lost_cluster_is_not_made_again_and_its_namesake_is_left_alone(owner):
    owner.apply()
    owner.ack.remove(owner.cluster)
    namesake = owner.world.add_foreign_cluster(NAME)
    assert "no longer has" in owner.refused("apply", owner.profile())["cause"]

    real_owner, owner.fake.owner = owner.fake.owner, "6543210987654321"
    assert "6543210987654321" in owner.refused("delete", NAME)["cause"]
    owner.fake.owner = real_owner
    assert owner.delete() == set()
    assert (namesake.id in owner.ack.clusters, owner.actions()) == (True, ["CreateCluster"])


def test_refused_credentials_never_pass_for_a_cluster_that_is_gone(owner):
    owner.apply()
    owner.fake.secret = "dummyRotatedSecret"
    error = owner.refused("delete", NAME)
    assert (error["code"], "--skip-unreachable" in error["remedy"]) == ("unauthorised", True)
    assert owner.delete("--skip-unreachable") == {owner.cluster.id, *owner.cluster.made}
