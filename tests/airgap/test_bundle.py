"""Bundles are made on one computer. Another, with no internet, gives cut-off machines a cluster and an upgrade."""

import contextlib
import hashlib
import json
import os
import signal
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from addons.samples import archive, chart, in_registry
from airgap.walls import BUSYBOX, HUB, check_offline, cut_off, guarded_image, private, proxy, run_pod
from support.authority import Authority
from support.cli import APPROVE, Slipway
from support.cluster import Cluster, problems
from support.lab import LAB_HOME, Machine
from support.published import published
from support.state import unchanged
from support.waiting import until

pytestmark = pytest.mark.slow

ADDRESSES = ("10.77.50.11", "10.77.50.12", "10.77.50.13")
OLD, NEW = "1.33.4", "1.34.3"
HELM = "/helm-v4.3.0-linux-amd64.tar.gz"
MANIFEST_URL = "https://raw.githubusercontent.com/air-gap/eager.yaml"
EAGER = b"""
apiVersion: apps/v1
kind: Deployment
metadata: {name: eager}
spec:
  selector: {matchLabels: {app: eager}}
  template:
    metadata: {labels: {app: eager}}
    spec:
      terminationGracePeriodSeconds: 1
      containers: [{name: eager, image: "quay.io/busybox:eager", imagePullPolicy: Always, command: [sleep, "9999"]}]
"""


@dataclass
class Made:
    bundles: dict[str, Path]
    addons: list[dict[str, Any]]
    by_digest: str

    def settings(self, release: str) -> dict[str, Any]:
        sources = {"bundle": str(self.bundles[release]), "images": [BUSYBOX, self.by_digest]}
        return {"kubernetes": release, "addons": self.addons, "sources": sources}


@pytest.fixture(scope="module")
def made(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Made]:
    """All that the bundles were made from is gone by the time that they are used, but for the mirror."""
    folder = tmp_path_factory.mktemp("online")
    authority, helm = Authority(folder / "pki"), archive(LAB_HOME / "bin/helm", "linux-amd64/helm")
    files = {HELM: helm, f"{HELM}.sha256sum": hashlib.sha256(helm).hexdigest().encode()}
    roots = folder / "roots.pem"
    roots.write_text(Path(os.environ["SSL_CERT_FILE"]).read_text() + authority.certificate.read_text())
    with contextlib.ExitStack() as cleanup:
        bundles = {release: folder / f"{release}.bundle" for release in (OLD, NEW)}
        for bundle in bundles.values():
            cleanup.callback(bundle.unlink, missing_ok=True)
        with (
            contextlib.closing(Slipway(folder)) as online,
            private(authority.server("DNS:get.helm.sh", f"IP:{HUB}"), files) as server,
            proxy({"get.helm.sh": server.port}) as way,
            in_registry("air-gap/greeter", "1.0.0", archive(chart(folder / "chart", pods=True))) as address,
            published(MANIFEST_URL, EAGER) as checksum,
        ):
            direct = f"{HUB},dl.k8s.io,registry.k8s.io,github.com,raw.githubusercontent.com,mirror.lab,ghcr.io,quay.io"
            online.environment |= {"HTTPS_PROXY": f"http://{way.address}", "NO_PROXY": direct}
            online.environment["SSL_CERT_FILE"] = str(roots)
            addons: list[dict[str, Any]] = [
                {"name": "greeter", "chart": address, "version": "1.0.0", "values": {"image": "ghcr.io/busybox:chart"}},
                {"name": "eager", "manifest": MANIFEST_URL, "sha256": checksum},
            ]
            all_made = Made(bundles, addons, guarded_image(server))
            for release, bundle in bundles.items():
                profile = online.profile("gap", *map(Machine, ADDRESSES), **all_made.settings(release))
                online.run("bundle", profile, "--to", bundle, "--packages", LAB_HOME / "mirror/debian")
        yield all_made


