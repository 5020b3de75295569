//! Lists objects once, a page at a time, and then watches them.

use std::{pin::pin, time::Duration};

use futures::{Stream, StreamExt};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::body::Bytes;
use kube::{
    api::{ListParams, WatchEvent, WatchParams},
    core::{Request, Status},
};
use serde::{Deserialize, de::DeserializeOwned};
use slipway_model::{Error, ErrorCode, Result, deepest_cause};
use tokio::time::{Instant, sleep, sleep_until, timeout};

use crate::Api;

const PAGE_DEADLINE: Duration = Duration::from_secs(60);
const MOST_BYTES: usize = 256 << 20;
/// The server ends each watch after this long. One that outlasts it is on a connection that has silently died.
const WATCH_SECONDS: u32 = 60;
const WATCH_DEADLINE: Duration = Duration::from_secs(75);
/// Between the starts of two watches, for a server or proxy that ends them at once.
const LEAST_BETWEEN: Duration = Duration::from_secs(1);
/// Between lists for a user who may not watch, for each second that a list takes.
const WITHOUT_WATCH: Duration = Duration::from_secs(30);
/// No event for this long ends a batch.
const LULL: Duration = Duration::from_millis(3);
const BETWEEN_BATCHES: Duration = Duration::from_millis(300);

pub(super) struct Source {
    /// The resource, as RBAC names it.
    pub kind: &'static str,
    pub fields: Option<String>,
    pub labels: Option<String>,
}

impl Source {
    pub fn all(kind: &'static str) -> Self {
        Self { kind, fields: None, labels: None }
    }

    pub fn with_fields(kind: &'static str, fields: String) -> Self {
        Self { fields: Some(fields), ..Self::all(kind) }
    }

    fn request(&self) -> Request {
        Request::new(format!("/api/v1/{}", self.kind))
    }
}

#[derive(Clone, Deserialize, prost::Message)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ListPlace {
    #[prost(string, tag = "2")]
    resource_version: String,
    #[prost(string, tag = "3")]
    #[serde(rename = "continue")]
    next: String,
}

#[derive(Deserialize)]
pub(super) struct Page<T> {
    pub metadata: ListPlace,
    pub items: Option<Vec<T>>,
}

pub(super) trait Object: Clone + DeserializeOwned + Send {
    const ACCEPT: &str = "application/json";
    const PAGE_SIZE: u32 = 500;

    fn version(&self) -> Option<&str>;

    fn page(bytes: &[u8]) -> Result<Page<Self>> {
        from_json(bytes)
    }
}

/// Takes what is seen of one kind of object. A list is built apart, so that the last stays whole until it is replaced.
pub(super) trait Observer: Send + Sync {
    type Object: Object;
    type List: Default + Send;

    fn gather(list: &mut Self::List, object: Self::Object);
    fn listed(&self, list: Self::List);
    fn changed(&self, object: Self::Object);
    fn deleted(&self, object: Self::Object);
    /// Why what it has is missing or not live, or `None` once that is over.
    fn hindered(&self, why: Option<Error>);
    /// What it has will not be brought up to date.
    fn forget(&self) {}
}

pub(super) fn from_json<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    serde_json::from_slice(bytes).map_err(unreadable)
}

pub(super) fn unreadable(error: impl std::fmt::Display) -> Error {
    Error::new(ErrorCode::Api, format!("The API server's answer cannot be read: {error}."))
        .remedy("Check that this address is a Kubernetes API, and that no proxy answers in its place.")
        .transient()
}

impl Api {
    /// `need` completes "This user may not …".
    pub(super) fn explain_need(&self, error: &kube::Error, need: &str) -> Error {
        match error {
            // An API server that has just started forbids everything for a moment.
            kube::Error::Api(status) if status.code == 403 => {
                Error::new(ErrorCode::Forbidden, format!("This user may not {need}."))
                    .remedy("Ask the cluster's administrator for that right.")
                    .transient()
            }
            _ => self.explain(error),
        }
    }

    pub(super) async fn fetch(&self, request: http::Request<Vec<u8>>, need: &str, deadline: Duration) -> Result<Bytes> {
        let read = async {
            let response = self.client.send(request.map(Into::into)).await.map_err(|error| self.explain(&error))?;
            let code = response.status();
            let bytes = match Limited::new(response.into_body(), MOST_BYTES).collect().await {
                Ok(body) => body.to_bytes(),
                Err(error) if error.is::<LengthLimitError>() => {
                    return Err(unreadable(format!("it is longer than {} MiB", MOST_BYTES >> 20)));
                }
                Err(error) => return Err(self.unreachable(&deepest_cause(&*error))),
            };
            if code.is_success() {
                return Ok(bytes);
            }
            // A refusal comes as protobuf if the list would have.
            let status = from_json(&bytes).unwrap_or_else(|_| Status::failure(&code.to_string(), ""));
            Err(self.explain_need(&kube::Error::Api(status.with_code(code.as_u16()).boxed()), need))
        };
        timeout(deadline, read)
            .await
            .unwrap_or_else(|_| Err(self.unreachable(&format!("no answer in {} s", deadline.as_secs()))))
    }

    pub(super) async fn get_json<T: DeserializeOwned>(&self, path: &str, need: &str, deadline: Duration) -> Result<T> {
        let request = http::Request::get(path).body(Vec::new()).map_err(unreadable)?;
        from_json(&self.fetch(request, need, deadline).await?)
    }

