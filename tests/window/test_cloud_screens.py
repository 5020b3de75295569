"""The cloud screens, against a fake whose machines never boot."""

from collections.abc import Iterator
from pathlib import Path

import pytest

from clouds.fake import Fake
from clouds.machines import Machines
from clouds.tenant import add_account
from support.cli import Slipway
from window.cloud_flows import (
    DIAGRAM,
    PROVIDER,
    choose_size,
    delete,
    give_credentials,
    price,
    running_cloud,
    value_of,
)
from window.driver import CONTROL, ENTER, ESCAPE, TAB, Window
from window.flows import DIALOG

ALLOW = "Who may reach SSH and the API"
ACCOUNTS = "[aria-label='Cloud accounts']"
AWS_CONFIG = """\
[profile keys]
aws_access_key_id = AKIAIOSFODNN7EXAMPLE
aws_secret_access_key = not-a-real-key

[profile vault]
credential_process = touch ran

[profile loop]
role_arn = arn:aws:iam::111111111111:role/admin
source_profile = gone
"""
CLOUDS_YAML = """\
clouds:
  lab:
    auth: {auth_url: "http://127.0.0.1:1/v3", username: ops, project_name: lab, user_domain_name: Default}
"""


@pytest.fixture
def cloud(tmp_path: Path) -> Iterator[Fake]:
    with running_cloud(Machines(), tmp_path / "cloud") as running:
        yield running


def test_a_draft_is_priced_as_it_is_edited(cloud: Fake, slipway: Slipway, window: Window) -> None:
    cloud.add_strangers()
    before = cloud.resources()
    window.see(PROVIDER)
    window.photograph("cloud-first-run")
    window.click(PROVIDER)
    give_credentials(window, cloud, cloud.credentials(valid=False))
    window.see("Could not sign in", DIALOG)
    assert not window.offers("Continue")
    window.photograph("cloud-check-refused")
    window.click("Replace credentials…")
    window.paste("Paste credentials", cloud.credentials().read_text())
    window.see("1 account in the pasted text", DIALOG)
    assert not any(secret in window.text() for secret in cloud.secrets())
    window.click("Save and check")
    window.see("Signed in", DIALOG)
    window.photograph("cloud-check")
    window.click("Continue")

    window.see("€", "[aria-label='Size of workers']")
    window.see("2 cores · 4 GiB", DIAGRAM)
    three = price(window)
    window.photograph("cloud-machines")
    window.click("More in workers")
    window.see("4 machines", DIAGRAM)
    assert price(window) == pytest.approx(three * 4 / 3, abs=0.02)
    window.click("Size of workers")
    window.see(cloud.other_size, DIALOG)
    window.photograph("cloud-sizes")
    window.press(ESCAPE)
    window.gone(DIALOG)
    choose_size(window, "workers", cloud.other_size)
    window.click("3", "[role=radio]")
    window.see("Balancer", DIAGRAM)
    window.click("More settings of workers")
    window.choose("Debian 12")
    monthly = price(window)
    window.photograph("cloud-machines-more")

    window.click("Add another account or region")
    window.click("hetzner")
    window.see("€", "[aria-label='Size of workers-2']")
    window.see("7 machines", DIAGRAM)
    assert price(window) > monthly
    window.click("Add my own machines")
    window.see("They join as workers")
    window.photograph("cloud-machines-mixed")
    window.click("Remove workers-2")
    window.see("6 machines", DIAGRAM)

    window.click("Continue")
    window.wait("this computer is allowed", lambda: value_of(window, ALLOW) == "127.0.0.1/32")
    window.photograph("cloud-options")
    window.fill(ALLOW, "0.0.0.0/0" + TAB)
    window.see("This admits the whole internet")
    window.photograph("cloud-options-open")
    window.fill(ALLOW, "203.0.113.0/24" + TAB)
    window.click("Add this computer")
    window.click("Continue")
    window.see(f"€{monthly:.2f}", "[aria-label=Price] header")
    window.photograph("cloud-review")
    window.click("Save as profile")
    window.see("Saved the profile")

    [saved] = slipway.json("profile", "list")
    control, workers = saved["profile"]["pools"]
    assert (control["count"], workers["count"]) == (3, 3)
    assert (workers["size"], workers["image"]) == (cloud.other_size, "debian-12")
    assert saved["profile"]["network"]["allow"] == ["203.0.113.0/24", "127.0.0.1/32"]
    assert cloud.resources() == before

    window.click("Accounts")
    window.see("my-cluster", ACCOUNTS)
    window.photograph("cloud-accounts")
    window.click("Actions for the account hetzner")
    window.click("Remove…")
    window.see("The profile my-cluster", DIALOG)
    window.click("Remove")
    window.see("No cloud accounts yet")
    assert slipway.json("account", "list") == []


