//! Good manners towards any provider's API: a rate limit, `Retry-After`, back-off, and errors that name their cause.

mod patience;
mod reply;

use std::{num::NonZeroU32, time::Duration};

use async_trait::async_trait;
use backon::{BackoffBuilder, ExponentialBuilder};
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
pub use patience::{Token, forbidden_is_empty, gone_is_none, pages, poll};
pub use reply::{Fault, Refusal, Reply};
use reqwest::{Certificate, Client, Method, Request, RequestBuilder, header::HeaderValue, redirect::Policy};
use serde::de::DeserializeOwned;
use slipway_model::{Error, ErrorCode, Result, deepest_cause};
use tokio::{
    sync::Mutex,
    time::{Instant, sleep, sleep_until},
};
use url::Url;

const DEADLINE: Duration = Duration::from_secs(60);
const CONNECT_DEADLINE: Duration = Duration::from_secs(10);
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(300);
const BACK_OFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(250))
    .with_max_delay(Duration::from_secs(15))
    .with_max_times(8)
    .with_jitter();
/// A provider that is down should not keep a plan waiting.
const MOST_FAILURES: usize = 3;

/// How one provider is spoken to.
#[async_trait]
pub trait Dialect: Send + Sync {
    /// As in a sentence: "AWS", "Hetzner".
    fn name(&self) -> &'static str;
    /// Called for each attempt.
    async fn authorise(&self, request: &mut Request) -> Result<()>;
    /// What an answer that is no success means.
    fn refusal(&self, reply: &Reply) -> Refusal;
    /// Called after [`Fault::Expired`], once for all the requests that carried the token, before they are sent again.
    async fn forget_token(&self) {}
}

/// Whether a request may be sent again when its outcome is unknown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Repeat {
    Safe,
    Never,
}

/// At most `burst` requests at once, and then one each `every`.
#[derive(Clone, Copy)]
pub struct Rate {
    pub every: Duration,
    pub burst: u32,
}

pub struct Api<D> {
    pub dialect: D,
    client: Client,
    limiter: DefaultDirectRateLimiter,
    /// One request's `Retry-After` holds all back.
    quiet_until: Mutex<Instant>,
    /// How many tokens have been given up. A late refusal of an old one must not cost the new one.
    forgotten: Mutex<usize>,
}

impl<D: Dialect> Api<D> {
    pub fn new(dialect: D, rate: Rate) -> Result<Self> {
        Self::trusting(dialect, rate, Vec::new())
    }

    /// With more roots than the system's, for this API alone.
    pub fn trusting(dialect: D, Rate { every, burst }: Rate, roots: Vec<Certificate>) -> Result<Self> {
        let client = Client::builder()
            .user_agent(concat!("slipway/", env!("CARGO_PKG_VERSION")))
            .redirect(Policy::none())
            .connect_timeout(CONNECT_DEADLINE)
            .timeout(DEADLINE)
            .tls_certs_merge(roots);
        let quota =
            Quota::with_period(every).zip(NonZeroU32::new(burst)).map(|(quota, burst)| quota.allow_burst(burst));
        Ok(Self {
            dialect,
            client: client.build().map_err(|error| Error::bad_input(deepest_cause(&error)))?,
            limiter: RateLimiter::direct(quota.ok_or_else(|| Error::internal("The rate is zero."))?),
            quiet_until: Mutex::new(Instant::now()),
            forgotten: Mutex::new(0),
        })
    }

    pub fn request(&self, method: Method, url: Url) -> RequestBuilder {
        self.client.request(method, url)
    }

    pub async fn get<T: DeserializeOwned>(&self, doing: &str, url: Url) -> Result<T> {
        self.send(doing, self.request(Method::GET, url), Repeat::Safe).await?.json()
    }

