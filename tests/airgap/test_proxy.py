"""Cut-off machines get a cluster through a proxy, or from a mirror with a private CA; and those can change."""

import json
from typing import Any
from urllib.parse import quote

import pytest

from addons.samples import save_password
from airgap.walls import HUB, PASSWORD, USER, check_offline, cut_off, private, proxy, run_pod
from support.authority import Authority
from support.cli import APPROVE
from support.cluster import Cluster, problems
from support.lab import Machine
from support.state import unchanged

pytestmark = pytest.mark.slow

DOWNLOADS = {"dl.k8s.io": 443, "github.com": 443, "mirror.lab": 80}
TRACES = "/etc/slipway/proxy.env /etc/systemd/system/containerd.service.d/* /etc/containerd/certs.d/*/hosts.toml"


def refusals(cluster: Cluster, **settings: Any) -> str:
    return json.dumps(problems(cluster.slipway, "apply", cluster.profile(**settings), *APPROVE, status=1))


def apply(cluster: Cluster, **settings: Any) -> None:
    cluster.slipway.apply(cluster.profile(**settings))
    assert cluster.slipway.json("plan", cluster.profile(**settings))["changes"] == []


def traces(machine: Machine) -> list[str]:
    return machine.run(f"ls -d {TRACES} /usr/local/share/ca-certificates/slipway.crt 2>/dev/null || true").split()


def test_a_proxy_with_a_login_carries_all_but_the_clusters_own_traffic(slipway, machines):
    cluster = Cluster(slipway, "proxied", machines("10.77.50.21", "10.77.50.22"))
    ways = DOWNLOADS | {"registry.k8s.io": 443}
    save_password(slipway, "office", PASSWORD)
    save_password(slipway, "wrong", "not-this-one")
    with cut_off(*cluster.machines), proxy(ways, login=True) as first, proxy(ways) as second:
        login = {"url": f"http://{first.address}", "user": USER, "credential": "office"}
        # With a proxy in the shell alone, curl works and containerd would not.
        for machine in cluster.machines:
            machine.run(f"echo https_proxy=http://{second.address} >>/etc/environment")
            machine.run("echo 'Defaults env_keep += https_proxy' >/etc/sudoers.d/proxy")
        with unchanged(*cluster.machines):
            refused = refusals(cluster)
            assert ("registry.k8s.io" in refused, "dl.k8s.io" in refused) == (True, False)
            assert "sources.proxy" in refused
            assert "407" in refusals(cluster, sources={"proxy": login | {"credential": "wrong"}})
        second.asked.clear()

        apply(cluster, sources={"proxy": login})
        check_offline(cluster)
        assert (set(first.asked), second.asked) == (set(ways), [])
        assert cluster.leaks(PASSWORD, quote(PASSWORD, safe=""), "sesame") == []
        control, worker = cluster.machines
        assert "_proxy" not in control.run("cat /etc/kubernetes/manifests/*").lower()
        assert "sesame" not in worker.run("systemctl show containerd; ps -eww -o args")
        assert worker.run("grep -rl sesame /etc /var/lib/slipway 2>/dev/null | xargs stat -c '%n %a' || true") == (
            "/etc/slipway/proxy.env 600\n"
        )
        exempt = worker.run("grep -z ^NO_PROXY= /proc/$(systemctl show containerd -p MainPID --value)/environ")
        assert {"10.77.0.0/16", "10.244.0.0/16", "10.96.0.0/12", "127.0.0.1"} <= set(exempt.split(","))
        slipway.run("credential", "remove", "office", "--yes", status=1)

        apply(cluster, sources={"proxy": {"url": f"http://{second.address}"}})
        first.asked.clear()
        run_pod(cluster, "moved", "registry.k8s.io/busybox:moved")
        assert (first.asked, set(second.asked)) == ([], {"registry.k8s.io"})

    apply(cluster)
    assert traces(worker) == []
    run_pod(cluster, "direct", "registry.k8s.io/busybox:direct")


def test_images_come_from_a_mirror_with_a_private_ca(slipway, machines, tmp_path):
    cluster = Cluster(slipway, "mirrored", machines("10.77.50.31"))
    [machine], authority = cluster.machines, Authority(tmp_path / "pki")
    certificate = tmp_path / "as Windows saves it.cer"
    certificate.write_text(authority.certificate.read_text(), encoding="utf-8-sig", newline="\r\n")
    with cut_off(machine), proxy(DOWNLOADS) as way, private(authority.server(f"IP:{HUB}")) as mirror:
        url = f"https://{mirror.address}"
        sources: dict[str, Any] = {"proxy": {"url": f"http://{way.address}"}, "mirrors": {"registry.k8s.io": url}}
        with unchanged(machine):
            assert "certificate" in refusals(cluster, sources=sources)
        assert not any("manifests" in path for path in mirror.asked)

        sources["authorities"] = [str(certificate)]
        apply(cluster, sources=sources)
        check_offline(cluster)
        assert any(path.startswith("/v2/kube-apiserver/manifests/") for path in mirror.asked)
        assert set(way.asked) == set(DOWNLOADS)

        sources["mirrors"]["quay.io"] = url
        apply(cluster, sources=sources)
        run_pod(cluster, "other", "quay.io/busybox:other")
        assert "/v2/busybox/manifests/other" in mirror.asked
        assert len(traces(machine)) == 5

        del sources["mirrors"]["quay.io"]
        apply(cluster, sources=sources)
        assert len(traces(machine)) == 4

        trusts = f"curl -sI -o /dev/null {url}/v2/ && echo yes || echo no"
        assert machine.run(trusts) == "yes\n"
        slipway.run("delete", cluster.name, "--yes")
        assert (traces(machine), machine.run(trusts)) == ([], "no\n")
