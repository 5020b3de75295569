"""The rules of Cluster API's and the provider's validating webhooks that bear on Slipway's objects, as a real webhook.

They follow `pkg/webhooks/` of the provider at v0.14.7, and `*/webhooks/admission/` of Cluster API at v1.14.0.
"""

import contextlib
import copy
import json
import re
import ssl
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from cluster_api.kinds import Objects, group_of, name_of
from support.apiserver import ApiServer, encoded
from support.objects import Object

RELEASE = re.compile(r"v1\.(\d+)\.\d+")
RULE_LISTS = ("allNodesSecurityGroupRules", "controlPlaneNodesSecurityGroupRules", "workerNodesSecurityGroupRules")
MAY_CHANGE = ("identityRef", "bastion", "controlPlaneAvailabilityZones", "controlPlaneOmitAvailabilityZone")


def _fixed_part(spec: Object) -> Object:
    fixed = {key: copy.deepcopy(value) for key, value in spec.items() if key not in MAY_CHANGE}
    for key in (*RULE_LISTS, "allowAllInClusterTraffic"):
        fixed.get("managedSecurityGroups", {}).pop(key, None)
    for key in ("allowedCIDRs", "monitor"):
        fixed.get("apiServerLoadBalancer", {}).pop(key, None)
    for subnet in fixed.get("managedSubnets", []):
        subnet.pop("dnsNameservers", None)
    return fixed


def openstack_cluster(new: Object, old: Object | None) -> Iterator[str]:
    for rule in new["spec"].get("managedSecurityGroups", {}).get(RULE_LISTS[0], []):
        if len(rule.keys() & {"remoteManagedGroups", "remoteGroupID", "remoteIPPrefix"}) > 1:
            yield "a rule has more than one kind of remote"
    if old:
        before, after = _fixed_part(old["spec"]), _fixed_part(new["spec"])
        if "controlPlaneEndpoint" not in before:
            after.pop("controlPlaneEndpoint", None)
        if before != after:
            yield "spec: cannot be modified"


def machine_template(new: Object, old: Object | None) -> Iterator[str]:
    if "providerID" in new["spec"]["template"]["spec"]:
        yield "providerID cannot be set in templates"
    if old and old["spec"]["template"]["spec"] != new["spec"]["template"]["spec"]:
        yield "spec.template.spec is immutable"


def _files(config: Object) -> Iterator[str]:
    paths = [file["path"] for file in config.get("files", [])]
    if len(set(paths)) < len(paths):
        yield "path property must be unique among all files"


def config_template(new: Object, _: Object | None) -> Iterator[str]:
    yield from _files(new["spec"]["template"]["spec"])


def control_plane(new: Object, old: Object | None) -> Iterator[str]:
    spec = new["spec"]
    yield from _files(spec["kubeadmConfigSpec"])
    if spec["replicas"] <= 0 or spec["replicas"] % 2 == 0:
        yield "replicas must be positive, and odd when etcd is stacked"
    if not (release := RELEASE.fullmatch(spec["version"])):
        yield "version must be a semantic version that starts with v"
    elif old and int(release[1]) > int(old["spec"]["version"].split(".")[1]) + 1:
        yield f"cannot update Kubernetes version from {old['spec']['version']} to {spec['version']}"


def deployment(new: Object, old: Object | None) -> Iterator[str]:
    spec, template = new["spec"], new["spec"]["template"]
    if len(name_of(new)) > 63:
        yield "the name must be a valid label value"
    if not spec["selector"]["matchLabels"].items() <= template["metadata"]["labels"].items():
        yield "the template's labels must match the selector"
    if {spec["clusterName"], template["spec"]["clusterName"]} != {(old or new)["spec"]["clusterName"]}:
        yield "clusterName is immutable, and the same in the template"
    if not template["spec"]["bootstrap"] or not RELEASE.fullmatch(template["spec"]["version"]):
        yield "the template needs a bootstrap configuration, and a version that starts with v"
    if spec.get("rollout", {}).get("strategy", {}).get("rollingUpdate") == {"maxSurge": 0, "maxUnavailable": 0}:
        yield "maxUnavailable and maxSurge cannot both be 0"


RULES = {
    "OpenStackCluster": openstack_cluster,
    "OpenStackMachineTemplate": machine_template,
    "KubeadmConfigTemplate": config_template,
    "KubeadmControlPlane": control_plane,
    "MachineDeployment": deployment,
}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self) -> None:
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        asked = review.pop("request")
        faults = list(RULES[asked["kind"]["kind"]](asked["object"], asked.get("oldObject")))
        verdict = {"uid": asked["uid"], "allowed": not faults, "status": {"message": "; ".join(faults)}}
        body = json.dumps(review | {"response": verdict}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


@contextlib.contextmanager
def enforced_in(host: ApiServer) -> Iterator[None]:
    pair, tls = host.ca.server("IP:127.0.0.1"), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pair.certificate, pair.key)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        every = {"apiVersions": ["*"], "operations": ["CREATE", "UPDATE"]}
        authority = encoded(host.ca.certificate.read_bytes())
        hook = {
            "name": "rules.cluster-api.test",
            "clientConfig": {"url": f"https://127.0.0.1:{server.server_port}/", "caBundle": authority},
            "rules": [every | {"apiGroups": [group_of(kind)], "resources": [f"{kind.lower()}s"]} for kind in RULES],
            "sideEffects": "None",
            "admissionReviewVersions": ["v1"],
            "timeoutSeconds": 30,
        }
        try:
            Objects(host.api).create("ValidatingWebhookConfiguration", "", "rules", webhooks=[hook])
            yield
        finally:
            server.shutdown()
