"""Configuration, Services and claims on their way to the host; nodes and classes on their way back."""

from syncer.space import MARK, maybe, path, soon
from syncer.world import API_ADDRESS, COPIES, ID, KUBELET_PORT, NODE

PORTS = [{"name": "http", "port": 80}]
SELECTING = {"selector": {"app": "web"}}
CLASSES = "/apis/storage.k8s.io/v1/storageclasses"


def node_port(service):
    return service["spec"]["ports"][0].get("nodePort")


def test_a_config_map_is_kept_as_its_original_is(space):
    space.make("configmaps", "settings", data={"a": "1", "b": "2"})
    space.copy("configmaps", "settings")
    space.change("configmaps", "settings", {"data": {"a": None, "b": "3"}})
    space.copy("configmaps", "settings", lambda copy: copy["data"] == {"b": "3"})
    space.host.patch(space.on_host("configmaps", "settings"), {"data": {"b": "edited in the host"}})
    assert space.copy("configmaps", "settings", lambda copy: copy["data"] == {"b": "3"})
    space.delete("configmaps", "settings")
    space.await_no_copy("configmaps", "settings")


def test_only_registry_credentials_keep_their_type(space):
    account = {"annotations": {"kubernetes.io/service-account.name": "default"}}
    space.make("secrets", "token", account, type="kubernetes.io/service-account-token")
    space.make("secrets", "pull", type="kubernetes.io/dockerconfigjson", stringData={".dockerconfigjson": "{}"})
    assert [space.copy("secrets", name)["type"] for name in ("token", "pull")] == [
        "Opaque",
        "kubernetes.io/dockerconfigjson",
    ]


def test_a_service_keeps_its_address_and_gets_no_more_than_is_allowed(space):
    spec = {"type": "NodePort", "ports": PORTS, "selector": {"app": "web"}, "externalIPs": ["192.0.2.1"]}
    address = space.make("services", "web", spec=spec)["spec"]["clusterIP"]
    copy = space.copy("services", "web")
    assert (copy["spec"]["type"], copy["spec"]["clusterIP"], node_port(copy)) == ("ClusterIP", address, None)
    assert copy["spec"]["selector"] == {"app": "web", f"{MARK}id": ID, f"{MARK}namespace": space.name}
    assert "externalIPs" not in copy["spec"]
    assert "`node-ports`" in space.event("web", "SyncedInPart")["message"]


def test_an_address_that_the_host_gave_away_is_reported(space):
    spec = {"clusterIP": "10.96.4.20", "ports": PORTS}
    space.host.post(path("default", "services"), {"metadata": {"name": "first"}, "spec": spec})
    space.make("services", "web", spec=spec)
    assert "has given this address away" in space.event("web", "NotSynced")["message"]
    space.host.delete(path("default", "services", "first"))
    assert space.copy("services", "web")["spec"]["clusterIP"] == "10.96.4.20"


def test_the_hosts_ports_and_balancers_come_back_where_they_are_allowed(space, world):
    world.start(allow=["node-ports", "load-balancers"])
    taken = {"type": "NodePort", "clusterIP": "10.96.99.1", "ports": [{"port": 80, "nodePort": 30001}]}
    space.host.post(path("default", "services"), {"metadata": {"name": "taken"}, "spec": taken})
    space.make("services", "free", spec=SELECTING | {"type": "NodePort", "ports": [{"port": 80, "nodePort": 30002}]})
    space.make("services", "web", spec=SELECTING | {"type": "LoadBalancer", "ports": [{"port": 80, "nodePort": 30001}]})
    assert node_port(space.copy("services", "free")) == 30002
    given = node_port(space.copy("services", "web"))
    space.original("services", "web", lambda service: node_port(service) == given != 30001)

    balancer = {"ingress": [{"hostname": "web.example"}]}
    space.host.patch(f"{space.on_host('services', 'web')}/status", {"status": {"loadBalancer": balancer}})
    space.original("services", "web", lambda service: service["status"]["loadBalancer"] == balancer)


def test_a_service_with_written_endpoints_is_never_exposed(space, world):
    world.start(allow=["node-ports", "load-balancers"])
    for name, kind in {"port": "NodePort", "balancer": "LoadBalancer"}.items():
        space.make("services", name, spec={"type": kind, "ports": PORTS})
        copy = space.copy("services", name)
        assert (copy["spec"]["type"], node_port(copy)) == ("ClusterIP", None)
        assert "from a selector" in space.event(name, "SyncedInPart")["message"]

    space.make("services", "web", spec=SELECTING | {"type": "NodePort", "ports": PORTS})
    assert node_port(space.copy("services", "web"))
    fields = {"addressType": "IPv4", "endpoints": [{"addresses": ["192.0.2.9"]}], "ports": PORTS}
    space.make("endpointslices", "written", {"labels": {"kubernetes.io/service-name": "web"}}, **fields)
    space.copy("endpointslices", "written")
    assert space.copy_now("services", "web")["spec"]["type"] == "ClusterIP"
    space.delete("endpointslices", "written")
    space.copy("services", "web", node_port)


