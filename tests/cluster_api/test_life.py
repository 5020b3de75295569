"""A cluster from its creation to its deletion. Every object goes through the real definitions, strictly validated."""

import base64

import pytest

from clouds.tenant import ALLOWED, NAME
from cluster_api.cloud import NEXT_BUT_ONE_IMAGE, OLDER_IMAGE
from cluster_api.controllers import NO_QUOTA
from cluster_api.flows import apply_until_held, assert_in_line, changes, nodes, steps
from cluster_api.kinds import Objects, is_leaving, name_of
from cluster_api.world import HOST
from support.cluster import problems
from support.importing import kubectl_nodes
from support.leaks import leaks_below
from support.waiting import until

pytestmark = pytest.mark.slow


def test_it_is_created_and_deleted_without_a_trace(slipway, world):
    files = [{"path": "/etc/motd", "content": "{{ not a template }} ü"}, {"path": "/etc/empty", "content": ""}]
    labels = {"team": "data", "node-role.kubernetes.io/batch": ""}
    workers = world.pool("workers", 2, labels=labels, taints=["batch:NoSchedule"], files=files, disk=80, maxPods=60)
    settings = {"sshKey": "ops", "nodeRange": "192.168.8.0/22", "nameservers": ["192.0.2.53"]}
    profile = world.write(
        world.pool("control", 3),
        workers | {"zone": "az-b"},
        api={"names": ["k8s.example.com"]},
        drain={"force": True, "timeout": 60},
        clusterApi=settings | {"externalNetwork": "campus", "serverGroup": "anti-affinity"},
    )
    at_first, namespaces = world.fake.resources(), world.names("Namespace")
    assert any("is a preview" in each["cause"] for each in slipway.json("plan", profile)["warnings"])
    assert (world.fake.resources(), world.names("Namespace")) == (at_first, namespaces)

    slipway.apply(profile)
    found, ran = nodes(slipway), steps(slipway)
    assert sorted(node["pool"] for node in found.values() if node["ready"]) == ["control"] * 3 + ["workers"] * 2
    assert all(labels.items() <= node["labels"].items() for node in found.values() if node["pool"] == "workers")
    assert kubectl_nodes(slipway, slipway.kubeconfig(NAME)) == sorted(found)
    assert {"control #3/ready", "workers #2/join"} <= ran.keys()
    assert ran["add-on cilium/addon"]["after"] == ran[f"{NAME}/cloud-controller"]["after"] == [f"{NAME}/access"]
    assert_in_line(slipway, profile)

    spec, own = world.one("OpenStackCluster")["spec"], world.host.nodes[0]["status"]["addresses"][0]["address"]
    assert set(spec["apiServerLoadBalancer"]["allowedCIDRs"]) == {ALLOWED, f"{own}/32"}
    assert [rule["remoteIPPrefix"] for rule in spec["managedSecurityGroups"]["allNodesSecurityGroupRules"]] == [ALLOWED]
    assert spec["managedSubnets"] == [{"cidr": "192.168.8.0/22", "dnsNameservers": ["192.0.2.53"]}]
    assert spec["externalNetwork"] == {"id": world.fake.neutron.other_external}
    config = world.one("KubeadmControlPlane")["spec"]["kubeadmConfigSpec"]
    assert config["clusterConfiguration"]["apiServer"]["certSANs"] == ["k8s.example.com"]
    written = world.one("KubeadmConfigTemplate")["spec"]["template"]["spec"]["files"][0]
    assert base64.b64decode(written["content"]).decode() == files[0]["content"]
    machine = world.one("OpenStackMachineTemplate", "workers")["spec"]["template"]["spec"]
    assert (machine["rootVolume"], machine["sshKeyName"], "serverGroup" in machine) == ({"sizeGiB": 80}, "ops", False)
    assert sorted(each["policies"] for each in world.fake.nova.groups.values()) == [["affinity"], ["anti-affinity"]]

    [refusal] = problems(slipway, "delete", HOST, "--yes", status=1)
    assert NAME in refusal["cause"]
    balancers, guest = len(world.fake.octavia.balancers), Objects(world.guest.api)
    guest.create("Service", "default", "web", spec={"type": "LoadBalancer", "ports": [{"port": 80}]})
    until("the Service has its balancer", lambda: len(world.fake.octavia.balancers) > balancers)
    assert slipway.json("delete", NAME, "--yes")["left"] == []
    events = world.controllers.events
    assert events.index("balancer of web gone") < events.index("cluster deleting")
    assert world.fake.resources() == at_first
    until("the namespace has gone", lambda: world.names("Namespace") == namespaces)
    assert [each["name"] for each in slipway.json("list")] == [HOST]
    known = [slipway.passphrase, *world.fake.secrets()]
    assert leaks_below(slipway.data, known) + leaks_below(slipway.output, known) == []


