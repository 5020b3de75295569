//! A pod as the host is to run it. Only the fields that are named here get there.

use std::collections::HashMap;

use serde_json::{Value, json};
use slipway_model::profile::Allowance;

use super::{downward, environment, placement, references, tokens};
use crate::{
    Settings,
    copies::shell,
    dns_address,
    json::{each_at, fields, find, items, name, pick, push, set, take, text},
    kinds::{Key, Kind},
    names::is_plain,
    side::{Fault, Outcome},
};

pub const CONTAINER_LISTS: [&str; 3] = ["initContainers", "containers", "ephemeralContainers"];
/// An annotation with the images that the tenant asked for, which the host's admission may have rewritten.
pub const IMAGES: &str = "tenant.slipway.dev/images";

const KEPT: [&str; 23] = [
    "activeDeadlineSeconds",
    "affinity",
    "containers",
    "dnsConfig",
    "dnsPolicy",
    "ephemeralContainers",
    "hostAliases",
    "hostIPC",
    "hostNetwork",
    "hostPID",
    "hostUsers",
    "hostnameOverride",
    "imagePullSecrets",
    "initContainers",
    "nodeSelector",
    "os",
    "resources",
    "restartPolicy",
    "securityContext",
    "shareProcessNamespace",
    "terminationGracePeriodSeconds",
    "topologySpreadConstraints",
    "volumes",
];
const VOLUME_KINDS: [&str; 8] =
    ["configMap", "secret", "emptyDir", "downwardAPI", "projected", "persistentVolumeClaim", "ephemeral", "image"];
const PROJECTED_KINDS: [&str; 4] = ["configMap", "secret", "downwardAPI", "serviceAccountToken"];
/// What a kubelet does for a container. With a `host`, it dials that from the node, where no network policy holds.
const HANDLERS: [&str; 5] =
    ["/livenessProbe", "/readinessProbe", "/startupProbe", "/lifecycle/postStart", "/lifecycle/preStop"];
const LONGEST_HOSTNAME: usize = 63;
const MOST_NAMESERVERS: usize = 3;

/// What a pod's copy depends on besides the pod.
#[derive(Default)]
pub struct Surroundings {
    /// The config maps and secrets that it names.
    pub configuration: HashMap<(Kind, String), Option<Value>>,
    /// Those of its namespace, if it wants links to them.
    pub services: Vec<Value>,
    /// A list of all, if it selects any by label.
    pub namespaces: Value,
}

pub fn containers(pod: &Value) -> Vec<&Value> {
    CONTAINER_LISTS.into_iter().flat_map(|list| items(&pod["spec"][list])).collect()
}

/// Not one that the host has added. The list counts: a tenant can give an ephemeral container a sidecar's name.
pub fn share_container(original: &Value, copy: &Value, container: &str) -> bool {
    let has = |pod: &Value, list: &str| find(&pod["spec"][list], "name", container).is_some();
    CONTAINER_LISTS.into_iter().any(|list| has(original, list) && has(copy, list))
}

/// All that is found at `path` in any container.
pub fn in_containers<'a>(spec: &'a mut Value, path: &str) -> Vec<&'a mut Value> {
    let lists = spec.as_object_mut().into_iter().flatten().filter(|(key, _)| CONTAINER_LISTS.contains(&key.as_str()));
    lists.flat_map(|(_, list)| each_at(list, path)).collect()
}

