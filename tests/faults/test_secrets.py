"""Every backend makes a cluster, reports on it and deletes it, and shows none of the secrets that it was given."""

import base64
import json
import secrets
import tarfile
from urllib.parse import quote, quote_plus

import pytest

from ack.world import world as ack_world
from clouds.machines import LabMachines
from clouds.tenant import NAME, tenant_of
from cluster_api.world import world as cluster_api_world
from eks.world import world as eks_world
from kops.world import world as kops_world
from nested.world import world as nested_world
from support.sweep import swept
from support.waiting import until

PLANTED = "planted/?>?>?> +&= secret"
FORMS = {
    "raw": PLANTED,
    "base64": base64.b64encode(f"user:{PLANTED}".encode()).decode(),
    "base64 for URLs": base64.urlsafe_b64encode(PLANTED.encode()).decode(),
    "in a path": quote(PLANTED, safe=""),
    "in a query": quote_plus(PLANTED),
    "base64 in a query": quote_plus(base64.b64encode(PLANTED.encode())),
}


def everywhere(slipway):
    return slipway.output, slipway.home, slipway.temporary


def live_and_die(slipway, profile, name=NAME):
    """Leaves the plan, events, logs and the unpacked support bundle among the commands' output."""
    slipway.json("plan", profile, "--accept-new-host-keys")
    slipway.apply(profile)
    slipway.json("status", name)
    slipway.json("logs", name)
    slipway.run("doctor", name, "--bundle", bundle := slipway.folder / "support.tar.gz", status=None)
    with tarfile.open(bundle) as archive:
        files = {each.name: file.read() for each in archive if (file := archive.extractfile(each))}
    assert any("/operations/" in path for path in files)
    for path, content in files.items():
        (slipway.output / path.replace("/", "-")).write_bytes(content)
    slipway.run("delete", name, "--yes")
    for operation in slipway.json("activity"):
        slipway.json("activity", "--operation", operation["id"])


def written(slipway, profile):
    (path := slipway.folder / "swept.json").write_text(json.dumps(profile))
    return path


@pytest.mark.slow
@pytest.mark.parametrize("world_in", [eks_world, kops_world, cluster_api_world, ack_world], ids=lambda w: w.__module__)
def test_a_backend_on_a_cloud_account(slipway, tmp_path, world_in):
    with world_in(tmp_path) as world:
        fake = world.account if world_in is kops_world else world.fake
        with swept(slipway, fake.secrets, *everywhere(slipway)) as processes:
            world.prepare(slipway)
            live_and_die(slipway, written(slipway, world.profile))
    assert any(b" apply " in line for line in processes.lines)


@pytest.mark.slow
def test_kubeadm_on_a_cloud(tmp_path):
    with tenant_of("hetzner", tmp_path, LabMachines("10.77.51")) as tenant:
        slipway = tenant.slipway
        with swept(slipway, tenant.fake.secrets, *everywhere(slipway)):
            live_and_die(slipway, tenant.profile())


@pytest.mark.slow
def test_kubeadm_and_a_tenant_with_the_machines_own_process_lists(slipway, tmp_path):
    with nested_world(tmp_path, "10.77.51.61", "10.77.51.62") as world:
        (file := tmp_path / "passphrase").write_text(passphrase := secrets.token_urlsafe())
        with swept(slipway, lambda: [passphrase], *everywhere(slipway), machines=world.machines) as processes:
            world.prepare(slipway)
            slipway.run("backup", "host", "--to", slipway.home / "backup", "--backup-passphrase-file", file)
            live_and_die(slipway, world.write(), world.profile["name"])
    assert any(b"kubeadm join" in line for line in processes.lines)


@pytest.mark.parametrize("form", FORMS)
def test_the_sweep_finds_a_secret_in_a_file(slipway, form):
    with (
        pytest.raises(AssertionError, match="stray holds known secret"),
        swept(slipway, lambda: [PLANTED], slipway.home),
    ):
        (slipway.home / "stray").write_text(f"key={FORMS[form]}&next")


def test_the_sweep_finds_a_secret_among_the_arguments_of_a_program_that_slipway_starts(slipway, tmp_path):
    slipway.binaries = tmp_path
    child = f"sh -c 'until [ -e seen ]; do sleep 0.05; done' '{FORMS['in a query']}'"
    (tmp_path / "slipway").write_text(f"#!/bin/sh\n{child}\nexit\n")
    (tmp_path / "slipway").chmod(0o755)

    def leak():
        with swept(slipway, lambda: [PLANTED]) as processes:
            process = slipway.start("apply")
            try:
                until("the child is seen", lambda: any(b"until" in line for line in processes.lines.copy()), 30)
            finally:
                (slipway.home / "seen").touch()
            process.wait()

    with pytest.raises(AssertionError, match="shows known secret"):
        leak()
