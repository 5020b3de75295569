//! What stands around the Mattermost resource: network policies, the objective, and the notice of hibernation.

use serde_json::{Value, json};
use slipway_model::Result;

use crate::{
    InstallationDatabase, InstallationSettings,
    render::{self, ingress_annotations, tls_secret},
    site::*,
    sizes::Size,
};

pub(crate) const NOTICE: &str = "hibernating";
const WEB_PORT: u16 = 8065;
const METRICS_PORT: u16 = 8067;
/// Where cert-manager's pod answers an HTTP challenge.
const CHALLENGE_PORT: u16 = 8089;
const NOBODY: u32 = 65534;

/// All that follows from the record, apart from the namespace and the Secrets. `is_monitored`: the cluster has
/// ServiceMonitors.
pub(crate) fn objects(names: &Names, record: &Record, is_monitored: bool) -> Result<Vec<Value>> {
    let settings = &record.settings;
    let mut all = vec![render::mattermost(names, record)?];
    if settings.network_policies {
        all.extend(policies(names, settings));
    }
    if record.hibernating {
        all.extend(notice(names, settings));
        return Ok(all);
    }
    if Size::named(&settings.size)?.pods > 1 {
        let spec = json!({"maxUnavailable": 1, "selector": {"matchLabels": names.server_labels()}});
        all.push(names.object(BUDGET, &names.namespace, "policy", json!({"spec": spec})));
    }
    if let Some(objective) = settings.slo {
        all.push(service_level(names, objective));
        let spec = json!({"selector": {"matchLabels": names.server_labels()}, "endpoints": [{"port": "metrics"}]});
        all.extend(is_monitored.then(|| names.object(MONITOR, &names.namespace, "slo", json!({"spec": spec}))));
    }
    Ok(all)
}

fn policies(names: &Names, settings: &InstallationSettings) -> [Value; 2] {
    let port = |port: u16| json!({"protocol": "TCP", "port": port});
    let prometheus =
        json!({"namespaceSelector": {}, "podSelector": {"matchLabels": {"app.kubernetes.io/name": "prometheus"}}});
    let mut admitted = vec![
        json!({"from": [{"podSelector": {}}]}),
        // From anywhere: an ingress controller on the nodes' own network has no namespace to be known by.
        json!({"ports": [port(WEB_PORT), port(CHALLENGE_PORT)]}),
        json!({"from": [prometheus], "ports": [port(METRICS_PORT)]}),
    ];
    if let InstallationDatabase::MysqlOperator { .. } = settings.database {
        let operator = json!({"matchLabels": {"kubernetes.io/metadata.name": "mysql-operator"}});
        admitted.push(json!({"from": [{"namespaceSelector": operator}]}));
    }
    // A cloud's metadata service hands out the node's credentials. Some networks match no pod by its address.
    let reachable = json!([
        {"ipBlock": {"cidr": "0.0.0.0/0", "except": ["169.254.169.254/32"]}},
        {"ipBlock": {"cidr": "::/0", "except": ["fd00:ec2::254/128"]}},
        {"namespaceSelector": {}},
    ]);
    let inward = json!({"podSelector": {}, "policyTypes": ["Ingress"], "ingress": admitted});
    let servers = json!({"matchLabels": names.server_labels()});
    let outward = json!({"podSelector": servers, "policyTypes": ["Egress"], "egress": [{"to": reachable}]});
    [("web-only", inward), ("no-cloud-metadata", outward)]
        .map(|(name, spec)| names.object(POLICY, name, "policy", json!({"spec": spec})))
}

fn service_level(names: &Names, objective: f64) -> Value {
    let rate = |filter: &str| {
        let series = format!("mattermost_api_time_count{{namespace=\"{}\"{filter}}}", names.namespace);
        format!("sum(rate({series}[{{{{.window}}}}]))")
    };
    // With no errors there is no series, and the ratio would be missing instead of zero.
    let errors = rate(",status_code=~\"5..|429|499\"") + " or vector(0)";
    let slo = json!({
        "name": "api-availability",
        "objective": objective,
        "sli": {"events": {"errorQuery": errors, "totalQuery": rate("")}},
        "alerting": {"name": "MattermostApiErrors"},
    });
    names.object(SERVICE_LEVEL, &names.namespace, "slo", json!({"spec": {"service": names.namespace, "slos": [slo]}}))
}

/// A server that answers 410. No annotation does that on every ingress controller, and the operator drops nginx's snippets.
fn notice(names: &Names, settings: &InstallationSettings) -> [Value; 4] {
    let labels = names.labels("notice");
    let mut pod = confined_pod(
        "/tmp",
        json!([]),
        json!([{
            "name": "nginx",
            "image": settings.helpers.nginx_image,
            "command": ["nginx", "-e", "stderr", "-c", "/etc/notice/nginx.conf"],
            "volumeMounts": [{"name": "notice", "mountPath": "/etc/notice"}],
            "readinessProbe": {"tcpSocket": {"port": WEB_PORT}},
            "resources": {"requests": {"cpu": "1m", "memory": "8Mi"}},
        }]),
    );
    pod["volumes"] = json!([pod["volumes"][0], {"name": "notice", "configMap": {"name": NOTICE}}]);
    let template = json!({"metadata": {"labels": labels}, "spec": pod});
    let backend = json!({"service": {"name": NOTICE, "port": {"number": WEB_PORT}}});
    let rule =
        json!({"host": settings.domain, "http": {"paths": [{"path": "/", "pathType": "Prefix", "backend": backend}]}});
    let [files, deployment, service, mut ingress] = [
        (CONFIG_MAP, json!({"data": {"nginx.conf": include_str!("scripts/notice.conf")}})),
        (DEPLOYMENT, json!({"spec": {"replicas": 1, "selector": {"matchLabels": labels}, "template": template}})),
        (SERVICE, json!({"spec": {"selector": labels, "ports": [{"port": WEB_PORT}]}})),
        (INGRESS, json!({"spec": {"ingressClassName": settings.ingress_class, "rules": [rule]}})),
    ]
    .map(|(kind, body)| names.object(kind, NOTICE, "notice", body));
    if let Some(secret) = tls_secret(settings) {
        ingress["spec"]["tls"] = json!([{"hosts": [settings.domain], "secretName": secret}]);
    }
    if let Some(annotations) = ingress_annotations(settings) {
        ingress["metadata"]["annotations"] = annotations;
    }
    [files, deployment, service, ingress]
}

/// A pod that meets the `restricted` standard. Its containers can write only to the folder `scratch`, which they share.
pub(crate) fn confined_pod(scratch: &str, first: Value, containers: Value) -> Value {
    let confine = |container: &Value| {
        let mut container = container.clone();
        let own = json!({"name": "scratch", "mountPath": scratch});
        container["volumeMounts"] = items(&container["volumeMounts"]).cloned().chain([own]).collect();
        container["securityContext"] = json!({"allowPrivilegeEscalation": false, "readOnlyRootFilesystem": true, "capabilities": {"drop": ["ALL"]}});
        container
    };
    json!({
        "automountServiceAccountToken": false,
        "enableServiceLinks": false,
        "securityContext": {
            "runAsNonRoot": true, "runAsUser": NOBODY, "runAsGroup": NOBODY, "seccompProfile": {"type": "RuntimeDefault"},
        },
        "volumes": [{"name": "scratch", "emptyDir": {}}],
        "initContainers": items(&first).map(confine).collect::<Value>(),
        "containers": items(&containers).map(confine).collect::<Value>(),
    })
}
