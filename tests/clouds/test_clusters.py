"""From an account to a working cluster and back to nothing, with a lab machine behind each of a fake's instances."""

import contextlib
import json
import re
import socket
import ssl

import pytest

from addons.samples import config_map, entry
from clouds.machines import LabMachines
from clouds.tenant import NAME, PROVIDERS, add_account, tenant_of
from support.cli import APPROVE, BINARIES
from support.lab import ROOT, Machine, check, run
from support.waiting import until

ADDRESSES = "10.77.14"
# The one that every run of the tests tries.
QUICK = "hetzner"
# Those that name a zone after its region.
ZONES_IN_REGIONS = ("aws", "gce", "azure")


@pytest.fixture
def cloud(tmp_path):
    with contextlib.ExitStack() as cleanup:
        yield lambda provider: cleanup.enter_context(tenant_of(provider, tmp_path, LabMachines(ADDRESSES)))


def nodes(tenant):
    return {node["metadata"]["name"]: node for node in tenant.cluster.get("nodes")}


def address_of(node):
    return next(each["address"] for each in node["status"]["addresses"] if each["type"] == "InternalIP")


def apply(tenant, *counts, **settings):
    """Only a cloud that can tell no host key needs new ones accepted."""
    flags = APPROVE if tenant.fake.provider == "tumblebug" else ["--yes"]
    tenant.slipway.run("apply", tenant.profile(*counts, **settings), *flags)
    assert sorted(nodes(tenant)) == tenant.machines()
    assert tenant.slipway.json("plan", tenant.profile(*counts, **settings))["changes"] == []


@pytest.mark.parametrize(
    "provider", [each if each == QUICK else pytest.param(each, marks=pytest.mark.slow) for each in PROVIDERS]
)
def test_a_cluster_is_made_scales_and_is_deleted_to_nothing(cloud, provider, tmp_path):
    tenant = cloud(provider)
    entry(tmp_path / "catalogue", "sign", objects=[config_map("sign", at="(( cloud.provider )) (( cloud.region ))")])
    apply(tenant, 1, 1, addons=["sign"], catalogues=[str(tmp_path / "catalogue")])
    check(tenant.slipway.kubeconfig(NAME), 2)
    sign = tenant.cluster.kubectl("get", "configmap", "sign", "-n", "sign", "-o", "jsonpath={.data.at}")
    assert sign == f"{provider} {tenant.fake.region}"
    for name, node in nodes(tenant).items():
        labels = node["metadata"]["labels"]
        assert (labels["slipway.dev/provider"], labels["topology.kubernetes.io/region"]) == (
            provider,
            tenant.fake.region,
        )
        if provider in ZONES_IN_REGIONS:
            assert re.fullmatch(rf"{tenant.fake.region}-?\w", labels["topology.kubernetes.io/zone"])
        assert node["spec"].get("providerID") or provider == "tumblebug"
        # The host key in the first-boot data, which pods may be able to read, is no longer the machine's.
        own_key = Machine(address_of(node)).run("cat /etc/ssh/ssh_host_ed25519_key")
        assert own_key.strip() not in tenant.fake.machines.first_boots[name]
    [first] = tenant.machines("workers")
    apply(tenant, 1, 2)
    assert len(tenant.machines("workers")) == 2
    apply(tenant, 1, 1)
    assert tenant.machines("workers") == [first]
    add_account(tenant.slipway, tenant.fake, "other")
    assert "separate networks" in tenant.slipway.run("plan", tenant.profile(pools={"account": "other"})).text
    tenant.delete()


@pytest.mark.slow
def test_machines_are_replaced_when_resized_when_asked_and_when_lost(cloud):
    tenant = cloud("digitalocean")
    fake, bigger = tenant.fake, {"pools": {"size": tenant.fake.other_size}}
    apply(tenant, 1, 1)
    tenant.cluster.kubectl("create", "configmap", "kept")
    uid, old = tenant.cluster.uid("configmap", "kept"), tenant.machines()

    most = []
    fake.after_create = lambda _: most.append(len(fake.instances())) or True
    apply(tenant, 1, 1, **bigger)
    assert (list(fake.instances().values()), max(most)) == ([fake.other_size] * 2, 3)
    assert not set(old) & set(tenant.machines())
    assert tenant.cluster.uid("configmap", "kept") == uid

    [control_plane], [worker] = tenant.machines("control"), tenant.machines("workers")
    tenant.slipway.run("rotate", NAME, "--only", worker, "--yes")
    [successor] = tenant.machines("workers")
    assert successor != worker
    with fake.lock:
        fake.terminate(successor)
    apply(tenant, 1, 1, **bigger)
    assert len(set(tenant.machines()) - {control_plane, worker, successor}) == 1
    check(tenant.slipway.kubeconfig(NAME), 2)
    tenant.slipway.run("renew", NAME, "--yes")
    tenant.slipway.run("doctor", NAME)
    tenant.delete()


