"""ufw on the control plane, firewalld on one worker and neither on the other. Both stay on, and end as they began."""

from collections.abc import Callable

import pytest

from support.cli import APPROVE, Slipway
from support.cluster import Cluster
from support.lab import Machine

pytestmark = pytest.mark.slow

INSTALL = "apt-get update -qq; DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends </dev/null"
UFW_RULES = "ufw status verbose | grep -v ^Default"  # That line also reports the kernel's forwarding switch.
FIREWALLD_RULES = "firewall-cmd --state; firewall-cmd --list-all-zones; firewall-cmd --permanent --list-all-zones"


def test_firewalls_are_opened_and_closed_again(slipway: Slipway, machines: Callable[..., list[Machine]]) -> None:
    cluster = Cluster(slipway, "walled", machines("10.77.8.41", "10.77.8.42", "10.77.8.43"))
    with_ufw, with_firewalld, without = cluster.machines
    with_ufw.run(f"{INSTALL} ufw; ufw allow 22/tcp; ufw --force enable")
    with_firewalld.run(f"{INSTALL} firewalld netbase; systemctl start firewalld")
    before = with_ufw.run(UFW_RULES), with_firewalld.run(FIREWALLD_RULES)

    changes = slipway.json("plan", cluster.profile(), "--accept-new-host-keys")["changes"]
    said = {
        machine: " ".join(each["summary"] for each in changes if each["step"] == f"{machine.address}/firewall")
        for machine in cluster.machines
    }
    assert all(word in said[with_ufw] for word in ("ufw", "6443", "10250")), said
    assert all(word in said[with_firewalld] for word in ("firewalld", "10250")), said
    assert said[without] == ""

    slipway.apply(cluster.profile())
    cluster.check()
    assert "Status: active" in with_ufw.run(UFW_RULES)
    assert "deny (incoming)" in with_ufw.run("ufw status verbose")
    assert "10250" in with_firewalld.run(FIREWALLD_RULES)
    assert slipway.json("plan", cluster.profile())["changes"] == []
    with_firewalld.run("firewall-cmd --reload")
    cluster.check()

    slipway.run("delete", "walled", *APPROVE)
    assert (with_ufw.run(UFW_RULES), with_firewalld.run(FIREWALLD_RULES)) == before
