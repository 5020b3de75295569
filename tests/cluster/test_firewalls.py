"""ufw on the control plane, firewalld on one worker and neither on the other. Both stay on, and end as they began."""

from collections.abc import Iterator

import pytest

from support.cli import APPROVE
from support.cluster import Cluster, site
from support.network import turn_ufw_on

pytestmark = pytest.mark.slow

INSTALL = "apt-get update -qq; DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends </dev/null"
UFW_RULES = "ufw status; ufw show added"
FIREWALLD_RULES = "firewall-cmd --state; firewall-cmd --list-all-zones; firewall-cmd --permanent --list-all-zones"
WIDE, NARROW = {"allow": ["10.77.0.0/24"]}, {"allow": ["10.77.0.0/30"]}


def rules(cluster: Cluster) -> tuple[str, str]:
    return cluster.machines[0].run(UFW_RULES), cluster.machines[1].run(FIREWALLD_RULES)


@pytest.fixture(scope="module")
def bare(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Cluster]:
    with site(tmp_path_factory, "walled", "10.77.8.41", "10.77.8.42", "10.77.8.43") as cluster:
        turn_ufw_on(cluster.machines[0])
        cluster.machines[1].run(f"{INSTALL} firewalld netbase; systemctl start firewalld")
        yield cluster


@pytest.fixture(scope="module")
def rules_before(bare: Cluster) -> tuple[str, str]:
    return rules(bare)


@pytest.fixture(scope="module")
def cluster(bare: Cluster, rules_before: tuple[str, str]) -> Cluster:
    bare.slipway.apply(bare.profile(network=WIDE))
    return bare


def test_plan_lists_the_openings(bare: Cluster) -> None:
    changes = bare.slipway.json("plan", bare.profile(), "--accept-new-host-keys")["changes"]
    for_ufw, for_firewalld, for_neither = (
        " ".join(change["summary"] for change in changes if change["step"] == f"{machine.address}/firewall")
        for machine in bare.machines
    )
    assert all(word in for_ufw for word in ("ufw", "6443", "10250")), for_ufw
    assert all(word in for_firewalld for word in ("firewalld", "10250")), for_firewalld
    assert for_neither == ""


def test_passes_check_with_both_firewalls_on(cluster: Cluster) -> None:
    cluster.check()
    assert "deny (incoming)" in cluster.machines[0].run("ufw status verbose")
    assert all("10250" in listed for listed in rules(cluster))
    assert cluster.slipway.json("plan", cluster.profile(network=WIDE))["changes"] == []


def test_narrowing_who_may_reach_the_api_withdraws_the_old_rule(cluster: Cluster) -> None:
    assert "10.77.0.0/24" in rules(cluster)[0]
    cluster.slipway.apply(cluster.profile(network=NARROW))
    ufw, _ = rules(cluster)
    assert "10.77.0.0/24" not in ufw
    assert "10.77.0.0/30" in ufw


def test_passes_check_after_firewalld_reloads(cluster: Cluster) -> None:
    cluster.machines[1].run("firewall-cmd --reload")
    cluster.check()


def test_delete_takes_the_rules_out(cluster: Cluster, rules_before: tuple[str, str]) -> None:
    cluster.slipway.run("delete", "walled", *APPROVE)
    assert rules(cluster) == rules_before