@pytest.mark.slow
def test_control_planes_filter_for_a_balancer_that_cannot(cloud):
    tenant = cloud("hetzner")
    apply(tenant, 3, 0, pools={"network": tenant.their_network})
    assert tenant.fake.balanced() == set(tenant.machines())
    machine = Machine(address_of(next(iter(nodes(tenant).values()))))
    config = machine.run("cat /etc/slipway/haproxy.cfg")
    # The lab's addresses lie outside the fake's network, so this computer is given one of the balancer's.
    balancer = config.split("connection reject unless { src ")[1].split("/")[0][:-1] + "9"

    context = ssl.create_default_context(cadata=machine.run("cat /etc/kubernetes/pki/ca.crt"))

    def reaches(client, source):
        with contextlib.suppress(OSError), socket.create_connection((machine.address, 6444), 5, (source, 0)) as plain:
            plain.sendall(f"PROXY TCP4 {client} 192.0.2.1 40000 6443\r\n".encode())
            context.wrap_socket(plain, server_hostname="kubernetes").close()
            return True
        return False

    with dialling_from(machine, balancer):
        assert [reaches(client, balancer) for client in ("203.0.113.9", "198.51.100.9")] == [True, False]
    assert not reaches("203.0.113.9", "0.0.0.0")
    tenant.delete()


@contextlib.contextmanager
def dialling_from(machine, address):

    here = json.loads(run("ip", "-j", "route", "get", machine.address))[0]["prefsrc"]
    run("ip", "address", "replace", f"{address}/32", "dev", "lo")
    try:
        machine.run(f"ip route add {address} via {here}")
        yield
    finally:
        run("ip", "address", "del", f"{address}/32", "dev", "lo")


@pytest.mark.slow
def test_kubelets_wait_for_the_clouds_controller_which_gets_its_credentials(cloud):
    """The lab has no controller's image, so the test clears the taint as the controller would."""
    tenant = cloud("openstack")
    process = tenant.slipway.start("apply", tenant.profile(1, 0, cloud={"controller": True}), "--yes")

    def is_installed():
        assert process.poll() is None
        steps = (tenant.cluster.latest_operation() or {}).get("steps", [])
        return any("/cloud-controller" in step["key"] and step["state"] == "done" for step in steps)

    until("the controller is installed", is_installed, 400, pause=2)
    [(name, node)] = nodes(tenant).items()
    taint = "node.cloudprovider.kubernetes.io/uninitialized"
    assert taint in [each["key"] for each in node["spec"]["taints"]]
    [daemon] = tenant.cluster.get("daemonsets", "-A", "--field-selector=metadata.name=cloud-controller-manager")
    assert not any(secret in json.dumps(daemon) for secret in tenant.fake.secrets())
    tenant.cluster.kubectl("taint", "node", name, f"{taint}-")
    assert process.wait(300) == 0
    assert "node.kubernetes.io/exclude-from-external-load-balancers" not in nodes(tenant)[name]["metadata"]["labels"]
    assert "fixed" in tenant.slipway.run("plan", tenant.profile(1, 0), status=None).stderr
    add_account(tenant.slipway, tenant.fake, "other")
    moved = tenant.profile(1, 0, pools={"account": "other"}, cloud={"controller": True})
    assert "would delete the nodes" in tenant.slipway.run("plan", moved, status=None).stderr
    tenant.delete()


@pytest.mark.slow
def test_the_command_for_a_real_account(cloud):
    tenant = cloud("gce")
    fake = tenant.fake
    account = ["--provider", fake.provider, "--from", fake.credentials(), "--endpoint", fake.endpoint]
    run(
        "env", f"SLIPWAY_BIN={BINARIES}", ROOT / "x", "contract", *account, "--region", fake.region, "--size", fake.size
    )
    assert len(fake.machines.first_boots) == 3
    assert fake.resources() == tenant.at_first
