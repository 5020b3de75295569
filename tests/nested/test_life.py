"""One tenant from its first plan to its deletion, on a host with a worker. Each test goes on from the one before."""

import json
import subprocess

import pytest

from nested.workloads import (
    SHOP,
    TOKEN,
    assert_serves,
    eventually,
    in_shop,
    inventory,
    open_shop,
    pod,
    summaries,
    thing,
    warnings,
)
from nested.world import HOST, NAME, Api, World
from support.cli import APPROVE
from support.cluster import Cluster, problems
from support.lab import run
from support.leaks import leaks_below

pytestmark = pytest.mark.slow
ADDRESSES = ("10.77.40.21", "10.77.40.22")
DAY = 86_400_000


@pytest.fixture(scope="module")
def at_first(lab: World) -> set[str]:
    return inventory(lab)


def test_the_plan_says_what_a_bare_host_lacks_and_changes_nothing(lab, at_first):
    plan = lab.plan()
    assert "tenants can reach each other" in warnings(plan)
    assert f"/var/lib/slipway-tenants on {lab.machines[1].name}" in warnings(plan)
    assert "claims stay Pending" in warnings(plan)
    # The window approves one plan and runs the next, in which a new cluster has another id.
    assert lab.plan()["changes"] == plan["changes"]
    assert inventory(lab) == at_first


@pytest.mark.parametrize(
    ("settings", "subject", "words"),
    [
        ({"host": "nowhere"}, "host", "knows no cluster"),
        ({"kubernetes": "1.34.99"}, "kubernetes", "has not been released"),
        ({"nested": {"storageClass": "fast"}}, "nested.storageClass", "no storage class"),
        ({"network": {"services": "10.43.0.0/24"}}, "network.services", "not inside"),
        ({"network": {"services": "10.96.0.0/24"}}, "network.services", "A Service or another tenant"),
    ],
)
def test_what_the_host_cannot_give_is_refused(lab, settings, subject, words):
    [problem] = problems(lab.cli, "plan", lab.write(**settings), status=2)
    assert problem["subject"] == subject
    assert words in problem["cause"]
    assert problem["remedy"]


def test_a_name_and_a_host_make_a_cluster(lab, at_first):
    tenant = lab.create()
    status = lab.cli.json("status", NAME)
    assert (status["state"], status["host"], status["health"]) == ("ready", HOST, "healthy")
    assert {node["name"] for node in status["nodes"]} == {machine.name for machine in lab.machines}
    assert (status["tenancy"]["access"], status["tenancy"]["syncer"]) == ("node-port", "host")
    assert "tenants can reach each other" in lab.cli.run("status", NAME).stdout
    assert tenant.get("namespace", "kube-system")["metadata"] != lab.host.get("namespace", "kube-system")["metadata"]
    assert "pinned=pinned" in lab.machines[1].run("ctr -n k8s.io images ls | grep '^slipway'")
    assert summaries(lab.plan()) == []


def test_pods_run_with_slipway_closed(lab):
    tenant = lab.tenant()
    open_shop(tenant, "hello")
    assert_serves(tenant, "hello")
    assert tenant.kubectl("logs", "-n", SHOP, "deployment/web").strip() == "hello shopper"
    assert lab.host.get("namespace", SHOP) is None
    eventually(
        "the kubelet's events reach the tenant",
        lambda: {event["reason"] for event in tenant.items("events", "-n", SHOP)},
        lambda reasons: "Started" in reasons,
    )


def test_a_port_is_forwarded_through_the_tenants_api(lab):
    argv = ["kubectl", "--kubeconfig", lab.tenant().kubeconfig, "port-forward", "-n", SHOP, "deployment/web", ":8080"]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, text=True) as forwarding:
        try:
            line = forwarding.stdout.readline()
            assert line.startswith("Forwarding from 127.0.0.1:"), line
            assert run("curl", "-fsS", "--noproxy", "*", "-m", 60, f"http://{line.split()[2]}") == "hello shopper\n"
        finally:
            forwarding.kill()


def test_a_pods_token_and_kubernetes_service_lead_to_the_tenant(lab):
    tenant = lab.tenant()
    token = in_shop(tenant, "cat", TOKEN)
    assert tenant.user_of(token) == f"system:serviceaccount:{SHOP}:default"
    assert lab.host.user_of(token) is None
    address = in_shop(tenant, "sh", "-c", "echo $KUBERNETES_SERVICE_HOST")
    assert address == tenant.get("service", "kubernetes")["spec"]["clusterIP"]
    assert address == lab.host.get("service", "api", "-n", lab.tenancy()["rootNamespace"])["spec"]["clusterIP"]


