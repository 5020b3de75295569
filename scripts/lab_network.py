"""Run as root by `in_lab`: runs a command inside the lab, and takes the network down again if it brought it up."""

import os
import subprocess
import sys
from pathlib import Path

from scripts.shell import LAB, ROOT, run

NETWORK = Path("/run/netns/kubelab")


def main() -> None:
    os.environ["PYTHONPATH"] = f"{ROOT}:{ROOT / 'tests'}"
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"  # It would belong to root.
    os.environ["PATH"] += ":/usr/sbin"
    was_up = NETWORK.exists()
    try:
        run(LAB, "exec", *sys.argv[1:], quiet=True)
    finally:
        if not was_up and not subprocess.check_output([LAB, "ls"], start_new_session=True):
            subprocess.run([LAB, "down"], check=True, start_new_session=True)


if __name__ == "__main__":
    main()
