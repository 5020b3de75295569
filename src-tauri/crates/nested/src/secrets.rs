//! The Secrets of the root namespace: the authorities, and one for each component with just what that needs.

use std::collections::BTreeSet;

use aws_lc_rs::digest::{SHA256, digest};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde::Serialize;
use serde_json::{Map, Value, json};
use slipway_cluster::{Identity, expiry_of};
use slipway_engine::StepContext;
use slipway_model::{Error, Millis, Result, Secret};
use slipway_syncer::{AUTHORITY_FILE, CERTIFICATE_FILE, KEY_FILE, KUBECONFIG_FILE, KUBELET_CLIENT, SETTINGS_FILE};

use crate::{
    design::{Component, Design},
    pki::{Authorities, Files, Leaf, Signer, encoded},
    render,
};

pub const AUTHORITIES: &str = "authorities";
pub const MASTERS: &str = "system:masters";
/// An annotation: the digest of the [`Recipe`] that a Secret was made by.
const RECIPE: &str = "slipway.dev/recipe";

/// All that decides a component's Secret but the new keys in it.
#[derive(Default, Serialize)]
pub struct Recipe {
    /// Files of the authorities.
    copied: Vec<&'static str>,
    written: Vec<(&'static str, String)>,
    /// Each with the files of its certificate and its key.
    leaves: Vec<(&'static str, &'static str, Leaf)>,
    kubeconfig: Option<(&'static str, Leaf)>,
    server: String,
    days: u16,
}

impl Recipe {
    /// `fronts` are the names and addresses at which the host serves the API.
    pub fn of(design: &Design, component: Component, fronts: &[String]) -> Self {
        let (server, days) = (format!("https://{}:443", design.api_address()), design.certificate_days());
        let empty = Self { server, days, ..Self::default() };
        match component {
            Component::Etcd => {
                let hosts = [design.etcd_peers(), vec![design.etcd_address().to_string(), "127.0.0.1".into()]].concat();
                let leaves = vec![
                    ("server.crt", "server.key", Leaf::server(Signer::Etcd, "etcd", hosts)),
                    // With names in it, a peer would be refused for as long as DNS has its former address.
                    ("peer.crt", "peer.key", Leaf::client(Signer::Etcd, "etcd-peer", None)),
                ];
                Self { copied: vec!["etcd-ca.crt"], leaves, ..empty }
            }
            Component::ApiServer => {
                let leaves = vec![
                    (
                        "server.crt",
                        "server.key",
                        Leaf::server(Signer::Cluster, "kube-apiserver", names(design, fronts)),
                    ),
                    ("etcd.crt", "etcd.key", Leaf::client(Signer::Etcd, "kube-apiserver-etcd-client", None)),
                    ("kubelet.crt", "kubelet.key", Leaf::client(Signer::Cluster, KUBELET_CLIENT, None)),
                    ("proxy.crt", "proxy.key", Leaf::client(Signer::FrontProxy, "front-proxy-client", None)),
                ];
                let copied = vec!["ca.crt", "etcd-ca.crt", "front-proxy-ca.crt", "sa.key", "sa.pub"];
                let written = vec![("admission.json", render::admission(design).to_string())];
                Self { copied, written, leaves, ..empty }
            }
            Component::ControllerManager => {
                let own = Leaf::client(Signer::Cluster, "system:kube-controller-manager", None);
                let copied = vec!["ca.crt", "ca.key", "front-proxy-ca.crt", "sa.key"];
                Self { copied, kubeconfig: Some(("kubeconfig", own)), ..empty }
            }
            Component::Syncer => {
                let serving = Leaf::server(Signer::Cluster, "syncer", vec![design.kubelet_host()]);
                let own = Leaf::client(Signer::Cluster, "slipway:syncer", Some(MASTERS));
                Self {
                    copied: vec![AUTHORITY_FILE],
                    written: vec![(SETTINGS_FILE, json!(design.syncer_settings()).to_string())],
                    leaves: vec![(CERTIFICATE_FILE, KEY_FILE, serving)],
                    kubeconfig: Some((KUBECONFIG_FILE, own)),
                    ..empty
                }
            }
        }
    }

    /// The Secret was made by this, and nothing in it has expired.
    pub fn is_met_by(&self, secret: &Value, now: Millis) -> bool {
        secret["metadata"]["annotations"][RECIPE] == digest_of(&json!(self)).as_str()
            && expiries(secret).iter().all(|(_, expires_at)| *expires_at > now)
    }

    pub fn issue(&self, design: &Design, name: &str, authorities: &Authorities, step: &StepContext) -> Result<Value> {
        let mut files = Files::new();
        for name in &self.copied {
            files.insert((*name).to_owned(), authorities.file(name)?.clone());
        }
        files.extend(self.written.iter().map(|(name, text)| ((*name).to_owned(), Secret::new(text.as_str()))));
        for (certificate_file, key_file, leaf) in &self.leaves {
            let (certificate, key) = authorities.sign(leaf, self.days)?;
            files.extend([((*certificate_file).to_owned(), certificate), ((*key_file).to_owned(), key)]);
        }
        if let Some((file, leaf)) = &self.kubeconfig {
            files.insert((*file).to_owned(), authorities.kubeconfig(leaf, self.days, &self.server)?);
        }
        let mut secret = secret(design, name, &files, step);
        secret["metadata"]["annotations"] = json!({RECIPE: digest_of(&json!(self))});
        Ok(secret)
    }
}

fn names(design: &Design, fronts: &[String]) -> Vec<String> {
    let usual = ["kubernetes", "kubernetes.default", "kubernetes.default.svc", "localhost", "127.0.0.1"];
    let own = [format!("kubernetes.default.svc.{}", design.resolved.domain), design.api_address().to_string()];
    let all = usual.map(String::from).into_iter().chain(own).chain(fronts.iter().cloned());
    let distinct: BTreeSet<String> = all.chain(design.api.certificate_names()).collect();
    distinct.into_iter().collect()
}

/// The keys are kept out of the step's log, since a webhook's refusal may quote what it was sent.
pub fn secret(design: &Design, name: &str, files: &Files, step: &StepContext) -> Value {
    let mut data = Map::new();
    for (file, content) in files {
        if file.ends_with(".key") || file.ends_with("kubeconfig") {
            step.redact(content);
            step.redact(&Secret::new(encoded(content)));
        }
        data.insert(file.clone(), encoded(content).into());
    }
    render::in_root(design, "v1", "Secret", name, json!({"data": data}))
}

pub fn files_in(secret: &Value) -> Files {
    let decoded = |content: &Value| String::from_utf8(BASE64_STANDARD.decode(content.as_str()?).ok()?).ok();
    let data = secret["data"].as_object().into_iter().flatten();
    data.filter_map(|(file, content)| Some((file.clone(), Secret::new(decoded(content)?)))).collect()
}

/// Of each certificate in it, by its file's name without the ending.
pub fn expiries(secret: &Value) -> Vec<(String, Millis)> {
    let expiry = |(file, content): (String, Secret)| match file.strip_suffix(".crt") {
        Some(stem) => Some((stem.to_owned(), expiry_of(&encoded(&content))?)),
        None if file.ends_with("kubeconfig") => {
            Some(("client".to_owned(), Identity::from_kubeconfig(&content).ok()?.expires_at()?))
        }
        None => None,
    };
    files_in(secret).into_iter().filter_map(expiry).collect()
}

/// For a pod's template, so that a new Secret restarts it.
pub fn stamp(secret: Option<&Value>) -> Result<String> {
    let secret = secret.ok_or_else(|| Error::internal("The component's Secret is gone.").remedy("Resume."))?;
    Ok(digest_of(&secret["data"]))
}

fn digest_of(value: &Value) -> String {
    let mut sorted = value.clone();
    sorted.sort_all_objects();
    hex::encode(&digest(&SHA256, sorted.to_string().as_bytes()).as_ref()[..8])
}
