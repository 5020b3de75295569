"""Two control planes that belong on eth1, with old settings and an odd login. Each test goes on from the one before."""

import ssl
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from support.cli import APPROVE
from support.cluster import Cluster, problems, site
from support.network import kept_apart, pod_route_devices, second_cable

pytestmark = pytest.mark.slow

OLD, NEW = "1.33.4", "1.34.3"
INTERNAL = ["10.78.53.11", "10.78.53.12"]
# With no `version` line, containerd would pass over all of it.
LEFT_BEHIND = '[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]\nSystemdCgroup = true\n'
AWKWARD = f"""
mkdir -p /etc/containerd
printf %s '{LEFT_BEHIND}' >/etc/containerd/config.toml
apt-get update -qq; apt-get install -qqy --no-install-recommends fish </dev/null
echo 'echo Welcome; set -x LC_ALL xx_XX.UTF-8' >/etc/fish/config.fish
usermod -s /usr/bin/fish ops
echo DisableForwarding yes >/etc/ssh/sshd_config.d/hardened.conf
sed -i /^AcceptEnv/d /etc/ssh/sshd_config
systemctl restart ssh
"""


def profile(cluster: Cluster, kubernetes: str, **settings: Any) -> Path:
    pairs = zip(cluster.machines, INTERNAL, strict=True)
    hosts = ({"address": machine.address, "internal": internal} for machine, internal in pairs)
    return cluster.slipway.profile(cluster.name, *hosts, control_planes=2, kubernetes=kubernetes, **settings)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Cluster]:
    with site(tmp_path_factory, "awkward", "10.77.53.11", "10.77.53.12") as cluster:
        second_cable(dict(zip(cluster.machines, INTERNAL, strict=True)))
        for machine in cluster.machines:
            machine.run(AWKWARD)
        with kept_apart(*cluster.machines):
            cluster.slipway.apply(profile(cluster, OLD))
            yield cluster


def assert_on_eth1(cluster: Cluster) -> None:
    assert [node["status"]["addresses"][0]["address"] for node in cluster.get("nodes")] == INTERNAL
    for machine, internal in zip(cluster.machines, INTERNAL, strict=True):
        manifests = machine.run("cat /etc/kubernetes/manifests/{kube-apiserver,etcd}.yaml")
        assert f"--advertise-address={internal}\n" in manifests
        assert f"--initial-advertise-peer-urls=https://{internal}:2380\n" in manifests
        assert f"--advertise-client-urls=https://{internal}:2379\n" in manifests
        assert pod_route_devices(machine) == ["eth1"]


def test_every_control_plane_advertises_the_chosen_address(cluster: Cluster) -> None:
    assert_on_eth1(cluster)
    cluster.check()


def test_the_runtimes_old_settings_are_kept_and_its_effective_ones_are_right(cluster: Cluster) -> None:
    for machine in cluster.machines:
        assert machine.run("cat /var/lib/slipway/replaced/etc/containerd/config.toml") == LEFT_BEHIND
        assert "SystemdCgroup = true" in machine.run("containerd config dump")


def test_the_authority_is_valid_on_a_clock_three_minutes_behind(cluster: Cluster) -> None:
    file = "/etc/kubernetes/pki/ca.crt"
    start, written = (
        cluster.machines[0].run(f"openssl x509 -noout -startdate -in {file}; stat -c %Y {file}").splitlines()
    )
    assert ssl.cert_time_to_seconds(start.removeprefix("notBefore=")) <= int(written) - 180


def test_only_renewing_changes_the_dates_that_are_served(cluster: Cluster) -> None:
    def ends() -> list[int]:
        ask = "openssl s_client -connect 127.0.0.1:6443 </dev/null 2>/dev/null | openssl x509 -noout -enddate"
        printed = (machine.run(f"{ask} || true").strip() for machine in cluster.machines)
        return [ssl.cert_time_to_seconds(line.removeprefix("notAfter=")) for line in printed]

    before = ends()
    assert cluster.slipway.json("plan", profile(cluster, OLD))["changes"] == []
    cluster.slipway.run("renew", cluster.name, "--yes")
    assert all(old < new for old, new in zip(before, ends(), strict=True))


def test_a_budget_that_blocks_an_upgrade_is_named_and_the_upgrade_resumes(cluster: Cluster) -> None:
    first, second = cluster.machines
    for line in (
        f"cordon {first.name}",
        "create deployment guarded --image=registry.k8s.io/pause:3",
        "create poddisruptionbudget keep-one --selector=app=guarded --min-available=1",
        "rollout status deployment/guarded",
        f"uncordon {first.name}",
    ):
        cluster.kubectl(*line.split())
    (pod,) = cluster.get("pods")

    def nodes() -> list[tuple[str, bool]]:
        listed = cluster.get("nodes")
        return [(node["status"]["nodeInfo"]["kubeletVersion"], "unschedulable" in node["spec"]) for node in listed]

    upgrade = profile(cluster, NEW, drain={"timeout": 60})
    (problem,) = problems(cluster.slipway, "apply", upgrade, *APPROVE, status=1, timeout=1200)
    assert problem["subject"] == second.address
    assert f"default/{pod['metadata']['name']} (The disruption budget keep-one" in problem["cause"]
    assert nodes() == [(f"v{NEW}", False), (f"v{OLD}", False)]
    assert [each["metadata"]["uid"] for each in cluster.get("pods")] == [pod["metadata"]["uid"]]

    cluster.kubectl("delete", "poddisruptionbudget", "keep-one")
    cluster.slipway.run("resume", cluster.name, *APPROVE, timeout=1200)
    assert nodes() == [(f"v{NEW}", False)] * 2
    assert_on_eth1(cluster)
