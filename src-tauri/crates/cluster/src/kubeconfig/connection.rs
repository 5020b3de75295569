//! A context's cluster and user, with their files read in. Fields have the names that a kubeconfig gives them.

use std::collections::BTreeMap;

use base64::{
    Engine,
    prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use slipway_model::{Consent, Error, Millis, Result, Secret};

use super::plugin::Plugin;
use crate::{Exportable, Identity, expiry_of, identity::exec_user};

/// It holds secrets, so it has no `Debug`.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Connection {
    pub(super) cluster: Cluster,
    pub(super) user: User,
    pub(super) namespace: Option<String>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(super) struct Cluster {
    pub server: String,
    pub certificate_authority: Option<String>,
    pub certificate_authority_data: Option<String>,
    pub insecure_skip_tls_verify: bool,
    pub tls_server_name: Option<String>,
    pub proxy_url: Option<String>,
    pub extensions: Vec<Value>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(super) struct User {
    pub client_certificate: Option<String>,
    pub client_certificate_data: Option<String>,
    pub client_key: Option<String>,
    pub client_key_data: Option<String>,
    pub token: Option<String>,
    #[serde(rename = "tokenFile")]
    pub token_file: Option<String>,
    pub username: Option<String>,
    pub password: Option<String>,
    pub auth_provider: Option<AuthProvider>,
    pub exec: Option<Plugin>,
    #[serde(flatten)]
    pub impersonation: Impersonation,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(super) struct Impersonation {
    pub r#as: Option<String>,
    pub as_uid: Option<String>,
    pub as_groups: Vec<String>,
    pub as_user_extra: BTreeMap<String, Vec<String>>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct AuthProvider {
    pub name: String,
    pub config: BTreeMap<String, String>,
}

impl User {
    pub fn bearer(&self) -> Option<&String> {
        self.token.as_ref().or_else(|| self.auth_provider.as_ref()?.config.get("id-token"))
    }
}

impl Connection {
    pub(crate) fn of_identity(identity: &Identity, server: &str) -> Result<Self> {
        let document = identity.document("slipway", server);
        let parts = json!({"cluster": document["clusters"][0]["cluster"], "user": document["users"][0]["user"]});
        serde_json::from_value(parts).map_err(Error::internal)
    }

    /// One whose `command` prints its credential, given these `variables`. `authority` is base64 of PEM.
    pub fn through_plugin(
        server: &str,
        authority: &str,
        command: &[String],
        variables: &[(&str, &str)],
    ) -> Result<Self> {
        let mut exec = exec_user(command);
        exec["env"] = variables.iter().map(|(name, value)| json!({"name": name, "value": value})).collect();
        let cluster = json!({"server": server, "certificate-authority-data": authority});
        serde_json::from_value(json!({"cluster": cluster, "user": {"exec": exec}})).map_err(Error::internal)
    }

    pub fn to_secret(&self) -> Result<Secret> {
        serde_json::to_string(self).map(Secret::new).map_err(Error::internal)
    }

    pub fn from_secret(secret: &Secret) -> Result<Self> {
        serde_json::from_str(secret.expose()).map_err(|_| Error::internal("The saved credential cannot be read."))
    }

    pub fn server(&self) -> &str {
        &self.cluster.server
    }

    /// The exec plugin's program, and its kubeconfig's advice on installing it.
    pub fn plugin(&self) -> Option<(&str, Option<&str>)> {
        self.user.exec.as_ref().map(|plugin| (&*plugin.command, plugin.install_hint.as_deref()))
    }

    /// With its plugin's program at `path`.
    pub fn with_program(mut self, path: &str) -> Self {
        self.user.exec.iter_mut().for_each(|plugin| plugin.command = path.into());
        self
    }

    /// The way of signing in, in a few words.
    pub fn way_in(&self) -> String {
        let user = &self.user;
        let ways = [
            (user.client_certificate_data.is_some(), "client certificate"),
            (user.token_file.is_some(), "token file"),
            (user.token.is_some() && user.token_file.is_none(), "token"),
            (user.auth_provider.is_some(), "OIDC token"),
            (user.username.is_some(), "password"),
            (user.exec.is_some(), "command"),
        ];
        let ways: Vec<_> = ways.into_iter().filter_map(|(is_used, way)| is_used.then_some(way)).collect();
        let acting = user.impersonation.r#as.as_ref().map(|name| format!(", acting as {name}")).unwrap_or_default();
        if ways.is_empty() { "no credential".into() } else { ways.join(" and ") + &acting }
    }

    pub fn consent(&self) -> Option<Consent> {
        let server = self.cluster.server.clone();
        match (&self.user.exec, &self.user.token_file) {
            (Some(plugin), _) => Some(Consent::Command { line: plugin.line(), server }),
            (_, path) => Some(Consent::TokenFile { path: path.clone()?, server }),
        }
    }

    /// All that an approval covers: what is run or read, and who receives the result.
    pub fn approved_part(&self) -> Secret {
        Secret::new(json!([self.user.exec, self.user.token_file, self.cluster]).to_string())
    }

    /// The earliest of the client certificate's and the token's. A file's or a plugin's token renews itself.
    pub fn expires_at(&self) -> Option<Millis> {
        let certificate = self.user.client_certificate_data.as_deref().and_then(expiry_of);
        let token = self.user.bearer().filter(|_| self.user.token_file.is_none()).and_then(|token| jwt_expiry(token));
        certificate.into_iter().chain(token).min()
    }

    /// A kubeconfig that holds no secret, and the proxy that it had to leave out for its password.
    pub fn exec_kubeconfig(&self, name: &str, command: &[String]) -> (String, Option<Secret>) {
        let user = User { impersonation: self.user.impersonation.clone(), ..User::default() };
        let mut bare = Self { user, ..self.clone() };
        let proxy = bare.cluster.proxy_url.take_if(|url| url.contains('@')).map(Secret::new);
        let mut document = bare.document(name, self.server());
        if self.user != bare.user {
            document["users"][0]["user"]["exec"] = exec_user(command);
        }
        (document.to_string(), proxy)
    }
}

impl Exportable for Connection {
    fn document(&self, name: &str, server: &str) -> Value {
        let cluster = Cluster { server: server.into(), ..self.cluster.clone() };
        let mut user = without_blanks(json!(self.user));
        if let Some(exec) = user.get_mut("exec") {
            *exec = without_blanks(exec.take());
        }
        let context = without_blanks(json!({"cluster": name, "user": name, "namespace": self.namespace}));
        json!({
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": name, "cluster": without_blanks(json!(cluster))}],
            "users": [{"name": name, "user": user}],
            "contexts": [{"name": name, "context": context}],
            "current-context": name,
        })
    }

    /// The user's file is where the credential came from, and may hold a newer one by now.
    fn may_replace(&self, cluster: &Value, user: &Value) -> bool {
        let ours = self.document("", self.server());
        *cluster == ours["clusters"][0]["cluster"] && *user == ours["users"][0]["user"]
    }
}

/// Drops the keys whose values mean the same as no value.
pub(super) fn without_blanks(mut object: Value) -> Value {
    let blanks = [Value::Null, json!(false), json!(""), json!([]), json!({})];
    object.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !blanks.contains(value)));
    object
}

pub(super) fn from_base64(key: &str, data: &str) -> Result<Vec<u8>> {
    BASE64_STANDARD.decode(data.split_whitespace().collect::<String>()).map_err(|_| {
        Error::bad_input(format!("Its `{key}` is not base64."))
            .remedy("Get a whole copy: `kubectl config view` leaves credentials out unless it is given --raw.")
    })
}

fn jwt_expiry(token: &str) -> Option<Millis> {
    let claims = BASE64_URL_SAFE_NO_PAD.decode(token.split('.').nth(1)?.trim_end_matches('=')).ok()?;
    let seconds = serde_json::from_slice::<Value>(&claims).ok()?["exp"].as_f64()?;
    Some(jiff::Timestamp::from_second(seconds as i64).ok()?.as_millisecond())
}
