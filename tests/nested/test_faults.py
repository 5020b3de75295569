"""Interrupted work, a killed syncer, upgrades, and three replicas. Each test goes on from the one before."""

import json
from typing import Any

import pytest

from nested.workloads import SHOP, assert_serves, eventually, inventory, open_shop, pod, summaries, thing
from nested.world import HOST, NAME, World
from support.cli import APPROVE
from support.cluster import Cluster, problems
from support.interrupting import steps_in, while_running
from support.lab import lab as operate

pytestmark = pytest.mark.slow
ADDRESSES = ("10.77.40.41",)
OLD, NEW = "1.33.4", "1.34.3"
SIGNAL_SYNCER = """
    for id in $(ctr -n k8s.io containers ls -q 'labels."io.kubernetes.container.name"==syncer'); do
        ctr -n k8s.io tasks kill --signal KILL "$id" && echo killed || true
    done
"""


@pytest.fixture(scope="module")
def at_first(lab: World) -> set[str]:
    return inventory(lab)


def kill_in_step(lab: World, kind: str, *command: object) -> None:
    process, cluster = lab.cli.start(*command, *APPROVE), Cluster(lab.cli, NAME, [])
    while_running(process, f"the step {kind} ran", lambda: f"{NAME}/{kind}" in steps_in("running", cluster))
    process.kill()
    process.wait()
    assert {each["name"]: each["state"] for each in lab.cli.json("list")}[NAME] == "interrupted"


def authorities(lab: World) -> Any:
    return lab.host.get("secret", "authorities", "-n", lab.tenancy()["rootNamespace"])["metadata"]["uid"]


def test_an_interrupted_creation_is_resumed(lab, at_first):
    kill_in_step(lab, "apiserver", "apply", lab.write(kubernetes=OLD))
    made = authorities(lab)
    lab.cli.run("resume", NAME, *APPROVE)
    assert authorities(lab) == made
    assert summaries(lab.plan(kubernetes=OLD)) == []
    open_shop(lab.tenant(), "hello")
    assert_serves(lab.tenant(), "hello")


def test_a_killed_syncer_leaves_no_orphan_and_no_duplicate(lab):
    tenant, namespace = lab.tenant(), lab.tenancy()["podsNamespace"]
    kinds = "pods,configmaps,services"

    def batch(turn: int) -> list[Any]:
        maps = [thing("ConfigMap", f"map-{turn}-{number}", data={"turn": str(turn)}) for number in range(20)]
        service = thing("Service", f"service-{turn}", spec={"selector": {"a": "b"}, "ports": [{"port": 80}]})
        objects = [*maps, service, pod(f"pod-{turn}"), pod("again")]
        for each in objects:
            each["metadata"]["labels"] = {"turn": str(turn)}
        return objects

    tenant.apply(*batch(0))
    for turn in (1, 2):
        # Half of the changes are under way when it dies, and the others are made while it is gone.
        tenant.kubectl("delete", kinds, "-n", SHOP, "-l", f"turn={turn - 1}", "--force", "--wait=false")
        eventually("the syncer runs, to be killed", lambda: "killed" in lab.machines[0].run(SIGNAL_SYNCER))
        eventually("the name `again` is free", lambda: tenant.get("pod", "again", "-n", SHOP) is None)
        tenant.apply(*batch(turn))

    def differences() -> tuple[list[Any], list[Any]]:
        def key(kind: str, metadata: Any) -> tuple[str, str, str]:
            notes = metadata.get("annotations", {})
            return kind, notes.get("tenant.slipway.dev/name", "?"), notes.get("tenant.slipway.dev/uid", "?")

        originals = tenant.items(kinds, "-n", SHOP)
        wanted = sorted((each["kind"], each["metadata"]["name"], each["metadata"]["uid"]) for each in originals)
        copies = lab.host.items(kinds, "-n", namespace, "-l", f"tenant.slipway.dev/namespace={SHOP}")
        return wanted, sorted(key(each["kind"], each["metadata"]) for each in copies)

    wanted, _ = eventually("the host has one copy of each object", differences, lambda both: both[0] == both[1])
    assert {name for kind, name, _ in wanted if kind == "Service"} == {"web", "service-2"}
    tenant.kubectl("delete", kinds, "-n", SHOP, "-l", "turn")