def test_endpoints_are_copied_unless_a_controller_makes_them(space):
    space.make("services", "db", spec={"ports": PORTS})
    for name, manager in {"selected": "endpointslice-controller.k8s.io", "written": "somebody"}.items():
        labels = {"kubernetes.io/service-name": "db", "endpointslice.kubernetes.io/managed-by": manager}
        fields = {"addressType": "IPv4", "endpoints": [{"addresses": ["192.0.2.9"]}], "ports": PORTS}
        space.make("endpointslices", name, {"labels": labels}, **fields)
    copy = space.copy("endpointslices", "written")
    assert copy["metadata"]["labels"]["kubernetes.io/service-name"] == space.copy("services", "db")["metadata"]["name"]
    assert copy["endpoints"][0]["addresses"] == ["192.0.2.9"]
    assert len(space.copies("endpointslices")) == 1


def test_the_tenants_own_service_leads_to_its_api_and_is_not_copied(space, world):
    where = path("default", "endpointslices", "kubernetes")
    assert soon("it has endpoints", lambda: maybe(world.tenant, where))["endpoints"][0]["addresses"] == [API_ADDRESS]
    services = space.host.get(path(COPIES, "services"))["items"]
    assert API_ADDRESS not in [each["spec"]["clusterIP"] for each in services]


def test_a_claim_is_bound_to_a_stand_in_that_goes_with_it(space, world):
    space.host.post(CLASSES, {"metadata": {"name": "fast"}, "provisioner": "example.com/disks"})
    size = {"storage": "1Gi"}
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": size}, "storageClassName": "fast"}
    space.make("persistentvolumeclaims", "data", spec=spec | {"selector": {"matchLabels": {"of": "another"}}})
    assert "selector" not in space.copy("persistentvolumeclaims", "data")["spec"]
    bound = {"phase": "Bound", "capacity": size, "accessModes": ["ReadWriteOnce"]}
    space.host.patch(f"{space.on_host('persistentvolumeclaims', 'data')}/status", {"status": bound})

    claim = space.original("persistentvolumeclaims", "data", lambda claim: claim["status"] == bound)
    volume = f"/api/v1/persistentvolumes/{claim['spec']['volumeName']}"
    stand_in = space.tenant.get(volume)
    assert (stand_in["status"]["phase"], stand_in["spec"]["claimRef"]["uid"]) == ("Bound", claim["metadata"]["uid"])

    space.host.delete(space.on_host("persistentvolumeclaims", "data"))
    space.original("persistentvolumeclaims", "data", lambda claim: claim["status"]["phase"] == "Lost")
    assert space.copies("persistentvolumeclaims") == []
    space.delete("persistentvolumeclaims", "data")
    soon("the stand-in is gone", lambda: not maybe(world.tenant, volume))


def test_a_class_comes_back_without_its_parameters(space, world):
    default = {"storageclass.kubernetes.io/is-default-class": "true"}
    fields = {"provisioner": "example.com/disks", "parameters": {"secret": "of-the-host"}}
    space.host.post(CLASSES, {"metadata": {"name": "disks", "annotations": default}, **fields})
    found = soon("the class shows", lambda: maybe(world.tenant, f"{CLASSES}/disks"))
    assert "parameters" not in found
    assert default.items() <= found["metadata"]["annotations"].items()
    space.host.delete(f"{CLASSES}/disks")
    soon("the class is gone", lambda: not maybe(world.tenant, f"{CLASSES}/disks"))


def test_nodes_come_back_without_traces_of_others(space, world):
    node = soon("the node shows", lambda: maybe(world.tenant, f"/api/v1/nodes/{NODE}"))
    status = node["status"]
    assert (node["metadata"]["labels"]["disk"], status["nodeInfo"]["kubeletVersion"]) == ("fast", "v1.33.4")
    assert "images" not in status
    assert "of-the-host" not in node["metadata"]["annotations"]
    assert {"type": "InternalDNS", "address": world.address} in status["addresses"]
    assert status["daemonEndpoints"]["kubeletEndpoint"]["Port"] == KUBELET_PORT

    world.add_node("second")
    world.host.set_ready("second", False)
    second = "/api/v1/nodes/second"
    soon("it shows", lambda: (n := maybe(world.tenant, second)) and n["status"]["conditions"][0]["status"] == "False")
    space.host.delete(second)
    soon("it is gone", lambda: not maybe(world.tenant, second))
