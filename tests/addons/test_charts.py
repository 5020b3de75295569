"""Every chart of the catalogue, with Slipway's values, before a real API server. No pod runs."""

import contextlib
import functools
import json
import re
from collections.abc import Callable, Iterator
from typing import Any

import pytest
import yaml

from addons import specs
from addons.acceptance import AZURE_ID, FLAGS, PODS, SERVICES, assert_accepted, lay_ground, namespace_of
from addons.samples import save_password, wanting
from support.apiserver import KUBERNETES, ApiServer, apiserver
from support.cli import Slipway
from support.lab import ROOT, run
from support.objects import Object

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not specs.SOURCES, reason=f"${specs.VARIABLE} is not set")]

CHARTS = [name for name, entry in specs.catalogue().items() if "chart" in entry]
NETWORKS = [name for name in CHARTS if specs.catalogue()[name]["category"] == "network"]
SAVED = "saved"
AWS_KEYS = {"accessKeyId": "AKIAIOSFODNN7EXAMPLE", "secretAccessKey": SAVED}
S3_KEYS = {"endpoint": "https://s3.example.com", "accessKey": "key", "secretKey": SAVED}
LOGIN = {"user": "shipper", "password": SAVED}
DISK = {"disk": 20, "storageClass": "fast"}
CA = "LS0tLS1CRUdJTg=="
# What an entry cannot do without, beyond the examples of its required options.
NEEDED: dict[str, dict[str, Any]] = {
    "azure-cloud-controller": {"location": "westeurope"},
    "cluster-autoscaler": {"provider": "aws", "awsRegion": "eu-west-1"},
    "hetzner-volumes": {"token": SAVED},
    "openstack-cinder": {"authUrl": "https://keystone.example.com/v3", "credentialId": "id", "credentialSecret": SAVED},
}
# Options that bring other objects or fields than the defaults do. Each set is tried beside Prometheus.
VARIED: dict[str, list[dict[str, Any]]] = {
    "alloy": [LOGIN | {"tenant": "shop"}],
    "amd-gpu": [{"driverImage": "registry.example.com/amd", "driverVersion": "30.20", "registrySecret": "registry"}],
    "aws-cloud-controller": [AWS_KEYS | {"clusterTag": "shop", "region": "eu-west-1"}],
    "aws-ebs": [AWS_KEYS | {"volumeType": "gp2"}, {"roleArn": "arn:aws:iam::123456789012:role/volumes"}],
    "azure-cloud-controller": [{"clientId": AZURE_ID, "clientSecret": SAVED, "scaleSets": True}],
    "cert-manager": [{"acmeEmail": "ops@example.com"}],
    "cloudprober": [{"urls": ["https://shop.example.com/ping?deep=1"], "ports": ["db:5432"]}],
    "cluster-autoscaler": [
        {"provider": "azure", "azureSubscription": AZURE_ID, "azureResourceGroup": "machines"},
        {"provider": "gce", "groups": ["workers"]},
        {"provider": "cluster-api", "managementKubeconfig": SAVED},
    ],
    "fluent-bit": [LOGIN | {"store": "loki"}],
    "hetzner-cloud-controller": [{"network": "shop", "location": "nbg1"}],
    "nvidia-gpu": [{"driverVersion": "595.91.07", "sharing": 4, "mig": "mixed", "toolkit": False, "discovery": False}],
    "openstack-cinder": [{"ca": CA, "zones": False, "volumeType": "ssd"}],
    "openstack-cloud-controller": [{"ca": CA, "balancerProvider": "ovn"}],
    "prometheus": [DISK | {"replicas": 2, "alertWebhook": SAVED}],
    "rtcd": [{"pool": "calls", "publicAddress": "203.0.113.7", "stunServer": "stun.example.com:3478"}],
    "seaweedfs": [{"buckets": ["files", "123"], "storageClass": "10"}],
    "sloth": [{"period": "28d", "plugins": True}],
    "spot-termination-handler": [{"rebalance": "drain", "nodeLabel": "spot=true", "webhook": SAVED}],
    "teleport-agent": [{"environment": "prod", "enterprise": True}],
    "thanos": [S3_KEYS | DISK | {"bucket": "metrics"}],
    "traefik": [{"exposure": "host-port", "redirectToHttps": True, "accessLog": True}, {"exposure": "load-balancer"}],
    "traefik-internal": [{"exposure": "node-port"}, {"exposure": "load-balancer"}],
    "velero": [S3_KEYS | {"volumes": True, "volumesPassword": SAVED}],
}
CASES = [pytest.param(name, None, id=f"{name}-defaults") for name in CHARTS] + [
    pytest.param(name, options, id=f"{name}-varied-{number}")
    for name in CHARTS
    for number, options in enumerate(VARIED.get(name, [{}]), 1)
]


class AsHelmReads(yaml.CSafeLoader):
    """To Helm, a bare `=` and a date are texts."""


for tag in ("value", "timestamp"):
    AsHelmReads.add_constructor(f"tag:yaml.org,2002:{tag}", lambda _, node: node.value)