def test_a_failed_upgrade_is_retried_and_keeps_tokens_and_data(lab):
    tenant, made = lab.tenant(), authorities(lab)
    token = tenant.kubectl("create", "token", "default", "-n", SHOP, "--duration=2h").strip()
    uid = tenant.get("deployment", "web", "-n", SHOP)["metadata"]["uid"]

    missing = {"templates": {"apiServer": {"image": "registry.k8s.io/no-such-server:{version}"}}}
    failed = lab.cli.run("apply", lab.write(kubernetes=NEW, nested=missing), *APPROVE, status=1)
    assert f"no-such-server:v{NEW}" in failed.text
    # The new release never served, so the old one is still open.
    assert f"Take the API server from {NEW} to {OLD}" in summaries(lab.plan(kubernetes=OLD))

    tenant = lab.create(kubernetes=NEW)
    assert json.loads(tenant.kubectl("get", "--raw", "/version"))["minor"] == "34"
    pods = lab.host.items("pods", "-n", lab.tenancy()["rootNamespace"])
    images = {each["metadata"]["name"]: each["spec"]["containers"][0]["image"] for each in pods}
    assert images["controller-manager-0"].endswith(f":v{NEW}")
    assert tenant.user_of(token) == f"system:serviceaccount:{SHOP}:default"
    assert tenant.get("deployment", "web", "-n", SHOP)["metadata"]["uid"] == uid
    assert authorities(lab) == made
    assert_serves(tenant, "hello")
    assert "downgraded" in problems(lab.cli, "plan", lab.write(kubernetes=OLD), status=2)[0]["cause"]


def test_what_was_removed_from_the_host_is_put_back(lab):
    tenancy = lab.tenancy()
    lab.host.kubectl("delete", "resourcequota", "tenant", "-n", tenancy["podsNamespace"])
    lab.host.kubectl("delete", "statefulset", "etcd", "-n", tenancy["rootNamespace"], "--cascade=foreground")
    assert {"Apply the quota", f"Run etcd in {HOST}"} <= set(summaries(lab.plan(kubernetes=NEW)))
    tenant = lab.create(kubernetes=NEW)
    assert eventually("etcd has its data again", lambda: tenant.get("deployment", "web", "-n", SHOP))


def test_an_interrupted_deletion_is_resumed(lab, at_first):
    kill_in_step(lab, "namespaces", "delete", NAME)
    lab.cli.run("resume", NAME, *APPROVE)
    assert inventory(lab) == at_first


def test_three_replicas_with_settings_of_their_own_outlive_a_member(lab):
    patch = {"metadata": {"labels": {"team": "data"}}}
    templates = {"apiServer": {"flags": {"event-ttl": "2h"}, "patch": patch}}
    settings = {
        "nested": {"replicas": 3, "certificateDays": 90, "disk": 1024, "templates": templates},
        "network": {"services": "10.100.8.0/24", "domain": "trio.test"},
    }
    tenant, root = lab.create("trio", **settings), lab.tenancy("trio")["rootNamespace"]
    assert summaries(lab.plan("trio", **settings)) == []
    servers = lab.host.items("pods", "-n", root, "-l", "team=data")
    assert ["--event-ttl=2h" in each["spec"]["containers"][0]["args"] for each in servers] == [True] * 3
    assert tenant.get("service", "kube-dns", "-n", "kube-system")["spec"]["clusterIP"] == "10.100.8.10"
    assert "kubernetes trio.test " in tenant.get("configmap", "coredns", "-n", "kube-system")["data"]["Corefile"]
    status = lab.cli.json("status", "trio")
    assert round((status["expiresAt"] - status["createdAt"]) / 86_400_000) == 90

    lab.host.kubectl("scale", "statefulset", "etcd", "-n", root, "--replicas=2")
    eventually("the third member has stopped", lambda: lab.host.get("pod", "etcd-2", "-n", root) is None)
    eventually("two members take a write", lambda: tenant.apply(thing("ConfigMap", "kept", "default")) is None)


def test_a_renewal_goes_on_without_a_member_that_has_lost_its_data(lab):
    def members() -> set[str]:
        return {lab.host.get("pod", name, "-n", root)["metadata"]["uid"] for name in ("etcd-0", "etcd-1")}

    root = lab.tenancy("trio")["rootNamespace"]
    mark, before = lab.host.get("namespace", root)["metadata"]["labels"]["slipway.dev/cluster"], members()
    # A file in place of its folder of data keeps it from ever starting.
    lab.machines[0].run(f"""
        data=$(find /var/lib/slipway-tenants/{mark}/etcd-2 -type d -name member)
        rm -r "$data" && touch "$data"
    """)
    lab.host.kubectl("scale", "statefulset", "etcd", "-n", root, "--replicas=3")
    lab.cli.run("renew", "trio", "--yes")
    assert "etcd-2 is not coming" in lab.cli.run("logs", "trio").stdout
    assert members().isdisjoint(before)
    assert lab.tenant("trio").get("configmap", "kept")


def test_without_its_host_a_tenant_is_only_listed(lab):
    root = lab.tenancy("trio")["rootNamespace"]
    operate("cut", *lab.machines)
    [problem] = problems(lab.cli, "delete", "trio", "--yes", status=1)
    assert "--skip-unreachable" in problem["remedy"]
    left = lab.cli.json("delete", "trio", "--yes", "--skip-unreachable")["left"]
    assert {each["subject"] for each in left} == {root, f"{root}-pods", lab.machines[0].name}
    assert [each["name"] for each in lab.cli.json("list")] == [HOST]
