"""Every add-on made of manifests, as Slipway patches it, before a real API server. No pod runs."""

import contextlib
import json
import re
from collections.abc import Iterator

import pytest
import yaml

from addons import specs
from addons.acceptance import AZURE_ID, FLAGS, PODS, SERVICES, assert_accepted, namespace_of
from support.apiserver import KUBECTL, KUBERNETES, ApiServer, apiserver
from support.cli import Slipway
from support.lab import run
from support.objects import Object

USUAL_RANGES = re.compile(r"\b(10\.244|192\.168|10\.96)\.0\.0/")
DEFAULT_CLASS = "storageclass.kubernetes.io/is-default-class"
MADE_BY_KUBEADM = {("ConfigMap", "kube-system", "kube-proxy"), ("ConfigMap", "kube-system", "kubeadm-config")}

WITH_MANIFESTS = [name for name, entry in specs.catalogue().items() if entry.get("manifests")]
NETWORKS = [name for name in WITH_MANIFESTS if specs.catalogue()[name]["category"] == "network"]
# What an entry cannot do without. A secret's value is the name of a password, which rendering does not read.
NEEDED = {
    "aws-ebs": {"region": "eu-west-1"},
    "azure-disk": dict.fromkeys(("clientId", "tenantId", "subscriptionId"), AZURE_ID)
    | {"clientSecret": "saved", "resourceGroup": "machines", "location": "westeurope"},
    "digitalocean-cloud-controller": {"token": "saved"},
    "digitalocean-volumes": {"token": "saved"},
    "gce-cloud-controller": {"nodeTags": ["nodes"]},
    "nfs": {"server": "files.example.com", "path": "/srv/with space"},
}


@pytest.fixture(scope="module")
def server() -> Iterator[ApiServer]:
    with apiserver(flags=FLAGS) as running:
        yield running


@pytest.fixture(scope="module")
def slipway(tmp_path_factory) -> Iterator[Slipway]:
    with contextlib.closing(Slipway(tmp_path_factory.mktemp("manifests"))) as runner:
        yield runner


def render(slipway: Slipway, name: str, *beside: str, kubernetes: str = KUBERNETES, **options: object) -> list[Object]:
    """What is applied before any chart. The profile's machine is never contacted."""
    network = {"pods": PODS, "services": SERVICES} | ({"plugin": name} if name in NETWORKS else {})
    addons = [{"name": name, "options": NEEDED.get(name, {}) | options}]
    addons += [{"name": other, "options": NEEDED.get(other, {})} for other in beside]
    profile = slipway.profile("odd", {"address": "10.77.0.250"}, kubernetes=kubernetes, network=network, addons=addons)
    with specs.served(name):
        rendered = slipway.json("addon", "render", profile, name)
    return rendered["objects"] + ([] if "chart" in specs.catalogue()[name] else rendered["afterwards"])


def one(objects: list[Object], kind: str) -> Object:
    [found] = (each for each in objects if each["kind"] == kind)
    return found


def pod_specs(objects: list[Object]) -> Iterator[tuple[Object, Object]]:
    for each in objects:
        if each["kind"] in ("Deployment", "DaemonSet", "StatefulSet", "Job"):
            yield each["metadata"], each["spec"]["template"]["spec"]


def containers(pod: Object) -> list[Object]:
    return pod.get("initContainers", []) + pod["containers"]


def needs(pod: Object) -> Iterator[tuple[str, str]]:
    """The objects without which it would not start, by kind and name."""
    if account := pod.get("serviceAccountName", pod.get("serviceAccount")):
        yield "ServiceAccount", account
    sources = pod.get("volumes", []) + [each for container in containers(pod) for each in container.get("envFrom", [])]
    sources += [each.get("valueFrom", {}) for container in containers(pod) for each in container.get("env", [])]
    for source in sources:
        for key, reference in source.items():
            if key.startswith(("secret", "configMap")) and not reference.get("optional"):
                yield (
                    "Secret" if key.startswith("secret") else "ConfigMap",
                    reference.get("secretName") or reference["name"],
                )


