"""What Slipway refuses: each message has its machine or line, a cause and a remedy, and nothing has changed."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

from support.cli import APPROVE, Slipway
from support.cluster import problems
from support.lab import Machine, booted, lab, lab_key, run
from support.network import dropping_vxlan, out_of_reach
from support.state import unchanged


@pytest.fixture(scope="module")
def pair() -> Iterator[list[Machine]]:
    with booted("10.77.4.21", "10.77.4.22") as machines:
        yield machines


def refusal(slipway: Slipway, profile: Path, machines: list[Machine], status: int = 1) -> list[Any]:
    """The problems that `apply` reports, each of which must also be spelt out in its plain output."""
    with unchanged(*machines):
        found = problems(slipway, "apply", profile, *APPROVE, status=status)
        printed = " ".join(slipway.run("apply", profile, *APPROVE, status=status).stderr.split())
    for problem in found:
        for part in ("subject", "cause", "remedy"):
            assert problem[part], problem
            assert " ".join(problem[part].split()) in printed
    assert slipway.json("list") == []
    return found


def fingerprint(machine: Machine) -> str:
    return machine.run("ssh-keygen -lf /etc/ssh/ssh_host_ed25519_key").split()[1]


def test_questions_without_a_terminal_name_their_flag(slipway: Slipway, pair: list[Machine]) -> None:
    profile = slipway.profile("asks", *pair)
    with unchanged(*pair):
        unknown = slipway.run("apply", profile, "--yes", status=2).stderr
        assert "--accept-new-host-keys" in unknown
        assert fingerprint(pair[0]) in unknown
        assert "--yes" in slipway.run("apply", profile, "--accept-new-host-keys", status=2).stderr
    assert slipway.json("list") == []


def test_wrong_key(slipway: Slipway, pair: list[Machine], tmp_path: Path) -> None:
    run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "other")
    worker = {"address": pair[1].address, "ssh": {"key": str(tmp_path / "other")}}
    (problem,) = refusal(slipway, slipway.profile("wrong", pair[0], worker), pair)
    assert (problem["code"], problem["subject"]) == ("unauthorised", pair[1].address)


def test_unreachable_machine(slipway: Slipway, pair: list[Machine]) -> None:
    with out_of_reach(pair[1]):
        (problem,) = refusal(slipway, slipway.profile("gone", *pair), pair)
    assert (problem["code"], problem["subject"]) == ("unreachable", pair[1].address)


def test_changed_host_key(slipway: Slipway, machines: Callable[..., list[Machine]]) -> None:
    (machine,) = machines("10.77.4.23")
    profile = slipway.profile("changed", machine)
    slipway.run("plan", profile, "--accept-new-host-keys")
    pinned = fingerprint(machine)
    lab("rm", machine)
    lab("up", machine)

    (problem,) = refusal(slipway, profile, [machine])
    assert (problem["code"], problem["subject"]) == ("host-key-changed", machine.address)
    assert pinned in problem["cause"]
    assert fingerprint(machine) in problem["cause"]
    assert f"slipway host-key forget {machine.address}" in problem["remedy"]

    slipway.run("host-key", "forget", machine.address, "--yes")
    assert slipway.json("plan", profile, "--accept-new-host-keys")["changes"]


def test_bad_profile(slipway: Slipway, pair: list[Machine], tmp_path: Path) -> None:
    profile = tmp_path / "bad.yaml"
    lines = ["name: bad", f"ssh: {{user: ops, key: {lab_key()}}}", "pools:", "  - name: control"]
    lines += ["    role: control-plane", f"    hots: [{pair[0].address}]"]
    profile.write_text("\n".join(lines), encoding="utf-8-sig", newline="\r\n")
    (problem,) = refusal(slipway, profile, pair, status=2)
    assert problem["subject"].endswith("bad.yaml line 6")
    assert "hots" in problem["cause"]
    assert "hosts" in problem["cause"] + problem["remedy"]


def test_preflight_reports_every_problem_together(slipway: Slipway, machines: Callable[..., list[Machine]]) -> None:
    everyone = twin, other_twin, busy, clashing = machines("10.77.4.24", "10.77.4.25", "10.77.4.26", "10.77.4.27")
    twin.run("hostname debian; echo 127.0.1.1 debian >>/etc/hosts")
    other_twin.run("hostname Debian; echo 127.0.1.1 Debian >>/etc/hosts")
    busy.run("systemd-run --property=Type=notify /usr/sbin/sshd -D -p 10250 -o PidFile=none")
    busy.run("mkdir /var/lib/etcd; echo precious >/var/lib/etcd/notes")
    clashing.run("ip address add 10.244.7.1/24 dev eth0")

    found = refusal(slipway, slipway.profile("unfit", *everyone), everyone)
    said = [f"{problem['subject']}: {problem['cause']}".lower() for problem in found]
    assert any("debian" in line and twin.address in line and other_twin.address in line for line in said), said
    assert any(line.startswith(busy.address) and "10250" in line and "sshd" in line for line in said), said
    assert any(line.startswith(busy.address) and "/var/lib/etcd" in line for line in said), said
    assert any(clashing.address in line and "10.244.7.0/24" in line for line in said), said


def test_plan_warns_if_vxlan_is_dropped(slipway: Slipway, pair: list[Machine]) -> None:
    def warnings() -> list[str]:
        plan = slipway.json("plan", slipway.profile("warned", *pair), "--accept-new-host-keys")
        return [warning["cause"] for warning in plan["warnings"] if "4789" in warning["cause"]]

    assert warnings() == []
    with dropping_vxlan(*pair):
        assert warnings()


def test_api_behind_a_jump_host_needs_forwarding(slipway: Slipway, machines: Callable[..., list[Machine]]) -> None:
    jump, control = machines("10.77.4.28", "10.77.4.29")
    control.run("echo DisableForwarding yes >/etc/ssh/sshd_config.d/hardened.conf; systemctl restart ssh")
    profile = slipway.profile("closed", {"address": control.address, "ssh": {"jump": f"ops@{jump.address}"}})
    with out_of_reach(control):
        (problem,) = refusal(slipway, profile, [jump, control])
    assert problem["subject"] == control.address
    assert "DisableForwarding" in problem["cause"] + problem["remedy"]