@pytest.fixture(scope="module")
def server() -> Iterator[ApiServer]:
    with apiserver(flags=FLAGS) as running:
        yield running


@pytest.fixture(scope="module")
def slipway(tmp_path_factory: pytest.TempPathFactory, server: ApiServer) -> Iterator[Slipway]:
    with contextlib.closing(Slipway(tmp_path_factory.mktemp("charts"))) as runner:
        runner.run("import", server.admin)
        save_password(runner, SAVED, "a password")
        yield runner


@pytest.fixture(scope="module")
def define(slipway: Slipway, server: ApiServer) -> Callable[[str], object]:
    """Gives the server an add-on's resource definitions, for the objects of others."""
    return functools.cache(lambda name: lay_ground(server, render(slipway, server, name), namespace_of(name)))


def listed(name: str, **options: Any) -> dict[str, Any]:
    required = (each for each in specs.catalogue()[name].get("options", []) if each.get("required"))
    examples = {each["key"]: SAVED if each["type"] == "secret" else each.get("example") for each in required}
    return {"name": name, "options": examples | NEEDED.get(name, {}) | options}


def needs(name: str) -> list[str]:
    """Also those that it needs only with some options."""
    return [each if isinstance(each, str) else each["addon"] for each in specs.catalogue()[name].get("needs", [])]


def kinds(server: ApiServer, provided: list[str]) -> list[str]:
    """As Helm discovers them while it installs: Kubernetes's own and those of these APIs, not what other tests left."""
    rows = map(str.split, server.kubectl("api-resources", "--no-headers").splitlines())
    is_own = re.compile(r"([a-z]+/|.*\.k8s\.io/)?v\w+").fullmatch
    return [f"{api}/{kind}" for *_, api, _, kind in rows if api in provided or is_own(api)]


def render(slipway: Slipway, server: ApiServer, name: str, *beside: str, **options: Any) -> list[Object]:
    """All that an installation applies, hooks included."""
    addons = [listed(name, **options), *map(listed, beside)]
    # So that an edit needs no new build.
    catalogues = [str(ROOT / "addons")]
    if name in NETWORKS:
        network = {"pods": PODS, "services": SERVICES, "plugin": name}
        # The machine is never contacted.
        profile = slipway.profile(
            "odd",
            {"address": "10.77.0.250"},
            kubernetes=KUBERNETES,
            network=network,
            addons=addons,
            catalogues=catalogues,
        )
    else:
        profile = wanting(slipway, *addons, catalogues=catalogues)
    ours = slipway.json("addon", "render", profile, name)
    apis = [api for each in (name, *beside, *needs(name)) for api in specs.catalogue()[each].get("provides", [])]
    flags = ["--include-crds", "--skip-tests", f"--namespace={namespace_of(name)}", f"--kube-version={KUBERNETES}"]
    flags += [f"--api-versions={api}" for api in apis + kinds(server, apis)]
    text = run("helm", "template", *flags, "--values=-", name, specs.chart(name), stdin=json.dumps(ours["values"]))
    documents = filter(None, yaml.load_all(text, AsHelmReads))
    theirs = [each for document in documents for each in document.get("items", [document])]
    assert theirs
    return ours["objects"] + theirs + ours["afterwards"]


@pytest.mark.parametrize(("name", "options"), CASES)
def test_an_api_server_accepts_it(slipway, server, define, name, options):
    beside = [] if options is None or name == "prometheus" else ["prometheus"]
    for other in (*beside, *needs(name)):
        define(other)
    assert_accepted(server, render(slipway, server, name, *beside, **options or {}), namespace_of(name))
    specs.require_pinned_chart(name)


def test_the_server_refuses_an_unknown_field_of_a_custom_resource(slipway, server):
    objects = render(slipway, server, "cert-manager", acmeEmail="ops@example.com")
    assert objects[-1]["kind"] == "ClusterIssuer"
    objects[-1]["spec"]["acme"]["mail"] = "ops@example.com"
    with pytest.raises(RuntimeError, match=r"\.spec\.acme\.mail"):
        assert_accepted(server, objects, namespace_of("cert-manager"))


@pytest.fixture(scope="module")
def newcomer(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Slipway]:
    """It has imported a server without the definitions that the other tests leave."""
    with apiserver(flags=FLAGS) as bare, contextlib.closing(Slipway(tmp_path_factory.mktemp("plans"))) as runner:
        runner.run("import", bare.admin)
        save_password(runner, SAVED, "a password")
        yield runner


@pytest.mark.parametrize("name", [name for name in CHARTS if name not in NETWORKS])
def test_slipway_plans_it(newcomer, tmp_path, name):
    """Here Slipway itself reads the chart, and what that renders."""
    catalogue = specs.with_charts_at_hand(tmp_path, name, *needs(name))
    changes = newcomer.json("plan", wanting(newcomer, listed(name), catalogues=[str(catalogue)]))["changes"]
    assert ("add", f"add-on {name}") in [(change["action"], change["subject"]) for change in changes]
    specs.require_pinned_chart(name)
