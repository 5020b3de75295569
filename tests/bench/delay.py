"""Delays machines' links. The kernel may lack netem, so each link's frames take a way round through wirefilter."""

import contextlib
import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from support.lab import Machine, run
from support.waiting import until
from window.desktop import running

LAB_BRIDGE = "br0"


@contextlib.contextmanager
def _relayed(link: str, milliseconds: int) -> Iterator[None]:
    """link - a bridge of its own - near tap - hub - wirefilter - far tap - the lab's bridge"""
    bridge, near, far = (f"{link}-{suffix}" for suffix in ("br", "a", "b"))
    with contextlib.ExitStack() as cleanup:
        hub = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="delay-")), "hub")
        for device, making in (
            (bridge, f"link add {bridge} up type bridge"),
            *((tap, f"tuntap add {tap} mode tap") for tap in (near, far)),
        ):
            # In case a killed run left it behind.
            subprocess.run(["ip", "link", "del", device], capture_output=True)
            run("ip", *making.split())
            cleanup.callback(run, "ip", "link", "del", device)
        cleanup.callback(run, "ip", "link", "set", link, "master", LAB_BRIDGE)
        for device, master in ((near, bridge), (far, LAB_BRIDGE), (link, bridge)):
            run("ip", "link", "set", device, "master", master, "up")

        def start(*argv: str) -> None:
            # Each ends when its input does.
            cleanup.enter_context(running([*argv], dict(os.environ), stdin=subprocess.PIPE, stdout=subprocess.DEVNULL))

        start("vde_switch", "--hub", "--tap", near, "--sock", str(hub))
        until("the hub listens", (hub / "ctl").exists, 30, 0.02)
        start("wirefilter", "-v", f"{hub}:tap://{far}", "-d", str(milliseconds))
        yield


def round_trip_ms(machine: Machine) -> float | None:
    with contextlib.suppress(OSError):
        start = time.perf_counter()
        with socket.create_connection((machine.address, 22), timeout=2):
            return 1000 * (time.perf_counter() - start)
    return None


@contextlib.contextmanager
def delayed(machines: list[Machine], milliseconds: int) -> Iterator[None]:
    """Each way on each machine's link, so between two machines it counts twice."""
    with contextlib.ExitStack() as cleanup:
        slowed = machines if milliseconds else []
        for machine in slowed:
            cleanup.enter_context(_relayed(machine.name, milliseconds))
        for machine in slowed:
            trip = until(f"{machine.address} answers", lambda machine=machine: round_trip_ms(machine), 30)
            assert trip >= 1.9 * milliseconds, f"{machine.address} answers in {trip:.0f} ms, so it is not delayed."
        yield
