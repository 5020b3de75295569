"""Where things are, and how the jobs run programs."""

import argparse
import contextlib
import os
import shlex
import signal
import subprocess
from pathlib import Path
from typing import IO

ROOT = Path(__file__).resolve().parents[1]
TARGET = ROOT / "target"
VENV = TARGET / "venv"
PYTHON = VENV / "bin/python"
LAB = ROOT / "tests/lab/lab"
PROXY_VARIABLES = ("http_proxy", "https_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def options(job: str, description: str | None) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(prog=f"./x {job}", description=description, allow_abbrev=False)


def say(text: str) -> None:
    print(f"x: {text}", flush=True)


def run(*argv: object, cwd: Path = ROOT, stdout: IO[str] | None = None, quiet: bool = False) -> None:
    """Run a program, and exit if it fails. A signal to stop is passed on, and the program gets to clean up."""
    words = [str(word) for word in argv]
    if not quiet:
        say(shlex.join(words).replace(f"{ROOT}/", ""))
    try:
        child = subprocess.Popen(words, cwd=cwd, stdout=stdout)
    except FileNotFoundError:
        raise SystemExit(f"x: {words[0]} is not installed, or not on PATH.") from None
    received: list[int] = []

    def pass_on(number: int, _: object) -> None:
        received.append(number)
        with contextlib.suppress(PermissionError):  # sudo hears Ctrl-C from the terminal.
            child.send_signal(number)

    before = {number: signal.signal(number, pass_on) for number in STOP_SIGNALS}
    status = child.wait()
    for number, handler in before.items():
        signal.signal(number, handler)
    if received:
        raise SystemExit(128 + received[0])
    if status:
        raise SystemExit(status if status > 0 else 128 - status)


def as_root(*argv: object, downloads: bool = False, quiet: bool = False) -> None:
    """sudo drops the environment, so what the lab and the downloads read from it is named here."""
    kept = ("LAB_HOME", "LAB_DEBIAN", "SSL_CERT_FILE", "SLIPWAY_ADDON_SOURCES")
    # By name alone, because a proxy's address may hold a password.
    proxies = ",".join(name for name in PROXY_VARIABLES if name in os.environ)
    preserve = [f"--preserve-env={proxies}"] if downloads and proxies else []
    sudo = ["sudo", *preserve, "env", *(f"{name}={os.environ[name]}" for name in kept if name in os.environ)]
    run(*(sudo if os.geteuid() else []), *argv, quiet=quiet)


def cargo(*arguments: object, stdout: IO[str] | None = None) -> None:
    os.environ["CARGO_TARGET_DIR"] = str(TARGET)
    run(os.environ.get("CARGO", "cargo"), *arguments, stdout=stdout)


def in_lab(*argv: object) -> None:
    """Run a program as root on the lab's network, from where nothing else can be reached."""
    as_root(PYTHON, "-B", "-m", "scripts.lab_network", *argv, quiet=True)


def is_newer(made: Path, *sources: Path) -> bool:
    return made.exists() and all(made.stat().st_mtime >= source.stat().st_mtime for source in sources)
