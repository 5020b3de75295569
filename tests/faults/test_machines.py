"""A new worker meets one fault after another. Each pauses the operation with its cause, and a resume goes on."""

from contextlib import nullcontext

import pytest

from faults.staging import cable_cut, downloads_altered, full_folder, paused_by, power_cut, ssh_stalled
from support.cli import APPROVE
from support.cluster import Cluster, site
from support.network import dropping_all_packets

pytestmark = pytest.mark.slow

RESUME = ("resume", "tried")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """The worker is in the profile, and has yet to be touched."""
    with site(tmp_path_factory, "tried", "10.77.51.71", "10.77.51.72") as cluster:
        cluster.slipway.apply(Cluster(cluster.slipway, "tried", cluster.machines[:1]).profile())
        yield cluster


@pytest.fixture
def worker(cluster):
    return cluster.machines[1]


def assert_paused(cluster, problems, *words):
    assert {problem["subject"] for problem in problems} == {cluster.machines[1].address}
    assert all(any(word in problem["cause"] for word in words) and problem["remedy"] for problem in problems), problems
    operation = cluster.latest_operation()
    assert (operation["state"], operation["resumable"]) == ("failed", True)


def test_an_altered_download_is_not_installed(cluster, worker):
    with paused_by(downloads_altered(worker), cluster, "apply", cluster.profile(), at=worker.address) as problems:
        assert_paused(cluster, problems, "does not match its maker's checksum")
        assert worker.run("grep -rl 'Sign in first' /usr/local/bin /opt || true") == ""


def test_a_full_disk(cluster, worker):
    with full_folder(worker, "/opt/cni"), paused_by(nullcontext(), cluster, *RESUME, at=worker.address) as problems:
        assert_paused(cluster, problems, "no room", "disk is full")


@pytest.mark.parametrize(
    ("fault", "causes"),
    [
        (power_cut, ("cannot be reached", "did not accept a connection")),
        (cable_cut, ("cannot be reached", "did not accept a connection")),
        (dropping_all_packets, ("did not accept a connection",)),
        (ssh_stalled, ("did not answer as an SSH server",)),
    ],
    ids=["power", "cable", "packets", "stall"],
)
def test_a_machine_that_falls_silent(cluster, worker, fault, causes):
    with paused_by(fault(worker), cluster, *RESUME, at=worker.address) as problems:
        assert_paused(cluster, problems, *causes)
        assert {problem["code"] for problem in problems} == {"unreachable"}


def test_once_all_is_mended_the_worker_joins(cluster):
    cluster.slipway.run(*RESUME, *APPROVE)
    cluster.check()
    assert cluster.slipway.json("plan", cluster.profile())["changes"] == []
    assert cluster.leaks() == []
