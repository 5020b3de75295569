"""What the scenarios run in a tenant, and what they ask of it and of its host."""

import time
from collections.abc import Callable
from typing import Any, TypeVar

from nested.world import Api, World

T = TypeVar("T")
IMAGE = "registry.k8s.io/busybox:1"
SHOP = "shop"
TOKEN = "/var/run/secrets/kubernetes.io/serviceaccount/token"


def eventually(what: str, look: Callable[[], T], holds: Callable[[T], object] = bool, seconds: float = 300) -> T:
    """The first answer of `look` that `holds`. A failed kubectl counts as not yet; a timeout tells the last answer."""
    deadline, last = time.monotonic() + seconds, "nothing"
    while time.monotonic() < deadline:
        try:
            if holds(found := look()):
                return found
            last = repr(found)
        except RuntimeError as error:
            last = str(error)
        time.sleep(1)
    raise TimeoutError(f"Waited {seconds:g} s until {what}. Last seen: {last[-3000:]}")


def thing(kind: str, name: str, namespace: str = SHOP, **body: Any) -> dict[str, Any]:
    version = "apps/v1" if kind == "Deployment" else "v1"
    return {"apiVersion": version, "kind": kind, "metadata": {"name": name, "namespace": namespace}, **body}


def pod(name: str, namespace: str = SHOP, container: dict[str, Any] | None = None, **spec: Any) -> dict[str, Any]:
    sleeper = {"name": "main", "image": IMAGE, "command": ["sleep", "86400"], **(container or {})}
    return thing("Pod", name, namespace, spec={"terminationGracePeriodSeconds": 0, "containers": [sleeper], **spec})


def open_shop(api: Api, greeting: str) -> None:
    """The Deployment and Service `shop/web`, whose page is a config map's greeting and a secret's word."""
    script = 'echo "$(cat /config/greeting) $WORD" | tee /dev/shm/index.html; exec httpd -f -p 8080 -h /dev/shm'
    container = {
        # Kubernetes would take `$(...)` for one of the container's variables.
        "command": ["sh", "-c", script.replace("$(", "$$(")],
        "env": [{"name": "WORD", "valueFrom": {"secretKeyRef": {"name": "web", "key": "word"}}}],
        "volumeMounts": [{"name": "config", "mountPath": "/config"}],
        "readinessProbe": {"httpGet": {"port": 8080}, "periodSeconds": 2, "timeoutSeconds": 10},
    }
    spec = pod("web", container=container, volumes=[{"name": "config", "configMap": {"name": "web"}}])["spec"]
    labels = {"app": "web"}
    template = {"metadata": {"labels": labels}, "spec": spec}
    api.apply(
        {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": SHOP}},
        thing("ConfigMap", "web", data={"greeting": greeting}),
        thing("Secret", "web", stringData={"word": "shopper"}),
        thing("Service", "web", spec={"selector": labels, "ports": [{"port": 80, "targetPort": 8080}]}),
        thing("Deployment", "web", spec={"selector": {"matchLabels": labels}, "template": template}),
    )


def in_shop(api: Api, *command: str) -> str:
    return api.kubectl("exec", "-n", SHOP, "deployment/web", "--", *command).strip()


def assert_serves(api: Api, greeting: str) -> None:
    """By the Service's name, from inside the pod, so it takes DNS, endpoints and exec."""
    eventually(
        "the Deployment shop/web is Ready",
        lambda: [each["status"] for each in api.items("pods", "-n", SHOP, "-l", "app=web")],
        lambda statuses: any(each["ready"] for status in statuses for each in status.get("containerStatuses", [])),
    )
    url = f"http://web.{SHOP}.svc"
    page = eventually(f"{url} answers", lambda: in_shop(api, "timeout", "10", "wget", "-qO-", url))
    assert page == f"{greeting} shopper"


def summaries(plan: Any) -> list[str]:
    return [change["summary"] for change in plan["changes"]]


def warnings(plan: Any) -> str:
    return "\n".join(warning["cause"] for warning in plan["warnings"])


def inventory(lab: World) -> set[str]:
    """All that a tenant could leave in the host's API and on its machines."""
    kinds = "namespaces,persistentvolumes,clusterroles,clusterrolebindings,services,statefulsets,secrets"
    objects = lab.host.items(kinds, "-A")
    # The tokens with which the host's nodes joined go by themselves.
    lasting = [each for each in objects if not each["metadata"]["name"].startswith("bootstrap-token-")]
    found = {f"{each['kind']} {each['metadata'].get('namespace', '')}/{each['metadata']['name']}" for each in lasting}
    script = """
        shopt -s nullglob
        printf '%s\\n' /var/lib/slipway-tenants/* /var/lib/slipway/image-*
        ctr -n k8s.io images ls -q | grep '^slipway' || true
    """
    return found | {f"{machine.name} {line}" for machine in lab.machines for line in machine.run(script).split()}
