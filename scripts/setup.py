"""Installs what a job needs and this computer lacks, after saying what that is."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from enum import Flag, auto

from scripts.shell import LAB, PYTHON, ROOT, VENV, as_root, is_newer, run, say


class Needs(Flag):
    BUILD = auto()
    PYTHON = auto()
    LINTERS = auto()
    LAB = auto()
    TEST_TOOLS = auto()
    DELAY = auto()


DEBIAN_PACKAGES = {
    Needs.BUILD: "build-essential pkg-config libwebkit2gtk-4.1-dev librsvg2-dev ca-certificates",
    Needs.PYTHON: "python3-venv",
    Needs.LINTERS: "shellcheck",
    Needs.LAB: "mmdebstrap debian-archive-keyring apt-utils iproute2 nftables openssh-client openssl",
    Needs.TEST_TOOLS: (
        "webkit2gtk-driver xvfb xauth xdotool dbus-daemon gnome-keyring fonts-dejavu-core putty-tools git pngquant"
    ),
    Needs.DELAY: "vde-switch vde-wirefilter",
}
REQUIREMENTS = ROOT / "scripts/requirements.txt"
INSTALLED_REQUIREMENTS = VENV / "requirements.txt"


def missing_packages(needs: Needs) -> list[str]:
    wanted = [name for need, names in DEBIAN_PACKAGES.items() if need in needs for name in names.split()]
    if not shutil.which("dpkg-query"):
        say(f"this is not Debian, so these packages or their equivalents are yours to install: {' '.join(wanted)}")
        return []
    listing = subprocess.check_output(["dpkg-query", "-Wf", "${Package} ${db:Status-Status}\n"], text=True)
    return [name for name in wanted if f"{name} installed" not in listing.splitlines()]


def numbers(version: str) -> list[int]:
    found = re.search(r"\d+(\.\d+)+", version)
    return [int(number) for number in found[0].split(".")] if found else []


def version_of(*command: str) -> list[int]:
    """Empty if it is not installed, or does not run."""
    if not shutil.which(command[0]):
        return []
    done = subprocess.run([*command, "--version"], cwd=ROOT, capture_output=True, text=True)
    return [] if done.returncode else numbers(done.stdout)


def check_toolchains(cargo: str) -> None:
    rust = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["package"]["rust-version"]
    node = json.loads((ROOT / "package.json").read_text())["engines"]["node"].removeprefix(">=")
    for program, name, least in ((cargo, "Rust", rust), ("node", "Node.js", node)):
        found = version_of(program)
        if found < numbers(least):
            fault = f"is version {'.'.join(map(str, found))}" if found else "is not on PATH, or does not run"
            raise SystemExit(f"x: {program} {fault}. Install {name} {least} or later.")
    if not shutil.which("npm"):
        raise SystemExit(f"x: npm is not on PATH. Install Node.js {node} or later, with npm.")


def missing_components(cargo: str) -> list[str]:
    missing = [name for name, command in (("rustfmt", "fmt"), ("clippy", "clippy")) if not version_of(cargo, command)]
    if missing and not shutil.which("rustup"):
        raise SystemExit(f"x: this Rust lacks {' and '.join(missing)}, and there is no rustup. Install what it lacks.")
    return missing


def prepare(needs: Needs) -> None:
    if needs & (Needs.LAB | Needs.LINTERS):
        needs |= Needs.PYTHON
    cargo = os.environ.get("CARGO", "cargo")
    check_toolchains(cargo)

    components = missing_components(cargo) if Needs.LINTERS in needs else []
    packages = missing_packages(needs)
    node = not is_newer(ROOT / "node_modules/.package-lock.json", ROOT / "package-lock.json")
    python = Needs.PYTHON in needs and not is_newer(INSTALLED_REQUIREMENTS, REQUIREMENTS)
    lab = Needs.LAB in needs and subprocess.run([LAB, "built"]).returncode != 0

    if components:
        say(f"will install with rustup: {' '.join(components)}")
    if packages:
        say(f"will install with apt-get, which needs root: {' '.join(packages)}")
    if node:
        say("will install the window's npm packages in node_modules/")
    if python:
        say("will install pytest, Ruff and py-rattler in target/venv/")
    if lab:
        home = os.environ.get("LAB_HOME", "/var/lib/kubelab")
        say(f"will build the lab in {home} from Debian and conda-forge packages (2 GB); its disk image needs root")
    if Needs.LAB in needs:
        say("lab machines need root: they are namespaces, cgroups and mounts, on a network with no way out")
        if os.geteuid() and not shutil.which("sudo"):
            raise SystemExit("x: sudo is not installed. Install it, or run this as root.")

    if components:
        run("rustup", "component", "add", *components)
    if packages or lab:  # The lab finds its Debian mirror in apt's lists.
        as_root("apt-get", "update", downloads=True)
    if packages:
        install = ["apt-get", "install", "-y", "--no-install-recommends", "-oDPkg::Lock::Timeout=300"]
        as_root("env", "DEBIAN_FRONTEND=noninteractive", *install, *packages, downloads=True)
    if node:
        run("npm", "ci", "--no-audit", "--no-fund")
    if python:
        run(sys.executable, "-m", "venv", VENV)
        run(PYTHON, "-m", "pip", "install", "--quiet", "--requirement", REQUIREMENTS)
        shutil.copyfile(REQUIREMENTS, INSTALLED_REQUIREMENTS)
    if lab:
        as_root(PYTHON, "-B", LAB, "build", downloads=True)
