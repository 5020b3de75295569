"""Accounts, through the real command line, against each provider's fake. No cluster gets past its cloud resources."""

import contextlib
import importlib
import json
import sqlite3
import uuid
from collections.abc import Iterator
from pathlib import Path

import pytest

from clouds.fake import Fake, Response
from clouds.machines import Machines
from clouds.tenant import PROVIDERS
from support.cli import APPROVE, Slipway
from support.leaks import leaks_below
from support.waiting import until

FORBIDDEN = Response(403, {"error": {"code": "forbidden", "message": "insufficient permissions"}})


def fake_of(provider: str, folder: Path) -> contextlib.AbstractContextManager[Fake]:
    folder.mkdir()
    return importlib.import_module(f"clouds.fakes.{provider}").FAKE(Machines(), folder).running()


@pytest.fixture(params=PROVIDERS)
def fake(request: pytest.FixtureRequest, slipway: Slipway) -> Iterator[Fake]:
    """It is the account `mine`, and holds other people's things too."""
    with fake_of(request.param, slipway.folder / "cloud") as fake:
        fake.add_strangers()
        slipway.run("account", "add", "mine", "--provider", fake.provider, *credentials_of(fake))
        yield fake
        assert not [leak for folder in (slipway.data, slipway.output) for leak in leaks_below(folder, fake.secrets())]


def credentials_of(fake: Fake, *, valid: bool = True) -> list[object]:
    return ["--from", fake.credentials(valid=valid), "--endpoint", fake.endpoint]


def profile_on(fake: Fake) -> Path:
    pool = {"name": "all", "role": "control-plane", "account": "mine", "region": fake.region, "size": fake.size}
    path = fake.folder / "demo.json"
    path.write_text(json.dumps({"name": "demo", "network": {"allow": ["127.0.0.0/8"]}, "pools": [pool | {"count": 1}]}))
    return path


def edit(slipway: Slipway, statement: str, *values: str) -> None:
    with contextlib.closing(sqlite3.connect(slipway.data / "slipway.db")) as database, database:
        database.execute(statement, values)


def begin_a_cluster(slipway: Slipway, fake: Fake) -> str:
    """Stops once its machine exists, and returns the cluster's id."""
    process = slipway.start("apply", profile_on(fake), *APPROVE)

    def has_machine() -> bool:
        assert process.poll() is None, max(slipway.output.iterdir()).read_text()
        with fake.lock:
            return bool(fake.instances())

    until("the machine is made", has_machine)
    slipway.close()
    return slipway.json("list")[0]["id"]


@pytest.mark.parametrize("fake", ["gce"], indirect=True)
def test_a_gcloud_login_works_until_it_is_revoked(slipway, fake):
    for name, valid in (("login", True), ("revoked", False)):
        source = ["--from", fake.user_credentials(valid=valid), "--endpoint", fake.endpoint]
        slipway.run("account", "add", name, "--provider", "gce", *source)
    assert slipway.json("account", "check", "login")["missing"] == []
    assert "revoked" in slipway.json("account", "check", "revoked", status=1)["error"]["cause"]


def test_a_check_names_the_owner_and_refuses_wrong_credentials(slipway: Slipway, fake: Fake) -> None:
    before = fake.resources()
    assert slipway.json("account", "list")[0]["owner"] is None
    check = slipway.json("account", "check", "mine")
    assert check["owner"]["title"] in slipway.run("account", "check", "mine").stdout
    assert check["missing"] == []
    assert slipway.json("account", "list")[0]["owner"] == check["owner"]

    slipway.run("account", "replace", "mine", "--from", fake.credentials(valid=False))
    assert slipway.json("account", "check", "mine", status=1)["error"]["code"] == "unauthorised"
    assert slipway.json("account", "list")[0]["owner"] is None
    assert fake.resources() == before


def test_the_catalogue_and_its_prices_are_the_providers(slipway: Slipway, fake: Fake) -> None:
    place = ("mine", "--region", fake.region)
    assert fake.region in [region["id"] for region in slipway.json("account", "regions", "mine")]
    sizes = {size["id"]: size for size in slipway.json("account", "sizes", *place)}
    assert {fake.size, fake.other_size} <= sizes.keys()
    priced = {size["id"]: size for size in slipway.json("account", "sizes", *place, "--like", fake.size, "--prices")}
    assert priced[fake.size]["monthly"] == pytest.approx(fake.monthly)
    for listing in ("images", "networks"):
        assert slipway.json("account", listing, *place)[0]["id"] in slipway.run("account", listing, *place).stdout
    assert fake.region in slipway.run("account", "sizes", "mine", "--region", "atlantis", status=2).stderr


