"""Records the creation of a real cluster: each command that a machine ran, and what then appeared in the API.

Nothing here knows Slipway's steps or scripts. A recording holds its cluster's keys, so it is never saved.
"""

import base64
import contextlib
import http.client
import json
import re
import ssl
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import yaml

from bench.creation import KUBERNETES
from support.cli import Slipway
from support.lab import Machine, booted
from support.objects import Object

NAME = "bench"
# With a pod range that has room for 1,024 nodes.
SETTINGS = {"kubernetes": KUBERNETES, "network": {"pods": "10.128.0.0/14"}}
API_PORT = 6443
TAG = re.compile(r"slipway[0-9a-f]{16}")
COLLECTIONS = {
    "Node": "/api/v1/nodes",
    "Pod": "/api/v1/namespaces/kube-system/pods",
    "Deployment": "/apis/apps/v1/namespaces/kube-system/deployments",
    "DaemonSet": "/apis/apps/v1/namespaces/kube-system/daemonsets",
}
INSTALL_RECORDER = r"""
install -d -m 700 -o ops /var/recording
cat >/var/recording/recorder <<'FILE'
at=/var/recording/$EPOCHREALTIME-$$
printf '%s\n' "$SSH_ORIGINAL_COMMAND" >"$at.request"
tee -a "$at.request" | bash -c "$SSH_ORIGINAL_COMMAND" 2> >(tee "$at.stderr" >&2) | tee "$at.stdout"
status=${PIPESTATUS[1]}
echo "$status $EPOCHREALTIME" >"$at.end"
exit "$status"
FILE
sed -i 's|^|command="bash /var/recording/recorder" |' /home/ops/.ssh/authorized_keys
"""

Lines = frozenset[str]


@dataclass(frozen=True)
class Take:
    """One run of a script. Times are Unix times."""

    start: float
    end: float
    status: int
    stdout: str
    stderr: str


@dataclass(frozen=True)
class Sighting:
    at: float
    seen: Object


@dataclass(frozen=True)
class Role:
    """All that one machine did. A script has several takes if it was run again, as in polling."""

    machine: Machine
    scripts: dict[Lines, list[Take]]
    sightings: list[Sighting]


@dataclass(frozen=True)
class Recording:
    control_plane: Role
    worker: Role
    seconds: float


def lines_of(request: str) -> Lines:
    """Of a command and its input, without the word that differs each time."""
    return frozenset(TAG.sub("", request).splitlines())


def scripts_in(folder: Path) -> dict[Lines, list[Take]]:
    scripts: dict[Lines, list[Take]] = {}
    for ending in sorted(folder.glob("*.end")):
        parts = (ending.with_suffix(suffix) for suffix in (".request", ".stdout", ".stderr"))
        request, stdout, stderr = (part.read_text("latin-1") for part in parts)
        start, (status, end) = ending.name.partition("-")[0], ending.read_text().split()
        scripts.setdefault(lines_of(request), []).append(Take(float(start), float(end), int(status), stdout, stderr))
    return scripts


def is_per_node(seen: Object) -> bool:
    owners = seen["metadata"].get("ownerReferences", [])
    return seen["kind"] == "Node" or any(owner["kind"] == "DaemonSet" for owner in owners)


def _standing(seen: Object) -> object:
    """What an installer may be waiting for. Other changes are left out, since each costs the replay CPU time."""
    status = seen.get("status", {})
    ready = any(each["type"] == "Ready" and each["status"] == "True" for each in status.get("conditions", []))
    return ready, seen["spec"].get("podCIDR"), status.get("availableReplicas"), status.get("numberAvailable")


def _watch(control_plane: Machine, collection: str) -> Iterator[Object]:
    """All objects as they are, then their changes for a second."""
    config = yaml.safe_load((control_plane.folder / "upper/etc/kubernetes/super-admin.conf").read_text())
    cluster, user = config["clusters"][0]["cluster"], config["users"][0]["user"]
    tls = ssl.create_default_context(cadata=base64.b64decode(cluster["certificate-authority-data"]).decode())
    with tempfile.NamedTemporaryFile(buffering=0) as pair:
        pair.write(b"".join(base64.b64decode(user[f"client-{part}-data"]) for part in ("certificate", "key")))
        tls.load_cert_chain(pair.name)
    api = http.client.HTTPSConnection(control_plane.address, API_PORT, timeout=10, context=tls)
    with contextlib.closing(api):
        api.request("GET", f"{collection}?watch=true&timeoutSeconds=1")
        if (response := api.getresponse()).status == 200:
            events = map(json.loads, response)
            yield from (event["object"] for event in events if event["type"] in ("ADDED", "MODIFIED"))


def _follow(control_plane: Machine, collection: str, over: threading.Event) -> list[Sighting]:
    sightings, standings, is_last = [], {}, False
    while not is_last:
        is_last = over.wait(0.05)
        # Until kubeadm has written the credential whole and the server is up. A TypeError is an empty file.
        with contextlib.suppress(OSError, TypeError, http.client.HTTPException):
            for seen in _watch(control_plane, collection):
                is_placed = seen["kind"] != "Pod" or "nodeName" in seen["spec"]
                if is_placed and standings.get(seen["metadata"]["name"]) != _standing(seen):
                    standings[seen["metadata"]["name"]] = _standing(seen)
                    sightings.append(Sighting(time.time(), seen))
    assert sightings, f"Nothing was seen in {collection}."
    return sightings


def record() -> Recording:
    with booted("10.77.55.11", "10.77.55.12") as machines, tempfile.TemporaryDirectory() as folder:
        (control_plane, worker), slipway, over = machines, Slipway(Path(folder)), threading.Event()
        for machine in machines:
            machine.run(INSTALL_RECORDER)
        with ThreadPoolExecutor(len(COLLECTIONS)) as pool:
            following = [pool.submit(_follow, control_plane, each, over) for each in COLLECTIONS.values()]
            began = time.time()
            try:
                slipway.apply(slipway.profile(NAME, *machines, **SETTINGS))
            finally:
                seconds = time.time() - began
                over.set()
        sightings: dict[Machine, list[Sighting]] = {control_plane: [], worker: []}
        for each in sorted((each for work in following for each in work.result()), key=lambda each: each.at):
            node = each.seen["spec"].get("nodeName", each.seen["metadata"]["name"])
            sightings[worker if is_per_node(each.seen) and node == worker.name else control_plane].append(each)
        roles = (Role(each, scripts_in(each.folder / "var/recording"), sightings[each]) for each in machines)
        return Recording(*roles, seconds)
