//! What all of a tenant's own pods have in common, and the profile's templates laid over that.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use slipway_addons::{Lists, merge};
use slipway_syncer::USER;

use super::in_root;
use crate::design::{COMPONENT, Design, FOLDERS};

pub const CLEANER: &str = "cleaner";

/// A pod with one container.
pub struct Program {
    /// Under `nested.templates`.
    pub key: &'static str,
    pub container: &'static str,
    pub image: String,
    /// Empty: the image's entry point. Upstream's images have no shell.
    pub command: &'static [&'static str],
    /// They come before the flags.
    pub arguments: Vec<String>,
    pub flags: Vec<(&'static str, String)>,
}

impl Program {
    /// `container` and `pod` are what it has beyond the usual. The profile's patch has the last word.
    pub fn template(self, design: &Design, container: Value, pod: Value) -> Value {
        let given = design.template(self.key);
        let mut flags: BTreeMap<String, String> =
            self.flags.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
        flags.extend(given.flags.unwrap_or_default());
        let mut arguments = self.arguments;
        arguments.extend(flags.iter().map(|(name, value)| format!("--{name}={value}")));
        let mut usual = json!({
            "name": self.container,
            "image": given.image.unwrap_or(self.image).replace("{version}", &design.version_tag()),
            "args": arguments,
            "securityContext": {
                "allowPrivilegeEscalation": false,
                "readOnlyRootFilesystem": true,
                "capabilities": {"drop": ["ALL"]},
            },
        });
        if !self.command.is_empty() {
            usual["command"] = json!(self.command);
        }
        merge(&mut usual, &container, Lists::Replace);
        let mut template = json!({"spec": {
            "containers": [usual],
            "automountServiceAccountToken": false,
            // etcd would take the variables of its own Service for settings.
            "enableServiceLinks": false,
            "nodeSelector": {"kubernetes.io/os": "linux"},
            "securityContext": {"runAsUser": USER, "runAsGroup": USER, "seccompProfile": {"type": "RuntimeDefault"}},
        }});
        merge(&mut template, &pod, Lists::Replace);
        merge(&mut template, &json!(given.patch.unwrap_or_default()), Lists::MergeByName);
        template
    }
}

/// Upstream's API server and CoreDNS have this as a file capability, and cannot be started without it.
pub fn may_bind() -> Value {
    json!({"capabilities": {"add": ["NET_BIND_SERVICE"]}})
}

/// For a folder that the kubelet made, which only root can write to. It still has no capability.
pub fn as_root() -> Value {
    json!({"runAsUser": 0, "runAsGroup": 0})
}

pub fn probe(scheme: &str, port: u16, path: &str) -> Value {
    json!({"httpGet": {"scheme": scheme, "port": port, "path": path}})
}

/// Often, since a new cluster waits for it, and forgiving, since a single replica has none to take over.
pub fn readiness(mut probe: Value) -> Value {
    merge(&mut probe, &json!({"periodSeconds": 1, "timeoutSeconds": 15, "failureThreshold": 5}), Lists::Replace);
    probe
}

/// Late, and not after a startup probe, which would hold back the first look at readiness.
pub fn liveness(mut probe: Value) -> Value {
    let patience = json!({"initialDelaySeconds": 120, "timeoutSeconds": 15, "failureThreshold": 8});
    merge(&mut probe, &patience, Lists::Replace);
    probe
}

/// Removes the tenant's folder from a node.
pub fn cleaner(design: &Design, node: &str, architecture: &str) -> Value {
    // The first comes from where all else does, but was built for amd64 alone.
    let image = if architecture == "amd64" { "registry.k8s.io/busybox:1.27.2" } else { "docker.io/library/busybox:1" };
    let program = Program {
        key: CLEANER,
        container: CLEANER,
        image: image.into(),
        command: &["rm"],
        arguments: vec!["-rf".into(), format!("/tenants/{}", design.id)],
        flags: Vec::new(),
    };
    let container = json!({
        "volumeMounts": [{"name": "tenants", "mountPath": "/tenants"}],
        // A patch may have run etcd as another user.
        "securityContext": {"capabilities": {"add": ["DAC_OVERRIDE"]}},
    });
    let pod = json!({"spec": {
        "nodeName": node,
        "restartPolicy": "OnFailure",
        "tolerations": [{"operator": "Exists"}],
        "securityContext": as_root(),
        "volumes": [{"name": "tenants", "hostPath": {"path": FOLDERS, "type": "DirectoryOrCreate"}}],
    }});
    let mut cleaner = in_root(design, "v1", "Pod", CLEANER, json!({}));
    merge(&mut cleaner, &program.template(design, container, pod), Lists::Replace);
    cleaner["metadata"]["labels"][COMPONENT] = CLEANER.into();
    cleaner
}