def test_an_upgrade_takes_new_templates_and_the_control_plane_first(slipway, world):
    def on(image, release=None):
        pools = world.pool("control", image=image), world.pool("workers", 2, image=image)
        return world.write(*pools, kubernetes=release)

    slipway.apply(on(OLDER_IMAGE))
    assert {node["version"] for node in nodes(slipway).values()} == {"1.33.4"}
    stale = problems(slipway, "plan", on(OLDER_IMAGE, "1.34.3"), status=2)
    assert all("has Kubernetes 1.33.4, not 1.34.3" in each["cause"] for each in stale)
    [leap] = problems(slipway, "plan", on(NEXT_BUT_ONE_IMAGE, "1.35"), status=None)
    assert "one minor release at a time" in leap["cause"]

    templates, events = world.names("OpenStackMachineTemplate"), world.controllers.events
    slipway.apply(world.write())
    assert events.index("control lost v1.33.4") < events.index("workers made v1.34.3")
    assert [node["version"] for node in nodes(slipway).values()] == ["1.34.3"] * 3
    assert len(world.names("OpenStackMachineTemplate") - templates) == len(world.names("OpenStackMachineTemplate")) == 2
    assert_in_line(slipway, world.write())
    [back] = problems(slipway, "plan", on(OLDER_IMAGE, "1.33.4"), status=None)
    assert "cannot be downgraded" in back["cause"]


def test_a_killed_creation_resumes_without_a_duplicate(slipway, world):
    lost = []
    world.fake.after_create = lambda request: bool(lost) or bool(lost.append(request))
    world.controllers.held |= {"control", "workers"}
    process = apply_until_held(slipway, world.write(), "control #1")
    process.kill()
    process.wait()

    world.controllers.held.remove("control")
    process = apply_until_held(slipway, world.write(), "workers #1")
    process.kill()
    process.wait()
    machines = world.names("Machine")

    world.controllers.held.clear()
    slipway.run("resume", NAME)
    assert machines <= world.names("Machine") == nodes(slipway).keys()
    assert (len(lost), len(world.fake.nova.groups), len(world.fake.instances())) == (1, 2, 3)
    assert_in_line(slipway, world.write())


def test_a_failed_machine_is_named_and_can_be_replaced(slipway, world):
    world.controllers.failing.add("control")
    failure = problems(slipway, "apply", world.write(), "--yes", status=1)[0]
    [machine] = world.names("Machine", "control")
    assert (failure["subject"], NO_QUOTA in failure["cause"]) == (machine, True)

    world.controllers.failing.clear()
    slipway.run("rotate", NAME, "--only", machine, "--yes")
    assert machine not in world.names("Machine")
    assert [node["ready"] for node in nodes(slipway).values()] == [True] * 3


def test_the_network_changes_only_where_the_provider_lets_it(slipway, world):
    slipway.apply(world.write())
    machines = world.names("Machine")
    settings = {"managementRanges": ["198.51.100.0/28"], "nameservers": ["192.0.2.54"]}
    profile = world.write(network={"allow": ["192.0.2.0/25"]}, clusterApi=settings)
    assert changes(slipway, profile) == [("change", NAME)]
    slipway.apply(profile)
    admitted = world.one("OpenStackCluster")["spec"]["apiServerLoadBalancer"]["allowedCIDRs"]
    assert (sorted(admitted), world.names("Machine")) == (["192.0.2.0/25", "198.51.100.0/28"], machines)
    [fixed] = problems(slipway, "plan", world.write(clusterApi={"nodeRange": "192.168.0.0/24"}), status=None)
    assert fixed["subject"].endswith("clusterApi.nodeRange")


def test_a_network_of_the_users_is_used_with_its_router_and_left(slipway, world):
    at_first = world.fake.resources()
    slipway.apply(world.write(*(world.pool(name, network="theirs") for name in ("control", "workers"))))
    spec, [router] = world.one("OpenStackCluster")["spec"], world.fake.neutron.where("routers")
    assert (spec["network"]["id"], spec["router"]["id"]) == (world.their_network, router["id"])
    assert spec["externalNetwork"]["id"] == world.fake.neutron.other_external
    slipway.run("delete", NAME, "--yes")
    assert world.fake.resources() == at_first


def test_balancers_that_no_controller_removes_do_not_hold_up_a_deletion(slipway, world):
    at_first = world.fake.resources()
    slipway.apply(world.write())
    cluster = world.one("OpenStackCluster")
    cluster_id, subnet = cluster["metadata"]["labels"]["slipway.dev/cluster"], cluster["status"]["network"]["subnets"]
    with world.fake.lock:
        world.fake.serve_cluster(cluster_id, subnet[0]["id"], world.fake.neutron.external, [])
    [left] = slipway.json("delete", NAME, "--yes")["left"]
    assert world.fake.resources().keys() - at_first.keys() == {f"volumes/{left['subject']}"}
    until("the namespace has gone", lambda: not any(map(is_leaving, world.api.all("Namespace"))))
    assert name_of(cluster) not in world.names("Cluster")