def test_a_known_price_outlasts_the_provider_until_the_credentials_change(slipway: Slipway, fake: Fake) -> None:
    def machine_price() -> float | None:
        return slipway.json("price", profile_on(fake))["items"][0]["monthly"]

    assert machine_price() == pytest.approx(fake.monthly, abs=0.01)
    edit(slipway, "UPDATE accounts SET endpoint = 'http://127.0.0.1:1'")
    assert machine_price() == pytest.approx(fake.monthly, abs=0.01)
    slipway.run("account", "replace", "mine", "--from", fake.credentials())
    assert "traffic: unknown" in slipway.run("price", profile_on(fake)).stdout


def test_an_account_in_use_stays_its_owners_and_a_forgotten_cluster_is_found(slipway: Slipway, fake: Fake) -> None:
    cluster = begin_a_cluster(slipway, fake)
    assert slipway.json("account", "list")[0]["clusters"] == ["demo"]
    assert "demo" in slipway.run("account", "remove", "mine", "--yes", status=1).stderr
    refused = slipway.json("account", "replace", "mine", *credentials_of(fake, valid=False), status=1)
    assert refused["error"]["code"] == "unauthorised"
    assert slipway.json("account", "replace", "mine", *credentials_of(fake))["owner"]
    assert slipway.json("account", "search", "mine")["resources"] == []

    slipway.run("forget", "demo", "--yes")
    found = slipway.json("account", "search", "mine")["resources"]
    assert {(each["clusterId"], each["region"]) for each in found} == {(cluster, fake.region)}
    assert fake.instances().keys() <= {each["name"] for each in found if each["costsMoney"]}
    assert cluster in slipway.run("account", "search", "mine", "--region", fake.region).stdout
    assert slipway.json("account", "remove", "mine", "--yes")["profiles"] == ["demo"]


@pytest.mark.parametrize("fake", ["hetzner", "gce"], indirect=True)
def test_credentials_that_see_nothing_of_the_cluster_are_refused(slipway: Slipway, fake: Fake) -> None:
    """Hetzner names no owner. With the other, the owner is not known."""
    begin_a_cluster(slipway, fake)
    edit(slipway, "UPDATE accounts SET owner = NULL")
    with fake_of(fake.provider, slipway.folder / "other") as other:
        assert "see nothing" in slipway.run("account", "replace", "mine", *credentials_of(other), status=1).stderr
    assert slipway.json("account", "list")[0]["endpoint"] == fake.endpoint


@pytest.mark.parametrize("fake", ["gce"], indirect=True)
def test_another_owner_is_refused_and_not_recorded(slipway: Slipway, fake: Fake) -> None:
    cluster = begin_a_cluster(slipway, fake)
    assert slipway.json("account", "list")[0]["owner"]["id"]
    first = {"id": "first", "title": "the first owner"}
    edit(slipway, "UPDATE accounts SET owner = ?", json.dumps(first))
    assert first["title"] in slipway.run("account", "replace", "mine", *credentials_of(fake), status=1).stderr
    assert first["title"] in slipway.run("account", "check", "mine", status=1).stderr
    assert slipway.json("account", "list")[0]["owner"] == first
    # As for another owner, nothing is listed under the cluster's mark.
    edit(slipway, "UPDATE resources SET detail = replace(detail, ?, ?)", cluster, str(uuid.UUID(int=1, version=4)))
    assert first["title"] in slipway.run("delete", "demo", "--yes", status=1).stderr


@pytest.mark.parametrize("fake", ["hetzner"], indirect=True)
def test_a_resumed_deletion_does_not_give_up_a_cloud_by_itself(slipway: Slipway, fake: Fake) -> None:
    begin_a_cluster(slipway, fake)
    handle = fake.handle
    fake.handle = lambda request: FORBIDDEN if request.method == "DELETE" else handle(request)
    slipway.run("delete", "demo", "--yes", "--skip-unreachable", status=1)
    refuse(fake, "/")
    assert "--skip-unreachable" in slipway.run("resume", "demo", "--yes", status=1).stderr
    left = slipway.json("delete", "demo", "--yes", "--skip-unreachable")["left"]
    assert all(any(name in each["what"] for each in left) for name in fake.instances())
    [key] = slipway.json("credential", "list")
    assert key["name"].startswith("demo")


def refuse(fake: Fake, path: str) -> None:
    """From now on, as if the credentials had no right to any path with this in it."""
    handle = fake.handle
    fake.handle = lambda request: FORBIDDEN if path in request.path else handle(request)


@pytest.mark.parametrize("fake", ["hetzner"], indirect=True)
def test_a_missing_right_fails_the_check_and_the_search(slipway: Slipway, fake: Fake) -> None:
    refuse(fake, "/servers")
    assert [each["code"] for each in slipway.json("account", "check", "mine", status=1)["missing"]] == ["forbidden"]
    search = slipway.json("account", "search", "mine", status=1)
    regions = [region["id"] for region in slipway.json("account", "regions", "mine")]
    assert (search["searched"], [each["subject"] for each in search["failed"]]) == ([], regions)
