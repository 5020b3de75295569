"""1.33.4 becomes 1.34.3 under a guarded workload, whose Service has to keep answering, in spite of a kill."""

import json
from collections.abc import Iterator
from pathlib import Path

import pytest

from support.cli import APPROVE
from support.cluster import Cluster, problems, site
from support.interrupting import kill_during
from support.lab import kubectl
from support.state import unchanged
from support.waiting import until

pytestmark = pytest.mark.slow

WORKLOAD = """
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      terminationGracePeriodSeconds: 6 # httpd ignores SIGTERM, and so serves until kube-proxy has dropped it.
      containers:
        - name: web
          image: registry.k8s.io/busybox:1
          command: [sh, -c, "echo ok >/dev/shm/index.html; exec httpd -f -p 8080 -h /dev/shm"]
          readinessProbe: {httpGet: {port: 8080}, periodSeconds: 1, timeoutSeconds: 5}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {clusterIP: 10.96.0.80, selector: {app: web}, ports: [{port: 80, targetPort: 8080}]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec: {minAvailable: 1, selector: {matchLabels: {app: web}}}
"""
ASK = "for n in $(seq 2400); do echo $(date +%T) $(curl -fsSm 5 10.96.0.80 2>&1); sleep 0.5; done >/root/answers"


def profile(cluster: Cluster, version: str, most_pods: int = 50) -> Path:
    return cluster.profile(kubernetes=version, worker_pool={"maxPods": most_pods})


def nodes(cluster: Cluster, field: str) -> list[object]:
    return [node[field] for node in cluster.slipway.json("status", cluster.name)["nodes"]]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Cluster]:
    with site(tmp_path_factory, "aging", "10.77.10.31", "10.77.10.32", "10.77.10.33") as cluster:
        cluster.slipway.apply(profile(cluster, "1.33.4"))
        yield cluster


def test_the_service_answers_throughout_an_upgrade_that_is_killed_and_resumed(cluster: Cluster) -> None:
    slipway, (control, worker, _) = cluster.slipway, cluster.machines
    kubeconfig = slipway.kubeconfig("aging")
    (slipway.folder / "workload.yaml").write_text(WORKLOAD)
    kubectl(kubeconfig, "apply", "-f", str(slipway.folder / "workload.yaml"))
    kubectl(kubeconfig, "rollout", "status", "deployment/web")
    control.run("curl -fs --retry 9 --retry-all-errors -m 2 10.96.0.80")
    control.run(f"cat >/root/ask <<'END'\n{ASK}\nEND\nsystemd-run --unit=ask bash /root/ask")

    upgrading = slipway.start("apply", profile(cluster, "1.34.3"), *APPROVE)
    kill_during(cluster, upgrading, control, "upgrade-1.34.3", "etc/slipway/marks/upgrading")
    (problem,) = problems(slipway, "plan", profile(cluster, "1.33.4"), status=2)[:1]
    assert "cannot be downgraded" in problem["cause"]
    kill_during(cluster, slipway.start("resume", "aging", *APPROVE), worker, "kubelet-1.34.3")
    slipway.run("resume", "aging", *APPROVE)

    answers = control.run("systemctl stop ask; cat /root/answers").splitlines()
    assert len(answers) > 50
    assert [answer for answer in answers if not answer.endswith(" ok")] == []
    assert nodes(cluster, "version") == ["1.34.3"] * 3
    assert nodes(cluster, "cordoned") == [False] * 3
    assert nodes(cluster, "maxPods") == [110, 50, 50]
    assert json.loads(kubectl(kubeconfig, "version", "-o", "json"))["serverVersion"]["minor"] == "34"
    assert control.run("stat -c %a /var/lib/slipway/snapshots/before-1.34.3.db") == "600\n"
    assert slipway.json("plan", profile(cluster, "1.34.3"))["changes"] == []
    cluster.check()


def test_a_downgrade_is_refused(cluster: Cluster) -> None:
    kubectl(cluster.slipway.kubeconfig("aging"), "delete", "deployment", "web")
    cluster.await_quiet()
    with unchanged(*cluster.machines):
        (problem,) = problems(cluster.slipway, "apply", profile(cluster, "1.33"), *APPROVE, status=2)
    assert "runs 1.34.3" in problem["cause"]


def test_a_pools_most_pods_changes_on_running_nodes(cluster: Cluster) -> None:
    cluster.slipway.apply(profile(cluster, "1.34.3", most_pods=200))
    until("the kubelets report it", lambda: nodes(cluster, "maxPods") == [110, 200, 200])
