//! Sends requests over a connection. Credentials change underneath, so that a client can live for days.

use std::{
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use futures::FutureExt;
use http::{HeaderMap, HeaderName, HeaderValue, Request, Response, StatusCode, Uri, header};
use hyper::body::Incoming;
use hyper_rustls::{DefaultServerNameResolver, FixedServerNameResolver, HttpsConnector, ResolveServerName};
use hyper_util::{
    client::legacy::Client,
    rt::{TokioExecutor, TokioTimer},
};
use kube::client::{Body, middleware::BaseUriLayer};
use rustls::sign::CertifiedKey;
use slipway_model::{Error, Result};
use tower::{BoxError, Layer, ServiceExt, service_fn};

use super::{
    SignIn,
    connection::Impersonation,
    proxy::{self, Dialler},
    sign_in::Credential,
    tls,
};

type Pool = Client<HttpsConnector<Dialler>, Body>;

/// For all the pauses that a busy server asks of one request. Well within a request's deadline.
const PATIENCE: Duration = Duration::from_secs(15);

pub(crate) struct Transport {
    sign_in: SignIn,
    server: Uri,
    dialler: Dialler,
    verifier: tls::Verifier,
    headers: HeaderMap,
    /// Connections belong to the client certificate that opened them.
    pool: Mutex<Option<(Option<Arc<CertifiedKey>>, Pool)>>,
}

impl Transport {
    pub async fn new(sign_in: SignIn, heeds_proxy_variables: bool) -> Result<Arc<Self>> {
        let build = move || {
            let (cluster, user) = (&sign_in.connection().cluster, &sign_in.connection().user);
            let proxy = match proxy::named_by(cluster)? {
                None if heeds_proxy_variables => proxy::from_environment(cluster)?,
                named => named,
            };
            let mut headers = impersonation_headers(&user.impersonation)?;
            headers
                .insert(header::USER_AGENT, HeaderValue::from_static(concat!("slipway/", env!("CARGO_PKG_VERSION"))));
            let (dialler, verifier) = (proxy::dialler(cluster, proxy)?, tls::verifier(cluster)?);
            let server = cluster.server.parse().map_err(Error::internal)?;
            Ok(Arc::new(Self { sign_in, server, dialler, verifier, headers, pool: Mutex::default() }))
        };
        tokio::task::spawn_blocking(build).await.map_err(Error::internal)?
    }

    pub fn client(self: &Arc<Self>) -> kube::Client {
        let transport = self.clone();
        let send = service_fn(move |request| transport.clone().send(request));
        kube::Client::new(BaseUriLayer::new(self.server.clone()).layer(send), "default")
    }

    /// Connects and hangs up, with no credential.
    pub async fn knock(&self) -> kube::Result<()> {
        let connector = self.connector(None).map_err(|error| kube::Error::Service(error.into()))?;
        let connecting = connector.oneshot(self.server.clone()).boxed();
        connecting.await.map(drop).map_err(kube::Error::Service)
    }

    async fn send(self: Arc<Self>, request: Request<Body>) -> Result<Response<Incoming>, BoxError> {
        let (head, body) = request.into_parts();
        let mut paused = Duration::ZERO;
        // An eviction's refusal is a disruption budget's, which the drain reports and waits for itself.
        while let Some(copy) = body.try_clone().filter(|_| !head.uri.path().ends_with("/eviction")) {
            let response = self.send_signed_in(Request::from_parts(head.clone(), copy)).await?;
            let Some(pause) = pause_asked_by(&response).filter(|pause| *pause <= PATIENCE - paused) else {
                return Ok(response);
            };
            drop(response);
            tokio::time::sleep(pause).await;
            paused += pause;
        }
        self.send_signed_in(Request::from_parts(head, body)).await
    }

    async fn send_signed_in(&self, request: Request<Body>) -> Result<Response<Incoming>, BoxError> {
        let (head, body) = request.into_parts();
        let again = body.try_clone().filter(|_| self.sign_in.can_renew()).map(|body| (head.clone(), body));
        let credential = self.sign_in.credential(None).await?;
        let response = self.send_as(&credential, Request::from_parts(head, body)).await?;
        match again {
            // The server did nothing with the request, so any request may be sent again.
            Some((head, body)) if response.status() == StatusCode::UNAUTHORIZED => {
                let renewed = self.sign_in.credential(Some(credential)).await?;
                self.send_as(&renewed, Request::from_parts(head, body)).await
            }
            _ => Ok(response),
        }
    }

    async fn send_as(
        &self,
        credential: &Credential,
        mut request: Request<Body>,
    ) -> Result<Response<Incoming>, BoxError> {
        request.headers_mut().extend(self.headers.clone());
        request.headers_mut().extend(credential.authorization()?.map(|value| (header::AUTHORIZATION, value)));
        Ok(self.pool_for(credential.key())?.request(request).await?)
    }

    fn pool_for(&self, key: Option<&Arc<CertifiedKey>>) -> Result<Pool> {
        let mut kept = self.pool.lock().unwrap_or_else(PoisonError::into_inner);
        match &*kept {
            Some((opener, pool)) if opener.as_ref().map(Arc::as_ptr) == key.map(Arc::as_ptr) => Ok(pool.clone()),
            _ => {
                let connector = self.connector(key.cloned())?;
                let pool = Client::builder(TokioExecutor::new()).pool_timer(TokioTimer::new()).build(connector);
                Ok(kept.insert((key.cloned(), pool)).1.clone())
            }
        }
    }

    fn connector(&self, key: Option<Arc<CertifiedKey>>) -> Result<HttpsConnector<Dialler>> {
        let name: Arc<dyn ResolveServerName + Send + Sync> = match tls::server_name(&self.sign_in.connection().cluster)?
        {
            Some(name) => Arc::new(FixedServerNameResolver::new(name)),
            None => Arc::new(DefaultServerNameResolver::default()),
        };
        Ok(HttpsConnector::new(self.dialler.clone(), tls::config(self.verifier.clone(), key)?, false, name))
    }
}

/// A server that is overloaded, or still fills its cache of a new kind, did nothing and says when to ask again.
fn pause_asked_by(response: &Response<Incoming>) -> Option<Duration> {
    let seconds: u64 = response.headers().get(header::RETRY_AFTER)?.to_str().ok()?.parse().ok()?;
    (response.status() == StatusCode::TOO_MANY_REQUESTS).then(|| Duration::from_secs(seconds.max(1)))
}

pub(super) fn impersonation_headers(acting: &Impersonation) -> Result<HeaderMap> {
    let named = [("user", &acting.r#as), ("uid", &acting.as_uid)];
    let named = named.into_iter().filter_map(|(part, value)| Some((part.to_owned(), value.as_ref()?)));
    let groups = acting.as_groups.iter().map(|group| ("group".to_owned(), group));
    let extras = acting.as_user_extra.iter().flat_map(|(key, values)| {
        let key = url::form_urlencoded::byte_serialize(key.as_bytes()).collect::<String>().replace('+', "%20");
        values.iter().map(move |value| (format!("extra-{key}"), value))
    });
    let mut headers = HeaderMap::new();
    for (part, value) in named.chain(groups).chain(extras) {
        let header = HeaderName::try_from(format!("impersonate-{part}")).ok().zip(value.parse::<HeaderValue>().ok());
        header.and_then(|(name, value)| headers.try_append(name, value).ok()).ok_or_else(|| {
            Error::bad_input("Whom its user acts as cannot be put in a request.")
                .remedy("Check the keys that begin `as`.")
        })?;
    }
    Ok(headers)
}
