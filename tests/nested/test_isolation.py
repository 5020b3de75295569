"""Two tenants on one host. The lab's network enforces no policies, so those are only read."""

import json

import pytest

from nested.workloads import SHOP, TOKEN, assert_serves, eventually, in_shop, open_shop, pod, summaries, thing, warnings
from nested.world import Api, World
from support.cluster import problems
from support.lab import check

pytestmark = pytest.mark.slow
ADDRESSES = ("10.77.40.31",)
ENFORCE = "pod-security.kubernetes.io/enforce"
CAPPED = {"quota": {"pods": 3, "memory": 2}}
PRIVILEGED = {"securityContext": {"privileged": True}}
HOST_PATH = [{"name": "node", "hostPath": {"path": "/var/tmp"}}]


@pytest.fixture(scope="module")
def red(lab: World) -> Api:
    return lab.create("red")


@pytest.fixture(scope="module")
def blue(lab: World) -> Api:
    return lab.create("blue", nested=CAPPED)


def await_refusal(api: Api, name: str, words: str) -> None:
    """The pod stays Pending, and a condition says why."""
    status = eventually(
        f"the pod {name} says `{words}`",
        lambda: api.get("pod", name, "-n", SHOP)["status"],
        lambda status: any(words in each.get("message", "") for each in status.get("conditions", [])),
    )
    assert status["phase"] == "Pending"


def copies(lab: World, tenant: str, kind: str = "pods") -> list[str]:
    found = lab.host.items(
        kind, "-n", lab.tenancy(tenant)["podsNamespace"], "-l", f"tenant.slipway.dev/namespace={SHOP}"
    )
    return sorted(each["metadata"]["annotations"]["tenant.slipway.dev/name"] for each in found)


def test_the_labs_own_proof_passes_in_a_tenant(red):
    assert "work" in check(red.kubeconfig, 1)


def test_the_same_names_in_two_tenants_do_not_meet(red, blue):
    open_shop(red, "red")
    open_shop(blue, "blue")
    assert_serves(red, "red")
    assert_serves(blue, "blue")
    assert blue.user_of(in_shop(red, "cat", TOKEN)) is None
    assert [len(each.items("pods", "-n", SHOP)) for each in (red, blue)] == [1, 1]


def test_privileged_pods_and_host_paths_are_refused(lab, red):
    for unfit in (pod("root", container=PRIVILEGED), pod("path", volumes=HOST_PATH)):
        with pytest.raises(RuntimeError, match="violates PodSecurity"):
            red.apply(unfit)
    # The tenant's administrator can switch its own check off, but not the host's.
    red.kubectl("label", "namespace", SHOP, f"{ENFORCE}=privileged")
    eventually("the tenant admits the pod", lambda: red.apply(pod("root", container=PRIVILEGED)) is None)
    await_refusal(red, "root", "privileged")
    assert "root" not in copies(lab, "red")
    red.kubectl("delete", "pod", "root", "-n", SHOP)


def test_an_allowance_lets_a_host_path_through(lab, red):
    lab.create("red", nested={"allow": ["privileged"]})
    red.apply(pod("path", container={"volumeMounts": [{"name": "node", "mountPath": "/node"}]}, volumes=HOST_PATH))
    eventually("the pod writes", lambda: red.kubectl("exec", "-n", SHOP, "path", "--", "touch", "/node/red") == "")
    assert "red" in lab.machines[0].run("ls /var/tmp").split()
    root = lab.host.get("namespace", lab.tenancy("red")["rootNamespace"])
    assert root["metadata"]["labels"][ENFORCE] == "baseline"


def test_the_quota_holds(lab, blue):
    blue.apply(pod("third"))
    eventually("the third pod is copied", lambda: copies(lab, "blue"), lambda names: "third" in names)
    blue.apply(pod("fourth"))
    await_refusal(blue, "fourth", "exceeded quota")
    [quota] = lab.host.items("resourcequotas", "-n", lab.tenancy("blue")["podsNamespace"])
    closed = {"services.nodeports": "0", "services.loadbalancers": "0"}
    assert quota["spec"]["hard"] == {"pods": "3", "limits.memory": "2Gi", **closed}
    assert summaries(lab.plan("blue", nested=CAPPED)) == []
    blue.kubectl("delete", "pod", "third", "fourth", "-n", SHOP)


def test_a_syncer_has_no_rights_beyond_its_tenants_pods(lab, red, blue):
    ours, theirs = lab.tenancy("red"), lab.tenancy("blue")

    def may(*what: str) -> bool:
        try:
            lab.host.kubectl("auth", "can-i", *what, f"--as=system:serviceaccount:{ours['rootNamespace']}:syncer")
        except RuntimeError as error:
            if not str(error).rstrip().endswith("no"):
                raise
            return False
        return True

    assert may("create", "pods", "-n", ours["podsNamespace"])
    for namespace in (ours["rootNamespace"], theirs["podsNamespace"], theirs["rootNamespace"], "kube-system"):
        assert not may("get", "secrets", "-n", namespace), namespace
        assert not may("create", "pods", "-n", namespace), namespace
    assert not may("delete", "resourcequotas", "-n", ours["podsNamespace"])
    assert not may("patch", "nodes", "-A")