/// The host's Pod Security has the last word. What is root on a node is refused here too, should that be off.
pub fn check(settings: &Settings, pod: &Value) -> Outcome {
    let spec = &pod["spec"];
    let unsupported =
        |what: &str| -> Outcome { Err(Fault::Refused(format!("A nested cluster cannot give it {what}."))) };
    let mut privileges: Vec<&str> =
        ["hostNetwork", "hostPID", "hostIPC"].into_iter().filter(|key| spec[*key] == true).collect();
    if containers(pod).iter().any(|container| container["securityContext"]["privileged"] == true) {
        privileges.push("privileged");
    }
    for container in containers(pod) {
        for handler in HANDLERS.into_iter().filter_map(|place| container.pointer(place)) {
            for (action, field) in [("httpGet", "httpGet.host"), ("tcpSocket", "tcpSocket.host")] {
                if !text(&handler[action]["host"]).is_empty() {
                    privileges.push(field);
                }
            }
        }
    }
    for volume in items(&spec["volumes"]) {
        for kind in fields(volume).keys() {
            if kind == "hostPath" {
                privileges.push("hostPath");
            } else if kind != "name" && !VOLUME_KINDS.contains(&kind.as_str()) {
                return unsupported(&format!("a volume of the kind `{kind}`"));
            }
        }
        for source in items(&volume["projected"]["sources"]) {
            if let Some(kind) = fields(source).keys().find(|kind| !PROJECTED_KINDS.contains(&kind.as_str())) {
                return unsupported(&format!("a projected `{kind}`"));
            }
        }
    }
    if !items(&spec["resourceClaims"]).is_empty() {
        return unsupported("`resourceClaims`");
    }
    if let Some((kind, name)) = references::configuration(pod).into_iter().find(|(_, name)| !is_plain(name)) {
        return Err(Fault::Refused(format!("No {} can be called {name:?}.", kind.name())));
    }
    match privileges.first() {
        Some(what) if !settings.allows(Allowance::Privileged) => {
            Err(Fault::Refused(format!("It asks for `{what}`, and `nested.allow` lacks `privileged`.")))
        }
        _ => Ok(()),
    }
}

pub fn translate(settings: &Settings, original: &Value, around: &Surroundings) -> Value {
    let key = Key::of(original);
    let mut spec = pick(&original["spec"], &KEPT);
    spec["automountServiceAccountToken"] = false.into();
    spec["enableServiceLinks"] = false.into();
    spec["hostname"] = hostname(original).into();
    resolve_in_tenant(settings, &key.namespace, &mut spec);
    // It reads the tenant's names, so it comes before they are replaced.
    environment::add_services(settings, around, &mut spec);
    references::rename(&key, &mut spec);
    tokens::mount(&key, &mut spec);
    downward::redirect(&mut spec);
    placement::narrow(settings, original, &around.namespaces, &mut spec);
    let mut copy = labelled(settings, original);
    copy["spec"] = spec;
    copy
}

/// The copy without its spec.
pub fn labelled(settings: &Settings, original: &Value) -> Value {
    let mut copy = shell(settings, original);
    let annotations = &mut copy["metadata"]["annotations"];
    downward::annotate(original, annotations);
    let mut images = json!({});
    for container in containers(original) {
        images[text(&container["name"])] = container["image"].clone();
    }
    annotations[IMAGES] = images.to_string().into();
    copy
}

/// A pod's name may have dots and be longer than this field may.
fn hostname(pod: &Value) -> String {
    let chosen = pod["spec"]["hostname"].as_str().unwrap_or(name(pod));
    let cut: String = chosen.replace('.', "-").chars().take(LONGEST_HOSTNAME).collect();
    cut.trim_end_matches('-').to_owned()
}

fn resolve_in_tenant(settings: &Settings, namespace: &str, spec: &mut Value) {
    match text(&spec["dnsPolicy"]) {
        // As in any cluster, such a pod resolves as its node does.
        "ClusterFirst" if spec["hostNetwork"] == true => spec["dnsPolicy"] = "Default".into(),
        "ClusterFirst" | "ClusterFirstWithHostNet" => {
            let (own, domain) = (take(spec, "dnsConfig"), &settings.domain);
            let mut config = json!({
                "nameservers": [dns_address(settings.services)],
                "searches": [format!("{namespace}.svc.{domain}"), format!("svc.{domain}"), domain],
            });
            for (key, most) in [("nameservers", MOST_NAMESERVERS), ("searches", usize::MAX)] {
                for added in items(&own[key]) {
                    if items(&config[key]).len() < most && !items(&config[key]).contains(added) {
                        push(&mut config, key, added.clone());
                    }
                }
            }
            set(&mut config, "options", own["options"].clone());
            if find(&own["options"], "name", "ndots").is_none() {
                push(&mut config, "options", json!({"name": "ndots", "value": "5"}));
            }
            spec["dnsPolicy"] = "None".into();
            spec["dnsConfig"] = config;
        }
        _ => {}
    }
}
