"""The data folder's disk fills, and the keyring locks, while a cluster is being made."""

import pytest

from faults.staging import filled, keyring_locked, keyring_silent, paused_by, small_disk
from support.cli import APPROVE
from support.cluster import Cluster
from window.desktop import desktop

pytestmark = pytest.mark.slow


def test_a_full_data_folder(slipway, machines):
    cluster = Cluster(slipway, "cramped", machines("10.77.51.81"))
    with small_disk(slipway.data):
        with paused_by(filled(slipway.data), cluster, "apply", cluster.profile(), at="") as problems:
            assert {(each["code"], each["cause"]) for each in problems} == {
                ("storage", "The data folder's disk is full.")
            }
        assert cluster.latest_operation()["resumable"]
        slipway.run("resume", "cramped", *APPROVE)
        cluster.check()


def test_a_keyring_that_locks_and_one_that_does_not_answer(slipway, machines):
    cluster, base = Cluster(slipway, "shut", machines("10.77.51.82")), slipway.environment
    del base["SLIPWAY_PASSPHRASE"]
    for fault, command, cause in (
        (keyring_locked, ("apply", cluster.profile()), "locked"),
        (keyring_silent, ("resume", "shut"), "gave no answer"),
    ):
        # Each is a new login, which unlocks the same keyring.
        with desktop(base) as added:
            slipway.environment = base | added
            with paused_by(fault(slipway.environment), cluster, *command, at="") as (problem,):
                assert problem["code"] == "secrets-unavailable"
                assert cause in problem["cause"]
    with desktop(base) as added:
        slipway.environment = base | added
        slipway.run("resume", "shut", *APPROVE)
        cluster.check()
    assert cluster.leaks() == []
