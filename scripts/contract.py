"""Try Slipway's contract on your own cloud account. It makes up to three machines for some minutes, which costs money.

A cluster is created while Slipway is killed again and again, scaled, and deleted. A second data folder, which knows
nothing of the cluster, searches the account for duplicates and for leftovers.
"""

import json
import os
import random
import secrets
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

from scripts.build import build_programs
from scripts.setup import Needs, prepare
from scripts.shell import options, say

NAME = "contract"
APPROVE = ["--yes", "--accept-new-host-keys"]


class Computer:
    def __init__(self, program: Path, folder: Path, passphrase: str) -> None:
        self.program = program
        self.environment = {**os.environ, "SLIPWAY_HOME": str(folder), "SLIPWAY_PASSPHRASE": passphrase}

    def json(self, *arguments: object) -> Any:
        argv = [self.program, *map(str, arguments), "--json", *APPROVE]
        done = subprocess.run(argv, env=self.environment, stdout=subprocess.PIPE, text=True)
        answer = json.loads(done.stdout or "{}")
        require(not done.stdout.strip() or "error" not in answer, f"`slipway {arguments[0]}` failed: {answer}")
        return answer

    def create_between_kills(self, profile: Path) -> int:
        """Kills it once soon after each step that makes something has started. Returns how often."""
        struck: set[str] = set()
        while True:
            argv = [self.program, *(["resume", NAME] if struck else ["apply", profile]), *APPROVE]
            with subprocess.Popen(argv, env=self.environment, stderr=subprocess.PIPE, text=True) as process:
                for line in process.stderr or []:
                    print(line, end="")
                    step = line.partition("] ")[2]
                    if "  Make the " in step and step.endswith(": started\n") and step not in struck:
                        struck.add(step)
                        time.sleep(random.random())
                        process.kill()
                        break
            if process.returncode >= 0:
                require(process.returncode == 0, "The creation failed.")
                return len(struck)


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise SystemExit(f"x: {otherwise}")


def try_contract(own: Computer, other: Computer, folder: Path, pool: dict[str, str], allow: list[str] | None) -> None:
    def profile(workers: int) -> Path:
        pools = [("control", "control-plane", 1), ("workers", "worker", workers)]
        listed = [{"name": name, "role": role, "count": count, **pool} for name, role, count in pools]
        path = folder / "profile.json"
        path.write_text(json.dumps({"name": NAME, "network": {"allow": allow}, "pools": listed}))
        return path

    def marked() -> Counter[tuple[str, str]]:
        found = other.json("account", "search", NAME, "--region", pool["region"])["resources"]
        return Counter((each["noun"], each["name"]) for each in found)

    before = marked()
    try:
        say(f"created, after being killed {own.create_between_kills(profile(1))} times")
        require(set((marked() - before).values()) == {1}, f"There are duplicates: {marked() - before}")
        require(not own.json("plan", profile(1))["changes"], "A second apply would change something.")
        for workers in (2, 1):
            own.json("apply", profile(workers))
            ready = [node["ready"] for node in own.json("status", NAME)["nodes"]]
            require(ready == [True] * (1 + workers), f"With {workers} workers, the nodes are {ready}.")
    finally:
        if own.json("list"):
            own.json("delete", NAME)
    require(marked() == before, f"These are left: {marked() - before}")


def main(arguments: list[str]) -> None:
    parser = options("contract", __doc__)
    parser.add_argument("--provider", required=True)
    parser.add_argument("--from", dest="file", required=True, help="credentials, as for `slipway account add`")
    parser.add_argument("--entry", help="which of the file's accounts")
    parser.add_argument("--endpoint")
    parser.add_argument("--region", required=True)
    parser.add_argument("--size", required=True, help="with 2 cores and 2 GiB at the least")
    parser.add_argument("--allow", nargs="+", help="ranges that may reach SSH (default: this computer's address)")
    chosen = parser.parse_args(arguments)
    if not (given := os.environ.get("SLIPWAY_BIN")):
        prepare(Needs.BUILD)
    program = (Path(given) if given else build_programs(release=True)) / "slipway"
    folder, passphrase = Path(tempfile.mkdtemp(prefix="slipway-contract-")), secrets.token_urlsafe()
    own, other = (Computer(program, folder / name, passphrase) for name in ("own", "other"))
    optional = [
        word for flag in ("entry", "endpoint") if (value := vars(chosen)[flag]) for word in (f"--{flag}", value)
    ]
    try:
        for computer in (own, other):
            computer.json("account", "add", NAME, "--provider", chosen.provider, "--from", chosen.file, *optional)
        try_contract(own, other, folder, {"account": NAME, "region": chosen.region, "size": chosen.size}, chosen.allow)
    finally:
        if own.json("list"):
            say("the cluster is NOT deleted, and costs money. To try again:")
            print(f"SLIPWAY_HOME={folder / 'own'} SLIPWAY_PASSPHRASE={passphrase} {program} delete {NAME}")
        else:
            shutil.rmtree(folder)
    say("the contract holds, and nothing is left")
