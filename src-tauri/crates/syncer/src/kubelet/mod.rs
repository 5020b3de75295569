//! The port at which the tenant's API server expects a kubelet. Only that server is served.

mod relay;
mod route;

use std::{
    fmt::Display,
    io,
    net::{IpAddr, Ipv4Addr, Ipv6Addr},
    path::Path,
    sync::Arc,
    time::Duration,
};

use rustls::{
    RootCertStore, ServerConfig,
    crypto::aws_lc_rs::default_provider,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    server::WebPkiClientVerifier,
};
use slipway_model::{Error, ErrorCode, Result};
use tokio::{
    io::AsyncWriteExt,
    net::{TcpListener, TcpStream},
    task::JoinSet,
    time::{sleep, timeout},
};
use tokio_rustls::{TlsAcceptor, server::TlsStream};

use crate::{
    AUTHORITY_FILE, CERTIFICATE_FILE, KEY_FILE, KUBELET_CLIENT, KUBELET_PORT, Syncer,
    in_pod::{REMEDY, read},
};

const GREETING_DEADLINE: Duration = Duration::from_secs(10);
const PAUSE_AFTER_FAILED_ACCEPT: Duration = Duration::from_millis(100);

type Caller = TlsStream<TcpStream>;

pub struct Port {
    tls: TlsAcceptor,
    address: Option<IpAddr>,
}

impl Port {
    pub fn new(folder: &Path, host: &str) -> Result<Self> {
        let unusable = |file: &str, why: &dyn Display| {
            Error::bad_input(format!("It cannot be used: {why}.")).about(folder.join(file).display()).remedy(REMEDY)
        };
        let certificates = |file: &str| -> Result<Vec<CertificateDer<'static>>> {
            let pem = read(&folder.join(file))?;
            let parsed: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(&pem).collect();
            parsed.map_err(|error| unusable(file, &error))
        };
        let (provider, mut roots) = (Arc::new(default_provider()), RootCertStore::empty());
        roots.add_parsable_certificates(certificates(AUTHORITY_FILE)?);
        let callers = WebPkiClientVerifier::builder_with_provider(Arc::new(roots), provider.clone()).build();
        let callers = callers.map_err(|error| unusable(AUTHORITY_FILE, &error))?;
        // The parser's error could quote the key.
        let key = PrivateKeyDer::from_pem_slice(&read(&folder.join(KEY_FILE))?);
        let key = key.map_err(|_| unusable(KEY_FILE, &"it holds no private key"))?;
        let config = ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
        let config = config.map_err(Error::internal)?.with_client_cert_verifier(callers);
        let config = config.with_single_cert(certificates(CERTIFICATE_FILE)?, key);
        let config = config.map_err(|error| unusable(CERTIFICATE_FILE, &error))?;
        Ok(Self { tls: TlsAcceptor::from(Arc::new(config)), address: host.parse().ok() })
    }

    /// It ends only if the port cannot be opened.
    pub async fn serve(self, syncer: Arc<Syncer>) -> Error {
        let listener = match self.listen().await {
            Ok(listener) => listener,
            Err(error) => {
                return Error::new(ErrorCode::Conflict, format!("Port {KUBELET_PORT} cannot be opened: {error}."))
                    .remedy("Run the syncer in a pod with a network of its own.");
            }
        };
        let mut calls = JoinSet::new();
        loop {
            match listener.accept().await {
                Ok((socket, _)) => drop(calls.spawn(attend(self.tls.clone(), syncer.clone(), socket))),
                Err(_) => sleep(PAUSE_AFTER_FAILED_ACCEPT).await,
            }
            while calls.try_join_next().is_some() {}
        }
    }

    async fn listen(&self) -> io::Result<TcpListener> {
        // IPv6's wildcard takes both families, where the pod has IPv6 at all.
        let first = self.address.unwrap_or(Ipv6Addr::UNSPECIFIED.into());
        match TcpListener::bind((first, KUBELET_PORT)).await {
            Err(_) if self.address.is_none() => {
                TcpListener::bind((IpAddr::from(Ipv4Addr::UNSPECIFIED), KUBELET_PORT)).await
            }
            bound => bound,
        }
    }
}

/// One request. Failures are not logged: each readiness probe is one, and a caller may hang up when it likes.
async fn attend(tls: TlsAcceptor, syncer: Arc<Syncer>, socket: TcpStream) {
    let _ = socket.set_nodelay(true);
    let Ok(Ok(mut caller)) = timeout(GREETING_DEADLINE, tls.accept(socket)).await else { return };
    let Ok(Ok(head)) = timeout(GREETING_DEADLINE, relay::read_head(&mut caller)).await else { return };
    let _ = if is_api_server(&caller) {
        relay::answer(&syncer, &mut caller, head).await
    } else {
        relay::refuse(&mut caller, http::StatusCode::FORBIDDEN, "Only the cluster's API server is served.").await
    };
    let _ = caller.shutdown().await;
}

/// The same authority signs every user's certificate, and a user must not get past the tenant's RBAC.
fn is_api_server(caller: &Caller) -> bool {
    let Some(leaf) = caller.get_ref().1.peer_certificates().and_then(<[_]>::first) else { return false };
    let Ok((_, certificate)) = x509_parser::parse_x509_certificate(leaf.as_ref()) else { return false };
    let names: Vec<_> = certificate.subject().iter_common_name().map(|name| name.as_str().ok()).collect();
    names == [Some(KUBELET_CLIENT)]
}