def assert_whole(objects: list[Object], namespace: str) -> None:
    """What an API server lets pass, and a kubelet would not."""
    there = {(each["kind"], each["metadata"].get("namespace", namespace), each["metadata"]["name"]) for each in objects}
    for metadata, pod in pod_specs(objects):
        needed = {(kind, metadata.get("namespace", namespace), name) for kind, name in needs(pod)}
        assert needed <= there | MADE_BY_KUBEADM, metadata["name"]
        for container in containers(pod):
            assert re.search(r":v?\d[^/]*$|@sha256:", container["image"]), "The image is not pinned to a release."


@pytest.mark.parametrize("name", WITH_MANIFESTS)
def test_an_api_server_accepts_it(slipway, server, name):
    objects = render(slipway, name)
    assert_accepted(server, objects, namespace_of(name))
    assert_whole(objects, namespace_of(name))


def test_the_server_refuses_an_unknown_field(slipway, server):
    objects = render(slipway, "local-path")
    one(objects, "Deployment")["spec"]["replica"] = 2
    with pytest.raises(RuntimeError, match=r"\.spec\.replica"):
        assert_accepted(server, objects, namespace_of("local-path"))


@pytest.mark.parametrize("name", NETWORKS)
def test_a_network_has_the_clusters_ranges(slipway, name):
    # Definitions give ranges as examples.
    text = json.dumps([each for each in render(slipway, name) if each["kind"] != "CustomResourceDefinition"])
    # Kilo reads the pods' ranges from the Nodes.
    assert (SERVICES if name == "kilo" else PODS) in text
    assert not USUAL_RANGES.findall(text)


@pytest.mark.skipif(not specs.SPECS.is_dir(), reason=f"{specs.SPECS} is not there")
def test_metrics_server_is_what_its_release_overlay_gives(slipway):
    def by_name(objects):
        return {(each["kind"], each["metadata"]["name"]): each for each in objects}

    ours = by_name(render(slipway, "metrics-server"))
    assert ours["Deployment", "metrics-server"]["spec"].pop("replicas") == 1
    overlay = run(KUBECTL, "kustomize", specs.SPECS / "addons/metrics-server/overlays/release")
    assert ours == by_name(yaml.safe_load_all(overlay))


def test_metrics_server_on_an_older_cluster_with_self_signed_kubelets(slipway):
    [(_, pod)] = pod_specs(render(slipway, "metrics-server", kubernetes="1.33.4", insecureKubelets=True))
    assert pod["containers"][0]["image"].endswith(":v0.8.1")
    assert "--kubelet-insecure-tls" in pod["containers"][0]["args"]


def test_local_path_keeps_a_path_as_text_and_pins_its_helper(slipway):
    path = '/data/"a":{b}\\c'
    data = one(render(slipway, "local-path", path=path), "ConfigMap")["data"]
    assert [each["paths"] for each in json.loads(data["config.json"])["nodePathMap"]] == [[path]]
    assert re.search(r"busybox:\d", yaml.safe_load(data["helperPod.yaml"])["spec"]["containers"][0]["image"])


def test_nfs_has_a_class_for_the_share(slipway):
    storage = one(render(slipway, "nfs", nfsVersion="v4.2"), "StorageClass")
    assert storage["metadata"]["name"] == "nfs-client"
    assert storage["parameters"] == {"server": "files.example.com", "share": "/srv/with space"}
    assert storage["mountOptions"] == ["nfsvers=4.2"]


@pytest.mark.parametrize(
    ("name", "beside", "choice", "is_default"),
    [
        ("nfs", [], "auto", True),
        ("nfs", [], "never", False),
        ("nfs", ["local-path"], "auto", False),
        ("local-path", ["nfs"], "auto", True),
        ("local-path", ["aws-ebs"], "auto", False),
        ("local-path", ["gce-pd"], "always", True),
    ],
)
def test_a_default_class_yields_to_a_better_one(slipway, name, beside, choice, is_default):
    storage = one(render(slipway, name, *beside, defaultClass=choice), "StorageClass")
    assert (storage["metadata"].get("annotations", {}).get(DEFAULT_CLASS) == "true") == is_default