def test_a_file_is_read_and_what_it_lacks_is_asked_for(slipway: Slipway, window: Window) -> None:
    config = slipway.home / ".aws" / "config"
    config.parent.mkdir()
    config.write_text(AWS_CONFIG)
    window.press(CONTROL, "k")
    window.fill("Command", "Add a cloud account" + ENTER)
    window.see("Which provider", DIALOG)
    window.photograph("cloud-providers")
    window.click("Amazon Web Services")
    window.see(str(config), DIALOG)
    window.photograph("cloud-usual-file")
    window.click(f"Read {config}")
    window.see("Cannot be used", DIALOG)
    assert not window.offers("Save and check")
    window.click("vault", "input")
    window.see("touch ran", DIALOG)
    assert not window.offers("Save and check")
    window.photograph("cloud-consent")
    window.click("Let Slipway run this as me, whenever it needs them")
    window.see("--entry vault", DIALOG)
    assert window.offers("Save and check")
    window.click("Type them")
    window.see("Secret access key", DIALOG)
    window.photograph("cloud-fields")
    window.click("Cancel")
    assert not (slipway.home / "ran").exists()

    clouds = slipway.home / "clouds.yaml"
    clouds.write_text(CLOUDS_YAML)
    window.click("OpenStack")
    with window.dropping(clouds, "Drop the file of credentials"):
        window.photograph("cloud-account-dropping")
    window.see("Password", DIALOG)
    window.photograph("cloud-missing-field")
    window.fill("Password", "not-a-real-one")
    window.click("Advanced")
    window.fill("Endpoint", "nonsense" + ENTER)
    window.see("not a plain web address", DIALOG)
    assert slipway.json("account", "list") == []


def test_a_refused_cluster_is_deleted_and_a_forgotten_one_is_found(
    cloud: Fake, slipway: Slipway, window: Window
) -> None:
    before = cloud.resources()
    cloud.refusal = "quota"
    for name in ("spare", "work"):
        add_account(slipway, cloud, name)

    def create() -> None:
        window.see("2 accounts")
        window.click(PROVIDER)
        window.photograph("cloud-which-account")
        window.click("work")
        window.click("Continue")
        window.click("Continue")
        window.click("Create cluster")

    def cancel_once_made() -> str:
        window.wait("the machines are made", lambda: len(cloud.instances()) == 3)
        window.click("Cancel")
        window.click("Cancel operation")
        window.see("The operation was cancelled")
        return str(slipway.json("list")[0]["id"])

    create()
    window.wait("another size is offered", lambda: window.offers("Edit cluster"))
    window.photograph("cloud-quota")
    cloud.refusal = None
    window.click("Resume")
    cloud.act_as_controller(cancel_once_made())
    window.click("Accounts")
    window.click("Actions for the account work")
    window.click("Remove…")
    window.see("in use by the cluster my-cluster", DIALOG)
    window.click("Close")
    window.click("my-cluster")
    window.click("More actions")
    window.click("Delete…")
    window.see("This will be left behind", DIALOG)
    window.photograph("cloud-delete")
    window.click("Delete the volumes too")
    window.see("--delete-volumes", DIALOG)
    delete(window, "my-cluster")
    window.see("Where should it run?")
    assert cloud.resources() == before

    create()
    cluster_id = cancel_once_made()
    slipway.run("forget", "my-cluster", "--yes")
    window.press(CONTROL, "k")
    window.fill("Command", "Find leftovers in work" + ENTER)
    window.see("Costs money", f"[aria-label='Cluster {cluster_id}']")
    window.photograph("cloud-leftovers")