def test_the_policies_close_other_pods_and_the_link_local_range(lab, red):
    tenancy = lab.tenancy("red")
    assert tenancy["policiesEnforced"] is False
    [policy] = lab.host.items("networkpolicies", "-n", tenancy["podsNamespace"])
    outside = next(peer["ipBlock"] for peer in policy["spec"]["egress"][0]["to"] if "ipBlock" in peer)
    assert set(outside["except"]) == {"10.244.0.0/16", "169.254.0.0/16"}
    callers = [peer["namespaceSelector"]["matchLabels"] for peer in policy["spec"]["ingress"][0]["from"]]
    assert {name for each in callers for name in each.values()} == {tenancy["rootNamespace"], tenancy["podsNamespace"]}
    in_root = lab.host.items("networkpolicies", "-n", tenancy["rootNamespace"])
    assert {each["metadata"]["name"] for each in in_root} == {"apiserver", "etcd", "syncer"}


def test_an_exposed_tenant_admits_every_address(lab, red):
    lab.create("red", nested={"allow": ["privileged", "node-ports"]})
    [policy] = lab.host.items("networkpolicies", "-n", lab.tenancy("red")["podsNamespace"])
    assert {"ipBlock": {"cidr": "0.0.0.0/0"}} in policy["spec"]["ingress"][0]["from"]


def test_a_host_whose_pod_range_is_unknown_is_warned_of(lab):
    known = {each["name"] for each in lab.cli.json("list")}
    lab.cli.run("import", lab.host.kubeconfig)
    [theirs] = {each["name"] for each in lab.cli.json("list")} - known
    assert "pod range is not declared" in warnings(lab.plan("green", host=theirs))
    assert "pod range is not declared" not in warnings(lab.plan("green"))
    lab.cli.run("forget", theirs, "--yes")


def test_a_namespace_without_the_mark_is_left_alone(lab, red):
    namespace = lab.tenancy("red")["podsNamespace"]
    mark = lab.host.get("namespace", namespace)["metadata"]["labels"]["slipway.dev/cluster"]
    lab.host.kubectl("label", "namespace", namespace, "slipway.dev/cluster-")
    try:
        [problem] = problems(lab.cli, "plan", lab.write("red"), status=1)
        assert "lacks this cluster's mark" in problem["cause"]
    finally:
        lab.host.kubectl("label", "namespace", namespace, f"slipway.dev/cluster={mark}")


def test_deleting_one_leaves_the_other_and_their_image(lab, red, blue):
    disks = {"metadata": {"name": "disks"}, "provisioner": "example.com/disks"}
    lab.host.apply({"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", **disks})
    kind = {"accessModes": ["ReadWriteOnce"], "storageClassName": "disks"}
    claim = {**kind, "resources": {"requests": {"storage": "1Gi"}}}
    red.apply(thing("PersistentVolumeClaim", "orders", spec=claim))
    eventually("the claim is copied", lambda: copies(lab, "red", "persistentvolumeclaims"))
    source = {"hostPath": {"path": "/var/tmp/orders"}, "persistentVolumeReclaimPolicy": "Delete"}
    spec = {**kind, "capacity": {"storage": "1Gi"}, **source}
    lab.host.apply({"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": "orders"}, "spec": spec})
    eventually("the host binds the claim", lambda: lab.host.get("pv", "orders")["status"]["phase"] == "Bound")
    assert "with its data" in lab.cli.run("delete", "red", "--delete-volumes", status=None).text
    plan = lab.cli.json("delete", "red", "--yes")
    assert [each["subject"] for each in plan["left"]] == ["orders"]
    assert lab.host.get("pv", "orders")["spec"]["persistentVolumeReclaimPolicy"] == "Retain"
    assert f"{SHOP}/orders" in [change["subject"] for change in plan["changes"] if change["action"] == "remove"]
    assert "slipway.invalid/syncer" in lab.machines[0].run("ctr -n k8s.io images ls -q")
    assert_serves(blue, "blue")


def test_with_no_way_in_and_no_syncer_in_the_host_slipway_stands_in_for_both(lab, blue):
    settings = {**CAPPED, "access": "port-forward", "syncer": "app"}
    assert "only while Slipway is open" in warnings(lab.plan("blue", nested=settings))
    tunnelled, root = lab.create("blue", nested=settings), lab.tenancy("blue")["rootNamespace"]
    assert lab.host.get("statefulset", "syncer", "-n", root) is None
    assert lab.host.get("service", "api", "-n", root)["spec"]["type"] == "ClusterIP"
    assert "slipway.invalid/syncer" not in lab.machines[0].run("ctr -n k8s.io images ls -q")
    assert "slipway tunnel blue" in tunnelled.kubeconfig.read_text()
    assert "port-forward" in problems(lab.cli, "share", "blue", "--user", "ada", status=2)[0]["cause"]

    lab.cli.start("tunnel", "blue")
    eventually("the tunnel leads to the tenant", lambda: tunnelled.get("namespace", SHOP))
    tunnelled.apply(pod("late"))
    syncing = lab.cli.start("sync", "blue")
    eventually(
        "`slipway sync` runs the pod",
        lambda: tunnelled.get("pod", "late", "-n", SHOP)["status"],
        lambda status: status["phase"] == "Running",
    )

    # It follows the record, and so ends once the host has a syncer again.
    lab.create("blue", nested={**settings, "syncer": "host"})
    assert syncing.wait(300) != 0


def test_an_add_on_comes_up_with_the_syncer_in_slipway(lab):
    labels = {"app": "extra"}
    template = {"metadata": {"labels": labels}, "spec": pod("extra")["spec"]}
    deployment = thing(
        "Deployment", "extra", "default", spec={"selector": {"matchLabels": labels}, "template": template}
    )
    (manifest := lab.cli.folder / "extra.yaml").write_text(json.dumps(deployment))
    lab.create("green", nested={"syncer": "app"}, addons=[{"name": "extra", "manifest": str(manifest)}])
    assert lab.tenant("green").get("deployment", "extra", "-n", "default")["status"]["availableReplicas"] == 1
