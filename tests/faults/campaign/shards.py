"""Each shard sets the scene on machines of its own, has one operation killed, and judges what resuming left."""

import contextlib
import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from faults.campaign.killer import Killer
from faults.campaign.record import Record
from support.cli import APPROVE, Slipway
from support.cluster import Cluster
from support.lab import Machine, booted, lab

NAME = "hardy"
REMAINS = "pgrep -l 'kube|etcd|containerd|haproxy' || true; ls -d /etc/slipway /var/lib/etcd/* 2>/dev/null || true"


@dataclass
class Scene:
    slipway: Slipway
    machines: list[Machine]
    record: Record
    dice: random.Random

    def build(self, *machines: Machine, **settings: Any) -> Cluster:
        cluster = Cluster(self.slipway, NAME, list(machines))
        self.slipway.apply(cluster.profile(**settings))
        return cluster

    def under_fire(self, *command: object) -> None:
        # Few at once: they come in another order for each seed, and a long step is not killed for every short one.
        self.slipway.run("settings", "--concurrency", self.dice.randint(1, 3))
        Killer(self.slipway, self.record, self.dice).see_through([*command, *APPROVE], ["resume", NAME, *APPROVE])

    def apply_under_fire(self, *machines: Machine, **settings: Any) -> Cluster:
        cluster = Cluster(self.slipway, NAME, list(machines))
        self.under_fire("apply", cluster.profile(**settings))
        assert_sound(cluster, **settings)
        return cluster


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        raise RuntimeError(f"{what}: {found!r}, and not {wanted!r}.")


def assert_sound(cluster: Cluster, **settings: Any) -> None:
    cluster.check()
    expect("Left to do", cluster.slipway.json("plan", cluster.profile(**settings))["changes"], [])
    nodes = cluster.slipway.json("status", NAME)["nodes"]
    expect("Cordoned", [node["name"] for node in nodes if node["cordoned"]], [])
    expect("Leaked", cluster.leaks(), [])


def create(scene: Scene) -> None:
    scene.apply_under_fire(*scene.machines)


def scale_up(scene: Scene) -> None:
    scene.build(scene.machines[0])
    scene.apply_under_fire(*scene.machines)


def scale_down(scene: Scene) -> None:
    control, worker = scene.build(*scene.machines).machines
    scene.apply_under_fire(control)
    expect("Left on the worker", worker.run(REMAINS), "")


def upgrade(scene: Scene) -> None:
    scene.build(*scene.machines, kubernetes="1.33.4")
    scene.apply_under_fire(*scene.machines, kubernetes="1.34.3")
    expect("Releases", {node["version"] for node in scene.slipway.json("status", NAME)["nodes"]}, {"1.34.3"})


def replace(scene: Scene) -> None:
    """A dead control plane, which is also a member of etcd. Every round takes the same one, as keys hold addresses."""
    *planes, spare = scene.machines
    scene.build(*planes, control_planes=3)
    dead = random.Random(scene.record.seed).choice(planes)
    lab("stop", dead)
    scene.apply_under_fire(*(spare if each == dead else each for each in planes), control_planes=3)


def restore(scene: Scene) -> None:
    cluster, backup = scene.build(*scene.machines), scene.slipway.folder / "backup"
    cluster.kubectl("create", "configmap", "precious")
    precious = cluster.uid("configmap", "precious")
    scene.slipway.run("backup", NAME, "--to", backup)
    cluster.kubectl("delete", "configmap", "precious")
    scene.under_fire("restore", NAME, "--from", backup)
    assert_sound(cluster)
    expect("The restored object", cluster.uid("configmap", "precious"), precious)


def delete(scene: Scene) -> None:
    scene.build(*scene.machines)
    scene.under_fire("delete", NAME)
    expect("Recorded clusters", scene.slipway.json("list"), [])
    for machine in scene.machines:
        expect(f"Left on {machine.address}", machine.run(REMAINS), "")


# With how many machines each needs. `scripts/campaign.py` names them too.
SHARDS: dict[str, tuple[Callable[[Scene], None], int]] = {
    "create": (create, 2),
    "scale-up": (scale_up, 2),
    "scale-down": (scale_down, 2),
    "upgrade": (upgrade, 2),
    "replace": (replace, 4),
    "restore": (restore, 2),
    "delete": (delete, 2),
}


def play_round(slipway: Slipway, record: Record) -> None:
    (play, count), tens = SHARDS[record.shard], list(SHARDS).index(record.shard) + 1
    dice = random.Random(f"{record.seed}/{record.shard}/{record.rounds}")
    with booted(*(f"10.77.52.{tens}{unit}" for unit in range(count))) as machines, contextlib.closing(slipway):
        play(Scene(slipway, machines, record, dice))
