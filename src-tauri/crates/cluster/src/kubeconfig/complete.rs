//! Checks a context's cluster and user, and reads in the files that they name. It dials nothing and runs nothing.

use std::{
    io,
    path::{Path, PathBuf},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use slipway_model::{
    Error, ErrorCode, Result,
    input::{Tolerate, open_regular, read_text},
};
use url::Url;

use super::{
    Connection, Document,
    connection::{Cluster, User, from_base64, without_blanks},
    proxy, sign_in, tls, transport,
};

const MAX_FILE_BYTES: usize = 1 << 20;

/// A cluster or a user, and the file that its paths start from.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub body: &'a Value,
    pub document: &'a Document,
}

pub(super) fn complete(
    cluster: Entry,
    user: Option<Entry>,
    namespace: Option<String>,
    warnings: &mut Vec<Error>,
) -> Result<Connection> {
    let mut warn = |cause: &str, remedy: &str| warnings.push(Error::bad_input(cause).remedy(remedy));
    let cluster = complete_cluster(cluster)?;
    let is_encrypted = cluster.server.starts_with("https:");
    let user = user.filter(|_| is_encrypted).map(complete_user).transpose()?.unwrap_or_default();
    if !is_encrypted {
        warn("The connection is not encrypted, so as in kubectl no credential is sent.", "Use an https:// server.");
    } else if user == User::default() {
        warn("It has no credential, and few clusters answer without one.", "Give the context a user who has one.");
    }
    if cluster.insecure_skip_tls_verify {
        warn(
            "It turns off the check of the server's certificate, so anyone on the way can take the credential.",
            "Replace `insecure-skip-tls-verify` with the cluster's `certificate-authority`.",
        );
    }
    if user.auth_provider.is_some() {
        warn("Slipway uses its OIDC token but cannot renew it.", "Sign in with the kubelogin exec plugin instead.");
    }
    Ok(Connection { cluster, user, namespace })
}

fn complete_cluster(entry: Entry) -> Result<Cluster> {
    let mut cluster: Cluster = entry.typed("cluster")?;
    cluster.server = server_url(&cluster.server)?;
    entry.embed(cluster.certificate_authority.take(), &mut cluster.certificate_authority_data)?;
    if cluster.insecure_skip_tls_verify && cluster.certificate_authority_data.is_some() {
        return Err(Error::bad_input("It has both a certificate authority and `insecure-skip-tls-verify`.")
            .remedy("Remove `insecure-skip-tls-verify`; kubectl refuses the two together too."));
    }
    tls::authorities(&cluster)?;
    tls::server_name(&cluster)?;
    proxy::named_by(&cluster)?;
    Ok(cluster)
}

fn server_url(written: &str) -> Result<String> {
    let refuse = |cause: &str| Error::bad_input(cause).remedy("Give a `server` such as https://k8s.example.com:6443.");
    let written = match written.trim() {
        "" => return Err(refuse("Its cluster has no server.")),
        full if full.contains("://") => full.to_owned(),
        bare => format!("https://{bare}"),
    };
    let url = Url::parse(&written).map_err(|error| refuse(&format!("Its server is not a URL: {error}.")))?;
    if !matches!(url.scheme(), "https" | "http") || url.as_str().parse::<http::Uri>().is_err() {
        return Err(refuse("Its server is not an https:// or http:// URL."));
    }
    if !url.username().is_empty() || url.password().is_some() || url.query().is_some() || url.fragment().is_some() {
        return Err(refuse("Its server's URL has a user, a query or a fragment in it."));
    }
    // As written where that will do, so that an export says what the original said.
    let is_plain = written.starts_with(url.scheme()) && written.is_ascii() && written.parse::<http::Uri>().is_ok();
    Ok(if is_plain { &written } else { url.as_str() }.trim_end_matches('/').into())
}

fn complete_user(entry: Entry) -> Result<User> {
    let mut user: User = entry.typed("user")?;
    entry.embed(user.client_certificate.take(), &mut user.client_certificate_data)?;
    entry.embed(user.client_key.take(), &mut user.client_key_data)?;
    if let Some(token) = &mut user.token {
        *token = token.trim().into();
    }
    if user.token.as_deref() == Some("REDACTED") {
        return Err(Error::bad_input("Its token was left out of this copy.")
            .remedy("Get a whole copy: `kubectl config view` leaves credentials out unless it is given --raw."));
    }
    if let Some(written) = &mut user.token_file {
        let path = entry.path(written)?;
        open_regular(&path).map_err(|error| unreadable(&path, &error))?;
        *written = path.display().to_string();
    }
    let has_token = user.token.is_some() || user.token_file.is_some();
    if has_token && user.username.is_some() {
        return Err(Error::bad_input("Its user has both a token and a password.").remedy("Keep one of them."));
    }
    // kubectl runs no plugin for a user who has a credential already.
    if has_token || user.username.is_some() || user.client_certificate_data.is_some() {
        user.exec = None;
    }
    if let Some(plugin) = &mut user.exec {
        plugin.check()?;
        if plugin.command.contains(std::path::is_separator) {
            plugin.command = entry.path(&plugin.command)?.display().to_string();
        }
    }
    check_provider(&user)?;
    sign_in::written(&user)?.authorization()?;
    transport::impersonation_headers(&user.impersonation)?;
    Ok(user)
}

