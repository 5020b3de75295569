//! A connection's credential: as written, from a token file, or from an exec plugin, and renewed when it runs out.

use std::{
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use futures::future::BoxFuture;
use http::HeaderValue;
use jiff::{SignedDuration, Timestamp};
use rustls::sign::CertifiedKey;
use serde_json::json;
use slipway_model::{Error, ErrorCode, Result, Secret};
use tokio::sync::Mutex;

use super::{
    Connection, Program,
    complete::read_small,
    connection::{User, from_base64},
    tls,
};
use crate::identity::exec_credential;

const READ_FILE_AGAIN: SignedDuration = SignedDuration::from_secs(60);
/// For a plugin that gives what has already expired, as it seems to when this computer's clock is ahead.
const KEEP_EXPIRED: SignedDuration = SignedDuration::from_secs(10);

#[derive(Default)]
pub(super) struct Credential {
    pub token: Option<Secret>,
    /// `user:password`.
    pub password: Option<Secret>,
    pub certificate: Option<ClientCertificate>,
    /// By the wall clock, which goes on while the computer sleeps.
    pub until: Option<Timestamp>,
}

pub(super) struct ClientCertificate {
    pem: String,
    key_pem: Secret,
    key: Arc<CertifiedKey>,
}

impl ClientCertificate {
    pub fn new(certificate: Option<&[u8]>, key: Option<&[u8]>) -> Result<Option<Self>> {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        match (certificate, key) {
            (Some(pem), Some(key)) => {
                Ok(Some(Self { key: tls::client_key(pem, key)?, pem: text(pem), key_pem: Secret::new(text(key)) }))
            }
            (Some(_), None) => Err(Error::bad_input("Its client certificate has no key.").remedy("Add the key.")),
            (None, _) => Ok(None),
        }
    }
}

impl Credential {
    pub fn key(&self) -> Option<&Arc<CertifiedKey>> {
        self.certificate.as_ref().map(|certificate| &certificate.key)
    }

    pub fn authorization(&self) -> Result<Option<HeaderValue>> {
        let text = match (&self.token, &self.password) {
            (Some(token), _) => format!("Bearer {}", token.expose()),
            (None, Some(password)) => format!("Basic {}", BASE64_STANDARD.encode(password.expose())),
            (None, None) => return Ok(None),
        };
        let mut value = HeaderValue::try_from(text).map_err(|_| {
            Error::bad_input("Its token has a line break or a control character in it.").remedy("Put it on one line.")
        })?;
        value.set_sensitive(true);
        Ok(Some(value))
    }
}

/// What the kubeconfig itself holds.
pub(super) fn written(user: &User) -> Result<Credential> {
    let decode = |key, data: &Option<String>| data.as_deref().map(|data| from_base64(key, data)).transpose();
    let certificate = decode("client-certificate-data", &user.client_certificate_data)?;
    let key = decode("client-key-data", &user.client_key_data)?;
    let password = user.password.as_deref().unwrap_or_default();
    Ok(Credential {
        token: user.bearer().map(Secret::new),
        password: user.username.as_ref().map(|name| Secret::new(format!("{name}:{password}"))),
        certificate: ClientCertificate::new(certificate.as_deref(), key.as_deref())?,
        until: None,
    })
}

/// A short-lived token that Slipway makes itself.
pub struct Token {
    pub text: Secret,
    /// When to make another, which should be before the server refuses this one.
    pub until: Timestamp,
}

impl Token {
    /// What an exec plugin prints.
    pub fn exec_credential(&self) -> Secret {
        exec_credential(json!({"token": self.text.expose(), "expirationTimestamp": format!("{:.0}", self.until)}))
    }
}

pub type Mint = Arc<dyn Fn() -> BoxFuture<'static, Result<Token>> + Send + Sync>;

/// Clones share one credential, so that connecting again does not run a plugin again.
#[derive(Clone)]
pub struct SignIn {
    connection: Arc<Connection>,
    program: Option<Program>,
    mint: Option<Mint>,
    latest: Arc<Mutex<Option<Attempt>>>,
}

struct Attempt {
    ended: Instant,
    outcome: Result<Arc<Credential>>,
}

impl SignIn {
    /// Only for a connection whose [`Connection::consent`] was given. `program` is its plugin's, if it has one.
    pub fn new(connection: Connection, program: Option<Program>) -> Self {
        Self { connection: connection.into(), program, mint: None, latest: Arc::default() }
    }

    /// `mint` stands in for the connection's plugin, which is not run.
    pub fn minting(connection: Connection, mint: Mint) -> Self {
        Self { mint: Some(mint), ..Self::new(connection, None) }
    }

    pub fn connection(&self) -> &Connection {
        &self.connection
    }

    pub fn program(&self) -> Option<&Program> {
        self.program.as_ref()
    }

    /// What kubectl's plugin is to print.
    pub async fn exec_credential(&self) -> Result<Secret> {
        let credential = self.credential(None).await?;
        if credential.password.is_some() {
            let cause = "kubectl takes a password only from a file or an argument, where Slipway puts no secret.";
            return Err(Error::new(ErrorCode::Unsupported, cause).remedy("Export the kubeconfig, and use that."));
        }
        let certificate = credential.certificate.as_ref();
        Ok(exec_credential(json!({
            "token": credential.token.as_ref().map(Secret::expose),
            "clientCertificateData": certificate.map(|certificate| &certificate.pem),
            "clientKeyData": certificate.map(|certificate| certificate.key_pem.expose()),
        })))
    }

    pub(crate) async fn prepare(&self) -> Result<()> {
        self.credential(None).await.map(drop)
    }

    pub(crate) fn is_minting(&self) -> bool {
        self.mint.is_some()
    }

    pub(crate) fn can_renew(&self) -> bool {
        self.connection.user.exec.is_some() || self.connection.user.token_file.is_some()
    }

    pub(crate) fn has_failed_within(&self, span: Duration) -> bool {
        let failed = |latest: &Attempt| latest.outcome.is_err() && latest.ended.elapsed() < span;
        self.latest.try_lock().is_ok_and(|latest| latest.as_ref().is_some_and(failed))
    }

    /// `refused` is one that the server has just turned down. Callers who wait together share one attempt.
    pub(super) async fn credential(&self, refused: Option<Arc<Credential>>) -> Result<Arc<Credential>> {
        let asked = Instant::now();
        let mut latest = self.latest.clone().lock_owned().await;
        let is_good = |credential: &Arc<Credential>| {
            refused.as_ref().is_none_or(|refused| !Arc::ptr_eq(refused, credential))
                && credential.until.is_none_or(|until| Timestamp::now() < until)
        };
        if let Some(Attempt { ended, outcome }) = &*latest
            && (*ended > asked || outcome.as_ref().is_ok_and(is_good))
        {
            return outcome.clone();
        }
        // A task of its own, so that a request that gives up does not end a login in the browser.
        let sign_in = self.clone();
        let attempt = tokio::spawn(async move {
            let outcome = sign_in.obtain().await.map(Arc::new);
            latest.insert(Attempt { ended: Instant::now(), outcome }).outcome.clone()
        });
        attempt.await.map_err(Error::internal)?
    }

    async fn obtain(&self) -> Result<Credential> {
        let Connection { cluster, user, .. } = &*self.connection;
        let refused = |error| Error { code: ErrorCode::Unauthorised, ..error };
        let mut credential = match (&self.mint, &user.exec, &self.program) {
            (Some(mint), ..) => {
                let Token { text, until } = mint().await?;
                Credential { token: Some(text), until: Some(until), ..Credential::default() }
            }
            (None, Some(plugin), Some(program)) => plugin.run(program, cluster).await.map_err(refused)?,
            _ => written(user)?,
        };
        let now = Timestamp::now();
        if let Some(path) = user.token_file.clone() {
            let read = tokio::task::spawn_blocking(move || read_small(Path::new(&path)));
            let bytes = read.await.map_err(Error::internal)?.map_err(refused)?;
            credential.token = Some(Secret::new(String::from_utf8_lossy(&bytes).trim()));
            credential.until = Some(now + READ_FILE_AGAIN);
        }
        credential.until = credential.until.map(|until| if until > now { until } else { now + KEEP_EXPIRED });
        credential.authorization().map_err(refused)?;
        Ok(credential)
    }
}
