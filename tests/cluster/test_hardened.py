"""Awkward machines: sudo wants a password, /tmp is noexec, apt is busy, and the cluster belongs on eth1."""

import shlex
from collections.abc import Callable
from pathlib import Path

import pytest

from support.cli import APPROVE, Slipway
from support.cluster import Cluster, problems
from support.lab import Machine
from support.network import kept_apart, pod_route_devices, second_cable
from support.waiting import until

pytestmark = pytest.mark.slow

PASSWORD = """it's a "$ecret" \\ `word`"""


def harden(machine: Machine) -> None:
    machine.run(f"""
        printf 'ops:%s\\n' {shlex.quote(PASSWORD)} | chpasswd
        echo 'ops ALL=(ALL) ALL' >/etc/sudoers.d/ops
        for folder in /tmp /var/tmp /dev/shm; do mount -t tmpfs -o noexec,mode=1777 tmpfs $folder; done
    """)


def hold_package_lock(machine: Machine) -> str:
    """Start an installation that stalls until /run/go-on exists, and return its process id."""
    stall = "touch /run/stalled; until [ -e /run/go-on ]; do sleep 0.2; done"
    return machine.run(f"""
        apt-get update -qq
        systemd-run --quiet --unit=installer apt-get install -y -o 'DPkg::Pre-Invoke::={stall}' zsh
        until [ -e /run/stalled ]; do sleep 0.1; done
        systemctl show --value --property=MainPID installer
    """).strip()


def test_hardened_machines(slipway: Slipway, machines: Callable[..., list[Machine]], tmp_path: Path) -> None:
    cluster = Cluster(slipway, "hardened", machines("10.77.8.11", "10.77.8.12"))
    control, worker = cluster.machines
    internal = {control: "10.78.0.11", worker: "10.78.0.12"}
    second_cable(internal)
    for machine in cluster.machines:
        harden(machine)
    holder = hold_package_lock(worker)
    hosts = ({"address": each.address, "internal": internal[each], "name": f"node-{each.name}"} for each in internal)
    profile = slipway.profile("hardened", *hosts)
    password = tmp_path / "password"

    assert "--sudo-password-file" in slipway.run("apply", profile, *APPROVE, status=2).stderr
    password.write_text("not the password\n")
    wrong = problems(slipway, "apply", profile, *APPROVE, "--sudo-password-file", password, status=1)
    assert {problem["code"] for problem in wrong} == {"unauthorised"}

    password.write_text(f"{PASSWORD}\n")
    with kept_apart(control, worker):
        applying = slipway.start("apply", profile, *APPROVE, "--sudo-password-file", password)

        def names_the_holder() -> bool:
            log = slipway.run("logs", "hardened", "--step", f"{worker.address}/packages", status=None).stdout
            return any("apt-get" in line and holder in line for line in log.splitlines())

        until("the log names the lock's holder", lambda: names_the_holder() or applying.poll() is not None, pause=1)
        assert "$ecret" not in worker.run("ps -eww -o args")
        worker.run("systemctl is-active installer; touch /run/go-on")
        assert applying.wait(600) == 0, slipway.run("logs", "hardened").stdout[-4000:]
        assert names_the_holder()
        cluster.check()

    assert worker.run("dpkg-query -Wf '${db:Status-Status}' zsh") == "installed"
    addresses = {node["metadata"]["name"]: node["status"]["addresses"][0]["address"] for node in cluster.get("nodes")}
    assert addresses == {"node-m8-11": "10.78.0.11", "node-m8-12": "10.78.0.12"}
    assert [machine.run("hostname") for machine in cluster.machines] == ["m8-11\n", "m8-12\n"]
    assert [pod_route_devices(machine) for machine in cluster.machines] == [["eth1"], ["eth1"]]
    assert "10.78.0.11:2379" in control.run("ss -Hltn")
    assert cluster.leaks(PASSWORD, "not the password") == []