fn check_provider(user: &User) -> Result<()> {
    let Some(provider) = &user.auth_provider else { return Ok(()) };
    let (cause, remedy) = match &*provider.name {
        _ if user.exec.is_some() => ("Its user has both `exec` and `auth-provider`.".into(), "Keep one of them."),
        "oidc" if user.bearer().is_some_and(|token| !token.is_empty()) => return Ok(()),
        "oidc" => ("Its OIDC provider has no `id-token` yet.".into(), "Run kubectl with it once, and import it again."),
        name => (
            format!("It signs in with the `{name}` auth-provider, which kubectl no longer has either."),
            match name {
                "gcp" => "Install gke-gcloud-auth-plugin, and run `gcloud container clusters get-credentials` again.",
                "azure" => "Convert it with `kubelogin convert-kubeconfig`.",
                _ => "Get a kubeconfig that uses an exec plugin.",
            },
        ),
    };
    Err(Error::new(ErrorCode::Unsupported, cause).remedy(remedy))
}

impl Entry<'_> {
    /// serde's own message would quote the value, so the key at fault is found by trying each alone.
    fn typed<T: DeserializeOwned>(&self, kind: &str) -> Result<T> {
        let mut body = if self.body.is_null() { json!({}) } else { without_blanks(self.body.clone()) };
        loosen(&mut body);
        let reads = |body: &Value| T::deserialize(body).ok().filter(|_| body.is_object());
        reads(&body).ok_or_else(|| {
            let mut fields = body.as_object().into_iter().flatten();
            let cause = match fields.find(|(key, value)| reads(&json!({ *key: value })).is_none()) {
                Some((key, _)) => format!("The `{key}` of its {kind} has the wrong form."),
                None => format!("Its {kind} is not a mapping."),
            };
            Error::bad_input(cause).remedy("Mend it in the kubeconfig.")
        })
    }

    fn path(&self, written: &str) -> Result<PathBuf> {
        match &self.document.path {
            _ if Path::new(written).is_absolute() => Ok(written.into()),
            Some(file) => Ok(file.with_file_name("").join(written).components().collect()),
            None => Err(Error::bad_input(format!("It refers to {written}, and pasted text has no folder to look in."))
                .remedy("Import the file itself, or paste what `kubectl config view --raw --flatten` prints.")),
        }
    }

    fn embed(&self, file: Option<String>, data: &mut Option<String>) -> Result<()> {
        if let (Some(file), None) = (file, &data) {
            *data = Some(BASE64_STANDARD.encode(read_small(&self.path(&file)?)?));
        }
        // Kept on one line, however it was wrapped.
        if let Some(data) = data
            && let Ok(bytes) = from_base64("", data)
        {
            *data = BASE64_STANDARD.encode(bytes);
        }
        Ok(())
    }
}

/// A null is no value, and outside `extensions` a number is text that was not quoted.
fn loosen(value: &mut Value) {
    match value {
        Value::Number(number) => *value = number.to_string().into(),
        Value::Array(items) => items.iter_mut().for_each(loosen),
        Value::Object(fields) => {
            fields.retain(|_, value| !value.is_null());
            fields.iter_mut().filter(|(key, _)| *key != "extensions").for_each(|(_, value)| loosen(value));
        }
        _ => {}
    }
}

/// A certificate, a key or a token.
pub(super) fn read_small(path: &Path) -> Result<Vec<u8>> {
    let text = open_regular(path).and_then(|file| read_text(file, MAX_FILE_BYTES, Tolerate::Anywhere));
    Ok(text.map_err(|error| unreadable(path, &error))?.expose().as_bytes().to_vec())
}

fn unreadable(path: &Path, error: &io::Error) -> Error {
    Error::bad_input(format!("It needs {}, which cannot be read: {error}.", path.display()))
        .remedy("Put the file there, or correct its path in the kubeconfig and import that.")
}
