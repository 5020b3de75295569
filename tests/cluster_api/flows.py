"""What several tests do or ask."""

import subprocess
from pathlib import Path

from clouds.tenant import NAME
from cluster_api.controllers import BUILDING
from support.cli import APPROVE, Slipway
from support.cluster import Cluster
from support.interrupting import while_running
from support.objects import Object


def changes(slipway: Slipway, profile: Path) -> list[tuple[str, str]]:
    """The action and the subject of all but waiting."""
    found = slipway.json("plan", profile)["changes"]
    return [(each["action"], each["subject"]) for each in found if each["action"] != "wait"]


def assert_in_line(slipway: Slipway, profile: Path) -> None:
    assert slipway.json("plan", profile)["changes"] == []


def steps(slipway: Slipway) -> dict[str, Object]:
    """Of the latest operation, by key."""
    operation = Cluster(slipway, NAME, []).latest_operation()
    return {step["key"]: step for step in operation["steps"]} if operation else {}


def nodes(slipway: Slipway) -> dict[str, Object]:
    return {node["name"]: node for node in slipway.json("status", NAME)["nodes"]}


def apply_until_held(slipway: Slipway, profile: Path, lane: str) -> "subprocess.Popen[bytes]":
    """Returns once the machine's lane has told of its condition."""
    process, key = slipway.start("apply", profile, *APPROVE), f"{lane}/server"

    def has_told() -> bool:
        return key in steps(slipway) and BUILDING in slipway.run("logs", NAME, "--step", key).stdout

    while_running(process, f"{lane} waited for its server", has_told)
    return process
