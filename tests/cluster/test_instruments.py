"""The scenarios prove that things are absent. These show that their instruments would notice if they were not."""

import base64
from collections.abc import Callable
from pathlib import Path

import pytest

from support.lab import Machine, booted, lab_key, run
from support.leaks import key_lines, leaks_below, leaks_in
from support.state import unchanged


@pytest.mark.parametrize("encodings", [0, 1, 2])
@pytest.mark.parametrize("before", [b"", b"x", b"xy", b"xyz"])
def test_scan_finds_secrets_however_they_are_encoded(encodings: int, before: bytes) -> None:
    secrets = {
        "a private key": lab_key().read_bytes(),
        "a join token": b"--token abcdef.0123456789abcdef ",
        "known secret 1": b"open sesame",
    }
    for kind, secret in secrets.items():
        for _ in range(encodings):
            secret = base64.b64encode(secret)
        assert leaks_in(b"\0\xff" + before + secret + b"\n", ["open sesame"]) == [kind]


def test_scan_names_the_file_and_passes_public_keys(tmp_path: Path) -> None:
    (tmp_path / "public").write_text(lab_key().with_suffix(".pub").read_text())
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/part").write_text(key_lines(lab_key())[1])
    assert leaks_below(tmp_path, key_lines(lab_key())) == [f"{tmp_path}/logs/part holds known secret 2"]


def test_comparison_notices_changes_but_not_logins(machines: Callable[..., list[Machine]]) -> None:
    (machine,) = machines("10.77.4.31")
    trust = ["-F/dev/null", "-oIdentityAgent=none", "-oStrictHostKeyChecking=no", "-oUserKnownHostsFile=/dev/null"]
    with unchanged(machine):
        run("ssh", *trust, "-i", lab_key(), f"ops@{machine.address}", "sudo true")
    changes = ["touch /etc/hosts", "mkdir /var/lib/new", "systemctl restart ssh", "ip route add 10.244.9.0/24 dev eth0"]
    for change in changes:
        with pytest.raises(AssertionError), unchanged(machine):
            machine.run(change)


def test_a_machine_in_use_is_not_taken_over(machines: Callable[..., list[Machine]]) -> None:
    (machine,) = machines("10.77.4.32")
    with pytest.raises(RuntimeError, match="in use"), booted(machine.address):
        pass
    assert machine.run("hostname") == "m4-32\n"
