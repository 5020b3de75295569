"""The part of `./x demo` that runs as root inside the lab. All it makes is gone when it ends."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from scripts.shell import say
from support.cli import APPROVE, Slipway
from support.lab import booted, check, interrupt_once, kubectl, lab_key

ADDRESSES = ("10.77.9.11", "10.77.9.12", "10.77.9.13")
PROFILE = """\
name: demo
ssh:
  user: ops
  key: lab_key
pools:
  - name: control
    role: control-plane
    hosts: [{}]
  - name: workers
    role: worker
    hosts: [{}, {}]
"""


def open_window(slipway: Slipway, profile: Path, desktop: dict[str, Any]) -> None:
    for path in (slipway.folder, *slipway.folder.rglob("*")):
        os.chown(path, desktop["user"], desktop["group"])
    say("opening the window. Closing it, or Ctrl-C here, destroys the machines.")
    subprocess.run(
        [slipway.binaries / "slipway-desktop", profile],
        env=slipway.environment | desktop["variables"],
        cwd=slipway.home,
        user=desktop["user"],
        group=desktop["group"],
        extra_groups=desktop["groups"],
        check=True,
    )


def create_and_check(slipway: Slipway, profile: Path) -> None:
    say("there is no display, so the command line makes the cluster.")
    subprocess.run([slipway.binaries / "slipway", "apply", profile, *APPROVE], env=slipway.environment, check=True)
    kubeconfig = slipway.kubeconfig("demo")
    print(kubectl(kubeconfig, "get", "nodes", "-o", "wide"), flush=True)
    print(check(kubeconfig, len(ADDRESSES)), flush=True)


def main() -> None:
    binaries, desktop = Path(sys.argv[1]), json.loads(sys.argv[2])
    say(f"booting {', '.join(ADDRESSES)}")
    with tempfile.TemporaryDirectory(prefix="slipway-demo-") as folder, booted(*ADDRESSES):
        slipway = Slipway(Path(folder), binaries)
        shutil.copy(lab_key(), slipway.folder / "lab_key")
        profile = slipway.folder / "demo.yaml"
        profile.write_text(PROFILE.format(*ADDRESSES))
        if desktop:
            open_window(slipway, profile, desktop)
        else:
            create_and_check(slipway, profile)
    say("the machines are removed.")


if __name__ == "__main__":
    interrupt_once()
    try:
        main()
    except KeyboardInterrupt:
        say("stopped; the machines are removed.")
        sys.exit(130)
    except (RuntimeError, subprocess.CalledProcessError) as error:
        sys.exit(f"x: {error}")
