//! One of the two APIs: what its watches have shown, and requests to it.

use std::{
    collections::{BTreeMap, HashMap},
    fmt,
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use http::{Method, Request, header};
use kube::Client;
use serde_json::{Value, json};
use slipway_model::deepest_cause;
use tokio::time::timeout;

use crate::{
    json::{take, uid},
    kinds::{Key, Kind},
    names::is_plain,
};

pub const REQUEST_DEADLINE: Duration = Duration::from_secs(30);

#[derive(Debug)]
pub enum Fault {
    /// The object is not there.
    Missing(String),
    /// Somebody else wrote first.
    Stale(String),
    /// The host, or the syncer on its behalf, will not have it. The tenant is told.
    Refused(String),
    Failed(String),
}

pub type Outcome<T = ()> = Result<T, Fault>;

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Missing(why) | Self::Stale(why) | Self::Refused(why) | Self::Failed(why)) = self;
        out.write_str(why)
    }
}

/// Objects as text, which takes a fraction of the memory of a tree.
pub type Cache = BTreeMap<Key, Box<str>>;

pub struct Side {
    pub client: Client,
    pub is_host: bool,
    caches: Mutex<HashMap<Kind, Cache>>,
}

impl Side {
    pub fn host(client: Client) -> Self {
        Self { client, is_host: true, caches: Mutex::default() }
    }

    pub fn tenant(client: Client) -> Self {
        Self { is_host: false, ..Self::host(client) }
    }

    pub fn title(&self) -> &'static str {
        if self.is_host { "host" } else { "tenant" }
    }

    pub fn caches(&self) -> MutexGuard<'_, HashMap<Kind, Cache>> {
        self.caches.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn cached(&self, kind: Kind, key: &Key) -> Option<Value> {
        parse(self.caches().get(&kind)?.get(key)?)
    }

    pub fn cached_in(&self, kind: Kind, namespace: &str) -> Vec<Value> {
        let caches = self.caches();
        let Some(cache) = caches.get(&kind) else { return Vec::new() };
        let within = cache.range(Key::new(namespace, "")..).take_while(|(key, _)| key.namespace == namespace);
        within.filter_map(|(_, object)| parse(object)).collect()
    }

    /// From the API itself. A cache may be behind, which is no ground for creating or deleting anything.
    pub async fn read(&self, kind: Kind, key: &Key) -> Outcome<Option<Value>> {
        if !is_plain(&key.name) {
            return Ok(None);
        }
        match self.send(Method::GET, kind.path(key), None).await {
            Err(Fault::Missing(_)) => Ok(None),
            other => other.map(Some),
        }
    }

    pub async fn list(&self, kind: Kind) -> Outcome<Value> {
        Ok(take(&mut self.send(Method::GET, kind.collection(""), None).await?, "items"))
    }

    pub async fn create(&self, kind: Kind, object: &Value) -> Outcome<Value> {
        self.send(Method::POST, kind.collection(&Key::of(object).namespace), Some(object)).await
    }

    pub async fn post(&self, kind: Kind, key: &Key, part: &str, body: &Value) -> Outcome<Value> {
        self.send(Method::POST, format!("{}{part}", kind.path(key)), Some(body)).await
    }

    /// Writes `new` if it differs from `old`, whose version it carries. `part` is empty, or such as `/status`.
    pub async fn update(&self, kind: Kind, part: &str, old: &Value, new: Value) -> Outcome<Value> {
        if *old == new {
            return Ok(new);
        }
        self.send(Method::PUT, format!("{}{part}", kind.path(&Key::of(old))), Some(&new)).await
    }

    /// This very object, and not a later one of its name. `grace` is in seconds.
    pub async fn delete(&self, kind: Kind, object: &Value, grace: Option<i64>) -> Outcome {
        let options = json!({"preconditions": {"uid": uid(object)}, "gracePeriodSeconds": grace});
        match self.send(Method::DELETE, kind.path(&Key::of(object)), Some(&options)).await {
            Ok(_) | Err(Fault::Missing(_)) => Ok(()),
            Err(fault) => Err(fault),
        }
    }

    async fn send(&self, method: Method, path: String, body: Option<&Value>) -> Outcome<Value> {
        let failed = |why: &str| Fault::Failed(format!("the {}'s API: {why}", self.title()));
        let request = Request::builder().method(method).uri(path).header(header::CONTENT_TYPE, "application/json");
        let body = body.map(Value::to_string).unwrap_or_default().into_bytes();
        let request = request.body(body).map_err(|error| failed(&error.to_string()))?;
        let answer = timeout(REQUEST_DEADLINE, self.client.request_text(request)).await;
        match answer.map_err(|_| failed("no answer in time"))? {
            Ok(answer) => {
                let mut object = parse(&answer).ok_or_else(|| failed("its answer is not an object"))?;
                take(&mut object["metadata"], "managedFields");
                Ok(object)
            }
            Err(kube::Error::Api(status)) => Err(match status.code {
                404 => Fault::Missing(status.message),
                409 => Fault::Stale(status.message),
                400 | 403 | 413 | 422 if self.is_host => {
                    Fault::Refused(format!("The host refused it: {}", status.message))
                }
                _ => failed(&status.message),
            }),
            Err(error) => Err(failed(&deepest_cause(&error))),
        }
    }
}

pub fn parse(object: &str) -> Option<Value> {
    serde_json::from_str(object).ok().filter(Value::is_object)
}