    /// Returns the version to watch from.
    pub(super) async fn list_into<O: Observer>(&self, source: &Source, observer: &O) -> Result<String> {
        let mut list = O::List::default();
        let version = self.list_each(source, |object| O::gather(&mut list, object)).await?;
        observer.listed(list);
        Ok(version)
    }

    pub(super) async fn list_each<T: Object>(&self, source: &Source, mut take: impl FnMut(T)) -> Result<String> {
        let mut params = ListParams::default().limit(T::PAGE_SIZE);
        (params.field_selector, params.label_selector) = (source.fields.clone(), source.labels.clone());
        let need = format!("list {}", source.kind);
        loop {
            let mut request = source.request().list(&params).map_err(Error::internal)?;
            request.headers_mut().insert(http::header::ACCEPT, http::HeaderValue::from_static(T::ACCEPT));
            let Page { metadata, items } = T::page(&self.fetch(request, &need, PAGE_DEADLINE).await?)?;
            items.into_iter().flatten().for_each(&mut take);
            if metadata.next.is_empty() {
                return Ok(metadata.resource_version);
            }
            params.continue_token = Some(metadata.next);
        }
    }

    /// Goes on until a request fails. It lists again only when its place in the history is gone, or it may not watch.
    pub(super) async fn follow<O: Observer>(&self, source: &Source, observer: &O) -> Error {
        loop {
            let listed = Instant::now();
            let version = match self.list_into(source, observer).await {
                Ok(version) => version,
                Err(error) => return error,
            };
            let pause = WITHOUT_WATCH * (listed.elapsed().as_secs() as u32).clamp(1, 20);
            match self.watch_from(version, source, observer).await {
                Ok(()) => sleep_until(listed + 5 * LEAST_BETWEEN).await,
                Err(error) if error.code == ErrorCode::Forbidden => {
                    let seconds = pause.as_secs();
                    let cause = format!("{} They are read every {seconds} s instead.", error.cause);
                    observer.hindered(Some(Error { cause, ..error }.about(source.kind)));
                    sleep(pause).await;
                }
                Err(error) => return error,
            }
        }
    }

    /// For what the picture can do without: a failure is told, and tried again ever less often.
    pub(super) async fn keep_following<O: Observer>(&self, source: &Source, observer: &O) -> Error {
        let mut pause = 2 * LEAST_BETWEEN;
        loop {
            let began = Instant::now();
            let error = self.follow(source, observer).await;
            if error.code == ErrorCode::Forbidden {
                observer.forget();
            }
            observer.hindered(Some(error.about(source.kind)));
            if began.elapsed() > 2 * WATCH_DEADLINE {
                pause = 2 * LEAST_BETWEEN;
            }
            sleep(pause).await;
            pause = (pause * 2).min(Duration::from_secs(300));
        }
    }

    /// `Ok` once the server no longer has the changes since `version`.
    async fn watch_from<O: Observer>(&self, mut version: String, source: &Source, observer: &O) -> Result<()> {
        let mut params = WatchParams::default().timeout(WATCH_SECONDS);
        (params.field_selector, params.label_selector) = (source.fields.clone(), source.labels.clone());
        loop {
            let began = Instant::now();
            let request = source.request().watch(&params, &version).map_err(Error::internal)?;
            let watching = async {
                let mut events = pin!(self.client.request_events::<O::Object>(request).await?);
                observer.hindered(None);
                while let Some(event) = next_in_batches(&mut events).await.transpose()? {
                    let is_deletion = matches!(event, WatchEvent::Deleted(_));
                    match event {
                        WatchEvent::Added(object) | WatchEvent::Modified(object) | WatchEvent::Deleted(object) => {
                            object.version().unwrap_or_default().clone_into(&mut version);
                            if is_deletion { observer.deleted(object) } else { observer.changed(object) }
                        }
                        WatchEvent::Bookmark(mark) => version = mark.metadata.resource_version,
                        WatchEvent::Error(status) => return Err(kube::Error::Api(status)),
                    }
                }
                Ok(())
            };
            match timeout(WATCH_DEADLINE, watching).await {
                Ok(Err(kube::Error::Api(status))) if status.code == 410 => return Ok(()),
                // A balancer may cut an idle connection. The next request tells whether the server is gone too.
                Ok(Ok(()) | Err(kube::Error::ReadEvents(_))) | Err(_) => sleep_until(began + LEAST_BETWEEN).await,
                Ok(Err(error)) => return Err(self.explain_need(&error, &format!("watch {}", source.kind))),
            }
        }
    }
}

/// Waking for each of a large cluster's events costs more than reading it. One that follows a quiet spell does not wait.
async fn next_in_batches<S: Stream + Unpin>(events: &mut S) -> Option<S::Item> {
    if let Ok(event) = timeout(LULL, events.next()).await {
        return event;
    }
    sleep(BETWEEN_BATCHES).await;
    events.next().await
}

macro_rules! objects {
    ($($kind:ident),*) => {$(
        impl Object for k8s_openapi::api::core::v1::$kind {
            fn version(&self) -> Option<&str> {
                self.metadata.resource_version.as_deref()
            }
        }
    )*};
}

objects!(Pod, Service, Event);