@contextlib.contextmanager
def damaged(bundle: Path) -> Iterator[None]:
    def flip() -> None:
        with bundle.open("r+b") as file:
            file.seek(bundle.stat().st_size // 2)
            byte = file.read(1)[0]
            file.seek(-1, os.SEEK_CUR)
            file.write(bytes([byte ^ 1]))

    flip()
    try:
        yield
    finally:
        flip()


def pinned(machine: Machine) -> set[str]:
    return set(machine.run("""ctr -n k8s.io images ls -q 'labels."io.cri-containerd.pinned"==pinned'""").split())


def test_a_bundle_says_what_it_holds_and_knows_when_it_is_damaged(made, slipway):
    held = slipway.json("bundle", "--inspect", made.bundles[OLD])
    assert (held["kubernetes"], held["architectures"]) == ([OLD], ["amd64"])
    wanted = {"ghcr.io/busybox:chart", "quay.io/busybox:eager", made.by_digest, f"registry.k8s.io/kube-proxy:v{OLD}"}
    assert wanted <= set(held["images"])
    assert {MANIFEST_URL, f"https://get.helm.sh{HELM}"} <= set(held["files"])
    with damaged(made.bundles[OLD]):
        assert "checksum" in slipway.run("bundle", "--inspect", made.bundles[OLD], status=2).stderr


def test_a_bundle_that_cannot_be_finished_leaves_nothing(slipway):
    profile = slipway.profile("gap", Machine(ADDRESSES[0]), kubernetes=NEW, sources={"images": ["ghcr.io/absent:1"]})
    [problem] = problems(slipway, "bundle", profile, "--to", slipway.home / "gap.bundle", status=1)
    assert (problem["subject"], "404" in problem["cause"]) == ("ghcr.io/absent:1", True)
    assert not list(slipway.home.glob("*bundle*"))


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_a_bundle_that_is_interrupted_leaves_nothing(slipway, tmp_path, ending):
    folder = tmp_path / "bundles"
    folder.mkdir()
    profile = slipway.profile("gap", Machine(ADDRESSES[0]), kubernetes=NEW)
    saving = slipway.start("bundle", profile, "--to", folder / "gap.bundle")
    until("the file is begun", lambda: list(folder.iterdir()), pause=0.01)
    saving.send_signal(ending)
    assert saving.wait(60) > 0
    assert not list(folder.iterdir())


def test_a_cluster_is_made_upgraded_and_grown_with_no_internet(made, slipway, machines):
    all_three = machines(*ADDRESSES)
    cluster = Cluster(slipway, "gap", all_three[:2])

    def refusals(status: int, **settings: Any) -> str:
        return json.dumps(problems(slipway, "apply", cluster.profile(**settings), *APPROVE, status=status))

    def apply(release: str) -> None:
        slipway.run("apply", cluster.profile(**made.settings(release)), *APPROVE, timeout=1800)
        assert slipway.json("plan", cluster.profile(**made.settings(release)))["changes"] == []

    with cut_off(*all_three), proxy({}) as dead_end:
        slipway.environment |= {"HTTPS_PROXY": f"http://{dead_end.address}", "NO_PROXY": "10.77.50.0/24,127.0.0.1"}
        slipway.environment["PATH"] = "/usr/bin:/bin"
        with unchanged(*cluster.machines):
            assert "sources.bundle" in refusals(1, kubernetes=OLD)
            assert "dl.k8s.io" in dead_end.asked
            dead_end.asked.clear()
            assert f"--release {NEW}" in refusals(2, **made.settings(OLD) | {"kubernetes": NEW})
            assert "the bundle: lvm2." in refusals(1, **made.settings(OLD), packages=["lvm2", "socat", "bash"])
            with damaged(made.bundles[OLD]):
                assert "checksum" in refusals(2, **made.settings(OLD))

        apply(OLD)
        check_offline(cluster)
        run_pod(cluster, "by-digest", made.by_digest)
        cluster.kubectl("delete", "pod", "by-digest")
        assert (slipway.data / "downloads/helm-4.3.0").exists()
        worker = cluster.machines[1]
        assert {BUSYBOX, f"registry.k8s.io/kube-proxy:v{OLD}"} <= pinned(worker)

        apply(NEW)
        cluster.machines.append(all_three[2])
        apply(NEW)
        assert [node["status"]["nodeInfo"]["kubeletVersion"] for node in cluster.get("nodes")] == [f"v{NEW}"] * 3
        check_offline(cluster)
        assert {name for name in pinned(worker) if "kube-proxy" in name} == {f"registry.k8s.io/kube-proxy:v{NEW}"}
        assert worker.run("ls -A /var/lib/slipway/incoming") == ""
        assert dead_end.asked == []
