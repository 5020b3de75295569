"""A cluster from its creation to its deletion."""

import json

import pytest

from ack.owner import MARK
from clouds.tenant import NAME
from support.apiserver import KUBECTL
from support.lab import run


def test_a_cluster_is_made_reached_upgraded_and_deleted_whole(owner):
    assert owner.apply(kubernetes="1.33") == ["CreateCluster"]
    assert owner.made() == {"cluster": 1, "vpc": 1, "vsw": 1, "ngw": 1, "eip": 2, "lb": 1}
    [listed] = owner.slipway.json("list")
    assert (listed["state"], listed["kubernetes"], listed["id"]) == ("ready", "1.33.3", owner.cluster.tags[MARK])
    assert [node["ready"] for node in owner.slipway.json("status", NAME)["nodes"]] == [True]
    kubectl = [KUBECTL, "--kubeconfig", owner.slipway.kubeconfig(NAME), "--cache-dir", owner.slipway.temporary]
    assert "ram-user" in run(*kubectl, "auth", "whoami")
    owner.check_no_secret_is_out()

    assert "It lists 1.34.1" in owner.refused("apply", owner.profile(kubernetes="1.35"))["remedy"]
    assert owner.apply(kubernetes="1.34") == ["UpgradeCluster"]
    assert owner.cluster.fields["current_version"] == "1.34.1-aliyun.1"
    assert "does not take it back" in owner.refused("apply", owner.profile(kubernetes="1.33"))["cause"]
    assert owner.apply() == []

    assert owner.delete() == set()
    owner.check_nothing_is_left()


def test_a_private_cluster_in_the_users_vpc_leaves_that_as_it_was(owner):
    place = {"vpc": owner.world.their_network, "vswitches": owner.world.their_vswitches, "privateEndpoint": True}
    owner.apply(place)
    assert owner.made() == {"cluster": 1, "lb": 1}
    # Their cluster in this VPC has ACK's default.
    assert owner.cluster.fields["service_cidr"] == "172.19.16.0/20"
    assert "https://localhost:" in owner.slipway.kubeconfig(NAME).read_text()

    for ack, settings, key in [
        ({"privateEndpoint": False}, {}, "ack.privateEndpoint"),
        ({"vswitches": place["vswitches"][:1]}, {}, "ack.vswitches"),
        ({"region": "eu-central-1"}, {}, "ack.region"),
        ({}, {"network": {"services": "172.21.0.0/20"}}, "network.services"),
    ]:
        error = owner.refused("apply", owner.profile(place | ack, **settings))
        assert (error["code"], key in error["subject"]) == ("unsupported", True)

    assert owner.delete() == set()
    owner.check_nothing_is_left()


def test_a_kubeconfig_that_is_about_to_expire_is_fetched_anew(owner):
    owner.world.days = 5
    owner.slipway.apply(owner.profile({"zone": "cn-hangzhou-i"}))
    assert owner.cluster.fields["zone_id"] == "cn-hangzhou-i"
    soon = owner.slipway.json("list")[0]["expiresAt"]
    owner.world.days = 365
    assert owner.apply() == []
    assert owner.slipway.json("list")[0]["expiresAt"] > soon


def test_an_upgrade_in_the_console_is_read_back(owner):
    owner.apply(kubernetes="1.33")
    owner.cluster.fields["current_version"] = "1.34.1-aliyun.1"
    assert "slipway refresh" in owner.refused("resume", NAME)["remedy"]
    owner.slipway.run("refresh", NAME, "--yes")
    assert owner.slipway.json("list")[0]["kubernetes"] == "1.34.1"
    owner.slipway.run("resume", NAME, "--yes")
    assert owner.actions() == ["CreateCluster"]


@pytest.mark.slow
def test_a_failed_task_gives_its_reason_and_is_resumed(owner):
    owner.ack.failure = "The zone has no balancer to spare"
    assert "no balancer to spare" in owner.failed("apply", owner.profile(kubernetes="1.33"))["cause"]
    wreck = owner.cluster.id
    owner.slipway.run("resume", NAME, "--yes")
    assert owner.actions() == ["CreateCluster", "DeleteCluster", "CreateCluster"]
    assert (owner.cluster.id != wreck, owner.made()["vpc"]) == (True, 1)

    owner.ack.failure = "The check before the upgrade failed"
    assert "check before the upgrade" in owner.failed("apply", owner.profile(kubernetes="1.34"))["cause"]
    owner.slipway.run("resume", NAME, "--yes")
    assert owner.cluster.fields["current_version"] == "1.34.1-aliyun.1"

    owner.ack.failure = "The security group is in use"
    assert "security group is in use" in owner.failed("delete", NAME)["cause"]
    owner.slipway.run("resume", NAME, "--yes")
    owner.check_nothing_is_left()


def test_what_ack_keeps_is_listed_and_what_it_overlooks_stops_the_deletion(owner):
    owner.apply()
    made = {thing.partition("-")[0]: thing for thing in owner.cluster.made}
    owner.ack.retained, owner.ack.overlooked = {"vpc", "vsw"}, {"ngw"}
    assert f"the NAT gateway {made['ngw']}" in owner.failed("delete", NAME)["cause"]
    assert len(owner.slipway.json("list")) == 1
    assert owner.delete("--skip-unreachable") == {made["vpc"], made["vsw"], made["ngw"]}
    assert owner.made() == {"vpc": 1, "vsw": 1, "ngw": 1}


def test_volumes_that_cannot_be_listed_are_not_passed_over_in_silence(owner):
    owner.apply()
    owner.world.server.stop()
    assert "--skip-unreachable" in owner.refused("delete", NAME, "--delete-volumes")["remedy"]
    plan = owner.slipway.json("delete", NAME, "--yes")
    assert "neither listed nor deleted" in plan["warnings"][0]["cause"]
    assert ["disks of its volume claims" in each["what"] for each in plan["left"]] == [True]


def test_a_protected_cluster_is_refused_before_anything_goes(owner):
    owner.apply()
    owner.cluster.fields["deletion_protection"] = True
    assert "protected" in owner.refused("delete", NAME)["cause"]
    assert owner.slipway.json("list")[0]["state"] == "ready"


def test_a_forgotten_cluster_is_found_by_its_tag(owner):
    owner.apply()
    assert owner.cluster.id in json.dumps(owner.slipway.json("forget", NAME, "--yes"))
    [found] = owner.slipway.json("account", "search", "mine")["resources"]
    assert (found["id"], found["costsMoney"]) == (owner.cluster.id, True)
