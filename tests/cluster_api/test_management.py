"""What the management cluster has or lacks, and what is refused before anything is made."""

import json

import pytest

from addons.samples import states
from clouds.tenant import NAME
from cluster_api import world as worlds
from cluster_api.cloud import IMAGE, LOOKALIKE_IMAGE, NEXT_BUT_ONE_IMAGE, OLDER_IMAGE, PUBLIC_IMAGE, SILENT_IMAGE
from cluster_api.flows import assert_in_line, changes, nodes
from cluster_api.kinds import OF_CORE, Objects, open_definition
from cluster_api.world import ACCOUNT, HOST
from support.cluster import problems
from support.json_client import RefusedError

pytestmark = pytest.mark.slow


def host_profile(folder, *addons):
    path = folder / "hub.json"
    path.write_text(json.dumps({"name": HOST, "backend": "imported"} | ({"addons": addons} if addons else {})))
    return path


def test_what_is_missing_is_installed_and_stays(slipway, tmp_path):
    with worlds.world(tmp_path, installed=()) as world:
        world.prepare(slipway)
        lacking = ["cert-manager", "cluster-api-operator", "cluster-api", "cluster-api-openstack"]
        in_host = [subject for _, subject in changes(slipway, world.write()) if subject.endswith(f" in {HOST}")]
        assert in_host == [f"add-on {name} in {HOST}" for name in lacking]
        slipway.apply(world.write())
        assert len(nodes(slipway)) == 3
        assert_in_line(slipway, world.write())

        slipway.run("delete", NAME, "--yes")
        assert_in_line(slipway, host_profile(tmp_path))
        assert states(slipway, HOST).keys() == set(lacking)


def test_the_hosts_own_cert_manager_stays_once_the_providers_rest_on_it(slipway, tmp_path):
    with worlds.world(tmp_path, installed=()) as world:
        world.prepare(slipway)
        slipway.apply(host_profile(tmp_path, "cert-manager"))
        assert changes(slipway, host_profile(tmp_path)) == [("remove", "add-on cert-manager")]
        assert ("add", f"add-on cert-manager in {HOST}") not in changes(slipway, world.write())
        slipway.apply(world.write())

        plan = slipway.json("plan", host_profile(tmp_path))
        [held] = (each for each in plan["warnings"] if each.get("subject") == "cert-manager")
        assert (plan["changes"], "cluster-api-operator" in held["cause"]) == ([], True)


def test_definitions_that_an_uninstalled_cert_manager_left_are_not_taken_for_it(slipway, tmp_path):
    with worlds.world(tmp_path, installed=()) as world:
        world.prepare(slipway)
        left = open_definition("Certificate")
        left["metadata"]["annotations"] = {
            f"meta.helm.sh/release-{key}": "cert-manager" for key in ("name", "namespace")
        }
        world.api.define(left)
        assert ("add", f"add-on cert-manager in {HOST}") in changes(slipway, world.write())


def test_the_projects_images_and_those_with_kubernetes_are_listed_without_a_family(slipway, world):
    listed = slipway.json("account", "images", ACCOUNT, "--region", world.fake.region)
    others = [IMAGE, OLDER_IMAGE, NEXT_BUT_ONE_IMAGE, SILENT_IMAGE, PUBLIC_IMAGE, LOOKALIKE_IMAGE]
    assert [each["title"] for each in listed if not each["family"]] == sorted(others)
    [ubuntu] = (each for each in listed if (each["family"], each["architecture"]) == ("ubuntu-24.04", "amd64"))
    assert ubuntu["title"] == "Ubuntu 24.04"


def test_a_paused_cluster_is_neither_changed_nor_half_deleted(slipway, world):
    slipway.apply(world.write())
    before = world.fake.resources()
    world.api.merge(world.one("Cluster"), spec={"paused": True})
    for command in (("plan", world.write()), ("delete", NAME, "--yes")):
        assert "is paused" in problems(slipway, *command, status=1)[0]["cause"]
    assert world.fake.resources() == before


def test_a_cluster_api_from_elsewhere_gets_no_second_installer(slipway, tmp_path):
    with worlds.world(tmp_path, installed=tuple(OF_CORE)) as world:
        world.prepare(slipway)
        world.api.define(open_definition("Certificate"))
        [refusal] = problems(slipway, "plan", world.write(), status=1)
        assert "clusterctl init --infrastructure openstack" in refusal["remedy"]


def test_bad_input_is_refused_with_a_remedy(slipway, world):
    def refusal(*pools, **settings):
        [found] = problems(slipway, "plan", world.write(*pools, **settings), status=None)
        assert found["remedy"]
        return found["cause"]

    control = world.pool("control")
    assert "knows no cluster named `nowhere`" in refusal(host="nowhere")
    assert "no size `huge`" in refusal(control, world.pool("workers", size="huge"))
    assert "has Kubernetes 1.33.4" in refusal(control, world.pool("workers", image=OLDER_IMAGE))
    assert "exactly one external network" in refusal(clusterApi={"externalNetwork": "theirs"})
    assert ("add", "pool workers") in changes(slipway, world.write(control, world.pool("workers", image=SILENT_IMAGE)))
    world.fake.keystone.offered.remove("load-balancer")
    assert "no Octavia" in refusal()


def test_another_cluster_under_the_hosts_name_is_not_taken_for_it(slipway, world):
    slipway.apply(world.write())
    before = world.fake.resources()
    slipway.run("import", world.guest.kubeconfig(world.guest.ca.client("other", "system:masters"), "other"))
    [refusal] = problems(slipway, "plan", world.write(host="other"), status=1)
    assert "is not the management cluster" in refusal["cause"]

    slipway.run("forget", HOST, "--yes")
    assert "--skip-unreachable" in problems(slipway, "delete", NAME, "--yes", status=None)[0]["remedy"]
    left = slipway.json("delete", NAME, "--yes", "--skip-unreachable")["left"]
    assert world.one("Cluster")["metadata"]["namespace"] in [each["subject"] for each in left]
    assert world.fake.resources() == before


def test_the_server_and_the_webhook_refuse_what_the_real_ones_would(slipway, world):
    slipway.apply(world.write())
    api, template = Objects(world.host.api), world.one("OpenStackMachineTemplate", "workers")
    with pytest.raises(RefusedError, match="unknown field"):
        api.create("OpenStackMachineTemplate", "default", "odd", spec=template["spec"] | {"replicas": 1})
    with pytest.raises(RefusedError, match="immutable"):
        api.merge(template, spec={"template": {"spec": {"sshKeyName": "other"}}})
    with pytest.raises(RefusedError, match="cannot be modified"):
        api.merge(world.one("OpenStackCluster"), spec={"networkMTU": 1400})
    with pytest.raises(RefusedError, match="odd when etcd is stacked"):
        api.merge(world.one("KubeadmControlPlane"), spec={"replicas": 2})
