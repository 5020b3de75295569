"""A copy of each kept data folder opens, and still holds all that it held."""

import json

import pytest

from clouds.fakes.hetzner import FAKE
from clouds.machines import Machines
from formats.kept import HERE, PASSWORD, TOKEN, place_of, query, with_known_passphrase


@pytest.fixture(params=sorted(HERE.glob("version-*")), ids=lambda place: place.name)
def place(request):
    return request.param


@pytest.fixture
def opened(place, tmp_path):
    return with_known_passphrase(tmp_path, place / "data")


def as_far_as(then, now):
    """`now`, without the fields that were added since `then`."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {key: as_far_as(then[key], value) for key, value in now.items() if key in then}
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return list(map(as_far_as, then, now))
    return now


def test_a_folder_of_the_current_format_is_kept(slipway):
    slipway.run("list")
    assert place_of(slipway.data).exists(), "The format is new: make its folder with tests/formats/make.py."


def test_every_record_reads_as_it_did(place, opened):
    answers = json.loads((place / "answers.json").read_text())
    assert {each["name"] for each in answers["list"]} >= {"harbour", "demo", "abroad"}
    assert all(then for question, then in answers.items() if not question.startswith("logs demo"))
    for question, then in answers.items():
        assert as_far_as(then, opened.json(*question.split())) == then, question
    assert query(opened.data, "PRAGMA integrity_check") == [("ok",)]
    assert query(opened.data, "PRAGMA foreign_key_check") == []


def test_the_clusters_credentials_open_with_the_passphrase_alone(opened):
    assert TOKEN in opened.run("kubeconfig", "abroad").stdout
    assert "client-key-data" in opened.run("kubeconfig", "harbour").stdout
    opened.environment["SLIPWAY_PASSPHRASE"] = "another"
    refused = opened.run("kubeconfig", "abroad", status=None)
    assert refused.status
    assert "passphrase" in refused.stderr


def test_the_account_signs_in(opened):
    opened.run("list")
    with FAKE(Machines(), opened.folder).running() as fake:
        # The fake has another port each time.
        query(opened.data, "UPDATE accounts SET endpoint = ?", fake.endpoint)
        assert opened.json("account", "check", "mine")["missing"] == []
        assert fake.requests


def test_the_saved_key_and_password_log_in(opened, machines):
    [machine] = machines("10.77.54.21")
    [key] = (each["publicKey"] for each in opened.json("credential", "list") if each["name"] == "deploy")
    machine.run(f"echo '{key}' >/home/ops/.ssh/authorized_keys; echo ops:{PASSWORD} | chpasswd")
    for name in ("deploy", "login"):
        opened.run("credential", "test", name, f"ops@{machine.address}", "--accept-new-host-keys")