def test_a_kubeconfig_is_handed_to_someone_else(lab):
    theirs = Api(lab.cli.folder / "ada.kubeconfig")
    lab.cli.run("share", NAME, "--user", "ada", "--days", 2, "--to", theirs.kubeconfig)
    user = json.loads(theirs.kubectl("auth", "whoami", "-o", "json"))["status"]["userInfo"]
    assert user["username"] == "ada"
    assert "system:masters" not in user["groups"]
    assert theirs.get("deployment", "web", "-n", SHOP)
    for flags in (["--user", "system:kube-controller-manager"], ["--user", ""], ["--user", "ada", "--days", 0]):
        [problem] = problems(lab.cli, "share", NAME, *flags, status=2)
        assert problem["code"] == "bad-input"


def test_renewing_replaces_all_but_the_authorities(lab):
    def expiries() -> tuple[dict[str, int], dict[str, int]]:
        listed = lab.cli.json("certificates", NAME)["certificates"]
        return tuple({e["name"]: e["expiresAt"] for e in listed if e["authority"] == kind} for kind in (True, False))

    authorities, leaves = expiries()
    assert set(authorities) == {"ca", "etcd-ca", "front-proxy-ca"}
    assert round((leaves["admin"] - lab.cli.json("status", NAME)["createdAt"]) / DAY) == 365
    # The tenant's administrators cannot keep its owner out.
    held = {"holderIdentity": "ada", "leaseDurationSeconds": 60, "renewTime": "2999-01-01T00:00:00.000000Z"}
    lab.tenant().apply(thing("Lease", "slipway", "kube-system", spec=held) | {"apiVersion": "coordination.k8s.io/v1"})
    lab.cli.run("renew", NAME, "--yes")
    same, renewed = expiries()
    assert same == authorities
    assert [name for name, before in leaves.items() if renewed[name] <= before] == []
    assert_serves(Api(lab.cli.folder / "ada.kubeconfig"), "hello")


def test_what_is_the_hosts_or_fixed_is_refused(lab):
    [cordon] = problems(lab.cli, "cordon", NAME, lab.machines[1].name, status=2)
    assert cordon["remedy"] == "Do that on the host."
    changed = lab.write(nested={"replicas": 3, "disk": 9})
    assert {each["subject"] for each in problems(lab.cli, "plan", changed, status=2)} == {
        "nested.replicas",
        "nested.disk",
    }
    [deletion] = problems(lab.cli, "delete", HOST, "--yes", status=1)
    assert NAME in deletion["cause"]


def test_a_pause_stops_every_pod_and_waking_brings_them_back(lab):
    tenancy = lab.tenancy()
    tenant = lab.tenant()
    tenant.apply(pod("done", container={"command": ["echo", "finished"]}, restartPolicy="Never"))
    eventually("the pod ends", lambda: tenant.get("pod", "done", "-n", SHOP)["status"]["phase"] == "Succeeded")
    lab.cli.run("pause", NAME, "--yes")
    assert lab.host.items("pods", "-n", tenancy["rootNamespace"]) == []
    assert [each["status"]["phase"] for each in lab.host.items("pods", "-n", tenancy["podsNamespace"])] == ["Succeeded"]
    status = lab.cli.json("status", NAME)
    assert (status["state"], status["summary"]) == ("paused", "The cluster is paused.")
    assert "slipway wake" in problems(lab.cli, "renew", NAME, "--yes", status=2)[0]["remedy"]
    assert "wakes it" in warnings(lab.plan())

    lab.cli.run("wake", NAME, "--yes")
    assert lab.cli.json("status", NAME)["state"] == "ready"
    assert_serves(lab.tenant(), "hello")
    assert lab.tenant().kubectl("logs", "-n", SHOP, "done").strip() == "finished"
    assert summaries(lab.plan()) == []


def test_the_node_with_etcds_folder_is_not_removed_and_may_be_rebuilt(lab):
    worker = lab.machines[1].name
    keeps = f"The tenant {NAME} keeps etcd's data in a folder on {worker}"
    [problem] = problems(lab.cli, "plan", Cluster(lab.cli, HOST, lab.machines[:1]).profile(), status=1)
    assert keeps in problem["cause"]

    lab.cli.run("pause", NAME, "--yes")
    lab.host.kubectl("delete", "pods", "--all", "-n", lab.tenancy()["podsNamespace"])
    assert keeps in warnings(lab.cli.json("rotate", HOST, "--only", worker, *APPROVE))
    load = f"Load the syncer's image onto {worker}"
    assert load in summaries(lab.plan())
    # Waking keeps the syncer as it is, and asks no node. Without --yes it only shows its plan.
    unapproved = lab.cli.run("wake", NAME, status=None).text
    assert "Wake the syncer" in unapproved
    assert load not in unapproved
    assert_serves(lab.create(), "hello")


def test_after_deleting_the_host_is_as_it_was(lab, at_first):
    assert inventory(lab) > at_first
    lab.cli.run("logs", NAME)
    assert lab.cli.json("delete", NAME, "--yes")["left"] == []
    assert inventory(lab) == at_first
    assert [each["name"] for each in lab.cli.json("list")] == [HOST]
    for folder in (lab.cli.data, lab.cli.output, lab.cli.temporary):
        assert leaks_below(folder) == []
