//! How DigitalOcean's API is spoken: pages, and errors that differ only in their words.

use std::time::Duration;

use async_trait::async_trait;
use reqwest::{Method, Request, StatusCode};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
use slipway_model::{Error, ErrorCode, Result, Secret};
use url::Url;

use super::parts::KEY;
use crate::{
    Kind,
    http::{Api, Dialect, Fault, Rate, Refusal, Repeat, Reply, below, pages, service, set_secret_header},
};

pub const NAME: &str = "DigitalOcean";
/// It keeps within 250 requests a minute and 5,000 an hour.
const RATE: Rate = Rate { every: Duration::from_millis(750), burst: 170 };
/// The first that is in a message decides.
const PHRASES: &[(&str, Fault)] = &[
    ("rate limit", Fault::Throttled),
    ("droplet limit", Fault::Quota),
    ("balancer limit", Fault::Quota),
    ("maximum number", Fault::Quota),
    ("account tier", Fault::Quota),
    ("size is not available", Fault::Capacity),
    ("region is not available", Fault::Capacity),
    ("currently unavailable", Fault::Capacity),
    ("capacity", Fault::Capacity),
    ("already in use", Fault::Taken),
    ("already exists", Fault::Taken),
    ("already a load balancer", Fault::Taken),
    ("pending event", Fault::Busy),
    ("processes previous actions", Fault::Busy),
    // A new key takes some seconds to be known where Droplets are made.
    ("invalid key identifiers", Fault::Busy),
    ("vpc with members", Fault::InUse),
];

pub struct Team {
    pub api: Api<Bearer>,
}

pub struct Bearer {
    pub token: Secret,
    pub base: Url,
}

#[derive(Deserialize)]
struct Failure {
    id: String,
    message: String,
}

#[derive(Deserialize)]
pub struct Slug {
    #[serde(default)]
    pub slug: String,
}

/// A [`Kind::id`] is the API's word for one such thing, and with an "s" for their collection.
impl Team {
    pub fn new(token: &str, endpoint: Option<&Url>) -> Result<Self> {
        let base = service("https://api.digitalocean.com/v2", endpoint)?;
        Ok(Self { api: Api::new(Bearer { token: Secret::new(token), base }, RATE)? })
    }

    pub fn url(&self, path: &[&str]) -> Url {
        below(&self.api.dialect.base, path.iter().copied())
    }

    pub fn url_of(&self, kind: Kind, rest: &[&str]) -> Url {
        let all = if kind == KEY { self.url(&["account", "keys"]) } else { self.url(&[&format!("{}s", kind.id)]) };
        below(&all, rest.iter().copied())
    }

    pub async fn all<T: DeserializeOwned>(&self, kind: Kind, query: &[(&str, &str)]) -> Result<Vec<T>> {
        self.paged(&format!("list {}s", kind.noun), &self.url_of(kind, &[]), &format!("{}s", kind.id), query).await
    }

    pub async fn paged<T: DeserializeOwned>(
        &self,
        doing: &str,
        url: &Url,
        key: &str,
        query: &[(&str, &str)],
    ) -> Result<Vec<T>> {
        pages(|page: Option<u32>| async move {
            let (mut url, page) = (url.clone(), page.unwrap_or(1));
            url.query_pairs_mut().extend_pairs(query).extend_pairs([("per_page", "200"), ("page", &page.to_string())]);
            let answer: Value = self.api.get(doing, url).await?;
            let is_empty = answer[key].is_null() && answer["meta"]["total"] == 0;
            let items = if is_empty { Vec::new() } else { field(&answer, key)? };
            let next = answer["links"]["pages"]["next"].as_str().filter(|link| !link.is_empty());
            Ok((items, next.map(|_| page + 1)))
        })
        .await
    }

    pub async fn one<T: DeserializeOwned>(&self, kind: Kind, id: &str) -> Result<T> {
        field(&self.api.get(&format!("read the {} {id}", kind.noun), self.url_of(kind, &[id])).await?, kind.id)
    }

    pub async fn make<T: DeserializeOwned>(&self, kind: Kind, body: &Value) -> Result<T> {
        let doing = format!("make the {} {}", kind.noun, body["name"].as_str().unwrap_or_default());
        field(&self.change(&doing, Method::POST, self.url_of(kind, &[]), body).await?.json()?, kind.id)
    }

    pub async fn change(&self, doing: &str, method: Method, url: Url, body: &Value) -> Result<Reply> {
        let repeat = if method == Method::PUT { Repeat::Safe } else { Repeat::Never };
        self.api.send(doing, self.api.request(method, url).json(body), repeat).await
    }
}

pub fn field<T: DeserializeOwned>(answer: &Value, key: &str) -> Result<T> {
    T::deserialize(&answer[key]).map_err(|_| {
        Error::new(ErrorCode::Cloud, format!("The answer is not one of {NAME}'s: its `{key}` is not as expected."))
            .remedy("Check the account's endpoint.")
    })
}

pub fn number(id: &str) -> Result<u64> {
    id.parse().map_err(|_| Error::bad_input(format!("`{id}` is not one of {NAME}'s numeric ids.")))
}

#[async_trait]
impl Dialect for Bearer {
    fn name(&self) -> &'static str {
        NAME
    }

    async fn authorise(&self, request: &mut Request) -> Result<()> {
        set_secret_header(request, "authorization", &format!("Bearer {}", self.token.expose()))
    }

    fn refusal(&self, reply: &Reply) -> Refusal {
        let Ok(Failure { id, message }) = reply.json() else {
            return match reply.status {
                // A proxy's "not found" must not pass for a resource that is gone.
                StatusCode::NOT_FOUND | StatusCode::GONE => {
                    Refusal::new(Fault::Invalid, format!("HTTP {} from something that is not its API", reply.status))
                }
                status => Refusal::of_status(status),
            };
        };
        let words = message.to_lowercase();
        let named = PHRASES.iter().find(|(phrase, _)| reply.status.is_client_error() && words.contains(phrase));
        let fault = named.map_or(Fault::of_status(reply.status), |(_, fault)| *fault);
        Refusal::new(fault, format!("{} ({id})", message.trim_end_matches('.')))
    }
}
