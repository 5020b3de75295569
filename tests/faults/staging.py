"""Faults that last for the length of a block, and an operation that meets one."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from support.cli import APPROVE
from support.cluster import Cluster
from support.lab import Machine, lab, run
from support.published import published
from support.step_log import StepLog
from support.waiting import until

Fault = contextlib.AbstractContextManager[Any]


@contextlib.contextmanager
def paused_by(fault: Fault, cluster: Cluster, *command: object, at: str) -> Iterator[list[Any]]:
    """Brings the fault about as a step whose key starts with `at` begins. Yields the problems that pause the operation.

    The fault is mended when the block ends.
    """
    slipway, log = cluster.slipway, StepLog(cluster.slipway.data)
    process = slipway.start(*command, *APPROVE, "--json")
    transcript = max(slipway.output.iterdir())

    def has_begun() -> bool:
        log.catch_up()
        assert process.poll() is None, transcript.read_text()
        return any(key.startswith(at) for key in log.running)

    until(f"{at} began", has_begun, seconds=400, pause=0.005)
    process.send_signal(signal.SIGSTOP)
    with fault:
        process.send_signal(signal.SIGCONT)
        assert process.wait(600) == 1, transcript.read_text()
        # The document comes last, after the progress.
        error = json.loads("{" + transcript.read_text().rpartition("\n{\n")[2])["error"]
        yield list(error["problems"] or [error])


@contextlib.contextmanager
def power_cut(machine: Machine) -> Iterator[None]:
    lab("stop", machine)
    try:
        yield
    finally:
        lab("up", machine)


@contextlib.contextmanager
def cable_cut(machine: Machine) -> Iterator[None]:
    lab("cut", machine)
    try:
        yield
    finally:
        lab("mend", machine)


@contextlib.contextmanager
def _between(machine: Machine, cause: str, mend: str) -> Iterator[None]:
    machine.run(cause)
    try:
        yield
    finally:
        machine.run(mend)


def ssh_stalled(machine: Machine) -> Fault:
    """The machine's kernel keeps connections open and takes new ones, but nothing answers on them."""
    return _between(machine, "pkill -STOP -x sshd", "pkill -CONT -x sshd")


def full_folder(machine: Machine, folder: str) -> Fault:
    """The folder becomes a small disk of its own, with no room."""
    fill = f"mkdir -p {folder}; mount -t tmpfs -o size=1m,mode=755 tmpfs {folder}; fallocate -l 1MiB {folder}/filler"
    return _between(machine, fill, f"umount {folder}")


@contextlib.contextmanager
def downloads_altered(machine: Machine) -> Iterator[None]:
    """As behind a captive portal. Other machines share the mirror, so this one is made to ask it for another path."""
    path = f"/portal-for-{machine.name}"
    with (
        published(f"https://dl.k8s.io{path}", b"<p>Sign in first"),
        published(f"https://github.com{path}", b"<p>Sign in first"),
        _between(machine, f"echo 'request-target = {path}' >/root/.curlrc", "rm /root/.curlrc"),
    ):
        yield


@contextlib.contextmanager
def small_disk(folder: Path) -> Iterator[None]:
    folder.mkdir()
    run("mount", "-t", "tmpfs", "-o", "size=32m,mode=700", "tmpfs", folder)
    try:
        yield
    finally:
        run("umount", "--lazy", folder)


@contextlib.contextmanager
def filled(folder: Path) -> Iterator[None]:
    """Only for a `small_disk`."""
    assert folder.is_mount()
    filler = folder / "filler"
    with contextlib.suppress(OSError):
        filler.write_bytes(bytes(32 << 20))
    assert shutil.disk_usage(folder).free == 0
    try:
        yield
    finally:
        filler.unlink()


def ask_bus(environment: dict[str, str], *words: str) -> str:
    return subprocess.check_output(["dbus-send", "--session", "--print-reply", *words], env=environment, text=True)


@contextlib.contextmanager
def keyring_locked(environment: dict[str, str]) -> Iterator[None]:
    """It stays locked until the user logs in again."""
    service, login = "/org/freedesktop/secrets", "array:objpath:/org/freedesktop/secrets/collection/login"
    ask_bus(environment, "--dest=org.freedesktop.secrets", service, "org.freedesktop.Secret.Service.Lock", login)
    yield


@contextlib.contextmanager
def keyring_silent(environment: dict[str, str]) -> Iterator[None]:
    """As when its prompt is open and nobody is at the desk."""
    whose = ("org.freedesktop.DBus.GetConnectionUnixProcessID", "string:org.freedesktop.secrets")
    daemon = int(ask_bus(environment, "--dest=org.freedesktop.DBus", "/", *whose).split()[-1])
    os.kill(daemon, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(daemon, signal.SIGCONT)
