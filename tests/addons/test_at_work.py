"""The catalogue's charts whose programs are packaged, installed by Slipway on a lab cluster and put to work."""

import contextlib
import json
from collections.abc import Iterator

import pytest

from addons import specs
from addons.programs import CURL_IMAGE, require_images
from addons.samples import manifest, states
from support.cli import APPROVE
from support.cluster import Cluster, site
from support.lab import run
from support.objects import Object
from support.waiting import until

pytestmark = pytest.mark.slow

ADDRESS = "10.77.66.11"
ADDONS = ("traefik", "traefik-internal", "seaweedfs")
PAGE = "hello from the pod"
SERVE = f"mkdir /tmp/www; echo {PAGE} >/tmp/www/index.html; exec busybox httpd -f -p 8000 -h /tmp/www"
S3 = "http://seaweedfs-all-in-one.seaweedfs:8333"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Cluster]:
    """One machine without add-ons. The pod `web` serves a page, and has curl."""
    require_images()
    for name in ADDONS:
        specs.require_pinned_chart(name)
    catalogue = specs.with_charts_at_hand(tmp_path_factory.mktemp("catalogue"), *ADDONS)
    with site(tmp_path_factory, "working", ADDRESS) as cluster:
        cluster.slipway.apply(cluster.profile(catalogues=[str(catalogue)]))
        cluster.kubectl("run", "web", f"--image={CURL_IMAGE}", "--command", "--", "sh", "-ec", SERVE)
        cluster.kubectl("expose", "pod/web", "--port=8000")
        cluster.kubectl("wait", "pod/web", "--for=condition=Ready", "--timeout=300s")
        yield cluster


def add(cluster: Cluster, name: str, **options: object) -> None:
    flags = [f"--set={key}={value}" for key, value in options.items()]
    cluster.slipway.run("addon", "add", cluster.name, name, *flags, *APPROVE)
    assert states(cluster.slipway, cluster.name)[name] == "ready"


@contextlib.contextmanager
def removed_afterwards(cluster: Cluster, *names: str) -> Iterator[None]:
    """Only after a success: a failure's own error says more."""
    yield
    cluster.slipway.run("addon", "remove", cluster.name, *names, *APPROVE)
    assert not set(names) & set(states(cluster.slipway, cluster.name))


def apply(cluster: Cluster, *objects: Object) -> None:
    cluster.kubectl("apply", "--filename", manifest(cluster.slipway.folder / "objects.yaml", *objects))


def curl(*arguments: str, inside: Cluster | None = None) -> tuple[int, str]:
    """The status and the text, from outside the cluster or from the pod `web`. With no answer, the status is 0."""
    argv = ["curl", "--silent", "--noproxy", "*", "--max-time", "20", "--write-out", "%{http_code}", *arguments]
    try:
        answer = inside.kubectl("exec", "web", "--", *argv) if inside else run(*argv)
    except RuntimeError as error:
        return 0, str(error)
    return int(answer[-3:]), answer[:-3].strip()


def visit(url: str, host: str, *flags: str, inside: Cluster | None = None) -> tuple[int, str]:
    # Traefik's default certificate is self-signed.
    return curl("--insecure", "--header", f"Host: {host}", *flags, url, inside=inside)


def await_page(url: str, host: str, inside: Cluster | None = None) -> None:
    until(f"{url} serves {host}", lambda: visit(url, host, inside=inside) == (200, PAGE), pause=1)


def ingress(host: str, **spec: object) -> Object:
    path = {"path": "/", "pathType": "Prefix", "backend": {"service": {"name": "web", "port": {"number": 8000}}}}
    spec |= {"rules": [{"host": host, "http": {"paths": [path]}}]}
    return {"apiVersion": "networking.k8s.io/v1", "kind": "Ingress", "metadata": {"name": host}, "spec": spec}


def route(host: str, ingress_class: str | None = None) -> Object:
    """Traefik's own kind of ingress."""
    annotations = {"kubernetes.io/ingress.class": ingress_class} if ingress_class else {}
    routes = [{"kind": "Rule", "match": f"Host(`{host}`)", "services": [{"name": "web", "port": 8000}]}]
    metadata = {"name": host, "annotations": annotations}
    return {
        "apiVersion": "traefik.io/v1alpha1",
        "kind": "IngressRoute",
        "metadata": metadata,
        "spec": {"routes": routes},
    }


def test_each_traefik_routes_only_its_own_class(cluster: Cluster) -> None:
    public, internal = f"http://{ADDRESS}:30080", "http://traefik-internal.traefik-internal"
    with removed_afterwards(cluster, "traefik", "traefik-internal"):
        add(cluster, "traefik", replicas=1)
        add(cluster, "traefik-internal", replicas=1)
        apply(cluster, ingress("staff.test", ingressClassName="traefik-internal"), ingress("shop.test"))
        apply(cluster, route("staff-route.test", "traefik-internal"), route("shop-route.test"))
        for host in ("shop.test", "shop-route.test"):
            await_page(public, host)
        for host in ("staff.test", "staff-route.test"):
            await_page(internal, host, inside=cluster)
            assert visit(public, host)[0] == 404
        for host in ("shop.test", "shop-route.test"):
            assert visit(internal, host, inside=cluster)[0] == 404
        await_page(f"https://{ADDRESS}:30443", "shop.test")

        add(cluster, "traefik", exposure="host-port", redirectToHttps="true", accessLog="true")
        await_page(f"https://{ADDRESS}", "shop.test")
        status, headers = visit(f"http://{ADDRESS}/cart", "shop.test", "--include")
        assert (status, "Location: https://shop.test/cart" in headers.splitlines()) == (301, True), headers
        log = cluster.kubectl("logs", "--namespace=traefik", "daemonset/traefik").splitlines()
        assert "shop.test" in [json.loads(line).get("RequestHost") for line in log if line.startswith("{")]


def test_seaweedfs_keeps_an_object_behind_its_keys(cluster: Cluster) -> None:
    def s3(path: str, access_key: str, secret_key: str, *flags: str) -> tuple[int, str]:
        signed = ("--aws-sigv4", "aws:amz:us-east-1:s3", "--user", f"{access_key}:{secret_key}")
        return curl(*signed, *flags, f"{S3}/{path}", inside=cluster)

    # No provisioner is packaged, so the volume is made here.
    cluster.machines[0].run("install -d -o 1000 -g 1000 /var/lib/objects")
    volume = {
        "capacity": {"storage": "20Gi"},
        "accessModes": ["ReadWriteOnce"],
        "hostPath": {"path": "/var/lib/objects"},
    }
    apply(cluster, {"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": "objects"}, "spec": volume})
    upload = ("--request", "PUT", "--header", "Content-Type: text/plain", "--data-binary", PAGE)

    with removed_afterwards(cluster, "seaweedfs"):
        add(cluster, "seaweedfs", buckets="files")
        key = cluster.slipway.run("addon", "secret", cluster.name, "seaweedfs", "secretKey").stdout.strip()
        assert s3("files/page", "admin", key, *upload) == (200, "")
        assert s3("files/page", "admin", key) == (200, PAGE)
        assert s3("files/page", "admin", key[::-1])[0] == 403
        assert curl(f"{S3}/files/page", inside=cluster)[0] == 403

    # The claim and the generated key outlive the add-on.
    with removed_afterwards(cluster, "seaweedfs"):
        add(cluster, "seaweedfs", accessKey="keeper")
        until("the object is back", lambda: s3("files/page", "keeper", key) == (200, PAGE), pause=1)
        assert s3("files/page", "admin", key)[0] == 403
