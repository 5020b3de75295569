"""What stands in for the charts that Cluster API needs."""

from addons.samples import config_map
from cluster_api.kinds import OF_OPERATOR, VERSIONS, open_definition

CILIUM_SIGN = "cilium-config"
# No Certificate is ever made, so nothing calls it.
CERT_MANAGERS_WEBHOOK = {
    "apiVersion": VERSIONS["ValidatingWebhookConfiguration"],
    "kind": "ValidatingWebhookConfiguration",
    "metadata": {"name": "cert-manager-webhook"},
    "webhooks": [
        {
            "name": "webhook.cert-manager.io",
            "clientConfig": {"service": {"namespace": "cert-manager", "name": "cert-manager-webhook"}},
            "rules": [
                {"apiGroups": ["cert-manager.io"], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["*"]}
            ],
            "sideEffects": "None",
            "admissionReviewVersions": ["v1"],
        }
    ],
}
CONTENTS = {
    "cilium": [config_map(CILIUM_SIGN, ipam="{{ .Values.ipam.mode }}")],
    "cert-manager": [open_definition("Certificate"), CERT_MANAGERS_WEBHOOK],
    "cluster-api-operator": [open_definition(kind) for kind in OF_OPERATOR],
}
