"""What users install makes a cluster. `./x test --all` builds both before it enters the lab."""

import shutil
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

from support.cli import Slipway
from support.cluster import Cluster
from support.lab import ROOT, Machine, run

pytestmark = pytest.mark.slow


@pytest.fixture
def installed_deb() -> Iterator[list[str]]:
    """The package's files, installed on this computer until the test ends."""
    debs = list((ROOT / "target/release/bundle/deb").glob("*.deb"))
    assert len(debs) == 1, "Run ./x package first."
    if subprocess.run(["dpkg", "--status", "slipway"], capture_output=True).returncode == 0:
        pytest.skip("Slipway is installed on this computer, and this test would remove it.")
    try:
        run("dpkg", "--install", debs[0])
        yield run("dpkg", "--listfiles", "slipway").splitlines()
    finally:
        run("dpkg", "--purge", "slipway")


def makes_a_cluster(binaries: Path, folder: Path, machines: list[Machine]) -> None:
    cluster = Cluster(Slipway(folder, binaries), "installed", machines)
    cluster.slipway.apply(cluster.profile())
    cluster.check()


def test_deb(installed_deb: list[str], machines: Callable[..., list[Machine]], tmp_path: Path) -> None:
    assert {"/usr/bin/slipway", "/usr/bin/slipway-desktop"} <= set(installed_deb)
    assert "/usr/share/icons/hicolor/128x128/apps/slipway-desktop.png" in installed_deb
    (menu_entry,) = (Path(file) for file in installed_deb if file.endswith(".desktop"))
    assert {"Exec=slipway-desktop", "Icon=slipway-desktop"} <= set(menu_entry.read_text().splitlines())
    assert "not found" not in run("ldd", "/usr/bin/slipway-desktop")
    makes_a_cluster(Path("/usr/bin"), tmp_path, machines("10.77.8.31", "10.77.8.32"))


def test_cargo_install(machines: Callable[..., list[Machine]], tmp_path: Path) -> None:
    program = ROOT / "target/installed/bin/slipway"
    assert program.exists(), "Run ./x test --all, which installs it."
    shutil.copy(program, tmp_path)
    makes_a_cluster(tmp_path, tmp_path, machines("10.77.8.33", "10.77.8.34"))
