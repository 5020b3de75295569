"""Extra names and a balancer; then every certificate expires, and a Slipway that never saw the cluster renews them."""

import json
import time
from collections.abc import Iterator

import pytest

from support.cli import APPROVE
from support.cluster import Cluster, another_computer, problems, site
from support.lab import kubectl, lab

pytestmark = pytest.mark.slow

DAY = 86_400_000
# Signs each certificate again, with the same key and names, to end in $days days. The lab's clock cannot be moved.
SHORTEN = r"""
cd /etc/kubernetes
shopt -s nullglob
sign() {
  local ca=/root/${1//\//-} old=$(cat)
  openssl x509 -pubkey -noout <<<"$old" >/root/public
  openssl x509 -x509toreq -key $ca.key -copy_extensions copy <<<"$old" |
    openssl x509 -req -force_pubkey /root/public -copy_extensions copy -CA $ca.crt -CAkey $ca.key -days "$days"
}
for file in pki/*.crt pki/etcd/*.crt; do
  case $file in *ca.crt) continue ;; *etcd*) ca=etcd/ca ;; *front*) ca=front-proxy-ca ;; *) ca=ca ;; esac
  text=$(sign $ca <"$file"); echo "$text" >"$file"
done
for file in $(grep -l client-certificate-data ./*.conf); do
  text=$(awk '/client-certificate-data/ { print $2 }' "$file" | base64 -d | sign ca | base64 -w0)
  sed -i "s|client-certificate-data: .*|client-certificate-data: $text|" "$file"
done
for file in /var/lib/kubelet/pki/kubelet-*-current.pem; do
  text=$(sign ca <"$file" && openssl pkey <"$file"); echo "$text" >"$file"
done
"""
SERVED = "openssl s_client -connect 127.0.0.1:{} </dev/null 2>/dev/null | openssl x509 -noout {} || true"


def shorten(cluster: Cluster, days: int) -> None:
    copy = "cd /etc/kubernetes/pki; tar -c --transform s,/,-, {ca,front-proxy-ca,etcd/ca}.{crt,key} | base64 -w0"
    authorities = cluster.machines[0].run(copy)
    for machine in cluster.machines:
        machine.run(f"echo {authorities} | base64 -d | tar -x -C /root; days={days}\n{SHORTEN}")


def days_left(cluster: Cluster) -> dict[tuple[str | None, str], float]:
    found = cluster.slipway.json("certificates", cluster.name)
    assert found["problems"] == []
    leaves = (each for each in found["certificates"] if not each["authority"])
    return {(each["machine"], each["name"]): (each["expiresAt"] - time.time() * 1000) / DAY for each in leaves}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Cluster]:
    with site(tmp_path_factory, "dated", "10.77.11.11", "10.77.11.12") as cluster:
        cluster.slipway.apply(cluster.profile(api={"names": ["First.example.com"]}))
        yield cluster


def test_the_users_balancer_and_names_are_served_and_can_be_taken_away(cluster: Cluster) -> None:
    control, balancer = cluster.machines
    assert "DNS:first.example.com" in control.run(SERVED.format(6443, "-ext subjectAltName"))
    settings = f"listen api\n mode tcp\n bind :8443\n server one {control.address}:6443"
    balancer.run(f"echo '{settings}' >/root/own.cfg; systemd-run --unit=own haproxy -f /root/own.cfg")
    profile = cluster.profile(api={"address": f"{balancer.address}:8443", "names": ["*.example.org"]})
    cluster.slipway.apply(profile)
    names = control.run(SERVED.format(6443, "-ext subjectAltName"))
    assert "DNS:*.example.org" in names
    assert "first.example.com" not in names
    assert cluster.slipway.json("kubeconfig", "dated")["server"] == f"https://{balancer.address}:8443"
    assert len(cluster.get("nodes")) == 2
    assert cluster.slipway.json("plan", profile)["changes"] == []

    balancer.run("systemctl stop own")
    assert cluster.slipway.json("kubeconfig", "dated")["server"] == f"https://{control.address}:6443"
    cluster.slipway.apply(cluster.profile())
    assert "example" not in control.run(SERVED.format(6443, "-ext subjectAltName"))


def test_every_expiry_is_shown_and_one_within_30_days_is_warned_of(cluster: Cluster) -> None:
    control, worker = (machine.address for machine in cluster.machines)
    left = days_left(cluster)
    wanted = {(None, "admin.conf"), (control, "apiserver"), (control, "etcd-peer"), (control, "scheduler.conf")}
    assert wanted | {(worker, "kubelet-client"), (worker, "kubelet-server")} <= set(left)
    assert all(364 < days < 366 for days in left.values())
    assert "slipway renew" not in cluster.slipway.run("plan", cluster.profile()).text

    shorten(cluster, 29)
    assert "slipway renew dated" in cluster.slipway.run("plan", cluster.profile()).text
    assert "slipway renew dated" in cluster.slipway.run("list").text


def test_renew_works_when_all_have_expired(cluster: Cluster) -> None:
    shorten(cluster, -1)
    lab("stop", *cluster.machines)
    lab("up", *cluster.machines)
    with another_computer(cluster, "heir") as heir:
        (problem,) = problems(heir.slipway, "apply", heir.profile(), *APPROVE, status=1)
        assert "adopted, but its API does not answer" in problem["cause"]
        assert all(days < 0 for days in days_left(heir).values())

        heir.slipway.run("renew", "dated", "--yes")
        assert all(days > 364 for days in days_left(heir).values())
        for port in (2379, 6443, 10250):
            assert "will not expire" in heir.machines[0].run(SERVED.format(port, f"-checkend {364 * 86400}"))
        (listed,) = heir.slipway.json("list")
        assert listed["expiresAt"] > time.time() * 1000 + 364 * DAY
        heir.check()
        pods = json.loads(kubectl(heir.slipway.kubeconfig("dated"), "get", "pods", "-A", "-o", "json"))["items"]
        proxy = next(pod for pod in pods if pod["spec"]["nodeName"] == heir.machines[1].name)["metadata"]
        assert heir.kubectl("logs", "-n", proxy["namespace"], proxy["name"])
        assert heir.slipway.json("plan", heir.profile())["changes"] == []
        assert heir.leaks() == []
