"""A worker with a guarded workload leaves a cluster. Each test goes on from the one before."""

from collections.abc import Iterator

import pytest

from support.cli import APPROVE
from support.cluster import Cluster, problems, site
from support.lab import kubectl

pytestmark = pytest.mark.slow


def run(cluster: Cluster, line: str) -> str:
    return kubectl(cluster.slipway.kubeconfig(cluster.name), *line.split())


@pytest.fixture(scope="module")
def cluster(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Cluster]:
    with site(tmp_path_factory, "scale", "10.77.10.21", "10.77.10.22", "10.77.10.23") as cluster:
        cluster.slipway.apply(cluster.profile(worker_pool={"taints": ["gpu=yes:NoSchedule"]}))
        yield cluster


def test_taints_follow_the_pool_and_others_stay(cluster: Cluster) -> None:
    def taints() -> list[list[str]]:
        return [node["taints"] for node in cluster.slipway.json("status", "scale")["nodes"][1:]]

    assert taints() == [["gpu=yes:NoSchedule"]] * 2
    run(cluster, f"taint node {cluster.machines[1].name} theirs:PreferNoSchedule")
    cluster.slipway.apply(cluster.profile())
    assert taints() == [["theirs:PreferNoSchedule"], []]


def test_a_blocked_drain_names_the_pod_and_its_budget_then_resumes(cluster: Cluster) -> None:
    _, staying, leaving = cluster.machines
    run(cluster, f"cordon {staying.name}")
    run(cluster, "create deployment guarded --image=registry.k8s.io/pause:3")
    run(cluster, "create poddisruptionbudget keep-one --selector=app=guarded --min-available=1")
    run(cluster, "rollout status deployment/guarded")
    run(cluster, f"uncordon {staying.name}")
    (pod,) = cluster.get("pods")
    assert pod["spec"]["nodeName"] == leaving.name

    cluster.machines = cluster.machines[:2]
    (problem,) = problems(cluster.slipway, "apply", cluster.profile(drain={"timeout": 15}), *APPROVE, status=1)
    assert problem["subject"] == leaving.address
    assert f"default/{pod['metadata']['name']} (The disruption budget keep-one" in problem["cause"]
    assert [node["cordoned"] for node in cluster.slipway.json("status", "scale")["nodes"]] == [False] * 3

    run(cluster, "delete poddisruptionbudget keep-one")
    cluster.slipway.run("resume", "scale")
    run(cluster, "rollout status deployment/guarded")
    assert [pod["spec"]["nodeName"] for pod in cluster.get("pods")] == [staying.name]
    assert [node["metadata"]["name"] for node in cluster.get("nodes")] == [each.name for each in cluster.machines]
    assert leaving.run("pgrep kube || true; ls /etc/slipway 2>/dev/null || true") == ""


def test_a_pod_that_nothing_would_recreate_goes_only_by_force(cluster: Cluster) -> None:
    run(cluster, "run lone --image=registry.k8s.io/pause:3")
    run(cluster, "wait --for=condition=Ready pod/lone")
    cluster.machines = cluster.machines[:1]
    (problem,) = problems(cluster.slipway, "apply", cluster.profile(drain={"timeout": 0}), *APPROVE, status=1)
    assert "default/lone (nothing would recreate it)" in problem["cause"]
    applied = cluster.slipway.json("apply", cluster.profile(drain={"force": True}), *APPROVE)
    assert any("No worker will be left" in warning["cause"] for warning in applied["warnings"])
    assert len(cluster.get("nodes")) == 1
