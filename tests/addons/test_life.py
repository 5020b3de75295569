"""A chart whose pod runs, with the real Helm on a real cluster. The tests follow each other."""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest

from addons.samples import chart, states
from support.cli import APPROVE
from support.cluster import Cluster, problems, site
from support.lab import run
from support.waiting import until

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def cluster(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Cluster]:
    with site(tmp_path_factory, "shop", "10.77.64.11") as cluster:
        chart(cluster.slipway.folder / "greeter", pods=True)
        yield cluster


def wanting(cluster: Cluster, **values: str) -> Path:
    return cluster.profile(addons=[{"name": "web", "chart": "greeter", "values": values}])


def greeting(cluster: Cluster) -> str:
    def alone():
        return len(pods := cluster.get("pods", "-n", "web", "-l", "app=web")) == 1 and pods[0]["metadata"]["name"]

    return cluster.kubectl("exec", "-n", "web", until("one pod is left", alone), "--", "cat", "/tmp/greeting").strip()


def history(cluster: Cluster) -> list[str]:
    helm = ("helm", "--kubeconfig", cluster.slipway.kubeconfig(cluster.name), "--namespace", "web")
    return [revision["status"] for revision in json.loads(run(*helm, "history", "web", "-o", "json"))]


def kill_during_hook(cluster: Cluster, profile: Path, *, helm_too: bool) -> None:
    process = cluster.slipway.start("apply", profile, *APPROVE)
    running = ("pods", "-n", "web", "-l", "job-name=web-hook", "--field-selector=status.phase=Running")
    until("the hook runs", lambda: cluster.get(*running), pause=1)
    helm = subprocess.check_output(["pgrep", "-P", str(process.pid), "-x", "helm"], text=True).split()
    run("kill", "-KILL", process.pid, *(helm if helm_too else []))
    process.wait()


def test_it_is_installed_with_the_cluster_and_a_second_apply_changes_nothing(cluster):
    cluster.slipway.apply(wanting(cluster))
    assert greeting(cluster) == "hello"
    [status] = cluster.slipway.json("addon", "list", cluster.name)
    assert (status["state"], status["actualVersion"]) == ("ready", "1.0.0")
    assert cluster.slipway.json("apply", wanting(cluster))["changes"] == []
    assert history(cluster) == ["deployed"]


def test_it_is_changed(cluster):
    cluster.slipway.apply(wanting(cluster, greeting="welcome"))
    assert greeting(cluster) == "welcome"


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ({"image": "registry.k8s.io/no-such-image:1"}, "no-such-image"),
        ({"script": "echo the licence is missing; exit 3"}, "the licence is missing"),
        ({"hook": "echo the schema is too new; exit 1"}, "the schema is too new"),
    ],
)
def test_a_bad_upgrade_is_rolled_back_with_the_pods_own_reason(cluster, values, reason):
    [failure] = problems(cluster.slipway, "apply", wanting(cluster, greeting="bad", **values), "--yes", status=1)
    assert reason in failure["cause"]
    assert "It was rolled back" in failure["cause"]
    assert failure["code"] != "timeout"
    assert greeting(cluster) == "welcome"
    assert states(cluster.slipway, cluster.name) == {"web": "outdated"}


def test_a_release_that_a_crash_left_pending_is_recovered(cluster):
    kill_during_hook(cluster, wanting(cluster, greeting="again", hook="sleep 8"), helm_too=True)
    assert history(cluster)[-1] == "pending-upgrade"
    assert states(cluster.slipway, cluster.name) == {"web": "unfinished"}
    cluster.slipway.run("resume", cluster.name)
    assert (greeting(cluster), history(cluster)[-1]) == ("again", "deployed")


def test_a_helm_that_outlives_slipway_is_waited_for(cluster):
    kill_during_hook(cluster, wanting(cluster, greeting="patient", hook="sleep 20"), helm_too=False)
    cluster.slipway.run("resume", cluster.name)
    log = cluster.slipway.run("logs", cluster.name).stdout
    assert "the Helm of an interrupted operation" in log
    assert "was left pending" not in log
    assert greeting(cluster) == "patient"


def test_it_is_removed_and_a_first_installation_survives_a_crash(cluster):
    cluster.slipway.apply(cluster.profile())
    assert cluster.get("deployments,secrets", "-n", "web") == []
    assert states(cluster.slipway, cluster.name) == {}
    kill_during_hook(cluster, wanting(cluster, hook="sleep 8"), helm_too=True)
    assert history(cluster) == ["pending-install"]
    cluster.slipway.run("resume", cluster.name)
    assert (greeting(cluster), history(cluster)) == ("hello", ["deployed"])
    assert cluster.leaks() == []