    /// `doing` completes "AWS refused to …". An answer that is no success becomes an error.
    pub async fn send(&self, doing: &str, request: RequestBuilder, repeat: Repeat) -> Result<Reply> {
        let request = request.build().map_err(|error| Error::bad_input(deepest_cause(&error.without_url())))?;
        let (mut pauses, mut failures, mut renewals) = (BACK_OFF.build(), 0, 0);
        loop {
            let forgotten_before = *self.forgotten.lock().await;
            let (refusal, retry_after) = match self.attempt(&request).await? {
                Ok(reply) if reply.status.is_success() => return Ok(reply),
                Ok(reply) => (self.dialect.refusal(&reply), reply.retry_after()),
                Err(error) => (Refusal::of_transport(error, request.url()), None),
            };
            let again = match refusal.fault {
                Fault::Throttled | Fault::Busy => true,
                Fault::Expired if renewals < MOST_FAILURES => {
                    let mut forgotten = self.forgotten.lock().await;
                    if *forgotten == forgotten_before {
                        self.dialect.forget_token().await;
                        (*forgotten, renewals) = (*forgotten + 1, renewals + 1);
                    }
                    continue;
                }
                Fault::Unreached => failures < MOST_FAILURES,
                Fault::Lost | Fault::Server => repeat == Repeat::Safe && failures < MOST_FAILURES,
                _ => false,
            };
            failures += usize::from(!matches!(refusal.fault, Fault::Throttled | Fault::Busy));
            let pause = pauses.next().filter(|_| again).map(|pause| retry_after.unwrap_or(pause));
            match pause.filter(|pause| *pause <= LONGEST_RETRY_AFTER) {
                Some(pause) if refusal.fault == Fault::Throttled => {
                    let mut until = self.quiet_until.lock().await;
                    *until = (*until).max(Instant::now() + pause);
                }
                Some(pause) => sleep(pause).await,
                None => return Err(refusal.error(self.dialect.name(), doing)),
            }
        }
    }

    async fn attempt(&self, request: &Request) -> Result<reqwest::Result<Reply>> {
        let quiet_until = *self.quiet_until.lock().await;
        sleep_until(quiet_until).await;
        self.limiter.until_ready().await;
        let mut request = request.try_clone().ok_or_else(|| Error::internal("A streamed request cannot be sent."))?;
        self.dialect.authorise(&mut request).await?;
        match self.client.execute(request).await {
            Ok(response) => Reply::read(self.dialect.name(), response).await,
            Err(error) => Ok(Err(error)),
        }
    }
}

/// A service's usual address, or its path below the account's endpoint.
pub fn service(usual: &str, endpoint: Option<&Url>) -> Result<Url> {
    let usual = Url::parse(usual).map_err(|error| Error::bad_input(format!("`{usual}` is no address: {error}.")))?;
    let Some(endpoint) = endpoint else { return Ok(usual) };
    let (base, path) = (endpoint.path().trim_end_matches('/'), usual.path());
    let mut url = endpoint.clone();
    // Users give the endpoint with the version's path, and without.
    url.set_path(&format!("{}{path}", base.strip_suffix(path.trim_end_matches('/')).unwrap_or(base)));
    Ok(url)
}

/// Each segment stays one segment, whatever it holds.
pub fn below<'a>(base: &Url, segments: impl IntoIterator<Item = &'a str>) -> Url {
    let mut url = base.clone();
    if let Ok(mut path) = url.path_segments_mut() {
        path.pop_if_empty().extend(segments);
    }
    url
}

/// A link in an answer, such as the next page's. Only its path and query count, so that no credential goes elsewhere.
pub fn link(base: &Url, given: &str) -> Result<Url> {
    let given = base.join(given).map_err(|_| Error::new(ErrorCode::Cloud, "The provider gave a link that is none."))?;
    let mut url = base.clone();
    url.set_path(given.path());
    url.set_query(given.query());
    Ok(url)
}

pub fn set_secret_header(request: &mut Request, name: &'static str, value: &str) -> Result<()> {
    let mut value = HeaderValue::from_str(value).map_err(|_| {
        Error::bad_input("The credential holds a line break or another character that it cannot have.")
            .remedy("Copy it again.")
    })?;
    value.set_sensitive(true);
    request.headers_mut().insert(name, value);
    Ok(())
}
