"""Pod networks that are add-ons. `stand_in_network.sh` takes the real programs' place, under their devices' names."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

from clouds.fakes.hetzner.project import Project
from clouds.machines import LabMachines, Machines
from clouds.tenant import ALLOWED, NAME, tenant_of
from support.cli import APPROVE, Slipway
from support.cluster import Cluster, another_computer, problems
from support.lab import Machine, check
from support.network import turn_ufw_on
from support.state import unchanged

ADDRESSES = "10.77.60"
PODS = "10.160.0.0/16"
NAMES = {
    "flannel": {"PORT": "8472", "TUNNEL": "flannel.1", "BRIDGE": "cni0", "CHAIN": "FLANNEL-FWD", "NETWORK": "cbr0"},
    "kilo": {"PORT": "51820", "TUNNEL": "kilo0", "BRIDGE": "kube-bridge", "CHAIN": "KILO-NAT", "NETWORK": "kilo"},
}


def stand_in(folder: Path, plugin: str, *modules: str) -> list[str]:
    """A profile's `catalogues`, in which the stand-in has this network's name."""
    script = Path(__file__).with_name("stand_in_network.sh").read_text()
    settings = {**NAMES[plugin], "FILE": f"10-{plugin}.conflist"}
    node = {"name": "NODE", "valueFrom": {"fieldRef": {"fieldPath": "spec.nodeName"}}}
    container = {
        "name": "network",
        "image": "registry.k8s.io/busybox:1",
        "command": ["chroot", "/proc/1/root", "/bin/bash", "-lc", script],
        "securityContext": {"privileged": True},
        "env": [node, *({"name": name, "value": value} for name, value in settings.items())],
    }
    pod = {"hostNetwork": True, "hostPID": True, "terminationGracePeriodSeconds": 1, "containers": [container]}
    template = {"metadata": {"labels": {"app": plugin}}, "spec": {**pod, "tolerations": [{"operator": "Exists"}]}}
    spec = {"selector": {"matchLabels": {"app": plugin}}, "template": template}
    daemons = {"apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": {"name": plugin}, "spec": spec}
    ranged = {"containers": [{"name": "network", "env": [{"name": "PODS", "value": "(( cluster.pods ))"}]}]}
    definition = {
        "title": "Stand-in",
        "purpose": "Connects the lab's pods.",
        "category": "network",
        "namespace": "kube-system",
        "nodes": {"ports": [{"protocol": "udp", "port": int(settings["PORT"])}], "modules": ["vxlan", *modules]},
        "manifests": [{"file": "daemons.json"}],
        "patches": [{"kind": "DaemonSet", "name": plugin, "merge": {"spec": {"template": {"spec": ranged}}}}],
    }
    addon = folder / "catalogue" / plugin
    addon.mkdir(parents=True)
    (addon / "daemons.json").write_text(json.dumps(daemons))
    (addon / "addon.yaml").write_text(json.dumps(definition))
    return [str(addon.parent)]


def traces(machine: Machine) -> list[str]:
    """Every device, rule and file that has to do with a pod network."""
    everything = """
        ls /sys/class/net; iptables-save; ip route
        find /etc/cni /opt/cni /var/lib/cni /etc/modules-load.d -name 'slipway*' -o -path '*/cni*' 2>/dev/null || true
    """
    words = ("flannel", "cni", "slipway", PODS.removesuffix("0.0/16"))
    return [line for line in machine.run(everything).splitlines() if any(word in line.lower() for word in words)]


def test_weave_and_a_missing_module_are_refused(slipway: Slipway, machines: Callable[..., list[Machine]]) -> None:
    [machine] = machines(f"{ADDRESSES}.101")
    with unchanged(machine):
        weave = slipway.profile("old", machine, network={"plugin": "weave"})
        [problem] = problems(slipway, "apply", weave, "--yes", status=2)
        assert (problem["subject"], problem["remedy"]) == ("network.plugin", "Use `calico`.")

        catalogues = stand_in(slipway.folder, "kilo", "absent")
        needy = slipway.profile("needy", machine, network={"plugin": "kilo"}, catalogues=catalogues)
        [problem] = problems(slipway, "apply", needy, *APPROVE, status=1)
        assert problem["cause"] == "Its kernel has no absent module, which kilo needs."
    assert slipway.json("list") == []


def test_a_cloud_plan_chooses_or_refuses_before_anything_is_made(tmp_path: Path) -> None:
    with tenant_of("hetzner", tmp_path, Machines()) as tenant:
        slipway, far = tenant.slipway, {"region": "nbg1"}

        def chosen(profile: Path) -> str:
            [value] = [
                each["value"] for each in slipway.json("plan", profile)["choices"] if each["topic"] == "Pod network"
            ]
            return str(value)

        def refusal(plugin: str, **settings: Any) -> str:
            profile = tenant.profile(network={"allow": [ALLOWED], "plugin": plugin}, **settings)
            [problem] = problems(slipway, "apply", profile, "--yes", status=2)
            return str(problem["cause"])

        assert chosen(tenant.profile()).startswith("routed")
        words = chosen(tenant.profile(worker_pool=far, catalogues=stand_in(tmp_path, "kilo")))
        assert words.startswith("kilo, on 51820/udp")
        assert "2 separate networks" in words
        assert "flannel needs the nodes' private addresses" in refusal("flannel", worker_pool=far)
        direct = [{"name": "calico", "options": {"encapsulation": "cross-subnet"}}]
        assert "cross-subnet cannot work" in refusal("calico", addons=direct)
        assert tenant.fake.resources() == tenant.at_first


@pytest.mark.slow
def test_the_life_of_a_cluster_whose_network_is_an_addon(
    slipway: Slipway, machines: Callable[..., list[Machine]]
) -> None:
    cluster = Cluster(slipway, "overlaid", machines(f"{ADDRESSES}.102", f"{ADDRESSES}.103"))
    worker, catalogues = cluster.machines[1], stand_in(slipway.folder, "flannel")
    turn_ufw_on(worker)

    def profile(of: Cluster = cluster, **network: str) -> Path:
        return of.profile(network={"pods": PODS, **network}, catalogues=catalogues)

    def pod_range() -> str:
        return cluster.kubectl("get", "node", worker.name, "-o", "jsonpath={.spec.podCIDR}")

    slipway.apply(profile(plugin="flannel"))
    cluster.check()
    rules = worker.run("ufw show added")
    assert "port 8472 proto udp" in rules
    assert "4789" not in rules
    assert "slipway-routes" not in worker.run("ls /etc/systemd/system")
    assert slipway.json("plan", profile())["changes"] == []
    [problem] = problems(slipway, "plan", profile(plugin="routed"), status=2)
    assert "this one's is flannel" in problem["cause"]

    with another_computer(cluster, "second") as second:
        assert second.slipway.json("apply", profile(second), *APPROVE)["kind"] == "adopt"
        assert second.slipway.json("plan", profile(second))["changes"] == []
    found = slipway.json("doctor", cluster.name, status=None)["findings"]
    assert [each for each in found if "routes" in each["summary"]] == []
    slipway.run("repair", cluster.name, worker.name, "restart-services", "--yes")

    # Rebuilding gives the worker another pod range, and the backup then takes it back to the first.
    backup, first_range = slipway.folder / "overlaid.backup", pod_range()
    slipway.run("backup", cluster.name, "--to", backup)
    slipway.run("rotate", cluster.name, "--only", worker.name, "--yes")
    assert pod_range() != first_range
    slipway.run("restore", cluster.name, "--from", backup, *APPROVE)
    assert pod_range() == first_range
    cluster.check()

    assert traces(worker)
    slipway.run("delete", cluster.name, "--yes")
    assert [traces(machine) for machine in cluster.machines] == [[], []]


def private_address(public: str) -> str:
    """Only its own machine has a route to it."""
    return f"192.168.{public.rsplit('.', 1)[1]}.1"


class MachinesApart(LabMachines):
    def boot(self, name: str, first_boot: str = "", *, user: str = "root", key: str = "") -> str:
        public = f"{self.prefix}.{11 + len(self.first_boots)}"
        opening, rest = first_boot.split("\n", 1)
        script = f"{opening}\nip address replace {private_address(public)}/32 dev eth0\n{rest}"
        return super().boot(name, script, user=user, key=key)


@pytest.mark.slow
def test_sites_whose_private_addresses_are_apart_make_one_cluster(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    join = Project._join

    def join_apart(project: Project, kind: str, thing: Any, network: Any) -> None:
        join(project, kind, thing, network)
        thing["private_net"][-1]["ip"] = private_address(thing["public_net"]["ipv4"]["ip"])

    monkeypatch.setattr(Project, "_join", join_apart)
    with tenant_of("hetzner", tmp_path, MachinesApart(ADDRESSES)) as tenant:
        slipway, fake, settings = tenant.slipway, tenant.fake, {"catalogues": stand_in(tmp_path, "kilo")}
        profile = tenant.profile(worker_pool={"region": "nbg1"}, **settings)
        assert "does not connect" not in slipway.apply(profile).text
        check(slipway.kubeconfig(NAME), 2)
        assert slipway.json("plan", profile)["changes"] == []

        public = {}
        for node in tenant.cluster.get("nodes"):
            name, notes = node["metadata"]["name"], node["metadata"]["annotations"]
            assert (notes["kilo.squat.ai/location"], notes["kilo.squat.ai/persistent-keepalive"]) == (name, "25")
            public[name] = notes["kilo.squat.ai/force-endpoint"].removesuffix(":51820")
            assert {"type": "InternalIP", "address": private_address(public[name])} in node["status"]["addresses"]
        [control], [worker] = tenant.machines("control"), tenant.machines("workers")
        assert f"{public[worker]}/32" in fake.admitted(control, 6443)

        slipway.apply(tenant.profile(1, 0, worker_pool={"region": "nbg1"}, **settings))
        assert f"{public[worker]}/32" not in fake.admitted(control, 6443)
        tenant.delete()
