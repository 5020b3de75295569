"""A desktop of its own for the window: a screen, a session bus and a real Secret Service."""

import contextlib
import os
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from typing import Any

from support.waiting import until


@contextlib.contextmanager
def running(argv: list[str], environment: dict[str, str], **options: Any) -> Iterator[subprocess.Popen[str]]:
    """A program in a process group of its own, which is ended with all that it has started."""
    with subprocess.Popen(argv, env=environment, text=True, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)


def _first_line(process: subprocess.Popen[str]) -> str:
    line = process.stdout.readline().strip() if process.stdout else ""
    if not line:
        raise RuntimeError(f"{process.args!r} did not start.")
    return line


def _has_secret_service(environment: dict[str, str]) -> bool:
    ask = "dbus-send --session --print-reply --dest=org.freedesktop.DBus / org.freedesktop.DBus.ListNames"
    return "org.freedesktop.secrets" in subprocess.check_output(ask.split(), env=environment, text=True)


@contextlib.contextmanager
def desktop(base: dict[str, str], keyring: bool = True) -> Iterator[dict[str, str]]:
    """Yields the variables that put a program on this desktop. The keyring's files go below `base`'s HOME."""
    with contextlib.ExitStack() as stack:
        # Not below the test's folder, whose path may be too long for a socket.
        runtime = stack.enter_context(tempfile.TemporaryDirectory(prefix="desktop-", ignore_cleanup_errors=True))
        added = {"XDG_RUNTIME_DIR": runtime, "NO_AT_BRIDGE": "1", "GSETTINGS_BACKEND": "memory", "LANG": "C.UTF-8"}

        def start(command: str, **options: Any) -> subprocess.Popen[str]:
            quiet = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
            return stack.enter_context(running(command.split(), base | added, **quiet, **options))

        # Only an abstract socket, which belongs to the lab's network: a file in /tmp could be a real display's.
        screen = start("Xvfb -displayfd 1 -screen 0 1400x900x24 -nolisten tcp -nolisten unix -noreset")
        added["DISPLAY"] = f":{_first_line(screen)}"
        # This bus starts no service by itself, so with `keyring` off there is none.
        with open(f"{runtime}/bus.conf", "w") as config:
            config.write(
                f"<busconfig><type>session</type><listen>unix:path={runtime}/bus</listen><policy context='default'>"
                "<allow send_destination='*'/><allow receive_sender='*'/><allow own='*'/></policy></busconfig>"
            )
        bus = start(f"dbus-daemon --config-file={runtime}/bus.conf --nofork --print-address")
        added["DBUS_SESSION_BUS_ADDRESS"] = _first_line(bus)
        if keyring:
            daemon = start("gnome-keyring-daemon --foreground --unlock --components=secrets", stdin=subprocess.PIPE)
            assert daemon.stdin
            with daemon.stdin as password:
                password.write("only-for-tests")
            until("the keyring is on the bus", lambda: _has_secret_service(base | added), 30)
        yield added
